//! Which scopes are there, and what does each define?
//!
//! The compiler forgets what a name meant once a broken line may have changed it. Here the name
//! keeps its definition, so that an unfinished line hides nothing from the editor.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use tgc_diagnostics::Span;

use super::{
    BuiltIn, Definition, DefinitionId, DefinitionKind, Function, Outline, Scope, ScopeId, Target,
    wording,
};
use crate::lower::declarations::Role;
use crate::lower::specialise::AllVersions;
use crate::lower::{Context, Side};
use crate::names::{self, Local, Meaning, Names, for_each_statement};
use crate::syntax::ast::{self, StmtKind};
use crate::types::Value;

/// From the compiler's meanings to the outline's definitions.
#[derive(Default)]
pub(super) struct Targets {
    variables: FxHashMap<(names::ScopeId, Local), DefinitionId>,
    functions: FxHashMap<names::ScopeId, DefinitionId>,
}

impl Targets {
    pub(super) fn of(&self, meaning: Meaning) -> Option<Target> {
        Some(match meaning {
            Meaning::Variable(scope, local) => Target::Definition(self.variables[&(scope, local)]),
            Meaning::Function(scope) => Target::Definition(*self.functions.get(&scope)?),
            Meaning::Builtin(builtin) => Target::BuiltIn(BuiltIn(builtin)),
            Meaning::Namespace(namespace) => Target::Namespace(namespace),
            Meaning::File(file) => Target::File(file),
            Meaning::Computed | Meaning::Missing(..) | Meaning::Unusable(_) | Meaning::Broken => {
                return None;
            }
        })
    }
}

impl From<names::ScopeId> for ScopeId {
    fn from(scope: names::ScopeId) -> Self {
        Self(scope.index())
    }
}

pub(super) fn define(
    context: Context<'_>,
    lowered: &AllVersions,
    outline: &mut Outline,
) -> Targets {
    let names = context.names;
    outline.scopes = empty_scopes(names);
    let mut definer = Definer {
        context,
        outline,
        targets: Targets::default(),
    };
    names.scopes.keys().for_each(|it| definer.variables(it));
    // A lambda has a scope, but no name.
    for (scope, function) in names.functions().filter(|it| !it.1.is_lambda()) {
        definer.function(scope, function, lowered);
    }
    names.scopes.keys().for_each(|it| definer.bindings(it));
    definer.versions(lowered);
    definer.targets
}

fn empty_scopes(names: &Names<'_>) -> Vec<Scope> {
    let mut spans = FxHashMap::default();
    for scope in names.scopes.values() {
        for_each_statement(scope.body, &mut |statement| {
            if let StmtKind::Function(function) = &statement.kind {
                spans.insert(function.name.span, statement.span);
            }
        });
    }
    let scopes = names.scopes.iter().map(|(id, scope)| Scope {
        id: id.into(),
        span: match scope.function {
            Some(function) if function.is_lambda() => function.name.span.to(function.body[0].span),
            Some(function) => spans[&function.name.span],
            None => Span::new(scope.file, 0..names.files.sources[scope.file].text().len()),
        },
        parent: scope.parent.map(ScopeId::from),
        names: Default::default(),
        definitions: Vec::new(),
        runs_on_host: scope.function.is_none(),
        runs_on_device: false,
        has_guessed_types: false,
    });
    scopes.collect()
}

struct Definer<'a> {
    context: Context<'a>,
    outline: &'a mut Outline,
    targets: Targets,
}

impl Definer<'_> {
    fn variables(&mut self, id: names::ScopeId) {
        let scope = &self.context.names.scopes[id];
        let parameters = scope.function.map_or(&[][..], |it| &it.parameters);
        let annotated = annotated_names(self.context.names, id);
        for (local, variable) in &scope.variables {
            let constant = (self.context.declarations.constant(id, local))
                .filter(|&value| *value != Value::Poison)
                .filter(|_| scope.function.is_none() || variable.captured);
            let kind = match constant {
                _ if local.index() < parameters.len() => DefinitionKind::Parameter,
                Some(value) => DefinitionKind::Constant(wording::constant(value)),
                None => DefinitionKind::Variable,
            };
            let span = variable.assignments[0];
            let definition = self.add(id, variable.name, span, kind);
            self.outline.definitions[definition.0].is_annotated = annotated.contains(&span);
            self.targets.variables.insert((id, local), definition);
        }
    }

    fn function(&mut self, id: names::ScopeId, function: &ast::Function, lowered: &AllVersions) {
        let (names, declarations) = (self.context.names, self.context.declarations);
        let is_kernel = (declarations.header(id)).is_some_and(|it| it.role == Role::Kernel);
        let body = &mut self.outline.scopes[id.index()];
        body.runs_on_device = is_kernel;
        body.has_guessed_types = is_kernel && !lowered.launched.contains(&id);
        let kind = DefinitionKind::Function(Function {
            is_kernel,
            body: id.into(),
            signature: wording::signature(function, names.tree(id), &names.files.sources),
            docstring: wording::docstring(function, names.tree(id)),
            versions: Vec::new(),
        });
        let holder = names.scopes[id].parent.unwrap_or(id);
        let definition = self.add(holder, &function.name.text, function.name.span, kind);
        self.targets.functions.insert(id, definition);
    }

    /// Comes after all the definitions, since an import can bind those of any file.
    fn bindings(&mut self, id: names::ScopeId) {
        let names = self.context.names;
        for (&name, &meaning) in &names.scopes[id].bindings {
            if let Some(target) = self.targets.of(names.last_definition(meaning)) {
                let bound = &mut self.outline.scopes[id.index()].names;
                bound.insert(name.to_owned(), target);
            }
        }
        for_each_statement(names.scopes[id].body, &mut |statement| {
            let StmtKind::Error { binds, .. } = &statement.kind else {
                return;
            };
            for name in binds {
                // A half-typed `from numba import cuda` does not make a variable of `cuda`.
                let is_module = matches!(Target::built_in(&name.text), Some(Target::Namespace(_)));
                let bound = &self.outline.scopes[id.index()].names;
                if !is_module && !bound.contains_key(&name.text) {
                    self.add(id, &name.text, name.span, DefinitionKind::Variable);
                }
            }
        });
        let definitions = &self.outline.definitions;
        (self.outline.scopes[id.index()].definitions).sort_by_key(|it| definitions[it.0].span);
    }

    fn versions(&mut self, lowered: &AllVersions) {
        for version in &lowered.versions {
            let scope = &mut self.outline.scopes[version.request.scope.index()];
            scope.runs_on_host |= version.request.side == Side::Host;
            scope.runs_on_device |= version.request.side == Side::Device;
            let definition = self.targets.functions.get(&version.request.scope);
            let kind = definition.map(|it| &mut self.outline.definitions[it.0].kind);
            if let Some(DefinitionKind::Function(function)) = kind {
                function.versions.extend(version.types());
            }
        }
    }

    fn add(
        &mut self,
        scope: names::ScopeId,
        name: &str,
        span: Span,
        kind: DefinitionKind,
    ) -> DefinitionId {
        let id = DefinitionId(self.outline.definitions.len());
        self.outline.definitions.push(Definition {
            name: name.to_owned(),
            span,
            scope: scope.into(),
            kind,
            is_annotated: false,
        });
        let scope = &mut self.outline.scopes[scope.index()];
        scope.definitions.push(id);
        scope.names.insert(name.to_owned(), Target::Definition(id));
        id
    }
}

/// The parameters and targets of a scope that have a type written beside them.
fn annotated_names(names: &Names<'_>, id: names::ScopeId) -> FxHashSet<Span> {
    let scope = &names.scopes[id];
    let parameters = scope.function.iter().flat_map(|it| &it.parameters);
    let annotated = parameters.filter(|it| it.annotation.is_some());
    let mut spans: FxHashSet<Span> = annotated.map(|it| it.name.span).collect();
    for_each_statement(scope.body, &mut |statement| {
        if let StmtKind::AnnotatedAssign { target, .. } = statement.kind {
            spans.insert(names.tree(id)[target].span);
        }
    });
    spans
}
