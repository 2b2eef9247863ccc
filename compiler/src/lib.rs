//! The compiler from .tk kernels to tgc assembly.
//!
//! Start at `pipeline`, which calls the stages in order. A module imports only from those above it
//! in this table, and from the small ones that they share: `interface`, `excerpt`, `interval`, `json` and `probe`.
//!
//! | Module | Its question |
//! | --- | --- |
//! | `ir` | What is the typed SSA that the stages pass on? |
//! | `syntax` | What tree does the text spell? |
//! | `builtins`, `names` | What does each name mean? |
//! | `testing` | How does one test become a program? |
//! | `types`, `lower` | Which versions of which functions are needed, and what SSA does each become? |
//! | `analysis` | Which values differ between threads, and which faults need no run to find? |
//! | `optimise` | What is a better form of the SSA? |
//! | `codegen` | Which instructions and registers? |
//! | `pipeline` | In what order do the stages run? |
//! | `stages` | How is each of them shown, as text or JSON? |
//! | `classic` | How does one launch run on the original TinyGPU? |
//! | `editor` | What may an editor know about all this? |

mod analysis;
mod builtins;
pub mod classic;
mod codegen;
pub mod editor;
#[doc(hidden)]
pub mod excerpt;
mod interface;
mod interval;
pub mod ir;
mod json;
mod lower;
mod names;
mod optimise;
mod pipeline;
mod probe;
mod stages;
mod syntax;
mod testing;
mod types;

pub use codegen::AllocationCost;
pub use editor::{Outline, outline};
#[doc(hidden)]
pub use excerpt::ArgumentType;
pub use interface::{
    Analysis, Compilation, Entry, Imports, KernelParameter, KernelSignature, Kernels, Lowering,
    NoImports, Options, Printed, Stage, Tests, Typing,
};
pub use ir::Style;
pub use optimise::NamedPass;
pub use pipeline::{
    analyse, analyse_ir, compile, compile_ir, kernels, lower, read_ir, read_ir_with,
};
pub use probe::Probe;
pub use stages::{print_ir_stage, print_stage, print_stage_as};
pub use syntax::{comments, nesting};
pub use testing::tests;
#[doc(hidden)]
pub use {
    builtins::spellings as builtin_spellings,
    codegen::{check_allocation, check_registers},
    names::{excerpts::revise_file, is_built_in_module},
    pipeline::{compile_excerpts, excerpt_types, kernels_with},
    testing::{ImportedModule, imported_modules},
};
