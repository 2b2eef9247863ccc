//! Arranging: in what order do the blocks of any reducible graph keep the layout's rules?
//!
//! 1. A depth-first search finds the back edges. Each loop, the innermost first, is collapsed into
//!    its header (Tarjan, "Testing flow graph reducibility", 1974). One that can be entered
//!    elsewhere is irreducible.
//! 2. A loop gets a new latch, unless it has just one that can come last.
//! 3. A topological sort places the blocks, and ends each loop before it takes a block outside.
//!
//! The new order depends on the graph alone, and not on the order in which the blocks were written.

use std::iter::successors;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tgc_assembler::FunctionKind;
use tgc_diagnostics::{Code, Diagnostic};

use super::loops::{Loop, Loops};
use super::sets::DisjointSets;
use super::verify::keeps_layout_rules;
use super::{
    Block, BlockId, Cfg, Dominators, Edge, Function, Operation, Terminator, Values, reachable,
};

/// Drops the blocks that nothing reaches, and leaves the others alone if their order is good.
/// `waits` says whether an operation needs other threads to come to it too.
pub(super) fn arrange(
    function: &mut Function,
    waits: impl Fn(&Operation) -> bool,
) -> Result<(), Box<Diagnostic>> {
    function.layout = Cfg::of(function).order().to_vec();
    if keeps_layout_rules(function) && !waits_too_early(function, waits)? {
        return Ok(());
    }
    free_entry(function);
    let cfg = Cfg::of(function);
    let mut nest = Nest::find(function, &cfg)?;
    for &header in cfg.order() {
        nest.give_one_latch(function, header);
    }
    function.layout = nest.order(function);
    Ok(())
}

/// The rules let a block that leaves a loop lie inside it, as the arm with a `break` does. Threads
/// then run it in different rounds, which a spin lock relies on. But if it is simply what follows the
/// loop, threads must be together for any barrier there.
fn waits_too_early(
    function: &Function,
    waits: impl Fn(&Operation) -> bool,
) -> Result<bool, Box<Diagnostic>> {
    let cfg = Cfg::of(function);
    let (nest, loops, dominators) = (
        Nest::find(function, &cfg)?,
        Loops::new(&cfg),
        Dominators::new(&cfg),
    );
    let mut ways_out = FxHashSet::default();
    for &block in cfg.order() {
        let mut instructions = function.blocks[block].instructions.iter();
        if instructions.any(|it| waits(&it.operation)) {
            for &Loop { header, .. } in loops.around(block) {
                let above = successors(Some(block), |&it| Some(dominators.immediate(it)));
                let first = above.take_while(|&it| !nest.holds(header, it)).last();
                ways_out.extend(first.map(|way_out| (header, way_out)));
            }
        }
    }
    Ok(ways_out.into_iter().any(|(header, way_out)| {
        let successors = |block: BlockId| function.blocks[block].terminator.successors();
        let others = reachable(vec![header], |it| {
            successors(it).filter(move |&it| it != way_out)
        });
        let onward = reachable(vec![way_out], successors);
        let mut ends = cfg
            .order()
            .iter()
            .filter(|&&it| successors(it).next().is_none());
        // A kernel's `return` is its end, where a function's may be a result that comes early.
        let holds_the_end = function.kind != FunctionKind::Function
            && ends.clone().any(|&end| {
                returns(function, end)
                    && onward[end]
                    && loops.around(end).any(|it| it.header == header)
            });
        holds_the_end || !ends.any(|&it| others[it])
    }))
}

fn returns(function: &Function, block: BlockId) -> bool {
    matches!(function.blocks[block].terminator, Terminator::Return(_))
}

/// If a loop starts at the first block, a new block before it takes the function's parameters.
fn free_entry(function: &mut Function) {
    let first = function.entry();
    if Cfg::of(function).predecessors(first).is_empty() {
        return;
    }
    let mut entry = Block::jumping("start".to_owned(), Edge::new(first, Values::new()));
    entry.parameters = std::mem::take(&mut function.blocks[first].parameters);
    function.layout.insert(0, function.blocks.push(entry));
}

/// The blocks in the order in which a depth-first search finds them.
struct Search {
    order: Vec<BlockId>,
    /// The part of `order` that is a block and its descendants.
    subtrees: SecondaryMap<BlockId, std::ops::Range<usize>>,
}

impl Search {
    fn of(function: &Function) -> Self {
        let (mut order, mut subtrees) = (Vec::new(), SecondaryMap::with_default(0..0));
        let mut pending = vec![(function.entry(), false)];
        while let Some((block, is_leaving)) = pending.pop() {
            if is_leaving {
                subtrees[block].end = order.len();
            } else if subtrees[block].is_empty() {
                subtrees[block] = order.len()..usize::MAX;
                order.push(block);
                pending.push((block, true));
                let successors = function.blocks[block].terminator.successors();
                pending.extend(successors.map(|next| (next, false)));
            }
        }
        Self { order, subtrees }
    }

    fn descends(&self, block: BlockId, from: BlockId) -> bool {
        self.subtrees[from].contains(&self.subtrees[block].start)
    }
}

/// The natural loops.
#[derive(Default)]
struct Nest {
    /// The header of the innermost loop around a block. For a header, that is the next loop out.
    parents: SecondaryMap<BlockId, Option<BlockId>>,
    /// The source of each back edge to a header.
    latches: SecondaryMap<BlockId, Vec<BlockId>>,
}

impl Nest {
    fn find(function: &Function, cfg: &Cfg) -> Result<Self, Box<Diagnostic>> {
        let search = Search::of(function);
        let (mut nest, mut collapsed) = (Self::default(), DisjointSets::new());
        for &header in search.order.iter().rev() {
            let sources = cfg.predecessors(header).iter().copied();
            nest.latches[header] = sources.filter(|&it| search.descends(it, header)).collect();
            let mut pending = nest.latches[header].clone();
            while let Some(next) = pending.pop() {
                let block = collapsed.find(next);
                if block == header {
                    continue;
                }
                nest.parents[block] = Some(header);
                collapsed.join(block, header);
                for &source in cfg.predecessors(block) {
                    if !search.descends(source, header) {
                        return Err(irreducible(function, header, block, source));
                    }
                    pending.push(source);
                }
            }
        }
        Ok(nest)
    }

    fn holds(&self, header: BlockId, block: BlockId) -> bool {
        successors(Some(block), |&it| self.parents[it]).any(|it| it == header)
    }

    fn give_one_latch(&mut self, function: &mut Function, header: BlockId) {
        let can_come_last = |block: BlockId| {
            let is_in_inner_loop = block != header
                && (self.parents[block] != Some(header) || !self.latches[block].is_empty());
            let is_switch = matches!(function.blocks[block].terminator, Terminator::Switch { .. });
            !is_in_inner_loop && !is_switch
        };
        match self.latches[header][..] {
            [] => return,
            [only] if can_come_last(only) => return,
            _ => {}
        }
        let first = &function.blocks[header];
        let parameters = first.parameters.iter();
        let parameters: Vec<_> = parameters
            .map(|&value| function.values.push(function.values[value]))
            .collect();
        let back = Edge::new(header, Values::from_slice(&parameters));
        let mut latch = Block::jumping(format!("{}_latch", first.label), back);
        (latch.parameters, latch.terminator_span) = (parameters, first.terminator_span);
        let latch = function.blocks.push(latch);
        function.layout.push(latch);
        self.parents[latch] = Some(header);
        let mut sources = std::mem::replace(&mut self.latches[header], vec![latch]);
        sources.dedup();
        for source in sources {
            let edges = function.blocks[source].terminator.edges_mut();
            for edge in edges.filter(|edge| edge.target == header) {
                edge.target = latch;
            }
        }
    }

    /// A block is ready once all its forward edges have been passed. The latest to be ready goes
    /// first, which keeps each arm of a branch in one piece.
    fn order(&self, function: &Function) -> Vec<BlockId> {
        let cfg = Cfg::of(function);
        let ends = cfg
            .order()
            .iter()
            .copied()
            .filter(|&it| returns(function, it))
            .collect();
        let can_return = reachable(ends, |block| cfg.predecessors(block).iter().copied());
        let mut waiting = SecondaryMap::<BlockId, usize>::new();
        for &block in cfg.order() {
            waiting[block] = cfg.predecessors(block).len() - self.latches[block].len();
        }
        // The ready blocks of each loop, by header; the entry stands for what is in no loop. Dead
        // ends have the first stack, since the analyses take what ends last for the way on.
        let mut ready = SecondaryMap::<BlockId, [Vec<BlockId>; 2]>::new();
        let entry = function.entry();
        ready[entry][0].push(entry);
        let (mut order, mut open) = (Vec::new(), vec![entry]);
        while let Some(&innermost) = open.last() {
            let Some(block) = ready[innermost].iter_mut().find_map(Vec::pop) else {
                open.pop();
                continue;
            };
            order.push(block);
            if !self.latches[block].is_empty() {
                open.push(block);
            }
            let successors: Vec<_> = function.blocks[block].terminator.successors().collect();
            for next in successors.into_iter().rev() {
                if self.latches[next] != [block] {
                    waiting[next] -= 1;
                    if waiting[next] == 0 {
                        let around = self.parents[next].unwrap_or(entry);
                        ready[around][usize::from(can_return[next])].push(next);
                    }
                }
            }
        }
        order
    }
}

fn irreducible(
    function: &Function,
    header: BlockId,
    entered: BlockId,
    source: BlockId,
) -> Box<Diagnostic> {
    let [header, entered, source] = [header, entered, source].map(|id| &function.blocks[id]);
    let message = format!(
        "in `{}`, control flow is irreducible: a loop can be entered both at `{}` and at `{}`",
        function.name, header.label, entered.label
    );
    let error = Diagnostic::new(Code::Unsupported, source.terminator_span, message)
        .caption(format!("this enters it at `{}`", entered.label))
        .note("threads meet again in each round at a loop's first block, so it must have just one")
        .help("copy the blocks that come before the loop's start on one of the two ways in");
    Box::new(error)
}
