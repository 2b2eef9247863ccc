//! For an editor: what holds at chosen places of the source, for any launch?

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Sources, Span};

use super::sweep::Sweep;
use super::{CauseId, Level, Solver, Traced, released};
use crate::ir::{Block, BlockId, FunctionId, Module, Operation, Terminator, ValueId};

/// How many steps of a chain of causes are kept before its origin.
const FIRST_CAUSES: usize = 3;
/// How far a chain is followed in search of its origin.
const LONGEST_CHAIN: usize = 256;

/// What holds for any launch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Uniformity {
    pub level: released::Level,
    /// Whether it is the same in the threads of each warp, though it may be divergent in a block.
    pub is_warp_uniform: bool,
    /// The affine form, as in `4 * threadIdx.x + 1`, or the number if it is always the same.
    pub formula: Option<String>,
    /// The first steps from here back to where the difference comes from, and the last.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    pub span: Option<Span>,
    /// A clause, with any source in backticks: "`threadIdx.x` is different in each thread".
    pub text: String,
}

/// For each block, the values to read there, each for a place in the source.
pub(crate) type Watched = FxHashMap<(FunctionId, BlockId), Vec<(Span, ValueId)>>;

#[derive(Default)]
pub(crate) struct Seen {
    /// Where several values share a place, what is said holds for each of them.
    pub values: FxHashMap<Span, Uniformity>,
    /// By the span of what each one tests, in the order of the source.
    pub branches: Vec<(Span, Uniformity)>,
}

pub(crate) fn watch(module: &Module, watched: Watched, sources: &Sources) -> Seen {
    let uniformity = Solver::of_any_launch(module, watched);
    let mut values = FxHashMap::default();
    let mut branches = Vec::new();
    for visit in uniformity.visits() {
        let instance = &uniformity.instances[visit.instance];
        for (span, value) in instance.seen.get(&visit.block).into_iter().flatten() {
            (values.entry(*span))
                .and_modify(|known: &mut Traced| *known = known.either(value))
                .or_insert_with(|| value.clone());
        }
        let block = &module.functions[instance.function].blocks[visit.block];
        if let (Some(span), Some(state)) = (tested(block), &instance.blocks[visit.block]) {
            let branch = uniformity.for_editor(state.branch, state.cause, sources);
            branches.push((span, branch));
        }
    }
    branches.sort_by_key(|(span, _)| *span);
    let describe = |value: Traced| Uniformity {
        formula: value.fact.formula(),
        ..uniformity.for_editor(value.fact.level(), value.cause(), sources)
    };
    let values = values.into_iter().map(|(span, it)| (span, describe(it)));
    Seen {
        values: values.collect(),
        branches,
    }
}

/// The span of what a block branches on, unless that is the stand-in for a condition with an error.
fn tested(block: &Block) -> Option<Span> {
    let (Terminator::Branch {
        condition: value, ..
    }
    | Terminator::Switch { value, .. }) = block.terminator
    else {
        return None;
    };
    let mut definitions = block.instructions.iter().rev();
    let definition = definitions.find(|it| it.results.contains(&value));
    let is_stand_in = definition.is_some_and(|it| it.operation == Operation::Undefined);
    block.terminator_span.filter(|_| !is_stand_in)
}

impl Solver<'_> {
    fn for_editor(&self, level: Level, cause: Option<CauseId>, sources: &Sources) -> Uniformity {
        let chain = || self.chain(cause.filter(|_| level > Level::Grid));
        let origin = chain().skip(FIRST_CAUSES).take(LONGEST_CHAIN).last();
        let causes = chain().take(FIRST_CAUSES).chain(origin).map(|cause| Cause {
            span: cause.span,
            text: cause.describe(level, sources),
        });
        Uniformity {
            level: level.into(),
            is_warp_uniform: level <= Level::Warp,
            formula: None,
            causes: causes.collect(),
        }
    }
}

impl Sweep<'_, '_> {
    pub(super) fn read_watched(&mut self, block: BlockId) {
        let function = self.analysis.instances[self.instance].function;
        let Some(mut watched) = self.analysis.watched.get(&(function, block)).cloned() else {
            return;
        };
        // The verifier has not seen these uses.
        watched.retain(|&(_, value)| self.values[value].is_some());
        let seen = watched
            .iter()
            .map(|&(span, it)| (span, self.read(it, block)));
        let seen = seen.collect();
        self.analysis.instances[self.instance]
            .seen
            .insert(block, seen);
    }
}
