# The functions of libdevice that `math` lacks.
import math

import numpy as np
from numba import cuda
from numba.cuda import libdevice


@cuda.jit
def invert(x):
    for share in x:
        root, tail = libdevice.erfinv(-share), libdevice.erfcinv(share)
        assert math.isclose(math.erf(root), -share, rel_tol=1e-14)
        assert math.isclose(math.erfc(tail), share, rel_tol=1e-12)
        assert math.isclose(libdevice.normcdf(libdevice.normcdfinv(share)), share, rel_tol=1e-12)


@cuda.jit
def show(x, n):
    print(libdevice.erfinv(x[0]), libdevice.erfinv(x[1]), libdevice.erfinv(x[2]), libdevice.erfcinv(2 * x[1]))
    print(libdevice.llrint(x[2]), libdevice.llround(x[2]), libdevice.sincospi(x[2])[0], libdevice.erfinvf(x[0]).dtype)
    print(libdevice.sad(n[0], n[1], 1), libdevice.usad(n[0], n[1], 1))
    print(libdevice.byte_perm(0x33221100, n[2], 0x7250) == -0x0FDDAB00)
    print(cuda.fp16.hne(math.nan, x[0]), cuda.fp16.hmax(math.nan, x[1]), cuda.fp16.hlt(x[0], 1), cuda.char2(1, n[0]))


invert[1, 1](np.array([1e-300, 1e-20, 0.01, 0.3, 0.499, 0.5, 0.7, 0.999, 1 - 1e-15]))
show[1, 1](np.array([0, 1, 2.5]), np.array([-1, 4, 0xF0665544]))
