//! Draws a film as pixels: a GIF with a slide for each frame, and a PNG with time as an axis.
//!
//! Both have the same columns: names on the left, data in the middle, scales on the right.

mod canvas;
mod captions;
mod encode;
mod exchange;
mod memory;
mod palette;
mod scale;
mod slides;
mod threads;
mod timeline;

use tgc_simulator::{Film, FilmMoment};

use canvas::{Rect, rect};

pub use slides::gif;
pub use timeline::png;

const WIDTH: usize = 1280;
const MARGIN: usize = 16;
const PLOT_LEFT: usize = 136;
/// A pixel for each thread of the largest block.
const PLOT_WIDTH: usize = 1024;

/// When each part of each finding happened.
fn moments(film: &Film) -> impl Iterator<Item = &FilmMoment> {
    film.findings.iter().flat_map(|finding| &finding.moments)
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
