//! `x.view(dtype)`: the bits of a 32-bit number, read as the other type.

use tgc_assembler::Type;

use crate::ir::Operation;
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Outcome};
use crate::types::{Value, rules};

impl Lowerer<'_> {
    pub(super) fn reinterpret(&mut self, arguments: &Arguments<'_>) -> Outcome {
        let (number, span) = (&arguments["x"], arguments.span);
        let from = self.expect_scalar(number, &arguments.subject())?;
        let to = self.expect_dtype(&arguments["dtype"])?;
        if !rules::can_view(from, to) {
            let error = mismatch(span, format!("cannot view `{from}` as `{to}`"));
            return self.fail(error.help("`view` works between `int32` and `float32`"));
        }
        let bits = self.convert(&number.value, from, span);
        Ok(if from == to {
            Value::Scalar(bits, to)
        } else {
            self.code
                .value(Operation::Reinterpret, &[bits], Type::Scalar(to), span)
        })
    }
}
