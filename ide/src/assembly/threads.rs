//! Which threads run each instruction, take a branch, wait at a barrier, or use memory together?

use std::collections::BTreeMap;

use tgc_assembler::outline::Line;
use tgc_assembler::{Effect, Opcode};
use tgc_diagnostics::count;
use tgc_simulator::Visit;

use super::{Assembly, block_for, end_of_code, section_kind};
use crate::answers::Hint;
use crate::markdown::inline;
use crate::run::{RecordedBlock, Run};
use crate::values::{self, History, Moment};

const NOUN: &str = "visit";
/// A `SWITCH` may have any number.
const MOST_WAYS: usize = 16;

impl Assembly {
    /// A hint stands wherever the number of threads changes.
    pub fn thread_hints(&self, run: &Run) -> Vec<Hint> {
        let mut hints = Vec::new();
        let mut previous = None;
        for line in &self.lines {
            if section_kind(line).is_some() {
                previous = None;
            }
            let Some(block) = block_for(line, run) else {
                continue;
            };
            let history = History::of(&block, &[line.address]);
            let Some(active) = values::active_threads(&block, &history) else {
                continue;
            };
            let before = previous.replace(active.clone());
            if active != before.unwrap_or_else(|| block.threads().to_string()) {
                hints.push(Hint {
                    offset: end_of_code(line) as u32,
                    label: format!("{active} of {}", count(block.threads(), "thread")),
                    is_type: false,
                });
            }
        }
        hints
    }

    /// `None` for an instruction that uses no memory and simply goes on to the next.
    pub(super) fn describe_threads(
        &self,
        line: &Line,
        block: &RecordedBlock<'_>,
    ) -> Option<String> {
        let (row, _) = line.row()?;
        let history = History::of(block, &[line.address]);
        let by_visit = |describe: &dyn Fn(&Visit) -> String| {
            values::describe_visits(block, &history, NOUN, |it: &Moment<'_>| describe(it.visit))
        };
        let text = match row.effect {
            Effect::Barrier => values::describe_shuffle(block, &history, NOUN)
                .unwrap_or_else(|| values::describe_barrier(block, &history, NOUN)),
            Effect::Branch => by_visit(&|visit| self.describe_ways(line, block, visit)),
            Effect::Jump | Effect::Call => {
                by_visit(&|visit| format!("Run by {}.", who(block, &visit.threads)))
            }
            Effect::Load | Effect::Store | Effect::Atomic => {
                values::describe_access(block, &history, NOUN)?
            }
            _ => return None,
        };
        Some(format!("{text}\n\n{}", block.origin()))
    }

    fn describe_ways(&self, line: &Line, block: &RecordedBlock<'_>, visit: &Visit) -> String {
        let is_switch = matches!(line.instruction(), Some((Opcode::Switch, _)));
        let indices = visit.bits(0).filter(|_| is_switch).unwrap_or_default();
        let mut taken: BTreeMap<&str, Vec<u16>> = BTreeMap::new();
        let mut others = Vec::new();
        for (position, &thread) in visit.threads.iter().enumerate() {
            let target = match indices.get(position) {
                Some(&index) => line.arguments.iter().skip(1).nth(index as usize),
                None if visit.taken.contains(&thread) => line.arguments.last(),
                None => None,
            };
            match target {
                Some(target) => taken.entry(self.word(target)).or_default().push(thread),
                None => others.push(thread),
            }
        }
        let mut sentences: Vec<String> = (taken.iter().take(MOST_WAYS))
            .map(|(target, threads)| format!("**To** {}: {}.", inline(target), who(block, threads)))
            .collect();
        sentences.extend((taken.len() > MOST_WAYS).then(|| "…".to_owned()));
        if !others.is_empty() {
            sentences.push(format!("**Straight on**: {}.", who(block, &others)));
        }
        values::with_absent(sentences.join(" "), block, &visit.threads)
    }
}

fn who(block: &RecordedBlock<'_>, threads: &[u16]) -> String {
    if block.is_host() {
        "the host code".to_owned()
    } else {
        values::name_threads(block.scene, threads)
    }
}
