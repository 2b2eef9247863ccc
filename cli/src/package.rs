//! What the Python package shares with the command: its flags, and its ways with files and the terminal.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Parser;
use tgc_compiler::NoImports;
use tgc_diagnostics::{Diagnostic, Sources};
use tgc_driver::{Capture, Failure, Findings, Input, Job, LaunchRequest, Medium, Refusal};
use tgc_simulator::hardware::Description;
use tgc_simulator::{Monitor, Settings};

use crate::files::Inputs;
pub use crate::files::{CaptureFolder, Target};
use crate::filming::FilmFlags;
use crate::flags::{CompileFlags, LimitFlags};
pub use crate::progress::Screen;
pub use crate::show::{colour, refusal};
use crate::{machine, values};

/// Runs a Python program with `numba.cuda` replaced by tgc, which needs no GPU and checks every launch.
#[derive(Parser)]
#[command(
    name = "tgc",
    bin_name = "python -m tgc",
    version,
    override_usage = "python -m tgc [FLAGS] SCRIPT [ARGS]...\n       python -m tgc [FLAGS] -m MODULE [ARGS]...",
    after_help = "Exit status: the program's own; if that is 0, then 1 after an error finding.",
    mut_arg("max_memory", |flag| flag.help("Memory for all device arrays, such as 512M [default: no limit]")),
    mut_arg("max_work", |flag| flag.help("Stop a launch after N instructions in all [default: no limit]")),
    mut_arg("types", |flag| flag.help("The typing rules [default: numba]"))
)]
pub struct Flags {
    /// The program, and its own arguments
    #[arg(value_name = "SCRIPT", trailing_var_arg = true)]
    pub program: Vec<OsString>,
    /// Run a module, as `python -m` does
    #[arg(short = 'm')]
    pub is_module: bool,
    /// Write the findings and the launches, as `tgc check --json` does
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Run each launch again in other orders and with other values, to find what this run hides
    #[arg(long, conflicts_with = "no_checks")]
    shake: bool,
    /// Show at the end where the cycles went, as `tgc profile` does
    #[arg(long)]
    pub profile: bool,
    /// The GPU to model: tiny, warp32, or a .toml file
    #[arg(long, default_value = "warp32")]
    machine: PathBuf,
    /// Store the launches in a folder, for `tgc run`, `debug`, `view` and `profile`
    #[arg(long, value_name = "DIR")]
    pub capture: Option<PathBuf>,
    /// The most that `--capture` or `--view` keeps of the launches
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = values::bytes)]
    pub capture_size: u64,
    /// Record the run as a .html, .gif or .png, as `tgc view` does
    #[arg(long, value_name = "OUT", help_heading = "Recording")]
    pub view: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Recording")]
    film: FilmFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Flags {
    /// On `Err`, the text to show and the exit status: 0 for help, and 2 for a mistake.
    pub fn read(words: Vec<OsString>) -> Result<Self, (String, i32)> {
        let parsed = Self::try_parse_from([OsString::new()].into_iter().chain(words));
        let flags = parsed.map_err(|error| (error.to_string(), error.exit_code()))?;
        let medium = flags.view.as_deref().map(Medium::of).transpose();
        let checked = medium.and(flags.compile.policy()).and(flags.machine());
        checked.map_err(|error| (refusal(&error), 2))?;
        Ok(flags)
    }

    pub fn settings(&self) -> Settings {
        let mut settings = self.limits.settings(&self.compile);
        settings.max_memory = self.limits.max_memory.unwrap_or(u64::MAX);
        settings.refuses_as_a_gpu = true;
        settings.shake = self.shake;
        settings
    }

    pub fn machine(&self) -> Result<Description, Refusal> {
        machine::described_by(&self.machine, &Inputs::new(&self.machine))
    }

    /// How to compile some kernels.
    pub fn job(&self, capture: Capture) -> Job<'static> {
        let (name, capture) = (String::new(), Arc::new(capture));
        let mut job = Job::new(
            Input::Capture { name, capture },
            &NoImports,
            self.compile.options(),
        );
        job.policy = self
            .compile
            .policy()
            .expect("it was checked when the flags were read");
        job
    }

    /// A finding about Python's own code, as these flags and its comments have it shown.
    pub fn judge(&self, found: &Diagnostic, sources: &Sources) -> Option<Diagnostic> {
        Findings::judge_alone(found, sources, &self.compile.policy().ok()?)
    }

    /// What `tgc view` would write to a file of this name. `None` if the monitor stopped it.
    pub fn draw(
        &self,
        capture: Capture,
        title: &str,
        name: &Path,
        monitor: &Monitor,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let (medium, machine) = (Medium::of(name)?, self.machine()?);
        let view = self.film.view(title, medium, &machine);
        let (mut job, mut settings) = (self.job(capture), self.settings());
        settings.shake = false;
        (job.options.optimise, job.options.checks) = (false, true);
        let prepared = job.prepare(&LaunchRequest::default(), &settings)?;
        let discard = &mut |_: &str| ControlFlow::Continue(());
        match prepared.view(&view, &settings, monitor, discard) {
            (report, None) if !report.was_cancelled() => Err(report
                .refusal
                .map_or(Failure::Rejected(report.findings), Failure::Refused)),
            (_, bytes) => Ok(bytes),
        }
    }
}

/// A file that looks safe to write.
pub fn target(path: &Path) -> Result<Target, Refusal> {
    Target::new(path, &Inputs::new(path))
}
