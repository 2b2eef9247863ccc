# CUDA's vectors, the limits of types, `tuple`, and indexing by a call.
import operator

import numpy as np
from numba import cuda

LARGEST = np.finfo(np.float32).max


@cuda.jit(device=True)
def swapped(v):
    return cuda.float2(v.y, v.x)


@cuda.jit
def use(out):
    pair = cuda.float32x2(np.float32(1.5), np.float32(2.5))
    for _ in range(3):
        pair = swapped(pair)
    four = cuda.float32x4(np.float32(7), pair, cuda.float32x1(np.float32(9)))
    out[0, :] = four.x, four.y, four.z, four.w
    out[1, :] = np.iinfo(np.int8).min, np.iinfo(np.uint16).max, np.iinfo(np.int64).max, np.iinfo(np.int32).bits
    out[2, :] = LARGEST, np.finfo(np.float16).eps, np.finfo(out.dtype).tiny, np.finfo(np.float16).min
    operator.setitem(out, (3, 1), operator.getitem(out[0], 3) + operator.getitem(tuple(out.shape), -1))


out = np.zeros((4, 4))
use[1, 1](out)
for row in out:
    print(row[0], row[1], row[2], row[3])
