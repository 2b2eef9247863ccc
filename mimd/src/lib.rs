//! MIMD on the simulated GPU: a different program on each thread, after Dietz and Young.
//!
//! The kernel is an interpreter for a stack machine, and each thread is one of its processing
//! elements (PEs). [`link`] makes an [`Application`] of several files, [`Application::run`] runs
//! it, and [`bench()`] compares the ways to build the interpreter.
//!
//! | Module | Makes |
//! | --- | --- |
//! | `instructions` | the table from which everything else is derived |
//! | `compile` | `.mog` text from `.tk` |
//! | `assemble` | an `image` from `.mog` text |
//! | `plan` | the shape of a strategy's interpreter |
//! | `generate` | that interpreter and its image, as `.tk` |
//! | `run` | results, faults and cycles from that `.tk` |

mod application;
pub mod assemble;
mod bench;
pub mod compile;
pub mod generate;
pub mod image;
pub mod instructions;
pub mod plan;
mod run;

pub use application::{Application, Language, MOST_PES, Options, Part, link};
pub use bench::{Measurements, Workload, bench};
pub use generate::Layout;
pub use plan::Strategy;
pub use run::Outcome;
