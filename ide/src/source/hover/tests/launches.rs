use indoc::indoc;
use insta::assert_snapshot;
use tgc_simulator::Focus;

use super::{hovers, hovers_in};

#[test]
fn kernel_names() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def $0reverse(a):
            tile = shared.array(8, float64)
            t = threadIdx.x
            tile[t] = a[t]
            syncthreads()
            a[t] = tile[blockDim.x - 1 - t]

        @kernel
        def $0clear(a):
            a[grid(1)] = 0

        @kernel
        def $0idle(a):
            a[grid(1)] = 1

        a = zeros(8)
        for size in (8, 8, 4):
            reverse[1, size](a)
        $0clear[2, 4](a)
        clear[2, 4](zeros(8, int32))
    "}));
}

#[test]
fn the_chosen_launch_and_block() {
    let focus = Focus {
        launch: Some(1),
        block: 2,
    };
    assert_snapshot!(hovers_in(
        focus,
        indoc! {"
        @kernel
        def fill(a, start):
            $0value = start + grid(1)
            a[grid(1)] = value

        for start in (100, 200, 300):
            fill[3, 4](zeros(12), start)
    "}
    ));
}

#[test]
fn a_kernel_that_nothing_launches_gets_a_sample() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def pairs(a, out: float32[:], n):
            i = grid(1)
            if i < n:
                out$0[i] = a[2 * i] + a$0[2 * i + 1]

        @kernel
        def transpose(m):
            tile = shared.array((4, 5), int32)
            x, y = threadIdx.x, threadIdx.y
            tile[y, x] = m[y, x]
            syncthreads()
            m[y, x] = tile$0[x, y]

        @kernel
        def far(a):
            a$0[threadIdx.x + 1000] = 1
    "}));
}

#[test]
fn imported_code_runs_too() {
    assert_snapshot!(hovers(indoc! {"
        from library import fill, twice

        @kernel
        def own(a):
            a[threadIdx.x] += $0twice(threadIdx.x)

        a = zeros(4, int32)
        $0fill[1, 4](a)
        own[1, 4]($0a)
        #- library
        def twice(x):
            return 2 * x

        @kernel
        def fill(a):
            a[threadIdx.x] = twice(3)
    "}));
}
