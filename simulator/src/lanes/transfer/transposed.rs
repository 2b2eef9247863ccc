//! Tiles whose *columns* are consecutive in memory, as with `a[x, y]`.
//!
//! They move in squares. Each is read as vectors along one side, and written as vectors along the other.

use super::{Elements, Moved};
use crate::lanes::{Cpu, Geometry, Summary};
use crate::memory::{Buffer, SyncCell};

/// Every lane of a block.
pub(super) struct Tile<'a> {
    buffer: &'a Buffer,
    /// The element of lane 0.
    first: i32,
    column_step: i32,
    plane_step: i32,
    sizes: [i32; 3],
}

/// Calls a method with the tile's width, and the lanes that fill a vector, as constants.
macro_rules! with_sizes {
    ($tile:ident.$method:ident::<$lane:ty>($($argument:expr),+)) => {
        match ($tile.sizes[0], size_of::<$lane>()) {
            (8, 4) => $tile.$method::<$lane, 8, 8>($($argument),+),
            (16, 4) => $tile.$method::<$lane, 16, 8>($($argument),+),
            (32, 4) => $tile.$method::<$lane, 32, 8>($($argument),+),
            (8, _) => $tile.$method::<$lane, 8, 4>($($argument),+),
            (16, _) => $tile.$method::<$lane, 16, 4>($($argument),+),
            (32, _) => $tile.$method::<$lane, 32, 4>($($argument),+),
            _ => false,
        }
    };
}

impl<'a> Tile<'a> {
    /// `None` unless the columns are consecutive, and do not overlap.
    #[inline(always)]
    pub fn of(index: &Summary, elements: &Elements<'a>, geometry: &Geometry) -> Option<Self> {
        let [column_step, row_step, plane_step] = index.steps;
        (row_step == 1 && column_step >= geometry.sizes[1]).then_some(Self {
            buffer: elements.buffer,
            first: elements.origin.wrapping_add(index.start()),
            column_step,
            plane_step,
            sizes: geometry.sizes,
        })
    }

    /// False if the block is not made of squares, or some lane passes a margin.
    #[inline(never)]
    pub fn load<T: Moved>(&self, output: &mut [T], cpu: Cpu) -> bool {
        cpu.run(
            #[inline(always)]
            |cpu| with_sizes!(self.load_squares::<T>(output, cpu)),
        )
    }

    /// Likewise. Some lanes may have been stored by then.
    #[inline(never)]
    pub fn store<T: Moved>(&self, values: &[T], cpu: Cpu) -> bool {
        cpu.run(
            #[inline(always)]
            |cpu| with_sizes!(self.store_squares::<T>(values, cpu)),
        )
    }

    #[inline(always)]
    fn load_squares<T: Moved, const WIDTH: usize, const SIDE: usize>(
        &self,
        output: &mut [T],
        cpu: Cpu,
    ) -> bool {
        let bands = output.as_chunks_mut::<WIDTH>().0.as_chunks_mut::<SIDE>().0;
        self.for_each_square::<T, WIDTH, SIDE>(
            cpu,
            #[inline(always)]
            |band, square, columns| {
                let mut values = [[T::zeroed(); SIDE]; SIDE];
                for column in 0..SIDE {
                    SyncCell::get_all(columns[column], &mut values[column], cpu);
                }
                let (rows, values) = (&mut bands[band], cpu.transpose(values));
                for row in 0..SIDE {
                    rows[row].as_chunks_mut().0[square] = values[row];
                }
            },
        )
    }

    #[inline(always)]
    fn store_squares<T: Moved, const WIDTH: usize, const SIDE: usize>(
        &self,
        values: &[T],
        cpu: Cpu,
    ) -> bool {
        let bands = values.as_chunks::<WIDTH>().0.as_chunks::<SIDE>().0;
        self.for_each_square::<T, WIDTH, SIDE>(
            cpu,
            #[inline(always)]
            |band, square, columns| {
                let (rows, mut values) = (&bands[band], [[T::zeroed(); SIDE]; SIDE]);
                for row in 0..SIDE {
                    values[row] = rows[row].as_chunks().0[square];
                }
                let values = cpu.transpose(values);
                for column in 0..SIDE {
                    SyncCell::set_all(columns[column], &values[column], cpu);
                }
            },
        )
    }

    /// A band is `SIDE` rows of the block. Gives each square's band, its place in the band, and its
    /// columns in memory. It goes down first, since the cache may have room for only a few columns.
    #[inline(always)]
    fn for_each_square<T: Moved, const WIDTH: usize, const SIDE: usize>(
        &self,
        cpu: Cpu,
        mut visit: impl FnMut(usize, usize, [&[SyncCell<T>]; SIDE]),
    ) -> bool {
        let [_, height, depth] = self.sizes.map(|size| size as usize);
        if !height.is_multiple_of(SIDE) {
            return false;
        }
        let (cells, bands) = (self.buffer.with_margins(cpu), height / SIDE);
        for plane in 0..depth {
            let first = (self.first).wrapping_add(self.plane_step.wrapping_mul(plane as i32));
            let Some(runs) = cells.runs(first, self.column_step, WIDTH, height) else {
                return false;
            };
            for square in 0..WIDTH / SIDE {
                for band in 0..bands {
                    let mut columns = [&[][..]; SIDE];
                    for (column, cells) in columns.iter_mut().enumerate() {
                        *cells = &runs.run(square * SIDE + column).as_chunks::<SIDE>().0[band][..];
                    }
                    visit(plane * bands + band, square, columns);
                }
            }
        }
        true
    }
}
