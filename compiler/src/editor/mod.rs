//! What may an editor know about a program? One pass of the front end gives an [`Outline`].
//!
//! 1. `definitions.rs` lists the scopes and what each one defines.
//! 2. `occurrences.rs` says what each name stands for, in lines that do not parse too.
//! 3. `values.rs` gathers the types that lowering saw, and asks the analysis for their uniformity.
//! 4. `statements.rs` lists the statements, with the uniformity of their conditions.
//!
//! No step needs a program without errors: each says what it can.

mod built_in;
mod definitions;
mod model;
mod occurrences;
mod statements;
mod values;
mod wider;
mod wording;

use std::sync::Arc;

use tgc_diagnostics::{Diagnostic, SourceFile};

use crate::excerpt::KernelExcerpt;
pub use crate::lower::Form;
use crate::lower::{Context, Recorded, specialise};
pub use crate::syntax::{Lexeme, LexemeKind, lexemes, normalised_name};
use crate::{Imports, Options, Typing, analysis, ir, names, pipeline};
pub use analysis::{Cause, Level, Uniformity};
pub use built_in::BuiltIn;
pub use model::*;
#[doc(hidden)]
pub use wider::Wider;

/// Gives the diagnostics of [`crate::compile`] too.
pub fn outline(file: Arc<SourceFile>, imports: &dyn Imports) -> (Outline, Vec<Diagnostic>) {
    let (outline, _, diagnostics) =
        pipeline::front_end(file, imports, &Options::default(), describe);
    (outline, diagnostics)
}

/// The same for [`crate::compile_excerpts`].
#[doc(hidden)]
pub fn outline_excerpts(kernels: &[KernelExcerpt]) -> (Outline, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let files = names::excerpts::load(kernels, Typing::Numba, &mut diagnostics);
    let outline = match files.kernels.is_empty() {
        false => pipeline::declared(&files, &mut diagnostics, describe),
        true => Outline {
            sources: files.sources,
            ..Outline::default()
        },
    };
    (outline, pipeline::tidy(diagnostics))
}

fn describe(mut context: Context<'_>, diagnostics: &mut Vec<Diagnostic>) -> Outline {
    (context.checks, context.recorded) = (true, Recorded::Named);
    let (names, sources) = (context.names, &context.names.files.sources);
    let lowered = specialise::all_versions(context, diagnostics);
    if lowered.can_run {
        pipeline::check(&lowered.module, names, diagnostics);
    }

    let mut outline = Outline {
        sources: sources.clone(),
        can_run: lowered.can_run,
        typing: Some(names.files[tgc_diagnostics::FileId(0)].typing),
        ..Outline::default()
    };
    let targets = definitions::define(context, &lowered, &mut outline);
    outline.occurrences = occurrences::in_trees(names, &targets, &outline);
    if names.files.has_errors {
        occurrences::add_from_broken_lines(&mut outline);
    }
    let type_table = values::TypeTable::of(&lowered);
    let is_sound = lowered.can_run || ir::verify(&lowered.module).is_ok();
    let seen = is_sound.then(|| analysis::watch(&lowered.module, type_table.watched(), sources));
    let seen = seen.unwrap_or_default();
    outline.values = type_table.into_values(seen.values);
    outline.statements = statements::list(names, &seen.branches);
    outline
}
