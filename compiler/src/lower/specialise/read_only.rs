//! A kernel gets a copy of each array that it captures, and of some views. Does anything write to such a copy?
//!
//! The arrays are followed through views, block parameters, calls and results until no more are found.

use rustc_hash::FxHashMap;
use tgc_assembler::{FunctionKind, Intrinsic, Type};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::versions::Versions;
use crate::ir::{FunctionId, Operation, Terminator, ValueId};
use crate::lower::declarations::Variable;
use crate::names::Names;

pub(super) fn writes(
    names: &Names<'_>,
    versions: &Versions<'_>,
    program: &[FunctionId],
) -> Vec<Diagnostic> {
    let captured = program.iter().flat_map(|&id| {
        let arrays = versions.lowered(id).read_only.iter();
        arrays.map(move |&(array, variable)| ((id, array), variable))
    });
    let aliases = Aliases::of(captured.collect(), versions, program);
    let constants = aliases.uses(is_constant, versions, program);
    let refusal = |(span, captured @ (owner, local)): (_, Variable)| {
        let variable = &names.scopes[owner].variables[local];
        let name = variable.name;
        let message = format!("a kernel can read `{name}`, but cannot write to it");
        let (cause, why) = match constants.iter().find(|it| it.1 == captured) {
            Some(&(call, _)) => (call, "this puts it in constant memory"),
            None => (
                Some(variable.assignments[0]),
                "it is made outside the kernel, which gets a copy",
            ),
        };
        Diagnostic::new(Code::Unsupported, span, message)
            .label(cause, why)
            .help(format!("pass `{name}` to the kernel as an argument"))
    };
    let writes = aliases.uses(is_write, versions, program);
    writes.into_iter().map(refusal).collect()
}

/// Constant memory is filled before any launch, so it cannot hold an argument of one.
pub(super) fn constant_arguments(
    versions: &Versions<'_>,
    program: &[FunctionId],
) -> Vec<Diagnostic> {
    let mut all = program
        .iter()
        .flat_map(|&id| versions.lowered(id).function.instructions());
    if !all.any(|it| is_constant(&it.operation)) {
        return Vec::new();
    }
    let mut arguments = FxHashMap::default();
    for &id in program {
        let lowered = versions.lowered(id);
        let is_argument = |&&it: &&ValueId| {
            lowered.function.kind == FunctionKind::Kernel
                && matches!(lowered.function.values[it], Type::Array(_))
                && lowered
                    .read_only
                    .iter()
                    .all(|&(captured, _)| captured != it)
        };
        let arrays = lowered.function.parameters().iter().filter(is_argument);
        arguments.extend(arrays.map(|&it| ((id, it), ())));
    }
    let mut calls = Aliases::of(arguments, versions, program).uses(is_constant, versions, program);
    calls.dedup();
    let refusal = |(span, ())| {
        let message = "an argument of a kernel cannot be put in constant memory";
        Diagnostic::new(Code::NotConstant, span, message)
            .help("name an array that is made outside the kernel, or use the argument as it is")
    };
    calls.into_iter().map(refusal).collect()
}

/// Whether any of the functions writes to this parameter of the first.
pub(super) fn is_written(
    versions: &Versions<'_>,
    functions: &[FunctionId],
    parameter: usize,
) -> bool {
    let array = versions.lowered(functions[0]).function.parameters()[parameter];
    let arrays = FxHashMap::from_iter([((functions[0], array), ())]);
    let aliases = Aliases::of(arrays, versions, functions);
    !aliases.uses(is_write, versions, functions).is_empty()
}

fn is_write(operation: &Operation) -> bool {
    *operation == Operation::Store || operation.is_atomic()
}

fn is_constant(operation: &Operation) -> bool {
    matches!(
        operation,
        Operation::Intrinsic(Intrinsic::ConstantMemory, _)
    )
}

/// The arrays that may be a tagged one, or a part of it.
struct Aliases<Tag> {
    values: FxHashMap<(FunctionId, ValueId), Tag>,
    /// By their number among a function's results.
    results: FxHashMap<(FunctionId, usize), Tag>,
}

impl<Tag: Copy> Aliases<Tag> {
    fn of(
        arrays: FxHashMap<(FunctionId, ValueId), Tag>,
        versions: &Versions<'_>,
        program: &[FunctionId],
    ) -> Self {
        let mut aliases = Self {
            values: arrays,
            results: FxHashMap::default(),
        };
        let mut known = 0;
        while known < aliases.values.len() + aliases.results.len() {
            known = aliases.values.len() + aliases.results.len();
            program.iter().for_each(|&id| aliases.spread(versions, id));
        }
        aliases
    }

    /// Each place where such an operation works on one of the arrays, with that array's tag.
    fn uses(
        &self,
        is_wanted: fn(&Operation) -> bool,
        versions: &Versions<'_>,
        program: &[FunctionId],
    ) -> Vec<(Option<Span>, Tag)> {
        let mut uses = Vec::new();
        for &id in program.iter().filter(|_| !self.values.is_empty()) {
            for instruction in versions.lowered(id).function.instructions() {
                if is_wanted(&instruction.operation)
                    && let Some(&array) = instruction.operands.first()
                    && let Some(&tag) = self.values.get(&(id, array))
                {
                    uses.push((instruction.span, tag));
                }
            }
        }
        uses
    }

    fn spread(&mut self, versions: &Versions<'_>, id: FunctionId) {
        let function = &versions.lowered(id).function;
        for block in function.blocks_in_order() {
            for instruction in &block.instructions {
                let mut operands = instruction.operands.iter();
                let Some(&tag) = operands.find_map(|&it| self.values.get(&(id, it))) else {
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
                    .extend(results.into_iter().map(|(_, &it)| ((id, it), tag)));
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
            if let Some(&tag) = self.values.get(&(from, argument)) {
                self.values.insert((to, parameter), tag);
            }
        }
    }
}
