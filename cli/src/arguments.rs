//! Reads the command line, in which `tgc FILE` is short for `tgc build FILE`.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use tgc_diagnostics::{is_hidden, nearest};
use tgc_driver::Refusal;

use crate::commands::{Command, mimd};
use crate::show::{self, Status};

const EXAMPLES: &str = "\
Examples:
  tgc run sum.tk            Compile and run a program
  tgc check sum.tk          Report its mistakes, without its output
  tgc explain data-race     Learn what a report means, and how to fix it
  tgc sum.tk                Compile it to sum.tgpu (short for `tgc build sum.tk`)
  tgc run add.tk --threads 4 --arg \"a=[1,2,3,4]\" --arg \"out=zeros(4)\"
                            Launch one kernel, and print its arrays

`tgc COMMAND --help` lists the flags of a command.
Exit status: 0 no errors, 1 the program has errors, 2 the command line or a file could not be used.";

/// Compiles GPU kernels written in Python syntax, and runs them on a simulator that names each fault.
#[derive(Parser)]
#[command(name = "tgc", bin_name = "tgc", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

/// On `Err`, help or the mistake has been shown.
pub fn parse(mut words: Vec<OsString>) -> Result<Command, Status> {
    if is_short_for_build(words.get(1..).unwrap_or_default()) {
        words.insert(1, "build".into());
    }
    let mut error = match Arguments::try_parse_from(&words) {
        Ok(arguments) => return Ok(arguments.command),
        Err(error) => error,
    };
    suggest_command(&mut error);
    point_to_run(&mut error, &words);
    if error.use_stderr() && words.iter().any(|word| word == "--json") {
        let failure = refusal(&error).into();
        if words.get(1).is_some_and(|word| word == "mimd") {
            let shown = mimd::fail_as_json(failure);
            return Err(shown.unwrap_or_else(|failure| show::failure(failure, false)));
        }
        return Err(show::failure(failure, true));
    }
    // Clap would quote the word as it is.
    if error.use_stderr()
        && words
            .iter()
            .any(|word| word.to_string_lossy().contains(is_hidden))
    {
        return Err(show::failure(refusal(&error).into(), false));
    }
    // If the stream is closed, nobody is left to tell.
    _ = error.print();
    Err(if error.use_stderr() {
        Status::Unusable
    } else {
        Status::Success
    })
}

/// A first word that cannot be a file is left for clap, which suggests the command that was meant.
fn is_short_for_build(words: &[OsString]) -> bool {
    let is_command =
        |word: &OsString| word == "help" || word.to_str().is_some_and(Command::has_subcommand);
    let is_flag = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    let is_file = |word: &OsString| !is_flag(word) && Path::new(word).extension().is_some();
    match words.first() {
        Some(first) if is_flag(first) => words.iter().any(is_file) && !words.iter().any(is_command),
        Some(first) => is_file(first),
        None => false,
    }
}

/// Clap's own measure misses slips in short words, such as `rnu`.
fn suggest_command(error: &mut clap::Error) {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else {
        return;
    };
    let command = Arguments::command();
    let names = command.get_subcommands().map(clap::Command::get_name);
    if let Some(near) =
        nearest(word, names).filter(|_| error.kind() == ErrorKind::InvalidSubcommand)
    {
        error.insert(
            ContextKind::SuggestedSubcommand,
            ContextValue::String(near.to_owned()),
        );
    }
}

/// Someone who gives `build` a flag of `run` has left out the word `run`.
fn point_to_run(error: &mut clap::Error, words: &[OsString]) {
    let Some(ContextValue::String(flag)) = error.get(ContextKind::InvalidArg) else {
        return;
    };
    let command = Arguments::command();
    let mut flags_of_run = command
        .find_subcommand("run")
        .into_iter()
        .flat_map(clap::Command::get_arguments);
    if error.kind() == ErrorKind::UnknownArgument
        && words.get(1).is_some_and(|word| word != "run")
        && flags_of_run.any(|known| {
            known
                .get_long()
                .is_some_and(|long| flag.strip_prefix("--") == Some(long))
        })
    {
        let tip = format!("`{flag}` belongs to `tgc run`, so start with `tgc run FILE`");
        error.remove(ContextKind::SuggestedArg);
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
}

/// Clap's message and tip, without the usage that follows them.
pub fn refusal(error: &clap::Error) -> Refusal {
    let text = error.to_string();
    let mut paragraphs = text
        .split("\n\n")
        .map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
    let refusal = Refusal::new(
        paragraphs
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: "),
    );
    match paragraphs.next().unwrap_or_default().strip_prefix("tip: ") {
        Some(tip) => refusal.help(tip),
        None => refusal,
    }
}
