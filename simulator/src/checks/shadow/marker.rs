//! What it takes to make marks: a clock, a short number for each instruction, and memory.

use super::mark::Mark;
use crate::budget::Meter;
use crate::checks::clock::Clock;
use crate::memory::PlainBuffer;

pub(crate) struct Marker<'a> {
    pub clock: Clock,
    pub pool: Pool,
    pub meter: &'a Meter,
    /// A mark has little room, so instructions are numbered as they first use memory. By address,
    /// one more than that number.
    sites: Vec<u32>,
    addresses: Vec<u32>,
}

impl<'a> Marker<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self {
            clock: Clock::default(),
            pool: Pool::default(),
            meter,
            sites: Vec::new(),
            addresses: Vec::new(),
        }
    }

    /// The mark of lane 0 for the instruction at `address`, now.
    #[inline(always)]
    pub fn mark(&mut self, address: u32) -> Mark {
        let site = match self.sites.get(address as usize) {
            Some(&site) if site > 0 => site - 1,
            _ => self.add_site(address),
        };
        Mark::new(self.clock.now, site)
    }

    #[cold]
    fn add_site(&mut self, address: u32) -> u32 {
        let site = (self.addresses.len() as u32).min(Mark::LAST_SITE);
        self.addresses.push(address);
        self.sites
            .resize(self.sites.len().max(address as usize + 1), 0);
        self.sites[address as usize] = site + 1;
        site
    }

    /// Of the instruction that made a mark.
    pub fn address(&self, mark: Mark) -> u32 {
        self.addresses[mark.site() as usize]
    }
}

/// Buffers that earlier launches used. Their marks are all from before the present phase, so they
/// need no clearing.
#[derive(Default)]
pub(crate) struct Pool {
    firsts: Vec<PlainBuffer>,
    /// Kept apart, since these have no times and would not pass for old marks.
    seconds: Vec<PlainBuffer>,
    /// Set when the system refuses memory, after which races may be missed.
    pub has_run_out: bool,
}

impl Pool {
    /// Below this many words, a buffer is worth keeping whatever comes next.
    const SMALL: usize = 1 << 16;
    const MOST: usize = 32;

    pub fn take(&mut self, words: usize, is_second: bool) -> Option<PlainBuffer> {
        let buffers = if is_second {
            &mut self.seconds
        } else {
            &mut self.firsts
        };
        let fits = |buffer: &PlainBuffer| (words..=words + words / 8).contains(&buffer.len());
        if let Some(index) = buffers.iter().rposition(fits) {
            return Some(buffers.remove(index));
        }
        if words > Self::SMALL {
            for buffers in [&mut self.firsts, &mut self.seconds] {
                buffers.retain(|buffer| buffer.len() <= Self::SMALL);
            }
        }
        let buffer = PlainBuffer::zeroed(words);
        self.has_run_out |= buffer.is_none();
        buffer
    }

    pub fn give(&mut self, first: Option<PlainBuffer>, second: Option<PlainBuffer>) {
        for (buffers, buffer) in [(&mut self.firsts, first), (&mut self.seconds, second)] {
            buffers.extend(buffer);
            if buffers.len() > Self::MOST {
                buffers.remove(0);
            }
        }
    }
}
