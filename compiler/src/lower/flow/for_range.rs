//! `for`: every such loop moves a hidden counter towards a bound.
//!
//! The counter must not wrap round in `range(2147483640, 2147483647, 4)`. Where that is not ruled
//! out, it is clamped before each step, so that it stops at the end of its type and fails the test.

use tgc_assembler::{Dtype, Opcode};
use tgc_diagnostics::Span;

use super::iterable::Iterable;
use crate::builtins::Action;
use crate::lower::arguments::Arguments;
use crate::lower::builder::Fact;

use crate::lower::{Lowerer, Operand, Outcome};

use crate::syntax::ast::{self, ExprId};
use crate::types::{Object, Rules, Value};

struct Counting {
    start: Value,
    /// The loop goes on while the counter is below this, or above it when counting down.
    bound: Value,
    counts_down: bool,
    step: Value,
    /// The furthest that the counter may be before a step.
    clamp: Option<Value>,
    item: Item,
}

/// What the loop's variable gets in each round.
enum Item {
    /// The counter, as this type.
    Counter(Dtype),
    /// The counter, with its bits flipped where this mask has ones.
    Flipped(Value, Dtype),
    /// The item that the counter numbers.
    Of(Iterable),
    Unknown,
}

impl Counting {
    fn up_to(bound: Value, item: Item) -> Self {
        Self {
            start: Value::integer(0),
            bound,
            counts_down: false,
            step: Value::integer(1),
            clamp: None,
            item,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(in crate::lower) fn for_loop(
        &mut self,
        statement: Span,
        target: ExprId,
        iterable: ExprId,
        body: &'a ast::Block,
        otherwise: &'a ast::Block,
    ) {
        let (heading, span) = (self.heading(statement, iterable), self.tree[iterable].span);
        let counting = self
            .counting(iterable)
            .unwrap_or_else(|_| Counting::up_to(Value::Poison, Item::Unknown));
        if matches!(&counting.item, Item::Of(iterable) if iterable.is_empty()) {
            return self.block(otherwise);
        }
        let (mut this, counter) =
            self.open_loop("for", statement, heading, &counting.start, otherwise);
        let test = if counting.counts_down {
            Opcode::Greater
        } else {
            Opcode::Less
        };
        let goes_on = self.compute(test, &[&counter, &counting.bound], span);
        let mut start = self.junction("do", heading);
        self.branch(&goes_on, &mut start, &mut this.exit, span);
        self.place(&start);
        let item = match counting.item {
            Item::Counter(dtype) => self.cast(&counter, dtype, span),
            Item::Flipped(mask, dtype) => {
                let flipped = self.compute(Opcode::Xor, &[&counter, &mask], span);
                self.cast(&flipped, dtype, span)
            }
            Item::Of(iterable) => self.item_of(&iterable, &counter, span),
            Item::Unknown => Value::Poison,
        };
        self.assign(target, &item.at(span));
        let this = self.loop_body(this, body);
        let keep = if counting.counts_down {
            Opcode::Maximum
        } else {
            Opcode::Minimum
        };
        let clamped = counting
            .clamp
            .map(|clamp| self.compute(keep, &[&counter, &clamp], heading));
        let next = self.compute(
            Opcode::AddWrapping,
            &[&clamped.unwrap_or(counter), &counting.step],
            heading,
        );
        self.close_loop(this, &next, otherwise);
    }

    fn counting(&mut self, written: ExprId) -> Outcome<Counting> {
        let span = self.tree[written].span;
        if let Some(bounds) = self.range_bounds(written) {
            return Ok(self.range(&bounds?, span));
        }
        let iterable = self.iterable(written)?;
        let length = self.length_of(&iterable, span);
        let start = match length.scalar_type() {
            Some(Dtype::Int64) => self.cast(&Value::integer(0), Dtype::Int64, span),
            _ => Value::integer(0),
        };
        Ok(Counting {
            start,
            ..Counting::up_to(length, Item::Of(iterable))
        })
    }

    /// The start, stop and step, if this is a call of `range`. They are integers.
    pub(in crate::lower) fn range_bounds(&mut self, call: ExprId) -> Option<Outcome<[Operand; 3]>> {
        let builtin = self
            .builtin_called(call)
            .filter(|it| it.action == Action::Range)?;
        let arguments = self.builtin_arguments(builtin, None, call);
        Some(arguments.and_then(|it| self.bounds_among(&it)))
    }

    fn bounds_among(&mut self, arguments: &Arguments<'_>) -> Outcome<[Operand; 3]> {
        let [zero, one] = [0, 1].map(|it| Value::integer(it).at(arguments.span));
        let (start, stop) = match arguments.get("stop") {
            Some(stop) => (&arguments["start"], stop),
            None => (&zero, &arguments["start"]),
        };
        let mut bounds = [start, stop, arguments.get("step").unwrap_or(&one)].map(Operand::clone);
        for bound in &mut bounds {
            if self.rules.range_takes_floats()
                && bound.value.scalar_type().is_some_and(Dtype::is_float)
            {
                bound.value = self.cast(&bound.value, Dtype::Int64, bound.span);
            }
            self.expect_integer(bound, "an argument of `range`")?;
        }
        Ok(bounds)
    }

    /// A `range` that is not used where it stands.
    pub(in crate::lower) fn kept_range(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let bounds = self.bounds_among(arguments)?;
        let dtype = self.range_type(&bounds);
        let items = bounds.map(|it| self.cast(&it.value, dtype, it.span));
        Ok(Value::Object(Object::Range(dtype), items.into()))
    }

    /// How many numbers a kept `range` has.
    pub(in crate::lower) fn range_length(&mut self, bounds: &[Value], span: Span) -> Value {
        let numbers = self.kept_numbers(bounds, self.rules.integer(), span);
        let length = self.length_of(&numbers, span);
        self.cast(&length, self.rules.integer(), span)
    }

    pub(super) fn kept_numbers(&mut self, bounds: &[Value], dtype: Dtype, span: Span) -> Iterable {
        Iterable::Range([0, 1, 2].map(|it| self.as_index(&bounds[it], span)), dtype)
    }

    /// The type of the numbers in a range.
    pub(super) fn range_type(&self, bounds: &[Operand; 3]) -> Dtype {
        let types: Vec<Dtype> = bounds
            .iter()
            .filter(|it| it.expr.is_some())
            .filter_map(|it| it.value.scalar_type())
            .collect();
        self.rules.range(&types)
    }

    fn range(&mut self, bounds: &[Operand; 3], span: Span) -> Counting {
        let dtype = self.range_type(bounds);
        // The counter is as narrow as its bounds allow, whatever type the variable has.
        let [start, stop, step] = bounds
            .each_ref()
            .map(|it| self.as_index(&it.value, it.span).at(it.span));
        let element = Rules::TK.common([&start.value, &stop.value, &step.value]);
        let (least, most) = match element {
            Dtype::Int32 => (i32::MIN.into(), i32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        };
        let mut counting = Counting {
            start: Value::Scalar(self.convert(&start.value, element, start.span), element),
            step: step.value.clone(),
            ..Counting::up_to(stop.value.clone(), Item::Counter(dtype))
        };
        if let Some(step) = self.known_integer(&step.value).filter(|&step| step != 0) {
            counting.counts_down = step < 0;
            let end = if step < 0 { least } else { most };
            // The last counter to pass the test is one short of the stop.
            let stop = self.known_integer(&stop.value).unwrap_or(end);
            let furthest = i128::from(stop) - i128::from(step.signum()) + i128::from(step);
            let can_wrap = !(least.into()..=most.into()).contains(&furthest);
            counting.clamp = can_wrap.then(|| Value::integer(end - step));
            return counting;
        }
        if !self.is_positive(&step.value) {
            self.either_direction(&mut counting, element, dtype, step.span);
        }
        counting.clamp = Some(self.compute(
            Opcode::SubtractWrapping,
            &[&Value::integer(most), &counting.step],
            span,
        ));
        counting
    }

    fn is_positive(&self, value: &Value) -> bool {
        matches!(value, Value::Scalar(id, _)
            if matches!(self.code.fact(*id), Some(Fact::BlockSize | Fact::GridSize | Fact::LaunchSize)))
    }

    /// Flipping every bit turns the order of the integers round. So for a negative step the
    /// counter runs flipped, and always counts up.
    fn either_direction(
        &mut self,
        counting: &mut Counting,
        element: Dtype,
        dtype: Dtype,
        span: Span,
    ) {
        let step = Value::Scalar(self.convert(&counting.step, element, span), element);
        self.require(&step, "the step of `range` must not be zero", span);
        let mask = self.compute(
            Opcode::ShiftRight,
            &[&step, &Value::integer(element.bytes() * 8 - 1)],
            span,
        );
        let mut flip = |value: &Value| self.compute(Opcode::Xor, &[value, &mask], span);
        (counting.start, counting.bound) = (flip(&counting.start), flip(&counting.bound));
        let flipped = flip(&step);
        counting.step = self.compute(Opcode::SubtractWrapping, &[&flipped, &mask], span);
        counting.item = Item::Flipped(mask, dtype);
    }
}
