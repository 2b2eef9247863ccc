# `cmath` wherever a part is infinite or `nan`, but where Python raises an error.
import cmath
import math

import numpy as np
from numba import cuda

PARTS = (-math.inf, -2.0, -0.0, 0.0, 2.0, math.inf, math.nan)


def show(name, function, axis=None):
    """With an `axis`, the function goes round for ever along it, and so has no value at its ends."""

    @cuda.jit
    def apply(z):
        z[0] = function(z[0])

    print(name)
    for x in PARTS:
        for y in PARTS:
            if math.isfinite(x) and math.isfinite(y):
                continue
            if axis is not None and math.isinf((x, y)[axis]):
                continue
            z = np.full(1, complex(x, y))
            apply[1, 1](z)
            print(f" {z[0].real:.2f},{z[0].imag:.2f}", end="")
        print()


show("sqrt", cmath.sqrt)
show("log", cmath.log)
show("asin", cmath.asin)
show("acos", cmath.acos)
show("atan", cmath.atan)
show("asinh", cmath.asinh)
show("acosh", cmath.acosh)
show("atanh", cmath.atanh)
show("exp", cmath.exp, 1)
show("sinh", cmath.sinh, 1)
show("cosh", cmath.cosh, 1)
show("tanh", cmath.tanh, 1)
show("sin", cmath.sin, 0)
show("cos", cmath.cos, 0)
show("tan", cmath.tan, 0)
show("rect", lambda z: cmath.rect(z.real, z.imag), 1)
