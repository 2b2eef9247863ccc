//! Gives any bytes to a reader, and runs what it accepts. `fuzz/` drives this too.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{Colour, SourceFile, render};
use tgc_driver::{ArrayFormat, Failure, FileKind, Findings, Input, Job, LaunchRequest};
use tgc_simulator::{Budget, Monitor, Settings};

/// Says whether the file was accepted.
pub fn read(extension: &str, bytes: &[u8]) -> bool {
    let name = format!("a.{extension}");
    accepted(match extension {
        "tir" => return run_ir(text(&name, bytes)),
        "arrays" => return run_on_array(bytes),
        _ => {
            Input::decode(&name, FileKind::of(Path::new(&name)).unwrap(), bytes).and_then(|input| {
                run(
                    input,
                    &LaunchRequest::default(),
                    bytes.len().is_multiple_of(2),
                )
            })
        }
    })
}

pub fn text(name: &str, bytes: &[u8]) -> Arc<SourceFile> {
    Arc::new(SourceFile::new(name, &String::from_utf8_lossy(bytes)))
}

pub fn accepted(outcome: Result<(), Failure>) -> bool {
    if let Err(Failure::Rejected(findings)) = &outcome {
        assert!(findings.has_errors());
        show(findings);
    }
    outcome.is_ok()
}

/// Tries each format of array file, and passes what one reads to a kernel.
fn run_on_array(bytes: &[u8]) -> bool {
    use ArrayFormat::*;
    let kernel = Input::Source(text("a.tk", b"@kernel\ndef k(a):\n    pass\n"));
    let launched = [Npy, Csv, Text, Json, Png].into_iter().filter(|format| {
        format.read("a", bytes).is_ok_and(|data| {
            let mut request = LaunchRequest::default();
            request.arguments.push(("a".to_owned(), data));
            (request.blocks, request.threads) = (Some([1; 3]), Some([1; 3]));
            accepted(run(kernel.clone(), &request, false))
        })
    });
    launched.count() > 0
}

fn run(input: Input, request: &LaunchRequest, optimise: bool) -> Result<(), Failure> {
    let (mut options, mut settings) = (Options::default(), Settings::default());
    options.optimise = optimise;
    settings.max_memory = 16 << 20;
    settings.budget = Some(Budget {
        work: 300_000,
        memory: 16 << 20,
    });
    let prepared = Job::new(input, &NoImports, options).prepare(request, &settings)?;
    show(
        &prepared
            .run(&settings, &Monitor::default(), &mut |_| {
                ControlFlow::Continue(())
            })
            .findings,
    );
    Ok(())
}

fn run_ir(file: Arc<SourceFile>) -> bool {
    let compiled = tgc_compiler::compile_ir(file, &Options::default());
    show(&Findings::new(compiled.sources, compiled.diagnostics));
    let binary = compiled
        .program
        .map(|program| tgc_assembler::encode(&program));
    binary.is_some_and(|bytes| read("tgb", &bytes))
}

fn show(findings: &Findings) {
    for diagnostic in findings.diagnostics() {
        assert!(!render(diagnostic, findings.sources(), Colour::Plain).is_empty());
    }
}
