//! The typing rules for scalars: in which type does an operation work, and which does it give?
//!
//! Each rule is a pure function of types. Lowering asks here, and never compares types itself.

use tgc_assembler::{Element, Opcode, Specification};

use super::{Constant, Value};

/// The type of a position, a size and a small integer constant.
pub(crate) const INTEGER: Element = Element::Int32;
/// The type of a float constant, and of maths on integers.
pub(crate) const FLOAT: Element = Element::Float64;

/// The scalar types, from narrow to wide.
const WIDENING: [Element; 5] = [
    Element::Bool,
    Element::Int32,
    Element::Int64,
    Element::Float32,
    Element::Float64,
];

/// The scalar that reading an element gives: the narrowest that holds its every value.
pub(crate) fn read(element: Element) -> Element {
    element.read_as()
}

pub(crate) fn widens_to(from: Element, to: Element) -> bool {
    let rank = |element| WIDENING.iter().position(|&it| it == read(element));
    rank(from) <= rank(to)
}

/// The scalar that holds both.
pub(crate) fn wider(a: Element, b: Element) -> Element {
    read(if widens_to(a, b) { b } else { a })
}

/// The type in which scalars meet: the widest of theirs, except that a float constant does not
/// widen a `float32`.
pub(crate) fn common<'a>(scalars: impl IntoIterator<Item = &'a Value>) -> Element {
    let (mut firm, mut has_float_constant) = (Element::Bool, false);
    for scalar in scalars {
        match scalar {
            Value::Constant(Constant::Float(_)) => has_float_constant = true,
            _ => firm = wider(firm, scalar.scalar_type().unwrap_or(Element::Bool)),
        }
    }
    if has_float_constant && !firm.is_float() {
        FLOAT
    } else {
        firm
    }
}

/// A `bool` counts and indexes as an integer.
pub(crate) fn as_number(element: Element) -> Element {
    match element {
        Element::Bool => INTEGER,
        number => number,
    }
}

/// The type of maths such as `sqrt`.
pub(crate) fn as_float(element: Element) -> Element {
    if element.is_float() { element } else { FLOAT }
}

/// The type that `int`, `round`, `floor` and `ceil` give.
pub(crate) fn as_integer(element: Element) -> Element {
    if element.is_float() {
        INTEGER
    } else {
        as_number(element)
    }
}

/// The type in which an opcode works on operands that meet in `common`. `None` if it needs
/// integers and has floats.
pub(crate) fn operands(opcode: Opcode, common: Element) -> Option<Element> {
    let types = opcode.specification().types;
    match opcode {
        _ if common.is_float() => types.contains(&common).then_some(common),
        _ if !types.contains(&INTEGER) => Some(FLOAT),
        Opcode::And | Opcode::Or | Opcode::Xor => Some(common),
        _ if is_comparison(opcode) => Some(common),
        _ => Some(as_number(common)),
    }
}

/// The type in which an intrinsic works: the first of these that its row has, and that holds the
/// operands. One operand that is `written` as a narrow element or cast keeps that width.
pub(crate) fn intrinsic(
    row: &Specification,
    common: Element,
    written: Option<Element>,
) -> Option<Element> {
    let mut choices = written
        .into_iter()
        .chain([as_number(common), Element::Int64, FLOAT]);
    choices.find(|&it| row.types.contains(&it) && widens_to(common, it))
}

/// The type that an opcode gives when it works in `operands`.
pub(crate) fn result(opcode: Opcode, operands: Element) -> Element {
    if is_comparison(opcode) {
        Element::Bool
    } else {
        operands
    }
}

pub(crate) fn is_comparison(opcode: Opcode) -> bool {
    opcode.as_branch().is_some()
}

/// Whether `x.view(to)` is allowed on a `from`.
pub(crate) fn can_view(from: Element, to: Element) -> bool {
    [from, to]
        .iter()
        .all(|it| matches!(it, Element::Int32 | Element::Float32))
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;
    use tgc_assembler::Element::*;

    use super::*;
    use crate::ir::ValueId;

    #[test]
    fn only_a_constant_adapts_to_float32() {
        let held = |element| Value::Scalar(ValueId::new(0), element);
        assert_eq!(common([&held(Float32), &Value::float(0.5)]), Float32);
        assert_eq!(common([&held(Float32), &held(Float64)]), Float64);
        assert_eq!(common([&held(Int64), &Value::float(0.5)]), Float64);
        assert_eq!(common([&held(Int64), &held(Float32)]), Float32);
    }

    #[test]
    fn bools_stay_bools_only_in_logic() {
        assert_eq!(operands(Opcode::Xor, Bool), Some(Bool));
        assert_eq!(operands(Opcode::Add, Bool), Some(Int32));
        assert_eq!(operands(Opcode::Divide, Bool), Some(Float64));
        assert_eq!(operands(Opcode::ShiftLeft, Float32), None);
    }
}
