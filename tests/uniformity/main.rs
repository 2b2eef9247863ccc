//! Do runs bear out the uniformity and barrier analyses?
//!
//! For a longer run: `TGC_CASES=20000 cargo test --release --test uniformity`.

mod generate;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use generate::{THREADS, generate};
use tgc_assembler::Program;
use tgc_compiler::{NoImports, Options, Stage, compile, print_stage};
use tgc_diagnostics::{Code, Diagnostic, SourceFile};
use tgc_simulator::{Entry, Monitor, Settings};

/// The values printed at each line and key, by block.
type Reports = BTreeMap<(usize, i64), BTreeMap<i64, Vec<i64>>>;

#[test]
fn what_is_called_uniform_never_differs() {
    let mut options = Options::default();
    options.checks = false;
    let mut checked = 0;
    for (seed, file) in programs() {
        let listing = print_stage(file.clone(), &NoImports, &options, Stage::Uniformity);
        let listing = listing.text.unwrap_or_else(|| panic!("{}", file.text()));
        let lines: Vec<_> = listing
            .lines()
            .skip_while(|&it| it != file.name())
            .collect();
        let program = compile(file, &NoImports, &options).program;
        for ((line, _), blocks) in run(&program.expect("it compiles")).0 {
            let groups = match lines[line].split_once(": ").map(|(_, claim)| claim) {
                Some(claim) if claim.starts_with("uniform") => {
                    vec![blocks.into_values().flatten().collect()]
                }
                Some(claim) if claim.starts_with("block-uniform") => blocks.into_values().collect(),
                _ => Vec::new(),
            };
            for values in groups {
                let distinct: BTreeSet<_> = values.iter().collect();
                assert_eq!(
                    distinct.len(),
                    1,
                    "seed {seed}, line {line}: {values:?}\n{listing}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 200, "only {checked} claims were checked");
}

#[test]
fn a_quiet_barrier_never_diverges_and_an_error_always_does() {
    let is_about_barrier =
        |it: &&Diagnostic| matches!(it.code, Code::DivergentBarrier | Code::BarrierAfterReturn);
    let (mut quiet, mut errors) = (0, 0);
    for (seed, file) in programs() {
        let source = file.text();
        let Some(index) = source.lines().position(|it| it.contains("syncthreads")) else {
            continue;
        };
        let compilation = compile(file.clone(), &NoImports, &Options::default());
        let (reports, faults) = run(&compilation.program.expect(source));
        let arrivals = reports.iter().filter(|((line, _), _)| *line == index + 1);
        let counts: Vec<_> = arrivals
            .flat_map(|(_, blocks)| blocks.values().map(Vec::len))
            .collect();
        let is_whole = counts.iter().all(|&count| count == THREADS);
        match compilation.diagnostics.iter().find(is_about_barrier) {
            None => {
                let fault = faults.iter().find(is_about_barrier);
                assert!(
                    is_whole && fault.is_none(),
                    "seed {seed} diverges\n{source}"
                );
                quiet += usize::from(!counts.is_empty());
            }
            Some(finding) if finding.is_error() => {
                assert!(!is_whole, "seed {seed} does not diverge\n{source}");
                errors += 1;
            }
            Some(_) => {}
        }
    }
    assert!(
        quiet > 10 && errors > 2,
        "only {quiet} quiet barriers and {errors} errors"
    );
}

fn programs() -> impl Iterator<Item = (u64, Arc<SourceFile>)> {
    let cases = std::env::var("TGC_CASES").map_or(80, |text| text.parse().expect("a number"));
    (0..cases).map(|seed| {
        (
            seed,
            Arc::new(SourceFile::new("generated.tk", &generate(seed))),
        )
    })
}

fn run(program: &Program) -> (Reports, Vec<Diagnostic>) {
    let mut printed = String::new();
    let mut output = |text: &str| {
        printed.push_str(text);
        ControlFlow::Continue(())
    };
    let (settings, monitor) = (Settings::default(), Monitor::default());
    let outcome = tgc_simulator::run(program, Entry::Host, &settings, &monitor, &mut output);
    let mut reports = Reports::new();
    for line in printed.lines() {
        let numbers: Vec<i64> = line.split(' ').map(|it| it.parse().expect(line)).collect();
        let blocks = reports
            .entry((numbers[0] as usize, numbers[1]))
            .or_default();
        blocks.entry(numbers[2]).or_default().push(numbers[3]);
    }
    (reports, outcome.diagnostics)
}
