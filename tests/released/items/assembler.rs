//! The public items of `tgc_assembler`.

use std::ops::Range;
use std::sync::Arc;

use tgc_assembler::*;
use tgc_diagnostics as diagnostics;

use super::any;

#[rustfmt::skip]
fn items() {
    fields!(ControlSignals {
        opcode: Opcode, element: Element, effect: Effect, register_reads: u32,
        register_write: bool, immediate: bool, space: Option<Space>
    });
    implements!(ControlSignals: Copy, Debug, Display, Eq, Send, Sync);
    let _: Option<ControlSignals> = ControlSignals::decode(any::<&[u32]>());

    variants!(DecodeError {
        NotBinary, Newer(u32), Truncated { found: u64, needed: u64 }, Damaged(String)
    });
    implements!(DecodeError: Clone, Eq, Error, Send, Sync);

    exhaustive!(Align { Left, Right, Centre, AfterSign });
    implements!(Align: Copy, Debug, Eq, Hash, Send, Sync);

    let _ = Format { pieces: any::<Vec<Piece>>() };
    implements!(Format: Clone, Debug, Default, Display, Eq, FromStr, Hash, Send, Sync);
    Format::push_text(any::<&mut Format>(), any::<&str>());
    let _: Option<Type> = Format::types(any::<&Format>()).next();

    fields!(FormatSpec {
        fill: Option<char>, align: Option<Align>, sign: Option<Sign>, alternate: bool,
        zero_padded: bool, width: Option<u16>, grouping: Option<char>, precision: Option<u16>,
        kind: Option<char>
    });
    implements!(FormatSpec: Copy, Debug, Default, Display, Eq, FromStr, Hash, Send, Sync);
    let _: Result<(), String> = FormatSpec::check(any::<&FormatSpec>(), any::<Type>());

    exhaustive!(Piece { Text(String), Value(Type, FormatSpec) });
    implements!(Piece: Clone, Debug, Eq, Hash, Send, Sync);

    exhaustive!(Sign { Plus, Space, Minus });
    implements!(Sign: Copy, Debug, Eq, Hash, Send, Sync);

    let _ = HostCall { function: any::<HostFunction>(), parameters: any::<Vec<Type>>(), result: any::<Option<Type>>() };
    implements!(HostCall: Clone, Debug, Display, Eq, FromStr, Hash, Send, Sync);
    let _: Result<(), String> = HostCall::check(any::<&HostCall>());

    exhaustive!(HostFunction {
        Empty, Zeros, Full, Array, Arange, Linspace, Seed, Random, RandomInteger, Copy, Assign,
        Each(Opcode), MatrixMultiply, Sum, Minimum, Maximum, IndexOfMinimum, IndexOfMaximum, Mean,
        All, Any, Sort, CumulativeSum, Transpose, AllClose, ArrayEqual
    });
    implements!(HostFunction: Copy, Debug, Display, Eq, FromStr, Hash, Send, Sync);

    exhaustive!(Number { Int32(i32), Int64(i64), Float32(f32), Float64(f64) });
    implements!(Number: Copy, Debug, Eq, Hash, Send, Sync);
    let _: Number = Number::from_bits(any::<Element>(), any::<u64>());
    let _: u64 = Number::bits(any::<Number>());
    let _: Element = Number::element(any::<Number>());
    let _: Width = Number::width(any::<Number>());
    let _: i64 = Number::as_i64(any::<Number>());
    let _: f64 = Number::as_f64(any::<Number>());
    let _: Number = Number::cast(any::<Number>(), any::<Element>());

    let _ = ArrayDeclaration { name: any::<String>(), space: any::<Space>(), element: any::<Element>(), shape: any::<Vec<u32>>(), span: any::<Option<diagnostics::Span>>() };
    implements!(ArrayDeclaration: Clone, Debug, Eq, Send, Sync);
    let _: &str = ArrayDeclaration::source_name(any::<&ArrayDeclaration>());
    let _: u64 = ArrayDeclaration::words(any::<&ArrayDeclaration>());

    let _ = ArrayId(any::<u32>());
    implements!(ArrayId: Copy, Debug, Hash, Ord, Send, Sync);

    fields!(BareLaunch {
        blocks: u32, threads: u32, registers: Option<u32>, memory_words: u32, shared_words: u32,
        data: Vec<(u32, Vec<i32>)>, regions: Vec<Region>
    });
    implements!(BareLaunch: Clone, Debug, Default, Eq, Send, Sync);

    fields!(Function {
        name: String, kind: FunctionKind, parameters: Vec<Parameter>, results: Vec<Type>,
        code: Range<u32>, span: Option<diagnostics::Span>
    });
    implements!(Function: Clone, Debug, PartialEq, Send, Sync);
    let _: Function = Function::new(any::<String>(), any::<FunctionKind>(), any::<Range<u32>>());
    let _: &str = Function::source_name(any::<&Function>());

    let _ = FunctionId(any::<u32>());
    implements!(FunctionId: Copy, Debug, Hash, Ord, Send, Sync);

    exhaustive!(FunctionKind { Host, Kernel, Function });
    implements!(FunctionKind: Copy, Debug, Eq, Hash, Send, Sync);

    fields!(Instruction {
        opcode: Opcode, element: Element, operands: Vec<Operand>, span: Option<diagnostics::Span>
    });
    implements!(Instruction: Clone, Debug, PartialEq, Send, Sync);
    let _: Instruction = Instruction::new(any::<Opcode>(), any::<Element>(), any::<Vec<Operand>>(), any::<Option<diagnostics::Span>>());

    let _ = Label { name: any::<String>(), address: any::<u32>() };
    implements!(Label: Clone, Debug, Eq, Send, Sync);

    let _ = LabelId(any::<u32>());
    implements!(LabelId: Copy, Debug, Hash, Ord, Send, Sync);

    fields!(Listing { file: diagnostics::FileId, instructions: Vec<diagnostics::Span> });
    implements!(Listing: Clone, Debug, Eq, Send, Sync);

    exhaustive!(Operand {
        Register(Register), Slot(Slot), Number(Number), Label(LabelId), Function(FunctionId),
        Array(ArrayId), Space(Space), Position(Position), Text(Box<str>), Format(Box<Format>),
        Host(Box<HostCall>)
    });
    implements!(Operand: Clone, Debug, PartialEq, Send, Sync);

    let _ = Parameter { name: any::<String>(), value_type: any::<Type>() };
    implements!(Parameter: Clone, Debug, Eq, Send, Sync);

    fields!(Program {
        code: Vec<Instruction>, labels: Vec<Label>, functions: Vec<Function>,
        arrays: Vec<ArrayDeclaration>, bare: BareLaunch, sources: diagnostics::Sources,
        variables: Vec<Variable>, listing: Option<Listing>
    });
    implements!(Program: Clone, Debug, Default, PartialEq, Send, Sync);
    let _: bool = Program::is_bare(any::<&Program>());
    let _: &Function = Program::function(any::<&Program>(), any::<FunctionId>());
    let _: Option<FunctionId> = Program::function_ids(any::<&Program>()).next();
    let _: Option<FunctionId> = Program::function_at(any::<&Program>(), any::<u32>());
    let _: Option<FunctionId> = Program::host(any::<&Program>());
    let _: &ArrayDeclaration = Program::array(any::<&Program>(), any::<ArrayId>());
    let _: &Label = Program::label(any::<&Program>(), any::<LabelId>());
    let _: Option<diagnostics::Span> = Program::span(any::<&Program>(), any::<u32>());

    let _ = Region { name: any::<String>(), address: any::<u32>(), shape: any::<Vec<u32>>() };
    implements!(Region: Clone, Debug, Eq, Send, Sync);

    let _ = Register { width: any::<Width>(), index: any::<u32>() };
    implements!(Register: Copy, Debug, Display, Hash, Ord, Send, Sync);

    let _ = Slot { width: any::<Width>(), index: any::<u32>() };
    implements!(Slot: Copy, Debug, Display, Hash, Ord, Send, Sync);

    let _ = Variable { name: any::<String>(), value_type: any::<Type>(), code: any::<Range<u32>>(), parts: any::<Vec<Operand>>() };
    implements!(Variable: Clone, Debug, PartialEq, Send, Sync);

    exhaustive!(Effect {
        Arithmetic, Move, Load, Store, Atomic, Branch, Jump, Call, Barrier, Check, Service, Nothing
    });
    implements!(Effect: Copy, Debug, Eq, Send, Sync);

    exhaustive!(Opcode {
        Nop, Set, Add, Multiply, LoadGlobal, StoreGlobal, LoadShared, StoreShared, CompareSwap,
        Jump, BranchEqual, BranchNotEqual, Compare, BranchFlagGreater, BranchFlagLess,
        BranchFlagZero, SyncBlock, SyncGrid, Subtract, Divide, FloorDivide, Modulo, Power, Negate,
        Absolute, Minimum, Maximum, AddWrapping, SubtractWrapping, MultiplyWrapping,
        MultiplyAddWrapping, And, Or, Xor, Not, ShiftLeft, ShiftRight, Equal, NotEqual, Less,
        LessEqual, Greater, GreaterEqual, Select, SquareRoot, Exponential, Logarithm, Logarithm2,
        Sine, Cosine, Tangent, HyperbolicTangent, ArcTangent2, Floor, Ceiling, Round, FromInt32,
        FromInt64, FromFloat32, FromFloat64, Load, Store, Address, Spill, Reload, AtomicAdd,
        AtomicSubtract, AtomicMinimum, AtomicMaximum, AtomicAnd, AtomicOr, AtomicXor,
        AtomicExchange, AtomicCompareExchange, Position, SyncCount, SyncAnd, SyncOr, BranchLess,
        BranchLessEqual, BranchGreater, BranchGreaterEqual, Switch, Call, Parameter, Return,
        Result, Halt, Exit, Bound, Assert, Assigned, Print, Launch, Host
    });
    implements!(Opcode: Copy, Debug, Hash, Ord, Send, Sync);
    let _: &[Opcode] = Opcode::ALL;
    let _: &Specification = Opcode::specification(any::<Opcode>());
    let _: Option<Opcode> = Opcode::from_number(any::<u8>());
    let _: &str = Opcode::mnemonic(any::<Opcode>());
    let _: Option<Opcode> = Opcode::from_mnemonic(any::<&str>());
    let _: bool = Opcode::is_comparison(any::<Opcode>());
    let _: Option<Opcode> = Opcode::as_branch(any::<Opcode>());
    let _: Option<Opcode> = Opcode::as_comparison(any::<Opcode>());
    let _: Opcode = Opcode::conversion_from(any::<Element>());

    exhaustive!(OperandKind {
        Output, WordOutput, Input, InputOf(Element), Target, Slot, Count, Function, Array, Space,
        Position, Text, Format, Host, Values, Labels
    });
    implements!(OperandKind: Copy, Debug, Eq, Send, Sync);
    let _: Option<Element> = OperandKind::value_type(any::<OperandKind>(), any::<Element>());
    let _: bool = OperandKind::takes_label(any::<OperandKind>(), any::<Element>());
    let _: bool = OperandKind::is_list(any::<OperandKind>());
    let _: String = OperandKind::description(any::<OperandKind>(), any::<Element>());

    fields!(Specification {
        opcode: Opcode, mnemonic: &str, types: &[Element], operands: &[(&str, OperandKind)],
        effect: Effect, summary: &str, group: &str
    });
    implements!(Specification: Copy, Debug, Send, Sync);
    let _: String = Specification::form(any::<&Specification>());
    let _: Option<(&str, OperandKind)> = Specification::operand(any::<&Specification>(), any::<usize>());
    let _: usize = Specification::fixed_operands(any::<&Specification>());

    fields!(Rejected { sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic> });
    implements!(Rejected: Clone, Debug, Send, Sync);

    let _ = ArrayType { element: any::<Element>(), dimensions: any::<u8>(), space: any::<Space>() };
    implements!(ArrayType: Copy, Debug, Hash, Ord, Send, Sync);

    exhaustive!(Element {
        Bool, Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Float32, Float64
    });
    implements!(Element: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: &[Element] = Element::ALL;
    let _: &str = Element::name(any::<Element>());
    let _: &str = Element::suffix(any::<Element>());
    let _: Option<Element> = Element::from_name(any::<&str>());
    let _: Element = Element::read_as(any::<Element>());
    let _: Width = Element::width(any::<Element>());
    let _: u32 = Element::words(any::<Element>());
    let _: bool = Element::is_float(any::<Element>());

    let _ = Position { kind: any::<PositionKind>(), axis: any::<u8>() };
    implements!(Position: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: [&str; 3] = Position::AXES;
    let _: Option<Position> = Position::from_name(any::<&str>());

    exhaustive!(PositionKind { ThreadIndex, BlockIndex, BlockSize, GridSize });
    implements!(PositionKind: Copy, Debug, Hash, Ord, Send, Sync);
    let _: &[PositionKind] = PositionKind::ALL;
    let _: &str = PositionKind::name(any::<PositionKind>());

    exhaustive!(Space { Global, Shared, Local });
    implements!(Space: Copy, Debug, Hash, Ord, Send, Sync);
    let _: &[Space] = Space::ALL;
    let _: &str = Space::name(any::<Space>());
    let _: Option<Space> = Space::from_name(any::<&str>());

    exhaustive!(Type { Scalar(Element), Array(ArrayType) });
    implements!(Type: Copy, Debug, Display, FromStr, Hash, Ord, Send, Sync);
    let _: Element = Type::element(any::<Type>());
    let _: Option<Element> = Type::parts(any::<Type>()).next();

    exhaustive!(Width { Word, Double });
    implements!(Width: Copy, Debug, Hash, Ord, Send, Sync);

    exhaustive!(arithmetic::Undefined { DivisionByZero, NegativeShift, NegativeExponent });
    implements!(arithmetic::Undefined: Copy, Debug, Eq, Send, Sync);

    let _ = arithmetic::Evaluated { value: any::<Number>(), wrapped: any::<bool>() };
    implements!(arithmetic::Evaluated: Copy, Debug, Eq, Send, Sync);

    fields!(outline::DirectiveForm { name: &str, arguments: &str, summary: &str });
    implements!(outline::DirectiveForm: Debug, Send, Sync);
    let _: Option<outline::Namespace> = outline::DirectiveForm::declares(any::<&outline::DirectiveForm>());
    let _: Option<FunctionKind> = outline::DirectiveForm::section(any::<&outline::DirectiveForm>());

    fields!(outline::Line {
        range: Range<usize>, address: u32, labels: Vec<outline::Term>, head: Option<outline::Term>,
        arguments: Vec<outline::Term>, tail: Option<usize>
    });
    implements!(outline::Line: Clone, Debug, Send, Sync);
    let _: Option<&outline::Term> = outline::Line::terms(any::<&outline::Line>()).next();
    let _: bool = outline::Line::is_instruction(any::<&outline::Line>());
    let _: Option<(Opcode, Element)> = outline::Line::instruction(any::<&outline::Line>());
    let _: Option<&outline::DirectiveForm> = outline::Line::directive(any::<&outline::Line>());

    fields!(outline::Term { range: Range<usize>, role: outline::Role });
    implements!(outline::Term: Clone, Debug, Send, Sync);

    variants!(outline::Role {
        Mnemonic(Opcode, Element), UnknownMnemonic, Directive(&outline::DirectiveForm),
        Register(Register), Slot(Slot), Definition(outline::Namespace), Use(outline::Namespace),
        Other
    });
    implements!(outline::Role: Copy, Debug, Send, Sync);

    variants!(outline::Namespace { Label, Section, Array, Region });
    implements!(outline::Namespace: Copy, Debug, Eq, Hash, Send, Sync);
    let _: bool = outline::Namespace::can_hold(any::<outline::Namespace>(), any::<&str>());

    let _: Result<Program, DecodeError> = decode(any::<&[u8]>());
    let _: Vec<u8> = encode(any::<&Program>());
    let _: Vec<Vec<u32>> = instruction_words(any::<&Program>());
    let _: String = print_listing(any::<&Program>());
    let _: Vec<Range<usize>> = comments(any::<&str>());
    let _: Result<Program, Rejected> = parse(any::<Arc<diagnostics::SourceFile>>());
    let _: String = print(any::<&Program>());
    let _: String = print_instruction(any::<&Program>(), any::<u32>());
    let _: Result<(), Vec<diagnostics::Diagnostic>> = validate(any::<&Program>());
    let _: Result<arithmetic::Evaluated, arithmetic::Undefined> = arithmetic::evaluate(any::<Opcode>(), any::<Element>(), any::<&[Number]>());
    let _: u32 = limits::THREADS_PER_BLOCK;
    let _: u32 = limits::THREADS_PER_LAUNCH;
    let _: u32 = limits::SHARED_WORDS;
    let _: u32 = limits::LOCAL_WORDS;
    let _: u32 = limits::CALL_DEPTH;
    let _: usize = limits::ARRAY_DIMENSIONS;
    let _: u32 = limits::REGISTERS;
    let _: u32 = limits::SLOTS;
    let _: &[outline::DirectiveForm] = outline::DIRECTIVES;
    let _: Vec<outline::Line> = outline::read(any::<&str>());
}
