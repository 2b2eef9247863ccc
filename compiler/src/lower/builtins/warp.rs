//! The built-ins of a warp. Their types are Numba's under both sets of rules: a mask that a vote or
//! a match gives is an `int32`, and that of `activemask` or `lanemask_lt` a `uint32`.

use tgc_assembler::{Collective, Dtype, Element, Intrinsic, Opcode, Type, Vote};
use tgc_diagnostics::Span;

use crate::ir::{Operation, ValueId};
use crate::lower::arguments::Arguments;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Operand, Outcome};
use crate::types::Value;

impl Lowerer<'_> {
    pub(super) fn lane(&mut self, span: Span) -> Value {
        self.word_from(Intrinsic::Lane, Element::Int32, &[], span)
    }

    pub(super) fn warp(&mut self, intrinsic: Intrinsic, arguments: &Arguments<'_>) -> Outcome {
        let span = arguments.span;
        let Some(collective) = intrinsic.collective() else {
            let lanes = self.word_from(intrinsic, Element::Int32, &[], span);
            self.written_types.insert(span, Dtype::Uint32);
            return Ok(self.cast(&lanes, Dtype::Uint32, span));
        };
        let every_lane = Value::integer(-1).at(span);
        let mask = self.low_word(arguments.get("mask").unwrap_or(&every_lane), "a mask")?;
        Ok(match collective {
            Collective::Barrier => {
                self.probe(crate::Probe::Barrier, &[], span);
                let operation = Operation::Intrinsic(intrinsic, Element::Int32);
                self.code.effect(operation, &[mask], span);
                Value::NONE
            }
            Collective::Shuffle(_) => {
                let (value, element, dtype) = self.offered(arguments)?;
                let subject = format!("the last argument of `{}`", arguments.name);
                let selector = self.low_word(arguments.all()[2], &subject)?;
                let operation = Operation::Intrinsic(intrinsic, element);
                let inputs = [mask, value, selector];
                let result = self
                    .code
                    .value(operation, &inputs, Type::Scalar(element), span);
                match dtype {
                    Dtype::Bool => self.test(Opcode::NotEqual, &result, 0, span),
                    _ => self.relabelled(&result, dtype),
                }
            }
            Collective::Vote(vote) => {
                let truth = self.truth(&arguments["predicate"])?;
                let truth = self.convert(&truth, Element::Int32, span);
                let result = self.word_from(intrinsic, Element::Int32, &[mask, truth], span);
                match vote {
                    Vote::Ballot => result,
                    _ => self.test(Opcode::NotEqual, &result, 0, span),
                }
            }
            Collective::MatchAny | Collective::MatchAll => {
                let (value, element, _) = self.offered(arguments)?;
                let lanes = self.word_from(intrinsic, element, &[mask, value], span);
                if collective == Collective::MatchAny {
                    return Ok(lanes);
                }
                let all_match = self.test(Opcode::NotEqual, &lanes, 0, span);
                Value::tuple([lanes, all_match])
            }
        })
    }

    fn word_from(
        &mut self,
        intrinsic: Intrinsic,
        element: Element,
        inputs: &[ValueId],
        span: Span,
    ) -> Value {
        let operation = Operation::Intrinsic(intrinsic, element);
        self.code
            .value(operation, inputs, Type::Scalar(Element::Int32), span)
    }

    /// The low 32 bits of an integer, so that `0xFFFFFFFF` and -1 are one mask.
    fn low_word(&mut self, operand: &Operand, subject: &str) -> Outcome<ValueId> {
        self.expect_integer(operand, subject)?;
        Ok(self.convert(&operand.value, Element::Int32, operand.span))
    }

    /// The value that a lane shows the others: its register, that register's type, and its own.
    fn offered(&mut self, arguments: &Arguments<'_>) -> Outcome<(ValueId, Element, Dtype)> {
        let (operand, name) = (&arguments["value"], arguments.name);
        self.expect_number(operand, &format!("the value in `{name}`"))?;
        let value = self.materialise(&operand.value, operand.span);
        let Value::Scalar(id, dtype) = value else {
            let error = mismatch(
                operand.span,
                format!("`{name}` does not work on complex numbers"),
            );
            return self.fail(error.help("pass `.real` and `.imag` in two calls"));
        };
        Ok(match dtype {
            Dtype::Bool => (
                self.convert(&value, Element::Int32, operand.span),
                Element::Int32,
                dtype,
            ),
            _ => (id, dtype.register(), dtype),
        })
    }
}
