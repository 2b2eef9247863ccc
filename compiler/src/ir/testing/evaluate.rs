//! Runs the scalar IR of [`super::programs`], to say what other forms of it must do.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use tgc_assembler::{Element, Number, Opcode, arithmetic};

use crate::ir::{Edge, Function, Operation, Terminator, ValueId};

/// Something that a user would see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    Print(Number),
    Overflow,
    Fault,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub events: Vec<Event>,
    /// At each print, the variables that can be read.
    pub variables: Vec<BTreeMap<String, Number>>,
    draws: i32,
}

impl Trace {
    /// Gives nothing after a fault.
    pub fn compute(
        &mut self,
        opcode: Opcode,
        element: Element,
        inputs: &[Number],
    ) -> Option<Number> {
        let evaluated = arithmetic::evaluate(opcode, element, inputs).ok();
        match evaluated {
            None => self.events.push(Event::Fault),
            Some(evaluated) if evaluated.wrapped => self.events.push(Event::Overflow),
            Some(_) => {}
        }
        Some(evaluated?.value)
    }

    /// Stands in for `host random`, with small numbers so that comparisons go both ways.
    pub fn draw(&mut self, element: Element) -> Number {
        self.draws += 1;
        Number::Int32(self.draws * 5 % 11 - 3).cast(element)
    }

    pub fn print(&mut self, number: Number, variables: BTreeMap<String, Number>) {
        self.events.push(Event::Print(number));
        self.variables.push(variables);
    }
}

type Values = SecondaryMap<ValueId, Number>;

pub(crate) fn evaluate(function: &Function) -> Trace {
    let mut trace = Trace::default();
    let mut values = Values::with_default(Number::Int32(0));
    let mut variables = BTreeMap::new();
    let mut block = &function.blocks[function.entry()];
    loop {
        for instruction in &block.instructions {
            let inputs: Vec<Number> = instruction
                .operands
                .iter()
                .map(|&operand| values[operand])
                .collect();
            let result = match instruction.operation {
                Operation::Constant(number) => Some(number),
                Operation::Undefined => {
                    Some(Number::Int32(0).cast(function.values[instruction.results[0]].element()))
                }
                Operation::Convert(element) => Some(inputs[0].cast(element)),
                Operation::Compute(opcode) => {
                    trace.compute(opcode, inputs[inputs.len() - 1].element(), &inputs)
                }
                Operation::Host(_) => {
                    Some(trace.draw(function.values[instruction.results[0]].element()))
                }
                Operation::Print(_) => {
                    trace.print(inputs[0], variables.clone());
                    continue;
                }
                Operation::Bind(variable) => {
                    let name = &function.variables[variable];
                    variables.remove(name);
                    variables.extend(inputs.iter().map(|&number| (name.clone(), number)));
                    continue;
                }
                ref other => unreachable!("random programs have no {other:?}"),
            };
            let Some(result) = result else { return trace };
            values[instruction.results[0]] = result;
        }
        let Some(edge) = taken(&block.terminator, &values) else {
            return trace;
        };
        block = &function.blocks[edge.target];
        let arguments: Vec<Number> = edge
            .arguments
            .iter()
            .map(|&argument| values[argument])
            .collect();
        block
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(&parameter, number)| values[parameter] = number);
    }
}

fn taken<'a>(terminator: &'a Terminator, values: &Values) -> Option<&'a Edge> {
    match terminator {
        Terminator::Jump(edge) => Some(edge),
        Terminator::Branch {
            condition,
            then,
            otherwise,
        } => Some(if values[*condition].bits() != 0 {
            then
        } else {
            otherwise
        }),
        Terminator::Switch {
            value,
            cases,
            default,
        } => {
            let case = cases
                .iter()
                .find(|(case, _)| *case == values[*value].as_i64());
            Some(case.map_or(default, |(_, edge)| edge))
        }
        Terminator::Return(_) | Terminator::Exit => None,
    }
}
