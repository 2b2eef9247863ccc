//! The passes that can be run one at a time, in any order, as `tgc opt` does.

use super::*;

/// One of the optimiser's passes.
#[derive(Clone, Copy, Debug)]
pub struct NamedPass {
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    work: Work,
}

#[derive(Clone, Copy, Debug)]
enum Work {
    OnEachFunction(Pass),
    OnModule(fn(&mut Module, bool)),
}

impl NamedPass {
    pub const ALL: &[Self] = &[
        Self::of(FOLD),
        Self::of(IDENTITIES),
        Self::of(COPIES),
        Self::of(DEAD_CODE),
        Self::of(BLOCKS),
        Self::of(NUMBERING),
        Self::of(RANGES),
        Self::of(SELECTS),
        Self {
            name: "inline",
            summary: "Copies small functions into their callers",
            work: Work::OnModule(|module, checks| inline::inline_calls(module, checks, |_, _| {})),
        },
        Self {
            name: "unroll",
            summary: "Unrolls the short loops whose counters index a small local array",
            work: Work::OnModule(local_arrays::unroll_loops),
        },
        Self {
            name: "scalars",
            summary: "Makes a value of each element of a small local array with constant indices",
            work: Work::OnModule(local_arrays::replace_arrays),
        },
        Self::of(INVARIANTS),
        Self::of(FUSE),
        Self {
            name: "O1",
            summary: "All of the above, in the order of -O1",
            work: Work::OnModule(optimise),
        },
    ];

    const fn of(pass: Pass) -> Self {
        Self {
            name: pass.name,
            summary: pass.summary,
            work: Work::OnEachFunction(pass),
        }
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|pass| pass.name == name).copied()
    }

    /// Takes verified IR, and leaves verified IR. With `checks`, whatever may give a finding stays.
    pub fn run(self, module: &mut Module, checks: bool) {
        prune(module);
        match self.work {
            Work::OnEachFunction(pass) => run(&[pass], module, checks),
            Work::OnModule(work) => work(module, checks),
        }
        prune(module);
    }
}
