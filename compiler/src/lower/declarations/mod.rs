//! Declarations: what is known about constants and functions before any code is compiled?

mod constants;
mod guess_parameters;
mod header;
mod kernels;
mod visible;

use rustc_hash::FxHashMap;
use tgc_diagnostics::Diagnostic;

use crate::lower::budget::Budget;
use crate::lower::{Context, Recorded};
use crate::names::{Local, Names, ScopeId};
use crate::types::Value;

pub(crate) use guess_parameters::ParameterGuesses;
pub(crate) use header::{Header, Role};
pub(crate) use visible::visible_constants;

#[derive(Default)]
pub(crate) struct Declarations {
    constants: FxHashMap<(ScopeId, Local), Value>,
    headers: FxHashMap<ScopeId, Header>,
    pub(super) budget: Budget,
}

pub(crate) fn declare(names: &Names<'_>, errors: &mut Vec<Diagnostic>) -> Declarations {
    let mut declarations = Declarations::default();
    declarations.budget.refill(&names.files.sources);
    constants::fold_all(names, &mut declarations, errors);
    for (scope, function) in names.functions() {
        let header = header::read(declarations.context(names), scope, function, errors);
        declarations.headers.insert(scope, header);
    }
    errors.extend(declarations.budget.error());
    declarations
}

impl Declarations {
    pub(crate) fn constant(&self, scope: ScopeId, local: Local) -> Option<&Value> {
        self.constants.get(&(scope, local))
    }

    /// `None` for a file's top level.
    pub(crate) fn header(&self, scope: ScopeId) -> Option<&Header> {
        self.headers.get(&scope)
    }

    /// For lowering with no checks, and nothing kept for an editor.
    pub(crate) fn context<'a>(&'a self, names: &'a Names<'a>) -> Context<'a> {
        Context {
            names,
            declarations: self,
            checks: false,
            probes: false,
            recorded: Recorded::Nothing,
        }
    }
}
