//! From an instruction to its step. The program has been validated, so operands are as the
//! instruction table says.

use std::ops::Range;

use tgc_assembler::{
    Collective, Element, Instruction, Intrinsic, Opcode, Operand, Program, Register, Semantics,
    Space, Type, WarpOperation, Width,
};
use tgc_diagnostics::Subscript;

use super::frame::{FrameBuilder, Variable};
use super::{
    Access, AccessKind, Barrier, Bound, DecodedStep, Edge, Input, Layout, Loop, Scatter, WarpStep,
    flag,
};
use crate::engine::{Arithmetic, Test};
use crate::lanes::{FramePlace, Output};

pub(super) struct Decoder<'a> {
    program: &'a Program,
    code: Range<u32>,
    loops: &'a mut Vec<Loop>,
    pub frame: FrameBuilder,
}

impl<'a> Decoder<'a> {
    pub fn new(program: &'a Program, code: Range<u32>, loops: &'a mut Vec<Loop>) -> Self {
        Self {
            program,
            code,
            loops,
            frame: FrameBuilder::new(),
        }
    }

    pub fn decode(&mut self, address: u32) -> DecodedStep {
        use Opcode::*;
        let instruction = &self.program.code[address as usize];
        let Instruction {
            opcode,
            element,
            ref operands,
            ..
        } = *instruction;
        if let Some(intrinsic) = instruction.intrinsic() {
            return match intrinsic.semantics() {
                Semantics::Total(_) | Semantics::Partial(_) | Semantics::Watched(_) => {
                    self.arithmetic(instruction)
                }
                Semantics::Layout(_) => DecodedStep::Layout(self.layout(instruction)),
                Semantics::Bounds => {
                    let Operand::Text(subscript) = &operands[1] else {
                        invalid()
                    };
                    self.bound(Subscript(subscript).axes().collect(), &operands[2..])
                }
                Semantics::Warp(WarpOperation::Collective(collective)) => {
                    self.collective(collective, instruction)
                }
                Semantics::Warp(question) => DecodedStep::AskWarp {
                    question,
                    output: self.output(&operands[0]),
                },
                Semantics::Fence { across_blocks } => DecodedStep::Fence { across_blocks },
                Semantics::Atomic(_) => DecodedStep::Access(self.access(instruction)),
            };
        }
        match opcode {
            Nop => DecodedStep::Nothing,
            Assigned => DecodedStep::Assigned(self.input(&operands[1])),
            Set | Spill | Reload => DecodedStep::Copy {
                input: self.input(&operands[1]),
                output: self.output(&operands[0]),
            },
            Parameter => self.copy(
                Variable::Parameter(count(&operands[1]), element.width()),
                &operands[0],
            ),
            Result => self.copy(
                Variable::Result(count(&operands[1]), element.width()),
                &operands[0],
            ),
            Add | Subtract | Multiply | Divide | FloorDivide | Modulo | Power | Negate
            | Absolute | Minimum | Maximum | AddWrapping | SubtractWrapping | MultiplyWrapping
            | MultiplyAddWrapping | And | Or | Xor | Not | ShiftLeft | ShiftRight | Equal
            | NotEqual | Less | LessEqual | Greater | GreaterEqual | Select | SquareRoot
            | Exponential | Logarithm | Logarithm2 | Sine | Cosine | Tangent
            | HyperbolicTangent | ArcTangent2 | Floor | Ceiling | Round | FromInt32 | FromInt64
            | FromFloat32 | FromFloat64 => self.arithmetic(instruction),
            Compare => DecodedStep::Compare {
                inputs: self.pair(operands),
                flags: self.frame.write(Variable::Flags),
            },
            LoadGlobal | StoreGlobal | LoadShared | StoreShared => {
                DecodedStep::Access(self.classic_access(opcode, operands))
            }
            Load
            | Store
            | AtomicAdd
            | AtomicSubtract
            | AtomicMinimum
            | AtomicMaximum
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicExchange
            | AtomicCompareExchange => DecodedStep::Access(self.access(instruction)),
            CompareSwap => DecodedStep::CompareSwap {
                addresses: self.pair(operands),
            },
            Address => self.array_address(operands),
            Position => {
                let Operand::Position(position) = operands[1] else {
                    invalid()
                };
                DecodedStep::Position {
                    position,
                    output: self.output(&operands[0]),
                }
            }
            Jump => self.branch(address, None, &operands[0]),
            BranchEqual | BranchNotEqual | BranchLess | BranchLessEqual | BranchGreater
            | BranchGreaterEqual => {
                let comparison = opcode.as_comparison().unwrap_or_else(|| invalid());
                let test = Test::new(comparison, element, self.pair(operands));
                self.branch(address, Some(test), &operands[2])
            }
            BranchFlagLess => self.flag_branch(address, flag::LESS, &operands[0]),
            BranchFlagZero => self.flag_branch(address, flag::ZERO, &operands[0]),
            BranchFlagGreater => self.flag_branch(address, flag::GREATER, &operands[0]),
            Switch => {
                let targets = operands[1..]
                    .iter()
                    .filter_map(|label| self.fixed_target(label));
                let targets: Vec<i32> = targets.collect();
                let table = Some(
                    targets
                        .into_iter()
                        .map(|target| self.edge(address, target))
                        .collect(),
                );
                DecodedStep::Scatter(Box::new(Scatter {
                    test: None,
                    selector: self.input(&operands[0]),
                    table,
                }))
            }
            SyncBlock | SyncGrid => DecodedStep::Barrier(Barrier { opcode, vote: None }),
            SyncCount | SyncAnd | SyncOr => {
                let vote = Some((self.input(&operands[1]), self.output(&operands[0])));
                DecodedStep::Barrier(Barrier { opcode, vote })
            }
            Call => {
                let Operand::Function(callee) = operands[0] else {
                    invalid()
                };
                self.expect_results(&self.program.function(callee).results);
                DecodedStep::Call {
                    routine: callee.0,
                    arguments: self.inputs(&operands[1..]),
                }
            }
            Return => DecodedStep::Return(self.inputs(operands)),
            Halt | Exit => DecodedStep::End {
                is_return: opcode == Exit,
            },
            Bound => self.bound((0..count(&operands[1]) as usize).collect(), &operands[2..]),
            Assert => DecodedStep::Assert {
                condition: self.input(&operands[0]),
                values: self.inputs(&operands[2..]),
            },
            Print => DecodedStep::Print(self.inputs(&operands[1..])),
            Launch | Host => {
                if let Operand::Host(call) = &operands[0] {
                    self.expect_results(call.result.as_slice());
                }
                DecodedStep::Service(self.inputs(&operands[1..]))
            }
        }
    }

    fn arithmetic(&mut self, instruction: &Instruction) -> DecodedStep {
        let operands = &instruction.operands;
        let inputs = [1, 2, 3].map(|number| self.input(&operands[number.min(operands.len() - 1)]));
        let output = self.output(&operands[0]);
        DecodedStep::Compute(Arithmetic::of_row(
            instruction.specification(),
            instruction.element,
            inputs,
            output,
        ))
    }

    fn collective(&mut self, collective: Collective, instruction: &Instruction) -> DecodedStep {
        let (output, inputs) =
            (instruction.operands).split_at(usize::from(collective != Collective::Barrier));
        let [mask, value, selector] = [0, 1, 2].map(|number| match inputs.get(number) {
            Some(operand) => self.input(operand),
            None => self.frame.integer(0),
        });
        DecodedStep::Collective(WarpStep {
            collective,
            width: instruction.element.width(),
            mask,
            value,
            selector,
            output: output.first().map(|it| self.output(it)),
        })
    }

    fn sized_input(&mut self, operand: &Operand) -> Input {
        let (place, width) = match *operand {
            Operand::Register(register) => (
                self.frame.read(Variable::Register(register)),
                register.width,
            ),
            Operand::Slot(slot) => (self.frame.read(Variable::Slot(slot)), slot.width),
            Operand::Number(number) => (
                self.frame.constant(number.bits(), number.width()),
                number.width(),
            ),
            Operand::Label(label) => (
                self.frame.integer(self.program.label(label).address as i32),
                Width::Word,
            ),
            _ => invalid(),
        };
        Input { place, width }
    }

    fn input(&mut self, operand: &Operand) -> FramePlace {
        self.sized_input(operand).place
    }

    fn pair(&mut self, operands: &[Operand]) -> [FramePlace; 2] {
        [self.input(&operands[0]), self.input(&operands[1])]
    }

    fn inputs<List: FromIterator<Input>>(&mut self, operands: &[Operand]) -> List {
        operands
            .iter()
            .map(|operand| self.sized_input(operand))
            .collect()
    }

    fn output(&mut self, operand: &Operand) -> Output {
        self.frame
            .write(Variable::named_by(operand).unwrap_or_else(|| invalid()))
    }

    fn copy(&mut self, from: Variable, to: &Operand) -> DecodedStep {
        DecodedStep::Copy {
            input: self.frame.read(from),
            output: self.output(to),
        }
    }

    fn expect_results(&mut self, results: &[Type]) {
        for (number, part) in (0..).zip(results.iter().flat_map(|result| result.parts())) {
            self.frame.write(Variable::Result(number, part.width()));
        }
    }

    /// The registers in which a bare program finds its block, thread and global index.
    pub fn declare_indices(&mut self) {
        for index in 5..=7 {
            self.frame.declare(Variable::Register(Register {
                width: Width::Word,
                index,
            }));
        }
    }

    fn classic_access(&mut self, opcode: Opcode, operands: &[Operand]) -> Access {
        let (address, kind) = match opcode {
            Opcode::LoadGlobal | Opcode::LoadShared => {
                (&operands[1], AccessKind::Load(self.output(&operands[0])))
            }
            _ => (&operands[0], AccessKind::Store(self.input(&operands[1]))),
        };
        let forgiving = matches!(opcode, Opcode::LoadShared | Opcode::StoreShared);
        let space = if forgiving {
            Space::Shared
        } else {
            Space::Global
        };
        let (address, zero) = (self.input(address), self.frame.integer(0));
        // Where memory starts at address 0, an address is an index into all of it.
        let (base, index) = if forgiving || self.program.is_bare() {
            (zero, address)
        } else {
            (address, zero)
        };
        Access {
            space,
            element: Element::Int32,
            base,
            index,
            kind,
            forgiving,
        }
    }

    fn access(&mut self, instruction: &Instruction) -> Access {
        let Instruction {
            opcode,
            element,
            ref operands,
            ..
        } = *instruction;
        let after_output = &operands[usize::from(opcode != Opcode::Store)..];
        let [Operand::Space(space), base, index, values @ ..] = after_output else {
            invalid()
        };
        let kind = match (opcode, values) {
            (Opcode::Store, [value]) => AccessKind::Store(self.input(value)),
            (_, [expected, .., value]) | (_, [expected @ value]) => {
                let (expected, value) = (self.input(expected), self.input(value));
                AccessKind::Atomic {
                    row: instruction.specification(),
                    output: self.output(&operands[0]),
                    expected,
                    value,
                }
            }
            (_, []) => AccessKind::Load(self.output(&operands[0])),
        };
        Access {
            space: *space,
            element,
            base: self.input(base),
            index: self.input(index),
            kind,
            forgiving: false,
        }
    }

    fn layout(&mut self, instruction: &Instruction) -> Layout {
        match (instruction.intrinsic(), &instruction.operands[..]) {
            (Some(Intrinsic::ArrayLength), &[ref output, Operand::Array(array)]) => {
                Layout::Length {
                    array,
                    output: self.output(output),
                }
            }
            (Some(Intrinsic::DynamicBytes), [bytes]) => {
                Layout::DynamicBytes(self.sized_input(bytes))
            }
            (Some(Intrinsic::ConstantMemory), [base]) => Layout::Constant {
                base: self.input(base),
                element: instruction.element,
            },
            _ => invalid(),
        }
    }

    fn array_address(&mut self, operands: &[Operand]) -> DecodedStep {
        let Operand::Array(array) = operands[1] else {
            invalid()
        };
        let (declaration, output) = (self.program.array(array), self.output(&operands[0]));
        match declaration.space {
            Space::Local => DecodedStep::LocalAddress {
                array,
                offset: self.frame.local_offset(array, declaration),
                output,
            },
            _ => DecodedStep::SharedAddress { array, output },
        }
    }

    /// The values are an index for each of `axes`, and then the shape.
    fn bound(&mut self, axes: Box<[usize]>, values: &[Operand]) -> DecodedStep {
        let (indices, shape) = values.split_at(axes.len());
        let shape: Box<[_]> = shape.iter().map(|size| self.input(size)).collect();
        let indices = indices.iter().map(|index| self.sized_input(index));
        let checks = indices.zip(axes.iter().map(|&axis| shape[axis])).collect();
        DecodedStep::Bound(Box::new(Bound {
            checks,
            axes,
            shape,
        }))
    }

    fn flag_branch(&mut self, address: u32, wanted: i32, target: &Operand) -> DecodedStep {
        let inputs = [self.frame.read(Variable::Flags), self.frame.integer(wanted)];
        self.branch(
            address,
            Some(Test::new(Opcode::Equal, Element::Int32, inputs)),
            target,
        )
    }

    fn branch(&mut self, address: u32, test: Option<Test>, target: &Operand) -> DecodedStep {
        match (self.fixed_target(target), test) {
            (Some(target), None) => DecodedStep::Jump(self.edge(address, target)),
            (Some(target), Some(test)) => DecodedStep::Branch {
                test,
                edge: self.edge(address, target),
            },
            (None, test) => DecodedStep::Scatter(Box::new(Scatter {
                test,
                selector: self.input(target),
                table: None,
            })),
        }
    }

    fn fixed_target(&self, operand: &Operand) -> Option<i32> {
        match *operand {
            Operand::Label(label) => Some(self.program.label(label).address as i32),
            Operand::Number(number) => Some(number.as_i64() as i32),
            _ => None,
        }
    }

    fn edge(&mut self, address: u32, target: i32) -> Edge {
        let target = landing(address, target, &self.code);
        let repeats = (target < address).then(|| {
            self.loops.push(Loop::new(target..address + 1));
            self.loops.len() as u32 - 1
        });
        Edge { target, repeats }
    }
}

/// Where a branch at `address` goes. To itself it falls through, and outside the code it ends.
pub(crate) fn landing(address: u32, target: i32, code: &Range<u32>) -> u32 {
    match u32::try_from(target) {
        Ok(target) if target == address => address + 1,
        Ok(target) if code.contains(&target) => target,
        _ => code.end,
    }
}

fn count(operand: &Operand) -> u32 {
    let Operand::Number(number) = operand else {
        invalid()
    };
    number.bits() as u32
}

fn invalid() -> ! {
    panic!("the simulator needs a program that `tgc_assembler::validate` accepts")
}
