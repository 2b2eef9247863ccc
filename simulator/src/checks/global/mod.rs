//! What all blocks share: what is known of the global arrays, and the marks on them.
//!
//! [`Arrays`] lasts from launch to launch, and [`Shadows`] for one. Both count on blocks that take
//! their turns one at a time.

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
    /// Those that blocks have read with no mark here, as they ran out of order.
    read: Vec<i32>,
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
                if !shadows.only_atomic.contains(&address) {
                    shadows.only_atomic.push(address);
                }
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
        match self.find(touch, arrays) {
            Some(shadow) => shadow.check_any_size(touch, registers, marker),
            None => Vec::new(),
        }
    }

    /// The shadow for an access, unless nothing can race with it.
    #[inline(always)]
    pub fn find(&mut self, touch: &Touch, arrays: &Arrays) -> Option<&mut Shadow> {
        let index = match (self.position(touch.start), touch.usage) {
            (Some(index), _) => index,
            (None, Usage::Read) => return None,
            (None, Usage::Atomic) if self.only_atomic.contains(&touch.start) => return None,
            // A write that was not foreseen, as through an address that was kept in memory.
            (None, _) => self.add(touch.start, touch.buffer.len(), arrays),
        };
        Some(&mut self.all[index].1)
    }

    /// The elements of the longest array that the launch may store to.
    pub fn longest(&self) -> usize {
        let lengths = self.all.iter().map(|(_, shadow)| shadow.elements);
        lengths.max().unwrap_or(0)
    }

    /// Whether the launch has loaded from an array that it may write.
    pub fn is_read(&self, address: i32) -> bool {
        self.read.contains(&address)
            || (self.position(address)).is_some_and(|index| self.all[index].1.is_read())
    }

    pub fn note_read(&mut self, address: i32) {
        self.read.push(address);
    }

    /// The address of each array that the launch may change.
    pub fn writable(&self) -> impl Iterator<Item = i32> {
        let shadowed = self.all.iter().map(|&(address, _)| address);
        shadowed.chain(self.only_atomic.iter().copied())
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
