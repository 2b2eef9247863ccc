//! A copy of the memory that a launch can reach. It keeps its addresses, so the arguments still hold.

use tgc_assembler::{Dtype, Element, Placement, Program, Scalar, Space};

use super::MOST_BYTES;
use crate::Device;
use crate::checks::Arrays;
use crate::memory::{Allocation, Buffer, GlobalMemory};
use crate::run::Order;

#[derive(Clone)]
pub(super) struct Saved {
    /// In order of address.
    allocations: Vec<SavedAllocation>,
}

#[derive(Clone)]
struct SavedAllocation {
    address: u32,
    element: Element,
    words: Vec<u32>,
}

/// An array as the kernel's source has it.
pub(super) struct Argument {
    pub name: String,
    pub placement: Placement,
}

impl Saved {
    /// `None` if that is too much memory.
    pub fn new(order: &Order, (memory, arrays): (&GlobalMemory, &Arrays)) -> Option<Self> {
        let given = (order.arguments.iter()).filter(|it| it.element() == Element::Int32);
        let given: Vec<u32> = given
            .filter_map(|it| Some(memory.find(it.bits() as i32)?.address))
            .collect();
        let reached = memory
            .iter()
            .filter(|it| order.kernel.is_none() || given.contains(&it.address));
        let words: usize = reached.clone().map(|it| it.buffer.len()).sum();
        if 4 * words as u64 > MOST_BYTES {
            return None;
        }
        let save = |&Allocation {
                        address,
                        ref buffer,
                    }: &Allocation| {
            let array = arrays.holding(address as i32);
            Some(SavedAllocation {
                address,
                element: array.map_or(Element::Int32, |(_, array)| array.element),
                words: memory.copy_words(address as i32, buffer.len())?,
            })
        };
        let allocations = reached.map(save).collect::<Option<_>>()?;
        Some(Self { allocations })
    }

    pub fn words(&self) -> u64 {
        self.allocations
            .iter()
            .map(|it| it.words.len() as u64)
            .sum()
    }

    /// Every element counts as written, since the run itself has looked for unwritten reads.
    pub fn to_device(&self) -> Option<Device> {
        let mut device = Device::new(u64::MAX);
        for saved in &self.allocations {
            let (address, mut buffer) = (saved.address, Buffer::zeroed(saved.words.len())?);
            buffer.words().copy_from_slice(&saved.words);
            (device.memory.allocations()).push(Allocation { address, buffer });
            let length = saved.words.len() as u64 / u64::from(saved.element.words());
            (device.arrays).add(address as i32, saved.element, &[length], None);
        }
        Some(device)
    }

    /// Takes back what a trial has left on the device that was made of this.
    pub fn update(&mut self, device: &mut Device) {
        for (saved, left) in self.allocations.iter_mut().zip(device.memory.allocations()) {
            saved.words.copy_from_slice(left.buffer.words());
        }
    }

    /// Which allocation might hold an address, and which of its words that is.
    fn locate(&self, address: i64) -> Option<(usize, usize)> {
        let is_before = |it: &SavedAllocation| i64::from(it.address) <= address;
        let index = self.allocations.partition_point(is_before).checked_sub(1)?;
        Some((
            index,
            (address - i64::from(self.allocations[index].address)) as usize,
        ))
    }

    /// The whole allocation that an address points into.
    pub fn around(&self, address: i64) -> Option<&[u32]> {
        Some(&self.allocations[self.locate(address)?.0].words)
    }

    pub fn get(&self, dtype: Dtype, address: i64) -> Option<Scalar> {
        let (index, first) = self.locate(address)?;
        let words = self.allocations[index].words.get(first..)?;
        Scalar::from_memory(dtype, |word| words.get(word as usize).copied())
    }

    pub fn words_mut(&mut self, address: i64, count: u32) -> Option<&mut [u32]> {
        let (index, first) = self.locate(address)?;
        (self.allocations[index].words.get_mut(first..)?).get_mut(..count as usize)
    }
}

/// The address of each element, row by row. Assembly may claim any shape, so this has a limit.
pub(super) fn addresses(array: &Placement) -> impl Iterator<Item = i64> {
    (0..array.size().min(MOST_BYTES / 4)).map(|flat| array.address_at(flat))
}

/// A kernel's array parameters, or a bare program's regions and then all its memory.
pub(super) fn arguments(order: &Order, program: &Program, saved: &Saved) -> Vec<Argument> {
    let words = |name, address: u32, shape: &[u32]| {
        (
            name,
            Placement::rows(Dtype::Int32, Space::Global, address.into(), shape),
        )
    };
    let arrays = match order.kernel {
        Some(kernel) => program.array_arguments(kernel, &order.arguments),
        None => (program.bare.regions.iter())
            .map(|region| words(&*region.name, region.address, &region.shape))
            .chain([words(Space::Global.name(), 0, &[saved.words() as u32])])
            .collect(),
    };
    let own = |(name, placement): (&str, _)| Argument {
        name: name.to_owned(),
        placement,
    };
    arrays.into_iter().map(own).collect()
}
