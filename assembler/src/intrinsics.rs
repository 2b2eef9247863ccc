//! The open table of instructions, which grows while [`Opcode`] stays as it is.
//!
//! An intrinsic has a mnemonic and a number of its own, and a row like any opcode's. The row also
//! says what it computes, so the compiler and the simulator need no code for it.

use libm::Libm;

use crate::Element::{self, Float32, Float64, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32};
use crate::arithmetic::{Evaluated, Undefined};
use crate::{Collective, Shuffle, Vote, WarpOperation};
use crate::{Effect, Number, Opcode, OperandKind, Specification, float16_bits, float16_value};

/// What an intrinsic does. A function of arithmetic gets the type after the dot, and one to three inputs.
///
/// Every stage matches on this with no `_` arm. An intrinsic that reads or changes anything else,
/// such as a shuffle or a fence, starts as a new variant, and `cargo check` names each stage that
/// must learn about it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Semantics {
    /// Its output follows from its inputs.
    Total(fn(Element, &[Number]) -> Number),
    /// The same, but some inputs stop the run.
    Partial(fn(Element, &[Number]) -> Result<Number, Undefined>),
    /// Its output follows from its inputs, and a checked run reports one that has wrapped.
    Watched(fn(Element, &[Number]) -> Evaluated),
    /// It says or asks how memory is laid out, and uses no element.
    Layout(Effect),
    /// It has no output, and stops the run if an index is out of bounds.
    Bounds,
    /// It replaces an element in one step, with a function of the element and its input, and gives
    /// the old value. Its operands are those of `ATOMADD`.
    Atomic(fn(Number, Number) -> Number),
    /// It involves the thread's warp.
    Warp(WarpOperation),
    /// With atomics, it orders a thread's accesses for other threads. It has no operands.
    Fence { across_blocks: bool },
}

impl Semantics {
    const fn effect(self) -> Effect {
        match self {
            Self::Total(_) | Self::Partial(_) | Self::Watched(_) => Effect::Arithmetic,
            Self::Layout(effect) => effect,
            Self::Bounds => Effect::Check,
            Self::Atomic(_) => Effect::Atomic,
            Self::Warp(operation) => operation.effect(),
            Self::Fence { .. } => Effect::Nothing,
        }
    }
}

macro_rules! intrinsics {
    ($($group:literal { $(
        $(#[doc = $summary:literal])+
        $name:ident = $number:literal, $mnemonic:literal, $types:expr,
        [$($operand:ident: $kind:expr),*], costly: $costly:literal, $semantics:expr;
    )* })*) => {
        /// An instruction that is not an [`Opcode`]. See [`crate::Instruction::intrinsic`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum Intrinsic {
            $($($(#[doc = $summary])+ $name = $number,)*)*
        }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub fn specification(self) -> &'static Specification {
                use OperandKind::*;
                match self {
                    $($(Self::$name => &const {
                        assert!(Opcode::from_number($number).is_none(), "an opcode has this number");
                        Specification {
                            opcode: Self::CARRIER,
                            intrinsic: Some(Self::$name),
                            number: $number,
                            mnemonic: $mnemonic,
                            types: $types,
                            operands: &[$((stringify!($operand), $kind)),*],
                            effect: Self::$name.semantics().effect(),
                            summary: concat!($($summary),+).trim_ascii(),
                            group: $group,
                        }
                    },)*)*
                }
            }

            #[doc(hidden)]
            pub const fn semantics(self) -> Semantics {
                use Semantics::*;
                match self {
                    $($(Self::$name => $semantics,)*)*
                }
            }

            /// Whether it takes a GPU many steps, as a logarithm does.
            #[doc(hidden)]
            pub fn is_costly(self) -> bool {
                match self {
                    $($(Self::$name => $costly,)*)*
                }
            }
        }
    };
}

impl Intrinsic {
    /// The opcode of every intrinsic. Code that knows only opcodes sees a `HOST` with no signature,
    /// which it cannot run, and cannot drop or move as it might arithmetic.
    pub(crate) const CARRIER: Opcode = Opcode::Host;
}

const FLOATS: &[Element] = &[Float32, Float64];
const NUMBERS: &[Element] = &[Int32, Int64, Float32, Float64];
const UNSIGNED: &[Element] = &[Uint32, Int64];
const EVERY_INTEGER: &[Element] = &[Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64];

/// A function of `libm` on these inputs. It works in `float64`, so a `float32` is rounded only once.
macro_rules! widely {
    ($function:ident, $($input:literal),+) => {
        |element, inputs| in_float64(element, libm::$function($(inputs[$input].as_f64()),+))
    };
}

/// The same for a function whose meaning depends on the precision.
macro_rules! in_own_type {
    ($function:ident, $($input:literal),+) => {
        |element, inputs| match element {
            Float32 => Number::Float32(Libm::<f32>::$function($(inputs[$input].as_f64() as f32),+)),
            _ => Number::Float64(Libm::<f64>::$function($(inputs[$input].as_f64()),+)),
        }
    };
}

// The numbers from 0xA0 up are for intrinsics. They are part of the binary format.
intrinsics! {
    "Indices" {
        /// `size + index` if `index` is from `-size` to -1, else `index`. In a kernel, the first gives a note.
        WrapIndex = 0xF0, "WRAP", &[Int32, Int64], [d: Output, index: Input, size: InputOf(Int32)], costly: false, Watched(wrap_index);
        /// As `BOUND`, for up to 8 dimensions. The subscript has a `?` for each index and the text of each
        /// slice, as in `":, ?"`. The values are the indices, then the whole shape.
        Inside = 0xF1, "INSIDE", &[Int32], [name: Text, subscript: Text, values: Values], costly: false, Bounds;
    }
    "Dynamic shared memory and constant memory" {
        /// The size of a declared array's first dimension. For a dynamic one, that is as many elements as the launch's bytes hold.
        ArrayLength = 0xE8, "LEN", &[Int32], [d: Output, array: Array], costly: false, Layout(Effect::Move);
        /// Gives each block of the host's next `LAUNCH` so many bytes of dynamic shared memory.
        DynamicBytes = 0xE9, "DYNAMIC", &[Int32, Int64], [bytes: Input], costly: false, Layout(Effect::Service);
        /// From here on, this block has the global array at address `base` as constant memory, and must not write to it.
        ConstantMemory = 0xEA, "CONST", Element::ALL, [base: InputOf(Int32)], costly: false, Layout(Effect::Nothing);
    }
    "Counting bits" {
        /// How many bits of `a` are 1, of as many low bits as the type has.
        PopulationCount = 0xA0, "POPC", EVERY_INTEGER, [d: Output, a: Input], costly: false, Total(population_count);
        /// How many of those bits are 0 before the highest 1.
        LeadingZeros = 0xA5, "CLZ", EVERY_INTEGER, [d: Output, a: Input], costly: false, Total(leading_zeros);
        /// The place of the lowest 1 among those bits, counted from 1, or 0 if there is none.
        FirstOne = 0xA6, "FFS", EVERY_INTEGER, [d: WordOutput, a: Input], costly: false, Total(first_one);
        /// Those bits in reverse order.
        ReverseBits = 0xA7, "BREV", EVERY_INTEGER, [d: Output, a: Input], costly: false, Total(reverse_bits);
    }
    "Further maths" {
        /// Rounds `a` to `n` decimals as Python does: exactly, with ties to even.
        RoundDecimals = 0xA1, "ROUNDTO", NUMBERS, [d: Output, a: Input, n: InputOf(Int64)], costly: true, Total(round_decimals);
        /// The length of the vector (`a`, `b`), with no overflow on the way.
        Hypotenuse = 0xA2, "HYPOT", FLOATS, [d: Output, a: Input, b: Input], costly: true, Total(widely!(hypot, 0, 1));
        /// The angle whose sine is `a`.
        ArcSine = 0xA8, "ASIN", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(asin, 0));
        /// The angle whose cosine is `a`.
        ArcCosine = 0xA9, "ACOS", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(acos, 0));
        /// The angle whose tangent is `a`.
        ArcTangent = 0xAA, "ATAN", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(atan, 0));
        /// The hyperbolic sine of `a`.
        HyperbolicSine = 0xAB, "SINH", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(sinh, 0));
        /// The hyperbolic cosine of `a`.
        HyperbolicCosine = 0xAC, "COSH", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(cosh, 0));
        /// The inverse of `SINH`.
        AreaSine = 0xAD, "ASINH", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(asinh, 0));
        /// The inverse of `COSH`.
        AreaCosine = 0xAE, "ACOSH", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(acosh, 0));
        /// The inverse of `TANH`.
        AreaTangent = 0xAF, "ATANH", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(atanh, 0));
        /// 2 to the power `a`.
        Exponential2 = 0xB0, "EXP2", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(exp2, 0));
        /// `exp(a) - 1`, accurate near 0.
        ExponentialMinusOne = 0xB1, "EXPM1", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(expm1, 0));
        /// The logarithm of `a` to base 10.
        Logarithm10 = 0xB2, "LOG10", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(log10, 0));
        /// `log(1 + a)`, accurate near 0.
        LogarithmOfOnePlus = 0xB3, "LOG1P", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(log1p, 0));
        /// The cube root of `a`.
        CubeRoot = 0xB4, "CBRT", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(cbrt, 0));
        /// The error function of `a`.
        ErrorFunction = 0xB5, "ERF", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(erf, 0));
        /// `1 - erf(a)`, accurate for a large `a`.
        ErrorComplement = 0xB6, "ERFC", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(erfc, 0));
        /// The gamma function of `a`.
        Gamma = 0xB7, "GAMMA", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(tgamma, 0));
        /// The logarithm of the size of the gamma function of `a`.
        LogGamma = 0xB8, "LGAMMA", FLOATS, [d: Output, a: Input], costly: true, Total(widely!(lgamma, 0));
        /// The remainder of `a / b`, with the sign of `a`.
        TruncatedRemainder = 0xB9, "FMOD", FLOATS, [d: Output, a: Input, b: Input], costly: true, Total(widely!(fmod, 0, 1));
        /// `a` less the nearest multiple of `b`.
        NearestRemainder = 0xBA, "REMAINDER", FLOATS, [d: Output, a: Input, b: Input], costly: true, Total(widely!(remainder, 0, 1));
    }
    "Parts of a float" {
        /// `a * b + c`, rounded only once.
        FusedMultiplyAdd = 0xBB, "FMA", FLOATS, [d: Output, a: Input, b: Input, c: Input], costly: false, Total(in_own_type!(fma, 0, 1, 2));
        /// The size of `a` with the sign of `b`.
        CopySign = 0xBC, "COPYSIGN", FLOATS, [d: Output, a: Input, b: Input], costly: false, Total(in_own_type!(copysign, 0, 1));
        /// The next float after `a`, towards `b`.
        NextAfter = 0xBD, "NEXTAFTER", FLOATS, [d: Output, a: Input, b: Input], costly: false, Total(in_own_type!(nextafter, 0, 1));
        /// `a * 2 ** n`.
        Scale = 0xBE, "LDEXP", FLOATS, [d: Output, a: Input, n: InputOf(Int64)], costly: false, Total(scale);
        /// The power of 2 of the highest bit of `a`. An infinity gives the greatest `int32`, and 0 or `nan` the least.
        Exponent = 0xBF, "ILOGB", FLOATS, [d: WordOutput, a: Input], costly: false, Total(|_, it| Number::Int32(libm::ilogb(it[0].as_f64())));
    }
    "Further atomics" {
        /// Adds 1 to an element, or makes it 0 if it is `a` or more. An `int64` is taken to have no sign.
        AtomicIncrement = 0xC0, "ATOMINC", UNSIGNED, [d: Output, space: Space, base: InputOf(Int32), index: InputOf(Int32), a: Input], costly: false, Atomic(increment);
        /// Subtracts 1 from an element, or makes it `a` if it is 0 or more than `a`. An `int64` is taken to have no sign.
        AtomicDecrement = 0xC1, "ATOMDEC", UNSIGNED, [d: Output, space: Space, base: InputOf(Int32), index: InputOf(Int32), a: Input], costly: false, Atomic(decrement);
        /// `ATOMMIN`, on 64 bits with no sign.
        AtomicUnsignedMinimum = 0xC2, "ATOMUMIN", &[Int64], [d: Output, space: Space, base: InputOf(Int32), index: InputOf(Int32), a: Input], costly: false, Atomic(|old, a| if a.bits() < old.bits() { a } else { old });
        /// `ATOMMAX`, on 64 bits with no sign.
        AtomicUnsignedMaximum = 0xC3, "ATOMUMAX", &[Int64], [d: Output, space: Space, base: InputOf(Int32), index: InputOf(Int32), a: Input], costly: false, Atomic(|old, a| if a.bits() > old.bits() { a } else { old });
        /// `ATOMMIN`, which also replaces an element that is `nan`.
        AtomicNanMinimum = 0xC4, "ATOMNANMIN", FLOATS, [d: Output, space: Space, base: InputOf(Int32), index: InputOf(Int32), a: Input], costly: false, Atomic(|old, a| if old.as_f64().is_nan() || a.as_f64() < old.as_f64() { a } else { old });
        /// `ATOMMAX`, which also replaces an element that is `nan`.
        AtomicNanMaximum = 0xC5, "ATOMNANMAX", FLOATS, [d: Output, space: Space, base: InputOf(Int32), index: InputOf(Int32), a: Input], costly: false, Atomic(|old, a| if old.as_f64().is_nan() || a.as_f64() > old.as_f64() { a } else { old });
    }
    "Warps" {
        /// The thread's place in its warp, from 0 to 31.
        Lane = 0xD0, "LANEID", &[Int32], [d: Output], costly: false, Warp(WarpOperation::Lane);
        /// A mask with a bit for each lane below the thread's own.
        LanesBelow = 0xD1, "LANESBELOW", &[Int32], [d: Output], costly: false, Warp(WarpOperation::LanesBelow);
        /// A mask of the lanes of the warp that execute this together. It waits for none.
        ActiveLanes = 0xD2, "ACTIVEMASK", &[Int32], [d: Output], costly: false, Warp(WarpOperation::ActiveLanes);
        /// Waits for the lanes of `mask`, as all that follow do. Only this one orders their use of memory.
        SyncWarp = 0xD3, "SYNCWARP", &[Int32], [mask: InputOf(Int32)], costly: false, together(Collective::Barrier);
        /// The `a` of lane `lane`. In every shuffle, only the low five bits of the last input count.
        ShuffleIndex = 0xD4, "SHFL", NUMBERS, [d: Output, mask: InputOf(Int32), a: Input, lane: InputOf(Int32)], costly: false, together(Collective::Shuffle(Shuffle::Index));
        /// The `a` of the lane `n` below, or the thread's own if there is none.
        ShuffleUp = 0xD5, "SHFLUP", NUMBERS, [d: Output, mask: InputOf(Int32), a: Input, n: InputOf(Int32)], costly: false, together(Collective::Shuffle(Shuffle::Up));
        /// The `a` of the lane `n` above, or the thread's own if that is past lane 31.
        ShuffleDown = 0xD6, "SHFLDOWN", NUMBERS, [d: Output, mask: InputOf(Int32), a: Input, n: InputOf(Int32)], costly: false, together(Collective::Shuffle(Shuffle::Down));
        /// The `a` of the lane whose number differs from the thread's in these `bits`.
        ShuffleButterfly = 0xD7, "SHFLXOR", NUMBERS, [d: Output, mask: InputOf(Int32), a: Input, bits: InputOf(Int32)], costly: false, together(Collective::Shuffle(Shuffle::Butterfly));
        /// Those lanes of `mask` in which `a` is not 0.
        Ballot = 0xD8, "BALLOT", &[Int32], [d: Output, mask: InputOf(Int32), a: Input], costly: false, together(Collective::Vote(Vote::Ballot));
        /// 1 if `a` is 0 in no lane of `mask`, else 0.
        VoteAll = 0xD9, "VOTEALL", &[Int32], [d: Output, mask: InputOf(Int32), a: Input], costly: false, together(Collective::Vote(Vote::All));
        /// 1 if `a` is not 0 in some lane of `mask`, else 0.
        VoteAny = 0xDA, "VOTEANY", &[Int32], [d: Output, mask: InputOf(Int32), a: Input], costly: false, together(Collective::Vote(Vote::Any));
        /// 1 if `a` is 0 in every lane of `mask` or in none, else 0.
        VoteEqual = 0xDB, "VOTEEQ", &[Int32], [d: Output, mask: InputOf(Int32), a: Input], costly: false, together(Collective::Vote(Vote::Equal));
        /// Those lanes of `mask` whose `a` has the same bits as the thread's.
        MatchAny = 0xDC, "MATCHANY", NUMBERS, [d: WordOutput, mask: InputOf(Int32), a: Input], costly: false, together(Collective::MatchAny);
        /// The live lanes of `mask` if `a` has the same bits in them all, else 0.
        MatchAll = 0xDD, "MATCHALL", NUMBERS, [d: WordOutput, mask: InputOf(Int32), a: Input], costly: false, together(Collective::MatchAll);
    }
    "Fences" {
        /// A thread whose atomic sees a later atomic of this one, and that then has a fence too, sees all that came before this fence. No thread waits.
        DeviceFence = 0xE0, "FENCE", &[Int32], [], costly: false, Fence { across_blocks: true };
        /// The same, but only among the threads of one block.
        BlockFence = 0xE1, "FENCEB", &[Int32], [], costly: false, Fence { across_blocks: false };
        /// `FENCE`, for the host too. Here the host never runs during a launch, so the two are alike.
        SystemFence = 0xE2, "FENCESYS", &[Int32], [], costly: false, Fence { across_blocks: true };
    }
    "Half precision" {
        /// The bits of the `float16` that is nearest to `a`.
        ToHalf = 0xA3, "TOHALF", FLOATS, [d: WordOutput, a: Input], costly: false, Total(|_, it| Number::Int32(float16_bits(it[0].as_f64()).into()));
        /// The `float16` whose bits are the low 16 of `a`.
        FromHalf = 0xA4, "FROMHALF", &[Float32], [d: Output, a: InputOf(Int32)], costly: false, Total(|_, it| Number::Float32(float16_value(it[0].bits() as u16)));
    }
}

const fn together(collective: Collective) -> Semantics {
    Semantics::Warp(WarpOperation::Collective(collective))
}

/// A result that was worked out in `float64`, whatever the instruction's type.
fn in_float64(element: Element, value: f64) -> Number {
    Number::Float64(value).cast(element)
}

fn wrap_index(element: Element, inputs: &[Number]) -> Evaluated {
    let (index, size) = (inputs[0].as_i64(), inputs[1].as_i64());
    let wrapped = (-size..0).contains(&index);
    let value = Number::Int64(if wrapped { size + index } else { index }).cast(element);
    Evaluated { value, wrapped }
}

/// The bits that the type has, moved to the top.
fn own_bits(element: Element, number: Number) -> u64 {
    number.bits() << (u64::BITS - 8 * element.bytes())
}

fn population_count(element: Element, inputs: &[Number]) -> Number {
    Number::Int32(own_bits(element, inputs[0]).count_ones() as i32).cast(element)
}

fn leading_zeros(element: Element, inputs: &[Number]) -> Number {
    let zeros = own_bits(element, inputs[0]).leading_zeros();
    Number::Int32(zeros.min(8 * element.bytes()) as i32).cast(element)
}

fn first_one(element: Element, inputs: &[Number]) -> Number {
    Number::Int32(match own_bits(element, inputs[0]) {
        0 => 0,
        _ => inputs[0].bits().trailing_zeros() as i32 + 1,
    })
}

fn reverse_bits(element: Element, inputs: &[Number]) -> Number {
    Number::Int64(own_bits(element, inputs[0]).reverse_bits() as i64).cast(element)
}

fn scale(element: Element, inputs: &[Number]) -> Number {
    // No two floats are further apart than this.
    let exponent = inputs[1].as_i64().clamp(-2200, 2200) as i32;
    in_float64(element, libm::scalbn(inputs[0].as_f64(), exponent))
}

fn increment(old: Number, limit: Number) -> Number {
    let (old, limit) = (old.bits(), limit.bits());
    Number::Int64(if old >= limit { 0 } else { old + 1 } as i64)
}

fn decrement(old: Number, limit: Number) -> Number {
    let (old, limit) = (old.bits(), limit.bits());
    Number::Int64(if old == 0 || old > limit {
        limit
    } else {
        old - 1
    } as i64)
}

fn round_decimals(element: Element, inputs: &[Number]) -> Number {
    // No float has a digit further from its point than this.
    let decimals = inputs[1].as_i64().clamp(-400, 400);
    let (number, places) = (inputs[0], decimals.unsigned_abs() as usize);
    if !element.is_float() {
        let step = 10_i128.pow((-decimals).clamp(0, 20) as u32);
        let value = i128::from(number.as_i64());
        let (below, rest) = (value.div_euclid(step), value.rem_euclid(step));
        let rounded = below + i128::from(2 * rest + (below & 1) > step);
        return Number::Int64((rounded * step) as i64).cast(element);
    }
    // Rust prints a float's exact value, rounded with ties to even.
    let value = number.as_f64();
    let digits = match format!("{:.0}", value.abs().trunc()).len() {
        _ if decimals >= 0 || !value.is_finite() => format!("{value:.places$}"),
        whole if whole > places => format!("{value:.0$e}", whole - places - 1),
        _ if value.abs() > format!("5e{}", places - 1).parse().unwrap_or(f64::INFINITY) => {
            format!("1e{places}")
        }
        _ => "0".to_owned(),
    };
    let rounded: f64 = digits.parse().unwrap_or(value);
    Number::Float64(rounded.copysign(value)).cast(element)
}
