//! Views: the shape and strides of any array, and the views that only rearrange them.

use std::rc::Rc;

use tgc_assembler::{ArrayType, Dtype, Element, Layout, Opcode, Type, ViewType};
use tgc_diagnostics::Span;

use crate::ir::{Operation, ValueId, Values};
use crate::lower::builder::Fact;
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Outcome};
use crate::types::{Array, SourceType, Value, View};

impl Lowerer<'_> {
    pub(in crate::lower) fn dimension(&mut self, array: Array, axis: u8, span: Span) -> Value {
        match self.code.fact(array.id) {
            Some(Fact::Shape(shape)) => {
                self.materialise(&Value::integer(shape[usize::from(axis)]), span)
            }
            _ => self.code.value(
                Operation::Dimension(axis),
                &[array.id],
                Type::Scalar(Element::Int32),
                span,
            ),
        }
    }

    /// The size of one dimension of any array, as an `int32`.
    pub(in crate::lower) fn extent(&mut self, array: &Value, axis: usize, span: Span) -> Value {
        match array {
            &Value::Array(array) => self.dimension(array, axis as u8, span),
            Value::View(view) => view.shape[axis].clone(),
            Value::Records(_, fields) => self.extent(&fields[0], axis, span),
            _ => Value::Poison,
        }
    }

    pub(in crate::lower) fn shape(&mut self, array: &Value, span: Span) -> Vec<Value> {
        (0..array.dimensions().unwrap_or(0))
            .map(|axis| self.extent(array, axis, span))
            .collect()
    }

    pub(in crate::lower) fn size(&mut self, array: &Value, span: Span) -> Value {
        let shape = self.shape(array, span);
        self.times(&shape, span)
    }

    /// The product of `int32`s that cannot overflow.
    pub(super) fn times<'v>(
        &mut self,
        factors: impl IntoIterator<Item = &'v Value>,
        span: Span,
    ) -> Value {
        let factors = factors
            .into_iter()
            .filter(|&it| *it != Value::integer(1))
            .cloned();
        let product =
            factors.reduce(|a, b| self.compute(Opcode::MultiplyWrapping, &[&a, &b], span));
        product.unwrap_or(Value::integer(1))
    }

    /// `sum + a * b`, likewise.
    pub(super) fn add_product(&mut self, sum: &Value, a: &Value, b: &Value, span: Span) -> Value {
        let product = self.times([a, b], span);
        if *sum == Value::integer(0) {
            product
        } else {
            self.compute(Opcode::AddWrapping, &[sum, &product], span)
        }
    }

    pub(in crate::lower) fn machine_array(
        &mut self,
        operation: Operation,
        operands: &[ValueId],
        of: ArrayType,
        span: Span,
    ) -> Array {
        Array {
            id: self.code.emit(operation, operands, Type::Array(of), span),
            of,
        }
    }

    /// A `Row`, a `Slice` or a `Reshape` of a machine array.
    pub(super) fn part_of(
        &mut self,
        array: Array,
        operation: Operation,
        numbers: &[Value],
        dimensions: usize,
        span: Span,
    ) -> Array {
        let mut operands = Values::from_slice(&[array.id]);
        operands.extend(
            numbers
                .iter()
                .map(|it| self.convert(it, Element::Int32, span)),
        );
        let of = ArrayType {
            dimensions: dimensions as u8,
            ..array.of
        };
        let first = match operation {
            Operation::Row => &operands[1..],
            Operation::Slice => &operands[1..2],
            _ => &[],
        };
        let part = self.machine_array(operation, &operands, of, span);
        self.code.note(part.id, Fact::PartOf(array, first.into()));
        part
    }

    /// Any array of numbers, as a view.
    pub(in crate::lower) fn view_of(&mut self, array: &Value, span: Span) -> View {
        match *array {
            Value::View(ref view) => (**view).clone(),
            Value::Array(mut storage) => {
                let (of, shape) = (storage.of.into(), self.shape(array, span));
                if shape.len() > 1 {
                    let size = self.times(&shape, span);
                    storage = self.part_of(storage, Operation::Reshape, &[size], 1, span);
                }
                View::filling(of, storage.id, shape)
            }
            _ => unreachable!("only an array of numbers is asked for its view"),
        }
    }

    /// The other way round: a view that the machine has becomes its own array.
    pub(in crate::lower) fn value_of(&mut self, mut view: View, span: Span) -> Value {
        view.of.dimensions = view.shape.len() as u8;
        if view.shape.len() == 1 && view.of.layout == Layout::Fortran {
            view.of.layout = Layout::C;
        }
        match (SourceType::array(view.of), &view.shape[..]) {
            (SourceType::Array(_), [_]) => Value::Array(view.storage()),
            (SourceType::Array(_), shape) => Value::Array(self.part_of(
                view.storage(),
                Operation::Reshape,
                shape,
                shape.len(),
                span,
            )),
            _ => Value::View(Rc::new(view)),
        }
    }

    /// The same elements, with the strides written out.
    pub(in crate::lower) fn strided(&mut self, mut view: View, span: Span) -> View {
        let mut axes: Vec<usize> = (0..view.shape.len()).collect();
        match view.of.layout {
            Layout::Strided => return view,
            Layout::C => axes.reverse(),
            Layout::Fortran => {}
        }
        view.strides = vec![Value::integer(view.of.dtype.parts()); axes.len()];
        for pair in axes.windows(2) {
            view.strides[pair[1]] =
                self.times([&view.strides[pair[0]], &view.shape[pair[0]]], span);
        }
        view.of.layout = Layout::Strided;
        view
    }

    /// `.T`
    pub(in crate::lower) fn transposed(&mut self, array: &Value, span: Span) -> Value {
        let mut view = self.view_of(array, span);
        view.shape.reverse();
        view.strides.reverse();
        view.of.layout = match view.of.layout {
            Layout::C => Layout::Fortran,
            Layout::Fortran => Layout::C,
            Layout::Strided => Layout::Strided,
        };
        self.value_of(view, span)
    }

    /// `.strides`, which count bytes.
    pub(in crate::lower) fn byte_strides(&mut self, array: &Value, span: Span) -> Vec<Value> {
        let view = self.view_of(array, span);
        let bytes = Value::integer(view.of.storage.bytes());
        let strides = self.strided(view, span).strides;
        let dtype = self.rules.integer();
        strides
            .iter()
            .map(|it| self.compute_in(dtype, Opcode::MultiplyWrapping, &[it, &bytes], span))
            .collect()
    }

    /// `.real`, or else `.imag`, of an array of complex numbers.
    pub(in crate::lower) fn complex_part(
        &mut self,
        array: &Value,
        is_imaginary: bool,
        span: Span,
    ) -> Value {
        let view = self.view_of(array, span);
        let mut view = self.strided(view, span);
        view.of.dtype = view.of.dtype.real();
        view.offset = self.compute(
            Opcode::AddWrapping,
            &[&view.offset, &Value::boolean(is_imaginary)],
            span,
        );
        self.value_of(view, span)
    }

    /// `.view(dtype)`: the same memory, read as other elements.
    pub(in crate::lower) fn reinterpreted(
        &mut self,
        array: &Value,
        to: Dtype,
        span: Span,
    ) -> Outcome {
        let mut view = self.view_of(array, span);
        let from = view.of.dtype;
        let is_narrow = from.bytes() < 4 || to.bytes() < 4;
        let is_dynamic = self.is_dynamic(array);
        if is_narrow && from.bytes() != to.bytes() && !is_dynamic {
            let error = unsupported(
                span,
                format!("an array of `{from}` cannot be viewed as `{to}`"),
            );
            return self.fail(
                error
                    .note("an element of under 32 bits has a word to itself here")
                    .help("take the bytes apart with `>>` and `&`"),
            );
        }
        let keeps_strides = (from.bytes(), from.parts()) == (to.bytes(), to.parts());
        if !keeps_strides && view.of.layout != Layout::C {
            let error = mismatch(
                span,
                format!("only a contiguous array of `{from}` can be viewed as `{to}`"),
            );
            return self.fail(error.help("take the view first, and slice that"));
        }
        let mut length = self.dimension(view.storage(), 0, span);
        if let Some(last) = view.shape.last_mut().filter(|_| !keeps_strides) {
            // In units of the narrower type, so that the product cannot overflow.
            let units = |dtype: Dtype| Value::integer(dtype.bytes() / from.bytes().min(to.bytes()));
            let row = self.times([&*last, &units(from)], span);
            let left_over = self.compute(Opcode::Modulo, &[&row, &units(to)], span);
            let fits = self.test(Opcode::Equal, &left_over, 0, span);
            self.require(
                &fits,
                &format!("the last dimension is no whole number of `{to}`s"),
                span,
            );
            *last = self.compute(Opcode::FloorDivide, &[&row, &units(to)], span);
            length = self.times(view.shape.iter().chain([&Value::integer(to.parts())]), span);
        }
        if is_dynamic && view.of.layout == Layout::C && view.of.storage != to.storage() {
            view.storage = self.dynamic_alias(&view, to.storage(), length, span).id;
            view.of.storage = to.storage();
        } else if !is_narrow && view.of.storage != to.storage() {
            view.of.storage = to.storage();
            let storage = self.machine_array(
                Operation::Reinterpret,
                &[view.storage],
                view.of.storage_type(),
                span,
            );
            view.storage = self
                .part_of(storage, Operation::Reshape, &[length], 1, span)
                .id;
        }
        view.of = ViewType {
            dtype: to,
            ..view.of
        };
        Ok(self.value_of(view, span))
    }

    /// An array with more dimensions or longer ones, in which its elements repeat as in NumPy.
    pub(in crate::lower) fn broadcast(
        &mut self,
        array: &Value,
        shape: &[Value],
        span: Span,
    ) -> Value {
        let view = self.view_of(array, span);
        let mut view = self.strided(view, span);
        let (added, zero) = (shape.len() - view.shape.len(), Value::integer(0));
        for ((stride, size), wanted) in view
            .strides
            .iter_mut()
            .zip(&view.shape)
            .zip(&shape[added..])
        {
            if size != wanted {
                let is_single = self.test(Opcode::Equal, size, 1, span);
                let is_same = self.compute(Opcode::Equal, &[size, wanted], span);
                let fits =
                    self.compute_in(Element::Bool, Opcode::Or, &[&is_single, &is_same], span);
                self.require(
                    &fits,
                    "the shapes of these arrays do not fit together",
                    span,
                );
                *stride = self.select(&is_single, &zero, stride, span);
            }
        }
        view.strides.splice(..0, vec![zero; added]);
        view.shape = shape.to_vec();
        self.value_of(view, span)
    }
}
