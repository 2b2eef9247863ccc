//! What may an editor know about a program?

mod built_in;
mod model;

use std::sync::Arc;

use tgc_diagnostics::{Diagnostic, SourceFile};

use crate::{Imports, Options};
pub use built_in::BuiltIn;
pub use model::*;

/// Gives the diagnostics of [`crate::compile`] too.
pub fn outline(file: Arc<SourceFile>, imports: &dyn Imports) -> (Outline, Vec<Diagnostic>) {
    let compiled = crate::compile(file, imports, &Options::default());
    let outline = Outline {
        sources: compiled.sources,
        can_run: compiled.program.is_some(),
        ..Outline::default()
    };
    (outline, compiled.diagnostics)
}
