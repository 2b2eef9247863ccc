# What a test bench uses of NumPy.
import numpy as np

m = np.array([[3, -1, 4], [1, 5, -9]], np.int32)
cube = np.arange(24).reshape(2, 3, 4) % 7
print(m.sum(axis=0), m.sum(1), np.mean(m, axis=-1), m.min(axis=0), np.max(m, 1), m.argmax(axis=1), np.argmin(m, 0))
print((m > 0).all(axis=0), (m > 4).any(axis=1), (m > 0).sum(axis=0), m[0].sum(axis=0), m.max(axis=None), m.T.sum(axis=1))
print(cube.sum(axis=1))
print(cube.max(axis=0), cube.astype(np.float32).mean(axis=2))

print(np.where(m > 0, m, 0), np.where(m[0] > 0, 1, -1), np.where(m[:, :1] > 2, 0.5, m), np.where([True, False], False, True))
print(np.concatenate((m, m[:1] * 2)), np.concatenate([m, m[:, ::2]], axis=1), np.concatenate((m[0], [0.5])), np.concatenate((m.T, m[0]), axis=None))
print(np.bincount(cube.ravel()), np.bincount([1, 1, 3], minlength=6), np.bincount(np.array([0, 2, 2], np.uint8), [0.5, 1, 2]))

same = np.asarray(m)
same[0, 0] = 8
print(m[0], np.asarray([1, 2], np.float32), np.asarray(m, dtype=float)[1])
near = np.array([1, 1 + 1e-6, 1.1, np.nan, np.inf])
print(np.isclose(near, 1), np.isclose(near, near), np.isclose(near, near, equal_nan=True), np.isclose(1.0, 1.05, atol=0.1))
np.testing.assert_allclose(near, near * (1 + 1e-9))
np.testing.assert_allclose(m.mean(), 4 / 3, rtol=1e-6, err_msg="the mean")
np.testing.assert_allclose(m / 1e12, 0, atol=1e-9)
