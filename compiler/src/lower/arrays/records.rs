//! Records: an array for each field, which subscripts and copies treat all alike.

use std::rc::Rc;

use tgc_assembler::{Dtype, Layout};
use tgc_diagnostics::{Code, Diagnostic, Span, nearest};

use super::Place;
use super::slice::Selection;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Operand, Outcome, Poisoned};
use crate::types::{Brackets, CompileTimeValue, Field, Records, Value};

impl Lowerer<'_> {
    /// The fields of a dtype, or of a list that describes them. `None` for any other value.
    pub(in crate::lower) fn fields(&mut self, dtype: &Operand) -> Outcome<Option<Rc<[Field]>>> {
        let items = match &dtype.value {
            Value::CompileTime(CompileTimeValue::Fields(fields)) => {
                return Ok(Some(fields.clone()));
            }
            Value::Sequence(Brackets::List, items) if !items.is_empty() => items,
            _ => return Ok(None),
        };
        let mut fields: Vec<Field> = Vec::new();
        for item in items.iter() {
            let (name, of_field, sizes) = match item.items() {
                [name, dtype] => (name.as_string(), dtype, &[][..]),
                [name, dtype, shape] => (name.as_string(), dtype, shape.items()),
                _ => (None, item, &[][..]),
            };
            let size = |size| {
                u32::try_from(self.known_integer(size)?)
                    .ok()
                    .filter(|&it| (1..1 << 31).contains(&it))
            };
            let (Some(name), Some(shape)) = (name, sizes.iter().map(size).collect()) else {
                let error = mismatch(dtype.span, "this is not a list of fields");
                return self.fail(error.help("write each as `(\"name\", dtype)` or `(\"name\", dtype, shape)`, with constants"));
            };
            if fields.iter().any(|it| *it.name == name) {
                return self.fail(mismatch(
                    dtype.span,
                    format!("there are two fields called `{name}`"),
                ));
            }
            let dtype = self.expect_dtype(&dtype.with(of_field))?;
            fields.push(Field {
                name: name.into(),
                dtype,
                shape,
            });
        }
        Ok(Some(fields.into()))
    }

    /// A new array of numbers or of records. `make` gives an array of numbers, of a dtype and a shape.
    pub(in crate::lower) fn new_array(
        &mut self,
        dtype: &Operand,
        sizes: &[Value],
        make: &mut dyn FnMut(&mut Self, Dtype, &[Value]) -> Outcome,
    ) -> Outcome {
        let Some(fields) = self.fields(dtype)? else {
            let dtype = self.expect_dtype(dtype)?;
            return make(self, dtype, sizes);
        };
        let arrays = fields.iter().map(|field| {
            let inner = field.shape.iter().map(|&it| Value::integer(it));
            let sizes: Vec<Value> = sizes.iter().cloned().chain(inner).collect();
            self.check_dimensions(sizes.len(), dtype.span)?;
            make(self, field.dtype, &sizes)
        });
        let arrays = arrays.collect::<Outcome<_>>()?;
        Ok(Value::Records(
            Records {
                fields,
                dimensions: sizes.len() as u8,
            },
            arrays,
        ))
    }

    /// `r.name` or `r["name"]`, of one record or of an array of them.
    pub(in crate::lower) fn field(
        &mut self,
        base: &Operand,
        name: &str,
        span: Span,
    ) -> Outcome<Place> {
        let Value::Records(records, arrays) = &base.value else {
            return Err(Poisoned);
        };
        let Some(position) = records.position(name) else {
            let names = || records.fields.iter().map(|it| &*it.name);
            let error = Diagnostic::new(
                Code::UnknownName,
                span,
                format!("these records have no field called `{name}`"),
            );
            return self.fail(error.help(match nearest(name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!(
                    "the fields are `{}`",
                    names().collect::<Vec<_>>().join("`, `")
                ),
            }));
        };
        Ok(self.field_place(records, &arrays[position], span))
    }

    fn field_place(&mut self, records: &Records, array: &Value, span: Span) -> Place {
        match self.selected(array, &[], span) {
            Place::Whole(array) if records.dimensions == 0 => Place::Field(array),
            place => place,
        }
    }

    pub(super) fn select_records(
        &mut self,
        records: &Records,
        arrays: &[Value],
        selections: &[Selection],
        span: Span,
    ) -> Value {
        let change = |it: &Selection| {
            i8::from(*it == Selection::NewAxis) - i8::from(matches!(it, Selection::At(_)))
        };
        let dimensions = records
            .dimensions
            .saturating_add_signed(selections.iter().map(change).sum());
        let arrays = arrays
            .iter()
            .map(|array| match self.selected(array, selections, span) {
                Place::Whole(part) | Place::Field(part) => part,
                Place::Element { .. } => self.select_strided(array, selections, false, span),
            });
        Value::Records(
            Records {
                dimensions,
                ..records.clone()
            },
            arrays.collect(),
        )
    }

    /// Overwrites records with others, with a tuple of their fields, or with one number.
    pub(super) fn fill_records(
        &mut self,
        target: &Value,
        value: &Operand,
        span: Span,
    ) -> Outcome<()> {
        let Value::Records(records, arrays) = target else {
            return Err(Poisoned);
        };
        let sources = match &value.value {
            Value::Records(same, sources) if same.fields == records.fields => sources.to_vec(),
            Value::Sequence(Brackets::Tuple, items) if items.len() == arrays.len() => {
                items.to_vec()
            }
            number if number.scalar_type().is_some() => vec![number.clone(); arrays.len()],
            _ => {
                return self.wrong(
                    value,
                    "what is stored in records",
                    "records with the same fields, or a value for each field",
                );
            }
        };
        for (array, mut source) in arrays.iter().zip(sources) {
            if source.dimensions() == Some(0) {
                let place = self.selected(&source, &[], span);
                source = self.read(&place, span);
            }
            let place = self.field_place(records, array, span);
            self.store(&place, &value.with(&source), span)?;
        }
        Ok(())
    }

    /// A copy of an array of numbers or of records, on the host.
    pub(in crate::lower) fn copy_any(
        &mut self,
        array: &Value,
        dtype: Option<Dtype>,
        layout: Option<Layout>,
        span: Span,
    ) -> Value {
        match array {
            Value::Records(records, arrays) => Value::Records(
                records.clone(),
                arrays
                    .iter()
                    .map(|it| self.copy(it, None, layout, span))
                    .collect(),
            ),
            _ => self.copy(array, dtype, layout, span),
        }
    }
}
