//! A bare program: one kernel on one flat memory, as on TinyGPU.

use std::sync::Arc;

use tgc_assembler::{BareLaunch, Element, Operand, Register, Width};
use tgc_diagnostics::{Code, Diagnostic, count};

use super::{Machine, Request};
use crate::array::ArrayView;
use crate::decode::KernelPlan;
use crate::engine::{Block, Launch, Stop, fault};
use crate::memory::GlobalMemory;

/// A program has at least these, since the last three start with its indices.
const LEAST_REGISTERS: u32 = 8;

/// The final `R` registers of every thread. The blocks stay on one core for it.
pub(super) struct RegisterDump {
    registers: u32,
    presets: Vec<(u32, i32)>,
    /// Each with its index, and a row for each thread.
    blocks: Vec<(u32, Vec<Vec<i32>>)>,
}

impl RegisterDump {
    pub fn keep(&mut self, block: &Block, launch: &Launch) {
        let value = |lane: usize, index: u32| match launch.prepared.routines[0].register(index) {
            Some(register) => block.registers.integer(register.place, lane),
            None => (self.presets.iter())
                .rfind(|preset| preset.0 == index)
                .map_or(0, |preset| preset.1),
        };
        let threads = (0..block.registers.geometry.lanes).map(|lane| {
            (0..self.registers)
                .map(|index| value(lane, index))
                .collect()
        });
        self.blocks.push((block.index, threads.collect()));
    }
}

impl Machine<'_> {
    pub(super) fn load_bare(
        &mut self,
        bare: BareLaunch,
        presets: Vec<(u32, i32)>,
        dump: bool,
    ) -> Result<Request, Stop> {
        if !self.prepared.program.is_bare() {
            return Err(bad_launch(
                "this program has sections, so it cannot run as a bare one".to_owned(),
            ));
        }
        let registers = self.count_registers(&bare, &presets)?;
        self.load_memory(&bare)?;
        if dump {
            // The registers are kept as an array would be, so the same limit applies.
            self.reserve(
                Element::Int32,
                &[bare.blocks.into(), bare.threads.into(), registers.into()],
                None,
            )?;
            self.dump = Some(RegisterDump {
                registers,
                presets: presets.clone(),
                blocks: Vec::new(),
            });
        }
        let plan = Arc::new(KernelPlan::new(
            self.prepared,
            0,
            bare.shared_words,
            self.settings.shared_bytes.into(),
        ));
        let request = Request {
            blocks: [bare.blocks.into(), 1, 1],
            threads: [bare.threads.into(), 1, 1],
            presets,
            ..Request::new(None, plan)
        };
        self.bare = Some(bare);
        Ok(request)
    }

    fn count_registers(&self, bare: &BareLaunch, presets: &[(u32, i32)]) -> Result<u32, Stop> {
        let program = self.prepared.program;
        let named = (0..).zip(&program.code).flat_map(|(address, instruction)| {
            instruction
                .operands
                .iter()
                .filter_map(move |operand| match *operand {
                    Operand::Register(Register {
                        width: Width::Word,
                        index,
                    }) => Some((index, program.span(address))),
                    _ => None,
                })
        });
        let mut named = named.chain(presets.iter().map(|&(index, _)| (index, None)));
        let Some(registers) = bare.registers else {
            return Ok(named
                .map(|(index, _)| index.saturating_add(1))
                .fold(LEAST_REGISTERS, u32::max));
        };
        let Some((index, span)) = named.find(|&(index, _)| index >= registers) else {
            return Ok(registers);
        };
        let message = format!(
            "there is no `R{index}`, since each thread has {}",
            count(registers as usize, "register")
        );
        let help = format!(
            "ask for more with `.registers {0}` or `--registers {0}`",
            u64::from(index) + 1
        );
        Err(fault(
            Diagnostic::new(Code::BadLaunch, span, message).help(help),
        ))
    }

    fn load_memory(&mut self, bare: &BareLaunch) -> Result<(), Stop> {
        let shape = &[bare.memory_words.into()];
        let mut buffer = self.reserve(Element::Int32, shape, None)?;
        let outside = |what: String| {
            bad_launch(format!(
                "{what} does not fit in a global memory of {}",
                count(bare.memory_words as usize, "word")
            ))
        };
        for (address, values) in &bare.data {
            let words = buffer
                .words()
                .get_mut(*address as usize..)
                .and_then(|rest| rest.get_mut(..values.len()));
            let words = words.ok_or_else(|| outside(format!("the data at address {address}")))?;
            words.copy_from_slice(bytemuck::cast_slice(values));
        }
        for region in &bare.regions {
            if u64::from(region.address).saturating_add(size(&region.shape))
                > bare.memory_words.into()
            {
                return Err(outside(format!("the array `{}`", region.name)));
            }
        }
        self.device.memory = GlobalMemory::flat(buffer);
        self.announce(0, (Element::Int32, shape), None);
        Ok(())
    }

    pub(super) fn save_bare(&mut self) {
        let Some(bare) = &self.bare else { return };
        if let Some(RegisterDump { mut blocks, .. }) = self.dump.take() {
            blocks.sort_by_key(|&(index, _)| index);
            self.outcome.registers = blocks.into_iter().flat_map(|(_, rows)| rows).collect();
        }
        let memory = self
            .device
            .memory
            .words_mut(0, bare.memory_words as usize)
            .expect("the memory was loaded");
        for region in &bare.regions {
            let words = &memory[region.address as usize..][..size(&region.shape) as usize];
            let view = ArrayView {
                element: Element::Int32,
                shape: region.shape[..].into(),
                words,
            };
            self.outcome
                .arrays
                .push((region.name.clone(), view.to_array()));
        }
        self.outcome.memory = bytemuck::cast_slice(memory).to_vec();
    }
}

fn size(shape: &[u32]) -> u64 {
    shape
        .iter()
        .fold(1, |words: u64, &size| words.saturating_mul(size.into()))
}

fn bad_launch(message: String) -> Stop {
    fault(Diagnostic::new(Code::BadLaunch, None, message))
}
