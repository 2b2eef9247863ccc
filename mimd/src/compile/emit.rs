//! What text does a function become?
//!
//! A tree is written operands first. An edge pushes all its arguments and then pops them, so the
//! stack makes the copies simultaneous. A jump back to a short loop header is replaced by a copy of
//! the header, so that each round ends in one conditional jump.

use std::collections::BTreeSet;
use std::fmt::Display;

use rustc_hash::FxHashSet;
use tgc_diagnostics::{FileId, Sources, Span};

use super::trees::{Action, Block, Edge, End, Function, Tree, Variable};
use super::unit::quote;
use crate::instructions::Op;

/// The most instructions in a loop header that is repeated.
const LONGEST_HEADER: usize = 24;
const LONGEST_COMMENT: usize = 80;

/// What each PE starts with.
pub(super) fn start(main: &str, span: Option<Span>, sources: &Sources) -> String {
    let mut text = Text::new(sources);
    text.locate(span);
    text.lines.push("main:".to_owned());
    text.plain(Op::Pe);
    text.with(Op::Call, main);
    text.with(Op::Sys, "exit");
    text.finish()
}

pub(super) fn emit(function: &Function, slots: &[Option<u32>], sources: &Sources) -> String {
    let arguments = function.blocks[0].parameters.len() as u32;
    let used = slots.iter().flatten().max().map_or(0, |last| last + 1);
    let mut emitter = Emitter {
        text: Text::new(sources),
        function,
        slots,
        arguments,
        locals: used.saturating_sub(arguments),
        labels: 0,
    };
    let text = &mut emitter.text;
    text.lines.push(format!("\n{}:", function.label));
    text.locate(function.span);
    text.with(Op::Enter, emitter.locals + function.array_words);
    let edges = function.blocks.iter().flat_map(Block::edges);
    let entered: BTreeSet<usize> = edges.map(|edge| edge.target).chain([0]).collect();
    for index in entered {
        let block = &function.blocks[index];
        let position = BlockPosition {
            index,
            next: Some(index + 1),
            is_copy: false,
        };
        emitter.text.label(&block.label);
        emitter.block(block, position);
    }
    emitter.text.finish()
}

struct Text<'a> {
    sources: &'a Sources,
    lines: Vec<String>,
    /// Where each label of a jump is in `lines`.
    labels: Vec<(usize, String)>,
    jumped_to: FxHashSet<String>,
    location: Option<(FileId, u32)>,
}

impl<'a> Text<'a> {
    fn new(sources: &'a Sources) -> Self {
        Self {
            sources,
            lines: Vec::new(),
            labels: Vec::new(),
            jumped_to: FxHashSet::default(),
            location: None,
        }
    }

    fn plain(&mut self, op: Op) {
        self.lines.push(format!("    {}", op.mnemonic()));
    }

    fn with(&mut self, op: Op, operand: impl Display) {
        self.lines.push(format!("    {} {operand}", op.mnemonic()));
    }

    fn comment(&mut self, comment: &str) {
        let comment: String = comment
            .trim()
            .chars()
            .filter(|it| !it.is_control())
            .take(LONGEST_COMMENT)
            .collect();
        if let Some(line) = self.lines.last_mut() {
            *line = format!("{line:<23} ; {comment}");
        }
    }

    fn jump(&mut self, op: Op, label: &str) {
        self.with(op, label);
        self.jumped_to.insert(label.to_owned());
    }

    fn label(&mut self, label: &str) {
        self.labels.push((self.lines.len(), label.to_owned()));
        self.lines.push(format!("{label}:"));
    }

    /// Says which source line the next instructions come from, if that has changed.
    fn locate(&mut self, span: Option<Span>) {
        let Some((span, file)) = span.and_then(|span| Some((span, self.sources.get(span.file)?)))
        else {
            return;
        };
        let line = self.sources.start(span).line;
        let before = self.location.replace((span.file, line));
        if before.is_none_or(|(before, _)| before != span.file) {
            self.lines.push(format!(".file {}", quote(file.name())));
        }
        if before != self.location {
            self.lines.push(format!(".line {line}"));
            self.comment(file.line(line).unwrap_or_default());
        }
    }

    /// Leaves out labels that nothing jumps to, since instructions are not fused across a label.
    fn finish(mut self) -> String {
        for line in &mut self.lines {
            line.push('\n');
        }
        for (index, label) in &self.labels {
            if !self.jumped_to.contains(label) {
                self.lines[*index].clear();
            }
        }
        self.lines.concat()
    }
}

/// Where a block's code is being written.
#[derive(Clone, Copy)]
struct BlockPosition {
    index: usize,
    /// The block that can be reached with no jump.
    next: Option<usize>,
    is_copy: bool,
}

struct Emitter<'a> {
    text: Text<'a>,
    function: &'a Function,
    slots: &'a [Option<u32>],
    arguments: u32,
    /// The slots above the frame pointer. The arrays come after them.
    locals: u32,
    labels: u32,
}

impl Emitter<'_> {
    fn new_label(&mut self) -> String {
        self.labels += 1;
        format!("{}$.{}", self.function.label, self.labels)
    }

    fn block(&mut self, block: &Block, position: BlockPosition) {
        for statement in &block.statements {
            self.text.locate(statement.span);
            self.tree(&statement.tree);
            if let Some(target) = statement.target {
                self.access(Op::Stl, target);
            }
        }
        self.text.locate(block.end_span);
        let (mut branches, last) = match &block.end {
            End::Jump(edge) => (block.branches.as_slice(), edge),
            End::Return(result) => {
                self.tree(result);
                return self.text.with(Op::Ret, self.arguments);
            }
        };
        // Turning the last test round saves a jump if it leads to the next block, or has copies.
        let mut turned = None;
        if let Some(((condition, edge), others)) = branches.split_last()
            && (Some(edge.target) == position.next || self.has_copies(edge))
            && !self.has_copies(last)
        {
            (branches, turned) = (others, Some((condition, edge)));
        }
        for (condition, edge) in branches {
            if self.has_copies(edge) {
                let skip = self.new_label();
                self.jump_if(condition, false, &skip);
                let mut aside = position;
                aside.next = None;
                self.follow(edge, aside);
                self.text.label(&skip);
            } else {
                self.jump_if(condition, true, &self.function.blocks[edge.target].label);
            }
        }
        if let Some((condition, _)) = turned {
            self.jump_if(condition, false, &self.function.blocks[last.target].label);
        }
        self.follow(turned.map_or(last, |(_, edge)| edge), position);
    }

    fn is_needed(&self, (parameter, argument): &(Variable, Tree)) -> bool {
        match (self.slots[*parameter], argument) {
            (None, _) => !argument.is_pure(),
            (slot, Tree::Variable(argument)) => slot != self.slots[*argument],
            _ => true,
        }
    }

    fn has_copies(&self, edge: &Edge) -> bool {
        edge.moves.iter().any(|it| self.is_needed(it))
    }

    fn follow(&mut self, edge: &Edge, mut position: BlockPosition) {
        let moves: Vec<_> = edge.moves.iter().filter(|it| self.is_needed(it)).collect();
        moves.iter().for_each(|(_, argument)| self.tree(argument));
        for (parameter, _) in moves.iter().rev() {
            self.access(Op::Stl, *parameter);
        }
        let target = &self.function.blocks[edge.target];
        if edge.target <= position.index && !position.is_copy && is_short_test(target) {
            position.is_copy = true;
            self.block(target, position);
        } else if Some(edge.target) != position.next {
            self.text.jump(Op::Jmp, &target.label);
        }
    }

    fn jump_if(&mut self, condition: &Tree, wanted: bool, label: &str) {
        if let Tree::Pure(op @ (Op::Eq | Op::Ne), operands) = condition
            && let [value, Tree::Integer(0)] = operands.as_slice()
        {
            return self.jump_if(value, wanted == (*op == Op::Ne), label);
        }
        self.tree(condition);
        self.text.jump(if wanted { Op::Jnz } else { Op::Jz }, label);
    }

    /// Loads or stores a variable. What nothing reads is dropped.
    fn access(&mut self, op: Op, variable: Variable) {
        let Some(slot) = self.slots[variable] else {
            return self.text.plain(Op::Drop);
        };
        // The return address and the caller's frame pointer lie between arguments and locals.
        let above = i64::from(slot) - i64::from(self.arguments);
        self.text
            .with(op, if above < 0 { above - 1 } else { above + 1 });
        if let Some(name) = &self.function.names[variable] {
            self.text.comment(name);
        }
    }

    fn array_word(&mut self, op: Op, word: u32) {
        self.text.with(op, 1 + self.locals + word);
    }

    fn tree(&mut self, tree: &Tree) {
        match tree {
            Tree::Integer(number) => self.text.with(Op::Push, number),
            Tree::Float(number) => self.float(*number),
            Tree::Symbol(name) => self.text.with(Op::Push, name),
            Tree::Variable(variable) => self.access(Op::Ldl, *variable),
            Tree::Address(word) => self.array_word(Op::Lea, *word),
            Tree::Pure(op, operands) => {
                operands.iter().for_each(|it| self.tree(it));
                self.text.plain(*op);
            }
            Tree::Ordered(action, operands, span) => self.ordered(action, operands, *span),
            Tree::Choice(operands) => {
                let (otherwise, end) = (self.new_label(), self.new_label());
                self.jump_if(&operands[0], false, &otherwise);
                self.tree(&operands[1]);
                self.text.jump(Op::Jmp, &end);
                self.text.label(&otherwise);
                self.tree(&operands[2]);
                self.text.label(&end);
            }
            Tree::Unless(operands) => {
                let end = self.new_label();
                self.jump_if(&operands[0], true, &end);
                self.tree(&operands[1]);
                self.text.label(&end);
            }
        }
    }

    /// In decimal where that is plain and exact, and otherwise as bits.
    fn float(&mut self, number: f32) {
        let decimal = format!("{number:?}");
        if decimal.chars().all(|it| it.is_ascii_digit() || it == '.') {
            self.text.with(Op::Push, decimal);
        } else {
            self.text
                .with(Op::Push, format!("{:#010X}", number.to_bits()));
            self.text.comment(&decimal);
        }
    }

    fn ordered(&mut self, action: &Action, operands: &[Tree], span: Option<Span>) {
        match (action, operands) {
            (Action::Plain(Op::Ld), [Tree::Address(word)]) => {
                return self.array_word(Op::Ldl, *word);
            }
            (Action::Plain(Op::St), [value, Tree::Address(word)]) => {
                self.tree(value);
                return self.array_word(Op::Stl, *word);
            }
            _ => operands.iter().for_each(|it| self.tree(it)),
        }
        self.text.locate(span);
        match action {
            Action::Plain(op) => self.text.plain(*op),
            Action::Call(label) => self.text.with(Op::Call, label),
            Action::Tell(service) => {
                self.text.with(Op::Sys, service);
                operands.iter().for_each(|_| self.text.plain(Op::Drop));
            }
            Action::Ask(service) => {
                self.text.with(Op::Sys, service);
                for _ in 1..operands.len() {
                    self.text.plain(Op::Swap);
                    self.text.plain(Op::Drop);
                }
            }
        }
    }
}

fn is_short_test(block: &Block) -> bool {
    let trees = block
        .statements
        .iter()
        .map(|it| &it.tree)
        .chain(block.final_trees());
    block.branches.len() == 1 && trees.map(Tree::size).sum::<usize>() <= LONGEST_HEADER
}
