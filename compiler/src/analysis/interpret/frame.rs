//! Where does a walk go next within one call, and what does it know there?
//!
//! Blocks wait in a queue and leave it in layout order, so every side of a branch has arrived
//! before the block where they meet is walked. One table of values serves all sides, because in
//! SSA they assign different values.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;

use super::{Known, Knowns};
use crate::ir::{Block, Cfg, Edge, Function, Instruction, Operation, Terminator, ValueId};

/// How many rounds of one loop are followed one by one.
const ROUNDS_FOLLOWED: u32 = 128;

pub(super) struct Frame<'a, 'cfg> {
    function: &'a Function,
    cfg: &'cfg Cfg,
    values: Vec<Known>,
    /// The latest bounds check of each array.
    checks: Vec<Option<&'a Instruction>>,
    /// The positions of the blocks that the thread may go on at.
    queue: BinaryHeap<Reverse<u32>>,
    is_queued: Vec<bool>,
    /// The loops around the current block, outermost first.
    loops: Vec<OpenLoop>,
    surely_called: bool,
    /// What every `return` so far agrees on.
    pub results: Option<Knowns>,
}

struct OpenLoop {
    header: u32,
    latch: u32,
    round: u32,
}

impl<'a, 'cfg> Frame<'a, 'cfg> {
    pub fn new(function: &'a Function, cfg: &'cfg Cfg, arguments: &[Known], sure: bool) -> Self {
        let mut frame = Self {
            function,
            cfg,
            values: vec![Known::Nothing; function.values.len()],
            checks: vec![None; function.values.len()],
            queue: BinaryHeap::new(),
            is_queued: vec![false; cfg.order().len()],
            loops: Vec::new(),
            surely_called: sure,
            results: None,
        };
        frame.set(function.parameters(), arguments);
        frame.enqueue(0);
        frame
    }

    /// Gives the next block to walk, after its position.
    pub fn next_block(&mut self) -> Option<(u32, &'a Block)> {
        let Reverse(position) = self.queue.pop()?;
        self.is_queued[position as usize] = false;
        let id = self.cfg.order()[position as usize];
        while self.loops.pop_if(|open| open.latch < position).is_some() {}
        if let Some(latch) = self.cfg.latch(id)
            && self.loops.last().is_none_or(|open| open.header != position)
        {
            self.loops.push(OpenLoop {
                header: position,
                latch: self.cfg.position(latch) as u32,
                round: 0,
            });
        }
        Some((position, &self.function.blocks[id]))
    }

    /// Whether the thread has no other way to go than through the current block.
    pub fn is_sure(&self) -> bool {
        self.surely_called && self.queue.is_empty() && self.results.is_none()
    }

    /// The header and the round of each loop around the current block.
    pub fn rounds(&self) -> impl Iterator<Item = (u32, u32)> {
        self.loops.iter().map(|open| (open.header, open.round))
    }

    /// Only a bounds check carries an array's name, and the indices of a view. The name is empty
    /// for an access that had no check, as in a loop that fills a slice.
    pub fn name_element(&mut self, instruction: &'a Instruction) -> (&'a str, Option<Knowns>) {
        let Some(array) = instruction.operands.first() else {
            return ("", None);
        };
        if let Operation::Bound(_) | Operation::Inside(_) = instruction.operation {
            self.checks[array.index()] = Some(instruction);
        }
        let Some(check) = self.checks[array.index()] else {
            return ("", None);
        };
        match &check.operation {
            Operation::Bound(name) => (name, None),
            Operation::Inside(view) => {
                let (indices, shape) = view.split(&check.operands);
                let is_this_element =
                    check.span == instruction.span && indices.len() == shape.len();
                if is_this_element || std::ptr::eq(check, instruction) {
                    (&view.name, Some(self.get(indices)))
                } else {
                    ("", None)
                }
            }
            _ => ("", None),
        }
    }

    pub fn get(&self, values: &[ValueId]) -> Knowns {
        self.each(values).collect()
    }

    pub fn each(&self, values: &[ValueId]) -> impl Iterator<Item = Known> {
        values.iter().map(|it| self.values[it.index()])
    }

    /// Nothing is known of the values past the end of `known`.
    pub fn set(&mut self, values: &[ValueId], known: &[Known]) {
        for (index, value) in values.iter().enumerate() {
            self.values[value.index()] = known.get(index).copied().unwrap_or_default();
        }
    }

    /// Follows every edge that the thread may take from the block at `position`.
    pub fn leave(&mut self, position: u32, terminator: &Terminator, patient: bool) {
        if let Terminator::Return(values) = terminator {
            let new = self.get(values);
            self.results = Some(match &self.results {
                Some(old) => join(old, &new),
                None => new,
            });
        } else if let Some(edge) = self.only_edge(terminator) {
            self.follow(position, edge, patient && self.is_sure());
        } else {
            for edge in terminator.edges() {
                self.follow(position, edge, false);
            }
        }
    }

    pub fn only_edge<'t>(&self, terminator: &'t Terminator) -> Option<&'t Edge> {
        let index = terminator.only_edge(|value| self.values[value.index()].number())?;
        terminator.edges().nth(index)
    }

    /// An edge back to a loop's header starts one more round if it is `exact`. Otherwise the next
    /// pass stands for all further rounds, and the loop is done once a pass forgets nothing more.
    fn follow(&mut self, from: u32, edge: &Edge, exact: bool) {
        let to = self.cfg.position(edge.target) as u32;
        let parameters = &self.function.blocks[edge.target].parameters;
        let mut known = self.get(&edge.arguments);
        let stands_alone = match self.loops.last_mut() {
            Some(open) if to <= from => {
                open.round += 1;
                exact && open.round < ROUNDS_FOLLOWED
            }
            _ => !self.is_queued[to as usize],
        };
        if !stands_alone {
            let old = self.get(parameters);
            known = join(&old, &known);
            if known == old {
                return;
            }
        }
        self.set(parameters, &known);
        self.enqueue(to);
    }

    fn enqueue(&mut self, position: u32) {
        if !std::mem::replace(&mut self.is_queued[position as usize], true) {
            self.queue.push(Reverse(position));
        }
    }
}

fn join(old: &[Known], new: &[Known]) -> Knowns {
    old.iter().zip(new).map(|(a, b)| a.join(*b)).collect()
}
