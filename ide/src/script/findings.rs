//! Which findings does a Python file show? Those in its device code that would hold under Python too.

use itertools::Itertools;
use tgc_diagnostics::{Code, Diagnostic, FileId, Severity, Span};
use tgc_driver::Findings;

use super::Script;
use crate::repair::{Kind, guess, imports_built_ins, is_left_out_note};

impl Script {
    /// Joins the findings of the parts, which come in their order.
    pub(super) fn gather<'a>(&self, parts: impl Iterator<Item = &'a Findings>) -> Findings {
        let shown = parts.enumerate().flat_map(|(part, findings)| {
            findings
                .diagnostics()
                .iter()
                .filter_map(move |it| self.shown(part, it))
        });
        let shown = shown.unique_by(|it| (it.code, it.span, it.message.clone()));
        Findings::new(self.findings.sources().clone(), shown.collect())
    }

    fn shown(&self, part: usize, found: &Diagnostic) -> Option<Diagnostic> {
        let is_written = |span: &Span| {
            span.file == FileId::default() && span.end as usize <= self.sketch.file.text().len()
        };
        let span = found.span.filter(is_written)?;
        let line = self.sketch.line_at(span.start)?;
        // A device function of the first part may have a fault in a launch of the second.
        if self.owners[line]? > part || is_left_out_note(found) {
            return None;
        }
        let mut found = found.clone();
        found.labels.retain(|it| is_written(&it.span));
        if found.code == Code::UnknownName && self.may_be_defined(line, span) {
            return None;
        }
        let Some(function) = self.sketch.places[line].device.filter(|_| part == 0) else {
            return Some(found);
        };
        if found.code == Code::Unsupported && self.has_namesake(line, span) {
            return None;
        }
        let is_from_text = match found.code {
            Code::UnknownName => !self.is_attribute_of_value(line, span),
            Code::Syntax | Code::Unused | Code::BarrierAfterReturn | Code::NotPortable => true,
            _ => false,
        };
        match (self.guesses(function), found.code) {
            _ if is_from_text => {}
            (Some(guesses), Code::DataRace | Code::DivergentBarrier) => {
                found.severity = Severity::Warning;
                found.notes.push(format!(
                    "this assumes {guesses}; run the script for the real values"
                ));
            }
            (Some(_), _) => return None,
            (None, _) if self.doubts.as_ref()?.spares(&found) => {}
            (None, _) => return None,
        }
        Some(found)
    }

    /// Whether opening factories has put a name beside another variable that is spelt the same.
    fn has_namesake(&self, line: usize, name: Span) -> bool {
        let mut mentions = self.sketch.lines[line].mentions.iter();
        let meant = mentions.find(|it| it.text == name.range());
        let (Some(meant), Some(omissions)) = (meant, self.parts[0].omissions()) else {
            return false;
        };
        let alike = omissions.top_variables().filter(|it| it.name == meant.name);
        alike.count() > 1
    }

    /// As in `config.SIZE`, where the value before the dot may be only a guess. A built-in module is none.
    fn is_attribute_of_value(&self, line: usize, name: Span) -> bool {
        let (sketch, start) = (&self.sketch, name.start as usize);
        let mentions = sketch.lines[line].mentions.iter();
        let owner = mentions.take_while(|it| it.text.start < start).last();
        let is_value = |variable: usize| {
            let mut binders = sketch.variables[variable].binders.iter();
            !binders.any(|&it| imports_built_ins(sketch, it))
        };
        sketch.file.text()[..start].ends_with('.')
            && owner.and_then(|it| it.variable).is_some_and(is_value)
    }

    /// Whether host code that was left out may define a name.
    fn may_be_defined(&self, line: usize, name: Span) -> bool {
        let sketch = &self.sketch;
        let mention = sketch.lines[line]
            .mentions
            .iter()
            .find(|it| it.text == name.range());
        let is_hosts = |variable: usize| {
            let mut binders = sketch.variables[variable].binders.iter();
            binders.any(|&it| sketch.places[it].device != sketch.places[line].device)
        };
        let is_lost_star = |index: usize| {
            sketch.lines[index].kind == Kind::Import
                && sketch.words(index).any(|it| it == "*")
                && !self.parts[0].omissions().is_some_and(|it| it.runs(index))
        };
        mention.is_some_and(|it| {
            it.variable
                .map_or_else(|| (0..sketch.lines.len()).any(is_lost_star), is_hosts)
        })
    }

    /// What was assumed for a function of the first part, as `` `n = 8` ``.
    pub(super) fn guesses(&self, function: usize) -> Option<String> {
        let guessed = &self.parts[0].omissions()?.guesses[function];
        let names = guessed.iter().map(|&it| &self.sketch.variables[it].name);
        (!guessed.is_empty()).then(|| {
            names
                .map(|name| format!("`{name} = {}`", guess(name)))
                .join(" and ")
        })
    }
}
