//! Dynamic shared arrays: each is the launch's bytes from the first on, as elements of its own type.

use std::rc::Rc;

use tgc_assembler::{ArrayDeclaration, ArrayType, Dtype, Element, Layout, Opcode, Space, ViewType};
use tgc_diagnostics::Span;

use crate::ir::Operation;
use crate::lower::builder::Fact;
use crate::lower::errors::unsupported;
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::{Array, Field, Records, SourceType, Value, View};

impl Lowerer<'_> {
    /// `shared.array(0, dtype)`
    pub(in crate::lower) fn dynamic_array(&mut self, dtype: &Operand, span: Span) -> Outcome {
        if let Some(fields) = self.fields(dtype)? {
            return self.dynamic_records(fields, dtype.span, span);
        }
        let dtype = self.expect_dtype(dtype)?;
        let (storage, of) = (
            self.dynamic_storage(dtype.storage(), self.assigning, span),
            shared(dtype),
        );
        if matches!(SourceType::array(of), SourceType::Array(_)) {
            return Ok(Value::Array(storage));
        }
        let declared = self
            .arrays
            .keys()
            .next_back()
            .expect("one was just declared");
        self.array_types.insert(declared, (of.into(), vec![0]));
        let length = self.how_many(storage, dtype.parts(), span);
        Ok(self.value_of(View::filling(of, storage.id, vec![length]), span))
    }

    /// One that no variable holds whole is named for its type.
    fn dynamic_storage(&mut self, element: Element, name: Option<&str>, span: Span) -> Array {
        let id = self.arrays.push(ArrayDeclaration {
            name: name.map_or_else(|| format!("dynamic_{element}"), str::to_owned),
            space: Space::Shared,
            element,
            shape: vec![0],
            span: Some(span),
        });
        let of = ArrayType {
            element,
            dimensions: 1,
            space: Space::Shared,
        };
        let array = self.machine_array(Operation::Declare(id), &[], of, span);
        self.code.note(array.id, Fact::Dynamic);
        array
    }

    /// How many whole runs of this length an array has.
    fn how_many(&mut self, storage: Array, run: u32, span: Span) -> Value {
        let length = self.dimension(storage, 0, span);
        self.compute(Opcode::FloorDivide, &[&length, &Value::integer(run)], span)
    }

    /// Other records have an array for each field. These must share their bytes with other arrays
    /// as on a GPU, so each field is a view that steps from one record to the next.
    fn dynamic_records(&mut self, fields: Rc<[Field]>, written: Span, span: Span) -> Outcome {
        let records = Records {
            fields,
            dimensions: 1,
        };
        let size = records.bytes().min(i32::MAX as u64) as u32;
        let (mut arrays, mut offset) = (Vec::new(), 0u32);
        for field in records.fields.iter() {
            self.check_dimensions(1 + field.shape.len(), written)?;
            let unit = field.dtype.storage().bytes();
            if !offset.is_multiple_of(unit) || !size.is_multiple_of(unit) {
                let message = format!(
                    "in dynamic shared memory, the field `{}` must start at a multiple of {unit} bytes in every record",
                    field.name
                );
                let error = unsupported(written, message).note("records have no padding here");
                return self.fail(error.help(
                    "put the widest fields first, and add a spare field to round the size up",
                ));
            }
            let storage = self.dynamic_storage(field.dtype.storage(), None, span);
            let mut shape = vec![self.how_many(storage, size / unit, span)];
            shape.extend(field.shape.iter().map(|&it| Value::integer(it)));
            let mut view =
                self.strided(View::filling(shared(field.dtype), storage.id, shape), span);
            (view.strides[0], view.offset) =
                (Value::integer(size / unit), Value::integer(offset / unit));
            arrays.push(self.value_of(view, span));
            offset = u64::from(offset)
                .saturating_add(field.bytes())
                .min(size.into()) as u32;
        }
        Ok(Value::Records(records, arrays.into()))
    }

    /// Whether this function has made the array from a dynamic one.
    pub(super) fn is_dynamic(&self, array: &Value) -> bool {
        self.whole_array(array)
            .is_some_and(|it| self.code.fact(it.id) == Some(&Fact::Dynamic))
    }

    /// The storage for a `.view` of a contiguous part of dynamic memory: `length` of these
    /// elements, from the view's first byte on.
    pub(super) fn dynamic_alias(
        &mut self,
        view: &View,
        to: Element,
        length: Value,
        span: Span,
    ) -> Array {
        let start = self.start_in_whole(view, span);
        let first_byte = self.times([&start, &Value::integer(view.of.storage.bytes())], span);
        let size = Value::integer(to.bytes());
        let left_over = self.compute(Opcode::Modulo, &[&first_byte, &size], span);
        let is_aligned = self.test(Opcode::Equal, &left_over, 0, span);
        let message = format!(
            "a view as `{to}` must start at a multiple of {} bytes",
            to.bytes()
        );
        self.require(&is_aligned, &message, span);
        let first = self.compute(Opcode::FloorDivide, &[&first_byte, &size], span);
        let storage = self.dynamic_storage(to, None, span);
        self.part_of(storage, Operation::Slice, &[first, length], 1, span)
    }
}

fn shared(dtype: Dtype) -> ViewType {
    ViewType {
        dtype,
        dimensions: 1,
        layout: Layout::C,
        storage: dtype.storage(),
        space: Space::Shared,
    }
}
