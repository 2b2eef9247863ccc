//! A set of the threads of one block, a bit for each.

use std::ops::Range;

use tgc_assembler::limits::THREADS_PER_BLOCK;

use super::WARP;
use super::transfer::for_each_lane;

const MOST_WARPS: usize = THREADS_PER_BLOCK as usize / WARP;

/// The words that one vector instruction joins or splits; all that a usual block has.
const CHUNK: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mask {
    warps: [u32; MOST_WARPS],
    /// From the first warp with a thread to just after the last.
    span: Range<u8>,
    /// The same in threads.
    extent: Range<u16>,
    count: u16,
}

impl Mask {
    /// The first `threads` threads.
    pub fn all(threads: usize) -> Self {
        let bits = |warp: usize| u32::MAX >> ((warp + 1) * WARP).saturating_sub(threads);
        Self::from_warps(0..threads.div_ceil(WARP), bits)
    }

    pub fn of(lanes: impl IntoIterator<Item = usize>) -> Self {
        let (mut warps, mut end) = ([0; MOST_WARPS], 0);
        for lane in lanes {
            warps[lane / WARP] |= 1 << (lane % WARP);
            end = end.max(lane / WARP + 1);
        }
        Self::from_warps(0..end, |warp| warps[warp])
    }

    #[inline(always)]
    pub fn from_warps(span: Range<usize>, bits: impl FnMut(usize) -> u32) -> Self {
        let mut mask = Self::default();
        mask.refill(span.clone(), span, bits);
        mask
    }

    /// The same in place, which spares a copy, and from one item for each warp.
    #[inline(always)]
    pub fn refill<Item>(
        &mut self,
        span: Range<usize>,
        items: impl Iterator<Item = Item>,
        mut bits: impl FnMut(Item) -> u32,
    ) {
        self.warps = [0; MOST_WARPS];
        let mut count = 0;
        for (word, item) in self.warps[span.clone()].iter_mut().zip(items) {
            *word = bits(item);
            count += word.count_ones();
        }
        self.count = count as u16;
        self.measure(span);
    }

    /// Becomes some consecutive threads, of which there is at least one.
    #[inline(always)]
    pub fn refill_densely(&mut self, threads: Range<usize>) {
        for (warp, word) in self.warps.iter_mut().enumerate() {
            let from = |thread: usize| {
                u32::MAX.unbounded_shl((thread as u32).saturating_sub((warp * WARP) as u32))
            };
            *word = from(threads.start) & !from(threads.end);
        }
        self.span = (threads.start / WARP) as u8..threads.end.div_ceil(WARP) as u8;
        self.extent = threads.start as u16..threads.end as u16;
        self.count = threads.len() as u16;
    }

    /// Works out the span and the extent, which lie within these warps.
    #[inline(always)]
    fn measure(&mut self, mut warps: Range<usize>) {
        if self.is_empty() {
            (self.span, self.extent) = (0..0, 0..0);
            return;
        }
        while self.warp(warps.start) == 0 {
            warps.start += 1;
        }
        while self.warp(warps.end - 1) == 0 {
            warps.end -= 1;
        }
        let start = warps.start * WARP + self.warp(warps.start).trailing_zeros() as usize;
        let end = warps.end * WARP - self.warp(warps.end - 1).leading_zeros() as usize;
        self.span = warps.start as u8..warps.end as u8;
        self.extent = start as u16..end as u16;
    }

    /// The bits of each warp in the span.
    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        &self.warps[self.span()]
    }

    /// Changes each word in the other's span, and perhaps a few around it.
    #[inline(always)]
    fn combine(&mut self, other: &Self, operation: impl Fn(u32, u32) -> u32) {
        for chunk in 0..MOST_WARPS / CHUNK {
            let first = chunk * CHUNK;
            for warp in first..first + CHUNK {
                self.warps[warp] = operation(self.warps[warp], other.warps[warp]);
            }
            if other.span().end <= first + CHUNK {
                break;
            }
        }
    }

    #[inline(always)]
    pub fn warp(&self, warp: usize) -> u32 {
        self.warps[warp % MOST_WARPS]
    }

    /// The warps outside this range have no thread in the set.
    #[inline(always)]
    pub fn span(&self) -> Range<usize> {
        self.span.start.into()..self.span.end.into()
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// From the first thread to just after the last.
    #[inline(always)]
    pub fn extent(&self) -> Range<usize> {
        self.extent.start.into()..self.extent.end.into()
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.warp(lane / WARP) >> (lane % WARP) & 1 != 0
    }

    pub fn first(&self) -> Option<usize> {
        self.extent().next()
    }

    /// Whether the threads are consecutive.
    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        self.extent().len() == self.count()
    }

    /// Whether visiting each thread is quicker than a pass over all the lanes between them.
    #[inline(always)]
    pub fn is_sparse(&self) -> bool {
        3 * self.count() < self.extent().len()
    }

    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        let in_warp = |warp| lanes_of(self.warp(warp)).map(move |lane| warp * WARP + lane);
        self.span().flat_map(in_warp)
    }

    /// Visits each thread as its warp and its place in the warp. Faster than [`Self::lanes`].
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        for warp in self.span() {
            for_each_lane(
                self.warp(warp),
                #[inline(always)]
                |lane| visit(warp, lane),
            );
        }
    }

    /// The threads in a range of lanes, counted from its start.
    pub fn part(&self, lanes: Range<usize>) -> Self {
        Self::from_warps(0..lanes.len().div_ceil(WARP), |warp| {
            self.bits_of(&lanes, warp)
        })
    }

    /// From the first thread in a range of lanes to just after the last.
    pub fn extent_within(&self, lanes: Range<usize>) -> Option<Range<usize>> {
        let words = (0..lanes.len().div_ceil(WARP))
            .map(|warp| (lanes.start + warp * WARP, self.bits_of(&lanes, warp)));
        let mut words = words.filter(|&(_, bits)| bits != 0);
        let first = words.next()?;
        let last = words.next_back().unwrap_or(first);
        Some(first.0 + first.1.trailing_zeros() as usize..last.0 + last.1.ilog2() as usize + 1)
    }

    /// The places that have a thread in any of the parts of `size` lanes.
    #[inline(always)]
    pub fn fold(&self, size: usize) -> Self {
        if size.is_multiple_of(WARP) {
            let (warps, end) = (size / WARP, self.span().end);
            return Self::from_warps(0..warps, |mut warp| {
                let mut all = 0;
                while warp < end {
                    (all, warp) = (all | self.warp(warp), warp + warps);
                }
                all
            });
        }
        let parts = self.extent().start / size..self.extent().end.div_ceil(size);
        Self::from_warps(0..size.div_ceil(WARP), |warp| {
            let each = parts
                .clone()
                .map(|part| self.bits_of(&(part * size..(part + 1) * size), warp));
            each.fold(0, |all, bits| all | bits)
        })
    }

    /// One warp of [`Self::part`].
    #[inline(always)]
    fn bits_of(&self, lanes: &Range<usize>, warp: usize) -> u32 {
        let first = lanes.start + warp * WARP;
        let both =
            u64::from(self.warp(first / WARP + 1)) << WARP | u64::from(self.warp(first / WARP));
        (both >> (first % WARP)) as u32 & u32::MAX >> (first + WARP).saturating_sub(lanes.end)
    }

    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut kept = [0; MOST_WARPS];
        self.for_each(|warp, lane| kept[warp] |= u32::from(keep(warp * WARP + lane)) << lane);
        Self::from_warps(self.span(), |warp| kept[warp])
    }

    /// Adds threads that are not in the set yet.
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.combine(other, |ours, theirs| ours | theirs);
        if self.is_empty() {
            (self.span, self.extent) = (other.span.clone(), other.extent.clone());
        } else if !other.is_empty() {
            self.span = self.span.start.min(other.span.start)..self.span.end.max(other.span.end);
            self.extent =
                self.extent.start.min(other.extent.start)..self.extent.end.max(other.extent.end);
        }
        self.count += other.count;
    }

    /// Takes out threads that are all in the set.
    #[inline(always)]
    pub fn remove(&mut self, other: &Self) {
        self.combine(other, |ours, theirs| ours & !theirs);
        self.count -= other.count;
        let (mut left, gone) = (self.span(), other.extent());
        if other.is_dense() && gone.end == self.extent().end {
            left.end = gone.start.div_ceil(WARP);
        }
        self.measure(left);
    }
}

/// The lanes of one warp whose bits are set, in rising order.
pub(crate) fn lanes_of(bits: u32) -> impl Iterator<Item = usize> + Clone {
    let nonzero = |bits: u32| (bits != 0).then_some(bits);
    std::iter::successors(nonzero(bits), move |bits| nonzero(bits & (bits - 1)))
        .map(|bits| bits.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_and_joining_keep_the_extent_and_count() {
        let mut rest = Mask::all(100);
        let ends = rest.filter(|lane| !(40..70).contains(&lane));
        rest.remove(&ends);
        assert_eq!(
            (rest.extent(), rest.span(), rest.is_dense()),
            (40..70, 1..3, true)
        );
        assert_eq!(
            (ends.extent(), ends.count(), ends.is_dense()),
            (0..100, 70, false)
        );
        assert!(rest.lanes().eq(40..70));
        assert!(ends.part(35..75).lanes().eq((0..5).chain(35..40)));
        assert_eq!(
            [0..45, 45..65, 45..95].map(|lanes| ends.extent_within(lanes)),
            [Some(0..40), None, Some(70..95)]
        );
        assert!(rest.fold(45).lanes().eq((0..25).chain(40..45)));
        assert!(rest.fold(64).lanes().eq((0..6).chain(40..64)));
        rest.add(&ends);
        assert_eq!(rest, Mask::all(100));
        rest.remove(&Mask::all(100));
        assert_eq!((rest.first(), rest), (None, Mask::default()));
    }
}
