//! The flags that several subcommands share, and what they mean to the driver.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use tgc_assembler::limits;
use tgc_compiler::{Options, Style, Typing};
use tgc_driver::{ArrayFormat, BareRequest, Data, Failure, Job, LaunchRequest, Policy, Refusal};
use tgc_simulator::Settings;

use crate::files::Inputs;
use crate::values;

/// Everything that a command which runs a program takes.
#[derive(clap::Args)]
pub struct RunFlags {
    /// Print one JSON object, with the output and the diagnostics in it
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub launch: LaunchFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    pub compile: CompileFlags,
    #[command(flatten)]
    bare: BareFlags,
    /// Only `tgc check` offers it.
    #[arg(skip)]
    pub shake: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Compiling")]
pub struct CompileFlags {
    /// -O0 keeps the code as written; -O1 optimises it
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, value_parser = clap::value_parser!(u8).range(0..=1))]
    level: u8,
    /// Use at most N registers of each width, from 12 up; other values spill to memory
    #[arg(long, value_name = "N", value_parser = values::register_cap)]
    max_registers: Option<u32>,
    /// The typing rules [default: numba for a .py file that imports numba, and else tk]
    #[arg(long, value_name = "RULES")]
    types: Option<Types>,
    /// Check only array bounds, and let blocks run in any order
    #[arg(long)]
    no_checks: bool,
    /// Refuse IR that is not in SSA already
    #[arg(long)]
    require_ssa: bool,
    /// Only `tgc check` analyses IR.
    #[arg(skip)]
    pub analyse_ir: bool,
    /// Do not report findings with this code; `tgc explain` lists the codes
    #[arg(
        long,
        value_name = "CODE",
        value_delimiter = ',',
        help_heading = "Findings"
    )]
    allow: Vec<String>,
    /// Make errors of findings with this code, or of all `warnings`
    #[arg(
        long,
        value_name = "CODE",
        value_delimiter = ',',
        help_heading = "Findings"
    )]
    deny: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Types {
    Numba,
    Tk,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Launching one kernel, without the host code")]
pub struct LaunchFlags {
    /// The kernel, if the file has more than one
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Blocks in the grid [default: 1]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = values::axes)]
    blocks: Option<[u32; 3]>,
    /// Threads in each block [default: 1]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = values::axes)]
    threads: Option<[u32; 3]>,
    /// Bytes of dynamic shared memory in each block [default: 0]
    #[arg(long, value_name = "SIZE", value_parser = values::shared_bytes)]
    shared_bytes: Option<u32>,
    /// A parameter's value: 5, [1,2,3], zeros(8), ones((4,4)), arange(8) or @FILE; quote it in a shell
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = values::named::<String>)]
    arguments: Vec<(String, String)>,
    /// Write an array afterwards; array files are .npy, .csv, .txt, .json or .png
    #[arg(long = "save", value_name = "NAME=FILE", value_parser = values::named::<PathBuf>)]
    pub saves: Vec<(String, PathBuf)>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Stop a thread after N instructions [default: 100000000]
    #[arg(long, value_name = "N", value_parser = values::steps)]
    max_steps: Option<u64>,
    /// Stop the run after N instructions and array elements in all [default: no limit]
    #[arg(long, value_name = "N", value_parser = values::steps)]
    max_work: Option<u64>,
    /// Memory for all arrays, such as 512M [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    pub max_memory: Option<u64>,
    /// Cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = values::jobs)]
    jobs: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Bare assembly programs (these flags, --blocks and --threads override the directives)"
)]
struct BareFlags {
    /// Words of global memory
    #[arg(long, value_name = "N")]
    memory: Option<u32>,
    /// Words of shared memory in each block
    #[arg(long, value_name = "N")]
    shared: Option<u32>,
    /// Registers in each thread
    #[arg(long, value_name = "N")]
    registers: Option<u32>,
    /// Put words in global memory, from an address on
    #[arg(long, value_name = "ADDR=V,V,…", value_parser = values::data)]
    data: Vec<(u32, Vec<i32>)>,
    /// Start a register with a value, in every thread
    #[arg(long = "reg", value_name = "R0=V", value_parser = values::register)]
    register_values: Vec<(u32, i32)>,
    /// Report the final memory and registers
    #[arg(long)]
    dump: bool,
}

/// How a stage is written.
#[derive(clap::Args)]
pub struct StyleFlags {
    /// Write the stage as JSON
    #[arg(long)]
    json: bool,
    /// Write IR with variables in place of block parameters
    #[arg(long)]
    before_ssa: bool,
}

impl StyleFlags {
    pub fn style(&self) -> Style {
        let mut style = Style::default();
        (style.json, style.before_ssa) = (self.json, self.before_ssa);
        style
    }
}

/// What `--allow` and `--deny` ask for.
pub fn policy(allow: &[String], deny: &[String]) -> Result<Policy, Refusal> {
    let mut policy = Policy::default();
    for name in allow {
        policy.allow(name.parse()?)?;
    }
    for name in deny {
        policy.deny(name.parse()?)?;
    }
    Ok(policy)
}

impl CompileFlags {
    pub fn job<'a>(&self, inputs: &'a Inputs) -> Result<Job<'a>, Failure> {
        let policy = self.policy()?;
        let mut job = inputs.job(None, self.options())?;
        job.policy = policy;
        Ok(job)
    }

    pub fn policy(&self) -> Result<Policy, Refusal> {
        policy(&self.allow, &self.deny)
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.optimise = self.level > 0;
        options.checks = !self.no_checks;
        options.require_ssa = self.require_ssa;
        options.analyse_ir = self.analyse_ir;
        options.typing = self.types.map(|types| match types {
            Types::Numba => Typing::Numba,
            Types::Tk => Typing::Tk,
        });
        if let Some(cap) = self.max_registers {
            options.max_registers = cap.min(limits::REGISTERS);
        }
        options
    }
}

impl LimitFlags {
    pub fn settings(&self, compile: &CompileFlags) -> Settings {
        let mut settings = Settings::default();
        settings.checks = !compile.no_checks;
        settings.max_steps = self.max_steps.unwrap_or(settings.max_steps);
        settings.max_work = self.max_work;
        settings.max_memory = self.max_memory.unwrap_or(settings.max_memory);
        settings.jobs = self.jobs.map(NonZeroUsize::get);
        settings.portable = std::env::var_os("TGC_PORTABLE").is_some_and(|value| !value.is_empty());
        settings
    }
}

impl RunFlags {
    pub fn settings(&self) -> Settings {
        let mut settings = self.limits.settings(&self.compile);
        settings.shared_bytes = self.launch.shared_bytes.unwrap_or(0);
        settings.shake = self.shake;
        settings
    }

    /// Reads the files that `--arg` names.
    pub fn request(&self, inputs: &Inputs) -> Result<LaunchRequest, Refusal> {
        let mut request = self.launch.request(inputs, self.settings().max_memory)?;
        request.bare = self.bare.request();
        Ok(request)
    }
}

impl LaunchFlags {
    pub fn is_given(&self) -> bool {
        let has_grid = self.blocks.is_some() || self.threads.is_some();
        has_grid
            || self.shared_bytes.is_some()
            || self.kernel.is_some()
            || !self.arguments.is_empty()
    }

    pub fn request(&self, inputs: &Inputs, max_memory: u64) -> Result<LaunchRequest, Refusal> {
        let mut request = LaunchRequest::default();
        request.kernel = self.kernel.clone();
        request.blocks = self.blocks;
        request.threads = self.threads;
        for (name, value) in &self.arguments {
            let data = match value.strip_prefix('@') {
                Some(path) => inputs.array(Path::new(path), max_memory)?,
                None => Data::parse(name, value)?,
            };
            request.arguments.push((name.clone(), data));
        }
        for (name, path) in &self.saves {
            request.saves.push((name.clone(), ArrayFormat::of(path)?));
        }
        Ok(request)
    }
}

impl BareFlags {
    fn request(&self) -> BareRequest {
        let mut request = BareRequest::default();
        request.memory_words = self.memory;
        request.shared_words = self.shared;
        request.registers = self.registers;
        request.data = self.data.clone();
        request.register_values = self.register_values.clone();
        request.dump = self.dump;
        request
    }
}
