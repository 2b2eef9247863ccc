//! Can this kernel run on TinyGPU? One walk over it and what it calls, with a finding for each line
//! that cannot.

use rustc_hash::FxHashSet;
use tgc_assembler::{Element, Intrinsic, Number, Type};
use tgc_diagnostics::{Code, Diagnostic, Sources, Span};

use super::arithmetic::stand_in;
use crate::ir::{FunctionId, Instruction, Module, Operation};

pub(super) fn check(module: &Module, kernel: FunctionId, sources: &Sources) -> Vec<Diagnostic> {
    let mut walk = Walk {
        module,
        calls: Vec::new(),
        visited: FxHashSet::default(),
        errors: Vec::new(),
        wide: None,
    };
    walk.function(kernel);
    let mut lines = FxHashSet::default();
    let mut found = walk.errors;
    found.retain(|error| lines.insert(error.span.map(|at| (at.file, sources.start(at).line))));
    if let Some(span) = walk.wide {
        let message = "on the classic target, `int64`, `uint32` and `uint64` become `int32`";
        let note = Diagnostic::new(Code::NarrowedType, span, message);
        found.push(note.note("TinyGPU stops if a result does not fit"));
    }
    found
}

/// A constant as a word. The ends of `int64`, where `range` stops its counter, become those of `int32`.
pub(super) fn narrowed(number: Number) -> Option<i32> {
    let value = number.as_i64();
    let shift = i64::MAX - i64::from(i32::MAX);
    let near_end = (value.unsigned_abs() > shift as u64).then(|| value - value.signum() * shift);
    i32::try_from(near_end.unwrap_or(value)).ok()
}

struct Walk<'a> {
    module: &'a Module,
    calls: Vec<FunctionId>,
    visited: FxHashSet<FunctionId>,
    errors: Vec<Diagnostic>,
    /// The first place with a 64-bit integer.
    wide: Option<Span>,
}

impl Walk<'_> {
    fn function(&mut self, id: FunctionId) {
        if !self.visited.insert(id) {
            return;
        }
        self.calls.push(id);
        let function = &self.module.functions[id];
        let earlier_errors = self.errors.len();
        for instruction in function.instructions() {
            if matches!(
                instruction.operation,
                Operation::Bind(_) | Operation::Undefined
            ) {
                continue;
            }
            let span = instruction.span.or(function.span);
            let is_array = |&value| matches!(function.values[value], Type::Array(_));
            self.operation(instruction, instruction.operands.iter().any(is_array), span);
            for &value in instruction.operands.iter().chain(&instruction.results) {
                self.element(function.values[value].element(), span);
            }
        }
        // A float parameter needs a finding of its own only if no line that uses it has one.
        if self.errors.len() == earlier_errors {
            for &parameter in function.parameters() {
                self.element(function.values[parameter].element(), function.span);
            }
        }
        self.calls.pop();
    }

    /// Floats are left to [`Self::element`].
    fn operation(&mut self, instruction: &Instruction, is_on_array: bool, span: Option<Span>) {
        let (what, help) = match instruction.operation {
            Operation::Atomic(_) => (
                "atomics".to_owned(),
                "give each thread its own element, and combine them after a barrier",
            ),
            Operation::Print(_) => ("`print`".to_owned(), "store the values in an array"),
            Operation::Call(callee) if self.calls.contains(&callee) => (
                "recursion".to_owned(),
                "use a loop, with a local array as its stack",
            ),
            Operation::Call(callee) => return self.function(callee),
            Operation::Constant(number @ Number::Int64(value)) if narrowed(number).is_none() => (
                format!("number as large as {value}"),
                "keep every value within `int32`",
            ),
            Operation::Compute(opcode)
                if stand_in(opcode).is_some()
                    || !opcode.specification().types.contains(&Element::Int32) =>
            {
                return;
            }
            Operation::Intrinsic(
                Intrinsic::WrapIndex | Intrinsic::ToHalf | Intrinsic::FromHalf,
                _,
            ) => return,
            _ if instruction.operation.warp_operation().is_some() => (
                "warps".to_owned(),
                "pass values through a `shared.array`, with `syncthreads()` between the write and the read",
            ),
            _ if instruction.operation.is_fence() => return,
            Operation::Declare(array) if self.module.arrays[array].is_dynamic() => (
                "dynamic shared memory".to_owned(),
                "give the array a constant shape",
            ),
            Operation::Intrinsic(Intrinsic::ConstantMemory, _) => (
                "constant memory".to_owned(),
                "pass the array to the kernel as an argument",
            ),
            Operation::Reinterpret if is_on_array => (
                "`view` as another type".to_owned(),
                "convert the values instead",
            ),
            Operation::Compute(_)
            | Operation::Intrinsic(..)
            | Operation::Launch(_)
            | Operation::Host(_) => (
                format!("`{}`", instruction.operation.name()),
                "write it as a function, with the integer operators",
            ),
            Operation::Constant(_)
            | Operation::Undefined
            | Operation::Convert(_)
            | Operation::Reinterpret
            | Operation::Position(_)
            | Operation::Declare(_)
            | Operation::Dimension(_)
            | Operation::Bound(_)
            | Operation::Inside(_)
            | Operation::Load
            | Operation::Store
            | Operation::Row
            | Operation::Slice
            | Operation::Reshape
            | Operation::Barrier(_)
            | Operation::Assert(_)
            | Operation::Assigned(_)
            | Operation::Bind(_) => return,
        };
        self.refuse(span, &what, help);
    }

    fn element(&mut self, element: Element, span: Option<Span>) {
        if element.is_float() {
            let help = "use integers, such as `zeros(n, int32)` and `//`";
            self.refuse(span, "floats", help);
        } else if element.read_as() == Element::Int64 {
            self.wide = self.wide.or(span);
        }
    }

    fn refuse(&mut self, span: Option<Span>, what: &str, help: &str) {
        let message = format!("the classic target has no {what}");
        let error = Diagnostic::new(Code::Unsupported, span, message);
        self.errors.push(error.help(help));
    }
}
