//! The faults that a run goes on after, each kept once however many threads meet it.

use rustc_hash::FxHashSet;
use tgc_diagnostics::{Code, Diagnostic, FoundBy};

#[derive(Default)]
pub(crate) struct Findings {
    /// Each with the address of its instruction.
    found: Vec<(u32, Diagnostic)>,
    seen: FxHashSet<(Code, u32)>,
    /// The part of `seen` that every arithmetic instruction asks about, by address.
    overflowed: Vec<bool>,
}

impl Findings {
    pub fn has(&self, code: Code, address: u32) -> bool {
        self.seen.contains(&(code, address))
    }

    #[inline(always)]
    pub fn has_overflowed(&self, address: u32) -> bool {
        self.overflowed.get(address as usize) == Some(&true)
    }

    pub fn report(&mut self, address: u32, diagnostic: Diagnostic) {
        if diagnostic.code == Code::IntegerOverflow {
            self.overflowed
                .resize(self.overflowed.len().max(address as usize + 1), false);
            self.overflowed[address as usize] = true;
        }
        if self.seen.insert((diagnostic.code, address)) {
            self.found
                .push((address, diagnostic.found_by(FoundBy::Simulation)));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (address, diagnostic) in other.found {
            self.report(address, diagnostic);
        }
    }

    /// In the order in which they were found. One source place may have many instructions.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut places = FxHashSet::default();
        let found = self.found.into_iter().map(|(_, diagnostic)| diagnostic);
        found
            .filter(|diagnostic| {
                diagnostic
                    .span
                    .is_none_or(|span| places.insert((diagnostic.code, span)))
            })
            .collect()
    }
}
