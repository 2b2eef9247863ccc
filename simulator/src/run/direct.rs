//! A launch with no host code: the caller brings the arguments, and gets the arrays back.

use tgc_assembler::{FunctionId, FunctionKind, Type};
use tgc_diagnostics::{Code, Diagnostic};

use super::{Machine, Request, array_parts};
use crate::array::ArrayView;
use crate::engine::{Start, Stop, fault};
use crate::{Argument, Grid};

impl Machine<'_> {
    pub(super) fn run_kernel(
        &mut self,
        kernel: FunctionId,
        grid: Grid,
        arguments: Vec<Argument>,
    ) -> Result<(), Stop> {
        let function = self.prepared.program.function(kernel);
        let mismatch = || {
            let message = format!(
                "`{}` is not a kernel that takes these arguments",
                function.source_name()
            );
            fault(Diagnostic::new(Code::TypeMismatch, function.span, message))
        };
        if function.kind != FunctionKind::Kernel || arguments.len() != function.parameters.len() {
            return Err(mismatch());
        }
        let (mut parts, mut arrays) = (Vec::new(), Vec::new());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            match (parameter.value_type, argument) {
                (Type::Scalar(element), Argument::Scalar(number)) => {
                    parts.push(number.cast(element))
                }
                (declared, Argument::Array(array)) if declared == array.value_type() => {
                    let ArrayView {
                        element,
                        shape,
                        words,
                    } = array.view();
                    let sizes: Vec<u64> = shape.iter().copied().map(u64::from).collect();
                    let mut buffer = self.reserve(element, &sizes, None)?;
                    buffer.words().copy_from_slice(words);
                    let address = self.place(buffer, (element, &sizes), None)?;
                    parts.extend(array_parts(address, &sizes));
                    arrays.push((parameter.name.clone(), element, shape, address, words.len()));
                }
                _ => return Err(mismatch()),
            }
        }
        let (blocks, threads) = (grid.blocks.map(i64::from), grid.threads.map(i64::from));
        let request = Request {
            kernel: Some(kernel),
            blocks,
            threads,
            arguments: &parts,
            start: Start::Kernel,
            span: function.span,
        };
        let plan = self.plan(kernel.0);
        let result = self.launch(&plan, request, None);
        for (name, element, shape, address, words) in arrays {
            let words = self
                .memory
                .words_mut(address, words)
                .expect("nothing frees an argument");
            self.outcome.arrays.push((
                name,
                ArrayView {
                    element,
                    shape,
                    words,
                }
                .to_array(),
            ));
        }
        result
    }
}
