//! How do threads come to skip a barrier? The answer chooses the words and the fix.

use tgc_diagnostics::{Sources, Span};

use super::Suspect;
use crate::analysis::uniformity::{Absence, FlowGraph, Solver};
use crate::ir::{BlockId, Terminator};

#[derive(Clone, Copy)]
pub(super) enum Skip {
    /// The barrier is in one arm of an `if` or a `match`.
    OneArm,
    BothArms,
    /// It is on the right of `and` or `or`.
    ShortCircuit,
    /// It is in a loop whose test differs.
    Rounds,
    Break(Span),
    Continue(Span),
    Return(Span),
}

impl Skip {
    pub fn of(
        main: Absence,
        all: &[Suspect<'_>],
        uniformity: &Solver<'_>,
        sources: &Sources,
    ) -> Self {
        if let Some(exit) = main.exit {
            return Self::Return(exit);
        }
        let (instance, branch, site) = (main.instance, main.branch, main.site);
        let (function, graph) = (uniformity.function(instance), uniformity.graph(instance));
        let (cfg, dominators) = (&graph.cfg, &graph.dominators);
        let arms = || function.blocks[branch].terminator.successors();
        let innermost = graph.loops.around(branch).next();
        if innermost.is_some_and(|it| arms().any(|arm| cfg.position(arm) > cfg.position(it.latch)))
        {
            return Self::Rounds;
        }
        if let Some(skip) = Self::by_statement(main, uniformity, sources) {
            return skip;
        }
        let arm_of = |site| arms().find(|&arm| dominators.dominates(arm, site));
        let mut alongside = all
            .iter()
            .map(|it| it.absence)
            .filter(|it| it.instance == instance);
        let label = &function.blocks[site].label;
        if alongside.any(|other| arm_of(other.site) != arm_of(site)) {
            Self::BothArms
        } else if label.starts_with("and_") || label.starts_with("or_") {
            Self::ShortCircuit
        } else {
            Self::OneArm
        }
    }

    /// The first statement after the branch that jumps straight to where its threads meet again,
    /// unless the barrier comes on the way to that statement.
    fn by_statement(absence: Absence, uniformity: &Solver<'_>, sources: &Sources) -> Option<Self> {
        let (instance, branch, site) = (absence.instance, absence.branch, absence.site);
        let (function, graph) = (uniformity.function(instance), uniformity.graph(instance));
        let FlowGraph {
            cfg, dominators, ..
        } = graph;
        let mut arms = function.blocks[branch].terminator.successors();
        let meeting = arms.find_map(|arm| graph.meeting(branch, arm))?;
        let statement = |&id: &BlockId| {
            let block = &function.blocks[id];
            let (Terminator::Jump(edge), Some(span)) = (&block.terminator, block.terminator_span)
            else {
                return None;
            };
            let skip = match sources.text(span) {
                _ if cfg.position(edge.target) != meeting => return None,
                "break" => Self::Break(span),
                "continue" => Self::Continue(span),
                _ if function.blocks[edge.target].label == "exit" => {
                    Self::Return(with_keyword(span, sources))
                }
                _ => return None,
            };
            Some((id, skip))
        };
        let between = &cfg.order()[cfg.position(branch) + 1..meeting];
        let (block, skip) = between.iter().find_map(statement)?;
        let is_on_the_way =
            dominators.dominates(site, block) && !dominators.dominates(site, branch);
        (!is_on_the_way).then_some(skip)
    }

    pub fn statement(self) -> Option<Span> {
        match self {
            Self::Break(span) | Self::Continue(span) | Self::Return(span) => Some(span),
            _ => None,
        }
    }

    pub fn when(self) -> &'static str {
        match self {
            Self::Rounds | Self::Continue(_) => " in some rounds of the loop",
            _ => "",
        }
    }

    pub fn condition(self, who: &str) -> String {
        match self {
            Self::Rounds => format!("the number of rounds can differ between {who}s"),
            _ => format!("this condition can differ between {who}s"),
        }
    }

    pub fn other_barrier(self) -> &'static str {
        match self {
            Self::BothArms => "this is another barrier: threads at different barriers do not meet",
            _ => "the same goes for this barrier",
        }
    }

    /// `what` is the barrier, or the call that leads to it.
    pub fn help(self, who: &str, what: &str) -> String {
        let guard = |keyword: &str| {
            format!(
                "replace the `{keyword}` by an `if` around the work, and keep {what} outside that `if`"
            )
        };
        match self {
            Self::OneArm => format!("move {what} out of the `if`, so that every {who} reaches it"),
            Self::BothArms => {
                "split the `if` in two, with a single barrier between the halves".to_owned()
            }
            Self::ShortCircuit => {
                "`and` and `or` can skip their right side: compute that side first, on a line of its own".to_owned()
            }
            Self::Rounds => format!(
                "move {what} after the loop, or give every {who} the same number of rounds and guard the work with an `if`"
            ),
            Self::Break(_) => guard("break"),
            Self::Continue(_) => guard("continue"),
            Self::Return(_) => guard("return"),
        }
    }
}

/// The jump of `return x` has the span of `x`.
fn with_keyword(value: Span, sources: &Sources) -> Span {
    let before = sources.text(Span::new(value.file, 0..value.start as usize));
    let statement = before.trim_end().strip_suffix("return");
    statement.map_or(value, |before| Span {
        start: before.len() as u32,
        ..value
    })
}
