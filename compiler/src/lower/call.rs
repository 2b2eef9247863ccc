//! Calls: which version of which function, with which arguments?

use cranelift_entity::EntityRef;
use tgc_assembler::Dtype;
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::arguments::{Arguments, Given, Signature, bind};
use super::attribute::method_of;
use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned, Request, Side};
use crate::builtins;
use crate::ir::{FunctionId, Operation, ValueId, Values};
use crate::lower::declarations::{Header, Role, Wrapping};
use crate::names::{Local, Meaning, ScopeId};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Brackets, CompileTimeValue, Object, SourceType, Value};

/// A call whose arguments have been matched to a version of the function.
pub(super) struct Prepared {
    pub callee: FunctionId,
    pub arguments: Vec<Value>,
    /// The parts of the arguments, then those of what the callee captures.
    pub operands: Values,
    pub needs_rows: Option<Span>,
    result: SourceType,
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, call: ExprId) -> Outcome {
        let ExprKind::Call { callee, .. } = self.tree[call].kind else {
            return Err(Poisoned);
        };
        // The function's header has the options already.
        if let Some(wrapping) = Wrapping::at(self.context.names, self.scope, call) {
            return Ok(self.expr(wrapping.argument).value);
        }
        let callee = match (self.meaning(callee), &self.tree[callee].kind) {
            (Meaning::Function(routine), _) if self.in_library() => {
                let given = self.given(call, false)?;
                let values: Vec<&Value> = given.positional.iter().map(|it| &it.value).collect();
                return Ok(self.inline(routine, &values, given.span));
            }
            (Meaning::Function(function), _) => {
                return self.call_function(
                    &Value::CompileTime(CompileTimeValue::Function(function)),
                    call,
                );
            }
            (Meaning::Builtin(builtin), _) if builtin.signature.contains('(') => {
                return self.call_builtin(builtin, None, call);
            }
            (Meaning::Computed, ExprKind::Attribute { base, name }) => {
                let base = self.expr(*base);
                if name.text == "forall" && base.value.function().is_some() {
                    return self.for_all(&base, call);
                }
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

    fn call_value(&mut self, callee: &Operand, call: ExprId) -> Outcome {
        let name = self.quote(callee.span);
        let help = match callee.value {
            Value::Poison => return Err(Poisoned),
            _ if callee.value.function().is_some() => {
                return self.call_function(&callee.value, call);
            }
            Value::CompileTime(CompileTimeValue::Builtin(builtin)) => {
                return self.call_builtin(builtin, None, call);
            }
            Value::CompileTime(CompileTimeValue::Class(place)) => {
                return self.instantiate(place, call);
            }
            Value::Object(kind @ (Object::Launch | Object::ForAll), ref items) => {
                return self.launch(kind, items, call);
            }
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

    pub(super) fn header(
        &mut self,
        function: &Value,
        span: Span,
    ) -> Outcome<(ScopeId, &'a Header)> {
        let scope = function.function().ok_or(Poisoned)?;
        match self.context.declarations.header(scope) {
            Some(header) if self.callees.is_some() => Ok((scope, header)),
            _ => self
                .fail(unsupported(span, "a function cannot be called here").help("use a constant")),
        }
    }

    fn call_function(&mut self, function: &Value, call: ExprId) -> Outcome {
        let span = self.tree[call].span;
        let (scope, header) = self.header(function, span)?;
        if header.role == Role::Kernel && self.side == Side::Host {
            let name = self.context.names.scopes[scope].name();
            let error = mismatch(
                span,
                format!("`{name}` is a kernel, and is called without `[blocks, threads]`"),
            );
            self.report(
                error
                    .label(header.span, "the kernel")
                    .help(format!("launch it as `{name}[blocks, threads](…)`")),
            );
            // The arguments may be the sizes, as in `k(2, 4)(a)`, so they say nothing about types.
            let unknown = vec![Value::Poison; header.parameters.len()];
            self.version_for(function, true, &unknown, span)?;
            return Err(Poisoned);
        }
        // Python would call the function as it was before the signature, and that is not kept.
        if let (Some(wrapped_at), Side::Host) = (header.wrapped_at, self.side)
            && !self.rules.checks_annotations()
            && header.parameters.iter().any(|it| it.annotation.is_some())
        {
            let error = unsupported(
                span,
                "the host cannot call a function that `cuda.jit` has given a signature",
            );
            return self.fail(
                error
                    .label(wrapped_at, "given here")
                    .help("leave the signature out"),
            );
        }
        let Prepared {
            callee,
            operands,
            result,
            ..
        } = self.prepare(function, false, call)?;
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
    pub(super) fn expect_returned(&mut self, returned: ValueId, operand: &Operand) {
        let message = match (self.quote(operand.span), self.written(operand)) {
            (name, Some(ExprKind::Name(_))) => format!("`{name}` is `None` here"),
            (call, _) => format!("`{call}` ended without returning a value"),
        };
        self.require(
            &Value::Scalar(returned, Dtype::Bool),
            &message,
            operand.span,
        );
    }

    /// One to three integers, written as one or as a tuple.
    pub(super) fn sizes(&mut self, operand: &Operand, subject: &str) -> Outcome<Vec<Value>> {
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
    pub(super) fn prepare(
        &mut self,
        function: &Value,
        is_launch: bool,
        call: ExprId,
    ) -> Outcome<Prepared> {
        let span = self.tree[call].span;
        let (scope, header) = self.header(function, span)?;
        let arguments = self.arguments_for(scope, header, is_launch, call);
        let arguments = arguments.unwrap_or_else(|_| vec![Value::Poison; header.parameters.len()]);
        self.version_for(function, is_launch, &arguments, span)
    }

    fn side_of(&self, header: &Header, is_launch: bool) -> Side {
        if is_launch || header.role == Role::Kernel {
            Side::Device
        } else {
            self.side
        }
    }

    pub(super) fn version_for(
        &mut self,
        function: &Value,
        is_launch: bool,
        arguments: &[Value],
        span: Span,
    ) -> Outcome<Prepared> {
        let (scope, header) = self.header(function, span)?;
        let mut captured = self.environment(function, span);
        if is_launch {
            captured = captured.iter().map(|it| self.frozen(it, span)).collect();
        }
        let request = Request {
            scope,
            side: self.side_of(header, is_launch),
            arguments: arguments.iter().map(Value::source_type).collect(),
            captured: captured.iter().map(Value::source_type).collect(),
            is_called: !is_launch,
        };
        let all = [arguments, &captured].concat();
        let (Some(callees), true) = (&mut self.callees, self.code.is_reachable()) else {
            return Err(Poisoned);
        };
        let Some((callee, result)) = callees.version(request, span) else {
            let error = Diagnostic::new(
                Code::Limit,
                span,
                "the program needs too many versions of its functions",
            );
            return self.fail(error.note("a function is compiled once for each set of argument types, and for each string, function and size of an array that it is given"));
        };
        let needs_rows = callees.needs_rows(callee);
        self.needs_rows = self.needs_rows.or(needs_rows.filter(|_| !is_launch));
        self.called.push(callee);
        if header.role == Role::Unknown || all.iter().any(|it| it.source_type().is_poisoned()) {
            return Err(Poisoned);
        }
        Ok(Prepared {
            callee,
            arguments: arguments.to_vec(),
            operands: self.parts_of(&all, span),
            needs_rows,
            result,
        })
    }

    /// Matches the arguments to parameters that the user has named.
    pub(super) fn bind_to<'s>(
        &mut self,
        signature: &Signature<'s>,
        given: Given<'_>,
        definition: Option<Span>,
    ) -> Outcome<Arguments<'s>> {
        bind(signature, given).map_err(|mut error| {
            let mut names: Vec<&str> = signature.parameters.iter().map(|it| it.0).collect();
            names.extend(signature.rest_at.map(|_| "…"));
            error
                .help
                .get_or_insert_with(|| format!("its parameters are `({})`", names.join(", ")));
            self.report(error.label(definition, "defined here"))
        })
    }

    /// A value for each parameter, with defaults filled in and annotations checked.
    fn arguments_for(
        &mut self,
        function: ScopeId,
        header: &Header,
        is_launch: bool,
        call: ExprId,
    ) -> Outcome<Vec<Value>> {
        let given = self.given(call, false)?;
        let span = given.span;
        if header.role == Role::Unknown {
            return Err(Poisoned);
        }
        let name = self.context.names.scopes[function].name();
        let named = header.parameters.iter().filter(|it| !it.is_rest);
        let parameters = named.map(|it| (it.name.as_str(), it.default.is_some()));
        let signature = Signature {
            name,
            parameters: parameters.collect(),
            rest_at: header.parameters.iter().position(|it| it.is_rest),
        };
        let mut bound = self.bind_to(&signature, given, Some(header.span))?;
        if signature.rest_at.is_some() {
            let rest = Value::tuple(bound.rest.into_iter().map(|it| it.value));
            let rest = self.within_limits(rest, 0, span)?;
            bound.named.push(("", Some(rest.at(span))));
        }
        let mut values = Vec::new();
        for (parameter, (_, operand)) in header.parameters.iter().zip(bound.named) {
            let default = || parameter.default.clone().unwrap_or(Value::Poison).at(span);
            let operand = operand.unwrap_or_else(default);
            let value = match (&operand.value, parameter.annotation) {
                (Value::Sequence(Brackets::List, _), _) if is_launch => self.wrong(
                    &operand,
                    &format!("the argument for `{}`", parameter.name),
                    "an array",
                ),
                // The kernel would be blamed for the stand-in's type. See `lower`.
                (Value::Scalar(id, _), _) if is_launch && self.variables.stand_ins.contains(id) => {
                    self.fail(mismatch(operand.span, "this has no value yet"))
                }
                (value, Some(annotation)) if *value != Value::NONE => self.fit(
                    &operand,
                    annotation,
                    self.context
                        .rules(function, self.side_of(header, is_launch)),
                    &format!("`{}`", parameter.name),
                ),
                _ => Ok(operand.value.clone()),
            };
            let value = self.or_poison(value);
            let value = self.closed(&value, operand.span);
            // As in Numba, the arguments of a launch are not known when compiling.
            values.push(if is_launch {
                value
            } else {
                self.as_argument((function, Local::new(values.len())), value)
            });
        }
        Ok(values)
    }
}
