# Views, in kernels and on the host, and arrays of more than three dimensions.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def total(v):
    s = 0
    for k in range(v.size):
        s += v[k]
    return s


@cuda.jit
def look(m, out):
    out[0] = total(m[:, 1]) + total(m[2, ::-1][1:]) + total(m[::-2, 0])
    out[1] = m.T[3, 1] + m[1:, 1:][0, 0] + m.T.flat[4] + m.flat[4]
    out[2] = m.strides[0] + m.T.strides[0] * 100 + m[:, ::2].strides[1] * 10000 + m.itemsize
    out[3] = m[:, 2].sum() + m[1:, ::3].max() + len(m[5:1:-2])
    row = m[0] if m[0, 0] else m[:, 0]
    out[4] = row[-1] + row[m[0, 0] - 2]
    m[1:, 1] = 7
    m[0].fill(-1)


m, out = np.arange(12, dtype=np.int32).reshape(3, 4), np.zeros(5, np.int64)
look[1, 1](m, out)
print(out, m)
print(m.T, m[::-1, 1::2], m[:, None, 0].shape, m.T.ravel(), (m.T + m[:, 0]).sum())
m[::2, ::-1] = m[:2]
m[:, 0] += 100
print(m, np.array_equal(m.T.copy(), m.T))


@cuda.jit
def number(a):
    tile = cuda.shared.array((1, 2, 1, 2), np.int16)
    i = cuda.threadIdx.x
    tile[0, i, 0] = i + 1
    cuda.syncthreads()
    a[i, 1, :, 0, 1] = tile[0, 1 - i, 0, 1]


a = np.zeros((2, 2, 3, 1, 2), np.float32, order="F")
d = cuda.to_device(a)
number[1, 2](d)
a = d.copy_to_host()
print(a.strides, a.sum(), (a * 2 - 1)[1, 1, 2], a.reshape(4, 6)[1])

point = np.dtype([("x", np.float32), ("n", np.uint8), ("at", np.int32, (2,))])


@cuda.jit
def move(points):
    p = points[cuda.grid(1)]
    p.x += 0.5
    p["n"] = p.at[1]
    p.at[0] = points["at"][2, 1]


points = np.zeros(3, dtype=point)
points["at"][:, 1] = np.arange(3) + 5
move[1, 2](points)
points[2] = points[0]
print(points["x"], points["n"], points["at"], points.itemsize)

f = np.array([1.0, -2.0, 0.5, 8.0], np.float32)
print(f.view(np.int32), f.view(np.complex64).imag, f.view(np.float64).shape, np.array([-1], np.int8).view(np.uint8))
z = (np.arange(3) + complex(1, 2)) * np.full(3, complex(0, 1)) / complex(2, 1)
print(z.real, z.imag, abs(z).sum() > 3, np.allclose(z, z + 1e-12), (z @ z).real)
h = np.array([0.1, 2049, 1e6], np.float16)
u = np.full(2, 2**64 - 1, np.uint64) // np.array([2, 2**63 + 1], np.uint64)
print((h + h).astype(np.float64), u.astype(np.int64), u.max() > 0)
