//! Python's `math`, and the other functions of real numbers.

use std::f64::consts;

use tgc_assembler::{Intrinsic::*, Opcode};

use crate::builtins::{Action::*, Body::*, Maths::*, Needs, Takes::*};

builtins! {
    Anywhere {
        /// The ratio of a circle's circumference to its diameter.
        "pi" = "pi math.pi np.pi cmath.pi", Number(consts::PI);
        /// Two times `pi`.
        "tau" = "math.tau cmath.tau", Number(consts::TAU);
        /// The base of the natural logarithm.
        "e" = "e math.e np.e cmath.e", Number(consts::E);
        /// The Euler-Mascheroni constant.
        "np.euler_gamma" = "np.euler_gamma", Number(0.577_215_664_901_532_9);
        /// Infinity.
        "inf" = "inf math.inf np.inf cmath.inf", Number(f64::INFINITY);
        /// Not a number.
        "nan" = "nan math.nan np.nan cmath.nan", Number(f64::NAN);
        /// The size of a number, without its sign.
        "abs(x)" = "abs np.abs np.absolute operator.abs", Maths(Plain(Opcode::Absolute));
        /// The nearest integer, with ties to even; or the nearest float with so many decimals.
        "round(x, ndigits=None)" = "round", Maths(ToInteger(Opcode::Round));
        /// Rounds down to an integer, which in a Numba kernel stays a float.
        "floor(x)" = "floor math.floor", Maths(ToInteger(Opcode::Floor));
        /// Rounds up to an integer, which in a Numba kernel stays a float.
        "ceil(x)" = "ceil math.ceil", Maths(ToInteger(Opcode::Ceiling));
        /// Cuts the fraction off, and gives an integer, which in a Numba kernel stays a float.
        "trunc(x)" = "trunc math.trunc", Maths(ToWhole);
        /// The nearest float with so many decimals, with ties to even.
        "np.round(x, decimals=0)" = "np.round np.around np.rint .round", Maths(OnFloats(Opcode::Round));
        /// Rounds down to a whole float.
        "np.floor(x)" = "np.floor", Maths(OnFloats(Opcode::Floor));
        /// Rounds up to a whole float.
        "np.ceil(x)" = "np.ceil", Maths(OnFloats(Opcode::Ceiling));
        /// Cuts the fraction off, and keeps the type.
        "np.trunc(x)" = "np.trunc np.fix", Maths(Truncate);
        /// `x ** y`.
        "pow(x, y)" = "pow np.pow np.power", Maths(Plain(Opcode::Power));
        /// `x ** y` as a float.
        "math.pow(x, y)" = "math.pow", Maths(FloatPower);
        /// The size of a number, as a float.
        "fabs(x)" = "fabs math.fabs np.fabs", Maths(OnFloats(Opcode::Absolute));
        /// The square root.
        "sqrt(x)" = "sqrt math.sqrt", Maths(OnFloats(Opcode::SquareRoot));
        /// `e` to the power `x`.
        "exp(x)" = "exp math.exp", Maths(OnFloats(Opcode::Exponential));
        /// The logarithm.
        "log(x, base=e)" = "log math.log", Maths(Logarithm);
        /// The logarithm to base 2.
        "log2(x)" = "log2 math.log2", Maths(OnFloats(Opcode::Logarithm2));
        /// The sine of an angle in radians.
        "sin(x)" = "sin math.sin", Maths(OnFloats(Opcode::Sine));
        /// The cosine of an angle in radians.
        "cos(x)" = "cos math.cos", Maths(OnFloats(Opcode::Cosine));
        /// The tangent of an angle in radians.
        "tan(x)" = "tan math.tan", Maths(OnFloats(Opcode::Tangent));
        /// The hyperbolic tangent.
        "tanh(x)" = "tanh math.tanh", Maths(OnFloats(Opcode::HyperbolicTangent));
        /// The angle of the point (x, y), in radians.
        "atan2(y, x)" = "atan2 math.atan2", Maths(OnFloats(Opcode::ArcTangent2));
        /// The length of the vector (x, y).
        "hypot(x, y)" = "hypot math.hypot", Numeric(Floats, Row(Hypotenuse));
        /// Whether a float is not a number.
        "isnan(x)" = "isnan math.isnan", Maths(IsNan);
        /// Whether a float is infinite.
        "isinf(x)" = "isinf math.isinf", Maths(IsInfinite);
        /// Whether a float is neither infinite nor `nan`.
        "isfinite(x)" = "isfinite math.isfinite", Maths(IsFinite);

        /// The angle in radians whose sine is `x`.
        "asin(x)" = "asin math.asin", Numeric(Floats, Row(ArcSine));
        /// The angle in radians whose cosine is `x`.
        "acos(x)" = "acos math.acos", Numeric(Floats, Row(ArcCosine));
        /// The angle in radians whose tangent is `x`.
        "atan(x)" = "atan math.atan", Numeric(Floats, Row(ArcTangent));
        /// The hyperbolic sine.
        "sinh(x)" = "sinh math.sinh", Numeric(Floats, Row(HyperbolicSine));
        /// The hyperbolic cosine.
        "cosh(x)" = "cosh math.cosh", Numeric(Floats, Row(HyperbolicCosine));
        /// The inverse of `sinh`.
        "asinh(x)" = "asinh math.asinh", Numeric(Floats, Row(AreaSine));
        /// The inverse of `cosh`.
        "acosh(x)" = "acosh math.acosh", Numeric(Floats, Row(AreaCosine));
        /// The inverse of `tanh`.
        "atanh(x)" = "atanh math.atanh", Numeric(Floats, Row(AreaTangent));
        /// An angle in radians, as degrees.
        "degrees(x)" = "degrees math.degrees", Numeric(Floats, Routine("to_degrees"));
        /// An angle in degrees, as radians.
        "radians(x)" = "radians math.radians", Numeric(Floats, Routine("to_radians"));
        /// 2 to the power `x`.
        "exp2(x)" = "exp2 math.exp2", Numeric(Floats, Row(Exponential2));
        /// `exp(x) - 1`, accurate near 0.
        "expm1(x)" = "expm1 math.expm1", Numeric(Floats, Row(ExponentialMinusOne));
        /// The logarithm to base 10.
        "log10(x)" = "log10 math.log10", Numeric(Floats, Row(Logarithm10));
        /// `log(1 + x)`, accurate near 0.
        "log1p(x)" = "log1p math.log1p", Numeric(Floats, Row(LogarithmOfOnePlus));
        /// The cube root.
        "cbrt(x)" = "cbrt math.cbrt cuda.cbrt", Numeric(Floats, Row(CubeRoot));
        /// The error function.
        "erf(x)" = "erf math.erf", Numeric(Floats, Row(ErrorFunction));
        /// `1 - erf(x)`, accurate for a large `x`.
        "erfc(x)" = "erfc math.erfc", Numeric(Floats, Row(ErrorComplement));
        /// The gamma function, which for a whole `x` is the factorial of `x - 1`.
        "gamma(x)" = "gamma math.gamma", Numeric(Floats, Row(Gamma));
        /// The logarithm of the size of `gamma(x)`.
        "lgamma(x)" = "lgamma math.lgamma", Numeric(Floats, Row(LogGamma));
        /// `x * y + z`, rounded only once.
        "fma(x, y, z)" = "fma math.fma cuda.fma", Numeric(Floats, Row(FusedMultiplyAdd));
        /// The size of `x` with the sign of `y`.
        "copysign(x, y)" = "copysign math.copysign", Numeric(Floats, Row(CopySign));
        /// The next float after `x`, towards `y`.
        "nextafter(x, y)" = "nextafter math.nextafter", Numeric(Floats, Row(NextAfter));
        /// The remainder of `x / y`, with the sign of `x`.
        "fmod(x, y)" = "fmod math.fmod", Numeric(Floats, Row(TruncatedRemainder));
        /// `x` less the nearest multiple of `y`.
        "math.remainder(x, y)" = "math.remainder", Numeric(Floats, Row(NearestRemainder));
        /// `x * 2 ** exponent`.
        "ldexp(x, exponent)" = "ldexp math.ldexp", Numeric(Floats, Row(Scale));
        /// A mantissa of size 0.5 up to 1, and the power of 2 that scales it to `x`.
        "frexp(x)" = "frexp math.frexp", Numeric(Floats, Other("mantissa_and_exponent"));
        /// The fraction and the whole part of `x`, as floats with its sign.
        "modf(x)" = "modf math.modf", Numeric(Floats, Other("fraction_and_whole"));
        /// The value of a float's last bit.
        "math.ulp(x)" = "math.ulp", Numeric(Floats, Routine("last_place"));
        /// Whether two numbers are equal, give or take rounding.
        "math.isclose(a, b, rel_tol=1e-09, abs_tol=0.0)" = "math.isclose cmath.isclose", Library("numbers_are_close", &[Needs::Number, Needs::Number, Needs::Real, Needs::Real]);

        /// The greatest common divisor.
        "math.gcd(a, b)" = "math.gcd", Numeric(Integers, Routine("common_divisor"));
        /// The least common multiple.
        "math.lcm(a, b)" = "math.lcm", Numeric(Integers, Routine("common_multiple"));
        /// The square root of an integer, rounded down.
        "math.isqrt(n)" = "math.isqrt", Numeric(Integers, Routine("integer_root"));
        /// The product of the integers from 1 to `n`, as an `int64`.
        "math.factorial(n)" = "math.factorial", Numeric(Integers, Other("orders"));
        /// The number of ways to choose `k` of `n` items in order, as an `int64`.
        "math.perm(n, k=None)" = "math.perm", Numeric(Integers, Other("arrangements"));
        /// The number of ways to choose `k` of `n` items, as an `int64`.
        "math.comb(n, k)" = "math.comb", Numeric(Integers, Other("selections"));
    }
}
