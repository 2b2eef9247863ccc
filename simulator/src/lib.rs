//! A vectorised GPU simulator for tgc assembly.

mod array;
mod library;
mod text;

pub use array::Array;
