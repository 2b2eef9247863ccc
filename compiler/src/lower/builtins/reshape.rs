//! `reshape`: the same elements in another shape, if the sizes agree.

use tgc_assembler::{ArrayType, Element, Format, FormatSpec, Opcode, Piece, Type};
use tgc_diagnostics::Span;

use crate::ir::{Operation, Values};
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Outcome};
use crate::types::{Array, Value};

impl Lowerer<'_> {
    pub(in crate::lower) fn reshape(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let span = arguments.span;
        let array = self.expect_array(&arguments["a"], &arguments.subject())?;
        let shape = match &arguments.all()[1..] {
            [] => return Ok(Value::Array(self.flat_view(array, span))),
            [shape] => (*shape).clone(),
            sizes => Value::tuple(sizes.iter().map(|it| it.value.clone())).at(span),
        };
        let written = self.sizes(&shape, "an array's size")?;
        let is_open = |size: &Value| self.known_integer(size) == Some(-1);
        let open = written.iter().position(is_open);
        if open != written.iter().rposition(is_open) {
            return self.fail(
                mismatch(shape.span, "only one size can be -1")
                    .help("-1 stands for whatever is left over"),
            );
        }
        let (size, mut sizes) = (self.size(array, span), written.clone());
        if let Some(open) = open {
            sizes[open] = Value::integer(1);
            let others = self.product(&sizes, span);
            let others = self.compute(Opcode::Maximum, &[&others, &Value::integer(1)], span);
            sizes[open] = self.compute(Opcode::FloorDivide, &[&size, &others], span);
        }
        self.assert_same_size(&size, &sizes, &written, span);
        Ok(Value::Array(self.reshaped(array, &sizes, span)))
    }

    pub(in crate::lower) fn flat_view(&mut self, array: Array, span: Span) -> Array {
        let size = self.size(array, span);
        self.reshaped(array, &[size], span)
    }

    fn reshaped(&mut self, array: Array, sizes: &[Value], span: Span) -> Array {
        let mut operands = Values::from_slice(&[array.id]);
        operands.extend(
            sizes
                .iter()
                .map(|size| self.convert(size, Element::Int32, span)),
        );
        self.view(
            Operation::Reshape,
            &operands,
            ArrayType {
                dimensions: sizes.len() as u8,
                ..array.of
            },
            span,
        )
    }

    /// Each step stops at 2^31, which no array reaches, so that the product cannot wrap.
    fn product(&mut self, sizes: &[Value], span: Span) -> Value {
        let too_many = Value::integer(1_i64 << 31);
        let mut product = Value::integer(1);
        for size in sizes {
            let size = self.compute_in(Element::Int64, Opcode::Minimum, &[size, &too_many], span);
            product = self.compute_in(
                Element::Int64,
                Opcode::MultiplyWrapping,
                &[&product, &size],
                span,
            );
            product = self.compute_in(
                Element::Int64,
                Opcode::Minimum,
                &[&product, &too_many],
                span,
            );
        }
        product
    }

    fn assert_same_size(&mut self, size: &Value, sizes: &[Value], written: &[Value], span: Span) {
        let product = self.product(sizes, span);
        let mut fits = self.compute(Opcode::Equal, &[&product, size], span);
        for size in sizes {
            // A size fits `int32`, and is not negative, if it has no bits above the lowest 31.
            let high_bits = self.compute(Opcode::ShiftRight, &[size, &Value::integer(31)], span);
            let is_a_size = self.compute(Opcode::Equal, &[&high_bits, &Value::integer(0)], span);
            fits = self.compute_in(Element::Bool, Opcode::And, &[&fits, &is_a_size], span);
        }
        let mut message = Format::default();
        let words = [
            "cannot reshape an array of size ",
            " to the shape (",
            ", ",
            ", ",
        ];
        for (words, value) in words.into_iter().zip([size].into_iter().chain(written)) {
            message.push_text(words);
            message.pieces.extend(
                value
                    .scalar_type()
                    .map(|it| Piece::Value(Type::Scalar(it), FormatSpec::default())),
            );
        }
        message.push_text(if written.len() == 1 { ",)" } else { ")" });
        let operands = self.parts_of([&fits, size].into_iter().chain(written), span);
        self.code
            .effect(Operation::Assert(Box::new(message)), &operands, span);
    }
}
