//! What is there to say of a name? Several answers share these words.

use tgc_compiler::Outline;
use tgc_compiler::editor::{BuiltIn, DefinitionKind, Function, Target, Value};

use crate::answers::Kind;
use crate::markdown;

pub(super) fn kind(outline: &Outline, target: Target) -> Kind {
    match target {
        Target::Definition(id) => match &outline[id].kind {
            DefinitionKind::Variable => Kind::Variable,
            DefinitionKind::Parameter => Kind::Parameter,
            DefinitionKind::Constant(_) => Kind::Constant,
            DefinitionKind::Function(function) if function.is_kernel => Kind::Kernel,
            DefinitionKind::Function(_) => Kind::Function,
        },
        Target::BuiltIn(it) if it.is_type() => Kind::Type,
        Target::BuiltIn(it) if it.is_decorator() || it.signature().is_some() => Kind::Function,
        Target::BuiltIn(it) if it.is_position() => Kind::Variable,
        Target::BuiltIn(_) => Kind::Constant,
        Target::Namespace(_) | Target::File(_) => Kind::Module,
    }
}

/// A signature, a constant's value, or a variable's first type.
pub(super) fn detail(outline: &Outline, target: Target) -> Option<String> {
    match target {
        Target::Definition(id) => match &outline[id].kind {
            DefinitionKind::Constant(value) => Some(format!("= {value}")),
            DefinitionKind::Function(function) => Some(function.signature.text.clone()),
            DefinitionKind::Variable | DefinitionKind::Parameter => {
                outline.value(outline[id].span).map(type_name)
            }
        },
        Target::BuiltIn(it) => it.signature().map(|signature| signature.text),
        Target::Namespace(_) | Target::File(_) => None,
    }
}

/// In Markdown.
pub(super) fn documentation(outline: &Outline, target: Target) -> Option<String> {
    match target {
        Target::BuiltIn(it) => Some(built_in_meaning(it)),
        _ => function(outline, target)?
            .docstring
            .as_deref()
            .map(markdown::plain),
    }
}

fn built_in_meaning(built_in: BuiltIn) -> String {
    let place = match (built_in.works_on_host(), built_in.works_on_device()) {
        (true, false) => " Only for host code.",
        (false, true) => " Only for kernels.",
        _ => "",
    };
    format!("{}{place}", built_in.meaning())
}

pub(super) fn function(outline: &Outline, target: Target) -> Option<&Function> {
    let Target::Definition(id) = target else {
        return None;
    };
    match &outline[id].kind {
        DefinitionKind::Function(function) => Some(function),
        _ => None,
    }
}

/// A function that is called in several ways gives its variables several types.
pub(super) fn type_name(value: &Value) -> String {
    value.types.join(" | ")
}
