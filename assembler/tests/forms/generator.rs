//! Makes programs that are valid by construction, from the instruction table, with awkward names,
//! strings and numbers.

use std::ops::Range;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use tgc_assembler::*;
use tgc_diagnostics::{FileId, SourceFile, Span};

const NAMES: &[&str] = &[
    "x", "größe", "tile.2", "ADD", "D0", "s1", "shared", "host", "nan", "0x1", "->", "t[0]", "\"",
    ".kernel", "@",
];
const STRINGS: &[&str] = &[
    "a",
    " ",
    "\n",
    "\r",
    "\t",
    "\"",
    "\\",
    ";",
    ";.threads 0",
    "\n;.blocks 0",
    "{",
    "}",
    ":",
    ",",
    "@1:1-2",
    "é🙂",
    "\0",
    "\u{feff}",
    "\u{2028}",
];
const BITS: &[u64] = &[
    0,
    1,
    u64::MAX,
    1 << 63,
    1 << 31,
    1 << 27,
    (1 << 27) - 1,
    0xF800_0000,
    0x7F80_0000,
    0x7FC0_0000,
    0x7F80_0001,
    0xFFF0 << 48,
    0x7FF8 << 48,
];
const SPECS: &[&str] = &["", "", "5", "}>9", "\"<+08,.3f", "#x", ";^4", ".2%"];
const HOST_CALLS: &[&str] = &[
    "seed(int64)",
    "random() -> float64",
    "full(bool, int32, int64) -> uint8[:,:]",
    "each.sub(float32[:,:], float64) -> float32[:,:]",
];

/// A seeded source of choices.
pub struct Dice(TestRunner);

impl Dice {
    pub fn new() -> Self {
        Self(TestRunner::deterministic())
    }

    fn roll(&mut self, range: Range<u32>) -> u32 {
        range.new_tree(&mut self.0).unwrap().current()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.roll(0..limit as u32) as usize
    }

    pub fn pick<Item: Clone>(&mut self, items: &[Item]) -> Item {
        items[self.below(items.len())].clone()
    }

    fn some<Item>(
        &mut self,
        counts: Range<u32>,
        mut make: impl FnMut(&mut Self) -> Item,
    ) -> Vec<Item> {
        (0..self.roll(counts)).map(|_| make(self)).collect()
    }

    /// So many different names.
    fn names(&mut self, count: usize) -> Vec<String> {
        let names = NAMES.iter().cycle().skip(self.below(NAMES.len()));
        names.take(count).map(|&name| name.to_owned()).collect()
    }

    fn string(&mut self) -> String {
        self.some(0..8, |dice| dice.pick(STRINGS)).concat()
    }

    fn shape(&mut self) -> Vec<u32> {
        self.some(1..4, |dice| dice.roll(0..9))
    }

    fn value_type(&mut self, spaces: &[Space]) -> Type {
        let (element, space) = (self.pick(Element::ALL), self.pick(spaces));
        match self.pick(&[0, 0, 0, 1, 2, 3]) {
            0 => Type::Scalar(element),
            dimensions => Type::Array(ArrayType {
                element,
                dimensions,
                space,
            }),
        }
    }

    fn register(&mut self, element: Element) -> Operand {
        Operand::Register(Register {
            width: element.width(),
            index: self.roll(0..limits::REGISTERS),
        })
    }

    fn slot(&mut self, element: Element) -> Operand {
        Operand::Slot(Slot {
            width: element.width(),
            index: self.roll(0..limits::SLOTS),
        })
    }

    fn input(&mut self, element: Element) -> Operand {
        let bits = match self.below(3) {
            0 => return self.register(element),
            1 => self.pick(BITS),
            _ => u64::from(self.roll(0..u32::MAX)) << 32 | u64::from(self.roll(0..u32::MAX)),
        };
        Operand::Number(Number::from_bits(element, bits))
    }

    fn values(&mut self, types: impl IntoIterator<Item = Type>) -> Vec<Operand> {
        let value = |part| {
            if self.below(4) == 0 {
                self.slot(part)
            } else {
                self.input(part)
            }
        };
        types.into_iter().flat_map(Type::parts).map(value).collect()
    }

    fn format(&mut self) -> Format {
        let mut format = Format::default();
        for _ in 0..self.below(4) {
            format.push_text(&self.string());
            let (value_type, spec): (_, FormatSpec) = (
                self.value_type(Space::ALL),
                self.pick(SPECS).parse().unwrap(),
            );
            if spec.check(value_type).is_ok() {
                format.pieces.push(Piece::Value(value_type, spec));
            }
        }
        format
    }

    fn span(&mut self, program: &Program) -> Option<Span> {
        let file = FileId(self.roll(0..3));
        let text = program.sources.get(file)?.text();
        let [a, b] = [(); 2].map(|()| text.floor_char_boundary(self.below(text.len() + 1)));
        Some(Span::new(file, a.min(b)..a.max(b)))
    }
}

const SECTION_LENGTH: u32 = 8;
const KINDS: [FunctionKind; 3] = [
    FunctionKind::Function,
    FunctionKind::Host,
    FunctionKind::Kernel,
];

pub fn program(dice: &mut Dice) -> Program {
    let mut program = Program::default();
    for _ in 0..dice.below(3) {
        program
            .sources
            .add(SourceFile::new(dice.string(), &dice.string()));
    }
    let sections = dice.below(KINDS.len() + 1);
    let length = SECTION_LENGTH * sections.max(1) as u32;
    for (name, index) in dice.names(sections).into_iter().zip(0..) {
        program
            .functions
            .push(function(dice, &program, name, index));
    }
    if sections == 0 {
        program.bare = launch(dice);
    }
    // Labels come in no order, as they may from a compiler.
    for name in dice.names(6) {
        program.labels.push(Label {
            name,
            address: dice.roll(0..length + 1),
        });
    }
    for name in dice.names(2) {
        let (space, element) = (
            dice.pick(&[Space::Shared, Space::Local]),
            dice.pick(Element::ALL),
        );
        let (shape, span) = (dice.shape(), dice.span(&program));
        program.arrays.push(ArrayDeclaration {
            name,
            space,
            element,
            shape,
            span,
        });
    }
    for name in dice.names(2) {
        let (value_type, start) = (dice.value_type(Space::ALL), dice.roll(0..length + 1));
        let (code, parts) = (
            start..dice.roll(start..length + 1),
            dice.values([value_type]),
        );
        program.variables.push(Variable {
            name,
            value_type,
            code,
            parts,
        });
    }
    while program.code.len() < length as usize {
        program.code.extend(instruction(dice, &program));
    }
    program
}

fn function(dice: &mut Dice, program: &Program, name: String, index: u32) -> Function {
    let kind = KINDS[index as usize];
    let mut function = Function::new(
        name,
        kind,
        index * SECTION_LENGTH..(index + 1) * SECTION_LENGTH,
    );
    function.span = dice.span(program);
    let (count, spaces) = match kind {
        FunctionKind::Host => (0, Space::ALL),
        FunctionKind::Kernel => (dice.below(4), &[Space::Global][..]),
        FunctionKind::Function => {
            function.results = dice.some(0..3, |dice| dice.value_type(Space::ALL));
            (dice.below(4), Space::ALL)
        }
    };
    for name in dice.names(count) {
        function.parameters.push(Parameter {
            name,
            value_type: dice.value_type(spaces),
        });
    }
    function
}

fn launch(dice: &mut Dice) -> BareLaunch {
    let mut launch = BareLaunch::default();
    [
        launch.blocks,
        launch.threads,
        launch.memory_words,
        launch.shared_words,
    ] = [(); 4].map(|()| dice.roll(1..1000));
    launch.registers = dice.pick(&[None, Some(12)]);
    launch.data = dice.some(0..3, |dice| {
        (
            dice.roll(0..99),
            dice.some(0..4, |dice| dice.pick(BITS) as i32),
        )
    });
    for name in dice.names(2) {
        launch.regions.push(Region {
            name,
            address: dice.roll(0..99),
            shape: dice.shape(),
        });
    }
    launch
}

/// The program's next instruction, unless the opcode that was drawn cannot stand there.
fn instruction(dice: &mut Dice, program: &Program) -> Option<Instruction> {
    let specification = dice.pick(&Specification::all().collect::<Vec<_>>());
    let mut element = dice.pick(specification.types);
    let section = program
        .function_at(program.code.len() as u32)
        .map(|id| program.function(id));
    let count = |number: usize| Operand::Number(Number::Int32(number as i32));
    let integers = |count| std::iter::repeat_n(Type::Scalar(Element::Int32), count);
    let (mut operands, types): (Vec<Operand>, Vec<Type>) = match specification.opcode {
        Opcode::Parameter => {
            let number = dice.below(3);
            element = parameter_types(section?)
                .flat_map(Type::parts)
                .nth(number)?
                .max(Element::Int32);
            (vec![dice.register(element), count(number)], Vec::new())
        }
        Opcode::Return => (
            Vec::new(),
            section
                .filter(|section| section.kind == FunctionKind::Function)?
                .results
                .clone(),
        ),
        opcode @ (Opcode::Call | Opcode::Launch) => {
            let (index, sizes) = if opcode == Opcode::Call {
                (0, 0)
            } else {
                (2, 6)
            };
            let types = integers(sizes).chain(parameter_types(program.functions.get(index)?));
            (
                vec![Operand::Function(FunctionId(index as u32))],
                types.collect(),
            )
        }
        _ if specification.intrinsic == Some(tgc_assembler::Intrinsic::Inside) => (
            vec![
                Operand::Text(dice.string().into()),
                Operand::Text("?, 1:, ?".into()),
            ],
            integers(dice.pick(&[5, 10])).collect(),
        ),
        Opcode::Bound => (
            vec![Operand::Text(dice.string().into()), count(2)],
            integers(dice.pick(&[4, 5])).collect(),
        ),
        _ => {
            let operands = specification
                .operands
                .iter()
                .map(|&(_, kind)| operand(dice, program, section, kind, element));
            let operands = operands.collect::<Option<Vec<_>>>()?.concat();
            let types = match operands.last() {
                Some(Operand::Format(format)) => format.types().collect(),
                Some(Operand::Host(call)) => call.parameters.clone(),
                _ => Vec::new(),
            };
            (operands, types)
        }
    };
    operands.extend(dice.values(types));
    Some(Instruction::from_row(
        specification,
        element,
        operands,
        dice.span(program),
    ))
}

fn parameter_types(function: &Function) -> impl Iterator<Item = Type> {
    function
        .parameters
        .iter()
        .map(|parameter| parameter.value_type)
}

/// What stands at one place of the table's row. Values come later, once their types are known.
fn operand(
    dice: &mut Dice,
    program: &Program,
    section: Option<&Function>,
    kind: OperandKind,
    element: Element,
) -> Option<Vec<Operand>> {
    let element = kind.value_type(element).unwrap_or(element);
    let label = |dice: &mut Dice| {
        let id = LabelId(dice.below(program.labels.len()) as u32);
        let inside = |section: &Function| {
            (section.code.start..=section.code.end).contains(&program.label(id).address)
        };
        section.is_none_or(inside).then_some(Operand::Label(id))
    };
    Some(vec![match kind {
        OperandKind::Output | OperandKind::WordOutput => dice.register(element),
        OperandKind::Input | OperandKind::InputOf(_)
            if element == Element::Int32 && dice.below(6) == 0 =>
        {
            label(dice)?
        }
        OperandKind::Input | OperandKind::InputOf(_) => dice.input(element),
        OperandKind::Target => label(dice).unwrap_or_else(|| dice.register(element)),
        OperandKind::Slot => dice.slot(element),
        OperandKind::Count => Operand::Number(Number::Int32(dice.below(9) as i32)),
        OperandKind::Array => Operand::Array(ArrayId(dice.below(program.arrays.len()) as u32)),
        OperandKind::Space => Operand::Space(dice.pick(Space::ALL)),
        OperandKind::Position => Operand::Position(Position {
            kind: dice.pick(PositionKind::ALL),
            axis: dice.below(3) as u8,
        }),
        OperandKind::Text => Operand::Text(dice.string().into()),
        OperandKind::Format => Operand::Format(Box::new(dice.format())),
        OperandKind::Host => Operand::Host(Box::new(dice.pick(HOST_CALLS).parse().unwrap())),
        OperandKind::Labels => return Some(dice.some(0..6, label).into_iter().flatten().collect()),
        OperandKind::Values => return Some(Vec::new()),
        OperandKind::Function => return None,
    }])
}
