//! What a launch does in its usual order, in enough detail to judge the other trials by.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use tgc_assembler::{Element, Opcode, Program, Space};
use tgc_diagnostics::{Span, Usage};

use crate::decode::{Access, AccessKind, DecodedStep, Prepared};
use crate::lanes::{FramePlace, Mask, Registers};
use crate::observer::Touch;

#[derive(Default)]
pub(super) struct Trace {
    /// By address.
    footprints: Vec<Footprint>,
    /// By the address of an allocation.
    global: BTreeMap<i64, Uses>,
    shared: Uses,
    /// Counts the turns and the block barriers.
    stretch: u32,
    block: u32,
    /// Of the instruction that is being dispatched.
    address: u32,
    pub has_atomics: bool,
    /// Whether two plain stores may have met in one element.
    pub stores_twice: bool,
    pub sums: Sums,
}

/// Checksums of what one instruction has done, which do not depend on the order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Footprint {
    /// Of the threads that made an access, or went round a loop.
    threads: u64,
    /// Of each with its element.
    elements: u64,
    is_loop: bool,
}

#[derive(Default)]
struct Uses {
    length: usize,
    is_loaded: bool,
    /// For each word.
    writes: Vec<Writes>,
}

#[derive(Clone, Copy, Default)]
struct Writes {
    count: u32,
    /// Of the last instruction that wrote.
    address: u32,
    /// In shared memory the count starts again at each barrier, and this says when it last did.
    stretch: u32,
}

/// The floats that threads add up in an order that is not fixed, which bound what rounding can do.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub largest: f64,
    pub most_terms: u32,
    pub has_float32: bool,
}

impl Trace {
    pub fn new(prepared: &Prepared) -> Self {
        Self {
            footprints: vec![Footprint::default(); prepared.steps.len()],
            ..Self::default()
        }
    }

    pub fn turn_starts(&mut self, block: u32) {
        self.block = block;
        self.stretch += 1;
    }

    pub fn block_barrier(&mut self) {
        self.stretch += 1;
    }

    pub fn dispatch(&mut self, address: u32, mask: &Mask, prepared: &Prepared) {
        self.address = address;
        let edges = prepared.steps[address as usize].edges();
        if edges.iter().any(|edge| edge.repeats.is_some()) {
            self.footprints[address as usize].is_loop = true;
            mask.lanes().for_each(|lane| self.step(lane, 0));
        }
    }

    fn step(&mut self, lane: usize, word: i64) {
        let thread = (self.block, lane);
        // The hash is nearly linear, so sums of it would hardly depend on who has which element.
        let mix = |hash: u64| hash.wrapping_mul(hash >> 29 | 1);
        let footprint = &mut self.footprints[self.address as usize];
        footprint.threads = (footprint.threads).wrapping_add(mix(FxBuildHasher.hash_one(thread)));
        footprint.elements =
            (footprint.elements).wrapping_add(mix(FxBuildHasher.hash_one((thread, word))));
    }

    pub fn touch_local(&mut self, access: &Access, mask: &Mask, registers: &Registers) {
        for lane in mask.lanes() {
            self.step(lane, access.word_address(registers, lane));
        }
    }

    pub fn touch(&mut self, touch: &Touch, registers: &Registers, prepared: &Prepared) {
        let word_of = |lane| {
            let element = (touch.origin).wrapping_add(registers.integer(touch.index, lane));
            element as usize * touch.words as usize
        };
        for lane in touch.mask.lanes() {
            self.step(lane, i64::from(touch.start) + word_of(lane) as i64);
        }
        let uses = match touch.space {
            Space::Global => self.global.entry(touch.start.into()).or_default(),
            _ => &mut self.shared,
        };
        uses.length = touch.buffer.len();
        if touch.usage == Usage::Read {
            uses.is_loaded = true;
            return;
        }
        let is_store = touch.usage == Usage::Write;
        let term = term_of(&prepared.steps[touch.address as usize]);
        let stretch = self.stretch * u32::from(touch.space != Space::Global);
        self.has_atomics |= !is_store;
        uses.writes.resize(uses.length, Writes::default());
        for lane in touch.mask.lanes() {
            let writes = &mut uses.writes[word_of(lane)];
            let earlier = if writes.stretch == stretch {
                writes.count
            } else {
                0
            };
            let (count, address) = (earlier.saturating_add(1), touch.address);
            *writes = Writes {
                count,
                address,
                stretch,
            };
            self.stores_twice |= is_store && count > 1;
            // A store adds to a sum only if it comes again, as under a lock.
            if let Some((place, element)) = term.filter(|_| !is_store || count > 1) {
                let value = registers.number(place, element, lane).as_f64();
                self.sums.add(value, element, count);
                if !is_store {
                    self.sums.add(held(touch, word_of(lane)), element, count);
                }
            }
        }
    }

    fn uses(&self, word: i64) -> Option<(usize, &Uses)> {
        let (start, uses) = self.global.range(..=word).next_back()?;
        Some(((word - start) as usize, uses)).filter(|&(offset, _)| offset < uses.length)
    }

    /// Whether the launch loads from the allocation that holds a word.
    pub fn loads_from(&self, word: i64) -> bool {
        self.uses(word).is_some_and(|(_, uses)| uses.is_loaded)
    }

    /// The instruction that last wrote a word, or failing that another word of its allocation.
    pub fn writer(&self, word: i64) -> Option<u32> {
        let (offset, uses) = self.uses(word)?;
        let mut writes = uses.writes.get(offset).into_iter().chain(&uses.writes);
        writes.find(|it| it.count > 0).map(|it| it.address)
    }

    /// False if a loop went round another number of times, or the same threads used other elements.
    pub fn has_indices_and_sizes_of(&self, other: &Self) -> bool {
        let mut pairs = self.footprints.iter().zip(&other.footprints);
        pairs.all(|(a, b)| a == b || (a.threads != b.threads && !a.is_loop && !b.is_loop))
    }

    /// Whether the same threads used the same elements, at one place of the source.
    pub fn agrees_at(&self, place: Span, other: &Self, program: &Program) -> bool {
        let mut pairs = (0..).zip(self.footprints.iter().zip(&other.footprints));
        pairs.all(|(address, (a, b))| a == b || program.span(address) != Some(place))
    }
}

/// The float that an instruction stores or adds atomically.
fn term_of(step: &DecodedStep) -> Option<(FramePlace, Element)> {
    let DecodedStep::Access(access) = step else {
        return None;
    };
    let place = match access.kind {
        AccessKind::Store(value) => value,
        AccessKind::Atomic { row, value, .. }
            if matches!(row.opcode, Opcode::AtomicAdd | Opcode::AtomicSubtract) =>
        {
            value
        }
        _ => return None,
    };
    access.element.is_float().then_some((place, access.element))
}

/// The float that starts at a word.
fn held(touch: &Touch, word: usize) -> f64 {
    match touch.words {
        1 => touch.buffer.cells::<f32>()[word].get().into(),
        _ => touch.buffer.cells::<f64>()[word / 2].get(),
    }
}

impl Sums {
    fn add(&mut self, value: f64, element: Element, terms: u32) {
        if value.is_finite() {
            self.largest = self.largest.max(value.abs());
        }
        self.most_terms = self.most_terms.max(terms);
        self.has_float32 |= element == Element::Float32;
    }
}
