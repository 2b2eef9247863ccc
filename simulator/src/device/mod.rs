//! A GPU's memory as a caller sees it: arrays that outlive a launch.
//!
//! Views of one allocation alias, and the checks remember which of its elements are unwritten.
//! [`Device::launch`] is in `run`, which is built on this.

mod stored;
mod view;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayType, Element, Number, Space, Type, limits};
use tgc_diagnostics::{Code, Diagnostic, Span, naming};

use crate::Array;
use crate::array::{ArrayView, Shape};
use crate::checks::Arrays;
use crate::memory::{Buffer, GlobalMemory};
pub use stored::{StoredArgument, StoredLaunch, StoredMemory};
pub use view::DeviceView;

/// Global memory, in which kernels of any number of programs can be launched.
#[non_exhaustive]
pub struct Device {
    max_memory: u64,
    pub(crate) memory: GlobalMemory,
    /// What the checks know of the arrays. A checked run borrows it.
    pub(crate) arrays: Arrays,
    /// The address of each allocation that has not been freed.
    allocations: FxHashMap<u64, i32>,
    /// The room that the last launch had for going back, which the next mostly wants again.
    pub(crate) backups: Vec<Buffer>,
}

/// A contiguous, row-major array in the memory of a [`Device`]: an allocation, or a view of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceArray {
    /// Addresses are used again, so a stale handle is known by this number, which never is.
    allocation: u64,
    pub(crate) address: i32,
    element: Element,
    shape: Shape,
}

/// An argument of [`Device::launch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum DeviceArgument {
    Scalar(Number),
    Array(DeviceArray),
}

pub(crate) type Fallible<T> = Result<T, Box<Diagnostic>>;

impl Device {
    /// One with no arrays, and room for `max_memory` bytes of them.
    pub fn new(max_memory: u64) -> Self {
        Self {
            max_memory,
            memory: GlobalMemory::default(),
            arrays: Arrays::default(),
            allocations: FxHashMap::default(),
            backups: Vec::new(),
        }
    }

    /// What the limit leaves beside the arrays.
    pub(crate) fn bytes_free(&self) -> u64 {
        self.max_memory.saturating_sub(self.memory.bytes())
    }

    #[doc(hidden)]
    pub fn bytes_in_use(&self) -> u64 {
        self.memory.bytes()
    }

    #[doc(hidden)]
    pub fn set_max_memory(&mut self, bytes: u64) {
        self.max_memory = bytes;
    }

    /// An array of one to three dimensions whose elements are all unwritten.
    pub fn allocate(&mut self, element: Element, shape: &[u32]) -> Fallible<DeviceArray> {
        check_shape(shape)?;
        let array = self.zeroed(element, shape)?;
        self.arrays.mark_empty(array.address);
        Ok(array)
    }

    /// The elements of `array` from flat index `first` on, in another shape and the same memory.
    pub fn view(&self, array: &DeviceArray, first: u32, shape: &[u32]) -> Fallible<DeviceArray> {
        self.check_live(array)?;
        check_shape(shape)?;
        if u128::from(first) + size(shape) > size(&array.shape) {
            let message = format!(
                "a view of shape {} from element {first} does not fit in an array of shape {}",
                naming::shape(shape),
                naming::shape(&array.shape)
            );
            return Err(error(Code::OutOfBounds, message));
        }
        Ok(DeviceArray {
            address: array.address + (first * array.element.words()) as i32,
            shape: shape.into(),
            ..*array
        })
    }

    /// Writes every element. The values need the array's element type and shape.
    pub fn write(&mut self, array: &DeviceArray, values: &Array) -> Fallible<()> {
        self.check_live(array)?;
        if (array.element, array.shape()) != (values.element(), values.shape()) {
            let message = format!(
                "values of type `{}` and shape {} do not fit an array of type `{}` and shape {}",
                values.value_type(),
                naming::shape(values.shape()),
                array.value_type(),
                naming::shape(&array.shape)
            );
            return Err(error(Code::TypeMismatch, message));
        }
        self.words(array).copy_from_slice(values.view().words);
        self.arrays.copy_state(array.run(), (0, 0));
        Ok(())
    }

    /// A copy of the elements. One that nothing has written is 0.
    pub fn read(&mut self, array: &DeviceArray) -> Fallible<Array> {
        self.check_live(array)?;
        let view = ArrayView {
            element: array.element,
            shape: array.shape.clone(),
            words: self.words(array),
        };
        Ok(view.to_array())
    }

    /// Frees the whole allocation that the array lies in, and so ends every view of it.
    pub fn free(&mut self, array: &DeviceArray) -> Fallible<()> {
        self.check_live(array)?;
        self.allocations.remove(&array.allocation);
        self.memory.keep_only(self.allocations.values().copied());
        self.arrays.retain(&self.memory);
        Ok(())
    }

    pub(crate) fn check_live(&self, array: &DeviceArray) -> Fallible<()> {
        if self.allocations.contains_key(&array.allocation) {
            return Ok(());
        }
        let message = "the array has been freed, or belongs to another device";
        Err(error(Code::OutOfBounds, message))
    }

    fn words(&mut self, array: &DeviceArray) -> &mut [u32] {
        let (address, words) = array.run();
        let words = self.memory.words_mut(address, words);
        words.expect("a live array lies inside its allocation")
    }

    /// An allocation whose elements count as written.
    #[doc(hidden)]
    pub fn zeroed(&mut self, element: Element, shape: &[u32]) -> Fallible<DeviceArray> {
        static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);
        let sizes = widen(shape);
        let buffer = self.reserve(element, &sizes, None)?;
        let address = self.place(buffer, None)?;
        self.arrays.add(address, element, &sizes, None);
        let allocation = ALLOCATIONS.fetch_add(1, Relaxed);
        self.allocations.insert(allocation, address);
        Ok(DeviceArray {
            allocation,
            address,
            element,
            shape: shape.into(),
        })
    }

    /// The bytes that all arrays would take with this one, if the limit allows that.
    pub(crate) fn room_for(
        &self,
        element: Element,
        shape: &[u64],
        span: Option<Span>,
    ) -> Fallible<u64> {
        let (bytes, in_use) = (bytes_of(element, shape), self.memory.bytes());
        let total = bytes.saturating_add(in_use);
        if total <= self.max_memory {
            return Ok(total);
        }
        let limit = spell_bytes(self.max_memory);
        let mut reason = format!("and the limit for all arrays is {limit}");
        if bytes <= self.max_memory {
            reason += &format!(", of which {} is in use", spell_bytes(in_use));
        }
        let help = "use a smaller array, or raise `--max-memory`";
        Err(too_large(element, shape, span, &reason).help(help).into())
    }

    /// Zeroed memory for an array, which has no address yet.
    pub(crate) fn reserve(
        &self,
        element: Element,
        shape: &[u64],
        span: Option<Span>,
    ) -> Fallible<Buffer> {
        self.room_for(element, shape, span)?;
        let words = i32::try_from(bytes_of(element, shape) / 4).ok();
        let buffer = words.and_then(|words| Buffer::zeroed(words as usize));
        buffer.ok_or_else(|| {
            let reason = "which is more than this machine can give";
            Box::new(too_large(element, shape, span, reason).help("use a smaller array"))
        })
    }

    /// Gives a new array its address.
    pub(crate) fn place(&mut self, buffer: Buffer, span: Option<Span>) -> Fallible<i32> {
        let message = "the arrays do not fit in the machine's 7 GiB of addresses";
        let address = self.memory.insert(buffer).map(|address| address as i32);
        if self
            .backups
            .iter()
            .map(|it| 4 * it.len() as u64)
            .sum::<u64>()
            > self.bytes_free()
        {
            self.backups.clear();
        }
        address.ok_or_else(|| Diagnostic::new(Code::Limit, span, message).into())
    }
}

impl DeviceArray {
    pub fn element(&self) -> Element {
        self.element
    }

    pub fn shape(&self) -> &[u32] {
        &self.shape
    }

    pub fn value_type(&self) -> Type {
        Type::Array(ArrayType {
            element: self.element,
            dimensions: self.shape.len() as u8,
            space: Space::Global,
        })
    }

    /// The address and the number of its words.
    pub(crate) fn run(&self) -> (i32, usize) {
        let words = size(&self.shape) * u128::from(self.element.words());
        (self.address, words as usize)
    }
}

fn check_shape(shape: &[u32]) -> Fallible<()> {
    let fits_a_register = |&size: &u32| i32::try_from(size).is_ok();
    if (1..=limits::ARRAY_DIMENSIONS).contains(&shape.len()) && shape.iter().all(fits_a_register) {
        return Ok(());
    }
    let message = format!(
        "an array has one to three sizes, each of them an `int32`, so it cannot have shape {}",
        naming::shape(shape)
    );
    Err(error(Code::Limit, message))
}

fn size(shape: &[u32]) -> u128 {
    shape.iter().copied().map(u128::from).product()
}

pub(crate) fn widen(shape: &[u32]) -> Vec<u64> {
    shape.iter().copied().map(u64::from).collect()
}

fn bytes_of(element: Element, shape: &[u64]) -> u64 {
    let each = 4 * u64::from(element.words());
    shape.iter().copied().fold(each, u64::saturating_mul)
}

fn error(code: Code, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(code, None, message))
}

fn too_large(element: Element, shape: &[u64], span: Option<Span>, reason: &str) -> Diagnostic {
    let message = format!(
        "an array of shape {} needs {}, {reason}",
        naming::shape(shape),
        spell_bytes(bytes_of(element, shape))
    );
    Diagnostic::new(Code::Limit, span, message)
}

/// An amount of memory for a message: `96 bytes`, `1.5 GiB`.
fn spell_bytes(bytes: u64) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = bytes.max(1).ilog(1024);
    let amount = bytes as f64 / 1024f64.powi(power as i32);
    format!(
        "{} {}",
        (amount * 10.0).round() / 10.0,
        UNITS[power as usize]
    )
}
