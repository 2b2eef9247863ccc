//! Which parts of a processing element does an instruction switch on?
//!
//! This is the work of a core's decoder. It sees only the instruction's words: the opcode picks a
//! row of the instruction table, and the operands' tags say where the values come from.

use std::fmt;

use super::{FIELD, LONG_COUNT, OPCODE_SHIFT, TAG_SHIFT, TYPE_SHIFT, tag};
use crate::{Effect, Element, Opcode, Space, Specification};

/// The control signals of one instruction. They print as the names of those that are on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ControlSignals {
    pub opcode: Opcode,
    pub element: Element,
    /// Picks the unit that does the work.
    pub effect: Effect,
    pub register_reads: u32,
    pub register_write: bool,
    /// An input comes from the instruction's own bits.
    pub immediate: bool,
    /// The memory that the load-store unit addresses.
    pub space: Option<Space>,
}

impl ControlSignals {
    /// Decodes one entry of [`crate::instruction_words`]. `None` if the words are no instruction.
    pub fn decode(words: &[u32]) -> Option<Self> {
        let mut words = words.iter().copied();
        let first = words.next()?;
        let row = Specification::from_number((first >> OPCODE_SHIFT) as u8)?;
        let mut signals = Self {
            opcode: row.opcode,
            element: element(first >> TYPE_SHIFT & 0xF)?,
            effect: row.effect,
            register_reads: 0,
            register_write: false,
            immediate: false,
            space: implied_space(row.opcode),
        };
        let count = match first & LONG_COUNT {
            LONG_COUNT => words.next()?,
            count => count,
        };
        for index in 0..count as usize {
            let (_, kind) = row.operand(index)?;
            let word = words.next()?;
            match word >> TAG_SHIFT {
                _ if kind.is_output() => signals.register_write = true,
                tag::WORD_REGISTER | tag::DOUBLE_REGISTER => signals.register_reads += 1,
                tag::SMALL_NUMBER | tag::LABEL => signals.immediate = true,
                tag::NUMBER => {
                    signals.immediate = true;
                    words.nth(element(word & FIELD)?.words() as usize - 1)?;
                }
                tag::SPACE => signals.space = Some(*Space::ALL.get((word & FIELD) as usize)?),
                _ => {}
            }
        }
        Some(signals)
    }
}

fn element(number: u32) -> Option<Element> {
    Element::ALL.get(number as usize).copied()
}

/// The classic instructions have no operand for their space.
fn implied_space(opcode: Opcode) -> Option<Space> {
    match opcode {
        Opcode::LoadGlobal | Opcode::StoreGlobal | Opcode::CompareSwap => Some(Space::Global),
        Opcode::LoadShared | Opcode::StoreShared => Some(Space::Shared),
        _ => None,
    }
}

impl fmt::Display for ControlSignals {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.effect {
            Effect::Arithmetic => "alu",
            Effect::Move => "move",
            Effect::Store if self.opcode == Opcode::CompareSwap => "mem_read mem_write",
            Effect::Load => "mem_read",
            Effect::Store => "mem_write",
            Effect::Atomic => "atomic mem_read mem_write",
            Effect::Branch => "branch",
            Effect::Jump if matches!(self.opcode, Opcode::Halt | Opcode::Exit) => "halt",
            Effect::Jump => "jump",
            Effect::Call => "call",
            Effect::Barrier => "barrier",
            Effect::Check => "check",
            Effect::Service => "service",
            Effect::Nothing => "none",
        })?;
        if let Some(space) = self.space {
            write!(out, " {}", space.name())?;
        }
        if self.register_reads > 0 {
            write!(out, " reg_read={}", self.register_reads)?;
        }
        if self.immediate {
            out.write_str(" immediate")?;
        }
        if self.register_write {
            out.write_str(" reg_write")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signals(words: &[u32]) -> Option<String> {
        ControlSignals::decode(words).map(|signals| signals.to_string())
    }

    fn first_word(opcode: Opcode, element: Element, operands: u32) -> u32 {
        (opcode as u32) << OPCODE_SHIFT | (element as u32) << TYPE_SHIFT | operands
    }

    #[test]
    fn operands_set_the_register_and_memory_signals() {
        let add = first_word(Opcode::Add, Element::Int32, 3);
        let decoded = signals(&[add, 0, 1, 0x4000_0007]).unwrap();
        assert_eq!(decoded, "alu reg_read=1 immediate reg_write");
        let store = first_word(Opcode::Store, Element::Int32, 4);
        let decoded = signals(&[store, 0x9000_0001, 0, 1, 2]).unwrap();
        assert_eq!(decoded, "mem_write shared reg_read=3");
    }

    #[test]
    fn the_words_of_a_long_number_are_not_taken_for_operands() {
        let add = first_word(Opcode::Add, Element::Float64, 3);
        let number = 0x5000_0000 | Element::Float64 as u32;
        let decoded = signals(&[add, 0x1000_0000, number, 0, 0, number, 0, 0]).unwrap();
        assert_eq!(decoded, "alu immediate reg_write");
    }

    #[test]
    fn words_that_are_no_instruction_give_no_signals() {
        let add = first_word(Opcode::Add, Element::Int32, 3);
        for words in [&[][..], &[0xFF00_0000], &[add, 0, 1]] {
            assert_eq!(signals(words), None);
        }
    }
}
