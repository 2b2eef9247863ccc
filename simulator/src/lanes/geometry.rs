//! How a block's threads are numbered: x first, then y, then z.

use super::{Summary, WARP};

/// Axes of size 1 are left out here, so that a column of threads is as fast as a row.
#[derive(Clone, Debug)]
pub(crate) struct Geometry {
    /// The size on x, y and z.
    pub threads: [u32; 3],
    pub lanes: usize,
    /// The sizes that are not 1, then ones.
    pub sizes: [i32; 3],
    /// Each lane's place along each of `sizes`.
    pub coordinates: [Vec<[i32; WARP]>; 3],
    /// `threadIdx` on x, y and z.
    pub thread_indices: [Summary; 3],
    /// The number of each lane.
    pub lane_numbers: Summary,
}

impl Default for Geometry {
    fn default() -> Self {
        Self::new([1; 3])
    }
}

impl Geometry {
    pub fn new(threads: [u32; 3]) -> Self {
        let mut sizes = threads.map(|size| size as i32);
        sizes.sort_by_key(|&size| size == 1);
        let lanes = sizes.iter().product::<i32>() as usize;
        let strides = [1, sizes[0], sizes[0] * sizes[1]];
        let coordinates = std::array::from_fn(|axis| {
            let coordinate = |lane: usize| lane as i32 / strides[axis] % sizes[axis];
            (0..lanes.div_ceil(WARP))
                .map(|warp| std::array::from_fn(|lane| coordinate(warp * WARP + lane)))
                .collect()
        });
        let mut geometry = Self {
            threads,
            lanes,
            sizes,
            coordinates,
            thread_indices: [Summary::integer(0); 3],
            lane_numbers: Summary::integer(0),
        };
        geometry.thread_indices = std::array::from_fn(|axis| geometry.thread_index(axis));
        let steps =
            std::array::from_fn(|axis| i64::from(strides[axis] * i32::from(sizes[axis] > 1)));
        geometry.lane_numbers = Summary::affine(0, steps, &geometry).expect("a lane's number fits");
        geometry
    }

    pub fn warps(&self) -> usize {
        self.coordinates[0].len()
    }

    fn thread_index(&self, axis: usize) -> Summary {
        let mut steps = [0; 3];
        if self.threads[axis] > 1 {
            steps[self.threads[..axis]
                .iter()
                .filter(|&&size| size > 1)
                .count()] = 1;
        }
        Summary::affine(0, steps, self).expect("a thread index fits")
    }

    /// The difference from each lane to the next, if affine `steps` make it the same for all.
    #[inline(always)]
    pub fn linear_step(&self, [x, y, z]: [i32; 3]) -> Option<i32> {
        let [width, height, depth] = self.sizes;
        let continues = |size: i32, step: i32, lanes: i32| {
            size == 1 || i64::from(step) == i64::from(x) * i64::from(lanes)
        };
        (continues(height, y, width) && continues(depth, z, width * height)).then_some(x)
    }
}
