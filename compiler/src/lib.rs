//! The compiler from .tk kernels to tgc assembly.

mod codegen;
mod ir;
mod optimise;
mod syntax;
