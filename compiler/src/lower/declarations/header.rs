//! Headers: is this `def` a kernel, and what does it ask of its arguments?

use tgc_diagnostics::{Code, Diagnostic, Span, count};

use super::constants::fold;
use super::wrapped::{Mark, Wrapping};
use crate::builtins::{Action, Decorator};
use crate::lower::{self, Annotation, Context};
use crate::names::{Meaning, ScopeId};
use crate::syntax::ast::{self, ExprId, ExprKind};
use crate::types::{CompileTimeValue, Value};

pub(crate) struct Header {
    /// The function's name.
    pub span: Span,
    pub role: Role,
    /// A decorator says that Numba compiles it, even where the host calls it.
    pub is_jitted: bool,
    /// The call that marks it, in place of a decorator.
    pub wrapped_at: Option<Span>,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Annotation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Kernel,
    Function,
    /// The header has a mistake, so calls are not checked against it.
    Unknown,
}

pub(crate) struct Parameter {
    pub name: String,
    pub annotation: Option<Annotation>,
    pub default: Option<Value>,
    /// `*name`, which is a tuple of the remaining arguments.
    pub is_rest: bool,
}

pub(super) fn read(
    context: Context<'_>,
    scope: ScopeId,
    function: &ast::Function,
    wrappings: &[Wrapping<'_>],
    errors: &mut Vec<Diagnostic>,
) -> Header {
    let excerpt = context.names.excerpt(scope);
    // A header's expressions belong to the scope around the function.
    let scope = context.names.scopes[scope].parent.unwrap_or(scope);
    let mut reader = Reader {
        context,
        scope,
        tree: context.names.tree(scope),
        errors,
    };
    let mut header = Header {
        span: function.name.span,
        role: Role::Function,
        is_jitted: !function.decorators.is_empty(),
        wrapped_at: None,
        parameters: function
            .parameters
            .iter()
            .map(|it| reader.parameter(it))
            .collect(),
        returns: reader.hint(function.returns),
    };
    if let Some(excerpt) = excerpt {
        super::given::complete_header(context, excerpt, &mut header, reader.errors);
    } else if function.broken {
        header.role = Role::Unknown;
    } else {
        function
            .decorators
            .iter()
            .for_each(|&it| reader.decorator(Mark::of(context.names, scope, it), &mut header));
    }
    for wrapping in wrappings.iter().filter(|_| !function.broken) {
        (reader.scope, reader.tree) = (wrapping.scope, context.names.tree(wrapping.scope));
        reader.wrap(wrapping.mark, &mut header);
    }
    header
}

struct Reader<'a> {
    context: Context<'a>,
    scope: ScopeId,
    tree: &'a ast::Module,
    errors: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    fn parameter(&mut self, parameter: &ast::Parameter) -> Parameter {
        Parameter {
            name: parameter.name.text.clone(),
            is_rest: parameter.is_rest,
            // That of `*args` is the type of each item, and not of the tuple.
            annotation: self.hint(parameter.annotation.filter(|_| !parameter.is_rest)),
            default: parameter
                .default
                .map(|it| match self.context.names.meaning(self.scope, it) {
                    Meaning::Function(function) => {
                        Value::CompileTime(CompileTimeValue::Function(function))
                    }
                    _ => self.constant(it, "a default value"),
                }),
        }
    }

    /// An annotation in the `def` itself, which some rules ignore.
    fn hint(&mut self, expr: Option<ExprId>) -> Option<Annotation> {
        let rules = self.context.rules(self.scope, lower::Side::Unknown);
        self.annotation(expr.filter(|_| rules.checks_annotations())?)
    }

    fn annotation(&mut self, expr: ExprId) -> Option<Annotation> {
        lower::annotation(self.context, self.scope, expr, self.errors)
    }

    fn constant(&mut self, expr: ExprId, subject: &str) -> Value {
        fold(self.context, self.scope, expr, None, self.errors).unwrap_or_else(|| {
            let error = Diagnostic::new(
                Code::Unsupported,
                self.tree[expr].span,
                format!("{subject} must be a constant"),
            );
            self.errors
                .push(error.help("write it with numbers, and with names that are assigned once"));
            Value::Poison
        })
    }

    fn wrap(&mut self, mark: Mark<'_>, header: &mut Header) {
        let span = self.tree[mark.written].span;
        if header.is_jitted || header.wrapped_at.is_some() {
            let error = Diagnostic::new(
                Code::Unsupported,
                span,
                "a function can be marked only once",
            )
            .label(
                header.wrapped_at.unwrap_or(header.span),
                "this marks it already",
            );
            self.errors
                .push(error.help("write a second function that calls it"));
            header.role = Role::Unknown;
        } else {
            header.wrapped_at = Some(span);
            self.decorator(mark, header);
        }
    }

    fn decorator(&mut self, mark: Mark<'_>, header: &mut Header) {
        header.role = match self.context.names.meaning(self.scope, mark.name) {
            Meaning::Builtin(builtin) if builtin.action == Action::Decorator(Decorator::Kernel) => {
                Role::Kernel
            }
            Meaning::Builtin(builtin)
                if builtin.action == Action::Decorator(Decorator::Function) =>
            {
                Role::Function
            }
            Meaning::Broken => Role::Unknown,
            _ => {
                let error = Diagnostic::new(
                    Code::Unsupported,
                    self.tree[mark.written].span,
                    "this decorator is not supported",
                );
                self.errors.push(
                    error.help(
                        "mark a kernel with `@kernel` or `@cuda.jit`; a function needs no mark",
                    ),
                );
                Role::Unknown
            }
        };
        // Other keywords, such as `fastmath` and `debug`, change nothing here.
        for keyword in mark.keywords.iter().filter(|it| it.name.text == "device") {
            match self.constant(keyword.value, "`device`") {
                Value::Constant(device) if device.is_true() => header.role = Role::Function,
                Value::Poison => header.role = Role::Unknown,
                _ => {}
            }
        }
        if let (Some(signature), Role::Kernel | Role::Function) = (mark.signature, header.role) {
            self.signature(signature, header);
        }
    }

    /// `"void(float32[:], int32)"`, with or without its quotes, or a tuple of types.
    fn signature(&mut self, signature: ExprId, header: &mut Header) {
        let span = self.tree[signature].span;
        let (returns, annotations): (_, Vec<_>) = match &self.tree[signature].kind {
            ExprKind::Call {
                callee, arguments, ..
            } => (
                self.annotation(*callee),
                arguments.iter().map(|&it| self.annotation(it)).collect(),
            ),
            ExprKind::Tuple(items) => (None, items.iter().map(|&it| self.annotation(it)).collect()),
            // Of several signatures, the arguments of each launch pick one.
            ExprKind::List(_) => return,
            _ => {
                let text = self.constant(signature, "a signature");
                let Some((returns, parameters)) =
                    text.as_string().as_deref().and_then(lower::parse_signature)
                else {
                    let error = Diagnostic::new(
                        Code::TypeMismatch,
                        span,
                        "this is not a signature that can be read",
                    );
                    let help = "write it as `\"void(float32[:], int32)\"`, or leave it out";
                    return self
                        .errors
                        .extend((text != Value::Poison).then(|| error.help(help)));
                };
                let annotation = |expected| Annotation { expected, span };
                (
                    returns.map(annotation),
                    parameters
                        .into_iter()
                        .map(|it| Some(annotation(it)))
                        .collect(),
                )
            }
        };
        if annotations.len() != header.parameters.len() {
            let (types, parameters) = (
                count(annotations.len(), "type"),
                count(header.parameters.len(), "parameter"),
            );
            let error = Diagnostic::new(
                Code::TypeMismatch,
                span,
                format!("the signature has {types}, but the function has {parameters}"),
            );
            return self.errors.push(
                error
                    .label(header.span, "the function")
                    .help("give one type for each parameter"),
            );
        }
        header.returns = returns.or(header.returns);
        for (parameter, annotation) in header.parameters.iter_mut().zip(annotations) {
            parameter.annotation = annotation.or(parameter.annotation);
        }
    }
}
