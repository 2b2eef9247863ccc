//! Compiles a loop once for each level of vector instructions, and picks one at run time.

#![allow(unsafe_code)]

use bytemuck::{cast_slice, cast_slice_mut};

use super::{Lane, WARP};
use crate::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cpu(Level);

/// Only [`Cpu::detect`] picks a level above the portable one, so to hold one is proof of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

impl Cpu {
    /// Only the instructions that every CPU of this architecture has.
    pub const PORTABLE: Self = Self(Level::Portable);

    pub fn chosen(settings: &Settings) -> Self {
        if settings.portable {
            Self::PORTABLE
        } else {
            Self::detect()
        }
    }

    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
        {
            return Self(Level::Avx2);
        }
        Self::PORTABLE
    }

    #[inline(always)]
    pub fn has_avx2(self) -> bool {
        self != Self::PORTABLE
    }

    /// `work` only gets this CPU's instructions where it is inlined, so mark it `#[inline(always)]`.
    /// The `Cpu` that it is given is a constant in each copy.
    #[inline(always)]
    pub fn run<Result>(self, work: impl FnOnce(Self) -> Result) -> Result {
        self.run_with(
            (),
            (),
            (),
            (),
            #[inline(always)]
            |cpu, (), (), (), ()| work(cpu),
        )
    }

    /// The same for the hottest paths: arguments travel in registers, and captures through memory.
    #[inline(always)]
    pub fn run_with<A, B, C, D, Result>(
        self,
        a: A,
        b: B,
        c: C,
        d: D,
        work: impl FnOnce(Self, A, B, C, D) -> Result,
    ) -> Result {
        match self.0 {
            // SAFETY: `detect` has found each of the features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(a, b, c, d, work) },
            Level::Portable => without_extensions(a, b, c, d, work),
        }
    }

    /// A bit for each lane, whose value is 0 or -1.
    #[inline(always)]
    pub fn pack(self, lanes: [i32; WARP]) -> u32 {
        match self.0 {
            // The optimiser does not find these instructions by itself.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => {
                use std::arch::x86_64::*;
                let [a, b, c, d]: [__m256i; 4] = bytemuck::cast(lanes);
                // SAFETY: `detect` has found AVX2.
                unsafe {
                    let bytes =
                        _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
                    let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
                    _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, order)) as u32
                }
            }
            Level::Portable => {
                (0..WARP).fold(0, |bits, lane| bits | lanes[lane] as u32 & 1 << lane)
            }
        }
    }

    /// Copies the lanes whose bits are set. There are 8, 16 or 32 lanes.
    #[inline(always)]
    pub fn blend<T: Lane>(self, held: &mut [T], values: &[T], bits: u32) {
        let lane_of = |word| word * size_of::<u32>() / size_of::<T>();
        self.blend_words(cast_slice_mut(held), cast_slice(values), bits, lane_of);
    }

    /// Copies each word for which `lane_of` gives a bit that is set.
    #[inline(always)]
    pub fn blend_words(
        self,
        held: &mut [u32],
        values: &[u32],
        bits: u32,
        lane_of: impl Fn(usize) -> usize,
    ) {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => {
                use {bytemuck::cast, std::arch::x86_64::*};
                let (held, values) = (held.as_chunks_mut::<8>().0, values.as_chunks::<8>().0);
                for part in 0..held.len() {
                    let mut to_sign = [0; 8];
                    for (word, shift) in to_sign.iter_mut().enumerate() {
                        *shift = 31 - lane_of(8 * part + word) as i32;
                    }
                    // SAFETY: `detect` has found AVX2.
                    held[part] = cast(unsafe {
                        let chosen =
                            _mm256_sllv_epi32(_mm256_set1_epi32(bits as i32), cast(to_sign));
                        opaque(_mm256_blendv_ps(
                            cast(held[part]),
                            cast(values[part]),
                            cast(chosen),
                        ))
                    });
                }
            }
            Level::Portable => {
                for word in 0..held.len() {
                    let is_chosen = bits & 1u32.unbounded_shl(lane_of(word) as u32) != 0;
                    held[word] ^= (held[word] ^ values[word]) & u32::from(is_chosen).wrapping_neg();
                }
            }
        }
    }

    /// The least of some numbers, and how far each is from it. `None` unless all are less than 8 away.
    #[inline(always)]
    pub fn offsets_from_least(self, numbers: [i32; 8]) -> Option<(i32, [i32; 8])> {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `detect` has found AVX2.
            Level::Avx2 => unsafe {
                use {bytemuck::cast, std::arch::x86_64::*};
                let numbers = cast(numbers);
                let least =
                    _mm256_min_epi32(numbers, _mm256_permute2x128_si256::<1>(numbers, numbers));
                let least = _mm256_min_epi32(least, _mm256_shuffle_epi32::<0x4e>(least));
                let least = _mm256_min_epi32(least, _mm256_shuffle_epi32::<0xb1>(least));
                let offsets = _mm256_sub_epi32(numbers, least);
                let are_near = _mm256_testz_si256(offsets, _mm256_set1_epi32(!7)) != 0;
                are_near.then_some((_mm256_cvtsi256_si32(least), cast(offsets)))
            },
            Level::Portable => {
                let least = numbers.into_iter().min()?;
                let offsets = numbers.map(|number| number.wrapping_sub(least));
                offsets
                    .iter()
                    .all(|offset| (0..8).contains(offset))
                    .then_some((least, offsets))
            }
        }
    }

    /// The value at each place.
    #[inline(always)]
    pub fn permute(self, values: [i32; 8], places: [i32; 8]) -> [i32; 8] {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => {
                use {bytemuck::cast, std::arch::x86_64::*};
                // SAFETY: `detect` has found AVX2.
                cast(unsafe { _mm256_permutevar8x32_epi32(cast(values), cast(places)) })
            }
            Level::Portable => places.map(|place| values[place as usize % 8]),
        }
    }

    /// Exchanges rows and columns. A row has 32 bytes.
    #[inline(always)]
    pub fn transpose<T: Lane, const SIDE: usize>(
        self,
        rows: [[T; SIDE]; SIDE],
    ) -> [[T; SIDE]; SIDE] {
        let mut columns = rows;
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => {
                use {bytemuck::cast, std::arch::x86_64::*};
                let parts: &mut [[u32; 8]] = cast_slice_mut(columns.as_flattened_mut());
                // Each round exchanges the corners of squares that are twice as large.
                macro_rules! round {
                    ($distance:expr, |$a:ident, $b:ident| $pair:expr) => {
                        for upper in 0..SIDE {
                            if upper & $distance == 0 {
                                let lower = upper + $distance;
                                let [$a, $b]: [__m256i; 2] = cast([parts[upper], parts[lower]]);
                                // SAFETY: `detect` has found AVX2.
                                [parts[upper], parts[lower]] = cast(unsafe { $pair });
                            }
                        }
                    };
                }
                if SIDE == 8 {
                    round!(1, |a, b| [
                        _mm256_blend_epi32::<0xaa>(a, _mm256_slli_epi64::<32>(b)),
                        _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(a), b),
                    ]);
                }
                round!(SIDE / 4, |a, b| [
                    _mm256_unpacklo_epi64(a, b),
                    _mm256_unpackhi_epi64(a, b)
                ]);
                round!(SIDE / 2, |a, b| [
                    _mm256_permute2x128_si256::<0x20>(a, b),
                    _mm256_permute2x128_si256::<0x31>(a, b),
                ]);
            }
            Level::Portable => {
                for cell in 0..SIDE * SIDE {
                    columns[cell / SIDE][cell % SIDE] = rows[cell % SIDE][cell / SIDE];
                }
            }
        }
        columns
    }
}

/// Hides where a vector came from. Otherwise the optimiser makes a masked store of a blend, which
/// some CPUs do ten times slower.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
#[inline]
fn opaque(mut vector: std::arch::x86_64::__m256) -> std::arch::x86_64::__m256 {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags))
    };
    vector
}

/// Out of line, to keep the copy that seldom runs away from the code that does.
#[inline(never)]
fn without_extensions<A, B, C, D, Result>(
    a: A,
    b: B,
    c: C,
    d: D,
    work: impl FnOnce(Cpu, A, B, C, D) -> Result,
) -> Result {
    work(Cpu::PORTABLE, a, b, c, d)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn with_avx2<A, B, C, D, Result>(
    a: A,
    b: B,
    c: C,
    d: D,
    work: impl FnOnce(Cpu, A, B, C, D) -> Result,
) -> Result {
    work(Cpu(Level::Avx2), a, b, c, d)
}
