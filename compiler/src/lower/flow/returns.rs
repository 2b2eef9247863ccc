//! `return`: a function has one exit, where its results meet as a variable's values do.

use tgc_assembler::{FunctionKind, Space};
use tgc_diagnostics::Span;

use super::merge::Merged;
use crate::ir::{Terminator, Values};
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Operand, Outcome, Poisoned};
use crate::syntax::ast::ExprId;
use crate::types::{SourceType, Value};

impl Lowerer<'_> {
    pub(in crate::lower) fn return_statement(&mut self, span: Span, value: Option<ExprId>) {
        let mut result = value.map_or(Value::Absent.at(span), |value| self.expr_or_absent(value));
        if result.value == Value::NONE {
            result.value = Value::Absent;
        }
        if self.in_library() {
            return self.go_to_exit(result);
        }
        result.value = self.closed(&result.value, result.span);
        let value = self.returned_value(&result).unwrap_or(Value::Poison);
        if self.code.function.kind == FunctionKind::Kernel && self.depth > 0 {
            self.code.terminate(Terminator::Exit, Some(span));
        } else {
            self.go_to_exit(value.at(result.span));
        }
    }

    fn returned_value(&mut self, result: &Operand) -> Outcome {
        let source_type = result.value.source_type();
        if matches!(source_type, SourceType::Absent | SourceType::Poison) {
            return Ok(result.value.clone());
        }
        if self.code.function.kind == FunctionKind::Kernel {
            let error = mismatch(result.span, "a kernel cannot return a value").help(
                "write the result into an array that the kernel is given, as in `out[i] = …`",
            );
            return self.whatever_the_guess(|this| this.fail(error));
        }
        if source_type.holds(&|it| {
            it.view_type()
                .is_some_and(|array| array.space == Space::Local)
        }) {
            let error = unsupported(result.span, "a function cannot return a local array")
                .caption("its memory is gone once the function returns")
                .help("make the array in the caller, and pass it in to be filled");
            return self.fail(error);
        }
        let header = self.context.declarations.header(self.scope);
        let value = match header.and_then(|header| header.returns) {
            Some(annotation) if !matches!(source_type, SourceType::Maybe(_)) => {
                self.fit(result, annotation, self.rules, "the result")?
            }
            _ => result.value.clone(),
        };
        Ok(self.materialise(&value, result.span))
    }

    /// Ends a path that cannot go on, as after a call that never returns.
    pub(in crate::lower) fn never_continue(&mut self, span: Span) -> Outcome {
        self.go_to_exit(Value::Never.at(span));
        Err(Poisoned)
    }

    pub(in crate::lower) fn go_to_exit(&mut self, result: Operand) {
        let mut exit = self.exit.take();
        self.jump(&mut exit, Some(result));
        self.exit = exit;
    }

    /// Ends the function, and gives the type of its result: at least as wide as `so_far`.
    pub(in crate::lower) fn finish_function(&mut self, so_far: &SourceType) -> SourceType {
        let span = self.exit.span();
        self.go_to_exit(Value::Absent.at(span));
        let exit = self.exit.take();
        let value = self.place_with_result(&exit, Merged::Returned);
        let source_type = value.source_type();
        let source_type = source_type.join(so_far, self.rules).unwrap_or(source_type);
        let mut results = Values::new();
        self.push_parts(&value, &source_type, span, &mut results);
        let function = &mut self.code.function;
        function.results = results
            .iter()
            .map(|&result| function.values[result])
            .collect();
        // A lone `return` has no exit block to jump to, and lends its place to the function's end.
        let lone_return = self
            .code
            .current
            .and_then(|block| function.blocks[block].terminator_span);
        let span = lone_return
            .filter(|_| function.kind == FunctionKind::Function)
            .or(function.span);
        self.code.terminate(Terminator::Return(results), span);
        source_type
    }
}
