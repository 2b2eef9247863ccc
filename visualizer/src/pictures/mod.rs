//! Draws a block or a whole run as pixels: a GIF with a slide for each frame, or a PNG in which time
//! runs to the right.
//!
//! Either recording becomes the views of `array`. A `layout` places them on a slide and a `strip` in
//! a still picture, as `bars` or a `heatmap`. What is drawn for each thread or each step has three
//! columns: names on the left, data in the middle, scales on the right.

mod array;
mod bars;
mod canvas;
mod captions;
mod encode;
mod exchange;
mod heatmap;
mod layout;
mod memory;
mod palette;
mod scale;
mod slides;
mod strip;
mod threads;
mod timeline;
mod whole_run;

use tgc_simulator::{Film, FilmMoment};

use canvas::{Rect, rect};

pub use slides::gif;
pub use timeline::png;
pub use whole_run::{run_gif, run_png};

const WIDTH: usize = 1280;
/// Of a GIF.
const HEIGHT: usize = 720;
const MEMORY_TOP: usize = 88;
const MARGIN: usize = 16;
const PLOT_LEFT: usize = 136;
/// A pixel for each thread of the largest block.
const PLOT_WIDTH: usize = 1024;

/// When each part of each finding happened.
fn moments(film: &Film) -> impl Iterator<Item = &FilmMoment> {
    film.findings.iter().flat_map(|finding| &finding.moments)
}

/// At most so many of some frames: the first, the last, and others evenly between.
fn evenly(frames: &[usize], most: usize) -> Vec<usize> {
    let count = frames.len().min(most);
    let place = |at: usize| (at * (frames.len() - 1)).div_ceil((count - 1).max(1));
    (0..count).map(|at| frames[place(at)]).collect()
}

/// A band from margin to margin.
fn across(y: usize, height: usize) -> Rect {
    rect(MARGIN, y, WIDTH - 2 * MARGIN, height)
}

/// The middle column of a band.
fn plot(y: usize, height: usize) -> Rect {
    rect(PLOT_LEFT, y, PLOT_WIDTH, height)
}

fn left_of(plot: Rect) -> Rect {
    rect(4, plot.y, plot.x - 12, plot.height)
}

fn right_of(plot: Rect) -> Rect {
    rect(
        plot.right() + 8,
        plot.y,
        WIDTH - plot.right() - 12,
        plot.height,
    )
}
