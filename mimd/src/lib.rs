//! MIMD on the simulated GPU: a different program on each thread.

pub mod image;
pub mod instructions;
