//! What does each variable, element and attribute hold, over all the versions of its function?

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use tgc_assembler::{Element, Type};
use tgc_diagnostics::Span;

use super::{Uniformity, Value};
use crate::analysis::Watched;
use crate::ir::{FunctionId, ValueId};
use crate::lower::TypeEntry;
use crate::lower::specialise::AllVersions;
use crate::types;

/// The most values of a tuple whose uniformity is asked for.
const MOST_PARTS: usize = 16;

/// In the order of their spans, each with the index of its version.
pub(super) struct TypeTable<'a>(Vec<(usize, &'a TypeEntry)>);

impl<'a> TypeTable<'a> {
    pub(super) fn of(lowered: &'a AllVersions) -> Self {
        let versions = lowered.versions.iter().enumerate();
        let mut all: Vec<_> = versions
            .flat_map(|(index, version)| version.type_table.iter().map(move |it| (index, it)))
            .collect();
        // `x += 1` both reads and assigns at one span, and only the assignment is kept.
        all.sort_by_key(|(_, it)| (it.span, !it.is_target));
        all.dedup_by(|(_, next), (_, kept)| {
            next.span == kept.span && kept.is_target && !next.is_target
        });
        Self(all)
    }

    pub(super) fn watched(&self) -> Watched {
        let mut watched = Watched::default();
        for &(version, entry) in &self.0 {
            let here = watched.entry((FunctionId::new(version), entry.block));
            let parts = parts(&entry.value).into_iter().flatten();
            here.or_default()
                .extend(parts.map(|part| (entry.span, part)));
        }
        watched
    }

    pub(super) fn into_values(self, mut seen: FxHashMap<Span, Uniformity>) -> Vec<Value> {
        let places = self.0.chunk_by(|(_, a), (_, b)| a.span == b.span);
        let value = |place: &[(usize, &TypeEntry)]| {
            let values = || place.iter().map(|(_, it)| &it.value);
            let mut types: Vec<String> =
                values().filter_map(|it| it.source_type().spelt()).collect();
            types.sort();
            types.dedup();
            let (first, simple_type) = (place[0].1, values().find_map(simple_type));
            let uniformity = seen.remove(&first.span);
            let form = first.form.filter(|_| !types.is_empty())?;
            Some(Value {
                span: first.span,
                form,
                is_target: first.is_target,
                types,
                simple_type,
                is_array: values().any(|it| it.dimensions().is_some()),
                is_grid_group: first.value
                    == types::Value::CompileTime(types::CompileTimeValue::Grid),
                uniformity: uniformity.map(|it| it.of_type(simple_type)),
            })
        };
        places.filter_map(value).collect()
    }
}

/// `None` for a value that is too large, or is not known all through.
fn parts(value: &types::Value) -> Option<Vec<ValueId>> {
    let items = Some(value.items()).filter(|items| items.len() <= MOST_PARTS)?;
    let mut all = Vec::new();
    for item in items {
        match item {
            types::Value::Scalar(id, _) => all.push(*id),
            types::Value::Array(array) => all.push(array.id),
            types::Value::View(view) => {
                all.push(view.storage);
                all.extend(view.numbers().filter_map(parts).flatten());
            }
            types::Value::Complex(both) => all.extend(both.iter().filter_map(parts).flatten()),
            types::Value::Records(_, fields) => {
                all.extend(fields.iter().filter_map(parts).flatten())
            }
            _ => return None,
        }
    }
    Some(all)
}

fn simple_type(value: &types::Value) -> Option<Type> {
    match value {
        types::Value::Array(array) => Some(Type::Array(array.of)),
        other => other.source_type().machine_type(),
    }
}

impl Uniformity {
    /// Only a number has a formula, and a `bool` is spelt as a word.
    fn of_type(mut self, simple_type: Option<Type>) -> Self {
        self.formula = match (simple_type, self.formula.as_deref()) {
            (Some(Type::Scalar(Element::Bool)), Some("0")) => Some("False".to_owned()),
            (Some(Type::Scalar(Element::Bool)), Some("1")) => Some("True".to_owned()),
            (Some(Type::Scalar(_)), _) => self.formula,
            _ => None,
        };
        self
    }
}
