//! Python's `cmath`. Its constants and `isclose` are those of `math`.

use crate::builtins::{Action::Numeric, Body::*, Takes::*};

builtins! {
    Anywhere {
        /// The square root.
        "cmath.sqrt(z)" = "cmath.sqrt", Numeric(Complex, Routine("complex_sqrt"));
        /// `e` to the power `z`.
        "cmath.exp(z)" = "cmath.exp", Numeric(Complex, Routine("complex_exp"));
        /// The logarithm to base 10.
        "cmath.log10(z)" = "cmath.log10", Numeric(Complex, Routine("complex_log10"));
        /// The sine of an angle in radians.
        "cmath.sin(z)" = "cmath.sin", Numeric(Complex, Routine("complex_sin"));
        /// The cosine of an angle in radians.
        "cmath.cos(z)" = "cmath.cos", Numeric(Complex, Routine("complex_cos"));
        /// The tangent of an angle in radians.
        "cmath.tan(z)" = "cmath.tan", Numeric(Complex, Routine("complex_tan"));
        /// The angle in radians whose sine is `z`.
        "cmath.asin(z)" = "cmath.asin", Numeric(Complex, Routine("complex_asin"));
        /// The angle in radians whose cosine is `z`.
        "cmath.acos(z)" = "cmath.acos", Numeric(Complex, Routine("complex_acos"));
        /// The angle in radians whose tangent is `z`.
        "cmath.atan(z)" = "cmath.atan", Numeric(Complex, Routine("complex_atan"));
        /// The hyperbolic sine.
        "cmath.sinh(z)" = "cmath.sinh", Numeric(Complex, Routine("complex_sinh"));
        /// The hyperbolic cosine.
        "cmath.cosh(z)" = "cmath.cosh", Numeric(Complex, Routine("complex_cosh"));
        /// The hyperbolic tangent.
        "cmath.tanh(z)" = "cmath.tanh", Numeric(Complex, Routine("complex_tanh"));
        /// The inverse of `sinh`.
        "cmath.asinh(z)" = "cmath.asinh", Numeric(Complex, Routine("complex_asinh"));
        /// The inverse of `cosh`.
        "cmath.acosh(z)" = "cmath.acosh", Numeric(Complex, Routine("complex_acosh"));
        /// The inverse of `tanh`.
        "cmath.atanh(z)" = "cmath.atanh", Numeric(Complex, Routine("complex_atanh"));
        /// The logarithm.
        "cmath.log(z, base=e)" = "cmath.log", Numeric(Complex, Routine("complex_log_to_base"));
        /// The angle of `z`, from `-pi` to `pi`.
        "cmath.phase(z)" = "cmath.phase", Numeric(Complex, Other("complex_phase"));
        /// The size and the angle of `z`.
        "cmath.polar(z)" = "cmath.polar", Numeric(Complex, Other("complex_polar"));
        /// The complex number of this size and angle.
        "cmath.rect(r, phi)" = "cmath.rect", Numeric(Floats, Other("complex_from_polar"));
        /// Whether either part is `nan`.
        "cmath.isnan(z)" = "cmath.isnan", Numeric(Complex, Test("complex_is_nan"));
        /// Whether either part is infinite.
        "cmath.isinf(z)" = "cmath.isinf", Numeric(Complex, Test("complex_is_infinite"));
        /// Whether both parts are finite.
        "cmath.isfinite(z)" = "cmath.isfinite", Numeric(Complex, Test("complex_is_finite"));
    }
}
