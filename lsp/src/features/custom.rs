//! The requests that are tgc's own: a source's assembly, and the launch and block that hover shows.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tgc_compiler::Options;
use tgc_diagnostics::{FileId, SourceFile};
use tgc_driver::Failure;
use tgc_ide::{Analysis, Run};
use tgc_simulator::Focus;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentIdentifier;

use crate::revision::{Revision, refusal};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AssemblyParams {
    pub text_document: TextDocumentIdentifier,
    pub optimise: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchesParams {
    pub text_document: TextDocumentIdentifier,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FocusParams {
    pub text_document: TextDocumentIdentifier,
    launch: Option<u64>,
    #[serde(default)]
    block: u32,
}

impl FocusParams {
    pub fn focus(&self) -> Focus {
        Focus {
            launch: self.launch,
            block: self.block,
        }
    }
}

/// What `tgc build` writes, and for each of its lines the source line that it was compiled from.
pub fn assembly(revision: &Revision, analysis: &Analysis, optimise: bool) -> Result<Value> {
    if analysis.is_assembly() {
        return Err(refusal("this file is assembly already"));
    }
    let source = &revision.text;
    let mut options = Options::default();
    options.optimise = optimise;
    let built = analysis.build(&revision.neighbours, options);
    let built = built.ok_or_else(|| refusal("this file has no kernels"))?;
    let program = built.map_err(|failure| refusal(reason(&failure)))?;
    let text = tgc_assembler::print(&program);

    // Reading the text back tells on which line each instruction was printed.
    let printed = Arc::new(SourceFile::new("assembly", &text));
    let read = tgc_assembler::parse(printed.clone()).ok();
    let listing = read.and_then(|read| read.listing);
    let places = listing.into_iter().flat_map(|it| it.instructions);
    let mut lines = vec![None; printed.line_count() as usize];
    for (instruction, place) in program.code.iter().zip(places) {
        let span = instruction.span.filter(|span| span.file == FileId(0));
        lines[printed.location(place.start).line as usize - 1] =
            span.map(|span| source.position(span.start).line);
    }
    Ok(json!({"text": text, "lines": lines}))
}

fn reason(failure: &Failure) -> String {
    let first = match failure {
        Failure::Rejected(findings) => findings.diagnostics().iter().find(|found| found.is_error()),
        _ => None,
    };
    match first {
        Some(error) => format!("the program does not compile: {}", error.message),
        None => "the program does not compile".to_owned(),
    }
}

pub fn launches(run: Option<&Run>, focus: Focus) -> Value {
    let launches: Vec<Value> = (0..)
        .zip(run.map(Run::launches).unwrap_or_default())
        .map(|(index, launch): (u64, _)| {
            json!({
                "index": index,
                "kernel": launch.kernel,
                "blocks": launch.grid.blocks,
                "threads": launch.grid.threads,
                "shownBlock": run.and_then(|run| run.shown_block(index)),
            })
        })
        .collect();
    json!({"launches": launches, "focus": {"launch": focus.launch, "block": focus.block}})
}
