//! Liveness: which variables need merging where paths meet?
//!
//! Only those that the `if` or the loop assigns, and that are read afterwards before they are
//! assigned again. That keeps the SSA pruned, and lets one name serve for two types in turn.
//!
//! The tree is walked backwards, twice. What a loop reads before assigning it is known after the
//! first walk, and the second feeds that into the loop's end. Nothing more can change.

use std::collections::BTreeSet;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use tgc_diagnostics::Span;

use crate::lower::declarations::{Captures, Variable};
use crate::names::{Local, Meaning, Names, ScopeId};
use crate::syntax::ast::{self, ExprId, ExprKind, StmtKind};

/// The tables go by the span of the statement.
#[derive(Default)]
pub(in crate::lower) struct Liveness {
    /// What to merge at the end of an `if`, a `match` or a loop.
    pub after: FxHashMap<Span, Rc<[Local]>>,
    /// What a loop carries from one round to the next.
    pub around: FxHashMap<Span, Rc<[Local]>>,
    /// What to merge where the `else` block of a loop starts.
    pub before_else: FxHashMap<Span, Rc<[Local]>>,
}

pub(in crate::lower) fn liveness(
    names: &Names<'_>,
    scope: ScopeId,
    captures: &Captures,
) -> Liveness {
    let mut walk = Walk {
        names,
        captures,
        read_by_calls: captures.of_values_in(scope),
        scope,
        tree: names.tree(scope),
        live: FixedBitSet::with_capacity(names.scopes[scope].variables.len()),
        assigned: Vec::new(),
        loops: Vec::new(),
        at_loop_start: FxHashMap::default(),
        answer: Liveness::default(),
    };
    walk.block(names.scopes[scope].body);
    if !walk.at_loop_start.is_empty() {
        walk.live.clear();
        walk.block(names.scopes[scope].body);
    }
    walk.answer
}

struct Walk<'a> {
    names: &'a Names<'a>,
    captures: &'a Captures,
    /// What a function that is held as a value may read.
    read_by_calls: BTreeSet<Variable>,
    scope: ScopeId,
    tree: &'a ast::Module,
    live: FixedBitSet,
    /// Each assignment that the walk has passed.
    assigned: Vec<Local>,
    loops: Vec<LoopEnds>,
    at_loop_start: FxHashMap<Span, FixedBitSet>,
    answer: Liveness,
}

/// What is live where `break` and `continue` go.
struct LoopEnds {
    after: FixedBitSet,
    next_round: FixedBitSet,
}

impl Walk<'_> {
    fn block(&mut self, block: &ast::Block) {
        block
            .iter()
            .rev()
            .for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &ast::Stmt) {
        match &statement.kind {
            StmtKind::Assign { targets, value } => {
                targets.iter().rev().for_each(|&target| self.write(target));
                self.read(*value);
            }
            StmtKind::AnnotatedAssign {
                target,
                value: Some(value),
                annotation,
            } => {
                self.write(*target);
                self.read(*value);
                self.read(*annotation);
            }
            StmtKind::AugmentedAssign { target, value, .. } => {
                self.write(*target);
                self.read(*target);
                self.read(*value);
            }
            StmtKind::If { .. } | StmtKind::Match { .. } => self.choice(statement),
            StmtKind::While {
                body, otherwise, ..
            }
            | StmtKind::For {
                body, otherwise, ..
            } => self.repetition(statement, body, otherwise),
            StmtKind::Break | StmtKind::Continue => {
                let is_break = matches!(statement.kind, StmtKind::Break);
                if let Some(ends) = self.loops.last() {
                    self.live.clone_from(if is_break {
                        &ends.after
                    } else {
                        &ends.next_round
                    });
                }
            }
            StmtKind::Return(_) | StmtKind::Raise(_) => {
                self.live.clear();
                self.call();
                statement.kind.for_each_expr(|value| self.read(value));
            }
            StmtKind::Expr(_) | StmtKind::Assert { .. } => {
                statement.kind.for_each_expr(|expr| self.read(expr))
            }
            _ => {}
        }
    }

    fn choice(&mut self, statement: &ast::Stmt) {
        let (after, start) = (self.live.clone(), self.assigned.len());
        let mut before = after.clone();
        // An `if` always has an `else` block, though it may be empty.
        if !matches!(&statement.kind, StmtKind::Match { cases, .. } if !cases.iter().any(is_wildcard))
        {
            before.clear();
        }
        statement.kind.for_each_block(|arm| {
            self.live.clone_from(&after);
            self.block(arm);
            before.union_with(&self.live);
        });
        self.live = before;
        statement.kind.for_each_expr(|expr| self.read(expr));
        let merged = self.assigned_and_live(start, &after);
        self.answer.after.insert(statement.span, merged);
    }

    fn repetition(&mut self, statement: &ast::Stmt, body: &ast::Block, otherwise: &ast::Block) {
        let (after, start_with_else) = (self.live.clone(), self.assigned.len());
        self.block(otherwise);
        let (ended, start) = (self.live.clone(), self.assigned.len());
        // Only a `break` leaves `while True`.
        let can_end = !matches!(statement.kind, StmtKind::While { condition, .. }
            if matches!(self.tree[condition].kind, ExprKind::Bool(true)));
        if let Some(at_start) = self.at_loop_start.get(&statement.span) {
            self.live.union_with(at_start);
        }
        self.loops.push(LoopEnds {
            after: after.clone(),
            next_round: self.live.clone(),
        });
        self.block(body);
        self.loops.pop();
        match statement.kind {
            StmtKind::For { target, .. } => self.write(target),
            _ => statement
                .kind
                .for_each_expr(|condition| self.read(condition)),
        }
        if can_end {
            self.live.union_with(&ended);
        }
        let at_start = self.live.clone();
        let carried = self.assigned_and_live(start, &at_start);
        let before_else = self.assigned_and_live(start, &ended);
        let merged = self.assigned_and_live(start_with_else, &after);
        self.answer.before_else.insert(statement.span, before_else);
        self.answer.around.insert(statement.span, carried);
        self.answer.after.insert(statement.span, merged);
        self.at_loop_start.insert(statement.span, at_start);
        if let StmtKind::For { iterable, .. } = statement.kind {
            self.read(iterable);
        }
    }

    /// The live ones among the variables assigned since `start`.
    fn assigned_and_live(&mut self, start: usize, live: &FixedBitSet) -> Rc<[Local]> {
        let mut assigned = self.assigned.split_off(start);
        assigned.sort_unstable();
        assigned.dedup();
        self.assigned.extend(&assigned);
        assigned
            .into_iter()
            .filter(|local| live[local.index()])
            .collect()
    }

    fn write(&mut self, target: ExprId) {
        match (
            &self.tree[target].kind,
            self.names.local(self.scope, target),
        ) {
            (_, Some(local)) => {
                self.live.remove(local.index());
                self.assigned.push(local);
            }
            (ExprKind::Tuple(items) | ExprKind::List(items), _) => {
                items.iter().rev().for_each(|&it| self.write(it))
            }
            _ => self.read(target),
        }
    }

    fn read(&mut self, expr: ExprId) {
        let kind = &self.tree[expr].kind;
        match self.names.meaning(self.scope, expr) {
            Meaning::Variable(owner, local) if owner == self.scope => {
                self.live.insert(local.index())
            }
            Meaning::Function(function) => self
                .live
                .extend(own(self.scope, self.captures.of(function))),
            _ if matches!(kind, ExprKind::Call { .. }) => self.call(),
            _ => {}
        }
        kind.for_each_child(|child| self.read(child));
    }

    fn call(&mut self) {
        self.live
            .extend(own(self.scope, self.read_by_calls.iter().copied()));
    }
}

/// The numbers of those variables that belong to this scope.
fn own(scope: ScopeId, variables: impl Iterator<Item = Variable>) -> impl Iterator<Item = usize> {
    variables
        .filter(move |it| it.0 == scope)
        .map(|it| it.1.index())
}

pub(super) fn is_wildcard(case: &ast::Case) -> bool {
    case.patterns
        .iter()
        .any(|pattern| !matches!(pattern.kind, ast::PatternKind::Int(_)))
}
