//! The files and flags that the `tgc mimd` commands share.

use std::path::{Path, PathBuf};

use tgc_diagnostics::with_commas;
use tgc_driver::{Failure, Refusal};
use tgc_mimd::{Application, Language, Layout, MOST_PES, Options, Part, Strategy};

use crate::files::{Inputs, Target, is_stdout};
use crate::machine;
use crate::values::{self, one_of};

#[derive(clap::Args)]
pub struct ImageFlags {
    /// The programs, .tk or .mog, each with its number of PEs
    #[arg(required = true, value_name = "FILE[:PES]")]
    programs: Vec<PathBuf>,
    /// PEs for each program that has no `:PES`
    #[arg(long, value_name = "N", default_value = "32", value_parser = pes)]
    pes: u32,
    /// Link a library, .tk or .mog, whose functions the programs may call
    #[arg(short, long = "library", value_name = "FILE")]
    libraries: Vec<PathBuf>,
    /// How the interpreter finds each PE's next instruction
    #[arg(long, value_name = "S", default_value = Options::default().strategy.name(), value_parser = one_of(Strategy::ALL.map(|it| (it.name(), it))))]
    strategy: Strategy,
    /// Bits in an instruction word [default: whichever suits the programs]
    #[arg(long, value_name = "BITS", value_parser = one_of([("8", 8_u32), ("16", 16), ("32", 32)]))]
    word_bits: Option<u32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Interpreter")]
pub struct InterpreterFlags {
    /// `interleaved` puts a warp's words side by side; `plain` gives each PE a row
    #[arg(long, default_value = Layout::default().name(), value_parser = one_of(Layout::ALL.map(|it| (it.name(), it))))]
    layout: Layout,
    /// Rounds of the interpreter's loop in one launch
    #[arg(long, value_name = "N", default_value_t = Options::default().slice, value_parser = clap::value_parser!(u32).range(1..=1 << 30))]
    slice: u32,
    /// Words of memory for each PE, its stack included
    #[arg(long, value_name = "WORDS", default_value_t = Options::default().memory_words, value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    pe_memory: u32,
    /// Stop a PE after N rounds of the interpreter's loop
    #[arg(long, value_name = "N", default_value_t = Options::default().max_steps, value_parser = values::steps)]
    max_steps: u64,
    /// The GPU to model: tiny, warp32, or a .toml file
    #[arg(long, value_name = "MACHINE", default_value = "warp32")]
    machine: PathBuf,
}

/// Everything that a command reads, so that no output replaces any of it.
pub struct Files {
    /// Each with its number of PEs; a library has none.
    parts: Vec<(PathBuf, Inputs, Option<u32>)>,
}

impl ImageFlags {
    pub fn files(&self) -> Result<Files, Refusal> {
        let part = |path: &Path, pes| (path.to_owned(), Inputs::new(path), pes);
        let mut parts = Vec::new();
        for program in &self.programs {
            let (path, pes) = split_count(program)?;
            parts.push(part(path, Some(pes.unwrap_or(self.pes))));
        }
        parts.extend(self.libraries.iter().map(|path| part(path, None)));
        Ok(Files { parts })
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.strategy = self.strategy;
        options.word_bits = self.word_bits;
        options
    }
}

impl InterpreterFlags {
    pub fn add_to(&self, mut options: Options, files: &Files) -> Result<Options, Refusal> {
        options.layout = self.layout;
        options.slice = self.slice;
        options.memory_words = self.pe_memory;
        options.max_steps = self.max_steps;
        options.machine = machine::described_by(&self.machine, files.first())?;
        Ok(options)
    }
}

impl Files {
    pub fn link(&self, options: &Options) -> Result<Application, Failure> {
        let mut parts = Vec::new();
        for (path, inputs, pes) in &self.parts {
            let language = Language::of(path).ok_or_else(|| {
                Refusal::new(format!("{} is no MIMD program", path.display()))
                    .help("a program's name ends in `.tk`, `.py` or `.mog`")
            })?;
            parts.push(Part::new(inputs.text()?, language, inputs, *pes));
        }
        tgc_mimd::link(&parts, options)
    }

    /// `target` must accept `path` beside each part's inputs.
    pub fn write(
        &self,
        path: &Path,
        text: &str,
        target: fn(&Path, &Inputs) -> Result<Target, Refusal>,
    ) -> Result<(), Refusal> {
        if is_stdout(path) {
            return Target::stdout().write(text.as_bytes());
        }
        for (_, inputs, _) in &self.parts[1..] {
            target(path, inputs)?;
        }
        target(path, self.first())?.write(text.as_bytes())
    }

    /// Clap has seen to it that there is a program.
    fn first(&self) -> &Inputs {
        &self.parts[0].1
    }
}

/// A colon starts a count only after a program's extension, so `C:\fact.tk` is all path.
fn split_count(program: &Path) -> Result<(&Path, Option<u32>), Refusal> {
    let split = program.to_str().and_then(|text| text.rsplit_once(':'));
    match split {
        Some((path, count))
            if Language::of(program).is_none() && Language::of(path.as_ref()).is_some() =>
        {
            let count = pes(count).map_err(|why| Refusal::new(why).at(program.display()))?;
            Ok((path.as_ref(), Some(count)))
        }
        _ => Ok((program, None)),
    }
}

pub fn pes(text: &str) -> Result<u32, String> {
    let count = text.parse().ok();
    count
        .filter(|count| (1..=MOST_PES).contains(count))
        .ok_or_else(|| format!("expected 1 to {} PEs", with_commas(MOST_PES)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_colon_after_the_extension_starts_a_count() {
        for (given, path, count) in [
            ("a.tk:4", "a.tk", Some(4)),
            (r"C:\work\a.mog", r"C:\work\a.mog", None),
            (r"C:\work\a.mog:12", r"C:\work\a.mog", Some(12)),
            ("old.tk:2/a.tk", "old.tk:2/a.tk", None),
        ] {
            assert_eq!(split_count(given.as_ref()), Ok((path.as_ref(), count)));
        }
        for given in ["a.tk:", "a.tk:0", "a.tk:-1", "a.tk:many"] {
            assert!(split_count(given.as_ref()).is_err(), "{given}");
        }
    }
}
