"""Long, correct programs for timing analysis. Sizes and constants vary from kernel to kernel."""

import random
from collections.abc import Callable

REDUCE = """\
def clamp_{n}(x, limit):
    if x < 0:
        return 0
    return min(x + {k}, limit)

@kernel
def kernel_{n}(a, out):
    part = shared.array({threads}, int32)
    t = threadIdx.x
    i = grid(1)
    part[t] = clamp_{n}(a[i], 1000) if i < a.size else 0
    syncthreads()
    stride = {threads} // 2
    while stride > 0:
        if t < stride:
            part[t] += part[t + stride]
        syncthreads()
        stride //= 2
    if t == 0:
        out[blockIdx.x] = part[0]
"""

SMOOTH = """\
@kernel
def kernel_{n}(a, out):
    tile = shared.array({threads} + 2, int32)
    t = threadIdx.x
    i = blockIdx.x * blockDim.x + t
    tile[t + 1] = a[i]
    if t == 0:
        tile[0] = a[i - 1] if i > 0 else 0
        tile[{threads} + 1] = a[i + {threads}] if i + {threads} < a.size else 0
    syncthreads()
    total = 0
    for offset in range(3):
        total += tile[t + offset] * (offset + {k})
    out[i] = total // 3
"""

HISTOGRAM = """\
def bucket_{n}(x):
    mixed = x * {k} + (x >> 3)
    return mixed % {threads}

@kernel
def kernel_{n}(a, out):
    counts = shared.array({threads}, int32)
    t = threadIdx.x
    counts[t] = 0
    syncthreads()
    for i in range(grid(1), a.size, gridsize(1)):
        atomic.add(counts, bucket_{n}(a[i]), 1)
    syncthreads()
    if counts[t] > 0:
        atomic.add(out, t, counts[t])
"""

SCAN = """\
@kernel
def kernel_{n}(a, out):
    sums = shared.array({threads}, int32)
    t = threadIdx.x
    sums[t] = a[grid(1)] % {k}
    step = 1
    while step < blockDim.x:
        syncthreads()
        earlier = 0
        if t >= step:
            earlier = sums[t - step]
        syncthreads()
        sums[t] += earlier
        step *= 2
    out[grid(1)] = sums[t]
"""

SMALL = """\
@kernel
def kernel_{n}(a, out):
    i = grid(1)
    if i < out.size:
        out[i] = a[i] * {k} + 1
"""

LAUNCH = """
input_{n} = arange({blocks} * {threads}, dtype=int32)
output_{n} = zeros({blocks} * {threads}, int32)
kernel_{n}[{blocks}, {threads}](input_{n}, output_{n})
"""

LONG_KERNEL = """\
@kernel
def long(a):
    tile = shared.array(64, int32)
    t = threadIdx.x
    x = a[t]
{stages}
    tile[t] = x
    a[t] = tile[t]

long[1, 64](arange(64, dtype=int32))
"""

STAGE = """\
    tile[t] = x + {k}
    syncthreads()
    if t < {blocks}:
        x = tile[t + 1] % 1000
    else:
        x = (x + tile[63 - t]) % {threads}
    syncthreads()
"""


def repeat(templates: list[str], lines: int) -> str:
    """Fill in templates, chosen at random, until there are that many lines."""
    chance = random.Random(0)
    parts: list[str] = []
    while lines > 0:
        part = chance.choice(templates).format(
            n=len(parts),
            k=chance.randint(2, 99),
            blocks=chance.randint(1, 32),
            threads=chance.choice([32, 64, 128, 256]),
        )
        parts.append(part)
        lines -= part.count("\n") + 1
    return "\n".join(parts)


SHAPES: dict[str, Callable[[int], str]] = {
    "varied kernels": lambda lines: repeat(
        [kernel + LAUNCH for kernel in (REDUCE, SMOOTH, HISTOGRAM, SCAN)], lines
    ),
    "small kernels": lambda lines: repeat([SMALL + LAUNCH], lines),
    "small kernels, never launched": lambda lines: repeat([SMALL], lines),
    "one long kernel": lambda lines: LONG_KERNEL.format(stages=repeat([STAGE], lines)),
}
