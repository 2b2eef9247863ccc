//! What does each use of a name mean? The innermost scope that binds it decides, then the
//! built-ins.

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Code, Diagnostic, Label, Span, nearest};

use super::imports::ANY_NAME;
use super::{Local, Meaning, Names, Scope, ScopeId};
use crate::builtins;
use crate::syntax::ast::{self, CompareOp, ExprId, ExprKind, Name, StmtKind};

/// A suggestion costs a look at every name in scope, so only the first errors get one.
const MOST_SUGGESTIONS: usize = 100;
const MOST_REPEATS: usize = 4;

pub(super) fn resolve_uses(names: &mut Names<'_>, errors: &mut Vec<Diagnostic>) {
    for scope in names.scopes.keys() {
        let body = names.scopes[scope].body;
        let mut resolver = Resolver {
            names,
            errors,
            scope,
            loops: 0,
            statement: 0,
            defined: FxHashMap::default(),
            unknown: FxHashMap::default(),
        };
        resolver.block(body);
    }
}

struct Resolver<'a, 'tree> {
    names: &'a mut Names<'tree>,
    errors: &'a mut Vec<Diagnostic>,
    scope: ScopeId,
    /// How many loops hold the current statement.
    loops: usize,
    /// Where the current statement starts.
    statement: u32,
    /// For each name of a `def` in this scope, the last such `def` so far.
    defined: FxHashMap<&'tree str, ScopeId>,
    /// For each name that is not defined, the index of its error.
    unknown: FxHashMap<&'tree str, usize>,
}

impl<'tree> Resolver<'_, 'tree> {
    fn block(&mut self, block: &'tree ast::Block) {
        for statement in block {
            self.statement = statement.span.start;
            let is_loop = matches!(
                statement.kind,
                StmtKind::While { .. } | StmtKind::For { .. }
            );
            self.loops += usize::from(is_loop);
            match &statement.kind {
                StmtKind::AnnotatedAssign {
                    annotation,
                    value: None,
                    ..
                } => self.expr(*annotation),
                other => other.for_each_expr(|expr| self.expr(expr)),
            }
            match &statement.kind {
                StmtKind::Function(function) => self.pass_definition(&function.name.text),
                StmtKind::Error { .. } => {}
                other => other.for_each_block(|inner| self.block(inner)),
            }
            self.loops -= usize::from(is_loop);
        }
    }

    fn pass_definition(&mut self, name: &'tree str) {
        let next = match (
            self.defined.get(name),
            self.names.scopes[self.scope].bindings.get(name),
        ) {
            (Some(&last), _) => self.names.scopes[last].replaced_by,
            (None, Some(&Meaning::Function(first))) => Some(first),
            _ => None,
        };
        self.defined.extend(next.map(|next| (name, next)));
    }

    fn expr(&mut self, id: ExprId) {
        let expr = &self.names.tree(self.scope)[id];
        expr.kind.for_each_child(|child| self.expr(child));
        let meaning = match &expr.kind {
            ExprKind::Name(name) => self.name(name, expr.span),
            ExprKind::Attribute { base, name } => self.attribute(*base, name),
            ExprKind::Compare { first, rest } if let [(operator, second)] = rest[..] => {
                return self.note_optional(*first, operator.op, second);
            }
            _ => return,
        };
        let meaning = match meaning {
            Meaning::Missing(namespace, import) => self.missing(namespace, import, expr.span),
            Meaning::Unusable(value) => self.fail(self.names.refuse(value, expr.span)),
            other => other,
        };
        let file = self.names.scopes[self.scope].file;
        self.names.meanings[file.0 as usize][id] = meaning;
    }

    fn note_optional(&mut self, left: ExprId, op: CompareOp, right: ExprId) {
        if let (Meaning::Variable(owner, local), CompareOp::Is | CompareOp::IsNot, ExprKind::None) = (
            self.names.meaning(self.scope, left),
            op,
            &self.names.tree(self.scope)[right].kind,
        ) {
            self.names.scopes[owner].variables[local].is_optional = true;
        }
    }

    /// The current scope, then those around it.
    fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope<'tree>)> {
        let ids = std::iter::successors(Some(self.scope), |&it| self.names.scopes[it].parent);
        ids.map(|id| (id, &self.names.scopes[id]))
    }

    fn name(&mut self, name: &'tree str, span: Span) -> Meaning {
        let builtin = || builtins::bare(name).map(Meaning::from);
        let found = self
            .scopes()
            .find_map(|(id, scope)| Some((id, *scope.bindings.get(name)?)));
        match found {
            Some((_, meaning @ Meaning::Variable(owner, local))) => {
                self.names.scopes[owner].variables[local].captured |= owner != self.scope;
                let too_early = owner == self.scope && self.is_before_first_assignment(local, span);
                too_early.then(builtin).flatten().unwrap_or(meaning)
            }
            Some((holder, Meaning::Function(first))) => self.function(name, span, holder, first),
            Some((_, meaning)) => meaning,
            None => builtin().unwrap_or_else(|| self.unknown_name(name, span)),
        }
    }

    /// At the top level, `sum = sum(a)` calls the built-in, as in Python.
    fn is_before_first_assignment(&self, local: Local, span: Span) -> bool {
        let scope = &self.names.scopes[self.scope];
        let first = scope.variables[local].assignments[0];
        scope.function.is_none()
            && self.loops == 0
            && first != span
            && first.start >= self.statement
    }

    /// Of several functions with one name, their own scope sees the latest. Another function
    /// could be called before or after the change, which we cannot compile.
    fn function(&mut self, name: &str, span: Span, holder: ScopeId, first: ScopeId) -> Meaning {
        let Some(second) = self.names.scopes[first].replaced_by else {
            return Meaning::Function(first);
        };
        if holder == self.scope {
            return Meaning::Function(self.defined.get(name).copied().unwrap_or(first));
        }
        let place = |scope: ScopeId| self.names.scopes[scope].function.map(|it| it.name.span);
        let message = format!("`{name}` is defined more than once");
        let error = Diagnostic::new(Code::Unsupported, span, message)
            .label(place(first), "first here")
            .label(place(second), "and again here");
        self.fail(error.help("give each of them a name of its own"))
    }

    fn attribute(&mut self, base: ExprId, name: &Name) -> Meaning {
        match self.names.meaning(self.scope, base) {
            Meaning::Namespace(namespace) => match builtins::member(namespace, &name.text) {
                Some(member) => member.into(),
                None => {
                    let path = self.names.tree(self.scope)[base].span.to(name.span);
                    self.fail(unknown_member(namespace, name, path))
                }
            },
            Meaning::File(file) => self
                .names
                .member_of_file(file, name)
                .unwrap_or_else(|error| self.fail(*error)),
            Meaning::Broken => Meaning::Broken,
            _ => Meaning::Computed,
        }
    }

    fn missing(&mut self, namespace: &str, import: Span, span: Span) -> Meaning {
        let name = self.names.files.sources.text(import);
        let error = builtins::lacking(namespace, name, span).unwrap_or_else(|| {
            let message = format!("`{name}` is not among the built-ins");
            let error = Diagnostic::new(Code::UnknownName, span, message);
            let near = nearest_builtin(name);
            match near {
                // A dotted path cannot stand in the import.
                Some(path) if path.contains('.') => error.help(format!("did you mean `{path}`?")),
                _ => error.suggest(import, near),
            }
        });
        self.fail(error.label(import, "imported here"))
    }

    fn unknown_name(&mut self, name: &'tree str, span: Span) -> Meaning {
        // One misspelling is one mistake, however often this scope repeats it.
        if let Some(&first) = self.unknown.get(name) {
            let labels = &mut self.errors[first].labels;
            if labels.len() < MOST_REPEATS {
                labels.push(Label {
                    span,
                    message: "nor here".to_owned(),
                });
            }
            return Meaning::Broken;
        }
        if self
            .scopes()
            .any(|(_, scope)| scope.bindings.contains_key(ANY_NAME))
        {
            return Meaning::Broken;
        }

        let mut error =
            Diagnostic::new(Code::UnknownName, span, format!("`{name}` is not defined"))
                .caption("not found here");
        if self.errors.len() < MOST_SUGGESTIONS {
            // A name such as `tile` is more likely the user's own than NumPy's, unless it is called.
            let is_called =
                self.names.files.sources[span.file].text()[span.end as usize..].starts_with('(');
            let advice = builtins::lacking("builtins", name, span)
                .filter(|it| is_called || it.code == Code::UnknownName);
            error = advice.unwrap_or_else(|| {
                let help = if is_called {
                    format!("define it with `def {name}(…):`")
                } else {
                    format!("give it a value first, with `{name} = …`, or make it a parameter")
                };
                let own = (self.scopes()).flat_map(|(_, it)| it.bindings.keys().copied());
                let near = nearest(name, own).or_else(|| nearest_builtin(name));
                error.help(help).suggest(span, near)
            });
        }
        self.unknown.insert(name, self.errors.len());
        self.fail(error)
    }

    fn fail(&mut self, error: Diagnostic) -> Meaning {
        self.errors.push(error);
        Meaning::Broken
    }
}

fn nearest_builtin(name: &str) -> Option<&'static str> {
    builtins::spelling_of(name).or_else(|| nearest(name, builtins::bare_names()))
}

fn unknown_member(namespace: &str, name: &Name, path: Span) -> Diagnostic {
    if let ("np", Some(sized)) = (namespace, builtins::removed_from_numpy(&name.text)) {
        let message = format!("NumPy has removed `np.{}`", name.text);
        let help = format!("say how many bits: it stood for `np.{sized}`");
        return Diagnostic::new(Code::UnknownName, name.span, message)
            .suggest(name.span, Some(sized))
            .help(help);
    }
    builtins::lacking(namespace, &name.text, name.span).unwrap_or_else(|| {
        let message = format!("`{namespace}` has nothing called `{}`", name.text);
        let near = nearest(&name.text, builtins::member_names(namespace))
            .map(|it| format!("{namespace}.{it}"));
        let near = builtins::spelling_of(&name.text)
            .map(str::to_owned)
            .or(near);
        let error = Diagnostic::new(Code::UnknownName, name.span, message);
        // The file may know the namespace by another name, which should stay.
        let member = (near.as_deref()).and_then(|it| it.strip_prefix(namespace)?.strip_prefix('.'));
        match (&near, member) {
            (Some(near), Some(_)) => error
                .suggest(name.span, member)
                .help(format!("did you mean `{near}`?")),
            _ => error.suggest(path, near.as_deref()),
        }
    })
}
