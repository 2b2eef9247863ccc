//! What does a name mean? Each pass fills a table, and asks the previous pass's about what lies ahead.

use std::collections::{BTreeMap, BTreeSet};

use tgc_diagnostics::{Code, Diagnostic, Span, nearest};

use super::Parsed;
use super::expression::Value;
use super::tokens::Word;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Definition {
    /// `None` while it depends on a name that has no value.
    pub value: Option<Value>,
    pub span: Span,
}

/// Files are known by their place in the list of units.
#[derive(Default, PartialEq, Eq)]
pub struct Names<'a> {
    definitions: BTreeMap<(usize, &'a str), Definition>,
    exports: BTreeMap<&'a str, BTreeSet<usize>>,
    uses: BTreeMap<&'a str, BTreeSet<usize>>,
}

impl<'a> Names<'a> {
    pub fn define(&mut self, unit: usize, name: Word<'a>, value: Option<Value>) -> Parsed<()> {
        let Word { text, span, .. } = name;
        if let Some(first) = self.own(unit, text) {
            let twice = Diagnostic::new(Code::Syntax, span, format!("`{text}` is defined twice"));
            return Err(Box::new(twice.label(first.span, "first defined here")));
        }
        self.definitions
            .insert((unit, text), Definition { value, span });
        Ok(())
    }

    pub fn export(&mut self, unit: usize, name: &'a str) {
        self.exports.entry(name).or_default().insert(unit);
    }

    pub fn note_use(&mut self, unit: usize, name: &'a str) {
        self.uses.entry(name).or_default().insert(unit);
    }

    pub fn own(&self, unit: usize, name: &'a str) -> Option<Definition> {
        self.definitions.get(&(unit, name)).copied()
    }

    /// The file's own definition, or else every one that is exported.
    pub fn visible(&self, unit: usize, name: &'a str) -> Vec<Definition> {
        if let Some(own) = self.own(unit, name) {
            return vec![own];
        }
        let exporters = self.exports.get(name).into_iter().flatten();
        exporters
            .filter_map(|&exporter| self.own(exporter, name))
            .collect()
    }

    /// Whether this file uses the name, or another file does that has no definition of its own.
    pub fn is_referenced(&self, unit: usize, name: &'a str) -> bool {
        let mut users = self.uses.get(name).into_iter().flatten();
        users.any(|&user| user == unit || self.own(user, name).is_none())
    }

    /// A definition that the two tables do not share.
    pub fn difference(&self, other: &Self) -> Option<Span> {
        let differing = |one: &Self, other: &Self| {
            let mut all = one.definitions.iter();
            all.find(|(key, definition)| other.definitions.get(key) != Some(definition))
                .map(|(_, definition)| definition.span)
        };
        differing(self, other).or_else(|| differing(other, self))
    }

    pub fn unknown(&self, unit: usize, name: Word) -> Diagnostic {
        let Word { text, span, .. } = name;
        let error = Diagnostic::new(Code::UnknownName, span, format!("`{text}` is not defined"));
        if let Some((_, private)) = self.definitions.iter().find(|(key, _)| key.1 == text) {
            return error
                .label(private.span, "this one is private to its file")
                .help(format!("add `.export {text}` to that file"));
        }
        let own = self.definitions.keys().filter(|key| key.0 == unit);
        let exported = self.exports.keys().copied().filter(|&other| other != text);
        let candidates = own.map(|key| key.1).chain(exported).chain(["exit"]);
        error.suggest(span, nearest(text, candidates))
    }
}
