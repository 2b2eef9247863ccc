//! What the lanes of a warp can do together.

use tgc_assembler::Intrinsic::*;

use crate::builtins::Action::*;

builtins! {
    Kernel {
        /// The number of threads in a warp, which is 32.
        "warpsize" = "warpsize cuda.warpsize", WarpSize;
        /// This thread's place in its warp, from 0 to 31.
        "laneid" = "laneid cuda.laneid", LaneId;
        /// The mask of the lanes below this one.
        "lanemask_lt()" = "lanemask_lt cuda.lanemask_lt", Warp(LanesBelow);
        /// The mask of the lanes that happen to be here together. It waits for none.
        "activemask()" = "activemask cuda.activemask", Warp(ActiveLanes);
        /// Waits for the lanes of the mask, and orders their use of memory.
        "syncwarp(mask=0xFFFFFFFF)" = "syncwarp cuda.syncwarp", Warp(SyncWarp);
        /// The value that lane `src_lane % 32` passes.
        "shfl_sync(mask, value, src_lane)" = "shfl_sync cuda.shfl_sync", Warp(ShuffleIndex);
        /// The value that lane `laneid - delta` passes, or this lane's own if that is below 0.
        "shfl_up_sync(mask, value, delta)" = "shfl_up_sync cuda.shfl_up_sync", Warp(ShuffleUp);
        /// The value that lane `laneid + delta` passes, or this lane's own if that is past 31.
        "shfl_down_sync(mask, value, delta)" = "shfl_down_sync cuda.shfl_down_sync", Warp(ShuffleDown);
        /// The value that lane `laneid ^ lane_mask` passes.
        "shfl_xor_sync(mask, value, lane_mask)" = "shfl_xor_sync cuda.shfl_xor_sync", Warp(ShuffleButterfly);
        /// Those lanes of the mask whose predicate is true, as a mask.
        "ballot_sync(mask, predicate)" = "ballot_sync cuda.ballot_sync", Warp(Ballot);
        /// Whether the predicate is true in every lane of the mask.
        "all_sync(mask, predicate)" = "all_sync cuda.all_sync", Warp(VoteAll);
        /// Whether the predicate is true in some lane of the mask.
        "any_sync(mask, predicate)" = "any_sync cuda.any_sync", Warp(VoteAny);
        /// Whether the predicate is the same in every lane of the mask.
        "eq_sync(mask, predicate)" = "eq_sync cuda.eq_sync", Warp(VoteEqual);
        /// Those lanes of the mask that pass the same bits as this one, as a mask.
        "match_any_sync(mask, value)" = "match_any_sync cuda.match_any_sync", Warp(MatchAny);
        /// The mask and `True` if all its lanes pass the same bits, and else 0 and `False`.
        "match_all_sync(mask, value)" = "match_all_sync cuda.match_all_sync", Warp(MatchAll);
    }
}
