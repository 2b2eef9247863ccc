//! `--emit types`: each version's source, and under each line the types of what it computes.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashSet;
use tgc_diagnostics::{Diagnostic, Sources};

use super::{Version, all_versions};
use crate::lower::errors::shorten;
use crate::lower::{Context, Recorded};
use crate::syntax::ast::StmtKind;
use crate::types::{CompileTimeValue, SourceType};

pub(crate) fn listing(mut context: Context<'_>, diagnostics: &mut Vec<Diagnostic>) -> String {
    context.recorded = Recorded::Everything;
    let (scopes, sources) = (&context.names.scopes, &context.names.files.sources);
    let mut versions = all_versions(context, diagnostics).versions;
    // Functions in the order of the source, then the host code.
    versions.sort_by_key(|it| {
        let name = scopes[it.request.scope].function.map(|it| it.name.span);
        (name.is_none(), name)
    });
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

/// In the order of evaluation, so the parts of an expression come before the whole.
fn types_by_line(version: &Version, sources: &Sources) -> BTreeMap<u32, Vec<String>> {
    let (mut lines, mut seen) = (BTreeMap::<_, Vec<_>>::new(), FxHashSet::default());
    for entry in &version.type_table {
        let source_type = entry.value.source_type();
        let is_axes = matches!(
            source_type,
            SourceType::CompileTime(CompileTimeValue::Position(_))
        );
        if let Some(spelt) = source_type.spelt().filter(|_| !is_axes) {
            let number = sources.start(entry.span).line;
            let text = format!("{}: {spelt}", shorten(sources.text(entry.span)));
            if seen.insert((number, text.clone())) {
                lines.entry(number).or_default().push(text);
            }
        }
    }
    lines
}
