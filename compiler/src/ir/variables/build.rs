//! Building SSA: which assignment does each read of a variable see?
//!
//! The method is that of Cytron and others, "Efficiently computing static single assignment form
//! and the control dependence graph", 1991. A variable becomes a parameter of each block in the
//! iterated dominance frontier of its assignments, if it is live there. Then a walk down the
//! dominator tree gives each assignment a value of its own.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::liveness::{Occurrences, occurrences};
use crate::ir::{BlockId, Cfg, Dominators, Function, Instruction, Operation, ValueId};

/// The work can go with the number of variables times the number of edges.
const MOST_STEPS: usize = 10_000_000;

type Built<T> = Result<T, Box<Diagnostic>>;
type PerBlock<T> = SecondaryMap<BlockId, Vec<T>>;

/// The blocks must be arranged already. A function that is in SSA stays as it is.
pub(in crate::ir) fn build_ssa(function: &mut Function) -> Built<()> {
    let cfg = Cfg::of(function);
    let dominators = Dominators::new(&cfg);
    let all = occurrences(function);
    let is_in_ssa = |it: &Occurrences| match it.assigned[..] {
        [home] => (it.read.iter()).all(|&read| read != home && dominators.dominates(home, read)),
        _ => it.assigned.is_empty() && it.read.is_empty(),
    };
    let variables: Vec<_> = all.iter().filter(|(_, it)| !is_in_ssa(it)).collect();
    if variables.is_empty() {
        return Ok(());
    }
    let merged = place_parameters(&variables, &cfg, &dominators).ok_or_else(|| {
        let message = format!(
            "building SSA for `{}` takes over {MOST_STEPS} steps",
            function.name
        );
        let help = "split the function, or give it fewer variables";
        Box::new(Diagnostic::new(Code::Limit, function.span, message).help(help))
    })?;
    let mut renamer = Renamer {
        function,
        merged,
        is_variable: SecondaryMap::new(),
        stacks: SecondaryMap::new(),
        pushed: Vec::new(),
        undefined: SecondaryMap::new(),
    };
    for (variable, _) in variables {
        renamer.is_variable[variable] = true;
    }
    renamer.rename(&cfg, &dominators)
}

/// The variables that each block must merge, or nothing if that is too much work.
fn place_parameters(
    variables: &[(ValueId, &Occurrences)],
    cfg: &Cfg,
    dominators: &Dominators,
) -> Option<PerBlock<ValueId>> {
    let mut steps_left = MOST_STEPS;
    let frontiers = frontiers(cfg, dominators, &mut steps_left)?;
    let mut merged = PerBlock::new();
    for &(variable, occurrences) in variables {
        let live = occurrences.live_in(cfg);
        let edges = live.iter().map(|&block| cfg.predecessors(block).len());
        steps_left = steps_left.checked_sub(edges.sum())?;
        let (mut seen, mut pending) = (FxHashSet::default(), occurrences.assigned.clone());
        while let Some(block) = pending.pop() {
            steps_left = steps_left.checked_sub(frontiers[block].len())?;
            for &join in &frontiers[block] {
                if seen.insert(join) {
                    merged[join].extend(live.contains(&join).then_some(variable));
                    pending.push(join);
                }
            }
        }
    }
    Some(merged)
}

/// For each block, the joins at which its dominance ends.
fn frontiers(
    cfg: &Cfg,
    dominators: &Dominators,
    steps_left: &mut usize,
) -> Option<PerBlock<BlockId>> {
    let mut frontiers = PerBlock::new();
    for &join in cfg.order() {
        for &source in cfg.predecessors(join) {
            let mut block = source;
            while block != dominators.immediate(join) && frontiers[block].last() != Some(&join) {
                *steps_left = steps_left.checked_sub(1)?;
                frontiers[block].push(join);
                block = dominators.immediate(block);
            }
        }
    }
    Some(frontiers)
}

struct Renamer<'a> {
    function: &'a mut Function,
    merged: PerBlock<ValueId>,
    is_variable: SecondaryMap<ValueId, bool>,
    /// The values that each variable has had on the way down the tree.
    stacks: SecondaryMap<ValueId, Vec<ValueId>>,
    /// The variable of each push on those stacks.
    pushed: Vec<ValueId>,
    /// What a variable holds on a path that has not assigned it.
    undefined: SecondaryMap<ValueId, Option<ValueId>>,
}

enum Step {
    Enter(BlockId),
    /// Goes back to when there had been this many pushes.
    Leave(usize),
}

impl Renamer<'_> {
    fn rename(mut self, cfg: &Cfg, dominators: &Dominators) -> Built<()> {
        let mut children = PerBlock::new();
        for &block in cfg.order()[1..].iter().rev() {
            children[dominators.immediate(block)].push(block);
        }
        let entry = self.function.entry();
        let mut steps = vec![Step::Enter(entry)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(block) => {
                    steps.push(Step::Leave(self.pushed.len()));
                    self.block(block)?;
                    steps.extend(children[block].iter().copied().map(Step::Enter));
                }
                Step::Leave(count) => {
                    for variable in self.pushed.drain(count..) {
                        self.stacks[variable].pop();
                    }
                }
            }
        }
        let undefined = self.undefined.values().flatten();
        let undefined =
            undefined.map(|&it| Instruction::giving(it, Operation::Undefined, &[], None));
        self.function.blocks[entry]
            .instructions
            .splice(..0, undefined);
        Ok(())
    }

    fn block(&mut self, id: BlockId) -> Built<()> {
        let mut block = self.function.blocks[id].clone();
        block.parameters.extend(&self.merged[id]);
        self.assign(&mut block.parameters);
        for instruction in &mut block.instructions {
            self.read(&mut instruction.operands, instruction.span)?;
            self.assign(&mut instruction.results);
        }
        let span = block.terminator_span;
        self.read(block.terminator.operands_mut(), span)?;
        for edge in block.terminator.edges_mut() {
            self.read(&mut edge.arguments, span)?;
            for variable in self.merged[edge.target].clone() {
                edge.arguments.push(self.held_or_undefined(variable));
            }
        }
        self.function.blocks[id] = block;
        Ok(())
    }

    fn assign(&mut self, values: &mut [ValueId]) {
        for value in values {
            let variable = *value;
            if self.is_variable[variable] {
                *value = self.function.value_like(variable);
                self.stacks[variable].push(*value);
                self.pushed.push(variable);
            }
        }
    }

    fn read(&self, values: &mut [ValueId], span: Option<Span>) -> Built<()> {
        for value in values.iter_mut().filter(|value| self.is_variable[**value]) {
            let Some(&held) = self.stacks[*value].last() else {
                let name = self.function.value_names[*value].as_deref().unwrap_or("?");
                let message = format!("`%{name}` is read here, but no path to here assigns it");
                let span = span.or(self.function.span);
                return Err(Box::new(Diagnostic::new(
                    Code::UninitializedRead,
                    span,
                    message,
                )));
            };
            *value = held;
        }
        Ok(())
    }

    fn held_or_undefined(&mut self, variable: ValueId) -> ValueId {
        match self.stacks[variable].last() {
            Some(&held) => held,
            None => {
                *self.undefined[variable].get_or_insert_with(|| self.function.value_like(variable))
            }
        }
    }
}
