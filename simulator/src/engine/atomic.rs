//! Atomic instructions. The threads of a block take their turns in order of index.

use std::cell::Cell;

use tgc_assembler::arithmetic::evaluate;
use tgc_assembler::{Element, Number, Opcode};

use crate::decode::{Access, AccessKind};
use crate::lanes::transfer::{Cells, Elements, for_each_lane};
use crate::lanes::{Active, Cpu, Interval, Lane, Output, Place, Registers, WARP};
use crate::memory::{add_atomically, update_atomically};

/// Updates each thread's element. `contended` says that other cores may be at the same elements.
/// Gives the first thread whose sum wrapped.
#[inline(never)]
pub(super) fn update(
    registers: &mut Registers,
    access: &Access,
    elements: &Elements,
    active: Active,
    contended: bool,
) -> Option<usize> {
    let AccessKind::Atomic {
        opcode,
        output,
        value,
        ..
    } = access.kind
    else {
        unreachable!("not an atomic")
    };
    let turns = Turns {
        elements,
        value,
        output,
        active,
        contended,
    };
    // Each use has a closure of its own, in which the opcode is a constant.
    macro_rules! quickly {
        ($lane:ty, $opcode:ident) => {
            turns.run::<$lane>(registers, || Opcode::$opcode)
        };
    }
    match (opcode, access.element) {
        (Opcode::AtomicAdd, Element::Int32) => quickly!(i32, Add),
        (Opcode::AtomicAdd, Element::Int64) => quickly!(i64, Add),
        (Opcode::AtomicAdd, Element::Float32) => quickly!(f32, Add),
        (Opcode::AtomicAdd, Element::Float64) => quickly!(f64, Add),
        (Opcode::AtomicSubtract, Element::Int32) => quickly!(i32, Subtract),
        (Opcode::AtomicSubtract, Element::Float32) => quickly!(f32, Subtract),
        (Opcode::AtomicMinimum, Element::Int32) => quickly!(i32, Minimum),
        (Opcode::AtomicMinimum, Element::Float32) => quickly!(f32, Minimum),
        (Opcode::AtomicMaximum, Element::Int32) => quickly!(i32, Maximum),
        (Opcode::AtomicMaximum, Element::Float32) => quickly!(f32, Maximum),
        (Opcode::AtomicAnd, Element::Int32) => quickly!(i32, And),
        (Opcode::AtomicOr, Element::Int32) => quickly!(i32, Or),
        (Opcode::AtomicXor, Element::Int32) => quickly!(i32, Xor),
        (_, Element::Int64 | Element::Float64) => {
            lane_by_lane::<i64>(registers, access, elements, active, contended)
        }
        _ => lane_by_lane::<i32>(registers, access, elements, active, contended),
    }
}

/// The general path. `T` only has the size of the elements.
#[inline(never)]
pub(super) fn lane_by_lane<T: Lane>(
    registers: &mut Registers,
    access: &Access,
    elements: &Elements,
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
    let (element, mut first_wrapped) = (access.element, None);
    registers.set_each(output, active, |registers, lane| {
        let cell = elements
            .cells::<T>()
            .at(registers.integer(elements.index, lane));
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

/// The fast path, for arithmetic on the usual types.
struct Turns<'a> {
    elements: &'a Elements<'a>,
    value: Place,
    output: Output,
    active: Active<'a>,
    contended: bool,
}

impl Turns<'_> {
    #[inline(always)]
    fn run<T: Lane>(
        &self,
        registers: &mut Registers,
        opcode: impl Fn() -> Opcode,
    ) -> Option<usize> {
        registers.cpu.run_with(
            self,
            registers,
            (),
            (),
            #[inline(always)]
            |cpu, turns, registers, (), ()| {
                if registers.summary(turns.elements.index).is_uniform() {
                    turns.at_one_element::<T>(registers, &opcode);
                } else {
                    turns.at_each_element::<T>(registers, &opcode);
                }
                let wrapped = turns.first_wrapped::<T>(cpu, registers, opcode());
                registers.commit(turns.output, Interval::ANY, turns.active);
                wrapped
            },
        )
    }

    /// One exchange for the whole block. Leaves what each thread saw in the spare row.
    #[inline(always)]
    fn at_one_element<T: Lane>(&self, registers: &mut Registers, opcode: &impl Fn() -> Opcode) {
        let index = registers.summary(self.elements.index).start();
        let (cell, mask) = (self.elements.cells::<T>().at(index), self.active.mask);
        let ((values, ..), olds) = registers.operands::<T, T, T>([self.value; 3]);
        let mut fold = |mut held: T| {
            for warp in mask.span() {
                let (values, olds) = (values.warp(warp), &mut olds[warp]);
                for_each_lane(
                    mask.warp(warp),
                    #[inline(always)]
                    |lane| {
                        olds[lane] = held;
                        held = apply(opcode(), held, values[lane]);
                    },
                );
            }
            held
        };
        if self.contended {
            update_atomically(cell, fold);
        } else {
            cell.set(fold(cell.get()));
        }
    }

    /// Leaves what each thread saw in the spare row.
    #[inline(always)]
    fn at_each_element<T: Lane>(&self, registers: &mut Registers, opcode: &impl Fn() -> Opcode) {
        let (cells, mask): (Cells<T>, _) = (self.elements.cells(), self.active.mask);
        let ((indices, values, _), olds) =
            registers.operands::<i32, T, T>([self.elements.index, self.value, self.value]);
        for warp in mask.span() {
            let (indices, values, olds) = (indices.warp(warp), values.warp(warp), &mut olds[warp]);
            if self.contended {
                for_each_lane(
                    mask.warp(warp),
                    #[inline(always)]
                    |lane| {
                        let (cell, value) = (cells.at(indices[lane]), values[lane]);
                        olds[lane] = if opcode() == Opcode::Add && !T::ELEMENT.is_float() {
                            add_atomically(cell, value)
                        } else {
                            update_atomically(cell, |old| apply(opcode(), old, value))
                        };
                    },
                );
            } else {
                for_each_lane(
                    mask.warp(warp),
                    #[inline(always)]
                    |lane| {
                        let cell = cells.at(indices[lane]);
                        olds[lane] = cell.replace(apply(opcode(), cell.get(), values[lane]));
                    },
                );
            }
        }
    }

    /// Worked out from the old values in the spare row, a warp at a time.
    #[inline(always)]
    fn first_wrapped<T: Lane>(
        &self,
        cpu: Cpu,
        registers: &mut Registers,
        opcode: Opcode,
    ) -> Option<usize> {
        if T::ELEMENT.is_float() || !matches!(opcode, Opcode::Add | Opcode::Subtract) {
            return None;
        }
        let ((values, ..), olds) = registers.operands::<T, T, T>([self.value; 3]);
        for warp in self.active.mask.span() {
            let (values, olds, mut wrapped) = (values.warp(warp), &olds[warp], [0; WARP]);
            for lane in 0..WARP {
                // An integer has wrapped if it moved the wrong way.
                let (old, value) = (olds[lane], values[lane]);
                let new = apply(opcode, old, value);
                let moved_back = if opcode == Opcode::Add {
                    new < old
                } else {
                    new > old
                };
                wrapped[lane] = -i32::from(moved_back != (value < T::zeroed()));
            }
            let bits = cpu.pack(wrapped) & self.active.mask.warp(warp);
            if bits != 0 {
                return Some(warp * WARP + bits.trailing_zeros() as usize);
            }
        }
        None
    }
}

#[inline(always)]
fn apply<T: Lane>(opcode: Opcode, old: T, value: T) -> T {
    match evaluate(opcode, T::ELEMENT, &[old.number(), value.number()]) {
        Ok(result) => T::from_bits(result.value.bits()),
        Err(_) => old,
    }
}
