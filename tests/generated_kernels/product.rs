//! Compiles and runs source text with tgc, in each of the ways that must give the same output.

use std::ops::ControlFlow;
use std::sync::Arc;

use tgc_assembler::Program;
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{Colour, Diagnostic, SourceFile, Sources, render};
use tgc_simulator::{Entry, Monitor, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Unoptimised,
    Optimised,
    FewRegisters,
    UnoptimisedWithFewRegisters,
    UncheckedOnTwoJobs,
    ThroughAssembly,
}

impl Way {
    pub const ALL: [Self; 6] = [
        Self::Unoptimised,
        Self::Optimised,
        Self::FewRegisters,
        Self::UnoptimisedWithFewRegisters,
        Self::UncheckedOnTwoJobs,
        Self::ThroughAssembly,
    ];
}

/// What the program prints, or its first error.
pub fn run(source: &str, way: Way) -> Result<String, String> {
    let program = compile(source, way)?;
    let mut settings = Settings::default();
    settings.checks = way != Way::UncheckedOnTwoJobs;
    settings.jobs = Some(2);
    let mut printed = String::new();
    let mut output = |text: &str| {
        printed.push_str(text);
        ControlFlow::Continue(())
    };
    let outcome = tgc_simulator::run(
        &program,
        Entry::Host,
        &settings,
        &Monitor::default(),
        &mut output,
    );
    refuse_errors(&outcome.diagnostics, &program.sources)?;
    Ok(printed)
}

pub fn compile(source: &str, way: Way) -> Result<Program, String> {
    let mut options = Options::default();
    options.optimise = !matches!(way, Way::Unoptimised | Way::UnoptimisedWithFewRegisters);
    options.checks = way != Way::UncheckedOnTwoJobs;
    if matches!(way, Way::FewRegisters | Way::UnoptimisedWithFewRegisters) {
        options.max_registers = 12;
    }
    let file = Arc::new(SourceFile::new("generated.tk", source));
    let compilation = tgc_compiler::compile(file, &NoImports, &options);
    refuse_errors(&compilation.diagnostics, &compilation.sources)?;
    let program = compilation.program.ok_or("there is no program")?;
    let invalid = tgc_assembler::validate(&program).err();
    refuse_errors(&invalid.unwrap_or_default(), &program.sources)?;
    if way != Way::ThroughAssembly {
        return Ok(program);
    }
    let assembly = SourceFile::new("generated.tgpu", &tgc_assembler::print(&program));
    tgc_assembler::parse(Arc::new(assembly))
        .map_err(|rejected| render(&rejected.diagnostics[0], &rejected.sources, Colour::Plain))
}

fn refuse_errors(diagnostics: &[Diagnostic], sources: &Sources) -> Result<(), String> {
    let error = diagnostics.iter().find(|one| one.is_error());
    error.map_or(Ok(()), |error| Err(render(error, sources, Colour::Plain)))
}
