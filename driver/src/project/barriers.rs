//! The project `barriers`. From IR and its uniformity, an answer says of each barrier what tgc's
//! findings say.

use std::sync::Arc;

use serde_json::json;
use tgc_compiler::ir::{Instruction, Operation};
use tgc_diagnostics::{Code, Diagnostic, SourceFile};

use super::kernel::Kernel;
use super::{Task, exact};
use crate::Failure;

pub(super) fn task(source: &Arc<SourceFile>) -> Result<Task, Failure> {
    let kernel = Kernel::lower(source)?;
    let instructions = kernel
        .module
        .functions
        .values()
        .flat_map(|it| it.instructions());
    let barriers = instructions.filter(|it| matches!(it.operation, Operation::Barrier(_)));
    let verdicts = Vec::from_iter(barriers.map(|it| verdict(it, &kernel.findings)));

    let given = kernel.in_ssa()?;
    let input = json!({ "ir": given.json, "uniformity": given.uniformity()? });
    let expected = json!({ "barriers": verdicts });
    Ok(exact::task(format!("{input:#}\n"), given.text, expected))
}

fn verdict(barrier: &Instruction, findings: &[Diagnostic]) -> &'static str {
    // The barriers under one branch share a finding, which has labels for all but the first.
    let is_about = |found: &&Diagnostic| {
        found.span == barrier.span || found.labels.iter().any(|it| Some(it.span) == barrier.span)
    };
    let named = |found: &Diagnostic| match found.code {
        Code::DivergentBarrier | Code::BarrierAfterReturn => Some("divergent"),
        Code::RedundantBarrier => Some("redundant"),
        _ => None,
    };
    let mut about = findings.iter().filter(is_about);
    about.find_map(named).unwrap_or("needed")
}
