//! Gets a `Program` from a file of any kind, by the compiler or the assembler.

use std::sync::Arc;

use tgc_assembler::Program;
use tgc_compiler::{Entry, Imports, KernelSignature, Options, Stage};
use tgc_diagnostics::{Diagnostic, SourceFile, Sources};

use crate::big_stack::on_big_stack;
use crate::{Failure, Findings, Input, Refusal};

/// One file, and how to compile it.
#[non_exhaustive]
pub struct Job<'a> {
    pub input: Input,
    pub imports: &'a (dyn Imports + Sync),
    pub options: Options,
}

impl<'a> Job<'a> {
    pub fn new(input: Input, imports: &'a (dyn Imports + Sync), options: Options) -> Self {
        Self {
            input,
            imports,
            options,
        }
    }

    /// The whole program. The findings may still hold errors, of the kind that a run survives.
    pub fn build(&self) -> Result<(Program, Findings), Failure> {
        match &self.input {
            Input::Source(file) => self.compile(file, Entry::Host),
            Input::Assembly(file) => assemble(file.clone()),
            Input::Binary { program, .. } => Ok(without_findings(Program::clone(program))),
        }
    }

    /// The text of one of the compiler's stages.
    pub fn print_stage(&self, stage: Stage) -> Result<(String, Findings), Failure> {
        let Input::Source(file) = &self.input else {
            let message = format!(
                "{} is compiled already, so it has no such stage",
                self.input.name()
            );
            return Err(Refusal::new(message).help("give the `.tk` file").into());
        };
        let printed = on_big_stack(|| {
            tgc_compiler::print_stage(file.clone(), self.imports, &self.options, stage)
        });
        product(printed.text, printed.sources, printed.diagnostics)
    }

    /// As [`Self::build`], but every fault of a run will have a line to point at.
    pub(crate) fn build_to_run(&self) -> Result<(Program, Findings), Failure> {
        match &self.input {
            Input::Binary { name, program } if program.sources.iter().next().is_none() => {
                let text = tgc_assembler::print(program);
                assemble(Arc::new(SourceFile::new(
                    format!("{name} (disassembled)"),
                    &text,
                )))
            }
            _ => self.build(),
        }
    }

    pub(crate) fn compile(
        &self,
        file: &Arc<SourceFile>,
        entry: Entry,
    ) -> Result<(Program, Findings), Failure> {
        let mut options = self.options.clone();
        options.entry = entry;
        let compiled = on_big_stack(|| tgc_compiler::compile(file.clone(), self.imports, &options));
        product(compiled.program, compiled.sources, compiled.diagnostics)
    }

    pub(crate) fn kernels(&self, file: &Arc<SourceFile>) -> Result<Vec<KernelSignature>, Failure> {
        let found = on_big_stack(|| tgc_compiler::kernels(file.clone(), self.imports));
        let findings = Findings::new(found.sources, found.diagnostics);
        if findings.has_errors() {
            return Err(Failure::Rejected(findings));
        }
        Ok(found.kernels)
    }
}

fn assemble(file: Arc<SourceFile>) -> Result<(Program, Findings), Failure> {
    tgc_assembler::parse(file)
        .map(without_findings)
        .map_err(|rejected| {
            Failure::Rejected(Findings::new(rejected.sources, rejected.diagnostics))
        })
}

fn without_findings(program: Program) -> (Program, Findings) {
    let findings = Findings::new(program.sources.clone(), Vec::new());
    (program, findings)
}

fn product<T>(
    made: Option<T>,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
) -> Result<(T, Findings), Failure> {
    let findings = Findings::new(sources, diagnostics);
    match made {
        Some(made) => Ok((made, findings)),
        None => Err(Failure::Rejected(findings)),
    }
}
