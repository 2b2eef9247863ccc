//! What an editor is told about a `.tk`, `.tgpu` or Python file.
//!
//! Each answer is a plain function from an analysis and a byte offset to plain data. Nothing here
//! needs a thread, a clock or a file, so that a web page can call it as the language server does;
//! `clippy.toml` holds the crate to that. What it opens is for tgc's own front ends alone.

#![cfg_attr(
    test,
    allow(
        clippy::disallowed_methods,
        reason = "tests read the examples, and cancel a run from another thread"
    )
)]

mod analysis;
mod answers;
mod assembly;
mod fixes;
#[cfg(test)]
mod fixture;
mod markdown;
mod problems;
mod repair;
mod run;
mod script;
mod source;
mod values;

#[doc(hidden)]
pub use {
    analysis::Analysis,
    answers::{Completion, Edit, Hint, Hover, Kind, Reference, Signature, Symbol, Token},
    fixes::Fix,
    problems::{Problem, Related},
    run::Run,
    script::is_script,
};
