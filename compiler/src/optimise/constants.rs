//! Constant propagation: which values are the same number on every run?
//!
//! This is Wegman and Zadeck's sparse conditional constant propagation. It starts from the entry,
//! follows only the edges that what it knows so far allows, and takes a parameter to be constant
//! until an edge brings another value. Then it looks again at just the users of that parameter. So
//! it finds that `x` is always 1 here, which no pessimistic method can:
//!
//! ```text
//! x = 1
//! while more():
//!     if x != 1:
//!         x = 2
//! ```

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tgc_assembler::{Number, Opcode, Semantics, Specification, Type};
use tgc_diagnostics::Span;

use crate::ir::{Arrays, BlockId, Edge, Function, Instruction, Operation, Terminator, ValueId};

/// A scalar's number, or each size of an array; `None` where that varies. It is empty until the
/// value's definition is reached.
type Known = SmallVec<[Option<Number>; 1]>;

pub(super) struct Constants {
    known: SecondaryMap<ValueId, Known>,
}

impl Constants {
    /// With `checks`, an operation that overflows is no constant, since it must run to warn. Nor is
    /// one that a note may be about.
    pub fn find(function: &Function, arrays: &Arrays, checks: bool) -> Self {
        let mut search = Search {
            function,
            arrays,
            checks,
            stored_conversions: function.stored_conversions(),
            constants: Self {
                known: SecondaryMap::new(),
            },
            reached: SecondaryMap::new(),
            followed: SecondaryMap::new(),
            users: SecondaryMap::new(),
            pending: vec![Task::Block(function.entry())],
        };
        for &parameter in function.parameters() {
            search.learn(parameter, unknown(function.values[parameter]));
        }
        while let Some(task) = search.pending.pop() {
            search.perform(task);
        }
        search.constants
    }

    /// For a scalar only.
    pub fn number(&self, value: ValueId) -> Option<Number> {
        self.size(value, 0)
    }

    pub fn size(&self, array: ValueId, axis: usize) -> Option<Number> {
        self.known[array].get(axis).copied().flatten()
    }

    /// The index of the one edge that a terminator can take, if that is known.
    pub fn only_edge(&self, terminator: &Terminator) -> Option<usize> {
        terminator.only_edge(|value| self.number(value))
    }
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Block(BlockId),
    Instruction(&'a Instruction),
    Terminator(BlockId),
    /// An argument, and the parameter that gets it.
    Argument(ValueId, ValueId),
}

struct Search<'a> {
    function: &'a Function,
    arrays: &'a Arrays,
    checks: bool,
    stored_conversions: FxHashMap<ValueId, Span>,
    constants: Constants,
    reached: SecondaryMap<BlockId, bool>,
    /// For each edge of a block, whether it has been followed.
    followed: SecondaryMap<BlockId, SmallVec<[bool; 2]>>,
    /// What to look at again when less is known of a value.
    users: SecondaryMap<ValueId, SmallVec<[Task<'a>; 1]>>,
    pending: Vec<Task<'a>>,
}

impl<'a> Search<'a> {
    fn perform(&mut self, task: Task<'a>) {
        match task {
            Task::Block(id) if !std::mem::replace(&mut self.reached[id], true) => {
                let block = &self.function.blocks[id];
                for instruction in &block.instructions {
                    let inputs: &[ValueId] = match instruction.operation {
                        // The results of a call are unknown, whatever its arguments turn out to be.
                        Operation::Call(_) | Operation::Host(_) => &[],
                        _ => &instruction.operands,
                    };
                    self.start(Task::Instruction(instruction), inputs);
                }
                self.followed[id] = block.terminator.edges().map(|_| false).collect();
                self.start(Task::Terminator(id), block.terminator.operands());
            }
            Task::Block(_) => {}
            Task::Instruction(instruction) => {
                for &result in &instruction.results {
                    let result_type = self.function.values[result];
                    let known = self.evaluate(instruction, result_type);
                    self.learn(result, known.unwrap_or_else(|| unknown(result_type)));
                }
            }
            Task::Terminator(id) => {
                let terminator = &self.function.blocks[id].terminator;
                let only = self.constants.only_edge(terminator);
                for (index, edge) in terminator.edges().enumerate() {
                    if only.is_none_or(|only| only == index)
                        && !std::mem::replace(&mut self.followed[id][index], true)
                    {
                        self.follow(edge);
                    }
                }
            }
            Task::Argument(argument, parameter) => {
                self.learn(parameter, self.constants.known[argument].clone())
            }
        }
    }

    /// Performs a task now, and again whenever one of its inputs changes.
    fn start(&mut self, task: Task<'a>, inputs: &[ValueId]) {
        inputs
            .iter()
            .for_each(|&input| self.users[input].push(task));
        self.perform(task);
    }

    fn follow(&mut self, edge: &Edge) {
        let parameters = &self.function.blocks[edge.target].parameters;
        for (&argument, &parameter) in edge.arguments.iter().zip(parameters) {
            self.start(Task::Argument(argument, parameter), &[argument]);
        }
        self.pending.push(Task::Block(edge.target));
    }

    /// Keeps of a value only what agrees with all that was learnt of it before.
    fn learn(&mut self, value: ValueId, mut new: Known) {
        let old = &mut self.constants.known[value];
        for (new, old) in new.iter_mut().zip(old.iter()) {
            new.take_if(|new| Some(*new) != *old);
        }
        if *old != new {
            *old = new;
            self.pending.extend_from_slice(&self.users[value]);
        }
    }

    fn evaluate(&self, instruction: &Instruction, result: Type) -> Option<Known> {
        let operands = &instruction.operands;
        let known = |index: usize| &self.constants.known[operands[index]];
        let number = |index: usize| self.constants.number(operands[index]);
        let fold = |row: &Specification, element| {
            let inputs: SmallVec<[Number; 3]> =
                (0..operands.len()).map(number).collect::<Option<_>>()?;
            let evaluated = row.evaluate(element, &inputs).ok()?;
            let reports = evaluated.wrapped || leaves_the_numbers(&inputs, evaluated.value);
            Some(smallvec![
                (!(reports && self.checks)).then_some(evaluated.value)
            ])
        };
        Some(match instruction.operation {
            Operation::Constant(number) => smallvec![Some(number)],
            Operation::Undefined if let Type::Scalar(element) = result => {
                smallvec![Some(Number::from_bits(element, 0))]
            }
            Operation::Compute(Opcode::Set) => known(0).clone(),
            Operation::Compute(Opcode::Select) => {
                known(if number(0)?.bits() != 0 { 1 } else { 2 }).clone()
            }
            Operation::Compute(opcode) => fold(opcode.specification(), number(0)?.element())?,
            Operation::Intrinsic(intrinsic, element) => match intrinsic.semantics() {
                Semantics::Total(_) | Semantics::Partial(_) | Semantics::Watched(_) => {
                    fold(intrinsic.specification(), element)?
                }
                Semantics::Layout(_)
                | Semantics::Bounds
                | Semantics::Atomic(_)
                | Semantics::Warp(_)
                | Semantics::Fence { .. } => return None,
            },
            Operation::Convert(element) => {
                let (before, after) = (number(0)?, number(0)?.cast(element));
                let is_stored = self
                    .stored_conversions
                    .contains_key(&instruction.results[0]);
                let reports = leaves_the_numbers(&[before], after)
                    || (is_stored && before.as_f64() != after.as_f64());
                smallvec![(!(reports && self.checks)).then_some(after)]
            }
            Operation::Dimension(axis) => smallvec![known(0)[usize::from(axis)]],
            Operation::Declare(array) => self.arrays[array]
                .sizes()
                .map(|size| Some(Number::Int32(size? as i32)))
                .collect(),
            Operation::Row => known(0)[operands.len() - 1..].into(),
            Operation::Slice => [number(2)]
                .into_iter()
                .chain(known(0)[1..].iter().copied())
                .collect(),
            Operation::Reshape => (1..operands.len()).map(number).collect(),
            _ => return None,
        })
    }
}

/// Whether a NaN or an infinity starts here.
fn leaves_the_numbers(inputs: &[Number], result: Number) -> bool {
    let (mut inputs, result) = (inputs.iter().map(|it| it.as_f64()), result.as_f64());
    match result.is_nan() {
        true => !inputs.any(f64::is_nan),
        false => result.is_infinite() && inputs.all(f64::is_finite),
    }
}

fn unknown(value_type: Type) -> Known {
    match value_type {
        Type::Scalar(_) => smallvec![None],
        Type::Array(array) => smallvec![None; array.dimensions.into()],
    }
}
