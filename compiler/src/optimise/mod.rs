//! The passes of `-O1`.

pub(crate) fn optimise(_module: &mut crate::ir::Module, _checks: bool) {}
