//! A vectorised GPU simulator for tgc assembly.

mod array;
mod library;
#[cfg(test)]
mod numpy_cases;
mod text;

pub use array::Array;
