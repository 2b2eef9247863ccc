# A kernel may reshape a view that it is given. Its elements count row by row, and writes reach the array.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def item(m, i):
    return m.reshape(-1)[i]


@cuda.jit
def gather(m, out):
    i = cuda.grid(1)
    out.ravel()[i] = item(m, i)


@cuda.jit
def number(m):
    i = cuda.grid(1)
    m.ravel()[i] = 10 * i


a, out = np.arange(6).reshape(2, 3), np.zeros(6, np.int64)
gather[1, 6](a.T, out)
print(out)
gather[1, 4](a.T[1:], out)
print(out)
gather[1, 6](a.T, a)
print(a)
number[1, 6](a.T)
print(a)
b = np.empty((2, 2), np.int32)
number.forall(4, 4)(b.T)
print(b)
