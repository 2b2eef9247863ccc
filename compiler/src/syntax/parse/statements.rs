//! Which lines make one statement? Joins each header to its block, and `elif`,
//! `else`, `case` and decorators to what they belong to.
//!
//! Doing this after the grammar keeps a block in the tree when its header is broken, and lets each
//! misplaced line have a message of its own. It recurses on blocks, whose depth `layout` limits.

use std::iter::Peekable;
use std::vec;

use tgc_diagnostics::{Diagnostic, Span};

use super::classes::{self, Arena};
use super::lines::{Clause, Header, Item};
use crate::syntax::ast::{Block, Case, ExprId, IfArm, PatternKind, Stmt, StmtKind};
use crate::syntax::report::{Report, syntax};

pub(super) fn assemble(lines: Vec<Item>, exprs: &mut Arena, report: &mut Report) -> Block {
    Assembler::new(lines, Surroundings::default(), exprs, report).block()
}

/// What a block is inside of.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    in_loop: bool,
    in_function: bool,
    /// An earlier error has left the structure in doubt, so what seems misplaced may not be.
    in_doubt: bool,
}

/// Works through the items of one block.
struct Assembler<'a> {
    items: Peekable<vec::IntoIter<Item>>,
    around: Surroundings,
    exprs: &'a mut Arena,
    report: &'a mut Report,
    block: Block,
}

impl<'a> Assembler<'a> {
    fn new(
        items: Vec<Item>,
        around: Surroundings,
        exprs: &'a mut Arena,
        report: &'a mut Report,
    ) -> Self {
        let block = Vec::with_capacity(items.len());
        Self {
            items: items.into_iter().peekable(),
            around,
            exprs,
            report,
            block,
        }
    }

    fn block(mut self) -> Block {
        while let Some(item) = self.items.next() {
            match item {
                Item::Simple(statement) => self.simple(statement),
                Item::Clause(clause) => self.compound(clause),
                Item::Indented(items) => self.stray_block(items),
            }
        }
        self.block
    }

    fn simple(&mut self, mut statement: Stmt) {
        let (in_loop, in_function) = (self.around.in_loop, self.around.in_function);
        let problem = match &statement.kind {
            StmtKind::Break if !in_loop => Some("`break` is only allowed inside a loop"),
            StmtKind::Continue if !in_loop => Some("`continue` is only allowed inside a loop"),
            StmtKind::Return(_) if !in_function => {
                Some("`return` is only allowed inside a function")
            }
            StmtKind::FromImport(import) if in_function && import.star.is_some() => {
                Some("`import *` is only allowed outside functions")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            self.misplaced(
                syntax(statement.span, problem).help("check how far this line is indented"),
            );
            statement.kind = error_holding(Vec::new());
        }
        self.block.push(statement);
    }

    fn compound(&mut self, mut clause: Box<Clause>) {
        let in_loop = Surroundings {
            in_loop: true,
            ..self.around
        };
        let kind = match clause.header {
            Header::If(condition) => self.if_statement(&mut clause, condition),
            Header::While(condition) => StmtKind::While {
                condition,
                body: self.body(&mut clause, in_loop),
                otherwise: self.loop_else(),
            },
            Header::For { target, iterable } => StmtKind::For {
                target,
                iterable,
                body: self.body(&mut clause, in_loop),
                otherwise: self.loop_else(),
            },
            Header::Match(subject) => StmtKind::Match {
                subject,
                cases: self.cases(&clause),
            },
            Header::Decorator(_) | Header::Def(_) => return self.definition(clause),
            Header::Class(head) => return self.class(&mut clause, head, false),
            Header::Unknown => self.unknown_statement(&mut clause),
            Header::Elif(_) | Header::Else | Header::Case(_) | Header::Handler => {
                self.misplaced(orphan(&clause));
                self.unknown_statement(&mut clause)
            }
        };

        self.push(kind, clause.span);
    }

    /// Adds a statement, which reaches from `header` to the end of its blocks.
    fn push(&mut self, kind: StmtKind, header: Span) {
        let mut span = header;
        kind.for_each_block(|block| span = block.last().map_or(span, |last| span.to(last.span)));
        self.block.push(Stmt { kind, span });
    }

    /// Takes the next item, if it is a clause with a header of the `wanted` kind.
    fn next_clause(&mut self, wanted: impl Fn(&Header) -> bool) -> Option<Box<Clause>> {
        match self
            .items
            .next_if(|item| matches!(item, Item::Clause(clause) if wanted(&clause.header)))
        {
            Some(Item::Clause(clause)) => Some(clause),
            _ => None,
        }
    }

    /// The items that belong to `clause`: those on its line, or the block below it.
    fn items_of(&mut self, clause: &Clause) -> Vec<Item> {
        if !clause.inline.is_empty() && !clause.broken {
            return Vec::new();
        }
        if let Some(Item::Indented(items)) =
            self.items.next_if(|item| matches!(item, Item::Indented(_)))
        {
            return items;
        }
        if !clause.broken {
            let next = self.items.peek().and_then(first_span);
            let error = syntax(clause.span, "expected an indented block after this line")
                .label(next, "this is not indented further");
            self.report.add(
                error.help("indent the lines that belong to it, or write `pass` if there are none"),
            );
            self.around.in_doubt = true;
        }
        Vec::new()
    }

    fn body(&mut self, clause: &mut Clause, around: Surroundings) -> Block {
        let items = self.items_of(clause);
        let mut inner = Assembler::new(items, around, self.exprs, self.report);
        for statement in clause.inline.drain(..) {
            inner.simple(statement);
        }
        let mut body = inner.block();
        if body.is_empty() {
            body.push(Stmt {
                kind: error_holding(Vec::new()),
                span: clause.span,
            });
        }
        body
    }

    fn if_statement(&mut self, first: &mut Clause, condition: ExprId) -> StmtKind {
        let mut arms = vec![self.arm(first, condition)];
        let mut otherwise = Vec::new();
        while let Some(mut clause) =
            self.next_clause(|header| matches!(header, Header::Elif(_) | Header::Else))
        {
            let Header::Elif(condition) = clause.header else {
                otherwise = self.body(&mut clause, self.around);
                break;
            };
            arms.push(self.arm(&mut clause, condition));
        }
        StmtKind::If { arms, otherwise }
    }

    fn arm(&mut self, clause: &mut Clause, condition: ExprId) -> IfArm {
        IfArm {
            keyword: clause.keyword,
            condition,
            body: self.body(clause, self.around),
        }
    }

    fn loop_else(&mut self) -> Block {
        let clause = self.next_clause(|header| matches!(header, Header::Else));
        clause.map_or_else(Vec::new, |mut clause| self.body(&mut clause, self.around))
    }

    fn class(&mut self, clause: &mut Clause, head: Option<ExprId>, is_decorated: bool) {
        let binding = clause.inline.pop_if(|_| head.is_none());
        let body = self.body(clause, Surroundings::default());
        // Later stages would only find fault with the methods of a broken one.
        let Some(head) = head else {
            return self.block.extend(binding);
        };
        let is_plain = !is_decorated && !self.around.in_function;
        let kind = classes::class(
            clause.keyword,
            head,
            &body,
            is_plain,
            self.exprs,
            self.report,
        );
        let span = body
            .last()
            .map_or(clause.span, |last| clause.span.to(last.span));
        self.block.push(Stmt { kind, span });
    }

    fn cases(&mut self, header: &Clause) -> Vec<Case> {
        let items = self.items_of(header);
        let mut inner = Assembler::new(items, self.around, self.exprs, self.report);
        let mut cases = Vec::new();
        while let Some(mut clause) =
            inner.next_clause(|header| matches!(header, Header::Case(_) | Header::Unknown))
        {
            let body = inner.body(&mut clause, inner.around);
            let patterns = match clause.header {
                Header::Case(patterns) => patterns,
                _ => Vec::new(),
            };
            cases.push(Case {
                span: clause.span,
                patterns,
                body,
            });
        }
        let stray = inner.items.peek().and_then(first_span);
        if let Some(span) = stray.or(header
            .inline
            .first()
            .filter(|_| !header.broken)
            .map(|first| first.span))
        {
            let error = syntax(span, "expected `case` here");
            inner.misplaced(
                error.help("a `match` holds only `case` lines, each with its own indented block"),
            );
            inner.around.in_doubt = true;
            let body = inner.block();
            cases.push(Case {
                span,
                patterns: Vec::new(),
                body,
            });
        }
        self.check_wildcards(&mut cases);
        cases
    }

    fn check_wildcards(&mut self, cases: &mut [Case]) {
        let from_last = cases.iter_mut().flat_map(|case| &mut case.patterns).rev();
        for pattern in from_last
            .skip(1)
            .filter(|pattern| matches!(pattern.kind, PatternKind::Wildcard))
        {
            let error = syntax(
                pattern.span,
                "`_` matches everything, so the cases after it can never run",
            );
            self.report.add(error.help("make `case _:` the last case"));
            pattern.kind = PatternKind::Error;
        }
    }

    /// A `def`, from its first decorator on.
    fn definition(&mut self, mut clause: Box<Clause>) {
        let start = clause.span;
        let mut decorators = Vec::new();
        while let Header::Decorator(decorator) = clause.header {
            decorators.push(decorator);
            let may_follow = |header: &Header| {
                matches!(
                    header,
                    Header::Decorator(_) | Header::Def(_) | Header::Class(_) | Header::Unknown
                )
            };
            let Some(next) = self.next_clause(may_follow) else {
                // An indented `def` gets an error of its own.
                if !clause.broken && !matches!(self.items.peek(), Some(Item::Indented(_))) {
                    self.report.add(syntax(
                        clause.span,
                        "expected a `def` on the line after this decorator",
                    ));
                }
                return self.push(error_holding(Vec::new()), start);
            };
            clause = next;
        }
        match std::mem::replace(&mut clause.header, Header::Unknown) {
            Header::Def(mut function) => {
                let inside = Surroundings {
                    in_function: true,
                    ..Surroundings::default()
                };
                function.decorators = decorators;
                function.body = self.body(&mut clause, inside);
                self.push(StmtKind::Function(function), start);
            }
            Header::Class(head) => self.class(&mut clause, head, true),
            header => self.compound(Box::new(Clause { header, ..*clause })),
        }
    }

    /// A broken or misplaced clause, with the clauses that may continue it.
    fn unknown_statement(&mut self, first: &mut Clause) -> StmtKind {
        let continues = |header: &Header| {
            matches!(
                header,
                Header::Elif(_) | Header::Else | Header::Case(_) | Header::Handler
            )
        };
        let line = first.inline.pop_if(|_| first.broken);
        let mut body = match self.items.peek() {
            Some(Item::Indented(_)) => self.body(
                first,
                Surroundings {
                    in_doubt: true,
                    ..self.around
                },
            ),
            _ => Vec::new(),
        };
        while let Some(mut clause) = self.next_clause(continues) {
            body.extend(self.body(&mut clause, self.around));
        }
        match line.map(|line| line.kind) {
            Some(StmtKind::Error { binds, .. }) => StmtKind::Error { binds, body },
            _ => error_holding(body),
        }
    }

    fn stray_block(&mut self, items: Vec<Item>) {
        if let Some(span) = items.first().and_then(first_span) {
            let error = syntax(span, "this line is indented, but no block starts here");
            self.report.add(error.help(
                "line it up with the line above; only a line that ends with `:` starts a block",
            ));
        }
        self.around.in_doubt = true;
        self.block
            .extend(Assembler::new(items, self.around, self.exprs, self.report).block());
    }

    fn misplaced(&mut self, error: Diagnostic) {
        if !self.around.in_doubt {
            self.report.add(error);
        }
    }
}

fn error_holding(body: Block) -> StmtKind {
    StmtKind::Error {
        binds: Vec::new(),
        body,
    }
}

fn first_span(item: &Item) -> Option<Span> {
    match item {
        Item::Simple(statement) => Some(statement.span),
        Item::Clause(clause) => Some(clause.span),
        Item::Indented(items) => items.first().and_then(first_span),
    }
}

fn orphan(clause: &Clause) -> Diagnostic {
    let (message, help) = match clause.header {
        Header::Case(_) => (
            "this `case` is not inside a `match`",
            "indent it under a line such as `match x:`",
        ),
        Header::Handler => (
            "this line has no `try` before it",
            "test for the problem with `if` instead",
        ),
        Header::Else => (
            "this `else` has no `if` before it",
            "line it up with its `if`, and indent every line between them",
        ),
        _ => (
            "this `elif` has no `if` before it",
            "line it up with its `if`, and put it before the `else`",
        ),
    };
    syntax(clause.keyword, message).help(help)
}
