//! Which constants can each function name? A debugger is told, since they leave no trace in the code.

use cranelift_entity::EntityRef;
use tgc_assembler::{Element, Number};

use crate::ir::VisibleConstants;
use crate::lower::Context;
use crate::names::{Meaning, ScopeId};
use crate::types::{Constant, Value};

/// A longer tuple is a table, which would swell the debug information.
const LONGEST_TUPLE: usize = 8;

/// An inner scope comes before the one whose names it hides.
pub(crate) fn visible_constants(context: Context<'_>) -> Vec<VisibleConstants> {
    let scopes = &context.names.scopes;
    let mut all: Vec<_> = scopes.keys().map(|it| of_scope(context, it)).collect();
    all[ScopeId::MAIN.index()].functions.insert(None);
    for (scope, function) in context.names.functions() {
        for outer in std::iter::successors(scopes[scope].parent, |&it| scopes[it].parent) {
            all[outer.index()]
                .functions
                .insert(Some(function.name.span));
        }
    }
    // An excerpt has its constants in its own scope.
    for excerpt in &context.names.excerpts {
        let name = scopes[excerpt.scope].function.map(|it| it.name.span);
        all[excerpt.scope.index()].functions.insert(name);
    }
    all.retain(|scope| !scope.values.is_empty());
    all.reverse();
    all
}

fn of_scope(context: Context<'_>, scope: ScopeId) -> VisibleConstants {
    let mut visible = VisibleConstants::default();
    for (&name, &meaning) in &context.names.scopes[scope].bindings {
        let Meaning::Variable(owner, local) = meaning else {
            continue;
        };
        match context.declarations.constant(owner, local) {
            Some(Value::Sequence(_, items)) if items.len() <= LONGEST_TUPLE => {
                let named = |(index, item)| scalar(format!("{name}[{index}]"), item);
                visible
                    .values
                    .extend(items.iter().enumerate().filter_map(named));
            }
            Some(value) => visible.values.extend(scalar(name.to_owned(), value)),
            None => {}
        }
    }
    visible.values.sort_by(|one, other| one.0.cmp(&other.0));
    visible
}

/// `None` for what no register could hold, such as a string or `1 << 70`.
fn scalar(name: String, value: &Value) -> Option<(String, Element, Number)> {
    match value {
        Value::Constant(Constant::Integer(integer, _)) if i64::try_from(integer).is_err() => None,
        Value::Constant(constant) => {
            let element = constant.dtype().element()?.read_as();
            Some((name, element, constant.cast(element.into())))
        }
        _ => None,
    }
}
