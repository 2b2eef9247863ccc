# NumPy's ufuncs: on numbers, on the host's arrays, and with an output array in a kernel.
import numpy as np
from numba import cuda


@cuda.jit
def apply(f, a, angles, flags, bits):
    np.arctan2(f, f[0], angles[0])
    np.deg2rad(f, angles[1])
    np.fmax(f, 0.5, angles[2])
    np.maximum(0.5, f, angles[3])
    np.greater(f, 0.3, flags[0])
    np.logical_xor(a, f, flags[1])
    np.logical_not(a, flags[2])
    np.bitwise_and(a, 6, bits[0])
    np.left_shift(a, a, bits[1])
    np.invert(a, bits[2])

f, a = np.array([0.25, 0.0, np.nan, -1.0]), np.array([0, 3, 7, 100], np.int8)
angles, flags, bits = np.zeros((4, 4)), np.zeros((3, 4), np.bool_), np.zeros((3, 4), np.int64)
apply[1, 1](f, a, angles, flags, bits)
print(angles)
print(flags)
print(bits)

single = np.array([[0.5, 1.0], [-0.5, 0.0]], np.float32)
print(np.arcsin(single), np.arcsin(single).dtype == np.float32, np.sinh(a[:3].astype(np.int32)))
print(np.hypot(single, single[0]), np.log10([1, 10, 1000]), np.rad2deg(single.T.astype(float)))
print(np.fmin(f, 0.1), np.minimum(0.1, f), np.logical_and(a, f), np.less_equal(a, 3), np.divide(a, 2))
print(np.bitwise_xor(a[3], a[2]), np.left_shift(a[3], a[1]), np.right_shift(a, 1), np.invert(flags[0]), np.invert(flags[0, 0]))
print(np.maximum(f[0], f[2]), np.fmax(f[2], f[0]), np.minimum(True, False))
np.sqrt(single[0], out=single[1])
print(single)
z = np.array([complex(1, 2), complex(0, -1)])
print(np.exp(z).real, np.arcsinh(z[0]).real > 1.46, np.conjugate(z).imag, np.isnan(z))
