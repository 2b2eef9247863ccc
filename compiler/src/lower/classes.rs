//! Named tuples, enums and exceptions: what does a class define, and what do its name and its members mean?
//!
//! A class is a constant. A named tuple is a tuple, and a member of an `IntEnum` is an integer.

use std::rc::Rc;

use tgc_diagnostics::{Code, Diagnostic, Span, nearest};

use super::arguments::Signature;
use super::errors::{mismatch, unsupported};
use super::strings::Text;
use super::{Context, Lowerer, Operand, Outcome, Poisoned, outside_functions};
use crate::builtins::{Action, ClassKind, Construct};
use crate::names::{Meaning, ScopeId};
use crate::syntax::ast::{self, ExprId, ExprKind, Name};
use crate::types::{Brackets, CompileTimeValue, Object, Value};

pub(crate) struct Class {
    name: String,
    kind: ClassKind,
    /// Each with its value, which for a named tuple is the default.
    members: Vec<(String, Option<Value>)>,
}

impl Class {
    /// `None` unless it is a class of named tuples.
    pub(super) fn tuple_length(&self) -> Option<usize> {
        (self.kind == ClassKind::NamedTuple).then_some(self.members.len())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|it| it.0 == name)
    }

    /// The member of this enum that has this value.
    fn member(&self, place: Span, value: Value) -> Value {
        match self.kind {
            ClassKind::Enum => Value::Object(Object::Member(place), Rc::new([value])),
            _ => value,
        }
    }
}

fn is_made_of_numbers(value: &Value) -> bool {
    match value {
        Value::Sequence(_, items) => items.iter().all(is_made_of_numbers),
        other => other.scalar_type().is_some(),
    }
}

/// Reads a `class`, or a call of `namedtuple`.
pub(super) fn read(
    context: Context<'_>,
    scope: ScopeId,
    expr: ExprId,
    errors: &mut Vec<Diagnostic>,
) -> Option<Class> {
    outside_functions(context, scope, errors, |lowerer| {
        match &lowerer.tree[expr].kind {
            ExprKind::Class(class) => lowerer.class_statement(class).ok(),
            _ => lowerer.make_named_tuple(expr).ok(),
        }
    })
}

impl<'a> Lowerer<'a> {
    fn class_statement(&mut self, class: &ast::Class) -> Outcome<Class> {
        let kind = match self.meaning(class.base) {
            Meaning::Builtin(base)
                if let Action::Construct(Construct::Base(kind)) = base.action =>
            {
                kind
            }
            Meaning::Builtin(base) if base.action == Action::Construct(Construct::Exception) => {
                ClassKind::Exception
            }
            Meaning::Broken => return Err(Poisoned),
            _ => {
                return self.fail(unsupported(
                    self.tree[class.base].span,
                    "a class must derive from the built-in `NamedTuple`, `Enum` or `IntEnum`, or from a built-in exception",
                ));
            }
        };
        let (mut members, mut next) = (Vec::new(), 1_i64);
        for member in &class.members {
            let value = match (kind, member.annotation, member.default) {
                (ClassKind::Exception, ..) => {
                    let error = unsupported(member.name.span, "an exception can have no members");
                    return self.fail(error.help("write `pass` as the body of the class"));
                }
                (ClassKind::NamedTuple, Some(_), default) => default
                    .map(|it| self.member_value(it))
                    .transpose()?
                    .map(|it| it.value),
                (ClassKind::NamedTuple, None, _) => {
                    let error =
                        mismatch(member.name.span, "each item of a named tuple needs a type");
                    return self.fail(error.help(format!("write `{}: int = …`", member.name.text)));
                }
                (_, _, None) => {
                    let error = mismatch(member.name.span, "each member of an enum needs a value");
                    return self.fail(error.help(format!("write `{} = {next}`", member.name.text)));
                }
                (_, _, Some(value)) => Some(self.enum_value(kind, value, next)?),
            };
            let number = value.as_ref().and_then(|it| self.known_integer(it));
            next = next.max(number.unwrap_or(0).saturating_add(1));
            members.push((member.name.text.clone(), value));
        }
        Ok(Class {
            name: class.name.text.clone(),
            kind,
            members,
        })
    }

    fn enum_value(&mut self, kind: ClassKind, expr: ExprId, next: i64) -> Outcome {
        if self
            .builtin_called(expr)
            .is_some_and(|it| it.action == Action::Construct(Construct::Auto))
        {
            return Ok(Value::integer(next));
        }
        let operand = self.member_value(expr)?;
        if kind == ClassKind::IntEnum {
            self.expect_integer(&operand, "a member of an `IntEnum`")?;
        } else if !is_made_of_numbers(&operand.value) {
            return self.wrong(
                &operand,
                "a member of an enum",
                "a number or a tuple of numbers",
            );
        }
        Ok(operand.value)
    }

    fn member_value(&mut self, expr: ExprId) -> Outcome<Operand> {
        let operand = self.expr(expr);
        self.expect_constant(&operand)?;
        Ok(operand)
    }

    fn expect_constant(&mut self, operand: &Operand) -> Outcome<()> {
        if operand.value.is_constant() {
            return Ok(());
        }
        self.fail(
            unsupported(operand.span, "a value in a class must be a constant")
                .help("write it with numbers, and with names that are assigned once"),
        )
    }

    fn make_named_tuple(&mut self, call: ExprId) -> Outcome<Class> {
        let builtin = self.builtin_called(call).ok_or(Poisoned)?;
        let arguments = self.builtin_arguments(builtin, None, call)?;
        let mut string = |operand: &Operand, subject| {
            operand
                .value
                .as_string()
                .map_or_else(|| self.wrong(operand, subject, "a string"), Ok)
        };
        let (name, fields) = (
            string(&arguments["typename"], "the name of a class")?,
            &arguments["field_names"],
        );
        let mut members: Vec<(String, Option<Value>)> = Vec::new();
        for item in fields.value.items() {
            let names = string(&fields.with(item), "the name of an item")?;
            members.extend(
                names
                    .replace(',', " ")
                    .split_whitespace()
                    .map(|it| (it.to_owned(), None)),
            );
        }
        let mut seen = rustc_hash::FxHashSet::default();
        if let Some((twice, _)) = members.iter().find(|it| !seen.insert(&it.0)) {
            return self.fail(mismatch(
                fields.span,
                format!("the name `{twice}` appears twice"),
            ));
        }
        if let Some(defaults) = arguments.get("defaults") {
            let Some(first) = members.len().checked_sub(defaults.value.items().len()) else {
                return self.fail(mismatch(
                    defaults.span,
                    "there are more defaults than names",
                ));
            };
            for (member, default) in members[first..].iter_mut().zip(defaults.value.items()) {
                self.expect_constant(&defaults.with(default))?;
                member.1 = Some(default.clone());
            }
        }
        Ok(Class {
            name,
            kind: ClassKind::NamedTuple,
            members,
        })
    }

    /// The value of a definition that [`read`] has been given.
    pub(super) fn defined_class(&self, place: Span) -> Option<Outcome> {
        let class = self.context.declarations.classes.get(&place)?;
        Some(
            class
                .as_ref()
                .map(|_| Value::CompileTime(CompileTimeValue::Class(place)))
                .ok_or(Poisoned),
        )
    }

    fn class(&self, place: Span) -> &'a Class {
        self.context.declarations.classes[&place]
            .as_ref()
            .expect("a class with a mistake has no value")
    }

    /// `Point(1, y=2)`, or `Colour(1)`.
    pub(super) fn instantiate(&mut self, place: Span, call: ExprId) -> Outcome {
        let (class, given) = (self.class(place), self.given(call, false)?);
        let (span, is_tuple) = (given.span, class.kind == ClassKind::NamedTuple);
        if class.kind == ClassKind::Exception {
            return self.misplaced(Construct::Exception, span);
        }
        let parameters = match is_tuple {
            true => class
                .members
                .iter()
                .map(|it| (it.0.as_str(), it.1.is_some()))
                .collect(),
            false => vec![("value", false)],
        };
        let bound = self.bind_to(
            &Signature {
                name: &class.name,
                parameters,
                rest_at: None,
            },
            given,
            None,
        )?;
        if is_tuple {
            let items = bound.named.into_iter().zip(&class.members).filter_map(
                |((_, given), (_, default))| given.map(|it| it.value).or_else(|| default.clone()),
            );
            return self.within_limits(
                Value::Sequence(Brackets::Named(place), items.collect()),
                class.members.len(),
                span,
            );
        }
        if !is_made_of_numbers(&bound["value"].value) {
            return self.wrong(
                &bound["value"],
                "the value of a member",
                "a number or a tuple of numbers",
            );
        }
        let values = Value::tuple(class.members.iter().filter_map(|it| it.1.clone()));
        let is_member = self.is_in(&bound["value"], &values.at(span), span)?;
        self.require(
            &is_member,
            &format!("ValueError: no member of `{}` has this value", class.name),
            span,
        );
        Ok(class.member(place, bound["value"].value.clone()))
    }

    pub(super) fn is_exception(&self, class: &Value) -> bool {
        matches!(class, &Value::CompileTime(CompileTimeValue::Class(place))
            if self.class(place).kind == ClassKind::Exception)
    }

    /// `Colour["RED"]`
    pub(super) fn member_named(&mut self, class: &Operand, name: ExprId) -> Outcome {
        let name = self.expr(name);
        let Some(text) = name.value.as_string() else {
            return self.wrong(&name, "the name of a member", "a constant string");
        };
        let span = name.span;
        self.class_attribute(&class.value, &Name { text, span })
            .unwrap_or_else(|| self.wrong(class, "what is indexed by a name", "an enum"))
    }

    /// `None` if the base has nothing to do with a class.
    pub(super) fn class_attribute(&mut self, base: &Value, name: &Name) -> Option<Outcome> {
        let (place, items) = match (base, name.text.as_str()) {
            (Value::Object(Object::Member(_), value), "value") => {
                return Some(Ok(value[0].clone()));
            }
            (Value::Object(Object::Member(place), value), "name") => {
                return Some(
                    self.member_name(*place, &value[0], name.span)
                        .map(Value::string),
                );
            }
            (integer, "value") if self.may_be_int_enum(integer) => {
                return Some(Ok(integer.clone()));
            }
            (Value::Sequence(Brackets::Named(place), items), _) => (*place, Some(items)),
            (&Value::CompileTime(CompileTimeValue::Class(place)), _)
                if self.class(place).kind != ClassKind::NamedTuple =>
            {
                (place, None)
            }
            _ => return None,
        };
        let class = self.class(place);
        Some(match (class.position(&name.text), items) {
            (Some(index), Some(items)) => Ok(items[index].clone()),
            (Some(index), None) => Ok(class.member(place, class.members[index].1.clone()?)),
            (None, _) => {
                let message = format!("`{}` has nothing called `{}`", class.name, name.text);
                let near = nearest(&name.text, class.members.iter().map(|it| it.0.as_str()));
                self.fail(
                    Diagnostic::new(Code::UnknownName, name.span, message).suggest(name.span, near),
                )
            }
        })
    }

    /// Nothing tells the member of an `IntEnum` from another integer.
    pub(super) fn may_be_int_enum(&self, value: &Value) -> bool {
        let mut classes = self.context.declarations.classes.values().flatten();
        value.scalar_type().is_some_and(|it| it.is_integral())
            && classes.any(|it| it.kind == ClassKind::IntEnum)
    }

    fn member_name(&mut self, place: Span, value: &Value, span: Span) -> Outcome<&'a str> {
        let number = self.known_integer(value);
        let is_it =
            |own: &Value| own == value || number.is_some() && self.known_integer(own) == number;
        match self
            .class(place)
            .members
            .iter()
            .find(|it| it.1.as_ref().is_some_and(is_it))
        {
            Some((name, _)) => Ok(name),
            None => self.fail(
                unsupported(
                    span,
                    "the name of this member is not known until the program runs",
                )
                .help("use its `.value`"),
            ),
        }
    }

    /// `Colour.RED`
    pub(super) fn write_member(
        &mut self,
        text: &mut Text,
        place: Span,
        value: &Operand,
    ) -> Outcome<()> {
        let name = self.member_name(place, &value.value, value.span)?;
        text.push(&format!("{}.{name}", self.class(place).name));
        Ok(())
    }

    /// `Point(x=1, y=2)`
    pub(super) fn write_named_tuple(
        &mut self,
        text: &mut Text,
        place: Span,
        tuple: &Operand,
    ) -> Outcome<()> {
        let class = self.class(place);
        text.push(&format!("{}(", class.name));
        for (index, ((name, _), item)) in class.members.iter().zip(tuple.value.items()).enumerate()
        {
            text.push(&format!("{}{name}=", if index > 0 { ", " } else { "" }));
            self.write(text, &tuple.with(item), true)?;
        }
        text.push(")");
        Ok(())
    }
}
