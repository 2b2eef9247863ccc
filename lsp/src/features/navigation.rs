//! Where else does a name stand? An analysis knows its own file and what that imports. To reach
//! the importers too, each open document is asked at a mention of the same definition.

use std::sync::Arc;

use tgc_ide::Analysis;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{DocumentHighlight, Location, Range, WorkspaceEdit};

use super::{placed_edits, workspace_edit};
use crate::revision::{Revision, refusal};

/// An offset in an open document.
pub type Mention = (Arc<Revision>, u32);

pub fn definition(revision: &Revision, analysis: &Analysis, offset: u32) -> Option<Location> {
    let span = analysis.definition(offset)?;
    revision.location(analysis, analysis.sources(), span)
}

pub fn highlights(revision: &Revision, analysis: &Analysis, offset: u32) -> Vec<DocumentHighlight> {
    (analysis.references(offset).iter())
        .filter(|reference| reference.span.file == analysis.file())
        .map(|reference| DocumentHighlight {
            range: revision.text.range(reference.span),
            kind: None,
        })
        .collect()
}

pub fn renameable(revision: &Revision, analysis: &Analysis, offset: u32) -> Result<Range> {
    let span = analysis.renameable(offset).map_err(refusal)?;
    Ok(revision.text.range(span))
}

/// The given place, and then one mention of its name in each other open document that has any.
pub async fn mentions(
    asked: Arc<Revision>,
    offset: u32,
    open: Vec<Arc<Revision>>,
) -> Result<Vec<Mention>> {
    let work = move |revision: &Revision, analysis: &Analysis| {
        let name = analysis.sources().text(analysis.renameable(offset).ok()?);
        Some((name.to_owned(), definition(revision, analysis, offset)?))
    };
    let mut mentions = vec![(asked.clone(), offset)];
    let Some(target) = asked.answer(work).await? else {
        return Ok(mentions);
    };
    for other in open.into_iter().filter(|other| !Arc::ptr_eq(other, &asked)) {
        let (name, defined) = target.clone();
        let found = other.answer(move |other, analysis| mention(other, analysis, &name, &defined));
        if let Ok(Some(offset)) = found.await {
            mentions.push((other, offset));
        }
    }
    Ok(mentions)
}

fn mention(
    revision: &Revision,
    analysis: &Analysis,
    name: &str,
    defined: &Location,
) -> Option<u32> {
    (analysis.tokens(None).iter())
        .filter(|token| analysis.sources().text(token.span) == name)
        .map(|token| token.span.start)
        .find(|&offset| definition(revision, analysis, offset).as_ref() == Some(defined))
}

pub async fn references(mentions: Vec<Mention>, with_definition: bool) -> Result<Vec<Location>> {
    let mut locations = Vec::new();
    for (revision, offset) in mentions {
        let work = move |revision: &Revision, analysis: &Analysis| {
            (analysis.references(offset).iter())
                .filter(|reference| with_definition || !reference.is_definition)
                .filter_map(|found| revision.location(analysis, analysis.sources(), found.span))
                .collect::<Vec<_>>()
        };
        locations.extend(revision.answer(work).await?);
    }
    locations.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
    locations.dedup();
    Ok(locations)
}

/// A clash in any one of the documents refuses it all.
pub async fn rename(mentions: Vec<Mention>, name: String) -> Result<WorkspaceEdit> {
    let mut all = Vec::new();
    for (revision, offset) in mentions {
        let name = name.clone();
        let work = move |revision: &Revision, analysis: &Analysis| {
            let edits = analysis.rename(offset, &name).map_err(refusal)?;
            placed_edits(revision, analysis, analysis.sources(), &edits)
                .ok_or_else(|| refusal("this name also stands in a file that cannot be edited"))
        };
        all.extend(revision.answer(work).await??);
    }
    Ok(workspace_edit(all))
}
