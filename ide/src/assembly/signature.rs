//! Which operand of which form is being typed?

use std::ops::Range;

use tgc_assembler::outline::{Line, Namespace, Role};

use super::{Assembly, documentation, section_kind};
use crate::answers::Signature;
use crate::markdown::code_block;

impl Assembly {
    pub fn signature(&self, offset: u32) -> Option<Signature> {
        let offset = offset as usize;
        let line = self.lines.get(self.line_index(offset))?;
        let head = line.head.as_ref().filter(|head| head.range.end < offset)?;
        if line.tail.is_some_and(|tail| tail < offset) {
            return None;
        }
        let (label, summary) = match head.role {
            role if let Some((row, element)) = role.row() => {
                (documentation::instruction_form(row, element), row.summary)
            }
            Role::Directive(form) => (documentation::directive_form(form), form.summary),
            _ => return None,
        };
        // All that follows a section's name counts as one argument.
        let most_words = section_kind(line).map_or(usize::MAX, |_| 3);
        let parameters: Vec<_> = words(&label, most_words).skip(1).collect();
        let last = parameters.len().checked_sub(1)?;
        let active = match argument_index(line, offset) {
            index if index <= last => Some(index),
            _ => label.ends_with('…').then_some(last),
        };
        let documentation = Some(match self.callee(line) {
            Some(callee) => format!(
                "{}\n\n{summary}",
                code_block("tgpu", self.statement(callee))
            ),
            None => summary.to_owned(),
        });
        Some(Signature {
            label,
            parameters,
            active,
            documentation,
        })
    }

    /// The directive of the section that a `CALL` or `LAUNCH` names.
    fn callee(&self, line: &Line) -> Option<&Line> {
        let first = line.arguments.first();
        let name = first.filter(|it| matches!(it.role, Role::Use(Namespace::Section)))?;
        Some(self.definition_of(Namespace::Section, self.word(name))?.0)
    }
}

/// How many arguments are finished before an offset.
pub(super) fn argument_index(line: &Line, offset: usize) -> usize {
    line.arguments.partition_point(|it| it.range.end < offset)
}

fn words(form: &str, most: usize) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    form.splitn(most, ' ').map(move |word| {
        let start = next;
        next += word.len() + 1;
        start..start + word.trim_end_matches([',', ':']).len()
    })
}
