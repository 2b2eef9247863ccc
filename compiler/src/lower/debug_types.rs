//! Debug information: what are the parts of a source value called, and which type do they carry?

use tgc_assembler::{DebugType, RecordField};
use tgc_diagnostics::Span;

use super::Lowerer;
use crate::ir::{ArrayId, ValueId};
use crate::types::{Records, Value};

pub(super) struct NamedPart {
    pub name: String,
    pub part: ValueId,
    /// On the first part of a value that is not simply the machine's.
    pub of: Option<DebugType>,
}

impl Lowerer<'_> {
    /// The parts of a value, named as a debugger shows them: `t[0]`, `z.real`, `points.x`.
    pub(super) fn named_parts(&mut self, name: &str, value: &Value, span: Span) -> Vec<NamedPart> {
        let indexed = |index: usize| format!("{name}[{index}]");
        match value {
            Value::Maybe(flag, value) => {
                let flag = NamedPart {
                    name: format!("{name}.assigned"),
                    part: *flag,
                    of: None,
                };
                [flag]
                    .into_iter()
                    .chain(self.named_parts(name, value, span))
                    .collect()
            }
            Value::Sequence(_, items) | Value::Object(_, items) => (items.iter().enumerate())
                .flat_map(|(index, item)| self.named_parts(&indexed(index), item, span))
                .collect(),
            Value::Records(records, arrays) => fields(records, arrays)
                .flat_map(|(field, of, array)| {
                    self.parts_as(&format!("{name}.{field}"), of, array, span)
                })
                .collect(),
            Value::Text(_, holes) => (holes.iter().enumerate())
                .map(|(index, &part)| NamedPart {
                    name: indexed(index),
                    part,
                    of: None,
                })
                .collect(),
            Value::Constant(_) => Vec::new(),
            _ => match value.source_type().debug_type() {
                Some(of) => self.parts_as(name, of, value, span),
                None => Vec::new(),
            },
        }
    }

    fn parts_as(&mut self, name: &str, of: DebugType, value: &Value, span: Span) -> Vec<NamedPart> {
        let names = of.part_names(name);
        let mut of = Some(of).filter(|of| of.machine_type() != Some(of.parts()[0]));
        let parts = names.into_iter().zip(self.parts_of([value], span));
        parts
            .map(|(name, part)| NamedPart {
                name,
                part,
                of: of.take(),
            })
            .collect()
    }

    pub(super) fn name_parameter(&mut self, name: &str, value: &Value, span: Span) {
        for NamedPart { name, of, .. } in self.named_parts(name, value, span) {
            let function = &mut self.code.function;
            let position = function.parameter_names.len();
            function.parameter_types.extend(of.map(|of| (position, of)));
            function.parameter_names.push(name);
        }
    }

    /// Describes a new shared or local array, whose machine arrays are the latest ones.
    pub(super) fn describe_declared(&mut self, value: &Value, span: Span) {
        let arrays: Vec<_> = match value {
            Value::Records(records, arrays) => fields(records, arrays)
                .map(|(field, of, array)| (format!(".{field}"), of, array))
                .collect(),
            Value::View(view) => vec![(String::new(), view.of.into(), value)],
            _ => return,
        };
        let ids: Vec<ArrayId> = self.arrays.keys().rev().take(arrays.len()).collect();
        for (id, (suffix, of, array)) in ids.into_iter().rev().zip(arrays) {
            let shape = self.shape(array, span);
            let sizes = shape
                .iter()
                .filter_map(|size| Some(self.known_integer(size)? as u32));
            self.array_types.insert(id, (of, sizes.collect()));
            self.arrays[id].name += &suffix;
        }
    }
}

/// Each field's array and its type, under a name that assembly can spell.
pub(super) fn fields<'v>(
    records: &'v Records,
    arrays: &'v [Value],
) -> impl Iterator<Item = (String, DebugType, &'v Value)> {
    let numbered = (0..).zip(records.fields.iter().zip(arrays));
    numbered.filter_map(|(position, (field, array))| {
        let dimensions = records.dimensions;
        let of = DebugType {
            field: Some(RecordField {
                position,
                dimensions,
            }),
            ..array.view_type()?.into()
        };
        Some((RecordField::spell(&field.name, position), of, array))
    })
}
