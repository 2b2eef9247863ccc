//! The projects `lexer` and `parser`, whose answers must be tgc's own.

use std::sync::Arc;

use serde_json::Value;
use tgc_compiler::{NoImports, Options, Stage};
use tgc_diagnostics::SourceFile;

use super::kernel::{as_json, own_json};
use super::{Task, exact};
use crate::{Failure, Input, Job};

pub(super) fn lexer(source: &Arc<SourceFile>) -> Result<Task, Failure> {
    let (text, tokens) = (source.text().to_owned(), stage(source, Stage::Tokens)?);
    Ok(exact::task(text.clone(), text, tokens))
}

pub(super) fn parser(source: &Arc<SourceFile>) -> Result<Task, Failure> {
    let (tokens, tree) = (stage(source, Stage::Tokens)?, stage(source, Stage::Ast)?);
    let text = source.text().to_owned();
    Ok(exact::task(format!("{tokens:#}\n"), text, tree))
}

fn stage(source: &Arc<SourceFile>, stage: Stage) -> Result<Value, Failure> {
    let input = Input::Source(source.clone());
    let job = Job::new(input, &NoImports, Options::default());
    match job.print_stage_as(stage, as_json())? {
        (_, findings) if findings.has_errors() => Err(Failure::Rejected(findings)),
        (text, _) => Ok(own_json(&text)?),
    }
}
