//! The open table of instructions, which grows while [`Opcode`] stays as it is.
//!
//! An intrinsic has a mnemonic and a number of its own, and a row like any opcode's. The row also
//! says what it computes, so the compiler and the simulator need no code for it.

use crate::Element::{self, Float32, Float64, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32};
use crate::arithmetic::{Evaluated, Undefined};
use crate::{Effect, Number, Opcode, OperandKind, Specification, float16_bits, float16_value};

/// What an intrinsic does. A function here gets the type after the dot, and one to three inputs.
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
    /// It has no output, and stops the run if an index is out of bounds.
    Bounds,
}

impl Semantics {
    const fn effect(self) -> Effect {
        match self {
            Self::Total(_) | Self::Partial(_) | Self::Watched(_) => Effect::Arithmetic,
            Self::Bounds => Effect::Check,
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
const EVERY_INTEGER: &[Element] = &[Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64];

// The numbers from 0xA0 up are for intrinsics. They are part of the binary format.
intrinsics! {
    "Indices" {
        /// `size + index` if `index` is from `-size` to -1, else `index`. In a kernel, the first gives a note.
        WrapIndex = 0xF0, "WRAP", &[Int32, Int64], [d: Output, index: Input, size: InputOf(Int32)], costly: false, Watched(wrap_index);
        /// As `BOUND`, for up to 8 dimensions. The subscript has a `?` for each index and the text of each
        /// slice, as in `":, ?"`. The values are the indices, then the whole shape.
        Inside = 0xF1, "INSIDE", &[Int32], [name: Text, subscript: Text, values: Values], costly: false, Bounds;
    }
    "Counting bits" {
        /// How many bits of `a` are 1, of as many low bits as the type has.
        PopulationCount = 0xA0, "POPC", EVERY_INTEGER, [d: Output, a: Input], costly: false, Total(population_count);
    }
    "Further maths" {
        /// Rounds `a` to `n` decimals as Python does: exactly, with ties to even.
        RoundDecimals = 0xA1, "ROUNDTO", NUMBERS, [d: Output, a: Input, n: InputOf(Int64)], costly: true, Total(round_decimals);
        /// The length of the vector (`a`, `b`), with no overflow on the way.
        Hypotenuse = 0xA2, "HYPOT", FLOATS, [d: Output, a: Input, b: Input], costly: true, Total(|to, it| in_float64(to, libm::hypot(it[0].as_f64(), it[1].as_f64())));
    }
    "Half precision" {
        /// The bits of the `float16` that is nearest to `a`.
        ToHalf = 0xA3, "TOHALF", FLOATS, [d: WordOutput, a: Input], costly: false, Total(|_, it| Number::Int32(float16_bits(it[0].as_f64()).into()));
        /// The `float16` whose bits are the low 16 of `a`.
        FromHalf = 0xA4, "FROMHALF", &[Float32], [d: Output, a: InputOf(Int32)], costly: false, Total(|_, it| Number::Float32(float16_value(it[0].bits() as u16)));
    }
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

fn population_count(element: Element, inputs: &[Number]) -> Number {
    let low_bits = inputs[0].bits() << (u64::BITS - 8 * element.bytes());
    Number::Int32(low_bits.count_ones() as i32).cast(element)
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
