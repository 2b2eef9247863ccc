//! The common functions of `cuda.libdevice`. Each converts its arguments to the type of its C
//! declaration.

use tgc_assembler::{Dtype::*, Intrinsic::*, Opcode};

use crate::builtins::{Action::Numeric, Availability, Body::*, Builtin, Takes::Only};

/// Two rows from each: `sin` for `float64`, and `sinf` for `float32`.
macro_rules! for_each_precision {
    ($(#[doc = $meaning:literal] $name:literal $parameters:literal, $body:expr;)*) => {
        pub(super) static FOR_EACH_PRECISION: &[Builtin] = &[$(
            for_each_precision!($meaning, $name, "", $parameters, Float64, $body),
            for_each_precision!($meaning, $name, "f", $parameters, Float32, $body),
        )*];
    };
    ($meaning:literal, $name:literal, $suffix:literal, $parameters:literal, $dtype:expr, $body:expr) => {
        Builtin {
            spellings: concat!("cuda.libdevice.", $name, $suffix),
            availability: Availability::Anywhere,
            signature: concat!("libdevice.", $name, $suffix, $parameters),
            meaning: $meaning.trim_ascii(),
            action: Numeric(Only($dtype), $body),
        }
    };
}

for_each_precision! {
    /// The square root.
    "sqrt" "(x)", Compute(Opcode::SquareRoot);
    /// `e` to the power `x`.
    "exp" "(x)", Compute(Opcode::Exponential);
    /// The logarithm.
    "log" "(x)", Compute(Opcode::Logarithm);
    /// The logarithm to base 2.
    "log2" "(x)", Compute(Opcode::Logarithm2);
    /// The sine of an angle in radians.
    "sin" "(x)", Compute(Opcode::Sine);
    /// The cosine of an angle in radians.
    "cos" "(x)", Compute(Opcode::Cosine);
    /// The tangent of an angle in radians.
    "tan" "(x)", Compute(Opcode::Tangent);
    /// The hyperbolic tangent.
    "tanh" "(x)", Compute(Opcode::HyperbolicTangent);
    /// The angle of the point (x, y), in radians.
    "atan2" "(y, x)", Compute(Opcode::ArcTangent2);
    /// `x ** y`.
    "pow" "(x, y)", Compute(Opcode::Power);
    /// `x ** exponent`, for an integer.
    "powi" "(x, exponent)", Routine("power_by_products");
    /// The size of a number.
    "fabs" "(x)", Compute(Opcode::Absolute);
    /// Rounds down to a whole float.
    "floor" "(x)", Compute(Opcode::Floor);
    /// Rounds up to a whole float.
    "ceil" "(x)", Compute(Opcode::Ceiling);
    /// Cuts the fraction off.
    "trunc" "(x)", Routine("towards_zero");
    /// The nearest whole float, with ties to even.
    "rint" "(x)", Compute(Opcode::Round);
    /// The nearest whole float, with ties to even.
    "nearbyint" "(x)", Compute(Opcode::Round);
    /// The nearest whole float, with ties away from zero.
    "round" "(x)", Routine("nearest_away_from_zero");
    /// The length of the vector (x, y).
    "hypot" "(x, y)", Row(Hypotenuse);
    /// The angle in radians whose sine is `x`.
    "asin" "(x)", Row(ArcSine);
    /// The angle in radians whose cosine is `x`.
    "acos" "(x)", Row(ArcCosine);
    /// The angle in radians whose tangent is `x`.
    "atan" "(x)", Row(ArcTangent);
    /// The hyperbolic sine.
    "sinh" "(x)", Row(HyperbolicSine);
    /// The hyperbolic cosine.
    "cosh" "(x)", Row(HyperbolicCosine);
    /// The inverse of `sinh`.
    "asinh" "(x)", Row(AreaSine);
    /// The inverse of `cosh`.
    "acosh" "(x)", Row(AreaCosine);
    /// The inverse of `tanh`.
    "atanh" "(x)", Row(AreaTangent);
    /// 2 to the power `x`.
    "exp2" "(x)", Row(Exponential2);
    /// `exp(x) - 1`, accurate near 0.
    "expm1" "(x)", Row(ExponentialMinusOne);
    /// The logarithm to base 10.
    "log10" "(x)", Row(Logarithm10);
    /// `log(1 + x)`, accurate near 0.
    "log1p" "(x)", Row(LogarithmOfOnePlus);
    /// The cube root.
    "cbrt" "(x)", Row(CubeRoot);
    /// The error function.
    "erf" "(x)", Row(ErrorFunction);
    /// `1 - erf(x)`, accurate for a large `x`.
    "erfc" "(x)", Row(ErrorComplement);
    /// The gamma function, which for a whole `x` is the factorial of `x - 1`.
    "tgamma" "(x)", Row(Gamma);
    /// The logarithm of the size of `gamma(x)`.
    "lgamma" "(x)", Row(LogGamma);
    /// `x * y + z`, rounded only once.
    "fma" "(x, y, z)", Row(FusedMultiplyAdd);
    /// The size of `x` with the sign of `y`.
    "copysign" "(x, y)", Row(CopySign);
    /// The next float after `x`, towards `y`.
    "nextafter" "(x, y)", Row(NextAfter);
    /// The remainder of `x / y`, with the sign of `x`.
    "fmod" "(x, y)", Row(TruncatedRemainder);
    /// `x` less the nearest multiple of `y`.
    "remainder" "(x, y)", Row(NearestRemainder);
    /// `x * 2 ** exponent`.
    "ldexp" "(x, exponent)", Row(Scale);
    /// A mantissa of size 0.5 up to 1, and the power of 2 that scales it to `x`.
    "frexp" "(x)", Other("mantissa_and_exponent");
    /// The fraction and the whole part of `x`, as floats with its sign.
    "modf" "(x)", Other("fraction_and_whole");
    /// `x * 2 ** exponent`.
    "scalbn" "(x, exponent)", Row(Scale);
    /// The power of 2 of a float's highest bit.
    "ilogb" "(x)", WordOf(Exponent);
    /// The lesser of two numbers, where a `nan` does not count.
    "fmin" "(x, y)", Routine("least_number");
    /// The greater of two numbers, where a `nan` does not count.
    "fmax" "(x, y)", Routine("greatest_number");
    /// `x - y`, or 0 if that is negative.
    "fdim" "(x, y)", Routine("excess");
    /// `1 / sqrt(x)`.
    "rsqrt" "(x)", Routine("reciprocal_root");
    /// `1 / cbrt(x)`.
    "rcbrt" "(x)", Routine("reciprocal_cube_root");
    /// 10 to the power `x`.
    "exp10" "(x)", Routine("power_of_ten");
    /// The sine and the cosine.
    "sincos" "(x)", Other("sine_and_cosine");
    /// `sin(pi * x)`.
    "sinpi" "(x)", Routine("sine_of_half_turns");
    /// `cos(pi * x)`.
    "cospi" "(x)", Routine("cosine_of_half_turns");
    /// The chance that a normally distributed number is below `x`.
    "normcdf" "(x)", Routine("normal_distribution");
    /// The inverse of `normcdf`.
    "normcdfinv" "(x)", Routine("normal_quantile");
    /// The inverse of `erf`.
    "erfinv" "(x)", Routine("inverse_of_erf");
    /// The inverse of `erfc`.
    "erfcinv" "(x)", Routine("inverse_of_erfc");
    /// `sin(pi * x)` and `cos(pi * x)`.
    "sincospi" "(x)", Other("sine_and_cosine_of_half_turns");
    /// The nearest `int64`, with ties to even.
    "llrint" "(x)", Other("nearest_int64");
    /// The nearest `int64`, with ties away from zero.
    "llround" "(x)", Other("nearest_int64_away_from_zero");
}

builtins! {
    Anywhere {
        /// `sinf`, which a GPU would compute more roughly.
        "libdevice.fast_sinf(x)" = "cuda.libdevice.fast_sinf", Numeric(Only(Float32), Compute(Opcode::Sine));
        /// `cosf`, which a GPU would compute more roughly.
        "libdevice.fast_cosf(x)" = "cuda.libdevice.fast_cosf", Numeric(Only(Float32), Compute(Opcode::Cosine));
        /// `tanf`, which a GPU would compute more roughly.
        "libdevice.fast_tanf(x)" = "cuda.libdevice.fast_tanf", Numeric(Only(Float32), Compute(Opcode::Tangent));
        /// `sincosf`, which a GPU would compute more roughly.
        "libdevice.fast_sincosf(x)" = "cuda.libdevice.fast_sincosf", Numeric(Only(Float32), Other("sine_and_cosine"));
        /// `expf`, which a GPU would compute more roughly.
        "libdevice.fast_expf(x)" = "cuda.libdevice.fast_expf", Numeric(Only(Float32), Compute(Opcode::Exponential));
        /// `exp10f`, which a GPU would compute more roughly.
        "libdevice.fast_exp10f(x)" = "cuda.libdevice.fast_exp10f", Numeric(Only(Float32), Routine("power_of_ten"));
        /// `logf`, which a GPU would compute more roughly.
        "libdevice.fast_logf(x)" = "cuda.libdevice.fast_logf", Numeric(Only(Float32), Compute(Opcode::Logarithm));
        /// `log2f`, which a GPU would compute more roughly.
        "libdevice.fast_log2f(x)" = "cuda.libdevice.fast_log2f", Numeric(Only(Float32), Compute(Opcode::Logarithm2));
        /// `log10f`, which a GPU would compute more roughly.
        "libdevice.fast_log10f(x)" = "cuda.libdevice.fast_log10f", Numeric(Only(Float32), Row(Logarithm10));
        /// `powf`, which a GPU would compute more roughly.
        "libdevice.fast_powf(x, y)" = "cuda.libdevice.fast_powf", Numeric(Only(Float32), Compute(Opcode::Power));
        /// The nearest number from 0 to 1.
        "libdevice.saturatef(x)" = "cuda.libdevice.saturatef", Numeric(Only(Float32), Routine("saturated"));
        /// `x + y` in `float32`.
        "libdevice.fadd_rn(x, y)" = "cuda.libdevice.fadd_rn", Numeric(Only(Float32), Compute(Opcode::Add));
        /// `x - y` in `float32`.
        "libdevice.fsub_rn(x, y)" = "cuda.libdevice.fsub_rn", Numeric(Only(Float32), Compute(Opcode::Subtract));
        /// `x * y` in `float32`.
        "libdevice.fmul_rn(x, y)" = "cuda.libdevice.fmul_rn", Numeric(Only(Float32), Compute(Opcode::Multiply));
        /// `x / y` in `float32`.
        "libdevice.fdiv_rn(x, y)" = "cuda.libdevice.fdiv_rn cuda.libdevice.fast_fdividef", Numeric(Only(Float32), Compute(Opcode::Divide));
        /// `1 / x` in `float32`.
        "libdevice.frcp_rn(x)" = "cuda.libdevice.frcp_rn", Numeric(Only(Float32), Routine("reciprocal"));
        /// The square root in `float32`.
        "libdevice.fsqrt_rn(x)" = "cuda.libdevice.fsqrt_rn", Numeric(Only(Float32), Compute(Opcode::SquareRoot));
        /// 1 for `nan`, else 0.
        "libdevice.isnanf(x)" = "cuda.libdevice.isnanf", Numeric(Only(Float32), Other("nan_flag"));
        /// 1 for an infinity, else 0.
        "libdevice.isinff(x)" = "cuda.libdevice.isinff", Numeric(Only(Float32), Other("infinity_flag"));
        /// 1 for a finite number, else 0.
        "libdevice.finitef(x)" = "cuda.libdevice.finitef", Numeric(Only(Float32), Other("finite_flag"));
        /// 1 if the sign is negative, else 0.
        "libdevice.signbitf(x)" = "cuda.libdevice.signbitf", Numeric(Only(Float32), Other("sign_flag"));
        /// The nearest `int32`, with ties to even.
        "libdevice.float2int_rn(x)" = "cuda.libdevice.float2int_rn", Numeric(Only(Float32), Other("nearest_int32"));
        /// The next `int32` towards zero.
        "libdevice.float2int_rz(x)" = "cuda.libdevice.float2int_rz", Numeric(Only(Float32), Other("truncated_int32"));
        /// The next `int32` down.
        "libdevice.float2int_rd(x)" = "cuda.libdevice.float2int_rd", Numeric(Only(Float32), Other("floor_int32"));
        /// The next `int32` up.
        "libdevice.float2int_ru(x)" = "cuda.libdevice.float2int_ru", Numeric(Only(Float32), Other("ceiling_int32"));
        /// The bits of a `float32`.
        "libdevice.float_as_int(x)" = "cuda.libdevice.float_as_int", Numeric(Only(Float32), Other("bits_of_float"));
        /// The `float32` with these bits.
        "libdevice.int_as_float(x)" = "cuda.libdevice.int_as_float", Numeric(Only(Int32), Other("float_of_bits"));

        /// `x + y` in `float64`.
        "libdevice.dadd_rn(x, y)" = "cuda.libdevice.dadd_rn", Numeric(Only(Float64), Compute(Opcode::Add));
        /// `x * y` in `float64`.
        "libdevice.dmul_rn(x, y)" = "cuda.libdevice.dmul_rn", Numeric(Only(Float64), Compute(Opcode::Multiply));
        /// `x / y` in `float64`.
        "libdevice.ddiv_rn(x, y)" = "cuda.libdevice.ddiv_rn", Numeric(Only(Float64), Compute(Opcode::Divide));
        /// `1 / x` in `float64`.
        "libdevice.drcp_rn(x)" = "cuda.libdevice.drcp_rn", Numeric(Only(Float64), Routine("reciprocal"));
        /// The square root in `float64`.
        "libdevice.dsqrt_rn(x)" = "cuda.libdevice.dsqrt_rn", Numeric(Only(Float64), Compute(Opcode::SquareRoot));
        /// 1 for `nan`, else 0.
        "libdevice.isnand(x)" = "cuda.libdevice.isnand", Numeric(Only(Float64), Other("nan_flag"));
        /// 1 for an infinity, else 0.
        "libdevice.isinfd(x)" = "cuda.libdevice.isinfd", Numeric(Only(Float64), Other("infinity_flag"));
        /// 1 for a finite number, else 0.
        "libdevice.isfinited(x)" = "cuda.libdevice.isfinited", Numeric(Only(Float64), Other("finite_flag"));
        /// 1 if the sign is negative, else 0.
        "libdevice.signbitd(x)" = "cuda.libdevice.signbitd", Numeric(Only(Float64), Other("sign_flag"));
        /// The nearest `int32`, with ties to even.
        "libdevice.double2int_rn(x)" = "cuda.libdevice.double2int_rn", Numeric(Only(Float64), Other("nearest_int32"));
        /// The next `int32` towards zero.
        "libdevice.double2int_rz(x)" = "cuda.libdevice.double2int_rz", Numeric(Only(Float64), Other("truncated_int32"));
        /// The next `int32` down.
        "libdevice.double2int_rd(x)" = "cuda.libdevice.double2int_rd", Numeric(Only(Float64), Other("floor_int32"));
        /// The next `int32` up.
        "libdevice.double2int_ru(x)" = "cuda.libdevice.double2int_ru", Numeric(Only(Float64), Other("ceiling_int32"));
        /// The bits of a `float64`.
        "libdevice.double_as_longlong(x)" = "cuda.libdevice.double_as_longlong", Numeric(Only(Float64), Other("bits_of_float"));
        /// The `float64` with these bits.
        "libdevice.longlong_as_double(x)" = "cuda.libdevice.longlong_as_double", Numeric(Only(Int64), Other("float_of_bits"));

        /// How many of 32 bits are 1.
        "libdevice.popc(x)" = "cuda.libdevice.popc", Numeric(Only(Int32), Other("count_of_ones"));
        /// How many of 32 bits are 0 before the highest 1.
        "libdevice.clz(x)" = "cuda.libdevice.clz", Numeric(Only(Int32), Other("count_of_leading_zeros"));
        /// The place of the lowest 1 of 32 bits, counted from 1.
        "libdevice.ffs(x)" = "cuda.libdevice.ffs", Numeric(Only(Int32), Other("place_of_lowest_one"));
        /// 32 bits in reverse order.
        "libdevice.brev(x)" = "cuda.libdevice.brev", Numeric(Only(Int32), Row(ReverseBits));
        /// The size of an `int32`.
        "libdevice.abs(x)" = "cuda.libdevice.abs", Numeric(Only(Int32), Compute(Opcode::Absolute));
        /// The lesser of two `int32`s.
        "libdevice.min(x, y)" = "cuda.libdevice.min", Numeric(Only(Int32), Compute(Opcode::Minimum));
        /// The lesser of two `uint32`s.
        "libdevice.umin(x, y)" = "cuda.libdevice.umin", Numeric(Only(Uint32), Compute(Opcode::Minimum));
        /// The greater of two `int32`s.
        "libdevice.max(x, y)" = "cuda.libdevice.max", Numeric(Only(Int32), Compute(Opcode::Maximum));
        /// The greater of two `uint32`s.
        "libdevice.umax(x, y)" = "cuda.libdevice.umax", Numeric(Only(Uint32), Compute(Opcode::Maximum));
        /// How many of 64 bits are 1.
        "libdevice.popcll(x)" = "cuda.libdevice.popcll", Numeric(Only(Int64), Other("count_of_ones"));
        /// How many of 64 bits are 0 before the highest 1.
        "libdevice.clzll(x)" = "cuda.libdevice.clzll", Numeric(Only(Int64), Other("count_of_leading_zeros"));
        /// The place of the lowest 1 of 64 bits, counted from 1.
        "libdevice.ffsll(x)" = "cuda.libdevice.ffsll", Numeric(Only(Int64), Other("place_of_lowest_one"));
        /// 64 bits in reverse order.
        "libdevice.brevll(x)" = "cuda.libdevice.brevll", Numeric(Only(Int64), Row(ReverseBits));
        /// The size of an `int64`.
        "libdevice.llabs(x)" = "cuda.libdevice.llabs", Numeric(Only(Int64), Compute(Opcode::Absolute));
        /// The lesser of two `int64`s.
        "libdevice.llmin(x, y)" = "cuda.libdevice.llmin", Numeric(Only(Int64), Compute(Opcode::Minimum));
        /// The lesser of two `uint64`s.
        "libdevice.ullmin(x, y)" = "cuda.libdevice.ullmin", Numeric(Only(Uint64), Compute(Opcode::Minimum));
        /// The greater of two `int64`s.
        "libdevice.llmax(x, y)" = "cuda.libdevice.llmax", Numeric(Only(Int64), Compute(Opcode::Maximum));
        /// The greater of two `uint64`s.
        "libdevice.ullmax(x, y)" = "cuda.libdevice.ullmax", Numeric(Only(Uint64), Compute(Opcode::Maximum));
        /// The low 32 bits of the product of two 24-bit integers.
        "libdevice.mul24(x, y)" = "cuda.libdevice.mul24", Numeric(Only(Int32), Routine("product_of_24_bits"));
        /// `abs(x - y) + z` for `int32`s, which wraps.
        "libdevice.sad(x, y, z)" = "cuda.libdevice.sad", Numeric(Only(Int32), Routine("distance_plus"));
        /// `abs(x - y) + z` for `uint32`s, which wraps.
        "libdevice.usad(x, y, z)" = "cuda.libdevice.usad", Numeric(Only(Uint32), Routine("distance_plus"));
        /// Four of the eight bytes of `x` and `y`, chosen by the low four hexadecimal digits of `z`.
        "libdevice.byte_perm(x, y, z)" = "cuda.libdevice.byte_perm", Numeric(Only(Int32), Routine("chosen_bytes"));
        /// The top 32 bits of the product of two `int32`s.
        "libdevice.mulhi(x, y)" = "cuda.libdevice.mulhi", Numeric(Only(Int32), Routine("high_word_of_product"));
        /// The top 32 bits of the product of two `uint32`s.
        "libdevice.umulhi(x, y)" = "cuda.libdevice.umulhi", Numeric(Only(Uint32), Routine("high_word_of_product"));
        /// The top 64 bits of the product of two `uint64`s.
        "libdevice.umul64hi(x, y)" = "cuda.libdevice.umul64hi", Numeric(Only(Uint64), Routine("high_half_of_product"));
    }
}
