//! Draws a recorded run: as a web page to explore, a GIF to play, or a PNG with all of it in one picture.

mod html;
mod pictures;
mod timing;

use std::collections::BTreeMap;

use tgc_assembler::{FunctionId, Program};
use tgc_simulator::hardware::Description;
use tgc_simulator::{Film, Footage, Frame, Status};

pub use html::html;
#[doc(hidden)]
pub use html::{frames_that_fit, run_html};
pub use pictures::{gif, png};
#[doc(hidden)]
pub use pictures::{run_gif, run_png};
pub use timing::Timing;

/// What is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Show<'a> {
    /// Such as the name of the program's file.
    pub title: &'a str,
    /// With the findings of the run and of analysis.
    pub film: &'a Film,
    /// The program that was recorded, with its sources.
    pub program: &'a Program,
    /// Its warp size groups the threads.
    pub machine: &'a Description,
    /// The launch on that machine. Only the page shows it.
    pub timing: Option<&'a Timing>,
    /// `None` chooses for each array.
    pub style: Option<Style>,
}

impl Show<'_> {
    /// That of the kernel, or else the title.
    fn name(&self) -> &str {
        kernel_name(self.program, self.film.kernel, self.title)
    }

    /// Whether a thread waits at a warp operation, and not at a barrier.
    fn waits_for_warp(&self, frame: &Frame, thread: usize) -> bool {
        let instruction = || self.program.code.get(frame.counters[thread] as usize);
        frame.statuses[thread] == Status::Waiting
            && instruction().is_some_and(|it| it.collective().is_some())
    }

    fn blocks(&self) -> u64 {
        self.film.grid.blocks.map(u64::from).iter().product()
    }
}

/// What is drawn of a whole run. The fields with no comment are those of a [`Show`].
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct RunShow<'a> {
    pub title: &'a str,
    /// The films have the findings of the run and of analysis.
    pub footage: &'a Footage,
    pub program: &'a Program,
    pub machine: &'a Description,
    /// By the number of the launch.
    pub timings: &'a BTreeMap<u64, Timing>,
    pub style: Option<Style>,
    /// Whether a page opens on the overview, and not on the chosen block.
    pub opens_on_overview: bool,
}

impl<'a> RunShow<'a> {
    /// That of the block that was asked for.
    pub fn chosen(&self) -> Show<'a> {
        let film = &self.footage.films[0];
        Show {
            title: self.title,
            film,
            program: self.program,
            machine: self.machine,
            timing: self.timings.get(&film.launch),
            style: self.style,
        }
    }
}

/// A bare program has no kernel, and goes by its title.
fn kernel_name<'a>(program: &'a Program, kernel: Option<FunctionId>, title: &'a str) -> &'a str {
    kernel.map_or(title, |kernel| program.function(kernel).source_name())
}

/// How arrays are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Bars,
    Heatmap,
}
