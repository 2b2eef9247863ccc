//! One finding: what is wrong, where, why, and what to try.

use crate::{Code, Severity, Span};

/// Whether a diagnostic came from reading the program or from running it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoundBy {
    Analysis,
    Simulation,
}

/// A further place that explains a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// What the help advises, in a form that an editor can act on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Write `name` in place of the text at `span`.
    Name { span: Span, name: String },
    /// The two accesses of a race are in one block, so a block barrier could order them.
    Barrier,
    /// A race lacks a fence before the atomic at `signal`, or one before its later access, or both.
    #[doc(hidden)]
    Fences {
        signal: Option<Span>,
        needs_second: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub found_by: FoundBy,
    /// The headline, which makes sense without the source beside it.
    pub message: String,
    /// `None` when the fault has no place in a file, as with a launch given by flags.
    pub span: Option<Span>,
    /// The words under `span`; may be empty.
    pub caption: String,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub remedy: Option<Remedy>,
    /// In a run, the thread at fault, counted in its block. A debugger selects it.
    #[doc(hidden)]
    pub thread: Option<u32>,
}

impl Diagnostic {
    /// Starts a diagnostic found by analysis, with the usual severity of its code.
    pub fn new(code: Code, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            found_by: FoundBy::Analysis,
            message: message.into(),
            span: span.into(),
            caption: String::new(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            remedy: None,
            thread: None,
        }
    }

    #[must_use]
    pub fn caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = caption.into();
        self
    }

    /// Adds a further place, if there is one.
    #[must_use]
    pub fn label(mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        if let Some(span) = span.into() {
            let message = message.into();
            self.labels.push(Label { span, message });
        }
        self
    }

    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the name, if there is one, that the text at `span` is a likely misspelling of.
    #[must_use]
    pub fn suggest(mut self, span: Span, name: Option<&str>) -> Self {
        if let Some(name) = name.map(str::to_owned) {
            self.help = Some(format!("did you mean `{name}`?"));
            self.remedy = Some(Remedy::Name { span, name });
        }
        self
    }

    #[must_use]
    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    #[must_use]
    pub fn found_by(mut self, found_by: FoundBy) -> Self {
        self.found_by = found_by;
        self
    }

    #[doc(hidden)]
    #[must_use]
    pub fn in_thread(mut self, thread: usize) -> Self {
        self.thread = Some(thread as u32);
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
