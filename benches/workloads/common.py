"""What the workloads share: their input and their checksum. tgc and Python both import this."""

from numba import cuda, int32


@cuda.jit(device=True)
def noise(i):
    # A scrambled value in 0..32748.
    x = i % 32749
    return (x * x + 7919 * x + i // 32749 + 12345) % 32749


@cuda.jit
def init(data):
    share = data.size // cuda.gridDim.x
    start = cuda.blockIdx.x * share
    for i in range(start + cuda.threadIdx.x, start + share, 64):
        data[i] = noise(i)


@cuda.jit
def fold(values, checksum):
    # Each block of 64 threads hashes its share and adds less than 16381.
    total = cuda.shared.array(1, int32)
    t = cuda.threadIdx.x
    block = cuda.blockIdx.x
    if t == 0:
        total[0] = 0
    cuda.syncthreads()
    share = values.size // cuda.gridDim.x
    h = 0
    for i in range(block * share + t, (block + 1) * share, 64):
        h = (h * 31 + values[i]) % 65521
    cuda.atomic.add(total, 0, h * (t + 1))
    cuda.syncthreads()
    if t == 0:
        cuda.atomic.add(checksum, 0, total[0] * (block % 7 + 1) % 16381)
