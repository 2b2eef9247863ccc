//! Which arrays does a run have, and which of them is each launch given?
//!
//! An array is known by where it lies, whatever parameter it is passed for. A new one with the name and
//! the shape of an earlier one takes its place, so a loop that allocates still shows one array.

use tgc_assembler::{Dtype, Operand, Placement, Space, Type};

use super::OverviewArray;
use super::cells::Cells;
use crate::memory::GlobalMemory;
use crate::run::Dispatch;

pub(super) const MOST_ARRAYS: usize = 12;
const MOST_CELLS_OF_A_VECTOR: u64 = 4096;
const MOST_CELLS_OF_A_MATRIX: u64 = 1 << 16;
/// Once the arrays have this many, a further matrix gets as few as a vector.
const CELLS_IN_ALL: u64 = 1 << 18;

#[derive(Default)]
pub(super) struct Arrays {
    pub shown: Vec<OverviewArray>,
    /// For each of those.
    pub cells: Vec<Cells>,
    pub has_left_some_out: bool,
}

/// An array that a launch is given.
struct Argument {
    parameter: String,
    name: String,
    placement: Placement,
}

impl Arrays {
    /// Each array parameter of a launch that is about to start, with the index of its array.
    pub fn bind(&mut self, next: &Dispatch, next_frame: usize) -> Vec<(String, usize)> {
        let arguments = arguments(next);
        let mut in_use: Vec<usize> = (arguments.iter())
            .filter_map(|it| self.find(&it.placement))
            .collect();
        let bound = arguments.into_iter().filter_map(|argument| {
            let index = (self.find(&argument.placement))
                .or_else(|| self.replace(&argument, &in_use, next))
                .or_else(|| self.add(&argument, next_frame))?;
            in_use.push(index);
            Some((argument.parameter, index))
        });
        bound.collect()
    }

    /// Forgets where freed arrays were, now that another has been made at `address`.
    pub fn note_allocation(&mut self, address: i32, memory: &GlobalMemory) {
        for cells in &mut self.cells {
            let holder = memory.find(cells.words.start as i32);
            if holder.is_none_or(|it| it.address as i32 == address) {
                cells.words = 0..0;
            }
        }
    }

    /// The same elements in another order or shape are the same array.
    fn find(&self, placement: &Placement) -> Option<usize> {
        let key = (placement.words(), placement.dtype, placement.size());
        (self.cells.iter())
            .position(|it| (it.words.clone(), it.placement.dtype, it.placement.size()) == key)
    }

    fn replace(&mut self, argument: &Argument, in_use: &[usize], next: &Dispatch) -> Option<usize> {
        let placement = &argument.placement;
        let alike = (0..self.cells.len()).filter(|index| {
            let earlier = &self.cells[*index].placement;
            !in_use.contains(index)
                && (earlier.dtype, &earlier.shape) == (placement.dtype, &placement.shape)
        });
        // Each launch of a capture has its own copies, which only their values tie to the earlier ones.
        let likeness = |index: usize| {
            let (array, cells) = (&self.shown[index], &self.cells[index]);
            let is_copy = next.host.is_none() && cells.is_copied_at(array, placement, next.memory);
            (is_copy, array.name == argument.name)
        };
        let (likeness, index) = alike.map(|index| (likeness(index), index)).max()?;
        (likeness != (false, false)).then(|| {
            self.cells[index].move_to(&self.shown[index], placement.clone());
            index
        })
    }

    fn add(&mut self, argument: &Argument, first_frame: usize) -> Option<usize> {
        if self.shown.len() == MOST_ARRAYS {
            self.has_left_some_out = true;
            return None;
        }
        let Placement { dtype, shape, .. } = &argument.placement;
        let full_shape: Vec<u64> = shape.iter().map(|&size| size.into()).collect();
        let used: u64 = self.shown.iter().map(|it| it.cells() as u64).sum();
        let most = match full_shape.len() {
            1 => MOST_CELLS_OF_A_VECTOR,
            _ => (CELLS_IN_ALL.saturating_sub(used))
                .clamp(MOST_CELLS_OF_A_VECTOR, MOST_CELLS_OF_A_MATRIX),
        };
        let (steps, shape) = scale_down(&full_shape, most);
        let array = OverviewArray {
            name: argument.name.clone(),
            element: dtype.element().unwrap_or(dtype.register()),
            dtype: *dtype,
            full_shape,
            steps,
            shape,
            first_frame,
            range: None,
        };
        self.cells
            .push(Cells::new(&array, argument.placement.clone()));
        self.shown.push(array);
        Some(self.shown.len() - 1)
    }
}

/// The step on each axis that leaves at most so many cells, and the shape of those.
fn scale_down(full_shape: &[u64], most: u64) -> (Vec<u64>, Vec<u64>) {
    let (mut steps, mut shape) = (vec![1; full_shape.len()], full_shape.to_vec());
    while shape.iter().product::<u64>() > most
        && let Some(axis) = (0..shape.len()).max_by_key(|&axis| shape[axis])
    {
        steps[axis] = full_shape[axis].div_ceil(shape[axis] - 1);
        shape[axis] = full_shape[axis].div_ceil(steps[axis]);
    }
    (steps, shape)
}

fn arguments(next: &Dispatch) -> Vec<Argument> {
    let program = next.launch.prepared.program;
    let words = |start: u32, shape: &[u32]| {
        Placement::rows(Dtype::Int32, Space::Global, start.into(), shape)
    };
    let given = match next.order.kernel {
        Some(kernel) => program.array_arguments(kernel, &next.order.arguments),
        None if program.bare.regions.is_empty() => {
            let size = next.memory.find(0).map_or(0, |it| it.buffer.len());
            vec![(Space::Global.name(), words(0, &[size as u32]))]
        }
        None => (program.bare.regions.iter())
            .map(|region| (region.name.as_str(), words(region.address, &region.shape)))
            .collect(),
    };
    let variables = host_arrays(next);
    let mut arguments = Vec::new();
    for (parameter, mut placement) in given {
        // The field of one record is shown as an array of one.
        if placement.shape.is_empty() {
            placement = Placement::rows(placement.dtype, placement.space, placement.address, &[1]);
        }
        // Assembly can pass any numbers for an array.
        let holder = next.memory.find(placement.address as i32);
        let room = holder.map_or(0, |it| it.buffer.len() as u64);
        if placement.space != Space::Global || !(1..=room).contains(&placement.size()) {
            continue;
        }
        // A launch that is given a row is shown at work on the matrix.
        let holds_it = |(_, whole): &&(&str, Placement)| {
            let (whole_words, words) = (whole.words(), placement.words());
            whole.dtype == placement.dtype
                && whole.size() <= room
                && (whole_words.start <= words.start && words.end <= whole_words.end)
        };
        let largest = (variables.iter().rev().filter(holds_it)).max_by_key(|it| it.1.size());
        let (name, placement) = largest.cloned().unwrap_or((parameter, placement));
        let mut push = |suffix: &str, placement| {
            arguments.push(Argument {
                parameter: format!("{parameter}{suffix}"),
                name: format!("{name}{suffix}"),
                placement,
            });
        };
        if placement.dtype.is_complex() {
            push(".real", placement.part(false));
            push(".imag", placement.part(true));
        } else {
            push("", placement);
        }
    }
    arguments
}

/// The arrays that the waiting host code has names for, those of its outermost call first.
fn host_arrays<'a>(next: &Dispatch<'a>) -> Vec<(&'a str, Placement)> {
    let (prepared, mut arrays) = (next.launch.prepared, Vec::new());
    let Some(host) = next.host else { return arrays };
    let mut calls = host.calls(0, prepared);
    calls[0].address = host.address();
    for call in calls.iter().rev() {
        let routine = &prepared.routines[call.routine as usize];
        for (position, variable) in prepared.program.variables.iter().enumerate() {
            if !(matches!(variable.value_type, Type::Array(_))
                && variable.code.contains(&call.address))
            {
                continue;
            }
            let read = |(part, element)| match part {
                &Operand::Number(number) => Some(number.as_i64()),
                _ => {
                    let input = routine.input(part)?;
                    let number =
                        (host.registers).number_in(call.registers, input.place, element, 0);
                    Some(number.as_i64())
                }
            };
            let parts = variable.parts.iter().zip(variable.value_type.parts());
            let parts: Option<Vec<i64>> = parts.map(read).collect();
            let of = prepared.program.variable_type(position);
            let placement = parts.and_then(|parts| Placement::of(of, &parts));
            let placement = placement.filter(|it| it.space == Space::Global);
            arrays.extend(placement.map(|it| (variable.name.as_str(), it)));
        }
    }
    arrays
}

#[cfg(test)]
mod tests {
    use super::scale_down;

    #[test]
    fn a_large_array_keeps_evenly_spaced_elements() {
        assert_eq!(scale_down(&[25, 72], 4096), (vec![1, 1], vec![25, 72]));
        assert_eq!(scale_down(&[100_000], 4096), (vec![25], vec![4000]));
        assert_eq!(
            scale_down(&[1024, 1024], 1 << 16),
            (vec![4, 4], vec![256, 256])
        );
        assert_eq!(
            scale_down(&[256, 256, 3], 1 << 16),
            (vec![2, 2, 1], vec![128, 128, 3])
        );
    }
}
