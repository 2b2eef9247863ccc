//! Checks 3 and 4: the order of the blocks, which reconvergence and every analysis rely on.

use cranelift_entity::SecondaryMap;

use crate::ir::{BlockId, Cfg, Dominators, Function, Loops, Terminator};

/// The block whose end a problem is best shown at, and the problem.
type Fault = (BlockId, String);

fn fault<T>(block: BlockId, problem: impl Into<String>) -> Result<T, Fault> {
    Err((block, problem.into()))
}

/// Gives the first fault.
pub(super) fn check(function: &Function) -> Result<(Cfg, Dominators), Fault> {
    let mut listed = SecondaryMap::<BlockId, bool>::new();
    for &block in &function.layout {
        if std::mem::replace(&mut listed[block], true) {
            return fault(block, "the block is in the layout twice");
        }
    }
    for &block in &function.layout {
        for target in function.blocks[block].terminator.successors() {
            if !listed[target] {
                return fault(block, "it goes to a block that is not in the layout");
            }
            if target == function.entry() {
                return fault(block, "nothing may jump to a function's first block");
            }
        }
    }
    let cfg = Cfg::of(function);
    let loops = Loops::new(&cfg);
    for &block in cfg.order() {
        back_edges(function, &cfg, &loops, block)?;
    }
    for &block in cfg.order() {
        forward_edges(function, &cfg, &loops, block)?;
    }
    let dominators = Dominators::new(&cfg);
    Ok((cfg, dominators))
}

fn back_edges(function: &Function, cfg: &Cfg, loops: &Loops, header: BlockId) -> Result<(), Fault> {
    let Some(latch) = cfg.latch(header) else {
        return Ok(());
    };
    let name = &function.blocks[header].label;
    match *cfg.predecessors(header) {
        [first, ..] if cfg.is_back_edge(first, header) => fault(
            first,
            format!("`{name}` is reached only from below; move it after a block that goes to it"),
        ),
        [.., other, _] if cfg.is_back_edge(other, header) => fault(
            other,
            format!("only the last block of a loop may go back to `{name}`, and only once"),
        ),
        _ if matches!(function.blocks[latch].terminator, Terminator::Switch { .. }) => {
            fault(latch, "a `switch` may not go backwards")
        }
        _ => match loops.around(header).nth(1) {
            Some(outer) if cfg.position(outer.latch) < cfg.position(latch) => {
                let outer = &function.blocks[outer.header].label;
                fault(
                    latch,
                    format!(
                        "the loop at `{name}` starts inside the loop at `{outer}` and ends outside it"
                    ),
                )
            }
            _ => Ok(()),
        },
    }
}

fn forward_edges(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    block: BlockId,
) -> Result<(), Fault> {
    let entered = loops.around(block).find(|around| around.header != block);
    match (entered, cfg.predecessors(block).first()) {
        (Some(entered), Some(&first)) if cfg.position(first) < cfg.position(entered.header) => {
            let name = &function.blocks[entered.header].label;
            fault(
                first,
                format!("it goes into the middle of the loop that starts at `{name}`"),
            )
        }
        _ => Ok(()),
    }
}
