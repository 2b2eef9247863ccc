//! The built-ins: what code does each row of their table become?

mod device;
mod intrinsic;
mod maths;

use tgc_assembler::Dtype;
use tgc_diagnostics::Span;

use super::errors::unsupported;
use super::{Lowerer, Operand, Outcome};
use crate::builtins::{Action, Availability, Builtin};
use crate::syntax::ast::ExprId;
use crate::types::{CompileTimeValue, Value};

impl Lowerer<'_> {
    /// A built-in that is named and not called.
    pub(super) fn builtin_value(&mut self, builtin: &'static Builtin, span: Span) -> Outcome {
        match builtin.action {
            Action::Number(value) => Ok(Value::float(value)),
            Action::Dtype(element) | Action::PythonType(element) => Ok(Value::dtype(element)),
            Action::Position(kind) => self
                .check_available(builtin, span)
                .map(|()| Value::CompileTime(CompileTimeValue::Position(kind))),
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
        let arguments = arguments?;
        match builtin.action {
            Action::Dtype(element) => self.explicit_cast(&arguments, element),
            Action::PythonType(Dtype::Float64) => self.python_float(&arguments),
            Action::PythonType(Dtype::Complex128) => self.python_complex(&arguments),
            Action::PythonType(_) => self.python_int(&arguments),
            Action::Device(device) => self.device(device, &arguments),
            Action::Maths(maths) => self.maths(maths, &arguments),
            Action::Intrinsic(intrinsic) => self.intrinsic(intrinsic, &arguments),
            Action::Create(create) => self.create(create, &arguments),
            Action::Whole(whole) => self.whole(whole, &arguments),
            Action::Reshape => self.reshape(&arguments),
            Action::Reinterpret => self.view_as(&arguments),
            Action::DescribeDtype => match self.fields(&arguments["dtype"])? {
                Some(fields) => Ok(Value::CompileTime(CompileTimeValue::Fields(fields))),
                None => self.expect_dtype(&arguments["dtype"]).map(Value::dtype),
            },
            Action::Library(routine) => {
                let given = arguments
                    .named
                    .iter()
                    .map(|it| it.1.as_ref().map_or(&Value::NONE, |it| &it.value));
                Ok(self.call_library(routine, &given.collect::<Vec<_>>(), span))
            }
            Action::Print => self.print(&arguments),
            Action::Text => self.stringify(&arguments["x"]),
            Action::DoNothing => Ok(Value::NONE),
            Action::Length => match &arguments["a"].value {
                Value::Sequence(_, items) => Ok(Value::integer(items.len())),
                array => {
                    self.expect_dimensions(&arguments["a"], &arguments.subject())?;
                    let length = self.extent(array, 0, span);
                    Ok(self.as_source_integer(&length, span))
                }
            },
            Action::Construct(construct) => self.misplaced(construct, span),
            Action::Range => {
                let error = unsupported(
                    span,
                    "`range` can only be used in a `for` loop, or after `in`",
                );
                self.fail(error.help("for an array of such numbers, use `arange`"))
            }
            Action::Decorator(_)
            | Action::Number(_)
            | Action::ModuleName
            | Action::Annotation
            | Action::Position(_) => {
                unreachable!("these have no parameters in the table, so they are never called")
            }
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
                    _ => "loop over the elements",
                };
                self.expect_host(span, &format!("`{}`", builtin.name()), help)
            }
        }
    }
}
