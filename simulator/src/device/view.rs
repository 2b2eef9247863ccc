//! An array on a device as NumPy would have it, with any dtype and strides, and its bytes.
//!
//! The host packs narrow elements and the machine gives each a word, so a transfer converts.

use std::ops::Range;

use tgc_assembler::{DebugType, Dtype, Element, Layout, Number, Placement, Space, ViewType};
use tgc_diagnostics::Code;

use super::{Device, DeviceArgument, DeviceArray, Fallible, error};

/// Some elements of one allocation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceView {
    /// The whole allocation, in one dimension.
    storage: DeviceArray,
    /// With addresses from the start of that.
    placement: Placement,
}

impl DeviceView {
    /// `offset` and `strides` are in the bytes that the host would need.
    pub fn new(
        allocation: &DeviceArray,
        dtype: Dtype,
        offset: i64,
        shape: &[u32],
        strides: &[i64],
    ) -> Fallible<Self> {
        let refuse = |message: String| Err(error(Code::Unsupported, message));
        let (stored, wanted) = (allocation.element, dtype.storage());
        let unit = i64::from(bytes_in_word(stored));
        let is_aligned = |bytes: &i64| bytes % i64::from(wanted.bytes()) == 0;
        if bytes_in_word(stored) != bytes_in_word(wanted) {
            return refuse(format!(
                "`{stored}` elements cannot be viewed as `{dtype}`, since below 32 bits a view keeps their size"
            ));
        } else if shape.len() > ViewType::DIMENSIONS {
            return refuse(format!(
                "an array has at most {} dimensions",
                ViewType::DIMENSIONS
            ));
        } else if !strides.iter().chain([&offset]).all(is_aligned) {
            return refuse(format!("these `{dtype}` elements are not aligned"));
        }
        let mut placement = Placement::rows(dtype, Space::Global, 0, shape);
        if placement.size() > 0 {
            placement.address = offset / unit;
            placement.strides = strides.iter().map(|it| it / unit).collect();
        }
        let (words, all) = (placement.words(), allocation.run().1 as i64);
        if placement.strides.len() != shape.len() || words.start < 0 || words.end > all {
            return Err(error(
                Code::OutOfBounds,
                "the view does not fit in its array",
            ));
        }
        let element = if wanted.bytes() < 4 { stored } else { wanted };
        let storage = DeviceArray {
            element,
            shape: [all as u32 / element.words()][..].into(),
            ..*allocation
        };
        Ok(Self { storage, placement })
    }

    /// The type of a parameter that takes it.
    pub fn debug_type(&self) -> DebugType {
        DebugType::from(self.view_type())
    }

    fn view_type(&self) -> ViewType {
        let Placement {
            dtype,
            shape,
            strides,
            ..
        } = &self.placement;
        // The stride of an axis with one element is never used.
        let lies_as = |dense: Placement| {
            let mut axes = shape.iter().zip(strides.iter().zip(&dense.strides));
            axes.all(|(&size, (ours, theirs))| size == 1 || ours == theirs)
        };
        let layout = match () {
            () if shape.is_empty() => Layout::Strided,
            () if lies_as(Placement::rows(*dtype, Space::Global, 0, shape)) => Layout::C,
            () if lies_as(Placement::columns(*dtype, Space::Global, 0, shape)) => Layout::Fortran,
            () => Layout::Strided,
        };
        ViewType {
            dtype: *dtype,
            dimensions: shape.len() as u8,
            layout,
            storage: self.storage.element,
            space: Space::Global,
        }
    }

    /// What a launch passes for that parameter.
    pub fn arguments(&self) -> Vec<DeviceArgument> {
        let (of, placement) = (self.view_type(), &self.placement);
        let elements = |words: i64| words / i64::from(of.storage.words());
        let mut array = self.storage.clone();
        let mut numbers: Vec<i64> = placement.shape.iter().map(|&it| it.into()).collect();
        if of.layout == Layout::Strided {
            numbers.extend(
                placement
                    .strides
                    .iter()
                    .chain([&placement.address])
                    .map(|&it| elements(it)),
            );
        } else {
            array.address += placement.address as i32;
            array.shape[0] = placement.size() as u32 * of.dtype.parts();
        }
        if of.machine_array().is_some() {
            array.shape = placement.shape[..].into();
            numbers.clear();
        }
        let numbers = numbers
            .into_iter()
            .map(|it| DeviceArgument::Scalar(Number::Int32(it as i32)));
        [DeviceArgument::Array(array)]
            .into_iter()
            .chain(numbers)
            .collect()
    }

    /// Its words row by row, as stretches of the allocation that are as long as they can be.
    fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (mut outer, mut length) = (
            self.placement.clone(),
            i64::from(self.placement.dtype.words()),
        );
        while let (Some(&size), Some(&stride)) = (outer.shape.last(), outer.strides.last())
            && (stride == length || size == 1)
        {
            length *= i64::from(size);
            outer.shape.pop();
            outer.strides.pop();
        }
        (0..outer.size().min(self.placement.size())).map(move |index| {
            let start = outer.address_at(index) as usize;
            start..start + length as usize
        })
    }

    fn expect_bytes(&self, bytes: usize) -> Fallible<()> {
        if self.placement.size() * u64::from(self.placement.dtype.bytes()) == bytes as u64 {
            return Ok(());
        }
        Err(error(Code::TypeMismatch, "the two arrays differ in size"))
    }

    /// The address and the length of a stretch.
    fn run(&self, stretch: &Range<usize>) -> (i32, usize) {
        (self.storage.address + stretch.start as i32, stretch.len())
    }
}

impl Device {
    /// Writes every element, from the host's bytes of them row by row.
    #[doc(hidden)]
    pub fn write_bytes(&mut self, view: &DeviceView, mut bytes: &[u8]) -> Fallible<()> {
        self.check_live(&view.storage)?;
        view.expect_bytes(bytes.len())?;
        let element = view.storage.element;
        for stretch in view.stretches() {
            let ours;
            (ours, bytes) = bytes.split_at(stretch.len() * bytes_in_word(element) as usize);
            self.arrays.copy_state(view.run(&stretch), (0, 0));
            let words = &mut self.words(&view.storage)[stretch];
            match element {
                Element::Bool => widen(ours, words, |[byte]| u32::from(byte != 0)),
                Element::Uint8 => widen(ours, words, |[byte]| byte.into()),
                Element::Int8 => widen(ours, words, |it| i8::from_le_bytes(it) as u32),
                Element::Uint16 => widen(ours, words, |it| u16::from_le_bytes(it).into()),
                Element::Int16 => widen(ours, words, |it| i16::from_le_bytes(it) as u32),
                _ => widen(ours, words, u32::from_le_bytes),
            }
        }
        Ok(())
    }

    /// The other way. An element that nothing has written is 0.
    #[doc(hidden)]
    pub fn read_bytes(&mut self, view: &DeviceView, mut bytes: &mut [u8]) -> Fallible<()> {
        self.check_live(&view.storage)?;
        view.expect_bytes(bytes.len())?;
        let (all, each) = (
            self.words(&view.storage),
            bytes_in_word(view.storage.element),
        );
        for stretch in view.stretches() {
            let ours;
            (ours, bytes) = bytes.split_at_mut(stretch.len() * each as usize);
            match each {
                1 => narrow(&all[stretch], ours, |word| [word as u8]),
                2 => narrow(&all[stretch], ours, |word| (word as u16).to_le_bytes()),
                _ => narrow(&all[stretch], ours, u32::to_le_bytes),
            }
        }
        Ok(())
    }

    /// Copies between views of one dtype and size, which may overlap. What is unwritten stays so.
    #[doc(hidden)]
    pub fn copy(&mut self, to: &DeviceView, from: &DeviceView) -> Fallible<()> {
        let mut bytes =
            vec![0; from.placement.size() as usize * from.placement.dtype.bytes() as usize];
        self.read_bytes(from, &mut bytes)?;
        let mut unwritten = Vec::new();
        let mut passed = 0;
        for stretch in from.stretches() {
            let missing = self.arrays.unwritten(from.run(&stretch)).into_iter();
            unwritten.extend(missing.map(|words| passed + words.start..passed + words.end));
            passed += stretch.len();
        }
        self.write_bytes(to, &bytes)?;
        let each = to.placement.dtype.words() as usize;
        for word in unwritten.into_iter().flatten() {
            let start = to.placement.address_at((word / each) as u64) as usize + word % each;
            self.arrays.mark_unwritten(to.run(&(start..start + 1)));
        }
        Ok(())
    }
}

/// How many of the host's bytes one word holds.
fn bytes_in_word(element: Element) -> u32 {
    element.bytes().min(4)
}

fn widen<const N: usize>(bytes: &[u8], words: &mut [u32], word: impl Fn([u8; N]) -> u32) {
    for (to, &from) in words.iter_mut().zip(bytes.as_chunks().0) {
        *to = word(from);
    }
}

fn narrow<const N: usize>(words: &[u32], bytes: &mut [u8], chunk: impl Fn(u32) -> [u8; N]) {
    for (to, &from) in bytes.as_chunks_mut().0.iter_mut().zip(words) {
        *to = chunk(from);
    }
}
