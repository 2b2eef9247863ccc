//! Variables: which value does each one hold at this point of the walk?

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{Element, Number, Type};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::debug_types::NamedPart;
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::Probe;
use crate::ir::{Operation, ValueId};
use crate::lower::Form;
use crate::names::{Local, ScopeId};
use crate::types::{Object, SourceType, Value};

/// Each variable's value and the assignment that gave it. Changes can be taken back, so that the
/// arms of an `if` all start alike with no copy of the whole table.
#[derive(Default)]
pub(super) struct Variables {
    current: FxHashMap<Local, Operand>,
    history: Vec<(Local, Option<Operand>)>,
    /// For a variable that got two types where paths met, the index of that error.
    pub clashes: FxHashMap<Local, usize>,
    /// What reads gave in place of a value that no path has assigned.
    pub stand_ins: FxHashSet<ValueId>,
    /// Those that have been reported for having no value.
    read_too_early: FxHashSet<Local>,
}

#[derive(Clone, Copy)]
pub(super) struct Checkpoint(usize);

impl Variables {
    pub(super) fn get(&self, local: Local) -> Operand {
        let current = self.current.get(&local).cloned();
        current.unwrap_or_else(|| Value::Absent.at(Span::default()))
    }

    pub(super) fn set(&mut self, local: Local, operand: Operand) {
        let before = self.current.insert(local, operand);
        self.history.push((local, before));
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.history.len())
    }

    pub(super) fn restore(&mut self, checkpoint: Checkpoint) {
        for (local, before) in self.history.drain(checkpoint.0..).rev() {
            match before {
                Some(operand) => self.current.insert(local, operand),
                None => self.current.remove(&local),
            };
        }
    }
}

/// What to make of reading a variable that no path has assigned.
#[derive(Clone, Copy)]
pub(super) enum AbsentRead {
    /// A later walk may still learn that a value comes round a loop, so assume nothing.
    EndsPath,
    GivesZero,
    GivesPoison,
}

impl<'a> Lowerer<'a> {
    pub(super) fn assign_variable(&mut self, local: Local, value: &Operand, name: Span) {
        // Of a constant, the host code only keeps track of whether it is defined yet.
        let value = match self.own_constant(local) {
            Some(_) => Value::NONE,
            None => self.materialise(&value.value, value.span),
        };
        let held = self.own_constant(local).unwrap_or(&value);
        self.record_target(Form::Variable, held, name);
        let value = self.as_held(local, value);
        self.set_variable(local, value.at(name), true);
    }

    /// `is_assignment` is false where paths meet.
    pub(super) fn set_variable(&mut self, local: Local, operand: Operand, is_assignment: bool) {
        let held = match &operand.value {
            Value::Maybe(_, value) => value,
            value => value,
        };
        let held = match held {
            Value::Object(Object::Optional, items) => &items[1],
            value => value,
        };
        // Each part gets a name and an instruction.
        self.spend(4 * held.size());
        let name = self.variable_name(local);
        let parts = (!self.in_library()).then(|| self.named_parts(name, held, operand.span));
        for NamedPart { name, part, of } in parts.into_iter().flatten() {
            let variable = self.code.typed_variable(name, of);
            self.code.push(
                Operation::Bind(variable),
                &[part],
                &[],
                is_assignment.then_some(operand.span),
            );
        }
        if is_assignment {
            self.probe_value(Probe::Written, held, operand.span);
        }
        self.variables.set(local, operand);
    }

    pub(super) fn variable_name(&self, local: Local) -> &'a str {
        self.context.names.scopes[self.scope].variables[local].name
    }

    fn own_constant(&self, local: Local) -> Option<&'a Value> {
        let at_top_level = self.context.names.scopes[self.scope].function.is_none();
        self.context
            .declarations
            .constant(self.scope, local)
            .filter(|_| at_top_level)
    }

    pub(super) fn read_variable(&mut self, owner: ScopeId, local: Local, span: Span) -> Outcome {
        if owner != self.scope || (self.callees.is_none() && !self.in_library()) {
            return self.read_outer(owner, local, span);
        }
        let value = match self.variables.get(local).value {
            Value::Absent => self.read_absent(local, span)?,
            Value::Maybe(flag, value) => {
                self.check_assigned(self.variable_name(local), flag, span);
                (*value).clone()
            }
            Value::Poison => {
                if let Some(index) = self.variables.clashes.remove(&local) {
                    self.errors[index] = self.errors[index]
                        .clone()
                        .label(span, "so it has no one type here");
                }
                Value::Poison
            }
            value => value,
        };
        Ok(self
            .own_constant(local)
            .cloned()
            .unwrap_or_else(|| self.as_read(value)))
    }

    fn check_assigned(&mut self, name: &str, flag: ValueId, span: Span) {
        if self.context.checks {
            let variable = self.code.variable(name.to_owned());
            self.code
                .effect(Operation::Assigned(variable), &[flag], span);
        }
    }

    fn read_absent(&mut self, local: Local, span: Span) -> Outcome {
        let variable = &self.context.names.scopes[self.scope].variables[local];
        let name = variable.name;
        let elsewhere = variable.assignments.iter().copied().find(|&it| it != span);
        let finding = Diagnostic::new(
            Code::UninitializedRead,
            span,
            format!("`{name}` is read before it has a value"),
        )
        .caption("nothing has assigned it yet")
        .label(elsewhere, "this assignment does not come first")
        .help(format!("assign it before this line, as in `{name} = 0`"));
        if self.code.is_reachable() && self.variables.read_too_early.insert(local) {
            self.findings.push(finding);
        }
        match self.absent_read {
            AbsentRead::EndsPath => self.never_continue(span),
            AbsentRead::GivesZero => {
                // A run reports the read too, since a compiled file keeps no findings.
                let never =
                    self.code
                        .constant(Number::from_bits(Element::Bool, 0), Element::Bool, span);
                self.check_assigned(name, never, span);
                let stand_in = self.code.undefined(Type::Scalar(Element::Int32), span);
                self.variables.stand_ins.insert(stand_in);
                Ok(Value::Scalar(stand_in, Element::Int32.into()))
            }
            AbsentRead::GivesPoison => Err(Poisoned),
        }
    }

    /// Of the top level, a `def` reads only constants, arrays and functions.
    fn read_outer(&mut self, owner: ScopeId, local: Local, span: Span) -> Outcome {
        if let Some(constant) = self.context.declarations.constant(owner, local) {
            return Ok(self.rules.named(constant));
        }
        let variable = &self.context.names.scopes[owner].variables[local];
        let name = variable.name;
        let scopes = &self.context.names.scopes;
        let sees_all = scopes[owner].function.is_some()
            || scopes[self.scope].function.is_some_and(|it| it.is_lambda());
        let is_shared = |it: &SourceType| {
            it.view_type().is_some() || it.is_callable() || *it == SourceType::Poison
        };
        match self.captured.get(&(owner, local)).cloned() {
            Some(Value::Absent) => {
                let message = format!(
                    "`{name}` has no value when `{}` is called",
                    scopes[self.scope].name()
                );
                let error = Diagnostic::new(Code::Unsupported, span, message)
                    .label(variable.assignments[0], "this has not run by then");
                return self.fail(error.help(format!(
                    "assign `{name}` earlier, or pass it in as an argument"
                )));
            }
            Some(Value::Never) => {}
            Some(mut value) if sees_all || value.source_type().holds(&is_shared) => {
                if let Value::Maybe(flag, held) = value {
                    self.check_assigned(name, flag, span);
                    value = (*held).clone();
                }
                return Ok(self.as_read(value));
            }
            _ => {}
        }
        let error = if self.in_shape {
            Diagnostic::new(
                Code::NotConstant,
                span,
                format!("`{name}` is not a constant, so it cannot size an array"),
            )
            .help("assign it once, from numbers and other constants")
        } else {
            Diagnostic::new(Code::Unsupported, span, format!("`{name}` is not a constant, so it cannot be read from here"))
                .note("a name can be read everywhere if it is assigned once, from numbers and other constants")
.help(format!("pass `{name}` in as an argument"))
        };
        self.fail(match variable.assignments[..] {
            [first, second, ..] => error
                .label(first, "it is assigned here")
                .label(second, "and again here"),
            _ => error.label(
                variable.assignments[0],
                "it gets its value when the program runs",
            ),
        })
    }
}
