//! What does each scope bind? Its parameters, the names it assigns, and its functions.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use tgc_diagnostics::{Code, Diagnostic, FileId, Span};

use super::{Files, Meaning, Names, Scope, ScopeId, Variable, for_each_part, for_each_statement};
use crate::syntax::ast::{self, ExprId, ExprKind, StmtKind};

pub(super) fn declare<'tree>(files: &'tree Files, errors: &mut Vec<Diagnostic>) -> Names<'tree> {
    let mut names = Names {
        files,
        scopes: files
            .ids()
            .map(|file| new_scope(file, &files[file].tree.body))
            .collect(),
        meanings: files.ids().map(|_| SecondaryMap::new()).collect(),
        excerpts: Vec::new(),
        unusable: Vec::new(),
    };
    // Each `def` adds a scope to the end of the list.
    let mut next = 0;
    while next < names.scopes.len() {
        let scope = ScopeId::new(next);
        Declarer {
            names: &mut names,
            scope,
            errors,
        }
        .whole_scope();
        next += 1;
    }
    names
}

fn new_scope(file: FileId, body: &ast::Block) -> Scope<'_> {
    Scope {
        file,
        parent: None,
        function: None,
        body,
        variables: PrimaryMap::new(),
        bindings: Default::default(),
        replaced_by: None,
    }
}

struct Declarer<'a, 'tree> {
    names: &'a mut Names<'tree>,
    scope: ScopeId,
    errors: &'a mut Vec<Diagnostic>,
}

impl<'tree> Declarer<'_, 'tree> {
    fn whole_scope(&mut self) {
        let Scope { function, body, .. } = self.names.scopes[self.scope];
        for parameter in function.iter().flat_map(|function| &function.parameters) {
            self.new_variable(&parameter.name.text, parameter.name.span);
        }
        for_each_statement(body, &mut |statement| self.statement(statement, false));
    }

    /// Whatever a broken statement binds is broken too.
    fn statement(&mut self, statement: &'tree ast::Stmt, broken: bool) {
        if !broken {
            statement.kind.for_each_expr(|expr| self.lambdas(expr));
        }
        match &statement.kind {
            StmtKind::Assign { targets, .. } => {
                targets.iter().for_each(|&it| self.target(it, broken))
            }
            StmtKind::AugmentedAssign { target, .. }
            | StmtKind::AnnotatedAssign {
                target,
                value: Some(_),
                ..
            }
            | StmtKind::For { target, .. } => self.target(*target, broken),
            StmtKind::Function(function) if broken => self.mark_broken([&function.name]),
            StmtKind::Function(function) => self.function(function),
            StmtKind::Import(imports)
            | StmtKind::FromImport(ast::FromImport { names: imports, .. })
                if broken =>
            {
                let names = imports.iter();
                self.mark_broken(names.filter_map(|it| it.alias.as_ref().or(it.path.first())));
            }
            StmtKind::Global(names) => self.global(statement.span, names),
            StmtKind::Error { binds, body } => {
                self.mark_broken(binds);
                for_each_statement(body, &mut |inner| self.statement(inner, true));
            }
            _ => {}
        }
    }

    fn target(&mut self, target: ExprId, broken: bool) {
        let target = &self.names.tree(self.scope)[target];
        match &target.kind {
            ExprKind::Name(name) if broken => self.bind(name, Meaning::Broken),
            ExprKind::Name(name) => self.variable(name, target.span),
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter().for_each(|&it| self.target(it, broken))
            }
            _ => {}
        }
    }

    fn variable(&mut self, name: &'tree str, span: Span) {
        match self.bound(name) {
            None => self.new_variable(name, span),
            Some(Meaning::Variable(_, local)) => {
                self.names.scopes[self.scope].variables[local]
                    .assignments
                    .push(span);
            }
            Some(Meaning::Function(function)) => {
                let definition = self.names.scopes[function].function.map(|it| it.name.span);
                self.clash(name, span, definition);
            }
            Some(_) => {}
        }
    }

    fn new_variable(&mut self, name: &'tree str, span: Span) {
        let variable = Variable {
            name,
            assignments: vec![span],
            captured: false,
            is_optional: false,
        };
        let local = self.names.scopes[self.scope].variables.push(variable);
        self.bind(name, Meaning::Variable(self.scope, local));
    }

    fn lambdas(&mut self, expr: ExprId) {
        let (tree, file) = (
            self.names.tree(self.scope),
            self.names.scopes[self.scope].file,
        );
        for_each_part(tree, expr, &mut |part| {
            if let ExprKind::Lambda(function) = &tree[part].kind {
                self.names.meanings[file.0 as usize][part] =
                    Meaning::Function(self.inner_scope(function));
            }
        });
    }

    fn inner_scope(&mut self, function: &'tree ast::Function) -> ScopeId {
        let file = self.names.scopes[self.scope].file;
        self.names.scopes.push(Scope {
            parent: Some(self.scope),
            function: Some(function),
            ..new_scope(file, &function.body)
        })
    }

    fn function(&mut self, function: &'tree ast::Function) {
        let id = self.inner_scope(function);
        let name = &function.name;
        match self.bound(&name.text) {
            None => self.bind(&name.text, Meaning::Function(id)),
            Some(Meaning::Function(mut earlier)) => {
                while let Some(next) = self.names.scopes[earlier].replaced_by {
                    earlier = next;
                }
                self.names.scopes[earlier].replaced_by = Some(id);
            }
            Some(Meaning::Variable(_, local)) => {
                let assignment = self.names.scopes[self.scope].variables[local].assignments[0];
                self.clash(&name.text, assignment, Some(name.span));
            }
            Some(_) => {}
        }
    }

    fn clash(&mut self, name: &'tree str, assignment: Span, definition: Option<Span>) {
        let message = format!("`{name}` is both a variable and a function");
        let error = Diagnostic::new(Code::Unsupported, assignment, message)
            .caption("a variable here")
            .label(definition, "a function here");
        self.errors
            .push(error.help("give one of them another name"));
        self.bind(name, Meaning::Broken);
    }

    fn global(&mut self, span: Span, names: &'tree [ast::Name]) {
        if self.names.scopes[self.scope].function.is_some() {
            let error = Diagnostic::new(Code::Unsupported, span, "`global` is not supported").help(
                "pass the value in as an argument, and return the new one or keep it in an array",
            );
            self.errors.push(error);
            self.mark_broken(names);
        }
    }

    fn mark_broken(&mut self, names: impl IntoIterator<Item = &'tree ast::Name>) {
        for name in names {
            self.bind(&name.text, Meaning::Broken);
        }
    }

    fn bound(&self, name: &str) -> Option<Meaning> {
        self.names.scopes[self.scope].bindings.get(name).copied()
    }

    fn bind(&mut self, name: &'tree str, meaning: Meaning) {
        self.names.scopes[self.scope].bindings.insert(name, meaning);
    }
}
