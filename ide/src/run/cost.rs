//! What does a kernel take from the machine? Its own code counts, and that of all it calls.

use std::collections::BTreeSet;

use tgc_assembler::{
    ArrayDeclaration, FunctionId, FunctionKind, Instruction, Opcode, Operand, Program, Space, Width,
};
use tgc_diagnostics::Span;

pub(crate) struct Cost {
    pub kernel: String,
    /// The name in the `def`.
    pub span: Option<Span>,
    /// Their types, which tell one version of the kernel from another.
    pub parameters: Vec<String>,
    /// In 32-bit words, for each thread.
    pub registers: u32,
    pub shared_bytes: u64,
    pub has_dynamic_array: bool,
    pub instructions: usize,
}

impl Cost {
    pub(super) fn of_kernels(program: &Program) -> impl Iterator<Item = Self> {
        kernels(program).map(|kernel| Self::of(program, kernel))
    }

    fn of(program: &Program, id: FunctionId) -> Self {
        let kernel = program.function(id);
        let registers = |width| {
            let used = operands(program, id).filter_map(|operand| match operand {
                Operand::Register(register)
                    if register.width == width && !register.is_virtual() =>
                {
                    Some(register.index + 1)
                }
                _ => None,
            });
            used.max().unwrap_or(0)
        };
        let types = kernel.parameters.iter().map(|it| it.value_type.to_string());
        Self {
            kernel: kernel.source_name().to_owned(),
            span: kernel.span,
            parameters: types.collect(),
            registers: registers(Width::Word) + 2 * registers(Width::Double),
            shared_bytes: shared_arrays(program, id)
                .fold(0, |bytes, it| it.bytes().saturating_add(bytes)),
            has_dynamic_array: shared_arrays(program, id).any(|it| it.is_dynamic()),
            instructions: instructions(program, id).count(),
        }
    }
}

pub(super) fn kernels(program: &Program) -> impl Iterator<Item = FunctionId> {
    let is_kernel = |&id: &FunctionId| program.function(id).kind == FunctionKind::Kernel;
    program.function_ids().filter(is_kernel)
}

pub(super) fn shared_arrays(
    program: &Program,
    kernel: FunctionId,
) -> impl Iterator<Item = &ArrayDeclaration> {
    let named = operands(program, kernel).filter_map(|operand| match operand {
        Operand::Array(array) => Some(*array),
        _ => None,
    });
    (named.collect::<BTreeSet<_>>().into_iter())
        .map(|array| program.array(array))
        .filter(|array| array.space == Space::Shared)
}

pub(super) fn operands(program: &Program, kernel: FunctionId) -> impl Iterator<Item = &Operand> {
    instructions(program, kernel).flat_map(|instruction| &instruction.operands)
}

fn instructions(program: &Program, kernel: FunctionId) -> impl Iterator<Item = &Instruction> {
    let functions = with_callees(program, kernel).into_iter();
    functions.flat_map(|function| code(program, function))
}

pub(super) fn with_callees(program: &Program, start: FunctionId) -> BTreeSet<FunctionId> {
    let (mut found, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(function) = pending.pop() {
        for instruction in code(program, function) {
            if let (Opcode::Call, [Operand::Function(callee), ..]) =
                (instruction.opcode, &instruction.operands[..])
                && found.insert(*callee)
            {
                pending.push(*callee);
            }
        }
    }
    found
}

fn code(program: &Program, function: FunctionId) -> &[Instruction] {
    let addresses = &program.function(function).code;
    &program.code[addresses.start as usize..addresses.end as usize]
}
