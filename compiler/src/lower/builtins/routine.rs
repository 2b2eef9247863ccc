//! A built-in that is a routine of the library. Its arguments are checked here, so that a mistake
//! is told in the words of the call, and not in those of the routine.

use std::rc::Rc;

use tgc_assembler::Dtype;

use crate::builtins::Needs;
use crate::lower::arguments::Arguments;
use crate::lower::arrays::Index;
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::{Field, Value};

impl Lowerer<'_> {
    pub(super) fn routine(
        &mut self,
        routine: &str,
        needs: &[Needs],
        arguments: &Arguments<'_>,
    ) -> Outcome {
        let mut values = Vec::new();
        for (&(name, ref operand), &need) in arguments.named.iter().zip(needs) {
            let subject = format!("`{name}` of `{}`", arguments.name);
            let value = match operand {
                // The routine gets the one state, so that a bad index is told as the call has it.
                Some(index) if name == "index" && needs[0] == Needs::States => {
                    let (states, span) = (&arguments["states"], arguments.span);
                    values.clear();
                    self.as_needed(need, index, &subject)?;
                    let state = self.locate(states, &[Index::At(index.clone())], span)?;
                    self.read(&state, span)
                }
                Some(operand) => self.as_needed(need, operand, &subject)?,
                None => Value::NONE,
            };
            values.push(value);
        }
        Ok(self.call_library(routine, &Vec::from_iter(&values), arguments.span))
    }

    fn as_needed(&mut self, need: Needs, operand: &Operand, subject: &str) -> Outcome {
        match (need, &operand.value) {
            (Needs::Integer, _) => _ = self.expect_integer(operand, subject)?,
            (Needs::Real, _) => _ = self.expect_scalar(operand, subject)?,
            (Needs::Number, _) => _ = self.expect_number(operand, subject)?,
            (Needs::Numbers, _) => return Ok(self.numbers_of(operand, subject)?.value),
            (Needs::Array, number) if number.scalar_type().is_some() => {
                let alone = operand.with(&Value::tuple([number.clone()]));
                return self.array_from(&alone, None, operand.span);
            }
            (Needs::Array, _) => return self.as_array(operand, subject),
            (Needs::Counts, _) => {
                let array = self.as_array(operand, subject)?;
                let of = array.view_type();
                if !of.is_some_and(|it| it.dimensions == 1 && it.dtype.is_integral()) {
                    let wanted = "an array of integers in one dimension";
                    return self.wrong(&operand.with(&array), subject, wanted);
                }
                return Ok(array);
            }
            (Needs::Text, Value::Text(..)) => {}
            (Needs::Text, _) => return self.wrong(operand, subject, "a string"),
            (Needs::States, Value::Records(records, _))
                if records.dimensions == 1 && records.fields == state_fields() => {}
            (Needs::States, other) => {
                let found = other.source_type().describe();
                let message = format!("{subject} must be an array of random states, not {found}");
                return self.fail(mismatch(operand.span, message).help(
                    "make them on the host with `create_xoroshiro128p_states(n, seed)`, and pass them all, with an index",
                ));
            }
            (Needs::NoStream, stream) if self.known_integer(stream) == Some(0) => {}
            (Needs::NoStream, _) => {
                let error = unsupported(operand.span, "streams are not supported");
                return self.fail(error.help("leave this argument out"));
            }
        }
        Ok(operand.value.clone())
    }
}

/// The fields of `xoroshiro128p_dtype`.
pub(super) fn state_fields() -> Rc<[Field]> {
    Rc::new(["s0", "s1"].map(|name| Field {
        name: name.into(),
        dtype: Dtype::Uint64,
        shape: Default::default(),
    }))
}
