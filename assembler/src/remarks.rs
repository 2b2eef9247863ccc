//! What the optimiser tells a profile: why a local array stays in memory.

use tgc_diagnostics::Span;

use crate::ArrayId;

/// They are no part of a program: its text and binary forms leave them out, and so does `==`.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// Whether it was compiled at `-O0`, and so takes more cycles than it need.
    pub is_unoptimised: bool,
    pub arrays: Vec<Remark>,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub array: ArrayId,
    /// What the line of `span` does, as in "passes it to a function".
    pub reason: &'static str,
    pub span: Option<Span>,
}

impl PartialEq for Remarks {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
