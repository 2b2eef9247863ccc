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
mod wording;

use std::sync::Arc;

use tgc_diagnostics::{Diagnostic, SourceFile};

use crate::lower::Context;
pub use crate::syntax::{Lexeme, LexemeKind, lexemes, normalised_name};
use crate::{Imports, analysis, declarations, ir, names, specialise};
pub use built_in::BuiltIn;
pub use model::*;

/// Gives the diagnostics of [`crate::compile`] too.
pub fn outline(file: Arc<SourceFile>, imports: &dyn Imports) -> (Outline, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let files = names::load(file, imports, &mut diagnostics);
    let all_parses = diagnostics.is_empty();
    let names = names::resolve(&files, &mut diagnostics);
    let declarations = declarations::declare(&names, &mut diagnostics);
    let context = Context {
        names: &names,
        declarations: &declarations,
        checks: true,
        probes: false,
        sightings: true,
    };
    let survey = specialise::survey(context, &mut diagnostics);
    if survey.can_run {
        crate::check(&survey.module, &names, &mut diagnostics);
    }

    let mut outline = Outline {
        sources: files.sources.clone(),
        can_run: survey.can_run,
        ..Outline::default()
    };
    let targets = definitions::define(context, &survey, &mut outline);
    outline.occurrences = occurrences::in_trees(&names, &targets, &outline);
    if !all_parses {
        occurrences::add_from_broken_lines(&mut outline);
    }
    let sightings = values::Sightings::of(&survey);
    let is_sound = survey.can_run || ir::verify(&survey.module).is_ok();
    let seen =
        is_sound.then(|| analysis::watch(&survey.module, sightings.watched(), &files.sources));
    let seen = seen.unwrap_or_default();
    outline.values = sightings.into_values(seen.values);
    outline.statements = statements::list(&names, &seen.branches);
    (outline, crate::tidy(diagnostics))
}
