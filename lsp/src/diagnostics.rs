//! A document's problems in the protocol's form.

use tgc_diagnostics::{Severity, Sources};
use tgc_ide::{Analysis, Problem, Related, Run};
use tower_lsp::lsp_types::{self as lsp, DiagnosticSeverity, DiagnosticTag, NumberOrString};

use crate::revision::Revision;

pub(crate) fn all(
    revision: &Revision,
    analysis: &Analysis,
    run: Option<&Run>,
) -> Vec<lsp::Diagnostic> {
    let sources = analysis.findings(run).sources();
    let problems = analysis.problems(run).into_iter();
    problems
        .map(|problem| present(revision, analysis, sources, problem))
        .collect()
}

/// Stands in for the diagnostics of a file that could not be analysed.
pub(crate) fn unchecked(reason: &str) -> lsp::Diagnostic {
    lsp::Diagnostic {
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("tgc".to_owned()),
        message: reason.to_owned(),
        ..lsp::Diagnostic::default()
    }
}

pub(crate) fn present(
    revision: &Revision,
    analysis: &Analysis,
    sources: &Sources,
    problem: Problem,
) -> lsp::Diagnostic {
    let locate = |span| revision.location(analysis, sources, span);
    let relate = |related: &Related| {
        Some(lsp::DiagnosticRelatedInformation {
            location: locate(related.span).or_else(|| locate(related.place?))?,
            message: related.message.to_owned(),
        })
    };
    let related: Vec<_> = problem.related.iter().filter_map(relate).collect();
    lsp::Diagnostic {
        range: (problem.place.map(|span| revision.text.range(span))).unwrap_or_default(),
        severity: Some(match problem.found.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note if problem.is_needless => DiagnosticSeverity::HINT,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(problem.found.code.name().to_owned())),
        source: Some("tgc".to_owned()),
        message: problem.message,
        related_information: (!related.is_empty()).then_some(related),
        tags: problem
            .is_needless
            .then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..lsp::Diagnostic::default()
    }
}
