//! What every front end needs: load a file of any kind, compile it, run it, and merge the findings.
//!
//! A [`Job`] is one file with its options. [`Job::prepare`] turns it and a [`LaunchRequest`] into a
//! [`Prepared`] run, and [`Prepared::run`] gives a [`Report`]. Nothing here touches a file or a
//! terminal: bytes come in, and values go out.

mod allocation;
mod big_stack;
mod capture;
mod data;
mod failure;
mod findings;
mod input;
mod job;
mod launch;
pub mod machine;
#[doc(hidden)]
pub mod project;
mod report;

pub use allocation::check_allocation;
pub use big_stack::on_big_stack;
#[doc(hidden)]
pub use capture::{Capture, Recorder};
pub use data::{ArrayFormat, Data};
pub use failure::{Failure, Refusal};
#[doc(hidden)]
pub use findings::Terms;
pub use findings::{Findings, Policy, Selector, code_named};
pub use input::{FileKind, Input};
pub use job::{Job, outline, pass_named};
#[doc(hidden)]
pub use job::{outline_excerpts, wider_under_numba};
pub use launch::{BareRequest, LaunchRequest, Prepared, TestRun};
#[doc(hidden)]
pub use launch::{Extent, Medium, View};
#[doc(hidden)]
pub use report::results::write_results;
pub use report::{BareMachine, Comparison, Difference, Launch, Report, profile, write_json};
pub use tgc_compiler::AllocationCost;
