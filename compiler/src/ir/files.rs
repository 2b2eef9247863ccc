//! IR as a file: text or JSON, in SSA or before it.
//!
//! ```text
//! text or JSON ─ parse ─ arrange the blocks ─ build SSA ─ verify ─ Module
//! ```

use tgc_assembler::{Semantics, WarpOperation};
use tgc_diagnostics::{Diagnostic, FileId, Sources};

use super::text::{self, Form};
use super::{Module, Operation, arrange, callers_of, json, variables, verify};

/// How a stage is written. The default is text, in SSA.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    pub json: bool,
    /// The IR has variables in place of block parameters.
    pub before_ssa: bool,
}

/// Positions are shown for the spans that point into `sources`. The module must pass [`verify`].
pub fn print_as(module: &Module, sources: &Sources, style: Style) -> String {
    let print = if style.json { json::print } else { text::print };
    if !style.before_ssa {
        return print(module, sources);
    }
    let mut module = module.clone();
    module.functions.values_mut().for_each(variables::leave_ssa);
    print(&module, sources)
}

/// Its values have the names that the file gave them.
pub(crate) fn read(file: FileId, text: &str, require_ssa: bool) -> Result<Module, Vec<Diagnostic>> {
    let wanted = if require_ssa {
        Form::RequiredSsa
    } else {
        Form::Variables
    };
    let (mut module, form) = if text.trim_start().starts_with(['{', '[']) {
        (json::parse(file, text, wanted)?, wanted)
    } else {
        text::parse_as(file, text, wanted)?
    };
    let waiting = callers_of(&module, |_, it| waits(&it.operation));
    let mut errors = Vec::new();
    for function in module.functions.values_mut() {
        let mut done = arrange::arrange(function, |operation| match *operation {
            Operation::Call(callee) => waiting[callee],
            _ => waits(operation),
        });
        if done.is_ok() && form == Form::Variables {
            done = variables::build_ssa(function);
        }
        errors.extend(done.err().map(|error| *error));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    verify(&module).map(|()| module)
}

/// Whether it needs other threads to come to it too.
fn waits(operation: &Operation) -> bool {
    match operation {
        Operation::Intrinsic(intrinsic, _) => {
            matches!(intrinsic.semantics(), Semantics::Warp(it) if !matches!(it, WarpOperation::Lane))
        }
        other => matches!(other, Operation::Barrier(_)),
    }
}
