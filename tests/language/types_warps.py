# The types of the warp operations, under Numba's rules.
import numpy as np
from numba import cuda

FULL = 0xFFFFFFFF


@cuda.jit
def show(small, wide, halves):
    lane = cuda.laneid
    ballot = cuda.ballot_sync(FULL, lane >= 30)
    same, all_same = cuda.match_all_sync(FULL, 1.5)
    other, none_same = cuda.match_all_sync(FULL, lane)
    zeros = cuda.match_any_sync(FULL, 0.0 if lane < 31 else -0.0)
    active = cuda.activemask()
    moved = cuda.shfl_xor_sync(FULL, small[lane], 31), cuda.shfl_up_sync(FULL, wide[lane], 1)
    half = cuda.shfl_sync(FULL, halves[lane], -1)
    odd = cuda.shfl_down_sync(FULL, lane % 2 == 1, 1)
    votes = cuda.all_sync(FULL, lane), cuda.any_sync(FULL, lane), cuda.eq_sync(FULL, 0)
    if lane == 2:
        print(cuda.warpsize, cuda.lanemask_lt(), active, ballot, cuda.clz(ballot))
        print(same, all_same, other, none_same, zeros)
        print(moved[0], moved[1], half, odd)
        print(votes[0], votes[1], votes[2])


counting = np.arange(32)
show[1, 32](counting.astype(np.uint8), (counting - 2).astype(np.uint64), counting.astype(np.float32) / 2)
