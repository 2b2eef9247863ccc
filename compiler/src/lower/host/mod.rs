//! Host code: the part of NumPy that makes arrays, and works on them whole.

mod array_operations;
mod axes;
mod create;
mod views;
