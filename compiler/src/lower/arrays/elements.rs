//! Elements: where one lies, how it is read and written, and loops over them all.

use tgc_assembler::{Dtype, Element, Layout, Opcode, Type};
use tgc_diagnostics::Span;

use crate::Probe;
use crate::ir::{Edge, Operation, Terminator, Values};
use crate::lower::convert::complex_parts;
use crate::lower::errors::mismatch;
use crate::lower::{Form, Lowerer, Operand, Outcome, Side};
use crate::types::{Array, Value};

/// What a subscript or a field leads to.
pub(in crate::lower) enum Place {
    /// The indices are those of the machine's array, and have been checked.
    Element {
        array: Array,
        indices: Vec<Value>,
        dtype: Dtype,
    },
    /// An array, or a record.
    Whole(Value),
    /// The array in a field of one record, which Numba can overwrite as it cannot another.
    Field(Value),
}

impl Lowerer<'_> {
    /// The element at indices that are known to be in bounds, one for each dimension.
    pub(in crate::lower) fn element(
        &mut self,
        array: &Value,
        indices: &[Value],
        span: Span,
    ) -> Place {
        if let &Value::Array(array) = array {
            return Place::Element {
                array,
                indices: indices.to_vec(),
                dtype: array.of.element.into(),
            };
        }
        let view = self.view_of(array, span);
        let view = self.strided(view, span);
        let pairs = indices.iter().zip(&view.strides);
        let index = pairs.fold(view.offset.clone(), |sum, (index, stride)| {
            self.add_product(&sum, index, stride, span)
        });
        Place::Element {
            array: view.storage(),
            indices: vec![index],
            dtype: view.of.dtype,
        }
    }

    /// Element number `index` of an array, counted row by row.
    pub(in crate::lower) fn flat_element(
        &mut self,
        array: &Value,
        index: &Value,
        span: Span,
    ) -> Place {
        let mut rest = index.clone();
        if array.view_type().is_some_and(|it| it.layout == Layout::C) {
            let flat = self.flattened(array, span);
            return self.element(&flat, &[rest], span);
        }
        let mut indices = self.shape(array, span);
        for size in indices[1..].iter_mut().rev() {
            let whole = self.compute(Opcode::FloorDivide, &[&rest, size], span);
            (*size, rest) = (self.compute(Opcode::Modulo, &[&rest, size], span), whole);
        }
        indices[0] = rest;
        self.element(array, &indices, span)
    }

    /// The operands of an access to the real part of an element, or with `part` 1 the imaginary one.
    pub(in crate::lower) fn address(
        &mut self,
        array: Array,
        indices: &[Value],
        part: u32,
        span: Span,
    ) -> Values {
        let mut operands = Values::from_slice(&[array.id]);
        for index in indices {
            let index = match part {
                0 => index.clone(),
                _ => self.compute(Opcode::AddWrapping, &[index, &Value::integer(part)], span),
            };
            operands.push(self.convert(&index, Element::Int32, span));
        }
        operands
    }

    pub(in crate::lower) fn load(&mut self, place: &Place, span: Span) -> Value {
        let value = self.read(place, span);
        self.probe_value(Probe::Read, &value, span);
        value
    }

    /// The same for the compiler's own loops, which an editor does not watch.
    pub(in crate::lower) fn read(&mut self, place: &Place, span: Span) -> Value {
        let (array, indices, dtype) = match place {
            Place::Element {
                array,
                indices,
                dtype,
            } => (*array, indices, *dtype),
            Place::Whole(whole) | Place::Field(whole) => return whole.clone(),
        };
        self.written_types.insert(span, dtype);
        let mut part = |part| {
            let (operands, storage) = (self.address(array, indices, part, span), array.of.element);
            let loaded = self.code.emit(
                Operation::Load,
                &operands,
                Type::Scalar(storage.read_as()),
                span,
            );
            self.loaded_as(loaded, storage, dtype.real(), span)
        };
        if dtype.is_complex() {
            Value::complex(part(0), part(1))
        } else {
            part(0)
        }
    }

    pub(in crate::lower) fn store(
        &mut self,
        place: &Place,
        value: &Operand,
        span: Span,
    ) -> Outcome<()> {
        let dtype = match place {
            Place::Element { dtype, .. } => *dtype,
            Place::Whole(whole) => return self.fill(whole, value, span),
            Place::Field(array) => return self.overwrite(array, value, span),
        };
        self.expect_storable(value, dtype, "the value of an element")?;
        let written = match value.value {
            Value::Constant(_) if !dtype.is_complex() => Value::Scalar(
                self.convert(&value.value, dtype, value.span),
                self.rules.read(dtype),
            ),
            // The span of the whole assignment marks a conversion that the source does not ask for.
            _ if self.side == Side::Device
                && dtype.is_integral()
                && !matches!(dtype, Dtype::Bool | Dtype::Uint64) =>
            {
                self.cast(&value.value, dtype, span.to(value.span))
            }
            _ => self.cast(&value.value, dtype, value.span),
        };
        self.record_target(Form::Element, &written, span);
        self.probe_value(Probe::Written, &written, span);
        self.write_element(place, &written, span);
        Ok(())
    }

    /// Takes a value of the element's own type.
    pub(in crate::lower) fn write_element(&mut self, place: &Place, value: &Value, span: Span) {
        let &Place::Element {
            array,
            ref indices,
            dtype,
        } = place
        else {
            unreachable!("an index for each dimension leads to an element")
        };
        for (part, real) in (0..dtype.parts()).zip(complex_parts(value)) {
            let mut operands = self.address(array, indices, part, span);
            operands.push(match dtype {
                Dtype::Float16 => self.stored_as(&real, dtype, span),
                _ => self.convert(&real, array.of.element.read_as(), span),
            });
            self.code.effect(Operation::Store, &operands, span);
        }
    }

    pub(in crate::lower) fn expect_storable(
        &mut self,
        value: &Operand,
        dtype: Dtype,
        subject: &str,
    ) -> Outcome<()> {
        match dtype.is_complex() {
            true => self.expect_number(value, subject).map(drop),
            false => self.expect_scalar(value, subject).map(drop),
        }
    }

    /// Overwrites an array with a number, or with an array that broadcasts to its shape.
    pub(in crate::lower) fn fill(
        &mut self,
        target: &Value,
        value: &Operand,
        span: Span,
    ) -> Outcome<()> {
        self.overwrite(target, value, span)?;
        if value.value.view_type().is_some() {
            self.note_unportable_copy(span);
        }
        Ok(())
    }

    fn overwrite(&mut self, target: &Value, value: &Operand, span: Span) -> Outcome<()> {
        let Some(of) = target.view_type() else {
            return self.fill_records(target, value, span);
        };
        let mut value = match self.side {
            Side::Device if of.dimensions == 1 && matches!(value.value, Value::Sequence(..)) => {
                return self.fill_with_items(target, value, span);
            }
            Side::Device => value.clone(),
            _ => self.list_to_array(value)?,
        };
        match value.value.view_type() {
            Some(source) if source.dimensions > of.dimensions => {
                let [from, to] = [source, of]
                    .map(|it| tgc_diagnostics::count(it.dimensions.into(), "dimension"));
                let error = mismatch(
                    value.span,
                    format!("an array of {from} cannot be copied into one of {to}"),
                );
                return self.fail(error.help("loop over the rows, or use `.reshape()`"));
            }
            Some(_) => {}
            None => self.expect_storable(&value, of.dtype, "the value of an element")?,
        }
        if self.side != Side::Device {
            if self.fill_on_host(target, &value.value, span) {
                return Ok(());
            }
            // The two may overlap.
            if value.value.view_type().is_some() {
                value.value = self.copy(&value.value, None, Some(Layout::C), span);
            }
        }
        let mut target = target.clone();
        if self.side == Side::Device && value.value.view_type().is_some() {
            [target, value.value] = self.in_safe_order(&target, &value.value, span);
        }
        self.map_elements(&target, &[&value.value], span, &mut |_, values| {
            Ok(values[0].clone())
        })
    }

    /// `row[:] = (x, y, z)`
    fn fill_with_items(&mut self, row: &Value, tuple: &Operand, span: Span) -> Outcome<()> {
        let (items, length) = (tuple.value.items(), self.extent(row, 0, span));
        let count = Value::integer(items.len());
        let fits = self.compute(Opcode::Equal, &[&length, &count], span);
        self.require(&fits, "the tuple must have one item for each element", span);
        for (index, item) in items.iter().enumerate() {
            let place = self.element(row, &[Value::integer(index)], span);
            self.store(&place, &tuple.with(item), span)?;
        }
        Ok(())
    }

    /// Sets each element of `target` to a function of the inputs, which are numbers or arrays.
    pub(in crate::lower) fn map_elements(
        &mut self,
        target: &Value,
        inputs: &[&Value],
        span: Span,
        function: &mut dyn FnMut(&mut Self, &[Value]) -> Outcome,
    ) -> Outcome<()> {
        let (shape, dtype) = (
            self.shape(target, span),
            target.view_type().map_or(Dtype::Bool, |it| it.dtype),
        );
        let stretched = inputs.iter().map(|&input| match input.view_type() {
            Some(_) => self.broadcast(input, &shape, span),
            None => input.clone(),
        });
        let stretched: Vec<Value> = stretched.collect();
        self.for_each_index(&shape, &mut Vec::new(), span, &mut |this, indices| {
            let values = stretched.iter().map(|input| match input.view_type() {
                Some(_) => {
                    let place = this.element(input, indices, span);
                    this.read(&place, span)
                }
                None => input.clone(),
            });
            let values: Vec<Value> = values.collect();
            let result = function(this, &values)?;
            let (result, place) = (
                this.cast(&result, dtype, span),
                this.element(target, indices, span),
            );
            this.write_element(&place, &result, span);
            Ok(())
        })
    }

    /// Emits a nest of loops, one for each dimension after those that `indices` has.
    pub(in crate::lower) fn for_each_index(
        &mut self,
        shape: &[Value],
        indices: &mut Vec<Value>,
        span: Span,
        body: &mut dyn FnMut(&mut Self, &[Value]) -> Outcome<()>,
    ) -> Outcome<()> {
        let Some(size) = shape
            .get(indices.len())
            .filter(|_| self.code.is_reachable())
        else {
            return if indices.len() == shape.len() {
                body(self, indices)
            } else {
                Ok(())
            };
        };
        let header = self.labelled_block("each", span);
        let index = self
            .code
            .new_parameter(header, Type::Scalar(Element::Int32));
        let index = Value::Scalar(index, Dtype::Int32);
        let go_round = |this: &mut Self, next: &Value| {
            let arguments = this.parts_of([next], span);
            this.code
                .terminate(Terminator::Jump(Edge::new(header, arguments)), Some(span));
        };
        go_round(self, &Value::integer(0));
        self.code.start(header);
        let (mut round, mut end) = (self.junction("do", span), self.junction("end_each", span));
        let goes_on = self.compute(Opcode::Less, &[&index, size], span);
        self.branch(&goes_on, &mut round, &mut end, span);
        self.place(&round);
        indices.push(index.clone());
        let outcome = self.for_each_index(shape, indices, span, body);
        indices.pop();
        let next = self.compute(Opcode::AddWrapping, &[&index, &Value::integer(1)], span);
        go_round(self, &next);
        self.place(&end);
        outcome
    }
}
