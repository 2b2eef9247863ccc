# `math`, `cmath`, `operator` and `divmod`, on values that only the run knows and on constants.
import cmath
import math
import operator

import numba
import numpy as np


def show(x):
    print(f"{x:.12g}", end=" ")

def show_complex(z):
    print(f"({z.real:.11g} {z.imag:.11g})", end=" ")

for x in np.array([0.5, -0.25, 1e-9]):
    for y in (math.asin(x), math.acos(x), math.atan(x), math.sinh(x), math.cosh(x), math.asinh(x), math.atanh(x),
              math.erf(x), math.erfc(x), math.exp2(x), math.expm1(x), math.log1p(x), math.gamma(x), math.lgamma(x),
              math.cbrt(x), math.degrees(x), math.radians(x), math.acosh(2 + x), math.log10(1 - x), math.ulp(x)):
        show(y)
    print()
for x in np.array([7.5, -7.5, 0.0, 5e-324, 1e300]):
    print(math.fmod(x, 2), math.remainder(x, 2), math.copysign(3, x), math.nextafter(x, 1), math.ldexp(x, -3))
    print(math.frexp(x), math.modf(x), math.hypot(x, 4), math.isclose(x, 7.5 + 1e-10), math.isclose(x, 7, rel_tol=0.1))
for k in np.array([0, 5, 18]):
    print(math.gcd(k, -12), math.lcm(k, 12), math.isqrt(k), math.factorial(k), math.perm(k, 3), math.comb(60, k), math.comb(k, 7))
    print(int(divmod(k, -4)[0]), int(divmod(k, -4)[1]), operator.add(k, 2), operator.floordiv(k, 2), operator.lt(k, 6), operator.neg(k), operator.not_(k))
print(math.tau, math.trunc(-2.7), divmod(7.5, 2), math.isqrt(2 ** 62 - 1), math.modf(-math.inf), math.log10(1000))

for z in np.array([complex(0.5, 0.25), complex(-2, 3), complex(-3, 0.0), complex(-3, -0.0), complex(0.0, 2), complex(30, -1)]):
    for w in (cmath.sqrt(z), cmath.exp(z), cmath.log(z), cmath.log(z, 2), cmath.log10(z), cmath.sin(z), cmath.cos(z), cmath.tan(z),
              cmath.sinh(z), cmath.cosh(z), cmath.tanh(z), cmath.asin(z), cmath.acos(z), cmath.atan(z), cmath.asinh(z),
              cmath.acosh(z), cmath.atanh(z), cmath.rect(cmath.polar(z)[0], cmath.phase(z) / 3)):
        show_complex(w)
    print(cmath.isnan(z), cmath.isinf(z), cmath.isfinite(z))
show_complex(cmath.sqrt(-4))
print()

@numba.njit
def rounded(x, digits):
    return round(x, digits)

for x in np.array([0.3925, 2.675, 1234.5, -0.0625], np.float32):
    print(float(rounded(x, 3)), float(rounded(x, -2)), rounded(float(x), 25))
print(rounded(2.675, 2), round(2.675, 2))
