//! Which local arrays can live in registers?
//!
//! A register has no index, so every index must be a constant. [`unroll`](super::unroll) makes them
//! so, and then [`scalars`](super::scalars) replaces the array. Both work on a copy of the function,
//! which is thrown away if an array resists: no loop is unrolled for nothing.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use tgc_assembler::{FunctionKind, Remark, Space, limits};

use super::scalars::{Obstacle, find_escape, replace_array};
use super::unroll::{Unroller, calls_may_wait};
use super::{BLOCKS, COPIES, FOLD, PIPELINE, Pass};
use crate::ir::{ArrayId, Arrays, Function, Module, Operation};

/// Of one array, and of all those of a function. Each takes a register.
const MOST_ELEMENTS: u64 = 64;
const MOST_IN_ALL: u64 = 128;
/// How deep the loops that are unrolled may nest.
const MOST_NESTED: usize = 4;

/// Notes in the module why each other local array stays in memory.
pub(super) fn keep_in_registers(module: &mut Module, checks: bool) {
    let (calls_may_wait, may_run_out) = (calls_may_wait(module), may_run_out(module));
    let arrays = &module.arrays;
    for function in module.functions.values_mut() {
        let (mut chosen, mut resisting) = choose(function, arrays);
        while !chosen.is_empty() {
            let mut attempt = function.clone();
            unroll(&mut attempt, arrays, &chosen, calls_may_wait, checks);
            let failed = replace(&mut attempt, arrays, &chosen, may_run_out, checks);
            if failed.is_empty() {
                apply(PIPELINE, &mut attempt, arrays, checks);
                *function = attempt;
                break;
            }
            chosen.retain(|&array| failed.iter().all(|it| it.0 != array));
            resisting.extend(failed);
        }
        let remarks = resisting.into_iter().map(|(array, (reason, span))| Remark {
            array: tgc_assembler::ArrayId(array.as_u32()),
            reason,
            span: span.or(arrays[array].span),
        });
        module.remarks.arrays.extend(remarks);
    }
}

/// The first step alone.
pub(super) fn unroll_loops(module: &mut Module, checks: bool) {
    let calls_may_wait = calls_may_wait(module);
    for function in module.functions.values_mut() {
        let (chosen, _) = choose(function, &module.arrays);
        unroll(function, &module.arrays, &chosen, calls_may_wait, checks);
    }
}

/// The second step alone.
pub(super) fn replace_arrays(module: &mut Module, checks: bool) {
    let may_run_out = may_run_out(module);
    for function in module.functions.values_mut() {
        let (chosen, _) = choose(function, &module.arrays);
        replace(function, &module.arrays, &chosen, may_run_out, checks);
    }
}

/// The arrays that are worth a try, and the others with their reasons.
fn choose(function: &Function, arrays: &Arrays) -> (Vec<ArrayId>, Vec<(ArrayId, Obstacle)>) {
    let (mut chosen, mut resisting, mut room) = (Vec::new(), Vec::new(), MOST_IN_ALL);
    if function.kind == FunctionKind::Host {
        return (chosen, resisting);
    }
    // An array that nothing uses costs nothing, and a back end may have something to say of it.
    let users = function
        .instructions()
        .filter(|it| !matches!(it.operation, Operation::Bind(_)));
    let operands = users.flat_map(|it| &it.operands);
    let edges = function
        .blocks_in_order()
        .flat_map(|it| it.terminator.edges());
    let used = || -> FxHashSet<_> { operands.chain(edges.flat_map(|it| &it.arguments)).collect() };
    let used = LazyCell::new(used);
    let mut declared: Vec<ArrayId> = (function.instructions())
        .filter_map(|it| match it.operation {
            Operation::Declare(array)
                if arrays[array].space == Space::Local && used.contains(&it.results[0]) =>
            {
                Some(array)
            }
            _ => None,
        })
        .collect();
    declared.sort_unstable();
    declared.dedup();
    for array in declared {
        let elements = arrays[array].words() / u64::from(arrays[array].element.words());
        let obstacle = if elements > MOST_ELEMENTS {
            Some(("gives it more than 64 elements", None))
        } else if elements > room {
            Some((
                "brings the function's small arrays to over 128 elements",
                None,
            ))
        } else {
            find_escape(function, array)
        };
        match obstacle {
            Some(obstacle) => resisting.push((array, obstacle)),
            None => {
                room -= elements;
                chosen.push(array);
            }
        }
    }
    (chosen, resisting)
}

fn unroll(
    function: &mut Function,
    arrays: &Arrays,
    chosen: &[ArrayId],
    calls_may_wait: bool,
    checks: bool,
) {
    let mut unroller = Unroller::new(chosen, calls_may_wait);
    for _ in 0..MOST_NESTED {
        if chosen.is_empty() || !unroller.unroll_outermost(function) {
            break;
        }
        apply(&[FOLD, BLOCKS, COPIES], function, arrays, checks);
    }
}

/// Gives those that could not be replaced.
fn replace(
    function: &mut Function,
    arrays: &Arrays,
    chosen: &[ArrayId],
    may_run_out: bool,
    checks: bool,
) -> Vec<(ArrayId, Obstacle)> {
    let mut failed = Vec::new();
    for &array in chosen {
        match replace_array(function, (array, &arrays[array]), checks) {
            Ok(replaced) => *function = replaced,
            Err(obstacle) => {
                failed.push((array, obstacle));
                continue;
            }
        }
        if !may_run_out {
            for &block in &function.layout {
                let instructions = &mut function.blocks[block].instructions;
                instructions.retain(|it| it.operation != Operation::Declare(array));
            }
        }
    }
    failed
}

/// Whether a thread might exceed its local memory. If so, an array must still count towards that.
fn may_run_out(module: &Module) -> bool {
    let local = module.arrays.values().filter(|it| it.space == Space::Local);
    let words = local.fold(0, |sum: u64, array| sum.saturating_add(array.words()));
    let has_calls = (module.functions.values()).any(|it| it.kind == FunctionKind::Function);
    let depth = if has_calls { limits::CALL_DEPTH } else { 1 };
    words > u64::from(limits::LOCAL_WORDS / depth)
}

fn apply(passes: &[Pass], function: &mut Function, arrays: &Arrays, checks: bool) {
    for pass in passes {
        (pass.run)(function, arrays, checks);
    }
}
