//! The projects of a compiler course: what is a student's program given, and what is its answer worth?
//!
//! A [`Project`] turns each source of its corpus into a [`Case`], by running the compiler up to the
//! stage that the student replaces. No answer is stored, so none can go stale. `catalogue.rs` lists
//! the projects, each has a file with its grader, and the caller runs the student's program.

mod allocator;
mod barriers;
mod behaviour;
mod catalogue;
mod exact;
mod kernel;
mod optimiser;
mod ssa;
mod syntax;
mod trace;
mod uniformity;

use std::path::Path;
use std::sync::Arc;

use tgc_diagnostics::{Colour, Diagnostic, SourceFile, Sources, decode_text, render};

use crate::failure::quoted;
use crate::{Failure, Refusal};

/// A file's name and its text.
type Embedded = (&'static str, &'static str);

pub struct Project {
    pub name: &'static str,
    pub summary: &'static str,
    /// The score, out of 100, that passes if no answer is wrong.
    pub pass_mark: u32,
    /// The handout and the skeleton.
    pub files: &'static [Embedded],
    corpus: &'static [&'static [Embedded]],
    set: fn(&Arc<SourceFile>) -> Result<Task, Failure>,
}

pub struct Case {
    pub name: String,
    pub source: Arc<SourceFile>,
    pub task: Task,
}

pub struct Task {
    /// What the student's program reads.
    pub input: String,
    /// The same for a person: the source for its tokens, or the text form for IR.
    pub readable: String,
    /// The answer, if only one is right.
    pub expected: Option<String>,
    judge: Box<dyn Fn(&str) -> Verdict>,
}

/// The mark of a right answer, or the first thing that is wrong with it.
pub type Verdict = Result<Mark, String>;

pub struct Mark {
    /// From 0 to 1. `None` if the input leaves nothing to gain, and only has to be right.
    pub score: Option<f64>,
    /// Why the score is below 1.
    pub shortfall: Option<String>,
}

impl Project {
    pub const ALL: &[Self] = catalogue::PROJECTS;

    pub fn named(name: &str) -> Result<&'static Self, Refusal> {
        Self::ALL.iter().find(|it| it.name == name).ok_or_else(|| {
            Refusal::new(format!("there is no project {}", quoted(name)))
                .help("`tgc project list` lists them")
                .suggest(name, Self::ALL.iter().map(|it| it.name))
        })
    }

    pub fn corpus(&self) -> Vec<Arc<SourceFile>> {
        let files = self.corpus.iter().copied().flatten();
        files
            .map(|&(name, text)| Arc::new(SourceFile::new(name, text)))
            .collect()
    }

    /// A case for each source, from the smallest input to the largest.
    pub fn cases(&self, sources: Vec<Arc<SourceFile>>) -> Result<Vec<Case>, Refusal> {
        let mut cases = Vec::new();
        for source in sources {
            // An error here is the teacher's, and must not pass for a student's.
            let task = (self.set)(&source).map_err(|failure| match failure {
                Failure::Refused(refusal) => refusal,
                Failure::Rejected(_) => Refusal::new(format!("{} has errors", source.name()))
                    .help(format!("`tgc check {}` shows them", source.name())),
            })?;
            let name = Path::new(source.name()).file_stem();
            cases.push(Case {
                name: name.unwrap_or_default().display().to_string(),
                task,
                source,
            });
        }
        cases.sort_by_key(|case| case.task.input.len());
        Ok(cases)
    }
}

impl Task {
    pub fn judge(&self, output: &[u8]) -> Verdict {
        match decode_text(output) {
            Ok(text) if text.trim().is_empty() => Err("the output is empty".to_owned()),
            Ok(text) => (self.judge)(&text),
            Err(error) => Err(format!("the output cannot be read: {error}")),
        }
    }
}

impl Mark {
    const FULL: Self = Self {
        score: Some(1.0),
        shortfall: None,
    };
    const UNSCORED: Self = Self {
        score: None,
        shortfall: None,
    };

    fn out_of(earned: u64, possible: u64, shortfall: impl FnOnce() -> String) -> Self {
        if earned >= possible {
            return Self::FULL;
        }
        Self {
            score: Some(earned as f64 / possible as f64),
            shortfall: Some(shortfall()),
        }
    }
}

/// A student's answer as a file, for errors to point into.
fn output_file(text: &str) -> Arc<SourceFile> {
    Arc::new(SourceFile::new("output", text))
}

/// Why tgc would not take an answer.
fn explain(failure: Failure) -> String {
    match failure {
        Failure::Refused(refusal) => refusal.message,
        Failure::Rejected(findings) => {
            let first = findings.diagnostics().iter().find(|it| it.is_error());
            first.map_or_else(String::new, |it| shown(it, findings.sources()))
        }
    }
}

fn shown(error: &Diagnostic, sources: &Sources) -> String {
    render(error, sources, Colour::Plain).trim_end().to_owned()
}

fn sides(place: &str, found: &str, expected: &str) -> String {
    format!("first difference: {place}\n  found:    {found}\n  expected: {expected}")
}
