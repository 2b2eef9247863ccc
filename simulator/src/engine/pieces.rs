//! An access to shared memory, in a kernel whose [dynamic arrays](crate::memory::DynamicMemory) differ in type,
//! or that views a fixed array in elements of another size.
//!
//! Tools see the access as it is written. The checks see one access for each of its bytes, so two
//! threads may write neighbouring bytes of a word, and a third that reads the word races with both.
//! If no array is narrow, words are fine enough.

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::{Block, Context, Launch, Stop, fault};
use crate::decode::{Access, AccessKind, INDEX_TEMPORARY, VALUE_TEMPORARY};
use crate::lanes::{Active, Mask};
use crate::memory::{Buffer, DynamicMemory};
use crate::observer::{Observer, Touch, Unobserved};

/// The most bytes in an element.
const WIDEST: usize = 8;

/// A word that the checks watch, and what a store puts in it.
#[derive(Clone, Copy)]
struct Piece {
    word: u32,
    value: u32,
}

impl Launch<'_> {
    #[inline(always)]
    pub(super) fn shares_in_pieces(&self) -> bool {
        self.plan.dynamic.is_mirrored() || (self.plan.has_mixed_sizes && self.settings.checks)
    }
}

impl Block {
    #[inline(never)]
    pub(super) fn access_in_pieces<O: Observer>(
        &mut self,
        access: &Access,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let (dynamic, words) = (&context.launch.plan.dynamic, access.element.words());
        if let Some(lane) = self.first_outside_window(access, dynamic) {
            return Err(fault(self.bad_address(access, lane, context)));
        }
        // The access itself deals with the other threads.
        let address = |lane| access.word_address(&self.registers, lane);
        let last = self.shared.len() as i64 - i64::from(words);
        let is_inside =
            |lane| (0..=last).contains(&address(lane)) && address(lane) % i64::from(words) == 0;
        let inside = self.running().filter(is_inside);
        let mut firsts = vec![0; self.registers.geometry.lanes];
        inside
            .lanes()
            .for_each(|lane| firsts[lane] = address(lane) as u32);

        if !inside.is_empty() {
            let element = |_: &_, lane: usize| (firsts[lane] / words).into();
            self.registers
                .set_each(INDEX_TEMPORARY, Active::only(&inside), element);
            let whole = Touch {
                words,
                ..touch(self.address(), access, &inside, &self.shared)
            };
            context
                .observer
                .touch_for_tools(&whole, &mut self.registers);
        }
        if context.launch.settings.checks {
            self.check_pieces(access, (&inside, &firsts), context);
        }
        self.access_directly(access, &mut context.observed_by(&mut Unobserved))?;
        for lane in inside.lanes().filter(|_| access.usage() != Usage::Read) {
            for word in firsts[lane]..firsts[lane] + words {
                dynamic.mirror(word.into(), &self.shared);
            }
        }
        Ok(())
    }

    /// With no `BOUND` before it, an index could lead from one window into the next.
    fn first_outside_window(&self, access: &Access, dynamic: &DynamicMemory) -> Option<usize> {
        let window = dynamic
            .window_for(access.element)
            .filter(|_| !access.forgiving)?;
        let (first, end) = (i64::from(window.words.start), i64::from(window.words.end));
        let allowed = first..=end - i64::from(access.element.words());
        self.running().lanes().find(|&lane| {
            window.has_base(self.registers.integer(access.base, lane))
                && !allowed.contains(&access.word_address(&self.registers, lane))
        })
    }

    /// Tells the checks of every thread's first piece, then of every thread's second, and so on.
    fn check_pieces<O: Observer>(
        &mut self,
        access: &Access,
        (mask, firsts): (&Mask, &[u32]),
        context: &mut Context<O>,
    ) {
        let mut pieces = vec![[None; WIDEST]; firsts.len()];
        for lane in mask.lanes() {
            let own = self.pieces(access, lane, firsts[lane], &context.launch.plan.dynamic);
            pieces[lane]
                .iter_mut()
                .zip(own)
                .for_each(|(slot, piece)| *slot = Some(piece));
        }
        let piece = |lane: usize, number: usize| pieces[lane][number];
        for number in 0..WIDEST {
            let mask = mask.filter(|lane| piece(lane, number).is_some());
            if mask.is_empty() {
                break;
            }
            let active = Active::only(&mask);
            let word = |_: &_, lane| piece(lane, number).map_or(0, |it| it.word.into());
            self.registers.set_each(INDEX_TEMPORARY, active, word);
            let value = |_: &_, lane| piece(lane, number).map_or(0, |it| it.value.into());
            self.registers.set_each(VALUE_TEMPORARY, active, value);
            let piece = Touch {
                value: (access.usage() == Usage::Write).then_some(VALUE_TEMPORARY.place),
                ..touch(self.address(), access, &mask, &self.shared)
            };
            context
                .observer
                .touch_for_checks(&piece, &mut self.registers);
        }
    }

    /// The bytes of one thread's element, or its words if they are not mirrored.
    fn pieces(
        &self,
        access: &Access,
        lane: usize,
        first: u32,
        dynamic: &DynamicMemory,
    ) -> impl Iterator<Item = Piece> {
        let element = access.element;
        let bits = match access.kind {
            AccessKind::Store(value) => self
                .registers
                .number(value, element.in_register(), lane)
                .cast(element)
                .bits(),
            _ => 0,
        };
        let width = if dynamic.is_mirrored() && dynamic.bytes_at(first.into()).is_some() {
            u8::BITS
        } else {
            u32::BITS
        };
        let words = dynamic.watched(first..first + element.words());
        words
            .zip((0..u64::BITS).step_by(width as usize))
            .map(move |(word, shift)| Piece {
                word,
                value: (bits >> shift) as u32 & (u32::MAX >> (u32::BITS - width)),
            })
    }
}

/// Of one word for each thread, whose address is in the temporary index.
fn touch<'a>(address: u32, access: &Access, mask: &'a Mask, buffer: &'a Buffer) -> Touch<'a> {
    Touch {
        address,
        mask,
        usage: access.usage(),
        space: Space::Shared,
        buffer,
        start: 0,
        origin: 0,
        index: INDEX_TEMPORARY.place,
        words: 1,
        value: None,
    }
}
