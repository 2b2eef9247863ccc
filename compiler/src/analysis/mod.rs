//! What can be said about a program without running it?
//!
//! The analyses read the unoptimised IR, so that findings do not depend on `-O`.

mod barriers;
mod launches;
mod uniformity;
mod walk;
mod witness;

use tgc_diagnostics::{Diagnostic, Sources};

use crate::ir::Module;
pub(crate) use uniformity::{Watched, graphviz, listing, watch};

pub(crate) fn analyse(module: &Module, sources: &Sources) -> Vec<Diagnostic> {
    let launches = launches::known_launches(module);
    let witnessed = witness::findings(module, &launches, sources);
    let mut diagnostics = barriers::findings(module, &launches, &witnessed.barriers, sources);
    diagnostics.extend(witnessed.diagnostics);
    diagnostics
}
