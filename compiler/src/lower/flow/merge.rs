//! Merging: what does a variable hold where paths meet?
//!
//! A junction is a block that is not laid out yet. Each edge to it notes what the live variables
//! hold. When the block is placed, a variable that differs between the edges becomes one of its
//! parameters, with the widest of its types, and each edge converts its own value to that type.

use std::rc::Rc;

use tgc_assembler::Element;
use tgc_diagnostics::{Diagnostic, Span};

use crate::ir::{BlockId, Edge, Terminator, Values};
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::{Lowerer, Operand};
use crate::names::Local;
use crate::types::{Rules, SourceType, Value};

/// How many edges one relay gathers, and how many arguments all edges may carry without any.
const EDGES_OF_A_RELAY: usize = 8;
const MOST_ARGUMENTS: usize = 4096;

pub(in crate::lower) struct Junction {
    block: BlockId,
    span: Span,
    variables: Rc<[Local]>,
    arrivals: Vec<Arrival>,
}

#[derive(Clone)]
struct Arrival {
    from: BlockId,
    /// Which of that block's edges this is.
    edge: usize,
    /// One for each of the junction's variables, then any result that the edge brings.
    values: Vec<Operand>,
}

impl Junction {
    pub(in crate::lower) fn new(block: BlockId, span: Span) -> Self {
        Self {
            block,
            span,
            variables: Rc::new([]),
            arrivals: Vec::new(),
        }
    }

    pub(super) fn merging(self, variables: &Rc<[Local]>) -> Self {
        Self {
            variables: variables.clone(),
            ..self
        }
    }

    pub(in crate::lower) fn span(&self) -> Span {
        self.span
    }

    pub(in crate::lower) fn is_unused(&self) -> bool {
        self.arrivals.is_empty()
    }

    fn incoming(&self, column: usize) -> Vec<&Operand> {
        self.arrivals.iter().map(|it| &it.values[column]).collect()
    }

    fn last_assignment(&self, column: usize) -> Span {
        let spans = self.arrivals.iter().map(|it| it.values[column].span);
        spans.max().unwrap_or_default()
    }

    /// Moves the arrivals out, for a junction that is a field of the lowerer.
    pub(in crate::lower) fn take(&mut self) -> Self {
        Self {
            arrivals: std::mem::take(&mut self.arrivals),
            variables: self.variables.clone(),
            ..*self
        }
    }
}

/// What is being merged, for messages.
#[derive(Clone, Copy)]
pub(in crate::lower) enum Merged {
    Variable(Local),
    Expression,
    Returned,
}

impl Lowerer<'_> {
    pub(in crate::lower) fn junction(&mut self, label: &str, span: Span) -> Junction {
        Junction::new(self.labelled_block(label, span), span)
    }

    pub(in crate::lower) fn labelled_block(&mut self, label: &str, span: Span) -> BlockId {
        if self.in_library() {
            return self.code.new_block(label.to_owned());
        }
        let line = self.context.names.files.sources.start(span).line;
        self.code.new_block(format!("{label}_{line}"))
    }

    /// The current block's edge number `edge`. Its arguments are filled in by `place`.
    pub(super) fn edge_to(
        &self,
        junction: &mut Junction,
        edge: usize,
        result: Option<Operand>,
    ) -> Edge {
        if let Some(from) = self.code.current {
            // Noting a value costs far less than making one.
            self.spend(junction.variables.len() / 4);
            let variables = junction
                .variables
                .iter()
                .map(|&local| self.variables.get(local));
            junction.arrivals.push(Arrival {
                from,
                edge,
                values: variables.chain(result).collect(),
            });
        }
        Edge {
            target: junction.block,
            arguments: Values::new(),
        }
    }

    pub(in crate::lower) fn jump(&mut self, junction: &mut Junction, result: Option<Operand>) {
        let span = result.as_ref().map(|result| result.span);
        let edge = self.edge_to(junction, 0, result);
        self.code.terminate(Terminator::Jump(edge), span);
    }

    /// Branches on a `bool`. A constant one leaves the other way out, so that code is not compiled.
    pub(in crate::lower) fn branch(
        &mut self,
        condition: &Value,
        yes: &mut Junction,
        no: &mut Junction,
        span: Span,
    ) {
        if let Value::Constant(constant) = condition {
            return self.jump(if constant.is_true() { yes } else { no }, None);
        }
        let condition = self.convert(condition, Element::Bool, span);
        let (then, otherwise) = (self.edge_to(yes, 0, None), self.edge_to(no, 1, None));
        self.code.terminate(
            Terminator::Branch {
                condition,
                then,
                otherwise,
            },
            Some(span),
        );
    }

    /// Goes on at a junction whose edges have all arrived.
    pub(in crate::lower) fn place(&mut self, junction: &Junction) {
        let (edges, variables) = (junction.arrivals.len(), junction.variables.len());
        if edges > EDGES_OF_A_RELAY && edges * variables > MOST_ARGUMENTS {
            let relayed = self.relay(junction);
            return self.place(&relayed);
        }
        match junction.arrivals[..] {
            [] => return,
            // The block that has just ended can simply go on.
            [Arrival { from, .. }]
                if self.code.function.layout.last() == Some(&from)
                    && matches!(
                        self.code.function.blocks[from].terminator,
                        Terminator::Jump(_)
                    ) =>
            {
                self.code.current = Some(from);
            }
            _ => self.code.start(junction.block),
        }
        for (column, &local) in junction.variables.iter().enumerate() {
            let merged = self.merge(junction, column, Merged::Variable(local));
            self.set_variable(local, merged.at(junction.last_assignment(column)), false);
        }
    }

    /// Merges a few edges at a time on the way to a junction. If each of a thousand `elif`s assigns
    /// its own variable, every edge would otherwise carry all of them.
    fn relay(&mut self, junction: &Junction) -> Junction {
        // A value is converted once, straight to the type that it has in the end.
        let types: Vec<SourceType> = (junction.variables.iter().enumerate())
            .map(|(column, &local)| {
                self.common_type(
                    &junction.incoming(column),
                    Merged::Variable(local),
                    junction.span,
                )
            })
            .collect();
        let mut relayed = Junction::new(junction.block, junction.span).merging(&junction.variables);
        for arrivals in junction.arrivals.chunks(EDGES_OF_A_RELAY) {
            let mut relay = self.junction("merge", junction.span);
            relay.arrivals = arrivals.to_vec();
            for arrival in arrivals {
                let terminator = &mut self.code.function.blocks[arrival.from].terminator;
                edge_of(terminator, arrival.edge).target = relay.block;
            }
            self.code.start(relay.block);
            let values = types.iter().enumerate().map(|(column, common)| {
                let merged = agreed(&relay.incoming(column))
                    .unwrap_or_else(|| self.parameters(&relay, column, common));
                merged.at(relay.last_assignment(column))
            });
            relayed.arrivals.push(Arrival {
                values: values.collect(),
                from: relay.block,
                edge: 0,
            });
            self.code.terminate(
                Terminator::Jump(Edge::new(junction.block, Values::new())),
                None,
            );
        }
        relayed
    }

    /// The same where each edge brings a result.
    pub(in crate::lower) fn place_with_result(
        &mut self,
        junction: &Junction,
        what: Merged,
    ) -> Value {
        self.place(junction);
        self.merge(junction, junction.variables.len(), what)
    }

    fn merge(&mut self, junction: &Junction, column: usize, what: Merged) -> Value {
        let incoming = junction.incoming(column);
        agreed(&incoming).unwrap_or_else(|| {
            let source_type = self.common_type(&incoming, what, junction.span);
            self.parameters(junction, column, &source_type)
        })
    }

    /// Makes one column of the arrivals into parameters of the block.
    fn parameters(
        &mut self,
        junction: &Junction,
        column: usize,
        source_type: &SourceType,
    ) -> Value {
        let here = self.code.current;
        for (arrival, operand) in junction.arrivals.iter().zip(junction.incoming(column)) {
            self.spend(operand.value.size());
            self.code.current = Some(arrival.from);
            let mut parts = Values::new();
            let span = if operand.value == Value::Absent {
                junction.span
            } else {
                operand.span
            };
            self.push_parts(&operand.value, source_type, span, &mut parts);
            edge_of(
                &mut self.code.function.blocks[arrival.from].terminator,
                arrival.edge,
            )
            .arguments
            .extend(parts);
        }
        self.code.current = here;
        source_type.assemble(&mut |part| self.code.new_parameter(junction.block, part))
    }

    fn common_type(&mut self, incoming: &[&Operand], what: Merged, meeting: Span) -> SourceType {
        if incoming.iter().all(|it| it.value.scalar_type().is_some()) {
            return SourceType::Scalar(self.rules.common(incoming.iter().map(|it| &it.value)));
        }
        let mut common = SourceType::Never;
        for operand in incoming {
            let source_type = operand.value.source_type();
            let Some(wider) = common.join(&source_type, self.rules) else {
                let other = incoming.iter().find(|it| {
                    it.value
                        .source_type()
                        .join(&source_type, self.rules)
                        .is_none()
                });
                let error = self.clash(what, other.unwrap_or(&incoming[0]), operand, meeting);
                if let Merged::Variable(local) = what {
                    self.variables.clashes.insert(local, self.errors.len());
                }
                self.report(error);
                return SourceType::Poison;
            };
            common = wider;
        }
        common
    }

    /// The error for two values that no one type can hold.
    pub(super) fn clash(
        &self,
        what: Merged,
        first: &Operand,
        second: &Operand,
        meeting: Span,
    ) -> Diagnostic {
        let (mut first, mut second, mut item) = (first.clone(), second.clone(), String::new());
        while let Some((index, a, b)) = clashing_item(&first.value, &second.value) {
            item = format!("item {index} of {item}");
            (first.value, second.value) = (a, b);
        }
        let (subject, help) = match what {
            Merged::Variable(local) => (
                format!("{item}`{}` is", self.variable_name(local)),
                "give it the same type on every path, or use two variables",
            ),
            Merged::Expression => (
                format!("{item}this expression is"),
                "give its values the same type",
            ),
            Merged::Returned => (
                match item.as_str() {
                    "" => format!("`{}` returns", self.code.function.name),
                    _ => format!("{item}the result of `{}` is", self.code.function.name),
                },
                "return the same type on every path",
            ),
        };
        let (one, other) = (
            first.value.source_type().describe(),
            second.value.source_type().describe(),
        );
        let error = if matches!(
            (&first.value, &second.value),
            (Value::Text(..), Value::Text(..))
        ) {
            unsupported(
                second.span,
                format!("{subject} a different string on different paths"),
            )
            .help(
                "print each string on its own path, or write `\"one\" if condition else \"other\"`",
            )
        } else if [&first, &second]
            .iter()
            .all(|it| it.value.source_type().is_callable())
        {
            unsupported(
                second.span,
                format!("{subject} a different function on different paths"),
            )
            .help("call each function on its own path")
        } else {
            mismatch(
                second.span,
                format!("{subject} {one} on one path and {other} on another"),
            )
            .help(help)
        };
        let meeting = matches!(what, Merged::Variable(_)).then_some(meeting);
        error
            .caption(format!("{other} here"))
            .label(
                Some(first.span).filter(|&it| it != second.span),
                format!("{one} here"),
            )
            .label(meeting, "the paths part here")
    }
}

/// The value that every edge brings, if they agree.
fn agreed(incoming: &[&Operand]) -> Option<Value> {
    let first = incoming.first().map_or(&Value::Never, |it| &it.value);
    incoming
        .iter()
        .all(|it| it.value == *first)
        .then(|| first.clone())
}

/// Of two tuples of one length, the first items that no one type can hold.
fn clashing_item(a: &Value, b: &Value) -> Option<(usize, Value, Value)> {
    match (a, b) {
        (Value::Maybe(_, a), b) => clashing_item(a, b),
        (a, Value::Maybe(_, b)) => clashing_item(a, b),
        (Value::Sequence(brackets, a), Value::Sequence(same, b))
            if brackets == same && a.len() == b.len() =>
        {
            let clashes = |(a, b): (&Value, &Value)| {
                a.source_type().join(&b.source_type(), Rules::TK).is_none()
            };
            let index = a.iter().zip(b.iter()).position(clashes)?;
            Some((index, a[index].clone(), b[index].clone()))
        }
        _ => None,
    }
}

/// A branch's edges are `then` and `otherwise`; a switch's are its cases and then its default.
fn edge_of(terminator: &mut Terminator, index: usize) -> &mut Edge {
    match terminator {
        Terminator::Jump(edge) => edge,
        Terminator::Branch {
            then, otherwise, ..
        } => {
            if index == 0 {
                then
            } else {
                otherwise
            }
        }
        Terminator::Switch { cases, default, .. } => {
            cases.get_mut(index).map_or(default, |case| &mut case.1)
        }
        Terminator::Return(_) | Terminator::Exit => unreachable!("an arrival comes along an edge"),
    }
}
