//! How can a run of any length be filmed in bounded memory, with the right frames kept?
//!
//! A checked run is deterministic, so it is made three times. The *first pass* finds where each fault
//! happens, which decides the block. The *rehearsal* counts that block's steps, finds those of the
//! faults, and sees which parts of the arrays it touches. The *take* then keeps the chosen steps.

mod arrays;
mod data;
mod finding_times;
mod frames;
mod observer;
mod registers;
mod steps;

use std::ops::ControlFlow;

use tgc_assembler::Program;
use tgc_diagnostics::{naming, with_commas};

use crate::run::{Detail, Output, Tool, run_with};
use crate::{Ending, Entry, Monitor, Outcome, Settings};
pub use data::{
    CellAccess, Change, Events, Exchange, Film, FilmArray, FilmFinding, FilmMoment, Frame, History,
    Pace, RegisterChange, Status, User, Values,
};
use finding_times::Sighting;
use frames::Reel;
use observer::Camera;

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

/// Runs as [`crate::run`] does with all checks, and films one block.
pub fn record(
    program: &Program,
    entry: Entry,
    settings: &Settings,
    monitor: &Monitor,
    output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    shot: &Shot,
) -> (Outcome, Result<Film, NoFilm>) {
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
    let first_pass = run(&mut (), output);
    let stamps = first_pass.stamps.into_iter();
    let sightings = stamps.map(|stamp| Sighting::new(stamp?)).collect();
    let (mut outcome, mut interruption) = (first_pass.outcome, None);
    let film = make_film(program, &outcome, sightings, shot, |mut camera| {
        let again = run(&mut camera, &mut |_| ControlFlow::Continue(())).outcome;
        if let Ending::Cancelled(_) = again.ending {
            interruption = Some(again.ending);
            return Err(NoFilm::Cancelled);
        }
        Ok(camera)
    });
    outcome.ending = interruption.unwrap_or(outcome.ending);
    (outcome, film)
}

/// `sightings` has an item for each diagnostic of the outcome.
fn make_film(
    program: &Program,
    outcome: &Outcome,
    sightings: Vec<Option<Sighting>>,
    shot: &Shot,
    mut run_again: impl FnMut(Camera) -> Result<Camera, NoFilm>,
) -> Result<Film, NoFilm> {
    let (launch, block) = choose(outcome, &sightings, shot)?;
    let record = &outcome.launches[launch as usize];
    let camera = Camera::new(program, (launch, block), shot.pace, sightings);
    let rehearsal = run_again(camera)?;
    let steps = rehearsal.stepper.finished;
    if steps == 0 {
        return Err(NoFilm::NeverRan { launch, block });
    }
    let threads = record.grid.threads.iter().product::<u32>() as usize;
    let windows = arrays::windows(rehearsal.extents);
    let cells: usize = windows
        .iter()
        .map(|window| window.array.initial.len())
        .sum();
    let frames = shot.frames.unwrap_or_else(|| usual_frames(threads, cells));
    let faults = rehearsal
        .sightings
        .iter()
        .flatten()
        .flat_map(Sighting::steps);
    let reel = Reel::new(sample(steps, frames, faults), windows, threads);
    let mut camera = Camera::new(program, (launch, block), shot.pace, rehearsal.sightings);
    camera.reel = Some(reel);
    let take = run_again(camera)?;
    let reel = take.reel.expect("the take was given a reel");

    let mut film = Film {
        kernel: record.kernel,
        grid: record.grid,
        launch,
        launches: outcome.launches.len() as u64,
        block,
        pace: shot.pace,
        steps,
        frames: reel.frames,
        arrays: Vec::new(),
        registers: reel.registers.names,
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
    Ok(film)
}

/// The launch and the block.
fn choose(
    outcome: &Outcome,
    sightings: &[Option<Sighting>],
    shot: &Shot,
) -> Result<(u64, u32), NoFilm> {
    if let Ending::Cancelled(_) = outcome.ending {
        return Err(NoFilm::Cancelled);
    }
    let first_finding = (outcome.diagnostics.iter().zip(sightings))
        .filter_map(|(diagnostic, sighting)| Some((diagnostic, sighting.as_ref()?)))
        .filter(|(_, at)| shot.launch.is_none_or(|launch| launch == at.launch))
        .min_by_key(|(diagnostic, at)| (!diagnostic.is_error(), at.stamp.instant.time))
        .map(|(_, at)| at);
    let busiest = (outcome.launches.iter().enumerate().rev())
        .max_by_key(|(_, record)| record.instructions)
        .map_or(0, |(launch, _)| launch as u64);
    let launch = (shot.launch.or(first_finding.map(|at| at.launch))).unwrap_or(busiest);
    let block = (shot
        .block
        .or(first_finding.map(|at| at.stamp.instant.block)))
    .unwrap_or(0);
    let launches = outcome.launches.len() as u64;
    if launch >= launches {
        return Err(NoFilm::NoSuchLaunch { launches });
    }
    let blocks = outcome.launches[launch as usize]
        .grid
        .blocks
        .iter()
        .product();
    if block >= blocks {
        return Err(NoFilm::NoSuchBlock { launch, blocks });
    }
    Ok((launch, block))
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
    for array in film.arrays.iter().filter(|array| array.is_cut()) {
        let ranges: Vec<String> = (array.origin.iter().zip(&array.shape))
            .map(|(start, size)| format!("{start}:{}", start + size))
            .collect();
        notes.push(format!(
            "Only {}[{}] is shown, of shape {}.",
            array.name,
            ranges.join(", "),
            naming::shape(&array.full_shape)
        ));
    }
    if !is_finished {
        notes.push("The run stopped before this block finished.".to_owned());
    }
    notes
}
