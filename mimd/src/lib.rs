//! MIMD on the simulated GPU: a different program on each thread.

pub mod assemble;
pub mod compile;
pub mod generate;
pub mod image;
pub mod instructions;
pub mod plan;
