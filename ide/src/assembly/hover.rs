//! Hover: what a word is, and what the run saw there. A register's values come first.

use tgc_assembler::outline::{Line, Namespace, Role, Term};

use super::documentation;
use super::{Assembly, block_for};
use crate::answers::Hover;
use crate::markdown::{code_block, inline};
use crate::run::Run;

impl Assembly {
    pub fn hover(&self, offset: u32, run: Option<&Run>) -> Option<Hover> {
        let (line, term) = self.term_at(offset)?;
        let block = run.and_then(|run| block_for(line, run));
        let (known, seen) = match term.role {
            role if let Some((row, element)) = role.row() => {
                let form = code_block("tgpu", &documentation::instruction_form(row, element));
                let known = format!("{form}\n\n{}", documentation::instruction(row, element));
                (known, block.and_then(|it| self.describe_threads(line, &it)))
            }
            Role::Directive(form) => {
                let written = code_block("tgpu", &documentation::directive_form(form));
                (format!("{written}\n\n{}", form.summary), None)
            }
            Role::Register(_) | Role::Slot(_) => self.describe_register(line, term, block)?,
            Role::Definition(namespace) | Role::Use(namespace) => {
                (self.describe_name(namespace, term)?, None)
            }
            _ => return None,
        };
        let markdown = match seen {
            Some(seen) if matches!(term.role, Role::Register(_) | Role::Slot(_)) => {
                format!("{seen}\n\n---\n\n{known}")
            }
            Some(seen) => format!("{known}\n\n---\n\n{seen}"),
            None => known,
        };
        let span = self.span(term.range.clone());
        Some(Hover { span, markdown })
    }

    fn describe_name(&self, namespace: Namespace, term: &Term) -> Option<String> {
        let (line, name) = self.definition_of(namespace, self.word(term))?;
        Some(match namespace {
            Namespace::Label => self.describe_label(line, name),
            _ => code_block("tgpu", self.statement(line)),
        })
    }

    fn describe_label(&self, line: &Line, name: &Term) -> String {
        let label = format!(
            "Label {}, at address {}",
            inline(self.word(name)),
            line.address
        );
        let is_target = |it: &&Line| it.is_instruction() && it.address == line.address;
        match self.section_at(name.range.start).iter().find(is_target) {
            Some(target) => format!("{label}:\n\n{}", code_block("tgpu", self.statement(target))),
            None => format!("{label}, past the last instruction."),
        }
    }
}
