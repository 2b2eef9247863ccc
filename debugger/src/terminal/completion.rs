//! What could the word at the end of a line become?

use super::commands::{self, Action, Command};
use super::{TOPICS, Terminal, split_command};
use crate::Session;
use crate::expression::functions;

impl Terminal {
    /// Where the last word of `line` starts, and the words that could take its place.
    #[doc(hidden)]
    pub fn complete(&self, session: &Session, line: &str) -> (usize, Vec<String>) {
        let (command, argument) = split_command(line.trim_start());
        let action = Command::named(command).ok().map(|command| command.action);
        let is_command = argument.is_empty() || action == Some(Action::Help);
        let is_in_word =
            |it: char| it.is_alphanumeric() || "_.".contains(it) || is_command && it == '-';
        let (before, word) = line.split_at(line.trim_end_matches(is_in_word).len());
        let program = session.program();
        let mut words: Vec<String> =
            match action {
                _ if is_command => commands::names().map(str::to_owned).collect(),
                Some(Action::Info) => TOPICS.map(str::to_owned).into(),
                Some(Action::Goto) => ["start", "end"].map(str::to_owned).into(),
                Some(
                    Action::Break | Action::TemporaryBreak | Action::List | Action::Disassemble,
                ) if !before.contains(" if") => (program.functions.iter())
                    .map(|it| it.source_name().to_owned())
                    .collect(),
                _ => {
                    let mut names = session.names(self.frame(session));
                    names.extend(functions().map(|(name, _)| format!("{name}(")));
                    names
                }
            };
        words.retain(|candidate| candidate.starts_with(word));
        words.sort();
        words.dedup();
        (before.len(), words)
    }
}
