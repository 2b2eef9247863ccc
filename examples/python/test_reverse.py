"""Tests of a kernel, and of its twin that lacks a barrier. Run them with `pytest --tgc`."""

import numpy as np
import tgc
from numba import cuda, int32

SIZE = 64


def make_reverse(waits):
    @cuda.jit
    def reverse(a):
        tile = cuda.shared.array(SIZE, int32)
        t = cuda.threadIdx.x
        tile[t] = a[t]
        if waits:
            cuda.syncthreads()
        a[t] = tile[SIZE - 1 - t]

    return reverse


def test_the_order_is_reversed():
    # With `waits=False` the answer is still right, and the test fails all the same.
    a = np.arange(SIZE, dtype=np.int32)
    make_reverse(waits=True)[1, SIZE](a)
    assert a.tolist() == list(range(SIZE))[::-1]


def test_the_barrier_is_needed():
    with tgc.findings() as found:
        make_reverse(waits=False)[1, SIZE](np.arange(SIZE, dtype=np.int32))
    assert [finding.code for finding in found] == ["data-race"]


def test_each_thread_reads_once_with_no_bank_conflict():
    with tgc.profile() as profile:
        make_reverse(waits=True)[1, SIZE](np.arange(SIZE, dtype=np.int32))
    (launch,) = profile.launches
    assert launch.most_by_one_thread.global_reads == 1
    assert launch.shared_bank_conflicts == 0
