# Asking about values: types, single elements, tuples, ranges that are kept, and members by name.
import enum
import operator

import numpy as np
from numba import cuda, prange


class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2


@cuda.jit(device=True)
def my_share(n):
    return range(cuda.grid(1), n, cuda.gridsize(1))


@cuda.jit(device=True)
def halved(x):
    if isinstance(x, (np.float32, np.float64)):
        return x / 2
    return x // 2


@cuda.jit
def ask(a, f, m, records):
    print(halved(a[3]), halved(f[1]), type(a[0])(f[1]), a[2:3].item(), len("four"))
    pair = (a[1], a[2])
    print(pair.index(2), (7, 1, 1).index(a[1]), bool(pair), bool(()), all((a[0], 1)), any((a[0], f[0])))
    print(pair < (1, 3), pair <= (1, 2), pair > (1, 2), pair < (1, 2, 0), (f[0], 9) >= (1, 0))
    print(operator.iadd(a[1], 4), operator.ipow(f[1], 2), operator.contains(pair, 2), operator.is_not(a, None))
    down = range(a[3] * 3, 0, -4)
    print(len(down), down.start, down.step, 5 in down, 4 in down)
    for place, number in enumerate(down):
        print(place, number)
    m[0] = (4, 5, f[1])
    m[:, 2] = pair
    for i in prange(2):
        m[1, i] = np.short(i + 8)
    print(Side["RIGHT"] is Side.RIGHT, records[1][0], a[:, np.newaxis].shape)


@cuda.jit
def mark(a):
    for i in my_share(len(a)):
        a[i] = cuda.grid(1)


m, records = np.zeros((2, 3), np.int32), np.zeros(2, np.dtype([("x", np.int32), ("y", np.float32)]))
records["x"][1] = 6
ask[1, 1](np.arange(4), np.array([0.5, 2.5]), m, records)
print(m)
owners = np.zeros(7, np.int64)
mark[1, 3](owners)
print(owners)
