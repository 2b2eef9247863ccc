# `cuda.jit` called on a function, which the host can still call as it was.
import numpy as np
from numba import cuda


class TooLarge(ValueError):
    """Stops a run."""


def steps(n):
    if n > 100:
        raise TooLarge("no more than", 100)
    return 0 if n == 1 else 1 + steps(n // 2 if n % 2 == 0 else 3 * n + 1)


steps_on_device = cuda.jit(device=True)(steps)
twice = cuda.jit(lambda x: 2 * x, device=True)


def count(out):
    i = cuda.grid(1)
    out[i] = twice(steps_on_device(i + 1))


def fill(out, value):
    out[cuda.grid(1)] = value


counter = cuda.jit(count)
out = np.zeros(6, np.int64)
counter[2, 3](out)
print(out, steps(6))
cuda.jit("void(int64[:], int64)")(fill)[1, 2](out, 7)
print(out)
