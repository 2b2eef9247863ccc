//! A kernel gets a copy of each array that it captures. Does anything write to such a copy?
//!
//! The arrays are followed through views, block parameters, calls and results until no more are found.

use rustc_hash::FxHashMap;
use tgc_assembler::Type;
use tgc_diagnostics::{Code, Diagnostic};

use super::versions::Versions;
use crate::ir::{FunctionId, Operation, Terminator, ValueId};
use crate::lower::declarations::Variable;
use crate::names::Names;

pub(super) fn writes(
    names: &Names<'_>,
    versions: &Versions<'_>,
    program: &[FunctionId],
) -> Vec<Diagnostic> {
    let mut aliases = Aliases::default();
    for &id in program {
        let captured = versions.lowered(id).read_only.iter();
        aliases
            .values
            .extend(captured.map(|&(array, variable)| ((id, array), variable)));
    }
    let mut known = 0;
    while known < aliases.values.len() + aliases.results.len() {
        known = aliases.values.len() + aliases.results.len();
        program.iter().for_each(|&id| aliases.spread(versions, id));
    }
    let mut errors = Vec::new();
    for &id in program.iter().filter(|_| known > 0) {
        let function = &versions.lowered(id).function;
        for instruction in function.instructions() {
            let is_write = matches!(
                instruction.operation,
                Operation::Store | Operation::Atomic(_) | Operation::Intrinsic(..)
            ) && function.effects(instruction).writes;
            if is_write
                && let Some(&array) = instruction.operands.first()
                && let Some(&(owner, local)) = aliases.values.get(&(id, array))
            {
                let variable = &names.scopes[owner].variables[local];
                let name = variable.name;
                let message = format!("a kernel can read `{name}`, but cannot write to it");
                errors.push(
                    Diagnostic::new(Code::Unsupported, instruction.span, message)
                        .label(
                            variable.assignments[0],
                            "it is made outside the kernel, which gets a copy",
                        )
                        .help(format!("pass `{name}` to the kernel as an argument")),
                );
            }
        }
    }
    errors
}

/// The arrays that may be a captured one, or a part of it.
#[derive(Default)]
struct Aliases {
    values: FxHashMap<(FunctionId, ValueId), Variable>,
    /// By their number among a function's results.
    results: FxHashMap<(FunctionId, usize), Variable>,
}

impl Aliases {
    fn spread(&mut self, versions: &Versions<'_>, id: FunctionId) {
        let function = &versions.lowered(id).function;
        for block in function.blocks_in_order() {
            for instruction in &block.instructions {
                let mut operands = instruction.operands.iter();
                let Some(&variable) = operands.find_map(|&it| self.values.get(&(id, it))) else {
                    continue;
                };
                let mut results = instruction
                    .results
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| matches!(function.values[**it], Type::Array(_)))
                    .collect::<Vec<_>>();
                if let Operation::Call(callee) = instruction.operation {
                    let parameters = versions.lowered(callee).function.parameters();
                    self.pass(id, &instruction.operands, callee, parameters);
                    results.retain(|(index, _)| self.results.contains_key(&(callee, *index)));
                }
                self.values
                    .extend(results.into_iter().map(|(_, &it)| ((id, it), variable)));
            }
            for edge in block.terminator.edges() {
                self.pass(
                    id,
                    &edge.arguments,
                    id,
                    &function.blocks[edge.target].parameters,
                );
            }
            if let Terminator::Return(results) = &block.terminator {
                for (index, &result) in results.iter().enumerate() {
                    self.results
                        .extend(self.values.get(&(id, result)).map(|&it| ((id, index), it)));
                }
            }
        }
    }

    fn pass(
        &mut self,
        from: FunctionId,
        arguments: &[ValueId],
        to: FunctionId,
        parameters: &[ValueId],
    ) {
        for (&argument, &parameter) in arguments.iter().zip(parameters) {
            if let Some(&variable) = self.values.get(&(from, argument)) {
                self.values.insert((to, parameter), variable);
            }
        }
    }
}
