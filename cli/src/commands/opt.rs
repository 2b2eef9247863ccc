//! `tgc opt`: runs chosen passes on IR.

use std::path::PathBuf;

use tgc_compiler::{NamedPass, Options};
use tgc_driver::{Failure, FileKind, pass_named};

use crate::files::{Inputs, Target};
use crate::flags::StyleFlags;
use crate::output::Streamed;
use crate::show::{self, Status};

#[derive(clap::Args)]
pub struct Opt {
    /// The IR: .tir or .json
    #[arg(required_unless_present = "list_passes")]
    file: Option<PathBuf>,
    /// The passes to run, in order; with none, the IR is only verified and printed
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    passes: Vec<String>,
    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Show the IR after each pass, on standard error
    #[arg(long)]
    print_after_all: bool,
    /// Let passes remove what is there only to give findings
    #[arg(long)]
    no_checks: bool,
    /// Refuse IR that is not in SSA already
    #[arg(long)]
    require_ssa: bool,
    #[command(flatten)]
    style: StyleFlags,
    /// List the passes
    #[arg(long, exclusive = true)]
    list_passes: bool,
}

impl Opt {
    pub fn execute(self) -> Result<Status, Failure> {
        let Some(file) = &self.file else {
            Streamed::new().finish(|stdout| {
                let mut passes = NamedPass::ALL.iter();
                passes.try_for_each(|pass| writeln!(stdout, "{:12}{}", pass.name, pass.summary))
            })?;
            return Ok(Status::Success);
        };
        let passes = self.passes.iter().map(|name| pass_named(name.trim()));
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        let mut options = Options::default();
        options.checks = !self.no_checks;
        options.require_ssa = self.require_ssa;
        let inputs = Inputs::new(file);
        let text = inputs.job(Some(FileKind::Ir), options)?.run_passes_as(
            &passes,
            self.print_after_all.then_some(print_after),
            self.style.style(),
        )?;
        Target::output(&self.output, &inputs)?.write(text.as_bytes())?;
        Ok(Status::Success)
    }
}

fn print_after(pass: NamedPass, text: &str) {
    let text = tgc_diagnostics::visible(text);
    show::complain(&format!("; after {}\n{text}\n", pass.name));
}
