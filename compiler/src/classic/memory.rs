//! Where is each element? Every element takes one word, and every access gets a plain address.
//!
//! Global memory holds the arguments, then each local array once for every thread, then the spills.

use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayDeclaration, ArrayType, Element, Opcode, PositionKind, Space, Type};

use super::flatten::{Flattener, WORD};
use crate::ir::{ArrayId, Operation, ValueId, Values};

/// The memory that has been given out, besides that of the arguments.
#[derive(Default)]
pub(super) struct Layout {
    pub shared_words: u64,
    /// Of all threads together.
    pub local_words: u64,
    offsets: FxHashMap<ArrayId, u64>,
    votes: Option<u64>,
}

impl Layout {
    /// The shared words in which the threads of a block vote.
    pub fn votes(&mut self, threads: u32) -> u64 {
        *(self.votes).get_or_insert_with(|| take(&mut self.shared_words, threads.into()))
    }

    fn offset(&mut self, array: ArrayId, space: Space, words: u64) -> u64 {
        let used = match space {
            Space::Shared => &mut self.shared_words,
            _ => &mut self.local_words,
        };
        *(self.offsets.entry(array)).or_insert_with(|| take(used, words))
    }
}

fn take(used: &mut u64, words: u64) -> u64 {
    std::mem::replace(used, used.saturating_add(words))
}

impl Flattener<'_> {
    pub fn declare(&mut self, id: ArrayId, array: &ArrayDeclaration) -> Values {
        let size = array.words() / u64::from(array.element.words());
        let address = if array.space == Space::Shared {
            let offset = self.layout.offset(id, array.space, size);
            self.constant(offset as i32)
        } else {
            let words = size.saturating_mul(self.launch.thread_count());
            let offset = self.layout.offset(id, array.space, words);
            let start =
                self.constant(offset.saturating_add(self.launch.memory.len() as u64) as i32);
            let block = self.flat_index(PositionKind::BlockIndex);
            let thread = self.flat_index(PositionKind::ThreadIndex);
            let block_size = self.constant(self.launch.block_size() as i32);
            let owner = self.multiply_add(block, block_size, thread);
            let size = self.constant(size as i32);
            self.multiply_add(owner, size, start)
        };
        let sizes = array.shape.iter().map(|&size| self.constant(size as i32));
        [address].into_iter().chain(sizes).collect()
    }

    /// A load, a store or a view. `inputs` starts with the array's parts.
    pub fn access(
        &mut self,
        operation: &Operation,
        array: ArrayType,
        inputs: &[ValueId],
    ) -> Values {
        let dimensions = usize::from(array.dimensions);
        let (parts, rest) = inputs.split_at(1 + dimensions);
        let view = |address, sizes: &[ValueId]| [&[address], sizes].concat().into();
        match operation {
            Operation::Reshape => view(parts[0], rest),
            Operation::Row => view(self.address(parts, rest), &parts[1 + rest.len()..]),
            Operation::Slice => {
                let sizes = [&rest[1..], &parts[2..]].concat();
                view(self.address(parts, &rest[..1]), &sizes)
            }
            _ => {
                let address = self.address(parts, &rest[..dimensions]);
                let memory = self.whole_memory(array.space);
                let Some(&value) = rest.get(dimensions) else {
                    return self.emit(Operation::Load, &[memory, address], Some(WORD));
                };
                let value = self.convert(value, array.element);
                self.emit(Operation::Store, &[memory, address, value], None)
            }
        }
    }

    /// Of the first element whose indices start with these, by Horner's rule.
    fn address(&mut self, array: &[ValueId], indices: &[ValueId]) -> ValueId {
        let mut flat = self.constant(0);
        for (axis, &size) in array[1..].iter().enumerate() {
            let index = indices
                .get(axis)
                .copied()
                .unwrap_or_else(|| self.constant(0));
            flat = self.multiply_add(flat, size, index);
        }
        self.compute(Opcode::Add, &[flat, array[0]])
    }

    /// An undefined array starts at address 0, so an index into it is an address.
    fn whole_memory(&mut self, space: Space) -> ValueId {
        let space = match space {
            Space::Shared => space,
            _ => Space::Global,
        };
        self.emit(Operation::Undefined, &[], Some(words_in(space)))[0]
    }
}

/// The type of a row of words.
pub(super) fn words_in(space: Space) -> Type {
    Type::Array(ArrayType {
        element: Element::Int32,
        dimensions: 1,
        space,
    })
}
