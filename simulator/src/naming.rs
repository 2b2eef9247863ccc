//! What messages call threads, blocks and shapes: by the numbers that the kernel itself sees.

use std::fmt::Display;

use crate::Grid;
use crate::lanes::Mask;

/// How many ranges of threads a message spells out.
const RANGES_SHOWN: usize = 4;

/// `thread 3`, or `thread (3, 1) of block (0, 2)`.
pub(crate) fn thread(grid: Grid, block: u32, lane: usize) -> String {
    format!(
        "thread {}{}",
        position(lane as u32, grid.threads),
        of_block(grid, block)
    )
}

/// `threads 0, 2 and 6 to 7 of block 1`.
pub(crate) fn threads(grid: Grid, block: u32, mask: &Mask) -> String {
    if mask.count() == 1 {
        return thread(grid, block, mask.extent().start);
    }
    let mut ranges: Vec<(usize, usize)> = Vec::new();
    for lane in mask.lanes() {
        match ranges.last_mut() {
            Some((_, last)) if *last + 1 == lane => *last = lane,
            _ => ranges.push((lane, lane)),
        }
    }
    let name = |lane: usize| position(lane as u32, grid.threads);
    let spell = |&(first, last): &(usize, usize)| {
        if first == last {
            name(first)
        } else {
            format!("{} to {}", name(first), name(last))
        }
    };
    let mut parts: Vec<String> = ranges.iter().take(RANGES_SHOWN).map(spell).collect();
    let more: usize = ranges
        .iter()
        .skip(RANGES_SHOWN)
        .map(|(first, last)| last - first + 1)
        .sum();
    parts.extend((more > 0).then(|| format!("{more} more")));
    let last = parts.pop().unwrap_or_default();
    let rest = if parts.is_empty() {
        String::new()
    } else {
        format!("{} and ", parts.join(", "))
    };
    format!("threads {rest}{last}{}", of_block(grid, block))
}

/// Says nothing if there is only one block.
fn of_block(grid: Grid, block: u32) -> String {
    if grid.blocks == [1; 3] {
        String::new()
    } else {
        format!(" of block {}", position(block, grid.blocks))
    }
}

/// `5`, `(5, 0)` or `(5, 0, 1)`: as many axes as the launch uses.
fn position(index: u32, sizes: [u32; 3]) -> String {
    let coordinates = coordinates(index, sizes);
    match sizes.iter().rposition(|&size| size > 1) {
        None | Some(0) => index.to_string(),
        Some(last) => format!("({})", list(&coordinates[..=last])),
    }
}

/// Splits an index that counts along x, then y, then z.
#[inline]
pub(crate) fn coordinates(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    if index < width {
        return [index, 0, 0];
    }
    [
        index % width,
        index / width % height,
        index / width / height,
    ]
}

pub(crate) fn list(values: &[impl Display]) -> String {
    values
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

/// As Python prints a tuple.
pub(crate) fn shape(sizes: &[impl Display]) -> String {
    format!(
        "({}{})",
        list(sizes),
        if sizes.len() == 1 { "," } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_are_named_on_the_axes_of_the_launch() {
        let flat = Grid {
            blocks: [2, 1, 1],
            threads: [16, 1, 1],
        };
        let some = |keep: fn(usize) -> bool| threads(flat, 1, &Mask::all(16).filter(keep));
        assert_eq!(
            some(|lane| lane == 2 || (6..8).contains(&lane)),
            "threads 2 and 6 to 7 of block 1"
        );
        assert_eq!(
            some(|lane| lane % 2 == 0),
            "threads 0, 2, 4, 6 and 4 more of block 1"
        );
        let square = Grid {
            blocks: [1; 3],
            threads: [4, 4, 1],
        };
        assert_eq!(thread(square, 0, 6), "thread (2, 1)");
    }
}
