//! What is given from outside the source? The types of a direct launch, and an excerpt's header.

use std::rc::Rc;

use tgc_diagnostics::{Code, Diagnostic, Span, count};

use super::{Header, Role};
use crate::excerpt::{ArgumentType, Binding, Cast, TypeName};
use crate::lower::{Annotation, Context, Request, Side};
use crate::names::excerpts::Excerpt;
use crate::names::{Meaning, ScopeId};
use crate::types::{
    Brackets, CompileTimeValue, Expected, Field, Object, Records, SourceType, Value,
};

pub(super) fn complete_header(
    context: Context<'_>,
    excerpt: &Excerpt<'_>,
    header: &mut Header,
    errors: &mut Vec<Diagnostic>,
) {
    header.is_jitted = true;
    if excerpt.is_kernel() {
        header.role = Role::Kernel;
    }
    let span = header.span;
    let mut casts = excerpt.function.casts.iter().map(|cast| {
        let expected = match (*cast)? {
            Cast::Number(TypeName(of)) => Expected::Scalar(of.dtype),
            Cast::Tuple(TypeName(of), length) => Expected::Tuple(of.dtype, length),
        };
        Some(Annotation { expected, span })
    });
    for parameter in &mut header.parameters {
        parameter.annotation = casts.next().flatten();
    }
    header.returns = casts.next().flatten();
    let defaults = excerpt.function.defaults.iter().rev();
    let named = header.parameters.iter_mut().filter(|it| !it.is_rest);
    for (parameter, default) in named.rev().zip(defaults) {
        parameter.default = Some(constant(context, excerpt, default).unwrap_or_else(|| {
            let message = format!(
                "the default value of `{}` must be a constant",
                parameter.name
            );
            errors.push(Diagnostic::new(Code::Unsupported, span, message));
            Value::Poison
        }));
    }
}

fn constant(context: Context<'_>, excerpt: &Excerpt<'_>, binding: &Binding) -> Option<Value> {
    Some(match context.names.given(excerpt, binding)? {
        Meaning::Variable(scope, local) => context.declarations.constant(scope, local)?.clone(),
        Meaning::Function(scope) => Value::CompileTime(CompileTimeValue::Function(scope)),
        Meaning::Builtin(builtin) => Value::CompileTime(CompileTimeValue::Builtin(builtin)),
        _ => return None,
    })
}

/// The version of a function that no code in the program asks for.
pub(crate) fn direct_request(
    context: Context<'_>,
    scope: ScopeId,
    name: &str,
    parameters: &[ArgumentType],
) -> Result<Request, Box<Diagnostic>> {
    let header = context
        .declarations
        .header(scope)
        .expect("every function has a header");
    let refuse = |problem: String| {
        let message = format!("`{name}` {problem}");
        Box::new(Diagnostic::new(Code::TypeMismatch, header.span, message))
    };
    let excerpt = context.names.excerpt(scope);
    let captured = excerpt.iter().flat_map(|it| &it.kernel.excerpt.arrays);
    if parameters.len() != header.parameters.len() {
        let takes = count(header.parameters.len(), "argument");
        return Err(refuse(format!(
            "takes {takes}, but is given {}",
            parameters.len()
        )));
    }
    let types = |all: &mut dyn Iterator<Item = &ArgumentType>| {
        let types = all.map(|it| source_type(context, scope, it));
        let types = types.collect::<Option<Vec<_>>>();
        types.ok_or_else(|| refuse("is given a value that no kernel can take".to_owned()))
    };
    Ok(Request {
        scope,
        side: Side::Device,
        arguments: types(&mut parameters.iter())?,
        captured: types(&mut captured.map(|it| &it.of))?,
        is_called: header.role != Role::Kernel,
    })
}

fn source_type(context: Context<'_>, scope: ScopeId, given: &ArgumentType) -> Option<SourceType> {
    let value_of = |binding| constant(context, context.names.excerpt(scope)?, binding);
    let place_of = |class, tuple_length| -> Option<Span> {
        let Value::CompileTime(CompileTimeValue::Class(place)) = value_of(class)? else {
            return None;
        };
        let class = context.declarations.classes.get(&place)?.as_ref()?;
        (class.tuple_length() == tuple_length).then_some(place)
    };
    let inner = |given: &ArgumentType| source_type(context, scope, given);
    Some(match given {
        ArgumentType::Numbers(TypeName(of)) => match of.view {
            Some(view) => SourceType::array(view),
            None => SourceType::Scalar(context.rules(scope, Side::Device).read(of.dtype)),
        },
        &ArgumentType::Records {
            dimensions,
            ref fields,
        } => {
            let (mut described, mut arrays) = (Vec::new(), Vec::new());
            for (name, TypeName(of), shape) in fields {
                let all = usize::from(dimensions) + shape.len();
                arrays.push(SourceType::array(
                    of.view.filter(|it| usize::from(it.dimensions) == all)?,
                ));
                described.push(Field {
                    name: name.as_str().into(),
                    dtype: of.dtype,
                    shape: shape.clone(),
                });
            }
            let fields = (!described.is_empty()).then(|| described.into())?;
            SourceType::Records(Records { fields, dimensions }, arrays.into())
        }
        ArgumentType::Tuple { class, items } => {
            let brackets = match class {
                Some(class) => Brackets::Named(place_of(class, Some(items.len()))?),
                None => Brackets::Tuple,
            };
            SourceType::Sequence(brackets, items.iter().map(inner).collect::<Option<_>>()?)
        }
        ArgumentType::Member { class, value } => SourceType::Object(
            Object::Member(place_of(class, None)?),
            Rc::new([inner(value)?]),
        ),
        ArgumentType::Function(function) => value_of(function)?.source_type(),
        ArgumentType::None => Value::NONE.source_type(),
    })
}
