//! What is the shortest true name for some threads of a block?

use tgc_assembler::Position;
use tgc_diagnostics::count;
use tgc_diagnostics::naming::coordinates;
use tgc_simulator::{Grid, Scene};

/// Fewer threads than this are simply listed.
const SHORTEST_PATTERN: usize = 5;

/// `all 8 threads`, or `threads 0 to 3`. They are given in rising order.
pub(crate) fn name_threads(scene: &Scene, threads: &[u16]) -> String {
    let block = scene.grid.threads;
    let all = block.iter().product::<u32>() as usize;
    let pattern = match (threads.len(), block) {
        (0, _) => return "no thread".to_owned(),
        (1, _) => None,
        (length, _) if length == all => return format!("all {}", count(all, "thread")),
        (_, [_, 1, 1]) => stride(threads),
        _ => rectangle(threads, block),
    };
    // The block is named once, in the origin.
    let alone = Grid {
        blocks: [1; 3],
        threads: block,
    };
    pattern.unwrap_or_else(|| alone.name_threads(0, threads.iter().map(|&it| it.into())))
}

/// `threads 0, 2, …, 30`
fn stride(threads: &[u16]) -> Option<String> {
    let &[first, second, .., last] = threads else {
        return None;
    };
    let step = second - first;
    let is_even = threads.windows(2).all(|pair| pair[1] - pair[0] == step);
    (step > 1 && threads.len() >= SHORTEST_PATTERN && is_even)
        .then(|| format!("threads {first}, {second}, …, {last}"))
}

/// `the threads with x < 2 and y = 3`
fn rectangle(threads: &[u16], block: [u32; 3]) -> Option<String> {
    let corner = |thread: &u16| coordinates((*thread).into(), block);
    let (low, high) = (corner(threads.first()?), corner(threads.last()?));
    let is_inside = |at: [u32; 3]| (0..3).all(|axis| (low[axis]..=high[axis]).contains(&at[axis]));
    let size = || {
        (0..3)
            .map(|axis| (high[axis] - low[axis] + 1) as usize)
            .product::<usize>()
    };
    if !threads.iter().map(corner).all(is_inside) || size() != threads.len() {
        return None;
    }
    let bounds = |axis: usize| {
        let (name, low, high) = (Position::AXES[axis], low[axis], high[axis]);
        match (low == 0, high + 1 == block[axis]) {
            (true, true) => None,
            _ if low == high => Some(format!("{name} = {low}")),
            (true, false) => Some(format!("{name} < {}", high + 1)),
            (false, true) => Some(format!("{name} ≥ {low}")),
            (false, false) => Some(format!("{low} ≤ {name} ≤ {high}")),
        }
    };
    let bounds: Vec<String> = (0..3).filter_map(bounds).collect();
    Some(format!("the threads with {}", bounds.join(" and ")))
}
