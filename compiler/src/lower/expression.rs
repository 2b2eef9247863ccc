//! Expressions: which value does each one have?

use tgc_diagnostics::{Code, Diagnostic, Span};

use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::builtins::Construct;
use crate::lower::declarations::Role;
use crate::names::Meaning;
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::{Brackets, CompileTimeValue, MOST_BITS, Object, Value};

/// How deeply tuples may nest, and how many values a nested one may hold. Without a limit,
/// `t = (t, t)` would double the work with each line.
const DEEPEST_TUPLE: usize = 16;
const LARGEST_TUPLE: usize = 1 << 16;

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, id: ExprId) -> Operand {
        let mut operand = self.expr_or_absent(id);
        match &operand.value {
            Value::Absent => operand.value = Value::NONE,
            Value::Maybe(returned, value) => {
                self.expect_returned(*returned, &operand);
                // So far, nothing but `None` has come round a loop.
                if **value == Value::Never {
                    _ = self.never_continue(operand.span);
                }
                operand.value = self.or_poison(Ok((**value).clone()));
            }
            _ => {}
        }
        operand
    }

    /// For where it does no harm if a call gives no value: on its own, or after `return`.
    pub(super) fn expr_or_absent(&mut self, id: ExprId) -> Operand {
        let value = if self.goes_on(self.tree[id].span) {
            self.evaluate(id)
        } else {
            Err(Poisoned)
        };
        let operand = Operand {
            value: self.or_poison(value).typed_by(self.rules),
            span: self.tree[id].span,
            expr: Some(id),
        };
        self.spend(operand.value.size());
        self.record_type(id, &operand.value);
        self.probe_expression(id, &operand);
        operand
    }

    pub(super) fn or_poison(&mut self, outcome: Outcome) -> Value {
        match outcome {
            Ok(Value::Poison | Value::Never) | Err(Poisoned) => {
                self.poisoned |= self.code.is_reachable();
                Value::Poison
            }
            Ok(value) => value,
        }
    }

    pub(super) fn meaning(&self, id: ExprId) -> Meaning {
        self.context.names.meaning(self.scope, id)
    }

    fn evaluate(&mut self, id: ExprId) -> Outcome {
        let span = self.tree[id].span;
        match &self.tree[id].kind {
            ExprKind::Int(value) if value.bits() > MOST_BITS => self.fail(Diagnostic::new(
                Code::Limit,
                span,
                "this integer is too large",
            )),
            ExprKind::Int(value) => Ok(Value::integer(value.clone())),
            ExprKind::Float(value) => Ok(Value::float(*value)),
            ExprKind::Imaginary(value) => {
                Ok(Value::complex(Value::float(0.0), Value::float(*value)))
            }
            ExprKind::Ellipsis => self.fail(unsupported(
                span,
                "`...` can only stand among indices, or on a line of its own",
            )),
            ExprKind::Class(_) => self.defined_class(span).unwrap_or(Err(Poisoned)),
            ExprKind::Bool(value) => Ok(Value::boolean(*value)),
            ExprKind::None => Ok(Value::NONE),
            ExprKind::String(text) => Ok(Value::string(text)),
            ExprKind::FString(parts) => self.formatted_string(parts, span),
            ExprKind::Tuple(items) => self.sequence(Brackets::Tuple, items, span),
            ExprKind::List(items) => {
                self.expect_host(span, "a list", "a kernel's own memory has a fixed size: use `local.array(n, dtype)`, or a tuple")?;
                self.sequence(Brackets::List, items, span)
            }
            ExprKind::Attribute { base, name } if matches!(self.meaning(id), Meaning::Computed) => {
                let base = self.expr(*base);
                self.attribute(&base, name)
            }
            ExprKind::Name(_) | ExprKind::Attribute { .. } | ExprKind::Lambda(_) => {
                self.named(id, span)
            }
            ExprKind::Unary { op, operand } => {
                let operand = self.expr(*operand);
                self.unary(*op, &operand, span)
            }
            ExprKind::Binary { first, rest } => Ok(self.binary_chain(*first, rest, span)),
            ExprKind::Compare { first, rest } => match rest[..] {
                [(operator, second)] => {
                    let left = self.compared(operator.op, *first);
                    self.compare_with(operator.op, &left, second).0
                }
                _ => Ok(self.choose(id, span, |_, holds| Value::boolean(holds).at(span))),
            },
            ExprKind::Logical { op, operands } => Ok(self.logical(*op, operands, span)),
            &ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => match (&self.tree[then].kind, &self.tree[otherwise].kind) {
                (ExprKind::String(then), ExprKind::String(otherwise)) => {
                    self.either_string(condition, then, otherwise)
                }
                _ => Ok(self.choose(condition, span, |this, holds| {
                    this.expr(if holds { then } else { otherwise })
                })),
            },
            ExprKind::Call { .. } => self.call(id),
            ExprKind::Subscript { base, indices } => self.subscript(*base, indices, span),
            ExprKind::Slice { .. } => self.fail(mismatch(span, "a slice can only index an array")),
            ExprKind::Starred(_) => self.fail(
                unsupported(span, "this call cannot take an unpacked tuple")
                    .help("write out each value, as in `f(t[0], t[1])`"),
            ),
            ExprKind::Error => Err(Poisoned),
        }
    }

    /// What follows `in`. A list that is written there is only looked at, so a kernel may have it.
    pub(super) fn collection(&mut self, id: ExprId) -> Operand {
        let (ExprKind::List(items), span) = (&self.tree[id].kind, self.tree[id].span) else {
            return self.expr(id);
        };
        let items = self.sequence(Brackets::Tuple, items, span);
        self.or_poison(items).at(span)
    }

    fn named(&mut self, id: ExprId, span: Span) -> Outcome {
        match self.meaning(id) {
            Meaning::Variable(owner, local) => self.read_variable(owner, local, span),
            Meaning::Builtin(builtin) => self.builtin_value(builtin, span),
            Meaning::Function(function) => {
                Ok(Value::CompileTime(CompileTimeValue::Function(function)))
            }
            Meaning::Namespace(_) | Meaning::File(_) => {
                let name = self.quote(span);
                let error = unsupported(span, format!("`{name}` is a module, not a value"));
                self.fail(error.help(format!("name something in it, as in `{name}.name`")))
            }
            Meaning::Computed | Meaning::Missing(..) | Meaning::Unusable(_) | Meaning::Broken => {
                Err(Poisoned)
            }
        }
    }

    /// Refuses a function that stands where its result is needed.
    pub(super) fn uncalled<Answer>(&mut self, function: &Operand) -> Outcome<Answer> {
        let name = self.quote(function.span);
        let header = function
            .value
            .function()
            .and_then(|it| self.context.declarations.header(it));
        let rest = match function.value {
            Value::CompileTime(CompileTimeValue::Builtin(builtin))
                if builtin.parameters().next().is_none() =>
            {
                "()"
            }
            Value::Object(Object::Launch | Object::ForAll, _) => "(…)",
            _ if header.is_some_and(|it| it.role == Role::Kernel) => "[blocks, threads](…)",
            _ => "(…)",
        };
        self.not_called(&name, &format!("{name}{rest}"), function.span)
            .and(Err(Poisoned))
    }

    /// A built-in that is not in the one kind of statement that can use it.
    pub(super) fn misplaced(&mut self, construct: Construct, span: Span) -> Outcome {
        let place = match construct {
            Construct::Enumerate | Construct::Zip => "in a `for` loop",
            Construct::Exception => "after `raise`",
            Construct::MakeNamedTuple if let Some(class) = self.defined_class(span) => {
                return class;
            }
            Construct::MakeNamedTuple => {
                "outside functions, as in `Point = namedtuple(\"Point\", \"x y\")`"
            }
            Construct::Base(_) => "as the base of a `class`",
            Construct::Auto => "for a member of an enum",
        };
        let name = self.source(span).split('(').next().unwrap_or_default();
        self.fail(unsupported(
            span,
            format!("`{name}` can only be used {place}"),
        ))
    }

    pub(super) fn not_called(&mut self, name: &str, call: &str, span: Span) -> Outcome {
        let error = unsupported(span, format!("`{name}` is named but not called"))
            .caption("a function does nothing without parentheses");
        self.fail(error.help(format!("write `{call}`")))
    }

    fn sequence(&mut self, brackets: Brackets, items: &[ExprId], span: Span) -> Outcome {
        let sequence = Value::Sequence(
            brackets,
            items.iter().map(|&item| self.expr(item).value).collect(),
        );
        self.within_limits(sequence, items.len(), span)
    }

    /// The items that are `written` out in the source do not count.
    pub(super) fn within_limits(&mut self, sequence: Value, written: usize, span: Span) -> Outcome {
        let mut room = LARGEST_TUPLE + written;
        if !fits(&sequence, DEEPEST_TUPLE, &mut room) {
            let error = Diagnostic::new(
                Code::Limit,
                span,
                "these tuples are nested too deeply, or hold too much",
            );
            return self.fail(error.help("use an array"));
        }
        Ok(sequence)
    }
}

fn fits(value: &Value, depth: usize, room: &mut usize) -> bool {
    let (Value::Sequence(_, items) | Value::Object(_, items)) = value else {
        return true;
    };
    if depth == 0 || items.len() > *room {
        return false;
    }
    *room -= items.len();
    items.iter().all(|item| fits(item, depth - 1, room))
}
