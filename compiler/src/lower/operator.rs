//! Operators: which opcode, and in which type?

use tgc_assembler::{Dtype, Element, Opcode};
use tgc_diagnostics::Span;

use super::annotation::dtype_of;
use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::syntax::ast::{BinaryOp, CompareOp, ExprId, ExprKind, Operator, UnaryOp};
use crate::types::{Brackets, Object, Value};

/// An operator or a maths function, at one place in the source.
#[derive(Clone, Copy)]
pub(super) struct Arithmetic<'a> {
    pub opcode: Opcode,
    /// As the user wrote it.
    pub name: &'a str,
    /// Integers are converted to floats, even if the opcode has an integer form.
    pub on_floats: bool,
    pub span: Span,
}

impl<'a> Arithmetic<'a> {
    pub(super) fn new(opcode: Opcode, name: &'a str, span: Span) -> Self {
        Self {
            opcode,
            name,
            on_floats: false,
            span,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Operand, span: Span) -> Outcome {
        let apply = |opcode| Arithmetic::new(opcode, op.symbol(), span);
        match (op, &operand.value) {
            (UnaryOp::Not, _) => {
                let truth = self.truth(operand)?;
                Ok(self.compute_in(
                    Element::Bool,
                    Opcode::Equal,
                    &[&truth, &Value::boolean(false)],
                    span,
                ))
            }
            (UnaryOp::Invert, array)
                if array.view_type().is_some_and(|it| it.dtype == Dtype::Bool) =>
            {
                self.arithmetic(
                    apply(Opcode::Xor),
                    &[operand, &Value::boolean(true).at(span)],
                )
            }
            (UnaryOp::Invert, _) => self.arithmetic(apply(Opcode::Not), &[operand]),
            (UnaryOp::Negate, _) => self.arithmetic(apply(Opcode::Negate), &[operand]),
            (UnaryOp::Plus, number) if let Some(dtype) = number.scalar_type() => {
                let working = self
                    .rules
                    .operands(Opcode::Negate, &[number])
                    .unwrap_or(dtype);
                let result = self.rules.result(Opcode::Negate, working);
                Ok(if result == dtype {
                    number.clone()
                } else {
                    self.cast(number, result, span)
                })
            }
            (UnaryOp::Plus, _) => self.arithmetic(
                apply(Opcode::Multiply),
                &[operand, &Value::integer(1).at(span)],
            ),
        }
    }

    pub(super) fn binary_chain(
        &mut self,
        first: ExprId,
        rest: &[(Operator<BinaryOp>, ExprId)],
        whole: Span,
    ) -> Value {
        let mut left = self.expr(first);
        for (index, &(operator, right)) in rest.iter().enumerate() {
            let right = self.expr(right);
            let span = match rest.get(index + 1) {
                Some((next, _)) => self.before(whole, next.span),
                None => whole,
            };
            let result = self.binary(operator.op, &left, &right, span);
            left = self.or_poison(result).at(span);
            self.record_link(&left.value, span);
        }
        left.value
    }

    /// The part of a chain before an operator, with any closing parenthesis.
    fn before(&self, whole: Span, operator: Span) -> Span {
        let text = self.source(Span {
            end: operator.start,
            ..whole
        });
        Span {
            end: whole.start + text.trim_end().len() as u32,
            ..whole
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Outcome {
        match (&left.value, &right.value) {
            (Value::Poison, _) | (_, Value::Poison) => return Err(Poisoned),
            (Value::Text(..), _) | (_, Value::Text(..)) => {
                return self.string_operator(op, left, right, span);
            }
            (Value::Sequence(brackets, first), Value::Sequence(same, second))
                if op == BinaryOp::Add && brackets.plain() == same.plain() =>
            {
                let items = first.iter().chain(second.iter()).cloned().collect();
                return self.within_limits(Value::Sequence(brackets.plain(), items), 0, span);
            }
            _ if op == BinaryOp::Multiply
                && [left, right].iter().any(|it| self.is_written_out(it)) =>
            {
                let error = unsupported(span, "a list or a tuple cannot be repeated with `*`");
                return self.fail(error.help("make an array, with `zeros(n)` or `full(n, value)`"));
            }
            _ => {}
        }
        let opcode = match op {
            BinaryOp::MatrixMultiply => return self.matrix_product(left, right, span),
            BinaryOp::Add => Opcode::Add,
            BinaryOp::Subtract => Opcode::Subtract,
            BinaryOp::Multiply => Opcode::Multiply,
            BinaryOp::Divide => Opcode::Divide,
            BinaryOp::FloorDivide => Opcode::FloorDivide,
            BinaryOp::Modulo => Opcode::Modulo,
            BinaryOp::Power => Opcode::Power,
            BinaryOp::ShiftLeft => Opcode::ShiftLeft,
            BinaryOp::ShiftRight => Opcode::ShiftRight,
            BinaryOp::BitAnd => Opcode::And,
            BinaryOp::BitOr => Opcode::Or,
            BinaryOp::BitXor => Opcode::Xor,
        };
        self.arithmetic(Arithmetic::new(opcode, op.symbol(), span), &[left, right])
    }

    /// Whether it is a list, or a tuple in its own brackets, which Python would repeat.
    fn is_written_out(&self, operand: &Operand) -> bool {
        matches!(operand.value, Value::Sequence(Brackets::List, _))
            || matches!(self.written(operand), Some(ExprKind::Tuple(_)))
    }

    /// An operand of a comparison. That of `is` may be `None` on some paths.
    pub(super) fn compared(&mut self, op: CompareOp, id: ExprId) -> Operand {
        match op {
            CompareOp::Is | CompareOp::IsNot => self.expr_or_absent(id),
            _ => self.expr(id),
        }
    }

    /// Evaluates the right side, and gives that too.
    pub(super) fn compare_with(
        &mut self,
        op: CompareOp,
        left: &Operand,
        right: ExprId,
    ) -> (Outcome, Operand) {
        if matches!(op, CompareOp::In | CompareOp::NotIn)
            && let Some(bounds) = self.range_bounds(right)
        {
            let span = left.span.to(self.tree[right].span);
            let mut holds = bounds.and_then(|it| self.is_in_range(left, &it, span));
            if op == CompareOp::NotIn {
                holds = holds.and_then(|it| self.unary(UnaryOp::Not, &it.at(span), span));
            }
            return (holds, Value::NONE.at(self.tree[right].span));
        }
        let right = match op {
            CompareOp::In | CompareOp::NotIn => self.collection(right),
            _ => self.compared(op, right),
        };
        (self.compare(op, left, &right), right)
    }

    pub(super) fn compare(&mut self, op: CompareOp, left: &Operand, right: &Operand) -> Outcome {
        let span = left.span.to(right.span);
        let opcode = match op {
            CompareOp::Equal => Opcode::Equal,
            CompareOp::NotEqual => Opcode::NotEqual,
            CompareOp::Less => Opcode::Less,
            CompareOp::LessEqual => Opcode::LessEqual,
            CompareOp::Greater => Opcode::Greater,
            CompareOp::GreaterEqual => Opcode::GreaterEqual,
            CompareOp::In => return self.is_in(left, right, span),
            CompareOp::Is => return self.is_same(left, right, span),
            CompareOp::NotIn | CompareOp::IsNot => {
                let opposite = if op == CompareOp::NotIn {
                    CompareOp::In
                } else {
                    CompareOp::Is
                };
                let holds = self.compare(opposite, left, right)?;
                return self.unary(UnaryOp::Not, &holds.at(span), span);
            }
        };
        if matches!(op, CompareOp::Equal | CompareOp::NotEqual)
            && let Some(equal) = self.structures_equal(left, right)
        {
            return Ok(self.compute_in(
                Element::Bool,
                opcode,
                &[&equal?, &Value::boolean(true)],
                span,
            ));
        }
        if let (Value::Sequence(_, a), Value::Sequence(_, b)) = (&left.value, &right.value) {
            return self.items_in_order(op, a, b, span);
        }
        self.arithmetic(Arithmetic::new(opcode, op.symbol(), span), &[left, right])
    }

    /// `<` and its kin on tuples. The first items that differ decide, or else the lengths.
    fn items_in_order(
        &mut self,
        op: CompareOp,
        left: &[Value],
        right: &[Value],
        span: Span,
    ) -> Outcome {
        let [first, second] = [left, right].map(|it| Value::integer(it.len()).at(span));
        let mut holds = self.compare(op, &first, &second)?;
        for (a, b) in left.iter().zip(right).rev() {
            let [a, b] = [a, b].map(|it| it.clone().at(span));
            let [same, ordered] = [CompareOp::Equal, op].map(|op| {
                let answer = self.compare(op, &a, &b)?;
                self.truth(&answer.at(span))
            });
            holds = self.select(&same?, &holds, &ordered?, span);
        }
        Ok(holds)
    }

    /// `==` on tuples, strings, dtypes and `None`. Gives `None` for anything else.
    fn structures_equal(&mut self, left: &Operand, right: &Operand) -> Option<Outcome> {
        let equal = match (&left.value, &right.value) {
            (Value::Poison, _) | (_, Value::Poison) => return Some(Err(Poisoned)),
            (Value::Sequence(brackets, a), Value::Sequence(same, b))
                if brackets.plain() == same.plain() && a.len() == b.len() =>
            {
                return Some(self.items_equal(a, b, left.span.to(right.span)));
            }
            (Value::Sequence(..), Value::Sequence(..)) => false,
            (Value::Object(class @ Object::Member(_), a), Value::Object(same, b))
                if class == same =>
            {
                return Some(self.items_equal(a, b, left.span.to(right.span)));
            }
            (Value::Object(Object::Member(_), _), Value::Object(Object::Member(_), _)) => false,
            (a, b) if *a == Value::NONE || *b == Value::NONE => a == b,
            (a @ Value::Text(..), b @ Value::Text(..)) => a.as_string()? == b.as_string()?,
            (a, b) => dtype_of(a)? == dtype_of(b)?,
        };
        Some(Ok(Value::boolean(equal)))
    }

    fn items_equal(&mut self, left: &[Value], right: &[Value], span: Span) -> Outcome {
        let mut all = Value::boolean(true);
        for (a, b) in left.iter().zip(right) {
            let equal = self.compare(CompareOp::Equal, &a.clone().at(span), &b.clone().at(span))?;
            let equal = self.truth(&equal.at(span))?;
            all = self.compute_in(Element::Bool, Opcode::And, &[&all, &equal], span);
        }
        Ok(all)
    }

    /// Applies an operator to numbers or, on the host, to each element of arrays.
    pub(super) fn arithmetic(
        &mut self,
        operation: Arithmetic<'_>,
        operands: &[&Operand],
    ) -> Outcome {
        let Arithmetic {
            opcode, name, span, ..
        } = operation;
        if operands.iter().any(|it| it.value == Value::Poison) {
            return Err(Poisoned);
        }
        let is_array = |operand: &&Operand| operand.value.view_type().is_some();
        if let Some(other) = operands
            .iter()
            .find(|it| !is_array(it) && it.value.scalar_type().is_none())
        {
            return self.wrong(other, &format!("an operand of `{name}`"), "a number");
        }
        if operands.iter().any(is_array) {
            return self.on_each_element(operation, operands);
        }
        let values: Vec<&Value> = operands.iter().map(|it| &it.value).collect();
        let working = match operation.on_floats {
            true => self.rules.working_in(opcode, self.rules.maths(&values)),
            false => self.rules.operands(opcode, &values),
        };
        let Some(working) = working else {
            return self.has_no_form(operation, operands);
        };
        let result = self.operate(working, opcode, &values, span);
        // An exact constant stays one.
        let dtype = self.rules.result(opcode, working);
        let is_ready = result.scalar_type().is_none_or(|it| it == dtype)
            || matches!(&result, Value::Constant(it) if it.exact().is_some());
        Ok(if is_ready {
            result
        } else {
            self.cast(&result, dtype, span)
        })
    }

    /// An operator of the source, on numbers that it converts to `working`.
    pub(super) fn operate(
        &mut self,
        working: Dtype,
        opcode: Opcode,
        values: &[&Value],
        span: Span,
    ) -> Value {
        let is_constant = values.iter().all(|it| it.is_constant());
        let types = values
            .iter()
            .filter_map(|it| it.scalar_type())
            .collect::<Vec<_>>();
        match (opcode, values) {
            // A square is common, and a product is far cheaper than a power.
            (Opcode::Power, &[base @ Value::Scalar(..), Value::Constant(exponent)])
                if exponent.exact() == Some(2.into()) =>
            {
                self.compute_in(working, Opcode::Multiply, &[base, base], span)
            }
            (Opcode::Power, &[base, exponent])
                if !is_constant && self.rules.multiplies_out(types[0], types[1]) =>
            {
                let base = self.cast(base, working, span);
                self.call_library("power_by_products", &[&base, exponent], span)
            }
            (Opcode::Minimum | Opcode::Maximum, &[a, b])
                if working.is_float() && self.rules.extremes_skip_nan() =>
            {
                let extreme = self.compute_in(working, opcode, values, span);
                let is_nan = self.compute_in(working, Opcode::NotEqual, &[a, a], span);
                let other = self.cast(b, working, span);
                self.select(&is_nan, &other, &extreme, span)
            }
            (Opcode::Not, &[truth]) if working == Dtype::Bool => {
                self.compute_in(working, Opcode::Xor, &[truth, &Value::boolean(true)], span)
            }
            _ if self.rules.wraps_silently(opcode, working) => {
                self.wrapping(working.register(), opcode, values, span)
            }
            _ => self.compute_in(working, opcode, values, span),
        }
    }

    pub(super) fn has_no_form(
        &mut self,
        operation: Arithmetic<'_>,
        operands: &[&Operand],
    ) -> Outcome {
        let dtypes = operands.iter().filter_map(|it| {
            it.value
                .scalar_type()
                .or(it.value.view_type().map(|it| it.dtype))
        });
        if dtypes.clone().any(Dtype::is_complex) {
            let error = mismatch(
                operation.span,
                format!("`{}` does not work on complex numbers", operation.name),
            );
            return self
                .fail(error.help("use `.real`, `.imag` or `abs`, or a function of `cmath`"));
        }
        let mut error = mismatch(
            operation.span,
            format!("`{}` works on integers, not on floats", operation.name),
        );
        for operand in operands {
            error = error.label(
                operand.span,
                format!("this is {}", operand.value.source_type().describe()),
            );
        }
        self.fail(error.help(match operation.opcode {
            Opcode::Xor => "`^` is exclusive or; a power is written `**`",
            Opcode::And | Opcode::Or => {
                "to join two comparisons, use `and` or `or`; else convert with `int(…)`"
            }
            _ => "convert it with `int(…)`",
        }))
    }
}
