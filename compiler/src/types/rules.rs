//! The typing rules for scalars: in which type does an operation work, and which does it give?
//!
//! Each rule is a pure function of types, with one arm for each set of rules where they differ.
//! Lowering asks here, and never asks which set is in force. Numba's rules follow from the
//! signatures in its source, and `tests/numba_types/` holds them to what it computes.

use num_traits::Signed;
use tgc_assembler::Dtype::{self, *};
use tgc_assembler::{Intrinsic, Opcode, Specification};

use super::{Constant, Value, numpy};
use crate::Typing;
use crate::builtins::Forms;

/// The set of rules for one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rules(RuleSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RuleSet {
    Tk,
    /// The host code of a Numba program, which Python and NumPy would run.
    Python,
    /// An `@njit` function that the host calls.
    Cpu,
    Cuda,
}

impl Rules {
    /// Also those of the compiler's own arithmetic, and of its library.
    pub(crate) const TK: Self = Self(RuleSet::Tk);

    pub(crate) fn new(typing: Typing, is_on_device: bool, is_jitted: bool) -> Self {
        Self(match typing {
            Typing::Tk => RuleSet::Tk,
            Typing::Numba if is_on_device => RuleSet::Cuda,
            Typing::Numba if is_jitted => RuleSet::Cpu,
            Typing::Numba => RuleSet::Python,
        })
    }

    fn are_numbas(self) -> bool {
        matches!(self.0, RuleSet::Cpu | RuleSet::Cuda)
    }

    /// The rules to try for a function that these cannot type.
    pub(crate) fn fallback(self) -> Option<Self> {
        self.are_numbas().then_some(Self::TK)
    }

    /// Whether `range` cuts the fraction off a float, where Python refuses one.
    pub(crate) fn range_takes_floats(self) -> bool {
        self.are_numbas()
    }

    /// Whether an `int64` that no array or cast gave is Python's own, which adapts to an array.
    pub(crate) fn has_python_integers(self) -> bool {
        self.0 == RuleSet::Python
    }

    /// The type of an integer constant, a size, `grid` and `int(x)`.
    pub(crate) fn integer(self) -> Dtype {
        if self.0 == RuleSet::Tk { Int32 } else { Int64 }
    }

    /// The value of a constant that is read by its name. Numba knows it only as an `int64`, so
    /// arithmetic on it wraps, where that on literals is exact.
    pub(crate) fn named(self, constant: &Value) -> Value {
        match constant {
            Value::Constant(integer @ Constant::Integer(value, _))
                if self.are_numbas() && value.bits() < 64 =>
            {
                Value::Constant(Constant::Typed(integer.cast(Int64), Int64))
            }
            other => other.clone(),
        }
    }

    /// The scalar that reading an element, or a cast to it, gives.
    pub(crate) fn read(self, dtype: Dtype) -> Dtype {
        if self.0 == RuleSet::Tk {
            in_register(dtype)
        } else {
            dtype
        }
    }

    /// Whether any negative index counts from the end, and not only a literal one.
    pub(crate) fn wraps_indices(self) -> bool {
        self.0 != RuleSet::Tk
    }

    pub(crate) fn host_transposes_in_place(self) -> bool {
        self.0 != RuleSet::Tk
    }

    /// Otherwise annotations are ignored, and a signature converts what it is given.
    pub(crate) fn checks_annotations(self) -> bool {
        self.0 == RuleSet::Tk
    }

    /// The type of a variable that holds `a` on one path and `b` on another.
    pub(crate) fn join(self, a: Dtype, b: Dtype) -> Dtype {
        match self.0 {
            _ if a == b => a,
            RuleSet::Tk | RuleSet::Python => wider(a, b),
            RuleSet::Cpu | RuleSet::Cuda => numpy::promote_types(a, b),
        }
    }

    /// The type in which scalars meet: in a choice, in `min` or in `max`.
    pub(crate) fn common<'a>(self, scalars: impl IntoIterator<Item = &'a Value>) -> Dtype {
        let (mut firm, mut adapting) = (Bool, Bool);
        for scalar in scalars {
            let adapts = scalar.is_plain_float() && !self.are_numbas();
            let kept = if adapts { &mut adapting } else { &mut firm };
            *kept = self.join(*kept, scalar.scalar_type().unwrap_or(Bool));
        }
        // A float constant takes the precision of a float beside it.
        match adapting {
            Float64 if !firm.is_integral() => firm,
            Complex128 if !firm.is_integral() => wider(firm, Complex64),
            _ => self.join(firm, adapting),
        }
    }

    /// A `bool` counts and indexes as an integer.
    pub(crate) fn as_number(self, dtype: Dtype) -> Dtype {
        if dtype == Bool { self.integer() } else { dtype }
    }

    /// The type that `round` gives.
    pub(crate) fn as_rounded(self, dtype: Dtype) -> Dtype {
        if self.are_numbas() {
            Int64
        } else {
            self.as_integer(dtype)
        }
    }

    /// The type that `int` gives.
    pub(crate) fn as_integer(self, dtype: Dtype) -> Dtype {
        if dtype.is_integral() && (self.0 != RuleSet::Python || dtype == Uint64) {
            self.as_number(dtype)
        } else {
            self.integer()
        }
    }

    /// The type that `float` gives.
    pub(crate) fn as_python_float(self, dtype: Dtype) -> Dtype {
        if self.are_numbas() {
            as_float(dtype)
        } else {
            Float64
        }
    }

    /// The type that `.item()` gives, which in Python is one of its own.
    pub(crate) fn item(self, dtype: Dtype) -> Dtype {
        match dtype {
            _ if self.0 != RuleSet::Python => dtype,
            Bool | Uint64 => dtype,
            _ if dtype.is_integral() => Int64,
            _ => wider(dtype, Float64),
        }
    }

    /// The type that `math.floor`, `math.ceil` and `math.trunc` give.
    pub(crate) fn as_whole(self, dtype: Dtype) -> Dtype {
        match self.0 {
            RuleSet::Cuda => as_float(dtype),
            RuleSet::Cpu if dtype.is_unsigned() => Uint64,
            RuleSet::Cpu => Int64,
            RuleSet::Tk | RuleSet::Python => self.as_integer(dtype),
        }
    }

    /// The type of each part of `complex(real, imag)`.
    pub(crate) fn complex_part(self, parts: [&Value; 2]) -> Dtype {
        let common = if self.are_numbas() {
            numba_arithmetic(&types_of(&parts))
        } else {
            self.common(parts)
        };
        let has_integer = types_of(&parts).iter().any(|it| it.is_integral());
        if has_integer && self.are_numbas() {
            Float64
        } else {
            as_complex(common).real()
        }
    }

    /// The type in which a function such as `sqrt` or `atan2` works.
    pub(crate) fn maths(self, operands: &[&Value]) -> Dtype {
        if self.are_numbas() {
            as_float(numba_arithmetic(&types_of(operands)))
        } else {
            as_float(self.common(operands.iter().copied()))
        }
    }

    /// Whether the first argument of a function of floats becomes a `float32`, as the nearest of
    /// the function's forms.
    pub(crate) fn widens_to_float32(self, dtype: Dtype, forms: Forms) -> bool {
        self.0 == RuleSet::Cuda
            && match dtype {
                Float16 => forms != Forms::IntegersAndFloat16,
                Bool | Int8 | Uint8 | Int16 => forms == Forms::NoOthers,
                _ => false,
            }
    }

    /// The type that an input of a ufunc is converted to, if that is not as for an operator. No
    /// integer widens a float beside it, and maths on narrow numbers is done in `float32`.
    pub(crate) fn ufunc_input(self, dtype: Dtype, all: &[Dtype], is_maths: bool) -> Option<Dtype> {
        let float = all.iter().find(|it| !it.is_integral());
        match float {
            _ if !self.are_numbas() => None,
            Some(float) if dtype.is_integral() => Some(wider(float.real(), Float32)),
            _ => (is_maths && dtype.bytes() <= 2).then_some(Float32),
        }
    }

    /// The type in which an operator works. `None` if it has no meaning there: the bits of a
    /// float, or the order of complex numbers.
    pub(crate) fn operands(self, opcode: Opcode, operands: &[&Value]) -> Option<Dtype> {
        use Opcode::*;
        // Python works out `2 ** -1` as a float, before Numba sees it.
        if let (Power, [base, Value::Constant(Constant::Integer(exponent, _))]) = (opcode, operands)
            && exponent.is_negative()
            && (self.0 == RuleSet::Python
                || (self.are_numbas() && matches!(base, Value::Constant(Constant::Integer(..)))))
        {
            return base.scalar_type().map(as_float);
        }
        if self.0 == RuleSet::Python
            && !matches!(opcode, Minimum | Maximum)
            && !opcode.is_comparison()
            && let Some(narrow) = numpy::narrow_integer(operands)
        {
            return self.working_in(opcode, narrow);
        }
        if !self.are_numbas() {
            let common = in_register(self.common(operands.iter().copied()));
            return self.working_in(opcode, common);
        }
        let types = types_of(operands);
        let common = match (opcode, &types[..]) {
            (Not, [Bool]) => return Some(Bool),
            (And | Or | Xor, [Bool, Bool]) => Bool,
            (Negate | Not | Absolute, &[only]) => only,
            (Minimum | Maximum, _) => {
                return Some(self.common(operands.iter().copied())).filter(|it| !it.is_complex());
            }
            (ShiftLeft | ShiftRight, &[left, count]) if count.is_integral() => {
                numba_arithmetic(&[left])
            }
            (Power, &[base, exponent]) if self.multiplies_out(base, exponent) => {
                wider(base, Float32)
            }
            (_, &[a, b]) if opcode.is_comparison() && a.is_integral() && b.is_integral() => {
                in_register(numpy::promote_types(a, b))
            }
            _ => numba_arithmetic(&types),
        };
        self.working_in(opcode, common)
    }

    /// The same for operands that meet in `common`.
    pub(crate) fn working_in(self, opcode: Opcode, common: Dtype) -> Option<Dtype> {
        use Opcode::*;
        let has_form = |dtype: Dtype| opcode.specification().types.contains(&dtype.register());
        match opcode {
            Add | Subtract | Multiply | Divide | Power | Negate | Absolute | Equal | NotEqual
                if common.is_complex() =>
            {
                Some(common)
            }
            _ if common.is_complex() => None,
            _ if common.is_float() => has_form(common).then_some(common),
            _ if !has_form(Int32) => Some(Float64),
            And | Or | Xor => Some(common),
            _ if opcode.is_comparison() => Some(common),
            _ => Some(self.as_number(common)),
        }
    }

    /// The type that an operator gives when it works in `operands`. Numba negates and inverts a
    /// narrow integer as it is, and only then widens it.
    pub(crate) fn result(self, opcode: Opcode, operands: Dtype) -> Dtype {
        match opcode {
            _ if opcode.is_comparison() => Bool,
            Opcode::Absolute => operands.real(),
            Opcode::Negate | Opcode::Not if self.are_numbas() && operands != Bool => {
                numba_arithmetic(&[operands])
            }
            _ => operands,
        }
    }

    /// Whether an `int32` that wraps in this operator is as intended, and gets no warning.
    pub(crate) fn wraps_silently(self, opcode: Opcode, operands: Dtype) -> bool {
        self.are_numbas()
            && operands == Int32
            && matches!(opcode, Opcode::Negate | Opcode::Absolute)
    }

    /// Whether `base ** exponent` is a product, which rounds otherwise than `pow` does.
    pub(crate) fn multiplies_out(self, base: Dtype, exponent: Dtype) -> bool {
        self.are_numbas() && base.is_float() && exponent.is_integral()
    }

    /// Whether `min` and `max` pass over a `nan` on either side, as a GPU's do.
    pub(crate) fn extremes_skip_nan(self) -> bool {
        self.0 == RuleSet::Cuda
    }

    /// The type of the variable of a `range` over these.
    pub(crate) fn range(self, bounds: &[Dtype]) -> Dtype {
        let widest = bounds.iter().fold(Int32, |a, &b| wider(a, index(b)));
        let is_unsigned = bounds.iter().all(|it| it.is_unsigned());
        if is_unsigned && self.are_numbas() {
            Uint64
        } else {
            widest
        }
    }

    /// The type in which an intrinsic works on the bits of a `dtype`. Numba has `brev` only for
    /// `uint32` and `uint64`, and any other integer goes to the first.
    pub(crate) fn of_bits(self, intrinsic: Intrinsic, dtype: Dtype) -> Dtype {
        let is_cut =
            intrinsic == Intrinsic::ReverseBits && self.0 != RuleSet::Tk && dtype != Uint64;
        if is_cut { Uint32 } else { dtype }
    }

    /// The type that `ffs` gives.
    pub(crate) fn bit_place(self) -> Dtype {
        if self.0 == RuleSet::Tk { Int32 } else { Uint32 }
    }

    /// Whether `math.pow` keeps the type of its base, and is a product.
    pub(crate) fn has_integer_pow(self, base: Dtype, exponent: Dtype) -> bool {
        self.0 == RuleSet::Cuda && base.is_float() && in_register(exponent) == Int32
    }

    /// The type in which `round(x, n)` rounds `x * 10 ** n`. With none, it rounds the exact decimal
    /// value of `x`.
    pub(crate) fn rounds_by_scaling(self, dtype: Dtype) -> Option<Dtype> {
        match self.0 {
            RuleSet::Cuda if dtype.is_float() => Some(Float64),
            RuleSet::Cpu if dtype.is_float() => Some(dtype),
            _ => None,
        }
    }

    /// The type in which a ufunc's scalars meet. Outside `.tk`, narrow ones of one type stay so.
    pub(crate) fn ufunc(self, scalars: &[&Value]) -> Dtype {
        match types_of(scalars)[..] {
            [first, ref rest @ ..] if first.is_integral() && rest.iter().all(|&it| it == first) => {
                first
            }
            _ => self.common(scalars.iter().copied()),
        }
    }

    /// The type after the dot of an intrinsic whose inputs meet in `common`: the narrowest of its
    /// row that holds them. Bits are counted in the type that was `written`, however it is read.
    pub(crate) fn intrinsic(
        self,
        row: &Specification,
        common: Dtype,
        written: Option<Dtype>,
    ) -> Option<Dtype> {
        let has_form = |dtype: Dtype| {
            dtype != Float16 && !dtype.is_complex() && row.types.contains(&dtype.storage())
        };
        let wide = [in_register(common), Int64, Float32, Float64];
        let mut choices = written
            .into_iter()
            .chain([self.as_number(common)])
            .chain(wide);
        choices.find(|&it| {
            has_form(it) && widens_to(common, it) && (it != Float32 || common.is_float())
        })
    }
}

/// The type of maths on one number.
pub(crate) fn as_float(dtype: Dtype) -> Dtype {
    if dtype.is_integral() { Float64 } else { dtype }
}

/// The complex type whose parts are like this.
pub(crate) fn as_complex(dtype: Dtype) -> Dtype {
    wider(as_float(dtype), Complex64)
}

/// The machine's integer in which this one indexes and counts.
pub(crate) fn index(dtype: Dtype) -> Dtype {
    wider(dtype.register().into(), Int32)
}

/// A narrow integer is as good as the one whose register it fills.
fn in_register(dtype: Dtype) -> Dtype {
    dtype.element().map_or(dtype, |it| it.read_as().into())
}

/// The order of `.tk`, in which every integer comes before every float.
pub(crate) fn widens_to(from: Dtype, to: Dtype) -> bool {
    wider(from, to) == in_register(to)
}

pub(super) fn wider(a: Dtype, b: Dtype) -> Dtype {
    let rank = |&dtype: &Dtype| Dtype::ALL.iter().position(|&it| it == dtype);
    match (a, b) {
        (Float64, Complex64) | (Complex64, Float64) => Complex128,
        _ => std::cmp::max_by_key(in_register(a), in_register(b), rank),
    }
}

/// Integers work in 64 bits, with a sign unless none has one. Anything else works in the narrowest
/// type into which Numba converts them all safely.
fn numba_arithmetic(types: &[Dtype]) -> Dtype {
    if types.iter().all(|it| it.is_integral()) {
        return if types.iter().all(|it| it.is_unsigned()) {
            Uint64
        } else {
            Int64
        };
    }
    let narrowest_float = |dtype: Dtype| match dtype {
        Bool | Int8 => Float16,
        Uint8 | Int16 => Float32,
        other => as_float(other),
    };
    types
        .iter()
        .map(|&it| narrowest_float(it))
        .fold(Float16, wider)
}

fn types_of(scalars: &[&Value]) -> Vec<Dtype> {
    scalars.iter().filter_map(|it| it.scalar_type()).collect()
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;

    use super::*;
    use crate::ir::ValueId;

    const CUDA: Rules = Rules(RuleSet::Cuda);

    fn held(dtype: Dtype) -> Value {
        Value::Scalar(ValueId::new(0), dtype)
    }

    #[test]
    fn a_constant_adapts_to_float32_only_in_tk() {
        let operands = [&held(Float32), &Value::float(0.5)];
        assert_eq!(Rules::TK.operands(Opcode::Add, &operands), Some(Float32));
        assert_eq!(CUDA.operands(Opcode::Add, &operands), Some(Float64));
        assert_eq!(Rules::TK.common([&held(Float32), &held(Float64)]), Float64);
        assert_eq!(
            Rules::TK.common([&held(Int64), &Value::float(0.5)]),
            Float64
        );
        assert_eq!(Rules::TK.common([&held(Int64), &held(Float32)]), Float32);
    }

    #[test]
    fn bools_stay_bools_only_in_logic() {
        let working = |opcode| Rules::TK.working_in(opcode, Bool);
        assert_eq!(working(Opcode::Xor), Some(Bool));
        assert_eq!(working(Opcode::Add), Some(Int32));
        assert_eq!(working(Opcode::Divide), Some(Float64));
        assert_eq!(Rules::TK.working_in(Opcode::ShiftLeft, Float32), None);
    }
}
