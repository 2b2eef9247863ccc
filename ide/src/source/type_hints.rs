//! Inlay hints: the type of each parameter and variable, where it is first given a value.

use tgc_compiler::editor::{Definition, DefinitionKind};

use super::{MAIN, Source, meaning};
use crate::answers::Hint;

impl Source {
    /// In the order of the source.
    pub fn type_hints(&self) -> Vec<Hint> {
        let outline = &self.outline;
        // A guess would pass for a fact.
        let is_wanted = |it: &&Definition| {
            matches!(
                it.kind,
                DefinitionKind::Variable | DefinitionKind::Parameter
            ) && it.span.file == MAIN
                && !it.is_annotated
                && it.name != "_"
                && !outline[it.scope].has_guessed_types
        };
        let hint = |it: &Definition| {
            Some(Hint {
                offset: it.span.end,
                label: format!(": {}", meaning::type_name(outline.value(it.span)?)),
                is_type: true,
            })
        };
        let wanted = outline.definitions.iter().filter(is_wanted);
        let mut hints: Vec<Hint> = wanted.filter_map(hint).collect();
        hints.sort_by_key(|it| it.offset);
        hints
    }
}
