//! How do the global arrays change over a whole run, block by block and launch by launch?
//!
//! A first pass takes a `Census` of the launches. Knowing those, the `Recorder` spreads a fixed number
//! of frames and of updates over the run. It follows a bounded number of `cells` of each of the
//! `arrays`, so its memory does not grow with the run.

mod arrays;
mod cells;
mod data;
mod recorder;

pub use data::{
    Author, CellContent, CellUpdate, Overview, OverviewArray, OverviewFrame, OverviewLaunch,
};
pub(crate) use recorder::Recorder;

use crate::engine::Launch;
use crate::run::{LAUNCHES_KEPT, Order, Tool};

const MOST_LAUNCHES: u64 = 200;

/// Counts the turns that blocks take in each launch. With grid barriers, a block takes several.
#[derive(Default)]
pub(crate) struct Census {
    turns: Vec<u64>,
    launches: u64,
}

impl Census {
    /// Whether a launch is one of those, evenly spread, that the overview has if it finds room.
    pub fn is_in_sample(&self, launch: u64) -> bool {
        launch == 0 || ends_stretch(launch + 1, self.launches, MOST_LAUNCHES)
    }
}

impl Tool for Census {
    fn launch_starts(&mut self, order: &Order, _: &Launch) {
        let Some(number) = order.number else { return };
        self.launches = number + 1;
        if self.turns.len() < LAUNCHES_KEPT {
            self.turns.push(0);
        }
    }

    fn turn_starts(&mut self, _: u32) {
        if let Some(turns) = self.turns.get_mut(self.launches as usize - 1) {
            *turns += 1;
        }
    }
}

/// Whether the first `done` of `count` things fill more of so many equal stretches than one fewer did.
fn ends_stretch(done: u64, count: u64, stretches: u64) -> bool {
    let filled = |done: u64| u128::from(done) * u128::from(stretches) / u128::from(count.max(1));
    done > 0 && filled(done) > filled(done - 1)
}
