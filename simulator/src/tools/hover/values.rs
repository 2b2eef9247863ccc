//! Copies an instruction's operands, and the arrays that they name, out of a running block.

use tgc_assembler::Operand;

use super::Contents;
use crate::array::ArrayView;
use crate::checks::Checker;
use crate::decode::DecodedStep;
use crate::engine::{Argument, Block, Launch};
use crate::lanes::Mask;
use crate::memory::GlobalMemory;

/// Leaves no value, one for all the threads of the mask, or one for each.
pub(super) fn read(
    operand: &Operand,
    block: &Block,
    mask: &Mask,
    launch: &Launch,
    values: &mut Vec<u64>,
) {
    values.clear();
    match operand {
        Operand::Number(number) => values.push(number.bits()),
        Operand::Label(label) => values.push(launch.prepared.program.label(*label).address.into()),
        _ => {
            let Some(input) = block.routine(launch).input(operand) else {
                return;
            };
            let lanes = if block.registers.summary(input.place).is_uniform() {
                1
            } else {
                mask.count()
            };
            values.extend(
                mask.lanes()
                    .take(lanes)
                    .map(|lane| input.integer(&block.registers, lane).bits()),
            );
        }
    }
}

/// Those of a `PRINT` or an `ASSERT`, as the first running thread sees them.
pub(super) fn arrays(
    address: u32,
    block: &Block,
    (launch, memory): (&Launch, &GlobalMemory),
    checker: &mut Checker,
) -> Vec<Contents> {
    let (format, inputs) = match (
        &launch.prepared.program.code[address as usize].operands[..],
        &launch.prepared.steps[address as usize],
    ) {
        ([Operand::Format(format), ..], DecodedStep::Print(inputs))
        | ([_, Operand::Format(format), ..], DecodedStep::Assert { values: inputs, .. }) => {
            (format, inputs)
        }
        _ => return Vec::new(),
    };
    let lane = block.running().extent().start;
    let contents = |argument: Argument| {
        let (start, words) = argument.run();
        let Argument::Array {
            array_type, shape, ..
        } = argument
        else {
            return None;
        };
        let (element, size) = (array_type.element, array_type.element.words() as usize);
        let run = (start, words.min(size * Contents::ELEMENTS));
        let words = block
            .copy_words(array_type.space, run, lane, (launch, memory))
            .unwrap_or_default();
        let view = ArrayView {
            element,
            shape: shape.clone(),
            words: &words,
        };
        let mut is_written = |word: i32| {
            checker
                .first_unwritten(lane, array_type.space, (word, size))
                .is_none()
        };
        let first = (start..)
            .step_by(size)
            .zip(view.numbers())
            .map(|(word, number)| is_written(word).then_some(number));
        Some(Contents {
            element,
            shape: shape.to_vec(),
            first: first.collect(),
        })
    };
    block
        .arguments(format.types(), inputs, lane)
        .into_iter()
        .filter_map(contents)
        .collect()
}
