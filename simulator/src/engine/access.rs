//! Loads, stores and atomics: which memory do the threads mean, and is it there?
//!
//! Nearly always every thread uses one array, and one test covers all their indices. If not, the
//! threads are sorted by array, one by one.

use tgc_assembler::{Element, Space};
use tgc_diagnostics::{Severity, Usage};

use super::atomic::Atomic;
use super::{Arithmetic, Block, Context, Stop, fault};
use crate::decode::{Access, AccessKind, INDEX_TEMPORARY, VALUE_TEMPORARY};
use crate::lanes::transfer::{self, Elements, Moved};
use crate::lanes::{Active, Cpu, FramePlace, Interval, Mask, Registers, Summary};
use crate::memory::{Buffer, GlobalMemory};
use crate::observer::{Observer, Touch};

/// A piece of memory with no gaps: a global array, or a block's shared memory.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    pub address: i32,
    pub buffer: &'a Buffer,
}

impl<'a> Segment<'a> {
    #[inline(always)]
    pub fn find(
        space: Space,
        address: i32,
        global: &'a GlobalMemory,
        shared: &'a Buffer,
    ) -> Option<Self> {
        match space {
            Space::Global => {
                let allocation = global.find(address)?;
                Some(Self {
                    address: allocation.address as i32,
                    buffer: &allocation.buffer,
                })
            }
            _ => (0..=shared.len() as i32)
                .contains(&address)
                .then_some(Self {
                    address: 0,
                    buffer: shared,
                }),
        }
    }

    #[inline(always)]
    fn target(self, origin: i32, index: FramePlace) -> Target<'a> {
        let (start, buffer) = (self.address, self.buffer);
        let elements = Elements {
            buffer,
            origin,
            index,
        };
        Target { start, elements }
    }

    /// Which of the segment's elements is at an address in it, and how many there are.
    #[inline(always)]
    fn elements(self, address: i32, element: Element) -> Option<(i32, i32)> {
        let (offset, shift) = (address - self.address, element.words() - 1);
        (offset & shift as i32 == 0).then_some((offset >> shift, self.buffer.len() as i32 >> shift))
    }
}

/// The threads' elements, all in the segment at address `start`.
struct Target<'a> {
    start: i32,
    elements: Elements<'a>,
}

impl Target<'_> {
    #[inline(always)]
    fn has_every_index(&self, registers: &mut Registers, element: Element, mask: &Mask) -> bool {
        let Elements {
            buffer,
            origin,
            index,
        } = self.elements;
        let count = buffer.len() as i32 >> (element.words() - 1);
        let allowed = Interval {
            low: -origin,
            high: count - 1 - origin,
        };
        registers.is_within(index, allowed, mask)
    }
}

impl Block {
    #[inline(always)]
    pub(super) fn access<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        match access.space {
            Space::Shared if context.launch.shares_in_pieces() => {
                return self.access_in_pieces(access, context);
            }
            Space::Shared if self.is_bundle(context.launch) => {
                return self.access_in_bundle(access, context);
            }
            Space::Global if !self.constants.is_empty() => {
                self.protect_constants(access, context)?
            }
            _ => {}
        }
        self.access_directly(access, context)
    }

    #[inline(always)]
    pub(super) fn access_directly<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        match access.element {
            Element::Int32 | Element::Float32 => self.access_whole::<O, i32>(access, context),
            Element::Int64 | Element::Float64 => self.access_whole::<O, i64>(access, context),
            _ => self.access_narrow(access, context),
        }
    }

    /// Wraps the access in the conversion that its element needs.
    #[inline(never)]
    fn access_narrow<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let (element, word) = (access.element, (VALUE_TEMPORARY.place, Element::Int32));
        let with = |kind| Access { kind, ..*access };
        match access.kind {
            AccessKind::Load(output) if element == Element::Uint32 => {
                self.access_whole::<O, i32>(&with(AccessKind::Load(VALUE_TEMPORARY)), context)?;
                let active = self.schedule.active();
                Arithmetic::convert(&mut self.registers, word, (output, element), active);
                Ok(())
            }
            AccessKind::Store(value) => {
                let stored = match element {
                    Element::Uint32 => Element::Int32,
                    _ => element,
                };
                let (from, to) = ((value, element.read_as()), (VALUE_TEMPORARY, stored));
                Arithmetic::convert(&mut self.registers, from, to, self.schedule.active());
                self.access_whole::<O, i32>(&with(AccessKind::Store(word.0)), context)
            }
            _ => self.access_whole::<O, i32>(access, context),
        }
    }

    /// `T` only has the size of an element.
    #[inline(always)]
    fn access_whole<O: Observer, T: Moved>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let is_done = match access.kind {
            _ if access.space == Space::Local => return self.access_local(access, context),
            AccessKind::Load(_) => self.move_plainly::<O, T, true>(access, context),
            AccessKind::Store(_) => self.move_plainly::<O, T, false>(access, context),
            AccessKind::Atomic { .. } => false,
        };
        if is_done {
            return Ok(());
        }
        self.access_any(access, context)
    }

    /// The fast path for a load or a store with one base for all threads. In each copy of it the size
    /// and the kind are constants. False, having done nothing, if it does not apply.
    #[inline(always)]
    fn move_plainly<O: Observer, T: Moved, const IS_LOAD: bool>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> bool {
        self.registers.cpu.run_with(
            self,
            access,
            context,
            (),
            #[inline(always)]
            |cpu, block, access, context, ()| {
                let (active, address) = (block.schedule.active(), block.address());
                let (registers, shared) = (&mut block.registers, &block.shared);
                let base = registers.summary(access.base);
                let is_expected = match access.kind {
                    AccessKind::Load(_) => IS_LOAD,
                    AccessKind::Store(_) => !IS_LOAD,
                    AccessKind::Atomic { .. } => false,
                };
                if is_expected
                    && base.is_uniform()
                    && let Some(target) =
                        one_array(base.start(), access, T::ELEMENT, context.memory, shared)
                    && target.has_every_index(registers, T::ELEMENT, active.mask)
                {
                    let words = T::ELEMENT.words();
                    perform(
                        cpu,
                        registers,
                        (address, access, words),
                        target,
                        active,
                        context,
                    );
                    return true;
                }
                false
            },
        )
    }

    #[inline(never)]
    fn access_any<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let (active, address) = (self.schedule.active(), self.address());
        match single_target(
            &mut self.registers,
            access,
            active,
            context.memory,
            &self.shared,
        ) {
            Some(target) => {
                let wrapped = perform_any(
                    &mut self.registers,
                    (address, access),
                    target,
                    active,
                    context,
                );
                self.note_atomic_overflow(wrapped, context);
                Ok(())
            }
            None => self.access_each_array(access, context),
        }
    }

    /// The general path.
    #[cold]
    fn access_each_array<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let (memory, shared, address) = (context.memory, &self.shared, self.address());
        let locate = |registers: &Registers, lane: usize| {
            let base = registers.integer(access.base, lane);
            let segment = Segment::find(access.space, base, memory, shared)?;
            let (origin, count) = segment.elements(base, access.element)?;
            let element = origin.checked_add(registers.integer(access.index, lane))?;
            (0..count).contains(&element).then_some((segment, element))
        };
        let mut pending = self.schedule.running.mask.clone();
        let lost = pending.filter(|lane| locate(&self.registers, lane).is_none());
        if let Some(lane) = lost.first() {
            let diagnostic = self.bad_address(access, lane, context);
            if !access.forgiving {
                return Err(fault(diagnostic));
            }
            let note = "as on TinyGPU, the run goes on: such a read gives 0, and such a write does nothing";
            context.findings.report(
                self.address(),
                diagnostic.severity(Severity::Warning).note(note),
            );
            pending.remove(&lost);
        }
        // An output may be one of the inputs, so find every thread's array before writing any.
        let mut parts: Vec<(Segment, Mask)> = Vec::new();
        if !pending.is_empty() {
            let element = |registers: &Registers, lane| {
                locate(registers, lane).map_or(0, |found| found.1 as u64)
            };
            self.registers
                .set_each(INDEX_TEMPORARY, Active::only(&pending), element);
        }
        while let Some((segment, _)) = pending
            .first()
            .and_then(|lane| locate(&self.registers, lane))
        {
            let same = pending.filter(|lane| {
                locate(&self.registers, lane)
                    .is_some_and(|found| found.0.address == segment.address)
            });
            pending.remove(&same);
            parts.push((segment, same));
        }
        let mut wrapped = None;
        for (segment, mask) in &parts {
            let target = segment.target(0, INDEX_TEMPORARY.place);
            wrapped = wrapped.or(perform_any(
                &mut self.registers,
                (address, access),
                target,
                Active::only(mask),
                context,
            ));
        }
        if let (AccessKind::Load(output), false) = (access.kind, lost.is_empty()) {
            self.registers
                .set(output, Summary::integer(0), Active::only(&lost));
        }
        self.note_atomic_overflow(wrapped, context);
        Ok(())
    }
}

/// The one array that all threads use, if every index is inside it.
#[inline(always)]
fn single_target<'a>(
    registers: &mut Registers,
    access: &Access,
    active: Active,
    global: &'a GlobalMemory,
    shared: &'a Buffer,
) -> Option<Target<'a>> {
    let base = registers.summary(access.base);
    let target = if base.is_uniform() {
        one_array(base.start(), access, access.element, global, shared)?
    } else {
        views_of_one_array(registers, access, active, global, shared)?
    };
    (target.has_every_index(registers, access.element, active.mask)).then_some(target)
}

/// For threads that all have this base.
#[inline(always)]
fn one_array<'a>(
    base: i32,
    access: &Access,
    element: Element,
    global: &'a GlobalMemory,
    shared: &'a Buffer,
) -> Option<Target<'a>> {
    let segment = Segment::find(access.space, base, global, shared)?;
    let (origin, _) = segment.elements(base, element)?;
    Some(segment.target(origin, access.index))
}

/// For threads that each have a view of their own, such as a row: folds the base into the index.
#[inline(never)]
fn views_of_one_array<'a>(
    registers: &mut Registers,
    access: &Access,
    active: Active,
    global: &'a GlobalMemory,
    shared: &'a Buffer,
) -> Option<Target<'a>> {
    let first = registers.integer(access.base, active.mask.first()?);
    let segment = Segment::find(access.space, first, global, shared)?;
    let (start, words, shift) = (
        segment.address,
        segment.buffer.len() as u32,
        access.element.words() - 1,
    );
    let is_stray =
        move |base: i32, _| (base.wrapping_sub(start) as u32 > words) | (base & shift as i32 != 0);
    if !registers
        .test([access.base; 2], active.mask, is_stray)
        .is_empty()
    {
        return None;
    }
    // A sum that wraps is negative, and so fails the test that follows.
    let inputs = [access.base, access.index, access.index];
    registers.map(inputs, active.mask, move |base: i32, index: i32, _| {
        (base.wrapping_sub(start) >> shift).wrapping_add(index)
    });
    registers.commit(INDEX_TEMPORARY, Interval::ANY, active);
    Some(segment.target(0, INDEX_TEMPORARY.place))
}

/// The one copy of [`perform`] that serves every size and kind.
#[inline(never)]
fn perform_any<O: Observer>(
    registers: &mut Registers,
    (address, access): (u32, &Access),
    target: Target,
    active: Active,
    context: &mut Context<O>,
) -> Option<usize> {
    let access = (address, access, access.element.words());
    registers.cpu.run(
        #[inline(always)]
        |cpu| perform(cpu, registers, access, target, active, context),
    )
}

/// For elements of so many `words`. Gives the first thread whose atomic wrapped.
#[inline(always)]
fn perform<O: Observer>(
    cpu: Cpu,
    registers: &mut Registers,
    (address, access, words): (u32, &Access, u32),
    Target {
        start,
        ref elements,
    }: Target,
    active: Active,
    context: &mut Context<O>,
) -> Option<usize> {
    let (usage, value) = match access.kind {
        AccessKind::Load(_) => (Usage::Read, None),
        AccessKind::Store(value) => (Usage::Write, Some(value)),
        AccessKind::Atomic { .. } => (Usage::Atomic, None),
    };
    let (mask, space) = (active.mask, access.space);
    context.observer.touch(
        &Touch {
            address,
            mask,
            usage,
            space,
            buffer: elements.buffer,
            start,
            origin: elements.origin,
            index: elements.index,
            words,
            value,
        },
        registers,
    );
    let is_global = access.space == Space::Global;
    let is_withheld = match usage {
        Usage::Read => false,
        // After a setback, the element may have no backup.
        Usage::Write => is_global && context.launch.is_given_up(),
        // `watch_access` has deferred it.
        Usage::Atomic => is_global && context.launch.is_speculative(),
    };
    if is_withheld {
        return None;
    }
    let contended = context.concurrent && is_global;
    match (&access.kind, words) {
        (AccessKind::Load(output), 1) => {
            transfer::load::<i32>(cpu, registers, elements, output, active)
        }
        (AccessKind::Load(output), _) => {
            transfer::load::<i64>(cpu, registers, elements, output, active)
        }
        (&AccessKind::Store(value), 1) => {
            transfer::store::<i32>(cpu, registers, elements, value, mask, contended)
        }
        (&AccessKind::Store(value), _) => {
            transfer::store::<i64>(cpu, registers, elements, value, mask, contended)
        }
        (AccessKind::Atomic { .. }, _) => {
            return Atomic::new(access, elements, active, contended).update(registers);
        }
    }
    None
}
