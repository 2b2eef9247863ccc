//! Loop-invariant motion: what does a loop compute again and again with the same operands?
//!
//! A pure instruction whose operands all come from before a loop moves to the block that jumps into
//! that loop. Layout order shows definitions first, so one pass moves whole expressions, and each
//! instruction leaves as many loops as it can at once.

use cranelift_entity::SecondaryMap;
use tgc_assembler::Type;

use super::purity::{Purity, is_free};
use crate::ir::{BlockId, Cfg, Function, Instruction, Loops, Terminator, ValueId};

/// Each value that leaves a loop holds a register all through it.
const MOST_FOR_A_LOOP: u32 = 12;

pub(super) fn hoist_invariants(function: &mut Function, checks: bool) {
    let cfg = Cfg::of(function);
    let loops = Loops::new(&cfg);
    let purity = Purity::new(function, checks);
    // The position of the block that defines each value.
    let mut homes: SecondaryMap<ValueId, usize> = SecondaryMap::new();
    let mut hoisted: SecondaryMap<BlockId, u32> = SecondaryMap::new();
    for (position, &id) in cfg.order().iter().enumerate() {
        for &parameter in &function.blocks[id].parameters {
            homes[parameter] = position;
        }
        for instruction in std::mem::take(&mut function.blocks[id].instructions) {
            let mut home = id;
            if may_move(function, id, &instruction, &purity) {
                let ready = instruction.operands.iter().map(|&v| homes[v]).max();
                let cost = u32::from(!is_free(&instruction));
                for around in loops.around(id) {
                    let header = around.header;
                    if ready >= Some(cfg.position(header))
                        || hoisted[header] + cost > MOST_FOR_A_LOOP
                    {
                        break;
                    }
                    let Some(before) = preheader(function, &cfg, header) else {
                        break;
                    };
                    hoisted[header] += cost;
                    home = before;
                }
            }
            for &result in &instruction.results {
                homes[result] = cfg.position(home);
            }
            function.blocks[home].instructions.push(instruction);
        }
    }
}

/// A condition stays beside its branch, since the two become one machine instruction.
fn may_move(function: &Function, id: BlockId, instruction: &Instruction, purity: &Purity) -> bool {
    let &[result] = &instruction.results[..] else {
        return false;
    };
    let is_tested = matches!(
        function.blocks[id].terminator,
        Terminator::Branch { condition, .. } if condition == result
    );
    !is_tested
        && matches!(function.values[result], Type::Scalar(_))
        && purity.effects(function, instruction).is_pure()
}

/// The only block that enters a loop, if it goes nowhere else.
fn preheader(function: &Function, cfg: &Cfg, header: BlockId) -> Option<BlockId> {
    let &[before, _latch] = cfg.predecessors(header) else {
        return None;
    };
    matches!(function.blocks[before].terminator, Terminator::Jump(_)).then_some(before)
}
