//! The machine instructions for each operation of the IR.

use smallvec::smallvec;
use tgc_assembler::{
    self as assembler, Element, HostCall, Number, Opcode,
    Operand::{Format, Function, Host, Position, Text},
};

use super::Selector;
use crate::codegen::machine::{Operand, Value};
use crate::ir::{self, Operation};

impl Selector<'_> {
    pub(super) fn instruction(&mut self, instruction: &ir::Instruction) {
        let ir::Instruction {
            operation,
            operands,
            results,
            ..
        } = instruction;
        let mut values = self.all_parts(operands);
        match operation {
            &Operation::Constant(number) => {
                let shown = !self.optimised && self.assigned[results[0]];
                let value = if shown {
                    self.set(number)
                } else {
                    Value::Number(number)
                };
                self.parts[results[0]] = smallvec![value];
            }
            Operation::Undefined => {
                let parts = self.function.values[results[0]].parts();
                self.parts[results[0]] = parts.map(Value::zero).collect();
            }
            Operation::Compute(Opcode::Set) => self.parts[results[0]] = values.into(),
            &Operation::Compute(opcode) => {
                if opcode == Opcode::Select && self.optimised {
                    self.skip_test_for_zero(operands[0], &mut values);
                }
                // The first operand of a select is its condition, so the last has the type.
                let element = self.element(operands[operands.len() - 1]);
                self.translate(instruction, opcode, element, None, values);
            }
            &Operation::Intrinsic(intrinsic, _) if instruction.operation.is_atomic() => {
                self.access(instruction, intrinsic.specification())
            }
            &Operation::Intrinsic(intrinsic, element) => {
                let row = intrinsic.specification();
                if intrinsic == assembler::Intrinsic::ConstantMemory {
                    // The array's address is enough.
                    values.truncate(1);
                }
                self.translate(instruction, row.opcode, element, None, values)
                    .row = row;
            }
            &Operation::Convert(to) => match self.element(operands[0]) {
                from if from == to => self.parts[results[0]] = values.into(),
                from => {
                    self.translate(instruction, Opcode::conversion_from(from), to, None, values);
                }
            },
            // Registers have no type, so this takes no instruction.
            Operation::Reinterpret => {
                if let [Value::Number(number)] = &mut values[..] {
                    *number = Number::from_bits(self.element(results[0]), number.bits());
                }
                self.parts[results[0]] = values.into();
            }
            &Operation::Position(position) => {
                self.translate(
                    instruction,
                    Opcode::Position,
                    Element::Int32,
                    Some(Position(position)),
                    values,
                );
            }
            &Operation::Declare(array) => self.declare(instruction, array),
            &Operation::Dimension(axis) => {
                self.parts[results[0]] = smallvec![values[1 + usize::from(axis)]]
            }
            Operation::Bound(name) => self.bound(name, operands),
            Operation::Inside(view) => {
                let row = assembler::Intrinsic::Inside.specification();
                let texts = [&view.name, &view.places].map(|text| Text(text.as_str().into()));
                let values = self.all_parts(&operands[1..]);
                self.add(row.opcode, Element::Int32, texts, values).row = row;
            }
            Operation::Load => self.access(instruction, Opcode::Load.specification()),
            Operation::Store => self.access(instruction, Opcode::Store.specification()),
            &Operation::Atomic(opcode) => self.access(instruction, opcode.specification()),
            Operation::Row => self.parts[results[0]] = self.row(operands),
            Operation::Slice => self.parts[results[0]] = self.slice(operands),
            Operation::Reshape => {
                values.drain(1..self.parts[operands[0]].len());
                self.parts[results[0]] = values.into();
            }
            &Operation::Barrier(opcode) => {
                self.translate(instruction, opcode, Element::Int32, None, values);
            }
            &Operation::Call(callee) => {
                self.perform(Opcode::Call, [function_operand(callee)], values);
                self.receive(Opcode::Result, results);
            }
            &Operation::Launch(kernel) => {
                self.perform(Opcode::Launch, [function_operand(kernel)], values)
            }
            &Operation::Host(function) => {
                let type_of = |&value| self.function.values[value];
                let call = HostCall {
                    function,
                    parameters: operands.iter().map(type_of).collect(),
                    result: results.first().map(type_of),
                };
                self.perform(Opcode::Host, [Host(Box::new(call))], values);
                self.receive(Opcode::Result, results);
            }
            Operation::Print(format) => {
                self.perform(Opcode::Print, [Format(format.clone())], values)
            }
            Operation::Assert(message) => {
                let assert = self.add(Opcode::Assert, Element::Int32, [], values);
                assert
                    .operands
                    .insert(1, Operand::Fixed(Format(message.clone())));
            }
            &Operation::Assigned(variable) => {
                let name = self.function.variables[variable].as_str();
                self.perform(Opcode::Assigned, [Text(name.into())], values);
            }
            &Operation::Bind(variable) => self.bind(variable, operands.first().copied()),
        }
    }

    /// `SEL` tests for zero itself, so in place of `x != 0` or `x == 0` it can take `x`.
    fn skip_test_for_zero(&self, condition: ir::ValueId, inputs: &mut [Value]) {
        if let Some((_, test)) = self.definitions[condition]
            && let Operation::Compute(opcode @ (Opcode::Equal | Opcode::NotEqual)) = test.operation
            && let Value::Number(Number::Int32(0)) = self.scalar(test.operands[1])
        {
            inputs[0] = self.scalar(test.operands[0]);
            if opcode == Opcode::Equal {
                inputs.swap(1, 2);
            }
        }
    }
}

fn function_operand(function: ir::FunctionId) -> assembler::Operand {
    Function(assembler::FunctionId(function.as_u32()))
}
