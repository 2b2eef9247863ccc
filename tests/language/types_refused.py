# Numba cuts the fraction off a bound of `range`. It refuses a float index, which runs here all the same.
import math

import numpy as np
from numba import cuda


@cuda.jit
def count(f, out):
    for i in range(math.ceil(f[0])):
        out[0] += i * 2**32


@cuda.jit
def pick(f, out):
    out[math.floor(f[0])] = 5


out = np.zeros(3, np.int64)
count[1, 1](np.array([2.5]), out)
pick[1, 1](np.array([2.5]), out)
print(out)
