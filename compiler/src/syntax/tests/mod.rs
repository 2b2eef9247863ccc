//! Each snapshot holds small sources beside their trees or their rendered errors.

mod errors;
mod limits;
mod mutations;
mod trees;

use tgc_diagnostics::{Code, Colour, FileId, SourceFile, Sources, render};

use super::{dump_tree, parse};

fn codes(text: &str) -> Vec<Code> {
    parse(FileId::default(), text)
        .1
        .iter()
        .map(|error| error.code)
        .collect()
}

fn tree(text: &str) -> String {
    dump_tree(
        &parse(FileId::default(), text).0,
        &SourceFile::new("test.tk", text),
    )
}

fn rendered_errors(text: &str) -> String {
    let mut sources = Sources::default();
    let (_, errors) = parse(sources.add(SourceFile::new("test.tk", text)), text);
    errors
        .iter()
        .map(|error| render(error, &sources, Colour::Plain))
        .collect()
}
