//! NumPy's ufuncs: those that Numba compiles in a kernel. Each works on numbers, on the host's
//! arrays, and with `out` on a kernel's.

use tgc_assembler::{Intrinsic::*, Opcode};

use crate::builtins::{Action::*, Body::*, Maths::*, Takes::*};

builtins! {
    Anywhere {
        /// The square root.
        "np.sqrt(x, out=None)" = "np.sqrt", Ufunc(&Maths(OnFloats(Opcode::SquareRoot)), Some(Routine("complex_sqrt")));
        /// `e` to the power `x`.
        "np.exp(x, out=None)" = "np.exp", Ufunc(&Maths(OnFloats(Opcode::Exponential)), Some(Routine("complex_exp")));
        /// The logarithm.
        "np.log(x, out=None, base=e)" = "np.log", Ufunc(&Maths(Logarithm), Some(Routine("complex_log")));
        /// The logarithm to base 2.
        "np.log2(x, out=None)" = "np.log2", Ufunc(&Maths(OnFloats(Opcode::Logarithm2)), Some(Routine("complex_log2")));
        /// The logarithm to base 10.
        "np.log10(x, out=None)" = "np.log10", Ufunc(&Numeric(Floats, Row(Logarithm10)), Some(Routine("complex_log10")));
        /// The sine of an angle in radians.
        "np.sin(x, out=None)" = "np.sin", Ufunc(&Maths(OnFloats(Opcode::Sine)), Some(Routine("complex_sin")));
        /// The cosine of an angle in radians.
        "np.cos(x, out=None)" = "np.cos", Ufunc(&Maths(OnFloats(Opcode::Cosine)), Some(Routine("complex_cos")));
        /// The tangent of an angle in radians.
        "np.tan(x, out=None)" = "np.tan", Ufunc(&Maths(OnFloats(Opcode::Tangent)), Some(Routine("complex_tan")));
        /// The angle in radians whose sine is `x`.
        "np.arcsin(x, out=None)" = "np.arcsin np.asin", Ufunc(&Numeric(Floats, Row(ArcSine)), Some(Routine("complex_asin")));
        /// The angle in radians whose cosine is `x`.
        "np.arccos(x, out=None)" = "np.arccos np.acos", Ufunc(&Numeric(Floats, Row(ArcCosine)), Some(Routine("complex_acos")));
        /// The angle in radians whose tangent is `x`.
        "np.arctan(x, out=None)" = "np.arctan np.atan", Ufunc(&Numeric(Floats, Row(ArcTangent)), Some(Routine("complex_atan")));
        /// The hyperbolic sine.
        "np.sinh(x, out=None)" = "np.sinh", Ufunc(&Numeric(Floats, Row(HyperbolicSine)), Some(Routine("complex_sinh")));
        /// The hyperbolic cosine.
        "np.cosh(x, out=None)" = "np.cosh", Ufunc(&Numeric(Floats, Row(HyperbolicCosine)), Some(Routine("complex_cosh")));
        /// The hyperbolic tangent.
        "np.tanh(x, out=None)" = "np.tanh", Ufunc(&Maths(OnFloats(Opcode::HyperbolicTangent)), Some(Routine("complex_tanh")));
        /// The inverse of `sinh`.
        "np.arcsinh(x, out=None)" = "np.arcsinh np.asinh", Ufunc(&Numeric(Floats, Row(AreaSine)), Some(Routine("complex_asinh")));
        /// The inverse of `cosh`.
        "np.arccosh(x, out=None)" = "np.arccosh np.acosh", Ufunc(&Numeric(Floats, Row(AreaCosine)), Some(Routine("complex_acosh")));
        /// The inverse of `tanh`.
        "np.arctanh(x, out=None)" = "np.arctanh np.atanh", Ufunc(&Numeric(Floats, Row(AreaTangent)), Some(Routine("complex_atanh")));
        /// The angle of the point (x, y), in radians.
        "np.arctan2(y, x, out=None)" = "np.arctan2 np.atan2", Ufunc(&Maths(OnFloats(Opcode::ArcTangent2)), None);
        /// The length of the vector (x, y).
        "np.hypot(x, y, out=None)" = "np.hypot", Ufunc(&Numeric(Floats, Row(Hypotenuse)), None);
        /// An angle in degrees, as radians.
        "np.deg2rad(x, out=None)" = "np.deg2rad np.radians", Ufunc(&Numeric(Floats, Routine("to_radians")), None);
        /// An angle in radians, as degrees.
        "np.rad2deg(x, out=None)" = "np.rad2deg np.degrees", Ufunc(&Numeric(Floats, Routine("to_degrees")), None);
        /// Whether a float is not a number.
        "np.isnan(x, out=None)" = "np.isnan", Ufunc(&Maths(IsNan), Some(Test("complex_is_nan")));
        /// Whether a float is infinite.
        "np.isinf(x, out=None)" = "np.isinf", Ufunc(&Maths(IsInfinite), Some(Test("complex_is_infinite")));
        /// Whether a float is neither infinite nor `nan`.
        "np.isfinite(x, out=None)" = "np.isfinite", Ufunc(&Maths(IsFinite), Some(Test("complex_is_finite")));
        /// `a / b`.
        "np.divide(a, b, out=None)" = "np.divide np.true_divide", Ufunc(&Maths(OnFloats(Opcode::Divide)), None);
        /// A complex number with the sign of its imaginary part changed.
        "conjugate(x, out=None)" = "np.conjugate np.conj .conjugate .conj", Ufunc(&Numeric(Numbers, Routine("conjugate_of")), None);

        /// The lesser of two numbers, or `nan` if either is.
        "minimum(a, b, out=None)" = "minimum np.minimum", Ufunc(&Maths(Promoted(Opcode::Minimum)), Some(Routine("complex_minimum")));
        /// The greater of two numbers, or `nan` if either is.
        "maximum(a, b, out=None)" = "maximum np.maximum", Ufunc(&Maths(Promoted(Opcode::Maximum)), Some(Routine("complex_maximum")));
        /// The lesser of two numbers, where a `nan` does not count.
        "np.fmin(a, b, out=None)" = "np.fmin", Ufunc(&Numeric(Reals, Routine("least_number")), Some(Routine("complex_least_number")));
        /// The greater of two numbers, where a `nan` does not count.
        "np.fmax(a, b, out=None)" = "np.fmax", Ufunc(&Numeric(Reals, Routine("greatest_number")), Some(Routine("complex_greatest_number")));
        /// `a < b`.
        "np.less(a, b, out=None)" = "np.less", Ufunc(&Maths(Plain(Opcode::Less)), Some(Test("complex_below")));
        /// `a <= b`.
        "np.less_equal(a, b, out=None)" = "np.less_equal", Ufunc(&Maths(Plain(Opcode::LessEqual)), Some(Test("complex_at_most")));
        /// `a > b`.
        "np.greater(a, b, out=None)" = "np.greater", Ufunc(&Maths(Plain(Opcode::Greater)), Some(Test("complex_above")));
        /// `a >= b`.
        "np.greater_equal(a, b, out=None)" = "np.greater_equal", Ufunc(&Maths(Plain(Opcode::GreaterEqual)), Some(Test("complex_at_least")));
        /// `a == b`.
        "np.equal(a, b, out=None)" = "np.equal", Ufunc(&Maths(Plain(Opcode::Equal)), None);
        /// `a != b`.
        "np.not_equal(a, b, out=None)" = "np.not_equal", Ufunc(&Maths(Plain(Opcode::NotEqual)), None);

        /// Whether both are true.
        "np.logical_and(a, b, out=None)" = "np.logical_and", Ufunc(&Numeric(Numbers, Test("both_are_true")), None);
        /// Whether either is true.
        "np.logical_or(a, b, out=None)" = "np.logical_or", Ufunc(&Numeric(Numbers, Test("either_is_true")), None);
        /// Whether just one is true.
        "np.logical_xor(a, b, out=None)" = "np.logical_xor", Ufunc(&Numeric(Numbers, Test("one_is_true")), None);
        /// Whether it is false.
        "np.logical_not(x, out=None)" = "np.logical_not", Ufunc(&Numeric(Numbers, Test("is_false")), None);
        /// `a & b`, in the narrowest type that holds both.
        "np.bitwise_and(a, b, out=None)" = "np.bitwise_and", Ufunc(&Maths(Promoted(Opcode::And)), None);
        /// `a | b`, in the narrowest type that holds both.
        "np.bitwise_or(a, b, out=None)" = "np.bitwise_or", Ufunc(&Maths(Promoted(Opcode::Or)), None);
        /// `a ^ b`, in the narrowest type that holds both.
        "np.bitwise_xor(a, b, out=None)" = "np.bitwise_xor", Ufunc(&Maths(Promoted(Opcode::Xor)), None);
        /// `a << b`, in the narrowest type that holds both.
        "np.left_shift(a, b, out=None)" = "np.left_shift", Ufunc(&Maths(Promoted(Opcode::ShiftLeft)), None);
        /// `a >> b`, in the narrowest type that holds both.
        "np.right_shift(a, b, out=None)" = "np.right_shift", Ufunc(&Maths(Promoted(Opcode::ShiftRight)), None);
        /// `~x`, in the type of `x`.
        "np.invert(x, out=None)" = "np.invert np.bitwise_not", Ufunc(&Maths(Promoted(Opcode::Not)), None);
    }
}
