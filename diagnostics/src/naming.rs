//! What messages call threads, blocks and shapes: by the numbers that the kernel itself sees.

use std::fmt::Display;

/// How many ranges of threads a message spells out.
const RANGES_SHOWN: usize = 4;

/// The size of a launch on the axes x, y and z. Its threads and blocks are counted along x first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
}

impl Grid {
    /// `thread 3`, or `thread (3, 1) of block (0, 2)`.
    pub fn name_thread(self, block: u32, thread: usize) -> String {
        format!(
            "thread {}{}",
            position(thread as u32, self.threads),
            self.of_block(block)
        )
    }

    /// `threads 0, 2 and 6 to 7 of block 1`, for threads in rising order.
    pub fn name_threads(self, block: u32, threads: impl IntoIterator<Item = usize>) -> String {
        name_ranges("thread", threads, self.threads) + &self.of_block(block)
    }

    /// ` of warp 1 of block 2`. It leaves out what there is only one of.
    pub(crate) fn of_warp(self, block: u32, warp: usize) -> String {
        match self.threads.iter().product::<u32>() {
            ..=u32::BITS => self.of_block(block),
            _ => format!(" of warp {warp}{}", self.of_block(block)),
        }
    }

    /// `block 1`, or `block (0, 2)`.
    pub fn name_block(self, block: u32) -> String {
        format!("block {}", position(block, self.blocks))
    }

    /// Says nothing if there is only one block.
    fn of_block(self, block: u32) -> String {
        if self.blocks == [1; 3] {
            String::new()
        } else {
            format!(" of {}", self.name_block(block))
        }
    }
}

/// `lanes 0, 2 and 16 to 31`, for a mask with a bit for each.
#[doc(hidden)]
pub fn name_lanes(mask: u32) -> String {
    if mask == 0 {
        return "no lane".to_owned();
    }
    let lanes = (0..u32::BITS as usize).filter(|lane| mask >> lane & 1 != 0);
    name_ranges("lane", lanes, [u32::BITS, 1, 1])
}

/// The noun, and then numbers in rising order, with each run as a range.
fn name_ranges(noun: &str, numbers: impl IntoIterator<Item = usize>, sizes: [u32; 3]) -> String {
    let name = |number: usize| position(number as u32, sizes);
    let mut ranges: Vec<(usize, usize)> = Vec::new();
    for number in numbers {
        match ranges.last_mut() {
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => ranges.push((number, number)),
        }
    }
    let ranges: Vec<_> = (ranges.into_iter())
        .flat_map(|run| rectangles(run, sizes))
        .collect();
    if let [(first, last)] = ranges[..]
        && first == last
    {
        return format!("{noun} {}", name(first));
    }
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
    format!("{noun}s {rest}{last}")
}

/// `(3, 0) to (1, 2)` would read as a rectangle, so a run is cut into ranges that are.
fn rectangles(
    (mut first, last): (usize, usize),
    [width, height, depth]: [u32; 3],
) -> Vec<(usize, usize)> {
    if (height, depth) == (1, 1) {
        return vec![(first, last)];
    }
    let (row, plane) = (width as usize, (width * height) as usize);
    let mut ranges = Vec::new();
    while first <= last {
        let left = last + 1 - first;
        // Whole planes, whole rows of one plane, or a part of one row.
        let (unit, room) = match (first % plane, first % row) {
            (0, _) if left >= plane => (plane, left),
            (at, 0) if left >= row => (row, plane - at),
            (_, at) => (1, row - at),
        };
        let length = left.min(room) / unit * unit;
        ranges.push((first, first + length - 1));
        first += length;
    }
    ranges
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
pub fn coordinates(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    if index < width {
        return [index, 0, 0];
    }
    [
        index % width,
        index / width % height,
        index / width / height,
    ]
}

/// `1, 2, 3`.
pub fn list(values: &[impl Display]) -> String {
    values
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

/// As Python prints a tuple.
pub fn shape(sizes: &[impl Display]) -> String {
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
        let some =
            |keep: fn(usize) -> bool| flat.name_threads(1, (0..16).filter(|&lane| keep(lane)));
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
        assert_eq!(square.name_thread(0, 6), "thread (2, 1)");
        assert_eq!(
            square.name_threads(0, 3..14),
            "threads (3, 0), (0, 1) to (3, 2) and (0, 3) to (1, 3)"
        );
    }
}
