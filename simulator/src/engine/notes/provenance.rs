//! Where did each NaN and each infinity in a block come from?
//!
//! This is taint tracking, thread by thread. It is slow, so only a second look uses it.

use rustc_hash::FxHashMap;
use tgc_assembler::{Element, Number, Opcode, Operand, Space, Specification};

use crate::decode::{Access, AccessKind, DecodedStep};
use crate::engine::{Arithmetic, Block, Launch};
use crate::lanes::{FramePlace, WARP};
use crate::memory::GlobalMemory;

/// One thread's execution of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub address: u32,
    pub lane: usize,
    pub row: &'static Specification,
    pub element: Element,
    pub inputs: [Number; 3],
}

#[derive(Clone, Copy)]
pub(super) enum Infinity {
    /// From finite numbers.
    Made(Operation),
    /// By the load at `address`, from global memory.
    Read { address: u32, word: i64 },
    /// A constant or an argument.
    Given,
}

/// A NaN that was a constant, an argument or an input has none.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    Infinity(Infinity),
    Nan(Operation, Option<Infinity>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// Counted over all frames, and with its lane.
    Register(usize, usize),
    /// An argument or a result on its way, with its lane.
    Passed(usize, usize),
    /// The lane is 0 unless the word is local.
    Word(Space, i64, usize),
}

/// A cause may outlast its value, so it only counts while its holder has a value of that kind.
#[derive(Default)]
pub(super) struct Provenance(FxHashMap<Holder, Cause>);

type Traced = (Number, Option<Cause>);

impl Provenance {
    /// Comes before these lanes execute the instruction at `address`.
    pub fn follow(
        &mut self,
        (address, lanes): (u32, &[usize]),
        block: &Block,
        (launch, memory): (&Launch, &GlobalMemory),
    ) {
        let step = &launch.prepared.steps[address as usize];
        let instruction = &launch.prepared.program.code[address as usize];
        let offers = match step {
            DecodedStep::Collective(step) => self.offers(step.value, lanes, block),
            _ => FxHashMap::default(),
        };
        for &lane in lanes {
            let register = |place| register(block, place, lane);
            let cause = match step {
                DecodedStep::Copy { input, .. } => {
                    self.get(match (instruction.opcode, &instruction.operands[1]) {
                        (Opcode::Parameter | Opcode::Result, Operand::Number(number)) => {
                            Holder::Passed(number.bits() as usize, lane)
                        }
                        _ => register(*input),
                    })
                }
                DecodedStep::Call {
                    arguments: values, ..
                }
                | DecodedStep::Return(values) => {
                    for (number, value) in values.iter().enumerate() {
                        let cause = self.get(register(value.place));
                        self.set(Holder::Passed(number, lane), cause);
                    }
                    None
                }
                DecodedStep::Compute(step) => self.compute(step, (address, lane), block, launch),
                DecodedStep::Access(access) if access.element.is_float() => {
                    self.access(access, (address, lane), block, memory)
                }
                _ => offers.get(&(lane / WARP)).copied(),
            };
            if let Some(output) = step.output() {
                self.set(register(output.place), cause);
            }
        }
    }

    /// One thread's value, with its cause.
    pub fn read(
        &self,
        block: &Block,
        (place, element): (FramePlace, Element),
        lane: usize,
    ) -> Traced {
        let value = block.registers.number(place, element, lane);
        let cause = match value.as_f64() {
            number if number.is_finite() => None,
            number => (self.get(register(block, place, lane)))
                .filter(|cause| matches!(cause, Cause::Nan(..)) == number.is_nan()),
        };
        (value, cause)
    }

    fn get(&self, holder: Holder) -> Option<Cause> {
        self.0.get(&holder).copied()
    }

    fn set(&mut self, holder: Holder, cause: Option<Cause>) {
        match cause {
            Some(cause) => _ = self.0.insert(holder, cause),
            None if self.0.is_empty() => {}
            None => _ = self.0.remove(&holder),
        }
    }

    /// For each warp, the cause that a shuffle may hand to any of its lanes. A NaN's goes first.
    fn offers(&self, value: FramePlace, lanes: &[usize], block: &Block) -> FxHashMap<usize, Cause> {
        let mut offers = FxHashMap::default();
        for &lane in lanes {
            if let Some(cause) = self.get(register(block, value, lane)) {
                let offer = offers.entry(lane / WARP).or_insert(cause);
                if let (Cause::Infinity(_), Cause::Nan(..)) = (*offer, cause) {
                    *offer = cause;
                }
            }
        }
        offers
    }

    fn compute(
        &self,
        step: &Arithmetic,
        (address, lane): (u32, usize),
        block: &Block,
        launch: &Launch,
    ) -> Option<Cause> {
        if !step.element.is_float() {
            return None;
        }
        let (types, element) = (step.input_types(), step.element);
        let [a, b, c] = [0, 1, 2].map(|it| self.read(block, (step.inputs[it], types[it]), lane));
        let apply = |address, row, inputs| apply((address, lane), row, element, inputs);
        if step.opcode == Opcode::Select {
            return if a.0.bits() != 0 { b.1 } else { c.1 };
        } else if !step.is_fused {
            return apply(address, step.row(), [a, b, c])?.1;
        }
        let product = apply(address - 1, Opcode::Multiply.specification(), [a, b, b])?;
        let operands = |address: u32| &launch.prepared.program.code[address as usize].operands;
        let inputs = match operands(address)[1] == operands(address - 1)[0] {
            true => [product, c, c],
            false => [c, product, product],
        };
        apply(address, step.row(), inputs)?.1
    }

    /// Gives the cause of what is read.
    fn access(
        &mut self,
        access: &Access,
        (address, lane): (u32, usize),
        block: &Block,
        memory: &GlobalMemory,
    ) -> Option<Cause> {
        let word = access.word_address(&block.registers, lane);
        let owner = if access.space == Space::Local {
            lane
        } else {
            0
        };
        let holder = Holder::Word(access.space, word, owner);
        let old = self.get(holder).or_else(|| {
            let is_infinite = access.space == Space::Global
                && memory
                    .float(word, access.element)
                    .is_some_and(f64::is_infinite);
            is_infinite.then_some(Cause::Infinity(Infinity::Read { address, word }))
        });
        let of = |value| self.read(block, (value, access.element), lane).1;
        let new = match (access.kind, self.get(holder)) {
            (AccessKind::Load(_), _) | (AccessKind::Atomic { .. }, Some(Cause::Nan(..))) => {
                return old;
            }
            (AccessKind::Store(value), _) => of(value),
            (AccessKind::Atomic { value, .. }, held) => of(value).or(held),
        };
        self.set(holder, new);
        old
    }
}

fn register(block: &Block, place: FramePlace, lane: usize) -> Holder {
    Holder::Register(block.registers.frame + place.0 as usize, lane)
}

/// The result of an operation that gives a float.
fn apply(
    (address, lane): (u32, usize),
    row: &'static Specification,
    element: Element,
    inputs: [Traced; 3],
) -> Option<Traced> {
    let values = inputs.map(|input| input.0);
    let result = row.evaluate(element, &values).ok()?.value;
    // What comes from bits alone, as a loaded `float16` does, was not made here.
    if result.as_f64().is_finite() || !values[0].element().is_float() {
        return Some((result, None));
    }
    let operation = Operation {
        address,
        lane,
        row,
        element,
        inputs: values,
    };
    let with = |test: fn(f64) -> bool| inputs.into_iter().filter(move |it| test(it.0.as_f64()));
    let infinity = with(f64::is_infinite).next().map(|input| match input.1 {
        Some(Cause::Infinity(infinity)) => infinity,
        _ => Infinity::Given,
    });
    // With a NaN that was given, the result would have been one anyway.
    let cause = match with(f64::is_nan).min_by_key(|input| input.1.is_some()) {
        Some(nan) => nan.1,
        None if result.as_f64().is_nan() => Some(Cause::Nan(operation, infinity)),
        None => Some(Cause::Infinity(
            infinity.unwrap_or(Infinity::Made(operation)),
        )),
    };
    Some((result, cause))
}
