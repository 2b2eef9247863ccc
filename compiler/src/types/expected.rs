//! What an annotation or a signature asks for: does a value fit it?

use tgc_assembler::{ArrayType, Element, Space, Type};

use super::{Constant, Value, rules};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expected {
    /// An array in any space, or a scalar that widens to this.
    Type(Type),
    /// Python's `int`: an `int32`, or an `int64` if that is what comes.
    Integer,
}

pub(crate) enum Fit {
    AsItIs,
    CastTo(Element),
    Refused,
}

impl Expected {
    /// The type to assume where no value is at hand.
    pub(crate) fn usual_type(self) -> Type {
        match self {
            Self::Type(Type::Scalar(element)) => Type::Scalar(rules::read(element)),
            Self::Type(array) => array,
            Self::Integer => Type::Scalar(rules::INTEGER),
        }
    }

    pub(crate) fn fit(self, value: &Value) -> Fit {
        let is_float_constant = matches!(value, Value::Constant(Constant::Float(_)));
        let anywhere = |array| ArrayType {
            space: Space::Global,
            ..array
        };
        match (self, value.scalar_type()) {
            (Self::Type(Type::Array(wanted)), _)
                if value.array_type().map(anywhere) == Some(wanted) =>
            {
                Fit::AsItIs
            }
            (Self::Integer, Some(Element::Bool)) => Fit::CastTo(rules::INTEGER),
            (Self::Integer, Some(found)) if !found.is_float() => Fit::AsItIs,
            (Self::Type(Type::Scalar(rules::FLOAT)), _) if is_float_constant => Fit::AsItIs,
            (Self::Type(Type::Scalar(wanted)), Some(found))
                if rules::widens_to(found, wanted) || (is_float_constant && wanted.is_float()) =>
            {
                Fit::CastTo(wanted)
            }
            _ => Fit::Refused,
        }
    }
}
