//! `tgc explain`: the page of one diagnostic code, or a list of them all.

use std::fmt::Write as _;

use tgc_diagnostics::Code;
use tgc_driver::{Failure, code_named};

use crate::output::Streamed;
use crate::show::Status;

#[derive(clap::Args)]
pub struct Explain {
    /// The name in a diagnostic's brackets, such as `data-race`; leave it out to list them
    code: Option<String>,
}

impl Explain {
    pub fn execute(self) -> Result<Status, Failure> {
        let text = match &self.code {
            Some(name) => page(code_named(name)?),
            None => list(),
        };
        Streamed::print_all(text)?;
        Ok(Status::Success)
    }
}

/// The page's Markdown, with its programs indented in place of their fences.
fn page(code: Code) -> String {
    let mut text = format!("{}[{code}]: {}\n\n", code.severity().name(), code.summary());
    let mut in_program = false;
    for line in code.page().lines() {
        match line {
            _ if line.starts_with("```") => in_program = !in_program,
            _ if in_program && !line.is_empty() => _ = writeln!(text, "    {line}"),
            _ => _ = writeln!(text, "{line}"),
        }
    }
    text
}

fn list() -> String {
    let width = Code::ALL.iter().map(|code| code.name().len()).max();
    let width = width.unwrap_or_default();
    let mut text = String::new();
    for code in Code::ALL {
        let (name, severity) = (code.name(), code.severity().name());
        _ = writeln!(text, "{name:width$}  {severity:7}  {}", code.summary());
    }
    text + "\n`tgc explain CODE` shows a wrong program, why it is wrong, and the fix.\n"
}
