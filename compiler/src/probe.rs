//! Probes: where can an editor watch a program's values?
//!
//! A probe is an `ASSERT` that always holds. Its span is the place in the source, its message says
//! what it watches, and its values are those of that place. So neither the code generator nor the
//! simulator needs to know about probes.

use tgc_assembler::{DebugType, Format, FormatSpec, Instruction, Opcode, Operand, Piece, Type};

/// What a probe watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Probe {
    /// The start of a statement.
    Statement,
    /// The `bool` that decides an `if` or `elif`. Its span starts at the keyword.
    Condition,
    /// The way into a barrier.
    Barrier,
    /// The indices of an element or a row, before they are checked.
    Index,
    /// What a name, an element or a call gives.
    Read,
    /// What a variable or an element is given.
    Written,
}

/// Each starts with a control character, to stand apart from a program's own messages.
const MESSAGES: [(Probe, &str); 6] = [
    (Probe::Statement, "\u{1}statement"),
    (Probe::Condition, "\u{1}condition"),
    (Probe::Barrier, "\u{1}barrier"),
    (Probe::Index, "\u{1}index"),
    (Probe::Read, "\u{1}read"),
    (Probe::Written, "\u{1}written"),
];

impl Probe {
    /// The probe that an instruction is, with each value's type and the position of its first operand.
    pub fn of(instruction: &Instruction) -> Option<(Self, Vec<(Type, usize)>)> {
        let (Opcode::Assert, [_, Operand::Format(format), ..]) =
            (instruction.opcode, &instruction.operands[..])
        else {
            return None;
        };
        let Piece::Text(message) = format.pieces.first()? else {
            return None;
        };
        let &(probe, _) = MESSAGES.iter().find(|row| row.1 == message)?;
        let mut next = 2;
        let values = format.types().map(|value_type| {
            let first = next;
            next += value_type.parts().len();
            (value_type, first)
        });
        Some((probe, values.collect()))
    }

    /// Each value comes with its name, which is empty unless it is a field of records.
    pub(crate) fn format(self, types: Vec<(DebugType, String)>) -> Format {
        let mut format = Format::default();
        for (_, message) in MESSAGES.iter().filter(|row| row.0 == self) {
            format.push_text(message);
        }
        for (of, name) in types {
            format.push_value(of, FormatSpec::default());
            format.push_text(&name);
        }
        format
    }

    /// The name of each value of a probe that watches records. Any other probe has none.
    #[doc(hidden)]
    pub fn field_names(instruction: &Instruction) -> Vec<&str> {
        let [_, Operand::Format(format), ..] = &instruction.operands[..] else {
            return Vec::new();
        };
        let names = format
            .pieces
            .iter()
            .skip(1)
            .filter_map(|piece| match piece {
                Piece::Text(name) => Some(name.as_str()),
                Piece::Value(..) => None,
            });
        names.collect()
    }

    /// A probe's values as the source has them, each with the position of its first operand.
    #[doc(hidden)]
    pub fn source_values(instruction: &Instruction) -> Vec<(DebugType, usize)> {
        let [_, Operand::Format(format), ..] = &instruction.operands[..] else {
            return Vec::new();
        };
        let mut next = 2;
        let values = format.source_types().map(|of| {
            next += of.registers();
            (of, next - of.registers())
        });
        values.collect()
    }
}
