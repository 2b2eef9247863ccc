//! What all blocks share: what is known of the global arrays, and the marks on them.
//!
//! [`Arrays`] lasts from launch to launch, and [`Shadows`] for one. Both count on blocks that take
//! their turns in order.

mod arrays;

use tgc_assembler::Number;
use tgc_diagnostics::Usage;

use super::shadow::{Collision, Marker, Pool, Shadow};
use crate::decode::Conflicts;
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;
pub(crate) use arrays::Arrays;

#[derive(Default)]
pub(super) struct Shadows {
    /// Of the arrays that this launch may write, by address.
    all: Vec<(i32, Shadow)>,
    /// The arrays that it updates with atomics and uses in no other way.
    only_atomic: Vec<i32>,
}

impl Shadows {
    /// `kernel` is the routine and its arguments; a bare program has just its memory, at address 0.
    pub fn new(
        kernel: Option<(u32, &[Number])>,
        conflicts: &Conflicts,
        memory: &GlobalMemory,
        arrays: &Arrays,
    ) -> Self {
        let (routine, arguments) = kernel.unwrap_or((0, &[]));
        let array = |&number: &u32| memory.find(arguments.get(number as usize)?.bits() as i32);
        let plain = kernel.and(conflicts.plainly_used_parameters(routine));
        let written = conflicts
            .written_parameters(routine)
            .iter()
            .filter_map(array);
        let mut shadows = Self::default();
        for allocation in written.chain(memory.find(0).filter(|_| kernel.is_none())) {
            let address = allocation.address as i32;
            let is_unused = |plain: &[u32]| {
                let mut used = plain.iter().filter_map(array);
                used.all(|other| other.address != allocation.address)
            };
            if plain.is_some_and(is_unused) {
                shadows.only_atomic.push(address);
            } else if shadows.position(address).is_none() {
                shadows.add(address, allocation.buffer.len(), arrays);
            }
        }
        shadows
    }

    #[inline(always)]
    fn position(&self, address: i32) -> Option<usize> {
        self.all.iter().position(|(known, _)| *known == address)
    }

    #[cold]
    fn add(&mut self, address: i32, words: usize, arrays: &Arrays) -> usize {
        let elements = words >> arrays.shift(address);
        self.all.push((address, Shadow::new(elements, false)));
        self.all.len() - 1
    }

    #[inline(always)]
    pub fn check(
        &mut self,
        touch: &Touch,
        registers: &mut Registers,
        arrays: &Arrays,
        marker: &mut Marker,
    ) -> Vec<Collision> {
        let index = match (self.position(touch.start), touch.usage) {
            (Some(index), _) => index,
            (None, Usage::Read) => return Vec::new(),
            (None, Usage::Atomic) if self.only_atomic.contains(&touch.start) => return Vec::new(),
            // A write that was not foreseen, as through an address that was kept in memory.
            (None, _) => self.add(touch.start, touch.buffer.len(), arrays),
        };
        self.all[index].1.check(touch, registers, marker)
    }

    pub fn forget(&mut self) {
        self.all.iter_mut().for_each(|(_, shadow)| shadow.forget());
    }

    pub fn release(&mut self, pool: &mut Pool) {
        self.all
            .drain(..)
            .for_each(|(_, mut shadow)| shadow.release(pool));
    }
}
