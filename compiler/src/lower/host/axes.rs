//! The host's work along one axis of an array: reductions with `axis=`, and `concatenate`.

use tgc_assembler::{Dtype, HostFunction, Opcode};
use tgc_diagnostics::{Code, Diagnostic, Span, count};

use crate::lower::arguments::Arguments;
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::{Value, numpy};

impl Lowerer<'_> {
    /// Reduces each line of elements that runs along the axis.
    pub(in crate::lower) fn reduce_along(
        &mut self,
        function: HostFunction,
        array: &Operand,
        axis: &Operand,
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let (name, span) = (arguments.name, arguments.span);
        let array = self.list_to_array(array)?;
        let of = self.expect_view(&array, &arguments.subject())?;
        let dimensions = usize::from(of.dimensions);
        let axis = self.axis(axis, dimensions)?;
        if dimensions == 1 {
            return self.apply_to_array(function, &array, name, span);
        }
        let what = format!("`{name}` along an axis");
        self.expect_host(span, &what, "reduce one row or column, as in `m[i].sum()`")?;
        let lines = self.with_axis_moved(&array.value, axis, dimensions - 1, span);
        let shape = &self.shape(&lines, span)[..dimensions - 1];
        let dtype = match function {
            HostFunction::IndexOfMinimum | HostFunction::IndexOfMaximum => Dtype::Int64,
            _ => numpy::applied(function, of.dtype),
        };
        let result = self.allocate(HostFunction::Empty, dtype, shape, span);
        self.for_each_index(shape, &mut Vec::new(), span, &mut |this, indices| {
            let line = indices
                .iter()
                .fold(lines.clone(), |part, it| this.item_at(&part, it, span));
            // As in NumPy, a contiguous line is summed in pairs, and any other in order.
            let value = match line {
                Value::Array(_) => this.apply_to_array(function, &line.at(span), name, span)?,
                _ => this.reduce_in_a_loop(function, &line.at(span), dtype, name, span)?,
            };
            let (value, place) = (
                this.cast(&value, dtype, span),
                this.element(&result, indices, span),
            );
            this.write_element(&place, &value, span);
            Ok(())
        })?;
        Ok(result)
    }

    pub(super) fn concatenate(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (given, span) = (&arguments["arrays"], arguments.span);
        if !matches!(&given.value, Value::Sequence(_, items) if !items.is_empty()) {
            let error = mismatch(
                given.span,
                "`concatenate` needs a tuple or a list of arrays",
            );
            return self.fail(error.help("write `concatenate((a, b))`"));
        }
        let is_flat = arguments.get("axis").is_none() && arguments.given("axis").is_some();
        let mut parts = Vec::new();
        for item in given.value.items() {
            let part = self.as_array(&given.with(item), "each part of `concatenate`")?;
            parts.push(match is_flat {
                true => self.flat_copy(&part, span),
                false => part,
            });
        }
        if parts
            .iter()
            .any(|it| it.dimensions() != parts[0].dimensions())
        {
            let message = "the arrays of `concatenate` must have the same number of dimensions";
            return self.fail(mismatch(given.span, message));
        }
        let mut shape = self.shape(&parts[0], span);
        let axis = match arguments.get("axis") {
            Some(axis) => self.axis(axis, shape.len())?,
            None => 0,
        };
        for part in &parts[1..] {
            let length = self.extent(part, axis, span);
            shape[axis] = self.compute(Opcode::Add, &[&shape[axis], &length], span);
        }
        let dtypes = parts.iter().filter_map(|it| Some(it.view_type()?.dtype));
        let dtype = dtypes.fold(Dtype::Bool, numpy::promote_types);
        let result = self.allocate(HostFunction::Empty, dtype, &shape, span);
        let (rows, mut start) = (
            self.with_axis_moved(&result, axis, 0, span),
            Value::integer(0),
        );
        for part in &parts {
            let part = self.with_axis_moved(part, axis, 0, span);
            start = self.call_library("append_rows", &[&rows, &start, &part], span);
        }
        Ok(result)
    }

    fn flat_copy(&mut self, array: &Value, span: Span) -> Value {
        let copy = self.copy(array, None, Some(tgc_assembler::Layout::C), span);
        self.flattened(&copy, span)
    }

    /// A negative axis counts from the last.
    fn axis(&mut self, axis: &Operand, dimensions: usize) -> Outcome<usize> {
        if let Value::Sequence(..) = axis.value {
            let error = unsupported(axis.span, "several axes at once are not supported");
            return self.fail(error.help("take one axis at a time"));
        }
        self.expect_integer(axis, "an axis")?;
        let Some(known) = self.known_integer(&axis.value) else {
            let message = "an axis must be known when compiling";
            return self.fail(Diagnostic::new(Code::NotConstant, axis.span, message));
        };
        let limit = dimensions as i64;
        if !(-limit..limit).contains(&known) {
            let dimensions = count(dimensions, "dimension");
            let message = format!("an array of {dimensions} has no axis {known}");
            return self.fail(mismatch(axis.span, message));
        }
        Ok(known.rem_euclid(limit) as usize)
    }

    /// A view in which the other axes keep their order.
    fn with_axis_moved(&mut self, array: &Value, from: usize, to: usize, span: Span) -> Value {
        if from == to {
            return array.clone();
        }
        let view = self.view_of(array, span);
        let mut view = self.strided(view, span);
        for numbers in [&mut view.shape, &mut view.strides] {
            let moved = numbers.remove(from);
            numbers.insert(to, moved);
        }
        self.value_of(view, span)
    }
}
