//! Lowering: what typed SSA does one function become, for one set of argument types?
//!
//! One walk over the syntax tree keeps each variable's current [`Value`], checks types and emits
//! instructions. Where paths meet, a variable that is still live becomes a parameter of the block,
//! with the widest of its types (`flow/merge.rs`).
//!
//! A loop's first block is also entered from its end, which the walk has not seen yet:
//!
//! ```text
//! s = 0               the first walk takes `s` for an int32,
//! for i in range(n):
//!     s += a[i]       and here learns that a float32 comes round again.
//! ```
//!
//! So the whole function is walked until a walk learns nothing new, and only that last walk's
//! code and errors are kept. Most functions need one or two, however deeply their loops nest.

mod annotation;
mod arguments;
mod arrays;
mod assert_message;
mod assertion;
mod assignment;
mod attribute;
mod budget;
mod builder;
mod builtins;
mod call;
mod classes;
mod closures;
mod compute;
mod convert;
mod debug_types;
pub(crate) mod declarations;
mod errors;
mod expression;
mod flow;
mod host;
mod launch;
mod library;
mod membership;
mod operator;
mod optional;
mod portability;
mod probes;
pub(crate) mod specialise;
mod statement;
mod strings;
mod type_table;
mod variables;

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayDeclaration, Dtype, FunctionKind};
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::builtins::Builtin;
use crate::ir::{self, ArrayId, ArrayTypes, FunctionId, ValueId};
use crate::names::{Local, Meaning, Names, ScopeId};
use crate::syntax::ast::{self, ExprId, ExprKind};
use crate::types::{Rules, SourceType, Value};

pub(crate) use annotation::{Annotation, parse_signature};
use builder::Builder;
use declarations::{Declarations, Role, Variable};
use flow::{Junction, Liveness, Loop};
pub use type_table::Form;
pub(crate) use type_table::{Recorded, TypeEntry};
use variables::{AbsentRead, Variables};

const MOST_WALKS: usize = 1000;

/// What is known about the whole program.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub names: &'a Names<'a>,
    pub declarations: &'a Declarations,
    pub checks: bool,
    pub probes: bool,
    pub recorded: Recorded,
}

impl Context<'_> {
    pub(crate) fn rules(&self, scope: ScopeId, side: Side) -> Rules {
        let typing = self.names.files[self.names.scopes[scope].file].typing;
        let is_jitted = self
            .declarations
            .header(scope)
            .is_some_and(|it| it.is_jitted);
        Rules::new(typing, side == Side::Device, is_jitted)
    }
}

/// One version of a function, or the host code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    pub scope: ScopeId,
    pub side: Side,
    pub arguments: Vec<SourceType>,
    /// For the variables that it captures, which follow its arguments. A direct launch has none.
    pub captured: Vec<SourceType>,
    /// It is called and not launched, so even a kernel is compiled as a function.
    pub is_called: bool,
}

/// Where code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Host,
    Device,
    /// Nothing calls it, so it could be either.
    Unknown,
}

/// Who answers for the functions that this one calls.
pub(crate) trait Callees {
    /// The version and its result as far as that is known, or `None` if there are too many.
    fn version(&mut self, request: Request, call: Span) -> Option<(FunctionId, SourceType)>;

    /// Its [`Lowered::needs_rows`], as far as that is known.
    fn needs_rows(&self, version: FunctionId) -> Option<Span>;

    /// False only if the version surely leaves this array among its IR parameters as it is.
    fn may_write(&self, version: FunctionId, parameter: usize) -> bool;
}

pub(crate) struct Job<'a> {
    pub request: &'a Request,
    /// The call or launch that first asked for this version.
    pub origin: Option<Span>,
    /// What recursive calls are taken to return.
    pub result_so_far: &'a SourceType,
}

pub(crate) struct Lowered {
    /// Its array ids are those of `arrays`, and its function ids are those that `Callees` gave.
    pub function: ir::Function,
    pub arrays: PrimaryMap<ArrayId, ArrayDeclaration>,
    pub array_types: ArrayTypes,
    pub callees: Vec<FunctionId>,
    pub result: SourceType,
    /// The arrays that a kernel captures, which nothing may write to.
    pub read_only: Vec<(ValueId, Variable)>,
    /// Where it, or a function that it calls, reshapes an array that may not lie row by row.
    pub needs_rows: Option<Span>,
    pub errors: Vec<Diagnostic>,
    /// The indices of those that any types of the parameters would give.
    pub certain_errors: Vec<usize>,
    /// Reads of variables that cannot have a value, and notes. The code can still run.
    pub findings: Vec<Diagnostic>,
    /// Some value was poison, so the code must not run.
    pub poisoned: bool,
    pub type_table: Vec<TypeEntry>,
}

pub(crate) fn lower(context: Context<'_>, job: &Job<'_>, callees: &mut dyn Callees) -> Lowered {
    let rules = context.rules(job.request.scope, job.request.side);
    let lowered = lower_by(rules, context, job, callees);
    // Numba refuses `a[math.floor(x)]`, which has one clear meaning.
    let refusal = lowered
        .errors
        .iter()
        .find(|it| it.code == Code::TypeMismatch);
    let (Some(refusal), Some(fallback)) = (refusal, rules.fallback()) else {
        return lowered;
    };
    let mut second = lower_by(fallback, context, job, callees);
    if !second.errors.is_empty() || second.poisoned {
        return lowered;
    }
    let message = format!("Numba refuses this: {}", refusal.message);
    let note = format!(
        "so `{}` runs here by the typing rules of `.tk`",
        second.function.name
    );
    let help = "to Numba, `math.floor` gives a float, and so do a `uint64` and a signed integer that meet: convert with `int(…)`";
    second.findings.push(
        Diagnostic::new(Code::NotPortable, refusal.span, message)
            .note(note)
            .help(help),
    );
    second
}

fn lower_by(
    rules: Rules,
    context: Context<'_>,
    job: &Job<'_>,
    callees: &mut dyn Callees,
) -> Lowered {
    let liveness = Rc::new(flow::liveness(
        context.names,
        job.request.scope,
        &context.declarations.captures,
    ));
    let mut settle = |reads| settle(rules, context, job, &liveness, reads, callees);
    let strict = settle(AbsentRead::EndsPath);
    if strict
        .findings
        .iter()
        .all(|it| it.code == Code::NotPortable)
    {
        return strict;
    }
    // A run goes on after such a read, so the variable gets a stand-in. If the stand-in's type
    // does not suit, there is nothing to run.
    let mut lowered = settle(AbsentRead::GivesZero);
    if lowered.errors.is_empty() {
        lowered.findings = strict.findings;
    } else {
        lowered = settle(AbsentRead::GivesPoison);
        lowered.findings.clear();
        lowered.errors.extend(strict.findings);
    }
    lowered
}

/// Walks the function until the types in its loops stop widening.
fn settle(
    rules: Rules,
    context: Context<'_>,
    job: &Job<'_>,
    liveness: &Rc<Liveness>,
    reads: AbsentRead,
    callees: &mut dyn Callees,
) -> Lowered {
    let mut learnt = FxHashMap::default();
    let mut walks = 0;
    loop {
        let mut lowerer = Lowerer::new(
            context,
            job.request.scope,
            job.request.side,
            liveness.clone(),
        );
        lowerer.callees = Some(&mut *callees);
        lowerer.origin = job.origin.map(|span| (span, &job.request.arguments[..]));
        (lowerer.rules, lowerer.absent_read) = (rules, reads);
        lowerer.learnt = learnt;
        let result = lowerer.function(job);
        walks += 1;
        if lowerer.widened && walks == MOST_WALKS {
            let message = "the types of this function's variables take too long to work out";
            let error = Diagnostic::new(Code::Limit, lowerer.code.function.span, message);
            lowerer
                .errors
                .push(error.help(
                    "give each variable its widest type from the start, as in `total = 0.0`",
                ));
        } else if lowerer.widened {
            learnt = lowerer.learnt;
            continue;
        }
        return Lowered {
            function: lowerer.code.function,
            arrays: lowerer.arrays,
            array_types: lowerer.array_types,
            callees: lowerer.called,
            read_only: lowerer.read_only,
            needs_rows: lowerer.needs_rows,
            result,
            errors: lowerer.errors,
            certain_errors: lowerer.certain_errors,
            findings: lowerer.findings,
            poisoned: lowerer.poisoned,
            type_table: lowerer.type_table,
        };
    }
}

/// The value of an expression outside any function, if it folds to a constant.
pub(crate) fn constant(
    context: Context<'_>,
    scope: ScopeId,
    expr: ExprId,
    annotation: Option<ExprId>,
    errors: &mut Vec<Diagnostic>,
) -> Option<Value> {
    let value = outside_functions(context, scope, errors, |lowerer| {
        lowerer.annotated_value(expr, annotation).value
    });
    value.is_constant().then_some(value)
}

/// What an annotation in a `def` asks for, if it is one that we check.
pub(crate) fn annotation(
    context: Context<'_>,
    scope: ScopeId,
    expr: ExprId,
    errors: &mut Vec<Diagnostic>,
) -> Option<Annotation> {
    outside_functions(context, scope, errors, |lowerer| lowerer.annotation(expr))
}

/// Lends a lowerer that sees only constants, and whose code is thrown away.
fn outside_functions<Answer>(
    context: Context<'_>,
    scope: ScopeId,
    errors: &mut Vec<Diagnostic>,
    ask: impl FnOnce(&mut Lowerer<'_>) -> Answer,
) -> Answer {
    let mut lowerer = Lowerer::new(context, scope, Side::Unknown, Rc::default());
    let answer = ask(&mut lowerer);
    errors.append(&mut lowerer.errors);
    answer
}

/// A value, and the source that it came from.
#[derive(Clone, Debug)]
struct Operand {
    value: Value,
    span: Span,
    /// What was written there, for a message that depends on it.
    expr: Option<ExprId>,
}

impl Operand {
    /// Another value from the same source, such as one item of this tuple.
    fn with(&self, value: &Value) -> Self {
        Self {
            value: value.clone(),
            ..*self
        }
    }
}

impl Value {
    fn at(self, span: Span) -> Operand {
        Operand {
            value: self,
            span,
            expr: None,
        }
    }
}

/// There is no value, and nothing more to say: the mistake has been reported, here or earlier.
struct Poisoned;

type Outcome<Answer = Value> = Result<Answer, Poisoned>;

/// The state of one walk over one function.
struct Lowerer<'a> {
    context: Context<'a>,
    scope: ScopeId,
    tree: &'a ast::Module,
    side: Side,
    rules: Rules,
    liveness: Rc<Liveness>,
    /// Tells apart the library's routines, and the types that each is given. 0 in the user's code.
    instance: u64,
    /// `None` outside functions.
    callees: Option<&'a mut dyn Callees>,
    /// The call that asked for this version, and its argument types.
    origin: Option<(Span, &'a [SourceType])>,
    absent_read: AbsentRead,

    code: Builder,
    arrays: PrimaryMap<ArrayId, ArrayDeclaration>,
    array_types: ArrayTypes,
    called: Vec<FunctionId>,
    variables: Variables,
    /// The variables of other scopes, as they were at the call.
    captured: FxHashMap<Variable, Value>,
    read_only: Vec<(ValueId, Variable)>,
    needs_rows: Option<Span>,
    /// Where each `return` goes.
    exit: Junction,
    loops: Vec<Loop>,
    /// How many blocks hold the current statement.
    depth: usize,
    /// The name that the current statement assigns, after which an array is called.
    assigning: Option<&'a str>,
    /// Whether the current expression is the shape of a shared or local array.
    in_shape: bool,
    /// Whether it is an argument of `print`, and no array can change before that prints it.
    prints_at_once: bool,
    /// The type of each element and cast in the source, before it is read as a wider one.
    written_types: FxHashMap<Span, Dtype>,

    /// For a loop and a variable, the widest type that has come round.
    learnt: FxHashMap<(u64, Span, Local), SourceType>,
    /// This walk has added to `learnt`, so there must be another.
    widened: bool,
    errors: Vec<Diagnostic>,
    certain_errors: Vec<usize>,
    findings: Vec<Diagnostic>,
    poisoned: bool,
    /// A statement did not parse, so anything may be returned.
    has_broken_statement: bool,
    type_table: Vec<TypeEntry>,
}

impl<'a> Lowerer<'a> {
    fn new(context: Context<'a>, scope: ScopeId, side: Side, liveness: Rc<Liveness>) -> Self {
        let definition = &context.names.scopes[scope];
        let kind = match context.declarations.header(scope) {
            None => FunctionKind::Host,
            Some(header) if header.role == Role::Kernel => FunctionKind::Kernel,
            Some(_) => FunctionKind::Function,
        };
        let span = definition.function.map(|function| function.name.span);
        let mut code = Builder::new(definition.name(), kind, span);
        let exit = Junction::new(code.new_block("exit".to_owned()), span.unwrap_or_default());
        Self {
            context,
            scope,
            tree: context.names.tree(scope),
            side,
            rules: context.rules(scope, side),
            liveness,
            instance: 0,
            callees: None,
            origin: None,
            absent_read: AbsentRead::EndsPath,
            code,
            arrays: PrimaryMap::new(),
            array_types: ArrayTypes::default(),
            called: Vec::new(),
            variables: Variables::default(),
            captured: FxHashMap::default(),
            read_only: Vec::new(),
            needs_rows: None,
            exit,
            loops: Vec::new(),
            depth: 0,
            assigning: None,
            in_shape: false,
            prints_at_once: false,
            written_types: FxHashMap::default(),
            learnt: FxHashMap::default(),
            widened: false,
            errors: Vec::new(),
            certain_errors: Vec::new(),
            findings: Vec::new(),
            poisoned: false,
            has_broken_statement: false,
            type_table: Vec::new(),
        }
    }

    /// Gives the type of the function's result.
    fn function(&mut self, job: &Job<'_>) -> SourceType {
        let scope = &self.context.names.scopes[self.scope];
        if job.request.is_called {
            self.code.function.kind = FunctionKind::Function;
        }
        for (index, source_type) in job.request.arguments.iter().enumerate() {
            let local = Local::new(index);
            let variable = &scope.variables[local];
            let value = self.parameter(variable.name, source_type);
            self.record_target(Form::Variable, &value, variable.assignments[0]);
            let value = self.as_held(local, value);
            self.set_variable(local, value.at(variable.assignments[0]), true);
        }
        self.receive_captured(&job.request.captured);
        scope
            .body
            .iter()
            .for_each(|statement| self.statement(statement));
        let result = self.finish_function(job.result_so_far);
        if self.has_broken_statement {
            SourceType::Poison
        } else {
            result
        }
    }

    /// Adds a parameter to the function for each part of a value of this type.
    fn parameter(&mut self, name: &str, source_type: &SourceType) -> Value {
        let entry = self.code.function.layout[0];
        let value = source_type.assemble(&mut |part| self.code.new_parameter(entry, part));
        self.name_parameter(name, &value, self.exit.span());
        self.with_sizes_restored(&value, self.exit.span())
    }

    fn written(&self, operand: &Operand) -> Option<&'a ExprKind> {
        operand.expr.map(|id| &self.tree[id].kind)
    }

    /// The built-in that an expression calls, if it is such a call.
    fn builtin_called(&self, call: ExprId) -> Option<&'static Builtin> {
        match self.tree[call].kind {
            ExprKind::Call { callee, .. }
                if let Meaning::Builtin(builtin) = self.meaning(callee) =>
            {
                Some(builtin)
            }
            _ => None,
        }
    }

    fn source(&self, span: Span) -> &'a str {
        self.context.names.files.sources.text(span)
    }
}
