//! For an editor: what holds at chosen places of the source, for any launch?

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Sources, Span};

use super::sweep::Sweep;
use super::{CauseId, Level, Traced, Uniformity};
use crate::editor;
use crate::ir::{Block, BlockId, FunctionId, Module, Operation, Terminator, ValueId};

/// How many steps of a chain of causes are kept before its origin.
const FIRST_CAUSES: usize = 3;
/// How far a chain is followed in search of its origin.
const LONGEST_CHAIN: usize = 256;

/// For each block, the values to read there, each for a place in the source.
pub(crate) type Watched = FxHashMap<(FunctionId, BlockId), Vec<(Span, ValueId)>>;

#[derive(Default)]
pub(crate) struct Seen {
    /// Where several values share a place, what is said holds for each of them.
    pub values: FxHashMap<Span, editor::Uniformity>,
    /// By the span of what each one tests, in the order of the source.
    pub branches: Vec<(Span, editor::Uniformity)>,
}

pub(crate) fn watch(module: &Module, watched: Watched, sources: &Sources) -> Seen {
    let mut uniformity = Uniformity::new(module);
    uniformity.watched = watched;
    let uniformity = uniformity.with_every_kernel();
    let mut values = FxHashMap::default();
    let mut branches = Vec::new();
    for visit in uniformity.visits() {
        let instance = &uniformity.instances[visit.instance];
        for (span, value) in instance.seen.get(&visit.block).into_iter().flatten() {
            merge(values.entry(*span), value);
        }
        let block = &module.functions[instance.function].blocks[visit.block];
        if let (Some(span), Some(state)) = (tested(block), &instance.blocks[visit.block]) {
            let branch = uniformity.for_editor(state.branch, state.cause, sources);
            branches.push((span, branch));
        }
    }
    branches.sort_by_key(|(span, _)| *span);
    let describe = |value: Traced| editor::Uniformity {
        formula: value.fact.formula(),
        ..uniformity.for_editor(value.fact.level(), value.cause(), sources)
    };
    let values = values.into_iter().map(|(span, it)| (span, describe(it)));
    Seen {
        values: values.collect(),
        branches,
    }
}

fn merge(entry: Entry<'_, Span, Traced>, value: &Traced) {
    entry
        .and_modify(|known| {
            let fact = known.fact.either(&value.fact);
            *known = Traced::from_operands(fact, [&*known, value]);
        })
        .or_insert_with(|| value.clone());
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

impl Uniformity<'_> {
    fn for_editor(
        &self,
        level: Level,
        cause: Option<CauseId>,
        sources: &Sources,
    ) -> editor::Uniformity {
        let chain = || self.chain(cause.filter(|_| level > Level::Grid));
        let origin = chain().skip(FIRST_CAUSES).take(LONGEST_CHAIN).last();
        let causes = chain()
            .take(FIRST_CAUSES)
            .chain(origin)
            .map(|cause| editor::Cause {
                span: cause.span,
                text: cause.describe(level, sources),
            });
        editor::Uniformity {
            level: match level {
                Level::Grid => editor::Level::Grid,
                Level::Block => editor::Level::Block,
                Level::Divergent => editor::Level::Divergent,
            },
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
