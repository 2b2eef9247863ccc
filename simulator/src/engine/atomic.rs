//! Atomic instructions. The threads of a block take their turns in order of index.

use std::cell::Cell;

use tgc_assembler::arithmetic::evaluate;
use tgc_assembler::{Element, Number, Opcode};

use crate::lanes::transfer::Elements;
use crate::lanes::{Active, Interval, Lane, Output, Place, Registers, WARP};
use crate::memory::update_atomically;
use crate::prepare::{Access, AccessKind};

/// Updates each thread's element. `contended` says that other cores may be at the same elements.
/// Gives the first thread whose sum wrapped.
#[inline(never)]
pub(super) fn update<T: Lane>(
    registers: &mut Registers,
    access: &Access,
    elements: Elements<T>,
    active: Active,
    contended: bool,
) -> Option<usize> {
    let AccessKind::Atomic {
        opcode,
        output,
        expected,
        value,
    } = access.kind
    else {
        unreachable!("not an atomic")
    };
    let step = Additions {
        elements,
        value,
        output,
        active,
        contended,
    };
    match (opcode, access.element) {
        (Opcode::AtomicAdd, Element::Int32) => return step.run::<i32>(registers),
        (Opcode::AtomicAdd, Element::Float32) => return step.run::<f32>(registers),
        (Opcode::AtomicAdd, Element::Int64) => return step.run::<i64>(registers),
        (Opcode::AtomicAdd, Element::Float64) => return step.run::<f64>(registers),
        _ => {}
    }
    let (element, mut first_wrapped) = (access.element, None);
    registers.set_each(output, active, |registers, lane| {
        let cell = elements.at(registers.integer(elements.index, lane));
        let [expected, value] =
            [expected, value].map(|place| registers.number(place, element, lane));
        let read = |held: T| Number::from_bits(element, held.number().bits());
        let (old, wrapped) = exchange(cell, contended, |old| {
            let (new, wrapped) = combine(opcode, element, read(old), expected, value);
            (T::from_bits(new.bits()), wrapped)
        });
        first_wrapped = first_wrapped.or(wrapped.then_some(lane));
        read(old).bits()
    });
    first_wrapped
}

/// An element's new value, and whether it wrapped.
pub(super) fn combine(
    opcode: Opcode,
    element: Element,
    old: Number,
    expected: Number,
    value: Number,
) -> (Number, bool) {
    let (value, expected) = (value.cast(element), expected.cast(element));
    let arithmetic = match opcode {
        Opcode::AtomicAdd => Opcode::Add,
        Opcode::AtomicSubtract => Opcode::Subtract,
        Opcode::AtomicMinimum => Opcode::Minimum,
        Opcode::AtomicMaximum => Opcode::Maximum,
        Opcode::AtomicAnd => Opcode::And,
        Opcode::AtomicOr => Opcode::Or,
        Opcode::AtomicXor => Opcode::Xor,
        Opcode::AtomicCompareExchange if old != expected => return (old, false),
        _ => return (value, false),
    };
    let result = evaluate(arithmetic, element.read_as(), &[old, value]);
    result.map_or((old, false), |result| {
        (result.value.cast(element), result.wrapped)
    })
}

/// Replaces a cell. Gives its old value, and what `update` said besides.
#[inline(always)]
fn exchange<T: Lane>(
    cell: &Cell<T>,
    contended: bool,
    update: impl Fn(T) -> (T, bool),
) -> (T, bool) {
    let old = if contended {
        update_atomically(cell, |old| update(old).0)
    } else {
        cell.replace(update(cell.get()).0)
    };
    (old, update(old).1)
}

/// The fast path, for `atomic.add`.
struct Additions<'a, T> {
    elements: Elements<'a, T>,
    value: Place,
    output: Output,
    active: Active<'a>,
    contended: bool,
}

impl<T: Lane> Additions<'_, T> {
    /// `T` only has the size of the elements; `Summand` is their type.
    #[inline(always)]
    fn run<Summand: Lane>(self, registers: &mut Registers) -> Option<usize> {
        let Self {
            elements,
            value,
            output,
            active,
            contended,
        } = self;
        let ((indices, values, _), olds) =
            registers.operands::<i32, T, T>([elements.index, value, value]);
        let mut first_wrapped = usize::MAX;
        active.mask.for_each(|warp, lane| {
            let read = |held: T| Summand::from_bits(held.number().bits()).number();
            let value = read(values.warp(warp)[lane]);
            let (old, wrapped) =
                exchange(elements.at(indices.warp(warp)[lane]), contended, |old| {
                    let sum = evaluate(Opcode::Add, Summand::ELEMENT, &[read(old), value]);
                    sum.map_or((old, false), |sum| {
                        (T::from_bits(sum.value.bits()), sum.wrapped)
                    })
                });
            olds[warp][lane] = old;
            if wrapped {
                first_wrapped = first_wrapped.min(warp * WARP + lane);
            }
        });
        registers.commit(output, Interval::ANY, active);
        (first_wrapped != usize::MAX).then_some(first_wrapped)
    }
}
