//! Draws a recorded run: as a web page to explore, a GIF to play, or a PNG of the whole run.

mod html;
mod pictures;
mod timing;

use tgc_assembler::Program;
use tgc_simulator::hardware::Description;
use tgc_simulator::{Film, Frame, Status};

pub use html::html;
pub use pictures::{gif, png};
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
        let kernel = self.film.kernel.map(|id| self.program.function(id));
        kernel.map_or(self.title, |kernel| kernel.source_name())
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

/// How arrays are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Bars,
    Heatmap,
}
