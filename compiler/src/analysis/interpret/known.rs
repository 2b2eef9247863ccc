//! What is known of a value without a run: a number, or an array's place and shape.

use smallvec::SmallVec;
use tgc_assembler::Number;

use crate::ir::ArrayId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Known {
    #[default]
    Nothing,
    Number(Number),
    /// An integer that is assumed to be 2 or more: a size, in a kernel that nothing launches.
    Ample,
    Array(View),
}

/// An array, or a part of one. Its elements are never known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct View {
    pub start: Option<Address>,
    /// `None` for a size that is not known, and past the last dimension.
    pub shape: [Option<i32>; 3],
}

/// One element. Equal addresses are surely the same element; unequal ones prove nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Address {
    pub memory: Memory,
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Memory {
    Global(u32),
    Shared(ArrayId),
}

impl Known {
    pub fn number(self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn integer(self) -> Option<i64> {
        self.number().map(Number::as_i64)
    }

    /// The value as a size or an index.
    pub fn size(self) -> Option<i32> {
        i32::try_from(self.integer()?).ok().filter(|&it| it >= 0)
    }

    pub fn view(self) -> View {
        match self {
            Self::Array(view) => view,
            _ => View::default(),
        }
    }

    /// What holds whichever of the two it is.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Array(a), Self::Array(b)) => Self::Array(View {
                start: a.start.filter(|_| a.start == b.start),
                shape: [0, 1, 2].map(|axis| a.shape[axis].filter(|&it| Some(it) == b.shape[axis])),
            }),
            _ => Self::Nothing,
        }
    }
}

impl From<Option<i32>> for Known {
    fn from(integer: Option<i32>) -> Self {
        integer.map_or(Self::Nothing, |it| Self::Number(Number::Int32(it)))
    }
}

impl View {
    /// The whole of an array. One with no `memory`, such as a local array, never races.
    pub fn whole(memory: Option<Memory>, sizes: impl IntoIterator<Item = Option<i32>>) -> Self {
        let mut sizes = sizes.into_iter();
        Self {
            start: memory.map(|memory| Address { memory, offset: 0 }),
            shape: std::array::from_fn(|_| sizes.next().flatten()),
        }
    }

    /// Where these first indices lead, in an array of `rank` dimensions.
    pub fn address(self, rank: usize, indices: &[Known]) -> Option<Address> {
        let mut flat = 0i32;
        for axis in 0..rank {
            // Row 0 starts at 0, however long the rows are.
            if flat != 0 {
                flat = flat.checked_mul(self.shape[axis]?)?;
            }
            flat = flat.checked_add(indices.get(axis).map_or(Some(0), |it| it.size())?)?;
        }
        let start = self.start?;
        let offset = start.offset.checked_add(flat)?;
        Some(Address { offset, ..start })
    }
}

/// What is known of a check of bounds.
pub(crate) struct Bounds {
    /// Each index, after its axis.
    pub indices: SmallVec<[(usize, Option<i64>); 3]>,
    pub shape: SmallVec<[Option<i32>; 3]>,
}

impl Bounds {
    /// The first axis whose index is surely out of bounds.
    pub fn axis_outside(&self) -> Option<usize> {
        self.indices.iter().find_map(|&(axis, index)| {
            let (index, size) = (index?, self.shape[axis]);
            (index < 0 || size.is_some_and(|size| index >= i64::from(size))).then_some(axis)
        })
    }
}
