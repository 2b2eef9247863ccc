# Numba's xoroshiro128+, and NumPy's legacy stream of normal deviates.
import numpy as np
from numba import cuda
from numba.cuda.random import (
    create_xoroshiro128p_states,
    init_xoroshiro128p_states,
    xoroshiro128p_dtype,
    xoroshiro128p_jump,
    xoroshiro128p_next,
    xoroshiro128p_normal_float32,
    xoroshiro128p_normal_float64,
    xoroshiro128p_uniform_float32,
    xoroshiro128p_uniform_float64,
)


@cuda.jit
def draw(states, out, bits):
    i = cuda.grid(1)
    out[i, 0] = xoroshiro128p_uniform_float32(states, i)
    out[i, 1] = xoroshiro128p_uniform_float64(states, i)
    out[i, 2] = xoroshiro128p_normal_float32(states, i)
    out[i, 3] = xoroshiro128p_normal_float64(states, i)
    xoroshiro128p_jump(states, i)
    bits[i] = xoroshiro128p_next(states, i)

states = create_xoroshiro128p_states(4, seed=1)
out, bits = np.zeros((4, 4)), np.zeros(4, np.uint64)
draw[2, 2](states, out, bits)
for i in range(4):
    print(out[i, 0], out[i, 1], f"{out[i, 2]:.4f} {out[i, 3]:.4f}", bits.view(np.int64)[i])
later = cuda.device_array(2, xoroshiro128p_dtype)
init_xoroshiro128p_states(later, 12345678901234, subsequence_start=3)
copy = later.copy_to_host()
print(copy[0]["s0"].view(np.int64), copy[1]["s1"].view(np.int64))

np.random.seed(7)
print(np.random.randn(3), np.random.rand(2))
print(f"{np.random.randn():.10f}", np.random.normal(10, 2, (2, 2)), np.random.standard_normal(1))
np.random.seed(7)
print(f"{np.random.normal(scale=3):.10f}")
