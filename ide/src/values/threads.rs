//! What is the shortest true name for some threads of a block?

use itertools::Itertools;
use tgc_assembler::Position;
use tgc_diagnostics::count;
use tgc_diagnostics::naming::{self, coordinates};
use tgc_simulator::{Grid, Scene};

/// Fewer threads than this are simply listed.
const SHORTEST_PATTERN: usize = 5;
/// Threads that fill more boxes than this are counted.
const MOST_BOXES: usize = 3;

/// `all 8 threads`, or `threads 0 to 3`. They are given in rising order.
pub(crate) fn name_threads(scene: &Scene, threads: &[u16]) -> String {
    let block = scene.grid.threads;
    let all = block.iter().product::<u32>() as usize;
    let pattern = match (threads.len(), block) {
        (0, _) => return "no thread".to_owned(),
        (1, _) => None,
        (length, _) if length == all => return format!("all {}", count(all, "thread")),
        (_, [_, 1, 1]) => stride(threads),
        _ => Some(on_axes(threads, block)),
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

/// The lowest and the highest coordinate on each axis.
type Bounds = [(u32, u32); 3];

/// `the threads with x < 2 and y = 3`. A range such as `(3, 0) to (1, 2)` would read as a rectangle.
fn on_axes(threads: &[u16], block: [u32; 3]) -> String {
    let alone = |&thread: &u16| coordinates(thread.into(), block).map(|at| (at, at));
    let boxes = (0..3).fold(threads.iter().map(alone).collect(), join_along);
    let axes = block.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
    let place = |&thread: &u16| naming::shape(&coordinates(thread.into(), block)[..axes]);
    let either = |bounds: &Bounds| match conditions(bounds, block) {
        several if boxes.len() > 1 && several.len() > 1 => format!("({})", several.join(" and ")),
        all => all.join(" and "),
    };
    match threads {
        [first @ .., last] if boxes.len() > 1 && threads.len() < SHORTEST_PATTERN => {
            let first = first.iter().map(place).join(", ");
            format!("threads {first} and {}", place(last))
        }
        [first, second, ..] if boxes.len() > MOST_BOXES => {
            let more = threads.len() - 2;
            format!(
                "threads {}, {} and {more} more",
                place(first),
                place(second)
            )
        }
        _ => format!("the threads with {}", boxes.iter().map(either).join(" or ")),
    }
}

/// Makes one box of any two that touch on this axis and agree on the others.
fn join_along(boxes: Vec<Bounds>, axis: usize) -> Vec<Bounds> {
    let mut joined: Vec<Bounds> = Vec::new();
    for next in boxes {
        let touches = |known: &&mut Bounds| {
            known[axis].1 + 1 == next[axis].0
                && (0..3).all(|it| it == axis || known[it] == next[it])
        };
        match joined.iter_mut().rfind(touches) {
            Some(known) => known[axis].1 = next[axis].1,
            None => joined.push(next),
        }
    }
    joined
}

fn conditions(bounds: &Bounds, block: [u32; 3]) -> Vec<String> {
    let condition = |axis: usize| {
        let (name, (low, high)) = (Position::AXES[axis], bounds[axis]);
        match (low == 0, high + 1 == block[axis]) {
            (true, true) => None,
            _ if low == high => Some(format!("{name} = {low}")),
            (true, false) => Some(format!("{name} < {}", high + 1)),
            (false, true) => Some(format!("{name} ≥ {low}")),
            (false, false) => Some(format!("{low} ≤ {name} ≤ {high}")),
        }
    };
    (0..3).filter_map(condition).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rectangle_reads_as_one() {
        let some = |keep: fn(u16, u16) -> bool| {
            let threads = (0..16).filter(|it| keep(it % 4, it / 4)).collect_vec();
            on_axes(&threads, [4, 4, 1])
        };
        assert_eq!(
            some(|x, y| x < 3 && y > 1),
            "the threads with x < 3 and y ≥ 2"
        );
        assert_eq!(
            some(|x, y| 4 * y + x < 10),
            "the threads with y < 2 or (x < 2 and y = 2)"
        );
        assert_eq!(some(|x, _| x % 2 == 0), "the threads with x = 0 or x = 2");
        assert_eq!(
            some(|x, y| (3..5).contains(&(4 * y + x))),
            "threads (3, 0) and (0, 1)"
        );
        assert_eq!(some(|x, y| x <= y), "threads (0, 0), (0, 1) and 8 more");
    }
}
