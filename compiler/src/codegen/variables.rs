//! Debug information: where is each source variable at each instruction?
//!
//! A forward data-flow analysis of the allocated code. A binding makes the fact "`x` is in `R3`"
//! true. Writing `R3` or binding `x` again makes it false, and where paths meet only the facts that
//! hold on all of them survive. So a variable may be missing, but it is never shown wrongly.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::{Instruction, Opcode, Operand, Program, Type, Variable};

use super::allocated::{AllocatedStep, Code, Storage};
use super::machine::Binding;
use crate::ir::{self, BlockId, Cfg};

/// The most variables that are followed at once; the earliest are forgotten. It keeps the cost in
/// step with the size of the code.
const MOST_FACTS: usize = 128;

/// Sorted indices into [`Tracker::facts`].
type State = Vec<u32>;

/// Follows the variables through a function while it is emitted.
pub(super) struct Tracker<'a> {
    function: &'a ir::Function,
    facts: Vec<&'a Binding<Storage>>,
    indices: FxHashMap<&'a Binding<Storage>, u32>,
    at_start: SecondaryMap<BlockId, Option<State>>,
    state: State,
    /// For each fact, its latest entry among the program's variables.
    entries: Vec<Option<usize>>,
}

impl<'a> Tracker<'a> {
    pub fn new(code: &'a Code, cfg: &Cfg, function: &'a ir::Function) -> Self {
        let mut tracker = Self {
            function,
            facts: Vec::new(),
            indices: FxHashMap::default(),
            at_start: SecondaryMap::new(),
            state: State::new(),
            entries: Vec::new(),
        };
        let mut pending = BTreeSet::from([0]);
        while let Some(position) = pending.pop_first() {
            let id = cfg.order()[position];
            tracker.enter(id);
            code.blocks[id]
                .steps
                .iter()
                .for_each(|step| tracker.pass(step));
            for &successor in &code.blocks[id].successors {
                if tracker.flow_to(successor) {
                    pending.insert(cfg.position(successor));
                }
            }
        }
        tracker
    }

    pub fn enter(&mut self, block: BlockId) {
        self.state = self.at_start[block].clone().unwrap_or_default();
    }

    /// Moves to just after a step.
    pub fn pass(&mut self, step: &'a AllocatedStep) {
        match step {
            AllocatedStep::Run(instruction) => {
                if let Some(written) = written(instruction) {
                    self.forget(|fact| {
                        fact.value.iter().any(|(_, parts)| parts.contains(&written))
                    });
                }
            }
            AllocatedStep::Bind(binding) => {
                let names = &self.function.variables;
                self.forget(|fact| replaces(&names[binding.variable], &names[fact.variable]));
                if binding.value.is_some() {
                    self.learn(binding);
                }
            }
        }
    }

    /// Notes that the current facts hold just before the instruction at `address`.
    pub fn record(&mut self, address: u32, program: &mut Program) {
        let (function, variables) = (self.function, &mut program.variables);
        for &index in &self.state {
            let (fact, entry) = (
                self.facts[index as usize],
                &mut self.entries[index as usize],
            );
            if let Some(entry) = *entry
                && variables[entry].code.end == address
            {
                variables[entry].code.end += 1;
            } else if let Some((value_type, parts)) = &fact.value {
                *entry = Some(variables.len());
                if let Some(&of) = function.variable_types.get(&fact.variable) {
                    program.debug_types.variables.insert(variables.len(), of);
                }
                variables.push(Variable {
                    name: function.variables[fact.variable].clone(),
                    value_type: *value_type,
                    code: address..address + 1,
                    parts: parts.iter().map(|&part| part.into()).collect(),
                });
            }
        }
    }

    fn forget(&mut self, is_false: impl Fn(&Binding<Storage>) -> bool) {
        self.state
            .retain(|&index| !is_false(self.facts[index as usize]));
    }

    fn learn(&mut self, fact: &'a Binding<Storage>) {
        let index = *self.indices.entry(fact).or_insert_with(|| {
            self.facts.push(fact);
            self.entries.push(None);
            self.facts.len() as u32 - 1
        });
        if self.state.len() == MOST_FACTS {
            self.state.remove(0);
        }
        self.state
            .insert(self.state.partition_point(|&other| other < index), index);
    }

    /// Meets the current facts with those known at a block's start, and says if those changed.
    fn flow_to(&mut self, block: BlockId) -> bool {
        let Some(known) = &mut self.at_start[block] else {
            self.at_start[block] = Some(self.state.clone());
            return true;
        };
        let before = known.len();
        known.retain(|index| self.state.binary_search(index).is_ok());
        known.len() < before
    }
}

/// Whether binding one name ends what another held. A variable can change its type, and so its parts.
fn replaces(bound: &str, other: &str) -> bool {
    let is_same_or_part = other
        .strip_prefix(bound)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    is_same_or_part || bound.strip_suffix(".real") == Some(other)
}

/// A constant is a variable that is a number all through the functions that can name it.
pub(super) fn add_constants(module: &ir::Module, program: &mut Program) {
    for scope in &module.constants {
        let sees = |function: &tgc_assembler::Function| scope.functions.contains(&function.span);
        let runs = program.functions.chunk_by(|a, b| sees(a) == sees(b));
        for run in runs.filter(|run| sees(&run[0])) {
            for (name, element, number) in &scope.values {
                program.variables.push(Variable {
                    name: name.clone(),
                    value_type: Type::Scalar(*element),
                    code: run[0].code.start..run[run.len() - 1].code.end,
                    parts: vec![Operand::Number(*number)],
                });
            }
        }
    }
}

fn written(instruction: &Instruction) -> Option<Storage> {
    let (_, first) = instruction.specification().operands.first()?;
    let writes = first.is_output() || instruction.opcode == Opcode::Spill;
    Storage::of(instruction.operands.first().filter(|_| writes)?)
}
