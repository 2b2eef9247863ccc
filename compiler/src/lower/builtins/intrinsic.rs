//! A built-in that is one intrinsic, whose row says which types it takes and gives.

use tgc_assembler::{Intrinsic, Type};

use crate::ir::{Operation, Values};
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Outcome};
use crate::types::rules;

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &Arguments<'_>) -> Outcome {
        let (row, inputs, span) = (intrinsic.specification(), arguments.all(), arguments.span);
        for input in &inputs {
            self.expect_scalar(input, &format!("an argument of `{}`", arguments.name))?;
        }
        let common = rules::common(inputs.iter().map(|it| &it.value));
        let written = match inputs[..] {
            [only] => self.written_types.get(&only.span).copied(),
            _ => None,
        };
        let Some(element) = rules::intrinsic(row, common, written) else {
            let message = format!("`{}` does not work on `{common}`", arguments.name);
            return self.fail(mismatch(span, message));
        };
        let mut types = row
            .operands
            .iter()
            .filter_map(|it| it.1.value_type(element));
        let result = Type::Scalar(types.next().expect("the output comes first"));
        let operands: Values = (inputs.iter().zip(types))
            .map(|(input, to)| self.convert(&input.value, to, input.span))
            .collect();
        let operation = Operation::Intrinsic(intrinsic, element);
        Ok(self.code.value(operation, &operands, result, span))
    }
}
