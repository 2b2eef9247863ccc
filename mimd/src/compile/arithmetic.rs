//! Which stack instructions compute each arithmetic opcode and conversion?
//!
//! Most have one of their own. The rest are built from others, keeping what `nan` and `-0.0` do.
//! Operands are constants or variables here, so they can be repeated and reordered.

use tgc_assembler::{Element, Opcode};
use tgc_diagnostics::Span;

use super::trees::{Action, Tree};
use crate::instructions::Op;

fn apply<const N: usize>(op: Op, operands: [Tree; N]) -> Tree {
    Tree::Pure(op, operands.into())
}

fn choose(condition: Tree, then: Tree, otherwise: Tree) -> Tree {
    Tree::Choice(vec![condition, then, otherwise])
}

fn is_zero(value: Tree) -> Tree {
    apply(Op::Eq, [value, Tree::Integer(0)])
}

fn flip_sign(float: Tree) -> Tree {
    apply(Op::Xor, [float, Tree::Integer(i32::MIN)])
}

pub(super) fn equal(left: Tree, right: Tree) -> Tree {
    apply(Op::Eq, [left, right])
}

/// A sum for an address, with no instruction where both sides are known.
pub(super) fn add(left: Tree, right: Tree) -> Tree {
    match (left, right) {
        (Tree::Integer(0), other) | (other, Tree::Integer(0)) => other,
        (Tree::Integer(left), Tree::Integer(right)) => Tree::Integer(left.wrapping_add(right)),
        (Tree::Address(word), Tree::Integer(offset @ 0..=0xFFFF)) => {
            Tree::Address(word + offset as u32)
        }
        (left, right) => apply(Op::Add, [left, right]),
    }
}

/// A negative index counts from the end.
pub(super) fn wrap_index(index: Tree, size: Tree) -> Tree {
    let is_negative = apply(Op::Lt, [index.clone(), Tree::Integer(0)]);
    add(index, multiply(is_negative, size))
}

pub(super) fn multiply(left: Tree, right: Tree) -> Tree {
    match (left, right) {
        (Tree::Integer(1), other) | (other, Tree::Integer(1)) => other,
        (Tree::Integer(left), Tree::Integer(right)) => Tree::Integer(left.wrapping_mul(right)),
        (left, right) => apply(Op::Mul, [left, right]),
    }
}

/// `inputs` is the type of the last operand. Gives `None` for an opcode that a PE lacks.
pub(super) fn compute(
    opcode: Opcode,
    inputs: Element,
    operands: Vec<Tree>,
    span: Option<Span>,
) -> Option<Tree> {
    match (opcode, operands.as_slice()) {
        (Opcode::Set, [value]) => Some(value.clone()),
        (Opcode::Select, _) => Some(Tree::Choice(operands)),
        // As `not`, which a jump can take over.
        (Opcode::Xor, [value, Tree::Integer(1)]) if inputs == Element::Bool => {
            Some(is_zero(value.clone()))
        }
        _ if inputs.is_float() => on_floats(opcode, operands),
        _ => on_integers(opcode, operands, span),
    }
}

fn on_integers(opcode: Opcode, operands: Vec<Tree>, span: Option<Span>) -> Option<Tree> {
    use Opcode::*;
    let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).cloned().unwrap_or(Tree::Integer(0)));
    let op = match opcode {
        Add | AddWrapping => Op::Add,
        Subtract | SubtractWrapping => Op::Sub,
        Multiply | MultiplyWrapping => Op::Mul,
        FloorDivide => Op::Div,
        Modulo => Op::Mod,
        Power => Op::Pow,
        Negate => Op::Neg,
        And => Op::And,
        Or => Op::Or,
        Xor => Op::Xor,
        ShiftLeft => Op::Shl,
        ShiftRight => Op::Shr,
        Equal => Op::Eq,
        NotEqual => Op::Ne,
        Less => Op::Lt,
        LessEqual => Op::Le,
        Greater => Op::Gt,
        GreaterEqual => Op::Ge,
        MultiplyAddWrapping => return Some(add(multiply(a, b), c)),
        Not => return Some(apply(Op::Xor, [a, Tree::Integer(-1)])),
        Minimum => return Some(choose(apply(Op::Lt, [b.clone(), a.clone()]), b, a)),
        Maximum => return Some(choose(apply(Op::Gt, [b.clone(), a.clone()]), b, a)),
        Absolute => {
            let is_negative = apply(Op::Lt, [a.clone(), Tree::Integer(0)]);
            return Some(choose(is_negative, apply(Op::Neg, [a.clone()]), a));
        }
        _ => return None,
    };
    let may_stop = matches!(op, Op::Div | Op::Mod | Op::Pow | Op::Shl | Op::Shr)
        && !matches!(b, Tree::Integer(1..));
    Some(if may_stop {
        Tree::Ordered(Action::Plain(op), operands, span)
    } else {
        Tree::Pure(op, operands)
    })
}

fn on_floats(opcode: Opcode, operands: Vec<Tree>) -> Option<Tree> {
    use Opcode::*;
    let [a, b] = [0, 1].map(|index| operands.get(index).cloned().unwrap_or(Tree::Integer(0)));
    let op = match opcode {
        Add => Op::FAdd,
        Subtract => Op::FSub,
        Multiply => Op::FMul,
        Divide => Op::FDiv,
        FloorDivide => Op::FFloorDiv,
        Modulo => Op::FMod,
        Power => Op::FPow,
        Equal => Op::FEq,
        Less => Op::FLt,
        LessEqual => Op::FLe,
        Floor => Op::FFloor,
        Round => Op::FRound,
        SquareRoot => Op::FSqrt,
        Exponential => Op::FExp,
        Logarithm => Op::FLog,
        Logarithm2 => Op::FLog2,
        Sine => Op::FSin,
        Cosine => Op::FCos,
        Tangent => Op::FTan,
        HyperbolicTangent => Op::FTanh,
        ArcTangent2 => Op::FAtan2,
        NotEqual => return Some(is_zero(apply(Op::FEq, [a, b]))),
        Greater => return Some(apply(Op::FLt, [b, a])),
        GreaterEqual => return Some(apply(Op::FLe, [b, a])),
        Negate => return Some(flip_sign(a)),
        Absolute => return Some(apply(Op::And, [a, Tree::Integer(i32::MAX)])),
        Ceiling => return Some(flip_sign(apply(Op::FFloor, [flip_sign(a)]))),
        Minimum => return Some(choose(apply(Op::FLt, [b.clone(), a.clone()]), b, a)),
        Maximum => return Some(choose(apply(Op::FLt, [a.clone(), b.clone()]), b, a)),
        _ => return None,
    };
    Some(Tree::Pure(op, operands))
}

/// A C cast. A narrow integer still fills a word, so it is cut and extended again.
pub(super) fn convert(value: Tree, from: Element, to: Element) -> Tree {
    let with = |op, value, number| apply(op, [value, Tree::Integer(number)]);
    match to {
        _ if from == to || from.is_float() && to.is_float() => value,
        Element::Bool if from.is_float() => is_zero(apply(Op::FEq, [value, Tree::Float(0.0)])),
        Element::Bool => with(Op::Ne, value, 0),
        _ if to.is_float() => apply(Op::IToF, [value]),
        _ if from.is_float() => convert(apply(Op::FToI, [value]), Element::Int32, to),
        Element::Uint8 => with(Op::And, value, 0xFF),
        Element::Uint16 => with(Op::And, value, 0xFFFF),
        Element::Int8 => with(Op::Shr, with(Op::Shl, value, 24), 24),
        Element::Int16 => with(Op::Shr, with(Op::Shl, value, 16), 16),
        _ => value,
    }
}
