//! The types of values and arrays, which the compiler, the assembly and the simulator share.

use std::fmt;
use std::str::FromStr;

use crate::limits;

/// The type of a scalar or of an array's elements.
///
/// In memory `int64` and `float64` take two words, low word first. Every other element takes one,
/// extended by its sign or by zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Element {
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Float32,
    Float64,
}

impl Element {
    pub const ALL: &[Self] = &[
        Self::Bool,
        Self::Int8,
        Self::Uint8,
        Self::Int16,
        Self::Uint16,
        Self::Int32,
        Self::Uint32,
        Self::Int64,
        Self::Float32,
        Self::Float64,
    ];

    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "BOOL"),
            Self::Int8 => ("int8", "I8"),
            Self::Uint8 => ("uint8", "U8"),
            Self::Int16 => ("int16", "I16"),
            Self::Uint16 => ("uint16", "U16"),
            Self::Int32 => ("int32", "I32"),
            Self::Uint32 => ("uint32", "U32"),
            Self::Int64 => ("int64", "I64"),
            Self::Float32 => ("float32", "F32"),
            Self::Float64 => ("float64", "F64"),
        }
    }

    /// The name in source and directives: `float32`.
    pub fn name(self) -> &'static str {
        self.spellings().0
    }

    /// The name after a mnemonic's dot: `F32`.
    pub fn suffix(self) -> &'static str {
        self.spellings().1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|element| element.name() == name)
    }

    /// The scalar type that reading such an element gives.
    #[inline]
    pub const fn read_as(self) -> Self {
        match self {
            Self::Int8 | Self::Uint8 | Self::Int16 | Self::Uint16 => Self::Int32,
            Self::Uint32 => Self::Int64,
            other => other,
        }
    }

    /// The type of the [`crate::Number`] that holds such an element once it is read.
    #[doc(hidden)]
    pub fn in_register(self) -> Self {
        match self.read_as() {
            Self::Bool => Self::Int32,
            other => other,
        }
    }

    /// The register file that holds such an element once it is read.
    #[inline]
    pub const fn width(self) -> Width {
        match self.read_as() {
            Self::Int64 | Self::Float64 => Width::Double,
            _ => Width::Word,
        }
    }

    /// The words that one element takes in memory.
    #[inline]
    pub const fn words(self) -> u32 {
        if matches!(self, Self::Int64 | Self::Float64) {
            2
        } else {
            1
        }
    }

    /// The bytes that one element takes on a real GPU.
    #[doc(hidden)]
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Bool | Self::Int8 | Self::Uint8 => 1,
            Self::Int16 | Self::Uint16 => 2,
            _ => 4 * self.words(),
        }
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }
}

/// Which of the two register files: `R0…` holds words of 32 bits, and `D0…` doubles of 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    Word,
    Double,
}

/// Who can see a piece of memory: every thread, one block, or one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Global,
    Shared,
    Local,
}

impl Space {
    pub const ALL: &[Self] = &[Self::Global, Self::Shared, Self::Local];

    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Shared => "shared",
            Self::Local => "local",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|space| space.name() == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayType {
    pub element: Element,
    pub dimensions: u8,
    pub space: Space,
}

/// Written `int32`, `float32[:,:]` or `shared int32[:]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Scalar(Element),
    Array(ArrayType),
}

impl Type {
    pub fn element(self) -> Element {
        match self {
            Self::Scalar(element) | Self::Array(ArrayType { element, .. }) => element,
        }
    }

    /// The machine values that carry a value of this type. An array travels as its address and
    /// then the size of each dimension.
    pub fn parts(self) -> impl ExactSizeIterator<Item = Element> {
        match self {
            Self::Scalar(element) => std::iter::repeat_n(element.read_as(), 1),
            Self::Array(array) => {
                std::iter::repeat_n(Element::Int32, 1 + usize::from(array.dimensions))
            }
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Array(array) = self else {
            return self.element().fmt(formatter);
        };
        if array.space != Space::Global {
            write!(formatter, "{} ", array.space.name())?;
        }
        write!(
            formatter,
            "{}[{}]",
            array.element,
            vec![":"; array.dimensions.into()].join(",")
        )
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_type(text.trim())
            .ok_or_else(|| format!("`{text}` is not a type such as `int32` or `float32[:,:]`"))
    }
}

fn parse_type(text: &str) -> Option<Type> {
    let Some((head, colons)) = text.strip_suffix(']').and_then(|text| text.split_once('[')) else {
        return Element::from_name(text).map(Type::Scalar);
    };
    let (space, element) = head.split_once(' ').unwrap_or(("global", head));
    let dimensions = colons.split(',').count();
    if dimensions > limits::ARRAY_DIMENSIONS || colons.split(',').any(|colon| colon.trim() != ":") {
        return None;
    }
    Some(Type::Array(ArrayType {
        element: Element::from_name(element.trim())?,
        dimensions: dimensions as u8,
        space: Space::from_name(space)?,
    }))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PositionKind {
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
}

impl PositionKind {
    pub const ALL: &[Self] = &[
        Self::ThreadIndex,
        Self::BlockIndex,
        Self::BlockSize,
        Self::GridSize,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ThreadIndex => "threadIdx",
            Self::BlockIndex => "blockIdx",
            Self::BlockSize => "blockDim",
            Self::GridSize => "gridDim",
        }
    }
}

/// One of the twelve numbers that place a thread in its launch, such as `threadIdx.x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub kind: PositionKind,
    /// 0, 1 or 2, for x, y and z.
    pub axis: u8,
}

impl Position {
    pub const AXES: [&str; 3] = ["x", "y", "z"];

    pub fn from_name(name: &str) -> Option<Self> {
        let (kind, axis) = name.split_once('.')?;
        Some(Self {
            kind: PositionKind::ALL
                .iter()
                .copied()
                .find(|known| known.name() == kind)?,
            axis: Self::AXES.iter().position(|&known| known == axis)? as u8,
        })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}.{}",
            self.kind.name(),
            Self::AXES[usize::from(self.axis)]
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_read_back_as_they_print() {
        for text in [
            "bool",
            "uint8[:]",
            "shared float32[:,:]",
            "local int64[:,:,:]",
        ] {
            assert_eq!(text.parse::<Type>().unwrap().to_string(), text);
        }
        for text in [
            "",
            "int",
            "int32[]",
            "int32[:,:,:,:]",
            "shared int32",
            "far int32[:]",
        ] {
            assert!(text.parse::<Type>().is_err(), "{text}");
        }
    }
}
