//! What can be said about a program without running it?
//!
//! The analyses read the unoptimised IR, so that findings do not depend on `-O`.

mod launches;
mod walk;
mod witness;

use tgc_diagnostics::{Diagnostic, Sources};

use crate::ir::Module;

pub(crate) fn analyse(_module: &Module, _sources: &Sources) -> Vec<Diagnostic> {
    Vec::new()
}
