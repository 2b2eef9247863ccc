//! The function under construction: blocks, instructions, and a few facts about values.
//!
//! After a `return` there is no current block. Code that cannot be reached is simply dropped.

use rustc_hash::FxHashMap;
use tgc_assembler::{DebugType, Element, FunctionKind, Number, Opcode, Type};
use tgc_diagnostics::Span;

use crate::ir::{
    Block, BlockId, Function, Instruction, Operation, Terminator, ValueId, Values, VariableId,
};
use crate::types::{Array, Value};

pub(super) struct Builder {
    pub function: Function,
    pub current: Option<BlockId>,
    /// The user's call, while a library routine is lowered. All its code gets this span.
    pub site: Option<Span>,
    facts: FxHashMap<ValueId, Fact>,
    variables: FxHashMap<(String, Option<DebugType>), VariableId>,
}

/// What is sure about a value before the program runs.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fact {
    /// After `n = 4`, `n` is no constant, but it can size an array or step a `range`.
    Known(Number),
    BlockSize,
    GridSize,
    /// A block size times a grid size, which a launch keeps positive.
    LaunchSize,
    /// A power of two that has been shifted left, as in `1 << laneid`.
    OneBit,
    Shape(Vec<u32>),
    /// The whole of a dynamic shared array.
    Dynamic,
    /// An array that lies in this one, from the element whose first indices are these.
    PartOf(Array, Values),
    /// An `int64` that is this `int32`, and shares its facts.
    Widened(ValueId),
}

impl Builder {
    pub(super) fn new(name: &str, kind: FunctionKind, span: Option<Span>) -> Self {
        let function = Function::empty(name, kind, span);
        let mut builder = Self {
            function,
            current: None,
            site: None,
            facts: FxHashMap::default(),
            variables: FxHashMap::default(),
        };
        let entry = builder.new_block("entry".to_owned());
        builder.start(entry);
        builder
    }

    pub(super) fn new_block(&mut self, label: String) -> BlockId {
        self.function.blocks.push(Block {
            label,
            parameters: Vec::new(),
            instructions: Vec::new(),
            terminator: Terminator::Return(Values::new()),
            terminator_span: None,
        })
    }

    pub(super) fn new_parameter(&mut self, block: BlockId, value_type: Type) -> ValueId {
        let value = self.function.values.push(value_type);
        self.function.blocks[block].parameters.push(value);
        value
    }

    /// Lays a block out after the others, and goes on in it.
    pub(super) fn start(&mut self, block: BlockId) {
        self.function.layout.push(block);
        self.current = Some(block);
    }

    pub(super) fn is_reachable(&self) -> bool {
        self.current.is_some()
    }

    pub(super) fn terminate(&mut self, terminator: Terminator, span: Option<Span>) {
        if let Some(block) = self.current.take() {
            let block = &mut self.function.blocks[block];
            (block.terminator, block.terminator_span) =
                (terminator, span.map(|it| self.site.unwrap_or(it)));
        }
    }

    pub(super) fn push(
        &mut self,
        operation: Operation,
        operands: &[ValueId],
        results: &[ValueId],
        span: Option<Span>,
    ) {
        if let Some(block) = self.current {
            let (operands, results) = (operands.into(), results.into());
            self.function.blocks[block].instructions.push(Instruction {
                operation,
                operands,
                results,
                span: span.map(|it| self.site.unwrap_or(it)),
            });
        }
    }

    /// Emits an instruction with no result.
    pub(super) fn effect(&mut self, operation: Operation, operands: &[ValueId], span: Span) {
        self.push(operation, operands, &[], Some(span));
    }

    /// Emits an instruction with one result.
    pub(super) fn emit(
        &mut self,
        operation: Operation,
        operands: &[ValueId],
        result: Type,
        span: Span,
    ) -> ValueId {
        let id = self.function.values.push(result);
        self.push(operation, operands, &[id], Some(span));
        id
    }

    pub(super) fn value(
        &mut self,
        operation: Operation,
        operands: &[ValueId],
        result: Type,
        span: Span,
    ) -> Value {
        Value::of_type(self.emit(operation, operands, result, span), result)
    }

    pub(super) fn constant(&mut self, number: Number, element: Element, span: Span) -> ValueId {
        let id = self.emit(
            Operation::Constant(number),
            &[],
            Type::Scalar(element),
            span,
        );
        self.note(id, Fact::Known(number));
        id
    }

    pub(super) fn undefined(&mut self, value_type: Type, span: Span) -> ValueId {
        self.emit(Operation::Undefined, &[], value_type, span)
    }

    /// If `value` has just been computed as `of - 1`, lets that wrap with no warning.
    pub(super) fn let_decrement_wrap(&mut self, value: ValueId, of: ValueId) {
        let Some(block) = self.current else { return };
        let is_decrement = self.function.blocks[block]
            .instructions
            .last()
            .is_some_and(|last| {
                last.operation == Operation::Compute(Opcode::Subtract)
                    && (last.results[0], last.operands[0]) == (value, of)
                    && self
                        .known(last.operands[1])
                        .is_some_and(|it| it.as_i64() == 1)
            });
        if is_decrement && let Some(last) = self.function.blocks[block].instructions.last_mut() {
            last.operation = Operation::Compute(Opcode::SubtractWrapping);
        }
    }

    pub(super) fn variable(&mut self, name: String) -> VariableId {
        self.typed_variable(name, None)
    }

    pub(super) fn typed_variable(&mut self, name: String, of: Option<DebugType>) -> VariableId {
        let entry = self.variables.entry((name, of));
        *entry.or_insert_with_key(|(name, of)| self.function.new_variable(name, *of))
    }

    pub(super) fn note(&mut self, value: ValueId, fact: Fact) {
        self.facts.insert(value, fact);
    }

    pub(super) fn fact(&self, value: ValueId) -> Option<&Fact> {
        self.facts.get(&self.widened_from(value).unwrap_or(value))
    }

    pub(super) fn widened_from(&self, value: ValueId) -> Option<ValueId> {
        match self.facts.get(&value)? {
            Fact::Widened(narrow) => Some(*narrow),
            _ => None,
        }
    }

    pub(super) fn known(&self, value: ValueId) -> Option<Number> {
        match self.fact(value)? {
            Fact::Known(number) => Some(*number),
            _ => None,
        }
    }
}
