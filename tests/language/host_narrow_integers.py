# In host code, a narrow integer keeps its type as in NumPy 2.
import numpy as np
from numba import cuda

a, b = np.array([200, 100], np.uint8), np.array([-128, 100], np.int8)
cuda.synchronize()
print(np.uint8(200) + np.uint8(100), a[0] + a[1], a[1] - a[0], a[0] * 2, a[0] << 1, ~a[0], a[0] // 3)
print(-b[0], abs(b[0]), b[1] + b[1], a[0] + b[1], (a[0] + b[1]).dtype, (a[0] + True).dtype)
print(int(a[0]) + int(a[1]), int(a[0]) * 2, np.sum([a[0], a[1]]), a.sum(), a[0] / a[1], a[0] > -1)
print(np.uint32(1) - np.uint32(2), np.int16(300) * 300, a[0] + np.int64(100), max(a[1], 120) * 3)
