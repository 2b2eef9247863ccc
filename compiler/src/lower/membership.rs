//! `in`: is this value in that tuple, array or range?

use tgc_assembler::{Dtype, Opcode};
use tgc_diagnostics::Span;

use super::flow::Merged;
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::syntax::ast::CompareOp;
use crate::types::{Object, Value};

impl Lowerer<'_> {
    pub(super) fn is_in(&mut self, item: &Operand, collection: &Operand, span: Span) -> Outcome {
        match &collection.value {
            _ if item.value == Value::Poison => Err(Poisoned),
            Value::Sequence(_, items) => {
                let mut found = Value::boolean(false);
                for other in items.iter() {
                    let equal =
                        self.compare(CompareOp::Equal, item, &other.clone().at(collection.span))?;
                    let equal = self.truth(&equal.at(span))?;
                    found = self.compute_in(Dtype::Bool, Opcode::Or, &[&found, &equal], span);
                }
                Ok(found)
            }
            Value::Object(Object::Range(_), bounds) => self.is_in_range(
                item,
                &[0, 1, 2].map(|it| collection.with(&bounds[it])),
                span,
            ),
            array if array.view_type().is_some() => self.is_in_array(item, array, span),
            text if let (Some(text), Some(part)) = (text.as_string(), item.value.as_string()) => {
                Ok(Value::boolean(text.contains(&part)))
            }
            _ => self.wrong(
                collection,
                "what follows `in`",
                "a tuple, an array or a `range`",
            ),
        }
    }

    fn is_in_array(&mut self, item: &Operand, array: &Value, span: Span) -> Outcome {
        self.expect_number(item, "what is looked for in an array")?;
        let (shape, mut end) = (self.shape(array, span), self.junction("end_in", span));
        self.for_each_index(&shape, &mut Vec::new(), span, &mut |this, indices| {
            let place = this.element(array, indices, span);
            let element = this.read(&place, span).at(span);
            let equal = this.compare(CompareOp::Equal, item, &element)?;
            let (mut found, mut next) = (this.junction("found", span), this.junction("next", span));
            this.branch(&equal, &mut found, &mut next, span);
            this.place(&found);
            this.jump(&mut end, Some(Value::boolean(true).at(span)));
            this.place(&next);
            Ok(())
        })?;
        self.jump(&mut end, Some(Value::boolean(false).at(span)));
        Ok(self.place_with_result(&end, Merged::Expression))
    }

    pub(super) fn is_in_range(
        &mut self,
        item: &Operand,
        bounds: &[Operand; 3],
        span: Span,
    ) -> Outcome {
        self.expect_scalar(item, "what is looked for in a `range`")?;
        let [start, stop, step] = bounds
            .each_ref()
            .map(|it| self.as_index(&it.value, it.span));
        Ok(self.call_library("range_holds", &[&start, &stop, &step, &item.value], span))
    }
}
