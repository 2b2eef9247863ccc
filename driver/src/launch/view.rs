//! Records a run, and draws it as a web page, a GIF or a PNG.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use tgc_assembler::Program;
use tgc_simulator::hardware::Description;
use tgc_simulator::{Coverage, Footage, Monitor, Settings, Shot};
use tgc_visualizer::{RunShow, Style, Timing};

use crate::{Prepared, Refusal, Report};

/// How much further than the chosen launch the hardware model goes, in instructions of all threads.
const LATER_INSTRUCTIONS: u64 = 20_000_000;
/// The other launches that it times have at most this many blocks together.
const OTHER_BLOCKS: u64 = 1 << 16;
const GIF_FRAMES: usize = 120;

/// What is to be made of a run.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// Such as the name of the program's file.
    pub title: &'a str,
    pub medium: Medium,
    /// A page also has the launches' timing on it.
    pub machine: &'a Description,
    pub shot: Shot,
    /// `None` chooses for each array.
    pub style: Option<Style>,
    pub extent: Extent,
    /// Whether a picture shows the whole run, and a page opens on it, in place of the chosen block.
    pub whole_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Html,
    Gif,
    Png,
}

/// Which blocks a page holds, beside its view of the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// As many as fit, for a page that is saved.
    ManyBlocks,
    /// The chosen one, for a page whose host records others on demand.
    OneBlock,
}

impl<'a> View<'a> {
    /// A page to save, which opens on the first finding.
    pub fn page(title: &'a str, machine: &'a Description) -> Self {
        Self {
            title,
            medium: Medium::Html,
            machine,
            shot: Shot::default(),
            style: None,
            extent: Extent::ManyBlocks,
            whole_run: false,
        }
    }

    fn coverage(&self) -> Coverage {
        match (self.medium, self.extent) {
            (Medium::Html, Extent::ManyBlocks) => Coverage::ManyBlocks,
            (Medium::Gif | Medium::Png, _) if !self.whole_run => Coverage::Block,
            _ => Coverage::BlockAndOverview,
        }
    }

    fn show(
        &self,
        footage: &'a Footage,
        program: &'a Program,
        timings: &'a BTreeMap<u64, Timing>,
    ) -> RunShow<'a> {
        RunShow {
            title: self.title,
            footage,
            program,
            machine: self.machine,
            timings,
            style: self.style,
            opens_on_overview: self.whole_run,
        }
    }

    fn draw(&self, show: &RunShow) -> Vec<u8> {
        let chosen = show.chosen();
        match (self.medium, &show.footage.overview) {
            (Medium::Html, _) => tgc_visualizer::run_html(show).into_bytes(),
            (Medium::Gif, None) => tgc_visualizer::gif(&chosen),
            (Medium::Png, None) => tgc_visualizer::png(&chosen),
            (Medium::Gif, Some(run)) => {
                tgc_visualizer::run_gif(&chosen, run, self.shot.frames.unwrap_or(GIF_FRAMES))
            }
            (Medium::Png, Some(run)) => tgc_visualizer::run_png(&chosen, run),
        }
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

    fn usual_frames(self) -> Option<usize> {
        match self {
            Self::Html => None,
            Self::Gif => Some(GIF_FRAMES),
            Self::Png => Some(512),
        }
    }
}

impl Prepared {
    /// Runs with all checks, and gives the bytes of a file. If there is nothing to draw, the report
    /// says why. A page leaves the monitor cancelled, since that is how its last run is cut short.
    #[doc(hidden)]
    pub fn view(
        self,
        view: &View,
        settings: &Settings,
        monitor: &Monitor,
        print: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> (Report, Option<Vec<u8>>) {
        let program = &self.program.clone();
        let again = (view.medium == Medium::Html).then(|| self.clone());
        let mut shot = view.shot;
        shot.frames = shot.frames.or(view.medium.usual_frames());
        let (mut report, mut footage) =
            self.record_run(settings, monitor, print, (&shot, view.coverage()));
        if let (Some(prepared), None, Some(first)) = (&again, shot.frames, &footage)
            && let Some(frames) = tgc_visualizer::frames_that_fit(
                &view.show(first, program, &BTreeMap::new()).chosen(),
            )
        {
            shot.frames = Some(frames);
            let wanted = (&shot, view.coverage());
            (report, footage) =
                prepared
                    .clone()
                    .record_run(settings, monitor, &mut discard, wanted);
        }
        let bytes = footage.map(|footage| {
            let timings = again.map_or_else(BTreeMap::new, |prepared| {
                let launches = timed_launches(&footage, &report);
                let films = (footage.films.iter()).filter(|film| launches.contains(&film.launch));
                Timing::measure_all(films, monitor, |listener| {
                    (prepared.profile(
                        settings,
                        monitor,
                        &mut discard,
                        view.machine,
                        Some(listener),
                    ))
                    .1
                })
            });
            view.draw(&view.show(&footage, program, &timings))
        });
        (report, bytes)
    }
}

fn discard(_: &str) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// The chosen launch, and those other filmed ones that the model, which is slow, times at little cost.
fn timed_launches(footage: &Footage, report: &Report) -> Vec<u64> {
    let chosen = footage.films[0].launch;
    let mut instructions = 0;
    let later = report.launches[chosen as usize + 1..]
        .iter()
        .take_while(|launch| {
            instructions += launch.instructions;
            instructions <= LATER_INSTRUCTIONS
        });
    let last = chosen + later.count() as u64;
    let (mut timed, mut room) = (vec![chosen], OTHER_BLOCKS);
    for film in footage.films.iter().filter(|film| film.launch <= last) {
        let blocks: u64 = film.grid.blocks.map(u64::from).iter().product();
        if blocks <= room && !timed.contains(&film.launch) {
            timed.push(film.launch);
            room -= blocks;
        }
    }
    timed
}
