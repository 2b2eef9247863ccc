//! Document symbols: the file's functions, constants and variables, as a tree.

use tgc_compiler::Outline;
use tgc_compiler::editor::{Definition, DefinitionKind, ScopeId};

use super::{MAIN, Source, meaning};
use crate::answers::Symbol;

impl Source {
    pub fn symbols(&self) -> Vec<Symbol> {
        in_scope(&self.outline, ScopeId::of_file(MAIN))
    }
}

/// Parameters are left to their function's signature.
fn in_scope(outline: &Outline, scope: ScopeId) -> Vec<Symbol> {
    let all = outline[scope].definitions.iter().map(|&id| &outline[id]);
    let shown = all.filter(|it| !matches!(it.kind, DefinitionKind::Parameter));
    shown.map(|it| symbol(outline, it)).collect()
}

fn symbol(outline: &Outline, definition: &Definition) -> Symbol {
    let (span, children) = match &definition.kind {
        DefinitionKind::Function(it) => (outline[it.body].span, in_scope(outline, it.body)),
        _ => (definition.span, Vec::new()),
    };
    Symbol {
        name: definition.name.clone(),
        kind: meaning::kind_of_definition(definition),
        detail: meaning::detail_of_definition(outline, definition),
        span,
        name_span: definition.span,
        children,
    }
}
