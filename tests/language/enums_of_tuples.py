# The members of an enum may be tuples, or numbers of several types.
from enum import Enum

import numpy as np
from numba import cuda


class Step(Enum):
    UP = (0, 1)
    RIGHT = (1, 0)
    HALF = (0.5, 0)


class Root(Enum):
    ONE = 1
    IMAGINARY = 1j


@cuda.jit
def walk(step, root, out):
    other = Step.UP if out[0] == 0 else Step.HALF
    out[0] = step == other
    out[1] = step is not Step.UP
    out[2] = step.value[0] + other.value[1]
    out[3] = root == Root.ONE


out = np.zeros(4)
walk[1, 1](Step.RIGHT, Root.IMAGINARY, out)
print(out[0], out[1], out[2], out[3], Step((1, 0)), Step.HALF.name)
