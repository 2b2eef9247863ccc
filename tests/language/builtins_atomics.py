# The atomics that wrap round, that pass over a nan, and that compare without a sign.
import numpy as np
from numba import cuda


@cuda.jit
def count(up, down):
    cuda.atomic.inc(up, 0, 6)
    cuda.atomic.dec(down, (0, 1), 6)

@cuda.jit
def extremes(floats, low, high, values, wide, bounds):
    i = cuda.grid(1)
    cuda.atomic.nanmin(low, 0, floats[i])
    cuda.atomic.nanmax(high, 0, floats[i])
    cuda.atomic.nanmax(values, 0, i)
    cuda.atomic.min(bounds, 0, wide[i])
    cuda.atomic.max(bounds, 1, wide[i])

@cuda.jit
def claim(flag, winners):
    tickets = cuda.shared.array(1, np.uint32)
    if cuda.threadIdx.x == 0:
        tickets[0] = 0
    cuda.syncthreads()
    if cuda.atomic.inc(tickets, 0, 100) == 2 and cuda.atomic.compare_and_swap(flag, 0, 5) == 0:
        cuda.atomic.add(winners, 0, 1)

up, down = np.zeros(1, np.uint32), np.full((1, 2), 9, np.uint64)
count[2, 20](up, down)
print(up, down.view(np.int64))

low, high, values = np.full(1, np.nan, np.float32), np.full(1, np.nan), np.zeros(1, np.int32)
bounds = np.array([1 << 63, 0], np.uint64)
extremes[2, 2](np.array([2.5, np.nan, -1, 7], np.float32), low, high, values, np.array([5, (1 << 64) - 2, 3, 1 << 63], np.uint64), bounds)
print(low, high, values, bounds.view(np.int64))

flag, winners = np.zeros(2, np.int32), np.zeros(1, np.int32)
claim[3, 4](flag, winners)
print(flag, winners)
