//! Findings as Python gets them: in the JSON of `tgc check`, and drawn as that command draws them.

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use tgc::package;
use tgc_diagnostics::{
    Code, Colour, Diagnostic, FoundBy, Location, SourceFile, Sources, Span, render,
};
use tgc_driver::{Failure, Findings, Report};

use crate::flags::usage_error;

pyo3::create_exception!(
    tgc,
    Rejected,
    PyException,
    "A kernel cannot be compiled. It holds the findings."
);

/// The JSON of a report, and each of its diagnostics as plain text and as text for standard error.
pub type Told = (String, Vec<(String, String)>);

/// The line of Python that launched a kernel: its file's name and text, its number, and its columns if they are known.
pub type Site = (String, String, u32, Option<(u32, u32)>);

pub fn json(report: Report) -> String {
    let mut bytes = Vec::new();
    tgc_driver::write_json(&mut bytes, &[report], "", false).expect("memory takes any write");
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn tell(sources: Sources, diagnostics: Vec<Diagnostic>) -> Told {
    let draw = |found| {
        (
            render(found, &sources, Colour::Plain),
            render(found, &sources, package::colour()),
        )
    };
    let findings = Findings::new(sources.clone(), diagnostics);
    let drawn = findings.diagnostics().iter().map(draw).collect();
    (json(findings.into()), drawn)
}

pub fn exception(failure: Failure) -> PyErr {
    match failure {
        Failure::Refused(refusal) => usage_error(refusal),
        Failure::Rejected(found) => {
            Rejected::new_err(tell(found.sources().clone(), found.diagnostics().to_vec()))
        }
    }
}

/// The simulator has no host code to point at, so this adds the launch to what a run has found.
pub fn point_to_launch(sources: &mut Sources, diagnostics: &mut [Diagnostic], site: Site) {
    let Some(span) = span_of(site, sources) else {
        return;
    };
    for found in diagnostics {
        if found.code == Code::BadLaunch {
            found.span = Some(span);
        } else if found.found_by == FoundBy::Simulation
            && (found.is_error() || found.code == Code::UncoveredOutput)
        {
            *found = found.clone().label(span, "in this launch");
        }
    }
}

pub fn span_of((name, text, line, columns): Site, sources: &mut Sources) -> Option<Span> {
    let file = SourceFile::new(name, &text);
    let quoted = file.line(line)?;
    let whole = (
        quoted.len() - quoted.trim_start().len(),
        quoted.trim_end().len(),
    );
    let bytes = columns.map(|(start, end)| (start as usize, end as usize));
    let (start, end) = bytes
        .filter(|&(start, end)| quoted.get(start..end).is_some())
        .unwrap_or(whole);
    let margin = file.offset(Location { line, column: 1 })? as usize;
    let known = sources.iter().find(|it| *it.1 == file).map(|it| it.0);
    let id = known.unwrap_or_else(|| sources.add(file));
    Some(Span::new(id, margin + start..margin + end.max(start)))
}
