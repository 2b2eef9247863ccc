//! The outline: what an editor may know about a program, as plain data.

use std::collections::BTreeMap;
use std::ops::{Index, Range};

use tgc_assembler::Type;
use tgc_diagnostics::{FileId, Sources, Span};

use super::{BuiltIn, Form, Uniformity};

/// A program and the files that it imports, as far as they make sense.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    pub sources: Sources,
    /// The files' top levels come first, in the order of their ids.
    pub scopes: Vec<Scope>,
    pub definitions: Vec<Definition>,
    /// In the order of the source.
    pub occurrences: Vec<Occurrence>,
    /// Each variable, element and attribute that has a known type, in the order of their spans.
    pub values: Vec<Value>,
    /// In the order of the source, so a statement comes before those inside it.
    pub statements: Vec<Statement>,
    /// No error keeps the program from running.
    pub can_run: bool,
    /// The rules of the main file.
    pub typing: Option<crate::Typing>,
}

impl Outline {
    /// The name that a cursor is in, or just after.
    pub fn occurrence_at(&self, file: FileId, offset: u32) -> Option<&Occurrence> {
        let starts_by_then = |it: &Occurrence| (it.span.file, it.span.start) <= (file, offset);
        let last = self.occurrences[..self.occurrences.partition_point(starts_by_then)].last();
        last.filter(|it| it.span.file == file && offset <= it.span.end)
    }

    /// What is known of the variable, element or attribute that has exactly this span.
    pub fn value(&self, span: Span) -> Option<&Value> {
        let index = self.values.binary_search_by_key(&span, |it| it.span);
        index.ok().map(|index| &self.values[index])
    }

    /// A scope, then those around it.
    pub fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self[scope]), |it| Some(&self[it.parent?]))
    }

    /// What a name would mean if it stood alone in a scope.
    pub fn look_up(&self, scope: ScopeId, name: &str) -> Option<Target> {
        let own = (self.scopes_from(scope)).find_map(|it| it.names.get(name).copied());
        own.or_else(|| Target::built_in(name))
    }

    /// What `owner.name` would mean, if the owner is a module.
    pub fn member(&self, owner: Target, name: &str) -> Option<Target> {
        match owner {
            Target::Namespace(namespace) => Target::built_in(&format!("{namespace}.{name}")),
            Target::File(file) => self[ScopeId::of_file(file)].names.get(name).copied(),
            Target::Definition(_) | Target::BuiltIn(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(pub(super) usize);

impl ScopeId {
    pub fn of_file(file: FileId) -> Self {
        Self(file.0 as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefinitionId(pub(super) usize);

impl Index<ScopeId> for Outline {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0]
    }
}

impl Index<DefinitionId> for Outline {
    type Output = Definition;

    fn index(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0]
    }
}

/// A file's top level, or a `def`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Scope {
    pub id: ScopeId,
    /// The whole file, or the whole `def` with its decorators.
    pub span: Span,
    pub parent: Option<ScopeId>,
    /// All that it binds, by import too.
    pub names: BTreeMap<String, Target>,
    /// What it defines itself, in the order of the source.
    pub definitions: Vec<DefinitionId>,
    /// Neither holds for a function that nothing calls.
    pub runs_on_host: bool,
    pub runs_on_device: bool,
    /// It is a kernel that nothing launches, so the types of its parameters are guesses.
    pub has_guessed_types: bool,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Definition {
    pub name: String,
    /// Its name, where that is first bound.
    pub span: Span,
    pub scope: ScopeId,
    pub kind: DefinitionKind,
    /// Its first binding has a type written beside it.
    pub is_annotated: bool,
}

#[derive(Debug)]
pub enum DefinitionKind {
    Variable,
    Parameter,
    /// With its value, as Python would write it.
    Constant(String),
    Function(Function),
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Function {
    pub is_kernel: bool,
    pub body: ScopeId,
    pub signature: Signature,
    pub docstring: Option<String>,
    /// For each set of types that it is called with, `(int32, float32[:]) -> float32`.
    pub versions: Vec<String>,
}

/// How a function is called: `scale(a: float32[:], by=2)`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    pub text: String,
    /// Each one's name, and its place in the text.
    pub parameters: Vec<(String, Range<usize>)>,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Definition(DefinitionId),
    BuiltIn(BuiltIn),
    /// A built-in module, or a part of one such as `cuda.atomic`.
    Namespace(&'static str),
    File(FileId),
}

/// One name in the source.
#[derive(Debug)]
#[non_exhaustive]
pub struct Occurrence {
    pub span: Span,
    /// As it is spelt here, which after `import … as` is not as it was defined.
    pub name: String,
    pub target: Target,
    pub scope: ScopeId,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    Read,
    /// An assignment's target, a parameter, or the name in a `def`.
    Binding,
    /// After a dot.
    Member,
    /// The name of a keyword argument.
    Keyword,
    /// In an import, but not after `as`.
    Import,
    Alias,
}

/// What a variable, an element or an attribute holds at one place. At an assignment's target, that
/// is what is assigned.
#[derive(Debug)]
#[non_exhaustive]
pub struct Value {
    pub span: Span,
    pub form: Form,
    /// It is assigned here, not read.
    pub is_target: bool,
    /// As they are written, for all the versions of the function. Never empty.
    pub types: Vec<String>,
    /// The first of them that is a scalar or an array.
    pub simple_type: Option<Type>,
    /// It is an array of any type.
    pub is_array: bool,
    /// It is what `cg.this_grid()` gives.
    pub is_grid_group: bool,
    /// `None` where no thread of a kernel comes.
    pub uniformity: Option<Uniformity>,
}

/// A statement, or one clause of an `if` or a `match`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Statement {
    pub kind: StatementKind,
    pub scope: ScopeId,
    /// With its body. An `if` ends before its `elif` or `else`.
    pub span: Span,
    /// Up to the end of the condition, range or patterns. All of a simple statement.
    pub header: Span,
    /// The statement of which it is a clause: for an `elif`, the `if` with all its clauses.
    pub whole: Span,
    /// The first statement of its body.
    pub first_inside: Option<Span>,
    /// Among which threads its condition goes one way. `None` where no thread of a kernel tests it.
    pub condition: Option<Uniformity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatementKind {
    If,
    Elif,
    Else,
    While,
    For,
    Match,
    Case,
    Def,
    Return,
    Break,
    Continue,
    /// It does not parse.
    Broken,
    Other,
}
