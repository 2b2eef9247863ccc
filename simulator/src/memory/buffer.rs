//! Words that the blocks on several cores read and write at the same time.
//!
//! Cores see the words as cells, so that whole runs move with vector instructions; atomics of one
//! word each would be several times slower. Two cores touch one word only through
//! [`update_atomically`], or when the simulated program itself has a race and runs with no
//! checks. Then a lane may get either value, as on a GPU. That cannot spread to the simulator: a
//! loaded word goes into a register, and any index is checked after that.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{AtomicU32, AtomicU64};

use memmap2::MmapMut;

use crate::lanes::Lane;

/// From this size on, we ask the system for pages directly, and for huge ones.
const HUGE_PAGE: usize = 2 << 20;

/// Zeroed at first, and aligned to a cache line.
pub(crate) struct Buffer {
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
        let bytes = words.checked_mul(size_of::<u32>())?;
        if bytes >= HUGE_PAGE
            && let Ok(mut pages) = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))
        {
            // Only advice: without huge pages the run is a little slower.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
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
        Self::zeroed(0).expect("no words need no memory")
    }

    pub fn len(&self) -> usize {
        self.words
    }

    #[inline(always)]
    pub fn cells<T: Lane>(&self) -> &[Cell<T>] {
        let length = self.words * size_of::<u32>() / size_of::<T>();
        // SAFETY: the owner holds `words` initialised words at `start`, aligned for any lane type.
        // Any bits are a valid `T`, and `words` needs `&mut self`, so no plain reference is alive.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), length) }
    }

    pub fn words(&mut self) -> &mut [u32] {
        // SAFETY: as in `cells`; `&mut self` shows that no cell is borrowed.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.words) }
    }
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
