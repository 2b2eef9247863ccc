//! CUDA's vectors, which are tuples of one to four numbers of one type, with a letter for each.

use tgc_assembler::Dtype;
use tgc_diagnostics::{Code, Diagnostic, count};

use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Outcome};
use crate::syntax::ast::Name;
use crate::types::{Brackets, Value};

const LETTERS: [&str; 4] = ["x", "y", "z", "w"];

impl Lowerer<'_> {
    pub(super) fn vector(
        &mut self,
        dtype: Dtype,
        length: usize,
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let mut numbers = Vec::new();
        for part in &arguments.rest {
            for number in part.value.items() {
                self.expect_scalar(&part.with(number), &arguments.any_subject())?;
                numbers.push(self.cast(number, dtype, part.span));
            }
        }
        if numbers.len() != length {
            let (wanted, given) = (count(length, "number"), numbers.len());
            let message = format!("`{}` holds {wanted}, but is given {given}", arguments.name);
            return self.fail(mismatch(arguments.span, message));
        }
        Ok(Value::Sequence(Brackets::Vector, numbers.into()))
    }

    pub(in crate::lower) fn component(&mut self, numbers: &[Value], name: &Name) -> Outcome {
        let letters = &LETTERS[..numbers.len()];
        match letters.iter().position(|&it| it == name.text) {
            Some(at) => Ok(numbers[at].clone()),
            None => {
                let message = format!("this vector has nothing called `{}`", name.text);
                let error = Diagnostic::new(Code::UnknownName, name.span, message);
                self.fail(error.help(format!("it has `.{}`", letters.join("`, `."))))
            }
        }
    }
}
