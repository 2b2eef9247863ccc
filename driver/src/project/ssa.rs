//! The project `ssa`. Any SSA that behaves the same is right, wherever it has its block parameters.

use std::sync::Arc;

use tgc_compiler::Options;
use tgc_compiler::ir::{Function, Module};
use tgc_diagnostics::SourceFile;

use super::behaviour::Behaviour;
use super::kernel::Kernel;
use super::{Mark, Task, explain, output_file, sides};
use crate::{Failure, Findings, Input, on_big_stack};

pub(super) fn task(source: &Arc<SourceFile>) -> Result<Task, Failure> {
    let kernel = Kernel::lower(source)?;
    let (given, stores) = (kernel.before_ssa()?, writes(&kernel.module));
    let behaviour = Behaviour::of(&Input::Ir(given.file()))?;
    Ok(Task {
        input: given.file().text().to_owned(),
        readable: given.text,
        expected: None,
        judge: Box::new(move |output| {
            let answer = output_file(output);
            let found = writes(&read_ssa(&answer).map_err(explain)?);
            // Keeping each variable in memory would be SSA too.
            if found > stores {
                let (found, expected) = (found.to_string(), stores.to_string());
                return Err(sides(
                    "the instructions that write memory",
                    &found,
                    &expected,
                ));
            }
            behaviour.compare(&Input::Ir(answer))?;
            Ok(Mark::FULL)
        }),
    })
}

fn read_ssa(file: &Arc<SourceFile>) -> Result<Module, Failure> {
    let mut options = Options::default();
    options.require_ssa = true;
    let read = on_big_stack(|| tgc_compiler::read_ir_with(file.clone(), &options));
    let findings = Findings::new(read.sources, read.diagnostics);
    read.module.ok_or(Failure::Rejected(findings))
}

fn writes(module: &Module) -> usize {
    let count = |function: &Function| {
        let instructions = function.instructions();
        instructions
            .filter(|it| function.effects(it).writes)
            .count()
    };
    module.functions.values().map(count).sum()
}
