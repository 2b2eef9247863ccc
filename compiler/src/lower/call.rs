//! Calls and launches: which version of which function, with which arguments?

use tgc_assembler::Dtype;
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::arguments::{Signature, bind};
use super::attribute::method_of;
use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned, Request, Side};
use crate::builtins;
use crate::ir::{FunctionId, Operation, ValueId, Values};
use crate::lower::declarations::{Header, Role};
use crate::names::{Meaning, ScopeId};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Brackets, CompileTimeValue, SourceType, Value};

/// A call whose arguments have been matched to a version of the function.
struct Prepared {
    callee: FunctionId,
    operands: Values,
    result: SourceType,
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, call: ExprId) -> Outcome {
        let ExprKind::Call { callee, .. } = self.tree[call].kind else {
            return Err(Poisoned);
        };
        let callee = match (self.meaning(callee), &self.tree[callee].kind) {
            (Meaning::Function(routine), _) if self.in_library() => {
                let given = self.given(call, false);
                let values: Vec<&Value> = given.positional.iter().map(|it| &it.value).collect();
                return Ok(self.inline(routine, &values, given.span));
            }
            (Meaning::Function(function), _) => return self.call_function(function, call),
            (Meaning::Builtin(builtin), _) if builtin.signature.contains('(') => {
                return self.call_builtin(builtin, None, call);
            }
            (_, ExprKind::Subscript { base, indices })
                if let Meaning::Function(kernel) = self.meaning(*base) =>
            {
                return self.launch(kernel, indices, self.tree[callee].span, call);
            }
            (Meaning::Computed, ExprKind::Attribute { base, name }) => {
                if let (Meaning::Function(_), Some(advice)) = (
                    self.meaning(*base),
                    builtins::advice_for(&name.text, name.span),
                ) {
                    return self.fail(advice);
                }
                let base = self.expr(*base);
                if let Some(method) = method_of(&base.value, &name.text) {
                    let owner =
                        (base.value != Value::CompileTime(CompileTimeValue::Grid)).then_some(base);
                    return self.call_builtin(method, owner, call);
                }
                let value = self.attribute(&base, name);
                self.or_poison(value).at(self.tree[callee].span)
            }
            _ => self.expr(callee),
        };
        self.call_value(&callee, call)
    }

    /// Of all values, only a dtype can be called.
    fn call_value(&mut self, callee: &Operand, call: ExprId) -> Outcome {
        let name = self.quote(callee.span);
        let help = match callee.value {
            Value::Poison => return Err(Poisoned),
            Value::CompileTime(CompileTimeValue::Dtype(element)) => {
                match builtins::bare(element.name()) {
                    Some(builtins::Member::Builtin(cast)) => {
                        return self.call_builtin(cast, None, call);
                    }
                    _ => return Err(Poisoned),
                }
            }
            _ if let Some(spelling) = builtins::qualified_spelling(&name) => {
                format!("your own `{name}` hides the built-in; rename it, or write `{spelling}(…)`")
            }
            Value::Array(_) | Value::View(_) => {
                format!("an array is indexed with square brackets: `{name}[…]`")
            }
            _ => "leave the parentheses out, or put an operator before them".to_owned(),
        };
        let message = format!(
            "`{name}` is {}, which cannot be called",
            callee.value.source_type().describe()
        );
        self.fail(mismatch(callee.span, message).help(help))
    }

    fn header(&mut self, function: ScopeId, span: Span) -> Outcome<&'a Header> {
        match self.context.declarations.header(function) {
            Some(header) if self.callees.is_some() => Ok(header),
            _ => self
                .fail(unsupported(span, "a function cannot be called here").help("use a constant")),
        }
    }

    fn call_function(&mut self, function: ScopeId, call: ExprId) -> Outcome {
        let span = self.tree[call].span;
        let header = self.header(function, span)?;
        if header.role == Role::Kernel {
            let name = self.context.names.scopes[function].name();
            let error = mismatch(
                span,
                format!("`{name}` is a kernel, and is called without `[blocks, threads]`"),
            );
            self.report(error.label(header.span, "the kernel").help(match self.side {
                Side::Device => "a kernel can only call functions: mark it `@cuda.jit(device=True)`, or take its decorator away".to_owned(),
                _ => format!("launch it as `{name}[blocks, threads](…)`"),
            }));
            // The arguments may be the sizes, as in `k(2, 4)(a)`, so they say nothing about types.
            let unknown = vec![Value::Poison; header.parameters.len()];
            self.version_for(function, header, Side::Device, &unknown, span)?;
            return Err(Poisoned);
        }
        let Prepared {
            callee,
            operands,
            result,
        } = self.prepare(function, header, self.side, call)?;
        let mut results = Values::new();
        let value = result.assemble(&mut |part| {
            results.push(self.code.function.values.push(part));
            results[results.len() - 1]
        });
        self.code
            .push(Operation::Call(callee), &operands, &results, Some(span));
        if value == Value::Never {
            self.never_continue(span)
        } else {
            Ok(value)
        }
    }

    /// Python would go on with `None`, and fail when that is used.
    pub(super) fn expect_returned(&mut self, returned: ValueId, call: Span) {
        let message = format!("`{}` ended without returning a value", self.quote(call));
        self.require(&Value::Scalar(returned, Dtype::Bool), &message, call);
    }

    fn launch(
        &mut self,
        kernel: ScopeId,
        configuration: &[ExprId],
        brackets: Span,
        call: ExprId,
    ) -> Outcome {
        let span = self.tree[call].span;
        let header = self.header(kernel, span)?;
        self.expect_host(
            span,
            "launching a kernel",
            "launch both kernels from the host, one after the other",
        )?;
        if header.role == Role::Function {
            let message = format!(
                "`{}` is not a kernel, so it cannot be launched",
                self.context.names.scopes[kernel].name()
            );
            let error = mismatch(brackets, message).label(header.span, "a plain function");
            return self.fail(error.help("put `@kernel` or `@cuda.jit` above its `def`"));
        }
        let sizes = self.launch_sizes(configuration, brackets);
        let prepared = self.prepare(kernel, header, Side::Device, call)?;
        let mut operands = sizes?;
        operands.extend(prepared.operands);
        self.code
            .effect(Operation::Launch(prepared.callee), &operands, span);
        Ok(Value::NONE)
    }

    /// Blocks on three axes, then threads on three axes.
    fn launch_sizes(&mut self, configuration: &[ExprId], brackets: Span) -> Outcome<Values> {
        let mut given: Vec<Operand> = configuration.iter().map(|&it| self.expr(it)).collect();
        if let [only] = &given[..]
            && let Value::Sequence(Brackets::Tuple, items) = &only.value
        {
            given = items.iter().map(|item| only.with(item)).collect();
        }
        if given.iter().any(|it| it.value == Value::Poison) {
            return Err(Poisoned);
        }
        if !(2..=4).contains(&given.len()) {
            let error = mismatch(
                brackets,
                "a launch needs a number of blocks and a number of threads",
            );
            return self
                .fail(error.help(
                    "write `[blocks, threads]`, where each is an integer or a tuple of them",
                ));
        }
        if let Some(extra) = given[2..]
            .iter()
            .find(|it| self.known_integer(&it.value) != Some(0))
        {
            let error = unsupported(
                extra.span,
                "streams and dynamic shared memory are not supported",
            );
            return self.fail(
                error.help(
                    "write `[blocks, threads]`, and give each `shared.array` a constant shape",
                ),
            );
        }
        let mut sizes = Values::new();
        for (operand, noun) in given.iter().zip(["blocks", "threads"]) {
            let mut axes = self.sizes(operand, &format!("the number of {noun}"))?;
            axes.resize(3, Value::integer(1));
            sizes.extend(self.parts_of(&axes, operand.span));
        }
        Ok(sizes)
    }

    /// One to three integers, written as one or as a tuple.
    fn sizes(&mut self, operand: &Operand, subject: &str) -> Outcome<Vec<Value>> {
        let axes = operand.value.items().len();
        if !(1..=3).contains(&axes) {
            let message = format!("{subject} must have one to three dimensions, not {axes}");
            return self.fail(mismatch(operand.span, message));
        }
        self.integers(operand, subject)
    }

    /// The same for the shape of an array.
    pub(super) fn array_sizes(&mut self, operand: &Operand) -> Outcome<Vec<Value>> {
        if operand.value.items().is_empty() {
            return self.fail(mismatch(
                operand.span,
                "an array must have one dimension or more",
            ));
        }
        self.check_dimensions(operand.value.items().len(), operand.span)?;
        self.integers(operand, "an array's size")
    }

    fn integers(&mut self, operand: &Operand, subject: &str) -> Outcome<Vec<Value>> {
        let integer = |item| {
            self.expect_integer(&operand.with(item), subject)?;
            Ok(self.as_index(item, operand.span))
        };
        operand.value.items().iter().map(integer).collect()
    }

    /// Even after a mistake in the call, this asks for a version, so that the function is checked.
    fn prepare(
        &mut self,
        function: ScopeId,
        header: &Header,
        side: Side,
        call: ExprId,
    ) -> Outcome<Prepared> {
        let span = self.tree[call].span;
        let arguments = self.arguments_for(function, header, side, call);
        let arguments = arguments.unwrap_or_else(|_| vec![Value::Poison; header.parameters.len()]);
        self.version_for(function, header, side, &arguments, span)
    }

    fn version_for(
        &mut self,
        function: ScopeId,
        header: &Header,
        side: Side,
        arguments: &[Value],
        span: Span,
    ) -> Outcome<Prepared> {
        let request = Request {
            scope: function,
            side,
            arguments: arguments.iter().map(Value::source_type).collect(),
        };
        let (Some(callees), true) = (&mut self.callees, self.code.is_reachable()) else {
            return Err(Poisoned);
        };
        let Some((callee, result)) = callees.version(request, span) else {
            let error = Diagnostic::new(
                Code::Limit,
                span,
                "the program needs too many versions of its functions",
            );
            return self.fail(error.note("a function is compiled once for each set of argument types, and for each string that it is given"));
        };
        self.called.push(callee);
        if header.role == Role::Unknown || arguments.iter().any(|it| it.source_type().is_poisoned())
        {
            return Err(Poisoned);
        }
        Ok(Prepared {
            callee,
            operands: self.parts_of(arguments, span),
            result,
        })
    }

    /// A value for each parameter, with defaults filled in and annotations checked.
    fn arguments_for(
        &mut self,
        function: ScopeId,
        header: &Header,
        side: Side,
        call: ExprId,
    ) -> Outcome<Vec<Value>> {
        let given = self.given(call, false);
        let span = given.span;
        if header.role == Role::Unknown {
            return Err(Poisoned);
        }
        let name = self.context.names.scopes[function].name();
        let parameters = header
            .parameters
            .iter()
            .map(|it| (it.name.as_str(), it.default.is_some()));
        let signature = Signature {
            name,
            parameters: parameters.collect(),
            rest_at: None,
        };
        let bound = bind(&signature, given).map_err(|mut error| {
            let names: Vec<&str> = signature.parameters.iter().map(|it| it.0).collect();
            error
                .help
                .get_or_insert_with(|| format!("its parameters are `({})`", names.join(", ")));
            self.report(error.label(header.span, "defined here"))
        })?;
        let mut values = Vec::new();
        for (parameter, (_, operand)) in header.parameters.iter().zip(bound.named) {
            let default = || parameter.default.clone().unwrap_or(Value::Poison).at(span);
            let operand = operand.unwrap_or_else(default);
            let value = match (&operand.value, parameter.annotation) {
                (Value::Sequence(Brackets::List, _), _) if header.role == Role::Kernel => self
                    .wrong(
                        &operand,
                        &format!("the argument for `{}`", parameter.name),
                        "an array",
                    ),
                // The kernel would be blamed for the stand-in's type. See `lower`.
                (Value::Scalar(id, _), _)
                    if header.role == Role::Kernel && self.variables.stand_ins.contains(id) =>
                {
                    self.fail(mismatch(operand.span, "this has no value yet"))
                }
                (value, Some(annotation)) if *value != Value::NONE => self.fit(
                    &operand,
                    annotation,
                    self.context.rules(function, side),
                    &format!("`{}`", parameter.name),
                ),
                _ => Ok(operand.value),
            };
            values.push(self.or_poison(value));
        }
        Ok(values)
    }
}
