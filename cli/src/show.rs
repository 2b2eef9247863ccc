//! Tells the user what became of a command: as text on standard error or as JSON on standard
//! output, and in the exit status.

use std::env;
use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};
use tgc_diagnostics::{Colour, Sources, count, render, visible};
use tgc_driver::{Failure, Refusal, Report};
use tgc_simulator::{Ending, Whereabouts};

use crate::output::{Captured, Streamed};

/// The first few matter, and a longer list would scroll them away.
const MOST_SHOWN: usize = 50;

/// In order of precedence, for a command that has several files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    ProgramHasErrors = 1,
    /// The command line or a file could not be used.
    Unusable = 2,
    /// What a shell gives for a process that Ctrl-C ended.
    Interrupted = 130,
}

impl Status {
    pub fn of(report: &Report) -> Self {
        if report.was_cancelled() {
            Self::Interrupted
        } else if report.refusal.is_some() {
            Self::Unusable
        } else if report.is_wrong() {
            Self::ProgramHasErrors
        } else {
            Self::Success
        }
    }
}

pub fn as_text(report: &Report) -> Status {
    let status = as_text_without_hint(report);
    hint(std::slice::from_ref(report));
    status
}

/// Points to the page of the first error, if there is one.
pub fn hint(reports: &[Report]) {
    let mut diagnostics = reports.iter().flat_map(|it| it.findings.diagnostics());
    if let Some(error) = diagnostics.find(|found| found.is_error()) {
        let code = error.code;
        complain(&format!(
            "For an example with its fix, run `tgc explain {code}`.\n"
        ));
    }
}

pub fn as_text_without_hint(report: &Report) -> Status {
    let (sources, diagnostics) = (report.findings.sources(), report.findings.diagnostics());
    let mut text = String::new();
    // Errors have first claim on the room, so that no flood of notes can hide one.
    let errors = diagnostics.iter().filter(|found| found.is_error()).count();
    let mut room = [MOST_SHOWN.saturating_sub(errors), MOST_SHOWN];
    for found in diagnostics {
        let room = &mut room[usize::from(found.is_error())];
        if *room > 0 {
            *room -= 1;
            text += &render(found, sources, colour());
        }
    }
    if diagnostics.len() > MOST_SHOWN {
        let more = count(diagnostics.len() - MOST_SHOWN, "more diagnostic");
        text += &headline(
            "note",
            AnsiColor::BrightGreen,
            &format!("{more} left out; `tgc check --json` lists all"),
        );
    }
    if let Some(Ending::Cancelled(places)) = &report.ending {
        text += &interruption(places, sources);
    }
    text.extend(report.refusal.iter().map(refusal));
    complain(&text);
    Status::of(report)
}

pub fn as_json(reports: &[Report], output: &Captured) -> Status {
    for report in reports {
        if let Some(Ending::Cancelled(places)) = &report.ending {
            complain(&interruption(places, report.findings.sources()));
        }
    }
    match Streamed::print_json(|stdout| {
        tgc_driver::write_json(stdout, reports, &output.text, output.truncated)
    }) {
        Ok(()) => reports
            .iter()
            .map(Status::of)
            .max()
            .unwrap_or(Status::Success),
        Err(refusal) => as_text(&refusal.into()),
    }
}

/// Shows why nothing was run.
pub fn failure(failure: Failure, json: bool) -> Status {
    if json {
        as_json(&[failure.into()], &Captured::default())
    } else {
        as_text(&failure.into())
    }
}

pub fn note(message: &str) {
    complain(&headline("note", AnsiColor::BrightGreen, message));
}

pub fn refusal(refusal: &Refusal) -> String {
    let title = refusal
        .code
        .map_or("error".to_owned(), |code| format!("error[{code}]"));
    let mut text = headline(&title, AnsiColor::BrightRed, &refusal.message);
    text.extend(
        refusal
            .notes
            .iter()
            .map(|note| format!("  = note: {}\n", visible(note))),
    );
    text.extend(
        refusal
            .help
            .iter()
            .map(|help| format!("  = help: {}\n", visible(help))),
    );
    text
}

fn interruption(places: &[Whereabouts], sources: &Sources) -> String {
    // On a terminal, the cursor stands after an echoed `^C`.
    let mut text = String::from(if io::stderr().is_terminal() { "\n" } else { "" });
    text += &headline(
        "interrupted",
        AnsiColor::Yellow,
        "the run was stopped before its end",
    );
    text + &whereabouts(places, sources)
}

/// A line for each place where Ctrl-C found threads.
pub fn whereabouts(places: &[Whereabouts], sources: &Sources) -> String {
    const LONGEST_QUOTE: usize = 100;
    let mut text = String::new();
    for place in places {
        _ = write!(text, "  {}", place.threads);
        if let Some(span) = place.span {
            let (file, line) = (&sources[span.file], sources.start(span).line);
            let quote: String = file
                .line(line)
                .unwrap_or_default()
                .trim()
                .chars()
                .take(LONGEST_QUOTE)
                .collect();
            _ = write!(text, ", at {}:{line}: {quote}", file.name());
        }
        text.push('\n');
    }
    visible(&text).into_owned()
}

/// A first line in the style of a diagnostic's.
fn headline(title: &str, title_colour: AnsiColor, message: &str) -> String {
    let (title_style, bold) = match colour() {
        Colour::Ansi => (title_colour.on_default().bold(), Style::new().bold()),
        Colour::Plain => (Style::new(), Style::new()),
    };
    let message = visible(message);
    format!("{title_style}{title}{title_style:#}{bold}: {message}{bold:#}\n")
}

pub fn colour() -> Colour {
    let declined = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    if io::stderr().is_terminal() && !declined {
        Colour::Ansi
    } else {
        Colour::Plain
    }
}

/// Unlike `eprint!`, this does not panic when standard error is closed.
pub fn complain(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
