//! Atomic instructions. The threads of a block take their turns in order of index.

use tgc_assembler::arithmetic::evaluate;
use tgc_assembler::{Element, Intrinsic, Number, Opcode, Semantics, Specification};

use crate::decode::{Access, AccessKind};
use crate::lanes::transfer::{Cells, Elements, for_each_lane};
use crate::lanes::{Active, Cpu, FramePlace, Interval, Lane, Output, Registers, WARP};
use crate::memory::SyncCell;

/// One dispatch of an atomic instruction.
pub(super) struct Atomic<'a> {
    row: &'static Specification,
    element: Element,
    elements: &'a Elements<'a>,
    expected: FramePlace,
    value: FramePlace,
    output: Output,
    active: Active<'a>,
    /// Whether other cores may be at the same elements.
    contended: bool,
}

impl<'a> Atomic<'a> {
    #[inline(always)]
    pub fn new(
        access: &Access,
        elements: &'a Elements,
        active: Active<'a>,
        contended: bool,
    ) -> Self {
        let AccessKind::Atomic {
            row,
            output,
            expected,
            value,
        } = access.kind
        else {
            unreachable!("not an atomic")
        };
        Self {
            row,
            element: access.element,
            elements,
            expected,
            value,
            output,
            active,
            contended,
        }
    }

    /// Updates each thread's element. Gives the first thread whose sum wrapped.
    #[inline(never)]
    pub fn update(&self, registers: &mut Registers) -> Option<usize> {
        let _turn =
            (self.contended && self.element.words() == 2).then(|| self.elements.buffer.lock());
        // Each use has a closure of its own, in which the opcode is a constant.
        macro_rules! quickly {
            ($lane:ty, $opcode:ident) => {
                self.quickly::<$lane>(registers, || Opcode::$opcode)
            };
        }
        match (self.row.opcode, self.element) {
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
            (_, Element::Int64 | Element::Float64) => self.lane_by_lane::<i64>(registers),
            _ => self.lane_by_lane::<i32>(registers),
        }
    }

    /// The general path. `T` only has the size of the elements.
    #[inline(never)]
    pub fn lane_by_lane<T: Lane>(&self, registers: &mut Registers) -> Option<usize> {
        let (element, cells, mut first_wrapped) = (self.element, self.elements.cells::<T>(), None);
        registers.set_each(self.output, self.active, |registers, lane| {
            let cell = cells.at(registers.integer(self.elements.index, lane));
            let [expected, value] =
                [self.expected, self.value].map(|place| registers.number(place, element, lane));
            let read = |held: T| Number::from_bits(element, held.number().bits());
            let combine = |old: T| combine(self.row, element, read(old), expected, value);
            let old = exchange(cell, self.contended, |old| {
                T::from_bits(combine(old).0.bits())
            });
            first_wrapped = first_wrapped.or(combine(old).1.then_some(lane));
            read(old).bits()
        });
        first_wrapped
    }

    /// The fast path, for arithmetic on the usual types.
    #[inline(always)]
    fn quickly<T: Lane>(
        &self,
        registers: &mut Registers,
        opcode: impl Fn() -> Opcode,
    ) -> Option<usize> {
        registers.cpu.run(
            #[inline(always)]
            |cpu| {
                if registers.summary(self.elements.index).is_uniform() {
                    self.at_one_element::<T>(registers, &opcode);
                } else {
                    self.at_each_element::<T>(registers, &opcode);
                }
                let wrapped = self.first_wrapped::<T>(cpu, registers, opcode());
                registers.commit(self.output, Interval::ANY, self.active);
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
        let fold = |mut held: T| {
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
        exchange(cell, self.contended, fold);
    }

    /// Leaves what each thread saw in the spare row.
    #[inline(always)]
    fn at_each_element<T: Lane>(&self, registers: &mut Registers, opcode: &impl Fn() -> Opcode) {
        let (cells, mask): (Cells<T>, _) = (self.elements.cells(), self.active.mask);
        let ((indices, values, _), olds) =
            registers.operands::<i32, T, T>([self.elements.index, self.value, self.value]);
        for warp in mask.span() {
            let (indices, values, olds) = (indices.warp(warp), values.warp(warp), &mut olds[warp]);
            // A loop for each case, so that the choice is made once.
            macro_rules! each_lane {
                ($contended:literal) => {
                    for_each_lane(
                        mask.warp(warp),
                        #[inline(always)]
                        |lane| {
                            let (cell, value) = (cells.at(indices[lane]), values[lane]);
                            olds[lane] = match (opcode(), T::ELEMENT) {
                                (Opcode::Add, Element::Int32) if $contended => {
                                    cell.add_int32(value)
                                }
                                _ => exchange(cell, $contended, |old| apply(opcode(), old, value)),
                            };
                        },
                    )
                };
            }
            match self.contended {
                true => each_lane!(true),
                false => each_lane!(false),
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

/// An element's new value, and whether it wrapped.
pub(crate) fn combine(
    row: &Specification,
    element: Element,
    old: Number,
    expected: Number,
    value: Number,
) -> (Number, bool) {
    let (value, expected) = (value.cast(element), expected.cast(element));
    if let Some(Semantics::Atomic(update)) = row.intrinsic.map(Intrinsic::semantics) {
        return (update(old, value).cast(element), false);
    }
    let arithmetic = match row.opcode {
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

/// Replaces a cell, and gives its old value.
#[inline(always)]
fn exchange<T: Lane>(cell: &SyncCell<T>, contended: bool, mut update: impl FnMut(T) -> T) -> T {
    if contended {
        return cell.update(update);
    }
    let old = cell.get();
    cell.set(update(old));
    old
}
