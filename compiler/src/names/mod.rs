//! Names: which definition does each name in the program mean?
//!
//! 1. `files.rs` reads the main file and every file that it imports.
//! 2. `declare.rs` makes a scope for each file and each `def`, with what that binds.
//! 3. `imports.rs` adds the names that come from elsewhere, and `excerpts.rs` those that Python gives.
//! 4. `resolve.rs` looks up every use, and notes the answer in a side table.
//!
//! `unused.rs` then finds the variables that nothing reads, and `rebound.rs` the arrays that lose
//! their names.
//!
//! As in Python, a name that a function assigns anywhere is local to all of that function.

mod declare;
pub(crate) mod excerpts;
mod files;
mod imports;
mod rebound;
mod resolve;
mod unused;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use tgc_diagnostics::{Diagnostic, FileId, Span};

use crate::builtins::{Builtin, Member};
use crate::excerpt::Binding;
use crate::syntax::ast::{self, ExprId};

pub use files::is_built_in_module;
pub(crate) use files::{Files, advice_on_foreign, for_each_import, load};
pub(crate) use rebound::rebound_arrays;
pub(crate) use unused::unused_variables;

pub(crate) fn resolve<'tree>(files: &'tree Files, errors: &mut Vec<Diagnostic>) -> Names<'tree> {
    let mut names = declare::declare(files, errors);
    imports::bind(&mut names, errors);
    excerpts::bind(&mut names);
    resolve::resolve_uses(&mut names, errors);
    names
}

/// A file's top level, a `def` or a `lambda`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

impl ScopeId {
    /// The top level of the file that is run.
    pub(crate) const MAIN: Self = Self(0);

    pub(crate) fn of_file(file: FileId) -> Self {
        Self(file.0)
    }
}

/// A variable of one scope.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Local(u32);
entity_impl!(Local, "local");

pub(crate) struct Names<'tree> {
    pub files: &'tree Files,
    /// The files' top levels come first, and a `def` comes after the scope that holds it.
    pub scopes: PrimaryMap<ScopeId, Scope<'tree>>,
    /// For each file, the meaning of each name, and of each attribute of a module.
    meanings: Vec<SecondaryMap<ExprId, Meaning>>,
    pub excerpts: Vec<excerpts::Excerpt<'tree>>,
    unusable: Vec<&'tree Binding>,
}

impl<'tree> Names<'tree> {
    pub(crate) fn tree(&self, scope: ScopeId) -> &'tree ast::Module {
        &self.files[self.scopes[scope].file].tree
    }

    pub(crate) fn meaning(&self, scope: ScopeId, expr: ExprId) -> Meaning {
        self.meanings[self.scopes[scope].file.0 as usize][expr]
    }

    /// The variable of `scope` that an expression names.
    pub(crate) fn local(&self, scope: ScopeId, expr: ExprId) -> Option<Local> {
        match self.meaning(scope, expr) {
            Meaning::Variable(owner, local) if owner == scope => Some(local),
            _ => None,
        }
    }

    /// Each `def` and `lambda`, with its scope.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (ScopeId, &'tree ast::Function)> {
        self.scopes
            .iter()
            .filter_map(|(id, scope)| Some((id, scope.function?)))
    }
}

pub(crate) struct Scope<'tree> {
    pub file: FileId,
    pub parent: Option<ScopeId>,
    pub function: Option<&'tree ast::Function>,
    pub body: &'tree ast::Block,
    /// A function's parameters come first, in order.
    pub variables: PrimaryMap<Local, Variable<'tree>>,
    pub bindings: FxHashMap<&'tree str, Meaning>,
    /// For a `def`, the next one of the same name in its scope, which takes its place.
    replaced_by: Option<ScopeId>,
}

impl<'tree> Scope<'tree> {
    pub(crate) fn name(&self) -> &'tree str {
        self.function.map_or("host", |function| &function.name.text)
    }
}

pub(crate) struct Variable<'tree> {
    pub name: &'tree str,
    /// Where it is given a value, in order.
    pub assignments: Vec<Span>,
    /// A `def` inside its scope reads it.
    pub captured: bool,
    /// It is compared with `None` by `is`, so it may hold that on one path and a value on another.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Meaning {
    /// The expression is no name. If it is an attribute, it belongs to a value.
    #[default]
    Computed,
    Variable(ScopeId, Local),
    Function(ScopeId),
    Builtin(&'static Builtin),
    /// A built-in module, or a part of one such as `cuda.atomic`.
    Namespace(&'static str),
    /// Another `.tk` file.
    File(FileId),
    /// Imported here from a built-in module that lacks it, which is an error once it is used.
    Missing(&'static str, Span),
    /// A value of Python's that no kernel can use, which is likewise an error once it is used.
    Unusable(u32),
    /// A mistake about this name has been reported.
    Broken,
}

impl From<Member> for Meaning {
    fn from(member: Member) -> Self {
        match member {
            Member::Builtin(builtin) => Self::Builtin(builtin),
            Member::Namespace(namespace) => Self::Namespace(namespace),
        }
    }
}

/// Visits an expression, and then all that is inside it and belongs to the same scope.
pub(crate) fn for_each_part(tree: &ast::Module, expr: ExprId, visit: &mut impl FnMut(ExprId)) {
    visit(expr);
    tree[expr]
        .kind
        .for_each_child(|child| for_each_part(tree, child, visit));
}

/// Visits the statements of one scope in order, nested blocks included. It enters neither a `def`
/// nor a broken statement.
pub(crate) fn for_each_statement<'tree>(
    block: &'tree ast::Block,
    visit: &mut impl FnMut(&'tree ast::Stmt),
) {
    for statement in block {
        visit(statement);
        if !matches!(
            statement.kind,
            ast::StmtKind::Function(_) | ast::StmtKind::Error { .. }
        ) {
            statement
                .kind
                .for_each_block(|inner| for_each_statement(inner, visit));
        }
    }
}
