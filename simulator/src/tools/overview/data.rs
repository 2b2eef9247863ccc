//! What the recording of a whole run holds: plain data about its launches and their global arrays.

use std::ops::Range;

use tgc_assembler::{Dtype, Element, FunctionId, Number};

use crate::Grid;

/// Every cell starts unwritten. Applying the frames' updates in order gives each later state.
#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// In the order in which kernels were first given them.
    pub arrays: Vec<OverviewArray>,
    /// In order. A long run has only some of its launches here.
    pub launches: Vec<OverviewLaunch>,
    /// How many the run made.
    pub launch_count: u64,
    pub frames: Vec<OverviewFrame>,
    /// Sentences for the viewer about what is left out.
    pub notes: Vec<String>,
}

/// A global array, or evenly spaced elements of one that is too large to show.
#[derive(Clone, Debug, PartialEq)]
pub struct OverviewArray {
    /// That of the host's variable, or else of the first parameter that it was passed for.
    pub name: String,
    /// How to read a cell's bits, and the type in the source of what that gives.
    pub element: Element,
    pub dtype: Dtype,
    pub full_shape: Vec<u64>,
    /// On each axis, cell `i` is element `i * steps[axis]`.
    pub steps: Vec<u64>,
    /// In cells, which are numbered row by row.
    pub shape: Vec<u64>,
    /// The frame that first shows it. Nothing is known of it before.
    pub first_frame: usize,
    /// The least and the greatest finite value of the whole run. Arrays that change places share them.
    pub range: Option<(f64, f64)>,
}

impl OverviewArray {
    pub fn cells(&self) -> usize {
        self.shape.iter().product::<u64>() as usize
    }

    pub fn is_scaled_down(&self) -> bool {
        self.shape != self.full_shape
    }

    /// The element that a cell shows, on each axis.
    pub fn index(&self, cell: u32) -> Vec<u64> {
        let (mut index, mut rest) = (self.steps.clone(), u64::from(cell));
        for (position, &size) in index.iter_mut().zip(&self.shape).rev() {
            *position *= rest % size;
            rest /= size;
        }
        index
    }

    /// The number that a cell's bits stand for.
    pub fn value(&self, bits: u64) -> f64 {
        match self.dtype {
            Dtype::Uint32 => f64::from(bits as u32),
            Dtype::Uint64 => bits as f64,
            _ => Number::from_bits(self.element, bits).as_f64(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct OverviewLaunch {
    /// Among all launches of the run, from 0.
    pub number: u64,
    /// `None` for a bare program.
    pub kernel: Option<FunctionId>,
    pub grid: Grid,
    /// Each array parameter, with an index into [`Overview::arrays`].
    pub arguments: Vec<(String, usize)>,
    /// At least two. The first is the state before any block, and the last that after all.
    pub frames: Range<usize>,
}

/// The turns of some blocks, and the state just after them.
#[derive(Clone, Debug, PartialEq)]
pub struct OverviewFrame {
    /// An index into [`Overview::launches`].
    pub launch: usize,
    /// Those that ran since the previous frame. Earlier ones have had their turn, and later ones have not.
    pub blocks: Range<u32>,
    /// How many grid barriers have opened in this launch. After each, the blocks have new turns.
    pub grid_barriers: u64,
    /// Since the previous frame. A launch's first frame has what the host and skipped launches did.
    pub updates: Vec<CellUpdate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellUpdate {
    /// An index into [`Overview::arrays`].
    pub array: u16,
    pub cell: u32,
    pub content: CellContent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellContent {
    /// 0 if it is unwritten.
    pub bits: u64,
    pub author: Author,
}

/// Who last wrote a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Author {
    /// It is unwritten.
    #[default]
    Nobody,
    /// Or whoever else made the run's input.
    Host,
    /// `launch` counts all launches of the run.
    Block { launch: u64, block: u32 },
}
