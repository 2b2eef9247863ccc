//! Words that the blocks on several cores read and write at the same time.
//!
//! Cores see the words as cells, so that whole runs move with vector instructions; atomics of one
//! word each would be several times slower. Two cores use one word only through
//! the atomic functions here, or when the simulated program itself has a race and runs with no
//! checks. Then a lane may get either value, as on a GPU. That cannot spread to the simulator: a
//! loaded word goes into a register, and any index is checked after that.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::lanes::Lane;

/// From this size on, we ask the system for pages directly, and for huge ones.
const HUGE_PAGE: usize = 2 << 20;

/// The spare words on each side of a buffer. A warp of which one lane is inside the buffer can be
/// read or blended whole, with no thought for the lanes that are not.
const MARGIN: usize = 128;

/// Zeroed at first, and aligned to a cache line.
pub(crate) struct Buffer {
    /// Of the first margin.
    start: NonNull<u32>,
    words: usize,
    _owner: Owner,
}

/// Only keeps the memory alive.
enum Owner {
    Heap { _lines: Vec<CacheLine> },
    Pages { _pages: MmapMut },
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u32; 16]);

// SAFETY: `start` points into the owner's allocation, which moves between threads with it.
unsafe impl Send for Buffer {}
// SAFETY: the words are plain numbers, valid with any bits; the module's opening says who shares them.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// `None` if the system has not that much memory.
    pub fn zeroed(words: usize) -> Option<Self> {
        let bytes = words
            .checked_add(2 * MARGIN)?
            .checked_mul(size_of::<u32>())?;
        let inner_bytes = words * size_of::<u32>();
        if inner_bytes >= HUGE_PAGE
            && let Ok(mut pages) = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))
        {
            // Only advice: without huge pages the run is a little slower. The margins alone are
            // not worth one more.
            #[cfg(target_os = "linux")]
            let _ = pages.advise_range(
                memmap2::Advice::HugePage,
                0,
                inner_bytes.next_multiple_of(HUGE_PAGE),
            );
            let start = NonNull::new(pages.as_mut_ptr().cast())?;
            return Some(Self {
                start,
                words,
                _owner: Owner::Pages { _pages: pages },
            });
        }
        let (mut lines, count) = (Vec::new(), bytes.div_ceil(size_of::<CacheLine>()));
        lines.try_reserve_exact(count).ok()?;
        lines.resize(count, CacheLine([0; 16]));
        let start = NonNull::new(lines.as_mut_ptr().cast())?;
        Some(Self {
            start,
            words,
            _owner: Owner::Heap { _lines: lines },
        })
    }

    pub fn empty() -> Self {
        Self::zeroed(0).expect("there is room for two margins")
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.words
    }

    #[inline(always)]
    pub fn cells<T: Lane>(&self) -> &[Cell<T>] {
        let length = self.words * size_of::<u32>() / size_of::<T>();
        // SAFETY: the owner holds `words` initialised words after the margin, aligned for any lane type.
        // Any bits are a valid `T`, and `words` needs `&mut self`, so no plain reference is alive.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().add(MARGIN).cast(), length) }
    }

    #[inline(always)]
    pub fn with_margins<T: Lane>(&self) -> WithMargins<'_, T> {
        let length = (self.words + 2 * MARGIN) * size_of::<u32>() / size_of::<T>();
        // SAFETY: as in `cells`; the margins are initialised too.
        WithMargins(unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), length) })
    }

    /// Asks the CPU to fetch the cache line of an element, which may lie anywhere.
    #[inline(always)]
    pub fn prefetch<T: Lane>(&self, element: i32) {
        let _address = self
            .start
            .as_ptr()
            .cast::<T>()
            .wrapping_offset(element as isize);
        // SAFETY: a prefetch reads nothing and never faults, and every x86-64 has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0)
        }
    }

    pub fn words(&mut self) -> &mut [u32] {
        // SAFETY: as in `cells`; `&mut self` shows that no cell is borrowed.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr().add(MARGIN), self.words) }
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.words).expect("there is room for a copy of a block");
        for (word, cell) in copy.words().iter_mut().zip(self.cells::<i32>()) {
            *word = cell.get() as u32;
        }
        copy
    }
}

/// A buffer's elements, of which a few before the first and after the last can be reached too.
#[derive(Clone, Copy)]
pub(crate) struct WithMargins<'a, T>(&'a [Cell<T>]);

impl<'a, T: Lane> WithMargins<'a, T> {
    /// `COUNT` values that start at element `first`; `None` if they pass a margin.
    #[inline(always)]
    pub fn piece<Value: Pod, const COUNT: usize>(
        self,
        first: i32,
    ) -> Option<&'a Piece<[Value; COUNT]>> {
        let margin = MARGIN * size_of::<u32>() / size_of::<T>();
        let start = first.wrapping_add(margin as i32) as u32 as usize;
        let cells = self
            .0
            .get(start..start + size_of::<[Value; COUNT]>().div_ceil(size_of::<T>()))?;
        // SAFETY: the cells cover the piece, which is a cell too, needs no alignment and is valid
        // with any bits.
        Some(unsafe { &*cells.as_ptr().cast() })
    }
}

/// Neighbouring elements that are read or written together.
#[repr(transparent)]
pub(crate) struct Piece<Values>(Cell<Unaligned<Values>>);

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned<Values>(Values);

impl<Values: Copy> Piece<Values> {
    #[inline(always)]
    pub fn get(&self) -> Values {
        self.0.get().0
    }

    #[inline(always)]
    pub fn set(&self, values: Values) {
        self.0.set(Unaligned(values));
    }
}

/// Adds to an integer in one instruction, which never has to try again. Gives the old value.
#[inline(always)]
pub(crate) fn add_atomically<T: Lane>(cell: &Cell<T>, value: T) -> T {
    let bits = value.number().bits();
    assert!(cell.as_ptr().addr().is_multiple_of(size_of::<T>()));
    T::from_bits(if size_of::<T>() == size_of::<u32>() {
        // SAFETY: as in `update_atomically`.
        let atomic = unsafe { AtomicU32::from_ptr(cell.as_ptr().cast()) };
        atomic.fetch_add(bits as u32, AcqRel).into()
    } else {
        // SAFETY: as in `update_atomically`.
        unsafe { AtomicU64::from_ptr(cell.as_ptr().cast()) }.fetch_add(bits, AcqRel)
    })
}

/// Replaces a cell of a buffer in one step, whatever other cores do, and gives its old value.
#[inline(always)]
pub(crate) fn update_atomically<T: Lane>(cell: &Cell<T>, mut update: impl FnMut(T) -> T) -> T {
    let mut update = |bits: u64| update(T::from_bits(bits)).number().bits();
    assert!(cell.as_ptr().addr().is_multiple_of(size_of::<T>()));
    T::from_bits(if size_of::<T>() == size_of::<u32>() {
        // SAFETY: the cell is alive and writable, and has the atomic's size and alignment.
        let atomic = unsafe { AtomicU32::from_ptr(cell.as_ptr().cast()) };
        atomic
            .update(AcqRel, Acquire, |bits| update(bits.into()) as u32)
            .into()
    } else {
        // SAFETY: as above; the only other size of a lane is 8 bytes.
        let atomic = unsafe { AtomicU64::from_ptr(cell.as_ptr().cast()) };
        atomic.update(AcqRel, Acquire, update)
    })
}
