//! The words of one array: a [`Buffer`], which cores may share, or a [`PlainBuffer`] for one core.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use memmap2::MmapMut;
use tgc_assembler::{Dtype, Scalar};

use super::SyncCell;
use crate::lanes::{Cpu, Lane};

/// From this size on, we ask the system for pages directly, and for huge ones.
const HUGE_PAGE: usize = 2 << 20;

/// The spare words on each side of a buffer. A warp of which one lane is inside the buffer can be
/// read or blended whole, with no thought for the lanes that are not.
const MARGIN: usize = 128;

/// Large buffers start at different places in their pages. Otherwise equal indices into them would
/// all compete for one set of the cache.
fn next_stagger() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    COUNT.fetch_add(1, Relaxed) % 8 * 9 * size_of::<CacheLine>()
}

/// Zeroed at first, and aligned to a cache line.
pub(crate) struct Buffer {
    /// Of the first margin.
    start: NonNull<u32>,
    words: usize,
    lock: Mutex<()>,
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
// SAFETY: a shared reference reaches the words only as `SyncCell`s, which are `Sync`.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// `None` if the system has not that much memory.
    pub fn zeroed(words: usize) -> Option<Self> {
        let bytes = words
            .checked_add(2 * MARGIN)?
            .checked_mul(size_of::<u32>())?;
        let inner_bytes = words * size_of::<u32>();
        let (start, owner) = if inner_bytes >= HUGE_PAGE
            && let stagger = next_stagger()
            && let Ok(mut pages) =
                MmapMut::map_anon(bytes.checked_add(stagger)?.next_multiple_of(HUGE_PAGE))
        {
            // Only advice: without huge pages the run is a little slower. The margins alone are
            // not worth one more.
            #[cfg(target_os = "linux")]
            let _ = pages.advise_range(
                memmap2::Advice::HugePage,
                0,
                inner_bytes.next_multiple_of(HUGE_PAGE),
            );
            (
                pages[stagger..].as_mut_ptr().cast(),
                Owner::Pages { _pages: pages },
            )
        } else {
            let (mut lines, count) = (Vec::new(), bytes.div_ceil(size_of::<CacheLine>()));
            lines.try_reserve_exact(count).ok()?;
            lines.resize(count, CacheLine([0; 16]));
            (lines.as_mut_ptr().cast(), Owner::Heap { _lines: lines })
        };
        Some(Self {
            start: NonNull::new(start)?,
            words,
            lock: Mutex::new(()),
            _owner: owner,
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
    pub fn cells<T: Lane>(&self) -> &[SyncCell<T>] {
        let length = self.words * size_of::<u32>() / size_of::<T>();
        // SAFETY: the owner holds `words` initialised words after the margin, aligned for any lane type.
        // Any bits are a valid `T`, and `words` needs `&mut self`, so no plain reference is alive.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().add(MARGIN).cast(), length) }
    }

    #[inline(always)]
    pub fn with_margins<T: Lane>(&self, cpu: Cpu) -> WithMargins<'_, T> {
        let length = (self.words + 2 * MARGIN) * size_of::<u32>() / size_of::<T>();
        // SAFETY: as in `cells`; the margins are initialised too.
        let cells = unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), length) };
        WithMargins { cells, cpu }
    }

    /// The bits that a register gets from the real element at a word. Words outside the buffer are 0.
    #[inline]
    pub fn bits(&self, first: i64, dtype: Dtype) -> u64 {
        let word = |at: i64| {
            let word = self.cells::<i32>().get(at as usize);
            word.map_or(0, |word| u64::from(word.get() as u32))
        };
        match dtype.bytes() {
            ..4 => Scalar::from_stored(dtype, [word(first), 0]).real().bits(),
            4 => word(first),
            _ => word(first) | word(first + 1) << 32,
        }
    }

    /// A run of words; `None` if they are not all there.
    pub fn copy(&self, first: usize, count: usize) -> Option<Vec<u32>> {
        let cells = self.cells::<i32>().get(first..)?.get(..count)?;
        let mut words = vec![0; count];
        SyncCell::get_all(cells, bytemuck::cast_slice_mut(&mut words), Cpu::PORTABLE);
        Some(words)
    }

    /// Cores take turns at atomics on elements of two words, which no atomic of one word can cover.
    pub fn lock(&self) -> MutexGuard<'_, ()> {
        self.lock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn words(&mut self) -> &mut [u32] {
        // SAFETY: as in `cells`; `&mut self` shows that no cell is borrowed.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr().add(MARGIN), self.words) }
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.words).expect("there is room for a copy of a block");
        let words = bytemuck::cast_slice_mut(copy.words());
        SyncCell::get_all(self.cells::<i32>(), words, Cpu::PORTABLE);
        copy
    }
}

/// A buffer's elements, of which a few before the first and after the last can be reached too.
#[derive(Clone, Copy)]
pub(crate) struct WithMargins<'a, T> {
    cells: &'a [SyncCell<T>],
    cpu: Cpu,
}

impl<'a, T: Lane> WithMargins<'a, T> {
    /// `count` runs of `length` elements. One starts at `first`, and each other `step` further on.
    /// `None` if they pass a margin.
    #[inline(always)]
    pub fn runs(self, first: i32, step: i32, count: usize, length: usize) -> Option<Runs<'a, T>> {
        let margin = MARGIN * size_of::<u32>() / size_of::<T>();
        let room = self.cells.len().checked_sub(length)? as u64;
        let start = i64::from(first) + margin as i64;
        let last = start + i64::from(step) * (i64::from(u32::try_from(count).ok()?) - 1);
        (start as u64 <= room && last as u64 <= room).then(|| Runs {
            first: self.cells.as_ptr().wrapping_add(start as usize),
            step: step as isize,
            count,
            length,
            cpu: self.cpu,
            buffer: PhantomData,
        })
    }
}

/// Equally long and evenly spaced runs of elements, with one bounds check for all of them.
#[derive(Clone, Copy)]
pub(crate) struct Runs<'a, T> {
    first: *const SyncCell<T>,
    step: isize,
    count: usize,
    length: usize,
    cpu: Cpu,
    buffer: PhantomData<&'a Buffer>,
}

impl<'a, T: Lane> Runs<'a, T> {
    #[inline(always)]
    pub fn run(self, number: usize) -> &'a [SyncCell<T>] {
        assert!(number < self.count);
        // SAFETY: `runs` has found the first and the last in the buffer, and this lies between them.
        unsafe {
            std::slice::from_raw_parts(self.first.offset(number as isize * self.step), self.length)
        }
    }

    #[inline(always)]
    pub fn read(self, number: usize, values: &mut [T]) {
        SyncCell::get_all(self.run(number), values, self.cpu);
    }

    #[inline(always)]
    pub fn write(self, number: usize, values: &[T]) {
        SyncCell::set_all(self.run(number), values, self.cpu);
    }

    /// Asks the CPU to fetch what lies `distance` elements after a run, which may be anywhere.
    #[inline(always)]
    pub fn prefetch(self, number: usize, distance: isize) {
        let start = self.run(number).as_ptr().wrapping_offset(distance);
        for line in 0..(self.length * size_of::<T>()).div_ceil(size_of::<CacheLine>()) {
            let _address = start.cast::<CacheLine>().wrapping_add(line);
            // SAFETY: a prefetch reads nothing and never faults, and every x86-64 has it.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T1)
            }
        }
    }
}

/// A buffer that no two cores can share, so that the compiler may vectorise any loop over it.
pub(crate) struct PlainBuffer(Buffer, PhantomData<Cell<u32>>);

impl PlainBuffer {
    pub fn zeroed(words: usize) -> Option<Self> {
        Some(Self(Buffer::zeroed(words)?, PhantomData))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn cells<T: Lane>(&self) -> &[Cell<T>] {
        // SAFETY: both kinds of cell are laid out as `T`. This type is not `Sync`, and gives its
        // buffer to nobody.
        unsafe { &*(std::ptr::from_ref(self.0.cells::<T>()) as *const [Cell<T>]) }
    }
}
