//! For which stores would it be a surprise that the array's type changes the value?
//!
//! Lowering gives the conversion that a store makes by itself the span of the whole assignment, and
//! a checked run watches those for `lossy-store`. Here the mark is taken off again where the way
//! that the value is computed shows that the loss is meant. This comes before the optimiser, so
//! `-O` does not matter.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use tgc_assembler::{Collective, Element, Intrinsic, Number, Opcode};

use crate::ir::{Function, FunctionId, Instruction, Module, Operation, ValueId};

/// A factor that is odd and larger than this scrambles a number, and does not scale it.
const LARGEST_SCALE: u64 = 1 << 16;
/// The search for one store looks at no more values than this.
const MOST_VALUES: usize = 256;

pub(super) fn unmark_deliberate_losses(module: &mut Module) {
    let summaries = summarise(module);
    for function in module.functions.values_mut() {
        let mut marked = function.stored_conversions();
        if marked.is_empty() {
            continue;
        }
        let flow = Flow::new(function, &summaries);
        for store in function.instructions() {
            if let (Operation::Store, Some(value)) = (&store.operation, store.operands.last())
                && marked.contains_key(value)
                && flow.would_surprise(*value)
            {
                marked.remove(value);
            }
        }
        for instruction in (function.blocks.values_mut()).flat_map(|it| &mut it.instructions) {
            if let Some(&target) = instruction.results.first().and_then(|it| marked.get(it)) {
                instruction.span = Some(target);
            }
        }
    }
}

/// What a function does, itself or through those that it calls.
#[derive(Clone, Default, PartialEq)]
struct Summary {
    scrambles: bool,
    loads: BTreeSet<Element>,
}

type Summaries = SecondaryMap<FunctionId, Summary>;

fn summarise(module: &Module) -> Summaries {
    let (mut summaries, mut calls) = (Summaries::new(), Vec::new());
    for (id, function) in module.functions.iter() {
        let constants = function.constants();
        for instruction in function.instructions() {
            summaries[id].scrambles |= scrambles(instruction, function, &constants);
            summaries[id].loads.extend(loaded(instruction, function));
            if let Operation::Call(callee) = instruction.operation {
                calls.push((id, callee));
            }
        }
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &(caller, callee) in &calls {
            let mut both = summaries[callee].clone();
            both.scrambles |= summaries[caller].scrambles;
            both.loads.extend(&summaries[caller].loads);
            has_changed |= both != summaries[caller];
            summaries[caller] = both;
        }
    }
    summaries
}

/// The element type of the array, if it is a load.
fn loaded(instruction: &Instruction, function: &Function) -> Option<Element> {
    (instruction.operation == Operation::Load)
        .then(|| function.values[instruction.operands[0]].element())
}

/// Where the values of a function come from.
struct Flow<'a> {
    function: &'a Function,
    summaries: &'a Summaries,
    constants: SecondaryMap<ValueId, Option<Number>>,
    definitions: SecondaryMap<ValueId, Option<&'a Instruction>>,
    /// Of each block parameter.
    arguments: SecondaryMap<ValueId, Vec<ValueId>>,
}

impl<'a> Flow<'a> {
    fn new(function: &'a Function, summaries: &'a Summaries) -> Self {
        let mut flow = Self {
            function,
            summaries,
            constants: function.constants(),
            definitions: SecondaryMap::new(),
            arguments: SecondaryMap::new(),
        };
        for instruction in function.instructions() {
            for &result in &instruction.results {
                flow.definitions[result] = Some(instruction);
            }
        }
        for edge in function
            .blocks_in_order()
            .flat_map(|it| it.terminator.edges())
        {
            let parameters = &function.blocks[edge.target].parameters;
            for (&parameter, &argument) in parameters.iter().zip(&edge.arguments) {
                flow.arguments[parameter].push(argument);
            }
        }
        flow
    }

    fn would_surprise(&self, converted: ValueId) -> bool {
        let Some(Instruction {
            operation: Operation::Convert(to),
            operands,
            ..
        }) = self.definitions[converted]
        else {
            return false;
        };
        let (value, values) = (operands[0], &self.function.values);
        let mut sources = self.sources(value).into_iter();
        if !values[value].element().is_float() {
            return *to != Element::Int64
                && !sources.any(|it| match it.operation {
                    Operation::Call(callee) => self.summaries[callee].scrambles,
                    _ => scrambles(it, self.function, &self.constants),
                });
        }
        let is_like_input = |it: &Instruction| match it.operation {
            // One that loads from other arrays too may use this one only for indices.
            Operation::Call(callee) => self.summaries[callee].loads.iter().eq([to]),
            _ => loaded(it, self.function) == Some(*to),
        };
        to.bytes() <= 2 || (sources.any(is_like_input) && !self.is_rounded(value))
    }

    /// The instructions that a value is computed from, but not those for indices and conditions.
    fn sources(&self, value: ValueId) -> Vec<&'a Instruction> {
        let (mut values, mut sources) = (vec![value], Vec::new());
        let mut next = 0;
        while let Some(&value) = values.get(next) {
            next += 1;
            sources.extend(self.definitions[value]);
            let inputs: &[ValueId] = match self.definitions[value] {
                Some(it) if it.operation == Operation::Load || it.operation.is_atomic() => &[],
                Some(it) => &it.operands,
                None => &self.arguments[value],
            };
            for &input in inputs {
                let is_condition = self.function.values[input].element() == Element::Bool;
                if !is_condition && values.len() < MOST_VALUES && !values.contains(&input) {
                    values.push(input);
                }
            }
        }
        sources
    }

    /// Whether it is `x + 0.5`, which is cut in order to round it.
    fn is_rounded(&self, value: ValueId) -> bool {
        let is_half = |&it: &ValueId| self.constants[it].is_some_and(|it| it.as_f64() == 0.5);
        self.definitions[value].is_some_and(|it| {
            it.operation == Operation::Compute(Opcode::Add) && it.operands.iter().any(is_half)
        })
    }
}

/// Whether it treats a number as a pattern of bits, as hashes and packed formats do.
fn scrambles(
    instruction: &Instruction,
    function: &Function,
    constants: &SecondaryMap<ValueId, Option<Number>>,
) -> bool {
    use Opcode::*;
    let is_scrambler = |&value: &ValueId| {
        let factor = constants[value].filter(|it| !it.element().is_float());
        factor.is_some_and(|it| it.as_i64().unsigned_abs() > LARGEST_SCALE && it.as_i64() % 2 != 0)
    };
    match instruction.operation {
        Operation::Compute(And | Or | Xor | Not | ShiftLeft | ShiftRight) => {
            function.values[instruction.results[0]].element() != Element::Bool
        }
        Operation::Compute(Multiply | MultiplyWrapping) => {
            instruction.operands.iter().any(is_scrambler)
        }
        Operation::Reinterpret => true,
        Operation::Intrinsic(intrinsic, _) => {
            let is_vote = matches!(
                intrinsic.collective(),
                Some(Collective::Vote(_) | Collective::MatchAny)
            );
            is_vote || intrinsic == Intrinsic::ReverseBits
        }
        _ => false,
    }
}
