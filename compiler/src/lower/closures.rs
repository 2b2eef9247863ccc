//! Functions as values: what does a function get beside its arguments?
//!
//! Which function a value is, is part of its type. A call passes the variables that the function
//! captures, as they are at that time. One that is passed or returned takes them along, as a closure.

use tgc_assembler::{FunctionKind, Type};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::Lowerer;
use super::declarations::Variable;
use crate::names::ScopeId;
use crate::types::{CompileTimeValue, Object, SourceType, Value};

/// How many closures may lie inside one another.
const DEEPEST: usize = 16;

impl Lowerer<'_> {
    /// The values that a call of this function passes for what it captures.
    pub(super) fn environment(&mut self, function: &Value, span: Span) -> Vec<Value> {
        match *function {
            Value::Object(Object::Closure(_), ref values) => values.to_vec(),
            Value::CompileTime(CompileTimeValue::Function(scope)) => {
                self.capture(scope, &mut Vec::new(), span)
            }
            _ => Vec::new(),
        }
    }

    /// A value that is about to leave this scope, with a closure for each function that needs one.
    pub(super) fn closed(&mut self, value: &Value, span: Span) -> Value {
        self.close(value, &mut Vec::new(), span)
    }

    /// A function that captures itself is among the `open` ones, and stays as it is.
    fn close(&mut self, value: &Value, open: &mut Vec<ScopeId>, span: Span) -> Value {
        match *value {
            Value::CompileTime(CompileTimeValue::Function(scope)) if !open.contains(&scope) => {
                match self.capture(scope, open, span) {
                    values if values.is_empty() => value.clone(),
                    values => Value::Object(Object::Closure(scope), values.into()),
                }
            }
            Value::Object(Object::Closure(_), _) => value.clone(),
            _ => value
                .map_items(|item| self.close(item, open, span))
                .unwrap_or_else(|| value.clone()),
        }
    }

    fn capture(&mut self, function: ScopeId, open: &mut Vec<ScopeId>, span: Span) -> Vec<Value> {
        let declarations = self.context.declarations;
        open.push(function);
        let value_of = |variable @ (owner, local): Variable| {
            let value = match self.captured.get(&variable) {
                _ if owner == self.scope => self.variables.get(local).value,
                // It is out of reach, as in a direct launch.
                value => value.cloned().unwrap_or(Value::Never),
            };
            self.spend(value.size());
            if depth(&value) + open.len() > DEEPEST {
                self.report(Diagnostic::new(
                    Code::Limit,
                    span,
                    "functions and tuples are nested too deeply here",
                ));
                return Value::Poison;
            } else if !self.goes_on(span) {
                return Value::Poison;
            }
            let value = self.close(&value, open, span);
            self.as_argument(variable, value)
        };
        let values = declarations.captures.of(function).map(value_of).collect();
        open.pop();
        values
    }

    pub(super) fn receive_captured(&mut self, types: &[SourceType]) {
        let captures = self.context.declarations.captures.of(self.scope);
        for (variable @ (owner, local), source_type) in captures.zip(types) {
            let first = self.code.function.parameters().len();
            let value = self.parameter(
                self.context.names.scopes[owner].variables[local].name,
                source_type,
            );
            self.captured.insert(variable, value);
            let function = &self.code.function;
            if function.kind == FunctionKind::Kernel
                && !self.context.names.is_device_array(variable)
            {
                let arrays = function.parameters()[first..]
                    .iter()
                    .filter(|&&it| matches!(function.values[it], Type::Array(_)));
                self.read_only.extend(arrays.map(|&it| (it, variable)));
            }
        }
    }

    /// What is passed for a parameter or a captured variable. If that sizes an array, each
    /// integer that is known becomes part of the type.
    pub(super) fn as_argument(&self, variable: Variable, value: Value) -> Value {
        match self.context.declarations.sizes.contains(&variable) {
            true => self.with_sizes_fixed(&value),
            false => value,
        }
    }

    fn with_sizes_fixed(&self, value: &Value) -> Value {
        match (self.known_integer(value), value.scalar_type()) {
            (Some(size), Some(dtype)) => Value::CompileTime(CompileTimeValue::Size(size, dtype)),
            _ => value
                .map_items(|item| self.with_sizes_fixed(item))
                .unwrap_or_else(|| value.clone()),
        }
    }

    /// Makes numbers of them again, inside the function. A closure keeps them for its own.
    pub(super) fn with_sizes_restored(&mut self, value: &Value, span: Span) -> Value {
        match *value {
            Value::CompileTime(CompileTimeValue::Size(size, dtype)) => {
                Value::Scalar(self.convert(&Value::integer(size), dtype, span), dtype)
            }
            Value::Object(Object::Closure(_), _) => value.clone(),
            _ => value
                .map_items(|item| self.with_sizes_restored(item, span))
                .unwrap_or_else(|| value.clone()),
        }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Sequence(_, items) | Value::Object(_, items) => {
            1 + items.iter().map(depth).max().unwrap_or(0)
        }
        Value::Maybe(_, value) => depth(value),
        _ => 0,
    }
}
