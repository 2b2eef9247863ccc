//! Which commands are there, and which one does a word mean?

use tgc_diagnostics::nearest;

use crate::Direction::{Backward, Forward};
use crate::{Direction, Mistake, Motion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Move(Motion, Direction),
    Run,
    Goto,
    Break,
    TemporaryBreak,
    Watch,
    Condition,
    Delete,
    Print,
    Display,
    Undisplay,
    Across,
    Who,
    Examine,
    Mask,
    Info,
    Thread,
    Backtrace,
    Frame,
    Up,
    Down,
    List,
    Disassemble,
    Help,
    Quit,
}

pub(super) struct Command {
    /// Its name, and then its short forms.
    names: &'static [&'static str],
    arguments: &'static str,
    pub action: Action,
    summary: &'static str,
}

const fn command(
    names: &'static [&'static str],
    arguments: &'static str,
    action: Action,
    summary: &'static str,
) -> Command {
    Command {
        names,
        arguments,
        action,
        summary,
    }
}

#[rustfmt::skip]
const GROUPS: &[(&str, &[Command])] = &[
    ("Moving", &[
        command(&["run", "r"], "", Action::Run, "start again, and continue"),
        command(&["continue", "c"], "[N]", Action::Move(Motion::Continue, Forward), "go to a breakpoint, a watched write or a finding"),
        command(&["next", "n"], "[N]", Action::Move(Motion::Over, Forward), "go to this thread's next line, over calls"),
        command(&["step", "s"], "[N]", Action::Move(Motion::Into, Forward), "the same, into calls and launches"),
        command(&["stepi", "si"], "[N]", Action::Move(Motion::Instruction, Forward), "run one instruction of the block"),
        command(&["finish"], "", Action::Move(Motion::Out, Forward), "leave this function or kernel"),
        command(&["barrier"], "[N]", Action::Move(Motion::Barrier, Forward), "go to the next barrier"),
        command(&["goto"], "STEP|start|end", Action::Goto, "jump to a step, past any breakpoints"),
    ]),
    ("Moving backwards", &[
        command(&["reverse-continue", "rc"], "[N]", Action::Move(Motion::Continue, Backward), "go back to a breakpoint, a watched write or a finding"),
        command(&["reverse-next", "rn"], "[N]", Action::Move(Motion::Over, Backward), "go back a line, over calls"),
        command(&["reverse-step", "rs"], "[N]", Action::Move(Motion::Into, Backward), "go back a line, into calls and launches"),
        command(&["reverse-stepi", "rsi"], "[N]", Action::Move(Motion::Instruction, Backward), "undo one instruction"),
        command(&["reverse-finish"], "", Action::Move(Motion::Out, Backward), "go back to the call or the launch"),
        command(&["reverse-barrier", "rb"], "[N]", Action::Move(Motion::Barrier, Backward), "go back to the last barrier"),
    ]),
    ("Stopping", &[
        command(&["break", "b", "br"], "[PLACE] [if TEST]", Action::Break, "stop at LINE, FILE:LINE, FUNCTION, LABEL or *ADDRESS"),
        command(&["tbreak"], "[PLACE] [if TEST]", Action::TemporaryBreak, "the same, once"),
        command(&["watch"], "TARGET [if TEST]", Action::Watch, "stop at each write to an element, such as a[3], or to this thread's variable"),
        command(&["condition"], "N [TEST]", Action::Condition, "change or remove a breakpoint's test"),
        command(&["delete", "d"], "[N...]", Action::Delete, "delete some breakpoints, or all"),
    ]),
    ("Looking", &[
        command(&["print", "p"], "EXPRESSION", Action::Print, "show a value in this thread"),
        command(&["display"], "[EXPRESSION]", Action::Display, "show it at every stop"),
        command(&["undisplay"], "[N...]", Action::Undisplay, "stop showing some of those, or all"),
        command(&["across"], "EXPRESSION", Action::Across, "show a value in every thread of the block"),
        command(&["who"], "ELEMENT", Action::Who, "say which thread and line last wrote an element"),
        command(&["x"], "[/N[x|f]] START", Action::Examine, "show memory from an address, array or element on"),
        command(&["mask"], "", Action::Mask, "draw which threads are executing"),
        command(&["info", "i"], "TOPIC", Action::Info, "list locals, arrays, registers, threads, breakpoints or findings"),
        command(&["thread", "t"], "[N|X,Y[,Z]]", Action::Thread, "select a thread of the block"),
        command(&["backtrace", "bt", "where"], "", Action::Backtrace, "show this thread's calls"),
        command(&["frame", "f"], "[N]", Action::Frame, "select one of those calls"),
        command(&["up", "u"], "[N]", Action::Up, "select the caller"),
        command(&["down"], "[N]", Action::Down, "select the call that it made"),
        command(&["list", "l"], "[LINE|FUNCTION]", Action::List, "show the source"),
        command(&["disassemble", "dis", "di"], "[FUNCTION]", Action::Disassemble, "show the instructions around this one, or a function's"),
    ]),
    ("Other", &[
        command(&["help", "h"], "[COMMAND]", Action::Help, "show this"),
        command(&["quit", "q", "exit"], "", Action::Quit, "leave"),
    ]),
];

const HABITS: &str = "\
A command can be cut to any unique start. An empty line repeats a move or a listing.
Expressions are Python's: threadIdx.x == 3 and tile[t + 1] > 0, a[2:6], a.shape, R4.
";

fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    all().map(|command| command.names[0])
}

impl Command {
    pub fn named(word: &str) -> Result<&'static Self, Mistake> {
        let find = |word: &str| all().find(|command| command.names.contains(&word));
        if let Some(command) = find(word) {
            return Ok(command);
        }
        let names: Vec<&str> = names().collect();
        Self::named(complete(word, &names, "command")?)
    }

    pub fn takes_argument(&self) -> bool {
        !self.arguments.is_empty()
    }

    pub fn usage(&self) -> String {
        format!("{} {}", self.names[0], self.arguments)
            .trim_end()
            .to_owned()
    }

    pub fn help(&self) -> String {
        let short = self.names.get(1).unwrap_or(&"");
        format!("  {:<25} {short:<4} {}\n", self.usage(), self.summary)
    }
}

/// The one name that starts with `word`.
pub(super) fn complete<'a>(word: &str, names: &[&'a str], noun: &str) -> Result<&'a str, Mistake> {
    let matching: Vec<&str> =
        (names.iter().copied().filter(|name| name.starts_with(word))).collect();
    match (&matching[..], nearest(word, names.iter().copied())) {
        ([only], _) => Ok(*only),
        ([], Some(near)) => Err(format!(
            "there is no {noun} `{word}`; did you mean `{near}`?"
        )),
        ([], None) => Err(format!("there is no {noun} `{word}`; try `help`")),
        _ => Err(format!("which {noun}: {}?", matching.join(", "))),
    }
    .map_err(Mistake)
}

pub(super) fn help() -> String {
    let mut text = String::new();
    for (title, commands) in GROUPS {
        text += &format!("{title}:\n");
        text.extend(commands.iter().map(Command::help));
    }
    text + HABITS
}
