//! The text and binary forms, through the crate's public functions.

mod binary;
mod errors;
mod generator;
mod intrinsics;
mod properties;
mod text;

use std::sync::Arc;

use tgc_assembler::{Program, Rejected, parse};
use tgc_diagnostics::{Colour, SourceFile, render};

/// Files of the first version, which every later one must open. They are never regenerated.
const SECTIONS: &str = include_str!("../fixtures/version_1.tgpu");
const SECTIONS_BINARY: &[u8] = include_bytes!("../fixtures/version_1.tgb");
const BARE: &str = include_str!("../fixtures/version_1_bare.tgpu");
const BARE_BINARY: &[u8] = include_bytes!("../fixtures/version_1_bare.tgb");

fn try_assemble(text: &str) -> Result<Program, Rejected> {
    parse(Arc::new(SourceFile::new("a.tgpu", text)))
}

#[track_caller]
fn assemble(text: &str) -> Program {
    try_assemble(text).unwrap_or_else(|rejected| panic!("{}", rendered(&rejected)))
}

fn rendered(rejected: &Rejected) -> String {
    let diagnostics = rejected.diagnostics.iter();
    diagnostics
        .map(|diagnostic| render(diagnostic, &rejected.sources, Colour::Plain))
        .collect()
}

/// A version 1 file with this body, and a header that matches it.
fn with_header(body: &[u8]) -> Vec<u8> {
    let header = [1, body.len() as u32 / 4, crc32fast::hash(body)];
    [
        b"\x89TGB",
        header.map(u32::to_le_bytes).as_flattened(),
        body,
    ]
    .concat()
}
