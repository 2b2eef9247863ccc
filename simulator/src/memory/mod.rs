//! The machine's three kinds of memory.

mod buffer;
mod global;
mod local;

pub(crate) use buffer::{Buffer, WithMargins, add_atomically, update_atomically};
pub(crate) use global::{Allocation, GlobalMemory};
pub(crate) use local::LocalMemory;
