//! Instruction selection: which machine instructions do the work of each IR instruction?
//!
//! One pass in layout order gives every IR value its [`Parts`]. A constant, a size or a reshape
//! costs nothing, since its parts are numbers or registers that exist already.

mod arrays;
mod control;
mod operations;

use cranelift_entity::SecondaryMap;
use tgc_assembler::{self as assembler, Element, Number, Opcode};
use tgc_diagnostics::{FileId, Sources, Span};

use super::machine::{
    Binding, Block, Function, Instruction, Operand, Parts, Value, Virtual, VirtualStep,
};
use crate::ir::{self, BlockId, Cfg, Loops, Operation, ValueId, VariableId};

pub(super) fn select(
    module: &ir::Module,
    function: &ir::Function,
    sources: &Sources,
    optimised: bool,
) -> Function {
    let cfg = Cfg::of(function);
    let mut selector = Selector {
        module,
        function,
        sources,
        loops: Loops::new(&cfg),
        cfg: &cfg,
        optimised,
        output: Function::default(),
        parts: SecondaryMap::new(),
        definitions: SecondaryMap::new(),
        assigned: SecondaryMap::new(),
        current: function.entry(),
        span: function.span,
    };
    // Machine blocks start with the ids of the IR's, so that edges carry over.
    for block in function.blocks.values() {
        selector.output.blocks.push(Block {
            label: block.label.clone(),
            span: block.terminator_span,
            ..Block::default()
        });
    }
    for instruction in function.instructions() {
        if let (Operation::Bind(_), &[value]) = (&instruction.operation, &instruction.operands[..])
        {
            selector.assigned[value] |= instruction.span.is_some();
        }
    }
    for &block in cfg.order() {
        selector.block(block);
    }
    selector.output
}

struct Selector<'a> {
    module: &'a ir::Module,
    function: &'a ir::Function,
    sources: &'a Sources,
    cfg: &'a Cfg,
    loops: Loops,
    optimised: bool,
    output: Function,
    parts: SecondaryMap<ValueId, Parts>,
    definitions: SecondaryMap<ValueId, Option<(BlockId, &'a ir::Instruction)>>,
    /// Whether an assignment gives the value to a variable.
    assigned: SecondaryMap<ValueId, bool>,
    /// Where new instructions go, and the source that they are for.
    current: BlockId,
    span: Option<Span>,
}

impl Selector<'_> {
    fn block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        self.start_block(id);
        if id == self.function.entry() {
            self.receive(Opcode::Parameter, &block.parameters);
        } else {
            for &parameter in &block.parameters {
                for element in self.function.values[parameter].parts() {
                    let register = self.new_virtual(element);
                    self.output.blocks[id].parameters.push(register);
                    self.parts[parameter].push(Value::Virtual(register));
                }
            }
        }
        for instruction in &block.instructions {
            self.span = instruction.span;
            self.instruction(instruction);
            for &result in &instruction.results {
                self.definitions[result] = Some((id, instruction));
            }
        }
        self.span = block.terminator_span;
        self.terminator(&block.terminator);
    }

    fn start_block(&mut self, block: BlockId) {
        self.output.layout.push(block);
        self.current = block;
    }

    /// Reads the parts of some values in turn, with `PARAM` or `RESULT`.
    fn receive(&mut self, opcode: Opcode, values: &[ValueId]) {
        let mut number = 0;
        for &value in values {
            for element in self.function.values[value].parts() {
                let part = self.compute(opcode, element.in_register(), [Value::int32(number)]);
                self.parts[value].push(part);
                number += 1;
            }
        }
    }

    /// Gives a breakpoint on `x = y` or `return y` somewhere to stop.
    fn mark_line(&mut self) {
        if !self.optimised && self.span.is_some() && !self.line_has_instruction() {
            self.perform(Opcode::Nop, [], []);
        }
    }

    fn bind(&mut self, variable: VariableId, value: Option<ValueId>) {
        self.mark_line();
        let value = value.map(|value| (self.function.values[value], self.parts[value].clone()));
        self.steps()
            .push(VirtualStep::Bind(Binding { variable, value }));
    }

    /// Whether the block's latest instruction comes from the current source line.
    fn line_has_instruction(&self) -> bool {
        let mut steps = self.output.blocks[self.current].steps.iter().rev();
        let latest = steps.find_map(|step| match step {
            VirtualStep::Run(instruction) => Some(instruction.span),
            VirtualStep::Bind(_) => None,
        });
        self.line(latest.flatten()) == self.line(self.span)
    }

    fn line(&self, span: Option<Span>) -> Option<(FileId, u32)> {
        let Span { file, start, .. } = span?;
        Some((file, self.sources.get(file)?.location(start).line))
    }

    fn scalar(&self, value: ValueId) -> Value {
        self.parts[value][0]
    }

    /// The type after the dot of an instruction that works on this scalar.
    fn element(&self, value: ValueId) -> Element {
        self.function.values[value].element().in_register()
    }

    fn all_parts(&self, values: &[ValueId]) -> Vec<Value> {
        values
            .iter()
            .flat_map(|&value| &self.parts[value])
            .copied()
            .collect()
    }

    fn new_virtual(&mut self, element: Element) -> Virtual {
        self.output.virtuals.push(element.in_register())
    }

    fn steps(&mut self) -> &mut Vec<VirtualStep> {
        &mut self.output.blocks[self.current].steps
    }

    /// Adds an instruction with no output, and with its fixed operands before its values.
    fn add(
        &mut self,
        opcode: Opcode,
        element: Element,
        fixed: impl IntoIterator<Item = assembler::Operand>,
        values: impl IntoIterator<Item = Value>,
    ) -> &mut Instruction {
        let fixed = fixed.into_iter().map(Operand::Fixed);
        let operands = fixed
            .chain(values.into_iter().map(Operand::Value))
            .collect();
        let instruction = Instruction {
            row: opcode.specification(),
            element,
            output: None,
            operands,
            span: self.span,
            pure: false,
        };
        match self.steps().push_mut(VirtualStep::Run(instruction)) {
            VirtualStep::Run(instruction) => instruction,
            VirtualStep::Bind(_) => unreachable!("an instruction was just added"),
        }
    }

    /// Adds an instruction that has no type and no output.
    fn perform(
        &mut self,
        opcode: Opcode,
        fixed: impl IntoIterator<Item = assembler::Operand>,
        values: impl IntoIterator<Item = Value>,
    ) {
        self.add(opcode, Element::Int32, fixed, values);
    }

    /// Adds a pure instruction, and gives its output.
    fn compute(
        &mut self,
        opcode: Opcode,
        element: Element,
        inputs: impl IntoIterator<Item = Value>,
    ) -> Value {
        let output = self.new_virtual(element);
        let instruction = self.add(opcode, element, [], inputs);
        instruction.output = Some(output);
        instruction.pure = true;
        Value::Virtual(output)
    }

    /// Adds the instruction whose output is the result of `source`, if that has one.
    fn translate(
        &mut self,
        source: &ir::Instruction,
        opcode: Opcode,
        element: Element,
        fixed: Option<assembler::Operand>,
        values: Vec<Value>,
    ) -> &mut Instruction {
        let output = source.results.first().map(|&result| {
            // Of an array, an instruction gives only the first part: its address.
            let first_part = self.function.values[result].parts().next();
            let output = self.new_virtual(first_part.expect("every type has a part"));
            self.parts[result].push(Value::Virtual(output));
            output
        });
        let pure = self.function.effects(source).is_pure();
        let instruction = self.add(opcode, element, fixed, values);
        instruction.output = output;
        instruction.pure = pure;
        instruction
    }

    fn set(&mut self, number: Number) -> Value {
        self.compute(Opcode::Set, number.element(), [Value::Number(number)])
    }
}
