//! Scalar replacement: makes a value of each element of a small local array.
//!
//! One pass in layout order carries the value that each element holds. A store changes that, a load
//! becomes a copy of it, and where paths bring different values, their block gets a parameter. This is
//! SSA construction, with elements for variables.
//!
//! An array stays in memory if the run may have something to report of it.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{ArrayDeclaration, Number, Opcode, Type};
use tgc_diagnostics::Span;

use crate::ir::{ArrayId, BlockId, Cfg, Function, Instruction, Operation, ValueId};

/// Why an array stays in memory, in words that can follow the number of a line, and that line.
pub(super) type Obstacle = (&'static str, Option<Span>);

const VARYING: &str = "has an index that is not a constant; only small loops with a fixed count and no `break` are unrolled";
const OUTSIDE: &str = "may index it out of bounds";
const UNWRITTEN: &str = "may read an element before it is written";
const WATCHED: &str = "stores a value that may not fit; cast it";

/// The value that each element holds, or `None` if some path has not written it.
type Elements = Vec<Option<ValueId>>;

/// The first use of an array that needs its address, whatever the indices.
pub(super) fn find_escape(function: &Function, array: ArrayId) -> Option<Obstacle> {
    use Operation::*;
    let names = names_of(function, array);
    let is_among = |values: &[ValueId]| values.iter().any(|it| names.contains(it));
    function.blocks_in_order().find_map(|block| {
        let mut users = block
            .instructions
            .iter()
            .filter(|it| is_among(&it.operands));
        let escape = users.find_map(|it| match it.operation {
            Load | Store | Bound(_) | Inside(_) | Bind(_) => None,
            Call(_) => Some(("passes it to a function", it.span)),
            Row | Slice | Reshape | Reinterpret => Some(("takes a view of it", it.span)),
            _ => Some(("needs its address", it.span)),
        });
        let is_passed = block.terminator.edges().any(|it| is_among(&it.arguments));
        let choice = (
            "chooses between it and another array",
            block.terminator_span,
        );
        let is_returned = is_among(block.terminator.operands());
        let returned = is_returned.then_some(("returns it", block.terminator_span));
        escape.or(returned).or(is_passed.then_some(choice))
    })
}

/// The results of its `declare`s.
fn names_of(function: &Function, array: ArrayId) -> FxHashSet<ValueId> {
    (function.instructions())
        .filter(|it| it.operation == Operation::Declare(array))
        .map(|it| it.results[0])
        .collect()
}

/// Gives the function with no load or store of the array. Its `declare` is left, unused.
pub(super) fn replace_array(
    function: &Function,
    (array, declaration): (ArrayId, &ArrayDeclaration),
    checks: bool,
) -> Result<Function, Obstacle> {
    if let Some(escape) = find_escape(function, array) {
        return Err(escape);
    }
    let mut replacer = Replacer {
        original: function,
        function: function.clone(),
        cfg: Cfg::of(function),
        array,
        declaration,
        names: names_of(function, array),
        constants: function.constants(),
        watched: match checks {
            true => function.stored_conversions(),
            false => FxHashMap::default(),
        },
        at_end: SecondaryMap::new(),
        added: SecondaryMap::new(),
    };
    for block in replacer.cfg.order().to_vec() {
        let mut elements = replacer.at_start(block);
        replacer.rewrite(block, &mut elements)?;
        replacer.at_end[block] = elements;
    }
    Ok(replacer.pass_arguments())
}

struct Replacer<'a> {
    original: &'a Function,
    function: Function,
    cfg: Cfg,
    array: ArrayId,
    declaration: &'a ArrayDeclaration,
    names: FxHashSet<ValueId>,
    constants: SecondaryMap<ValueId, Option<Number>>,
    /// The conversions that `lossy-store` looks at, which it finds by their stores.
    watched: FxHashMap<ValueId, Span>,
    at_end: SecondaryMap<BlockId, Elements>,
    /// The elements for which each block has been given a parameter.
    added: SecondaryMap<BlockId, Vec<usize>>,
}

impl Replacer<'_> {
    fn at_start(&mut self, block: BlockId) -> Elements {
        let length = self.declaration.shape.iter().product::<u32>() as usize;
        let mut elements = vec![None; length];
        // The back edge is still to come, so a header provides for all that its loop changes.
        let Some(changed) = self.stored_in_loop(block) else {
            return elements;
        };
        let before = self.cfg.predecessors(block).iter();
        let before = before.filter(|&&from| !self.cfg.is_back_edge(from, block));
        for (index, element) in elements.iter_mut().enumerate() {
            let brought = before.clone().map(|&from| self.at_end[from][index]);
            let brought: Vec<ValueId> = brought.collect::<Option<_>>().unwrap_or_default();
            *element = brought.first().copied();
            let differ = brought.iter().any(|&value| value != brought[0]);
            if element.is_some() && (differ || changed.contains(&index)) {
                let read_as = Type::Scalar(self.declaration.element.read_as());
                let parameter = self.function.values.push(read_as);
                self.function.blocks[block].parameters.push(parameter);
                self.added[block].push(index);
                *element = Some(parameter);
            }
        }
        elements
    }

    /// The elements that the loop with this header stores to. `None` if it starts the array afresh.
    fn stored_in_loop(&self, header: BlockId) -> Option<FxHashSet<usize>> {
        let mut stored = FxHashSet::default();
        let Some(latch) = self.cfg.latch(header) else {
            return Some(stored);
        };
        for &block in &self.cfg.order()[self.cfg.position(header)..=self.cfg.position(latch)] {
            for instruction in &self.original.blocks[block].instructions {
                match instruction.operation {
                    Operation::Declare(array) if array == self.array => return None,
                    Operation::Store if self.names.contains(&instruction.operands[0]) => {
                        stored.extend(self.element_of(instruction))
                    }
                    _ => {}
                }
            }
        }
        Some(stored)
    }

    /// The element that a load or a store uses, counted row by row.
    fn element_of(&self, access: &Instruction) -> Result<usize, Obstacle> {
        let mut axes = access.operands[1..].iter().zip(&self.declaration.shape);
        axes.try_fold(0, |element, (&index, &size)| {
            let index = self.constants[index].ok_or((VARYING, access.span))?;
            let index = u32::try_from(index.as_i64()).ok().filter(|&it| it < size);
            Ok(element * size as usize + index.ok_or((OUTSIDE, access.span))? as usize)
        })
    }

    fn rewrite(&mut self, block: BlockId, elements: &mut Elements) -> Result<(), Obstacle> {
        let mut kept = Vec::new();
        for mut instruction in std::mem::take(&mut self.function.blocks[block].instructions) {
            let (operands, span) = (&instruction.operands, instruction.span);
            let is_of_array = operands.first().is_some_and(|it| self.names.contains(it));
            match instruction.operation {
                Operation::Declare(array) if array == self.array => elements.fill(None),
                _ if !is_of_array => {}
                Operation::Bind(_) => instruction.operands.clear(),
                Operation::Load => {
                    let value =
                        elements[self.element_of(&instruction)?].ok_or((UNWRITTEN, span))?;
                    instruction.operation = Operation::Compute(Opcode::Set);
                    instruction.operands = [value][..].into();
                }
                Operation::Store => {
                    let (index, value) =
                        (self.element_of(&instruction)?, operands[operands.len() - 1]);
                    if self.watched.contains_key(&value) {
                        return Err((WATCHED, span));
                    }
                    // A store cuts its value to the size of an element.
                    let element = self.declaration.element;
                    let operation = match element == element.read_as() {
                        true => Operation::Compute(Opcode::Set),
                        false => Operation::Convert(element),
                    };
                    let stored = self.function.values.push(Type::Scalar(element.read_as()));
                    instruction = Instruction::giving(stored, operation, &[value], span);
                    elements[index] = Some(stored);
                }
                // A check that folding has left.
                _ if operands[1..].iter().all(|&it| self.constants[it].is_some()) => {
                    return Err((OUTSIDE, span));
                }
                _ => return Err((VARYING, span)),
            }
            kept.push(instruction);
        }
        self.function.blocks[block].instructions = kept;
        Ok(())
    }

    fn pass_arguments(mut self) -> Function {
        for &block in self.cfg.order() {
            for edge in self.function.blocks[block].terminator.edges_mut() {
                let value = |&index: &usize| {
                    self.at_end[block][index].expect("only a written element gets a parameter")
                };
                edge.arguments
                    .extend(self.added[edge.target].iter().map(value));
            }
        }
        self.function
    }
}
