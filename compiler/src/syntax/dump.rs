//! The tokens and the tree as text, for `--emit tokens` and `--emit ast`.

use tgc_diagnostics::{FileId, SourceFile, Span};

use super::Source;
use super::ast::*;
use super::lex::token::Token;
use super::lex::tokenize;
use super::report::Report;

/// The tokens as the grammar sees them.
pub(super) fn tokens(file: &SourceFile) -> Vec<Token> {
    let source = Source {
        file: FileId::default(),
        text: file.text(),
    };
    tokenize(source, &mut Report::default()).unwrap_or_default()
}

/// One token a line: its place, its kind and its text.
pub(crate) fn dump_tokens(file: &SourceFile) -> String {
    let lines = tokens(file).into_iter().map(|token| {
        let kind = format!("{:?}", token.kind);
        let kind = kind.split('(').next().unwrap_or_default();
        let text = file.text()[token.range()].replace('\n', "\\n");
        let line = format!("{:<8} {kind:<13} {text}", place(file, token.start));
        format!("{}\n", line.trim_end())
    });
    lines.collect()
}

/// One node a line, with its children indented below it. Statements show their place in `file`.
pub(crate) fn dump_tree(module: &Module, file: &SourceFile) -> String {
    let mut printer = Printer {
        module,
        file,
        depth: 0,
        output: String::new(),
    };
    printer.statements(&module.body);
    printer.output
}

fn place(file: &SourceFile, offset: u32) -> String {
    let location = file.location(offset);
    format!("{}:{}", location.line, location.column)
}

struct Printer<'a> {
    module: &'a Module,
    file: &'a SourceFile,
    depth: usize,
    output: String,
}

impl Printer<'_> {
    fn line(&mut self, text: &str) {
        self.output
            .extend(std::iter::repeat_n("  ", self.depth).chain([text, "\n"]));
    }

    fn node(&mut self, title: &str, children: impl FnOnce(&mut Self)) {
        self.line(title);
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    fn placed(&self, title: &str, span: Span) -> String {
        format!("{title}  ({})", place(self.file, span.start))
    }

    fn statements(&mut self, block: &[Stmt]) {
        for Stmt { kind, span } in block {
            self.node(&self.placed(&statement_title(kind), *span), |printer| {
                printer.statement_parts(kind)
            });
        }
    }

    fn block(&mut self, title: &str, block: &[Stmt]) {
        if !block.is_empty() {
            self.node(title, |printer| printer.statements(block));
        }
    }

    fn labelled(&mut self, label: &str, expressions: impl IntoIterator<Item = ExprId>) {
        for id in expressions {
            self.node(label, |printer| printer.expression(id));
        }
    }

    fn statement_parts(&mut self, kind: &StmtKind) {
        match kind {
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    self.labelled("condition", [arm.condition]);
                    self.block("then", &arm.body);
                }
                self.block("else", otherwise);
            }
            StmtKind::Match { subject, cases } => {
                self.expression(*subject);
                for case in cases {
                    self.node(&self.placed(&case_title(case), case.span), |printer| {
                        printer.statements(&case.body)
                    });
                }
            }
            StmtKind::Function(function) => self.function(function),
            StmtKind::While {
                body, otherwise, ..
            }
            | StmtKind::For {
                body, otherwise, ..
            } => {
                kind.for_each_expr(|id| self.expression(id));
                self.block("body", body);
                self.block("else", otherwise);
            }
            _ => {
                kind.for_each_expr(|id| self.expression(id));
                kind.for_each_block(|block| self.block("body", block));
            }
        }
    }

    fn function(&mut self, function: &Function) {
        self.labelled("decorator", function.decorators.iter().copied());
        self.parameters("parameter", &function.parameters);
        self.labelled("returns", function.returns);
        self.block("body", &function.body);
    }

    fn parameters(&mut self, title: &str, parameters: &[Parameter]) {
        for parameter in parameters {
            self.node(&format!("{title} {}", parameter.spelling()), |printer| {
                printer.labelled("annotation", parameter.annotation);
                printer.labelled("default", parameter.default);
            });
        }
    }

    fn expression(&mut self, id: ExprId) {
        let kind = &self.module[id].kind;
        self.node(&expression_title(kind), |printer| match kind {
            ExprKind::Call {
                callee,
                arguments,
                keywords,
            } => {
                printer.expression(*callee);
                arguments.iter().for_each(|&id| printer.expression(id));
                for Keyword { name, value } in keywords {
                    printer.labelled(&format!("keyword {}", name.text), [*value]);
                }
            }
            ExprKind::Slice { lower, upper, step } => {
                printer.labelled("lower", *lower);
                printer.labelled("upper", *upper);
                printer.labelled("step", *step);
            }
            ExprKind::Lambda(function) => printer.function(function),
            ExprKind::Class(class) => {
                printer.labelled("base", [class.base]);
                printer.parameters("member", &class.members);
            }
            ExprKind::FString(parts) => parts.iter().for_each(|part| printer.string_part(part)),
            _ => kind.for_each_child(|child| printer.expression(child)),
        });
    }

    fn string_part(&mut self, part: &FStringPart) {
        match part {
            FStringPart::Text(text) => self.line(&format!("text {text:?}")),
            FStringPart::Value {
                value,
                conversion,
                format,
            } => {
                let conversion = match conversion {
                    Some(Conversion::Str) => " !s",
                    Some(Conversion::Repr) => " !r",
                    None => "",
                };
                let format = format.as_ref().map(|format| format!(" :{}", format.text));
                self.labelled(
                    &format!("field{conversion}{}", format.unwrap_or_default()),
                    [*value],
                );
            }
        }
    }
}

fn statement_title(kind: &StmtKind) -> String {
    match kind {
        StmtKind::Expr(_) => "Expr".into(),
        StmtKind::Assign { .. } => "Assign".into(),
        StmtKind::AugmentedAssign { operator, .. } => {
            format!("AugmentedAssign {}=", operator.op.symbol())
        }
        StmtKind::AnnotatedAssign { .. } => "AnnotatedAssign".into(),
        StmtKind::If { .. } => "If".into(),
        StmtKind::While { .. } => "While".into(),
        StmtKind::For { .. } => "For".into(),
        StmtKind::Match { .. } => "Match".into(),
        StmtKind::Break => "Break".into(),
        StmtKind::Continue => "Continue".into(),
        StmtKind::Return(_) => "Return".into(),
        StmtKind::Raise(_) => "Raise".into(),
        StmtKind::Pass => "Pass".into(),
        StmtKind::Assert { .. } => "Assert".into(),
        StmtKind::Global(names) => format!("Global {}", joined(names, ", ")),
        StmtKind::Import(imports) => format!("Import {}", imported(imports)),
        StmtKind::FromImport(import) => {
            let names = import.star.map_or(imported(&import.names), |_| "*".into());
            let (dots, module) = (".".repeat(import.dots), joined(&import.module, "."));
            format!("FromImport {dots}{module}: {names}")
        }
        StmtKind::Function(function) if function.broken => {
            format!("Function {}, broken", function.name.text)
        }
        StmtKind::Function(function) => format!("Function {}", function.name.text),
        StmtKind::Error { binds, .. } if binds.is_empty() => "Error".into(),
        StmtKind::Error { binds, .. } => format!("Error, binds {}", joined(binds, ", ")),
    }
}

fn expression_title(kind: &ExprKind) -> String {
    match kind {
        ExprKind::Name(name) => format!("Name {name}"),
        ExprKind::Int(value) => format!("Int {value}"),
        ExprKind::Float(value) => format!("Float {value:?}"),
        ExprKind::Bool(value) => format!("Bool {value}"),
        ExprKind::Imaginary(value) => format!("Imaginary {value:?}"),
        ExprKind::Ellipsis => "Ellipsis".into(),
        ExprKind::Lambda(_) => "Lambda".into(),
        ExprKind::Class(class) => format!("Class {}", class.name.text),
        ExprKind::None => "None".into(),
        ExprKind::String(text) => format!("String {text:?}"),
        ExprKind::FString(_) => "FString".into(),
        ExprKind::Tuple(_) => "Tuple".into(),
        ExprKind::List(_) => "List".into(),
        ExprKind::Unary { op, .. } => format!("Unary {}", op.symbol()),
        ExprKind::Binary { rest, .. } => format!("Binary {}", symbols(rest, BinaryOp::symbol)),
        ExprKind::Compare { rest, .. } => format!("Compare {}", symbols(rest, CompareOp::symbol)),
        ExprKind::Logical { op, .. } => format!("Logical {}", op.symbol()),
        ExprKind::Conditional { .. } => "Conditional".into(),
        ExprKind::Call { .. } => "Call".into(),
        ExprKind::Starred(_) => "Starred".into(),
        ExprKind::Subscript { .. } => "Subscript".into(),
        ExprKind::Slice { .. } => "Slice".into(),
        ExprKind::Attribute { name, .. } => format!("Attribute {}", name.text),
        ExprKind::Error => "Error".into(),
    }
}

fn case_title(case: &Case) -> String {
    let patterns = case.patterns.iter().map(|pattern| match &pattern.kind {
        PatternKind::Int(value) => value.to_string(),
        PatternKind::Wildcard => "_".into(),
        PatternKind::Error => "Error".into(),
    });
    format!("case {}", patterns.collect::<Vec<_>>().join(" | "))
}

fn symbols<Op: Copy>(chain: &[(Operator<Op>, ExprId)], symbol: fn(Op) -> &'static str) -> String {
    chain
        .iter()
        .map(|(operator, _)| symbol(operator.op))
        .collect::<Vec<_>>()
        .join(" ")
}

pub(super) fn joined(names: &[Name], separator: &str) -> String {
    names
        .iter()
        .map(|name| name.text.as_str())
        .collect::<Vec<_>>()
        .join(separator)
}

fn imported(imports: &[Import]) -> String {
    let each = imports.iter().map(|Import { path, alias }| match alias {
        Some(alias) => format!("{} as {}", joined(path, "."), alias.text),
        None => joined(path, "."),
    });
    each.collect::<Vec<_>>().join(", ")
}
