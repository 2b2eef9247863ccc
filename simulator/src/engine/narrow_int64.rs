//! The fast paths of `int64`, which is computed as `int32` for as long as that gives the same.
//!
//! Under Numba's rules nearly every integer is an `int64`, and nearly every one is
//! [narrow](Summary::is_narrow). So each path here tries that of `int32` with overflow watched, and
//! goes on in 64 bits if it declines.

use tgc_assembler::{Element, Opcode, Width};

use super::Arithmetic;
use super::fast_arithmetic::{map_and_commit, once, opcode_of, plain, words};
use crate::lanes::{Active, Interval, Lane, Registers, Summary, truncate};

/// Arithmetic, or a comparison.
pub(super) fn doubles<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> bool {
    let opcode = const { opcode_of(OPCODE) };
    if let Some(done) = once::<In, Out>(opcode, registers, step, active, watch_overflow) {
        return done;
    }
    let (a, b) = (
        registers.summary(step.inputs[0]),
        registers.summary(step.inputs[1]),
    );
    let is_done = a.is_narrow() & b.is_narrow() && {
        // The wrapping opcodes would not tell that a result has outgrown its word.
        let path = match opcode {
            Opcode::AddWrapping => words::<{ Opcode::Add as u8 }, i32, i32>,
            Opcode::SubtractWrapping => words::<{ Opcode::Subtract as u8 }, i32, i32>,
            Opcode::MultiplyWrapping => words::<{ Opcode::Multiply as u8 }, i32, i32>,
            _ => words::<OPCODE, i32, i32>,
        };
        (opcode != Opcode::ShiftLeft || keeps_every_bit(a.interval, b.interval))
            && path(registers, step, active, true)
    };
    is_done || plain::<OPCODE, In, Out>(registers, step, active, watch_overflow)
}

/// Whether a shift to the left stays within an `int32`.
#[inline(always)]
fn keeps_every_bit(value: Interval, count: Interval) -> bool {
    let shifted = |end: i32| i64::from(end) << count.high;
    (0..31).contains(&count.high)
        && Interval::exactly(shifted(value.low), shifted(value.high)).is_some()
}

/// From `int32`.
pub(super) fn widen(registers: &mut Registers, step: &Arithmetic, active: Active, _: bool) -> bool {
    let input = registers.summary(step.inputs[0]);
    if input.is_uniform() {
        registers.set(step.output, Summary::integer(input.start()), active);
    } else {
        registers.copy_from(registers.frame, step.inputs[0], step.output, active);
    }
    true
}

/// A conversion to another type of register.
pub(super) fn from_doubles<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    if !registers.summary(step.inputs[0]).is_narrow() {
        plain::<OPCODE, In, Out>(registers, step, active, false)
    } else if Out::ELEMENT == Element::Int32 {
        registers.copy_from(registers.frame, step.inputs[0], step.output, active);
        true
    } else {
        plain::<{ Opcode::FromInt32 as u8 }, i32, Out>(registers, step, active, false)
    }
}

pub(super) fn from_float32(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    let is_done = !registers.summary(step.inputs[0]).is_uniform()
        && registers.cpu.run(
            #[inline(always)]
            |_| {
                let is_wide = |a: f32, _| a.abs() >= -(i32::MIN as f32);
                !registers.map_here(
                    step.inputs,
                    active.mask,
                    |a: f32, _: f32, _| truncate(a),
                    is_wide,
                )
            },
        );
    if is_done {
        registers.commit_as(Width::Word, step.output, Interval::ANY, active);
    }
    is_done || plain::<{ Opcode::FromFloat32 as u8 }, f32, i64>(registers, step, active, false)
}

/// `WRAP`, on an index of either width. One that is not negative is only copied.
pub(super) fn wrap_index(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_wrapping: bool,
) -> bool {
    const NATURAL: Interval = Interval {
        low: 0,
        high: i32::MAX,
    };
    let index = step.inputs[0];
    let is_word = step.element == Element::Int32 || registers.summary(index).is_narrow();
    let is_natural = match is_word {
        true => registers.is_within(index, NATURAL, active.mask),
        false => registers
            .test([index; 2], active.mask, |index: i64, _| index < 0)
            .is_empty(),
    };
    if is_natural {
        registers.copy_from(registers.frame, index, step.output, active);
        return true;
    }
    let wrap = |index: i32, size: i32, _| match index.wrapping_add(size) {
        position if (index < 0) & (0..size).contains(&position) => position,
        _ => index,
    };
    // The general path keeps the registers of a lone thread uniform, as the host's must be.
    is_word
        && !watch_wrapping
        && active.mask.count() > 1
        && map_and_commit(registers, step, active, Interval::ANY, wrap)
}
