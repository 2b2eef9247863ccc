//! What the tests of the IR, the optimiser and the code generator share.

mod evaluate;
mod random;

pub(crate) use evaluate::{Event, Trace, evaluate};
pub(crate) use random::programs;
use tgc_diagnostics::{Colour, Diagnostic, FileId, SourceFile, Sources, render};

use super::{Module, parse, verify};

/// Parses and verifies text that lacks its version line.
pub(crate) fn module(text: &str) -> Module {
    check(text).unwrap_or_else(|errors| panic!("{errors}"))
}

/// The same, giving the errors as a terminal would show them.
pub(crate) fn check(text: &str) -> Result<Module, String> {
    let sources = sources(text);
    let rendered = |errors: Vec<Diagnostic>| -> String {
        errors
            .iter()
            .map(|error| render(error, &sources, Colour::Plain))
            .collect()
    };
    let module = parse(FileId(0), sources[FileId(0)].text()).map_err(rendered)?;
    verify(&module).map_err(rendered)?;
    Ok(module)
}

/// The file that the spans of [`module`] point into.
pub(crate) fn sources(text: &str) -> Sources {
    let mut sources = Sources::default();
    sources.add(SourceFile::new("test.tir", &format!("tir 1\n{text}")));
    sources
}

/// The same seeded cases on every run.
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
