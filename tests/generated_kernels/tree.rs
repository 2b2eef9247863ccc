//! The syntax tree of a generated program. Every expression carries its type.

/// The scalar types come last, in the order in which they widen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Uint8,
    Int16,
    Uint32,
    Bool,
    Int32,
    Int64,
    Float32,
    Float64,
}

impl Type {
    pub const SCALARS: [Self; 5] = [
        Self::Bool,
        Self::Int32,
        Self::Int64,
        Self::Float32,
        Self::Float64,
    ];

    pub fn read_as(self) -> Self {
        match self {
            Self::Uint8 | Self::Int16 => Self::Int32,
            Self::Uint32 => Self::Int64,
            scalar => scalar,
        }
    }

    pub fn is_float(self) -> bool {
        self >= Self::Float32
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Integer(i64),
    Float(f64),
}

/// Indices into the lists of a [`Program`].
pub type VariableId = usize;
pub type ArrayId = usize;
pub type FunctionId = usize;

/// One kernel, the functions it calls, and host code that launches it and prints what it wrote.
#[derive(Default)]
pub struct Program {
    pub variables: Vec<Variable>,
    pub arrays: Vec<Array>,
    pub functions: Vec<Function>,
    /// Host code that fills the global arrays, which start as zeros.
    pub setup: Vec<Statement>,
    pub blocks: [i64; 3],
    pub threads: [i64; 3],
    /// The kernel's scalar parameters. It takes every global array too.
    pub arguments: Vec<(VariableId, Expression)>,
    pub kernel: Kernel,
}

/// A barrier follows `first` and each of `phases`, which run `rounds` times over.
#[derive(Default)]
pub struct Kernel {
    pub arrays: Vec<ArrayId>,
    pub first: Vec<Statement>,
    pub rounds: u32,
    pub phases: Vec<Vec<Statement>>,
    pub last: Vec<Statement>,
}

pub struct Variable {
    pub name: String,
    pub of: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Global, and only read by the kernel. Every function takes these arrays as parameters.
    Input,
    /// Global, and printed after the launch.
    Output,
    Shared,
    Local,
}

pub struct Array {
    pub name: String,
    pub space: Space,
    pub element: Type,
    pub shape: Vec<i64>,
}

#[derive(Default)]
pub struct Function {
    pub parameters: Vec<VariableId>,
    pub results: Vec<Type>,
    pub arrays: Vec<ArrayId>,
    pub body: Vec<Statement>,
}

pub enum Statement {
    /// One variable, or a tuple of them. A value that is narrower than its variable is widened.
    Assign(Vec<VariableId>, Vec<Expression>),
    Unpack(Vec<VariableId>, Call),
    Update(VariableId, Operator, Expression),
    Store(Place, Option<Operator>, Expression),
    Evaluate(Expression),
    /// The `if` and each `elif`, then the `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    /// The subject, each `case`, then `case _`.
    Match(Expression, Vec<(Vec<i64>, Vec<Statement>)>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    For(VariableId, Box<[Expression; 3]>, Vec<Statement>),
    Break,
    Continue,
    Return(Vec<Expression>),
}

#[derive(Clone)]
pub struct Expression {
    pub of: Type,
    pub kind: Box<Kind>,
}

#[derive(Clone)]
pub enum Kind {
    Literal(Value),
    Variable(VariableId),
    Position(Position, usize),
    /// The size of an array's dimension.
    Size(ArrayId, usize),
    Load(Place),
    Atomic(Atomic, Place, Vec<Expression>),
    Call(Call),
    Unary(Unary, Expression),
    Binary(Operator, Expression, Expression),
    Compare(Expression, Vec<(Comparison, Expression)>),
    /// The condition comes first.
    Conditional([Expression; 3]),
}

#[derive(Clone)]
pub struct Place {
    pub array: ArrayId,
    pub indices: Vec<Expression>,
}

#[derive(Clone)]
pub struct Call {
    pub function: FunctionId,
    pub arguments: Vec<Expression>,
}

#[derive(Clone, Copy)]
pub enum Position {
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
    /// `grid(1)`, which has only the first axis.
    Grid,
}

#[derive(Clone, Copy)]
pub enum Unary {
    Cast,
    Negate,
    Invert,
    Not,
    Absolute,
    SquareRoot,
    Floor,
    Round,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Minimum,
    Maximum,
    And,
    Or,
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

#[derive(Clone, Copy)]
pub enum Atomic {
    Combine(Operator),
    Exchange,
    CompareAndSwap,
}

impl Expression {
    pub fn new(of: Type, kind: Kind) -> Self {
        let kind = Box::new(kind);
        Self { of, kind }
    }

    /// `self operator right`, in the wider of their types.
    pub fn with(self, operator: Operator, right: impl Into<Self>) -> Self {
        let right = right.into();
        Self::new(self.of.max(right.of), Kind::Binary(operator, self, right))
    }

    pub fn compare(self, comparison: Comparison, right: impl Into<Self>) -> Self {
        Self::new(
            Type::Bool,
            Kind::Compare(self, vec![(comparison, right.into())]),
        )
    }

    pub fn cast(self, to: Type) -> Self {
        match self.of == to {
            true => self,
            false => Self::new(to, Kind::Unary(Unary::Cast, self)),
        }
    }
}

impl From<i64> for Expression {
    fn from(value: i64) -> Self {
        let of = i32::try_from(value).map_or(Type::Int64, |_| Type::Int32);
        Self::new(of, Kind::Literal(Value::Integer(value)))
    }
}

impl Program {
    pub fn arrays_in(&self, spaces: &[Space]) -> impl Iterator<Item = (ArrayId, &Array)> {
        let arrays = self.arrays.iter().enumerate();
        arrays.filter(|(_, array)| spaces.contains(&array.space))
    }
}
