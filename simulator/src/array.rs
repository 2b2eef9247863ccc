//! Arrays as values: an element type, a shape, and words as they lie in memory.
//!
//! An [`Array`] owns its words and crosses the simulator's boundary. An [`ArrayView`] borrows them
//! from the machine's memory, for printing and for the host's built-ins.

use std::fmt;

use smallvec::SmallVec;
use tgc_assembler::{
    ArrayType, DebugType, Dtype, Element, Layout, Number, Placement, Scalar, Space, Type, limits,
};

use crate::host::print::{self, Elements};

pub(crate) type Shape = SmallVec<[u32; 3]>;

/// A contiguous, row-major array of one to three dimensions. It displays as NumPy prints it.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    element: Element,
    shape: Shape,
    words: Vec<u32>,
    /// The source array that this is the storage of, if it is not that array itself.
    pub(crate) source: Option<Placement>,
}

impl Array {
    /// Casts `values` to `element`. Gives `None` unless `shape` has one to three sizes, whose
    /// product is the number of values.
    pub fn from_numbers(
        element: Element,
        shape: Vec<u32>,
        values: impl IntoIterator<Item = Number>,
    ) -> Option<Self> {
        if !(1..=limits::ARRAY_DIMENSIONS).contains(&shape.len()) {
            return None;
        }
        let words: Vec<u32> = values
            .into_iter()
            .flat_map(|value| words_of(element, value))
            .collect();
        let count: u128 = shape.iter().copied().map(u128::from).product();
        (count * u128::from(element.words()) == words.len() as u128).then(|| Self {
            element,
            shape: shape.into(),
            words,
            source: None,
        })
    }

    /// The machine's array for an array of any source type, whose `values` come in the order of
    /// its layout. `None` unless they fill the shape.
    #[doc(hidden)]
    pub fn of_source(
        of: DebugType,
        shape: &[u32],
        values: impl Iterator<Item = Scalar>,
    ) -> Option<Self> {
        let (storage, stored) = (
            of.dtype.storage(),
            values.flat_map(|it| it.cast(of.dtype).stored()),
        );
        if of.view?.machine_array().is_some() {
            return Self::from_numbers(storage, shape.to_vec(), stored);
        }
        let source = match of.view?.layout {
            Layout::Fortran => Placement::columns(of.dtype, Space::Global, 0, shape),
            Layout::C | Layout::Strided => Placement::rows(of.dtype, Space::Global, 0, shape),
        };
        let length = u32::try_from(source.size())
            .ok()?
            .checked_mul(of.dtype.parts())?;
        let array = Self::from_numbers(storage, vec![length], stored)?;
        Some(Self {
            source: Some(source),
            ..array
        })
    }

    /// The array as the source has it, at address 0.
    #[doc(hidden)]
    pub fn placement(&self) -> Placement {
        let own = || Placement::rows(Dtype::from(self.element), Space::Global, 0, &self.shape);
        self.source.clone().unwrap_or_else(own)
    }

    /// The elements of that, row by row.
    #[doc(hidden)]
    pub fn scalars(&self) -> impl Iterator<Item = Scalar> {
        let elements = self.elements();
        (0..elements.placement.size() as usize).map_while(move |index| elements.get(index))
    }

    fn elements(&self) -> Elements<'_> {
        Elements {
            placement: self.placement(),
            words: &self.words,
        }
    }

    pub fn element(&self) -> Element {
        self.element
    }

    pub fn shape(&self) -> &[u32] {
        &self.shape
    }

    /// The elements row by row, each with the type that it is read as.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        self.view().numbers()
    }

    /// The type of this array in global memory.
    pub fn value_type(&self) -> Type {
        Type::Array(ArrayType {
            element: self.element,
            dimensions: self.shape.len() as u8,
            space: Space::Global,
        })
    }

    pub(crate) fn view(&self) -> ArrayView<'_> {
        ArrayView {
            element: self.element,
            shape: self.shape.clone(),
            words: &self.words,
        }
    }
}

impl fmt::Display for Array {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&print::array(&[self.elements()]).ok_or(fmt::Error)?)
    }
}

/// The words that hold `value` once it is cast to `element`.
pub(crate) fn words_of(element: Element, value: Number) -> impl Iterator<Item = u32> {
    let bits = value.cast(element).bits();
    [bits as u32, (bits >> 32) as u32]
        .into_iter()
        .take(element.words() as usize)
}

#[derive(Clone, Debug)]
pub(crate) struct ArrayView<'a> {
    pub element: Element,
    pub shape: Shape,
    /// Exactly the array's words. Those of 64-bit elements need not be aligned to 8 bytes.
    pub words: &'a [u32],
}

impl<'a> ArrayView<'a> {
    /// The number of elements.
    pub fn size(&self) -> usize {
        self.words.len() / self.element.words() as usize
    }

    /// The element at a flat index.
    pub fn number(&self, index: usize) -> Number {
        let bits = match self.element.words() {
            1 => u64::from(self.words[index]),
            _ => u64::from(self.words[2 * index]) | u64::from(self.words[2 * index + 1]) << 32,
        };
        Number::from_bits(self.element, bits)
    }

    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> + use<'a> {
        let view = self.clone();
        (0..self.size()).map(move |index| view.number(index))
    }

    pub fn to_array(&self) -> Array {
        Array {
            element: self.element,
            shape: self.shape.clone(),
            words: self.words.to_vec(),
            source: None,
        }
    }
}

/// An argument of `PRINT` or `HOST`.
#[derive(Clone, Debug)]
pub(crate) enum Value<'a> {
    Scalar(Element, Number),
    Array(ArrayView<'a>),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_cast_and_counted() {
        let values = [Number::Float64(-1.5), Number::Int32(300)];
        let read = |element| {
            let array = Array::from_numbers(element, vec![1, 2], values).unwrap();
            array.numbers().map(Number::as_f64).collect::<Vec<_>>()
        };
        assert_eq!(read(Element::Uint8), [255.0, 44.0]);
        assert_eq!(read(Element::Uint32), [4_294_967_295.0, 300.0]);
        assert_eq!(read(Element::Float64), [-1.5, 300.0]);
        for shape in [vec![], vec![3], vec![1, 1, 1, 2], vec![u32::MAX; 3]] {
            assert_eq!(Array::from_numbers(Element::Int64, shape, values), None);
        }
    }
}
