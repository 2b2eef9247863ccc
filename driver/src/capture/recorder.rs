//! Which launches does a capture keep? The earliest that fit, but a kernel's first launch may push
//! out later launches of another, so that a long loop does not hide what comes after it.

use std::collections::HashMap;

use tgc_assembler::FunctionId;
use tgc_compiler::excerpt::KernelExcerpt;
use tgc_simulator::{Device, DeviceArgument, Grid, StoredLaunch};

use super::Capture;

const MOST_LAUNCHES: u64 = 1000;
/// No less than the stored text of one argument, or of one stretch of unwritten words.
const BYTES_OF_AN_ITEM: u64 = 128;

#[derive(Debug)]
pub struct Recorder {
    pub capture: Capture,
    pub left_out: u64,
    /// The bytes that are still free.
    room: u64,
    /// By the number that the caller has for each.
    kernels: HashMap<u64, FunctionId>,
    /// The place and the size of each launch that is not its kernel's first.
    repeats: Vec<(usize, u64)>,
}

impl Recorder {
    pub fn new(bytes: u64) -> Self {
        Self {
            capture: Capture::default(),
            left_out: 0,
            room: bytes,
            kernels: HashMap::new(),
            repeats: Vec::new(),
        }
    }

    /// Keeps a launch that is about to start, if there is room. `sizes` has its bytes of dynamic shared memory.
    pub fn offer(
        &mut self,
        kernel: (u64, &KernelExcerpt),
        device: &Device,
        sizes: (Grid, u32),
        arguments: &[DeviceArgument],
    ) {
        self.left_out += u64::from(self.keep(kernel, device, sizes, arguments).is_none());
    }

    fn keep(
        &mut self,
        (number, kernel): (u64, &KernelExcerpt),
        device: &Device,
        sizes: (Grid, u32),
        arguments: &[DeviceArgument],
    ) -> Option<()> {
        let known = self.kernels.get(&number).copied();
        let (id, room, text) = match known {
            Some(_) if self.repeats.len() as u64 + 1 >= MOST_LAUNCHES => return None,
            Some(id) => (id, self.room, 0),
            None => (
                FunctionId(self.kernels.len() as u32),
                self.room + self.repeats.iter().map(|it| it.1).sum::<u64>(),
                serde_json::to_string(kernel).ok()?.len() as u64,
            ),
        };
        let memory = text + device.bytes_behind(arguments);
        let launch = (memory <= room).then(|| device.store(id, sizes, arguments))??;
        let bytes = Some(memory + index_bytes(&launch)).filter(|&it| it <= room)?;
        while bytes > self.room {
            let (place, freed) = self.repeats.pop()?;
            self.capture.launches.remove(place);
            self.room += freed;
            self.left_out += 1;
        }
        self.room -= bytes;
        if known.is_some() {
            self.repeats.push((self.capture.launches.len(), bytes));
        } else {
            self.kernels.insert(number, id);
            self.capture.kernels.push(kernel.clone());
        }
        self.capture.launches.push(launch);
        Some(())
    }
}

fn index_bytes(launch: &StoredLaunch) -> u64 {
    let stretches: usize = launch.memory.iter().map(|it| 1 + it.unwritten.len()).sum();
    BYTES_OF_AN_ITEM * (2 + launch.arguments.len() + stretches) as u64
}
