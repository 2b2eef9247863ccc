//! Each feature's plain answer, put into the protocol's types.

pub(super) mod actions;
pub(super) mod colours;
pub(super) mod custom;
pub(super) mod fitting;
pub(super) mod navigation;
pub(super) mod reading;
pub(super) mod writing;

use std::collections::HashMap;

use tgc_diagnostics::Sources;
use tgc_ide::{Analysis, Edit};
use tower_lsp::lsp_types::{MarkupContent, MarkupKind, TextEdit, Url, WorkspaceEdit};

use super::revision::Revision;

fn markdown(value: String) -> MarkupContent {
    MarkupContent {
        kind: MarkupKind::Markdown,
        value,
    }
}

/// `None` if one of them lies where an editor cannot make it.
fn placed_edits(
    revision: &Revision,
    analysis: &Analysis,
    sources: &Sources,
    edits: &[Edit],
) -> Option<Vec<(Url, TextEdit)>> {
    let place = |edit: &Edit| {
        let text = revision.text_of(analysis, sources, edit.span.file)?;
        Some((text.uri.clone(), text.edit(edit)))
    };
    edits.iter().map(place).collect()
}

fn workspace_edit(edits: Vec<(Url, TextEdit)>) -> WorkspaceEdit {
    let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
    for (uri, edit) in edits {
        changes.entry(uri).or_default().push(edit);
    }
    for edits in changes.values_mut() {
        edits.sort_by_key(|edit| edit.range.start);
        edits.dedup();
    }
    WorkspaceEdit::new(changes)
}
