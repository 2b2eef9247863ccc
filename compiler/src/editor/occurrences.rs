//! What does each name in the source stand for?
//!
//! A line that parses has the meanings that `names` found. In any other, each word is looked up in
//! the scope around it.

use tgc_diagnostics::{FileId, Span};

use super::definitions::Targets;
use super::{
    BuiltIn, DefinitionId, DefinitionKind, Lexeme, LexemeKind, Occurrence, Outline, Role, Scope,
    ScopeId, Target, lexemes, normalised_name,
};
use crate::names::{self, Meaning, Names, for_each_statement};
use crate::syntax::ast::{self, ExprId, ExprKind, Name, StmtKind};

pub(super) fn in_trees(names: &Names<'_>, targets: &Targets, outline: &Outline) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for (id, scope) in &names.scopes {
        let mut finder = Finder {
            names,
            targets,
            outline,
            scope: id,
            found: &mut found,
        };
        finder.header();
        for_each_statement(scope.body, &mut |statement| finder.statement(statement));
    }
    found.sort_by_key(|it| it.span);
    found.dedup_by_key(|it| it.span);
    found
}

struct Finder<'a> {
    names: &'a Names<'a>,
    targets: &'a Targets,
    outline: &'a Outline,
    scope: names::ScopeId,
    found: &'a mut Vec<Occurrence>,
}

impl Finder<'_> {
    /// The name and the parameters of a `def`. Its other parts belong to the scope around it.
    fn header(&mut self) {
        let scope = &self.names.scopes[self.scope];
        let (Some(function), Some(parent)) = (scope.function, scope.parent) else {
            return;
        };
        for parameter in &function.parameters {
            self.bound(&parameter.name, Role::Binding);
        }
        let own = std::mem::replace(&mut self.scope, parent);
        let target = self.targets.of(Meaning::Function(own));
        self.add(&function.name, target, Role::Binding);
        self.scope = own;
    }

    fn statement(&mut self, statement: &ast::Stmt) {
        let tree = self.names.tree(self.scope);
        let assigned = match &statement.kind {
            StmtKind::Assign { targets, .. } => &targets[..],
            StmtKind::AugmentedAssign { target, .. }
            | StmtKind::AnnotatedAssign { target, .. }
            | StmtKind::For { target, .. } => std::slice::from_ref(target),
            _ => &[],
        };
        let last_target = assigned.last().map_or(0, |&it| tree[it].span.end);
        statement.kind.for_each_expr(|expr| {
            let is_target = tree[expr].span.end <= last_target;
            self.expr(expr, if is_target { Role::Binding } else { Role::Read });
        });
        match &statement.kind {
            StmtKind::Import(imports) => imports.iter().for_each(|it| self.import(None, it)),
            StmtKind::FromImport(from) if from.module.is_empty() => {
                from.names.iter().for_each(|it| self.import(None, it));
            }
            StmtKind::FromImport(from) => {
                if let Some(module) = self.path(None, &from.module) {
                    from.names
                        .iter()
                        .for_each(|it| self.import(Some(module), it));
                }
            }
            StmtKind::Global(names) => names.iter().for_each(|it| self.bound(it, Role::Read)),
            StmtKind::Error { binds, .. } => {
                binds.iter().for_each(|it| self.bound(it, Role::Binding));
            }
            _ => {}
        }
    }

    fn import(&mut self, module: Option<Target>, import: &ast::Import) {
        let target = self.path(module, &import.path);
        if let Some(alias) = &import.alias {
            self.add(alias, target, Role::Alias);
        }
    }

    /// Follows `a.b.c` in an import.
    fn path(&mut self, mut owner: Option<Target>, path: &[Name]) -> Option<Target> {
        for name in path {
            let file = || self.names.files.module(&name.text).map(Target::File);
            let target = match owner {
                Some(owner) => self.outline.member(owner, &name.text),
                None => file().or_else(|| Target::built_in(&name.text)),
            };
            owner = Some(self.add(name, target, Role::Import)?);
        }
        owner
    }

    /// Gives what the expression stands for, if it is a name or a member of a module.
    fn expr(&mut self, id: ExprId, role: Role) -> Option<Target> {
        let expr = &self.names.tree(self.scope)[id];
        let meant = self.targets.of(self.names.meaning(self.scope, id));
        match &expr.kind {
            ExprKind::Name(text) => {
                let target = meant.or_else(|| self.outline.look_up(self.scope.into(), text));
                let name = Name {
                    text: text.clone(),
                    span: expr.span,
                };
                return self.add(&name, target, role);
            }
            ExprKind::Attribute { base, name } => {
                let owner = self.expr(*base, Role::Read);
                let target = meant.or_else(|| member(self.outline, owner, &name.text));
                return self.add(name, target, Role::Member);
            }
            ExprKind::Call {
                callee,
                arguments,
                keywords,
            } => self.call(*callee, arguments, keywords),
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter().for_each(|&item| _ = self.expr(item, role));
            }
            other => other.for_each_child(|child| _ = self.expr(child, Role::Read)),
        }
        None
    }

    fn call(&mut self, callee: ExprId, arguments: &[ExprId], keywords: &[ast::Keyword]) {
        let (callee, launch) = match &self.names.tree(self.scope)[callee].kind {
            ExprKind::Subscript { base, indices } => (*base, &indices[..]),
            _ => (callee, &[][..]),
        };
        let callee = self.expr(callee, Role::Read);
        for &argument in launch.iter().chain(arguments) {
            self.expr(argument, Role::Read);
        }
        for ast::Keyword { name, value } in keywords {
            let target = callee.and_then(|it| parameter(self.outline, it, &name.text));
            self.add(name, target, Role::Keyword);
            self.expr(*value, Role::Read);
        }
    }

    fn bound(&mut self, name: &Name, role: Role) {
        let target = self.outline.look_up(self.scope.into(), &name.text);
        self.add(name, target, role);
    }

    fn add(&mut self, name: &Name, target: Option<Target>, role: Role) -> Option<Target> {
        self.found.push(Occurrence {
            span: name.span,
            name: name.text.clone(),
            target: target?,
            scope: self.scope.into(),
            role,
        });
        target
    }
}

/// What follows a dot: a member of a module, or else a method.
fn member(outline: &Outline, owner: Option<Target>, name: &str) -> Option<Target> {
    match owner {
        Some(module @ (Target::Namespace(_) | Target::File(_))) => outline.member(module, name),
        _ => BuiltIn::method(name).map(Target::BuiltIn),
    }
}

fn parameter(outline: &Outline, callee: Target, name: &str) -> Option<Target> {
    let Target::Definition(callee) = callee else {
        return None;
    };
    let DefinitionKind::Function(function) = &outline[callee].kind else {
        return None;
    };
    let target = *outline[function.body].names.get(name)?;
    let is_parameter = |id: DefinitionId| matches!(outline[id].kind, DefinitionKind::Parameter);
    matches!(target, Target::Definition(id) if is_parameter(id)).then_some(target)
}

/// Adds the words for which the trees have no node.
pub(super) fn add_from_broken_lines(outline: &mut Outline) {
    let files = outline.sources.iter();
    let found: Vec<_> = files
        .flat_map(|(id, file)| in_broken_lines(outline, id, file.text()))
        .collect();
    outline.occurrences.extend(found);
    outline.occurrences.sort_by_key(|it| it.span);
}

fn in_broken_lines(outline: &Outline, file: FileId, text: &str) -> Vec<Occurrence> {
    let lexemes = lexemes(text, 0..text.len());
    let spelling = |index: usize| lexemes.get(index).map_or("", |it| &text[it.range.clone()]);
    let mut scopes: Vec<&Scope> =
        (outline.scopes.iter().filter(|it| it.span.file == file)).collect();
    scopes.sort_by_key(|it| it.span.start);
    let mut found = Vec::new();
    // What the last name stood for, and for each open bracket what it calls.
    let (mut last, mut callees) = (None, Vec::new());
    for (index, Lexeme { kind, range }) in lexemes.iter().enumerate() {
        match spelling(index) {
            "(" | "[" => callees.push(last.take()),
            // In a launch, the arguments after the square brackets are the kernel's.
            "]" if spelling(index + 1) == "(" => last = callees.pop().flatten(),
            ")" | "]" => (last, _) = (None, callees.pop()),
            "." => {}
            _ if *kind != LexemeKind::Name => last = None,
            written => {
                let span = Span::new(file, range.clone());
                if let Some(known) = outline
                    .occurrence_at(file, span.start)
                    .filter(|it| it.span == span)
                {
                    last = Some(known.target);
                    continue;
                }
                let name = normalised_name(written);
                let scope = scope_at(outline, &scopes, span.start);
                let (before, after) = (spelling(index.wrapping_sub(1)), spelling(index + 1));
                let role;
                (last, role) = match (before, after, callees.last()) {
                    (".", ..) => (member(outline, last, &name), Role::Member),
                    ("(" | ",", "=", Some(callee)) => (
                        callee.and_then(|it| parameter(outline, it, &name)),
                        Role::Keyword,
                    ),
                    _ => (outline.look_up(scope, &name), Role::Read),
                };
                found.extend(last.map(|target| Occurrence {
                    span,
                    name,
                    target,
                    scope,
                    role,
                }));
            }
        }
    }
    found
}

/// `scopes` are those of one file, by where they start.
fn scope_at(outline: &Outline, scopes: &[&Scope], offset: u32) -> ScopeId {
    let started = scopes.partition_point(|it| it.span.start <= offset);
    let mut around = outline.scopes_from(scopes[started - 1].id);
    around
        .find(|it| offset < it.span.end)
        .unwrap_or(scopes[0])
        .id
}
