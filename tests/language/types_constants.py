# Python folds literals exactly, but to Numba a named constant is an int64.
import numpy as np
from numba import cuda

N = 2654435761


@cuda.jit
def constants(out):
    out[0] = N * N * N % 1000
    out[1] = 2654435761 * 2654435761 * 2654435761 % 1000
    out[2] = 2**-1 * 4


out = np.zeros(3, np.int64)
constants[1, 1](out)
print(out, N * N * N, len(out) ** -1)
