//! The IR before SSA, in which a value may be assigned many times, and is then called a variable.
//!
//! It has the same data types as SSA, but only files hold it: [`build_ssa`] follows the parser, and
//! [`leave_ssa`] comes just before the printer. Lowering has no need of either, since it knows from
//! the tree where paths meet.

mod build;
mod leave;
mod liveness;

pub(super) use build::build_ssa;
pub(super) use leave::leave_ssa;

use cranelift_entity::SecondaryMap;

use super::{Block, Function};

/// Whether any value is assigned twice.
pub(super) fn has_variables(function: &Function) -> bool {
    let mut is_assigned = SecondaryMap::new();
    let mut assigned = function.blocks_in_order().flat_map(Block::definitions);
    assigned.any(|value| std::mem::replace(&mut is_assigned[value], true))
}
