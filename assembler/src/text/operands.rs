//! What does one instruction's line say?
//!
//! The table tells what kind of operand comes next, and only then is its word given a meaning. So
//! `shared` is a space in one place and may be a label in another, and no name is reserved.

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Code, Diagnostic, Span, nearest};

use super::cursor::{Cursor, Read, Word, error_at};
use super::literal::{read_number, read_string};
use crate::validate::{check_type, form_help, wrong_count};
use crate::{
    ArrayId, Element, FunctionId, Instruction, LabelId, Operand, OperandKind, Position,
    PositionKind, Program, Register, Slot, Space, Specification, Width,
};

/// Reads the instruction and its `@` place. Fills `spans` with its span, then each operand's.
pub(super) fn read_instruction<'a>(
    cursor: &mut Cursor<'a>,
    names: &Names,
    spans: &mut Vec<Span>,
) -> Read<(Instruction, Option<Word<'a>>)> {
    let start = *cursor;
    cursor.word_if(|_| true);
    let mnemonic = cursor.since(start);
    let (specification, element) = read_mnemonic(mnemonic)?;
    let words = take_operands(cursor, specification);
    spans.push(cursor.since(start).span);
    spans.extend(words.iter().map(|word| word.span));
    let place = cursor.place();
    let operands = read_operands(specification, element, &words, names, spans[0])
        .and_then(|operands| cursor.end().map(|()| operands));
    let operands = operands.map_err(|mut error| {
        error.help.get_or_insert_with(|| form_help(specification));
        error
    })?;
    let instruction = Instruction::from_row(specification, element, operands, None);
    Ok((instruction, place))
}

pub(super) fn read_mnemonic(word: Word) -> Read<(&'static Specification, Element)> {
    let (mnemonic, suffix) = word.text.split_once('.').unwrap_or((word.text, "I32"));
    let row = Specification::from_mnemonic(mnemonic).ok_or_else(|| {
        let mnemonics = Specification::all().map(|row| row.mnemonic);
        let mut error = unknown(word, "an instruction", mnemonic, mnemonics);
        error
            .help
            .get_or_insert_with(|| "a label ends with `:`, and a comment starts with `;`".into());
        error
    })?;
    let is_meant = |element: &&Element| element.suffix().eq_ignore_ascii_case(suffix);
    let Some(&element) = Element::ALL.iter().find(is_meant) else {
        let suffixes: Vec<_> = Element::ALL.iter().map(|known| known.suffix()).collect();
        let error = word.error(Code::UnknownName, "has an unknown type after its dot");
        return Err(Box::new(
            error.help(format!("the types are {}", suffixes.join(", "))),
        ));
    };
    check_type(row, element, Some(word.span))?;
    Ok((row, element))
}

pub(super) fn take_operands<'a>(
    cursor: &mut Cursor<'a>,
    specification: &Specification,
) -> Vec<Word<'a>> {
    let take = |index| match specification.operand(index) {
        Some((_, OperandKind::Text | OperandKind::Format | OperandKind::Host)) => cursor.string(),
        _ => cursor.word(),
    };
    (0..).map_while(take).collect()
}

fn read_operands(
    specification: &Specification,
    element: Element,
    words: &[Word],
    names: &Names,
    whole: Span,
) -> Read<Vec<Operand>> {
    if let Some(message) = wrong_count(specification, words.len()) {
        return Err(error_at(Code::TypeMismatch, whole, message));
    }
    let kinds = (0..).map_while(|index| specification.operand(index));
    words
        .iter()
        .zip(kinds)
        .map(|(&word, (_, kind))| read_operand(word, kind, element, names))
        .collect()
}

fn read_operand(word: Word, kind: OperandKind, element: Element, names: &Names) -> Read<Operand> {
    let malformed = |message| error_at(Code::Syntax, word.span, message);
    Ok(match kind {
        OperandKind::Text => Operand::Text(read_string(word)?.into()),
        OperandKind::Format => {
            Operand::Format(Box::new(read_string(word)?.parse().map_err(malformed)?))
        }
        OperandKind::Host => {
            Operand::Host(Box::new(read_string(word)?.parse().map_err(malformed)?))
        }
        OperandKind::Function => {
            let index = names.functions.find(word, "a section of this file")?;
            Operand::Function(FunctionId(index))
        }
        OperandKind::Array => {
            let what = "a declared shared or local array";
            Operand::Array(ArrayId(names.arrays.find(word, what)?))
        }
        OperandKind::Labels => {
            Operand::Label(LabelId(names.labels.find(word, "a label of this file")?))
        }
        OperandKind::Space => Operand::Space(Space::from_name(word.text).ok_or_else(|| {
            let spaces = Space::ALL.iter().map(|space| space.name());
            unknown(word, &kind.description(element), word.text, spaces)
        })?),
        OperandKind::Position => Operand::Position(read_position(word)?),
        _ if kind.takes_label(element) => read_word_input(word, &names.labels)?,
        _ => read_value(word, kind.value_type(element)).unwrap_or_else(|| {
            let wanted = match kind {
                OperandKind::Values => "a register, a spill slot or a number".into(),
                _ => kind.description(element),
            };
            Err(word.error(Code::TypeMismatch, &format!("is not {wanted}")))
        })?,
    })
}

/// A defined label wins over all that TinyGPU does not know, such as `d0`, `s1` and `0x10`.
fn read_word_input(word: Word, labels: &Namespace) -> Read<Operand> {
    if let Some(&index) = labels.0.get(word.text)
        && reads_as_label(word.text)
    {
        return Ok(Operand::Label(LabelId(index)));
    }
    read_value(word, Some(Element::Int32)).unwrap_or_else(|| {
        let unsigned = word.text.trim_start_matches('-');
        if unsigned.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(word.syntax_error("is not a number"));
        }
        Err(labels.missing(word, "a register, a number or a label of this file"))
    })
}

/// Whether an operand can name a label that is called this. `R` registers and decimal numbers
/// come first, as they do in TinyGPU.
pub(crate) fn reads_as_label(name: &str) -> bool {
    !is_decimal(name.strip_prefix(['R', 'r', '-']).unwrap_or(name))
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

/// A register, spill slot or number; validation tells whether it is the right one for its place.
pub(super) fn read_value(word: Word, wanted: Option<Element>) -> Option<Read<Operand>> {
    match read_register_or_slot(word.text) {
        Some(operand) => Some(Ok(operand)),
        None => Some(read_number(word, wanted)?.map(Operand::Number)),
    }
}

pub(super) fn read_register_or_slot(text: &str) -> Option<Operand> {
    let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    // An index too big to hold is past the limit, like any other big one.
    let index: u32 = is_decimal(digits).then(|| digits.parse().unwrap_or(u32::MAX))?;
    let width = if letters.ends_with(['D', 'd']) {
        Width::Double
    } else {
        Width::Word
    };
    match letters.to_ascii_uppercase().as_str() {
        "R" | "D" => {
            let index = index.min(Register::FIRST_VIRTUAL - 1);
            Some(Operand::Register(Register { width, index }))
        }
        "V" | "VD" => Some(Operand::Register(Register::new_virtual(width, index))),
        "S" | "SD" => Some(Operand::Slot(Slot { width, index })),
        _ => None,
    }
}

fn read_position(word: Word) -> Read<Position> {
    Position::from_name(word.text).ok_or_else(|| {
        let axes = |&kind| {
            (0..Position::AXES.len() as u8).map(move |axis| Position { kind, axis }.to_string())
        };
        let positions: Vec<String> = PositionKind::ALL.iter().flat_map(axes).collect();
        let what = OperandKind::Position.description(Element::Int32);
        unknown(word, &what, word.text, positions.iter().map(String::as_str))
    })
}

/// An error for a word that is not `what` it should be, suggesting the candidate nearest to `name`,
/// with which the word starts.
pub(super) fn unknown<'a>(
    word: Word,
    what: &str,
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Box<Diagnostic> {
    let error = word.error(Code::UnknownName, &format!("is not {what}"));
    let end = word.span.start + name.len() as u32;
    Box::new(error.suggest(Span { end, ..word.span }, nearest(name, candidates)))
}

/// What the file declares. Each kind of thing has names of its own.
pub(super) struct Names<'a> {
    labels: Namespace<'a>,
    functions: Namespace<'a>,
    arrays: Namespace<'a>,
}

impl<'a> Names<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            labels: Namespace::new(program.labels.iter().map(|label| &label.name)),
            functions: Namespace::new(program.functions.iter().map(|function| &function.name)),
            arrays: Namespace::new(program.arrays.iter().map(|array| &array.name)),
        }
    }
}

struct Namespace<'a>(FxHashMap<&'a str, u32>);

impl<'a> Namespace<'a> {
    fn new(names: impl Iterator<Item = &'a String>) -> Self {
        Self(names.map(String::as_str).zip(0..).collect())
    }

    fn find(&self, word: Word, what: &str) -> Read<u32> {
        self.0
            .get(word.text)
            .copied()
            .ok_or_else(|| self.missing(word, what))
    }

    fn missing(&self, word: Word, what: &str) -> Box<Diagnostic> {
        unknown(word, what, word.text, self.0.keys().copied())
    }
}
