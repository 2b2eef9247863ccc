//! What every front end needs: load a file of any kind, compile it, run it, and merge the findings.
//!
//! A [`Job`] is one file with its options. [`Job::prepare`] turns it and a [`LaunchRequest`] into a
//! [`Prepared`] run, and [`Prepared::run`] gives a [`Report`]. Nothing here touches a file or a
//! terminal: bytes come in, and values go out.

mod big_stack;
mod classic;
mod comparison;
mod data;
mod failure;
mod film;
mod findings;
mod input;
mod job;
mod json;
mod launch;
pub mod machine;
mod passes;
pub mod profile;
mod report;
mod testing;

pub use big_stack::on_big_stack;
pub use comparison::{Comparison, Difference};
pub use data::{ArrayFormat, Data};
pub use failure::{Failure, Refusal};
pub use findings::{Findings, Policy, Selector, code_named};
pub use input::{FileKind, Input};
pub use job::{Job, outline};
pub use json::write_json;
pub use launch::{BareRequest, LaunchRequest, Prepared};
pub use passes::pass_named;
pub use report::{BareMachine, Launch, Report};
pub use testing::TestRun;
