# `cuda.fp16`, on values that only the run knows.
import numpy as np
from numba import cuda


@cuda.jit
def halves(x, out, flags):
    a, b = x[0], x[1]
    for h, result in enumerate((
        cuda.fp16.hadd(a, b), cuda.fp16.hsub(a, b), cuda.fp16.hmul(a, b), cuda.fp16.hdiv(a, b),
        cuda.fp16.hfma(a, b, a), cuda.fp16.hneg(a), cuda.fp16.habs(b), cuda.fp16.hmin(a, b), cuda.fp16.hmax(a, b),
        cuda.fp16.hsin(a), cuda.fp16.hcos(a), cuda.fp16.hlog(a), cuda.fp16.hlog2(a), cuda.fp16.hlog10(a),
        cuda.fp16.hexp(a), cuda.fp16.hexp2(a), cuda.fp16.hexp10(a), cuda.fp16.hsqrt(a), cuda.fp16.hrsqrt(a),
        cuda.fp16.hrcp(a), cuda.fp16.hfloor(b), cuda.fp16.hceil(b), cuda.fp16.hrint(a), cuda.fp16.htrunc(b),
    )):
        out[h] = result
    flags[:] = (
        cuda.fp16.heq(a, b), cuda.fp16.hne(a, b), cuda.fp16.hlt(a, b),
        cuda.fp16.hle(a, a), cuda.fp16.hgt(a, b), cuda.fp16.hge(b, a),
    )


out, flags = np.zeros(24), np.zeros(6, np.bool_)
halves[1, 1](np.array([2.5, -1.3], np.float16), out, flags)
for value in out:
    print(value)
print(flags[0], flags[1], flags[2], flags[3], flags[4], flags[5])
