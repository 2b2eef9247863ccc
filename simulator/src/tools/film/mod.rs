//! How can a run of any length be filmed in bounded memory, with the right frames kept?
//!
//! A checked run is deterministic, so it is made three times. The *first pass* finds where each fault
//! happens, which decides the block. The *rehearsal* counts that block's steps, finds those of the
//! faults, and sees which parts of the arrays it touches. The *take* then keeps the chosen steps.
//! Further blocks share these runs, and the rehearsal also records the overview of the whole run.

mod arrays;
mod crew;
mod data;
mod divergence;
mod finding_times;
mod frames;
mod observer;
mod registers;
mod rows;
mod selection;
mod steps;
mod variables;

use std::ops::ControlFlow;

use tgc_assembler::Program;
use tgc_diagnostics::{naming, with_commas};

use super::overview::{Census, Overview, Recorder};
use crate::run::{Detail, Output, Stamp, Tool, run_with};
use crate::{Ending, Entry, Monitor, Outcome, Settings};
use crew::Crew;
pub use data::{
    CellAccess, Change, Events, Exchange, Film, FilmArray, FilmFinding, FilmMoment, Frame, History,
    Pace, RegisterChange, Status, User, Values,
};
pub use data::{FilmVariable, Holder, ThreadPairs, VariableChange};
use finding_times::Sighting;
use frames::Reel;
use observer::Camera;
use selection::Allowance;

/// A launch, and one of its blocks.
type BlockId = (u64, u32);

/// What to film.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Shot {
    /// From 0. `None` is that of the first finding, or else the one that does the most work.
    pub launch: Option<u64>,
    /// `None` is that of the launch's first finding, or else block 0.
    pub block: Option<u32>,
    pub pace: Pace,
    /// The most frames, not counting those of findings. `None` gives a smaller block more.
    pub frames: Option<usize>,
}

/// Why there is nothing to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoFilm {
    /// The run made only this many.
    NoSuchLaunch {
        launches: u64,
    },
    NoSuchBlock {
        launch: u64,
        blocks: u32,
    },
    /// The run stopped before the block's first instruction, or the kernel has none.
    NeverRan {
        launch: u64,
        block: u32,
    },
    Cancelled,
}

/// How much of a run is recorded.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Block,
    BlockAndOverview,
    /// Those two, and as many other blocks as take about a second.
    ManyBlocks,
}

#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Footage {
    /// The chosen block's, and then others, the most wanted first.
    pub films: Vec<Film>,
    pub overview: Option<Overview>,
    /// Each as its launch and its block. Both blocks of a race are among them.
    pub blocks_with_findings: Vec<BlockId>,
}

/// Runs as [`crate::run`] does with all checks, and films one block.
pub fn record(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    shot: &Shot,
) -> (Outcome, Result<Film, NoFilm>) {
    let wanted = (shot, Coverage::Block);
    let (outcome, footage) = record_run(program, entry, settings, monitor, output, wanted);
    (outcome, footage.map(|mut it| it.films.swap_remove(0)))
}

/// The same, with as much more of the run as is wanted.
#[doc(hidden)]
pub fn record_run(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    (shot, coverage): (&Shot, Coverage),
) -> (Outcome, Result<Footage, NoFilm>) {
    let settings = Settings {
        checks: true,
        ..settings.clone()
    };
    let run = |tool: &mut dyn Tool, output: Output| {
        let program = (program, Detail::Registers);
        run_with(
            program,
            entry.clone(),
            &settings,
            monitor,
            output,
            Some(tool),
        )
    };
    let mut census = Census::default();
    let first_pass = run(&mut census, output);
    let (mut outcome, mut interruption) = (first_pass.outcome, None);
    let script = Script {
        program,
        outcome: &outcome,
        stamps: &first_pass.stamps,
        shot,
    };
    let footage = script.shoot(census, coverage, |mut crew| {
        let again = run(&mut crew, &mut |_| ControlFlow::Continue(())).outcome;
        if let Ending::Cancelled(_) = again.ending {
            interruption = Some(again.ending);
            return Err(NoFilm::Cancelled);
        }
        Ok(crew)
    });
    outcome.ending = interruption.unwrap_or(outcome.ending);
    (outcome, footage)
}

/// What is known after the first pass.
struct Script<'a> {
    program: &'a Program,
    outcome: &'a Outcome,
    /// One for each diagnostic of the outcome.
    stamps: &'a [Option<Stamp>],
    shot: &'a Shot,
}

impl Script<'_> {
    fn shoot(
        &self,
        census: Census,
        coverage: Coverage,
        mut run_again: impl FnMut(Crew) -> Result<Crew, NoFilm>,
    ) -> Result<Footage, NoFilm> {
        let Self {
            program,
            outcome,
            stamps,
            shot,
        } = *self;
        let chosen @ (launch, block) = selection::choose(outcome, stamps, shot)?;
        let with_findings = selection::blocks_with_findings(outcome, stamps);
        let mut wanted = vec![chosen];
        if coverage == Coverage::ManyBlocks {
            wanted.extend(selection::others(
                program,
                outcome,
                &census,
                chosen,
                &with_findings,
            ));
        }

        let cameras = wanted.iter().map(|&id| {
            let sightings = stamps.iter().map(|&stamp| Sighting::new(stamp?));
            (id, Camera::new(program, id, shot.pace, sightings.collect()))
        });
        let recorder = (coverage != Coverage::Block).then(|| Recorder::new(census, launch));
        let rehearsal = run_again(Crew::new(cameras.collect(), recorder))?;
        if rehearsal.cameras[0].stepper.finished == 0 {
            return Err(NoFilm::NeverRan { launch, block });
        }
        let overview = rehearsal.recorder.map(Recorder::finish);

        let is_in_overview = |launch| {
            let mut launches = overview.iter().flat_map(|it| &it.launches);
            launches.any(|it| it.number == launch)
        };
        let (mut cameras, mut takes, mut allowance) =
            (Vec::new(), Vec::new(), Allowance::default());
        for (id, rehearsed) in wanted.into_iter().zip(rehearsal.cameras) {
            let (steps, has_finding) = (rehearsed.stepper.finished, with_findings.contains(&id));
            let is_reachable = id == chosen || has_finding || is_in_overview(id.0);
            let may_take = |work| id == chosen || allowance.grants(work, has_finding);
            if steps > 0
                && is_reachable
                && let Some(camera) = self.load_camera(id, rehearsed, may_take)
            {
                cameras.push((id, camera));
                takes.push((id, steps));
            }
        }
        let cameras = run_again(Crew::new(cameras, None))?.cameras;
        let films =
            (takes.into_iter().zip(cameras)).map(|((id, steps), take)| self.film(id, steps, take));
        Ok(Footage {
            films: films.collect(),
            overview,
            blocks_with_findings: with_findings,
        })
    }

    /// A camera with a reel for the take, if the work that it means is allowed.
    fn load_camera(
        &self,
        id: BlockId,
        rehearsal: Camera,
        may_take: impl FnOnce(u64) -> bool,
    ) -> Option<Camera> {
        let grid = self.outcome.launches[id.0 as usize].grid;
        let threads = grid.threads.iter().product::<u32>() as usize;
        let cells = arrays::cells(&rehearsal.extents);
        let frames = (self.shot.frames).unwrap_or_else(|| usual_frames(threads, cells));
        let faults = (rehearsal.sightings.iter().flatten()).flat_map(Sighting::steps);
        let kept = sample(rehearsal.stepper.finished, frames, faults);
        let work = selection::work_to_follow(self.program, self.outcome, id.0)
            .saturating_add(selection::work_to_frame(kept.len(), threads, cells));
        may_take(work).then(|| {
            let mut camera = Camera::new(self.program, id, self.shot.pace, rehearsal.sightings);
            camera.reel = Some(Reel::new(kept, arrays::windows(rehearsal.extents), threads));
            camera
        })
    }

    fn film(&self, (launch, block): BlockId, steps: u64, take: Camera) -> Film {
        let outcome = self.outcome;
        let record = &outcome.launches[launch as usize];
        let reel = take.reel.expect("the take was given a reel");
        let mut film = Film {
            kernel: record.kernel,
            grid: record.grid,
            launch,
            launches: outcome.launches.len() as u64,
            block,
            pace: self.shot.pace,
            steps,
            frames: reel.frames,
            arrays: Vec::new(),
            variables: reel.variables.names(),
            registers: reel.registers.rows.keys,
            findings: Vec::new(),
            notes: Vec::new(),
        };
        let findings = outcome.diagnostics.iter().zip(&take.sightings);
        film.findings = findings
            .map(|(diagnostic, sighting)| FilmFinding {
                diagnostic: diagnostic.clone(),
                moments: sighting.as_ref().map_or_else(Vec::new, |sighting| {
                    sighting.moments(&film, &reel.windows, outcome)
                }),
            })
            .collect();
        film.arrays = reel.windows.into_iter().map(|it| it.array).collect();
        film.notes = notes(&film, take.is_finished);
        film
    }
}

/// Keeps a film to a few million values.
fn usual_frames(threads: usize, cells: usize) -> usize {
    (320_000 / (threads + cells / 8)).clamp(100, 4000)
}

/// The steps that get a frame, in order: the first, the last, those of the faults, and one from each
/// of the equal stretches between. Its place in the stretch varies, since a fixed stride would beat
/// against the kernel's loop and show the same line for many frames.
fn sample(steps: u64, frames: usize, faults: impl Iterator<Item = u64>) -> Vec<u64> {
    /// The fraction of the golden ratio, in 64 bits. Its multiples spread evenly and never repeat.
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let stretches = (frames.max(2) as u64 - 1).min(steps);
    let end = |stretch: u64| u128::from(steps) * u128::from(stretch) / u128::from(stretches);
    let spread = (1..stretches).map(|stretch| {
        let length = end(stretch) - end(stretch - 1);
        (end(stretch) - ((length * u128::from(stretch.wrapping_mul(GOLDEN))) >> 64)) as u64
    });
    let mut kept: Vec<u64> = spread.chain([0, steps]).chain(faults).collect();
    kept.sort_unstable();
    kept.dedup();
    kept
}

fn notes(film: &Film, is_finished: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if film.is_sampled() {
        notes.push(format!(
            "Sampled: {} of the block's {} steps are shown.",
            with_commas(film.frames.len() as u64 - 1),
            with_commas(film.steps)
        ));
    }
    let cut: Vec<&FilmArray> = film.arrays.iter().filter(|it| it.is_cut()).collect();
    for windows in cut.chunk_by(|left, right| left.name == right.name) {
        let part = |array: &&FilmArray| {
            let ranges: Vec<String> = (array.origin.iter().zip(&array.shape))
                .map(|(start, size)| format!("{start}:{}", start + size))
                .collect();
            format!("{}[{}]", array.name, ranges.join(", "))
        };
        notes.push(format!(
            "Only {} {} shown, of shape {}.",
            windows.iter().map(part).collect::<Vec<_>>().join(" and "),
            if windows.len() > 1 { "are" } else { "is" },
            naming::shape(&windows[0].full_shape)
        ));
    }
    if !is_finished {
        notes.push("The run stopped before this block finished.".to_owned());
    }
    notes
}
