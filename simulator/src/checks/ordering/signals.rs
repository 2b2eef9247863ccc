//! Atomics as signals: each element that atomics use holds a message for those that come later.
//!
//! Only an atomic that changes its element can be seen, so only that sends. Only one whose result
//! is used hears, as in PTX, where the other kind is a reduction and acquires nothing.

use rustc_hash::FxHashMap;
use tgc_assembler::{Number, Space};

use super::knowledge::Message;
use super::{Ordering, element_of};
use crate::decode::{AccessKind, DecodedStep};
use crate::engine::combine;
use crate::lanes::Registers;
use crate::observer::Touch;

/// After this many atomics on an array with none that hears, it is taken for a sum and gets no hints.
const MOST_UNHEARD: usize = 1 << 14;

/// What one element holds.
#[derive(Default)]
pub(super) struct Mailbox {
    message: Message,
    /// The block that its near part is for.
    block: u32,
}

impl Ordering<'_> {
    pub(super) fn hears(&mut self, address: u32) -> bool {
        let hears = self.hearing.entry(address);
        *hears.or_insert_with(|| self.prepared.is_result_used(address))
    }

    /// The threads of an atomic take their turns, in order of index.
    pub(super) fn exchange_messages(&mut self, touch: &Touch, registers: &Registers) {
        let hears = self.hears(touch.address);
        let unheard = self.unheard.entry(touch.start).or_default();
        *unheard = if hears {
            0
        } else {
            *unheard + touch.mask.count()
        };
        let has_hints = *unheard <= MOST_UNHEARD;
        // A piece of an element does not show whether the whole changes, so take it that it does.
        let is_piece = touch.space == Space::Shared
            && (self.plan.dynamic.is_mirrored() || self.plan.has_mixed_sizes);
        let mut values = FxHashMap::default();
        for lane in touch.mask.lanes() {
            let thread = self.knowledge.thread(lane);
            let (near, far) = (thread.near.fence, thread.far.fence);
            let may_send = has_hints || near.max(far).time > 0;
            let sends =
                may_send && (is_piece || self.changes_element(touch, registers, lane, &mut values));
            let (word, block) = (self.word(touch, registers, lane), self.knowledge.block);
            let mailboxes = &mut self.mailboxes[super::part(touch)];
            let mailbox = match sends {
                true => Some(mailboxes.entry(word).or_default()),
                false => mailboxes.get_mut(&word),
            };
            let Some(Mailbox {
                message,
                block: owner,
            }) = mailbox
            else {
                continue;
            };
            if std::mem::replace(owner, block) != block {
                message.near = Default::default();
            }
            if !sends {
                if hears {
                    self.knowledge.hear(lane, touch.address, message);
                }
                continue;
            }
            let earlier = hears.then(|| message.clone());
            self.knowledge.send(lane, message);
            if has_hints {
                self.knowledge.send_hints(lane, touch.address, message);
            }
            if near > far {
                self.block_fences.insert(touch.address, near.address);
            }
            if let Some(earlier) = earlier {
                self.knowledge.hear(lane, touch.address, &earlier);
            }
        }
    }

    /// Works out a lane's atomic ahead of the engine. `values` has what earlier lanes left.
    fn changes_element(
        &self,
        touch: &Touch,
        registers: &Registers,
        lane: usize,
        values: &mut FxHashMap<usize, Number>,
    ) -> bool {
        let DecodedStep::Access(access) = &self.prepared.steps[touch.address as usize] else {
            unreachable!("an atomic is an access")
        };
        let AccessKind::Atomic {
            row,
            expected,
            value,
            ..
        } = access.kind
        else {
            unreachable!("not an atomic")
        };
        let (index, element) = (element_of(touch, registers, lane), access.element);
        let held = values.entry(index).or_insert_with(|| {
            let held = match touch.words {
                1 => Number::Int32(touch.buffer.cells()[index].get()),
                _ => Number::Int64(touch.buffer.cells()[index].get()),
            };
            Number::from_bits(element, held.bits())
        });
        let [expected, value] =
            [expected, value].map(|place| registers.number(place, element, lane));
        let (new, _) = combine(row, element, *held, expected, value);
        std::mem::replace(held, new).bits() != new.bits()
    }
}
