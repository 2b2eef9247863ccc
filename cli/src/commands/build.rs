//! `tgc build`: compiles to assembly, or prints a stage on the way.

use std::path::{Path, PathBuf};

use tgc_compiler::Stage;
use tgc_driver::{Failure, FileKind, Findings, Job, Refusal};
use tgc_simulator::Settings;

use crate::files::{Inputs, Target, is_stdout};
use crate::flags::{CompileFlags, LaunchFlags, StyleFlags};
use crate::output::Streamed;
use crate::show::{self, Status};

#[derive(clap::Args)]
#[command(mut_arg("saves", |save| save.hide(true)))]
pub struct Build {
    /// The program: .tk, .py, or IR as .tir or .json
    file: PathBuf,
    /// Where to write; `-` is standard output [default: beside FILE, or standard output with --emit]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Print a stage of the compiler
    #[arg(long, value_name = "STAGE")]
    emit: Option<Emit>,
    #[command(flatten)]
    style: StyleFlags,
    /// Compile for another machine than tgc's own
    #[arg(long, value_name = "MACHINE", conflicts_with = "emit")]
    target: Option<Machine>,
    #[command(flatten)]
    compile: CompileFlags,
    #[command(flatten)]
    launch: LaunchFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Machine {
    /// One launch, in the 17 instructions of the original TinyGPU
    Classic,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// The words and indentation of the source
    Tokens,
    /// The syntax tree
    Ast,
    /// The source, with the type of each variable and expression
    Types,
    /// The intermediate form, in SSA
    Ir,
    /// The source, with what differs between threads on each line
    Uniformity,
    /// The control flow graph, for Graphviz
    Cfg,
    /// The assembly before register allocation
    Virtual,
    /// The assembly
    Asm,
}

impl Build {
    pub fn execute(self) -> Result<Status, Failure> {
        self.check_launch_flags()?;
        self.check_style()?;
        let inputs = Inputs::new(&self.file);
        let job = self.compile.job(&inputs)?;
        let destination = self.destination()?;
        let (bytes, findings) = match self.emit.and_then(Emit::stage) {
            Some(stage) => job
                .print_stage_as(stage, self.style.style())
                .map(|(text, findings)| (text.into_bytes(), findings))?,
            None if matches!(self.emit, Some(Emit::Virtual)) => job
                .virtual_assembly()
                .map(|(text, findings)| (text.into_bytes(), findings))?,
            None if self.target.is_some() => self.classic(&job, &inputs, &destination)?,
            None => {
                let (program, findings) = job.build()?;
                match FileKind::of(&destination) {
                    Some(FileKind::Binary) => (tgc_assembler::encode(&program), findings),
                    _ => (tgc_assembler::print(&program).into_bytes(), findings),
                }
            }
        };
        // The stages of a wrong program help to understand it, but they replace no file.
        let is_look = self.emit.is_some() && is_stdout(&destination);
        if is_look {
            Streamed::print_all(bytes)?;
        } else if !findings.has_errors() {
            Target::output(&destination, &inputs)?.write(&bytes)?;
        }
        Ok(show::as_text(&findings.into()))
    }

    fn check_style(&self) -> Result<(), Refusal> {
        let (style, stage) = (self.style.style(), self.emit.and_then(Emit::stage));
        if style.before_ssa && stage != Some(Stage::Ir) {
            return Err(Refusal::new("`--before-ssa` is a form of the IR").help("add `--emit ir`"));
        }
        if style.json && matches!(stage, None | Some(Stage::Cfg)) {
            let help = "give `--emit` one of `tokens`, `ast`, `types`, `ir` and `uniformity`";
            return Err(Refusal::new("`--json` needs a stage that has such a form").help(help));
        }
        Ok(())
    }

    fn check_launch_flags(&self) -> Result<(), Refusal> {
        if !self.launch.saves.is_empty() {
            return Err(Refusal::new("`--save` needs a run").help("use `tgc run`"));
        }
        if self.target.is_none() && self.launch.is_given() {
            let message = "only `--target classic` builds a single launch";
            return Err(Refusal::new(message).help("add that flag, or use `tgc run`"));
        }
        Ok(())
    }

    fn classic(
        &self,
        job: &Job<'_>,
        inputs: &Inputs,
        destination: &Path,
    ) -> Result<(Vec<u8>, Findings), Failure> {
        if FileKind::of(destination) == Some(FileKind::Binary) {
            let refusal = Refusal::new("TinyGPU reads only text, not `.tgb`");
            return Err(refusal.help("write a `.tgpu` file").into());
        }
        let settings = Settings::default();
        let request = self.launch.request(inputs, settings.max_memory)?;
        let (text, findings) = job.build_classic(&request, &settings)?;
        Ok((text.into_bytes(), findings))
    }

    fn destination(&self) -> Result<PathBuf, Refusal> {
        let is_uncompiled = matches!(
            FileKind::of(&self.file),
            Some(FileKind::Source | FileKind::Ir)
        );
        match &self.output {
            Some(path) => Ok(path.clone()),
            None if self.emit.is_some() => Ok("-".into()),
            None if is_uncompiled => Ok(self.file.with_extension("tgpu")),
            None => {
                let file = self.file.display();
                Err(Refusal::new(format!("{file} is compiled already"))
                    .help(format!("run it with `tgc run {file}`")))
            }
        }
    }
}

impl Emit {
    fn stage(self) -> Option<Stage> {
        match self {
            Self::Tokens => Some(Stage::Tokens),
            Self::Ast => Some(Stage::Ast),
            Self::Types => Some(Stage::Types),
            Self::Ir => Some(Stage::Ir),
            Self::Uniformity => Some(Stage::Uniformity),
            Self::Cfg => Some(Stage::Cfg),
            Self::Virtual | Self::Asm => None,
        }
    }
}
