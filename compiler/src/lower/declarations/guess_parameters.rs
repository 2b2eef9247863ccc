//! Guessing parameters: which parameters of a kernel that nothing launches are arrays, and of how many
//! dimensions?
//!
//! Each use gives a least number: `a[i, j]` and `a.shape[1]` need two. A need flows back through
//! assignments and calls, so after `row = a[i]`, `a` has one dimension more than `row`.

use cranelift_entity::EntityRef;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayType, Element, Space, Type, limits};

use super::{Declarations, Variable};
use crate::builtins::{Action, Construct, Device};
use crate::names::{Local, Meaning, Names, ScopeId, for_each_statement};
use crate::syntax::ast::{self, CompareOp, ExprId, ExprKind, StmtKind};
use crate::types::Rules;

#[derive(Default)]
pub(crate) struct ParameterGuesses {
    dimensions: FxHashMap<Variable, usize>,
    /// For an array that reaches an annotated parameter, that one's element type.
    elements: FxHashMap<Variable, Element>,
    /// Where a variable's value comes from, and how many more dimensions that has.
    sources: FxHashMap<Variable, Vec<(Variable, usize)>>,
    /// How many indices a variable holds, as after `position = grid(2)`.
    widths: FxHashMap<Variable, usize>,
}

impl ParameterGuesses {
    pub(crate) fn of(names: &Names<'_>, declarations: &Declarations) -> Self {
        let mut guesses = Self::default();
        for (scope, function) in names.functions() {
            let parameters = declarations
                .header(scope)
                .into_iter()
                .flat_map(|header| &header.parameters);
            for (index, parameter) in parameters.enumerate() {
                if let Some(Type::Array(array)) = parameter
                    .annotation
                    .and_then(|it| it.expected.usual_type(Rules::TK).machine_type())
                {
                    guesses
                        .dimensions
                        .insert((scope, Local::new(index)), array.dimensions.into());
                    guesses
                        .elements
                        .insert((scope, Local::new(index)), array.element);
                }
            }
            let mut walk = Walk {
                names,
                scope,
                tree: names.tree(scope),
                guesses: &mut guesses,
            };
            for_each_statement(&function.body, &mut |statement| walk.statement(statement));
        }
        guesses.spread();
        guesses
    }

    /// The type of a function's parameter, if its body uses that as an array.
    pub(crate) fn array_type(&self, function: ScopeId, parameter: usize) -> Option<ArrayType> {
        let variable = (function, Local::new(parameter));
        Some(ArrayType {
            dimensions: *self.dimensions.get(&variable)? as u8,
            element: self
                .elements
                .get(&variable)
                .copied()
                .unwrap_or(Element::Int32),
            space: Space::Global,
        })
    }

    /// Says whether that is news.
    fn raise(&mut self, variable: Variable, dimensions: usize) -> bool {
        let known = self.dimensions.entry(variable).or_default();
        let before = *known;
        *known = dimensions.clamp(1, limits::ARRAY_DIMENSIONS).max(before);
        *known > before
    }

    fn spread(&mut self) {
        let sources = std::mem::take(&mut self.sources);
        let mut pending: Vec<Variable> = self.dimensions.keys().copied().collect();
        while let Some(variable) = pending.pop() {
            for &(source, more) in sources.get(&variable).into_iter().flatten() {
                let element = self
                    .elements
                    .get(&variable)
                    .copied()
                    .filter(|_| !self.elements.contains_key(&source));
                self.elements
                    .extend(element.map(|element| (source, element)));
                if self.raise(source, self.dimensions[&variable] + more) || element.is_some() {
                    pending.push(source);
                }
            }
        }
    }
}

struct Walk<'a> {
    names: &'a Names<'a>,
    scope: ScopeId,
    tree: &'a ast::Module,
    guesses: &'a mut ParameterGuesses,
}

impl Walk<'_> {
    fn statement(&mut self, statement: &ast::Stmt) {
        statement.kind.for_each_expr(|expr| self.expr(expr));
        if let StmtKind::For {
            target, iterable, ..
        } = statement.kind
        {
            self.iteration(Some(target), iterable);
        }
        if let StmtKind::Assign { targets, value } = &statement.kind {
            targets
                .iter()
                .for_each(|&target| self.assignment(target, *value));
        }
    }

    /// What a loop goes over has one dimension more than its variable.
    fn iteration(&mut self, target: Option<ExprId>, iterable: ExprId) {
        let targets = match target.map(|it| &self.tree[it].kind) {
            Some(ExprKind::Tuple(targets)) => &targets[..],
            _ => &[],
        };
        if let ExprKind::Call {
            callee, arguments, ..
        } = &self.tree[iterable].kind
            && let Meaning::Builtin(builtin) = self.names.meaning(self.scope, *callee)
        {
            let (inner, skipped) = match builtin.action {
                Action::Construct(Construct::Enumerate) => (1, 1),
                Action::Construct(Construct::Zip) => (arguments.len(), 0),
                _ => return,
            };
            for (index, &argument) in arguments.iter().take(inner).enumerate() {
                self.iteration(targets.get(skipped + index).copied(), argument);
            }
            return;
        }
        self.need(iterable, None, if targets.is_empty() { 1 } else { 2 });
        if let Some(local) = target.and_then(|it| self.names.local(self.scope, it)) {
            self.need(iterable, Some((self.scope, local)), 1);
        }
    }

    fn assignment(&mut self, target: ExprId, value: ExprId) {
        match (&self.tree[target].kind, &self.tree[value].kind) {
            (ExprKind::Tuple(targets), ExprKind::Tuple(values)) => {
                targets
                    .iter()
                    .zip(values)
                    .for_each(|(&target, &value)| self.assignment(target, value));
            }
            (ExprKind::Tuple(targets), ExprKind::Attribute { base, .. }) => {
                self.need(*base, None, targets.len())
            }
            // `r, g, b = image[y, x]` unpacks a row.
            (ExprKind::Tuple(_), ExprKind::Subscript { .. }) => self.need(value, None, 1),
            _ if let Some(local) = self.names.local(self.scope, target) => {
                self.guesses
                    .widths
                    .insert((self.scope, local), self.width(value));
                self.need(value, Some((self.scope, local)), 0);
            }
            _ => {}
        }
    }

    fn expr(&mut self, id: ExprId) {
        let kind = &self.tree[id].kind;
        kind.for_each_child(|child| self.expr(child));
        match kind {
            ExprKind::Attribute { base, .. } => self.need(*base, None, 1),
            ExprKind::Compare { rest, .. } => {
                for (_, collection) in rest
                    .iter()
                    .filter(|it| matches!(it.0.op, CompareOp::In | CompareOp::NotIn))
                {
                    self.need(*collection, None, 1);
                }
            }
            ExprKind::Subscript { base, indices } => match (
                &self.tree[*base].kind,
                indices.first().and_then(|&it| self.literal(it)),
            ) {
                (ExprKind::Attribute { base, name }, Some(axis)) if name.text == "shape" => {
                    self.need(*base, None, axis + 1)
                }
                _ => self.need(*base, None, indices.iter().map(|&it| self.width(it)).sum()),
            },
            ExprKind::Call {
                callee,
                arguments,
                keywords,
            } => self.call(*callee, arguments, keywords),
            _ => {}
        }
    }

    fn call(&mut self, callee: ExprId, arguments: &[ExprId], keywords: &[ast::Keyword]) {
        match (self.names.meaning(self.scope, callee), arguments) {
            (Meaning::Function(function), _) => {
                for (index, &argument) in arguments.iter().enumerate() {
                    self.need(argument, Some((function, Local::new(index))), 0);
                }
                for keyword in keywords {
                    if let Some(&Meaning::Variable(_, local)) = self.names.scopes[function]
                        .bindings
                        .get(keyword.name.text.as_str())
                    {
                        self.need(keyword.value, Some((function, local)), 0);
                    }
                }
            }
            (Meaning::Builtin(builtin), &[array, ref rest @ ..]) => {
                match (builtin.action, rest.first()) {
                    (Action::Device(Device::Atomic(_) | Device::AtomicRow(_)), Some(&index)) => {
                        self.need(array, None, self.width(index))
                    }
                    (
                        Action::Length | Action::Reshape | Action::Device(Device::CompareAndSwap),
                        _,
                    ) => self.need(array, None, 1),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// An expression has `more` dimensions than `user` has, or else at least that many.
    fn need(&mut self, expr: ExprId, user: Option<Variable>, more: usize) {
        match (
            &self.tree[expr].kind,
            self.names.local(self.scope, expr),
            user,
        ) {
            (_, Some(local), Some(user)) => self
                .guesses
                .sources
                .entry(user)
                .or_default()
                .push(((self.scope, local), more)),
            (ExprKind::Name(_), _, None)
                if let Meaning::Variable(owner, local) = self.names.meaning(self.scope, expr) =>
            {
                self.guesses.raise((owner, local), more);
            }
            (ExprKind::Subscript { base, indices }, ..) => {
                let plain = indices
                    .iter()
                    .filter(|&&it| !matches!(self.tree[it].kind, ExprKind::Slice { .. }));
                self.need(
                    *base,
                    user,
                    more + plain.map(|&it| self.width(it)).sum::<usize>(),
                );
            }
            (
                &ExprKind::Conditional {
                    then, otherwise, ..
                },
                ..,
            ) => [then, otherwise]
                .into_iter()
                .for_each(|it| self.need(it, user, more)),
            _ => {}
        }
    }

    /// How many indices an expression stands for.
    fn width(&self, expr: ExprId) -> usize {
        let known = match &self.tree[expr].kind {
            ExprKind::Tuple(items) => Some(items.len()),
            ExprKind::Call {
                callee, arguments, ..
            } => match self.names.meaning(self.scope, *callee) {
                Meaning::Builtin(builtin) if builtin.action == Action::Device(Device::Grid) => {
                    arguments.first().and_then(|&it| self.literal(it))
                }
                _ => None,
            },
            _ => self
                .names
                .local(self.scope, expr)
                .and_then(|local| self.guesses.widths.get(&(self.scope, local)).copied()),
        };
        known.unwrap_or(1)
    }

    fn literal(&self, expr: ExprId) -> Option<usize> {
        match &self.tree[expr].kind {
            ExprKind::Int(value) => value.to_u8().map(usize::from),
            _ => None,
        }
    }
}
