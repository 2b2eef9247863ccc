//! `--emit types`: each version's source, and under each line the types of what it computes.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashSet;
use tgc_diagnostics::{Diagnostic, Sources};

use super::{Version, all_versions};
use crate::interface::Typing;
use crate::json::{self, Json};
use crate::lower::errors::shorten;

use crate::lower::{Context, Recorded, TypeEntry};
use crate::syntax::ast::StmtKind;
use crate::types::{CompileTimeValue, SourceType};

pub(crate) fn listing(context: Context<'_>, diagnostics: &mut Vec<Diagnostic>) -> String {
    let (scopes, sources) = (&context.names.scopes, &context.names.files.sources);
    let versions = typed_versions(context, diagnostics);
    let section = |version: &Version| {
        let scope = &scopes[version.request.scope];
        let types = version.types().unwrap_or_else(|| "(…)".to_owned());
        let file = sources.get(scope.file)?;
        let rules = context.names.files[scope.file].typing;
        let mut text = match scope.function {
            Some(_) => format!("{}{types} in {}, {rules}\n", scope.name(), file.name()),
            None => format!("host code in {}, {rules}\n", file.name()),
        };
        let mut lines = types_by_line(version, sources);
        let header = scope.function.map(|it| it.name.span);
        let statements = scope
            .body
            .iter()
            .filter(|it| !matches!(it.kind, StmtKind::Function(_)));
        for span in header.into_iter().chain(statements.map(|it| it.span)) {
            for number in sources.start(span).line..=sources.end(span).line {
                lines.entry(number).or_default();
            }
        }
        for (number, types) in lines {
            let source = file.line(number).unwrap_or_default().trim_end();
            let indent = &source[..source.len() - source.trim_start().len()];
            let _ = writeln!(text, "{}", format!("{number:>4} | {source}").trim_end());
            for entry in types {
                let _ = writeln!(text, "     | {indent}    # {entry}");
            }
        }
        Some(text)
    };
    versions
        .iter()
        .filter_map(section)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The same as the JSON of `docs/stages.md`.
pub(crate) fn types_json(context: Context<'_>, diagnostics: &mut Vec<Diagnostic>) -> String {
    let (scopes, files) = (&context.names.scopes, &context.names.files);
    let expression = |(entry, spelt): (&TypeEntry, String)| {
        let end = files.sources.end(entry.span);
        let mut fields = vec![
            ("text", files.sources.text(entry.span).into()),
            ("type", spelt.into()),
        ];
        fields.extend(json::place(files.sources.start(entry.span)));
        fields.extend([
            ("end_line", end.line.into()),
            ("end_column", end.column.into()),
            ("assigned", entry.is_target.into()),
        ]);
        Json::object(fields)
    };
    let versions = typed_versions(context, diagnostics);
    let functions = versions.iter().map(|version| {
        let scope = &scopes[version.request.scope];
        let rules = match files[scope.file].typing {
            Typing::Tk => "tk",
            Typing::Numba => "numba",
        };
        let mut seen = FxHashSet::default();
        let typed = spelt_types(version)
            .filter(|(it, spelt)| seen.insert((it.span, it.is_target, spelt.clone())));
        Json::object([
            ("name", scope.function.map(|_| scope.name()).into()),
            (
                "file",
                files.sources.get(scope.file).map(|it| it.name()).into(),
            ),
            ("signature", scope.function.and(version.types()).into()),
            ("rules", rules.into()),
            ("expressions", Json::list(typed.map(expression))),
        ])
    });
    json::document("tgc-types", vec![("functions", Json::list(functions))])
}

/// Functions in the order of the source, then the host code.
fn typed_versions(mut context: Context<'_>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Version> {
    context.recorded = Recorded::Everything;
    let mut versions = all_versions(context, diagnostics).versions;
    versions.sort_by_key(|it| {
        let function = context.names.scopes[it.request.scope].function;
        let name = function.map(|it| it.name.span);
        (name.is_none(), name)
    });
    versions
}

/// In the order of evaluation, so the parts of an expression come before the whole.
fn spelt_types(version: &Version) -> impl Iterator<Item = (&TypeEntry, String)> {
    version.type_table.iter().filter_map(|entry| {
        let source_type = entry.value.source_type();
        let is_axes = matches!(
            source_type,
            SourceType::CompileTime(CompileTimeValue::Position(_))
        );
        Some((entry, source_type.spelt().filter(|_| !is_axes)?))
    })
}

fn types_by_line(version: &Version, sources: &Sources) -> BTreeMap<u32, Vec<String>> {
    let (mut lines, mut seen) = (BTreeMap::<_, Vec<_>>::new(), FxHashSet::default());
    for (entry, spelt) in spelt_types(version) {
        let number = sources.start(entry.span).line;
        let text = format!("{}: {spelt}", shorten(sources.text(entry.span)));
        if seen.insert((number, text.clone())) {
            lines.entry(number).or_default().push(text);
        }
    }
    lines
}
