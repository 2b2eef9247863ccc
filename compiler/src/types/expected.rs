//! What an annotation or a signature asks for: does a value fit it?

use tgc_assembler::Dtype;

use super::{Brackets, Rules, SourceType, Value, rules};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expected {
    /// A scalar that widens to this.
    Scalar(Dtype),
    /// An array of so many dimensions, in any space and layout.
    Array(Dtype, u8),
    /// A tuple of so many scalars.
    Tuple(Dtype, u8),
    /// Python's `int`: an `int32`, or an `int64` if that is what comes.
    Integer,
}

pub(crate) enum Fit {
    AsItIs,
    CastTo(Dtype),
    /// Each item must fit this.
    Items(Expected),
    Refused,
}

impl Expected {
    /// The type to assume where no value is at hand.
    pub(crate) fn usual_type(self, rules: Rules) -> SourceType {
        match self {
            Self::Scalar(dtype) => SourceType::Scalar(rules.read(dtype)),
            Self::Array(dtype, dimensions) => SourceType::global_array(dtype, dimensions),
            Self::Tuple(dtype, length) => {
                let item = Self::Scalar(dtype).usual_type(rules);
                SourceType::Sequence(Brackets::Tuple, vec![item; length.into()].into())
            }
            Self::Integer => SourceType::Scalar(rules.integer()),
        }
    }

    pub(crate) fn fit(self, value: &Value, rules: Rules) -> Fit {
        let Some(found) = value.scalar_type() else {
            return match (self, value.view_type()) {
                (Self::Array(dtype, dimensions), Some(it))
                    if (it.dtype, it.dimensions) == (dtype, dimensions) =>
                {
                    Fit::AsItIs
                }
                (Self::Tuple(dtype, length), _) if matches!(value, Value::Sequence(_, items) if items.len() == usize::from(length)) => {
                    Fit::Items(Self::Scalar(dtype))
                }
                _ => Fit::Refused,
            };
        };
        let converts = !rules.checks_annotations();
        match self {
            Self::Integer if found == Dtype::Bool || converts => Fit::CastTo(rules.integer()),
            Self::Integer if found.is_integral() => Fit::AsItIs,
            Self::Scalar(wanted) if found.is_complex() && !wanted.is_complex() => Fit::Refused,
            Self::Scalar(Dtype::Float64) if value.is_plain_float() => Fit::AsItIs,
            Self::Scalar(wanted)
                if converts
                    || rules::widens_to(found, wanted)
                    || (value.is_plain_float() && !wanted.is_integral()) =>
            {
                Fit::CastTo(wanted)
            }
            _ => Fit::Refused,
        }
    }
}
