//! The machine instructions that end a block: branches, jump tables and returns.

use tgc_assembler::{Element, FunctionKind, Number, Opcode};

use super::Selector;
use crate::codegen::machine::{Block, Edge, Value};
use crate::ir::{self, Operation, Terminator, ValueId};

/// With fewer cases than this, testing one after another is as quick as a table or a search.
const FEW_CASES: usize = 4;
/// A table may have this many entries for each case.
const TABLE_SPARSENESS: usize = 3;

impl Selector<'_> {
    pub(super) fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => {
                let next = &self.function.blocks[edge.target].terminator;
                if matches!(next, Terminator::Return(results) if !results.is_empty()) {
                    self.mark_line();
                }
                let edge = self.edge_with_constants_set(edge);
                self.output.blocks[self.current].edges.push(edge);
            }
            Terminator::Branch {
                condition,
                then,
                otherwise,
            } => {
                // Setting them early would cost an instruction in every round.
                let edges = [then, otherwise].map(|edge| match self.leaves_loop(edge) {
                    true => self.edge(edge),
                    false => self.edge_with_constants_set(edge),
                });
                let (opcode, element, inputs) = self.test(*condition);
                self.branch(opcode, element, inputs, edges);
            }
            Terminator::Switch {
                value,
                cases,
                default,
            } => self.switch(*value, cases, default),
            Terminator::Return(values) if self.function.kind == FunctionKind::Function => {
                self.perform(Opcode::Return, [], self.all_parts(values));
            }
            Terminator::Return(_) => self.perform(Opcode::Halt, [], []),
            Terminator::Exit => self.perform(Opcode::Exit, [], []),
        }
    }

    fn edge(&self, edge: &ir::Edge) -> Edge {
        Edge {
            target: edge.target,
            arguments: self.all_parts(&edge.arguments),
        }
    }

    /// Puts constant arguments in registers before the block ends. Each then shares the register
    /// of its parameter, so that `x = 0` and `if c: x = 1` need no `else` to set the 0 in.
    fn edge_with_constants_set(&mut self, edge: &ir::Edge) -> Edge {
        let own_span = self.span;
        let mut arguments = Vec::new();
        for &argument in &edge.arguments {
            self.span = self.definitions[argument]
                .and_then(|(_, constant)| constant.span)
                .or(own_span);
            for part in self.parts[argument].clone() {
                arguments.push(match part {
                    Value::Number(number) => self.set(number),
                    Value::Virtual(_) => part,
                });
            }
        }
        self.span = own_span;
        Edge {
            target: edge.target,
            arguments,
        }
    }

    fn leaves_loop(&self, edge: &ir::Edge) -> bool {
        let mut loops = self.loops.around(self.current);
        loops
            .next()
            .is_some_and(|inner| !self.cfg.is_back_edge(inner.latch, edge.target))
    }

    /// The branch that is taken if a condition is true. It makes a comparison from its own block
    /// itself, and that comparison is pruned later if nothing else reads it.
    fn test(&self, condition: ValueId) -> (Opcode, Element, [Value; 2]) {
        let nearby = self.definitions[condition].filter(|&(block, _)| block == self.current);
        let tested = match nearby.map(|(_, it)| (&it.operation, &it.operands[..])) {
            Some((Operation::Compute(opcode), &[a, b]))
                if let Some(branch) = opcode.as_branch() =>
            {
                return (branch, self.element(a), [self.scalar(a), self.scalar(b)]);
            }
            Some((Operation::Convert(Element::Bool), &[number])) => number,
            _ => condition,
        };
        let element = self.element(tested);
        let inputs = [self.scalar(tested), Value::zero(element)];
        (Opcode::BranchNotEqual, element, inputs)
    }

    fn branch(
        &mut self,
        opcode: Opcode,
        element: Element,
        inputs: impl IntoIterator<Item = Value>,
        edges: impl Into<Vec<Edge>>,
    ) {
        self.add(opcode, element, [], inputs);
        self.output.blocks[self.current].edges = edges.into();
    }

    fn switch(&mut self, value: ValueId, cases: &[(i64, ir::Edge)], default: &ir::Edge) {
        let element = self.element(value);
        let mut cases: Vec<_> = cases
            .iter()
            .filter(|(case, _)| element == Element::Int64 || i32::try_from(*case).is_ok())
            .map(|(case, edge)| (*case, self.edge(edge)))
            .collect();
        cases.sort_by_key(|&(case, _)| case);
        self.search(self.scalar(value), element, &cases, &self.edge(default));
    }

    /// Halves the sorted cases until they are few or dense.
    fn search(&mut self, value: Value, element: Element, cases: &[(i64, Edge)], default: &Edge) {
        let against = |case| [value, Value::Number(Number::Int64(case).cast(element))];
        match cases {
            [] => self.output.blocks[self.current].edges.push(default.clone()),
            [(case, edge), rest @ ..] if cases.len() < FEW_CASES => {
                let next = self.new_test_block();
                self.branch(
                    Opcode::BranchEqual,
                    element,
                    against(*case),
                    [edge.clone(), next.clone()],
                );
                self.start_block(next.target);
                self.search(value, element, rest, default);
            }
            _ if is_dense(cases) => self.table(value, element, cases, default),
            _ => {
                let (low, high) = cases.split_at(cases.len() / 2);
                let edges = [self.new_test_block(), self.new_test_block()];
                self.branch(
                    Opcode::BranchLess,
                    element,
                    against(high[0].0),
                    edges.clone(),
                );
                for (half, edge) in [low, high].into_iter().zip(edges) {
                    self.start_block(edge.target);
                    self.search(value, element, half, default);
                }
            }
        }
    }

    fn new_test_block(&mut self) -> Edge {
        let label = match self.line(self.span) {
            Some((_, line)) => format!("match_{line}"),
            None => "match".to_owned(),
        };
        let target = self.output.blocks.push(Block {
            label,
            span: self.span,
            ..Block::default()
        });
        Edge {
            target,
            arguments: Vec::new(),
        }
    }

    fn table(&mut self, mut index: Value, element: Element, cases: &[(i64, Edge)], default: &Edge) {
        let first = cases[0].0;
        let mut edges = Vec::new();
        for (case, edge) in cases {
            edges.resize(case.abs_diff(first) as usize, default.clone());
            edges.push(edge.clone());
        }
        let number = |number| Value::Number(Number::Int64(number).cast(element));
        if first != 0 {
            index = self.compute(Opcode::SubtractWrapping, element, [index, number(first)]);
        }
        if element == Element::Int64 {
            // An index far outside the table must not wrap into it when it is cut to 32 bits.
            index = self.compute(
                Opcode::Minimum,
                element,
                [index, number(edges.len() as i64)],
            );
            index = self.compute(Opcode::Maximum, element, [index, number(-1)]);
            index = self.compute(Opcode::FromInt64, Element::Int32, [index]);
        }
        edges.push(default.clone());
        self.branch(Opcode::Switch, Element::Int32, [index], edges);
    }
}

fn is_dense(cases: &[(i64, Edge)]) -> bool {
    cases[cases.len() - 1].0.abs_diff(cases[0].0) < (cases.len() * TABLE_SPARSENESS) as u64
}
