"""The host's interface, against NumPy."""

import random

import numba
import numpy as np
import pytest
import tgc
from tgc import cuda
from tgc.cuda.random import create_xoroshiro128p_states

DTYPES = [*"?bBhHiIqQefdFD", [("a", "u1"), ("b", "c8"), ("c", "f8", (2,))]]


def random_key(rng, shape):
    def bound(size):
        return rng.choice([None, rng.randint(-size - 1, size + 1)])

    def one(size):
        part = slice(bound(size), bound(size), rng.choice([None, 1, 2, -1, -3]))
        return rng.randrange(-size, size) if size and rng.random() < 0.3 else part

    return (*(one(size) for size in shape[: rng.randint(0, len(shape))]), ...)


def random_values(rng, shape, dtype):
    return np.array([rng.randint(-300, 300) for _ in range(int(np.prod(shape)))]).reshape(shape).astype(dtype)


@cuda.jit
def copy_each(source, target):
    for i in range(source.size):
        target[i] = source.flat[i]


@pytest.mark.parametrize("seed", range(60))
def test_views_read_and_write_as_numpys_do(seed):
    rng, dtype = random.Random(seed), np.dtype(DTYPES[seed % len(DTYPES)])
    shape = tuple(rng.randint(1, 4) for _ in range(rng.randint(1, 4)))
    whole = np.array(random_values(rng, shape, dtype), order=rng.choice("CF"))
    on_device = cuda.to_device(whole)
    for _ in range(8):
        host, device = whole, on_device
        for _ in range(rng.randint(1, 2)):
            key = random_key(rng, host.shape)
            host, device = host[key], device[key]
        assert device.shape == host.shape
        assert (device.copy_to_host() == host).all()
        if host.ndim and not dtype.names:
            copy_each[1, 1](device, flat := np.zeros(host.size, dtype))
            assert (flat == host.ravel()).all()
        values = random_values(rng, host.shape, dtype)
        host[...], device[...] = values, rng.choice([cuda.to_device, np.asarray])(values)
        assert (on_device.copy_to_host() == whole).all()


def test_methods_of_a_device_array():
    host = np.arange(6, dtype=np.float32).reshape(2, 3)
    device = cuda.to_device(host)
    for change in (lambda a: a.T, lambda a: a.reshape(-1, 1).squeeze(), lambda a: a.view(np.int32)[1].ravel()):
        assert np.array_equal(change(device), change(host))
    assert [len(part) for part in device.ravel().split(4)] == [4, 2]
    cuda.as_cuda_array(device[1])[0] = 9
    assert device[1, 0] == 9
    with pytest.raises(IndexError):
        device[2]
    with pytest.raises(TypeError, match="incompatible dtype"):
        device.copy_to_host(np.zeros((2, 3)))
    with pytest.raises(NotImplementedError, match="requires copying"):
        device[:, ::2].ravel()


def test_no_array_is_copied_on_the_host():
    import tracemalloc

    host = np.zeros((1000, 1000), order="F")
    kernel = cuda.jit(lambda a: None)
    kernel[1, 1](host)
    tracemalloc.start()
    cuda.to_device(host).copy_to_host(host)
    kernel[1, 1](host)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < host.nbytes / 10


@pytest.mark.parametrize("size", [0, 1, 2, 777])
def test_reduce(size):
    values = np.arange(size, dtype=np.int32)
    assert cuda.reduce(lambda a, b: a + b)(values, init=5) == values.sum() + 5


def test_ufuncs_broadcast_and_keep_device_arrays_on_the_device():
    @numba.vectorize(["float32(float32, float32)", "int64(int64, int64)"], target="cuda")
    def add(a, b):
        return a + b

    @numba.guvectorize(
        ["void(int64[:, :], int64[:], int64, int64[:], int64[:])"], "(m,n),(n),()->(m),()", target="cuda"
    )
    def affine(matrix, vector, shift, out, total):
        total[0] = 0
        for i in range(matrix.shape[0]):
            out[i] = shift
            for j in range(matrix.shape[1]):
                out[i] += matrix[i, j] * vector[j]
            total[0] += out[i]

    column, row = np.arange(3).reshape(3, 1), np.arange(4)
    assert np.array_equal(add(column, row), column + row)
    assert add(cuda.to_device(row.astype(np.float32)), 0.5).copy_to_host().tolist() == [0.5, 1.5, 2.5, 3.5]
    assert (add(1, 2), add.reduce(np.arange(7))) == (3, 21)
    with pytest.raises(TypeError, match="No matching version"):
        add(row / 2, row / 2)
    matrices = np.arange(24).reshape(2, 3, 4)
    out, total = affine(matrices, row, 1)
    assert np.array_equal(out, matrices @ row + 1)
    assert np.array_equal(total, out.sum(axis=1))


def test_random_states_are_those_that_jumping_one_by_one_gives():
    @cuda.jit
    def seed_in_order(states):
        cuda.random.init_xoroshiro128p_state(states, 0, 42)
        for i in range(1, states.size):
            states[i] = states[i - 1]
            cuda.random.xoroshiro128p_jump(states, i)

    seed_in_order[1, 1](expected := np.zeros(48, cuda.random.xoroshiro128p_dtype))
    with tgc.profile() as profile:
        states = create_xoroshiro128p_states(37, seed=42, subsequence_start=11)
    assert (states.copy_to_host() == expected[11:]).all()
    assert profile.launches == []


def test_a_gufunc_converts_host_values_and_finds_a_host_output_unwritten():
    @numba.guvectorize(["void(float32[:], int32[:], float32[:])"], "(n),()->(n)", target="cuda")
    def shift(values, by, out):
        for i in range(values.size):
            out[i] = values[i] + by[0]

    @numba.guvectorize(["void(float64[:], float64[:])"], "(n)->()", target="cuda")
    def total(values, out):
        for value in values:
            out[0] += value

    for values, by in [(np.arange(3.0), 2), (np.arange(3, dtype=np.int8), np.array([2]))]:
        assert shift(values, by).tolist() == [2, 3, 4]
    with tgc.findings() as found:
        total(np.ones((2, 3)), out=np.zeros(2))
    assert [it.code for it in found] == ["uninitialized-read"]


def test_a_managed_array_is_on_the_device_already():
    managed = cuda.managed_array(3)
    copy_each[1, 1](np.arange(3.0), cuda.to_device(managed))
    assert managed.tolist() == [0, 1, 2]


def test_a_device_has_each_attribute_of_the_driver():
    device = cuda.driver.driver.get_device()
    assert (device.WARP_SIZE, device.L2_CACHE_SIZE, hasattr(device, "WARP_SISE")) == (32, 0, False)


def test_a_ufunc_may_leave_its_result_type_open():
    @numba.vectorize([(numba.float32, numba.float32)], target="cuda")
    def scaled(x, y):
        return x * y / 3

    product = scaled(np.ones(2, np.float32), np.ones(2, np.float32))
    assert (product.dtype, product[0]) == (np.float64, 1 / 3)
