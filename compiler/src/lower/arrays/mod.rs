//! Arrays: shapes, subscripts and views, the same in a kernel as on the host.
//!
//! An array that the machine has stays one IR value, and pays for nothing here. Any other is a
//! [`crate::types::View`]: a machine array of one dimension, and the numbers that find an element in it.

mod dynamic;
mod elements;
mod index;
mod overlap;
mod records;
mod reshape;
mod slice;
mod view;

pub(super) use elements::Place;
pub(super) use index::Index;
