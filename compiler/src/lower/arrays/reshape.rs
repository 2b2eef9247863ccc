//! `reshape`: the same elements in another shape, if the sizes agree.

use tgc_assembler::{Element, Format, FormatSpec, Layout, Opcode, Piece, Type, limits};
use tgc_diagnostics::Span;

use crate::ir::Operation;
use crate::lower::arguments::Arguments;
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::flow::Merged;
use crate::lower::{Lowerer, Outcome, Side};
use crate::types::{Value, View};

const NEEDS_ROWS: &str = "in a kernel, only an array that lies row by row can be reshaped";

impl Lowerer<'_> {
    pub(in crate::lower) fn reshape(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (array, span) = (&arguments["a"].value, arguments.span);
        let of = self.expect_view(&arguments["a"], &arguments.subject())?;
        if of.layout != Layout::C && of.dimensions > 1 && self.side == Side::Device {
            self.needs_rows.get_or_insert(span);
        }
        if of.layout == Layout::Fortran && self.side == Side::Device {
            let help = "reshape first and transpose afterwards, or index with `.flat[i]`";
            return self.fail(unsupported(span, NEEDS_ROWS).help(help));
        }
        let shape = match &arguments.all()[1..] {
            [] => return Ok(self.flattened(array, span)),
            [shape] => (*shape).clone(),
            sizes => Value::tuple(sizes.iter().map(|it| it.value.clone())).at(span),
        };
        let written = self.array_sizes(&shape)?;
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
        Ok(self.reshaped(array, &sizes, span))
    }

    pub(in crate::lower) fn flattened(&mut self, array: &Value, span: Span) -> Value {
        let size = self.size(array, span);
        self.reshaped(array, &[size], span)
    }

    fn reshaped(&mut self, array: &Value, sizes: &[Value], span: Span) -> Value {
        let view = match (array, array.view_type()) {
            (&Value::Array(array), _) if sizes.len() <= limits::ARRAY_DIMENSIONS => {
                return Value::Array(self.part_of(
                    array,
                    Operation::Reshape,
                    sizes,
                    sizes.len(),
                    span,
                ));
            }
            (_, Some(of)) if of.layout == Layout::C => self.view_of(array, span),
            (_, Some(of)) if of.dimensions == 1 => return self.reshaped_line(array, sizes, span),
            (_, Some(_)) => {
                let rows = self.in_rows(array, span);
                return self.reshaped(&rows, sizes, span);
            }
            (_, None) => return Value::Poison,
        };
        let shape = sizes.iter().map(|it| self.narrowed(it, span)).collect();
        self.value_of(View::filling(view.of, view.storage, shape), span)
    }

    /// Elements that lie at even steps have a view of any shape.
    fn reshaped_line(&mut self, line: &Value, sizes: &[Value], span: Span) -> Value {
        let mut view = self.view_of(line, span);
        view.shape = sizes.iter().map(|it| self.narrowed(it, span)).collect();
        for size in view.shape[1..].iter().rev() {
            let outer = self.times([&view.strides[0], size], span);
            view.strides.insert(0, outer);
        }
        self.value_of(view, span)
    }

    /// The same elements if they turn out to lie row by row. Else the host copies them, as NumPy does.
    fn in_rows(&mut self, array: &Value, span: Span) -> Value {
        let view = self.view_of(array, span);
        let view = self.strided(view, span);
        let mut rows = View::filling(view.of, view.storage, view.shape.clone());
        let wanted = self.strided(rows.clone(), span).strides;
        let [shape, found, wanted] =
            [view.shape.clone(), view.strides.clone(), wanted].map(Value::tuple);
        let fits = self.call_library("have_the_same_steps", &[&shape, &found, &wanted], span);
        let (mut then, mut otherwise) = (self.junction("then", span), self.junction("else", span));
        let mut end = self.junction("end_if", span);
        if self.side == Side::Device {
            self.require(&fits, NEEDS_ROWS, span);
        } else {
            self.branch(&fits, &mut then, &mut otherwise, span);
            self.place(&then);
        }
        let length = self.times(
            view.shape
                .iter()
                .chain([&Value::integer(view.of.dtype.parts())]),
            span,
        );
        rows.storage = self
            .part_of(
                view.storage(),
                Operation::Slice,
                &[view.offset, length],
                1,
                span,
            )
            .id;
        let rows = self.value_of(rows, span);
        self.jump(&mut end, Some(rows.at(span)));
        self.place(&otherwise);
        if self.code.is_reachable() {
            let copy = self.copy(array, None, Some(Layout::C), span);
            self.jump(&mut end, Some(copy.at(span)));
        }
        self.place_with_result(&end, Merged::Expression)
    }

    /// A size fits `int32`, and is not negative, if it has no bits above the lowest 31.
    pub(in crate::lower) fn is_a_size(&mut self, size: &Value, span: Span) -> Value {
        let high_bits = self.compute(Opcode::ShiftRight, &[size, &Value::integer(31)], span);
        self.test(Opcode::Equal, &high_bits, 0, span)
    }

    /// Each step stops at 2^31, which no array reaches, so that the product cannot wrap.
    pub(in crate::lower) fn product(&mut self, sizes: &[Value], span: Span) -> Value {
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
            let is_a_size = self.is_a_size(size, span);
            fits = self.compute_in(Element::Bool, Opcode::And, &[&fits, &is_a_size], span);
        }
        let mut message = Format::default();
        let words = ["cannot reshape an array of size ", " to the shape ("];
        let words = words.into_iter().chain(std::iter::repeat(", "));
        for (words, value) in words.zip([size].into_iter().chain(written)) {
            message.push_text(words);
            message.pieces.extend(
                value
                    .scalar_type()
                    .map(|it| Piece::Value(Type::Scalar(it.register()), FormatSpec::default())),
            );
        }
        message.push_text(if written.len() == 1 { ",)" } else { ")" });
        let operands = self.parts_of([&fits, size].into_iter().chain(written), span);
        self.code
            .effect(Operation::Assert(Box::new(message)), &operands, span);
    }
}
