//! Which statements are there, and do threads agree on their conditions?

use tgc_diagnostics::Span;

use super::{ScopeId, Statement, StatementKind, Uniformity};
use crate::names::{Names, for_each_statement};
use crate::syntax::ast::{self, Block, ExprId, IfArm, StmtKind};

/// `branches` are in the order of the source.
pub(super) fn list(names: &Names<'_>, branches: &[(Span, Uniformity)]) -> Vec<Statement> {
    let mut statements = Vec::new();
    for (id, scope) in &names.scopes {
        if scope.function.is_some_and(ast::Function::is_lambda) {
            continue;
        }
        for_each_statement(scope.body, &mut |statement| {
            let mut lister = Lister {
                text: names.files.sources[scope.file].text(),
                tree: names.tree(id),
                scope: id.into(),
                whole: statement.span,
                branches,
                statements: &mut statements,
            };
            lister.statement(&statement.kind);
        });
    }
    statements.sort_by_key(|it| (it.span.file, it.span.start));
    statements
}

/// Lists the clauses of one statement.
struct Lister<'a> {
    text: &'a str,
    tree: &'a ast::Module,
    scope: ScopeId,
    whole: Span,
    branches: &'a [(Span, Uniformity)],
    statements: &'a mut Vec<Statement>,
}

impl Lister<'_> {
    fn statement(&mut self, statement: &StmtKind) {
        use StatementKind::*;
        let whole = self.whole;
        match statement {
            StmtKind::If { arms, otherwise } => self.if_statement(arms, otherwise),
            StmtKind::While {
                condition,
                body,
                otherwise,
            } => {
                self.add(While, self.up_to(whole, *condition), body);
                self.else_clause(otherwise);
            }
            StmtKind::For {
                iterable,
                body,
                otherwise,
                ..
            } => {
                self.add(For, self.up_to(whole, *iterable), body);
                self.else_clause(otherwise);
            }
            StmtKind::Match { subject, cases } => {
                let statement = Statement {
                    span: whole,
                    first_inside: cases.first().map(|case| case.span),
                    ..self.clause(Match, self.up_to(whole, *subject), &[])
                };
                self.statements.push(statement);
                cases
                    .iter()
                    .for_each(|case| self.add(Case, case.span, &case.body));
            }
            StmtKind::Function(function) => {
                let end = function.name.span.end;
                self.add(Def, Span { end, ..whole }, &function.body);
            }
            StmtKind::Return(_) => self.add(Return, whole, &[]),
            StmtKind::Break => self.add(Break, whole, &[]),
            StmtKind::Continue => self.add(Continue, whole, &[]),
            StmtKind::Error { .. } => self.add(Broken, whole, &[]),
            _ => self.add(Other, whole, &[]),
        }
    }

    fn if_statement(&mut self, arms: &[IfArm], otherwise: &Block) {
        let mut kind = StatementKind::If;
        for arm in arms {
            self.add(kind, self.up_to(arm.keyword, arm.condition), &arm.body);
            kind = StatementKind::Elif;
        }
        self.else_clause(otherwise);
    }

    /// Follows the clause that was added last.
    fn else_clause(&mut self, otherwise: &Block) {
        let from = self.statements.last().map_or(0, |it| it.span.end as usize);
        let to = otherwise.first().map_or(0, |it| it.span.start as usize);
        // The tree does not keep the word, which is all that stands between the two blocks.
        let between = super::lexemes(self.text, from.min(to)..to);
        if let Some(word) = between
            .iter()
            .find(|it| &self.text[it.range.clone()] == "else")
        {
            let header = Span::new(self.whole.file, word.range.clone());
            self.add(StatementKind::Else, header, otherwise);
        }
    }

    fn up_to(&self, start: Span, last: ExprId) -> Span {
        let end = self.tree[last].span.end.max(start.start);
        Span { end, ..start }
    }

    fn add(&mut self, kind: StatementKind, header: Span, body: &[ast::Stmt]) {
        let clause = self.clause(kind, header, body);
        self.statements.push(clause);
    }

    fn clause(&self, kind: StatementKind, header: Span, body: &[ast::Stmt]) -> Statement {
        use StatementKind::*;
        let end = body.last().map_or(0, |it| it.span.end).max(header.end);
        let has_condition = matches!(kind, If | Elif | While | For | Match);
        Statement {
            kind,
            scope: self.scope,
            span: Span { end, ..header },
            header,
            whole: self.whole,
            first_inside: body.first().map(|it| it.span),
            condition: has_condition.then(|| self.condition(header)).flatten(),
        }
    }

    /// The most divergent of the branches in a header, since `a and b` has two.
    fn condition(&self, header: Span) -> Option<Uniformity> {
        let place = |span: &Span| (span.file, span.start);
        let first = (self.branches).partition_point(|(span, _)| place(span) < place(&header));
        let inside = self.branches[first..]
            .iter()
            .take_while(|(span, _)| place(span) < (header.file, header.end));
        let worst = inside
            .map(|(_, it)| it)
            .min_by_key(|it| std::cmp::Reverse((it.level, !it.is_warp_uniform)));
        worst.cloned()
    }
}
