# A kernel copies between two parts of one array as NumPy does.
import numpy as np
from numba import cuda


@cuda.jit
def shift(a, m, n):
    if n == 0:
        a[1:] = a[:-1]
        m[1:] = m[:-1]
    elif n == 1:
        a[:-2] = a[2:]
        m[:, 1:] = m[:, :-1]
    elif n == 2:
        a[-2::-1] = a[:0:-1]
        m.T[1:, :-1] = m.T[:-1, 1:]
    elif n == 3:
        a[2::2] = a[:-2:2]
        m[1:, ::-1][:, 1:] = m[:-1, ::-1][:, :-1]
    elif n == 4:
        for k in range(1, 3):
            tail = a[k:]
            tail[k:] = a[k:-k]
        m[1][1:] = m[1, :-1]
    else:
        a[:0] = a[9:]
        m[:] = m[1]


for n in range(6):
    a, m = np.arange(7), np.arange(12).reshape(3, 4)
    shift[1, 1](a, m, n)
    print(a, m.ravel())
