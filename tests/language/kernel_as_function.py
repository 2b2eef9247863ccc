import numpy as np
from numba import cuda


@cuda.jit
def square(x):
    return x * x


@cuda.jit
def add_squares(a):
    i = cuda.grid(1)
    a[i] += square(i)


@cuda.jit
def add_twice(a):
    add_squares(a)
    add_squares(a)


a = np.zeros(4, np.int64)
add_squares[1, 4](a)
add_twice[2, 2](a)
add_twice.forall(0)(a)
print(a)
