import collections

import numpy as np
from numba import cuda

Range = collections.namedtuple("Range", "low high")
WEIGHTS = np.array([1, 10, 100], np.uint8)


def make(scale):
    scaled = cuda.jit("int64(int64)", device=True)(lambda x: scale * x)

    @cuda.jit
    def weigh(points, limits, nothing, out):
        i = cuda.grid(1)
        if nothing is None and limits.low <= i < limits.high:
            out[i] = scaled(points[i].x) * WEIGHTS[i] + points[i].z.imag
            print(i, out[i])

    return weigh


points = np.array([(1, 2j), (2, 4j), (3, 8j)], [("x", np.int16), ("z", np.complex64)])
make(3)[1, 4](points, Range(1, 3), None, cuda.device_array(6)[::2])
