//! The built-ins: what code does each row of their table become?

mod device;
mod inspect;
mod intrinsic;
mod maths;
mod numeric;
mod routine;
mod vector;
mod warp;

use tgc_assembler::limits::WARP_SIZE;
use tgc_assembler::{Dtype, Element, HostFunction, Type};
use tgc_diagnostics::Span;

use super::arguments::Arguments;
use super::errors::unsupported;
use super::{Lowerer, Operand, Outcome};
use crate::builtins::{Action, Availability, Builtin, Operator};
use crate::ir::Operation;
use crate::syntax::ast::{BinaryOp, ExprId};
use crate::types::{CompileTimeValue, Object, Value};

impl Lowerer<'_> {
    /// A built-in that is named and not called.
    pub(super) fn builtin_value(&mut self, builtin: &'static Builtin, span: Span) -> Outcome {
        match builtin.action {
            Action::Number(value) => Ok(Value::float(value)),
            Action::NewAxis => Ok(Value::NONE),
            Action::Dtype(element) | Action::PythonType(element) => Ok(Value::dtype(element)),
            Action::Position(kind) => self
                .check_available(builtin, span)
                .map(|()| Value::CompileTime(CompileTimeValue::Position(kind))),
            Action::WarpSize => self
                .check_available(builtin, span)
                .map(|()| self.cast(&Value::integer(WARP_SIZE), Dtype::Int32, span)),
            Action::LaneId => self
                .check_available(builtin, span)
                .map(|()| self.lane(span)),
            Action::Cost(measure) => {
                self.check_available(builtin, span)?;
                let measure = self.cast(&Value::integer(measure as usize), Dtype::Int32, span);
                Ok(self.host(
                    HostFunction::Sum,
                    &[measure],
                    Type::Scalar(Element::Int64),
                    span,
                ))
            }
            Action::StateDtype => Ok(Value::CompileTime(CompileTimeValue::Fields(
                routine::state_fields(),
            ))),
            Action::ModuleName => Ok(Value::string(&self.context.names.files[span.file].module)),
            Action::Decorator(_) => {
                let name = self.quote(span);
                let error = unsupported(span, format!("`{name}` can only be used as a decorator"));
                self.fail(error.help(format!("write `@{name}` on the line above a `def`")))
            }
            Action::Construct(construct) => self.misplaced(construct, span),
            Action::Annotation => self.fail(unsupported(
                span,
                format!("`{}` can only be used in an annotation", self.quote(span)),
            )),
            _ => Ok(Value::CompileTime(CompileTimeValue::Builtin(builtin))),
        }
    }

    /// `array` is what a method is called on.
    pub(super) fn call_builtin(
        &mut self,
        builtin: &'static Builtin,
        array: Option<Operand>,
        call: ExprId,
    ) -> Outcome {
        let span = self.tree[call].span;
        self.check_available(builtin, span)?;
        let outer = self.prints_at_once;
        if builtin.action == Action::Print {
            let mut is_harmless = true;
            self.tree[call]
                .kind
                .for_each_child(|it| is_harmless &= self.changes_no_array(it));
            self.prints_at_once = is_harmless;
        }
        let arguments = self.builtin_arguments(builtin, array, call);
        self.prints_at_once = outer;
        let mut arguments = arguments?;
        // An option that is given as `None` is left out.
        if matches!(builtin.action, Action::Library(..) | Action::Numeric(..)) {
            for ((_, operand), parameter) in arguments.named.iter_mut().zip(builtin.parameters()) {
                operand.take_if(|it| it.value == Value::NONE && parameter.ends_with("=None"));
            }
        }
        if let Some(forms) = builtin.action.forms() {
            self.widen_for(forms, &mut arguments);
        }
        self.perform(builtin.action, &arguments)
    }

    fn perform(&mut self, action: Action, arguments: &Arguments<'_>) -> Outcome {
        let span = arguments.span;
        match action {
            Action::Dtype(element) => self.explicit_cast(arguments, element),
            Action::PythonType(Dtype::Float64) => self.python_float(arguments),
            Action::PythonType(Dtype::Complex128) => self.python_complex(arguments),
            Action::PythonType(_) => self.python_int(arguments),
            Action::Device(device) => self.device(device, arguments),
            Action::Warp(intrinsic) => self.warp(intrinsic, arguments),
            Action::Maths(maths) => self.maths(maths, arguments),
            Action::Intrinsic(intrinsic) => self.intrinsic(intrinsic, arguments),
            Action::Fence(fence) => {
                let fence = Operation::Intrinsic(fence, Element::Int32);
                self.code.effect(fence, &[], span);
                Ok(Value::NONE)
            }
            Action::Create(create) => self.create(create, arguments),
            Action::Whole(whole) => self.whole(whole, arguments),
            Action::Reshape => self.reshape(arguments),
            Action::Reinterpret => self.view_as(arguments),
            Action::DescribeDtype => match self.fields(&arguments["dtype"])? {
                Some(fields) => Ok(Value::CompileTime(CompileTimeValue::Fields(fields))),
                None => self.expect_dtype(&arguments["dtype"]).map(Value::dtype),
            },
            Action::Numeric(takes, body) => self.numeric(takes, body, arguments),
            Action::Ufunc(&on_reals, on_complex) => self.ufunc(on_reals, on_complex, arguments),
            Action::Operator(operator) => self.named_operator(operator, arguments),
            Action::Choose => self.choose_between(arguments),
            Action::Library(routine, needs) => self.routine(routine, needs, arguments),
            Action::Inspect(inspect) => self.inspect(inspect, arguments),
            Action::Vector(dtype, length) => self.vector(dtype, length, arguments),
            Action::Print => self.print(arguments),
            Action::Text => self.stringify(&arguments["x"]),
            Action::DoNothing => Ok(Value::NONE),
            Action::Length => match &arguments["a"].value {
                Value::Sequence(_, items) => Ok(Value::integer(items.len())),
                Value::Object(Object::Range(_), bounds) => Ok(self.range_length(bounds, span)),
                text if let Some(text) = text.as_string() => {
                    Ok(Value::integer(text.chars().count()))
                }
                array => {
                    self.expect_dimensions(&arguments["a"], &arguments.subject())?;
                    let length = self.extent(array, 0, span);
                    Ok(self.as_source_integer(&length, span))
                }
            },
            Action::Construct(construct) => self.misplaced(construct, span),
            Action::Range => self.kept_range(arguments),
            Action::Decorator(_)
            | Action::Number(_)
            | Action::ModuleName
            | Action::NewAxis
            | Action::StateDtype
            | Action::Annotation
            | Action::WarpSize
            | Action::LaneId
            | Action::Cost(_)
            | Action::Position(_) => {
                unreachable!("these have no parameters in the table, so they are never called")
            }
        }
    }

    fn named_operator(&mut self, operator: Operator, arguments: &Arguments<'_>) -> Outcome {
        let (a, span) = (&arguments["a"], arguments.span);
        match operator {
            Operator::Unary(op) => self.unary(op, a, span),
            Operator::Binary(op) => self.binary(op, a, &arguments["b"], span),
            Operator::Augmented(op) => {
                self.expect_number(a, &arguments.any_subject())?;
                self.binary(op, a, &arguments["b"], span)
            }
            Operator::Contains => self.is_in(&arguments["b"], a, span),
            Operator::GetItem if let Value::Sequence(_, items) = &a.value => {
                self.item_by_index(a, items, &arguments["b"], span)
            }
            Operator::GetItem => {
                let place = self.locate(a, &self.indices(&arguments["b"]), span)?;
                Ok(self.load(&place, span))
            }
            Operator::SetItem => {
                let place = self.locate(a, &self.indices(&arguments["b"]), span)?;
                self.store(&place, &arguments["c"], span)?;
                Ok(Value::NONE)
            }
            Operator::Compare(op) => self.compare(op, a, &arguments["b"]),
            Operator::QuotientAndRemainder => Ok(Value::tuple([
                self.binary(BinaryOp::FloorDivide, a, &arguments["b"], span)?,
                self.binary(BinaryOp::Modulo, a, &arguments["b"], span)?,
            ])),
        }
    }

    fn check_available(&mut self, builtin: &Builtin, span: Span) -> Outcome<()> {
        match builtin.availability {
            Availability::Anywhere => Ok(()),
            Availability::Kernel => self.expect_kernel(span, builtin.name()),
            Availability::Host => {
                let help = match builtin.action {
                    Action::DoNothing => {
                        "the threads of a block wait for each other with `syncthreads()`"
                    }
                    Action::Create(_) => {
                        "make the array on the host and pass it in, or use `local.array(shape, dtype)`"
                    }
                    Action::Cost(_) => "read it after the launch",
                    _ => "loop over the elements",
                };
                self.expect_host(span, &format!("`{}`", builtin.name()), help)
            }
        }
    }
}
