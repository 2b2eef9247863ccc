//! The compiler from .tk kernels to tgc assembly.

mod ir;
mod syntax;
