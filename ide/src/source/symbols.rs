//! Document symbols: the file's functions, constants and variables, as a tree.

use tgc_compiler::Outline;
use tgc_compiler::editor::{DefinitionId, DefinitionKind, ScopeId, Target};

use super::{MAIN, Source, meaning};
use crate::answers::Symbol;

impl Source {
    pub fn symbols(&self) -> Vec<Symbol> {
        in_scope(&self.outline, ScopeId::of_file(MAIN))
    }
}

/// Parameters are left to their function's signature.
fn in_scope(outline: &Outline, scope: ScopeId) -> Vec<Symbol> {
    let all = outline[scope].definitions.iter();
    let shown = all.filter(|&&id| !matches!(outline[id].kind, DefinitionKind::Parameter));
    shown.map(|&id| symbol(outline, id)).collect()
}

fn symbol(outline: &Outline, id: DefinitionId) -> Symbol {
    let (definition, target) = (&outline[id], Target::Definition(id));
    let (span, children) = match &definition.kind {
        DefinitionKind::Function(it) => (outline[it.body].span, in_scope(outline, it.body)),
        _ => (definition.span, Vec::new()),
    };
    Symbol {
        name: definition.name.clone(),
        kind: meaning::kind(outline, target),
        detail: meaning::detail(outline, target),
        span,
        name_span: definition.span,
        children,
    }
}
