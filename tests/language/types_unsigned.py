# Values that Numba's types decide: unsigned.
import numpy as np
from numba import cuda


@cuda.jit
def case_0(u, out):
    out[0] = u[0] + u[0]  # uint64

@cuda.jit
def case_1(u, out):
    out[0] = u[0] * u[0]  # uint64

@cuda.jit
def case_2(u, out):
    out[0] = u[1] - u[2]  # uint64

@cuda.jit
def case_3(u, out):
    out[0] = u[1] - 2  # int64

@cuda.jit
def case_4(u, out):
    out[0] = np.uint32(u[1] - u[2])  # uint32

@cuda.jit
def case_5(u, out):
    out[0] = ~u[1]  # uint64

@cuda.jit
def case_6(u, out):
    out[0] = u[0] << 13  # uint64

@cuda.jit
def case_7(u, out):
    out[0] = u[0] >> 1  # uint64

@cuda.jit
def case_8(u, out):
    out[0] = np.uint64(u[0]) * np.uint64(u[0])  # uint64

@cuda.jit
def case_9(b, out):
    out[0] = b[0] + b[0]  # uint64

@cuda.jit
def case_10(b, out):
    out[0] = b[0] * b[0] * b[0] * b[0] * b[0]  # uint64

@cuda.jit
def case_11(b, out):
    out[0] = ~b[1]  # uint64

@cuda.jit
def case_12(b, out):
    out[0] = b[0] << 24  # uint64

@cuda.jit
def case_13(b, out):
    out[0] = abs(b[1] - b[0])  # uint64

u = np.array([4000000000, 1, 2], dtype=np.uint32)
b = np.array([200, 10], dtype=np.uint8)
out = np.zeros(1, np.uint64)
case_0[1, 1](u, out)
assert out[0] == 8000000000
out = np.zeros(1, np.uint64)
case_1[1, 1](u, out)
assert out[0] == 16000000000000000000
out = np.zeros(1, np.uint64)
case_2[1, 1](u, out)
assert out[0] == 18446744073709551615
out = np.zeros(1, np.int64)
case_3[1, 1](u, out)
assert out[0] == -1
out = np.zeros(1, np.int64)
case_4[1, 1](u, out)
assert out[0] == 4294967295
out = np.zeros(1, np.uint64)
case_5[1, 1](u, out)
assert out[0] == 4294967294
out = np.zeros(1, np.uint64)
case_6[1, 1](u, out)
assert out[0] == 32768000000000
out = np.zeros(1, np.uint64)
case_7[1, 1](u, out)
assert out[0] == 2000000000
out = np.zeros(1, np.uint64)
case_8[1, 1](u, out)
assert out[0] == 16000000000000000000
out = np.zeros(1, np.uint64)
case_9[1, 1](b, out)
assert out[0] == 400
out = np.zeros(1, np.uint64)
case_10[1, 1](b, out)
assert out[0] == 320000000000
out = np.zeros(1, np.uint64)
case_11[1, 1](b, out)
assert out[0] == 245
out = np.zeros(1, np.uint64)
case_12[1, 1](b, out)
assert out[0] == 3355443200
out = np.zeros(1, np.uint64)
case_13[1, 1](b, out)
assert out[0] == 18446744073709551426
print("ok")
