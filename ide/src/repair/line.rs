//! What does one logical line of any Python do with its names? This reads tokens alone, so it also
//! has an answer for a line that does not parse.

use std::ops::Range;

use tgc_compiler::editor::{Lexeme, LexemeKind, normalised_name};

use super::calls::{self, Effect};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Decorator,
    Def,
    Class,
    Loop,
    With,
    /// `if`, `try` or `match`.
    Branch,
    /// `else` and the like, which go on with the statement before.
    Clause,
    Import,
    Global,
    Assignment,
    Call,
    /// `raise`, or a call that ends the program.
    Stop,
    /// `return`, `pass`, `assert`, a docstring and the like.
    Plain,
    /// Perhaps half of anything.
    #[default]
    Unfinished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Read,
    /// As in `a.size`, which no change to an element affects.
    Measure,
    Bind,
    /// As in `a += 1`.
    Update,
    /// As in `a[i] = 1`.
    Store,
    Parameter,
}

/// One name, unless it follows a dot or names an argument.
#[derive(Debug)]
pub(crate) struct Mention {
    pub name: String,
    /// In an import, all of its item.
    pub text: Range<usize>,
    pub role: Role,
    pub is_indexed: bool,
    pub is_in_index: bool,
    /// As in `a.append(1)`.
    pub is_resized: bool,
    /// Which argument of the outermost call it is in.
    pub argument: Option<usize>,
    /// Its place in the sketch's list. `None` for a built-in, and for what is not defined.
    pub variable: Option<usize>,
}

impl Mention {
    pub fn reads(&self) -> bool {
        !matches!(self.role, Role::Bind | Role::Parameter)
    }

    pub fn binds(&self) -> bool {
        matches!(self.role, Role::Bind | Role::Update | Role::Parameter)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Line {
    pub text: Range<usize>,
    pub words: Vec<Range<usize>>,
    pub kind: Kind,
    pub mentions: Vec<Mention>,
    /// The strongest among its calls.
    pub effect: Effect,
    pub launches: bool,
    pub synchronises: bool,
    pub returns: bool,
    /// It returns more than a literal.
    pub has_result: bool,
    pub breaks: bool,
    /// Those of a `def`, each with its colon or arrow.
    pub annotations: Vec<Range<usize>>,
}

struct Bracket {
    is_index: bool,
    is_call: bool,
    /// As in `with f() as (a, b)`.
    holds_targets: bool,
    /// `None` once arguments have names.
    argument: Option<usize>,
}

impl Line {
    /// `lexemes` is not empty, and has no line ends.
    pub fn read(text: &str, lexemes: &[Lexeme]) -> Self {
        let words: Vec<&str> = lexemes.iter().map(|it| &text[it.range.clone()]).collect();
        let mut line = Self {
            text: lexemes[0].range.start..lexemes[lexemes.len() - 1].range.end,
            words: lexemes.iter().map(|it| it.range.clone()).collect(),
            kind: kind_of(&words, lexemes),
            ..Self::default()
        };
        match line.kind {
            Kind::Import => line.read_import(&words),
            _ => line.read_names(&words, lexemes),
        }
        line
    }

    pub fn is_header(&self) -> bool {
        matches!(
            self.kind,
            Kind::Loop | Kind::With | Kind::Branch | Kind::Clause
        )
    }

    /// The place of the semicolon that ends it.
    pub fn semicolon(&self, text: &str) -> Option<usize> {
        let rest = text[self.text.end..].trim_start_matches([' ', '\t']);
        rest.starts_with(';').then(|| text.len() - rest.len())
    }

    /// Whether only a semicolon stands between it and the next.
    pub fn is_joined_to(&self, text: &str, next: &Self) -> bool {
        text[self.text.end..next.text.start].trim_matches([' ', '\t']) == ";"
    }

    /// Whether it may change an array that it only names.
    pub fn may_change_arrays(&self) -> bool {
        self.effect == Effect::Changes || self.kind == Kind::Unfinished
    }

    fn read_import(&mut self, words: &[&str]) {
        let mut start = words.iter().position(|&it| it == "import").unwrap_or(0) + 1;
        for item in words[start..].split(|it| matches!(*it, "," | "(" | ")" | ";")) {
            let name = match item {
                [.., "as", name] | [name, ..] => Some(name),
                [] => None,
            };
            if let Some(name) = name {
                let text = self.words[start].start..self.words[start + item.len() - 1].end;
                self.mention(name, text, Role::Bind);
            }
            start += item.len() + 1;
        }
    }

    fn mention(&mut self, name: &str, text: Range<usize>, role: Role) -> &mut Mention {
        self.mentions.push(Mention {
            name: normalised_name(name),
            text,
            role,
            is_indexed: false,
            is_in_index: false,
            is_resized: false,
            argument: None,
            variable: None,
        });
        self.mentions.last_mut().expect("one was just added")
    }

    fn read_names(&mut self, words: &[&str], lexemes: &[Lexeme]) {
        let word = |at: usize| words.get(at).copied().unwrap_or_default();
        let mut open: Vec<Bracket> = Vec::new();
        // The mentions that an `=` would make targets, each with whether it stands alone.
        let mut targets: Vec<(usize, bool)> = Vec::new();
        let (mut annotation, mut is_past_targets) = (None, false);
        let mut is_in_header = self.is_header() || self.kind == Kind::Def;
        for (at, lexeme) in lexemes.iter().enumerate() {
            let (before, after) = (word(at.wrapping_sub(1)), word(at + 1));
            let in_signature = self.kind == Kind::Def && is_in_header;
            let ends_annotation = matches!((word(at), open.len()), ("," | "=" | ")", 1) | (":", 0));
            // The type of the result has brackets of its own at the parameters' depth.
            let ends =
                |from: &mut usize| ends_annotation && (word(*from) == "->") == open.is_empty();
            if let Some(from) = annotation.take_if(ends) {
                (self.annotations).push(self.words[from].start..lexeme.range.start);
            }
            match word(at) {
                "(" | "[" | "{" => {
                    let follows_value = matches!(before, ")" | "]")
                        || at > 0 && lexemes[at - 1].kind == LexemeKind::Name;
                    let is_call = follows_value && word(at) == "(";
                    if is_call && !(in_signature && open.is_empty()) {
                        self.effect = self.effect.max(calls::effect(words, at));
                        self.launches |= before == "]";
                    }
                    if word(at) == "[" && !follows_value {
                        self.effect = self.effect.max(Effect::Views);
                    }
                    open.push(Bracket {
                        holds_targets: before == "as",
                        is_index: follows_value && word(at) == "[",
                        is_call,
                        argument: Some(0),
                    });
                }
                ")" | "]" | "}" => drop(open.pop()),
                "," | "=" if !open.is_empty() => {
                    let bracket = open.last_mut().expect("there is one");
                    bracket.argument = bracket
                        .argument
                        .filter(|_| word(at) == ",")
                        .map(|it| it + 1);
                }
                ":" if in_signature && open.len() == 1 => annotation = annotation.or(Some(at)),
                "->" if in_signature => annotation = Some(at),
                ":" | ";" if open.is_empty() && (is_in_header || word(at) == ";") => {
                    (is_in_header, is_past_targets) = (false, false);
                    targets.clear();
                }
                ":" | "lambda" if open.is_empty() => is_past_targets = true,
                "return" => {
                    self.returns = true;
                    self.has_result |= lexemes[at..].iter().any(|it| it.kind == LexemeKind::Name);
                }
                "break" | "continue" => self.breaks = true,
                "in" if open.is_empty() && is_in_header && words[..at].contains(&"for") => {
                    self.assign(&mut targets, Role::Bind);
                }
                operator if open.is_empty() && is_assignment(operator) => {
                    let role = match operator {
                        "=" => Role::Bind,
                        _ => Role::Update,
                    };
                    self.assign(&mut targets, role);
                    if !self.is_header() && self.kind != Kind::Def {
                        self.kind = Kind::Assignment;
                    }
                }
                name if lexeme.kind == LexemeKind::Name && annotation.is_none() => {
                    self.synchronises |= name.starts_with("sync");
                    let is_parameter =
                        in_signature && open.len() == 1 && matches!(before, "(" | "," | "*" | "**");
                    if before == "." || after == "=" && !open.is_empty() && !is_parameter {
                        continue;
                    }
                    let is_in_pattern =
                        is_in_header && at > 0 && word(0) == "case" && !words[..at].contains(&"if");
                    let is_target = (is_in_pattern || open.iter().any(|it| it.holds_targets))
                        && !matches!(after, "." | "(" | "[");
                    let role = match (before, after) {
                        _ if is_parameter => Role::Parameter,
                        _ if is_target => Role::Bind,
                        ("def" | "class" | "as", _) | (_, ":=") => Role::Bind,
                        ("del", _) => Role::Update,
                        (_, ".") if calls::is_measure(word(at + 2)) => Role::Measure,
                        ("(", ")") if word(at.wrapping_sub(2)) == "len" => Role::Measure,
                        _ => Role::Read,
                    };
                    if !is_past_targets && !open.iter().any(|it| it.is_index || it.is_call) {
                        targets.push((self.mentions.len(), !matches!(after, "[" | "." | "(")));
                    }
                    let mention = self.mention(name, lexeme.range.clone(), role);
                    mention.is_indexed = after == "[";
                    mention.is_resized = after == "." && calls::resizes(word(at + 2));
                    mention.is_in_index = open.iter().any(|it| it.is_index);
                    mention.argument = open
                        .first()
                        .filter(|it| it.is_call)
                        .and_then(|it| it.argument);
                }
                _ => {}
            }
        }
    }

    fn assign(&mut self, targets: &mut Vec<(usize, bool)>, role: Role) {
        for (index, is_alone) in targets.drain(..) {
            let mention = &mut self.mentions[index];
            mention.role = match mention.role {
                _ if is_alone => role,
                // `a.shape = …` makes another array of it.
                Role::Measure => Role::Update,
                _ => Role::Store,
            };
        }
    }
}

fn is_assignment(word: &str) -> bool {
    let operator = word.strip_suffix('=');
    operator
        .is_some_and(|it| !matches!(it, "=" | "!" | "<" | ">" | ":") && !it.contains(['"', '\'']))
}

/// Whether these start a statement that can have no block.
pub(super) fn is_simple(text: &str, lexemes: &[Lexeme]) -> bool {
    let words: Vec<&str> = lexemes.iter().map(|it| &text[it.range.clone()]).collect();
    let has_block = matches!(
        kind_of(&words, lexemes),
        Kind::Def | Kind::Class | Kind::Loop | Kind::With | Kind::Branch | Kind::Clause
    );
    !words.is_empty() && !has_block
}

/// An assignment is known only once its `=` is reached.
fn kind_of(words: &[&str], lexemes: &[Lexeme]) -> Kind {
    match words.strip_prefix(&["async"]).unwrap_or(words) {
        ["@", ..] => Kind::Decorator,
        ["def", ..] => Kind::Def,
        ["class", ..] => Kind::Class,
        ["for" | "while", ..] => Kind::Loop,
        ["with", ..] => Kind::With,
        ["if" | "try", ..] | ["match", .., ":"] => Kind::Branch,
        ["elif" | "else" | "except" | "finally", ..] => Kind::Clause,
        ["case", next, rest @ ..] if rest.contains(&":") && !matches!(*next, "=" | "." | ":") => {
            Kind::Clause
        }
        ["import", ..] => Kind::Import,
        ["from", rest @ ..] if rest.contains(&"import") => Kind::Import,
        ["global" | "nonlocal", ..] => Kind::Global,
        ["raise", ..] | ["exit" | "quit", "(", ..] | ["sys", ".", "exit", ..] => Kind::Stop,
        [
            "return" | "pass" | "assert" | "break" | "continue" | "del",
            ..,
        ] => Kind::Plain,
        [_] if lexemes[0].kind == LexemeKind::String => Kind::Plain,
        ["print", ..] | [.., ")"] => Kind::Call,
        _ => Kind::Unfinished,
    }
}
