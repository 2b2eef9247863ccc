//! What does a `.tk` library export?
//!
//! Each function of the file that takes numbers and gives at most one, unless its name starts with
//! `_`. No caller shows the types, so a parameter is an `int32` unless its annotation is a float.

use std::sync::Arc;

use tgc_assembler::{Element, Type};
use tgc_compiler::Imports;
use tgc_compiler::editor::{DefinitionKind, Signature};
use tgc_diagnostics::{Code, Diagnostic, SourceFile};

use super::services::{WithLibrary, is_external};
use super::unit::Unit;
use super::{Compiled, called_functions, lower};

/// Compiles a file with no `main`, for `.mog` text to `CALL` and for `external()`.
pub fn compile_library(file: Arc<SourceFile>, imports: &dyn Imports) -> Compiled {
    let (outline, mut diagnostics) = tgc_compiler::outline(file.clone(), &WithLibrary(imports));
    // Other mistakes count only in what is compiled below.
    diagnostics.retain(|it| it.code == Code::Syntax);
    let definitions = outline
        .scopes
        .iter()
        .take(1)
        .flat_map(|scope| &scope.definitions);
    let mut modules = Vec::new();
    let mut names = Vec::new();
    for definition in definitions.map(|&id| &outline[id]) {
        let name = definition.name.as_str();
        if let DefinitionKind::Function(function) = &definition.kind
            && !function.is_kernel
            && name.is_ascii()
            && !name.starts_with('_')
            && !names.contains(&name)
            && let Some(parameters) = parameter_types(&function.signature)
        {
            names.push(name);
            let lowering = lower(file.clone(), imports, name, parameters);
            let hint = format!(
                "`{name}` is exported, with `int32` for each parameter that has no annotation; a name that starts with `_` is not"
            );
            let explained = |it: Diagnostic| {
                if it.code == Code::TypeMismatch {
                    it.note(&hint)
                } else {
                    it
                }
            };
            diagnostics.extend(lowering.diagnostics.into_iter().map(explained));
            modules.extend(lowering.module.map(|module| (name, module)));
        }
    }

    let mut text = String::new();
    if let Some((_, first)) = modules.first() {
        let mut unit = Unit::new(first, &outline.sources);
        for (name, module) in &modules {
            if let Some((id, function)) = module.functions.iter().next()
                && matches!(function.results[..], [] | [Type::Scalar(_)])
                && !is_external(function, module, &outline.sources)
            {
                unit.turn_to(module);
                unit.function_label(id);
                text += &format!("\n.export {name}\n{name}:{}", called_functions(&mut unit));
            }
        }
        text.insert_str(0, &unit.finish(&mut diagnostics));
    }
    diagnostics.sort_by_key(|it| it.span);
    diagnostics.dedup_by_key(|it| (it.code, it.span));
    Compiled::new(outline.sources, diagnostics, Some(text))
}

/// Gives `None` if one is an array.
fn parameter_types(signature: &Signature) -> Option<Vec<Type>> {
    let types = signature.parameters.iter().map(|(name, place)| {
        let annotation = &signature.text[place.clone()][name.len()..];
        let element = if annotation.contains("float") {
            Element::Float32
        } else {
            Element::Int32
        };
        (!annotation.contains('[')).then_some(Type::Scalar(element))
    });
    types.collect()
}
