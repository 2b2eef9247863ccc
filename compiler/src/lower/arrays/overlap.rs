//! Overlap: in which order can a kernel copy `a[:-1]` to `a[1:]`, with no memory to spare?
//!
//! It does as `memmove` does: from the highest address down if the target lies above the source, and
//! else from the lowest up. That is right whenever the two have the same strides.

use tgc_assembler::{Dtype, Element, Opcode};
use tgc_diagnostics::Span;

use crate::lower::Lowerer;
use crate::lower::builder::Fact;
use crate::types::{Array, Value, View};

impl Lowerer<'_> {
    /// The target and the source of a copy, with their axes turned and ordered alike, so that a copy
    /// row by row reads each element before it overwrites it.
    pub(super) fn in_safe_order(
        &mut self,
        target: &Value,
        source: &Value,
        span: Span,
    ) -> [Value; 2] {
        if self.whole_array(target) != self.whole_array(source) {
            return [target.clone(), source.clone()];
        }
        let shape = self.shape(target, span);
        let source = self.broadcast(source, &shape, span);
        let mut views = [target, &source].map(|it| {
            let view = self.view_of(it, span);
            self.strided(view, span)
        });
        let [to, from] = views.each_ref().map(|it| self.start_in_whole(it, span));
        let goes_down = self.compute(Opcode::Greater, &[&to, &from], span);
        for axis in 0..shape.len() {
            let rises = self.test(Opcode::Greater, &views[0].strides[axis], 0, span);
            let turns = self.compute(Opcode::Equal, &[&rises, &goes_down], span);
            for view in &mut views {
                self.reverse_if(&turns, view, axis, span);
            }
            // An insertion sort, which puts the longest steps outermost.
            for outer in (0..axis).rev() {
                let [a, b] = [outer, outer + 1].map(|it| {
                    self.wrapping(
                        Element::Int32,
                        Opcode::Absolute,
                        &[&views[0].strides[it]],
                        span,
                    )
                });
                let swaps = self.compute(Opcode::Less, &[&a, &b], span);
                for view in &mut views {
                    self.swap_if(&swaps, &mut view.shape[outer..], span);
                    self.swap_if(&swaps, &mut view.strides[outer..], span);
                }
            }
        }
        views.map(|it| self.value_of(it, span))
    }

    /// The array that this function has taken a view from, through any number of others.
    pub(super) fn whole_array(&self, view: &Value) -> Option<Array> {
        let mut array = match view {
            Value::Array(array) => *array,
            Value::View(view) => view.storage(),
            _ => return None,
        };
        while let Some(&Fact::PartOf(whole, _)) = self.code.fact(array.id) {
            array = whole;
        }
        Some(array)
    }

    /// How many elements of that array come before the view's first.
    pub(super) fn start_in_whole(&mut self, view: &View, span: Span) -> Value {
        let (mut start, mut array) = (view.offset.clone(), view.storage());
        while let Some(Fact::PartOf(whole, first)) = self.code.fact(array.id).cloned() {
            let shape = self.shape(&Value::Array(whole), span);
            for (axis, &index) in first.iter().enumerate() {
                let stride = self.times(&shape[axis + 1..], span);
                start =
                    self.add_product(&start, &Value::Scalar(index, Dtype::Int32), &stride, span);
            }
            array = whole;
        }
        start
    }

    fn reverse_if(&mut self, condition: &Value, view: &mut View, axis: usize, span: Span) {
        let stride = view.strides[axis].clone();
        let last = self.compute(
            Opcode::SubtractWrapping,
            &[&view.shape[axis], &Value::integer(1)],
            span,
        );
        let end = self.add_product(&view.offset, &last, &stride, span);
        let back = self.times([&stride, &Value::integer(-1)], span);
        view.offset = self.select(condition, &end, &view.offset, span);
        view.strides[axis] = self.select(condition, &back, &stride, span);
    }

    /// Swaps the first two numbers.
    fn swap_if(&mut self, condition: &Value, numbers: &mut [Value], span: Span) {
        [numbers[0], numbers[1]] =
            [0, 1].map(|it| self.select(condition, &numbers[1 - it], &numbers[it], span));
    }
}
