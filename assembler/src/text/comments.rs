//! What does a reader need beside an instruction? Its source line, and the name of what it writes.

use rustc_hash::FxHashMap;
use tgc_diagnostics::{FileId, Span};

use super::literal::is_unprintable;
use crate::{Function, Instruction, Opcode, Operand, OperandKind, Program, Register, Slot};

const LONGEST_LINE: usize = 100;
const LONGEST_NAME: usize = 40;

/// A register or spill slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home {
    Register(Register),
    Slot(Slot),
}

impl Home {
    fn of(operand: &Operand) -> Option<Self> {
        match *operand {
            Operand::Register(register) => Some(Self::Register(register)),
            Operand::Slot(slot) => Some(Self::Slot(slot)),
            _ => None,
        }
    }
}

/// A variable or parameter, and which of its parts is meant.
type Part<'a> = (&'a str, usize);

/// Follows the printer through a program.
pub(super) struct Comments<'a> {
    program: &'a Program,
    /// What starts to live at each address, by where it lives.
    births: FxHashMap<(u32, Home), Part<'a>>,
    parameters: Vec<Part<'a>>,
    current_line: Option<(FileId, u32)>,
    /// Kept because control may return to a very long line very often.
    quoted_lines: FxHashMap<(FileId, u32), String>,
}

impl<'a> Comments<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut births = FxHashMap::default();
        for variable in &program.variables {
            for (index, part) in variable.parts.iter().enumerate() {
                if let Some(home) = Home::of(part) {
                    births
                        .entry((variable.code.start, home))
                        .or_insert((variable.name.as_str(), index));
                }
            }
        }
        Self {
            program,
            births,
            parameters: Vec::new(),
            current_line: None,
            quoted_lines: FxHashMap::default(),
        }
    }

    pub fn enter(&mut self, function: &'a Function) {
        self.current_line = None;
        self.parameters.clear();
        for parameter in &function.parameters {
            let parts = 0..parameter.value_type.parts().len();
            self.parameters
                .extend(parts.map(|index| (parameter.name.as_str(), index)));
        }
    }

    /// The comment for the line where `span` starts, unless that was the last one given.
    pub fn source_line(&mut self, span: Span) -> Option<&str> {
        let file = &self.program.sources[span.file];
        let line = file.location(span.start).line;
        if self.current_line.replace((span.file, line)) == self.current_line {
            return None;
        }
        // The blank after the `;` keeps any text from being read as a `;.` directive.
        let quote = || {
            let text = one_line(file.line(line).unwrap_or_default().trim(), LONGEST_LINE);
            match span.file {
                FileId(0) => format!("; {line}: {text}"),
                _ => format!("; {}:{line}: {text}", one_line(file.name(), LONGEST_LINE)),
            }
        };
        Some(
            self.quoted_lines
                .entry((span.file, line))
                .or_insert_with(quote),
        )
    }

    /// The name of the value that an instruction writes, if it has one.
    pub fn written(&self, address: u32, instruction: &Instruction) -> Option<String> {
        let (_, kind) = instruction.specification().operand(0)?;
        let &(name, part) = match (instruction.opcode, kind, &instruction.operands[..]) {
            (Opcode::Parameter, _, [_, Operand::Number(number)]) => {
                self.parameters.get(number.bits() as usize)?
            }
            (
                _,
                OperandKind::Output | OperandKind::WordOutput | OperandKind::Slot,
                [output, ..],
            ) => self.births.get(&(address + 1, Home::of(output)?))?,
            _ => return None,
        };
        let name = one_line(name, LONGEST_NAME);
        Some(match part.checked_sub(1) {
            Some(dimension) => format!("{name}.shape[{dimension}]"),
            None => name,
        })
    }
}

/// The first characters of a text, with blanks for those that cannot be shown.
pub(super) fn one_line(text: &str, longest: usize) -> String {
    let mut characters = text.chars().map(|character| {
        if is_unprintable(character) {
            ' '
        } else {
            character
        }
    });
    let mut shown: String = characters.by_ref().take(longest).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}
