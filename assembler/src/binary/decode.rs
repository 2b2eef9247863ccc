//! Which [`Program`] do these bytes hold, if any?
//!
//! The header tells a short, damaged or newer file from a good one. The body is still not trusted:
//! a list grows only as its items are read, and each string can be used once, so memory stays in
//! step with the file. Validation has the last word.

use std::str::FromStr;

use tgc_diagnostics::{FileId, Span};

use super::{
    FIELD, FUNCTION_KINDS, HEADER_WORDS, LONG_COUNT, MAGIC, OPCODE_SHIFT, TAG_SHIFT, TYPE_SHIFT,
    sign_extend, tag,
};
use crate::program::{VERSION, embedded_file};
use crate::{
    ArrayDeclaration, ArrayId, ArrayType, BareLaunch, DebugType, DebugTypes, Element, Function,
    FunctionId, Instruction, Label, LabelId, Number, Operand, Parameter, Position, PositionKind,
    Program, Region, Register, Slot, Space, Specification, Type, Variable, Width, validate,
};

/// Why some bytes are not a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    #[error("the file is not a `.tgb` program; `tgc asm` makes one from assembly text")]
    NotBinary,
    #[error(
        "the file is in version {0} of the `.tgb` format, but this tgc reads only up to version {VERSION}; use a newer tgc, or assemble the text again"
    )]
    Newer(u32),
    #[error("the file is cut short: it has {found} bytes, and needs at least {needed}")]
    Truncated { found: u64, needed: u64 },
    #[error("the file is damaged: {0}")]
    Damaged(String),
}

type Decoded<Value> = Result<Value, DecodeError>;

fn damaged(reason: impl Into<String>) -> DecodeError {
    DecodeError::Damaged(reason.into())
}

/// Reads and validates a `.tgb` file.
pub fn decode(bytes: &[u8]) -> Result<Program, DecodeError> {
    let (version, body) = checked_body(bytes)?;
    let mut decoder = Decoder {
        rest: body,
        strings: Vec::new(),
    };
    decoder.strings = decoder.list(|this| this.string_entry().map(Some))?;
    let mut program = Program {
        code: decoder.list(Decoder::instruction)?,
        labels: decoder.list(Decoder::label)?,
        functions: decoder.list(Decoder::function)?,
        arrays: decoder.list(Decoder::array)?,
        bare: decoder.launch()?,
        ..Program::default()
    };
    decoder.debug_information(&mut program)?;
    if version >= 2 && !decoder.rest.is_empty() {
        program.debug_types = decoder.debug_types()?;
    }
    if !decoder.rest.is_empty() {
        return Err(damaged("more words follow its last table"));
    }
    validate(&program).map_err(|mut diagnostics| damaged(diagnostics.swap_remove(0).message))?;
    Ok(program)
}

fn checked_body(bytes: &[u8]) -> Decoded<(u32, &[[u8; 4]])> {
    if bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        return Err(DecodeError::NotBinary);
    }
    let found = bytes.len() as u64;
    let (words, _) = bytes.as_chunks();
    let Some((header, body)) = words.split_first_chunk::<HEADER_WORDS>() else {
        return Err(DecodeError::Truncated {
            found,
            needed: 4 * HEADER_WORDS as u64,
        });
    };
    let [_, version, length, checksum] = header.map(u32::from_le_bytes);
    let needed = 4 * (HEADER_WORDS as u64 + u64::from(length));
    match version {
        0 => Err(damaged("its version is 0")),
        _ if version > VERSION => Err(DecodeError::Newer(version)),
        _ if found < needed => Err(DecodeError::Truncated { found, needed }),
        _ if found > needed => Err(damaged("it is longer than its header says")),
        _ if crc32fast::hash(body.as_flattened()) != checksum => {
            Err(damaged("its checksum does not match its contents"))
        }
        _ => Ok((version, body)),
    }
}

fn choose<Choice: Copy>(number: u32, choices: &[Choice], what: &str) -> Decoded<Choice> {
    let choice = choices.get(number as usize).copied();
    choice.ok_or_else(|| damaged(format!("no {what} has the number {number}")))
}

fn element(number: u32) -> Decoded<Element> {
    choose(number, Element::ALL, "type")
}

fn space(number: u32) -> Decoded<Space> {
    choose(number, Space::ALL, "memory space")
}

struct Decoder<'a> {
    rest: &'a [[u8; 4]],
    /// Each string, until it is used.
    strings: Vec<Option<String>>,
}

impl<'a> Decoder<'a> {
    fn string_entry(&mut self) -> Decoded<String> {
        let length = self.word()? as usize;
        let bytes = &self.words(length.div_ceil(4))?.as_flattened()[..length];
        String::from_utf8(bytes.to_vec()).map_err(|_| damaged("a string is not UTF-8"))
    }

    fn instruction(&mut self) -> Decoded<Instruction> {
        let word = self.word()?;
        let number = (word >> OPCODE_SHIFT) as u8;
        let row = Specification::from_number(number)
            .ok_or_else(|| damaged(format!("no instruction has the opcode {number:#04x}")))?;
        let count = match word & LONG_COUNT {
            LONG_COUNT => self.word()?,
            count => count,
        };
        let operands = self.repeat(count, Self::operand)?;
        let element = element(word >> TYPE_SHIFT & 0xF)?;
        Ok(Instruction::from_row(row, element, operands, None))
    }

    fn operand(&mut self) -> Decoded<Operand> {
        let word = self.word()?;
        let (tag, index) = (word >> TAG_SHIFT, word & FIELD);
        let width = if matches!(tag, tag::DOUBLE_REGISTER | tag::DOUBLE_SLOT) {
            Width::Double
        } else {
            Width::Word
        };
        Ok(match tag {
            tag::WORD_REGISTER | tag::DOUBLE_REGISTER => {
                Operand::Register(Register { width, index })
            }
            tag::WORD_SLOT | tag::DOUBLE_SLOT => Operand::Slot(Slot { width, index }),
            tag::SMALL_NUMBER => Operand::Number(Number::Int32(sign_extend(word))),
            tag::NUMBER => Operand::Number(self.number(element(index)?)?),
            tag::LABEL => Operand::Label(LabelId(index)),
            tag::FUNCTION => Operand::Function(FunctionId(index)),
            tag::ARRAY => Operand::Array(ArrayId(index)),
            tag::SPACE => Operand::Space(space(index)?),
            tag::POSITION => Operand::Position(Position {
                kind: choose(index >> 4, PositionKind::ALL, "position")?,
                axis: index as u8 & 0xF,
            }),
            tag::TEXT => Operand::Text(self.take_string(index)?.into()),
            tag::FORMAT => Operand::Format(self.parse_string(index)?),
            tag::HOST => Operand::Host(self.parse_string(index)?),
            _ => return Err(damaged(format!("no kind of operand has the tag {tag}"))),
        })
    }

    fn number(&mut self, element: Element) -> Decoded<Number> {
        let mut bits = 0;
        for word in 0..element.words() {
            bits |= u64::from(self.word()?) << (32 * word);
        }
        Ok(Number::from_bits(element, bits))
    }

    fn label(&mut self) -> Decoded<Label> {
        Ok(Label {
            name: self.string()?,
            address: self.word()?,
        })
    }

    fn function(&mut self) -> Decoded<Function> {
        Ok(Function {
            name: self.string()?,
            kind: choose(self.word()?, FUNCTION_KINDS, "kind of section")?,
            code: self.word()?..self.word()?,
            parameters: self.list(|this| {
                Ok(Parameter {
                    name: this.string()?,
                    value_type: this.value_type()?,
                })
            })?,
            results: self.list(Self::value_type)?,
            span: self.span()?,
        })
    }

    fn array(&mut self) -> Decoded<ArrayDeclaration> {
        Ok(ArrayDeclaration {
            name: self.string()?,
            space: space(self.word()?)?,
            element: element(self.word()?)?,
            shape: self.list(Self::word)?,
            span: self.span()?,
        })
    }

    fn launch(&mut self) -> Decoded<BareLaunch> {
        Ok(BareLaunch {
            blocks: self.word()?,
            threads: self.word()?,
            registers: Some(self.word()?).filter(|&registers| registers != 0),
            memory_words: self.word()?,
            shared_words: self.word()?,
            data: self
                .list(|this| Ok((this.word()?, this.list(|this| Ok(this.word()? as i32))?)))?,
            regions: self.list(|this| {
                Ok(Region {
                    name: this.string()?,
                    address: this.word()?,
                    shape: this.list(Self::word)?,
                })
            })?,
        })
    }

    fn debug_information(&mut self, program: &mut Program) -> Decoded<()> {
        for file in self.list(|this| Ok(embedded_file(&this.string()?, &this.string()?)))? {
            program.sources.add(file);
        }
        for instruction in &mut program.code {
            instruction.span = self.span()?;
        }
        program.variables = self.list(|this| {
            Ok(Variable {
                name: this.string()?,
                value_type: this.value_type()?,
                code: this.word()?..this.word()?,
                parts: this.list(Self::operand)?,
            })
        })?;
        Ok(())
    }

    fn debug_types(&mut self) -> Decoded<DebugTypes> {
        let parameters = self.list(|this| {
            let parameter = (FunctionId(this.word()?), this.word()? as usize);
            Ok((parameter, this.debug_type()?))
        })?;
        let arrays = self.list(|this| {
            let array = ArrayId(this.word()?);
            Ok((array, (this.debug_type()?, this.list(Self::word)?)))
        })?;
        let variables = self.list(|this| Ok((this.word()? as usize, this.debug_type()?)))?;
        Ok(DebugTypes {
            parameters: parameters.into_iter().collect(),
            arrays: arrays.into_iter().collect(),
            variables: variables.into_iter().collect(),
        })
    }

    fn debug_type(&mut self) -> Decoded<DebugType> {
        self.string()?.parse().map_err(damaged)
    }

    fn value_type(&mut self) -> Decoded<Type> {
        let word = self.word()?;
        let (element, space) = (element(word & 0xFF)?, space(word >> 16)?);
        Ok(match (word >> 8) as u8 {
            0 => Type::Scalar(element),
            dimensions => Type::Array(ArrayType {
                element,
                dimensions,
                space,
            }),
        })
    }

    fn span(&mut self) -> Decoded<Option<Span>> {
        let Some(file) = self.word()?.checked_sub(1) else {
            return Ok(None);
        };
        Ok(Some(Span {
            file: FileId(file),
            start: self.word()?,
            end: self.word()?,
        }))
    }

    fn list<Item>(&mut self, read: impl Fn(&mut Self) -> Decoded<Item>) -> Decoded<Vec<Item>> {
        let count = self.word()?;
        self.repeat(count, read)
    }

    fn repeat<Item>(
        &mut self,
        count: u32,
        read: impl Fn(&mut Self) -> Decoded<Item>,
    ) -> Decoded<Vec<Item>> {
        (0..count).map(|_| read(self)).collect()
    }

    fn string(&mut self) -> Decoded<String> {
        let number = self.word()?;
        self.take_string(number)
    }

    fn take_string(&mut self, number: u32) -> Decoded<String> {
        let string = self.strings.get_mut(number as usize).and_then(Option::take);
        string.ok_or_else(|| damaged(format!("string {number} is missing, or is used twice")))
    }

    fn parse_string<Value: FromStr<Err = String>>(&mut self, number: u32) -> Decoded<Box<Value>> {
        let text = self.take_string(number)?;
        text.parse().map(Box::new).map_err(damaged)
    }

    fn word(&mut self) -> Decoded<u32> {
        Ok(u32::from_le_bytes(self.words(1)?[0]))
    }

    fn words(&mut self, count: usize) -> Decoded<&'a [[u8; 4]]> {
        self.rest
            .split_off(..count)
            .ok_or_else(|| damaged("a table runs past its end"))
    }
}
