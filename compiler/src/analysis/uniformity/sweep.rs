//! The sweep over one function: which threads reach each block together, and what do its
//! parameters hold?
//!
//! Blocks are visited in layout order, and each sends its edges ahead. At a loop's latch the sweep
//! goes back to the header if the round taught it anything. A branch that is not uniform opens a
//! split, which lasts until its threads meet again. A join inside a split gives sync divergence,
//! and a split that outlasts its loop gives temporal divergence.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::Opcode;

use super::{
    BlockState, Fact, FlowGraph, Geometry, InstanceId, Level, PerLevel, Reason, Solver, Split,
    Traced,
};
use crate::interval::Interval;
use crate::ir::{BlockId, Edge, Function, Terminator, ValueId};

/// After this many rounds of news, whatever still changes in a loop is taken to be divergent.
const MOST_ROUNDS: u32 = 48;

pub(super) struct Sweep<'a, 'm> {
    pub analysis: &'a mut Solver<'m>,
    pub instance: InstanceId,
    pub function: &'m Function,
    pub graph: &'a FlowGraph,
    pub geometry: Geometry,
    pub values: SecondaryMap<ValueId, Option<Traced>>,
    pub blocks: SecondaryMap<BlockId, Option<BlockState>>,
    /// The worst that has been stored in each private local array.
    pub stored: SecondaryMap<ValueId, Level>,
    /// Goes up whenever something is learnt that an earlier block of a loop should have known.
    pub news: u64,
    /// Tighter ranges, each for the blocks that one side of a comparison dominates.
    narrowed: SecondaryMap<ValueId, Vec<(BlockId, Interval)>>,
    arrivals: SecondaryMap<BlockId, Vec<Arrival<'m>>>,
    /// The splits so far whose threads will meet again, the latest last.
    open: PerLevel<Vec<Split>>,
    /// By header.
    loops: FxHashMap<BlockId, LoopState>,
    results: Option<Vec<Traced>>,
}

#[derive(Clone)]
struct Arrival<'m> {
    from: BlockId,
    edge: &'m Edge,
    splits: PerLevel<Option<Split>>,
}

#[derive(Default)]
struct LoopState {
    /// A branch at each level that makes threads leave in different rounds.
    left_at: PerLevel<Option<BlockId>>,
    news_at_start: u64,
    rounds: u32,
}

pub(super) fn sweep(analysis: &mut Solver<'_>, instance: InstanceId, graph: &FlowGraph) {
    let function = analysis.function(instance);
    let mut values = SecondaryMap::with_capacity(function.values.len());
    let arguments = &analysis.instances[instance].arguments;
    for (&parameter, argument) in function.parameters().iter().zip(arguments) {
        values[parameter] = Some(argument.clone());
    }
    let mut sweep = Sweep {
        geometry: analysis.instances[instance].geometry,
        analysis,
        instance,
        function,
        graph,
        values,
        blocks: SecondaryMap::new(),
        stored: SecondaryMap::new(),
        news: 0,
        narrowed: SecondaryMap::new(),
        arrivals: SecondaryMap::new(),
        open: PerLevel::default(),
        loops: FxHashMap::default(),
        results: None,
    };
    sweep.blocks[function.entry()] = Some(BlockState::default());
    sweep.run();
    let finished = &mut sweep.analysis.instances[instance];
    for (id, value) in sweep.values.iter() {
        finished.levels[id] = value.as_ref().map(|value| value.fact.level());
    }
    (finished.blocks, finished.results) = (sweep.blocks, sweep.results);
}

impl<'m> Sweep<'_, 'm> {
    fn run(&mut self) {
        let cfg = &self.graph.cfg;
        let (mut position, mut is_going_round) = (0, false);
        while let Some(&block) = cfg.order().get(position) {
            if position == 0 || is_going_round || self.start(block) {
                if let Some(state) = self.loops.get_mut(&block) {
                    state.news_at_start = self.news;
                }
                self.visit_instructions(block);
                self.read_watched(block);
                self.leave(block);
            }
            let closed = self.graph.loops.around(block);
            let again = closed
                .take_while(|it| it.latch == block)
                .find(|it| self.goes_round(it.header));
            is_going_round = again.is_some();
            position = again.map_or(position + 1, |it| cfg.position(it.header));
        }
    }

    /// Takes in the forward edges to a block. False if no thread comes.
    fn start(&mut self, block: BlockId) -> bool {
        let arrivals = std::mem::take(&mut self.arrivals[block]);
        if arrivals.is_empty() {
            return false;
        }
        let is_header = self.graph.cfg.latch(block).is_some();
        if is_header {
            self.loops.entry(block).or_default();
        } else {
            self.blocks[block] = None;
        }
        self.merge(block, &arrivals, is_header);
        if let [from] = *self.graph.cfg.predecessors(block) {
            self.narrow(from, block);
        }
        true
    }

    /// Takes in a loop's back edge. True if the loop needs another look.
    fn goes_round(&mut self, header: BlockId) -> bool {
        let arrivals = std::mem::take(&mut self.arrivals[header]);
        if arrivals.is_empty() {
            return false;
        }
        self.merge(header, &arrivals, true);
        let is_stale = self.loops[&header].news_at_start != self.news;
        if is_stale {
            let cfg = &self.graph.cfg;
            let is_inside = |it: &mut Split| cfg.position(it.branch) >= cfg.position(header);
            for level in Level::DIFFERING {
                while self.open[level].pop_if(is_inside).is_some() {}
            }
        }
        is_stale
    }

    fn merge(&mut self, block: BlockId, arrivals: &[Arrival<'m>], is_header: bool) {
        let news = self.news;
        let is_revisit = is_header && self.blocks[block].is_some();
        let position = self.graph.cfg.position(block);
        let before = self.blocks[block].take().unwrap_or_default();
        let splits = PerLevel::from_fn(|level| {
            let arriving = arrivals.iter().map(|arrival| arrival.splits[level]);
            let lasting =
                arriving.filter(|split| split.is_some_and(|it| it.until != Some(position)));
            lasting.fold(before.splits[level], |a, b| self.longer(a, b))
        });
        self.news += u64::from(is_revisit && splits != before.splits);
        self.blocks[block] = Some(BlockState { splits, ..before });

        let parted = self.parted_before(block, arrivals);
        for (index, &parameter) in self.function.blocks[block].parameters.iter().enumerate() {
            let mut value = self.incoming(block, arrivals, index, parted);
            if is_revisit {
                value = self.accumulate(block, parameter, value);
            }
            self.values[parameter] = Some(value);
        }
        if let Some(state) = self.loops.get_mut(&block) {
            state.rounds += u32::from(self.news != news);
        }
    }

    /// The split that keeps threads apart for longer, or else the one that began first.
    fn longer(&self, a: Option<Split>, b: Option<Split>) -> Option<Split> {
        a.into_iter().chain(b).max_by_key(|split| {
            let start = self.graph.cfg.position(split.branch);
            (split.until.unwrap_or(usize::MAX), std::cmp::Reverse(start))
        })
    }

    /// The most divergent branch that can send threads to a block by different edges.
    fn parted_before(&mut self, block: BlockId, arrivals: &[Arrival<'m>]) -> Option<BlockId> {
        if arrivals.len() < 2 {
            return None;
        }
        let FlowGraph {
            cfg, dominators, ..
        } = self.graph;
        let sources = arrivals.iter().map(|arrival| arrival.from);
        let fork = sources.reduce(|a, b| dominators.nearest_common(a, b))?;
        let is_over = |split: &mut Split| split.until < Some(cfg.position(block));
        Level::DIFFERING.into_iter().rev().find_map(|level| {
            while self.open[level].pop_if(is_over).is_some() {}
            let latest = self.open[level].last().map(|split| split.branch);
            latest
                .filter(|&branch| cfg.position(branch) >= cfg.position(fork))
                .or_else(|| self.left_loop(fork, block, level))
        })
    }

    /// What the edges bring for one parameter.
    fn incoming(
        &mut self,
        block: BlockId,
        arrivals: &[Arrival<'m>],
        index: usize,
        parted: Option<BlockId>,
    ) -> Traced {
        let first = arrivals[0].edge.arguments[index];
        let mut value = self.read_on_edge(first, arrivals[0].from, block);
        let mut is_one_value = true;
        for arrival in &arrivals[1..] {
            let argument = arrival.edge.arguments[index];
            let next = self.read_on_edge(argument, arrival.from, block);
            value = value.either(&next);
            is_one_value &= argument == first;
        }
        if let Some(branch) = parted.filter(|_| !is_one_value) {
            let parameter = self.function.blocks[block].parameters[index];
            self.raise(&mut value, parameter, branch, Reason::Join);
        }
        value
    }

    /// Joins what a loop's parameter gets now to all that it got before.
    fn accumulate(&mut self, header: BlockId, parameter: ValueId, next: Traced) -> Traced {
        let Some(before) = self.values[parameter].take() else {
            return next;
        };
        let of = self.function.values[parameter];
        let fact = before.fact.widened(&next.fact, Interval::of_type(of));
        let mut value = Traced::from_operands(fact, [&before, &next]);
        if self.loops[&header].rounds > MOST_ROUNDS {
            value.fact = Fact::unknown(Level::Divergent, of);
            if value.cause().is_none() {
                let span = self.function.blocks[header].terminator_span;
                let level = Level::Divergent;
                self.analysis
                    .explain(&mut value, level, Reason::NotFollowed, span);
            }
        }
        self.news += u64::from(value.fact != before.fact);
        value
    }

    /// Sends the edges that can be taken on their way.
    fn leave(&mut self, block: BlockId) {
        let terminator = &self.function.blocks[block].terminator;
        let operands = terminator.operands().iter();
        let operands: Vec<_> = operands.map(|&value| self.read(value, block)).collect();
        if let Terminator::Return(_) = terminator {
            return self.note_results(operands);
        }
        let tested = operands.first();
        let edges = possible_edges(terminator, tested.map_or(Interval::ANY, |it| it.fact.range));
        let tested = tested.filter(|_| edges.len() > 1);
        let level = tested.map_or(Level::Grid, |it| self.geometry.effective(it.fact.level()));
        let state = self.blocks[block].get_or_insert_default();
        (state.branch, state.cause) = (level, tested.and_then(Traced::cause));
        let inherited = state.splits;
        let mut meetings = Vec::new();
        for edge in edges {
            let until = self.graph.meeting(block, edge.target);
            let own = Some(Split {
                branch: block,
                until,
            });
            let splits =
                PerLevel::from_fn(|at| self.longer(inherited[at], own.filter(|_| level >= at)));
            meetings.extend(until);
            self.arrivals[edge.target].push(Arrival {
                from: block,
                edge,
                splits,
            });
        }
        if let [until, _, ..] = meetings[..]
            && level > Level::Grid
        {
            self.open_split(block, level, until);
        }
    }

    /// A function has one `return`, unless its IR was written by hand.
    fn note_results(&mut self, mut results: Vec<Traced>) {
        if self.results.is_some() {
            for (result, &of) in results.iter_mut().zip(&self.function.results) {
                result.fact = Fact::unknown(Level::Divergent, of);
            }
        }
        self.results = Some(results);
    }

    fn open_split(&mut self, branch: BlockId, level: Level, until: usize) {
        self.open[level].push(Split {
            branch,
            until: Some(until),
        });
        let around = self.graph.loops.around(branch);
        for outlasted in around.take_while(|it| self.graph.cfg.position(it.latch) < until) {
            let state = self.loops.entry(outlasted.header).or_default();
            state.left_at[level].get_or_insert(branch);
        }
    }

    /// Notes what a comparison says of its operands, on the way to a block.
    fn narrow(&mut self, from: BlockId, block: BlockId) {
        let Terminator::Branch {
            condition, then, ..
        } = &self.function.blocks[from].terminator
        else {
            return;
        };
        let Some((test, a, b)) = self.graph.definitions[*condition].comparison else {
            return;
        };
        if self.function.values[a].element().is_float() {
            return;
        }
        let holds = then.target == block;
        let is_less = matches!(test, Opcode::Less | Opcode::LessEqual);
        let (lesser, greater) = if is_less == holds { (a, b) } else { (b, a) };
        let gap = i128::from(matches!(test, Opcode::Less | Opcode::Greater) == holds);
        let [low, high] = [lesser, greater].map(|value| self.read(value, from).fact.range);
        for (value, range) in [
            (lesser, low.within(low.low, high.high - gap)),
            (greater, high.within(low.low + gap, high.high)),
        ] {
            let is_past =
                |it: &mut (BlockId, Interval)| !self.graph.dominators.dominates(it.0, from);
            while self.narrowed[value].pop_if(is_past).is_some() {}
            self.narrowed[value].extend(range.map(|range| (block, range)));
        }
    }

    /// A value as the threads in a block see it.
    pub fn read(&mut self, value: ValueId, block: BlockId) -> Traced {
        self.read_on_edge(value, block, block)
    }

    fn read_on_edge(&mut self, id: ValueId, from: BlockId, to: BlockId) -> Traced {
        let mut value = self.values[id]
            .clone()
            .expect("a definition comes before its uses");
        let mut recent = self.narrowed[id].iter().rev().take(8);
        if let Some(&(_, range)) = recent.find(|it| self.graph.dominators.dominates(it.0, from)) {
            value.fact.range = range;
        }
        let home = self.graph.definitions[id].block.unwrap_or(to);
        if home != to {
            for level in Level::DIFFERING {
                if let Some(branch) = self.left_loop(home, to, level) {
                    self.raise(&mut value, id, branch, Reason::LeftLoop);
                }
            }
        }
        value
    }

    /// A branch that makes threads leave, in different rounds, a loop between two blocks.
    fn left_loop(&self, from: BlockId, to: BlockId, level: Level) -> Option<BlockId> {
        let FlowGraph { cfg, loops, .. } = self.graph;
        let mut left = loops
            .around(from)
            .take_while(|it| cfg.position(it.latch) < cfg.position(to));
        left.find_map(|it| self.loops.get(&it.header)?.left_at[level])
    }

    /// Makes a value as divergent as a branch, which becomes its cause.
    fn raise(
        &mut self,
        value: &mut Traced,
        id: ValueId,
        branch: BlockId,
        reason: fn(Option<String>) -> Reason,
    ) {
        let state = self.blocks[branch].clone().unwrap_or_default();
        let (level, before) = (state.branch, value.fact.level());
        value.fact = value.fact.clone().raised(level);
        if value.fact.level() > before {
            let variable = self.graph.definitions[id].variable;
            let name = variable.map(|variable| self.function.variables[variable].clone());
            let span = self.function.blocks[branch].terminator_span;
            value.causes[level] = state.cause;
            self.analysis.explain(value, level, reason(name), span);
        }
    }
}

/// The edges that a terminator can take, if what it tests is in this range.
fn possible_edges(terminator: &Terminator, tested: Interval) -> Vec<&Edge> {
    let can_be = |number: i128| tested.within(number, number).is_some();
    match terminator {
        Terminator::Branch {
            then, otherwise, ..
        } => {
            let edges = [(1, then), (0, otherwise)].into_iter();
            edges.filter(|it| can_be(it.0)).map(|it| it.1).collect()
        }
        Terminator::Switch { cases, default, .. } => {
            let cases = cases.iter().filter(|it| can_be(it.0.into()));
            let mut edges: Vec<_> = cases.map(|it| &it.1).collect();
            if edges.is_empty() || tested.constant().is_none() {
                edges.push(default);
            }
            edges
        }
        _ => terminator.edges().collect(),
    }
}
