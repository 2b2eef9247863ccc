//! Global memory: arrays, each with a buffer of its own and a place in one range of addresses.
//!
//! The gaps between arrays belong to nothing, so a stray address is a fault and not a neighbour.

use std::ops::Range;

use tgc_assembler::{Dtype, Element};

use super::Buffer;

/// Far above everyday integers, which would otherwise pass for addresses and keep arrays alive.
const FIRST_ADDRESS: u32 = 1 << 28;
/// Arrays start on 256-byte boundaries, as on a GPU.
const ALIGNMENT: u32 = 64;
/// Up to this many, looking at each is quicker than a binary search.
const FEW_ARRAYS: usize = 12;

pub(crate) struct Allocation {
    pub address: u32,
    pub buffer: Buffer,
}

impl Allocation {
    /// Just after the last word. An empty view of the array may point here.
    fn end(&self) -> u32 {
        self.address + self.buffer.len() as u32
    }
}

#[derive(Default)]
pub(crate) struct GlobalMemory {
    /// In order of address.
    allocations: Vec<Allocation>,
}

impl GlobalMemory {
    /// The memory of a bare program, which starts at address 0.
    pub fn flat(buffer: Buffer) -> Self {
        Self {
            allocations: vec![Allocation { address: 0, buffer }],
        }
    }

    /// Puts a buffer in the first gap that fits, and gives its address.
    pub fn insert(&mut self, buffer: Buffer) -> Option<u32> {
        let needed = u32::try_from(buffer.len()).ok()?.checked_add(1)?;
        let (mut index, mut address) = (0, FIRST_ADDRESS);
        while let Some(next) = self.allocations.get(index)
            && next.address - address < needed
        {
            address = (next.end() + 1).next_multiple_of(ALIGNMENT);
            index += 1;
        }
        i32::try_from(address.checked_add(needed)?).ok()?;
        self.allocations
            .insert(index, Allocation { address, buffer });
        Some(address)
    }

    /// Frees every array that none of these words points into.
    pub fn keep_only(&mut self, roots: impl IntoIterator<Item = i32>) {
        let mut reached = vec![false; self.allocations.len()];
        for index in roots.into_iter().filter_map(|root| self.index_of(root)) {
            reached[index] = true;
        }
        let mut reached = reached.into_iter();
        self.allocations.retain(|_| reached.next() == Some(true));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Allocation> + Clone {
        self.allocations.iter()
    }

    pub fn bytes(&self) -> u64 {
        self.allocations
            .iter()
            .map(|allocation| 4 * allocation.buffer.len() as u64)
            .sum()
    }

    #[inline(always)]
    fn index_of(&self, address: i32) -> Option<usize> {
        let address = u32::try_from(address).ok()?;
        let index = self
            .allocations
            .partition_point(|allocation| allocation.end() < address);
        (self.allocations.get(index)?.address <= address).then_some(index)
    }

    /// The array that an address points into.
    #[inline(always)]
    pub fn find(&self, address: i32) -> Option<&Allocation> {
        if self.allocations.len() > FEW_ARRAYS {
            return self.index_of(address).map(|index| &self.allocations[index]);
        }
        self.allocations.iter().find(|allocation| {
            (address as u32).wrapping_sub(allocation.address) as usize <= allocation.buffer.len()
        })
    }

    /// Where a run of words lies, if it is all inside one array.
    fn locate(&self, address: i32, words: usize) -> Option<(usize, Range<usize>)> {
        let index = self.index_of(address)?;
        let allocation = &self.allocations[index];
        let start = (address as u32 - allocation.address) as usize;
        let end = start.checked_add(words)?;
        (end <= allocation.buffer.len()).then_some((index, start..end))
    }

    /// In order of address, which the caller has to keep.
    pub fn allocations(&mut self) -> &mut Vec<Allocation> {
        &mut self.allocations
    }

    pub fn copy_words(&self, address: i32, words: usize) -> Option<Vec<u32>> {
        match self.locate(address, words) {
            Some((index, range)) => self.allocations[index].buffer.copy(range.start, words),
            None => (words == 0).then(Vec::new),
        }
    }

    /// The `float32` or `float64` that starts at an address.
    pub fn float(&self, address: i64, element: Element) -> Option<f64> {
        let (index, words) = self.locate(address.try_into().ok()?, element.words() as usize)?;
        let buffer = &self.allocations[index].buffer;
        Some(match element {
            Element::Float32 => buffer.cells::<f32>()[words.start].get().into(),
            _ => buffer.cells::<f64>()[words.start / 2].get(),
        })
    }

    /// As [`Buffer::bits`], of the element that starts at an address.
    pub fn bits(&self, address: i64, dtype: Dtype) -> u64 {
        let holder = self.find(address as i32);
        holder.map_or(0, |it| {
            it.buffer.bits(address - i64::from(it.address), dtype)
        })
    }

    pub fn words_mut(&mut self, address: i32, words: usize) -> Option<&mut [u32]> {
        match self.locate(address, words) {
            Some((index, range)) => Some(&mut self.allocations[index].buffer.words()[range]),
            None => (words == 0).then_some(&mut []),
        }
    }

    /// Several runs of words, each given by its address and length, which may overlap.
    pub fn words(&mut self, runs: &[(i32, usize)]) -> Option<Vec<&[u32]>> {
        let places: Vec<_> = runs
            .iter()
            .map(|&(address, words)| self.locate(address, words))
            .collect();
        let buffers: Vec<&[u32]> = self
            .allocations
            .iter_mut()
            .map(|allocation| &*allocation.buffer.words())
            .collect();
        let places = places.into_iter().zip(runs);
        places
            .map(|(place, &(_, words))| match place {
                Some((index, range)) => Some(&buffers[index][range]),
                None => (words == 0).then_some(&[][..]),
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_keeps_its_array_and_freed_addresses_are_used_again() {
        let mut memory = GlobalMemory::default();
        let [first, second] =
            [100, 64].map(|words| memory.insert(Buffer::zeroed(words).unwrap()).unwrap() as i32);
        assert_eq!((first % 64, second - first), (0, 128));
        assert!(memory.find(first + 101).is_none());
        memory.keep_only([7, second + 64]);
        assert_eq!(memory.bytes(), 256);
        assert!(memory.words_mut(second + 60, 5).is_none());
        assert_eq!(
            memory.insert(Buffer::zeroed(127).unwrap()),
            Some(first as u32)
        );
    }
}
