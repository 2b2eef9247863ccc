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
mod identities;
#[cfg(test)]
mod tests;

use crate::ir::{self, Arrays, Function, Module};

struct Pass {
    name: &'static str,
    run: fn(&mut Function, Context<'_>),
}

/// What a pass may need to know besides its function.
#[derive(Clone, Copy)]
struct Context<'a> {
    arrays: &'a Arrays,
    checks: bool,
}

const BLOCKS: Pass = Pass {
    name: "blocks",
    run: |function, _| blocks::simplify_blocks(function),
};
const COPIES: Pass = Pass {
    name: "copies",
    run: |function, _| copies::remove_copies(function),
};
const DEAD_CODE: Pass = Pass {
    name: "dead-code",
    run: |function, context| dead_code::remove_dead_code(function, context.checks),
};
const FOLD: Pass = Pass {
    name: "fold",
    run: |function, context| fold::fold_constants(function, context.arrays, context.checks),
};
const IDENTITIES: Pass = Pass {
    name: "identities",
    run: |function, _| identities::apply_identities(function),
};

/// Removing dead code empties blocks, and merging blocks leaves copies.
const PIPELINE: [Pass; 6] = [FOLD, IDENTITIES, COPIES, DEAD_CODE, BLOCKS, COPIES];

/// Takes verified IR. A debug build verifies it again after each pass.
pub(crate) fn optimise(module: &mut Module, checks: bool) {
    run(&PIPELINE, module, checks);
}

fn run(passes: &[Pass], module: &mut Module, checks: bool) {
    // Only the blocks that can be reached have been verified.
    module
        .functions
        .values_mut()
        .for_each(blocks::remove_unreachable);
    for pass in passes {
        let context = Context {
            arrays: &module.arrays,
            checks,
        };
        module
            .functions
            .values_mut()
            .for_each(|function| (pass.run)(function, context));
        debug_assert_eq!(ir::verify(module), Ok(()), "after the pass `{}`", pass.name);
    }
}
