//! Applies an allocation: real registers for virtual ones, and copies for the arguments of edges.
//!
//! A spilled input is reloaded into a scratch register just before its instruction, and a spilled
//! output is stored just after. The copies of a block's only edge go at its end. Those of one edge
//! among several get a new block, just before the target, or for a back edge just after the source.
//! Either way each loop stays in one piece, and no new edge goes backwards.

use cranelift_entity::SecondaryMap;
use tgc_assembler::{Instruction, Opcode, Operand, Register, Width};
use tgc_diagnostics::Span;

use super::allocate::Allocation;
use super::allocated::{AllocatedStep, Block, Code, Storage};
use super::machine::{self, Binding, Edge, Function, Parts, Value, Virtual};
use super::moves::{self, Move};
use crate::ir::BlockId;

/// Blocks keep their ids, and the blocks made for edges get the next ones.
pub(super) fn rewrite(function: &Function, allocation: &Allocation) -> Code {
    let rewriter = Rewriter {
        function,
        allocation,
    };
    let cfg = function.cfg();
    let mut code = Code::default();
    for block in function.blocks.values() {
        code.blocks.push(rewriter.block(block));
    }
    let mut before: SecondaryMap<BlockId, Vec<BlockId>> = SecondaryMap::new();
    let mut after: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    for &id in &function.layout {
        let machine::Block { edges, span, .. } = &function.blocks[id];
        for edge in edges {
            let steps = rewriter.copies(edge, *span);
            let mut target = edge.target;
            if edges.len() == 1 {
                code.blocks[id].steps.extend(steps);
            } else if !steps.is_empty() {
                let label = format!("to_{}", function.blocks[target].label);
                target = code.blocks.push(Block {
                    label,
                    steps,
                    branch: None,
                    successors: vec![target],
                    span: *span,
                });
                if cfg.is_back_edge(id, edge.target) {
                    after[id] = Some(target);
                } else {
                    before[edge.target].push(target);
                }
            }
            code.blocks[id].successors.push(target);
        }
    }
    for &id in &function.layout {
        code.layout
            .extend(before[id].iter().copied().chain([id]).chain(after[id]));
    }
    code
}

struct Rewriter<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
}

impl Rewriter<'_> {
    fn block(&self, block: &machine::Block) -> Block {
        let mut steps = Vec::with_capacity(block.steps.len());
        for step in &block.steps {
            match step {
                machine::VirtualStep::Run(instruction) => self.instruction(instruction, &mut steps),
                machine::VirtualStep::Bind(Binding { variable, value }) => {
                    let places =
                        |parts: &Parts| parts.iter().map(|&part| self.place(part)).collect();
                    steps.push(AllocatedStep::Bind(Binding {
                        variable: *variable,
                        value: value.as_ref().map(|(of, parts)| (*of, places(parts))),
                    }));
                }
            }
        }
        let branch = match steps.pop_if(|_| block.edges.len() > 1) {
            Some(AllocatedStep::Run(branch)) => Some(branch),
            _ => None,
        };
        Block {
            label: block.label.clone(),
            steps,
            branch,
            successors: Vec::new(),
            span: block.span,
        }
    }

    fn instruction(&self, instruction: &machine::Instruction, steps: &mut Vec<AllocatedStep>) {
        let span = instruction.span;
        let mut operands = Vec::with_capacity(1 + instruction.operands.len());
        let mut spill = None;
        if let Some(output) = instruction.output {
            let mut place = self.place(Value::Virtual(output));
            if let Storage::Slot(slot) = place {
                let scratch = self.scratch(slot.width, 0);
                spill = Some(Move::new(place, scratch, self.function.virtuals[output]));
                place = scratch;
            }
            operands.push(place.into());
        }
        let mut reloads = Vec::new();
        for (index, operand) in instruction.operands.iter().enumerate() {
            operands.push(match *operand {
                machine::Operand::Value(Value::Virtual(input))
                    if !instruction.accepts_slot(index) =>
                {
                    self.in_register(input, &mut reloads).into()
                }
                machine::Operand::Value(value) => self.place(value).into(),
                machine::Operand::Fixed(ref fixed) => fixed.clone(),
            });
        }
        for reload in reloads {
            self.copy(reload, span, steps);
        }
        steps.push(AllocatedStep::Run(Instruction::from_row(
            instruction.row,
            instruction.element,
            operands,
            span,
        )));
        if let Some(spill) = spill {
            self.copy(spill, span, steps);
        }
    }

    /// The register in which an input will be, once `reloads` have been made.
    fn in_register(&self, input: Virtual, reloads: &mut Vec<Move>) -> Storage {
        let place = self.place(Value::Virtual(input));
        let Storage::Slot(slot) = place else {
            return place;
        };
        if let Some(earlier) = reloads.iter().find(|reload| reload.from == place) {
            return earlier.to;
        }
        let taken = reloads
            .iter()
            .filter(|reload| reload.element.width() == slot.width)
            .count();
        let to = self.scratch(slot.width, taken as u32);
        reloads.push(Move::new(to, place, self.function.virtuals[input]));
        to
    }

    fn copies(&self, edge: &Edge, span: Option<Span>) -> Vec<AllocatedStep> {
        let moves = self
            .function
            .copies(edge)
            .map(|(parameter, argument)| Move {
                to: self.place(Value::Virtual(parameter)),
                from: self.place(argument),
                element: self.function.virtuals[parameter],
            });
        let mut steps = Vec::new();
        for copy in moves::in_sequence(moves.collect(), |width| {
            self.allocation.spare(width).temporary
        }) {
            self.copy(copy, span, &mut steps);
        }
        steps
    }

    fn copy(&self, copy: Move, span: Option<Span>, steps: &mut Vec<AllocatedStep>) {
        let opcode = match (copy.to, copy.from) {
            (Storage::Slot(slot), Storage::Slot(_)) => {
                let scratch = self.scratch(slot.width, 0);
                self.copy(Move::new(scratch, copy.from, copy.element), span, steps);
                return self.copy(Move::new(copy.to, scratch, copy.element), span, steps);
            }
            (Storage::Slot(_), _) => Opcode::Spill,
            (_, Storage::Slot(_)) => Opcode::Reload,
            _ => Opcode::Set,
        };
        let operands: Vec<Operand> = vec![copy.to.into(), copy.from.into()];
        steps.push(AllocatedStep::Run(Instruction::new(
            opcode,
            copy.element,
            operands,
            span,
        )));
    }

    fn place(&self, value: Value) -> Storage {
        match value {
            Value::Virtual(register) => {
                self.allocation.places[register].expect("a register in use has a place")
            }
            Value::Number(number) => Storage::Number(number),
        }
    }

    fn scratch(&self, width: Width, number: u32) -> Storage {
        Storage::Register(Register {
            width,
            index: self.allocation.spare(width).scratch + number,
        })
    }
}
