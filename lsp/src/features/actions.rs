//! What can be clicked: quick fixes, and the lenses above a kernel.

use serde_json::{Value, json};
use tgc_ide::{Analysis, Kind};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeLens, Command, Range,
};

use super::{placed_edits, workspace_edit};
use crate::diagnostics::present;
use crate::revision::Revision;

/// The fixes of the diagnostics on the chosen lines, with every cure before any `allow` comment.
pub fn fixes(
    revision: &Revision,
    analysis: &Analysis,
    params: &CodeActionParams,
) -> Vec<CodeAction> {
    let only = params.context.only.as_ref();
    if only.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return Vec::new();
    }
    let progress = revision.progress();
    let sources = analysis.findings(progress.run()).sources();
    let mut actions = Vec::new();
    for problem in analysis.problems(progress.run()) {
        let (found, shown) = (problem.found, present(revision, analysis, sources, problem));
        if !share_a_line(shown.range, params.range) {
            continue;
        }
        for fix in analysis.fixes(found, sources, &revision.neighbours) {
            let Some(edits) = placed_edits(revision, analysis, sources, &fix.edits) else {
                continue;
            };
            actions.push(CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![shown.clone()]),
                edit: Some(workspace_edit(edits)),
                is_preferred: Some(fix.is_preferred),
                ..CodeAction::default()
            });
        }
    }
    actions.sort_by_key(|action| action.is_preferred != Some(true));
    actions
}

fn share_a_line(one: Range, other: Range) -> bool {
    one.start.line <= other.end.line && other.start.line <= one.end.line
}

/// Run and Show Recording start the whole program, so they are offered only for a kernel that the
/// program mentions. In Python there is no telling.
pub fn lenses(revision: &Revision, analysis: &Analysis) -> Vec<CodeLens> {
    let uri = &revision.text.uri;
    let run = |range| lens(range, "Run", "tgc.run", vec![json!(uri), json!([])]);
    let record = |range, arguments| lens(range, "Show Recording", "tgc.showRecording", arguments);
    if analysis.is_bare_program() {
        let top = Range::default();
        return vec![run(top), record(top, vec![json!(uri)])];
    }
    let mut lenses = Vec::new();
    let symbols = analysis.symbols();
    for kernel in symbols.iter().filter(|symbol| symbol.kind == Kind::Kernel) {
        let range = revision.text.range(kernel.name_span);
        let references = analysis.references(kernel.name_span.start);
        if revision.is_python() || references.iter().any(|reference| !reference.is_definition) {
            lenses.push(run(range));
            lenses.push(record(range, vec![json!(uri), json!(kernel.name)]));
        }
        if !analysis.is_assembly() {
            let arguments = vec![json!(uri), json!(range.start.line)];
            lenses.push(lens(range, "Show Assembly", "tgc.showAssembly", arguments));
        }
    }
    lenses
}

fn lens(range: Range, title: &str, command: &str, arguments: Vec<Value>) -> CodeLens {
    CodeLens {
        range,
        command: Some(Command::new(title.into(), command.into(), Some(arguments))),
        data: None,
    }
}
