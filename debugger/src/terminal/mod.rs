//! What does a line that the user typed do, and what is the answer? The habits are gdb's.
//!
//! `commands` finds the command. `moves` and `stops` carry out those that change the session, and
//! `values`, `displays`, `threads` and `source` those that look at it. `completion` answers Tab.

mod commands;
mod completion;
mod displays;
mod moves;
mod source;
mod stops;
mod threads;
mod values;

use std::str::FromStr;

use tgc_diagnostics::Colour;
use tgc_simulator::Monitor;

use crate::{Frame, Line, Mistake, Session};
use commands::{Action, Command};
use displays::Displays;

const TOPICS: [&str; 7] = [
    "locals",
    "arrays",
    "registers",
    "threads",
    "breakpoints",
    "watchpoints",
    "findings",
];

type Answer = Result<String, Mistake>;

/// The command interpreter.
pub struct Terminal {
    colour: Colour,
    /// Of the selected frame.
    depth: usize,
    /// The step at which that frame was selected, since another front may move the session too.
    step: u64,
    /// What an empty line stands for.
    repeated: String,
    /// Where a plain `list` goes on.
    next_listed: Option<Line>,
    displays: Displays,
    has_quit: bool,
}

impl Terminal {
    pub fn new(colour: Colour) -> Self {
        Self {
            colour,
            depth: 0,
            step: 0,
            repeated: String::new(),
            next_listed: None,
            displays: Displays::default(),
            has_quit: false,
        }
    }

    /// What to show before the first command.
    pub fn greeting(&self, session: &Session) -> String {
        let analysis = session.analysis();
        let mut text: String = (analysis.diagnostics().iter())
            .map(|found| tgc_diagnostics::render(found, analysis.sources(), self.colour))
            .collect();
        if session.is_cut_short() {
            text += &moves::cut_short(session);
        }
        text + "At the start of the run. `help` lists the commands.\n"
            + &source::whereabouts(session, 0)
    }

    /// Whether a word is a command or a unique start of one.
    pub fn is_command(word: &str) -> bool {
        Command::named(word).is_ok()
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Carries out one line. Cancelling `monitor` interrupts it.
    pub fn execute(&mut self, session: &mut Session, line: &str, monitor: &Monitor) -> Answer {
        let line = match line.split('#').next().unwrap_or_default().trim() {
            "" if line.contains('#') => return Ok(String::new()),
            "" => self.repeated.clone(),
            line => line.to_owned(),
        };
        if line.is_empty() {
            return Ok(String::new());
        }
        if self.step != session.step() {
            (self.step, self.depth, self.next_listed) = (session.step(), 0, None);
        }
        self.repeated.clear();
        let (word, argument) = split_command(&line);
        let (command, argument) = (Command::named(word)?, argument.trim());
        if !command.takes_argument() && !argument.is_empty() {
            return Err(Mistake(format!("`{}` takes no argument", command.usage())));
        }
        let mut answer = self.act(session, command.action, argument, monitor)?;
        if matches!(
            command.action,
            Action::Move(..) | Action::Run | Action::Goto | Action::Thread
        ) {
            answer += &self.displays.show(session, self.frame(session));
        }
        self.repeated = match command.action {
            Action::Move(..) | Action::Up | Action::Down => line,
            Action::List => "list".to_owned(),
            _ => String::new(),
        };
        Ok(answer)
    }

    /// After a move, the innermost.
    fn frame(&self, session: &Session) -> Frame {
        Frame {
            thread: session.selected(),
            depth: if self.step == session.step() {
                self.depth
            } else {
                0
            },
        }
    }

    fn act(
        &mut self,
        session: &mut Session,
        action: Action,
        argument: &str,
        monitor: &Monitor,
    ) -> Answer {
        let frame = self.frame(session);
        let count = || number_or(argument, 1, "a count");
        match action {
            Action::Move(motion, direction) => {
                let times = number_or(argument, 1, "a count")?;
                let how = (motion, direction);
                Ok(moves::go(session, how, times, monitor, self.colour))
            }
            Action::Run => Ok(moves::run(session, monitor, self.colour)),
            Action::Goto => moves::goto(session, argument),
            Action::Break => stops::add(session, frame, argument, false),
            Action::TemporaryBreak => stops::add(session, frame, argument, true),
            Action::Watch => stops::watch(session, frame, argument),
            Action::Condition => stops::condition(session, argument),
            Action::Delete => stops::delete(session, argument),
            Action::Print => values::print(session, frame, argument),
            Action::Display => self.displays.add(session, frame, argument),
            Action::Undisplay => self.displays.remove(argument),
            Action::Across => threads::across(session, frame, argument),
            Action::Who => values::who(session, frame, argument, monitor),
            Action::Examine => values::examine(session, frame, argument),
            Action::Mask => Ok(threads::mask(session)),
            Action::Info => info(session, frame, argument),
            Action::Thread => {
                session.select(threads::named(session, argument)?)?;
                self.select_frame(session, 0)
            }
            Action::Backtrace => source::backtrace(session, frame),
            Action::Frame => self.select_frame(
                session,
                number_or(argument, self.depth, "a frame's number")?,
            ),
            Action::Up => self.select_frame(session, self.depth.saturating_add(count()?)),
            Action::Down => match self.depth.checked_sub(count()?) {
                Some(depth) => self.select_frame(session, depth),
                None => Err(Mistake("frame 0 is the innermost".to_owned())),
            },
            Action::List => source::list(session, frame, argument, &mut self.next_listed),
            Action::Disassemble => source::disassemble(session, frame, argument),
            Action::Help if argument.is_empty() => Ok(commands::help()),
            Action::Help => Command::named(argument).map(Command::help),
            Action::Quit => {
                self.has_quit = true;
                Ok(String::new())
            }
        }
    }

    fn select_frame(&mut self, session: &Session, depth: usize) -> Answer {
        let outermost = source::stack(session, session.selected())?.len() - 1;
        if depth > outermost {
            return Err(Mistake(format!("frame {outermost} is the outermost")));
        }
        (self.depth, self.next_listed) = (depth, None);
        Ok(source::whereabouts(session, depth))
    }
}

/// The first word of a line, and the rest.
fn split_command(line: &str) -> (&str, &str) {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '-';
    let end = line.find(|character| !is_in_word(character));
    line.split_at(end.filter(|&end| end > 0).unwrap_or(line.len()))
}

fn info(session: &Session, frame: Frame, topic: &str) -> Answer {
    Ok(match commands::complete(topic, &TOPICS, "topic")? {
        "locals" => values::table(&session.variables(frame), "variables"),
        "arrays" => values::table(&session.arrays(frame), "arrays"),
        "registers" => values::table(&session.registers(frame), "registers"),
        "threads" => threads::list(session),
        "findings" => moves::findings(session),
        _ => stops::list(session),
    })
}

/// A comma may stand only between thousands, as in the steps that are shown.
fn number<T: FromStr>(text: &str, what: &str) -> Result<T, Mistake> {
    let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let number = text.replace([',', '_'], "").parse().ok();
    number.filter(|_| is_grouped).ok_or_else(|| match text {
        "" => Mistake(format!("{what} is needed")),
        _ => Mistake(format!("`{text}` is not {what}")),
    })
}

/// With spaces or commas between them.
fn numbers(text: &str, what: &str) -> Result<Vec<u32>, Mistake> {
    let words = text.split([' ', ',']).filter(|word| !word.is_empty());
    words.map(|word| number(word, what)).collect()
}

fn number_or<T: FromStr>(text: &str, default: T, what: &str) -> Result<T, Mistake> {
    if text.is_empty() {
        return Ok(default);
    }
    number(text, what)
}
