//! The passes that can be run one at a time, in any order, as `tgc opt` does.

use super::{
    BLOCKS, COPIES, DEAD_CODE, FOLD, FUSE, IDENTITIES, INVARIANTS, NUMBERING, RANGES, SELECTS,
    blocks, inline, optimise, run,
};
use crate::ir::Module;

/// One of the optimiser's passes.
#[derive(Clone, Copy, Debug)]
pub struct NamedPass {
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    apply: fn(&mut Module, bool),
}

impl NamedPass {
    pub const ALL: &[Self] = &[
        Self {
            name: FOLD.name,
            summary: "Computes constants, and decides the branches and checks that depend on them",
            apply: |module, checks| run(&[FOLD], module, checks),
        },
        Self {
            name: IDENTITIES.name,
            summary: "Turns integer x + 0, x * 1 and the like into copies",
            apply: |module, checks| run(&[IDENTITIES], module, checks),
        },
        Self {
            name: COPIES.name,
            summary: "Removes copies, and block parameters that only ever get one value",
            apply: |module, checks| run(&[COPIES], module, checks),
        },
        Self {
            name: DEAD_CODE.name,
            summary: "Removes what no effect depends on",
            apply: |module, checks| run(&[DEAD_CODE], module, checks),
        },
        Self {
            name: BLOCKS.name,
            summary: "Skips empty blocks, and merges straight lines",
            apply: |module, checks| run(&[BLOCKS], module, checks),
        },
        Self {
            name: NUMBERING.name,
            summary: "Reuses the result of an equal instruction that dominates this one",
            apply: |module, checks| run(&[NUMBERING], module, checks),
        },
        Self {
            name: RANGES.name,
            summary: "Finds each integer's interval, and removes the checks that cannot fail",
            apply: |module, checks| run(&[RANGES], module, checks),
        },
        Self {
            name: SELECTS.name,
            summary: "Turns a branch with short, pure arms into sel",
            apply: |module, checks| run(&[SELECTS], module, checks),
        },
        Self {
            name: "inline",
            summary: "Copies small functions into their callers",
            apply: |module, checks| inline::inline_calls(module, checks, |_, _| {}),
        },
        Self {
            name: INVARIANTS.name,
            summary: "Moves pure instructions out of loops",
            apply: |module, checks| run(&[INVARIANTS], module, checks),
        },
        Self {
            name: FUSE.name,
            summary: "Turns a wrapping a * b + c into madw",
            apply: |module, checks| run(&[FUSE], module, checks),
        },
        Self {
            name: "O1",
            summary: "All of the above, in the order of -O1",
            apply: optimise,
        },
    ];

    pub fn find(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|pass| pass.name == name).copied()
    }

    /// Takes verified IR, and leaves verified IR. With `checks`, whatever may give a finding stays.
    pub fn run(self, module: &mut Module, checks: bool) {
        // Blocks that nothing reaches are not verified, so they may name values that are gone.
        let prune = |module: &mut Module| {
            let functions = module.functions.values_mut();
            functions.for_each(blocks::remove_unreachable);
        };
        prune(module);
        (self.apply)(module, checks);
        prune(module);
    }
}
