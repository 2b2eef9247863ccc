//! Arrays on the machine: an address, then a size for each dimension.
//!
//! `a[i, j]` is element `i * columns + j`, and a view is a new address with some of the old sizes.
//! That arithmetic is ours and not the user's, so it uses the instructions that never warn.

use tgc_assembler::{ArrayId, ArrayType, Element, Intrinsic, Number, Opcode, Operand, Type};

use super::Selector;
use crate::codegen::machine::{Parts, Value};
use crate::ir::{self, ValueId};

impl Selector<'_> {
    pub(super) fn declare(&mut self, instruction: &ir::Instruction, array: ir::ArrayId) {
        let operand = Operand::Array(ArrayId(array.as_u32()));
        self.translate(
            instruction,
            Opcode::Address,
            Element::Int32,
            Some(operand.clone()),
            Vec::new(),
        );
        if self.module.arrays[array].is_dynamic() {
            let (row, length) = (
                Intrinsic::ArrayLength.specification(),
                self.new_virtual(Element::Int32),
            );
            let added = self.add(row.opcode, Element::Int32, [operand], []);
            (added.row, added.output, added.pure) = (row, Some(length), true);
            return self.parts[instruction.results[0]].push(Value::Virtual(length));
        }
        let sizes = self.module.arrays[array].shape.iter();
        self.parts[instruction.results[0]].extend(sizes.map(|&size| Value::int32(size as i32)));
    }

    pub(super) fn bound(&mut self, name: &str, operands: &[ValueId]) {
        let mut values = self.all_parts(&operands[1..]);
        values.insert(0, Value::int32(values.len() as i32));
        values.extend_from_slice(&self.parts[operands[0]][1..]);
        self.perform(Opcode::Bound, [Operand::Text(name.into())], values);
    }

    /// A load, a store or an atomic.
    pub(super) fn access(
        &mut self,
        instruction: &ir::Instruction,
        row: &'static tgc_assembler::Specification,
    ) {
        let array = instruction.operands[0];
        let ArrayType {
            element,
            dimensions,
            space,
        } = self.array_type(array);
        let (indices, inputs) = instruction.operands[1..].split_at(dimensions.into());
        let mut values = vec![self.parts[array][0], self.flat_index(array, indices)];
        values.extend(self.all_parts(inputs));
        self.translate(
            instruction,
            row.opcode,
            element,
            Some(Operand::Space(space)),
            values,
        )
        .row = row;
    }

    pub(super) fn row(&mut self, operands: &[ValueId]) -> Parts {
        let (array, indices) = (operands[0], &operands[1..]);
        let mut parts = Parts::from_elem(self.address_of(array, indices), 1);
        parts.extend_from_slice(&self.parts[array][1 + indices.len()..]);
        parts
    }

    pub(super) fn slice(&mut self, operands: &[ValueId]) -> Parts {
        let mut parts = self.parts[operands[0]].clone();
        parts[0] = self.address_of(operands[0], &operands[1..2]);
        parts[1] = self.scalar(operands[2]);
        parts
    }

    fn array_type(&self, array: ValueId) -> ArrayType {
        match self.function.values[array] {
            Type::Array(array) => array,
            Type::Scalar(_) => unreachable!("the verifier lets only arrays be indexed"),
        }
    }

    /// The address of the first element whose indices start with these.
    fn address_of(&mut self, array: ValueId, indices: &[ValueId]) -> Value {
        let parts = self.parts[array].clone();
        let mut stride = Value::int32(self.array_type(array).element.words() as i32);
        for &size in &parts[1 + indices.len()..] {
            stride = self.multiply_add(size, stride, Value::int32(0));
        }
        let index = self.flat_index(array, indices);
        self.multiply_add(index, stride, parts[0])
    }

    /// Horner's rule: `(i * rows + j) * columns + k`.
    fn flat_index(&mut self, array: ValueId, indices: &[ValueId]) -> Value {
        let mut flat = Value::int32(0);
        for (axis, &index) in indices.iter().enumerate() {
            flat = self.multiply_add(flat, self.parts[array][1 + axis], self.scalar(index));
        }
        flat
    }

    /// `a * b + c`, in one instruction or none.
    fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        let known = |value| match value {
            Value::Number(Number::Int32(number)) => Some(number),
            _ => None,
        };
        let product = match (known(a), known(b)) {
            (Some(a), Some(b)) => Value::int32(a.wrapping_mul(b)),
            (Some(0), _) | (_, Some(0)) => return c,
            (Some(1), _) => b,
            (_, Some(1)) => a,
            _ if known(c) == Some(0) => {
                return self.compute(Opcode::MultiplyWrapping, Element::Int32, [a, b]);
            }
            _ => return self.compute(Opcode::MultiplyAddWrapping, Element::Int32, [a, b, c]),
        };
        match (known(product), known(c)) {
            (Some(product), Some(c)) => Value::int32(product.wrapping_add(c)),
            (Some(0), _) => c,
            (_, Some(0)) => product,
            _ => self.compute(Opcode::AddWrapping, Element::Int32, [c, product]),
        }
    }
}
