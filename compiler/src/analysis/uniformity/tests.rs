//! Each kind of divergence, as `--emit uniformity` shows it.

use std::sync::Arc;

use indoc::indoc;
use insta::assert_snapshot;
use tgc_diagnostics::SourceFile;

use crate::{NoImports, Options, Stage, print_stage};

fn print(source: &str, stage: Stage) -> String {
    let file = Arc::new(SourceFile::new("test.tk", source));
    let printed = print_stage(file, &NoImports, &Options::default(), stage);
    printed.text.expect("the program compiles")
}

fn listing(source: &str) -> String {
    let text = print(source, Stage::Uniformity);
    let (_legend, lines) = text.split_once("test.tk\n").expect("the file is named");
    lines.to_owned()
}

#[test]
fn data_divergence_keeps_affine_forms() {
    assert_snapshot!(listing(indoc! {"
        @kernel
        def k(n):
            t = threadIdx.x
            start = grid(1) - t
            odd = 2 * t + 1
            mirror = n - 1 - t
            square = t * t * t
            zero = odd - 1 - (t << 1)
            small = t < 1024
            for i in range(grid(1), n, gridsize(1)):
                offset = i - grid(1)
    "}));
}

#[test]
fn sync_divergence_needs_different_values_on_the_paths() {
    assert_snapshot!(listing(indoc! {"
        @kernel
        def k(n):
            x, same, inner = 0, 7, 0
            if threadIdx.x < 4:
                x, same = 1, 7
                if n > 0:
                    inner = 1
                within = inner
            after, still = x, same
            if blockIdx.x == 0:
                same = 8
            by_block = same
    "}));
}

#[test]
fn temporal_divergence_shows_only_after_the_loop() {
    assert_snapshot!(listing(indoc! {"
        @kernel
        def k(a):
            n = 0
            while n < threadIdx.x:
                n += 1
            after = n
            for i in range(8):
                if a[threadIdx.x] == i:
                    continue
            last = i
            if threadIdx.x > 3:
                return
            a[0] = last
    "}));
}

#[test]
fn memory_is_as_uniform_as_its_index_and_its_space() {
    assert_snapshot!(listing(indoc! {"
        @kernel
        def k(a, m: int32[:, :]):
            t = threadIdx.x
            tile = shared.array(4, int32)
            alike = local.array(2, int32)
            own = local.array(2, int32)
            alike[0] = 5
            if t == 0:
                own[0] = 5
            first = a[0]
            mine = a[t]
            cached = tile[0]
            five = alike[0]
            perhaps = own[0]
            ticket = atomic.add(a, 1, 1)
            count = syncthreads_count(mine > 0)
            row = m[t]
            width = len(row)
    "}));
}

#[test]
fn a_warp_shares_its_number_and_its_votes() {
    assert_snapshot!(listing(indoc! {"
        @kernel
        def k(a):
            t = threadIdx.x
            warp = t // warpsize
            half = t // 16
            lane = laneid
            votes = ballot_sync(-1, a[t] > 0)
            apart = ballot_sync(a[t], True)
            first = shfl_sync(-1, a[t], 0)
            below = shfl_up_sync(-1, warp, 1)
            x = 0
            if t < 64:
                x = a[warp]
            after = x
            if t < 48:
                x = 2

        @kernel
        def in_rows(a):
            warp = threadIdx.x // 32
            a[threadIdx.y] = warp
    "}));
}

#[test]
fn each_call_has_its_own_answer() {
    assert_snapshot!(listing(indoc! {"
        def twice(x):
            return 2 * x

        def factorial(n):
            return 1 if n < 2 else n * factorial(n - 1)

        @kernel
        def k(n):
            a = twice(n)
            b = twice(threadIdx.x)
            c = factorial(n)
            d = factorial(blockIdx.x)
    "}));
}

#[test]
fn a_long_chain_of_calls_does_not_fill_the_stack() {
    let link = |n| format!("def f{n}(x):\n    return f{}(x)\n", n + 1);
    let chain: String = (0..300).map(link).collect();
    let source = chain + "def f300(x):\n    return x\n@kernel\ndef k(n):\n    y = f0(n)\n";
    assert!(listing(&source).trim_end().ends_with("# y: uniform"));
}

#[test]
fn the_graph_colours_branches_and_marks_barriers() {
    let source = indoc! {"
        @kernel
        def k(a):
            if blockIdx.x == 0:
                syncthreads()
            if threadIdx.x == 0:
                a[0] = 1
    "};
    assert_snapshot!(print(source, Stage::Cfg));
}
