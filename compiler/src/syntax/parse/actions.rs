//! What the grammar does on recognising a rule: build a node, and check what a grammar cannot,
//! such as the depth of an expression or the order of arguments.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lalrpop_util::ParseError;
use rustc_hash::FxHashMap;
use tgc_diagnostics::{Diagnostic, Span};

use super::grammar::ItemsParser;
use super::lines::{Clause, Header, Item};
use super::numbers;
use crate::syntax::ast::*;
use crate::syntax::lex::token::{Kind, Token};
use crate::syntax::recover::BrokenLine;
use crate::syntax::report::{GaveUp, Report, quoted, syntax, too_deep, unsupported};
use crate::syntax::{MAX_NESTING, Source, recover};

/// Chains do not count as nesting, but they are levels of the tree, over which later stages
/// recurse. This leaves room for two in each pair of brackets, as in `a + x * (b + x * (…))`.
const MAX_HEIGHT: usize = 2 * MAX_NESTING + 20;

#[derive(Default)]
pub(in crate::syntax) struct Expressions {
    pub arena: PrimaryMap<ExprId, Expr>,
    depths: SecondaryMap<ExprId, Depth>,
}

/// The most nodes on any path down to a leaf.
#[derive(Clone, Copy, Default)]
struct Depth {
    height: u16,
    /// Without the chains.
    nesting: u16,
}

pub(in crate::syntax) enum Argument {
    Positional(ExprId),
    Keyword(Keyword),
}

pub(in crate::syntax) struct Actions<'a> {
    pub source: Source<'a>,
    tokens: &'a [Token],
    pub expressions: &'a mut Expressions,
    pub report: &'a mut Report,
    /// How many errors the report had before this run of the grammar.
    earlier_errors: usize,
}

impl<'a> Actions<'a> {
    pub fn new(
        source: Source<'a>,
        tokens: &'a [Token],
        expressions: &'a mut Expressions,
        report: &'a mut Report,
    ) -> Self {
        let earlier_errors = report.len();
        Self {
            source,
            tokens,
            expressions,
            report,
            earlier_errors,
        }
    }

    pub fn run_grammar(mut self) -> Result<Vec<Item>, GaveUp> {
        let tokens = self
            .tokens
            .iter()
            .map(|token| (token.start, token.kind, token.end));
        // The grammar recovers from every mistake, so it fails only when an action gives up.
        let lines = ItemsParser::new().parse(&mut self, tokens);
        self.report.may_go_on()?;
        Ok(lines.expect("layout ends every line and balances the blocks"))
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        self.source.span(start, end)
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.source.text[span.range()]
    }

    pub fn name(&self, start: u32, end: u32) -> Name {
        self.source.name(self.span(start, end))
    }

    pub fn node(&mut self, start: u32, kind: ExprKind, end: u32) -> ExprId {
        let span = self.span(start, end);
        let nests = match &kind {
            ExprKind::Binary { rest, .. } => rest[0].0.op == BinaryOp::Power,
            ExprKind::Compare { .. } | ExprKind::Logical { .. } => false,
            _ => true,
        };
        let mut depth = Depth::default();
        let mut include = |child: ExprId| {
            let below = self.expressions.depths[child];
            depth.height = depth.height.max(below.height + 1);
            depth.nesting = depth.nesting.max(below.nesting + u16::from(nests));
        };
        kind.for_each_child(&mut include);
        if let ExprKind::Lambda(function) = &kind {
            function.body[0].kind.for_each_expr(include);
        }
        if usize::from(depth.nesting) > MAX_NESTING || usize::from(depth.height) > MAX_HEIGHT {
            self.report
                .give_up(too_deep(self.span(start, start), "expressions"));
            depth = Depth::default();
        }
        let id = self.expressions.arena.push(Expr { kind, span });
        self.expressions.depths[id] = depth;
        id
    }

    /// Reports an error, and gives what stands for the expression that had it.
    pub fn fail(&mut self, error: Diagnostic) -> ExprKind {
        self.report.add(error);
        ExprKind::Error
    }

    pub fn int(&mut self, span: Span) -> ExprKind {
        numbers::int(self.text(span), span).map_or_else(|error| self.fail(*error), ExprKind::Int)
    }

    pub fn float(&self, span: Span) -> ExprKind {
        match self.text(span).strip_suffix(['j', 'J']) {
            Some(digits) => ExprKind::Imaginary(numbers::float(digits)),
            None => ExprKind::Float(numbers::float(self.text(span))),
        }
    }

    pub fn call(&mut self, callee: ExprId, all: Vec<Argument>) -> ExprKind {
        let (mut arguments, mut keywords) = (Vec::new(), Vec::<Keyword>::new());
        for argument in all {
            match (argument, keywords.last()) {
                (Argument::Keyword(keyword), _) => keywords.push(keyword),
                (Argument::Positional(value), None) => arguments.push(value),
                (Argument::Positional(value), Some(keyword)) => {
                    let span = self.expressions.arena[value].span;
                    let error =
                        syntax(span, "an argument without a name cannot follow a named one")
                            .label(keyword.name.span, "this one is named")
                            .help("move it before the named arguments, or name it too");
                    return self.fail(error);
                }
            }
        }
        match repeated(keywords.iter().map(|keyword| &keyword.name), "argument") {
            Some(error) => self.fail(error),
            None => ExprKind::Call {
                callee,
                arguments,
                keywords,
            },
        }
    }

    pub fn subscript(&self, base: ExprId, mut indices: Vec<ExprId>) -> ExprKind {
        if let [only] = indices[..]
            && let ExprKind::Tuple(items) = &self.expressions.arena[only].kind
            && !items.is_empty()
        {
            indices = items.clone();
        }
        ExprKind::Subscript { base, indices }
    }

    pub fn assign(&mut self, targets: Vec<ExprId>, value: ExprId) -> StmtKind {
        for &target in &targets {
            self.target(target);
        }
        StmtKind::Assign { targets, value }
    }

    /// Checks that `id` can be assigned to, and turns the parts that cannot into errors.
    pub fn target(&mut self, id: ExprId) -> ExprId {
        let mut pending = vec![id];
        while let Some(part) = pending.pop() {
            let Expr { kind, span } = &self.expressions.arena[part];
            let what = match kind {
                ExprKind::Name(_)
                | ExprKind::Subscript { .. }
                | ExprKind::Attribute { .. }
                | ExprKind::Error => continue,
                ExprKind::Tuple(items) | ExprKind::List(items) => {
                    pending.extend(items);
                    continue;
                }
                ExprKind::Call { .. } => "a call",
                ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Imaginary(_) => "a number",
                ExprKind::String(_) | ExprKind::FString(_) => "a string",
                ExprKind::Bool(_) | ExprKind::None | ExprKind::Ellipsis => {
                    &quoted(self.text(*span))
                }
                _ => "the result of a calculation",
            };
            let help = match kind {
                ExprKind::Call { .. } => "an element of an array takes square brackets: `a[i] = …`",
                _ => "put a variable or an array element on the left; to compare, write `==`",
            };
            let error = syntax(*span, format!("cannot assign to {what}")).help(help);
            self.expressions.arena[part].kind = self.fail(error);
        }
        id
    }

    /// The target of `+=` or of an annotation.
    pub fn single_target(&mut self, id: ExprId) -> ExprId {
        let span = self.expressions.arena[id].span;
        if let ExprKind::Tuple(_) | ExprKind::List(_) = self.expressions.arena[id].kind {
            let error = syntax(
                span,
                "only a plain `=` can assign to several variables at once",
            );
            self.expressions.arena[id].kind = self.fail(error.help("write a statement for each"));
        }
        self.target(id)
    }

    pub fn int_pattern(&mut self, minus: Option<Span>, digits: Span) -> Pattern {
        let kind = match self.int(digits) {
            ExprKind::Int(value) => PatternKind::Int(if minus.is_some() { -value } else { value }),
            _ => PatternKind::Error,
        };
        Pattern {
            kind,
            span: minus.unwrap_or(digits).to(digits),
        }
    }

    pub fn function(
        &mut self,
        name: Name,
        parameters: Vec<Parameter>,
        returns: Option<ExprId>,
    ) -> Header {
        let broken = has_mistake(&parameters, "parameter", self.report);
        Header::def(name, parameters, returns, broken)
    }

    pub fn lambda(
        &mut self,
        keyword: Span,
        parameters: Vec<Parameter>,
        result: ExprId,
        end: u32,
    ) -> ExprId {
        let span = Span {
            end,
            ..self.expressions.arena[result].span
        };
        let function = Function {
            decorators: Vec::new(),
            name: Name {
                text: Function::LAMBDA.to_owned(),
                span: keyword,
            },
            broken: has_mistake(&parameters, "parameter", self.report),
            parameters,
            returns: None,
            body: vec![Stmt {
                kind: StmtKind::Return(Some(result)),
                span,
            }],
        };
        self.node(keyword.start, ExprKind::Lambda(Box::new(function)), end)
    }

    pub fn clause(&self, (header, span): (Header, Span), inline: Option<Block>) -> Item {
        self.new_clause(header, span, inline.unwrap_or_default(), false)
    }

    pub fn clause_without_colon(&mut self, (header, span): (Header, Span)) -> Item {
        let gap = self.span(span.end, span.end);
        self.report.add(header.missing_colon(gap));
        self.new_clause(header, span, Vec::new(), true)
    }

    fn new_clause(&self, header: Header, span: Span, inline: Block, broken: bool) -> Item {
        let letters = self
            .text(span)
            .bytes()
            .take_while(u8::is_ascii_alphabetic)
            .count();
        let keyword = self.span(span.start, span.start + letters.max(1) as u32);
        Item::Clause(Box::new(Clause {
            header,
            keyword,
            span,
            inline,
            broken,
        }))
    }

    pub fn broken_line(&mut self, error: ParseError<u32, Kind, GaveUp>) -> Result<Item, GaveUp> {
        self.report.may_go_on()?;
        let ParseError::UnrecognizedToken {
            token: (offset, ..),
            ..
        } = error
        else {
            unreachable!("every line ends with a token, so a mistake is found at one");
        };
        let line = BrokenLine::around(self.source, self.tokens, offset);
        let clause = recover::clause(&line, self);
        // What the actions made of the start of the line was a misreading.
        self.report.retract(clause.span, self.earlier_errors);
        if !matches!(clause.header, Header::Handler) {
            self.report.add(recover::mistake(&line, &clause.header));
        }
        Ok(Item::Clause(Box::new(clause)))
    }
}

/// Reports a name that appears twice, a default that is missing, or a parameter after `*args`.
pub(super) fn has_mistake(parameters: &[Parameter], what: &str, report: &mut Report) -> bool {
    let names = parameters.iter().map(|parameter| &parameter.name);
    let error = repeated(names, what)
        .or_else(|| after_rest(parameters))
        .or_else(|| missing_default(parameters));
    error.map(|error| report.add(error)).is_some()
}

fn repeated<'n>(names: impl Iterator<Item = &'n Name>, what: &str) -> Option<Diagnostic> {
    let mut seen = FxHashMap::default();
    for name in names {
        if let Some(first) = seen.insert(&name.text, name.span) {
            let message = format!("the {what} {} appears twice", quoted(&name.text));
            return Some(syntax(name.span, message).label(first, "first here"));
        }
    }
    None
}

fn after_rest(parameters: &[Parameter]) -> Option<Diagnostic> {
    let late = parameters.iter().skip_while(|it| !it.is_rest).nth(1)?;
    Some(unsupported(
        late.name.span,
        "parameters after `*args`",
        "move it before the one with the `*`",
    ))
}

fn missing_default(parameters: &[Parameter]) -> Option<Diagnostic> {
    let mut rest = parameters.iter();
    let optional = rest.find(|parameter| parameter.default.is_some())?;
    let required = rest.find(|parameter| parameter.default.is_none() && !parameter.is_rest)?;
    let error = syntax(
        required.name.span,
        "a parameter without a default cannot follow one that has a default",
    );
    Some(
        error
            .label(optional.name.span, "this has a default")
            .help("put the parameters with defaults last"),
    )
}
