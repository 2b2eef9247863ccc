//! The values of a block with several axes, drawn in the block's own shape.
//!
//! ```text
//! i    x=0  x=1  x=2
//! y=0    0    1    2
//! y=1    3    4    ·
//! ```

use itertools::Itertools;

use super::table::{MORE, Row, aligned, columns_that_fit, cut_to_width, shown};
use super::{Round, Series, Track, name_round};

/// A block of up to this many threads is shown whole.
const MOST_THREADS: usize = 64;
/// Of a larger block, this many rows are shown.
const MOST_ROWS: usize = 8;
/// If every round would take more rows than this, only the first and the last are shown.
const MOST_ROWS_IN_ALL: usize = 48;

/// The size of a block that has more than the x axis.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    width: usize,
    height: usize,
    depth: usize,
}

impl Shape {
    pub fn of(threads: [u32; 3]) -> Option<Self> {
        let [width, height, depth] = threads.map(|size| size as usize);
        (height * depth > 1).then_some(Self {
            width,
            height,
            depth,
        })
    }

    pub fn is_shown_whole(self) -> bool {
        self.width * self.rows() <= MOST_THREADS
    }

    /// A grid for each track of each round.
    pub fn grids(self, series: &Series) -> String {
        let mut rounds: Vec<&Round> = series.rounds.iter().collect();
        let rows = series.tracks().count() * self.rows().min(MOST_ROWS);
        if rows > MOST_ROWS_IN_ALL && rounds.len() > 2 {
            rounds.drain(1..rounds.len() - 1);
        }
        let draw = |round: &&Round| {
            let grids = round.tracks.iter().map(|it| self.grid(it)).join("\n\n");
            match series.rounds.len() {
                1 => grids,
                _ => format!("{}\n{grids}", name_round(series.noun, round.number)),
            }
        };
        rounds.iter().map(draw).join("\n\n")
    }

    fn rows(self) -> usize {
        self.height * self.depth
    }

    fn grid(self, track: &Track) -> String {
        if !self.is_shown_whole() {
            return self.corner(track);
        }
        let [rows, columns] = [self.rows(), self.width].map(|size| (0..size).collect_vec());
        let bands = columns.chunks(columns_that_fit(&self.table(track, &rows, &columns)));
        let band = |columns| aligned(&self.table(track, &rows, columns));
        bands.map(band).join("\n\n")
    }

    /// The first rows and columns in which any thread has a value.
    fn corner(self, track: &Track) -> String {
        let threads = || track.present().map(|(thread, _)| usize::from(thread));
        let rows = threads().map(|it| it / self.width).dedup().collect_vec();
        let columns = threads().map(|it| it % self.width);
        let columns = columns.sorted().dedup().collect_vec();
        let table = self.table(track, &rows[..rows.len().min(MOST_ROWS)], &columns);
        let mut table = cut_to_width(table, columns.len());
        table.extend((rows.len() > MOST_ROWS).then(|| Row(MORE.to_owned(), Vec::new())));
        aligned(&table)
    }

    fn table(self, track: &Track, rows: &[usize], columns: &[usize]) -> Vec<Row> {
        let headings = columns.iter().map(|x| format!("x={x}"));
        let row = |&row: &usize| {
            let (y, z) = (row % self.height, row / self.height);
            let label = match (self.height, self.depth) {
                (_, 1) => format!("y={y}"),
                (1, _) => format!("z={z}"),
                _ => format!("z={z} y={y}"),
            };
            let cell = |x: &usize| shown(track.cells[row * self.width + x].as_ref());
            Row(label, columns.iter().map(cell).collect())
        };
        let heading = Row(track.name.clone(), headings.collect());
        [heading].into_iter().chain(rows.iter().map(row)).collect()
    }
}
