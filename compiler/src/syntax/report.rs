//! Which errors does the user get to see? The first fifty, in the order of the file.

use tgc_diagnostics::{Code, Diagnostic, Span};

use super::MAX_NESTING;

const MAX_SHOWN: usize = 50;
/// A text with this many errors is no program, and reading on would only take time.
const MAX_FOUND: usize = 1_000;

/// Parsing has stopped, for a reason that is in the report.
#[derive(Debug)]
pub(super) struct GaveUp;

#[derive(Default)]
pub(super) struct Report {
    errors: Vec<Diagnostic>,
    gave_up: bool,
}

impl Report {
    pub fn add(&mut self, error: Diagnostic) {
        if !self.gave_up {
            self.errors.push(error);
            self.gave_up = self.errors.len() >= MAX_FOUND;
        }
    }

    pub fn len(&self) -> usize {
        self.errors.len()
    }

    /// Takes back the latest errors that lie in `span`, but none of the first `keep`.
    pub fn retract(&mut self, span: Span, keep: usize) {
        let is_inside = |error: &mut Diagnostic| error.span.is_some_and(|it| span.contains(it));
        while self.errors.len() > keep && self.errors.pop_if(is_inside).is_some() {}
    }

    /// Adds the last error.
    pub fn give_up(&mut self, error: Diagnostic) -> GaveUp {
        self.add(error);
        self.gave_up = true;
        GaveUp
    }

    pub fn may_go_on(&self) -> Result<(), GaveUp> {
        if self.gave_up { Err(GaveUp) } else { Ok(()) }
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.errors
            .sort_by_key(|error| error.span.map(|span| span.start));
        if self.errors.len() > MAX_SHOWN {
            self.errors.truncate(MAX_SHOWN);
            let note = format!("this file has more errors; only the first {MAX_SHOWN} are shown");
            self.errors[MAX_SHOWN - 1].notes.push(note);
        }
        self.errors
    }
}

/// The text is not Python.
pub(super) fn syntax(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, message)
}

/// The text is Python, but uses `what`, which the kernel language lacks.
pub(super) fn unsupported(span: Span, what: &str, instead: &str) -> Diagnostic {
    let message = format!("the kernel language has no {what}");
    Diagnostic::new(Code::Unsupported, span, message).help(instead)
}

pub(super) fn brace_for_block(span: Span) -> Diagnostic {
    syntax(span, "a block starts with `:`, not `{`")
        .help("end the header with `:`, indent the block, and remove the braces")
}

pub(super) fn too_deep(span: Span, what: &str) -> Diagnostic {
    let message = format!("{what} are nested more than {MAX_NESTING} levels deep");
    Diagnostic::new(Code::Limit, span, message)
        .help("move the inner part to a variable or a function of its own")
}

/// The user's text in backticks, cut short if it is long.
pub(super) fn quoted(text: &str) -> String {
    let shown: String = text
        .chars()
        .take(40)
        .take_while(|c| !c.is_control())
        .collect();
    let more = if shown.len() < text.len() { "…" } else { "" };
    format!("`{shown}{more}`")
}
