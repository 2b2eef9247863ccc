//! The values of expressions, and how they are written.

use std::fmt;

use tgc_assembler::{self as assembler, Dtype, Element, Number, Placement, Space};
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
    /// The same for a complex number.
    ComplexLiteral(assembler::Scalar),
    /// A `float16`, a complex number, or a `uint64` that no `int64` holds.
    Other(assembler::Scalar),
}

impl From<assembler::Scalar> for Scalar {
    fn from(scalar: assembler::Scalar) -> Self {
        match (scalar.dtype.element(), scalar.integer().map(i64::try_from)) {
            (Some(element), _) => Self::from_bits(element, scalar.real().bits()),
            (None, Some(Ok(integer))) => Self::Integer(integer),
            _ => Self::Other(scalar),
        }
    }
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
            Self::Other(scalar) | Self::ComplexLiteral(scalar) => scalar.real(),
        }
    }

    pub fn typed(self) -> assembler::Scalar {
        match self {
            Self::Other(scalar) | Self::ComplexLiteral(scalar) => scalar,
            Self::Bool(_) => assembler::Scalar::new(Dtype::Bool, self.number()),
            _ => self.number().into(),
        }
    }

    pub fn float(self) -> f64 {
        self.typed().as_f64()
    }

    pub fn is_true(self) -> bool {
        self.typed().parts().iter().any(|part| part.as_f64() != 0.0)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.typed().fmt(formatter)
    }
}

/// Elements in memory. With no dimension left it is one element, which has not been read yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    name: String,
    indices: Vec<u32>,
    pub placement: Placement,
}

impl Array {
    pub fn new(name: &str, placement: Placement) -> Self {
        Self {
            name: name.to_owned(),
            indices: Vec::new(),
            placement,
        }
    }

    pub fn of_words(name: &str, space: Space, address: u32, shape: &[u32]) -> Self {
        Self::new(
            name,
            Placement::rows(Dtype::Int32, space, address.into(), shape),
        )
    }

    /// The real parts of complex numbers, or else the imaginary ones.
    pub fn part(&self, is_imaginary: bool) -> Self {
        let suffix = if is_imaginary { "imag" } else { "real" };
        Self::new(
            &format!("{}.{suffix}", self.name()),
            self.placement.part(is_imaginary),
        )
    }

    /// An expression for it, such as `tile[2, 3]`.
    pub fn name(&self) -> String {
        match self.indices[..] {
            [] => self.name.clone(),
            _ => format!("{}[{}]", self.name, naming::list(&self.indices)),
        }
    }

    /// The part at `index` of the first dimension, which must exist.
    pub fn at(&self, index: u32) -> Self {
        let mut part = self.clone();
        part.placement.address = self.address_of(&[index.into()]);
        part.placement.shape.remove(0);
        part.placement.strides.remove(0);
        part.indices.push(index);
        part
    }

    pub fn slice(&self, start: u32, end: u32) -> Self {
        let mut part = self.clone();
        part.name = format!("{}[{start}:{end}]", self.name());
        part.indices.clear();
        part.placement.address = self.at(start).address;
        part.placement.shape[0] = end.saturating_sub(start);
        part
    }

    /// Its first element, which must have a value.
    pub fn read(&self, scope: &dyn Scope) -> Result<Scalar, Mistake> {
        (self.peek(scope)?)
            .ok_or_else(|| Mistake(format!("nothing has written `{}` yet", self.name())))
    }

    /// Its first element, or `None` if nothing has written that.
    pub fn peek(&self, scope: &dyn Scope) -> Result<Option<Scalar>, Mistake> {
        let address = |offset: u32| u32::try_from(self.address.saturating_add(offset.into())).ok();
        let word = |offset| scope.word(self.space, address(offset)?);
        let scalar = assembler::Scalar::from_memory(self.dtype, word);
        let scalar =
            scalar.ok_or_else(|| Mistake(format!("`{}` is not in memory", self.name())))?;
        let mut words = (0..self.dtype.words()).filter_map(address);
        let is_written = !words.any(|word| scope.is_unwritten(self.space, word));
        Ok(is_written.then(|| scalar.into()))
    }

    fn show(&self, scope: &dyn Scope, is_cut: bool) -> String {
        let Some(&length) = self.shape.first() else {
            return match self.peek(scope) {
                Ok(Some(value)) => value.to_string(),
                Ok(None) => UNWRITTEN.to_owned(),
                Err(_) => "?".to_owned(),
            };
        };
        list(length, is_cut, |index| self.at(index).show(scope, is_cut))
    }
}

impl std::ops::Deref for Array {
    type Target = Placement;

    fn deref(&self) -> &Placement {
        &self.placement
    }
}

fn list(length: u32, is_cut: bool, show: impl Fn(u32) -> String + Copy) -> String {
    let parts: Vec<String> = if is_cut && length > 2 * SHOWN_AT_EACH_END {
        let head = (0..SHOWN_AT_EACH_END).map(show);
        let tail = (length - SHOWN_AT_EACH_END..length).map(show);
        head.chain(["...".to_owned()]).chain(tail).collect()
    } else {
        (0..length).map(show).collect()
    };
    format!("[{}]", parts.join(", "))
}

/// An array for each field. With no dimension left it is one record.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Records {
    pub name: String,
    pub shape: Vec<u32>,
    pub fields: Vec<(String, Array)>,
}

impl Records {
    /// `None` unless these are the arrays of fields, each named `name.field`.
    pub fn new(name: &str, arrays: Vec<Array>) -> Option<Self> {
        let first = arrays.first()?;
        let shape = first.shape.get(..first.field?.dimensions.into())?.to_vec();
        let field = |array: Array| {
            let field = array.name.strip_prefix(name)?.strip_prefix('.')?.to_owned();
            array.shape.starts_with(&shape).then_some((field, array))
        };
        let fields = arrays.into_iter().map(field).collect::<Option<_>>()?;
        Some(Self {
            name: name.to_owned(),
            shape,
            fields,
        })
    }

    /// The part at `index` of the first dimension, which must exist.
    pub fn at(&self, index: u32) -> Self {
        let name = format!("{}[{index}]", self.name);
        let field = |(field, array): &(String, Array)| {
            (
                field.clone(),
                Array::new(&format!("{name}.{field}"), array.at(index).placement),
            )
        };
        let fields = self.fields.iter().map(field).collect();
        Self {
            name,
            shape: self.shape[1..].to_vec(),
            fields,
        }
    }

    fn show(&self, scope: &dyn Scope, is_cut: bool) -> String {
        if let Some(&length) = self.shape.first() {
            return list(length, is_cut, |index| self.at(index).show(scope, is_cut));
        }
        let field =
            |(name, array): &(String, Array)| format!("{name}={}", array.show(scope, is_cut));
        format!(
            "({})",
            self.fields.iter().map(field).collect::<Vec<_>>().join(", ")
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Scalar(Scalar),
    Array(Array),
    Records(Records),
    /// A shape, or a position on all three axes.
    Tuple(Vec<u32>),
}

impl Value {
    pub fn show(&self, scope: &dyn Scope) -> String {
        match self {
            Self::Scalar(scalar) => scalar.to_string(),
            Self::Array(array) => array.show(scope, !(1..=MOST_SHOWN).contains(&array.size())),
            Self::Records(records) => {
                let is_long =
                    |(_, array): &(String, Array)| !(1..=MOST_SHOWN).contains(&array.size());
                records.show(scope, records.fields.iter().any(is_long))
            }
            Self::Tuple(sizes) => naming::shape(sizes),
        }
    }

    pub fn type_name(&self) -> String {
        match self {
            Self::Scalar(Scalar::Bool(_)) => "bool".to_owned(),
            Self::Scalar(Scalar::Integer(_)) => "int".to_owned(),
            Self::Scalar(Scalar::Float32(_)) => "float32".to_owned(),
            Self::Scalar(Scalar::Other(scalar) | Scalar::ComplexLiteral(scalar)) => {
                scalar.dtype.to_string()
            }
            Self::Records(records) if records.shape.is_empty() => "record".to_owned(),
            Self::Records(records) => format!("record[{}]", naming::list(&records.shape)),
            Self::Scalar(_) => "float64".to_owned(),
            Self::Tuple(_) => "tuple".to_owned(),
            Self::Array(array) if array.shape.is_empty() => array.dtype.to_string(),
            Self::Array(array) => {
                let sized = format!("{}[{}]", array.dtype, naming::list(&array.shape));
                match array.space {
                    Space::Global => sized,
                    space => format!("{} {sized}", space.name()),
                }
            }
        }
    }
}
