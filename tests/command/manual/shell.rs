//! Runs the `tgc` command in a line of shell, and no other program.

use std::fs::File;
use std::path::Path;

use super::page::Step;
use crate::folder::Folder;

/// These wait for a server or an editor, or take seconds in a debug build.
const NOT_RUN: [&str; 5] = ["ask", "lsp", "dap", "view", "bench"];

const OPERATORS: [&str; 8] = ["|", "||", "&&", ";", "<", ">", ">>", "2>&1"];

#[derive(PartialEq)]
pub enum Outcome {
    /// Both streams, as a terminal would show them.
    Printed(String),
    /// It ran, but the line also has other programs or sends the output elsewhere.
    Ran,
    OnlyParsed,
    NotTgc,
}

pub fn run(folder: &Folder, current: &Path, step: &Step, place: &str) -> Outcome {
    let words = shlex::split(&step.command).unwrap_or_default();
    let mut commands = words.split(|word| OPERATORS.contains(&word.as_str()));
    let Some([_, arguments @ ..]) = commands.find(|it| it.first().is_some_and(|it| it == "tgc"))
    else {
        return Outcome::NotTgc;
    };
    let place = format!("{place}: `{}`", step.command);

    // A wrong flag or value is refused before `--help` is seen.
    let parsed = folder.command("").args(arguments).arg("--help").output();
    let parsed = parsed.unwrap();
    let complaint = String::from_utf8_lossy(&parsed.stderr);
    assert!(parsed.status.success(), "{place}\n{complaint}");
    if !current.is_dir() || arguments.iter().any(|it| NOT_RUN.contains(&it.as_str())) {
        return Outcome::OnlyParsed;
    }

    let streams = Folder::with(&[("input", &step.input())]);
    let terminal = File::create(streams.path("output")).unwrap();
    let mut command = folder.command("");
    command
        .current_dir(current)
        .args(arguments)
        .stdin(File::open(streams.path("input")).unwrap())
        .stdout(terminal.try_clone().unwrap())
        .stderr(terminal);
    let status = command.status().unwrap();
    let printed = streams.read("output");
    if lacks_a_readers_file(&printed) {
        return Outcome::OnlyParsed;
    }
    assert!(matches!(status.code(), Some(0 | 1)), "{place}\n{printed}");
    if words.len() == arguments.len() + 1 {
        Outcome::Printed(printed)
    } else {
        Outcome::Ran
    }
}

/// A missing example is the page's fault, unless it is a pattern for the shell to expand.
fn lacks_a_readers_file(printed: &str) -> bool {
    printed.lines().any(|line| {
        line.contains("no such file") && (!line.contains(" examples/") || line.contains('*'))
    })
}
