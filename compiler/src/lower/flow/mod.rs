//! Control flow: branches, loops, and the places where their paths meet.
//!
//! Blocks are laid out in the order of the source, so each `if` and each loop is in one piece.

mod branch;
mod for_range;
mod iterable;
mod liveness;
mod loops;
mod merge;
mod returns;

pub(super) use liveness::{Liveness, liveness};
pub(super) use loops::Loop;
pub(super) use merge::{Junction, Merged};
