//! The library: routines that are written in `.tk`, for what the machine has no instruction.
//!
//! A call is lowered in place, with the routine's parameters bound to the values at hand. So a
//! routine is generic, a test of `a.ndim` or `x.dtype` costs nothing, and constants give a constant.
//! Every instruction and error gets the span of the user's call, and no tool sees the routine.
//!
//! The routines follow the rules of `.tk`. They have no defaults, annotations or top-level constants.

use std::hash::BuildHasher;
use std::mem::swap;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use cranelift_entity::EntityRef;
use rustc_hash::FxBuildHasher;
use tgc_diagnostics::{SourceFile, Span};

use super::flow::{self, Merged};
use super::variables::Variables;
use super::{Context, Lowerer, Recorded};
use crate::NoImports;
use crate::names::{self, Files, Local, Meaning, Names, ScopeId};
use crate::syntax::ast::{self, Stmt, StmtKind};
use crate::types::{Rules, Value};

const SOURCES: &[&str] = &[
    include_str!("arrays.tk"),
    include_str!("benches.tk"),
    include_str!("cmath.tk"),
    include_str!("complex.tk"),
    include_str!("libdevice.tk"),
    include_str!("maths.tk"),
    include_str!("numbers.tk"),
    include_str!("ranges.tk"),
    include_str!("xoroshiro.tk"),
];

/// Read once, and only if some program needs it.
static LIBRARY: LazyLock<Names<'static>> = LazyLock::new(|| {
    let mut errors = Vec::new();
    let file = Arc::new(SourceFile::new("library.tk", &SOURCES.join("\n")));
    let files: &Files = Box::leak(Box::new(names::load(file, &NoImports, None, &mut errors)));
    let names = names::resolve(files, &mut errors);
    assert!(errors.is_empty(), "the library has errors: {errors:#?}");
    names
});

impl<'a> Lowerer<'a> {
    pub(super) fn in_library(&self) -> bool {
        self.code.site.is_some()
    }

    pub(super) fn call_library(&mut self, name: &str, arguments: &[&Value], span: Span) -> Value {
        let Some(&Meaning::Function(routine)) = LIBRARY.scopes[ScopeId::MAIN].bindings.get(name)
        else {
            unreachable!("the library has no `{name}`")
        };
        self.inline(routine, arguments, span)
    }

    pub(super) fn inline(&mut self, routine: ScopeId, arguments: &[&Value], span: Span) -> Value {
        if arguments.contains(&&Value::Poison) {
            return Value::Poison;
        }
        let context = Context {
            names: &LIBRARY,
            probes: false,
            recorded: Recorded::Nothing,
            ..self.context
        };
        let types: Vec<_> = arguments.iter().map(|it| it.source_type()).collect();
        let site = self.code.site.unwrap_or(span);
        let mut other = Frame {
            context,
            scope: routine,
            tree: LIBRARY.tree(routine),
            rules: Rules::TK,
            liveness: Rc::new(flow::liveness(&LIBRARY, routine, &Default::default())),
            variables: Variables::default(),
            exit: flow::Junction::new(self.code.new_block("done".to_owned()), site),
            site: Some(site),
            instance: FxBuildHasher.hash_one((routine, types)),
        };
        self.exchange(&mut other);
        for (index, &argument) in arguments.iter().enumerate() {
            self.variables
                .set(Local::new(index), argument.clone().at(site));
        }
        let result = self.routine_body(LIBRARY.scopes[routine].body, site);
        self.exchange(&mut other);
        self.or_poison(Ok(result))
    }

    /// One with no branch stays within the current block.
    fn routine_body(&mut self, body: &'a [Stmt], site: Span) -> Value {
        let (last, others) = match body {
            [
                others @ ..,
                Stmt {
                    kind: StmtKind::Return(last),
                    ..
                },
            ] => (*last, others),
            _ => (None, body),
        };
        self.depth += 1;
        others
            .iter()
            .for_each(|statement| self.statement(statement));
        self.depth -= 1;
        let result = last.map_or(Value::NONE, |last| self.expr(last).value);
        if self.exit.is_unused() {
            return result;
        }
        self.go_to_exit(result.at(site));
        let exit = self.exit.take();
        self.place_with_result(&exit, Merged::Returned)
    }

    fn exchange(&mut self, other: &mut Frame<'a>) {
        swap(&mut self.context, &mut other.context);
        swap(&mut self.scope, &mut other.scope);
        swap(&mut self.tree, &mut other.tree);
        swap(&mut self.rules, &mut other.rules);
        swap(&mut self.liveness, &mut other.liveness);
        swap(&mut self.variables, &mut other.variables);
        swap(&mut self.exit, &mut other.exit);
        swap(&mut self.code.site, &mut other.site);
        swap(&mut self.instance, &mut other.instance);
    }
}

/// The part of a [`Lowerer`] that belongs to one body of source.
struct Frame<'a> {
    context: Context<'a>,
    scope: ScopeId,
    tree: &'a ast::Module,
    rules: Rules,
    liveness: Rc<flow::Liveness>,
    variables: Variables,
    exit: flow::Junction,
    site: Option<Span>,
    instance: u64,
}
