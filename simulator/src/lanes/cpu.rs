//! Compiles a loop once for each level of vector instructions, and picks one at run time.

#![allow(unsafe_code)]

use super::WARP;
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

    /// The opposite of [`Self::pack`].
    #[inline(always)]
    pub fn spread(self, bits: u32) -> [i32; WARP] {
        let byte = |number: u32| SPREAD_BYTES[(bits >> (8 * number)) as u8 as usize];
        bytemuck::cast([byte(0), byte(1), byte(2), byte(3)])
    }
}

/// For each byte of a mask, its bits as 0 or -1. Made from a comparison instead, a blend becomes a
/// masked store, which some CPUs do ten times slower.
static SPREAD_BYTES: [[i32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        table[entry / 8][entry % 8] = -((((entry / 8) >> (entry % 8)) & 1) as i32);
        entry += 1;
    }
    table
};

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
