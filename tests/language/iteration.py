import numpy as np
from numba import cuda

PRIMES = (2, 3, 5, 7)


def first_over(a, limit):
    for i, x in enumerate(a):
        if x > limit:
            break
    else:
        i = -1
    return i


def find(a, wanted):
    for i in range(len(a)):
        if a[i] == wanted:
            return i
    return None


def scaled(x, factor=None):
    if factor is None:
        factor = 10
    return x * factor


def checked(x):
    if x >= 0:
        y = x
    else:
        raise ValueError(f"{x} is negative")
    return y


@cuda.jit
def loops(a, m, out):
    t = cuda.threadIdx.x
    row = out[t]
    for x in a:
        row[0] += x * t
    for p in PRIMES:
        row[1] += p + t
    for n, (x, p, k) in enumerate(zip(a[::-1], PRIMES, range(t, 100, 3)), start=5):
        row[2] += n * x * p + k
    for line in m:
        for j, x in enumerate(line, t):
            row[3] += j * x
    for j, x in enumerate(m.T.flat):
        row[4] += j * x
    row[5] = first_over(a, 4 * t)
    k = 0
    while k < 3:
        k += 1
        if k == t:
            break
    else:
        k = 50
    row[6] = k
    row[7] = PRIMES[t] + m.shape[t % 2] + checked(t)
    cuda.syncthreads()
    row[8] = (t in [2, 3]) + 2 * (t not in a) + 4 * (t in range(3, -1, -2)) + 8 * (2 * t in m[1])
    best = None
    for x in a:
        if x > 3 * t and (best is None or x < best):
            best = x
    row[9] = -1 if best is None else best
    at = find(a, t)
    if at is not None:
        row[10] = scaled(at) + scaled(at, 2)
    row[11] = m[..., 1][t % 2] + m[1, ...][2]


a = np.array([3, 1, 4, 1, 5, 9])
m = np.arange(6).reshape(2, 3)
out = np.zeros((4, 12), np.int64)
loops[1, 4](a, m, out)
print(out)

for i, (x, y) in enumerate(zip([1.5, 2.5], a), 1):
    print(i, x, y, x in (1.5, 3), y not in range(2))
for x in zip((), a):
    print("never")
print("empty", find(a, 7) is None, "ell" in "hello")  # noqa: PLR0133
for n in range(2, 8):
    for d in range(2, n):
        if n % d == 0:
            break
    else:
        print(n, "is prime")
        continue
    print(n, "has", d)
z = (1 + 2j) * 0.5j
print(z.real, z.imag)
