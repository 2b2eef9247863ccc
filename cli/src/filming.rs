//! Films one block of a run, and draws it as a web page, a GIF or a PNG.

use std::ops::ControlFlow;
use std::path::Path;

use tgc_driver::{Prepared, Refusal, Report};
use tgc_simulator::hardware::Description;
use tgc_simulator::{Monitor, Pace, Settings, Shot};
use tgc_visualizer::{Show, Style, Timing};

use crate::output::Print;
use crate::values::one_of;

const PACES: [(&str, Pace); 3] = [
    ("instruction", Pace::Instruction),
    ("line", Pace::Line),
    ("barrier", Pace::Barrier),
];
const STYLES: [(&str, Style); 2] = [("bars", Style::Bars), ("heatmap", Style::Heatmap)];

#[derive(clap::Args)]
pub struct FilmFlags {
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
}

#[derive(Clone, Copy)]
pub enum Medium {
    Html,
    Gif,
    Png,
}

/// What is to be made of a film.
pub struct Picture<'a> {
    pub title: &'a str,
    pub medium: Medium,
    /// A page also has the launch's timing on it.
    pub machine: &'a Description,
}

impl FilmFlags {
    /// If there is nothing to draw, the report says why.
    pub fn film(
        &self,
        picture: &Picture,
        prepared: Prepared,
        settings: &Settings,
        monitor: &Monitor,
        print: Print,
    ) -> (Report, Option<Vec<u8>>) {
        let Picture {
            title,
            medium,
            machine,
        } = *picture;
        let program = &prepared.program.clone();
        let again = matches!(medium, Medium::Html).then(|| prepared.clone());
        let (report, film) = prepared.record(settings, monitor, print, &self.shot(medium));
        let bytes = film.map(|film| {
            let discard = &mut |_: &str| ControlFlow::Continue(());
            let timing = again.and_then(|prepared| {
                Timing::measure(&film, monitor, |listener| {
                    (prepared.profile(settings, monitor, discard, machine, Some(listener))).1
                })
            });
            medium.draw(&Show {
                title,
                film: &film,
                program,
                machine,
                timing: timing.as_ref(),
                style: self.style,
            })
        });
        (report, bytes)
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
    pub fn of(path: &Path) -> Result<Self, Refusal> {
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
