//! `tgc view`: records a run, and writes it as a web page, a GIF or a PNG.

use std::path::{Path, PathBuf};

use tgc_driver::{Failure, Medium, Refusal};

use crate::files::{Inputs, Target};
use crate::filming::FilmFlags;
use crate::flags::RunFlags;
use crate::machine;
use crate::output::{Captured, Discarded, Output, Streamed};
use crate::session::Session;
use crate::show::{self, Status};

#[derive(clap::Args)]
#[command(mut_arg("level", |level| level.default_value("0")))]
pub struct View {
    /// The program: .tk, .py, .tir, .json, .tgpu, .tgb, or the folder of a capture
    file: PathBuf,
    /// Where to write: .html, .gif or .png [default: FILE.html]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    film: FilmFlags,
    /// The GPU to model: tiny, warp32, or a .toml file
    #[arg(long, default_value = "warp32")]
    machine: PathBuf,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl View {
    pub fn execute(self) -> Result<Status, Failure> {
        let path = (self.output.clone()).unwrap_or_else(|| self.file.with_extension("html"));
        let medium = Medium::of(&path)?;
        if !self.flags.settings().checks {
            let refusal = Refusal::new("`tgc view` always runs with its checks");
            return Err(refusal.help("leave out `--no-checks`").into());
        }
        let inputs = Inputs::new(&self.file);
        let machine = machine::described_by(&self.machine, &inputs)?;
        let session = Session::from_inputs(&inputs, &self.flags)?;
        let target = Target::new(&path, &inputs)?;
        let title = &self.file.file_name().unwrap_or_default().to_string_lossy();
        let view = self.film.view(title, medium, &machine);
        let (mut captured, mut drawn) = (Captured::default(), None);
        let output: &mut dyn Output = if self.flags.json {
            &mut captured
        } else {
            &mut Discarded
        };
        let mut report = session.run_with(output, |prepared, settings, monitor, print| {
            let report;
            (report, drawn) = prepared.view(&view, settings, monitor, print);
            report
        });
        if let Some(bytes) = drawn {
            let written = target.write(&bytes).and_then(|()| self.announce(&path));
            report.refusal = report.refusal.or(written.err());
        }
        Ok(if self.flags.json {
            show::as_json(&[report], &captured)
        } else {
            show::as_text(&report)
        })
    }

    /// Prints a path that the user did not choose.
    fn announce(&self, path: &Path) -> Result<(), Refusal> {
        if self.output.is_some() || self.flags.json {
            return Ok(());
        }
        Streamed::new().finish(|stdout| writeln!(stdout, "{}", path.display()))
    }
}
