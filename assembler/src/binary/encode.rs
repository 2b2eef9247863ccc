//! Which bytes stand for this [`Program`]? Programs that print the same encode the same.

use tgc_diagnostics::Span;

use super::{
    FIELD, FUNCTION_KINDS, LONG_COUNT, MAGIC, OPCODE_SHIFT, TAG_SHIFT, TYPE_SHIFT, sign_extend, tag,
};
use crate::{
    BareLaunch, Element, Function, Instruction, Number, Operand, PositionKind, Program, Space,
    Type, Width,
};

/// The bytes of a valid program.
pub fn encode(program: &Program) -> Vec<u8> {
    let mut encoder = Encoder::new(program);
    encoder.list(&program.code, Encoder::instruction);
    encoder.declarations();
    encoder.launch(&program.bare);
    encoder.debug_information();
    if !program.debug_types.is_empty() {
        encoder.debug_types();
    }

    let mut body = to_bytes(&[encoder.strings.len() as u32]);
    for string in &encoder.strings {
        body.extend((string.len() as u32).to_le_bytes());
        body.extend(string.as_bytes());
        body.resize(body.len().next_multiple_of(4), 0);
    }
    body.extend(to_bytes(&encoder.words));
    let header = to_bytes(&[
        program.version(),
        (body.len() / 4) as u32,
        crc32fast::hash(&body),
    ]);
    [&MAGIC[..], &header, &body].concat()
}

/// The words of each instruction of a valid program, as they stand in the file.
pub fn instruction_words(program: &Program) -> Vec<Vec<u32>> {
    let mut encoder = Encoder::new(program);
    let words = |instruction| {
        encoder.instruction(instruction);
        std::mem::take(&mut encoder.words)
    };
    program.code.iter().map(words).collect()
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The number of one of a list of choices.
fn number_of<Choice: PartialEq>(choice: Choice, choices: &[Choice]) -> u32 {
    choices.iter().take_while(|&other| *other != choice).count() as u32
}

struct Encoder<'a> {
    program: &'a Program,
    /// For each label, its number in the file, which lists them by address.
    label_numbers: Vec<u32>,
    strings: Vec<String>,
    words: Vec<u32>,
}

impl<'a> Encoder<'a> {
    fn new(program: &'a Program) -> Self {
        let mut label_numbers = vec![0; program.labels.len()];
        for (number, id) in (0..).zip(program.labels_by_address()) {
            label_numbers[id.0 as usize] = number;
        }
        Self {
            program,
            label_numbers,
            strings: Vec::new(),
            words: Vec::new(),
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let count = instruction.operands.len() as u32;
        let element = number_of(instruction.element, Element::ALL);
        self.word(
            u32::from(instruction.specification().number) << OPCODE_SHIFT
                | element << TYPE_SHIFT
                | count.min(LONG_COUNT),
        );
        if count >= LONG_COUNT {
            self.word(count);
        }
        for operand in &instruction.operands {
            self.operand(operand);
        }
    }

    fn operand(&mut self, operand: &Operand) {
        let (tag, field) = match operand {
            Operand::Register(register) if register.width == Width::Word => {
                (tag::WORD_REGISTER, register.index)
            }
            Operand::Register(register) => (tag::DOUBLE_REGISTER, register.index),
            Operand::Slot(slot) if slot.width == Width::Word => (tag::WORD_SLOT, slot.index),
            Operand::Slot(slot) => (tag::DOUBLE_SLOT, slot.index),
            &Operand::Number(Number::Int32(value)) if sign_extend(value as u32) == value => {
                (tag::SMALL_NUMBER, value as u32 & FIELD)
            }
            Operand::Number(number) => (tag::NUMBER, number_of(number.element(), Element::ALL)),
            Operand::Label(id) => (tag::LABEL, self.label_numbers[id.0 as usize]),
            Operand::Function(id) => (tag::FUNCTION, id.0),
            Operand::Array(id) => (tag::ARRAY, id.0),
            Operand::Space(space) => (tag::SPACE, number_of(*space, Space::ALL)),
            Operand::Position(position) => (
                tag::POSITION,
                number_of(position.kind, PositionKind::ALL) << 4 | u32::from(position.axis),
            ),
            Operand::Text(text) => (tag::TEXT, self.add_string(text)),
            Operand::Format(format) => (tag::FORMAT, self.add_string(format)),
            Operand::Host(call) => (tag::HOST, self.add_string(call)),
        };
        self.word(tag << TAG_SHIFT | field);
        if let (tag::NUMBER, Operand::Number(number)) = (tag, operand) {
            let words = 0..number.element().words();
            self.words
                .extend(words.map(|word| (number.bits() >> (32 * word)) as u32));
        }
    }

    fn declarations(&mut self) {
        let program = self.program;
        self.list(&program.labels_by_address(), |this, &id| {
            this.string(&program.label(id).name);
            this.word(program.label(id).address);
        });
        self.list(&program.functions, Self::function);
        self.list(&program.arrays, |this, array| {
            this.string(&array.name);
            this.words.extend([
                number_of(array.space, Space::ALL),
                number_of(array.element, Element::ALL),
            ]);
            this.list(&array.shape, |this, &size| this.word(size));
            this.span(array.span);
        });
    }

    fn function(&mut self, function: &Function) {
        self.string(&function.name);
        self.words.extend([
            number_of(function.kind, FUNCTION_KINDS),
            function.code.start,
            function.code.end,
        ]);
        self.list(&function.parameters, |this, parameter| {
            this.string(&parameter.name);
            this.value_type(parameter.value_type);
        });
        self.list(&function.results, |this, &result| this.value_type(result));
        self.span(function.span);
    }

    fn launch(&mut self, launch: &BareLaunch) {
        self.words.extend([
            launch.blocks,
            launch.threads,
            launch.registers.unwrap_or(0),
            launch.memory_words,
            launch.shared_words,
        ]);
        self.list(&launch.data, |this, (address, values)| {
            this.word(*address);
            this.list(values, |this, &value| this.word(value as u32));
        });
        self.list(&launch.regions, |this, region| {
            this.string(&region.name);
            this.word(region.address);
            this.list(&region.shape, |this, &size| this.word(size));
        });
    }

    fn debug_information(&mut self) {
        let program = self.program;
        let files: Vec<_> = program.embedded_files().collect();
        self.list(&files, |this, (_, file)| {
            this.string(file.name());
            this.string(file.text());
        });
        for instruction in &program.code {
            self.span(instruction.span);
        }
        self.list(&program.variables, |this, variable| {
            this.string(&variable.name);
            this.value_type(variable.value_type);
            this.words.extend([variable.code.start, variable.code.end]);
            this.list(&variable.parts, Self::operand);
        });
    }

    fn debug_types(&mut self) {
        let types = &self.program.debug_types;
        self.list(
            &Vec::from_iter(&types.parameters),
            |this, &(&(function, position), of)| {
                this.words.extend([function.0, position as u32]);
                this.string(&of.to_string());
            },
        );
        self.list(
            &Vec::from_iter(&types.arrays),
            |this, (array, (of, shape))| {
                this.word(array.0);
                this.string(&of.to_string());
                this.list(shape, |this, &size| this.word(size));
            },
        );
        self.list(
            &Vec::from_iter(&types.variables),
            |this, &(&position, of)| {
                this.word(position as u32);
                this.string(&of.to_string());
            },
        );
    }

    fn value_type(&mut self, value_type: Type) {
        let element = number_of(value_type.element(), Element::ALL);
        self.word(match value_type {
            Type::Scalar(_) => element,
            Type::Array(array) => {
                number_of(array.space, Space::ALL) << 16
                    | u32::from(array.dimensions) << 8
                    | element
            }
        });
    }

    fn span(&mut self, span: Option<Span>) {
        match span.filter(|span| self.program.is_embedded(span.file)) {
            Some(span) => self.words.extend([span.file.0 + 1, span.start, span.end]),
            None => self.word(0),
        }
    }

    fn list<Item>(&mut self, items: &[Item], write: impl Fn(&mut Self, &Item)) {
        self.word(items.len() as u32);
        items.iter().for_each(|item| write(self, item));
    }

    fn string(&mut self, text: &str) {
        let number = self.add_string(text);
        self.word(number);
    }

    fn add_string(&mut self, text: impl ToString) -> u32 {
        self.strings.push(text.to_string());
        self.strings.len() as u32 - 1
    }

    fn word(&mut self, word: u32) {
        self.words.push(word);
    }
}
