//! What the editor is told. Every place is a [`Span`] in the sources of the analysis that was asked.

use tgc_diagnostics::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Variable,
    Parameter,
    Constant,
    Function,
    Kernel,
    Module,
    Member,
    Type,
    Keyword,
    Snippet,
    Mnemonic,
    Directive,
    Register,
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    /// The text that it replaces, which may be empty.
    pub replaces: Span,
    /// A type or a signature.
    pub detail: Option<String>,
    /// In Markdown.
    pub documentation: Option<String>,
    /// What to insert in place of the label, with tab stops such as `${1:name}`.
    pub snippet: Option<String>,
}

impl Completion {
    pub(crate) fn new(label: impl ToString, kind: Kind, replaces: Span) -> Self {
        Self {
            label: label.to_string(),
            kind,
            replaces,
            detail: None,
            documentation: None,
            snippet: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub label: String,
    /// Each as a range of bytes in `label`.
    pub parameters: Vec<std::ops::Range<usize>>,
    pub active: Option<usize>,
    /// In Markdown.
    pub documentation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub span: Span,
    pub is_definition: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub detail: Option<String>,
    /// All of the definition, and just its name.
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

/// A name to colour. It lies on one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub span: Span,
    pub kind: Kind,
    pub is_definition: bool,
    pub is_built_in: bool,
    pub is_divergent: bool,
}

/// Text that the editor shows at an offset of the main file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: u32,
    pub label: String,
    pub is_type: bool,
}
