//! The fast paths of arithmetic: one scalar, one formula or one vector loop.
//!
//! Each is a copy for one opcode and type, so that a dispatch decides nothing that could be decided
//! in advance. Uniform inputs are dealt with first, before anything is set up for a loop.

use tgc_assembler::arithmetic::evaluate;
use tgc_assembler::{Element, Opcode, Width};

use super::maths::costly;
use super::narrow_int64::{doubles, from_doubles, from_float32, widen};
use super::{Arithmetic, divide};
use crate::lanes::{
    Active, Cpu, FramePlace, Interval, Lane, Mask, Prediction, Registers, Summary, predict,
    truncate,
};

/// Gives false, having changed no register, if the general path must run. The last argument says
/// whether that is so for a result that wraps.
pub(super) type FastPath = fn(&mut Registers, &Arithmetic, Active, bool) -> bool;

pub(super) fn fast_path(opcode: Opcode, element: Element) -> FastPath {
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
    choose!(doubles: Add Subtract Multiply Negate Absolute Minimum Maximum AddWrapping SubtractWrapping
        MultiplyWrapping And Or Xor Not ShiftLeft ShiftRight FloorDivide Modulo => [Int64: i64 => i64]);
    choose!(doubles: Equal NotEqual Less LessEqual Greater GreaterEqual => [Int64: i64 => i32]);
    choose!(plain: Power => [Int32: i32 => i32, Int64: i64 => i64]);
    choose!(plain: Add Subtract Multiply Divide Negate Absolute Minimum Maximum SquareRoot Floor Ceiling
        Round => [Float32: f32 => f32, Float64: f64 => f64]);
    choose!(costly: Power Exponential Logarithm Logarithm2 Sine Cosine Tangent HyperbolicTangent
        ArcTangent2 => [Float32: f32 => f32, Float64: f64 => f64]);
    choose!(plain: Equal NotEqual Less LessEqual Greater GreaterEqual
        => [Float32: f32 => i32, Float64: f64 => i32]);
    choose!(plain: FromInt32 => [Float32: i32 => f32, Float64: i32 => f64]);
    choose!(from_doubles: FromInt64 => [Int32: i64 => i32, Float32: i64 => f32, Float64: i64 => f64]);
    choose!(plain: FromFloat32 => [Int32: f32 => i32, Float64: f32 => f64]);
    choose!(plain: FromFloat64 => [Int32: f64 => i32, Int64: f64 => i64, Float32: f64 => f32]);
    macro_rules! cuts {
        ($($element:ident => $output:ty),+) => {
            match (opcode, element) {
                $((Opcode::FromInt32, Element::$element) => return cut::<{ Element::$element as usize }, i32, $output>,
                (Opcode::FromInt64, Element::$element) => return cut::<{ Element::$element as usize }, i64, $output>,)+
                _ => {}
            }
        };
    }
    cuts!(Bool => i32, Int8 => i32, Uint8 => i32, Int16 => i32, Uint16 => i32, Uint32 => i64);
    match (opcode, element) {
        (Opcode::Select, Element::Int32 | Element::Float32) => select::<i32>,
        (Opcode::Select, _) => select::<i64>,
        (Opcode::FromInt32, Element::Int64) => widen,
        (Opcode::FromFloat32, Element::Int64) => from_float32,
        _ => |_, _, _, _| false,
    }
}

pub(super) const fn opcode_of(number: u8) -> Opcode {
    Opcode::from_number(number).expect("the number of an opcode")
}

/// One lane's result, and whether it wrapped. Inlined, this is a single machine instruction.
#[inline(always)]
pub(super) fn apply<In: Lane, Out: Lane>(opcode: Opcode, inputs: [In; 3]) -> Option<(Out, bool)> {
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
pub(super) fn once<In: Lane, Out: Lane>(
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
fn inputs(opcode: Opcode, step: &Arithmetic) -> [FramePlace; 3] {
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

/// One lane of an instruction that is defined in every active lane.
#[inline(always)]
fn lane<const OPCODE: u8, In: Lane, Out: Lane>(a: In, b: In, c: In) -> Out {
    let opcode = const { opcode_of(OPCODE) };
    if opcode == Opcode::FromFloat32 && Out::ELEMENT == Element::Int32 {
        return Out::from_bits(truncate(f32::from_bits(a.number().bits() as u32)) as u64);
    }
    apply(opcode, [a, b, c]).map_or(Out::zeroed(), |result| result.0)
}

/// Puts an instruction's results in the spare row. Says whether `is_suspect` held in some lane.
#[inline(always)]
fn map<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    mask: &Mask,
    is_suspect: impl Fn(In, In) -> bool,
) -> bool {
    registers.map_here(
        inputs(const { opcode_of(OPCODE) }, step),
        mask,
        #[inline(always)]
        |a, b, c| lane::<OPCODE, In, Out>(a, b, c),
        is_suspect,
    )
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
pub(super) fn plain<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> bool {
    registers.cpu.run_with(
        registers,
        step,
        active,
        watch_overflow,
        #[inline(always)]
        |_, registers, step, active, watch_overflow| {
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
                let inputs = [step.inputs[0], step.inputs[1]];
                if !registers.test(inputs, active.mask, at_fault).is_empty() {
                    return false;
                }
            }
            let interval = match opcode.is_comparison() {
                true => Interval::BOOL,
                false => Interval::ANY,
            };
            map::<OPCODE, In, Out>(registers, step, active.mask, |_, _| false);
            registers.commit_as(Out::WIDTH, step.output, interval, active);
            true
        },
    )
}

/// The path for [`Arithmetic::fused`], which stores one row where two instructions would store two.
pub(super) fn multiply_add<T: Lane + std::ops::Add<Output = T> + std::ops::Mul<Output = T>>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    let [a, b, c] = summaries(Opcode::MultiplyAddWrapping, registers, step);
    if a.is_uniform() & b.is_uniform() & c.is_uniform() {
        let result = T::from_bits(a.bits) * T::from_bits(b.bits) + T::from_bits(c.bits);
        registers.set(
            step.output,
            Summary::uniform(result.number().bits()),
            active,
        );
        return true;
    }
    map_and_commit(
        registers,
        step,
        active,
        Interval::ANY,
        |a: T, b: T, c: T| a * b + c,
    )
}

#[inline(always)]
pub(super) fn map_and_commit<A: Lane, B: Lane, T: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    interval: Interval,
    operation: impl Fn(A, B, B) -> T,
) -> bool {
    registers.cpu.run_with(
        registers,
        step,
        active,
        interval,
        #[inline(always)]
        move |_, registers, step, active, interval| {
            registers.map_here(step.inputs, active.mask, operation, |_, _| false);
            registers.commit_as(T::WIDTH, step.output, interval, active);
            true
        },
    )
}

/// The path for `int32`, where summaries often give the result, or show that nothing can go wrong.
#[inline(never)]
pub(super) fn words<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> bool {
    registers.cpu.run_with(
        registers,
        step,
        active,
        watch_overflow,
        #[inline(always)]
        |cpu, registers, step, active, watch_overflow| {
            let opcode = const { opcode_of(OPCODE) };
            if let Some(done) = once::<In, Out>(opcode, registers, step, active, watch_overflow) {
                return done;
            }
            varying_words::<OPCODE>(cpu, registers, step, active, watch_overflow)
        },
    )
}

#[inline(always)]
fn varying_words<const OPCODE: u8>(
    cpu: Cpu,
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> bool {
    let opcode = const { opcode_of(OPCODE) };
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
    let exact = Interval::exactly(low, high);
    let is_risky = const { may_wrap(opcode_of(OPCODE)) } && watch_overflow && exact.is_none();
    let interval = if is_risky {
        Interval::clamped(low, high)
    } else {
        exact.unwrap_or(Interval::ANY)
    };
    let may_have_wrapped = if const { matches!(opcode_of(OPCODE), Opcode::FloorDivide | Opcode::Modulo) }
    {
        divide::divide(registers, [a, b], active.mask, opcode == Opcode::Modulo);
        is_risky
    } else if is_risky {
        map::<OPCODE, i32, i32>(registers, step, active.mask, wraps::<OPCODE>)
    } else if const { matches!(opcode_of(OPCODE), Opcode::Add | Opcode::AddWrapping) }
        && registers.count_in_place(cpu, [a, b], (step.output, interval), active)
    {
        return true;
    } else {
        map::<OPCODE, i32, i32>(registers, step, active.mask, |_, _| false)
    };
    // The loop has seen inactive lanes too.
    if may_have_wrapped
        && !registers
            .test([a, b], active.mask, wraps::<OPCODE>)
            .is_empty()
    {
        return false;
    }
    registers.commit_as(Width::Word, step.output, interval, active);
    true
}

#[inline(always)]
fn is_defined(opcode: Opcode, registers: &mut Registers, right: FramePlace, mask: &Mask) -> bool {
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
    } else if T::ELEMENT == Element::Int64
        && registers.summary(a).is_narrow()
        && registers.summary(b).is_narrow()
    {
        return select::<i32>(registers, step, active, false);
    } else {
        let interval = registers
            .summary(a)
            .interval
            .union(registers.summary(b).interval);
        map_and_commit(
            registers,
            step,
            active,
            interval,
            |condition: i32, a: T, b: T| std::hint::select_unpredictable(condition != 0, a, b),
        );
    }
    true
}

/// From an integer to the smaller element with this index in [`Element::ALL`].
fn cut<const ELEMENT: usize, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    let cast = |a: In| a.number().cast(const { Element::ALL[ELEMENT] }).bits();
    let input = *registers.summary(step.inputs[0]);
    if input.is_uniform() {
        registers.set(
            step.output,
            Summary::uniform(cast(In::from_bits(input.bits))),
            active,
        );
    } else if In::ELEMENT == Element::Int64 && input.is_narrow() {
        return cut::<ELEMENT, i32, Out>(registers, step, active, false);
    } else {
        let cast = |a: In, _: In, _| Out::from_bits(cast(a));
        map_and_commit(registers, step, active, Interval::ANY, cast);
    }
    true
}
