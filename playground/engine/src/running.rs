//! What `tgc run`, `profile`, `view` and `test` do. Nothing here can be cancelled: the page ends the worker.

use std::ops::ControlFlow;

use serde_json::{Value, json};
use tgc_diagnostics::{Colour, Diagnostic, count, render};
use tgc_driver::profile::Profiled;
use tgc_driver::{Extent, Failure, LaunchRequest, Prepared, Refusal, Report, View, write_results};
use tgc_simulator::hardware::Description;
use tgc_simulator::{Monitor, Settings};

use crate::program::Program;

/// In bytes. A page that held more would be slow to scroll.
const MOST_OUTPUT: usize = 1 << 18;
const MOST_FINDINGS: usize = 50;

pub fn run(program: &Program, print: fn(&str)) -> Result<Value, Failure> {
    let mut room = Some(MOST_OUTPUT);
    let mut output = |text: &str| {
        if let Some(left) = room {
            print(&text[..text.floor_char_boundary(left)]);
            room = left.checked_sub(text.len());
            if room.is_none() {
                print("\n(the rest is left out)\n");
            }
        }
        ControlFlow::Continue(())
    };
    let report = prepare(program)?.run(&Settings::default(), &Monitor::default(), &mut output);
    let mut results = Vec::new();
    _ = write_results(&mut results, &report);
    _ = output(&String::from_utf8_lossy(&results));
    Ok(describe(&report))
}

pub fn profile(program: &Program) -> Result<Value, Failure> {
    let (prepared, machine) = (prepare(program)?, Description::warp32());
    let (compiled, settings) = (prepared.program.clone(), Settings::default());
    let (report, profile) =
        prepared.profile(&settings, &Monitor::default(), &mut discard, &machine, None);
    if report.launches.is_empty() {
        return Err(why_not(
            report,
            "the program launches no kernel, so there is nothing to time",
        ));
    }
    let text = Profiled::new(compiled, machine, profile).to_string();
    Ok(json!({ "text": text, "finished": report.finished() }))
}

/// The page of `tgc view`, with the steps of one block.
pub fn record(
    program: &Program,
    launch: Option<u64>,
    block: Option<u32>,
) -> Result<Value, Failure> {
    let machine = Description::warp32();
    let mut view = View::page(&program.main, &machine);
    (view.shot.launch, view.shot.block, view.extent) = (launch, block, Extent::OneBlock);
    let (report, page) = prepare(program)?.view(
        &view,
        &Settings::default(),
        &Monitor::default(),
        &mut discard,
    );
    let page = page.ok_or_else(|| {
        why_not(
            report,
            "the program launches no kernel, so there is nothing to show",
        )
    })?;
    Ok(json!(String::from_utf8_lossy(&page)))
}

pub fn test(program: &Program) -> Result<Value, Failure> {
    let job = program.job()?;
    let grade = |name: String| {
        let run = job.run_test(&name, &Settings::default(), &Monitor::default());
        json!({ "name": name, "passed": run.passed(), "output": run.output, "details": told(&run.report) })
    };
    Ok(job.tests()?.into_iter().map(grade).collect())
}

/// A report's findings and its refusal, as a terminal would have them.
pub fn told(report: &Report) -> String {
    let sources = report.findings.sources();
    let findings = shown(report).map(|found| render(found, sources, Colour::Plain));
    findings
        .chain(report.refusal.iter().map(Refusal::to_string))
        .collect()
}

fn prepare(program: &Program) -> Result<Prepared, Failure> {
    (program.job()?).prepare(&LaunchRequest::default(), &Settings::default())
}

fn discard(_: &str) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn why_not(report: Report, otherwise: &str) -> Failure {
    match report.refusal {
        Some(refusal) => refusal.into(),
        None if report.findings.has_errors() => Failure::Rejected(report.findings),
        None => Refusal::new(otherwise).into(),
    }
}

/// Errors come first, so that no flood of notes can hide one.
fn shown(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    let all = report.findings.diagnostics().iter();
    let errors = all.clone().filter(|it| it.is_error());
    errors
        .chain(all.filter(|it| !it.is_error()))
        .take(MOST_FINDINGS)
}

fn describe(report: &Report) -> Value {
    let sources = report.findings.sources();
    let finding = |found: &Diagnostic| json!({ "severity": found.severity.name(), "text": render(found, sources, Colour::Plain) });
    let all = report.findings.diagnostics();
    let errors = all.iter().filter(|it| it.is_error()).count();
    let summary = match (report.finished(), errors) {
        (true, 0) if report.launches.is_empty() => "Finished, and launched no kernel.".to_owned(),
        (true, 0) => "Finished with no errors.".to_owned(),
        (true, _) => format!("Finished with {}.", count(errors, "error")),
        (false, _) => "An error ended the run.".to_owned(),
    };
    let findings: Value = shown(report).map(finding).collect();
    json!({ "ok": report.is_ok(), "summary": summary, "findings": findings })
}
