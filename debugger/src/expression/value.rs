//! The values of expressions, and how they are written.

use std::fmt;

use tgc_assembler::{Element, Number, Space};
use tgc_diagnostics::naming;

use super::Scope;
use crate::Mistake;

/// An array with more elements shows only the ends of each dimension.
const MOST_SHOWN: u64 = 64;
const SHOWN_AT_EACH_END: u32 = 3;
/// Stands for an element that has no value yet.
pub(crate) const UNWRITTEN: &str = "unwritten";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    Bool(bool),
    Integer(i64),
    Float32(f32),
    Float64(f64),
    /// A float with no type of its own. It adapts to a `float32`, so that `x == 0.1` can hold.
    Literal(f64),
}

impl Scalar {
    pub fn from_bits(element: Element, bits: u64) -> Self {
        match Number::from_bits(element, bits) {
            Number::Float32(value) => Self::Float32(value),
            Number::Float64(value) => Self::Float64(value),
            number if element == Element::Bool => Self::Bool(number.as_i64() != 0),
            number => Self::Integer(number.as_i64()),
        }
    }

    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Integer(value) => Some(value),
            _ => None,
        }
    }

    pub fn number(self) -> Number {
        match self {
            Self::Bool(value) => Number::Int32(value.into()),
            Self::Integer(value) => Number::Int64(value),
            Self::Float32(value) => Number::Float32(value),
            Self::Float64(value) | Self::Literal(value) => Number::Float64(value),
        }
    }

    pub fn float(self) -> f64 {
        self.number().as_f64()
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = match self {
            Self::Bool(_) => Element::Bool,
            _ => self.number().element(),
        };
        formatter.write_str(&self.number().spell_as(element))
    }
}

/// A run of memory. With no dimension left it is one element, which has not been read yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    name: String,
    indices: Vec<u32>,
    pub element: Element,
    pub space: Space,
    pub address: u32,
    pub shape: Vec<u32>,
}

impl Array {
    pub fn new(name: &str, element: Element, space: Space, address: u32, shape: Vec<u32>) -> Self {
        Self {
            name: name.to_owned(),
            indices: Vec::new(),
            element,
            space,
            address,
            shape,
        }
    }

    /// An expression for it, such as `tile[2, 3]`.
    pub fn name(&self) -> String {
        match self.indices[..] {
            [] => self.name.clone(),
            _ => format!("{}[{}]", self.name, naming::list(&self.indices)),
        }
    }

    pub fn size(&self) -> u64 {
        (self.shape.iter()).fold(1, |size, &length| size.saturating_mul(length.into()))
    }

    /// The part at `index` of the first dimension, which must exist.
    pub fn at(&self, index: u32) -> Self {
        let mut part = self.clone();
        part.shape.remove(0);
        part.indices.push(index);
        let words = (part.size() as u32).saturating_mul(self.element.words());
        part.address = self.address.saturating_add(index.saturating_mul(words));
        part
    }

    pub fn slice(&self, start: u32, end: u32) -> Self {
        let mut part = self.clone();
        part.name = format!("{}[{start}:{end}]", self.name());
        part.indices.clear();
        part.address = self.at(start).address;
        part.shape[0] = end.saturating_sub(start);
        part
    }

    /// Its first element, which must have a value.
    pub fn read(&self, scope: &dyn Scope) -> Result<Scalar, Mistake> {
        (self.peek(scope)?)
            .ok_or_else(|| Mistake(format!("nothing has written `{}` yet", self.name())))
    }

    /// Its first element, or `None` if nothing has written that.
    pub fn peek(&self, scope: &dyn Scope) -> Result<Option<Scalar>, Mistake> {
        let mut bits = 0;
        for offset in 0..self.element.words() {
            let word = scope.word(self.space, self.address.saturating_add(offset));
            let word =
                word.ok_or_else(|| Mistake(format!("`{}` is not in memory", self.name())))?;
            bits |= u64::from(word) << (32 * offset);
        }
        let is_written = !scope.is_unwritten(self.space, self.address);
        Ok(is_written.then(|| Scalar::from_bits(self.element, bits)))
    }

    fn show(&self, scope: &dyn Scope, is_cut: bool) -> String {
        let Some(&length) = self.shape.first() else {
            return match self.peek(scope) {
                Ok(Some(value)) => value.to_string(),
                Ok(None) => UNWRITTEN.to_owned(),
                Err(_) => "?".to_owned(),
            };
        };
        let show = |index| self.at(index).show(scope, is_cut);
        let parts: Vec<String> = if is_cut && length > 2 * SHOWN_AT_EACH_END {
            let head = (0..SHOWN_AT_EACH_END).map(show);
            let tail = (length - SHOWN_AT_EACH_END..length).map(show);
            head.chain(["...".to_owned()]).chain(tail).collect()
        } else {
            (0..length).map(show).collect()
        };
        format!("[{}]", parts.join(", "))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Scalar(Scalar),
    Array(Array),
    /// A shape, or a position on all three axes.
    Tuple(Vec<u32>),
}

impl Value {
    pub fn show(&self, scope: &dyn Scope) -> String {
        match self {
            Self::Scalar(scalar) => scalar.to_string(),
            Self::Array(array) => array.show(scope, !(1..=MOST_SHOWN).contains(&array.size())),
            Self::Tuple(sizes) => naming::shape(sizes),
        }
    }

    pub fn type_name(&self) -> String {
        match self {
            Self::Scalar(Scalar::Bool(_)) => "bool".to_owned(),
            Self::Scalar(Scalar::Integer(_)) => "int".to_owned(),
            Self::Scalar(Scalar::Float32(_)) => "float32".to_owned(),
            Self::Scalar(_) => "float64".to_owned(),
            Self::Tuple(_) => "tuple".to_owned(),
            Self::Array(array) if array.shape.is_empty() => array.element.to_string(),
            Self::Array(array) => {
                let sized = format!("{}[{}]", array.element, naming::list(&array.shape));
                match array.space {
                    Space::Global => sized,
                    space => format!("{} {sized}", space.name()),
                }
            }
        }
    }
}
