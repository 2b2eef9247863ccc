"""Random states for kernels. The generator itself is the compiler's, so the host has it run a kernel."""

import functools
from typing import Any

import numpy as np
from numba import from_dtype
from numpy.typing import NDArray

from tgc import _watching
from tgc.cuda import stubs
from tgc.cuda.api import device_array
from tgc.cuda.cudadrv.devicearray import DeviceNDArray
from tgc.cuda.decorators import jit

xoroshiro128p_dtype = np.dtype([("s0", np.uint64), ("s1", np.uint64)], align=True)
xoroshiro128p_type = from_dtype(xoroshiro128p_dtype)
init_xoroshiro128p_state: Any = stubs.Stub("cuda.random.init_xoroshiro128p_state")
xoroshiro128p_jump: Any = stubs.Stub("cuda.random.xoroshiro128p_jump")

# One state in each row.
States = NDArray[np.uint64]


def create_xoroshiro128p_states(n: int, seed: int, subsequence_start: int = 0, stream: Any = 0) -> DeviceNDArray:
    states = device_array(n, xoroshiro128p_dtype, stream=stream)
    init_xoroshiro128p_states(states, seed, subsequence_start)
    return states


def init_xoroshiro128p_states(states: Any, seed: int, subsequence_start: int = 0, stream: Any = 0) -> None:
    """Each state is `2 ** 64` steps, or one jump, after the last."""
    made = _run(_seed, np.zeros((1, 2), np.uint64), np.uint64(int(seed) % (1 << 64)))
    for power in range(int(subsequence_start).bit_length()):
        if subsequence_start >> power & 1:
            made = _jumped(made, power)
    while len(made) < len(states):
        made = np.concatenate([made, _jumped(made[: len(states) - len(made)], len(made).bit_length() - 1)])
    states[:] = made[: len(states)].view(xoroshiro128p_dtype)[:, 0]


def _jumped(states: States, power: int) -> States:
    """`2 ** power` jumps on. A jump is linear in the bits of a state, so it is the sum of the jumps of its bytes."""
    table, result = _byte_jumps(power), np.zeros_like(states)
    for place, values in enumerate(states.view(np.uint8).T):
        result ^= table[place][values]
    return result


@functools.cache
def _byte_jumps(power: int) -> States:
    bits = np.packbits(np.eye(128, dtype=np.uint8), axis=1, bitorder="little").view(np.uint64)
    of_bits = _jumped(_jumped(bits, power - 1), power - 1) if power else _run(_jump, bits)
    table = np.zeros((16, 1, 2), np.uint64)
    for bit in range(8):
        table = np.concatenate([table, table ^ of_bits[bit::8, None]], axis=1)
    return table


def _run(kernel: Any, states: States, *arguments: object) -> States:
    with _watching.unwatched():
        kernel[len(states), 1](states.view(xoroshiro128p_dtype)[:, 0], *arguments)
    return states


_block: Any = stubs.Stub("cuda.blockIdx")
_seed = jit(lambda states, seed: init_xoroshiro128p_state(states, 0, seed))
_jump = jit(lambda states: xoroshiro128p_jump(states, _block.x))

stubs.fill(globals(), "cuda.random")
