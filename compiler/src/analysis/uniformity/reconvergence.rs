//! What the analysis needs to know of a function, whatever its arguments: above all, where the
//! threads that part at a branch are together again.
//!
//! That is the branch's immediate post-dominator, with two changes.
//! - A back edge counts as an edge to each of its loop's exits. So threads never "meet" in
//!   different rounds, and one backward pass over the layout finds every answer.
//! - Nobody waits for a thread that leaves the kernel. Where the arms of a branch never meet, the
//!   one that ends last is the way on, and the others are dead ends.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::{Opcode, Space, Type};

use crate::ir::{BlockId, Cfg, Dominators, Function, Loops, Operation, ValueId, VariableId};

pub(crate) struct FlowGraph {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// By position in the layout: the position at which all that leave a block meet.
    meetings: Vec<Option<usize>>,
    /// By position: where following the meetings ends.
    ends: Vec<usize>,
    pub(super) definitions: SecondaryMap<ValueId, Definition>,
}

#[derive(Clone, Default)]
pub(super) struct Definition {
    pub block: Option<BlockId>,
    /// The first variable to hold it.
    pub variable: Option<VariableId>,
    pub comparison: Option<(Opcode, ValueId, ValueId)>,
    /// A local array that is only ever indexed, so that every store to it is in plain sight.
    pub is_private: bool,
}

impl FlowGraph {
    pub fn of(function: &Function) -> Self {
        let cfg = Cfg::of(function);
        let count = cfg.order().len();
        let mut graph = Self {
            dominators: Dominators::new(&cfg),
            loops: Loops::new(&cfg),
            meetings: vec![None; count],
            ends: (0..count).collect(),
            definitions: definitions(function, &cfg),
            cfg,
        };
        let mut onward = graph.forward_edges(function);
        for position in (0..count).rev() {
            let targets = onward.remove(&position).unwrap_or_default();
            let meeting = targets.into_iter().reduce(|a, b| graph.meet(a, b));
            graph.meetings[position] = meeting;
            graph.ends[position] = meeting.map_or(position, |next| graph.ends[next]);
        }
        graph
    }

    fn forward_edges(&self, function: &Function) -> FxHashMap<usize, Vec<usize>> {
        let mut edges: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (position, &block) in self.cfg.order().iter().enumerate() {
            for target in function.blocks[block].terminator.successors() {
                let target = self.cfg.position(target);
                let latches = self
                    .loops
                    .around(block)
                    .map(|it| self.cfg.position(it.latch));
                for source in [position].into_iter().chain(latches) {
                    if source >= target {
                        break;
                    }
                    let targets = edges.entry(source).or_default();
                    if !targets.iter().rev().take(2).any(|&known| known == target) {
                        targets.push(target);
                    }
                }
            }
        }
        edges
    }

    fn meet(&self, mut a: usize, mut b: usize) -> usize {
        if self.ends[a] != self.ends[b] {
            return if self.ends[a] > self.ends[b] { a } else { b };
        }
        while a != b {
            let earlier = if a < b { &mut a } else { &mut b };
            *earlier = self.meetings[*earlier].expect("both lead to one end");
        }
        a
    }

    /// The position at which those who take this edge are back with the others. `None` for a dead
    /// end.
    pub fn meeting(&self, branch: BlockId, target: BlockId) -> Option<usize> {
        let (from, to) = (self.cfg.position(branch), self.cfg.position(target));
        self.meetings[from].filter(|_| to <= from || self.ends[to] == self.ends[from])
    }
}

fn definitions(function: &Function, cfg: &Cfg) -> SecondaryMap<ValueId, Definition> {
    use Opcode::{Greater, GreaterEqual, Less, LessEqual};
    let mut definitions: SecondaryMap<ValueId, Definition> = SecondaryMap::new();
    for &id in cfg.order() {
        let block = &function.blocks[id];
        let results = block.instructions.iter().flat_map(|it| &it.results);
        for &value in block.parameters.iter().chain(results) {
            definitions[value].block = Some(id);
        }
        for instruction in &block.instructions {
            match (&instruction.operation, &instruction.operands[..]) {
                (&Operation::Bind(variable), &[value]) => {
                    definitions[value].variable.get_or_insert(variable);
                }
                (
                    &Operation::Compute(test @ (Less | LessEqual | Greater | GreaterEqual)),
                    &[a, b],
                ) => {
                    definitions[instruction.results[0]].comparison = Some((test, a, b));
                }
                (Operation::Declare(_), _) => {
                    let array = instruction.results[0];
                    definitions[array].is_private = space(function, array) == Some(Space::Local);
                }
                (Operation::Load | Operation::Store, _) => {}
                (Operation::Bound(_) | Operation::Inside(_) | Operation::Dimension(_), _) => {}
                (_, operands) => {
                    for &operand in operands {
                        definitions[operand].is_private = false;
                    }
                }
            }
        }
        for &argument in block.terminator.edges().flat_map(|edge| &edge.arguments) {
            definitions[argument].is_private = false;
        }
    }
    definitions
}

/// Where an array lives. `None` for a scalar.
pub(crate) fn space(function: &Function, value: ValueId) -> Option<Space> {
    match function.values[value] {
        Type::Array(array) => Some(array.space),
        Type::Scalar(_) => None,
    }
}
