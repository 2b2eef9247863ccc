//! What can be said about a program without running it?
//!
//! The analyses read the unoptimised IR, so that findings do not depend on `-O`.

mod barriers;
mod interpret;
mod launches;
mod uniformity;
mod witness;

use tgc_diagnostics::{Diagnostic, Sources};

use crate::ir::Module;
pub use uniformity::{Cause, Uniformity, released::Level};
pub(crate) use uniformity::{Watched, classes_json, classes_listing, graphviz, listing, watch};

pub(crate) fn analyse(module: &Module, sources: &Sources) -> Vec<Diagnostic> {
    let walker = interpret::Walker::new(module);
    let launches = launches::known_launches(&walker);
    let witnessed = witness::findings(&walker, &launches, sources);
    let mut diagnostics = barriers::findings(module, &launches, &witnessed.barriers, sources);
    diagnostics.extend(witnessed.diagnostics);
    diagnostics
}
