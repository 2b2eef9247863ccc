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
    assert_snapshot!(before_and_after(PIPELINE, true, FAULTY));
}

#[test]
fn without_checks_only_what_stops_the_run_stays() {
    assert_snapshot!(before_and_after(PIPELINE, false, FAULTY));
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

#[test]
fn ranges_remove_only_the_checks_that_cannot_fail() {
    assert_snapshot!(before_and_after(
        &[RANGES],
        true,
        indoc! {r#"
        kernel k(%a: int32[:], %n: int32) {
        entry:
            %zero: int32 = constant 0
            %one: int32 = constant 1
            %size: int32 = dimension 0, %a
            %may_wrap: int32 = add %n, %one
            %unknown: bool = sgt %may_wrap, %n
            jump loop(%one)
        loop(%i: int32):
            %more: bool = slt %i, %size
            branch %more, body, end
        body:
            %previous: int32 = sub %i, %one
            %next: int32 = add %i, %one
            bound "passes", %a, %previous
            bound "may fail", %a, %next
            bound "has passed", %a, %next
            %always: bool = sgt %i, %zero
            jump loop(%next)
        end:
            bound "fails", %a, %i
            return
        }
    "#}
    ));
}

#[test]
fn a_repeat_goes_unless_it_may_report_or_is_on_another_path() {
    assert_snapshot!(before_and_after(
        &[NUMBERING],
        true,
        indoc! {r#"
        function f(%n: int32, %m: int32, %c: bool) -> int32, int32, int32 {
        entry:
            %remainder: int32 = mod %n, %m
            %sum: int32 = add %n, %m
            branch %c, then, end
        then:
            %sometimes: int32 = xor %n, %m
            jump end
        end:
            %repeat: int32 = mod %n, %m
            %warns_too: int32 = add %n, %m
            %needed: int32 = xor %n, %m
            return %repeat, %warns_too, %needed
        }
    "#}
    ));
}

#[test]
fn pure_invariants_leave_a_loop() {
    assert_snapshot!(before_and_after(
        &[INVARIANTS],
        true,
        indoc! {r#"
        function f(%n: int32, %m: int32) {
        entry:
            jump loop(%n)
        loop(%i: int32):
            %product: int32 = mulw %n, %m
            %step: int32 = xor %product, %n
            %may_warn: int32 = add %n, %m
            %next: int32 = addw %i, %step
            %more: bool = slt %n, %m
            branch %more, loop(%next), end
        end:
            return
        }
    "#}
    ));
}

#[test]
fn a_short_pure_diamond_becomes_a_select() {
    assert_snapshot!(before_and_after(
        &[SELECTS, BLOCKS, COPIES],
        true,
        indoc! {r#"
        function f(%n: int32, %c: bool) -> int32 {
        entry:
            branch %c, then, else
        then:
            %square: int32 = mulw %n, %n
            bind "x", %square
            jump end(%square)
        else:
            %double: int32 = addw %n, %n
            jump end(%double)
        end(%x: int32):
            bind "x", %x
            branch %c, may_warn, last(%x)
        may_warn:
            %sum: int32 = add %x, %n
            jump last(%sum)
        last(%y: int32):
            return %y
        }
    "#}
    ));
}

#[test]
fn a_product_with_one_use_joins_its_sum() {
    assert_snapshot!(before_and_after(
        &[FUSE, DEAD_CODE],
        true,
        indoc! {r#"
        function f(%n: int32, %m: int32) -> int32, int32 {
        entry:
            %once: int32 = mulw %n, %m
            %fused: int32 = addw %n, %once
            %twice: int32 = mulw %fused, %m
            %sum: int32 = addw %twice, %n
            return %sum, %twice
        }
    "#}
    ));
}

#[test]
fn only_a_function_that_can_give_no_finding_is_inlined() {
    let mut module = module(indoc! {r#"
        function larger(%a: int32, %b: int32) -> int32 {
        entry:
            %less: bool = slt %a, %b
            branch %less, second, first
        second:
            return %b
        first:
            return %a
        }

        function may_warn(%a: int32) -> int32 {
        entry:
            %sum: int32 = add %a, %a
            return %sum
        }

        kernel k(%n: int32) {
        entry:
            %sum: int32 = call may_warn, %n
            %most: int32 = call larger, %n, %sum
            print "{int32}", %most
            return
        }
    "#});
    optimise(&mut module, true);
    remove_uncalled(&mut module);
    assert_snapshot!(ir::print(&module, &Sources::default()));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn passes_can_run_in_any_order(
        text in programs(),
        passes in prop::collection::vec(prop::sample::select(NamedPass::ALL), 1..8),
        checks: bool,
    ) {
        let events = |module: &Module| {
            let mut events = evaluate(module.functions.values().next().unwrap()).events;
            events.retain(|&event| checks || event != Event::Overflow);
            events
        };
        let mut changed = module(&text);
        let before = events(&changed);
        passes.iter().for_each(|pass| pass.run(&mut changed, checks));
        let printed = ir::print(&changed, &Sources::default());
        prop_assert_eq!(events(&module(printed.trim_start_matches("tir 1\n"))), before);
    }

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
