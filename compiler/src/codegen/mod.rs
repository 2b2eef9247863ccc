//! From IR to a `Program`.

use tgc_assembler::Program;
use tgc_diagnostics::Sources;

pub(crate) fn generate(_: &crate::ir::Module, _: Sources, _max_registers: u32) -> Program {
    unimplemented!()
}
