//! The optimiser of `-O1`: a few passes over each function, in a fixed order.
//!
//! No pass changes what a program prints or which faults it has. An operation that could stop the
//! run or give a finding goes only when it is proved not to. Without `checks` nobody looks for
//! overflows, races and uninitialised reads, so then only faults that stop the run must stay.

mod blocks;
mod constants;
mod copies;
mod dead_code;
mod fold;
mod fuse;
mod identities;
mod inline;
mod invariants;
mod local_arrays;
mod named;
mod numbering;
mod purity;
mod ranges;
mod scalars;
mod scoped;
mod selects;
#[cfg(test)]
mod tests;
mod uncalled;
mod unroll;

pub use named::NamedPass;
pub(crate) use uncalled::remove_uncalled;

use crate::ir::{self, Arrays, Function, Module};

#[derive(Clone, Copy, Debug)]
struct Pass {
    name: &'static str,
    summary: &'static str,
    /// Its last argument is `checks`.
    run: fn(&mut Function, &Arrays, bool),
}

const BLOCKS: Pass = Pass {
    name: "blocks",
    summary: "Skips empty blocks, and merges straight lines",
    run: |function, _, _| blocks::simplify_blocks(function),
};
const COPIES: Pass = Pass {
    name: "copies",
    summary: "Removes copies, and block parameters that only ever get one value",
    run: |function, _, _| copies::remove_copies(function),
};
const DEAD_CODE: Pass = Pass {
    name: "dead-code",
    summary: "Removes what no effect depends on",
    run: |function, _, checks| dead_code::remove_dead_code(function, checks),
};
const FOLD: Pass = Pass {
    name: "fold",
    summary: "Computes constants, and decides the branches and checks that depend on them",
    run: fold::fold_constants,
};
const IDENTITIES: Pass = Pass {
    name: "identities",
    summary: "Turns integer x + 0, x * 1 and the like into copies",
    run: |function, _, _| identities::apply_identities(function),
};
const FUSE: Pass = Pass {
    name: "fuse",
    summary: "Turns a wrapping a * b + c into madw",
    run: |function, _, _| fuse::fuse_products(function),
};
const INVARIANTS: Pass = Pass {
    name: "invariants",
    summary: "Moves pure instructions out of loops",
    run: |function, _, checks| invariants::hoist_invariants(function, checks),
};
const NUMBERING: Pass = Pass {
    name: "numbering",
    summary: "Reuses the result of an equal instruction that dominates this one",
    run: |function, _, checks| numbering::number_values(function, checks),
};
const RANGES: Pass = Pass {
    name: "ranges",
    summary: "Finds each integer's interval, and removes the checks that cannot fail",
    run: ranges::apply_ranges,
};
const SELECTS: Pass = Pass {
    name: "selects",
    summary: "Turns a branch with short, pure arms into sel",
    run: |function, _, checks| selects::convert_branches(function, checks),
};

/// Runs on each function, and again on one that has had calls inlined.
#[rustfmt::skip]
const PIPELINE: &[Pass] = &[
    // Range analysis sees most when each number has one name.
    FOLD, IDENTITIES, COPIES, NUMBERING, RANGES,
    // It decides branches, and makes arithmetic pure. Removing dead code empties blocks.
    FOLD, COPIES, NUMBERING, DEAD_CODE, BLOCKS,
    // Converting an inner `if` can make the outer one short. Merging blocks leaves copies.
    SELECTS, BLOCKS, SELECTS, BLOCKS, COPIES,
];

/// Runs once, after inlining. What leaves two loops may turn out to be the same.
const FINISH: &[Pass] = &[INVARIANTS, NUMBERING, FUSE, DEAD_CODE];

/// Takes verified IR. A debug build verifies it again after each pass.
pub(crate) fn optimise(module: &mut Module, checks: bool) {
    run(PIPELINE, module, checks);
    inline::inline_calls(module, checks, |function, arrays| {
        for pass in PIPELINE {
            (pass.run)(function, arrays, checks);
        }
    });
    debug_assert_eq!(ir::verify(module), Ok(()), "after inlining");
    local_arrays::keep_in_registers(module, checks);
    debug_assert_eq!(ir::verify(module), Ok(()), "after replacing arrays");
    run(FINISH, module, checks);
}

/// Only removes work, and moves none: for a machine on which any overflow stops the run.
pub(crate) fn simplify(module: &mut Module) {
    let passes = [FOLD, IDENTITIES, COPIES, NUMBERING, DEAD_CODE, BLOCKS];
    for function in module.functions.values_mut() {
        blocks::remove_unreachable(function);
        for pass in passes.iter().chain(&passes).chain([&COPIES]) {
            (pass.run)(function, &module.arrays, false);
        }
    }
}

fn run(passes: &[Pass], module: &mut Module, checks: bool) {
    prune(module);
    for pass in passes {
        for function in module.functions.values_mut() {
            (pass.run)(function, &module.arrays, checks);
        }
        debug_assert_eq!(ir::verify(module), Ok(()), "after the pass `{}`", pass.name);
    }
}

/// Blocks that nothing reaches are not verified, so they may name values that are gone.
fn prune(module: &mut Module) {
    let functions = module.functions.values_mut();
    functions.for_each(blocks::remove_unreachable);
}
