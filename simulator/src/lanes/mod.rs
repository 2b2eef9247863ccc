//! Values across the threads of a block. One thread's part of a value is a lane.
//!
//! This layer knows nothing of programs. It holds a block's registers, and applies one operation
//! to all their active lanes: in constant time where a [`Summary`] describes the lanes, and
//! otherwise in loops that are compiled for each level of vector instructions.

mod cpu;
mod geometry;
mod mask;
mod register;
mod registers;
mod summary;
pub(crate) mod transfer;
mod vector;

pub(crate) use cpu::Cpu;
pub(crate) use geometry::Geometry;
pub(crate) use mask::{Mask, lanes_of};
pub(crate) use registers::{Active, FramePlace, Output, Registers};
pub(crate) use summary::{Form, Interval, Prediction, Summary, predict};
pub(crate) use vector::{Lane, WARP, truncate};
