//! Which memory is the next instruction about to use? Its registers say.

use rustc_hash::FxHashMap;
use tgc_assembler::{HostFunction, Operand, Space};
use tgc_diagnostics::Usage;

use super::Moment;
use crate::decode::{AccessKind, DecodedStep, Input};
use crate::engine::{Argument, Block};
use crate::lanes::FramePlace;

/// One thread's use of a run of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryAccess {
    pub space: Space,
    /// Of the first word. It may be out of range, if the instruction is about to fault.
    pub address: i64,
    /// Those of one element, or of a whole array for a built-in or a `PRINT`.
    pub words: usize,
    pub thread: u32,
    pub usage: Usage,
}

impl MemoryAccess {
    pub fn covers(&self, space: Space, word: i32) -> bool {
        let offset = usize::try_from(i64::from(word) - self.address);
        self.space == space && offset.is_ok_and(|offset| offset < self.words)
    }

    /// An atomic counts as a write.
    pub fn writes(&self, space: Space, word: i32) -> bool {
        self.usage != Usage::Read && self.covers(space, word)
    }
}

pub(super) fn may_write(step: &DecodedStep, space: Space) -> bool {
    match step {
        DecodedStep::Access(access) => {
            access.space == space && !matches!(access.kind, AccessKind::Load(_))
        }
        DecodedStep::CompareSwap { .. } | DecodedStep::Service(_) => space == Space::Global,
        _ => false,
    }
}

impl Moment<'_> {
    /// What the next instruction will read and write, in order of thread. An array that it makes has
    /// no address yet; see [`super::GlobalArray::made_at`].
    pub fn accesses(&self) -> Vec<MemoryAccess> {
        let Some(block) = self.block else {
            return Vec::new();
        };
        let address = block.next_address() as usize;
        match &self.prepared.steps[address] {
            DecodedStep::Access(access) => {
                let of_lane = |lane| MemoryAccess {
                    space: access.space,
                    address: access.word_address(&block.registers, lane),
                    words: access.element.words() as usize,
                    thread: lane as u32,
                    usage: access.usage(),
                };
                let mut accesses = Vec::new();
                for access in block.running().lanes().map(of_lane) {
                    accesses.push(access);
                    self.add_mirrors(access, &mut accesses);
                }
                accesses
            }
            DecodedStep::CompareSwap { addresses } => self.swaps(block, *addresses),
            DecodedStep::Print(inputs) | DecodedStep::Service(inputs) => {
                let operand = &self.prepared.program.code[address].operands[0];
                whole_arrays(block, operand, inputs)
            }
            _ => Vec::new(),
        }
    }

    /// A write to a dynamic array is also one to those of other types that have the same bytes.
    fn add_mirrors(&self, access: MemoryAccess, accesses: &mut Vec<MemoryAccess>) {
        if let Some(launch) = self.launch
            && launch.plan.dynamic.is_mirrored()
            && access.space == Space::Shared
            && access.usage != Usage::Read
        {
            let words = access.address..access.address + access.words as i64;
            let mirrors = words.flat_map(|word| launch.plan.dynamic.mirrors_of(word));
            accesses.extend(mirrors.map(|run| MemoryAccess {
                address: run.start.into(),
                words: run.len(),
                ..access
            }));
        }
    }

    /// A `CSWAP` writes only if it swaps, and each thread sees what those before it did.
    fn swaps(&self, block: &Block, places: [FramePlace; 2]) -> Vec<MemoryAccess> {
        let (mut accesses, mut swapped) = (Vec::new(), FxHashMap::default());
        for lane in block.running().lanes() {
            let addresses = places.map(|place| block.registers.integer(place, lane));
            let access = |usage| {
                addresses.map(|address| MemoryAccess {
                    space: Space::Global,
                    address: address.into(),
                    words: 1,
                    thread: lane as u32,
                    usage,
                })
            };
            accesses.extend(access(Usage::Read));
            let values = addresses.map(|address| {
                let stored = || Some(self.memory.copy_words(address, 1)?[0] as i32);
                swapped.get(&address).copied().or_else(stored)
            });
            if let [Some(first), Some(second)] = values
                && first > second
            {
                swapped.extend(addresses.into_iter().zip([second, first]));
                accesses.extend(access(Usage::Write));
            }
        }
        accesses
    }
}

/// The arrays among the values of a `PRINT` or the arguments of a built-in.
fn whole_arrays(block: &Block, operand: &Operand, inputs: &[Input]) -> Vec<MemoryAccess> {
    let mut accesses = Vec::new();
    for lane in block.running().lanes() {
        let (arguments, assigns) = match operand {
            Operand::Format(format) => (block.arguments(format.types(), inputs, lane), false),
            Operand::Host(call) => (
                block.arguments(call.parameters.iter().copied(), inputs, lane),
                call.function == HostFunction::Assign,
            ),
            _ => break,
        };
        for (number, argument) in arguments.iter().enumerate() {
            if let Argument::Array { array_type, .. } = argument {
                let ((address, words), is_target) = (argument.run(), assigns && number == 0);
                accesses.push(MemoryAccess {
                    space: array_type.space,
                    address: address.into(),
                    words,
                    thread: lane as u32,
                    usage: if is_target { Usage::Write } else { Usage::Read },
                });
            }
        }
    }
    accesses
}
