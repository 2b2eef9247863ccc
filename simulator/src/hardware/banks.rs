//! How many passes does a warp's access to shared memory take?
//!
//! Consecutive words lie in consecutive banks, and a bank serves one word in a pass. Lanes that
//! want the same word all get it at once, which is a broadcast.

use super::Description;

const MOST_BANKS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passes {
    pub taken: u32,
    /// Had the words been spread evenly over the banks.
    pub ideal: u32,
}

impl Passes {
    /// 32 for a 32-way conflict, and 1 for none.
    pub fn ways(self) -> u32 {
        self.taken.div_ceil(self.ideal.max(1))
    }
}

/// For one request, in which each lane uses `bytes` bytes at one of the byte `addresses`. Sorts them.
pub fn bank_passes(machine: &Description, addresses: &mut [u64], bytes: u32) -> Passes {
    let banks = machine.banks.clamp(1, MOST_BANKS);
    let mut queues = [0u32; MOST_BANKS as usize];
    let (mut words, mut taken) = (0u32, 0);
    addresses.sort_unstable();
    for same_word in addresses.chunk_by(|a, b| a / 4 == b / 4) {
        for part in 0..bytes.div_ceil(4) {
            let word = (same_word[0] / 4) as u32 + part;
            let queue = &mut queues[(word % banks) as usize];
            *queue += 1;
            taken = taken.max(*queue);
            words += 1;
        }
    }
    Passes {
        taken,
        ideal: words.div_ceil(banks),
    }
}
