//! The words of `uncovered-output`.

use tgc_diagnostics::{count, naming, with_commas};

use super::{AXES, Filled, Finished, Short};

impl Finished<'_> {
    /// The message and the help.
    pub(super) fn explain(
        &self,
        name: &str,
        filled: &Filled,
        shorts: &[Short],
        swapped: Option<Short>,
    ) -> (String, String) {
        let shape = &filled.array.shape;
        let ranges = filled.indices.iter();
        let ranges = Vec::from_iter(ranges.map(|it| format!("{}:{}", it.start, it.end)));
        let whole = match shape[..] {
            [length] => with_commas(length),
            _ => format!("shape {}", naming::shape(shape)),
        };
        let name = name
            .split('.')
            .next()
            .filter(|_| filled.array.field.is_some())
            .unwrap_or(name);
        let mut part = format!("`{name}[{}]` of {whole}", naming::list(&ranges));
        if filled.is_flat {
            part += &format!(", if `{name}` is cut into rows");
        }
        if let Some(short) = shorts.iter().find(|it| self.lacks(it.grid_axis)) {
            let axis = AXES[short.grid_axis];
            let sizes = |of: &str| {
                let axes = AXES[..=short.grid_axis].iter();
                Vec::from_iter(axes.map(|it| format!("{of}_{it}"))).join(", ")
            };
            return (
                format!("the launch has one thread along {axis}, so it wrote only {part}"),
                format!(
                    "the kernel asks for its position on {axis}; give the launch a size for each axis, as in `[({}), ({})]`",
                    sizes("blocks"),
                    sizes("threads")
                ),
            );
        }
        if let Some(short) = shorts.iter().find(|it| it.ignores_block) {
            let axis = AXES[short.grid_axis];
            let blocks = match self.grid.blocks.iter().filter(|&&it| it > 1).count() {
                1 => "every block".to_owned(),
                _ => format!("every block along {axis}"),
            };
            return (
                format!("{blocks} wrote the same elements, {part}"),
                format!(
                    "`threadIdx.{axis}` starts again in each block; index by `blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}`, which `grid` gives"
                ),
            );
        }
        let each = |short: &Short| {
            format!(
                "{} has {} for the {} of axis {}",
                AXES[short.grid_axis],
                count(self.extent(short.grid_axis) as usize, "thread"),
                count(shape[short.axis] as usize, "index"),
                short.axis
            )
        };
        if let Some(other) = swapped {
            let (first, second) = (each(&shorts[0]), each(&other));
            return (
                format!("the grid's axes look swapped: its threads wrote only {part}"),
                format!("{first}, and {second}; exchange the two in the launch, or in the index"),
            );
        }
        let enough = shorts.iter().map(|short| {
            let (size, threads) = (shape[short.axis], self.grid.threads[short.grid_axis]);
            let place = match shape.len() {
                1 => String::new(),
                _ => format!("on {}, ", AXES[short.grid_axis]),
            };
            format!(
                "{place}`({size} + {}) // {threads}` is {}, and the launch has {}",
                threads - 1,
                size.div_ceil(threads),
                self.grid.blocks[short.grid_axis]
            )
        });
        let threads: u64 = (0..AXES.len()).map(|axis| self.extent(axis)).product();
        let threads = count(threads as usize, "thread");
        (
            format!("{threads} wrote {part}, and the grid ends before the array does"),
            format!(
                "round the number of blocks up: {}",
                Vec::from_iter(enough).join("; ")
            ),
        )
    }
}
