//! `--shake`: what other orders and other values show, and what they must leave alone.

use indoc::indoc;

use crate::folder::{Folder, all_codes, repository_text};

/// What `--shake` says of a program that gets no finding without it, and is run just the same with it.
fn shaken(source: &str, status: i32) -> String {
    let folder = Folder::with(&[("k.tk", source)]);
    let plain = folder.json("check k.tk", 0);
    assert_eq!(all_codes(&plain), [""; 0]);
    let shaken = folder.json("check k.tk --shake", status);
    assert_eq!(shaken["launches"], plain["launches"]);
    folder.transcript(status, &["check k.tk --shake"])
}

fn assert_steady(source: &str) {
    let report = Folder::with(&[("k.tk", source)]).json("check k.tk --shake", 0);
    assert_eq!(all_codes(&report), [""; 0], "{source}");
}

#[test]
fn equal_data_hide_a_race() {
    insta::assert_snapshot!(shaken(
        indoc! {"
            @kernel
            def scatter(where, values, out):
                i = grid(1)
                out[where[i]] = values[i]

            @kernel
            def product(a, b, out):
                out[0] = a[grid(1)] * b[grid(1)]

            @kernel
            def largest(a, out):
                most = a[2 * blockIdx.x]
                if a[2 * blockIdx.x + 1] > most:
                    most = a[2 * blockIdx.x + 1]
                out[0] = most

            @kernel
            def guarded(a, out):
                if a[grid(1)] != 0:
                    out[0] = a[grid(1)]

            out = zeros(2, float32)
            scatter[1, 4](array([0, 1, 1, 0]), ones(4, float32), out)
            assert out[0] == 1 and out[1] == 1
            product[2, 2](zeros(4, uint8), zeros(4), out)
            largest[2, 1](ones(4), out)
            guarded[1, 4](array([0, 7, 7, 0]), out)
        "},
        1
    ));
}

#[test]
fn indices_sizes_and_guards_keep_their_values() {
    assert_steady(indoc! {"
        @kernel
        def mark(where, table, out, last):
            i = grid(1)
            out[where[i]] = where[i]
            last[0] = table[where[i] // 2]

        @kernel
        def repeat(sizes, out):
            total = 1
            for k in range(sizes[grid(1)]):
                total = total * 3 + k
            out[0] = total

        @kernel
        def only_one(chosen, out):
            out[1] = 5
            if chosen[grid(1)]:
                out[0] = grid(1)

        mark[1, 4](array([0, 1, 1, 0]), arange(99), zeros(99, int64), zeros(1, int64))
        repeat[1, 4](full(4, 3), zeros(1, int64))
        only_one[1, 4](array([0, 0, 1, 0]), zeros(2, int64))
    "});
}

#[test]
fn a_race_needs_the_tickets_in_another_order() {
    insta::assert_snapshot!(shaken(
        indoc! {"
            @kernel
            def place(ticket, out):
                n = atomic.add(ticket, 0, 1)
                out[n + threadIdx.x] = threadIdx.x + 1

            place[1, 4](zeros(1, int32), zeros(8, int32))
        "},
        1
    ));
}

#[test]
fn lock_step_hides_that_an_atomic_is_no_barrier() {
    insta::assert_snapshot!(shaken(
        indoc! {"
            @kernel
            def headcount(count, out):
                atomic.add(count, 0, 1)
                out[threadIdx.x] = atomic.add(count, 0, 0)

            for _ in range(3):
                headcount[1, 4](zeros(1, int32), zeros(4, int32))
            headcount[1, 96](zeros(1, int32), zeros(96, int32))
        "},
        0
    ));
}

#[test]
fn a_launch_hangs_or_fails_in_another_order() {
    insta::assert_snapshot!(shaken(
        indoc! {"
            @kernel
            def relay(turn):
                while atomic.add(turn, 0, 0) != blockIdx.x:
                    pass
                atomic.add(turn, 0, 1)

            @kernel
            def in_line(ticket):
                assert atomic.add(ticket, 0, 1) == blockIdx.x

            @kernel
            def counts_its_tries(turn, tries):
                while atomic.add(turn, 0, 0) != blockIdx.x:
                    atomic.add(tries, 0, 1)
                atomic.add(turn, 0, 1)

            counts_its_tries[2, 1](zeros(1, int32), zeros(1, int32))
            relay[6, 1](zeros(1, int32))
            in_line[2, 1](zeros(1, int32))
        "},
        0
    ));
}

#[test]
fn a_compaction_gets_only_a_note() {
    insta::assert_snapshot!(shaken(
        indoc! {"
            @kernel
            def keep_odd(a, count, out):
                i = grid(1)
                if a[i] % 2 == 1:
                    out[atomic.add(count, 0, 1)] = a[i]

            out = zeros(8, int64)
            keep_odd[2, 4](arange(8), zeros(1, int32), out)
            assert array_equal(out[:4], array([1, 3, 5, 7]))
        "},
        0
    ));
}

#[test]
fn rounding_is_no_difference_even_where_a_sum_cancels() {
    assert_steady(indoc! {"
        @kernel
        def total(a, out):
            part = shared.array(1, float32)
            if threadIdx.x == 0:
                part[0] = 0
            syncthreads()
            atomic.add(part, 0, a[grid(1)])
            atomic.add(out, 0, a[grid(1)])
            syncthreads()
            if threadIdx.x == 0:
                atomic.add(out, 1, part[0])

        a = (random.rand(64) * 1000).astype(float32)
        a[32:] = -a[:32]
        total[4, 16](a, zeros(2, float32))
    "});
}

#[test]
fn locks_tickets_and_grid_barriers_work_in_every_order() {
    for name in ["lock", "single_pass_scan", "histogram"] {
        assert_steady(&repository_text(&format!("examples/{name}.tk")));
    }
    assert_steady(indoc! {"
        @kernel
        def in_turn(turn, out):
            while atomic.add(turn, blockIdx.x, 0) != threadIdx.x:
                pass
            atomic.add(turn, blockIdx.x, 1)
            cg.this_grid().sync()
            out[grid(1)] = turn[0] + turn[2]

        in_turn[3, 4](zeros(3, int32), zeros(12, int32))
    "});
}

#[test]
fn a_launch_past_the_limit_is_said_to_be() {
    insta::assert_snapshot!(shaken(
        indoc! {"
            @kernel
            def first(a):
                a[0] = 1

            first[1, 1](zeros(2**24 + 1, int32))
        "},
        0
    ));
}

#[test]
fn tests_are_shaken_too_and_the_flag_needs_a_checked_run() {
    let source = indoc! {"
        @kernel
        def double(a, out):
            out[0] = 2 * a[grid(1)]

        def test_double():
            out = zeros(1)
            double[1, 4](ones(4), out)
            assert out[0] == 2
    "};
    let folder = Folder::with(&[("test_k.tk", source)]);
    folder.transcript(0, &["test"]);
    assert!(
        folder
            .transcript(1, &["test --shake"])
            .contains("data-race")
    );
    let refused = [
        "check test_k.tk --shake --static",
        "check test_k.tk --shake --no-checks",
    ];
    assert_eq!(
        folder
            .transcript(2, &refused)
            .matches("cannot be used with")
            .count(),
        2
    );
}
