//! How can a kernel be launched when the program does not launch it?
//!
//! With one small block, shaped by the axes and shared arrays that the kernel uses. Arrays count
//! up from 0, and scalars are the block's width. They hold `int32`s, as analysis assumes, if the
//! kernel compiles so, and grow once if the kernel runs off their ends.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use tgc_assembler::{DebugType, Dtype, Operand, Program};
use tgc_compiler::KernelSignature;
use tgc_diagnostics::{Code, FileId, SourceFile, naming};
use tgc_driver::{Data, Job, LaunchRequest, Prepared};
use tgc_simulator::{Ending, Entry, Focus, Monitor};

use super::cost;
use super::trial::Trial;
use crate::source::Source;

/// For one, two and three axes.
const BLOCKS: [[u32; 3]; 3] = [[8, 1, 1], [4, 4, 1], [2, 2, 2]];
const MOST_THREADS: u64 = 1024;
/// How much longer each side of an array is on the second try.
const ROOM: u32 = 8;

pub(super) struct Kernel {
    pub name: String,
    /// Those that have no default.
    parameters: Vec<Parameter>,
}

struct Parameter {
    name: String,
    element: Option<Dtype>,
    dimensions: u8,
}

#[derive(Clone, Copy)]
struct Guess {
    threads: [u32; 3],
    /// For an array with no annotation.
    element: Dtype,
    room: u32,
}

pub(super) fn launch(job: &Job<'_>, kernel: &Kernel, monitor: &Monitor) -> Option<Trial> {
    let settings = super::brief_settings();
    let prepare = |guess: Guess| {
        let request = kernel.request(guess).filter(|_| !monitor.is_cancelled())?;
        job.prepare(&request, &settings).ok()
    };
    let (first, prepared) = [Dtype::Int32, Dtype::Float32]
        .into_iter()
        .find_map(|element| {
            let guess = Guess {
                threads: BLOCKS[0],
                element,
                room: 1,
            };
            Some((guess, prepare(guess)?))
        })?;
    let fitted = Guess {
        threads: suggested_block(&prepared),
        ..first
    };
    let prepared = if fitted.threads == first.threads {
        prepared
    } else {
        prepare(fitted)?
    };
    let attempt = |guess: Guess, prepared| {
        let mut settings = settings.clone();
        settings.shared_bytes = dynamic_bytes(&prepared, guess);
        let (mut trial, report) = Trial::new(prepared, &settings, monitor, Focus::default());
        let found = report.findings.diagnostics().iter();
        trial.sample_races = found
            .filter(|it| it.code == Code::DataRace)
            .cloned()
            .collect();
        let written = |(name, value)| format!("{name}={value}");
        trial.sample = Some(kernel.arguments(guess).map(written).join(", "));
        trial
    };
    let small = attempt(fitted, prepared);
    let roomy = Guess {
        room: ROOM,
        ..fitted
    };
    let second_try =
        || Some(attempt(roomy, prepare(roomy)?)).filter(|it| it.ending != Ending::Faulted);
    let large = (small.ending == Ending::Faulted).then(second_try).flatten();
    Some(large.unwrap_or(small))
}

/// For each thread, an element of each dynamic shared array.
fn dynamic_bytes(Prepared { program, entry, .. }: &Prepared, guess: Guess) -> u32 {
    let &Entry::Kernel { kernel, .. } = entry else {
        return 0;
    };
    let arrays = cost::shared_arrays(program, kernel).filter(|array| array.is_dynamic());
    let each: u32 = arrays.map(|array| array.element.bytes()).sum();
    each.saturating_mul(guess.threads.iter().product::<u32>() * guess.room)
}

fn suggested_block(Prepared { program, entry, .. }: &Prepared) -> [u32; 3] {
    let &Entry::Kernel { kernel, .. } = entry else {
        return BLOCKS[0];
    };
    let axes = cost::operands(program, kernel).filter_map(|operand| match operand {
        Operand::Position(position) => Some(usize::from(position.axis)),
        _ => None,
    });
    let last_axis = axes.max().unwrap_or(0);
    let tile = cost::shared_arrays(program, kernel).find(|array| {
        let size = array.words() / u64::from(array.element.words());
        array.shape.len() == last_axis + 1 && (2..=MOST_THREADS).contains(&size)
    });
    let mut threads = BLOCKS[last_axis];
    let sides = tile.iter().flat_map(|tile| tile.shape.iter().rev());
    for (threads, side) in threads.iter_mut().zip(sides) {
        // A tile is often a little larger than its block, for a halo or for padding.
        *threads = 1 << side.ilog2();
    }
    threads
}

impl Kernel {
    /// Those that the file defines itself, and not those that it imports.
    pub fn all_in_source(source: &Source, job: &Job<'_>, file: &Arc<SourceFile>) -> Vec<Self> {
        let own: HashSet<&str> = (source.outline().definitions.iter())
            .filter(|definition| definition.span.file == FileId::default())
            .map(|definition| definition.name.as_str())
            .collect();
        let kernels = job.kernels(file).unwrap_or_default().into_iter();
        let kernels = kernels.filter(|kernel| own.contains(kernel.name.as_str()));
        let describe = |kernel: KernelSignature| Self {
            name: kernel.name,
            parameters: (kernel.parameters.into_iter())
                .filter(|it| it.default.is_none())
                .map(|it| Parameter::new(it.name, it.declared, it.used_as_array))
                .collect(),
        };
        kernels.map(describe).collect()
    }

    pub fn all_in_program(program: &Program) -> Vec<Self> {
        let describe = |kernel| Self {
            name: program.function(kernel).source_name().to_owned(),
            parameters: (program.source_parameters(kernel).into_iter())
                .map(|(name, of)| Parameter::new(name.to_owned(), Some(of), None))
                .collect(),
        };
        cost::kernels(program).map(describe).collect()
    }

    fn request(&self, guess: Guess) -> Option<LaunchRequest> {
        let mut request = LaunchRequest::default();
        request.kernel = Some(self.name.clone());
        request.threads = Some(guess.threads);
        for (name, value) in self.arguments(guess) {
            let data = Data::parse(name, &value).ok()?;
            request.arguments.push((name.to_owned(), data));
        }
        Some(request)
    }

    fn arguments(&self, guess: Guess) -> impl Iterator<Item = (&str, String)> {
        (self.parameters.iter()).map(move |it| (it.name.as_str(), it.value(guess)))
    }
}

impl Parameter {
    fn new(name: String, declared: Option<DebugType>, used_as_array: Option<u8>) -> Self {
        let dimensions = match declared {
            Some(of) => of.dimensions(),
            None => used_as_array.map_or(0, |dimensions| dimensions.max(1)),
        };
        Self {
            name,
            element: declared.map(|of| of.dtype),
            dimensions,
        }
    }

    /// As `--arg` would take it.
    fn value(&self, guess: Guess) -> String {
        let element = self.element.unwrap_or(guess.element);
        let shape = match self.dimensions {
            0 if element == Dtype::Bool => return "True".to_owned(),
            0 => return guess.threads[0].to_string(),
            1 => vec![guess.threads.iter().product::<u32>() * guess.room],
            dimensions @ 4.. => vec![2; dimensions.into()],
            dimensions => vec![guess.threads[0].min(32) * guess.room.min(2); dimensions.into()],
        };
        let size: u32 = shape.iter().product();
        // These could not hold a long count.
        if matches!(element, Dtype::Bool)
            || (size > 128 && matches!(element, Dtype::Int8 | Dtype::Uint8))
        {
            return format!("ones({}, {element})", naming::shape(&shape));
        }
        match shape.len() {
            1 => format!("arange({size}, {element})"),
            _ => format!("arange({size}, {element}).reshape{}", naming::shape(&shape)),
        }
    }
}
