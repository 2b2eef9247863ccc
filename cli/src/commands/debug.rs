//! `tgc debug`: feeds the debugger's command interpreter from a line editor, or from a script.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use tgc_debugger::{Mistake, Session, Terminal};
use tgc_diagnostics::Colour;
use tgc_driver::{Failure, Prepared, Refusal};

use crate::files::{Inputs, reason};
use crate::flags::RunFlags;
use crate::interrupt::Interruptible;
use crate::show::{self, Status};

const PROMPT: &str = "(tgc) ";
/// A file with no line ends must not fill memory.
const LONGEST_LINE: usize = 64 << 10;
/// Flags of `run` that mean nothing here, by the names of their fields.
const UNUSED_FLAGS: [&str; 6] = ["json", "saves", "dump", "jobs", "level", "no_checks"];

#[derive(clap::Args)]
#[command(
    mut_args = |flag| {
        let is_unused = UNUSED_FLAGS.contains(&flag.get_id().as_str());
        flag.hide(is_unused)
    },
    after_help = "Commands are read from standard input, as in gdb; `help` lists them."
)]
pub struct Debug {
    /// The program: .tk, .py, .tir, .json, .tgpu, .tgb, or the folder of a capture
    file: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

/// Compiles without optimising, so that every line and variable is there.
pub(super) fn prepare(file: &Path, flags: &RunFlags) -> Result<Prepared, Failure> {
    if flags.json || !flags.launch.saves.is_empty() {
        let flag = if flags.json { "--json" } else { "--save" };
        return Err(Refusal::new(format!("`{flag}` belongs to `tgc run`")).into());
    }
    let inputs = Inputs::new(file);
    let mut job = flags.compile.job(&inputs)?;
    job.options.optimise = false;
    job.prepare(&flags.request(&inputs)?, &flags.settings())
}

impl Debug {
    pub fn execute(self) -> Result<Status, Failure> {
        let prepared = prepare(&self.file, &self.flags)?;
        let settings = self.flags.settings();
        let session = Session::new(&prepared, &settings, Interruptible::start().monitor());
        let colour = if io::stdout().is_terminal() {
            show::colour()
        } else {
            Colour::Plain
        };
        let terminal = Terminal::new(colour);
        match (Conversation { session, terminal }).hold() {
            Ok(status) => Ok(status),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Status::Success),
            Err(error) => Err(Refusal::new(format!("cannot go on: {}", reason(&error))).into()),
        }
    }
}

struct Conversation<'a> {
    session: Session<'a>,
    terminal: Terminal,
}

impl Conversation<'_> {
    fn hold(mut self) -> io::Result<Status> {
        say(&self.terminal.greeting(&self.session))?;
        if io::stdin().is_terminal() {
            self.with_user()
        } else {
            self.with_script()
        }
    }

    fn with_user(self) -> io::Result<Status> {
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .build();
        let mut editor: Editor<Self, DefaultHistory> =
            Editor::with_config(config).map_err(io::Error::other)?;
        editor.set_helper(Some(self));
        loop {
            let text = match editor.readline(PROMPT) {
                Ok(text) => text,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => return Ok(Status::Success),
                Err(error) => return Err(io::Error::other(error)),
            };
            // Pasted lines come as one text, and a blank among them is no wish to repeat a move.
            let is_meant = |line: &&str| !line.trim().is_empty() || !text.contains('\n');
            for line in text.split('\n').filter(is_meant) {
                editor.add_history_entry(line).map_err(io::Error::other)?;
                let conversation = editor.helper_mut().expect("it was set above");
                let (answer, was_interrupted) = conversation.answer(line);
                match answer {
                    Ok(text) => say(&text)?,
                    Err(mistake) => _ = complain(mistake.to_string()),
                }
                if conversation.terminal.has_quit() {
                    return Ok(Status::Success);
                }
                if was_interrupted {
                    break;
                }
            }
        }
    }

    /// Each line is echoed, so that the output reads like a session.
    fn with_script(&mut self) -> io::Result<Status> {
        let mut status = Status::Success;
        for number in 1_u64.. {
            let mut bytes = Vec::new();
            let mut input = io::stdin().lock().take(LONGEST_LINE as u64);
            if self.terminal.has_quit() || input.read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            if bytes.len() == LONGEST_LINE {
                return Ok(complain(format!("line {number} of the script is too long")));
            }
            let line = String::from_utf8_lossy(&bytes);
            say(&format!(
                "{PROMPT}{}\n",
                tgc_diagnostics::visible(line.trim_end())
            ))?;
            let (answer, was_interrupted) = self.answer(&line);
            match answer {
                Ok(text) => say(&text)?,
                Err(mistake) => status = complain(format!("line {number}: {mistake}")),
            }
            if was_interrupted {
                return Ok(Status::Interrupted);
            }
        }
        Ok(status)
    }

    /// Also says whether Ctrl-C was pressed.
    fn answer(&mut self, line: &str) -> (Result<String, Mistake>, bool) {
        let interruptible = Interruptible::start();
        let monitor = interruptible.monitor();
        let answer = self.terminal.execute(&mut self.session, line, monitor);
        (answer, monitor.is_cancelled())
    }
}

impl Completer for Conversation<'_> {
    type Candidate = String;

    fn complete(
        &self,
        text: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let line_start = text[..cursor].rfind('\n').map_or(0, |end| end + 1);
        let (start, words) = self
            .terminal
            .complete(&self.session, &text[line_start..cursor]);
        Ok((line_start + start, words))
    }
}

impl rustyline::hint::Hinter for Conversation<'_> {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Conversation<'_> {}
impl rustyline::validate::Validator for Conversation<'_> {}
impl rustyline::Helper for Conversation<'_> {}

fn say(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

fn complain(message: String) -> Status {
    show::failure(Refusal::new(message).into(), false)
}
