//! Fusion: turns `a * b + c` into one `madw`, where both operations wrap.
//!
//! The product must have no other use, and must be in the same block, so that a product which has
//! left a loop does not come back. Dead code removal then takes it away.

use cranelift_entity::SecondaryMap;
use smallvec::smallvec;
use tgc_assembler::{Element, Opcode};

use crate::ir::{BlockId, Function, Operation, ValueId};

pub(super) fn fuse_products(function: &mut Function) {
    let uses = count_uses(function);
    let mut products: SecondaryMap<ValueId, Option<(BlockId, ValueId, ValueId)>> =
        SecondaryMap::new();
    for &id in &function.layout {
        for instruction in &mut function.blocks[id].instructions {
            let (&Operation::Compute(opcode), &[left, right]) =
                (&instruction.operation, &instruction.operands[..])
            else {
                continue;
            };
            let result = instruction.results[0];
            let fused = |product: ValueId, addend| {
                let (block, a, b) = products[product]?;
                (block == id && uses[product] == 1).then(|| smallvec![a, b, addend])
            };
            if opcode == Opcode::AddWrapping
                && let Some(operands) = fused(left, right).or_else(|| fused(right, left))
            {
                instruction.operation = Operation::Compute(Opcode::MultiplyAddWrapping);
                instruction.operands = operands;
            } else if opcode == Opcode::MultiplyWrapping
                && function.values[result].element() == Element::Int32
            {
                products[result] = Some((id, left, right));
            }
        }
    }
}

fn count_uses(function: &Function) -> SecondaryMap<ValueId, u32> {
    let mut uses = SecondaryMap::new();
    for block in function.blocks_in_order() {
        let operands = (block.instructions.iter())
            .filter(|instruction| !matches!(instruction.operation, Operation::Bind(_)))
            .flat_map(|instruction| &instruction.operands);
        let arguments = block.terminator.edges().flat_map(|edge| &edge.arguments);
        for &value in operands.chain(arguments).chain(block.terminator.operands()) {
            uses[value] += 1;
        }
    }
    uses
}
