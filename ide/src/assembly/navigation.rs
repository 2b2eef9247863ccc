//! Where is a name defined and used, and can it be changed?

use tgc_assembler::outline::{Line, Namespace, Role, Term};
use tgc_diagnostics::Span;

use super::{Assembly, definitions, section_kind, terms};
use crate::answers::{Edit, Reference};

impl Assembly {
    pub fn definition(&self, offset: u32) -> Option<Span> {
        let (namespace, term) = self.name_at(offset)?;
        let (_, defined) = self.definition_of(namespace, self.word(term))?;
        Some(self.span(defined.range.clone()))
    }

    /// A name's are in the whole file. A register's are in its section, since each call has its own.
    pub fn references(&self, offset: u32) -> Vec<Reference> {
        let Some((_, asked)) = self.term_at(offset) else {
            return Vec::new();
        };
        let lines = match namespace(asked) {
            Some(_) => &self.lines[..],
            None => self.section_at(offset as usize),
        };
        let is_same = |term: &&Term| match (asked.role, term.role) {
            (Role::Register(one), Role::Register(other)) => one == other,
            (Role::Slot(one), Role::Slot(other)) => one == other,
            _ => namespace(asked).is_some_and(|it| self.is_named(term, it, self.word(asked))),
        };
        let reference = |term: &Term| Reference {
            span: self.span(term.range.clone()),
            is_definition: matches!(term.role, Role::Definition(_)),
        };
        terms(lines).filter(is_same).map(reference).collect()
    }

    pub fn renameable(&self, offset: u32) -> Result<Span, String> {
        let (_, term) = self.defined_name_at(offset)?;
        Ok(self.span(term.range.clone()))
    }

    pub fn rename(&self, offset: u32, name: &str) -> Result<Vec<Edit>, String> {
        let (namespace, term) = self.defined_name_at(offset)?;
        if !namespace.can_hold(name) {
            return Err(format!("`{name}` would not be read as a name"));
        }
        if name != self.word(term)
            && let Some(line) = self.clash(namespace, name)
        {
            let number = self.text.location(line.range.start as u32).line;
            return Err(format!("`{name}` already has a meaning, on line {number}"));
        }
        let edit = |found: Reference| Edit {
            span: found.span,
            text: name.to_owned(),
        };
        Ok(self.references(offset).into_iter().map(edit).collect())
    }

    pub(super) fn definition_of(&self, namespace: Namespace, name: &str) -> Option<(&Line, &Term)> {
        definitions(&self.lines, namespace).find(|(_, term)| self.word(term) == name)
    }

    fn name_at(&self, offset: u32) -> Option<(Namespace, &Term)> {
        let (_, term) = self.term_at(offset)?;
        Some((namespace(term)?, term))
    }

    fn defined_name_at(&self, offset: u32) -> Result<(Namespace, &Term), String> {
        let found = self.name_at(offset);
        let (namespace, term) =
            found.ok_or("only a label, a section or an array can be renamed")?;
        match self.definition_of(namespace, self.word(term)) {
            Some(_) => Ok((namespace, term)),
            None => Err(format!("`{}` is not defined", self.word(term))),
        }
    }

    fn is_named(&self, term: &Term, wanted: Namespace, name: &str) -> bool {
        namespace(term) == Some(wanted) && self.word(term) == name
    }

    /// A line that would mean something else if a thing were given this name.
    fn clash(&self, namespace: Namespace, name: &str) -> Option<&Line> {
        self.lines.iter().find(|line| {
            let takes_it = match namespace {
                // A label wins over a number such as `0x10`.
                Namespace::Label if line.is_instruction() => (line.arguments.iter())
                    .any(|it| matches!(it.role, Role::Other) && self.word(it) == name),
                // A `.host` with no name is called `host`.
                Namespace::Section if section_kind(line).is_some() && line.arguments.is_empty() => {
                    line.directive().is_some_and(|form| form.name[1..] == *name)
                }
                _ => false,
            };
            let is_named = |term| self.is_named(term, namespace, name);
            takes_it || line.terms().any(is_named)
        })
    }
}

fn namespace(term: &Term) -> Option<Namespace> {
    match term.role {
        Role::Definition(namespace) | Role::Use(namespace) => Some(namespace),
        _ => None,
    }
}
