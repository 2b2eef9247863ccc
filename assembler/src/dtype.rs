//! The types of the source language that the machine lacks, and how each lies in the machine's own.
//!
//! The compiler lowers them away. Debug information keeps them, so that every tool can show a value
//! as the user wrote it.

use std::fmt;

use crate::{ArrayType, Element, Space, Type};

/// The type of a number in the source: NumPy's, of which an [`Element`] is a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dtype {
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    /// The same bits as an `int64`.
    Uint64,
    /// Its bits in a `uint16` element, and its value in a `float32` register.
    Float16,
    Float32,
    Float64,
    /// Two `float32`: the real part, then the imaginary one.
    Complex64,
    Complex128,
}

impl Dtype {
    /// From narrow to wide.
    pub const ALL: [Self; 14] = {
        use Dtype::*;
        [
            Bool, Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float16, Float32,
            Float64, Complex64, Complex128,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Uint64 => "uint64",
            Self::Float16 => "float16",
            Self::Complex64 => "complex64",
            Self::Complex128 => "complex128",
            _ => self.storage().name(),
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }

    /// The elements of the machine's array that holds an array of these.
    pub fn storage(self) -> Element {
        match self {
            Self::Bool => Element::Bool,
            Self::Int8 => Element::Int8,
            Self::Uint8 => Element::Uint8,
            Self::Int16 => Element::Int16,
            Self::Uint16 | Self::Float16 => Element::Uint16,
            Self::Int32 => Element::Int32,
            Self::Uint32 => Element::Uint32,
            Self::Int64 | Self::Uint64 => Element::Int64,
            Self::Float32 | Self::Complex64 => Element::Float32,
            Self::Float64 | Self::Complex128 => Element::Float64,
        }
    }

    /// The machine's scalar that holds one of these, or each part of a complex one.
    pub fn register(self) -> Element {
        match self {
            Self::Float16 => Element::Float32,
            _ => self.storage().read_as(),
        }
    }

    /// How many elements or registers one of these takes.
    pub fn parts(self) -> u32 {
        1 + u32::from(self.is_complex())
    }

    /// The machine's element that is this very type, if there is one.
    pub fn element(self) -> Option<Element> {
        Some(self.storage()).filter(|&it| Self::from(it) == self)
    }

    pub fn bytes(self) -> u32 {
        self.storage().bytes() * self.parts()
    }

    /// The type of `.real` and `.imag`.
    pub fn real(self) -> Self {
        if self.is_complex() {
            self.storage().into()
        } else {
            self
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    pub fn is_complex(self) -> bool {
        matches!(self, Self::Complex64 | Self::Complex128)
    }

    /// An integer or a `bool`.
    pub fn is_integral(self) -> bool {
        !self.is_float() && !self.is_complex()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(
            self,
            Self::Uint8 | Self::Uint16 | Self::Uint32 | Self::Uint64
        )
    }
}

impl From<Element> for Dtype {
    fn from(element: Element) -> Self {
        match element {
            Element::Bool => Self::Bool,
            Element::Int8 => Self::Int8,
            Element::Uint8 => Self::Uint8,
            Element::Int16 => Self::Int16,
            Element::Uint16 => Self::Uint16,
            Element::Int32 => Self::Int32,
            Element::Uint32 => Self::Uint32,
            Element::Int64 => Self::Int64,
            Element::Float32 => Self::Float32,
            Element::Float64 => Self::Float64,
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// An array of the source that is not simply one of the machine's: it has strides, more than three
/// dimensions, or a dtype that is no element. Its elements lie in a machine array of one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewType {
    pub dtype: Dtype,
    /// With none, it refers to one element, as a field of a record does.
    pub dimensions: u8,
    pub layout: Layout,
    /// The dtype's own storage, unless `.view` has changed the sign of a narrow integer.
    pub storage: Element,
    pub space: Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// It fills its storage, row by row.
    C,
    /// It fills its storage, column by column.
    Fortran,
    /// Element `[i, j]` starts at `offset + i * strides[0] + j * strides[1]` of its storage.
    Strided,
}

impl ViewType {
    /// The most dimensions that one may have.
    pub const DIMENSIONS: usize = 8;

    pub fn storage_type(self) -> ArrayType {
        ArrayType {
            element: self.storage,
            dimensions: 1,
            space: self.space,
        }
    }

    /// The machine's values that carry one: its storage and its shape, then if it is strided its
    /// strides and its offset.
    pub fn parts(self) -> impl Iterator<Item = Type> {
        let dimensions = usize::from(self.dimensions);
        let integers = match self.layout {
            Layout::C | Layout::Fortran => dimensions,
            Layout::Strided => 2 * dimensions + 1,
        };
        let integers = std::iter::repeat_n(Type::Scalar(Element::Int32), integers);
        [Type::Array(self.storage_type())]
            .into_iter()
            .chain(integers)
    }
}

impl From<ArrayType> for ViewType {
    fn from(array: ArrayType) -> Self {
        Self {
            dtype: array.element.into(),
            dimensions: array.dimensions,
            layout: Layout::C,
            storage: array.element,
            space: array.space,
        }
    }
}

/// As a [`Type`] is written, whatever the layout.
impl fmt::Display for ViewType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.space != Space::Global {
            write!(formatter, "{} ", self.space.name())?;
        }
        write!(
            formatter,
            "{}[{}]",
            self.dtype,
            vec![":"; self.dimensions.into()].join(",")
        )
    }
}

/// The bits of the nearest `float16`, with ties to even.
pub fn float16_bits(value: f64) -> u16 {
    let sign = u16::from(value.is_sign_negative()) << 15;
    if value.is_nan() {
        return sign | 0x7E00;
    }
    // Counted in units of its last place, a carry out of the fraction goes into the exponent.
    let exponent = libm::ilogb(value).clamp(-14, 16);
    let units = libm::scalbn(value.abs(), 10 - exponent).round_ties_even();
    sign | (f64::from((exponent + 14) << 10) + units).min(f64::from(0x7C00)) as u16
}

pub fn float16_value(bits: u16) -> f32 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f32::from(bits & 1023));
    let size = match exponent {
        0 => libm::scalbnf(fraction, -24),
        31 if fraction == 0.0 => f32::INFINITY,
        31 => f32::NAN,
        _ => libm::scalbnf(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_float16_reads_back_and_ties_go_to_even() {
        for bits in (0..=u16::MAX).filter(|&it| !float16_value(it).is_nan()) {
            assert_eq!(float16_bits(float16_value(bits).into()), bits);
        }
        for (value, bits) in [
            (1.0, 0x3C00),
            (0.1, 0x2E66),
            (2049.0, 0x6800),
            (2051.0, 0x6802),
            (65519.9, 0x7BFF),
            (65520.0, 0x7C00),
            (3e-8, 1),
        ] {
            assert_eq!(float16_bits(value), bits, "{value}");
        }
    }
}
