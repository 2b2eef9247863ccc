//! A launch with a copy of the memory that it started from, so that it can be made again.

use std::ops::Range;

use tgc_assembler::{Element, FunctionId, Number, Placement};
use tgc_diagnostics::Code;

use super::{Device, DeviceArgument, DeviceArray, Fallible, check_shape, error, size};
use crate::Grid;

#[derive(Clone, Debug)]
pub struct StoredLaunch {
    pub kernel: FunctionId,
    pub grid: Grid,
    pub shared_bytes: u32,
    pub memory: Vec<StoredMemory>,
    pub arguments: Vec<StoredArgument>,
}

/// One allocation.
#[derive(Clone, Debug)]
pub struct StoredMemory {
    pub element: Element,
    pub words: Vec<u32>,
    pub unwritten: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub enum StoredArgument {
    Scalar(Number),
    Array {
        /// Which of the launch's allocations, and from which of its words.
        memory: usize,
        start: u32,
        element: Element,
        shape: Vec<u32>,
    },
}

impl Device {
    /// The addresses of the allocations that some arguments lie in, each once.
    fn holders(&self, arguments: &[DeviceArgument]) -> Vec<i32> {
        let mut holders = Vec::new();
        for argument in arguments {
            if let DeviceArgument::Array(array) = argument
                && let Some(address) = self.allocations.get(&array.allocation)
                && !holders.contains(address)
            {
                holders.push(*address);
            }
        }
        holders
    }

    /// How much memory [`Self::store`] would copy.
    #[doc(hidden)]
    pub fn bytes_behind(&self, arguments: &[DeviceArgument]) -> u64 {
        let allocations = self
            .holders(arguments)
            .into_iter()
            .filter_map(|it| self.memory.find(it));
        allocations.map(|it| 4 * it.buffer.len() as u64).sum()
    }

    /// A launch as it would start now.
    #[doc(hidden)]
    pub fn store(
        &self,
        kernel: FunctionId,
        (grid, shared_bytes): (Grid, u32),
        arguments: &[DeviceArgument],
    ) -> Option<StoredLaunch> {
        let holders = self.holders(arguments);
        let memory = holders.iter().map(|&address| {
            let length = self.memory.find(address)?.buffer.len();
            Some(StoredMemory {
                element: self.arrays.holding(address)?.1.element,
                words: self.memory.copy_words(address, length)?,
                unwritten: self.arrays.unwritten((address, length)),
            })
        });
        let arguments = arguments.iter().map(|argument| match argument {
            &DeviceArgument::Scalar(number) => Some(StoredArgument::Scalar(number)),
            DeviceArgument::Array(array) => {
                let holder = *self.allocations.get(&array.allocation)?;
                Some(StoredArgument::Array {
                    memory: holders.iter().position(|&it| it == holder)?,
                    start: (array.address - holder) as u32,
                    element: array.element,
                    shape: array.shape.to_vec(),
                })
            }
        });
        Some(StoredLaunch {
            kernel,
            grid,
            shared_bytes,
            memory: memory.collect::<Option<_>>()?,
            arguments: arguments.collect::<Option<_>>()?,
        })
    }

    pub(crate) fn restore(&mut self, stored: &StoredMemory) -> Fallible<DeviceArray> {
        let length = stored.words.len() as u32 / stored.element.words();
        let array = self.zeroed(stored.element, &[length])?;
        let words = self.words(&array);
        if words.len() != stored.words.len()
            || stored
                .unwritten
                .iter()
                .any(|it| words.get(it.clone()).is_none())
        {
            return Err(damaged());
        }
        words.copy_from_slice(&stored.words);
        for words in &stored.unwritten {
            self.arrays
                .mark_unwritten((array.address + words.start as i32, words.len()));
        }
        Ok(array)
    }
}

impl StoredArgument {
    /// `restored` are the allocations of its launch.
    pub(crate) fn among(&self, restored: &[DeviceArray]) -> Fallible<DeviceArgument> {
        let (holder, start, element, shape) = match *self {
            Self::Scalar(number) => return Ok(DeviceArgument::Scalar(number)),
            Self::Array {
                memory,
                start,
                element,
                ref shape,
            } => (restored.get(memory), start, element, shape),
        };
        check_shape(shape)?;
        let end = u128::from(start) + size(shape) * u128::from(element.words());
        let holder = holder.filter(|it| end <= it.run().1 as u128 && start % element.words() == 0);
        let holder = holder.ok_or_else(damaged)?;
        Ok(DeviceArgument::Array(DeviceArray {
            allocation: holder.allocation,
            address: holder.address + start as i32,
            element,
            shape: shape[..].into(),
        }))
    }
}

impl StoredMemory {
    /// Which of a launch's `restored` allocations holds an array, and where in that it lies.
    pub(crate) fn locate(
        mut array: Placement,
        restored: &[DeviceArray],
    ) -> Fallible<(DeviceArray, Placement)> {
        let words = array.words();
        let whole = restored.iter().find(|it| {
            let start = i64::from(it.address);
            words.is_empty() || start <= words.start && words.end <= start + it.run().1 as i64
        });
        let whole = whole.ok_or_else(damaged)?;
        array.address -= i64::from(whole.address);
        // A field is shown alone, as an array of numbers.
        array.field = None;
        Ok((whole.clone(), array))
    }
}

fn damaged() -> Box<tgc_diagnostics::Diagnostic> {
    error(
        Code::BadLaunch,
        "an argument of a stored launch does not fit its memory",
    )
}
