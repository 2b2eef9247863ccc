//! Each snapshot holds some IR, and then what one pass makes of it.

use indoc::indoc;
use insta::assert_snapshot;
use proptest::prelude::*;
use tgc_diagnostics::Sources;

use super::*;
use crate::ir::testing::{Event, evaluate, module, programs, seeded};

fn before_and_after(passes: &[Pass], checks: bool, text: &str) -> String {
    let mut module = module(text);
    run(passes, &mut module, checks);
    let after = ir::print(&module, &Sources::default());
    format!("{text}\n; becomes\n{}", after.trim_start_matches("tir 1\n"))
}

#[test]
fn folding_follows_only_the_edges_that_can_be_taken() {
    assert_snapshot!(before_and_after(
        &[FOLD],
        true,
        indoc! {"
        function f(%more: bool) -> int32 {
        entry:
            %one: int32 = constant 1
            jump loop(%one)
        loop(%x: int32):
            %changed: bool = sne %x, %one
            branch %changed, then, next(%x)
        then:
            %two: int32 = add %x, %one
            jump next(%two)
        next(%y: int32):
            branch %more, loop(%y), end
        end:
            switch %y, 0 -> zero, 1 -> other, default -> zero
        zero:
            return %one
        other:
            %sum: int32 = add %y, %y
            return %sum
        }
    "}
    ));
}

const FAULTY: &str = indoc! {"
    function f(%a: int32[:], %n: int32, %set: bool) {
    entry:
        %big: int32 = constant 2000000000
        %zero: int32 = constant 0
        %overflows: int32 = add %big, %big
        %faults: int32 = floordiv %big, %zero
        %may_fault: int32 = shl %big, %n
        %harmless: int32 = mod %n, %big
        %unchecked: int32 = addw %n, %big
        bound \"a\", %a, %n
        %element: int32 = load %a, %n
        assigned \"x\", %set
        return
    }
"};

#[test]
fn what_could_give_a_finding_stays() {
    assert_snapshot!(before_and_after(&PIPELINE, true, FAULTY));
}

#[test]
fn without_checks_only_what_stops_the_run_stays() {
    assert_snapshot!(before_and_after(&PIPELINE, false, FAULTY));
}

#[test]
fn sizes_are_known_through_views_and_checks_that_pass_go() {
    assert_snapshot!(before_and_after(
        &[FOLD],
        true,
        indoc! {r#"
        array tile: shared int32[4, 8]

        kernel k(%n: int32) {
        entry:
            %tile: shared int32[:,:] = declare tile
            %four: int32 = dimension 0, %tile
            %row: shared int32[:] = row %tile, %n
            %eight: int32 = dimension 0, %row
            %part: shared int32[:,:] = slice %tile, %four, %n
            %unknown: int32 = dimension 0, %part
            bound "passes", %row, %four
            bound "fails", %row, %eight
            bound "may fail", %part, %four, %four
            %less: bool = slt %four, %eight
            assert "passes", %less
            assigned "x", %less
            return
        }
    "#}
    ));
}

#[test]
fn identities_become_copies_but_not_for_floats() {
    assert_snapshot!(before_and_after(
        &[IDENTITIES],
        true,
        indoc! {"
        function f(%n: int32, %x: float32, %c: bool) {
        entry:
            %zero: int32 = constant 0
            %one: int32 = constant 1
            %true: bool = constant 1
            %nought: float32 = constant 0.0
            %a: int32 = add %zero, %n
            %b: int32 = sub %zero, %n
            %d: int32 = mul %n, %zero
            %e: int32 = and %n, %one
            %f: bool = and %c, %true
            %g: float32 = add %x, %nought
            %h: int32 = sel %true, %n, %one
            %not: bool = xor %c, %true
            branch %not, then, else
        then:
            return
        else:
            return
        }
    "}
    ));
}

#[test]
fn parameters_that_never_change_are_copies() {
    assert_snapshot!(before_and_after(
        &[COPIES],
        true,
        indoc! {"
        function f(%n: int32, %more: bool) -> int32 {
        entry:
            %copy: int32 = set %n
            jump loop(%copy, %n)
        loop(%same: int32, %total: int32):
            %sum: int32 = add %total, %same
            branch %more, next(%same), next(%same)
        next(%still: int32):
            branch %more, loop(%still, %sum), end
        end:
            return %sum
        }
    "}
    ));
}

#[test]
fn a_dead_cycle_goes_and_its_variable_becomes_unreadable() {
    assert_snapshot!(before_and_after(
        &[DEAD_CODE],
        true,
        indoc! {r#"
        function f(%n: int32, %more: bool) {
        entry:
            jump loop(%n)
        loop(%count: int32):
            %next: int32 = addw %count, %n
            bind "count", %next
            branch %more, loop(%next), end
        end:
            return
        }
    "#}
    ));
}

#[test]
fn blocks_merge_but_a_loop_keeps_its_latch() {
    assert_snapshot!(before_and_after(
        &[BLOCKS],
        true,
        indoc! {"
        kernel k(%n: int32, %c: bool) {
        entry:
            jump straight(%n)
        straight(%m: int32):
            branch %c, empty, loop
        empty:
            jump loop
        unreachable:
            return
        loop:
            branch %c, continue, rest
        continue:
            jump latch
        rest:
            syncb
            jump latch
        latch:
            jump loop
        }
    "}
    ));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn optimising_changes_nothing_that_can_be_seen(text in programs(), checks: bool) {
        let mut module = module(&text);
        let mut before = evaluate(module.functions.values().next().unwrap());
        optimise(&mut module, checks);
        let mut after = evaluate(module.functions.values().next().unwrap());
        for trace in [&mut before, &mut after] {
            trace.events.retain(|&event| checks || event != Event::Overflow);
        }
        prop_assert_eq!(after.events, before.events);
        for (shown, real) in after.variables.iter().zip(&before.variables) {
            prop_assert!(shown.iter().all(|(name, number)| real[name] == *number));
        }
    }
}
