//! Random numbers: Numba's `cuda.random` for kernels, and NumPy's legacy stream for the host.

use crate::builtins::Action::{Create, Library, StateDtype};
use crate::builtins::{Create::*, Needs::*};

builtins! {
    Anywhere {
        /// The dtype of random states, whose fields are `s0` and `s1`.
        "xoroshiro128p_dtype" = "xoroshiro128p_dtype cuda.random.xoroshiro128p_dtype cuda.random.xoroshiro128p_type", StateDtype;
        /// A random `float32` from 0 to 1, which advances one state.
        "xoroshiro128p_uniform_float32(states, index)" = "xoroshiro128p_uniform_float32 cuda.random.xoroshiro128p_uniform_float32", Library("uniform_float32", &[States, Integer]);
        /// A random `float64` from 0 to 1, which advances one state.
        "xoroshiro128p_uniform_float64(states, index)" = "xoroshiro128p_uniform_float64 cuda.random.xoroshiro128p_uniform_float64", Library("uniform_float64", &[States, Integer]);
        /// A normally distributed `float32`, which advances one state by two steps.
        "xoroshiro128p_normal_float32(states, index)" = "xoroshiro128p_normal_float32 cuda.random.xoroshiro128p_normal_float32", Library("normal_float32", &[States, Integer]);
        /// A normally distributed `float64`, which advances one state by two steps.
        "xoroshiro128p_normal_float64(states, index)" = "xoroshiro128p_normal_float64 cuda.random.xoroshiro128p_normal_float64", Library("normal_float64", &[States, Integer]);
        /// A random `uint64`, which advances one state.
        "xoroshiro128p_next(states, index)" = "xoroshiro128p_next cuda.random.xoroshiro128p_next", Library("next_bits", &[States, Integer]);
        /// Advances one state by `2 ** 64` steps.
        "xoroshiro128p_jump(states, index)" = "xoroshiro128p_jump cuda.random.xoroshiro128p_jump", Library("jump_state", &[States, Integer]);
        /// Starts one state from a seed.
        "init_xoroshiro128p_state(states, index, seed)" = "init_xoroshiro128p_state cuda.random.init_xoroshiro128p_state", Library("seed_state", &[States, Integer, Integer]);
        /// The `float32` from 0 to 1 that the top 53 bits of a `uint64` stand for.
        "uint64_to_unit_float32(x)" = "cuda.random.uint64_to_unit_float32", Library("unit_float32", &[Integer]);
        /// The `float64` from 0 to 1 that the top 53 bits of a `uint64` stand for.
        "uint64_to_unit_float64(x)" = "cuda.random.uint64_to_unit_float64", Library("unit_float64", &[Integer]);
    }
    Host {
        /// A new array of random states, each `2 ** 64` steps after the last.
        "create_xoroshiro128p_states(n, seed, subsequence_start=0, stream=0)" = "create_xoroshiro128p_states cuda.random.create_xoroshiro128p_states", Library("new_states", &[Integer, Integer, Integer, NoStream]);
        /// Fills an array with random states, each `2 ** 64` steps after the last.
        "init_xoroshiro128p_states(states, seed, subsequence_start=0, stream=0)" = "init_xoroshiro128p_states cuda.random.init_xoroshiro128p_states", Library("seed_states", &[States, Integer, Integer, NoStream]);

        /// Restarts the stream of random numbers.
        "random.seed(seed)" = "seed random.seed np.random.seed", Create(Seed);
        /// A random float from 0 up to 1, or an array of them with these sizes.
        "random.rand(*sizes)" = "rand random.rand np.random.rand", Create(Rand);
        /// A random float from 0 up to 1, or an array of them.
        "random.random(size=None)" = "random.random np.random.random np.random.random_sample", Create(Random);
        /// A random integer from `low` up to `high`, or an array of them.
        "random.randint(low, high=None, size=None, dtype=int64)" = "randint random.randint np.random.randint", Create(RandomInteger);
        /// A normally distributed float, or an array of them with these sizes.
        "random.randn(*sizes)" = "randn random.randn np.random.randn", Create(Randn);
        /// A normally distributed float with this mean and deviation, or an array of them.
        "random.normal(loc=0.0, scale=1.0, size=None)" = "normal random.normal np.random.normal", Create(Normal);
        /// A normally distributed float, or an array of them.
        "random.standard_normal(size=None)" = "random.standard_normal np.random.standard_normal", Create(Normal);
    }
}
