# The types in which built-ins work on a GPU, and complex functions at the edges of their range.
import cmath
import math

import numpy as np
from numba import cuda, float32, int8
from numba.core import types


@cuda.jit("UniTuple(f4, 2)(f8, UniTuple(i1, 2))", device=True)
def scaled(x, by):
    return x * by[0], x * by[1]


@cuda.jit(types.UniTuple(int8, 2)(float32), device=True)
def around(x):
    return x - 1, x + 1


@cuda.jit
def narrow(byte, half, single, whole):
    print(np.sin(byte).dtype, np.sin(half).dtype, np.sin(whole).dtype, math.sin(byte).dtype)
    print(math.sin(half).dtype, math.tan(half).dtype, math.fmod(byte, byte).dtype, cmath.exp(byte).dtype)
    print(np.maximum(single, 0).dtype, np.hypot(whole, single).dtype, max(single, 0).dtype)
    print(np.greater(whole, single), whole > single)
    print(scaled(0.1, (1, 258))[1].dtype, scaled(0.5, (1, 258)), around(2.5))


@cuda.jit
def edges(z):
    print(cmath.sinh(z[0]), cmath.cosh(z[0]), cmath.tanh(z[1]))
    print(cmath.asin(z[0]), cmath.acos(z[1]), cmath.acosh(z[1]), cmath.atanh(z[0]))
    print(cmath.atanh(z[2]), round(cmath.atanh(z[3]).real, 6))
    print(np.less(z[3], z[2]), np.greater_equal(z[0], z[1]), np.maximum(z[0], z[1]))
    print(np.minimum(z[3], z[4]), np.fmin(z[3], z[4]), np.less_equal(z[4], z[4]))


narrow[1, 1](np.uint8(3), np.float16(1), np.float32(2**24), 2**24 + 1)
inf = math.inf
edges[1, 1](np.array([complex(inf, 0), complex(inf, inf), 1e200 + 0j, 1 + 1e-200j, complex(0, math.nan)]))
