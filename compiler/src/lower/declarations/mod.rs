//! Declarations: what is known about constants and functions before any code is compiled?

mod captures;
mod constants;
mod given;
mod guess_parameters;
mod header;
mod kernels;
mod sizes;
mod visible;
mod wrapped;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_diagnostics::{Diagnostic, Span};

use crate::lower::budget::Budget;
use crate::lower::classes::Class;
use crate::lower::{Context, Recorded};
use crate::names::{Local, Names, ScopeId};
use crate::types::Value;

pub(crate) use captures::Captures;
pub(crate) use given::direct_request;
pub(crate) use guess_parameters::ParameterGuesses;
pub(crate) use header::{Header, Role};
pub(crate) use visible::visible_constants;
pub(crate) use wrapped::Wrapping;

pub(crate) type Variable = (ScopeId, Local);

#[derive(Default)]
pub(crate) struct Declarations {
    constants: FxHashMap<(ScopeId, Local), Value>,
    headers: FxHashMap<ScopeId, Header>,
    /// Each by the place of its definition. One with a mistake is `None`.
    pub(super) classes: FxHashMap<Span, Option<Class>>,
    pub(super) captures: Captures,
    /// The variables that may end up in the shape of a shared or local array.
    pub(super) sizes: FxHashSet<Variable>,
    pub(super) budget: Budget,
}

pub(crate) fn declare(names: &Names<'_>, errors: &mut Vec<Diagnostic>) -> Declarations {
    let mut declarations = Declarations::default();
    declarations.budget.refill(&names.files.sources);
    constants::fold_all(names, &mut declarations, errors);
    let mut wrappings = FxHashMap::<_, Vec<_>>::default();
    for wrapping in Wrapping::all(names) {
        wrappings
            .entry(wrapping.function)
            .or_default()
            .push(wrapping);
    }
    for (scope, function) in names.functions() {
        let wrappings = wrappings.remove(&scope).unwrap_or_default();
        let header = header::read(
            declarations.context(names),
            scope,
            function,
            &wrappings,
            errors,
        );
        declarations.headers.insert(scope, header);
    }
    declarations.captures = Captures::find(names, &declarations, errors);
    declarations.sizes = sizes::find(names);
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
