//! `tgc view`: films one block of a run, and writes it as a web page, a GIF or a PNG.

use std::path::{Path, PathBuf};

use tgc_driver::{Failure, Refusal};
use tgc_simulator::{Pace, Shot};
use tgc_visualizer::{Show, Style};

use crate::files::{Inputs, Target};
use crate::flags::RunFlags;
use crate::machine;
use crate::output::{Captured, Discarded, Streamed};
use crate::session::Session;
use crate::show::{self, Status};
use crate::values::one_of;

const PACES: [(&str, Pace); 3] = [
    ("instruction", Pace::Instruction),
    ("line", Pace::Line),
    ("barrier", Pace::Barrier),
];
const STYLES: [(&str, Style); 2] = [("bars", Style::Bars), ("heatmap", Style::Heatmap)];

#[derive(clap::Args)]
#[command(mut_arg("level", |level| level.default_value("0")))]
pub struct View {
    /// The program: .tk, .py, .tir, .tgpu or .tgb
    file: PathBuf,
    /// Where to write: .html, .gif or .png [default: FILE.html]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Which launch, from 0 [default: that of the first finding, or else the busiest]
    #[arg(long, value_name = "N")]
    launch: Option<u64>,
    /// Which block, from 0, along x first [default: that of the first finding, or else 0]
    #[arg(long, value_name = "N")]
    block: Option<u32>,
    /// How much of the run is one step
    #[arg(long, value_name = "UNIT", default_value = "line", value_parser = one_of(PACES))]
    step: Pace,
    /// Sample a longer run down to N frames [default: 100 to 4000 in HTML, 120 in GIF, 512 in PNG]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=20_000))]
    frames: Option<u16>,
    /// How to draw arrays [default: chosen for each array]
    #[arg(long, value_parser = one_of(STYLES))]
    style: Option<Style>,
    /// The GPU to model: tiny, warp32, or a .toml file
    #[arg(long, default_value = "warp32")]
    machine: PathBuf,
    #[command(flatten)]
    pub flags: RunFlags,
}

#[derive(Clone, Copy)]
enum Medium {
    Html,
    Gif,
    Png,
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
        let program = session.program().clone();
        let mut captured = Captured::default();
        let timed_on = matches!(medium, Medium::Html).then_some(&machine);
        let (mut report, film, timing) = if self.flags.json {
            session.record(&mut captured, &self.shot(medium), timed_on)
        } else {
            session.record(&mut Discarded, &self.shot(medium), timed_on)
        };
        if let Some(film) = &film {
            let bytes = medium.draw(&Show {
                title: &self.file.file_name().unwrap_or_default().to_string_lossy(),
                film,
                program: &program,
                machine: &machine,
                timing: timing.as_ref(),
                style: self.style,
            });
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

    fn shot(&self, medium: Medium) -> Shot {
        let mut shot = Shot::default();
        (shot.launch, shot.block) = (self.launch, self.block);
        shot.pace = self.step;
        shot.frames = self.frames.map(usize::from).or(match medium {
            Medium::Html => None,
            Medium::Gif => Some(120),
            Medium::Png => Some(512),
        });
        shot
    }
}

impl Medium {
    fn of(path: &Path) -> Result<Self, Refusal> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match &*extension.to_lowercase() {
            "html" | "htm" => Ok(Self::Html),
            "gif" => Ok(Self::Gif),
            "png" => Ok(Self::Png),
            _ => Err(
                Refusal::new(format!("cannot tell what to write to {}", path.display()))
                    .help("end its name in `.html`, `.gif` or `.png`"),
            ),
        }
    }

    fn draw(self, show: &Show) -> Vec<u8> {
        match self {
            Self::Html => tgc_visualizer::html(show).into_bytes(),
            Self::Gif => tgc_visualizer::gif(show),
            Self::Png => tgc_visualizer::png(show),
        }
    }
}
