//! A capture as two files: an index in JSON, and the words of all its memory, little-endian.
//!
//! Users keep these, so the structs stand apart from the simulator's: a field may be added, and none may go.

use serde::{Deserialize, Serialize};
use tgc_assembler::{Element, FunctionId, Number};
use tgc_compiler::excerpt::KernelExcerpt;
use tgc_simulator::{Grid, StoredArgument, StoredLaunch, StoredMemory};

use super::Capture;
use crate::Refusal;

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    tgc_capture: u32,
}

#[derive(Serialize, Deserialize)]
struct Index {
    tgc_capture: u32,
    kernels: Vec<KernelExcerpt>,
    launches: Vec<Launch>,
}

#[derive(Serialize, Deserialize)]
struct Launch {
    kernel: u32,
    blocks: [u32; 3],
    threads: [u32; 3],
    shared_bytes: u32,
    /// Their words follow one another in the second file.
    memory: Vec<Memory>,
    arguments: Vec<Argument>,
}

#[derive(Serialize, Deserialize)]
struct Memory {
    element: String,
    words: usize,
    /// The start and the end of each stretch.
    unwritten: Vec<[usize; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Argument {
    Scalar {
        element: String,
        bits: u64,
    },
    Array {
        element: String,
        memory: usize,
        start: u32,
        shape: Vec<u32>,
    },
}

impl Capture {
    pub const INDEX_FILE: &str = "capture.json";
    pub const MEMORY_FILE: &str = "capture.bin";

    /// The bytes of the index, and those of the memory.
    pub fn encode(&self) -> (Vec<u8>, Vec<u8>) {
        let index = Index {
            tgc_capture: VERSION,
            kernels: self.kernels.clone(),
            launches: self.launches.iter().map(Launch::of).collect(),
        };
        let words = self
            .launches
            .iter()
            .flat_map(|it| &it.memory)
            .flat_map(|it| &it.words);
        (
            serde_json::to_vec(&index).expect("the index has only strings for keys"),
            words.flat_map(|word| word.to_le_bytes()).collect(),
        )
    }

    /// Whether this is the index of a capture, of any version.
    pub fn is_index(bytes: &[u8]) -> bool {
        serde_json::from_slice::<Header>(bytes).is_ok()
    }

    pub fn decode(folder: &str, index: &[u8], mut memory: &[u8]) -> Result<Self, Refusal> {
        let damaged = |why: &dyn std::fmt::Display| {
            Refusal::new(format!("the capture in {folder} is damaged: {why}"))
                .help("make it again, with `python -m tgc --capture`")
        };
        let unreadable = |error| damaged(&format!("{}: {error}", Self::INDEX_FILE));
        let text = crate::input::text(Self::INDEX_FILE, index)?;
        let Header { tgc_capture } = serde_json::from_str(&text).map_err(unreadable)?;
        if tgc_capture != VERSION {
            let message = format!(
                "the capture in {folder} has version {tgc_capture}, and this tgc reads version {VERSION}"
            );
            return Err(Refusal::new(message).help("upgrade tgc"));
        }
        let Index {
            kernels, launches, ..
        } = serde_json::from_str(&text).map_err(unreadable)?;
        if launches.is_empty() {
            return Err(Refusal::new(format!(
                "the capture in {folder} has no launch"
            )));
        }
        let has_kernel = |it: &Launch| kernels.get(it.kernel as usize).is_some();
        if !launches.iter().all(has_kernel) || kernels.iter().any(|it| it.functions.is_empty()) {
            return Err(damaged(&"a launch has no kernel"));
        }
        let launches = launches.into_iter().map(|it| it.stored(&mut memory));
        match launches
            .collect::<Option<_>>()
            .filter(|_| memory.is_empty())
        {
            Some(launches) => Ok(Self { kernels, launches }),
            None => Err(damaged(&format!(
                "{} does not hold what the index lists",
                Self::MEMORY_FILE
            ))),
        }
    }
}

impl Launch {
    fn of(launch: &StoredLaunch) -> Self {
        let memory = launch.memory.iter().map(|memory| Memory {
            element: memory.element.name().to_owned(),
            words: memory.words.len(),
            unwritten: memory
                .unwritten
                .iter()
                .map(|it| [it.start, it.end])
                .collect(),
        });
        let arguments = launch
            .arguments
            .iter()
            .map(|argument| match argument.clone() {
                StoredArgument::Scalar(number) => Argument::Scalar {
                    element: number.element().name().to_owned(),
                    bits: number.bits(),
                },
                StoredArgument::Array {
                    memory,
                    start,
                    element,
                    shape,
                } => Argument::Array {
                    element: element.name().to_owned(),
                    memory,
                    start,
                    shape,
                },
            });
        Self {
            kernel: launch.kernel.0,
            blocks: launch.grid.blocks,
            threads: launch.grid.threads,
            shared_bytes: launch.shared_bytes,
            memory: memory.collect(),
            arguments: arguments.collect(),
        }
    }

    /// Takes its words from the start of `bytes`.
    fn stored(self, bytes: &mut &[u8]) -> Option<StoredLaunch> {
        let memory = self.memory.into_iter().map(|memory| {
            let (words, _) = bytes.split_off(..memory.words.checked_mul(4)?)?.as_chunks();
            Some(StoredMemory {
                element: Element::from_name(&memory.element)?,
                words: words.iter().copied().map(u32::from_le_bytes).collect(),
                unwritten: memory
                    .unwritten
                    .iter()
                    .map(|&[start, end]| start..end)
                    .collect(),
            })
        });
        let arguments = self.arguments.into_iter().map(|argument| {
            Some(match argument {
                Argument::Scalar { element, bits } => {
                    StoredArgument::Scalar(Number::from_bits(Element::from_name(&element)?, bits))
                }
                Argument::Array {
                    element,
                    memory,
                    start,
                    shape,
                } => StoredArgument::Array {
                    element: Element::from_name(&element)?,
                    memory,
                    start,
                    shape,
                },
            })
        });
        Some(StoredLaunch {
            kernel: FunctionId(self.kernel),
            grid: Grid {
                blocks: self.blocks,
                threads: self.threads,
            },
            shared_bytes: self.shared_bytes,
            memory: memory.collect::<Option<_>>()?,
            arguments: arguments.collect::<Option<_>>()?,
        })
    }
}
