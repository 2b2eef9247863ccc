//! A block's registers, stored by register and then by thread.
//!
//! An operation builds its result in a spare row, which is then swapped into the output register.
//! That overwrites the inactive lanes too, which is free and keeps the summary, but is right only
//! if no inactive thread will read them. [`Active`] says when one may; then the result is blended.
//!
//! The row of a narrow 64-bit register is laid out in whichever width was last asked of it.

use super::Cpu;
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use tgc_assembler::{Element, Number, Width};

use super::transfer::Moved;
use super::vector::{self, Line, Source};
use super::{Form, Geometry, Interval, Lane, Mask, Summary, WARP};

/// A register of the current frame. Constants and spill slots are registers too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FramePlace(pub u32);

/// A register that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Output {
    pub place: FramePlace,
    pub width: Width,
    /// Its bit in a set of live registers. A temporary has none.
    pub live_bit: u64,
}

/// The threads that an operation is for.
#[derive(Clone, Copy)]
pub(crate) struct Active<'a> {
    pub mask: &'a Mask,
    /// The registers of this frame that other threads may yet read.
    pub needed: u64,
}

impl<'a> Active<'a> {
    /// Leaves all other lanes of every register as they are.
    pub fn only(mask: &'a Mask) -> Self {
        Self {
            mask,
            needed: u64::MAX,
        }
    }

    #[inline(always)]
    fn must_keep(self, output: Output) -> bool {
        self.needed & output.live_bit != 0
    }
}

/// A cache line each.
#[derive(Clone)]
#[repr(C, align(64))]
struct Register {
    summary: Summary,
    /// How many warps of `row` are up to date, in each width. One of the two is 0.
    filled: [u8; 2],
    /// Allocated when first needed.
    row: Box<[Line]>,
}

impl Register {
    fn new(summary: Summary) -> Self {
        Self {
            summary,
            filled: [0; 2],
            row: Box::default(),
        }
    }

    #[inline(always)]
    fn filled(&self, width: Width) -> usize {
        self.filled[usize::from(width == Width::Double)].into()
    }

    #[inline(always)]
    fn set_filled(&mut self, width: Width, warps: usize) {
        self.filled = match width {
            Width::Word => [warps as u8, 0],
            Width::Double => [0, warps as u8],
        };
    }
}

#[derive(Clone)]
pub(crate) struct Registers {
    all: Vec<Register>,
    /// Where the current frame starts in `all`.
    pub frame: usize,
    spare: Box<[Line]>,
    /// A value on its way to some lanes only. Kept here, it need not go through the stack.
    incoming: Register,
    pub geometry: Geometry,
    pub cpu: Cpu,
}

impl Registers {
    pub fn new(geometry: Geometry, cpu: Cpu) -> Self {
        let spare = vec![Line::zeroed(); geometry.warps()].into();
        Self {
            all: Vec::new(),
            frame: 0,
            spare,
            incoming: Register::new(Summary::integer(0)),
            geometry,
            cpu,
        }
    }

    /// Adds a frame whose registers start with these bits, and says where it starts.
    pub fn add_frame(&mut self, initial: &[u64]) -> usize {
        let start = self.all.len();
        self.all.extend(
            initial
                .iter()
                .map(|&bits| Register::new(Summary::uniform(bits))),
        );
        start
    }

    /// Every register of every frame, as numbers. The summaries come first, as they are short and
    /// mostly hold a loop's counter.
    pub fn state(&self) -> impl Iterator<Item = u64> {
        let summaries = self.all.iter().flat_map(|register| {
            let Summary {
                form, bits, steps, ..
            } = register.summary;
            let [x, y, z] = steps.map(|step| step as u64);
            [form as u64, bits, x, y, z]
        });
        let rows = (self.all.iter())
            .filter(|register| register.summary.form == Form::Lanes)
            .flat_map(|register| cast_slice::<_, u64>(&register.row).iter().copied());
        std::iter::once(self.all.len() as u64)
            .chain(summaries)
            .chain(rows)
    }

    /// The memory in use.
    pub fn bytes(&self) -> usize {
        let lines: usize = self.all.iter().map(|register| register.row.len()).sum();
        size_of_val(&self.all[..]) + (lines + self.spare.len()) * size_of::<Line>()
    }

    #[inline(always)]
    fn index(&self, place: FramePlace) -> usize {
        self.frame + place.0 as usize
    }

    #[inline(always)]
    pub fn summary(&self, place: FramePlace) -> &Summary {
        self.summary_in(self.frame, place)
    }

    #[inline(always)]
    pub fn summary_in(&self, frame: usize, place: FramePlace) -> &Summary {
        &self.all[frame + place.0 as usize].summary
    }

    /// One thread's value.
    pub fn number(&self, place: FramePlace, element: Element, lane: usize) -> Number {
        self.number_in(self.frame, place, element, lane)
    }

    /// The same in the frame that starts at `frame`.
    #[inline(always)]
    pub fn number_in(
        &self,
        frame: usize,
        place: FramePlace,
        element: Element,
        lane: usize,
    ) -> Number {
        let register @ Register { summary, row, .. } = &self.all[frame + place.0 as usize];
        let bits = match summary.form {
            Form::Uniform => summary.bits,
            Form::Affine => summary.at(lane, &self.geometry) as u64,
            Form::Lanes if register.filled(Width::Word) > 0 => {
                cast_slice::<_, i32>(row)[lane] as u64
            }
            Form::Lanes => cast_slice(row)[lane],
        };
        Number::from_bits(element.read_as(), bits)
    }

    pub fn integer(&self, place: FramePlace, lane: usize) -> i32 {
        self.number(place, Element::Int32, lane).bits() as i32
    }

    /// Gives the active lanes a value that is uniform or affine.
    #[inline(always)]
    pub fn set(&mut self, output: Output, summary: Summary, active: Active) {
        if active.must_keep(output) {
            self.incoming.summary = summary;
            return self.set_some(output, active.mask);
        }
        let index = self.index(output.place);
        let register = &mut self.all[index];
        (register.summary, register.filled) = (summary, [0; 2]);
    }

    #[inline(never)]
    fn set_some(&mut self, output: Output, mask: &Mask) {
        let summary = self.incoming.summary;
        if *self.summary(output.place) == summary {
            return;
        }
        let (warps, index_bits) = if summary.is_uniform() {
            (1, 0)
        } else {
            (self.spare.len(), usize::MAX)
        };
        let layout = if summary.is_narrow() && self.summary(output.place).is_narrow() {
            Width::Word
        } else {
            output.width
        };
        unfold(&mut self.incoming, warps, layout, &self.geometry, self.cpu);
        if self.incoming.row.len() < self.spare.len() {
            self.spare[0] = self.incoming.row[0];
        } else {
            std::mem::swap(&mut self.incoming.row, &mut self.spare);
        }
        self.blend_spare(output, (layout, summary.interval), index_bits, mask);
    }

    /// Gives the active lanes the values that were just put in the spare row.
    #[inline(always)]
    pub fn commit(&mut self, output: Output, interval: Interval, active: Active) {
        self.commit_as(output.width, output, interval, active);
    }

    /// The same for a spare row of this width. A 64-bit register that gets words is narrow.
    #[inline(always)]
    pub fn commit_as(&mut self, width: Width, output: Output, interval: Interval, active: Active) {
        if active.must_keep(output) {
            return self.blend_spare(output, (width, interval), usize::MAX, active.mask);
        }
        let (index, warps) = (self.index(output.place), self.spare.len());
        let register = &mut self.all[index];
        std::mem::swap(&mut register.row, &mut self.spare);
        register.summary = Summary::lanes(interval, width);
        register.set_filled(width, warps);
        if self.spare.len() < warps {
            grow(&mut self.spare, warps);
        }
    }

    #[inline(never)]
    fn blend_spare(
        &mut self,
        output: Output,
        (mut width, interval): (Width, Interval),
        index_bits: usize,
        mask: &Mask,
    ) {
        let index = self.index(output.place);
        if width != output.width && !self.all[index].summary.is_narrow() {
            vector::widen(&mut self.spare);
            width = Width::Double;
        }
        self.fill(index, width, self.spare.len());
        let register = &mut self.all[index];
        register.summary = Summary::lanes(register.summary.interval.union(interval), width);
        let (row, spare) = (&mut register.row[..], &self.spare[..]);
        match width {
            Width::Word => blend::<i32>(self.cpu, row, spare, index_bits, mask),
            Width::Double => blend::<i64>(self.cpu, row, spare, index_bits, mask),
        }
    }

    /// The fast path for a counter, as in `steps += 1`, when other threads still need theirs: it
    /// adds and blends in one loop. False, having done nothing, for any other sum.
    #[inline(always)]
    pub fn count_in_place(
        &mut self,
        cpu: Cpu,
        [a, b]: [FramePlace; 2],
        (output, interval): (Output, Interval),
        active: Active,
    ) -> bool {
        if !(active.must_keep(output) && a == output.place && self.summary(b).is_uniform()) {
            return false;
        }
        let (index, amount) = (self.index(a), self.summary(b).start());
        self.fill(index, Width::Word, self.spare.len());
        let register = &mut self.all[index];
        register.summary = Summary::lanes(register.summary.interval.union(interval), Width::Word);
        vector::increase(cpu, cast_slice_mut(&mut register.row), amount, active.mask);
        true
    }

    /// Gives each active lane the bits that `value` has for it.
    pub fn set_each(
        &mut self,
        output: Output,
        active: Active,
        mut value: impl FnMut(&Self, usize) -> u64,
    ) {
        let mut interval = Interval {
            low: i32::MAX,
            high: i32::MIN,
        };
        let mut is_narrow = !active.must_keep(output);
        for lane in active.mask.lanes() {
            let bits = value(self, lane);
            if active.mask.count() == 1 {
                return self.set(output, Summary::uniform(bits), active);
            }
            interval = interval.union(Summary::uniform(bits).interval);
            is_narrow &= Summary::uniform(bits).is_narrow();
            match output.width {
                Width::Word => cast_slice_mut(&mut self.spare)[lane] = bits as u32,
                Width::Double => cast_slice_mut(&mut self.spare)[lane] = bits,
            }
        }
        self.commit(output, interval, active);
        if is_narrow {
            let index = self.index(output.place);
            self.all[index].summary = Summary::lanes(interval, Width::Word);
        }
    }

    /// Copies the active lanes of a register in the frame that starts at `frame`.
    #[inline(always)]
    pub fn copy_from(&mut self, frame: usize, input: FramePlace, output: Output, active: Active) {
        let index = frame + input.0 as usize;
        match self.all[index].summary.form {
            Form::Uniform => self.set(
                output,
                Summary::uniform(self.all[index].summary.bits),
                active,
            ),
            Form::Affine => self.set(output, self.all[index].summary, active),
            Form::Lanes => self.copy_lanes(index, output, active),
        }
    }

    #[inline(never)]
    fn copy_lanes(&mut self, index: usize, output: Output, active: Active) {
        let (span, summary) = (active.mask.span(), self.all[index].summary);
        let (width, lines) = match summary.is_narrow() {
            true => (Width::Word, span.start / 2..span.end.div_ceil(2)),
            false => (Width::Double, span),
        };
        self.fill(index, width, self.spare.len());
        self.spare[lines.clone()].copy_from_slice(&self.all[index].row[lines]);
        self.commit_as(width, output, summary.interval, active);
    }

    /// Brings the first `warps` warps of a row up to date.
    #[inline(always)]
    fn fill(&mut self, index: usize, width: Width, warps: usize) {
        let register = &mut self.all[index];
        if register.filled(width) < warps {
            unfold(register, warps, width, &self.geometry, self.cpu);
        }
    }

    /// Makes a register ready for [`Self::source`].
    #[inline(always)]
    pub fn spread<T: Lane>(&mut self, place: FramePlace) {
        let index = self.index(place);
        // A row is filled whole, or for a uniform value at least its first warp.
        if self.all[index].filled(T::WIDTH) == 0 {
            let warps = if self.summary(place).is_uniform() {
                1
            } else {
                self.spare.len()
            };
            self.fill(index, T::WIDTH, warps);
        }
    }

    /// The lanes of a register that has been spread.
    #[inline(always)]
    pub fn source<T: Lane>(&self, place: FramePlace) -> Source<'_, T> {
        source(&self.all[self.index(place)])
    }

    /// The lanes of some inputs, and the spare row for a result. The first has a type of its own.
    #[inline(always)]
    pub fn operands<A: Lane, B: Lane, T: Lane>(
        &mut self,
        [a, b, c]: [FramePlace; 3],
    ) -> (Sources<'_, A, B>, &mut [[T; WARP]]) {
        let is_spread = |place: FramePlace, width: Width| {
            self.all[self.frame + place.0 as usize].filled(width) > 0
        };
        if !(is_spread(a, A::WIDTH) & is_spread(b, B::WIDTH) & is_spread(c, B::WIDTH)) {
            self.spread_all::<A, B>([a, b, c]);
        }
        let register = |place: FramePlace| &self.all[self.frame + place.0 as usize];
        let sources = (
            source(register(a)),
            source(register(b)),
            source(register(c)),
        );
        (sources, cast_slice_mut(&mut self.spare))
    }

    /// Out of line, since most operands are spread already.
    #[inline(never)]
    fn spread_all<A: Lane, B: Lane>(&mut self, [a, b, c]: [FramePlace; 3]) {
        self.spread::<A>(a);
        self.spread::<B>(b);
        self.spread::<B>(c);
    }

    /// Every lane of a register, even if it is uniform.
    #[inline(always)]
    pub fn all_lanes<T: Lane>(&mut self, place: FramePlace) -> (&[T], &Geometry) {
        let index = self.index(place);
        self.fill(index, T::WIDTH, self.spare.len());
        (cast_slice(&self.all[index].row), &self.geometry)
    }

    /// The spare row, lane by lane.
    #[inline(always)]
    pub fn spare<T: Lane>(&mut self) -> (&mut [T], &Geometry) {
        (cast_slice_mut(&mut self.spare), &self.geometry)
    }

    /// Puts `operation` of the inputs in the spare row. It also sees inactive lanes.
    #[inline(always)]
    pub fn map<A: Lane, B: Lane, T: Lane>(
        &mut self,
        inputs: [FramePlace; 3],
        mask: &Mask,
        operation: impl Fn(A, B, B) -> T,
    ) {
        self.cpu.run(
            #[inline(always)]
            move |_| self.map_here(inputs, mask, operation, |_, _| false),
        );
    }

    /// The same for a caller that is inside [`Cpu::run`]. Says whether `is_suspect` held of the
    /// first two inputs in any lane, active or not.
    #[inline(always)]
    pub fn map_here<A: Lane, B: Lane, T: Lane>(
        &mut self,
        inputs: [FramePlace; 3],
        mask: &Mask,
        operation: impl Fn(A, B, B) -> T,
        is_suspect: impl Fn(A, B) -> bool,
    ) -> bool {
        let (sources, spare) = self.operands(inputs);
        vector::map(spare, sources, mask, operation, is_suspect)
    }

    /// The lanes of `mask` in which `holds` is true. It also sees inactive lanes.
    #[inline(always)]
    pub fn test<T: Lane>(
        &mut self,
        inputs: [FramePlace; 2],
        mask: &Mask,
        holds: impl Fn(T, T) -> bool,
    ) -> Mask {
        let mut holding = Mask::default();
        self.cpu.run(
            #[inline(always)]
            |cpu| self.test_here(cpu, inputs, (mask, &mut holding), holds),
        );
        holding
    }

    /// The same for a caller that is inside [`Cpu::run`], and has a mask for the answer.
    #[inline(always)]
    pub fn test_here<T: Lane>(
        &mut self,
        cpu: Cpu,
        [a, b]: [FramePlace; 2],
        masks: (&Mask, &mut Mask),
        holds: impl Fn(T, T) -> bool,
    ) {
        let ((a, b, _), _) = self.operands::<T, T, T>([a, b, b]);
        vector::test(cpu, (a, b), masks, holds);
    }

    /// The lanes of `mask` that hold this `int32`.
    pub fn lanes_holding(&mut self, place: FramePlace, value: i32, mask: &Mask) -> Mask {
        let Interval { low, high } = self.summary(place).interval;
        match (low..=high).contains(&value) {
            false => Mask::default(),
            true if self.summary(place).is_uniform() => mask.clone(),
            true => self.test([place; 2], mask, move |held: i32, _| held == value),
        }
    }

    /// Whether every lane of `mask` holds an `int32` in `allowed`.
    #[inline(always)]
    pub fn is_within(&mut self, place: FramePlace, allowed: Interval, mask: &Mask) -> bool {
        self.summary(place).interval.is_within(allowed) || self.look_within(place, allowed, mask)
    }

    #[inline(never)]
    fn look_within(&mut self, place: FramePlace, allowed: Interval, mask: &Mask) -> bool {
        let outside = move |value: i32, _| (value < allowed.low) | (value > allowed.high);
        self.summary(place)
            .interval_of(mask, &self.geometry)
            .is_within(allowed)
            || self.test([place; 2], mask, outside).is_empty()
    }
}

type Sources<'a, A, B> = (Source<'a, A>, Source<'a, B>, Source<'a, B>);

#[inline(always)]
fn source<T: Lane>(register: &Register) -> Source<'_, T> {
    let index_bits = if register.summary.is_uniform() {
        0
    } else {
        usize::MAX
    };
    Source {
        warps: cast_slice(&register.row),
        index_bits,
    }
}

#[cold]
fn grow(row: &mut Box<[Line]>, warps: usize) {
    *row = vec![Line::zeroed(); warps].into();
}

#[inline(always)]
fn blend<T: Moved>(cpu: Cpu, row: &mut [Line], spare: &[Line], index_bits: usize, mask: &Mask) {
    cpu.run_with(
        row,
        spare,
        index_bits,
        mask,
        #[inline(always)]
        |cpu, row, spare, index_bits, mask| {
            let input = Source {
                warps: cast_slice(spare),
                index_bits,
            };
            vector::blend::<T>(cpu, cast_slice_mut(row), input, mask);
        },
    );
}

/// Writes out the first `warps` warps of a value that is uniform or affine, or lays out narrow
/// lanes in the other width.
#[inline(never)]
fn unfold(register: &mut Register, warps: usize, width: Width, geometry: &Geometry, cpu: Cpu) {
    cpu.run_with(
        register,
        warps,
        width,
        geometry,
        #[inline(always)]
        |_, register, warps, width, geometry| {
            register.set_filled(width, warps);
            let Register { summary, row, .. } = register;
            if row.len() < warps {
                grow(row, warps);
            }
            match (summary.form, width) {
                (Form::Uniform, Width::Word) => {
                    vector::fill(&mut cast_slice_mut(row)[..warps], summary.start())
                }
                (Form::Uniform, Width::Double) => {
                    vector::fill(&mut cast_slice_mut(row)[..warps], summary.bits as i64)
                }
                (Form::Affine, _) => {
                    vector::unfold(&mut cast_slice_mut(row)[..warps], summary, geometry);
                    if width == Width::Double {
                        vector::widen(row);
                    }
                }
                (Form::Lanes, Width::Word) => vector::narrow(row),
                (Form::Lanes, Width::Double) => vector::widen(row),
            }
        },
    );
}
