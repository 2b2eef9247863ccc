# Host code as NumPy runs it: what stays a view, and which types adapt.
import numpy as np
from numba import cuda


@cuda.jit
def double(v):
    v[cuda.grid(1)] *= 2


a = np.arange(4).reshape(2, 2)
for i in range(2):
    a = a.T
a.ravel()[0] = 7
a.T.ravel()[1] = 9
b = np.arange(6, dtype=np.int32)
double[1, 3](b)
b[::2].reshape(3, 1)[2, 0] = -1
for i in range(2):
    b = b + i
print(a, b, (b % len(b)).dtype, (b + a[0, 0]).dtype)
print(np.ones(5000, np.float16).sum() == 5000, np.array([2**53 + 1], np.uint64) == np.array([2**53]))
