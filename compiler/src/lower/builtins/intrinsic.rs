//! A built-in that is one intrinsic, whose row says which types it takes and gives.

use tgc_assembler::{Element, Intrinsic, OperandKind, Type};
use tgc_diagnostics::Span;

use crate::ir::{Operation, Values};
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Outcome};
use crate::types::{Constant, Value};

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &Arguments<'_>) -> Outcome {
        let (row, inputs, span) = (intrinsic.specification(), arguments.all(), arguments.span);
        for input in &inputs {
            self.expect_scalar(input, &format!("an argument of `{}`", arguments.name))?;
        }
        let common = self.rules.common(inputs.iter().map(|it| &it.value));
        let written = match inputs[..] {
            [only] => self.written_types.get(&only.span).copied(),
            _ => None,
        };
        let Some(dtype) = self.rules.intrinsic(row, common, written) else {
            let message = format!("`{}` does not work on `{common}`", arguments.name);
            return self.fail(mismatch(span, message));
        };
        let dtype = self.rules.of_bits(intrinsic, dtype);
        let values: Vec<&Value> = inputs.iter().map(|it| &it.value).collect();
        let result = self.compute_intrinsic(intrinsic, dtype.storage(), &values, span);
        // The bits of a `uint64` are counted as those of an `int64`, and give their own type back.
        let is_of_type = row.operands[0].1 == OperandKind::Output && !result.is_plain_float();
        Ok(if is_of_type {
            self.relabelled(&result, self.rules.read(dtype))
        } else if intrinsic == Intrinsic::FirstOne {
            self.cast(&result, self.rules.bit_place(), span)
        } else {
            result
        })
    }

    /// Converts the inputs to what the row asks for. Constants fold.
    pub(in crate::lower) fn compute_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        element: Element,
        inputs: &[&Value],
        span: Span,
    ) -> Value {
        let row = intrinsic.specification();
        let mut types = row
            .operands
            .iter()
            .filter_map(|it| it.1.value_type(element));
        let result = Type::Scalar(types.next().expect("the output comes first"));
        let inputs = inputs.iter().copied().zip(types);
        if let Some(constant) = Constant::fold_row(row, element, inputs.clone()) {
            return Value::Constant(constant);
        }
        let operands: Values = inputs
            .map(|(input, to)| self.convert(input, to, span))
            .collect();
        self.code.value(
            Operation::Intrinsic(intrinsic, element),
            &operands,
            result,
            span,
        )
    }
}
