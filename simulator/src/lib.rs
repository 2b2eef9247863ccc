//! A vectorised GPU simulator for tgc assembly.

mod array;
mod text;

pub use array::Array;
