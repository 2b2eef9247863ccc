//! What stands in for each arithmetic operation, position and barrier?
//!
//! Sums, products, comparisons and selects stay. The rest become those, or a routine.

use tgc_assembler::{Element, Number, Opcode, Position, PositionKind, Space, arithmetic};

use super::flatten::{Flattener, WORD};
use super::memory::words_in;
use crate::ir::{Operation, ValueId, Values};

pub(super) enum StandIn {
    /// One that `write` can spell.
    Opcode(Opcode),
    Routine(&'static str),
    TimesMinusOne,
    MultiplyThenAdd,
}

/// `support` refuses integer arithmetic that has none.
pub(super) fn stand_in(opcode: Opcode) -> Option<StandIn> {
    use StandIn::Routine;
    Some(match opcode {
        Opcode::Set | Opcode::Add | Opcode::Multiply | Opcode::Select => StandIn::Opcode(opcode),
        _ if opcode.is_comparison() => StandIn::Opcode(opcode),
        // The front end uses these two only for sizes and thread indices, which always fit.
        Opcode::MultiplyWrapping => StandIn::Opcode(Opcode::Multiply),
        Opcode::MultiplyAddWrapping => StandIn::MultiplyThenAdd,
        Opcode::Negate => StandIn::TimesMinusOne,
        Opcode::Subtract | Opcode::SubtractWrapping => Routine("subtract"),
        Opcode::AddWrapping => Routine("add_wrapping"),
        Opcode::FloorDivide => Routine("divide"),
        Opcode::Modulo => Routine("modulo"),
        Opcode::Power => Routine("power"),
        Opcode::Absolute => Routine("absolute"),
        Opcode::Minimum => Routine("minimum"),
        Opcode::Maximum => Routine("maximum"),
        Opcode::And => Routine("bit_and"),
        Opcode::Or => Routine("bit_or"),
        Opcode::Xor => Routine("bit_xor"),
        Opcode::Not => Routine("invert"),
        Opcode::ShiftLeft => Routine("shift_left"),
        Opcode::ShiftRight => Routine("shift_right"),
        _ => return None,
    })
}

impl Flattener<'_> {
    pub fn compute(&mut self, opcode: Opcode, inputs: &[ValueId]) -> ValueId {
        let numbers: Option<Vec<_>> = inputs
            .iter()
            .map(|&it| self.known(it).map(Number::Int32))
            .collect();
        if let Some(Ok(folded)) =
            numbers.map(|it| arithmetic::evaluate(opcode, Element::Int32, &it))
        {
            return self.constant(folded.value.as_i64() as i32);
        }
        if let Opcode::Subtract | Opcode::SubtractWrapping = opcode
            && let Some(negated) = self.known(inputs[1]).and_then(i32::checked_neg)
        {
            return self.with_constant(Opcode::Add, inputs[0], negated);
        }
        match stand_in(opcode).expect("any other opcode has been refused") {
            StandIn::Opcode(kept) => self.emit(Operation::Compute(kept), inputs, Some(WORD))[0],
            StandIn::Routine(name) => self.routine(name, vec![WORD; inputs.len()], inputs),
            StandIn::TimesMinusOne => self.with_constant(Opcode::Multiply, inputs[0], -1),
            StandIn::MultiplyThenAdd => self.multiply_add(inputs[0], inputs[1], inputs[2]),
        }
    }

    /// On 0 and 1, the bit operations need no loop.
    pub fn logic(&mut self, opcode: Opcode, inputs: &[ValueId]) -> ValueId {
        match opcode {
            Opcode::And => self.compute(Opcode::Multiply, inputs),
            Opcode::Or => self.compute(Opcode::Maximum, inputs),
            Opcode::Xor => self.compute(Opcode::NotEqual, inputs),
            _ => self.compute(opcode, inputs),
        }
    }

    pub fn with_constant(&mut self, opcode: Opcode, value: ValueId, constant: i32) -> ValueId {
        let constant = self.constant(constant);
        self.compute(opcode, &[value, constant])
    }

    pub fn multiply_add(&mut self, a: ValueId, b: ValueId, c: ValueId) -> ValueId {
        let product = self.compute(Opcode::Multiply, &[a, b]);
        self.compute(Opcode::Add, &[product, c])
    }

    pub fn convert(&mut self, value: ValueId, element: Element) -> ValueId {
        let (size, most) = match element {
            Element::Bool => return self.with_constant(Opcode::NotEqual, value, 0),
            Element::Int8 => (1 << 8, i8::MAX.into()),
            Element::Uint8 => (1 << 8, u8::MAX.into()),
            Element::Int16 => (1 << 16, i16::MAX.into()),
            Element::Uint16 => (1 << 16, u16::MAX.into()),
            _ => return value,
        };
        let arguments = [value, self.constant(size), self.constant(most)];
        self.routine("narrow", vec![WORD; 3], &arguments)
    }

    /// TinyGPU counts threads and blocks in a row, and the axes are digits of those numbers.
    pub fn position(&mut self, Position { kind, axis }: Position) -> ValueId {
        let sizes = match kind {
            PositionKind::ThreadIndex | PositionKind::BlockSize => self.launch.threads,
            PositionKind::BlockIndex | PositionKind::GridSize => self.launch.blocks,
        };
        let axis = usize::from(axis);
        let size = sizes[axis] as i32;
        if matches!(kind, PositionKind::BlockSize | PositionKind::GridSize) {
            return self.constant(size);
        }
        if size == 1 {
            return self.constant(0);
        }
        let mut index = self.flat_index(kind);
        let below: u32 = sizes[..axis].iter().product();
        if below > 1 {
            index = self.with_constant(Opcode::FloorDivide, index, below as i32);
        }
        if sizes[axis + 1..].iter().any(|&above| above > 1) {
            index = self.with_constant(Opcode::Modulo, index, size);
        }
        index
    }

    /// The index of the thread in its block, or of the block in the grid, over all axes.
    pub fn flat_index(&mut self, kind: PositionKind) -> ValueId {
        self.emit(
            Operation::Position(Position { kind, axis: 0 }),
            &[],
            Some(WORD),
        )[0]
    }

    pub fn barrier(&mut self, opcode: Opcode, inputs: &[ValueId]) -> Values {
        let &[vote] = inputs else {
            return self.emit(Operation::Barrier(opcode), &[], None);
        };
        // All agree if nobody is against.
        let (counted, verdict) = match opcode {
            Opcode::SyncAnd => (Opcode::Equal, Some(Opcode::Equal)),
            Opcode::SyncOr => (Opcode::NotEqual, Some(Opcode::NotEqual)),
            _ => (Opcode::NotEqual, None),
        };
        let size = self.launch.block_size();
        let address = self.layout.votes(size);
        let arguments = [
            self.constant(address as i32),
            self.constant(size as i32),
            self.flat_index(PositionKind::ThreadIndex),
            self.with_constant(counted, vote, 0),
        ];
        let votes = words_in(Space::Shared);
        let count = self.routine("count_votes", vec![votes, WORD, WORD], &arguments);
        let result = verdict.map_or(count, |verdict| self.with_constant(verdict, count, 0));
        Values::from_elem(result, 1)
    }
}
