//! The typing rules for whole arrays, which are NumPy's: which elements does a result have?

use tgc_assembler::{ArrayType, Element, HostFunction, Opcode, Space, Type};

use super::{Constant, Value, rules};

pub(crate) fn array(element: Element, dimensions: usize) -> Type {
    Type::Array(ArrayType {
        element,
        dimensions: dimensions as u8,
        space: Space::Global,
    })
}

/// The elements of an array that is made of these scalars, with no `dtype`.
pub(crate) fn default_element(scalars: &[Value]) -> Element {
    let types = scalars.iter().filter_map(Value::scalar_type);
    match types.reduce(rules::wider) {
        Some(Element::Int32) => Element::Int64,
        widest => widest.unwrap_or(Element::Float64),
    }
}

/// The elements of `arange` over these scalars.
pub(crate) fn range_element(scalars: &[Value]) -> Element {
    if default_element(scalars).is_float() {
        Element::Float64
    } else {
        Element::Int64
    }
}

/// What a reduction, or another function of one array, gives.
pub(crate) fn applied(function: HostFunction, to: ArrayType) -> Type {
    let total = if to.element.is_float() {
        to.element
    } else {
        Element::Int64
    };
    match function {
        HostFunction::Sum => Type::Scalar(total),
        HostFunction::Mean => Type::Scalar(rules::as_float(to.element)),
        HostFunction::CumulativeSum => array(total, 1),
        HostFunction::Minimum | HostFunction::Maximum => Type::Scalar(rules::read(to.element)),
        HostFunction::IndexOfMinimum | HostFunction::IndexOfMaximum => Type::Scalar(rules::INTEGER),
        HostFunction::All | HostFunction::Any => Type::Scalar(Element::Bool),
        _ => Type::Array(to),
    }
}

/// What `left @ right` gives, unless one has more than two dimensions.
pub(crate) fn product(left: ArrayType, right: ArrayType) -> Option<Type> {
    let element = rules::as_number(promote(left.element, right.element));
    match [left, right].map(|it| usize::from(it.dimensions)) {
        [1, 1] => Some(Type::Scalar(rules::read(element))),
        [a @ ..=2, b @ ..=2] => Some(array(element, a + b - 2)),
        _ => None,
    }
}

/// The element in which arrays and scalars meet. An array keeps its own beside a scalar that is
/// of its sort, integer or float, and fits it.
pub(crate) fn common(operands: &[&Value]) -> Element {
    let arrays = operands.iter().filter_map(|it| it.array_type());
    let element = arrays.map(|it| it.element).fold(Element::Bool, promote);
    let scalar = operands.iter().find_map(|it| Some((it, it.scalar_type()?)));
    let Some((scalar, of_scalar)) = scalar else {
        return element;
    };
    let fits = match scalar {
        _ if element.is_float() => true,
        Value::Constant(constant @ Constant::Integer(_)) if element != Element::Bool => {
            constant.cast(element).as_i64() == constant.cast(Element::Int64).as_i64()
        }
        _ => rules::widens_to(of_scalar, element),
    };
    if fits {
        element
    } else {
        rules::wider(element, of_scalar)
    }
}

/// Arrays of one type keep it, however narrow it is.
fn promote(a: Element, b: Element) -> Element {
    match (a, b) {
        (Element::Bool, other) | (other, Element::Bool) => other,
        _ if a == b => a,
        _ => rules::wider(a, b),
    }
}

/// NumPy's bools stay bools: their sum or maximum is `or`, and their product or minimum `and`.
pub(crate) fn on_bools(opcode: Opcode) -> Opcode {
    match opcode {
        Opcode::Add | Opcode::Maximum => Opcode::Or,
        Opcode::Multiply | Opcode::Minimum => Opcode::And,
        other => other,
    }
}
