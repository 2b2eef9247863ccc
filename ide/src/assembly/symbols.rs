//! The document's symbols: each section, with its labels and arrays inside it.

use tgc_assembler::outline::{Line, Namespace, Role, Term};

use super::{Assembly, end_of_code, kind_of, section_kind};
use crate::answers::Symbol;

impl Assembly {
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for lines in self.lines.chunk_by(|_, next| section_kind(next).is_none()) {
            let members = lines.iter().flat_map(|line| self.members(line));
            match self.section(lines) {
                Some(section) => symbols.push(Symbol {
                    children: members.collect(),
                    ..section
                }),
                None => symbols.extend(members),
            }
        }
        symbols
    }

    fn section(&self, lines: &[Line]) -> Option<Symbol> {
        let first = lines.first().filter(|line| section_kind(line).is_some())?;
        // The debug information at the end of a file belongs to no section.
        let belongs = |line: &&Line| line.is_instruction() || self.members(line).next().is_some();
        let last = lines.iter().rfind(belongs).unwrap_or(first);
        let name = first.arguments.first().or(first.head.as_ref())?;
        Some(Symbol {
            span: self.span(first.range.start..end_of_code(last)),
            ..self.symbol(Namespace::Section, first, name)
        })
    }

    fn members(&self, line: &Line) -> impl Iterator<Item = Symbol> {
        line.terms().filter_map(move |term| match term.role {
            Role::Definition(Namespace::Section) => None,
            Role::Definition(namespace) => Some(self.symbol(namespace, line, term)),
            _ => None,
        })
    }

    fn symbol(&self, namespace: Namespace, line: &Line, name: &Term) -> Symbol {
        let end = end_of_code(line);
        let rest = self.text.text()[name.range.end..end].trim();
        let has_detail = namespace != Namespace::Label && !rest.is_empty();
        Symbol {
            name: self.word(name).to_owned(),
            kind: kind_of(namespace, line),
            detail: has_detail.then(|| rest.to_owned()),
            span: self.span(line.range.start..end),
            name_span: self.span(name.range.clone()),
            children: Vec::new(),
        }
    }
}
