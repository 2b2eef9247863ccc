//! Copies an instruction's operands, and the arrays that they name, out of a running block.

use tgc_assembler::{DebugType, Element, Operand, Placement, Scalar};

use super::Contents;
use crate::checks::Checker;
use crate::decode::{DecodedStep, Input};
use crate::engine::{Block, Launch};
use crate::lanes::Mask;
use crate::memory::GlobalMemory;

/// The elements that are kept of an array within one record.
const MOST_OF_A_FIELD: u64 = 4;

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

/// Those of a `PRINT` or an `ASSERT`, as the first running thread sees them. A field of one
/// record has its first elements in each running thread, one thread after another.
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
    let mut inputs = inputs.iter();
    let contents = |of: DebugType| {
        let own: Vec<_> = inputs.by_ref().take(of.registers()).collect();
        let view = of.view?;
        let placed = |lane| {
            let register = |input: &&Input| {
                let number = block.registers.number(input.place, Element::Int32, lane);
                number.as_i64()
            };
            Placement::of(of, &own.iter().map(register).collect::<Vec<_>>())
        };
        let (lanes, most) = match of.field {
            Some(field) if field.dimensions == 0 => (usize::MAX, MOST_OF_A_FIELD),
            _ => (1, Contents::ELEMENTS as u64),
        };
        let mut scalars: Vec<Option<Scalar>> = Vec::new();
        for lane in block.running().lanes().take(lanes) {
            let array = placed(lane)?;
            let element = |flat| {
                let start = array.address_at(flat).try_into().ok()?;
                let run = (start, of.dtype.words() as usize);
                let words = block.copy_words(view.space, run, lane, (launch, memory))?;
                let is_written = checker.first_unwritten(lane, view.space, run).is_none();
                let scalar =
                    Scalar::from_memory(of.dtype, |index| words.get(index as usize).copied());
                Some(scalar.filter(|_| is_written))
            };
            scalars.extend((0..array.size().min(most)).map_while(element));
        }
        let array = placed(block.running().extent().start)?;
        Some(Contents {
            element: of.dtype.element().unwrap_or(of.dtype.register()),
            first: scalars.iter().map(|it| it.map(Scalar::real)).collect(),
            shape: array.shape,
            scalars,
        })
    };
    format.source_types().filter_map(contents).collect()
}
