//! `absorbed-addition`: has a `float32` total outgrown what is added to it?
//!
//! Of each instruction, one total at a time goes into a [`Ledger`](super::ledger::Ledger): that of
//! one thread, or for an atomic that in one element.

use tgc_assembler::{Element, Number, Opcode, Space};
use tgc_diagnostics::{Code, Diagnostic};

use super::ledger::{Addition, LAST_EXACT};
use crate::decode::Access;
use crate::engine::access::Segment;
use crate::engine::{Arithmetic, Block, Launch};
use crate::findings::Findings;
use crate::lanes::FramePlace;
use crate::memory::GlobalMemory;

impl Block {
    #[inline(never)]
    pub(super) fn watch_sum(
        &self,
        step: &Arithmetic,
        total: FramePlace,
        launch: &Launch,
        findings: &mut Findings,
    ) {
        let value = |place, lane| self.registers.number(place, step.element, lane).as_f64();
        let ledger = findings.notes.ledgers.entry(self.address()).or_default();
        let lane = *ledger.owner.get_or_insert_with(|| {
            let size = |&lane: &usize| std::cmp::Reverse(value(total, lane).abs().to_bits());
            self.running().lanes().min_by_key(size).unwrap_or(0) as i64
        }) as usize;
        if !self.running().contains(lane) {
            ledger.skip();
            return self.finish_sample(None, launch, findings);
        }
        let [a, b, _] = step.inputs;
        let addend = match step.opcode {
            _ if step.is_fused => {
                let product = Number::Float64(value(a, lane) * value(b, lane));
                product.cast(step.element).as_f64()
            }
            Opcode::Subtract => -value(b, lane),
            _ => value(if a == total { b } else { a }, lane),
        };
        let verdict = ledger.enter(Addition {
            total: value(total, lane) as f32,
            addend,
            lane,
        });
        self.finish_sample(verdict, launch, findings);
    }

    #[inline(never)]
    pub(super) fn watch_atomic_sum(
        &self,
        access: &Access,
        (opcode, value): (Opcode, FramePlace),
        (launch, memory): (&Launch, &GlobalMemory),
        findings: &mut Findings,
    ) {
        let (address, notes) = (self.address(), &mut findings.notes);
        let word_of = |lane| access.word_address(&self.registers, lane);
        let total_in = |word: i64| {
            let segment = Segment::find(access.space, word.try_into().ok()?, memory, &self.shared)?;
            let cells = segment.buffer.cells::<f32>();
            Some(cells.get(word as usize - segment.address as usize)?.get())
        };
        let is_plain = match access.space {
            Space::Global => true,
            Space::Shared => !launch.shares_in_pieces(),
            Space::Local => false,
        };
        let Some(first) = self.running().first().filter(|_| is_plain).map(word_of) else {
            return;
        };
        // One dispatch adds much, so a rest ends whenever a large total has doubled.
        let size = total_in(first).map_or(0.0, f32::abs);
        if notes.is_resting(address) && size < LAST_EXACT {
            return;
        }
        let ledger = notes.ledgers.entry(address).or_default();
        if size >= LAST_EXACT && size > 2.0 * ledger.woken_by {
            ledger.woken_by = size;
        } else if notes.rests.get(address as usize) > Some(&0) {
            return;
        }
        let is_used = |&word: &i64| self.running().lanes().any(|lane| word_of(lane) == word);
        let word = *ledger
            .owner
            .insert(ledger.owner.filter(is_used).unwrap_or(first));
        let Some(mut total) = total_in(word) else {
            return;
        };
        let sign = if opcode == Opcode::AtomicAdd {
            1.0
        } else {
            -1.0
        };
        let mut lanes = self.running().lanes().filter(|&lane| word_of(lane) == word);
        let verdict = lanes.find_map(|lane| {
            let addend = sign
                * self
                    .registers
                    .number(value, Element::Float32, lane)
                    .as_f64();
            let addition = Addition {
                total,
                addend,
                lane,
            };
            total = addition.sum();
            ledger
                .enter(addition)
                .map(|_| addition)
                .filter(|it| it.gain() != it.addend)
        });
        self.finish_sample(verdict, launch, findings);
    }

    fn finish_sample(&self, verdict: Option<Addition>, launch: &Launch, findings: &mut Findings) {
        let address = self.address();
        if let Some(addition) = verdict {
            findings.report(address, self.absorbed(addition, launch));
            findings.notes.retire(address);
        } else if let Some(ledger) = findings.notes.ledgers.get_mut(&address) {
            let rest = ledger.finish_dispatch();
            findings.notes.rest(address, rest);
        }
    }

    #[cold]
    fn absorbed(&self, addition: Addition, launch: &Launch) -> Diagnostic {
        let Addition { total, lane, .. } = addition;
        let [addend, gain] = [addition.addend, addition.gain()].map(|it| it as f32);
        let effect = match gain == 0.0 {
            true => "does not change".to_owned(),
            false => format!("changes by {gain:?}"),
        };
        let gap = total.abs().next_up() - total.abs();
        let message =
            format!("a `float32` total has reached {total:?}, and additions to it are rounded");
        let thread = self.name_thread(lane, launch);
        self.diagnostic(Code::AbsorbedAddition, message, launch)
            .in_thread(lane)
            .caption(format!("{thread} adds {addend:?}, and the total {effect}"))
            .note(format!(
                "at this size, one `float32` is {gap:?} from the next"
            ))
            .help("keep the total in a `float64`, or add in stages, such as one sum for each block")
    }
}
