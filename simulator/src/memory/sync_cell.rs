//! An element that the blocks on several cores may read and write at the same time.
//!
//! Nothing stops two cores from meeting at one word: an unchecked kernel may race, and even one
//! that does not loads whole warps, past its active lanes. So every access here is, to Rust's memory
//! model, a series of atomic operations on aligned 32-bit words. Those never make a data race, and
//! never mix sizes, whatever types a program uses on one array.
//!
//! A relaxed atomic is an ordinary move, but the compiler never joins several into a vector. The
//! wider moves are therefore one line of assembly each: see [`Unit`].

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::lanes::{Cpu, Lane};

#[repr(transparent)]
pub(crate) struct SyncCell<T>(UnsafeCell<T>);

// SAFETY: all accesses are atomic and of one size, and any bits are a valid lane.
unsafe impl<T: Lane> Sync for SyncCell<T> {}

impl<T: Lane> SyncCell<T> {
    /// The cell as an atomic, if it is a single word.
    #[inline(always)]
    fn word(&self) -> Option<&AtomicU32> {
        // SAFETY: a lane of this size has the atomic's alignment, and is only used atomically.
        (size_of::<T>() == 4).then(|| unsafe { AtomicU32::from_ptr(self.0.get().cast()) })
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        T::from_bits(match self.word() {
            Some(word) => word.load(Relaxed).into(),
            // SAFETY: the only other size of a lane is two words.
            None => unsafe { u64::load(self.0.get().cast()) },
        })
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        let bits = value.number().bits();
        match self.word() {
            Some(word) => word.store(bits as u32, Relaxed),
            // SAFETY: as in `get`.
            None => unsafe { u64::store(self.0.get().cast(), bits) },
        }
    }

    /// Replaces the value in one step, and gives the old one. For a cell of two words it is one
    /// step only among those who hold [`super::Buffer::lock`].
    #[inline(always)]
    pub fn update(&self, mut update: impl FnMut(T) -> T) -> T {
        if let Some(word) = self.word() {
            let update = |bits: u32| update(T::from_bits(bits.into())).number().bits() as u32;
            return T::from_bits(word.update(AcqRel, Acquire, update).into());
        }
        let old = self.get();
        let new = update(old);
        // A thread that only polls a flag must not undo another core's plain store to it.
        if new.number() != old.number() {
            self.set(new);
        }
        old
    }

    /// The same for adding to an `int32`, in one instruction, which never has to try again.
    #[inline(always)]
    pub fn add_int32(&self, value: T) -> T {
        let word = self.word().expect("an `int32` is one word");
        T::from_bits(word.fetch_add(value.number().bits() as u32, AcqRel).into())
    }

    /// Gets equally many neighbours, with the widest moves that the CPU has.
    #[inline(always)]
    pub fn get_all(cells: &[Self], values: &mut [T], cpu: Cpu) {
        assert_eq!(cells.len(), values.len());
        let (from, to) = (cells.as_ptr(), values.as_mut_ptr());
        // SAFETY: both slices have that many bytes, and any bits are a valid lane.
        let done = unsafe { copy::<false>(from.cast(), to.cast(), size_of_val(cells), cpu) };
        for index in done / size_of::<T>()..cells.len() {
            values[index] = cells[index].get();
        }
    }

    /// Sets them likewise.
    #[inline(always)]
    pub fn set_all(cells: &[Self], values: &[T], cpu: Cpu) {
        assert_eq!(cells.len(), values.len());
        let (from, to) = (values.as_ptr(), cells.as_ptr().cast_mut());
        // SAFETY: as in `get_all`; a cell may be written through a shared reference.
        let done = unsafe { copy::<true>(from.cast(), to.cast(), size_of_val(cells), cpu) };
        for index in done / size_of::<T>()..cells.len() {
            cells[index].set(values[index]);
        }
    }
}

/// Copies as many whole vectors as fit in `bytes`, and says how many bytes those were.
///
/// # Safety
/// Both pointers are valid for `bytes`. One leads to cells, and the other to unshared values.
#[inline(always)]
unsafe fn copy<const TO_CELLS: bool>(
    from: *const u8,
    to: *mut u8,
    bytes: usize,
    cpu: Cpu,
) -> usize {
    macro_rules! by {
        ($unit:ty) => {{
            let (from, to) = (from.cast::<$unit>(), to.cast::<$unit>());
            let count = bytes / size_of::<$unit>();
            for index in 0..count {
                // SAFETY: the unit lies within `bytes`, and the CPU has its instruction.
                unsafe {
                    let (from, to) = (from.add(index), to.add(index));
                    match TO_CELLS {
                        true => Unit::store(to, from.read_unaligned()),
                        false => to.write_unaligned(Unit::load(from)),
                    }
                }
            }
            count * size_of::<$unit>()
        }};
    }
    match cpu.has_avx2() {
        #[cfg(target_arch = "x86_64")]
        true => by!(std::arch::x86_64::__m256i),
        _ => by!(Vector),
    }
}

/// Several words of cells that move together.
///
/// Assembly is sound if some Rust code could have done whatever it does. These CPUs promise of a
/// wide move at least that each byte moves once and whole. A load is thus as if, for each byte, we
/// loaded its word with a relaxed atomic and kept that byte; a store, as if we replaced each byte by
/// a relaxed update of its word. Only a word that is raced on can come out as a mixture. That cannot
/// spread to the simulator: it goes into a register, and any index is checked after that.
///
/// # Safety
/// The pointer leads to enough cells, and the CPU has the instruction.
trait Unit: Sized {
    unsafe fn load(from: *const Self) -> Self;
    unsafe fn store(to: *mut Self, value: Self);
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! unit {
    ($(#[$needs:meta])? $unit:ty, $class:ident, $load:literal, $store:literal) => {
        impl Unit for $unit {
            #[inline]
            $(#[$needs])?
            unsafe fn load(from: *const Self) -> Self {
                let value;
                // SAFETY: the trait has the argument.
                unsafe {
                    std::arch::asm!($load, out($class) value, in(reg) from, options(nostack, preserves_flags, readonly))
                };
                value
            }

            #[inline]
            $(#[$needs])?
            unsafe fn store(to: *mut Self, value: Self) {
                // SAFETY: the trait has the argument.
                unsafe {
                    std::arch::asm!($store, in($class) value, in(reg) to, options(nostack, preserves_flags))
                }
            }
        }
    };
}

// `Vector` is the widest unit that every CPU of the architecture has.
cfg_select! {
    target_arch = "x86_64" => {
        use std::arch::x86_64::{__m128i as Vector, __m256i};
        unit!(u64, reg, "mov {0}, [{1}]", "mov [{1}], {0}");
        unit!(Vector, xmm_reg, "movdqu {0}, [{1}]", "movdqu [{1}], {0}");
        unit!(#[target_feature(enable = "avx")] __m256i, ymm_reg, "vmovdqu {0}, [{1}]", "vmovdqu [{1}], {0}");
    }
    target_arch = "aarch64" => {
        use std::arch::aarch64::uint32x4_t as Vector;
        unit!(u64, reg, "ldr {0}, [{1}]", "str {0}, [{1}]");
        unit!(Vector, vreg, "ldr {0:q}, [{1}]", "str {0:q}, [{1}]");
    }
    _ => {
        type Vector = u64;

        impl Unit for u64 {
            unsafe fn load(from: *const Self) -> Self {
                // SAFETY: cells are aligned to words, and only used atomically.
                let words = unsafe { &*from.cast::<[AtomicU32; 2]>() };
                bytemuck::cast(words.each_ref().map(|word| word.load(Relaxed)))
            }

            unsafe fn store(to: *mut Self, value: Self) {
                // SAFETY: as in `load`.
                let words = unsafe { &*to.cast::<[AtomicU32; 2]>() };
                for (word, half) in words.iter().zip(bytemuck::cast::<_, [u32; 2]>(value)) {
                    word.store(half, Relaxed);
                }
            }
        }
    }
}
