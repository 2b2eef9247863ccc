//! The tokens and the tree as the JSON of `docs/stages.md`. The names here are part of that format.

use tgc_diagnostics::{SourceFile, Span};

use super::ast::*;
use super::dump::{joined, tokens};
use super::lex::token::Kind;
use crate::json::{self, Fields, Json};

pub(crate) fn tokens_json(file: &SourceFile) -> String {
    let mut list = Vec::new();
    for token in tokens(file) {
        let kind = token_kind(token.kind, &file.text()[token.range()]);
        // The grammar takes each of these pairs as one token.
        let (start, end) = (token.start, token.end);
        let words = match token.kind {
            Kind::Compare(CompareOp::NotIn) => vec![(start, "not"), (end - 2, "in")],
            Kind::Compare(CompareOp::IsNot) => vec![(start, "is"), (end - 3, "not")],
            layout if layout.is_layout() => vec![(start, "")],
            _ => vec![(start, &file.text()[token.range()])],
        };
        for (start, text) in words {
            let mut fields = vec![("kind", kind.into()), ("text", text.into())];
            fields.extend(json::place(file.location(start)));
            list.push(Json::object(fields));
        }
    }
    json::document("tgc-tokens", vec![("tokens", Json::list(list))])
}

fn token_kind(kind: Kind, text: &str) -> &'static str {
    match kind {
        Kind::Name | Kind::Match | Kind::Case | Kind::Wildcard => "name",
        Kind::Int => "int",
        Kind::Float => "float",
        Kind::String => "string",
        Kind::Newline => "newline",
        Kind::Indent => "indent",
        Kind::Dedent => "dedent",
        Kind::Flawed(_) | Kind::Foreign => "error",
        _ if text.starts_with(char::is_alphabetic) => "keyword",
        _ => "operator",
    }
}

pub(crate) fn tree_json(module: &Module, file: &SourceFile) -> String {
    let body = Writer { module, file }.block(&module.body);
    json::document("tgc-ast", vec![("body", body)])
}

struct Writer<'a> {
    module: &'a Module,
    file: &'a SourceFile,
}

impl Writer<'_> {
    fn node(&self, (kind, fields): (&str, Fields), span: Span) -> Json {
        let place = json::place(self.file.location(span.start));
        let head = [("kind", kind.into())].into_iter().chain(place);
        Json::object(head.chain(fields))
    }

    fn block(&self, block: &[Stmt]) -> Json {
        let node = |it: &Stmt| self.node(self.statement(&it.kind), it.span);
        Json::list(block.iter().map(node))
    }

    fn one(&self, id: ExprId) -> Json {
        let Expr { kind, span } = &self.module[id];
        self.node(self.expression(kind), *span)
    }

    fn optional(&self, id: Option<ExprId>) -> Json {
        id.map(|id| self.one(id)).into()
    }

    fn all(&self, ids: &[ExprId]) -> Json {
        Json::list(ids.iter().map(|&id| self.one(id)))
    }

    #[rustfmt::skip]
    fn statement(&self, kind: &StmtKind) -> (&'static str, Fields) {
        match kind {
            StmtKind::Expr(value) => ("Expr", vec![("value", self.one(*value))]),
            StmtKind::Assign { targets, value } => ("Assign", vec![
                ("targets", self.all(targets)),
                ("value", self.one(*value)),
            ]),
            StmtKind::AugmentedAssign { target, operator, value } => ("AugmentedAssign", vec![
                ("target", self.one(*target)),
                ("operator", operator.op.symbol().into()),
                ("value", self.one(*value)),
            ]),
            StmtKind::AnnotatedAssign { target, annotation, value } => ("AnnotatedAssign", vec![
                ("target", self.one(*target)),
                ("annotation", self.one(*annotation)),
                ("value", self.optional(*value)),
            ]),
            StmtKind::If { arms, otherwise } => ("If", vec![
                ("arms", Json::list(arms.iter().map(|arm| self.arm(arm)))),
                ("else", self.block(otherwise)),
            ]),
            StmtKind::While { condition, body, otherwise } => ("While", vec![
                ("condition", self.one(*condition)),
                ("body", self.block(body)),
                ("else", self.block(otherwise)),
            ]),
            StmtKind::For { target, iterable, body, otherwise } => ("For", vec![
                ("target", self.one(*target)),
                ("iterable", self.one(*iterable)),
                ("body", self.block(body)),
                ("else", self.block(otherwise)),
            ]),
            StmtKind::Match { subject, cases } => ("Match", vec![
                ("subject", self.one(*subject)),
                ("cases", Json::list(cases.iter().map(|case| self.case(case)))),
            ]),
            StmtKind::Break => ("Break", vec![]),
            StmtKind::Continue => ("Continue", vec![]),
            StmtKind::Return(value) => ("Return", vec![("value", self.optional(*value))]),
            StmtKind::Raise(value) => ("Raise", vec![("value", self.one(*value))]),
            StmtKind::Pass => ("Pass", vec![]),
            StmtKind::Assert { condition, message } => ("Assert", vec![
                ("condition", self.one(*condition)),
                ("message", self.optional(*message)),
            ]),
            StmtKind::Global(names) => ("Global", vec![
                ("names", Json::list(names.iter().map(text))),
            ]),
            StmtKind::Import(names) => ("Import", vec![("names", imported(names, None))]),
            StmtKind::FromImport(import) => ("FromImport", vec![
                ("module", (".".repeat(import.dots) + &joined(&import.module, ".")).into()),
                ("names", imported(&import.names, import.star)),
            ]),
            StmtKind::Function(function) => ("Function", vec![
                ("name", text(&function.name)),
                ("decorators", self.all(&function.decorators)),
                ("parameters", self.parameters(&function.parameters)),
                ("returns", self.optional(function.returns)),
                ("body", self.block(&function.body)),
            ]),
            StmtKind::Error { .. } => ("Error", vec![]),
        }
    }

    #[rustfmt::skip]
    fn expression(&self, kind: &ExprKind) -> (&'static str, Fields) {
        let float = |value: &f64| vec![("value", Json::number(format!("{value:?}")))];
        match kind {
            ExprKind::Name(name) => ("Name", vec![("name", name.as_str().into())]),
            ExprKind::Int(value) => ("Int", vec![("value", Json::number(value.to_string()))]),
            ExprKind::Float(value) => ("Float", float(value)),
            ExprKind::Imaginary(value) => ("Imaginary", float(value)),
            ExprKind::Bool(value) => ("Bool", vec![("value", (*value).into())]),
            ExprKind::None => ("None", vec![]),
            ExprKind::Ellipsis => ("Ellipsis", vec![]),
            ExprKind::String(value) => ("String", vec![("value", value.as_str().into())]),
            ExprKind::FString(parts) => ("FString", vec![
                ("parts", Json::list(parts.iter().map(|part| self.string_part(part)))),
            ]),
            ExprKind::Tuple(items) => ("Tuple", vec![("items", self.all(items))]),
            ExprKind::List(items) => ("List", vec![("items", self.all(items))]),
            ExprKind::Unary { op, operand } => ("Unary", vec![
                ("operator", op.symbol().into()),
                ("operand", self.one(*operand)),
            ]),
            ExprKind::Binary { first, rest } => ("Binary", self.chain(*first, rest, BinaryOp::symbol)),
            ExprKind::Compare { first, rest } => ("Compare", self.chain(*first, rest, CompareOp::symbol)),
            ExprKind::Logical { op, operands } => ("Logical", vec![
                ("operator", op.symbol().into()),
                ("operands", self.all(operands)),
            ]),
            ExprKind::Conditional { condition, then, otherwise } => ("Conditional", vec![
                ("condition", self.one(*condition)),
                ("then", self.one(*then)),
                ("else", self.one(*otherwise)),
            ]),
            ExprKind::Call { callee, arguments, keywords } => ("Call", vec![
                ("callee", self.one(*callee)),
                ("arguments", self.all(arguments)),
                ("keywords", Json::list(keywords.iter().map(|it| self.keyword(it)))),
            ]),
            ExprKind::Starred(value) => ("Starred", vec![("value", self.one(*value))]),
            ExprKind::Subscript { base, indices } => ("Subscript", vec![
                ("base", self.one(*base)),
                ("indices", self.all(indices)),
            ]),
            ExprKind::Slice { lower, upper, step } => ("Slice", vec![
                ("lower", self.optional(*lower)),
                ("upper", self.optional(*upper)),
                ("step", self.optional(*step)),
            ]),
            ExprKind::Attribute { base, name } => ("Attribute", vec![
                ("base", self.one(*base)),
                ("name", text(name)),
            ]),
            ExprKind::Lambda(function) => ("Lambda", vec![
                ("parameters", self.parameters(&function.parameters)),
                ("body", self.block(&function.body)),
            ]),
            ExprKind::Class(class) => ("Class", vec![
                ("name", text(&class.name)),
                ("base", self.one(class.base)),
                ("members", self.parameters(&class.members)),
            ]),
            ExprKind::Error => ("Error", vec![]),
        }
    }

    fn arm(&self, arm: &IfArm) -> Json {
        Json::object([
            ("condition", self.one(arm.condition)),
            ("body", self.block(&arm.body)),
        ])
    }

    fn case(&self, case: &Case) -> Json {
        let patterns = case.patterns.iter().filter_map(|it| match &it.kind {
            PatternKind::Int(value) => Some(Json::number(value.to_string())),
            PatternKind::Wildcard => Some("_".into()),
            PatternKind::Error => None,
        });
        Json::object([
            ("patterns", Json::list(patterns)),
            ("body", self.block(&case.body)),
        ])
    }

    fn parameters(&self, parameters: &[Parameter]) -> Json {
        Json::list(parameters.iter().map(|parameter| {
            Json::object([
                ("name", parameter.spelling().into()),
                ("annotation", self.optional(parameter.annotation)),
                ("default", self.optional(parameter.default)),
            ])
        }))
    }

    fn keyword(&self, Keyword { name, value }: &Keyword) -> Json {
        Json::object([("name", text(name)), ("value", self.one(*value))])
    }

    fn chain<Op: Copy>(
        &self,
        first: ExprId,
        rest: &[(Operator<Op>, ExprId)],
        symbol: fn(Op) -> &'static str,
    ) -> Fields {
        let operators = rest.iter().map(|(operator, _)| symbol(operator.op));
        let operands = [first].into_iter().chain(rest.iter().map(|it| it.1));
        vec![
            ("operators", Json::list(operators)),
            ("operands", Json::list(operands.map(|id| self.one(id)))),
        ]
    }

    fn string_part(&self, part: &FStringPart) -> Json {
        match part {
            FStringPart::Text(text) => text.as_str().into(),
            FStringPart::Value {
                value,
                conversion,
                format,
            } => {
                let letter = conversion.map(|conversion| match conversion {
                    Conversion::Str => "s",
                    Conversion::Repr => "r",
                });
                Json::object([
                    ("value", self.one(*value)),
                    ("conversion", letter.into()),
                    ("format", format.as_ref().map(|it| it.text.as_str()).into()),
                ])
            }
        }
    }
}

fn text(name: &Name) -> Json {
    name.text.as_str().into()
}

fn imported(imports: &[Import], star: Option<Span>) -> Json {
    let named = imports.iter();
    let named = named.map(|it| (joined(&it.path, "."), it.alias.as_ref().map(text)));
    let all = named.chain(star.map(|_| ("*".to_owned(), None)));
    Json::list(
        all.map(|(name, alias)| Json::object([("name", name.into()), ("alias", alias.into())])),
    )
}
