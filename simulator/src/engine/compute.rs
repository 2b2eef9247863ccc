//! Arithmetic and comparisons for all the active threads of a block.
//!
//! [`Arithmetic::lane_by_lane`] is the general path: it asks [`evaluate`] for each thread, and can
//! name the one at fault. A fast path does the same with one scalar, one formula or one vector
//! loop, and declines whenever a thread might be at fault.

use tgc_assembler::arithmetic::{Undefined, evaluate};
use tgc_assembler::{Element, Number, Opcode, OperandKind};

use super::divide;
use crate::lanes::{
    Active, Interval, Lane, Mask, Output, Place, Prediction, Registers, Summary, predict,
};

#[derive(Clone, Copy)]
pub(crate) struct Arithmetic {
    pub opcode: Opcode,
    pub element: Element,
    /// An instruction with fewer than three repeats its last.
    pub inputs: [Place; 3],
    pub output: Output,
    fast: FastPath,
}

/// Gives false, having changed no register, if the general path must run. The last argument says
/// whether that is so for a result that wraps.
type FastPath = fn(&mut Registers, &Arithmetic, Active, bool) -> bool;

/// A thread, and the inputs with which it went wrong.
pub(crate) struct Culprit {
    pub lane: usize,
    pub inputs: [Number; 3],
}

impl Arithmetic {
    pub fn new(opcode: Opcode, element: Element, inputs: [Place; 3], output: Output) -> Self {
        Self {
            opcode,
            element,
            inputs,
            output,
            fast: fast_path(opcode, element),
        }
    }

    /// Runs a conversion, which cannot go wrong.
    pub fn convert(
        registers: &mut Registers,
        (input, from): (Place, Element),
        (output, to): (Output, Element),
        active: Active,
    ) {
        let conversion = Self::new(Opcode::conversion_from(from), to, [input; 3], output);
        if !conversion.quickly(registers, active, false) {
            let _ = conversion.lane_by_lane(registers, active);
        }
    }

    #[inline(always)]
    pub fn quickly(&self, registers: &mut Registers, active: Active, watch_overflow: bool) -> bool {
        (self.fast)(registers, self, active, watch_overflow)
    }

    /// Gives the first thread whose result wrapped, or the first that has no result.
    pub fn lane_by_lane(
        &self,
        registers: &mut Registers,
        active: Active,
    ) -> Result<Option<Culprit>, (Undefined, Culprit)> {
        let kinds = &self.opcode.specification().operands[1..];
        let types: [Element; 3] =
            std::array::from_fn(|number| match kinds[number.min(kinds.len() - 1)].1 {
                OperandKind::InputOf(element) => element,
                _ => self.element,
            });
        let (mut wrapped, mut undefined) = (None, None);
        registers.set_each(self.output, active, |registers, lane| {
            let inputs = std::array::from_fn(|number| {
                registers.number(self.inputs[number], types[number], lane)
            });
            match evaluate(self.opcode, self.element, &inputs) {
                Ok(result) => {
                    if result.wrapped {
                        wrapped.get_or_insert(Culprit { lane, inputs });
                    }
                    result.value.bits()
                }
                Err(why) => {
                    undefined.get_or_insert((why, Culprit { lane, inputs }));
                    0
                }
            }
        });
        undefined.map_or(Ok(wrapped), Err)
    }
}

fn fast_path(opcode: Opcode, element: Element) -> FastPath {
    /// One copy of a path for each opcode and pair of input and output types.
    macro_rules! choose {
        ($path:ident: $($name:ident)+ => $types:tt) => {
            $(if opcode == Opcode::$name { choose!(@ $path $name $types) })+
        };
        (@ $path:ident $name:ident [$($suffix:ident: $input:ty => $output:ty),+]) => {
            match element {
                $(Element::$suffix => return $path::<{ Opcode::$name as u8 }, $input, $output>,)+
                _ => {}
            }
        };
    }
    choose!(words: Add Subtract Multiply Negate Absolute Minimum Maximum AddWrapping SubtractWrapping
        MultiplyWrapping MultiplyAddWrapping And Or Xor Not ShiftLeft ShiftRight FloorDivide Modulo
        Equal NotEqual Less LessEqual Greater GreaterEqual => [Int32: i32 => i32]);
    choose!(plain: Add Subtract Multiply Negate Absolute Minimum Maximum AddWrapping SubtractWrapping
        MultiplyWrapping And Or Xor Not ShiftLeft ShiftRight FloorDivide Modulo => [Int64: i64 => i64]);
    choose!(plain: Power => [Int32: i32 => i32, Int64: i64 => i64]);
    choose!(plain: Add Subtract Multiply Divide Negate Absolute Minimum Maximum SquareRoot Floor Ceiling
        Round => [Float32: f32 => f32, Float64: f64 => f64]);
    choose!(costly: Power Exponential Logarithm Logarithm2 Sine Cosine Tangent HyperbolicTangent
        ArcTangent2 => [Float32: f32 => f32, Float64: f64 => f64]);
    choose!(plain: Equal NotEqual Less LessEqual Greater GreaterEqual
        => [Int64: i64 => i32, Float32: f32 => i32, Float64: f64 => i32]);
    choose!(plain: FromInt32 => [Int64: i32 => i64, Float32: i32 => f32, Float64: i32 => f64]);
    choose!(plain: FromInt64 => [Int32: i64 => i32, Float32: i64 => f32, Float64: i64 => f64]);
    choose!(plain: FromFloat32 => [Int32: f32 => i32, Int64: f32 => i64, Float64: f32 => f64]);
    choose!(plain: FromFloat64 => [Int32: f64 => i32, Int64: f64 => i64, Float32: f64 => f32]);
    match (opcode, element) {
        (Opcode::Select, Element::Int32 | Element::Float32) => select::<i32>,
        (Opcode::Select, _) => select::<i64>,
        (Opcode::FromInt32, Element::Uint32) => narrow::<{ Element::Uint32 as usize }, i64>,
        (Opcode::FromInt32, Element::Uint8) => narrow::<{ Element::Uint8 as usize }, i32>,
        (Opcode::FromInt32, Element::Bool) => narrow::<{ Element::Bool as usize }, i32>,
        _ => |_, _, _, _| false,
    }
}

const fn opcode_of(number: u8) -> Opcode {
    Opcode::from_number(number).expect("the number of an opcode")
}

/// One lane's result, and whether it wrapped. Inlined, this is a single machine instruction.
#[inline(always)]
fn apply<In: Lane, Out: Lane>(opcode: Opcode, inputs: [In; 3]) -> Option<(Out, bool)> {
    let element = if opcode == Opcode::conversion_from(In::ELEMENT) {
        Out::ELEMENT
    } else {
        In::ELEMENT
    };
    let inputs = [inputs[0].number(), inputs[1].number(), inputs[2].number()];
    let result = evaluate(opcode, element, &inputs).ok()?;
    Some((Out::from_bits(result.value.bits()), result.wrapped))
}

/// Runs an instruction whose inputs are all uniform; `None` if one is not.
#[inline(always)]
fn once<In: Lane, Out: Lane>(
    opcode: Opcode,
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> Option<bool> {
    let [a, b, c] = summaries(opcode, registers, step);
    if !(a.is_uniform() & b.is_uniform() & c.is_uniform()) {
        return None;
    }
    match apply::<In, Out>(
        opcode,
        [
            In::from_bits(a.bits),
            In::from_bits(b.bits),
            In::from_bits(c.bits),
        ],
    ) {
        Some((value, wrapped)) if !(wrapped && watch_overflow) => {
            registers.set(step.output, Summary::uniform(value.number().bits()), active);
            Some(true)
        }
        _ => Some(false),
    }
}

/// The inputs, in a form that shows the optimiser which of them are the same.
#[inline(always)]
fn inputs(opcode: Opcode, step: &Arithmetic) -> [Place; 3] {
    let [a, b, c] = step.inputs;
    if opcode == Opcode::MultiplyAddWrapping {
        [a, b, c]
    } else {
        [a, b, b]
    }
}

#[inline(always)]
fn summaries<'a>(opcode: Opcode, registers: &'a Registers, step: &Arithmetic) -> [&'a Summary; 3] {
    let [a, b, c] = inputs(opcode, step);
    [
        registers.summary(a),
        registers.summary(b),
        registers.summary(c),
    ]
}

/// Runs the vector loop of an instruction that is defined in every active lane.
#[inline(always)]
fn map<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    interval: Interval,
) {
    registers.map(
        inputs(const { opcode_of(OPCODE) }, step),
        active.mask,
        #[inline(always)]
        |a: In, b: In, c: In| {
            apply(const { opcode_of(OPCODE) }, [a, b, c]).map_or(Out::zeroed(), |result| result.0)
        },
    );
    registers.commit(step.output, interval, active);
}

const fn may_be_at_fault(opcode: Opcode) -> bool {
    may_wrap(opcode) || may_be_undefined(opcode)
}

const fn may_wrap(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Add | Subtract | Multiply | Negate | Absolute | FloorDivide | Power
    )
}

const fn may_be_undefined(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        FloorDivide | Modulo | Power | ShiftLeft | ShiftRight
    )
}

/// The path for types of which summaries say nothing but whether they are uniform.
fn plain<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> bool {
    let opcode = const { opcode_of(OPCODE) };
    if let Some(done) = once::<In, Out>(opcode, registers, step, active, watch_overflow) {
        return done;
    }
    let is_risky = watch_overflow || may_be_undefined(opcode);
    if const { !In::ELEMENT.is_float() && may_be_at_fault(opcode_of(OPCODE)) } && is_risky {
        let at_fault = |a: In, b: In| {
            apply::<In, Out>(const { opcode_of(OPCODE) }, [a, b, b])
                .is_none_or(|(_, wrapped)| wrapped && watch_overflow)
        };
        if !registers
            .test([step.inputs[0], step.inputs[1]], active.mask, at_fault)
            .is_empty()
        {
            return false;
        }
    }
    let interval = if opcode.is_comparison() {
        Interval::BOOL
    } else {
        Interval::ANY
    };
    map::<OPCODE, In, Out>(registers, step, active, interval);
    true
}

/// The path for maths functions, which are too slow to waste on inactive lanes.
fn costly<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    let opcode = const { opcode_of(OPCODE) };
    if once::<In, Out>(opcode, registers, step, active, false).is_none() {
        let ((a, b, _), output) = registers.operands::<In, In, Out>(inputs(opcode, step));
        active.mask.for_each(|warp, lane| {
            let (a, b) = (a.warp(warp)[lane], b.warp(warp)[lane]);
            output[warp][lane] = apply(opcode, [a, b, b]).map_or(Out::zeroed(), |result| result.0);
        });
        registers.commit(step.output, Interval::ANY, active);
    }
    true
}

/// The path for `int32`, where summaries often give the result, or show that nothing can go wrong.
fn words<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> bool {
    let opcode = const { opcode_of(OPCODE) };
    if let Some(done) = once::<In, Out>(opcode, registers, step, active, watch_overflow) {
        return done;
    }
    let (low, high) = match predict(opcode, summaries(opcode, registers, step)) {
        Prediction::Exact(summary) => {
            registers.set(step.output, summary, active);
            return true;
        }
        Prediction::Between(low, high) => (low, high),
    };
    let [a, b, _] = step.inputs;
    if const { may_be_undefined(opcode_of(OPCODE)) }
        && !is_defined(opcode, registers, b, active.mask)
    {
        return false;
    }
    let mut interval = Interval::exactly(low, high);
    if const { may_wrap(opcode_of(OPCODE)) } && watch_overflow && interval.is_none() {
        if !registers
            .test([a, b], active.mask, wraps::<OPCODE>)
            .is_empty()
        {
            return false;
        }
        interval = Some(Interval::clamped(low, high));
    }
    let interval = interval.unwrap_or(Interval::ANY);
    if const { matches!(opcode_of(OPCODE), Opcode::FloorDivide | Opcode::Modulo) } {
        divide::divide(registers, [a, b], active.mask, opcode == Opcode::Modulo);
        registers.commit(step.output, interval, active);
    } else {
        map::<OPCODE, In, Out>(registers, step, active, interval);
    }
    true
}

fn is_defined(opcode: Opcode, registers: &mut Registers, right: Place, mask: &Mask) -> bool {
    if matches!(opcode, Opcode::FloorDivide | Opcode::Modulo) {
        registers.summary(right).interval.low > 0
            || registers
                .test([right; 2], mask, |b: i32, _| b == 0)
                .is_empty()
    } else {
        registers.is_within(
            right,
            Interval {
                low: 0,
                high: i32::MAX,
            },
            mask,
        )
    }
}

/// True of every pair that wraps, and of hardly any other. Unlike the overflow flag, it vectorises.
#[inline(always)]
fn wraps<const OPCODE: u8>(a: i32, b: i32) -> bool {
    match const { opcode_of(OPCODE) } {
        Opcode::Add => (a ^ a.wrapping_add(b)) & (b ^ a.wrapping_add(b)) < 0,
        Opcode::Subtract => (a ^ b) & (a ^ a.wrapping_sub(b)) < 0,
        Opcode::Multiply => (a as f32 * b as f32).abs() > 0.999_999 * i32::MAX as f32,
        _ => a == i32::MIN,
    }
}

fn select<T: Lane>(registers: &mut Registers, step: &Arithmetic, active: Active, _: bool) -> bool {
    let [condition, a, b] = step.inputs;
    if registers.summary(condition).is_uniform() {
        let chosen = if registers.summary(condition).start() != 0 {
            a
        } else {
            b
        };
        registers.copy_from(registers.frame, chosen, step.output, active);
    } else {
        let interval = registers
            .summary(a)
            .interval
            .union(registers.summary(b).interval);
        registers.map(step.inputs, active.mask, |condition: i32, a: T, b: T| {
            std::hint::select_unpredictable(condition != 0, a, b)
        });
        registers.commit(step.output, interval, active);
    }
    true
}

/// From `int32` to the element with this index in [`Element::ALL`].
fn narrow<const ELEMENT: usize, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    let cast = |a: i32| {
        Number::Int32(a)
            .cast(const { Element::ALL[ELEMENT] })
            .bits()
    };
    let input = *registers.summary(step.inputs[0]);
    if input.is_uniform() {
        registers.set(step.output, Summary::uniform(cast(input.start())), active);
    } else {
        registers.map(step.inputs, active.mask, |a: i32, _: i32, _| {
            Out::from_bits(cast(a))
        });
        registers.commit(step.output, Interval::ANY, active);
    }
    true
}

/// The condition of a branch.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    inputs: [Place; 2],
    decide: fn(&mut Registers, [Place; 2], &Mask, &mut Mask) -> Option<bool>,
}

impl Test {
    pub fn new(comparison: Opcode, element: Element, inputs: [Place; 2]) -> Self {
        macro_rules! choose {
            ($($name:ident)+) => {
                match (comparison, element) {
                    $((Opcode::$name, Element::Int32) => decide::<{ Opcode::$name as u8 }, i32>,
                    (Opcode::$name, Element::Int64) => decide::<{ Opcode::$name as u8 }, i64>,
                    (Opcode::$name, Element::Float32) => decide::<{ Opcode::$name as u8 }, f32>,
                    (Opcode::$name, Element::Float64) => decide::<{ Opcode::$name as u8 }, f64>,)+
                    _ => unreachable!("{comparison:?} on {element} is no comparison"),
                }
            };
        }
        Self {
            inputs,
            decide: choose!(Equal NotEqual Less LessEqual Greater GreaterEqual),
        }
    }

    /// The answer if the threads of `mask` agree. If not, `holding` gets those for which it is true.
    #[inline(always)]
    pub fn decide(
        &self,
        registers: &mut Registers,
        mask: &Mask,
        holding: &mut Mask,
    ) -> Option<bool> {
        (self.decide)(registers, self.inputs, mask, holding)
    }
}

fn decide<const OPCODE: u8, T: Lane>(
    registers: &mut Registers,
    inputs: [Place; 2],
    mask: &Mask,
    holding: &mut Mask,
) -> Option<bool> {
    #[inline(always)]
    fn holds<const OPCODE: u8, T: Lane>(a: T, b: T) -> bool {
        apply::<T, i32>(const { opcode_of(OPCODE) }, [a, b, b]).is_some_and(|result| result.0 != 0)
    }

    let (a, b) = (registers.summary(inputs[0]), registers.summary(inputs[1]));
    if a.is_uniform() & b.is_uniform() {
        return Some(holds::<OPCODE, T>(
            T::from_bits(a.bits),
            T::from_bits(b.bits),
        ));
    }
    if T::ELEMENT == Element::Int32
        && let Some(answer) = a.interval.decide(const { opcode_of(OPCODE) }, b.interval)
    {
        return Some(answer);
    }
    *holding = registers.test(inputs, mask, holds::<OPCODE, T>);
    (holding.is_empty() || holding.count() == mask.count()).then_some(!holding.is_empty())
}
