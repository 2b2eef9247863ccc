//! `cuda.fp16`, whose functions convert their arguments to `float16`.

use tgc_assembler::{Dtype::Float16, Intrinsic::*, Opcode};

use crate::builtins::{Action::Numeric, Body::*, Takes::Only};

builtins! {
    Anywhere {
        /// `a + b`.
        "fp16.hadd(a, b)" = "cuda.fp16.hadd", Numeric(Only(Float16), Compute(Opcode::Add));
        /// `a - b`.
        "fp16.hsub(a, b)" = "cuda.fp16.hsub", Numeric(Only(Float16), Compute(Opcode::Subtract));
        /// `a * b`.
        "fp16.hmul(a, b)" = "cuda.fp16.hmul", Numeric(Only(Float16), Compute(Opcode::Multiply));
        /// `a / b`.
        "fp16.hdiv(a, b)" = "cuda.fp16.hdiv", Numeric(Only(Float16), Compute(Opcode::Divide));
        /// `a * b + c`, rounded only once.
        "fp16.hfma(a, b, c)" = "cuda.fp16.hfma", Numeric(Only(Float16), Routine("fused_halves"));
        /// `-a`.
        "fp16.hneg(a)" = "cuda.fp16.hneg", Numeric(Only(Float16), Compute(Opcode::Negate));
        /// The size of a number.
        "fp16.habs(a)" = "cuda.fp16.habs", Numeric(Only(Float16), Compute(Opcode::Absolute));
        /// The lesser of two numbers, where a `nan` does not count.
        "fp16.hmin(a, b)" = "cuda.fp16.hmin", Numeric(Only(Float16), Routine("least_number"));
        /// The greater of two numbers, where a `nan` does not count.
        "fp16.hmax(a, b)" = "cuda.fp16.hmax", Numeric(Only(Float16), Routine("greatest_number"));
        /// `a == b`.
        "fp16.heq(a, b)" = "cuda.fp16.heq", Numeric(Only(Float16), Compute(Opcode::Equal));
        /// `a != b`, but false if either is `nan`.
        "fp16.hne(a, b)" = "cuda.fp16.hne", Numeric(Only(Float16), Test("is_below_or_above"));
        /// `a < b`.
        "fp16.hlt(a, b)" = "cuda.fp16.hlt", Numeric(Only(Float16), Compute(Opcode::Less));
        /// `a <= b`.
        "fp16.hle(a, b)" = "cuda.fp16.hle", Numeric(Only(Float16), Compute(Opcode::LessEqual));
        /// `a > b`.
        "fp16.hgt(a, b)" = "cuda.fp16.hgt", Numeric(Only(Float16), Compute(Opcode::Greater));
        /// `a >= b`.
        "fp16.hge(a, b)" = "cuda.fp16.hge", Numeric(Only(Float16), Compute(Opcode::GreaterEqual));
        /// The sine of an angle in radians.
        "fp16.hsin(a)" = "cuda.fp16.hsin", Numeric(Only(Float16), Compute(Opcode::Sine));
        /// The cosine of an angle in radians.
        "fp16.hcos(a)" = "cuda.fp16.hcos", Numeric(Only(Float16), Compute(Opcode::Cosine));
        /// The logarithm.
        "fp16.hlog(a)" = "cuda.fp16.hlog", Numeric(Only(Float16), Compute(Opcode::Logarithm));
        /// The logarithm to base 2.
        "fp16.hlog2(a)" = "cuda.fp16.hlog2", Numeric(Only(Float16), Compute(Opcode::Logarithm2));
        /// The logarithm to base 10.
        "fp16.hlog10(a)" = "cuda.fp16.hlog10", Numeric(Only(Float16), Row(Logarithm10));
        /// `e` to the power `a`.
        "fp16.hexp(a)" = "cuda.fp16.hexp", Numeric(Only(Float16), Compute(Opcode::Exponential));
        /// 2 to the power `a`.
        "fp16.hexp2(a)" = "cuda.fp16.hexp2", Numeric(Only(Float16), Row(Exponential2));
        /// 10 to the power `a`.
        "fp16.hexp10(a)" = "cuda.fp16.hexp10", Numeric(Only(Float16), Routine("power_of_ten"));
        /// The square root.
        "fp16.hsqrt(a)" = "cuda.fp16.hsqrt", Numeric(Only(Float16), Compute(Opcode::SquareRoot));
        /// `1 / sqrt(a)`.
        "fp16.hrsqrt(a)" = "cuda.fp16.hrsqrt", Numeric(Only(Float16), Routine("reciprocal_root"));
        /// `1 / a`.
        "fp16.hrcp(a)" = "cuda.fp16.hrcp", Numeric(Only(Float16), Routine("reciprocal"));
        /// Rounds down to a whole float.
        "fp16.hfloor(a)" = "cuda.fp16.hfloor", Numeric(Only(Float16), Compute(Opcode::Floor));
        /// Rounds up to a whole float.
        "fp16.hceil(a)" = "cuda.fp16.hceil", Numeric(Only(Float16), Compute(Opcode::Ceiling));
        /// The nearest whole float, with ties to even.
        "fp16.hrint(a)" = "cuda.fp16.hrint", Numeric(Only(Float16), Compute(Opcode::Round));
        /// Cuts the fraction off.
        "fp16.htrunc(a)" = "cuda.fp16.htrunc", Numeric(Only(Float16), Routine("towards_zero"));
    }
}
