//! Arrays that the machine does not have: views, and arrays of records.

use std::rc::Rc;

use tgc_assembler::{Dtype, Layout, ViewType};

use super::{Array, Value};
use crate::ir::ValueId;

/// A value of a [`ViewType`]. Its numbers are `int32`, and count elements of its storage.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct View {
    pub of: ViewType,
    pub storage: ValueId,
    pub shape: Vec<Value>,
    /// Empty unless it is strided, since those of the other layouts follow from the shape.
    pub strides: Vec<Value>,
    pub offset: Value,
}

impl View {
    /// One that fills its storage, row by row.
    pub(crate) fn filling(of: ViewType, storage: ValueId, shape: Vec<Value>) -> Self {
        let of = ViewType {
            layout: Layout::C,
            dimensions: shape.len() as u8,
            ..of
        };
        Self {
            of,
            storage,
            shape,
            strides: Vec::new(),
            offset: Value::integer(0),
        }
    }

    pub(crate) fn storage(&self) -> Array {
        Array {
            id: self.storage,
            of: self.of.storage_type(),
        }
    }

    /// The numbers among its [`ViewType::parts`], in order.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = &Value> {
        let offset = (self.of.layout == Layout::Strided).then_some(&self.offset);
        self.shape.iter().chain(&self.strides).chain(offset)
    }
}

/// What `np.dtype([("x", np.float32), ("at", np.int32, (2,))])` describes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub name: Rc<str>,
    pub dtype: Dtype,
    pub shape: Vec<u32>,
}

impl Field {
    pub(crate) fn bytes(&self) -> u64 {
        let sizes = self.shape.iter().map(|&size| u64::from(size));
        sizes.fold(self.dtype.bytes().into(), u64::saturating_mul)
    }
}

/// An array of records is an array for each field, whose first dimensions are these. One record
/// has none, and refers to its fields' elements where they lie.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Records {
    pub fields: Rc<[Field]>,
    pub dimensions: u8,
}

impl Records {
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|it| &*it.name == name)
    }

    /// The size of one, with no padding.
    pub(crate) fn bytes(&self) -> u64 {
        self.fields
            .iter()
            .map(Field::bytes)
            .fold(0, u64::saturating_add)
    }
}
