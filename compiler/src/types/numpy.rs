//! The typing rules for whole arrays, which are NumPy's: which elements does a result have?

use tgc_assembler::{
    ArrayType, Dtype, Element, HostFunction, Layout, Opcode, Space, Type, ViewType,
};

use super::{Constant, Value, is_element, rules};

/// The type of a new array on the host.
pub(crate) fn in_rows(dtype: Dtype, dimensions: u8) -> ViewType {
    ViewType {
        dtype,
        dimensions,
        layout: Layout::C,
        storage: dtype.storage(),
        space: Space::Global,
    }
}

/// The same for one that the machine has as it is.
pub(crate) fn array(element: Element, dimensions: usize) -> Type {
    let dimensions = dimensions as u8;
    Type::Array(ArrayType {
        dimensions,
        ..in_rows(element.into(), dimensions).storage_type()
    })
}

/// The narrowest type that holds every value of both, or else comes nearest.
pub(crate) fn promote_types(a: Dtype, b: Dtype) -> Dtype {
    let holds = |to: Dtype, from: Dtype| match from {
        _ if from == to || from == Dtype::Bool => true,
        _ if to.is_integral() => {
            from.is_integral()
                && from.bytes() < to.bytes()
                && (from.is_unsigned() || !to.is_unsigned())
        }
        _ if from.is_integral() => from.bytes() < to.real().bytes() || to.real() == Dtype::Float64,
        _ => from.real().bytes() <= to.real().bytes() && from.parts() <= to.parts(),
    };
    let found = Dtype::ALL
        .into_iter()
        .find(|&it| holds(it, a) && holds(it, b));
    found.unwrap_or(Dtype::Complex128)
}

/// The elements of an array that is made of these scalars, with no `dtype`.
pub(crate) fn default_element(scalars: &[Value]) -> Dtype {
    let types = scalars.iter().filter_map(Value::scalar_type);
    match types.reduce(|a, b| if a == b { a } else { rules::wider(a, b) }) {
        Some(Dtype::Int32) => Dtype::Int64,
        widest => widest.unwrap_or(Dtype::Float64),
    }
}

/// The elements of `arange` over these scalars.
pub(crate) fn range_element(scalars: &[Value]) -> Dtype {
    if default_element(scalars).is_integral() {
        Dtype::Int64
    } else {
        Dtype::Float64
    }
}

/// The scalar that a reduction gives, or the elements of the array that another function does.
pub(crate) fn applied(function: HostFunction, to: Dtype) -> Dtype {
    match function {
        HostFunction::Sum | HostFunction::CumulativeSum if to.is_integral() => {
            rules::wider(to, Dtype::Int64)
        }
        HostFunction::Mean => rules::as_float(to),
        HostFunction::IndexOfMinimum | HostFunction::IndexOfMaximum => Dtype::Int32,
        HostFunction::All | HostFunction::Any => Dtype::Bool,
        _ => to,
    }
}

/// The type in which a sum of this type is added up.
pub(crate) fn accumulator(dtype: Dtype) -> Dtype {
    if dtype == Dtype::Float16 {
        Dtype::Float32
    } else {
        dtype
    }
}

/// The elements of `left @ right`.
pub(crate) fn product(left: Dtype, right: Dtype) -> Dtype {
    rules::Rules::TK.as_number(promote(left, right))
}

/// The element in which arrays and scalars meet. An array keeps its own beside a scalar that is
/// of its sort, integer or float, and fits it.
pub(crate) fn common(operands: &[&Value]) -> Dtype {
    let arrays = operands.iter().filter_map(|it| it.view_type());
    let dtype = arrays.map(|it| it.dtype).fold(Dtype::Bool, promote);
    let scalar = operands.iter().find_map(|it| Some((it, it.scalar_type()?)));
    let Some((scalar, of_scalar)) = scalar else {
        return dtype;
    };
    let fits = match scalar {
        _ if of_scalar.is_complex() && !dtype.is_integral() => return rules::as_complex(dtype),
        _ if !dtype.is_integral() => true,
        Value::Constant(constant @ Constant::Integer(..)) if dtype != Dtype::Bool => {
            fits(constant, dtype)
        }
        _ => rules::widens_to(of_scalar, dtype),
    };
    if fits {
        dtype
    } else {
        rules::wider(dtype, of_scalar)
    }
}

/// The type in which scalars meet, if that is an integer which does not fill its register. A plain
/// constant takes the type beside it, provided that it fits.
pub(crate) fn narrow_integer(scalars: &[&Value]) -> Option<Dtype> {
    let (mut dtype, mut constants) = (Dtype::Bool, Vec::new());
    for scalar in scalars {
        match scalar {
            Value::Constant(constant @ Constant::Integer(..)) => constants.push(constant),
            _ => dtype = promote_types(dtype, scalar.scalar_type()?),
        }
    }
    let is_narrow = dtype.is_integral() && rules::Rules::TK.read(dtype) != dtype;
    (is_narrow && constants.iter().all(|it| fits(it, dtype))).then_some(dtype)
}

fn fits(integer: &Constant, dtype: Dtype) -> bool {
    integer.cast(dtype).as_i64() == integer.cast(Dtype::Int64).as_i64()
}

/// Arrays of one type keep it, however narrow it is. The machine's other elements meet in a register.
fn promote(a: Dtype, b: Dtype) -> Dtype {
    let are_the_machines = is_element(a) && is_element(b);
    if a == b || [a, b].contains(&Dtype::Bool) || !are_the_machines {
        promote_types(a, b)
    } else {
        rules::wider(a, b)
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
