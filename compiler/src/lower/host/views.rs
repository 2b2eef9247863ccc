//! The host's functions know only the machine's arrays. How are the others made, copied and used?

use tgc_assembler::{Dtype, Element, HostFunction, Layout, Opcode, Type};
use tgc_diagnostics::Span;

use crate::ir::Operation;
use crate::lower::arrays::Place;
use crate::lower::{Lowerer, Outcome};
use crate::types::{Value, View, is_element, numpy};

impl Lowerer<'_> {
    /// A new array that is `Empty` or `Zeros`.
    pub(in crate::lower) fn allocate(
        &mut self,
        function: HostFunction,
        dtype: Dtype,
        sizes: &[Value],
        span: Span,
    ) -> Value {
        self.shaped(dtype, sizes, span, |this, sizes, result| {
            this.host(function, sizes, result, span)
        })
    }

    /// A new array, of which `make` gives the machine's: the whole of it, or its storage.
    pub(super) fn shaped(
        &mut self,
        dtype: Dtype,
        sizes: &[Value],
        span: Span,
        make: impl FnOnce(&mut Self, &[Value], Type) -> Value,
    ) -> Value {
        let of = numpy::in_rows(dtype, sizes.len() as u8);
        if let Some(of) = of.machine_array() {
            return make(self, sizes, Type::Array(of));
        }
        for size in sizes {
            let fits = self.is_a_size(size, span);
            self.require(
                &fits,
                "the size of an array must be from 0 to 2,147,483,647",
                span,
            );
        }
        let length = self.product(&[sizes, &[Value::integer(dtype.parts())]].concat(), span);
        let Value::Array(storage) = make(self, &[length], numpy::array(dtype.storage(), 1)) else {
            return Value::Poison;
        };
        let shape = sizes.iter().map(|it| self.narrowed(it, span)).collect();
        self.value_of(View::filling(of, storage.id, shape), span)
    }

    /// A new array with another's elements, cast to `dtype`. With no `layout` a Fortran array stays
    /// one. What has not been written stays so, unless it is cast to or from a dtype that is no element.
    pub(in crate::lower) fn copy(
        &mut self,
        array: &Value,
        dtype: Option<Dtype>,
        layout: Option<Layout>,
        span: Span,
    ) -> Value {
        let Some(of) = array.view_type() else {
            return Value::Poison;
        };
        let dtype = dtype.unwrap_or(of.dtype);
        if layout.unwrap_or(of.layout) == Layout::Fortran && of.dimensions > 1 {
            let transposed = self.transposed(array, span);
            let copy = self.copy(&transposed, Some(dtype), Some(Layout::C), span);
            return self.transposed(&copy, span);
        }
        let moves_words = of.storage == of.dtype.storage()
            && (dtype == of.dtype || (is_element(dtype) && is_element(of.dtype)));
        if let (&Value::Array(source), true) = (array, moves_words) {
            let result = numpy::array(dtype.storage(), source.of.dimensions.into());
            return self.host(
                HostFunction::Copy,
                std::slice::from_ref(array),
                result,
                span,
            );
        }
        let shape = self.shape(array, span);
        if moves_words && of.layout == Layout::C {
            let storage = [Value::Array(self.view_of(array, span).storage())];
            return self.shaped(dtype, &shape, span, |this, _, result| {
                this.host(HostFunction::Copy, &storage, result, span)
            });
        }
        if dtype == of.dtype
            && of.layout == Layout::Fortran
            && let Value::Array(rows) = self.transposed(array, span)
        {
            return self.host(
                HostFunction::Transpose,
                &[Value::Array(rows)],
                Type::Array(rows.of),
                span,
            );
        }
        let copy = self.allocate(HostFunction::Empty, dtype, &shape, span);
        _ = if moves_words {
            self.move_elements(&copy, array, span)
        } else {
            self.map_elements(
                &copy,
                &[array],
                span,
                &mut |_, values| Ok(values[0].clone()),
            )
        };
        copy
    }

    /// One `assign` for each element, which unlike a load may meet an unwritten one.
    fn move_elements(&mut self, target: &Value, source: &Value, span: Span) -> Outcome<()> {
        let (shape, [target, source]) = (
            self.shape(target, span),
            [target, source].map(|it| self.view_of(it, span)),
        );
        let views = [target, source]
            .map(|it| self.strided(it, span))
            .map(|it| self.value_of(it, span));
        self.for_each_index(&shape, &mut Vec::new(), span, &mut |this, indices| {
            let elements = views
                .each_ref()
                .map(|view| match this.element(view, indices, span) {
                    Place::Element {
                        array,
                        indices,
                        dtype,
                    } => {
                        let mut operands = this.address(array, &indices, 0, span);
                        operands.push(this.convert(
                            &Value::integer(dtype.parts()),
                            Element::Int32,
                            span,
                        ));
                        Value::Array(this.machine_array(
                            Operation::Slice,
                            &operands,
                            array.of,
                            span,
                        ))
                    }
                    Place::Whole(_) | Place::Field(_) => Value::Poison,
                });
            this.host_effect(HostFunction::Assign, &elements, span);
            Ok(())
        })
    }

    /// Fills an array with the host's own `assign`, and says whether that could do it.
    pub(in crate::lower) fn fill_on_host(
        &mut self,
        target: &Value,
        value: &Value,
        span: Span,
    ) -> bool {
        match (target, value, target.view_type().zip(value.view_type())) {
            (Value::Array(_), Value::Array(_), Some((to, from)))
                if to.dimensions == from.dimensions => {}
            (Value::Array(_), _, None) if value.scalar_type().is_some_and(is_element) => {}
            (_, _, Some((to, from)))
                if to.dtype == from.dtype && to.storage == to.dtype.storage() =>
            {
                // The copy is in case the two overlap.
                let (copy, shape) = (
                    self.copy(value, None, Some(Layout::C), span),
                    self.shape(target, span),
                );
                let source = self.broadcast(&copy, &shape, span);
                return self.move_elements(target, &source, span).is_ok();
            }
            _ => return false,
        }
        self.host_effect(HostFunction::Assign, &[target.clone(), value.clone()], span);
        true
    }

    /// A new array that holds a function of each element of the inputs, which broadcast.
    pub(in crate::lower) fn map_to_new(
        &mut self,
        dtype: Dtype,
        inputs: &[&Value],
        span: Span,
        function: &mut dyn FnMut(&mut Self, &[Value]) -> Outcome,
    ) -> Outcome {
        let dimensions = inputs
            .iter()
            .filter_map(|it| it.dimensions())
            .max()
            .unwrap_or(0);
        let mut shape = vec![Value::integer(1); dimensions];
        for input in inputs {
            for (common, size) in shape
                .iter_mut()
                .rev()
                .zip(self.shape(input, span).iter().rev())
            {
                let is_open = self.test(Opcode::Equal, common, 1, span);
                *common = self.select(&is_open, size, common, span);
            }
        }
        let result = self.allocate(HostFunction::Empty, dtype, &shape, span);
        self.map_elements(&result, inputs, span, function)?;
        Ok(result)
    }
}
