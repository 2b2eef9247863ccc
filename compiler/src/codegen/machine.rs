//! The machine IR: real instructions on virtual registers, still in SSA form.
//!
//! An array has become its address and its sizes, and a constant has become an operand.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use tgc_assembler::{self as assembler, Element, Number, OperandKind, Specification, Type};
use tgc_diagnostics::Span;

use crate::ir::{BlockId, Cfg, VariableId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Virtual(u32);
entity_impl!(Virtual, "virtual");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Virtual(Virtual),
    Number(Number),
}

/// The machine values that carry one value of the IR.
pub(super) type Parts = SmallVec<[Value; 2]>;

#[derive(Default)]
pub(super) struct Function {
    pub blocks: PrimaryMap<BlockId, Block>,
    /// Keeps the promises of the IR's layout, and has no unreachable block.
    pub layout: Vec<BlockId>,
    /// Each is `int32`, `int64`, `float32` or `float64`.
    pub virtuals: PrimaryMap<Virtual, Element>,
}

#[derive(Default)]
pub(super) struct Block {
    pub label: String,
    pub parameters: Vec<Virtual>,
    pub steps: Vec<VirtualStep>,
    /// With two or more, the last step is a branch that still lacks its targets. Those are all the
    /// edges but the last, which is taken if it does not branch.
    pub edges: Vec<Edge>,
    /// For the jumps and copies at its end.
    pub span: Option<Span>,
}

#[derive(Clone)]
pub(super) struct Edge {
    pub target: BlockId,
    pub arguments: Vec<Value>,
}

/// An instruction on virtual registers, or debug information between two.
pub(super) enum VirtualStep {
    Run(Instruction),
    Bind(Binding<Value>),
}

/// From here on, a source variable is in these places.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Binding<Part> {
    pub variable: VariableId,
    /// `None` if its value is nowhere.
    pub value: Option<(Type, SmallVec<[Part; 2]>)>,
}

pub(super) struct Instruction {
    pub row: &'static Specification,
    pub element: Element,
    pub output: Option<Virtual>,
    /// Those after the output.
    pub operands: Vec<Operand>,
    pub span: Option<Span>,
    /// It does nothing but write its output.
    pub pure: bool,
}

pub(super) enum Operand {
    Value(Value),
    /// One that allocation leaves alone, such as a memory space or a format.
    Fixed(assembler::Operand),
}

impl Function {
    pub fn cfg(&self) -> Cfg {
        Cfg::new(&self.layout, |block| {
            self.blocks[block].edges.iter().map(|edge| edge.target)
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = &VirtualStep> {
        self.layout
            .iter()
            .flat_map(|&block| &self.blocks[block].steps)
    }

    /// Each parameter of an edge's target, with the argument that it gets.
    pub fn copies<'a>(&'a self, edge: &'a Edge) -> impl Iterator<Item = (Virtual, Value)> + 'a {
        let parameters = self.blocks[edge.target].parameters.iter().copied();
        parameters.zip(edge.arguments.iter().copied())
    }
}

impl Value {
    pub fn int32(value: i32) -> Self {
        Self::Number(Number::Int32(value))
    }

    pub fn zero(element: Element) -> Self {
        Self::Number(Number::from_bits(element, 0))
    }

    pub fn as_virtual(self) -> Option<Virtual> {
        match self {
            Self::Virtual(register) => Some(register),
            Self::Number(_) => None,
        }
    }
}

impl Binding<Value> {
    pub fn virtuals(&self) -> impl Iterator<Item = Virtual> {
        let parts = self.value.iter().flat_map(|(_, parts)| parts);
        parts.filter_map(|part| part.as_virtual())
    }
}

impl Instruction {
    /// Each virtual register that it reads, with its index among the operands.
    pub fn inputs(&self) -> impl Iterator<Item = (usize, Virtual)> {
        self.operands
            .iter()
            .enumerate()
            .filter_map(|(index, operand)| match operand {
                Operand::Value(value) => Some((index, value.as_virtual()?)),
                Operand::Fixed(_) => None,
            })
    }

    /// An operand in a list, such as an argument of a call, may be a spill slot.
    pub fn accepts_slot(&self, index: usize) -> bool {
        match self.row.operands {
            [before @ .., (_, OperandKind::Values)] => index >= before.len(),
            _ => false,
        }
    }
}
