//! The machine's three kinds of memory.

mod backup;
mod buffer;
mod dynamic;
mod global;
mod local;
mod sync_cell;

pub(crate) use backup::Backup;
pub(crate) use buffer::{Buffer, PlainBuffer, Runs, WithMargins};
pub(crate) use dynamic::DynamicMemory;
pub(crate) use global::{Allocation, GlobalMemory};
pub(crate) use local::LocalMemory;
pub(crate) use sync_cell::SyncCell;
