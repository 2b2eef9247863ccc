//! Where is a name defined, and where is it used? Both reach into imported files.

use tgc_compiler::Outline;
use tgc_compiler::editor::{DefinitionId, Occurrence, Target};
use tgc_diagnostics::Span;

use super::{MAIN, Source};
use crate::answers::Reference;

impl Source {
    pub fn definition(&self, offset: u32) -> Option<Span> {
        match self.outline.occurrence_at(MAIN, offset)?.target {
            Target::Definition(id) => Some(self.outline[id].span),
            Target::File(file) => Some(Span::new(file, 0..0)),
            Target::BuiltIn(_) | Target::Namespace(_) => None,
        }
    }

    pub fn references(&self, offset: u32) -> Vec<Reference> {
        let outline = &self.outline;
        let name = outline.occurrence_at(MAIN, offset);
        let all = name
            .into_iter()
            .flat_map(|it| occurrences_of(outline, it.target));
        let reference = |it: &Occurrence| Reference {
            span: it.span,
            is_definition: is_definition(outline, it),
        };
        all.map(reference).collect()
    }
}

pub(super) fn is_definition(outline: &Outline, name: &Occurrence) -> bool {
    matches!(name.target, Target::Definition(id) if outline[id].span == name.span)
}

pub(super) fn occurrences_of(
    outline: &Outline,
    target: Target,
) -> impl Iterator<Item = &Occurrence> {
    let all = outline.occurrences.iter();
    all.filter(move |it| is_same(outline, it.target, target))
}

/// A `def` that takes the place of an earlier one is the same name.
pub(super) fn is_same(outline: &Outline, a: Target, b: Target) -> bool {
    let key = |id: DefinitionId| (outline[id].scope, &outline[id].name);
    match (a, b) {
        (Target::Definition(a), Target::Definition(b)) => key(a) == key(b),
        _ => a == b,
    }
}
