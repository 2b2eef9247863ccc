use indoc::indoc;
use insta::assert_snapshot;
use tgc_simulator::Focus;

use super::{hovers, run};

#[test]
fn statements_with_errors_are_left_out() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def typing(a):
            $0t = threadIdx.x
            broken = $0t * (2 +
            a[t] = $0broken
            $0if t < nothing:
                a[t] = 1
            a[t] = 'é😀' + 1
            a$0[t] = 3 * t

        @kernel
        def headless(a
            a[0] = 1

        typing[1, 4](zeros(4, int32))
    "}));
}

#[test]
fn a_broken_launch_leaves_a_sample() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def fill(a):
            a$0[threadIdx.x] = 7

        fill[1, 4](zeros(4, int32)
    "}));
}

#[test]
fn a_race_does_not_hide_values() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def count(total):
            total$0[0] += threadIdx.x

        count[1, 4](zeros(1, int32))
    "}));
}

#[test]
fn a_fault_shows_the_block_that_made_it() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def copy(a, out):
            $0i = grid(1)
            value = a$0[i]
            out[i] = $0value

        copy[3, 4](arange(10), zeros(10))
    "}));
}

#[test]
fn an_endless_loop() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def spin(a):
            $0t = threadIdx.x
            while a[t] == 0:
                pass
            a[t] = $0t

        spin[1, 1024](zeros(1024, int32))
    "}));
}

#[test]
fn a_huge_launch() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def $0many():
            $0i = grid(1)
            assert i >= 0

        many[2_000_000, 1024]()
    "}));
}

#[test]
fn a_huge_allocation() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def fill(a):
            a$0[threadIdx.x] = 1

        $0a = zeros(200_000_000, int32)
        fill[1, 4](a)
    "}));
}

#[test]
fn every_offset_can_be_hovered_while_a_program_is_typed() {
    let text = "@kernel\r\ndef k(é):  # 😀\r\n    for i in range(threadIdx.x):\r\n        if i > 1: é[i, 0] += 1\r\nk[1, 4](zeros((4, 1)))\r\n";
    let mut with_values = 0;
    for (end, _) in text.char_indices() {
        let (source, run) = run(&text[..end], Focus::default());
        source.thread_hints(&run);
        let seen = (0..=end as u32).filter_map(|offset| source.seen_at(offset, &run));
        with_values += seen.filter(|it| it.markdown.contains("```text")).count();
    }
    assert!(with_values > 0);
}
