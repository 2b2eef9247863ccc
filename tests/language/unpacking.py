# `*tuple` in a call, and `*args` in a function, a lambda and a kernel.
import math
from collections import namedtuple

import numpy as np
from numba import cuda

Point = namedtuple("Point", "x y")
SIDES = (3, 4)
LONGEST = max(*SIDES, 2)


@cuda.jit(device=True)
def total(start=100, *values):
    for value in values:
        start += value
    return start


@cuda.jit(device=True)
def apply(function, *arguments):
    return function(*arguments)


@cuda.jit
def gather(out, *arrays):
    out[0] = len(arrays)
    for array in arrays:
        out[1] += array[0]
    out[2] = apply(total, 1, *SIDES, *Point(*SIDES))
    out[3] = apply(lambda *sides: math.hypot(*sides), 3.0, 4.0)
    out[4] = total() + total(*()) + total(LONGEST)
    for i in range(*out.shape):
        out[5] += i


out = np.zeros(6)
gather[1, 1](out, *(np.ones(1), np.full(1, 2.0)))
print(*SIDES, sep="-")
for value in out:
    print(value)
