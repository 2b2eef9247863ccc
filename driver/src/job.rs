//! Gets a `Program` from a file of any kind, by the compiler or the assembler, or the text of a
//! stage on the way.

use std::sync::Arc;

use tgc_assembler::Program;
use tgc_compiler::excerpt::KernelExcerpt;
use tgc_compiler::{
    Entry, Imports, KernelSignature, NamedPass, Options, Outline, Stage, Style, ir,
};
use tgc_diagnostics::{Diagnostic, SourceFile, Sources};

use crate::big_stack::on_big_stack;
use crate::failure::quoted;
use crate::{Failure, Findings, Input, Policy, Refusal};

/// One file, and how to compile it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Job<'a> {
    pub input: Input,
    pub imports: &'a (dyn Imports + Sync),
    pub options: Options,
    pub policy: Policy,
}

impl<'a> Job<'a> {
    pub fn new(input: Input, imports: &'a (dyn Imports + Sync), options: Options) -> Self {
        Self {
            input,
            imports,
            options,
            policy: Policy::default(),
        }
    }

    /// The whole program. The findings may still hold errors, of the kind that a run survives.
    pub fn build(&self) -> Result<(Program, Findings), Failure> {
        match &self.input {
            Input::Source(file) => self.compile(file, Entry::Host),
            Input::Ir(file) => {
                let made = on_big_stack(|| tgc_compiler::compile_ir(file.clone(), &self.options));
                self.product(made.program, made.sources, made.diagnostics)
            }
            Input::Capture { capture, .. } => {
                let made = on_big_stack(|| {
                    tgc_compiler::compile_excerpts(&capture.kernels, &self.options)
                });
                self.product(made.program, made.sources, made.diagnostics)
            }
            Input::Assembly(file) => self.assemble(file.clone()),
            Input::Binary { program, .. } => self.unanalysed(Program::clone(program)),
        }
    }

    /// The text of one of the compiler's stages.
    pub fn print_stage(&self, stage: Stage) -> Result<(String, Findings), Failure> {
        self.print_stage_as(stage, Style::default())
    }

    /// The same as JSON, or before SSA.
    pub fn print_stage_as(
        &self,
        stage: Stage,
        style: Style,
    ) -> Result<(String, Findings), Failure> {
        let (imports, options) = (self.imports, &self.options);
        let printed = match (&self.input, stage) {
            (Input::Ir(file), Stage::Ir | Stage::Uniformity | Stage::Cfg) => {
                on_big_stack(|| tgc_compiler::print_ir_stage(file.clone(), options, stage, style))
            }
            _ => {
                let why_not = "is compiled already, so it has no such stage";
                let file = self.source(why_not, "give the `.tk` file")?;
                on_big_stack(|| {
                    tgc_compiler::print_stage_as(file.clone(), imports, options, stage, style)
                })
            }
        };
        self.product(printed.text, printed.sources, printed.diagnostics)
    }

    /// The IR after all of `passes`. `watch` is shown the IR after each.
    pub fn run_passes(
        &self,
        passes: &[NamedPass],
        watch: Option<fn(NamedPass, &str)>,
    ) -> Result<String, Failure> {
        self.run_passes_as(passes, watch, Style::default())
    }

    /// The same, with the result in any style.
    pub fn run_passes_as(
        &self,
        passes: &[NamedPass],
        watch: Option<fn(NamedPass, &str)>,
        style: Style,
    ) -> Result<String, Failure> {
        let Input::Ir(file) = &self.input else {
            let message = format!("passes run on IR, and {} is not IR", self.input.name());
            let help = "make some with `tgc build FILE.tk -O0 --emit ir -o FILE.tir`";
            return Err(Refusal::new(message).help(help).into());
        };
        let checks = self.options.checks;
        on_big_stack(|| {
            let read = tgc_compiler::read_ir_with(file.clone(), &self.options);
            let findings = Findings::new(read.sources, read.diagnostics);
            let mut module = read.module.ok_or(Failure::Rejected(findings))?;
            // Positions in the old text would only be noise in the new.
            let nowhere = &Sources::default();
            for &pass in passes {
                pass.run(&mut module, checks);
                if let Some(watch) = watch {
                    watch(pass, &ir::print(&module, nowhere));
                }
            }
            Ok(ir::print_as(&module, nowhere, style))
        })
    }

    /// As [`Self::build`], but every fault of a run will have a line to point at.
    pub(crate) fn build_to_run(&self) -> Result<(Program, Findings), Failure> {
        match &self.input {
            Input::Binary { name, program } if program.sources.iter().next().is_none() => {
                let text = tgc_assembler::print(program);
                self.assemble(Arc::new(SourceFile::new(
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
        self.product(compiled.program, compiled.sources, compiled.diagnostics)
    }

    /// The findings of [`Self::compile`] from the host code, or those in IR.
    pub(crate) fn analyse(&self, file: &Arc<SourceFile>) -> Result<Findings, Failure> {
        let mut options = self.options.clone();
        options.entry = Entry::Host;
        let found = on_big_stack(|| match self.input {
            Input::Ir(_) => tgc_compiler::analyse_ir(file.clone(), &options),
            _ => tgc_compiler::analyse(file.clone(), self.imports, &options),
        });
        let made = found.can_run.then_some(());
        let ((), findings) = self.product(made, found.sources, found.diagnostics)?;
        Ok(findings)
    }

    /// The kernels that a source file defines or imports.
    pub fn kernels(&self, file: &Arc<SourceFile>) -> Result<Vec<KernelSignature>, Failure> {
        let found = on_big_stack(|| {
            tgc_compiler::kernels_with(file.clone(), self.imports, self.options.typing)
        });
        let findings = Findings::new(found.sources, found.diagnostics);
        if findings.has_errors() {
            return Err(Failure::Rejected(findings));
        }
        Ok(found.kernels)
    }

    /// The file, for work that only source will do for. A refusal says `why_not` after its name.
    pub(crate) fn source(&self, why_not: &str, help: &str) -> Result<&Arc<SourceFile>, Refusal> {
        match &self.input {
            Input::Source(file) => Ok(file),
            other => Err(Refusal::new(format!("{} {why_not}", other.name())).help(help)),
        }
    }

    fn assemble(&self, file: Arc<SourceFile>) -> Result<(Program, Findings), Failure> {
        match tgc_assembler::parse(file) {
            Ok(program) => self.unanalysed(program),
            Err(rejected) => self.product(None, rejected.sources, rejected.diagnostics),
        }
    }

    fn unanalysed(&self, program: Program) -> Result<(Program, Findings), Failure> {
        let sources = program.sources.clone();
        // At its highest the limit is the machine's own, and virtual registers may run too.
        let most = self.options.max_registers;
        if most < tgc_assembler::limits::REGISTERS
            && let Err(error) = tgc_compiler::check_registers(&program, most)
        {
            return self.product(None, sources, vec![*error]);
        }
        self.product(Some(program), sources, Vec::new())
    }

    fn product<T>(
        &self,
        made: Option<T>,
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
    ) -> Result<(T, Findings), Failure> {
        // The source inside a compiled file had its comments checked when it was compiled.
        let is_checked = |name: &str| match &self.input {
            _ if !self.options.checks => false,
            Input::Source(_) | Input::Capture { .. } => true,
            Input::Ir(file) | Input::Assembly(file) => file.name() == name,
            Input::Binary { .. } => false,
        };
        let findings = Findings::judged(
            sources,
            diagnostics,
            made.is_some(),
            &self.policy,
            is_checked,
        );
        match made {
            Some(made) => Ok((made, findings)),
            None => Err(Failure::Rejected(findings)),
        }
    }
}

pub fn pass_named(name: &str) -> Result<NamedPass, Refusal> {
    NamedPass::find(name).ok_or_else(|| {
        Refusal::new(format!("there is no pass {}", quoted(name)))
            .help("`tgc opt --list-passes` lists them")
            .suggest(name, NamedPass::ALL.iter().map(|pass| pass.name))
    })
}

/// What an editor may know about a `.tk` file, and the findings that [`Job::build`] would give.
pub fn outline(file: &Arc<SourceFile>, imports: &(dyn Imports + Sync)) -> (Outline, Findings) {
    judged(on_big_stack(|| {
        tgc_compiler::outline(file.clone(), imports)
    }))
}

/// The same for the kernels of a capture.
#[doc(hidden)]
pub fn outline_excerpts(kernels: &[KernelExcerpt]) -> (Outline, Findings) {
    judged(on_big_stack(|| {
        tgc_compiler::editor::outline_excerpts(kernels)
    }))
}

fn judged((outline, found): (Outline, Vec<Diagnostic>)) -> (Outline, Findings) {
    let (sources, policy) = (outline.sources.clone(), Policy::default());
    let findings = Findings::judged(sources, found, outline.can_run, &policy, |_| true);
    (outline, findings)
}

/// See [`Outline::wider_under_numba`].
#[doc(hidden)]
pub fn wider_under_numba(outline: &Outline) -> Vec<tgc_compiler::editor::Wider> {
    on_big_stack(|| outline.wider_under_numba())
}
