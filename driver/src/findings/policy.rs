//! Which findings does the user want silenced, and which made errors?
//!
//! The most specific word wins: a comment on the line, then a rule for the code, then a rule for
//! all warnings.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use tgc_diagnostics::{Code, Diagnostic, Severity};

use crate::Refusal;
use crate::failure::quoted;

#[derive(Clone, Debug)]
pub struct Policy {
    /// Whether `tgc: allow(CODE)` comments count. Whoever judges another's program may say no.
    pub obeys_comments: bool,
    rules: HashMap<Selector, Rule>,
}

/// The findings that a rule is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Selector {
    Code(Code),
    Warnings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Allow,
    Deny,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            obeys_comments: true,
            rules: HashMap::new(),
        }
    }
}

impl Policy {
    pub fn allow(&mut self, selector: Selector) -> Result<(), Refusal> {
        if let Selector::Code(code) = selector {
            check_allowable(code)?;
        }
        self.add(selector, Rule::Allow)
    }

    pub fn deny(&mut self, selector: Selector) -> Result<(), Refusal> {
        self.add(selector, Rule::Deny)
    }

    /// For one test, whose own word is more specific than any flag.
    pub(crate) fn allow_anyway(&mut self, code: Code) {
        self.rules.insert(Selector::Code(code), Rule::Allow);
    }

    fn add(&mut self, selector: Selector, rule: Rule) -> Result<(), Refusal> {
        if *self.rules.entry(selector).or_insert(rule) == rule {
            return Ok(());
        }
        let message = format!("`{selector}` is both allowed and denied");
        Err(Refusal::new(message).help("leave out one of the two flags"))
    }

    /// The finding as the user should see it, if at all.
    pub(super) fn judge(
        &self,
        found: Diagnostic,
        has_comment: bool,
        has_program: bool,
    ) -> Option<Diagnostic> {
        let selector = Selector::Code(found.code);
        let is_warning = found.severity == Severity::Warning;
        let rule = if has_comment {
            Some((&selector, &Rule::Allow))
        } else {
            let for_warnings = self.rules.get_key_value(&Selector::Warnings);
            (self.rules.get_key_value(&selector)).or(for_warnings.filter(|_| is_warning))
        };
        match rule {
            Some((_, Rule::Allow)) if found.code == Code::OutOfBounds && found.is_error() => {
                Some(found.note(
                    "this cannot be allowed, because it stops the run; only the warning that classic instructions give can be",
                ))
            }
            Some((_, Rule::Allow)) if !has_program && found.is_error() => {
                Some(found.note("this cannot be allowed here, because there is nothing to run"))
            }
            Some((_, Rule::Allow)) => None,
            Some((selector, Rule::Deny)) if !found.is_error() => {
                let note = format!("this is an error because of `--deny {selector}`");
                Some(found.severity(Severity::Error).note(note))
            }
            _ => Some(found),
        }
    }
}

pub(super) fn check_allowable(code: Code) -> Result<(), Refusal> {
    match code.why_never_allowed() {
        Some(reason) => Err(
            Refusal::new(format!("`{code}` cannot be allowed, because {reason}"))
                .help(format!("`tgc explain {code}` shows how to fix it")),
        ),
        None => Ok(()),
    }
}

/// The code that a user means by `name`, in which capitals and `_` for `-` do no harm.
pub fn code_named(name: &str) -> Result<Code, Refusal> {
    Code::from_name(&plain(name)).ok_or_else(|| unknown(name, None))
}

fn plain(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace('_', "-")
}

fn unknown(name: &str, also_known: Option<&'static str>) -> Refusal {
    let known = || Code::ALL.iter().map(|code| code.name()).chain(also_known);
    let plain = plain(name);
    let refusal = Refusal::new(format!("{} is not a diagnostic code", quoted(name)));
    // People remember one word of a code, such as `race`.
    match known().find(|code| plain.len() > 3 && code.contains(&plain)) {
        Some(whole) => refusal.help(format!("did you mean `{whole}`?")),
        None => refusal
            .help("`tgc explain` lists the codes")
            .suggest(&plain, known()),
    }
}

impl FromStr for Selector {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        match plain(name).as_str() {
            "warnings" => Ok(Self::Warnings),
            plain => Code::from_name(plain)
                .map(Self::Code)
                .ok_or_else(|| unknown(name, Some("warnings"))),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Code(code) => code.name(),
            Self::Warnings => "warnings",
        })
    }
}
