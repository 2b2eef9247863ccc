import math

import numpy as np
from numba import cuda

TABLE = np.array([10, 20, 30, 40])
halve = lambda x: x // 2


@cuda.jit(device=True)
def look_up(i):
    return TABLE[i]


@cuda.jit(device=True)
def twice(f, x):
    return f(f(x))


@cuda.jit(device=True)
def square(x):
    return x * x


@cuda.jit(device=True)
def window_sum(a, i, width):
    window = cuda.local.array(width, np.int64)
    for k in range(width):
        window[k] = a[(i + k) % len(a)]
    return window[0] + window[width - 1]


@cuda.jit(device=True)
def wider(a, i, radius):
    width = 2 * radius + 1
    return window_sum(a, i, width)


@cuda.jit
def apply(a, out):
    i = cuda.grid(1)
    if i >= len(a):
        return
    offset = 1

    def shifted(x):
        return x + offset + a[i]

    times = lambda x: x * offset
    offset = 2
    if i > 1:
        offset = i
    out[i, 0] = shifted(0) + times(100)
    out[i, 1] = twice(shifted, 0) + twice(lambda x: halve(x) + i, 40)
    out[i, 2] = twice(math.sqrt, 16.0) + twice(square, i)
    out[i, 3] = look_up(i) + len(TABLE)
    out[i, 4] = window_sum(a, i, 2) + wider(a, i, 1)


def make_reverse(size, scale):
    @cuda.jit
    def reverse(a):
        tile = cuda.shared.array(size, np.int64)
        t = cuda.threadIdx.x
        tile[t] = a[t]
        cuda.syncthreads()
        a[t] = scale * tile[size - 1 - t]

    return reverse


@cuda.jit
def count(out):
    if cuda.grid(1) < out.size:
        out[cuda.grid(1)] += 1


a = np.arange(4)
out = np.zeros((4, 5), np.int64)
apply[1, 4](a, out)
print(out)
make_reverse(4, 3)[1, 4](a)
launch = make_reverse(2, -1)[1, 2]
launch(a)
print(a)
counts = np.zeros(5, np.int64)
count.forall(5)(counts)
print(counts)


def adder(n):
    return lambda x: x + n


factorial = lambda n: 1 if n < 2 else n * factorial(n - 1)
for k in range(2):
    print(adder(k)(10), (lambda x: x * k)(7), factorial(5 + k))  # noqa: PLC3002
