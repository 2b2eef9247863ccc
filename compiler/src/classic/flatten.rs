//! How does a kernel become one function with no calls, parameters or arrays?
//!
//! Its blocks are copied in layout order, and a call copies its callee in the same way, on the spot.
//! That keeps each loop in one piece. Every value becomes its parts: a scalar is one word, and an
//! array is its address and sizes.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tgc_assembler::{Element, FunctionKind, Intrinsic, Number, Opcode, Type};
use tgc_diagnostics::Span;

use super::memory::Layout;
use super::routines::Routines;
use super::{Argument, Launch, support};
use crate::ir::{
    Block, BlockId, Cfg, Edge, Function, Instruction, Module, Operation, Terminator, ValueId,
    Values,
};

/// Inlining can grow exponentially, so it gives up at this many values.
const MOST_VALUES: usize = 1 << 20;
pub(super) const WORD: Type = Type::Scalar(Element::Int32);

/// Gives `None` if the result is too long.
pub(super) fn flatten(
    module: &Module,
    kernel: &Function,
    launch: &Launch,
) -> Option<(Function, Layout)> {
    let mut flattener = Flattener {
        launch,
        layout: Layout::default(),
        output: Function::empty(&kernel.name, FunctionKind::Kernel, kernel.span),
        known: FxHashMap::default(),
        routines: Routines::default(),
        in_routine: false,
        span: kernel.span,
    };
    let entry = flattener.new_block("entry".to_owned(), 0);
    flattener.output.layout.push(entry);
    let mut arguments = Values::new();
    for argument in &launch.arguments {
        match argument {
            &Argument::Scalar(value) => arguments.push(flattener.constant(value)),
            Argument::Array { address, shape } => {
                let parts = [address].into_iter().chain(shape);
                arguments.extend(parts.map(|&part| flattener.constant(part as i32)));
            }
        }
    }
    flattener.inline(module, kernel, arguments);
    (!flattener.is_too_long()).then_some((flattener.output, flattener.layout))
}

pub(super) struct Flattener<'a> {
    pub launch: &'a Launch,
    pub layout: Layout,
    /// New instructions go to the last block of its layout.
    output: Function,
    known: FxHashMap<ValueId, i32>,
    routines: Routines,
    /// A routine's instructions take the span of the source that needs it.
    in_routine: bool,
    span: Option<Span>,
}

/// One copy of one function.
struct Frame<'a> {
    module: &'a Module,
    function: &'a Function,
    parts: SecondaryMap<ValueId, Values>,
    blocks: FxHashMap<BlockId, BlockId>,
    /// Where a `return` goes.
    after: BlockId,
}

impl Frame<'_> {
    fn all_parts(&self, values: &[ValueId]) -> Values {
        let parts = values.iter().flat_map(|&value| &self.parts[value]);
        parts.copied().collect()
    }

    /// Deals out `parts` among `values`.
    fn define(&mut self, values: &[ValueId], parts: impl IntoIterator<Item = ValueId>) {
        let mut parts = parts.into_iter();
        for &value in values {
            let count = self.function.values[value].parts().len();
            self.parts[value] = parts.by_ref().take(count).collect();
        }
    }

    fn edge(&self, edge: &Edge) -> Edge {
        Edge::new(self.blocks[&edge.target], self.all_parts(&edge.arguments))
    }
}

impl Flattener<'_> {
    fn is_too_long(&self) -> bool {
        self.output.values.len() + self.output.blocks.len() > MOST_VALUES
    }

    /// Copies a function to here, and gives the parts of its results.
    fn inline(&mut self, module: &Module, function: &Function, arguments: Values) -> Values {
        let name = function.name.split('.').next().unwrap_or_default();
        let results = function.results.iter().map(|result| result.parts().len());
        let after = self.new_block(format!("end_{name}"), results.sum());
        let mut frame = Frame {
            module,
            function,
            parts: SecondaryMap::new(),
            blocks: FxHashMap::default(),
            after,
        };
        if !self.is_too_long() {
            frame.define(function.parameters(), arguments);
            self.body(&mut frame, name);
        }
        self.output.layout.push(after);
        self.output.blocks[after].parameters[..].into()
    }

    fn body(&mut self, frame: &mut Frame<'_>, name: &str) {
        let (function, call, in_routine) = (frame.function, self.span, self.in_routine);
        let span_for = |own| if in_routine { call } else { own };
        let cfg = Cfg::of(function);
        for &id in &cfg.order()[1..] {
            let block = &function.blocks[id];
            // The line numbers in a routine's labels would mean nothing to the reader.
            let label = match block.label.rsplit_once('_') {
                Some((kind, _)) if self.in_routine => format!("{name}_{kind}"),
                _ => block.label.clone(),
            };
            let types = block.parameters.iter().map(|&it| function.values[it]);
            let copy = self.new_block(label, types.map(|it| it.parts().len()).sum());
            frame.define(
                &block.parameters,
                self.output.blocks[copy].parameters.clone(),
            );
            frame.blocks.insert(id, copy);
        }
        for &id in cfg.order() {
            let block = &function.blocks[id];
            self.output.layout.extend(frame.blocks.get(&id));
            for instruction in &block.instructions {
                self.span = span_for(instruction.span);
                let steps_loop = block.terminator.edges().any(|edge| {
                    let mut results = instruction.results.iter();
                    cfg.is_back_edge(id, edge.target)
                        && results.any(|it| edge.arguments.contains(it))
                });
                let parts = self.instruction(frame, instruction, steps_loop);
                frame.define(&instruction.results, parts);
            }
            self.span = span_for(block.terminator_span);
            self.terminator(frame, &block.terminator);
        }
        self.span = call;
    }

    fn instruction(&mut self, frame: &Frame<'_>, source: &Instruction, steps_loop: bool) -> Values {
        let inputs = frame.all_parts(&source.operands);
        let type_of = |value: ValueId| frame.function.values[value];
        let result = match source.operation {
            // The only constants that do not fit have been refused.
            Operation::Constant(number) => self.constant(support::narrowed(number).unwrap_or(0)),
            Operation::Undefined => {
                let count = type_of(source.results[0]).parts().len();
                return Values::from_elem(self.constant(0), count);
            }
            Operation::Compute(Opcode::Set) => return inputs,
            // `range` has made sure that its counter does not wrap.
            Operation::Compute(Opcode::AddWrapping) if steps_loop => {
                self.compute(Opcode::Add, &inputs)
            }
            Operation::Compute(opcode)
                if type_of(source.operands[0]).element() == Element::Bool =>
            {
                self.logic(opcode, &inputs)
            }
            Operation::Compute(opcode) => self.compute(opcode, &inputs),
            Operation::Convert(element) => self.convert(inputs[0], element),
            Operation::Intrinsic(Intrinsic::WrapIndex, _) => {
                let is_negative = self.with_constant(Opcode::Less, inputs[0], 0);
                self.multiply_add(is_negative, inputs[1], inputs[0])
            }
            Operation::Position(position) => self.position(position),
            Operation::Declare(array) => return self.declare(array, &frame.module.arrays[array]),
            Operation::Dimension(axis) => inputs[1 + usize::from(axis)],
            Operation::Barrier(opcode) => return self.barrier(opcode, &inputs),
            Operation::Call(callee) => {
                return self.inline(frame.module, &frame.module.functions[callee], inputs);
            }
            Operation::Load
            | Operation::Store
            | Operation::Row
            | Operation::Slice
            | Operation::Reshape => {
                let Type::Array(array) = type_of(source.operands[0]) else {
                    unreachable!("the verifier lets only arrays be indexed");
                };
                return self.access(&source.operation, array, &inputs);
            }
            // With no atomics, a fence has nothing to order.
            _ if source.operation.is_fence() => return Values::new(),
            // There are no run-time checks, and no debug information.
            Operation::Bound(_)
            | Operation::Inside(_)
            | Operation::Assert(_)
            | Operation::Assigned(_)
            | Operation::Bind(_) => {
                return Values::new();
            }
            Operation::Reinterpret
            | Operation::Atomic(_)
            | Operation::Intrinsic(..)
            | Operation::Print(_)
            | Operation::Launch(_)
            | Operation::Host(_) => {
                unreachable!("{:?} has been refused", source.operation)
            }
        };
        Values::from_elem(result, 1)
    }

    fn terminator(&mut self, frame: &Frame<'_>, terminator: &Terminator) {
        let copy = match terminator {
            Terminator::Jump(edge) => Terminator::Jump(frame.edge(edge)),
            Terminator::Branch {
                condition,
                then,
                otherwise,
            } => Terminator::Branch {
                condition: frame.parts[*condition][0],
                then: frame.edge(then),
                otherwise: frame.edge(otherwise),
            },
            Terminator::Switch {
                value,
                cases,
                default,
            } => {
                for (case, edge) in cases {
                    if let Ok(case) = i32::try_from(*case) {
                        self.test_case(frame.parts[*value][0], case, frame.edge(edge));
                    }
                }
                Terminator::Jump(frame.edge(default))
            }
            Terminator::Return(values) => {
                Terminator::Jump(Edge::new(frame.after, frame.all_parts(values)))
            }
            Terminator::Exit => Terminator::Exit,
        };
        self.end_block(copy);
    }

    fn test_case(&mut self, value: ValueId, case: i32, then: Edge) {
        let case = self.constant(case);
        let condition = self.compute(Opcode::Equal, &[value, case]);
        let target = self.new_block("next_case".to_owned(), 0);
        let otherwise = Edge::new(target, Values::new());
        self.end_block(Terminator::Branch {
            condition,
            then,
            otherwise,
        });
        self.output.layout.push(target);
    }

    /// Copies a routine of `routines.tk` to here, and gives its result.
    pub fn routine(
        &mut self,
        name: &'static str,
        types: Vec<Type>,
        arguments: &[ValueId],
    ) -> ValueId {
        let module = self.routines.get(name, types);
        let function = module
            .functions
            .values()
            .next()
            .expect("the routine comes first");
        let outer = std::mem::replace(&mut self.in_routine, true);
        let results = self.inline(&module, function, arguments.into());
        self.in_routine = outer;
        results[0]
    }

    fn new_block(&mut self, label: String, parameters: usize) -> BlockId {
        let parameters = (0..parameters)
            .map(|_| self.output.values.push(WORD))
            .collect();
        self.output.blocks.push(Block {
            label,
            parameters,
            instructions: Vec::new(),
            terminator: Terminator::Return(Values::new()),
            terminator_span: None,
        })
    }

    fn current(&mut self) -> &mut Block {
        let last = self.output.layout[self.output.layout.len() - 1];
        &mut self.output.blocks[last]
    }

    fn end_block(&mut self, terminator: Terminator) {
        self.current().terminator_span = self.span;
        self.current().terminator = terminator;
    }

    /// Adds an instruction as it is, and gives its results.
    pub fn emit(
        &mut self,
        operation: Operation,
        operands: &[ValueId],
        result: Option<Type>,
    ) -> Values {
        let results = Values::from_iter(result.map(|it| self.output.values.push(it)));
        let instruction = Instruction {
            operation,
            operands: operands.into(),
            results: results.clone(),
            span: self.span,
        };
        self.current().instructions.push(instruction);
        results
    }

    pub fn constant(&mut self, value: i32) -> ValueId {
        let id = self.emit(Operation::Constant(Number::Int32(value)), &[], Some(WORD))[0];
        self.known.insert(id, value);
        id
    }

    pub fn known(&self, value: ValueId) -> Option<i32> {
        self.known.get(&value).copied()
    }
}
