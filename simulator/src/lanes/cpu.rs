//! Compiles a loop once for each level of vector instructions, and picks one at run time.

use pulp::Arch;

use super::WARP;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cpu(Arch);

impl Cpu {
    pub fn detect() -> Self {
        Self(Arch::new())
    }

    /// Only the instructions that every CPU of this architecture has.
    #[cfg(test)]
    pub fn portable() -> Self {
        Self(Arch::Scalar)
    }

    /// `work` only gets this CPU's instructions where it is inlined, so mark it `#[inline(always)]`.
    /// The `Cpu` that it is given is a constant in each copy.
    #[inline(always)]
    pub fn run<Result>(self, work: impl FnOnce(Self) -> Result) -> Result {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Arch::V3(avx2) => avx2.vectorize(WithAvx2(work, avx2)),
            _ => without_extensions(work),
        }
    }

    /// A bit for each lane, whose value is 0 or -1.
    #[inline(always)]
    pub fn pack(self, lanes: [i32; WARP]) -> u32 {
        match self.0 {
            // The optimiser does not find this instruction by itself.
            #[cfg(target_arch = "x86_64")]
            Arch::V3(avx2) => {
                let [a, b, c, d] = bytemuck::cast::<_, [[i32; 8]; 4]>(lanes);
                let mut bits = 0;
                for piece in [d, c, b, a] {
                    bits = bits << 8 | avx2.avx._mm256_movemask_ps(pulp::cast(piece)) as u32;
                }
                bits
            }
            _ => (0..WARP).fold(0, |bits, lane| bits | lanes[lane] as u32 & 1 << lane),
        }
    }
}

/// Out of line, to keep the copy that seldom runs away from the code that does.
#[inline(never)]
fn without_extensions<Result>(work: impl FnOnce(Cpu) -> Result) -> Result {
    work(Cpu(Arch::Scalar))
}

#[cfg(target_arch = "x86_64")]
struct WithAvx2<Work>(Work, pulp::x86::V3);

#[cfg(target_arch = "x86_64")]
impl<Result, Work: FnOnce(Cpu) -> Result> pulp::NullaryFnOnce for WithAvx2<Work> {
    type Output = Result;

    #[inline(always)]
    fn call(self) -> Result {
        self.0(Cpu(Arch::V3(self.1)))
    }
}
