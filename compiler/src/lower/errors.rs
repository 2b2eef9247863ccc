//! Reporting errors, and the checks that many constructs share.

use tgc_assembler::{Dtype, Format, FunctionKind, Opcode, ViewType};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::{Lowerer, Operand, Outcome, Poisoned, Side};
use crate::builtins::{Action, Maths};
use crate::ir::Operation;
use crate::syntax::ast::{BinaryOp, ExprKind};
use crate::types::{CompileTimeValue, Object, Value};

pub(super) fn mismatch(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::TypeMismatch, span, message)
}

pub(super) fn unsupported(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Unsupported, span, message)
}

impl Lowerer<'_> {
    /// Reports an error. Types come from the caller, so a wrong one points there too.
    pub(super) fn report(&mut self, mut error: Diagnostic) -> Poisoned {
        if let Some(site) = self.code.site {
            error = Diagnostic::new(error.code, site, error.message);
        }
        if let Some((call, arguments @ [_, ..])) = self.origin
            && error.code == Code::TypeMismatch
            && error.span != Some(call)
            && !arguments
                .iter()
                .any(|source_type| source_type.is_poisoned())
        {
            let source_types: Vec<String> = arguments.iter().map(ToString::to_string).collect();
            let message = format!(
                "`{}` is given ({}) here",
                self.code.function.name,
                source_types.join(", ")
            );
            error = error.label(call, message);
        }
        if self.code.is_reachable() {
            self.errors.push(error);
        }
        Poisoned
    }

    pub(super) fn fail<Answer>(&mut self, error: Diagnostic) -> Outcome<Answer> {
        Err(self.report(error))
    }

    /// Marks the errors of a check as ones that no other types of the parameters would avoid.
    pub(super) fn whatever_the_guess<Answer>(
        &mut self,
        check: impl FnOnce(&mut Self) -> Answer,
    ) -> Answer {
        let before = self.errors.len();
        let answer = check(self);
        self.certain_errors.extend(before..self.errors.len());
        answer
    }

    /// For a mistake that only a run can see: stops it unless a `bool` is true.
    pub(super) fn require(&mut self, holds: &Value, message: &str, span: Span) {
        if *holds == Value::boolean(true) {
            return;
        }
        let holds = self.convert(holds, Dtype::Bool, span);
        let mut format = Format::default();
        format.push_text(message);
        self.code
            .effect(Operation::Assert(Box::new(format)), &[holds], span);
    }

    /// Refuses an operand because `subject` must be `wanted`.
    pub(super) fn wrong<Answer>(
        &mut self,
        operand: &Operand,
        subject: &str,
        wanted: &str,
    ) -> Outcome<Answer> {
        let source_type = operand.value.source_type();
        if source_type.is_poisoned() {
            return Err(Poisoned);
        }
        if source_type.is_callable() {
            return self.uncalled(operand);
        }
        let mut error = mismatch(
            operand.span,
            format!("{subject} must be {wanted}, not {}", source_type.describe()),
        )
        .caption(format!("this is {}", source_type.describe()));
        let source = self.quote(operand.span);
        error.help = match &operand.value {
            Value::CompileTime(CompileTimeValue::Position(_)) => {
                Some(format!("choose an axis, as in `{source}.x`"))
            }
            Value::CompileTime(CompileTimeValue::None)
                if !matches!(self.written(operand), Some(ExprKind::None)) =>
            {
                Some("a function gives `None` unless it has a `return` with a value".to_owned())
            }
            value
                if value
                    .dimensions()
                    .is_some_and(|it| it > 1 || self.is_subscript(operand)) =>
            {
                Some("give an index for each dimension to get one element".to_owned())
            }
            Value::Object(Object::Range(_), _) => {
                Some("for an array of such numbers, use `arange`".to_owned())
            }
            Value::Complex(_) => Some(format!(
                "take a part, as in `{source}.real`, or its size with `abs`"
            )),
            Value::Array(_) | Value::View(_) => {
                Some(format!("choose one element, as in `{source}[i]`"))
            }
            Value::Sequence(..) if wanted == "an array" => Some(format!(
                "make an array of it on the host, with `array({source})`"
            )),
            Value::Sequence(..) => Some(format!("choose one of its values, as in `{source}[0]`")),
            value if wanted == "an integer" && value.scalar_type().is_some() => {
                Some(self.advice_for_an_integer(operand, &source))
            }
            _ => None,
        };
        self.fail(error)
    }

    /// How to mend a float that should have been an integer.
    fn advice_for_an_integer(&self, float: &Operand, source: &str) -> String {
        let (mut pending, mut operators) = (Vec::from_iter(float.expr), Vec::new());
        while let Some(id) = pending.pop() {
            if let Some(Action::Maths(Maths::OnFloats(Opcode::Floor | Opcode::Ceiling))) =
                self.builtin_called(id).map(|it| it.action)
            {
                return format!("NumPy rounds to a whole float; write `int({source})`");
            }
            if let ExprKind::Binary { rest, .. } = &self.tree[id].kind {
                operators.extend(rest.iter().map(|it| it.0.op));
            }
            self.tree[id]
                .kind
                .for_each_child(|child| pending.push(child));
        }
        if operators.contains(&BinaryOp::Divide) && !operators.contains(&BinaryOp::FloorDivide) {
            "`/` always gives a float; divide with `//` to get an integer".to_owned()
        } else {
            format!("if it comes from a `/`, divide with `//`; or convert it, with `int({source})`")
        }
    }

    pub(super) fn is_subscript(&self, operand: &Operand) -> bool {
        matches!(self.written(operand), Some(ExprKind::Subscript { .. }))
    }

    /// Any number, complex ones too.
    pub(super) fn expect_number(&mut self, operand: &Operand, subject: &str) -> Outcome<Dtype> {
        operand
            .value
            .scalar_type()
            .map_or_else(|| self.wrong(operand, subject, "a number"), Ok)
    }

    pub(super) fn expect_scalar(&mut self, operand: &Operand, subject: &str) -> Outcome<Dtype> {
        match self.expect_number(operand, subject)? {
            dtype if dtype.is_complex() => self.wrong(operand, subject, "a real number"),
            dtype => Ok(dtype),
        }
    }

    /// A `bool` will do.
    pub(super) fn expect_integer(&mut self, operand: &Operand, subject: &str) -> Outcome<Dtype> {
        let dtype = operand.value.scalar_type().filter(|it| it.is_integral());
        match (dtype, operand.value.scalar_type()) {
            (Some(dtype), _) => Ok(dtype),
            // Guesses are integers, so a float comes from the code itself.
            (None, Some(_)) => {
                self.whatever_the_guess(|this| this.wrong(operand, subject, "an integer"))
            }
            (None, None) => self.wrong(operand, subject, "an integer"),
        }
    }

    /// Any array of numbers.
    pub(super) fn expect_view(&mut self, operand: &Operand, subject: &str) -> Outcome<ViewType> {
        let wanted = if let Value::Records(..) = operand.value {
            "an array of numbers"
        } else {
            "an array"
        };
        operand
            .value
            .view_type()
            .map_or_else(|| self.wrong(operand, subject, wanted), Ok)
    }

    /// Any array, of records too.
    pub(super) fn expect_dimensions(&mut self, operand: &Operand, subject: &str) -> Outcome<usize> {
        operand
            .value
            .dimensions()
            .map_or_else(|| self.wrong(operand, subject, "an array"), Ok)
    }

    pub(super) fn expect_host(&mut self, span: Span, what: &str, help: &str) -> Outcome<()> {
        if self.side != Side::Device {
            return Ok(());
        }
        let error = unsupported(span, format!("{what} works only in host code"))
            .caption("this runs in a kernel");
        self.fail(self.with_caller(error, "a kernel").help(help))
    }

    pub(super) fn expect_kernel(&mut self, span: Span, what: &str) -> Outcome<()> {
        if self.side != Side::Host {
            return Ok(());
        }
        let error = unsupported(span, format!("`{what}` exists only inside a kernel"))
            .caption("this runs on the host");
        let help = if self.origin.is_some() {
            "mark the function with `@kernel`, and launch it as `name[blocks, threads](arguments)`"
        } else {
            if what.contains("sync") {
                "a launch ends before the next statement, so host code needs no barrier"
            } else {
                "host code is one thread; keep the sizes of a launch in variables of your own, such as `threads = 32`"
            }
        };
        self.fail(self.with_caller(error, "host code").help(help))
    }

    fn with_caller(&self, error: Diagnostic, caller: &str) -> Diagnostic {
        let function = &self.code.function;
        let call = self
            .origin
            .filter(|_| function.kind == FunctionKind::Function);
        error.label(
            call.map(|(span, _)| span),
            format!("{caller} calls `{}` here", function.name),
        )
    }

    /// The source of an expression, for a message.
    pub(super) fn quote(&self, span: Span) -> String {
        shorten(self.source(span))
    }
}

/// Cuts source text to fit in a line of a message.
pub(super) fn shorten(source: &str) -> String {
    const LONGEST: usize = 60;
    let first_line = source.chars().take_while(|&it| it != '\n');
    let start: String = first_line.take(LONGEST).collect();
    if start.len() < source.len() {
        start + "…"
    } else {
        start
    }
}
