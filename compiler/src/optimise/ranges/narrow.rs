//! Narrowing: which `int64` operations can be done in `int32`?
//!
//! Under Numba's rules `a[i + 1]` widens `i`, adds, and narrows the sum again. Here an `int64` that
//! equals some `int32` has that as its *twin*. An operation whose operands all have twins, and whose
//! result fits, works on the twins, and its result is widened for whoever still wants that. Dead
//! code removal takes the conversions that nobody does.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use tgc_assembler::{Element, Intrinsic, Number, Opcode, Type};

use crate::ir::{Function, Instruction, Operation, ValueId};

const INT32: Type = Type::Scalar(Element::Int32);
const INT64: Type = Type::Scalar(Element::Int64);

#[derive(Clone, Copy)]
enum Twin {
    Value(ValueId),
    Constant(i32),
}

pub(super) fn narrow(function: &mut Function, fits_int32: &SecondaryMap<ValueId, bool>) {
    let mut narrower = Narrower {
        values: &mut function.values,
        fits_int32,
        twins: SecondaryMap::new(),
        output: Vec::new(),
    };
    for &id in &function.layout {
        let instructions = &mut function.blocks[id].instructions;
        for instruction in instructions.drain(..) {
            narrower.instruction(instruction);
        }
        instructions.append(&mut narrower.output);
    }
}

struct Narrower<'a> {
    values: &'a mut PrimaryMap<ValueId, Type>,
    fits_int32: &'a SecondaryMap<ValueId, bool>,
    twins: SecondaryMap<ValueId, Option<Twin>>,
    /// The current block, so far.
    output: Vec<Instruction>,
}

impl Narrower<'_> {
    fn instruction(&mut self, mut instruction: Instruction) {
        let (first, result) = (
            instruction.operands.first().copied(),
            instruction.results.first().copied(),
        );
        match (&instruction.operation, first, result) {
            (&Operation::Constant(Number::Int64(number)), _, Some(result)) => {
                self.twins[result] = number.try_into().ok().map(Twin::Constant);
            }
            (Operation::Convert(Element::Int64), Some(first), Some(result))
                if self.values[first] == INT32 =>
            {
                self.twins[result] = Some(Twin::Value(first));
            }
            (Operation::Compute(Opcode::Set), Some(first), Some(result)) => {
                self.twins[result] = self.twins[first]
            }
            (&Operation::Convert(element), Some(first), _)
                if self.twins[first].is_some() && element != Element::Int64 =>
            {
                self.use_twins(&mut instruction);
                if element == Element::Int32 {
                    instruction.operation = Operation::Compute(Opcode::Set);
                }
            }
            (Operation::Bound(_) | Operation::Inside(_), ..) => self.use_twins(&mut instruction),
            (Operation::Compute(opcode), ..)
                if opcode.is_comparison() && self.has_twins(&instruction) =>
            {
                self.use_twins(&mut instruction)
            }
            (Operation::Compute(_), _, Some(result))
                if self.values[result] == INT64
                    && self.fits_int32[result]
                    && self.has_twins(&instruction) =>
            {
                return self.in_int32(instruction);
            }
            (Operation::Intrinsic(Intrinsic::WrapIndex, Element::Int64), ..)
                if self.has_twins(&instruction) =>
            {
                instruction.operation = Operation::Intrinsic(Intrinsic::WrapIndex, Element::Int32);
                return self.in_int32(instruction);
            }
            _ => {}
        }
        self.output.push(instruction);
    }

    fn has_twins(&self, instruction: &Instruction) -> bool {
        let mut operands = instruction.operands.iter();
        operands.all(|&operand| self.values[operand] != INT64 || self.twins[operand].is_some())
    }

    fn use_twins(&mut self, instruction: &mut Instruction) {
        for operand in &mut instruction.operands {
            match self.twins[*operand] {
                Some(Twin::Value(twin)) => *operand = twin,
                Some(Twin::Constant(number)) => {
                    *operand = self.values.push(INT32);
                    let constant = Operation::Constant(Number::Int32(number));
                    self.output.push(Instruction::giving(
                        *operand,
                        constant,
                        &[],
                        instruction.span,
                    ));
                }
                None => {}
            }
        }
    }

    fn in_int32(&mut self, mut instruction: Instruction) {
        self.use_twins(&mut instruction);
        let twin = self.values.push(INT32);
        let result = std::mem::replace(&mut instruction.results[0], twin);
        self.twins[result] = Some(Twin::Value(twin));
        let widen = Instruction::giving(
            result,
            Operation::Convert(Element::Int64),
            &[twin],
            instruction.span,
        );
        self.output.extend([instruction, widen]);
    }
}
