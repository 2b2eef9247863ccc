//! Register allocation as an exercise: code with virtual registers, and the verdict on its allocation.

use std::sync::Arc;

use tgc_compiler::AllocationCost;
use tgc_diagnostics::SourceFile;

use crate::{Failure, Findings, Input, Job, Refusal};

impl Job<'_> {
    /// The assembly before register allocation.
    pub fn virtual_assembly(&self) -> Result<(String, Findings), Failure> {
        if let Input::Assembly(_) | Input::Binary { .. } = self.input {
            let refusal = Refusal::new(format!("{} is compiled already", self.input.name()));
            return Err(refusal.help("give the `.tk` or `.tir` file").into());
        }
        let mut job = self.clone();
        job.options.virtual_registers = true;
        let (program, findings) = job.build()?;
        Ok((without_comments(&tgc_assembler::print(&program)), findings))
    }
}

/// A student's reader then has one thing less to know.
fn without_comments(text: &str) -> String {
    let (mut kept, mut start) = (String::new(), 0);
    for comment in tgc_assembler::comments(text) {
        kept += text[start..comment.start].trim_end_matches(' ');
        start = comment.end;
    }
    kept + &text[start..]
}

/// Proves that `allocated` does what `virtual_code` does, with `max_registers` in each file.
/// Otherwise it is rejected, with its first error.
pub fn check_allocation(
    virtual_code: Arc<SourceFile>,
    allocated: Arc<SourceFile>,
    max_registers: u32,
) -> Result<AllocationCost, Failure> {
    let rejected = |sources, errors| Failure::Rejected(Findings::new(sources, errors));
    let parse =
        |file| tgc_assembler::parse(file).map_err(|it| rejected(it.sources, it.diagnostics));
    let (virtual_code, allocated) = (parse(virtual_code)?, parse(allocated)?);
    tgc_compiler::check_allocation(&virtual_code, &allocated, max_registers)
        .map_err(|error| rejected(allocated.sources.clone(), vec![*error]))
}
