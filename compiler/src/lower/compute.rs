//! One operation on numbers, in any dtype: which of the machine's instructions does it become?

use smallvec::SmallVec;
use tgc_assembler::{Dtype, Element, Number, Opcode, Type, arithmetic};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::Lowerer;
use super::builder::Fact;
use super::convert::complex_parts;
use crate::ir::{Operation, ValueId, Values};
use crate::types::{Constant, MOST_BITS, Rules, TooLarge, Value};

impl Lowerer<'_> {
    /// The compiler's own arithmetic, in the widest of the types but at least `int32`.
    pub(super) fn compute(&mut self, opcode: Opcode, inputs: &[&Value], span: Span) -> Value {
        let dtype = Rules::TK.as_number(Rules::TK.common(inputs.iter().copied()));
        self.compute_in(Rules::TK.read(dtype), opcode, inputs, span)
    }

    /// Applies an opcode to numbers that it first converts to `dtype`. Constants fold.
    pub(super) fn compute_in(
        &mut self,
        dtype: impl Into<Dtype>,
        opcode: Opcode,
        inputs: &[&Value],
        span: Span,
    ) -> Value {
        let dtype = dtype.into();
        if dtype.is_complex() {
            return self.on_complex(dtype, opcode, inputs, span);
        }
        let is_exact =
            |input: &&Value| matches!(input, Value::Constant(it) if it.exact().is_some());
        match dtype.element().filter(|&it| it == it.read_as()) {
            Some(element) => return self.on_machine(element, opcode, inputs, span),
            None if inputs.iter().all(is_exact) => {
                return self.on_machine(Element::Int64, opcode, inputs, span);
            }
            None => {}
        }
        // Any other real type is computed in its register, and cut down again.
        let register = Dtype::from(dtype.register());
        let cast = inputs
            .iter()
            .map(|it| self.cast(it, dtype, span))
            .collect::<Vec<_>>();
        let registers: Vec<Value> = cast
            .iter()
            .map(|it| self.relabelled(it, register))
            .collect();
        let registers: Vec<&Value> = registers.iter().collect();
        let result = match dtype {
            Dtype::Float16 => self.on_machine(Element::Float32, opcode, &registers, span),
            Dtype::Uint64 => self.on_unsigned(opcode, inputs, &registers, span),
            _ => self.wrapping(dtype.register(), opcode, &registers, span),
        };
        if opcode.is_comparison() {
            result
        } else {
            self.cast(&result, dtype, span)
        }
    }

    /// The same with no warning where an integer wraps.
    pub(super) fn wrapping(
        &mut self,
        element: Element,
        opcode: Opcode,
        inputs: &[&Value],
        span: Span,
    ) -> Value {
        let opcode = match opcode {
            _ if element.is_float() => opcode,
            Opcode::Add => Opcode::AddWrapping,
            Opcode::Subtract => Opcode::SubtractWrapping,
            Opcode::Multiply => Opcode::MultiplyWrapping,
            Opcode::Negate => {
                return self.wrapping(
                    element,
                    Opcode::Subtract,
                    &[&Value::integer(0), inputs[0]],
                    span,
                );
            }
            Opcode::Absolute => {
                let negated = self.wrapping(element, Opcode::Negate, inputs, span);
                return self.on_machine(element, Opcode::Maximum, &[inputs[0], &negated], span);
            }
            other => other,
        };
        self.on_machine(element, opcode, inputs, span)
    }

    /// `bits` are the inputs as `int64`, for which many operations are the same.
    fn on_unsigned(
        &mut self,
        opcode: Opcode,
        inputs: &[&Value],
        bits: &[&Value],
        span: Span,
    ) -> Value {
        use Opcode::*;
        let routine = match opcode {
            Absolute => return bits[0].clone(),
            FloorDivide => "unsigned_quotient",
            Modulo => "unsigned_remainder",
            Power => "unsigned_power",
            ShiftRight => "unsigned_shift",
            Minimum => "unsigned_minimum",
            Maximum => "unsigned_maximum",
            _ if opcode.is_comparison() => {
                // These may have a sign, and then they compare by their true values.
                let order = self.call_library("unsigned_order", inputs, span);
                return self.test(opcode, &order, 0, span);
            }
            _ => return self.wrapping(Element::Int64, opcode, bits, span),
        };
        self.call_library(routine, bits, span)
    }

    fn on_complex(&mut self, dtype: Dtype, opcode: Opcode, inputs: &[&Value], span: Span) -> Value {
        let routine = match opcode {
            Opcode::Add => "complex_sum",
            Opcode::Subtract => "complex_difference",
            Opcode::Multiply => "complex_product",
            Opcode::Divide => "complex_quotient",
            Opcode::Power => "complex_power",
            Opcode::Negate => "complex_negative",
            Opcode::Absolute => "complex_size",
            Opcode::Equal => "complex_equal",
            Opcode::NotEqual => "complex_unequal",
            _ => unreachable!("the rules allow no other operation on complex numbers"),
        };
        // Plain constants stay plain, so that `1 + 2j` adapts as `2j` does.
        let plain = |part: Value| match part {
            Value::Constant(Constant::Typed(..)) => None,
            Value::Constant(constant) => Some(Value::float(constant.cast(Dtype::Float64).as_f64())),
            _ => None,
        };
        let constants = inputs.iter().map(|input| {
            let [real, imaginary] = complex_parts(input).map(plain);
            Some(Value::complex(real?, imaginary?))
        });
        let constants = constants
            .collect::<Option<Vec<_>>>()
            .filter(|_| dtype == Dtype::Complex128);
        let inputs = constants
            .unwrap_or_else(|| inputs.iter().map(|it| self.cast(it, dtype, span)).collect());
        self.call_library(routine, &inputs.iter().collect::<Vec<_>>(), span)
    }

    fn on_machine(
        &mut self,
        element: Element,
        opcode: Opcode,
        inputs: &[&Value],
        span: Span,
    ) -> Value {
        let constants: Option<SmallVec<[&Constant; 3]>> = inputs
            .iter()
            .map(|input| match input {
                Value::Constant(constant) => Some(constant),
                _ => None,
            })
            .collect();
        match constants.map_or(Ok(None), |it| Constant::fold(opcode, element, &it)) {
            Ok(Some(constant)) => return Value::Constant(constant),
            Ok(None) => {}
            Err(TooLarge) => {
                let message = format!(
                    "this constant has more than {} bits",
                    tgc_diagnostics::with_commas(MOST_BITS)
                );
                self.report(
                    Diagnostic::new(Code::Limit, span, message)
                        .help("use smaller numbers, or floats"),
                );
                return Value::Poison;
            }
        }
        // Numba's `i < a.size` compares `int64`s, which here are `int32`s underneath.
        let is_narrow = element == Element::Int64
            && opcode.is_comparison()
            && inputs.iter().all(|it| self.fits_int32(it));
        let element = if is_narrow { Element::Int32 } else { element };
        let operands: Values = inputs
            .iter()
            .map(|input| self.convert(input, element, span))
            .collect();
        let result = if opcode.is_comparison() {
            Element::Bool
        } else {
            element
        };
        // `m & (m - 1)` and `(1 << n) - 1` work on bits, and are right for the highest one too.
        if opcode == Opcode::And {
            self.code.let_decrement_wrap(operands[1], operands[0]);
            self.code.let_decrement_wrap(operands[0], operands[1]);
        }
        let id = self.code.emit(
            Operation::Compute(opcode),
            &operands,
            Type::Scalar(result),
            span,
        );
        if self.code.fact(operands[0]) == Some(&Fact::OneBit) {
            self.code.let_decrement_wrap(id, operands[0]);
        }
        let is_one_bit = || {
            self.code
                .known(operands[0])
                .is_some_and(|it| it.bits().is_power_of_two())
        };
        let one_bit = (opcode == Opcode::ShiftLeft && is_one_bit()).then_some(Fact::OneBit);
        if let Some(fact) = self.derive_fact(opcode, element, &operands).or(one_bit) {
            self.code.note(id, fact);
        }
        Value::Scalar(id, result.into())
    }

    fn derive_fact(&self, opcode: Opcode, element: Element, operands: &[ValueId]) -> Option<Fact> {
        let facts = (
            self.code.fact(operands[0])?,
            self.code.fact(*operands.last()?)?,
        );
        if let (Fact::BlockSize, Fact::GridSize) | (Fact::GridSize, Fact::BlockSize) = facts {
            return matches!(opcode, Opcode::Multiply | Opcode::MultiplyWrapping)
                .then_some(Fact::LaunchSize);
        }
        let numbers: SmallVec<[Number; 3]> = operands
            .iter()
            .map(|&it| self.code.known(it).map(|number| number.cast(element)))
            .collect::<Option<_>>()?;
        let element = Rules::TK.as_number(element.into()).register();
        Some(Fact::Known(
            arithmetic::evaluate(opcode, element, &numbers).ok()?.value,
        ))
    }

    /// `then if condition else otherwise`, for numbers that have both been computed.
    pub(super) fn select(
        &mut self,
        condition: &Value,
        then: &Value,
        otherwise: &Value,
        span: Span,
    ) -> Value {
        if let Value::Constant(condition) = condition {
            return if condition.is_true() { then } else { otherwise }.clone();
        }
        let dtype = Rules::TK.common([then, otherwise]);
        let condition = self.convert(condition, Element::Bool, span);
        let mut part = |index: usize| {
            let [a, b] = [then, otherwise]
                .map(|it| self.convert(&complex_parts(it)[index], dtype.real(), span));
            let select = Operation::Compute(Opcode::Select);
            Value::Scalar(
                self.code.emit(
                    select,
                    &[condition, a, b],
                    Type::Scalar(dtype.register()),
                    span,
                ),
                dtype.real(),
            )
        };
        if dtype.is_complex() {
            Value::complex(part(0), part(1))
        } else {
            part(0)
        }
    }
}
