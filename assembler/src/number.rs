//! The value of one register, with its type.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Element, Width};

/// A `bool` is the `Int32` 0 or 1. Numbers are equal when their types and bits are.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int32(i32),
    Int64(i64),
    Float32(f32),
    Float64(f64),
}

impl Number {
    /// Reads the bits of a register, or of an element in memory, as `element` is read.
    #[inline]
    pub fn from_bits(element: Element, bits: u64) -> Self {
        match element {
            Element::Int64 => Self::Int64(bits as i64),
            Element::Uint32 => Self::Int64(i64::from(bits as u32)),
            Element::Float32 => Self::Float32(f32::from_bits(bits as u32)),
            Element::Float64 => Self::Float64(f64::from_bits(bits)),
            _ => Self::Int32(bits as i32),
        }
    }

    /// The bits, with zeros above a 32-bit value.
    #[inline]
    pub fn bits(self) -> u64 {
        match self {
            Self::Int32(value) => u64::from(value as u32),
            Self::Int64(value) => value as u64,
            Self::Float32(value) => u64::from(value.to_bits()),
            Self::Float64(value) => value.to_bits(),
        }
    }

    #[inline]
    pub fn element(self) -> Element {
        match self {
            Self::Int32(_) => Element::Int32,
            Self::Int64(_) => Element::Int64,
            Self::Float32(_) => Element::Float32,
            Self::Float64(_) => Element::Float64,
        }
    }

    pub fn width(self) -> Width {
        self.element().width()
    }

    /// A float loses its fraction, stops at the ends of the range, and gives 0 if it is `nan`.
    #[inline]
    pub fn as_i64(self) -> i64 {
        match self {
            Self::Int32(value) => value.into(),
            Self::Int64(value) => value,
            Self::Float32(value) => value as i64,
            Self::Float64(value) => value as i64,
        }
    }

    #[inline]
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Int32(value) => value.into(),
            Self::Int64(value) => value as f64,
            Self::Float32(value) => value.into(),
            Self::Float64(value) => value,
        }
    }

    /// Converts as a C cast does. The result has the type that `element` is read as.
    ///
    /// C leaves open a float that is out of range. Like a CUDA GPU, we stop at the ends of `int32`
    /// and `int64`; the other integer types keep the low bits.
    #[inline(always)]
    pub fn cast(self, element: Element) -> Self {
        match (element, self) {
            (Element::Bool, _) => Self::Int32((self.as_f64() != 0.0).into()),
            (Element::Int8, _) => Self::Int32((self.as_i64() as i8).into()),
            (Element::Uint8, _) => Self::Int32((self.as_i64() as u8).into()),
            (Element::Int16, _) => Self::Int32((self.as_i64() as i16).into()),
            (Element::Uint16, _) => Self::Int32((self.as_i64() as u16).into()),
            (Element::Int32, Self::Float32(value)) => Self::Int32(value as i32),
            (Element::Int32, Self::Float64(value)) => Self::Int32(value as i32),
            (Element::Int32, _) => Self::Int32(self.as_i64() as i32),
            (Element::Uint32, _) => Self::Int64((self.as_i64() as u32).into()),
            (Element::Int64, _) => Self::Int64(self.as_i64()),
            (Element::Float32, Self::Int32(value)) => Self::Float32(value as f32),
            (Element::Float32, Self::Int64(value)) => Self::Float32(value as f32),
            (Element::Float32, _) => Self::Float32(self.as_f64() as f32),
            (Element::Float64, _) => Self::Float64(self.as_f64()),
        }
    }

    /// As it displays, except that a `bool` is a word.
    #[doc(hidden)]
    pub fn spell_as(self, element: Element) -> String {
        match (element, self.bits()) {
            (Element::Bool, 0) => "False".to_owned(),
            (Element::Bool, _) => "True".to_owned(),
            _ => self.to_string(),
        }
    }
}

/// The fewest digits that read back as the same number in its own type: `5`, `5.0`, `1e21`, `nan`.
impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            _ if self.as_f64().is_nan() => formatter.write_str("nan"),
            Self::Float32(value) => write!(formatter, "{value:?}"),
            Self::Float64(value) => write!(formatter, "{value:?}"),
            Self::Int32(_) | Self::Int64(_) => write!(formatter, "{}", self.as_i64()),
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        (self.element(), self.bits()) == (other.element(), other.bits())
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<State: Hasher>(&self, state: &mut State) {
        (self.element(), self.bits()).hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_spelt_in_its_own_type() {
        let floats = [0.1, -0.0, 1e21, -f32::NAN, f32::NEG_INFINITY].map(Number::Float32);
        assert_eq!(
            floats.map(|it| it.to_string()),
            ["0.1", "-0.0", "1e21", "nan", "-inf"]
        );
        assert_eq!(Number::Int32(1).spell_as(Element::Bool), "True");
        assert_eq!(Number::Int32(1).spell_as(Element::Int8), "1");
    }

    #[test]
    fn casts_truncate_wrap_and_saturate() {
        assert_eq!(
            Number::Float64(-1.9).cast(Element::Int32),
            Number::Int32(-1)
        );
        assert_eq!(
            Number::Float32(1e20).cast(Element::Int32),
            Number::Int32(i32::MAX)
        );
        assert_eq!(Number::Int32(300).cast(Element::Uint8), Number::Int32(44));
        assert_eq!(Number::Int32(128).cast(Element::Int8), Number::Int32(-128));
        assert_eq!(
            Number::Int32(-1).cast(Element::Uint32),
            Number::Int64(0xFFFF_FFFF)
        );
        assert_eq!(
            Number::Float64(f64::NAN).cast(Element::Bool),
            Number::Int32(1)
        );
    }
}
