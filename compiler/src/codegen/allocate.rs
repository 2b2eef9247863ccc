//! Register allocation: where does each virtual register live?
//!
//! Each web keeps one place for its whole life, and the two register files are filled separately.
//! The webs take turns, and each gets the lowest register that is free wherever it is live.
//!
//! Usually they go in the order in which they start, as in a linear scan, and all of them fit. If
//! not, we start again with those that are used most for their length going first, as in Chow and
//! Hennessy's priority-based colouring. The rest get spill slots, and a few scratch registers are
//! held back to carry them to and from the instructions that use them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::{Register, Slot, Width, limits};

use super::allocated::Storage;
use super::coalesce::{self, Points, Web};
use super::liveness;
use super::machine::{Function, Virtual, VirtualStep};
use crate::ir::{Loops, VariableId};

pub(super) struct Allocation {
    pub places: SecondaryMap<Virtual, Option<Storage>>,
    /// For words, then for doubles.
    spares: [Spare; 2],
}

/// Places of one width that no web lives in.
#[derive(Clone, Copy)]
pub(super) struct Spare {
    /// The first scratch register. There are enough of them if any web is in a slot.
    pub scratch: u32,
    /// For one value of a cycle of copies.
    pub temporary: Storage,
}

impl Allocation {
    pub fn spare(&self, width: Width) -> Spare {
        self.spares[usize::from(width == Width::Double)]
    }
}

pub(super) fn allocate(function: &Function, max_registers: u32, optimised: bool) -> Allocation {
    let cfg = function.cfg();
    let loops = Loops::new(&cfg);
    let webs = coalesce::webs(function, &liveness::lives(function, &cfg, &loops), &loops);
    let mut places = SecondaryMap::new();
    let spares = [Width::Word, Width::Double].map(|width| {
        let file = File {
            function,
            width,
            size: max_registers.min(limits::REGISTERS),
            webs: webs.iter().filter(|web| web.width == width).collect(),
        };
        let (chosen, spare) = file.fill(optimised);
        for (web, place) in file.webs.iter().zip(chosen) {
            web.members
                .iter()
                .for_each(|&member| places[member] = Some(place));
        }
        spare
    });
    Allocation { places, spares }
}

/// No allocation at all: each virtual register stays one, and is numbered as it is defined.
pub(super) fn leave_virtual(function: &Function) -> Allocation {
    let mut counts = [0, 0];
    let mut next = |width| {
        let count = &mut counts[usize::from(width == Width::Double)];
        *count += 1;
        Storage::Register(Register::new_virtual(width, *count - 1))
    };
    let mut places = SecondaryMap::new();
    for block in function.layout.iter().map(|&id| &function.blocks[id]) {
        let outputs = block.steps.iter().filter_map(|step| match step {
            VirtualStep::Run(instruction) => instruction.output,
            VirtualStep::Bind(_) => None,
        });
        for register in block.parameters.iter().copied().chain(outputs) {
            places[register] = Some(next(function.virtuals[register].width()));
        }
    }
    let spares = [Width::Word, Width::Double].map(|width| Spare {
        scratch: 0,
        temporary: next(width),
    });
    Allocation { places, spares }
}

/// One register file, and the webs that want it.
struct File<'a> {
    function: &'a Function,
    width: Width,
    size: u32,
    webs: Vec<&'a Web>,
}

/// The register of each web of a [`File`], if it found one.
type Choices = Vec<Option<u32>>;

impl File<'_> {
    fn fill(&self, optimised: bool) -> (Vec<Storage>, Spare) {
        let by_start: Vec<usize> = (0..self.webs.len()).collect();
        let no_homes = vec![None; self.webs.len()];
        let without_spills = |homes: &Choices| {
            Some(self.choose(&by_start, homes, self.size))
                .filter(|choices| !choices.contains(&None))
        };
        let homes = (!optimised).then(|| self.homes());
        let choices = homes.iter().chain([&no_homes]).find_map(without_spills);
        let choices = choices.unwrap_or_else(|| {
            let size = self.size - self.scratch_needed();
            self.choose(&self.by_priority(), &no_homes, size)
        });
        self.add_slots(&choices)
    }

    /// Lets the webs choose among `size` registers, in this order. A web tries its home first,
    /// and never takes the home of another.
    fn choose(&self, order: &[usize], homes: &Choices, size: u32) -> Choices {
        let mut occupied: Vec<Points> = Vec::new();
        let mut choices = vec![None; self.webs.len()];
        let first_common = registers_used(homes);
        for &index in order {
            let live = &self.webs[index].live;
            let is_free = |&register: &u32| {
                occupied
                    .get(register as usize)
                    .is_none_or(|taken| !taken.overlaps(live))
            };
            choices[index] = homes[index]
                .into_iter()
                .chain(first_common..size)
                .find(is_free);
            if let Some(register) = choices[index] {
                occupied.resize_with(occupied.len().max(register as usize + 1), Points::default);
                occupied[register as usize].add(live);
            }
        }
        choices
    }

    /// Sets a register aside for each part of each variable, so that a debugger can still show it
    /// after its last use. They get at most half of the file.
    fn homes(&self) -> Choices {
        let mut registers: FxHashMap<(VariableId, usize), u32> = FxHashMap::default();
        let mut homes: SecondaryMap<Virtual, Option<u32>> = SecondaryMap::new();
        for step in self.function.steps() {
            let VirtualStep::Bind(binding) = step else {
                continue;
            };
            for (index, part) in binding.virtuals().enumerate() {
                if self.function.virtuals[part].width() != self.width || homes[part].is_some() {
                    continue;
                }
                let next = registers.len() as u32;
                if next < self.size / 2 {
                    registers.entry((binding.variable, index)).or_insert(next);
                }
                homes[part] = registers.get(&(binding.variable, index)).copied();
            }
        }
        let home = |web: &&Web| web.members.iter().filter_map(|&member| homes[member]).min();
        self.webs.iter().map(home).collect()
    }

    fn by_priority(&self) -> Vec<usize> {
        let priorities: Vec<f32> = self
            .webs
            .iter()
            .map(|web| web.spill_cost / web.live.count() as f32)
            .collect();
        let mut order: Vec<usize> = (0..self.webs.len()).collect();
        order.sort_by(|&a, &b| priorities[b].total_cmp(&priorities[a]));
        order
    }

    /// The most registers of this file that one instruction reads, and at least one for outputs.
    fn scratch_needed(&self) -> u32 {
        let needs = self.function.steps().map(|step| match step {
            VirtualStep::Run(instruction) => instruction
                .inputs()
                .filter(|&(index, input)| {
                    !instruction.accepts_slot(index)
                        && self.function.virtuals[input].width() == self.width
                })
                .count() as u32,
            VirtualStep::Bind(_) => 0,
        });
        needs.fold(1, u32::max)
    }

    /// Gives each web that found no register a slot, reusing those of webs that have ended.
    fn add_slots(&self, choices: &Choices) -> (Vec<Storage>, Spare) {
        let width = self.width;
        let mut ends: BinaryHeap<Reverse<(u32, u32)>> = BinaryHeap::new();
        let mut slot_for = |web: &Web| {
            let extent = web.live.extent();
            let mut index = ends.len() as u32;
            if let Some(&Reverse((end, slot))) = ends.peek()
                && end <= extent.start
            {
                ends.pop();
                index = slot;
            }
            ends.push(Reverse((extent.end, index)));
            Storage::Slot(Slot { width, index })
        };
        let register = |index| Storage::Register(Register { width, index });
        let webs = self.webs.iter().zip(choices);
        let places = webs
            .map(|(web, choice)| choice.map_or_else(|| slot_for(web), register))
            .collect();
        let scratch = registers_used(choices);
        let temporary = match ends.len() as u32 {
            0 if scratch < self.size => register(scratch),
            index => Storage::Slot(Slot { width, index }),
        };
        (places, Spare { scratch, temporary })
    }
}

fn registers_used(choices: &Choices) -> u32 {
    choices
        .iter()
        .flatten()
        .max()
        .map_or(0, |highest| highest + 1)
}
