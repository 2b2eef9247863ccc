//! Shuffles and warp barriers.

use indoc::indoc;
use insta::assert_snapshot;

#[test]
fn a_shuffle_shows_the_lane_that_each_lane_reads() {
    assert_snapshot!(super::hovers(indoc! {"
        @kernel
        def k(out):
            t = threadIdx.x
            x = t
            for power in range(5):
                x += $0shfl_xor_sync(-1, x, 1 << power)
            if t >= 32 and t < 36:
                y = $0shfl_down_sync(0xF, x, 2)
                $0syncwarp(0xF)
            out[t] = x

        k[1, 64](zeros(64, int32))
    "}));
}
