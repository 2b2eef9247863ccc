//! The two ways in which a command can fail before anything runs.

use std::fmt::Display;

use tgc_diagnostics::{Code, nearest, visible};

use crate::Findings;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The program has errors that leave nothing to run.
    #[error("the program has errors")]
    Rejected(Findings),
}

/// Why a request or a file cannot be used. It says nothing about whether the program is right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// Most refusals have no diagnostic code.
    pub code: Option<Code>,
    pub message: String,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            code: None,
            message: message.into(),
            notes: Vec::new(),
            help: None,
        }
    }

    #[must_use]
    pub fn code(mut self, code: Code) -> Self {
        self.code = Some(code);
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

    /// Offers the candidate that `name` is a likely misspelling of, if there is one.
    #[must_use]
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, candidates) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Starts the message with the place that it is about.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

/// The user's own text in backquotes, cut short and kept on one line.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let mut kept: String = text.chars().take(LONGEST).collect();
    if kept.len() < text.len() {
        kept.push('…');
    }
    format!(
        "`{}`",
        visible(&kept).replace('\n', "\\n").replace('\t', "\\t")
    )
}
