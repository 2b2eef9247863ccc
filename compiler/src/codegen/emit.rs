//! Emission: appends one function's blocks to the program, with labels and debug information.

use cranelift_entity::SecondaryMap;
use tgc_assembler::{Element, Instruction, Label, LabelId, Opcode, Operand, Program};
use tgc_diagnostics::Span;

use super::allocated::{AllocatedStep, Code};
use super::jumps::{self, Jump};
use super::variables::Tracker;
use crate::ir::{self, BlockId, UniqueNames};

/// The address of a label whose block has not been emitted yet.
const UNPLACED: u32 = u32::MAX;

pub(super) fn emit(
    code: &Code,
    function: &ir::Function,
    names: &mut UniqueNames,
    program: &mut Program,
) {
    let cfg = code.cfg();
    let plan = jumps::plan(code, &cfg);
    let labels = make_labels(code, &plan, names, program);
    let mut emitter = Emitter {
        program,
        labels,
        tracker: Tracker::new(code, &cfg, function),
    };
    let mut last_loop = None;
    for (id, jumps) in plan {
        emitter.tracker.enter(id);
        if let Some(latch) = cfg.latch(id) {
            // The simulator tells loops apart by where they start.
            if last_loop == Some(emitter.address()) {
                emitter.pad(code.blocks[latch].span);
            }
            last_loop = Some(emitter.address());
        }
        if let Some(LabelId(label)) = emitter.labels[id] {
            emitter.program.labels[label as usize].address = emitter.address();
        }
        for step in &code.blocks[id].steps {
            if let AllocatedStep::Run(instruction) = step {
                emitter.push(instruction.clone());
            }
            emitter.tracker.pass(step);
        }
        jumps.into_iter().for_each(|jump| emitter.jump(jump));
    }
}

/// Gives a label to each block that something jumps to.
fn make_labels(
    code: &Code,
    plan: &[(BlockId, Vec<Jump>)],
    names: &mut UniqueNames,
    program: &mut Program,
) -> SecondaryMap<BlockId, Option<LabelId>> {
    let mut targeted = SecondaryMap::<BlockId, bool>::new();
    for jump in plan.iter().flat_map(|(_, jumps)| jumps) {
        jump.targets
            .iter()
            .for_each(|&target| targeted[target] = true);
    }
    let mut labels = SecondaryMap::new();
    for &(block, _) in plan.iter().filter(|&&(block, _)| targeted[block]) {
        labels[block] = Some(LabelId(program.labels.len() as u32));
        program.labels.push(Label {
            name: names.take(&label_text(&code.blocks[block].label)),
            address: UNPLACED,
        });
    }
    labels
}

/// A block in IR text can have any name, even `R1` or `inf`. With an underscore, and no digit
/// first, it cannot be read as anything but a label.
fn label_text(label: &str) -> String {
    let text = label.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    if text.contains('_') && text.starts_with(char::is_alphabetic) {
        text
    } else {
        format!("at_{text}")
    }
}

struct Emitter<'a> {
    program: &'a mut Program,
    labels: SecondaryMap<BlockId, Option<LabelId>>,
    tracker: Tracker<'a>,
}

impl Emitter<'_> {
    fn address(&self) -> u32 {
        self.program.code.len() as u32
    }

    fn push(&mut self, instruction: Instruction) {
        self.tracker.record(self.address(), self.program);
        self.program.code.push(instruction);
    }

    fn pad(&mut self, span: Option<Span>) {
        self.push(Instruction::new(
            Opcode::Nop,
            Element::Int32,
            Vec::new(),
            span,
        ));
    }

    fn jump(&mut self, jump: Jump) {
        let mut instruction = jump.instruction;
        for target in jump.targets {
            let Some(label) = self.labels[target] else {
                continue;
            };
            // A branch to itself would fall through, and end a loop that should go on.
            if self.program.label(label).address == self.address() {
                self.pad(instruction.span);
            }
            instruction.operands.push(Operand::Label(label));
        }
        self.push(instruction);
    }
}
