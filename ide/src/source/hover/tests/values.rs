use indoc::{formatdoc, indoc};
use insta::assert_snapshot;
use tgc_simulator::Focus;

use super::{hovers, run};

#[test]
fn variables_and_elements() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def scale(a, out, $0by):
            t = $0threadIdx.$0x
            $0i = 4 * t + 1
            $0square = t * t
            if t < 5:
                $0n = out.size
                out$0[t] = a$0[i] * by + $0square + n
                out$0[t] += 0.1

        scale[1, 8](arange(32, dtype=int32) * 10, zeros(8, float32), 3)
    "}));
}

#[test]
fn loops_show_their_first_rounds_and_their_last() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def sums(a):
            t = threadIdx.x
            total = 0
            for $0k in range(10):
                $0total += k * t
            while t > 0:
                $0t //= 2
                for j in range(2):
                    total += $0j
            a[threadIdx.x] = $0total

        sums[1, 8](zeros(8, int32))
    "}));
}

#[test]
fn larger_blocks() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def warp(a):
            a$0[threadIdx.x] = 100 - threadIdx.x

        @kernel
        def wide(a):
            $0i = grid(1)
            if i >= 200:
                a$0[i] = sqrt(i)

        warp[1, 32](zeros(32, int32))
        wide[2, 256](zeros(512))
    "}));
}

#[test]
fn blocks_with_more_axes() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def flat(m):
            x, y = $0grid(2)
            $0if x < 3 and y < 2:
                m$0[y, x] = 10 * y + x
            for k in range(2):
                m[y, x] += $0x * k

        @kernel
        def tile(a):
            $0i = 16 * threadIdx.y + threadIdx.x
            a[i] = 1

        @kernel
        def cube(a):
            $0i = 4 * threadIdx.z + 2 * threadIdx.y + threadIdx.x
            a[i] = 1

        flat[1, (4, 3)](zeros((3, 4), int32))
        tile[1, (16, 16)](zeros(256))
        cube[1, (2, 2, 2)](zeros(8))
    "}));
}

#[test]
fn functions_and_host_code() {
    assert_snapshot!(hovers(indoc! {"
        def twice($0x):
            return 2 * x

        def blocks(n):
            return $0n // 4

        def unused(x):
            return $0x

        @kernel
        def apply(a):
            t = threadIdx.x
            a[t] = $0twice(t) + twice(7 - t)

        a = zeros(4, int32)
        for step in range(5):
            apply[blocks(a.size), 4](a)
            $0last = a[3] + step
            print($0a)
        $0mean = a.mean() / 3
        print(last, mean)
    "}));
}

#[test]
fn arrays() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def stage($0long, $0matrix):
            $0tile = shared.array(8, int32)
            own = local.array(2, int32)
            t = threadIdx.x
            tile[t] = t + 1
            own[0] = t + 5
            for half in range(2, 0, -1):
                syncthreads()
                if t < half:
                    $0tile[t] += tile[t + half]
            long[t] = $0own[0]

        stage[1, 4](arange(1000), arange(12).reshape(3, 4) / 8)
    "}));
}

#[test]
fn values_come_first_and_analysis_needs_no_run() {
    let text = "@kernel\ndef k(a):\n    i = grid(1)\n    a[i] = 1\nk[1, 4](zeros(4))\n";
    let (source, run) = run(text, Focus::default());
    let offset = text.find("i]").unwrap() as u32;
    let known = source.hover(offset, None).unwrap().markdown;
    let seen = source.seen_at(offset, &run).unwrap().markdown;
    let both = source.hover(offset, Some(&run)).unwrap().markdown;
    assert_eq!(both, format!("{seen}\n\n---\n\n{}", known.trim_end()));
}

#[test]
fn tables_hold_what_rust_computes() {
    type Expected = fn(i32) -> i32;
    let cases: [(&str, Expected); 4] = [
        ("(i * i - 40) // 7", |i| (i * i - 40).div_euclid(7)),
        ("(3 - i) % 5", |i| (3 - i).rem_euclid(5)),
        ("i ^ (i >> 1)", |i| i ^ (i >> 1)),
        ("i * 123456789", |i| i.wrapping_mul(123_456_789)),
    ];
    for ((expression, expected), (threads, block)) in
        cases.into_iter().zip([(5, 0), (32, 1), (17, 2), (31, 2)])
    {
        let text = formatdoc! {"
            @kernel
            def k(a):
                i = grid(1)
                value = {expression}
                a[i] = value
            k[3, {threads}](zeros(96))
        "};
        let (source, run) = run(
            &text,
            Focus {
                launch: None,
                block,
            },
        );
        let hover = source
            .seen_at(text.find("value").unwrap() as u32, &run)
            .unwrap();
        let rows = hover
            .markdown
            .lines()
            .filter_map(|line| line.strip_prefix("value "));
        let shown: Vec<i32> = rows
            .flat_map(str::split_whitespace)
            .map(|it| it.parse().unwrap())
            .collect();
        let first = threads * block as i32;
        assert_eq!(
            shown,
            (first..first + threads).map(expected).collect::<Vec<_>>()
        );
    }
}
