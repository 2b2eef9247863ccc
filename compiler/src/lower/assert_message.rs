//! An `assert` in a test, or on whole arrays: what does it show when it is false?
//!
//! The condition is taken apart, so that its two sides are still at hand afterwards. For arrays,
//! code that runs only after a failure makes a mask of the elements, and looks up the first bad one.

use tgc_assembler::{Element, HostFunction, Opcode, Type};
use tgc_diagnostics::Span;

use super::operator::Arithmetic;
use super::strings::Text;
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::builtins::{Action, Whole};
use crate::names::Meaning;
use crate::syntax::ast::{CompareOp, ExprId, ExprKind, LogicalOp, UnaryOp};
use crate::types::{Array, Value, numpy};

type Sides = [Operand; 2];

/// What a condition was worked out from.
enum Evidence {
    Nothing,
    Values(Sides),
    /// A comparison of each element, all of which should have come out as `wanted`.
    Mask {
        sides: Sides,
        mask: Array,
        wanted: bool,
    },
    Equal(Sides),
    Close {
        sides: Sides,
        tolerances: [Operand; 2],
    },
}

impl Lowerer<'_> {
    pub(super) fn assertion_with_evidence(&mut self, condition: ExprId, message: Option<ExprId>) {
        let (tree, span) = (self.tree, self.tree[condition].span);
        if let ExprKind::Logical {
            op: LogicalOp::And,
            operands,
        } = &tree[condition].kind
        {
            for &operand in operands {
                self.assertion_with_evidence(operand, message);
            }
            return;
        }
        if !self.code.is_reachable() {
            return;
        }
        let (holds, evidence) = match self.examine(condition) {
            Ok(examined) => examined,
            Err(Poisoned) => (self.or_poison(Err(Poisoned)), Evidence::Nothing),
        };
        let mut failed = self.junction("assert", span);
        let mut end = self.junction("end_assert", span);
        let holds = self.truth(&holds.at(span)).unwrap_or(Value::Poison);
        self.branch(&holds, &mut end, &mut failed, span);
        self.place(&failed);
        if self.code.is_reachable() {
            _ = self.fail_with(evidence, message, span);
        }
        self.jump(&mut end, None);
        self.place(&end);
    }

    /// Whether a condition, or a part of an `and`, has a form that can name its first wrong element.
    pub(super) fn compares_arrays(&self, condition: ExprId) -> bool {
        match &self.tree[condition].kind {
            ExprKind::Logical {
                op: LogicalOp::And,
                operands,
            } => operands.iter().any(|&it| self.compares_arrays(it)),
            _ => {
                let (call, reduction, name, _) = self.as_reduction(condition);
                let reduced = self.reduced(call, reduction, name);
                reduced.is_some_and(|it| self.comparison(it).is_some())
                    || self.builtin_called(condition).is_some_and(|it| {
                        matches!(
                            it.action,
                            Action::Whole(Whole::ArrayEqual | Whole::AllClose)
                        )
                    })
            }
        }
    }

    /// Reads a condition as `all(a == b)` or `not any(a != b)`: the call, its function, that one's
    /// name, and the answer that is wanted.
    fn as_reduction(&self, condition: ExprId) -> (ExprId, HostFunction, &'static str, bool) {
        match self.tree[condition].kind {
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => (operand, HostFunction::Any, "any", false),
            _ => (condition, HostFunction::All, "all", true),
        }
    }

    /// Evaluates a condition, with each of its parts once.
    fn examine(&mut self, condition: ExprId) -> Outcome<(Value, Evidence)> {
        let span = self.tree[condition].span;
        if let Some(comparison) = self.comparison(condition) {
            let (holds, sides) = self.compare_sides(comparison)?;
            return Ok((holds, Evidence::Values(sides)));
        }
        let (call, reduction, name, wanted) = self.as_reduction(condition);
        let reduced = self.reduced(call, reduction, name);
        if let Some(comparison) = reduced.and_then(|it| self.comparison(it)) {
            let (each, sides) = self.compare_sides(comparison)?;
            let (result, evidence) = match each {
                Value::Array(mask) => (
                    self.apply_to_array(reduction, &each.at(span), name, span)?,
                    Evidence::Mask {
                        sides,
                        mask,
                        wanted,
                    },
                ),
                Value::View(_) => (
                    self.apply_to_array(reduction, &each.at(span), name, span)?,
                    Evidence::Nothing,
                ),
                _ => (each, Evidence::Values(sides)),
            };
            let operands = [&result, &Value::boolean(wanted)];
            let holds = self.compute_in(Element::Bool, Opcode::Equal, &operands, span);
            return Ok((holds, evidence));
        }
        if let Some(builtin) = self.builtin_called(condition)
            && let Action::Whole(whole @ (Whole::ArrayEqual | Whole::AllClose)) = builtin.action
        {
            let arguments = self.builtin_arguments(builtin, None, condition)?;
            let holds = self.whole(whole, &arguments)?;
            let sides = [&arguments["a"], &arguments["b"]].map(|side| {
                let plain = self.as_the_machines(&[&side.value], span);
                plain.map_or_else(|| side.clone(), |it| side.with(&it[0]))
            });
            let is_rich = |it: &Operand| matches!(it.value, Value::View(_) | Value::Complex(_));
            let evidence = match whole {
                _ if sides.iter().any(is_rich) => Evidence::Nothing,
                Whole::ArrayEqual => Evidence::Equal(sides),
                _ => Evidence::Close {
                    sides,
                    tolerances: arguments.tolerances(),
                },
            };
            return Ok((holds, evidence));
        }
        Ok((self.expr(condition).value, Evidence::Nothing))
    }

    fn comparison(&self, expr: ExprId) -> Option<(ExprId, CompareOp, ExprId)> {
        match &self.tree[expr].kind {
            ExprKind::Compare { first, rest }
                if let &[(operator, second)] = &rest[..]
                    && !operator.op.is_word() =>
            {
                Some((*first, operator.op, second))
            }
            _ => None,
        }
    }

    fn compare_sides(
        &mut self,
        (left, op, right): (ExprId, CompareOp, ExprId),
    ) -> Outcome<(Value, Sides)> {
        let (left, right) = (self.expr(left), self.expr(right));
        Ok((self.compare(op, &left, &right)?, [left, right]))
    }

    /// The `x` of `all(x)` or `x.all()`, and likewise for another reduction.
    fn reduced(&self, call: ExprId, reduction: HostFunction, method: &str) -> Option<ExprId> {
        let ExprKind::Call {
            callee,
            arguments,
            keywords,
        } = &self.tree[call].kind
        else {
            return None;
        };
        let found = match (
            self.meaning(*callee),
            &self.tree[*callee].kind,
            &arguments[..],
        ) {
            (Meaning::Builtin(builtin), _, &[only]) if matches!(builtin.action, Action::Whole(Whole::Apply(it)) if it == reduction) => {
                only
            }
            (Meaning::Computed, ExprKind::Attribute { base, name }, []) if name.text == method => {
                *base
            }
            _ => return None,
        };
        keywords.is_empty().then_some(found)
    }

    /// The code that stops the run, once the condition is known to be false.
    fn fail_with(
        &mut self,
        evidence: Evidence,
        message: Option<ExprId>,
        span: Span,
    ) -> Outcome<()> {
        let mut text = Text::default();
        match message {
            Some(message) => {
                let message = self.expr(message);
                self.write(&mut text, &message, false)?;
            }
            None => text.push(&format!("`{}` is false", self.quote(span))),
        }
        match evidence {
            Evidence::Nothing => {}
            Evidence::Values(sides) => self.write_sides(&mut text, ": ", &sides)?,
            Evidence::Mask {
                sides,
                mask,
                wanted,
            } => self.write_first(&mut text, &sides, mask, wanted, span)?,
            Evidence::Equal([left, right]) => {
                let sides = [self.list_to_array(&left)?, self.list_to_array(&right)?];
                if self.assert_same_shape(text.clone(), &sides, span)? {
                    let mask = self.equal_elements(&sides, span)?;
                    self.write_difference(&mut text, &sides, &mask, span)?;
                }
            }
            Evidence::Close {
                sides: [left, right],
                tolerances,
            } => {
                let sides = [self.list_to_array(&left)?, self.list_to_array(&right)?];
                let mask = self.close_elements(&sides, &tolerances, span)?;
                self.write_difference(&mut text, &sides, &mask, span)?;
            }
        }
        self.emit_text(text, Some(&Value::boolean(false)), span)
    }

    /// Gives whether the shapes can be the same at all.
    fn assert_same_shape(&mut self, mut text: Text, sides: &Sides, span: Span) -> Outcome<bool> {
        let [Value::Array(left), Value::Array(right)] = [&sides[0].value, &sides[1].value] else {
            return Err(Poisoned);
        };
        let shapes =
            [left, right].map(|&it| Value::tuple(self.shape(&Value::Array(it), span)).at(span));
        let same = self.compare(CompareOp::Equal, &shapes[0], &shapes[1])?;
        self.write_sides(&mut text, ": the shapes differ, as ", &shapes)?;
        self.emit_text(text, Some(&same), span)?;
        Ok(left.of.dimensions == right.of.dimensions)
    }

    /// The rule of `array_equal`, for each element.
    fn equal_elements(&mut self, sides: &Sides, span: Span) -> Outcome<Operand> {
        let is_float =
            |side: &Operand| matches!(side.value, Value::Array(it) if it.of.element.is_float());
        let [a, b] = match sides.iter().any(is_float) {
            true => sides.each_ref().map(|side| self.as_float64(side, span)),
            false => sides.clone(),
        };
        self.apply(Opcode::Equal, &[&a, &b], span)
    }

    /// The rule of `allclose`, for each element.
    fn close_elements(
        &mut self,
        sides: &Sides,
        [relative, absolute]: &[Operand; 2],
        span: Span,
    ) -> Outcome<Operand> {
        let [a, b] = sides.each_ref().map(|side| self.as_float64(side, span));
        let size = self.apply(Opcode::Absolute, &[&b], span)?;
        let allowed = self.apply(Opcode::Multiply, &[&size, relative], span)?;
        let allowed = self.apply(Opcode::Add, &[&allowed, absolute], span)?;
        let gap = self.apply(Opcode::Subtract, &[&a, &b], span)?;
        let gap = self.apply(Opcode::Absolute, &[&gap], span)?;
        let near = self.apply(Opcode::LessEqual, &[&gap, &allowed], span)?;
        let infinity = Value::float(f64::INFINITY).at(span);
        let finite = self.apply(Opcode::Less, &[&size, &infinity], span)?;
        let near = self.apply(Opcode::And, &[&near, &finite], span)?;
        let equal = self.apply(Opcode::Equal, &[&a, &b], span)?;
        self.apply(Opcode::Or, &[&equal, &near], span)
    }

    fn apply(&mut self, opcode: Opcode, operands: &[&Operand], span: Span) -> Outcome<Operand> {
        let value = self.arithmetic(Arithmetic::new(opcode, "assert", span), operands)?;
        Ok(value.at(span))
    }

    fn as_float64(&mut self, side: &Operand, span: Span) -> Operand {
        match side.value {
            Value::Array(array) => {
                let result = numpy::array(Element::Float64, array.of.dimensions.into());
                self.host(HostFunction::Copy, &[Value::Array(array)], result, span)
            }
            _ => self.cast(&side.value, Element::Float64, span),
        }
        .at(span)
    }

    fn write_difference(
        &mut self,
        text: &mut Text,
        sides: &Sides,
        same: &Operand,
        span: Span,
    ) -> Outcome<()> {
        match same.value {
            Value::Array(mask) => self.write_first(text, sides, mask, true, span),
            _ => self.write_sides(text, ": ", sides),
        }
    }

    /// Both sides at the first element of the mask that is not `wanted`, and how many are not.
    fn write_first(
        &mut self,
        text: &mut Text,
        sides: &Sides,
        mask: Array,
        wanted: bool,
        span: Span,
    ) -> Outcome<()> {
        let search = match wanted {
            true => HostFunction::IndexOfMinimum,
            false => HostFunction::IndexOfMaximum,
        };
        let inputs = [Value::Array(mask)];
        let mut flat = self.host(search, &inputs, Type::Scalar(Element::Int32), span);
        let mut index = Vec::new();
        for size in self.shape(&inputs[0], span).iter().rev() {
            index.insert(0, self.compute(Opcode::Modulo, &[&flat, size], span));
            flat = self.compute(Opcode::FloorDivide, &[&flat, size], span);
        }
        for (axis, position) in index.iter().enumerate() {
            text.push(if axis == 0 { ": at [" } else { ", " });
            self.write(text, &position.clone().at(span), false)?;
        }
        let size = self.size(&inputs[0], span);
        let mut bad = self.host(
            HostFunction::Sum,
            &inputs,
            Type::Scalar(Element::Int64),
            span,
        );
        if wanted {
            bad = self.compute(Opcode::Subtract, &[&size, &bad], span);
        }
        // These loads come last, which is how a run finds the elements whose writers it names.
        let elements = (sides.each_ref()).map(|side| self.stretched_element(side, &index, span));
        self.write_sides(text, "] ", &elements)?;
        for (words, number) in [(" (wrong elements: ", bad), (" of ", size)] {
            text.push(words);
            self.write(text, &number.at(span), false)?;
        }
        text.push(")");
        Ok(())
    }

    /// The element that broadcasting puts at an index.
    fn stretched_element(&mut self, side: &Operand, index: &[Value], span: Span) -> Operand {
        let mut value = side.value.clone();
        while let Some(dimensions) = value.dimensions() {
            let size = self.extent(&value, 0, span);
            let position = self.compute(
                Opcode::Modulo,
                &[&index[index.len() - dimensions], &size],
                span,
            );
            value = self.item_at(&value, &position, span);
        }
        value.at(span)
    }

    fn write_sides(&mut self, text: &mut Text, before: &str, sides: &Sides) -> Outcome<()> {
        text.push(before);
        text.push("the left side is ");
        self.write(text, &sides[0], true)?;
        text.push(" and the right side is ");
        self.write(text, &sides[1], true)
    }
}
