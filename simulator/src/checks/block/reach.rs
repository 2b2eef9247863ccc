//! The words that a shared access uses, as a formula, and whether two such formulas can meet.

use tgc_diagnostics::Usage;

use crate::lanes::{Cpu, Form, Geometry, Mask, Registers, WARP};
use crate::observer::Touch;

/// Each active thread uses the word at `start`, plus `steps` times its coordinates.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub usage: Usage,
    start: i64,
    pub steps: [i64; 3],
    /// No active thread's word is outside these.
    low: i64,
    high: i64,
    pub only_lane: Option<u16>,
}

impl Reach {
    pub const NOTHING: Self = Self {
        usage: Usage::Read,
        start: 0,
        steps: [0; 3],
        low: 0,
        high: -1,
        only_lane: None,
    };

    /// `None` if the index's summary has no formula.
    #[inline(always)]
    pub fn of(touch: &Touch, registers: &Registers) -> Option<Self> {
        let index = registers.summary(touch.index);
        let ends = match index.form {
            Form::Uniform => [index.start(); 2],
            Form::Affine => {
                let interval = index.interval_of(touch.mask, &registers.geometry);
                [interval.low, interval.high]
            }
            Form::Lanes => return None,
        };
        Some(Self::new(touch, index.start().into(), index.steps, ends))
    }

    /// Looks for a formula that holds in just the active threads. Where `t ^ gap` is above `t`, it is `t + gap`.
    #[inline(always)]
    pub fn fit(touch: &Touch, registers: &mut Registers) -> Option<Self> {
        let (cpu, mask) = (registers.cpu, touch.mask);
        let (indices, geometry) = registers.all_lanes::<i32>(touch.index);
        let (first, last) = (mask.extent().start, mask.extent().end - 1);
        let step = (indices[last] - indices[first]) / (last - first).max(1) as i32;
        let start = i64::from(indices[first]) - i64::from(step) * first as i64;
        let holds = cpu.run(
            #[inline(always)]
            |cpu| is_line(cpu, indices.as_chunks().0, mask, (start as i32, step)),
        );
        let steps = geometry.lane_numbers.steps.map(|lanes| lanes * step);
        let (a, b) = (indices[first], indices[last]);
        holds.then(|| Self::new(touch, start, steps, [a.min(b), a.max(b)]))
    }

    /// From a formula and bounds for the index.
    #[inline(always)]
    fn new(touch: &Touch, start: i64, [x, y, z]: [i32; 3], [low, high]: [i32; 2]) -> Self {
        let words = i64::from(touch.words);
        let word = |index: i64| (i64::from(touch.origin) + index) * words;
        let step = |step: i32| i64::from(step) * words;
        Self {
            usage: touch.usage,
            start: word(start),
            steps: [step(x), step(y), step(z)],
            low: word(low.into()),
            high: word(high.into()),
            only_lane: (touch.mask.count() == 1).then(|| touch.mask.extent().start as u16),
        }
    }

    #[inline(always)]
    pub fn word_of(&self, lane: usize, geometry: &Geometry) -> usize {
        let term = |axis: usize| {
            self.steps[axis] * i64::from(geometry.coordinates[axis][lane / WARP][lane % WARP])
        };
        (self.start + term(0) + term(1) + term(2)) as usize
    }

    /// Whether no two threads share a word: each axis steps further than all finer ones reach.
    #[inline(always)]
    pub fn is_injective(&self, sizes: [i32; 3]) -> bool {
        if sizes[1] == 1 {
            return self.steps[0] != 0;
        }
        let step = |axis: usize| self.steps[axis].abs();
        (0..3).all(|axis| {
            let finer = (0..3).filter(|&other| other != axis && step(other) <= step(axis));
            let reach: i64 = finer
                .map(|other| step(other) * i64::from(sizes[other] - 1))
                .sum();
            sizes[axis] == 1 || step(axis) > reach
        })
    }

    /// Whether the two cannot race, whichever of their threads are active.
    #[inline(always)]
    pub fn may_follow(&self, earlier: &Self, is_injective: bool) -> bool {
        let is_alike = self.usage == earlier.usage;
        if (is_alike && self.usage != Usage::Write)
            || self.high < earlier.low
            || earlier.high < self.low
        {
            return true;
        }
        let meets_only_itself = (self.only_lane.is_some() && self.only_lane == earlier.only_lane)
            || (is_injective && self.start == earlier.start && self.keeps_step_with(earlier));
        // The mark of a second write depends on the values, which a replay would not have.
        (meets_only_itself && !is_alike) || self.interleaves_with(earlier)
    }

    /// Whether no active thread of one uses a word that an active thread of the other does, as with
    /// `part[t]` and `part[t + 1]` where `t` is even.
    pub fn misses(&self, other: &Self, masks: [&Mask; 2], geometry: &Geometry) -> bool {
        let (gap, step) = (self.start - other.start, self.steps[0]);
        let along_lanes = geometry
            .lane_numbers
            .steps
            .map(|lanes| i64::from(lanes) * step);
        step != 0
            && self.steps == along_lanes
            && self.keeps_step_with(other)
            && !overlap(masks, gap / step)
    }

    /// Step by step: a vector load would wait for the stores that have just made them.
    #[inline(always)]
    fn keeps_step_with(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.steps[axis] == other.steps[axis])
    }

    /// Whether the two pass between each other, as `2 * t` and `2 * t + 1` do.
    #[inline(always)]
    fn interleaves_with(&self, other: &Self) -> bool {
        let (gap, [x, y, z]) = (self.start - other.start, self.steps);
        if gap == 0 || !self.keeps_step_with(other) {
            return false;
        }
        // Powers of two need no division.
        gap.trailing_zeros() < (x | y | z).trailing_zeros()
            || gap % common_divisor(common_divisor(x, y), z).max(1) != 0
    }
}

/// Whether each active lane holds `start`, plus `step` times its number.
#[inline(always)]
fn is_line(cpu: Cpu, values: &[[i32; WARP]], mask: &Mask, (start, step): (i32, i32)) -> bool {
    let mut offsets = [0; WARP];
    for (lane, offset) in offsets.iter_mut().enumerate() {
        *offset = step * lane as i32;
    }
    for warp in mask.span() {
        let first = start.wrapping_add(step * (warp * WARP) as i32);
        let mut strays = [0; WARP];
        for lane in 0..WARP {
            strays[lane] = -i32::from(values[warp][lane] != first.wrapping_add(offsets[lane]));
        }
        if cpu.pack(strays) & mask.warp(warp) != 0 {
            return false;
        }
    }
    true
}

/// Whether some lane of the first mask is `distance` before one of the second.
fn overlap([ours, theirs]: [&Mask; 2], distance: i64) -> bool {
    let warps = distance.div_euclid(WARP as i64);
    let lanes = distance.rem_euclid(WARP as i64);
    // A warp before the first wraps round to one after the last.
    let facing = |warp: usize| match warp.wrapping_add(warps as usize) {
        warp if warp < theirs.span().end => u64::from(theirs.warp(warp)),
        _ => 0,
    };
    let (mut common, mut low) = (0, facing(ours.span().start));
    for warp in ours.span() {
        let high = facing(warp + 1);
        common |= ((low | high << WARP) >> lanes) as u32 & ours.warp(warp);
        low = high;
    }
    common != 0
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 {
        a.abs()
    } else {
        common_divisor(b, a % b)
    }
}
