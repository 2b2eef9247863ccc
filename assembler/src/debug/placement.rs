//! Where do the elements of a source array lie, and which one holds a word of memory?

use std::cmp::Reverse;
use std::ops::Range;

use tgc_diagnostics::naming;

use super::{DebugType, RecordField};
use crate::{Dtype, Layout, Space};

/// Assembly can give any numbers for an array, so nothing here may overflow or trust them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub dtype: Dtype,
    pub space: Space,
    /// Of the element whose indices are all 0.
    pub address: i64,
    pub shape: Vec<u32>,
    /// In words.
    pub strides: Vec<i64>,
    pub field: Option<RecordField>,
}

impl Placement {
    /// An array that lies row by row.
    pub fn rows(dtype: Dtype, space: Space, address: i64, shape: &[u32]) -> Self {
        let mut strides = vec![i64::from(dtype.words()); shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis].saturating_mul(shape[axis].into());
        }
        Self {
            dtype,
            space,
            address,
            shape: shape.to_vec(),
            strides,
            field: None,
        }
    }

    /// An array that lies column by column.
    pub fn columns(dtype: Dtype, space: Space, address: i64, shape: &[u32]) -> Self {
        let reversed: Vec<u32> = shape.iter().rev().copied().collect();
        let mut placement = Self::rows(dtype, space, address, &reversed);
        placement.shape.reverse();
        placement.strides.reverse();
        placement
    }

    /// From the registers that carry a value of this type. `None` for a number.
    pub fn of(of: DebugType, registers: &[i64]) -> Option<Self> {
        let (view, &address) = (of.view?, registers.first()?);
        // A view's own numbers follow the length of its storage.
        let numbers = registers.get(1 + usize::from(view.machine_array().is_none())..)?;
        let (shape, rest) = numbers.split_at_checked(view.dimensions.into())?;
        let shape: Vec<u32> = shape.iter().map(|&size| size.max(0) as u32).collect();
        let mut placement = match view.layout {
            Layout::Fortran => Self::columns(of.dtype, view.space, address, &shape),
            Layout::C | Layout::Strided => Self::rows(of.dtype, view.space, address, &shape),
        };
        if view.layout == Layout::Strided {
            let in_words = |number: &i64| number * i64::from(view.storage.words());
            placement.address += in_words(rest.get(shape.len())?);
            placement.strides = rest[..shape.len()].iter().map(in_words).collect();
        }
        placement.field = of.field;
        Some(placement)
    }

    /// The number of elements.
    pub fn size(&self) -> u64 {
        (self.shape.iter()).fold(1, |size, &length| size.saturating_mul(length.into()))
    }

    /// From its lowest word to just past its highest.
    pub fn words(&self) -> Range<i64> {
        if self.size() == 0 {
            return self.address..self.address;
        }
        let mut words = self.address..self.address.saturating_add(self.dtype.words().into());
        for (&size, &stride) in self.shape.iter().zip(&self.strides) {
            let end = if stride < 0 {
                &mut words.start
            } else {
                &mut words.end
            };
            *end = end.saturating_add(stride.saturating_mul(i64::from(size) - 1));
        }
        words
    }

    /// Where the element, row or plane with these first indices starts.
    pub fn address_of(&self, indices: &[u64]) -> i64 {
        let steps = indices.iter().zip(&self.strides);
        steps.fold(self.address, |address, (&index, stride)| {
            address.saturating_add(stride.saturating_mul(index as i64))
        })
    }

    /// Where element number `flat` starts, counted row by row.
    pub fn address_at(&self, mut flat: u64) -> i64 {
        let mut address = self.address;
        for (&size, stride) in self.shape.iter().zip(&self.strides).rev() {
            let size = u64::from(size.max(1));
            address = address.saturating_add(stride.saturating_mul((flat % size) as i64));
            flat /= size;
        }
        address
    }

    /// The indices of the element that holds a word, if one does.
    pub fn indices_of(&self, word: i64) -> Option<Vec<u64>> {
        let words = Some(self.words()).filter(|words| words.contains(&word))?;
        let mut rest = word.abs_diff(words.start);
        // Slices of a contiguous array nest, so the longest stride takes all that it can.
        let mut axes: Vec<usize> = (0..self.shape.len()).collect();
        axes.sort_by_key(|&axis| Reverse(self.strides[axis].unsigned_abs()));
        let mut indices = vec![0; axes.len()];
        for axis in axes {
            let (stride, last) = (self.strides[axis], u64::from(self.shape[axis]) - 1);
            let steps = rest
                .checked_div(stride.unsigned_abs())
                .unwrap_or(0)
                .min(last);
            rest -= steps * stride.unsigned_abs();
            indices[axis] = if stride < 0 { last - steps } else { steps };
        }
        (rest < self.dtype.words().into()).then_some(indices)
    }

    /// `tile[3, 1]`, or for the field `points.at` of some records `points[3].at[1]`.
    pub fn element_name(&self, name: &str, indices: &[u64]) -> String {
        let subscript = |indices: &[u64]| match indices {
            [] => String::new(),
            _ => format!("[{}]", naming::list(indices)),
        };
        let outer = (self.field).and_then(|it| indices.split_at_checked(it.dimensions.into()));
        match outer.zip(name.rsplit_once('.')) {
            Some(((outer, inner), (records, field))) => {
                format!("{records}{}.{field}{}", subscript(outer), subscript(inner))
            }
            None => format!("{name}{}", subscript(indices)),
        }
    }

    /// The real parts of a complex array, or else the imaginary ones.
    pub fn part(&self, is_imaginary: bool) -> Self {
        let dtype = self.dtype.real();
        Self {
            dtype,
            address: self.address + i64::from(u32::from(is_imaginary) * dtype.words()),
            ..self.clone()
        }
    }
}
