//! A block's registers, stored by register and then by thread.
//!
//! An operation builds its result in a spare row, which is then swapped into the output register.
//! That overwrites the inactive lanes too, which is free and keeps the summary, but is right only
//! if no inactive thread will read them. [`Active`] says when one may; then the result is blended.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use tgc_assembler::{Element, Number, Width};

use super::register::Register;
use super::vector::{self, Line, Source};
use super::{Cpu, Form, Geometry, Interval, Lane, Mask, Summary, WARP};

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
    pub fn must_keep(self, output: Output) -> bool {
        self.needed & output.live_bit != 0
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
            .flat_map(|register| cast_slice::<_, u64>(register.lines()).iter().copied());
        std::iter::once(self.all.len() as u64)
            .chain(summaries)
            .chain(rows)
    }

    /// The memory in use.
    pub fn bytes(&self) -> usize {
        let lines: usize = self.all.iter().map(|register| register.lines().len()).sum();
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
        let register = &self.all[frame + place.0 as usize];
        let (summary, row) = (&register.summary, register.lines());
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
            self.incoming.set(summary);
            return self.set_some(output.place, output.width, active.mask);
        }
        let index = self.index(output.place);
        self.all[index].set(summary);
    }

    #[inline(never)]
    fn set_some(&mut self, place: FramePlace, width: Width, mask: &Mask) {
        let (index, summary) = (self.index(place), self.incoming.summary);
        let (register, incoming) = (&mut self.all[index], &mut self.incoming);
        if register.summary == summary {
            return;
        }
        let is_narrow = summary.is_narrow() && register.summary.is_narrow();
        let (geometry, span) = (&self.geometry, mask.span());
        self.cpu.run(
            #[inline(always)]
            |cpu| {
                let interval = summary.interval;
                if is_narrow || width == Width::Word {
                    incoming.spread::<i32>(geometry, cpu);
                    let values = (incoming.warps::<i32>(span), interval);
                    blend(register, values, mask, geometry, cpu);
                } else {
                    incoming.spread::<i64>(geometry, cpu);
                    let values = (incoming.warps::<i64>(span), interval);
                    blend(register, values, mask, geometry, cpu);
                }
            },
        );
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
            return self.blend_spare((output.place, output.width), width, interval, active.mask);
        }
        let index = self.index(output.place);
        self.all[index].swap(&mut self.spare, width, Summary::lanes(interval, width));
    }

    #[inline(never)]
    fn blend_spare(
        &mut self,
        output: (FramePlace, Width),
        width: Width,
        interval: Interval,
        mask: &Mask,
    ) {
        self.cpu.run_with(
            self,
            output,
            (width, interval),
            mask,
            #[inline(always)]
            |cpu, registers, (place, own_width), (mut width, interval), mask| {
                let (index, span) = (registers.index(place), mask.span());
                let Self {
                    all,
                    spare,
                    geometry,
                    ..
                } = registers;
                if width != own_width && !all[index].summary.is_narrow() {
                    vector::widen(spare);
                    width = Width::Double;
                }
                if width == Width::Word {
                    let values = (cast_slice(spare)[span].iter(), interval);
                    blend::<i32>(&mut all[index], values, mask, geometry, cpu);
                } else {
                    let values = (cast_slice(spare)[span].iter(), interval);
                    blend::<i64>(&mut all[index], values, mask, geometry, cpu);
                }
            },
        );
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
        let register = &mut self.all[index];
        register.fill(Width::Word, &self.geometry, cpu);
        register.summary = Summary::lanes(register.summary.interval.union(interval), Width::Word);
        vector::increase(cpu, register.warps_mut(), amount, active.mask);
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
        match self.all[index].summary {
            Summary {
                form: Form::Lanes, ..
            } => self.copy_lanes(index, &output, active),
            summary => self.set(output, summary, active),
        }
    }

    #[inline(never)]
    fn copy_lanes(&mut self, index: usize, output: &Output, active: Active) {
        self.cpu.run_with(
            self,
            index,
            output,
            active,
            #[inline(always)]
            |cpu, registers, index, output, active| {
                let (register, span) = (&mut registers.all[index], active.mask.span());
                let (width, lines) = match register.summary.is_narrow() {
                    true => (Width::Word, span.start / 2..span.end.div_ceil(2)),
                    false => (Width::Double, span),
                };
                register.fill(width, &registers.geometry, cpu);
                registers.spare[lines.clone()].copy_from_slice(&register.lines()[lines]);
                let interval = register.summary.interval;
                registers.commit_as(width, *output, interval, active);
            },
        );
    }

    /// Makes a register ready for [`Self::source`].
    #[inline(always)]
    pub fn spread<T: Lane>(&mut self, place: FramePlace) {
        let index = self.index(place);
        self.all[index].spread::<T>(&self.geometry, self.cpu);
    }

    /// The lanes of a register that has been spread.
    #[inline(always)]
    pub fn source<T: Lane>(&self, place: FramePlace) -> Source<'_, T> {
        self.all[self.index(place)].source()
    }

    /// The lanes of some inputs, and the spare row for a result. The first has a type of its own.
    #[inline(always)]
    pub fn operands<A: Lane, B: Lane, T: Lane>(
        &mut self,
        [a, b, c]: [FramePlace; 3],
    ) -> (Sources<'_, A, B>, &mut [[T; WARP]]) {
        let [a, b, c] = self.spread_inputs::<A, B>([a, b, c], 1);
        let sources = (
            self.all[a].source(),
            self.all[b].source(),
            self.all[c].source(),
        );
        (sources, cast_slice_mut(&mut self.spare))
    }

    /// Makes at least `warps` warps of each input ready, and says where the inputs are in `all`.
    #[inline(always)]
    fn spread_inputs<A: Lane, B: Lane>(
        &mut self,
        [a, b, c]: [FramePlace; 3],
        warps: usize,
    ) -> [usize; 3] {
        let [a, b, c] = [self.index(a), self.index(b), self.index(c)];
        // As a loop, this shows the optimiser that the test has been passed, whichever way it went.
        while !self.are_spread::<A, B>([a, b, c], warps) {
            self.spread_all::<A, B>(a, b, c, warps);
        }
        [a, b, c]
    }

    #[inline(always)]
    fn are_spread<A: Lane, B: Lane>(&self, [a, b, c]: [usize; 3], warps: usize) -> bool {
        self.all[a].filled(A::WIDTH) >= warps
            && self.all[b].filled(B::WIDTH) >= warps
            && self.all[c].filled(B::WIDTH) >= warps
    }

    /// Out of line, since most inputs are spread already.
    #[cold]
    #[inline(never)]
    fn spread_all<A: Lane, B: Lane>(&mut self, a: usize, b: usize, c: usize, warps: usize) {
        self.cpu.run_with(
            self,
            (a, b),
            c,
            warps,
            #[inline(always)]
            |cpu, registers, (a, b), c, warps| {
                registers.all[a].spread::<A>(&registers.geometry, cpu);
                registers.all[b].spread::<B>(&registers.geometry, cpu);
                registers.all[c].spread::<B>(&registers.geometry, cpu);
                assert!(registers.are_spread::<A, B>([a, b, c], warps));
            },
        );
    }

    /// Every lane of a register, even if it is uniform.
    #[inline(always)]
    pub fn all_lanes<T: Lane>(&mut self, place: FramePlace) -> (&[T], &Geometry) {
        let index = self.index(place);
        let register = &mut self.all[index];
        register.fill(T::WIDTH, &self.geometry, self.cpu);
        (cast_slice(register.lines()), &self.geometry)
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
        let span = mask.span();
        let [a, b, c] = self.spread_inputs::<A, B>(inputs, span.end);
        let inputs = (self.all[a].warps(span.clone()))
            .zip(self.all[b].warps(span.clone()))
            .zip(self.all[c].warps(span.clone()));
        let output = &mut cast_slice_mut(&mut self.spare)[span];
        vector::map(output, inputs, operation, is_suspect)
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
        let span = masks.0.span();
        let [a, b, _] = self.spread_inputs::<T, T>([a, b, b], span.end);
        let inputs = (self.all[a].warps(span.clone())).zip(self.all[b].warps(span));
        let is_repeated = self.all[a].is_repeated() && self.all[b].is_repeated();
        vector::test(cpu, (inputs, is_repeated), masks, holds);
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
        let summary = self.summary(place);
        summary.interval.is_within(allowed)
            || summary.interval_of(mask, &self.geometry).is_within(allowed)
            || self.look_within(place, allowed, mask)
    }

    #[inline(never)]
    fn look_within(&mut self, place: FramePlace, allowed: Interval, mask: &Mask) -> bool {
        let columns = self.cpu.run(
            #[inline(always)]
            |_| {
                self.summary(place)
                    .interval_of_columns(mask, &self.geometry)
            },
        );
        if columns.is_some_and(|it| it.is_within(allowed)) {
            return true;
        }
        let Interval { low, high } = allowed;
        let outside = move |value: i32, _| value.wrapping_sub(low) as u32 > high.abs_diff(low);
        low <= high && self.test([place; 2], mask, outside).is_empty()
    }
}

type Sources<'a, A, B> = (Source<'a, A>, Source<'a, B>, Source<'a, B>);

/// Changes just the lanes of `mask`. The values are the warps of its span, and their interval.
#[inline(always)]
fn blend<'a, T: Lane>(
    register: &mut Register,
    (values, interval): (impl Iterator<Item = &'a [T; WARP]>, Interval),
    mask: &Mask,
    geometry: &Geometry,
    cpu: Cpu,
) {
    register.fill(T::WIDTH, geometry, cpu);
    register.summary = Summary::lanes(register.summary.interval.union(interval), T::WIDTH);
    let row = register.warps_mut::<T>()[mask.span()].iter_mut();
    for ((held, values), &bits) in row.zip(values).zip(mask.words()) {
        cpu.blend(held, values, bits);
    }
}
