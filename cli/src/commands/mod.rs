//! The subcommands, one to a file.

mod ask;
mod asm;
mod build;
mod check;
mod completions;
mod dap;
mod debug;
mod disasm;
mod explain;
mod lsp;
pub mod mimd;
mod new;
mod opt;
mod profile;
mod project;
mod run;
mod test;
mod view;

use crate::show::{self, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a program, compiling it first if need be
    Run(run::Run),
    /// Report the mistakes that analysis and a run find, without the program's output
    Check(check::Check),
    /// Run each `def test_*():` in files or folders, with all checks
    Test(test::Test),
    /// Record a kernel as it runs: a web page to explore, a GIF or a PNG
    View(view::View),
    /// Step through a run, forwards and backwards
    Debug(debug::Debug),
    /// Show where the cycles go on a modelled GPU, and why
    Profile(profile::Profile),
    /// Run a different program on each thread, through an interpreter
    #[command(subcommand)]
    Mimd(mimd::Mimd),
    /// Compile a .tk file to .tgpu assembly
    #[command(alias = "compile")]
    Build(build::Build),
    /// Run chosen passes on .tir, the text form of the IR
    Opt(opt::Opt),
    /// Set and mark the projects of a compiler course
    #[command(subcommand)]
    Project(project::Project),
    /// Show what a diagnostic code means: a wrong program, why, and the fix
    Explain(explain::Explain),
    /// Have a language model write a kernel, and keep it if it passes every check
    Ask(ask::Ask),
    /// Turn .tgpu assembly into a .tgb binary
    Asm(asm::Asm),
    /// Turn a .tgb binary back into .tgpu assembly
    Disasm(disasm::Disasm),
    /// Start the language server, for an editor
    Lsp(lsp::Lsp),
    /// Start the debug adapter, for an editor
    Dap(dap::Dap),
    /// Start a folder with a first kernel and its test
    New(new::New),
    /// Print the script with which a shell completes tgc's commands and flags
    Completions(completions::Completions),
}

impl Command {
    pub fn execute(self) -> Status {
        let json = match &self {
            Self::Run(run::Run { flags, .. })
            | Self::Check(check::Check { flags, .. })
            | Self::View(view::View { flags, .. })
            | Self::Profile(profile::Profile { flags, .. }) => flags.json,
            Self::Project(project) => project.is_json(),
            _ => false,
        };
        let ended = match self {
            Self::Run(run) => run.execute(),
            Self::Check(check) => check.execute(),
            Self::Test(test) => test.execute(),
            Self::View(view) => view.execute(),
            Self::Debug(debug) => debug.execute(),
            Self::Profile(profile) => profile.execute(),
            Self::Mimd(mimd) => mimd.execute(),
            Self::Build(build) => build.execute(),
            Self::Opt(opt) => opt.execute(),
            Self::Project(project) => project.execute(),
            Self::Explain(explain) => explain.execute(),
            Self::Ask(ask) => ask.execute(),
            Self::Asm(asm) => asm.execute(),
            Self::Disasm(disasm) => disasm.execute(),
            Self::Lsp(lsp) => lsp.execute(),
            Self::Dap(dap) => dap.execute(),
            Self::New(new) => new.execute(),
            Self::Completions(completions) => completions.execute(),
        };
        ended.unwrap_or_else(|failure| show::failure(failure, json))
    }
}
