//! How do files become an application? Each `.tk` file is compiled to `.mog` text, all the text is
//! linked, and the strategy's plan numbers the opcodes with which it is encoded.

use std::path::Path;
use std::sync::Arc;

use tgc_compiler::Imports;
use tgc_diagnostics::{Diagnostic, FileId, SourceFile, Sources, with_commas};
use tgc_driver::{Failure, Findings, Refusal, on_big_stack};
use tgc_simulator::hardware::Description;

use crate::assemble::{self, Unit};
use crate::compile::{compile, compile_library};
use crate::generate::{self, Layout};
use crate::image::Image;
use crate::plan::{self, Plan, Strategy};

/// The most PEs that all programs may have together.
pub const MOST_PES: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `.tk` or `.py`
    Source,
    /// `.mog`
    Assembly,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "tk" | "py" => Some(Self::Source),
            "mog" => Some(Self::Assembly),
            _ => None,
        }
    }
}

/// One file of an application.
pub struct Part<'a> {
    file: Arc<SourceFile>,
    language: Language,
    imports: &'a (dyn Imports + Sync),
    pes: Option<u32>,
}

impl<'a> Part<'a> {
    /// A program that runs on `pes` PEs, or with `None` a library.
    pub fn new(
        file: Arc<SourceFile>,
        language: Language,
        imports: &'a (dyn Imports + Sync),
        pes: Option<u32>,
    ) -> Self {
        Self {
            file,
            language,
            imports,
            pes,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub strategy: Strategy,
    /// 8, 16 or 32; `None` lets the assembler choose.
    pub word_bits: Option<u32>,
    pub layout: Layout,
    /// Rounds of the interpreter's loop in one launch.
    pub slice: u32,
    /// Of each PE, for its data and its stack.
    pub memory_words: u32,
    /// Rounds of the interpreter's loop in all launches.
    pub max_steps: u64,
    /// The simulator's limit on the work of the whole run.
    pub max_work: Option<u64>,
    /// It gives the cycles, and its warps give the width of a block and of the layout.
    pub machine: Description,
}

impl Default for Options {
    fn default() -> Self {
        let interpreter = generate::Options::default();
        Self {
            strategy: Strategy::OptDfdSw,
            word_bits: None,
            layout: interpreter.layout,
            slice: interpreter.slice,
            memory_words: interpreter.memory_words,
            max_steps: interpreter.max_steps,
            max_work: None,
            machine: Description::warp32(),
        }
    }
}

/// Programs and libraries in one image, with the plan of its interpreter.
pub struct Application {
    pub(crate) image: Image,
    plan: Plan,
    pub(crate) options: Options,
    pub(crate) findings: Findings,
}

/// The programs get their PEs in the order of `parts`.
pub fn link(parts: &[Part], options: &Options) -> Result<Application, Failure> {
    let pes: u64 = parts.iter().flat_map(|part| part.pes).map(u64::from).sum();
    if !(1..=MOST_PES.into()).contains(&pes) {
        let (pes, most) = (with_commas(pes), with_commas(MOST_PES));
        let message = format!("the programs have {pes} PEs in all, and may have 1 to {most}");
        return Err(Refusal::new(message).into());
    }
    let mut gathered = Gathered::default();
    let units: Vec<_> = parts.iter().map(|part| gathered.unit(part)).collect();
    let units: Option<Vec<Unit>> = units.into_iter().collect();
    let made = units.and_then(|units| {
        let made = encode(&gathered.sources, &units, options);
        made.map_err(|found| gathered.diagnostics.extend(found))
            .ok()
    });
    let findings = Findings::new(gathered.sources, gathered.diagnostics);
    match made {
        Some((plan, image)) => Ok(Application {
            image,
            plan,
            options: options.clone(),
            findings,
        }),
        None => Err(Failure::Rejected(findings)),
    }
}

fn encode(
    sources: &Sources,
    units: &[Unit],
    options: &Options,
) -> Result<(Plan, Image), Vec<Diagnostic>> {
    let linked = assemble::link(sources, units)?;
    plan::plan(&linked, options.strategy, options.word_bits).map_err(|found| vec![*found])
}

impl Application {
    /// The warnings and notes from compiling.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// The image, with each instruction's address and bits.
    pub fn listing(&self) -> String {
        assemble::listing(&self.image)
    }

    /// A `.tk` program that holds the image, the interpreter, and the host code that launches it.
    pub fn interpreter(&self) -> Result<String, Refusal> {
        let options = generate::Options {
            layout: self.options.layout,
            slice: self.options.slice,
            memory_words: self.options.memory_words,
            max_steps: self.options.max_steps,
            warp_width: self.options.machine.warp_size,
        };
        generate::generate(&self.image, &self.plan, &options).map_err(Refusal::new)
    }
}

/// The files and diagnostics of all parts, under one numbering of the files.
#[derive(Default)]
struct Gathered {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
}

impl Gathered {
    /// `None` if the part has errors.
    fn unit(&mut self, part: &Part) -> Option<Unit> {
        let text = match part.language {
            Language::Assembly => part.file.clone(),
            Language::Source => {
                let compiled = on_big_stack(|| match part.pes {
                    Some(_) => compile(part.file.clone(), part.imports),
                    None => compile_library(part.file.clone(), part.imports),
                });
                self.adopt(&compiled.sources, compiled.diagnostics);
                let name = format!("{} (compiled)", part.file.name());
                Arc::new(SourceFile::new(name, &compiled.text?))
            }
        };
        Some(Unit {
            file: self.sources.add(text),
            pes: part.pes,
        })
    }

    fn adopt(&mut self, sources: &Sources, diagnostics: Vec<Diagnostic>) {
        let files = sources.iter().flat_map(|(file, _)| sources.get(file));
        let numbers: Vec<FileId> = files.map(|file| self.sources.add(file.clone())).collect();
        for mut found in diagnostics {
            let labels = found.labels.iter_mut().map(|label| &mut label.span);
            for span in found.span.iter_mut().chain(labels) {
                span.file = numbers[span.file.0 as usize];
            }
            // Only an editor applies a remedy, and its places have the old numbers.
            found.remedy = None;
            self.diagnostics.push(found);
        }
    }
}
