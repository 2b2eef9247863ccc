//! Where else does a name stand? An analysis knows its own file and what that imports. To reach
//! the importers too, each file beside it is asked at a mention of the same definition.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tgc_ide::Analysis;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{DocumentHighlight, Location, Range, WorkspaceEdit};

use super::{placed_edits, workspace_edit};
use crate::importers;
use crate::revision::{Revision, refusal};
use crate::text::Text;
use crate::workspace::path_of;

/// An offset in a file.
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

/// Which mentions of a definition are wanted, where an import has given it a second name.
#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    All,
    OnlyThisOne,
}

/// The given place, and then one mention of its definition in each other file that has any.
pub async fn mentions(
    asked: Arc<Revision>,
    offset: u32,
    wanted: Names,
    open: HashMap<PathBuf, Arc<Text>>,
) -> Result<Vec<Mention>> {
    let work = move |revision: &Revision, analysis: &Analysis| {
        let path = path_of(&revision.text.uri).filter(|_| !analysis.is_assembly())?;
        let spans = [
            analysis.renameable(offset).ok()?,
            analysis.definition(offset)?,
        ];
        let mut names = spans
            .map(|it| analysis.sources().text(it).to_owned())
            .to_vec();
        // An alias reaches only the files that import this one.
        let through = (wanted == Names::OnlyThisOne && names[0] != names[1]).then(|| path.clone());
        if wanted == Names::OnlyThisOne {
            names.truncate(1);
        }
        let others = importers::beside(&path, &names, open);
        Some((
            names,
            definition(revision, analysis, offset)?,
            through,
            others,
        ))
    };
    let mut mentions = vec![(asked.clone(), offset)];
    let Some((names, defined, through, others)) = asked.answer(work).await? else {
        return Ok(mentions);
    };
    for other in others {
        let (names, defined) = (names.clone(), defined.clone());
        let found = other.answer(move |other, analysis| mention(other, analysis, &names, &defined));
        if let Ok(Some(offset)) = found.await
            && through.as_ref().is_none_or(|path| other.depends_on(path))
        {
            mentions.push((other, offset));
        }
    }
    Ok(mentions)
}

fn mention(
    revision: &Revision,
    analysis: &Analysis,
    names: &[String],
    defined: &Location,
) -> Option<u32> {
    (analysis.tokens(None).iter())
        .filter(|token| {
            names
                .iter()
                .any(|name| name == analysis.sources().text(token.span))
        })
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

/// A clash in any one of the files refuses it all.
pub async fn rename(mentions: Vec<Mention>, name: String) -> Result<WorkspaceEdit> {
    let mut all = Vec::new();
    for (index, (revision, offset)) in mentions.into_iter().enumerate() {
        let name = name.clone();
        let work = move |revision: &Revision, analysis: &Analysis| {
            let file = revision.text.file.name();
            let edits = analysis.rename(offset, &name).map_err(|why| match index {
                0 => refusal(why),
                _ => refusal(format!("in {file}: {why}")),
            })?;
            placed_edits(revision, analysis, analysis.sources(), &edits)
                .ok_or_else(|| refusal("this name also stands in a file that cannot be edited"))
        };
        all.extend(revision.answer(work).await??);
    }
    Ok(workspace_edit(all))
}
