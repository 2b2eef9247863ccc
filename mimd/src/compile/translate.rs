//! Which tree is each IR instruction?
//!
//! Each value becomes a list of words, each a constant or a variable: one for a scalar, and for an
//! array its address and then its sizes. Each instruction assigns a new variable, and `fold.rs`
//! joins them up afterwards.

use rustc_hash::FxHashMap;
use tgc_assembler::{Element, Intrinsic, Number, Opcode, Space, Type};
use tgc_compiler::ir::{self, ArrayId, BlockId, FunctionId, Operation, Terminator, ValueId};
use tgc_diagnostics::Span;

use super::arithmetic::{self, add, multiply};
use super::trees::{Action, Block, Edge, End, Function, Statement, Tree, Variable};
use super::unit::Unit;
use crate::instructions::Op;

const MOST_ARRAY_WORDS: u32 = 1 << 20;

pub(super) fn translate(unit: &mut Unit<'_>, id: FunctionId) -> Function {
    let source = &unit.module.functions[id];
    let label = unit.function_label(id);
    let mut translator = Translator {
        unit,
        source,
        positions: source.layout.iter().copied().zip(0..).collect(),
        words: FxHashMap::default(),
        checked: FxHashMap::default(),
        converted: FxHashMap::default(),
        names: Vec::new(),
        statements: Vec::new(),
        array_words: 0,
        span: source.span,
    };
    // A jump forwards needs the parameters of a block that has not been reached.
    let blocks = || source.blocks_in_order();
    let parameters: Vec<_> = blocks().map(|block| translator.parameters(block)).collect();
    for (&value, name) in source.parameters().iter().zip(&source.parameter_names) {
        translator.name(value, name);
    }
    let blocks = blocks()
        .zip(parameters)
        .map(|(block, parameters)| translator.block(block, parameters, &label))
        .collect();
    Function {
        label,
        span: source.span,
        blocks,
        names: translator.names,
        array_words: translator.array_words,
    }
}

pub(super) struct Translator<'a, 'unit> {
    pub unit: &'a mut Unit<'unit>,
    pub source: &'unit ir::Function,
    /// Of the instruction in hand.
    pub span: Option<Span>,
    positions: FxHashMap<BlockId, usize>,
    words: FxHashMap<ValueId, Vec<Tree>>,
    /// `BOUND` leaves its index on the stack, for the access that follows it in the block.
    checked: FxHashMap<ValueId, Tree>,
    /// What each conversion gave, so that a store need not cut its value again.
    converted: FxHashMap<ValueId, Element>,
    names: Vec<Option<String>>,
    statements: Vec<Statement>,
    array_words: u32,
}

impl Translator<'_, '_> {
    fn variable(&mut self) -> Variable {
        self.names.push(None);
        self.names.len() - 1
    }

    fn parameters(&mut self, block: &ir::Block) -> Vec<Variable> {
        let mut all = Vec::new();
        for &value in &block.parameters {
            let variables: Vec<_> = self.source.values[value]
                .parts()
                .map(|_| self.variable())
                .collect();
            self.words.insert(
                value,
                variables.iter().copied().map(Tree::Variable).collect(),
            );
            all.extend(variables);
        }
        all
    }

    fn name(&mut self, value: ValueId, name: &str) {
        if let Some([Tree::Variable(variable), ..]) = self.words.get(&value).map(Vec::as_slice) {
            self.names[*variable].get_or_insert_with(|| name.to_owned());
        }
    }

    pub fn words_of(&self, values: &[ValueId]) -> Vec<Tree> {
        values
            .iter()
            .flat_map(|value| &self.words[value])
            .cloned()
            .collect()
    }

    fn word(&self, value: ValueId) -> Tree {
        self.words[&value][0].clone()
    }

    /// Computes a tree here, unless it is a single word already, and gives what stands for it.
    pub fn assign(&mut self, tree: Tree) -> Tree {
        if tree.operands().is_empty() && tree.is_pure() {
            return tree;
        }
        let target = self.variable();
        self.append(Some(target), tree);
        Tree::Variable(target)
    }

    /// Runs a tree that gives no value.
    pub fn perform(&mut self, tree: Tree) {
        self.append(None, tree);
    }

    fn append(&mut self, target: Option<Variable>, tree: Tree) {
        let span = self.span;
        self.statements.push(Statement { target, tree, span });
    }

    pub fn ordered(&self, op: Op, operands: Vec<Tree>) -> Tree {
        Tree::Ordered(Action::Plain(op), operands, self.span)
    }

    /// Gives no words, so the results are zeros and translation goes on.
    pub fn refuse(&mut self, message: &str, help: &str) -> Vec<Tree> {
        self.unit.refuse(self.span, message, help);
        Vec::new()
    }

    fn block(&mut self, block: &ir::Block, parameters: Vec<Variable>, function: &str) -> Block {
        self.checked.clear();
        for instruction in &block.instructions {
            self.span = instruction.span.or(self.span);
            let mut trees = self.instruction(instruction).into_iter();
            for &result in &instruction.results {
                let of = self.source.values[result];
                if let Some(span) = instruction.span {
                    self.unit.note_type(of.element(), span);
                }
                let words = of
                    .parts()
                    .map(|_| self.assign(trees.next().unwrap_or(Tree::Integer(0))))
                    .collect();
                self.words.insert(result, words);
            }
        }
        self.span = block.terminator_span.or(self.span);
        let (branches, end) = self.terminator(&block.terminator);
        Block {
            label: self.unit.label(&format!(
                "{}.{}",
                function.trim_start_matches("def."),
                block.label
            )),
            parameters,
            statements: std::mem::take(&mut self.statements),
            branches,
            end,
            end_span: block.terminator_span,
        }
    }

    fn terminator(&mut self, terminator: &Terminator) -> (Vec<(Tree, Edge)>, End) {
        match terminator {
            Terminator::Jump(edge) if let Some(values) = self.returned_by(edge) => {
                (Vec::new(), End::Return(self.hand_back(&values)))
            }
            Terminator::Jump(edge) => (Vec::new(), End::Jump(self.edge(edge))),
            Terminator::Branch {
                condition,
                then,
                otherwise,
            } => (
                vec![(self.word(*condition), self.edge(then))],
                End::Jump(self.edge(otherwise)),
            ),
            Terminator::Switch {
                value,
                cases,
                default,
            } => {
                // A word never equals a case that needs more bits.
                let branches = cases.iter().filter_map(|(case, edge)| {
                    let case = Tree::Integer(i32::try_from(*case).ok()?);
                    Some((arithmetic::equal(self.word(*value), case), self.edge(edge)))
                });
                (branches.collect(), End::Jump(self.edge(default)))
            }
            Terminator::Return(values) => (Vec::new(), End::Return(self.hand_back(values))),
            _ => {
                self.refuse("a PE cannot leave a function in this way", "use `return`");
                (Vec::new(), End::Return(Tree::Integer(0)))
            }
        }
    }

    /// The results, if the edge leads straight to a `return`. The IR gathers them all in one block.
    fn returned_by(&self, edge: &ir::Edge) -> Option<Vec<ValueId>> {
        let target = &self.source.blocks[edge.target];
        let Terminator::Return(values) = &target.terminator else {
            return None;
        };
        let passed = |value: &ValueId| {
            let index = target.parameters.iter().position(|it| it == value);
            index.map_or(*value, |index| edge.arguments[index])
        };
        let is_empty = target
            .instructions
            .iter()
            .all(|it| matches!(it.operation, Operation::Bind(_)));
        is_empty.then(|| values.iter().map(passed).collect())
    }

    fn edge(&self, edge: &ir::Edge) -> Edge {
        let parameters = self.words_of(&self.source.blocks[edge.target].parameters);
        let pairs = parameters.into_iter().zip(self.words_of(&edge.arguments));
        let moves = pairs.filter_map(|pair| match pair {
            (Tree::Variable(parameter), argument) => Some((parameter, argument)),
            _ => None,
        });
        Edge {
            target: self.positions[&edge.target],
            moves: moves.collect(),
        }
    }

    /// Gives the words of its results.
    fn instruction(&mut self, instruction: &ir::Instruction) -> Vec<Tree> {
        let operands = instruction.operands.as_slice();
        let source = self.source;
        let element = |value: ValueId| source.values[value].element();
        match &instruction.operation {
            Operation::Constant(number) => self.constant(*number),
            Operation::Undefined | Operation::Assigned(_) => Vec::new(),
            Operation::Bind(variable) => {
                operands.iter().for_each(|&it| self.name(it, &source.variables[*variable]));
                Vec::new()
            }
            Operation::Reinterpret if !matches!(source.values[operands[0]], Type::Scalar(Element::Int32 | Element::Float32)) => {
                self.refuse("a PE can `view` only an `int32` or a `float32` as another type", "convert the values instead")
            }
            Operation::Compute(Opcode::Set) | Operation::Reinterpret => self.words_of(operands),
            Operation::Compute(opcode) => {
                let inputs = element(operands[operands.len() - 1]);
                match arithmetic::compute(*opcode, inputs, self.words_of(operands), self.span) {
                    Some(tree) => vec![tree],
                    None => self.refuse("a PE has no instruction for this", "compute it in a native function"),
                }
            }
            Operation::Convert(Element::Uint32) => self.refuse_uint32(),
            Operation::Convert(to) => {
                self.converted.insert(instruction.results[0], *to);
                vec![arithmetic::convert(self.word(operands[0]), element(operands[0]), *to)]
            }
            Operation::Declare(array) => self.declare(*array),
            Operation::Dimension(axis) => vec![self.words[&operands[0]][1 + usize::from(*axis)].clone()],
            Operation::Bound(_) => {
                self.check_bounds(operands[0], &operands[1..]);
                Vec::new()
            }
            Operation::Inside(view) => {
                for (index, size) in view.checks(operands) {
                    self.assign(self.ordered(Op::Bound, self.words_of(&[index, size])));
                }
                Vec::new()
            }
            Operation::Intrinsic(Intrinsic::WrapIndex, _) => {
                vec![arithmetic::wrap_index(self.word(operands[0]), self.word(operands[1]))]
            }
            Operation::Load => {
                let address = self.address(operands[0], &operands[1..]);
                vec![self.ordered(Op::Ld, vec![address])]
            }
            Operation::Store => {
                let (array, value) = (operands[0], operands[operands.len() - 1]);
                let address = self.address(array, &operands[1..operands.len() - 1]);
                let from = self.converted.get(&value).copied().unwrap_or(element(value));
                let value = arithmetic::convert(self.word(value), from, element(array));
                self.perform(self.ordered(Op::St, vec![value, address]));
                Vec::new()
            }
            Operation::Row => {
                let address = self.address(operands[0], &operands[1..]);
                [&[address], &self.words[&operands[0]][operands.len()..]].concat()
            }
            Operation::Slice => {
                let address = self.address(operands[0], &operands[1..2]);
                [&[address, self.word(operands[2])], &self.words[&operands[0]][2..]].concat()
            }
            Operation::Reshape => [vec![self.word(operands[0])], self.words_of(&operands[1..])].concat(),
            Operation::Barrier(_) if operands.is_empty() => {
                self.perform(self.ordered(Op::Bar, Vec::new()));
                Vec::new()
            }
            // With no atomics, a fence has nothing to order.
            fence if fence.is_fence() => Vec::new(),
            Operation::Call(callee) => self.call(*callee, operands),
            Operation::Print(format) => self.print(format, operands),
            Operation::Assert(format) => self.assert(self.word(operands[0]), format, &operands[1..]),
            Operation::Position(_) => self.refuse(
                "a PE is in no block or grid",
                "use `main`'s parameter for its number, and `pe_count()` from `mimd` for how many there are",
            ),
            Operation::Barrier(_) => self.refuse("PEs cannot vote at a barrier", "use `syncthreads()`, and `remote` from `mimd`"),
            Operation::Atomic(_) => self.refuse("a PE has no atomic operations", "only its owner writes to a PE's memory, so assign as usual"),
            Operation::Intrinsic(Intrinsic::ToHalf | Intrinsic::FromHalf, _) => self.refuse("a PE has no `float16`", "use `float32`"),
            Operation::Intrinsic(intrinsic, _) if intrinsic.warp_operation().is_some() => self.refuse("a PE is in no warp", "use `syncthreads()`, and `remote` from `mimd`"),
            Operation::Intrinsic(Intrinsic::ConstantMemory, _) => self.refuse("PEs have no constant memory", "fill a `local.array`, or use a tuple"),
            Operation::Intrinsic(..) => self.refuse(
                &format!("a PE has no instruction for `{}`", instruction.operation.name()),
                "compute it in a native function",
            ),
            _ => self.refuse("a PE cannot do this", "do it in a kernel"),
        }
    }

    fn constant(&mut self, number: Number) -> Vec<Tree> {
        if number.element().is_float() {
            return vec![Tree::Float(number.as_f64() as f32)];
        }
        match i32::try_from(number.as_i64()) {
            Ok(word) => vec![Tree::Integer(word)],
            // These are masks of the sign bit, which the compiler writes for `uint64` arithmetic.
            Err(_) if matches!(number.as_i64(), i64::MIN | i64::MAX) => self.refuse(
                "this needs all 64 bits, as dividing or comparing `uint64`s does, but a PE's word has 32",
                "keep to `int32`, which wraps round",
            ),
            Err(_) => self.refuse(
                &format!("{} does not fit in a PE's 32-bit word", number.as_i64()),
                "keep to `int32`, which wraps round",
            ),
        }
    }

    fn refuse_uint32(&mut self) -> Vec<Tree> {
        self.refuse(
            "a PE has no `uint32`, which is read as an `int64`",
            "use `int32`",
        )
    }

    fn declare(&mut self, array: ArrayId) -> Vec<Tree> {
        let array = &self.unit.module.arrays[array];
        if array.space != Space::Local {
            return self.refuse(
                "PEs have no shared arrays",
                "give each a `local.array`, which the others can read with `remote` from `mimd`",
            );
        }
        if array.element == Element::Uint32 {
            return self.refuse_uint32();
        }
        let size = array
            .shape
            .iter()
            .fold(1u32, |size, &it| size.saturating_mul(it));
        if size > MOST_ARRAY_WORDS - self.array_words {
            let message =
                format!("a function on a PE can have at most {MOST_ARRAY_WORDS} words of arrays");
            return self.refuse(&message, "make the array smaller");
        }
        let address = Tree::Address(self.array_words);
        self.array_words += size;
        let sizes = array.shape.iter().map(|&size| Tree::Integer(size as i32));
        std::iter::once(address).chain(sizes).collect()
    }

    pub fn check_bounds(&mut self, array: ValueId, indices: &[ValueId]) {
        for (axis, &index) in indices.iter().enumerate() {
            let operands = vec![self.word(index), self.words[&array][1 + axis].clone()];
            if !matches!(operands[..], [Tree::Integer(index), Tree::Integer(size)] if (0..size).contains(&index))
            {
                let checked = self.assign(self.ordered(Op::Bound, operands));
                self.checked.insert(index, checked);
            }
        }
    }

    /// By Horner's rule. Indices that are left out are zero.
    pub fn address(&mut self, array: ValueId, indices: &[ValueId]) -> Tree {
        let words = self.words[&array].clone();
        let mut offset = Tree::Integer(0);
        for (axis, size) in words[1..].iter().enumerate() {
            if offset != Tree::Integer(0) {
                offset = multiply(offset, size.clone());
            }
            if let Some(&index) = indices.get(axis) {
                let index = self
                    .checked
                    .remove(&index)
                    .unwrap_or_else(|| self.word(index));
                offset = add(offset, index);
            }
        }
        add(words[0].clone(), offset)
    }

    pub fn type_of(&self, value: ValueId) -> Type {
        self.source.values[value]
    }
}
