//! Runs the assembly made from a random program, reading its variables as a debugger would.

use rustc_hash::FxHashMap;
use tgc_assembler::{Effect, Element, Number, Opcode, Operand, Program, arithmetic};

use crate::codegen::allocated::Storage;
use crate::ir::testing::Trace;

pub(super) fn execute(program: &Program) -> Trace {
    let mut trace = Trace::default();
    let mut places: FxHashMap<Storage, Number> = FxHashMap::default();
    let mut drawn = Number::Int32(0);
    let mut next = 0;
    loop {
        let address = next;
        next += 1;
        let instruction = &program.code[address as usize];
        let (opcode, element, operands) = (
            instruction.opcode,
            instruction.element,
            &instruction.operands,
        );
        let read = |operand: &Operand| match Storage::of(operand).unwrap() {
            Storage::Number(number) => number,
            place => places[&place],
        };
        let target = |index: usize| match operands[index] {
            Operand::Label(label) => {
                Some(program.label(label).address).filter(|&target| target != address)
            }
            _ => unreachable!("a branch ends with labels"),
        };
        let mut output = None;
        match opcode {
            Opcode::Nop => {}
            Opcode::Halt => return trace,
            Opcode::Jump => next = target(0).unwrap_or(next),
            Opcode::Switch => {
                let index = read(&operands[0]).as_i64() + 1;
                let in_table = (1..operands.len() as i64).contains(&index);
                next = if in_table {
                    target(index as usize).unwrap_or(next)
                } else {
                    next
                };
            }
            _ if let Some(comparison) = opcode.as_comparison() => {
                let holds = arithmetic::evaluate(
                    comparison,
                    element,
                    &[read(&operands[0]), read(&operands[1])],
                );
                next = target(2)
                    .filter(|_| holds.unwrap().value.bits() != 0)
                    .unwrap_or(next);
            }
            Opcode::Spill | Opcode::Reload => output = Some(read(&operands[1])),
            Opcode::Host => drawn = trace.draw(Element::Int32),
            Opcode::Result => output = Some(drawn.cast(element)),
            Opcode::Print => {
                let visible = program
                    .variables
                    .iter()
                    .filter(|variable| variable.code.contains(&address));
                let variables =
                    visible.map(|variable| (variable.name.clone(), read(&variable.parts[0])));
                trace.print(read(&operands[1]), variables.collect());
            }
            _ => {
                assert_eq!(opcode.specification().effect, Effect::Arithmetic);
                output = trace.compute(
                    opcode,
                    element,
                    &operands[1..].iter().map(read).collect::<Vec<_>>(),
                );
                if output.is_none() {
                    return trace;
                }
            }
        }
        places.extend(output.map(|number| (Storage::of(&operands[0]).unwrap(), number)));
    }
}
