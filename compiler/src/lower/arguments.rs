//! Arguments: which one goes to which parameter?

use std::ops::Index;

use tgc_diagnostics::{Diagnostic, Span, count, nearest};

use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::builtins::{Action, Builtin, Device};
use crate::syntax::ast::{ExprId, ExprKind, Name};
use crate::types::Value;

/// The arguments of a call, as they are written.
pub(super) struct Given<'a> {
    pub span: Span,
    is_dotted: bool,
    pub positional: Vec<Operand>,
    keywords: Vec<(&'a Name, Operand)>,
}

/// What a function takes.
pub(super) struct Signature<'a> {
    pub name: &'a str,
    /// Each name, and whether it may be left out.
    pub parameters: Vec<(&'a str, bool)>,
    /// Any further positional arguments come before the parameter of this number.
    pub rest_at: Option<usize>,
}

/// The arguments of a call, by parameter.
#[derive(Clone)]
pub(super) struct Arguments<'a> {
    pub name: &'a str,
    pub span: Span,
    /// The call is written as `np.max(…)` or `a.max(…)`, and not as `max(…)`.
    pub is_dotted: bool,
    pub named: Vec<(&'a str, Option<Operand>)>,
    pub rest: Vec<Operand>,
}

impl Arguments<'_> {
    /// An optional argument, unless it is left out or `None`.
    pub(super) fn get(&self, name: &str) -> Option<&Operand> {
        self.given(name)
            .filter(|operand| operand.value != Value::NONE)
    }

    /// The same, even if it is `None`.
    pub(super) fn given(&self, name: &str) -> Option<&Operand> {
        self.named.iter().find(|it| it.0 == name)?.1.as_ref()
    }

    /// Every argument that is given, in the order of the parameters.
    pub(super) fn all(&self) -> Vec<&Operand> {
        self.named
            .iter()
            .filter_map(|it| it.1.as_ref())
            .chain(&self.rest)
            .collect()
    }

    /// A value for each parameter: `None` if it is left out.
    pub(super) fn values(&self) -> Vec<Value> {
        let value =
            |operand: &Option<Operand>| operand.as_ref().map_or(Value::NONE, |it| it.value.clone());
        self.named.iter().map(|it| value(&it.1)).collect()
    }

    /// The subject of a message about one of several arguments.
    pub(super) fn any_subject(&self) -> String {
        format!("an argument of `{}`", self.name)
    }

    /// The subject of a message about an argument.
    pub(super) fn subject(&self) -> String {
        format!("the argument of `{}`", self.name)
    }
}

impl Index<&str> for Arguments<'_> {
    type Output = Operand;

    fn index(&self, name: &str) -> &Operand {
        self.given(name)
            .expect("the table of built-ins requires this parameter")
    }
}

impl<'a> Lowerer<'a> {
    /// Evaluates a call's arguments. With `takes_shape`, the first is a constant shape.
    pub(super) fn given(&mut self, call: ExprId, takes_shape: bool) -> Outcome<Given<'a>> {
        let tree = self.tree;
        let ExprKind::Call {
            callee,
            arguments,
            keywords,
        } = &tree[call].kind
        else {
            unreachable!("only a call has arguments");
        };
        let evaluate = |this: &mut Self, id, is_shape| {
            let outer = this.in_shape;
            this.in_shape |= takes_shape && is_shape;
            let operand = this.expr(id);
            this.in_shape = outer;
            operand
        };
        let groups = arguments
            .iter()
            .enumerate()
            .map(|(at, &id)| match tree[id].kind {
                ExprKind::Starred(tuple) => self.unpacked(tuple),
                _ => Ok(vec![evaluate(self, id, at == 0)]),
            });
        // Each argument is checked, even after a mistake in another.
        let groups: Vec<_> = groups.collect();
        let keywords = keywords
            .iter()
            .map(|it| (&it.name, evaluate(self, it.value, it.name.text == "shape")))
            .collect();
        Ok(Given {
            span: tree[call].span,
            is_dotted: matches!(tree[*callee].kind, ExprKind::Attribute { .. }),
            positional: groups.into_iter().collect::<Outcome<Vec<_>>>()?.concat(),
            keywords,
        })
    }

    /// The arguments that `*tuple` stands for.
    fn unpacked(&mut self, tuple: ExprId) -> Outcome<Vec<Operand>> {
        let tuple = self.expr(tuple);
        let Value::Sequence(_, items) = &tuple.value else {
            return self.wrong(&tuple, "what follows `*`", "a tuple");
        };
        let argument = |item: &Value| item.clone().typed_by(self.rules).at(tuple.span);
        Ok(items.iter().map(argument).collect())
    }

    /// The arguments of a built-in, none of them poison. A method's array comes first.
    pub(super) fn builtin_arguments(
        &mut self,
        builtin: &'static Builtin,
        array: Option<Operand>,
        call: ExprId,
    ) -> Outcome<Arguments<'static>> {
        let mut given = self.given(
            call,
            matches!(
                builtin.action,
                Action::Device(Device::SharedArray | Device::LocalArray)
            ),
        )?;
        given.positional.splice(..0, array);

        let named = builtin.parameters().filter(|it| !it.starts_with('*'));
        let signature = Signature {
            name: builtin.name(),
            parameters: named
                .map(|it| {
                    it.split_once('=')
                        .map_or((it, false), |(name, _)| (name, true))
                })
                .collect(),
            rest_at: builtin.parameters().position(|it| it.starts_with('*')),
        };
        let arguments = bind(&signature, given).map_err(|mut error| {
            error
                .help
                .get_or_insert_with(|| format!("write `{}`", builtin.signature));
            self.report(error.note(format!("`{}`: {}", builtin.name(), builtin.meaning)))
        })?;
        if arguments
            .all()
            .iter()
            .any(|it| it.value.source_type().is_poisoned())
        {
            return Err(Poisoned);
        }
        Ok(arguments)
    }
}

pub(super) fn bind<'a>(
    signature: &Signature<'a>,
    given: Given<'_>,
) -> Result<Arguments<'a>, Box<Diagnostic>> {
    let Signature {
        name,
        parameters,
        rest_at,
    } = signature;
    let Given {
        span,
        is_dotted,
        mut positional,
        keywords,
    } = given;
    let total = positional.len() + keywords.len();
    let rest = positional.split_off(rest_at.unwrap_or(parameters.len()).min(positional.len()));
    if let (Some(extra), None) = (rest.first(), rest_at) {
        let at_most = if parameters.iter().any(|it| it.1) {
            "at most "
        } else {
            ""
        };
        let message = format!(
            "`{name}` takes {at_most}{}, but is given {total}",
            count(parameters.len(), "argument")
        );
        return Err(Box::new(
            mismatch(span, message).label(extra.span, "this one has no parameter"),
        ));
    }
    let mut positional = positional.into_iter();
    let mut named: Vec<_> = parameters
        .iter()
        .map(|it| (it.0, positional.next()))
        .collect();
    for (keyword, operand) in keywords {
        let Some((_, slot)) = named.iter_mut().find(|it| it.0 == keyword.text) else {
            return Err(Box::new(unknown_keyword(signature, keyword)));
        };
        if let Some(earlier) = slot.replace(operand) {
            let error = mismatch(
                keyword.span,
                format!("`{name}` is given `{}` twice", keyword.text),
            );
            return Err(Box::new(error.label(earlier.span, "first here")));
        }
    }
    let missing = parameters
        .iter()
        .zip(&named)
        .filter(|(parameter, slot)| !parameter.1 && slot.1.is_none());
    let missing: Vec<String> = missing
        .map(|(parameter, _)| format!("`{}`", parameter.0))
        .collect();
    if !missing.is_empty() {
        let message = format!("`{name}` is given nothing for {}", missing.join(", "));
        return Err(Box::new(
            mismatch(span, message).caption(format!("this has {}", count(total, "argument"))),
        ));
    }
    Ok(Arguments {
        name,
        span,
        is_dotted,
        named,
        rest,
    })
}

fn unknown_keyword(signature: &Signature<'_>, keyword: &Name) -> Diagnostic {
    let (name, text) = (signature.name, keyword.text.as_str());
    if text == "axis"
        && signature
            .parameters
            .first()
            .is_some_and(|it| matches!(it.0, "a" | "x"))
    {
        return no_axis(name, keyword.span);
    }
    let error = mismatch(
        keyword.span,
        format!("`{name}` has no parameter called `{text}`"),
    );
    let near = nearest(text, signature.parameters.iter().map(|it| it.0));
    error.suggest(keyword.span, near)
}

fn no_axis(name: &str, span: Span) -> Diagnostic {
    unsupported(
        span,
        format!("`{name}` works on a whole array, and takes no axis"),
    )
    .help(format!("loop over the rows, and use `{name}(m[i])`"))
}
