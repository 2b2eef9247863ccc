//! Each kind of finding as a user reads it, beside the nearest kernel that must get none.

use std::fmt::Write;
use std::sync::Arc;

use indoc::{formatdoc, indoc};
use tgc_diagnostics::{Colour, SourceFile, Sources, render};

use super::findings;
use crate::analysis::interpret::Walker;
use crate::analysis::launches::{KnownLaunches, known_launches};
use crate::ir::Module;
use crate::{NoImports, Options};

fn lower(source: &str) -> (Module, Sources, KnownLaunches) {
    let file = Arc::new(SourceFile::new("case.tk", source));
    let options = Options {
        optimise: false,
        ..Options::default()
    };
    let lowered = crate::lower(file, &NoImports, &options);
    let errors = lowered.diagnostics;
    let module = lowered.module.unwrap_or_else(|| panic!("{errors:#?}"));
    let known = known_launches(&Walker::new(&module));
    (module, lowered.sources, known)
}

fn found(source: &str) -> String {
    let (module, sources, known) = lower(source);
    let witnessed = findings(&Walker::new(&module), &known, &sources);
    let mut text = String::new();
    for diagnostic in &witnessed.diagnostics {
        text += &render(diagnostic, &sources, Colour::Plain);
    }
    for it in &witnessed.barriers {
        let line = sources.start(it.barrier).line;
        let how = if it.left_by_return { "left" } else { "skipped" };
        writeln!(
            text,
            "line {line}: reached by {}, {how} by {}",
            it.reaching, it.missing
        )
        .unwrap();
    }
    text
}

/// Gives the findings of `wrong`, and checks that the edit from `mistake` to `fix` ends them.
#[track_caller]
fn found_until_fixed(wrong: &str, mistake: &str, fix: &str) -> String {
    assert_eq!(found(&wrong.replace(mistake, fix)), "");
    found(wrong)
}

/// A kernel of `a` and `b`, with `t` and `i` set. The host has the arrays `x` and `y`.
fn program(body: &str, host: &str) -> String {
    let body = body.replace('\n', "\n    ");
    formatdoc! {"
        @kernel
        def k(a, b):
            t, i = threadIdx.x, grid(1)
            {body}
        x, y = zeros(16, int32), zeros(16, int32)
        {host}
    "}
}

const TWO_BLOCKS: &str = "k[2, 8](x, y)";

#[test]
fn a_missing_barrier() {
    let body = "tile = shared.array(8, int32)\ntile[t] = a[i]\npass\nb[i] = tile[7 - t]";
    let wrong = program(body, TWO_BLOCKS);
    insta::assert_snapshot!(found_until_fixed(&wrong, "pass", "syncthreads()"));
}

#[test]
fn a_plain_update() {
    let wrong = program("b[0] += a[i]", TWO_BLOCKS);
    let fix = "atomic.add(b, 0, a[i])";
    insta::assert_snapshot!(found_until_fixed(&wrong, "b[0] += a[i]", fix));
}

#[test]
fn a_barrier_between_blocks() {
    let wrong = program("a[i] = i\nsyncthreads()\nb[i] = a[15 - i]", TWO_BLOCKS);
    let fix = "cg.this_grid().sync()";
    insta::assert_snapshot!(found_until_fixed(&wrong, "syncthreads()", fix));
}

#[test]
fn overlapping_views() {
    let wrong = program("b[i] = a[i]", "k[1, 8](x[:8], x[7:])");
    insta::assert_snapshot!(found_until_fixed(&wrong, "7:", "8:"));
}

#[test]
fn stores_that_differ() {
    let wrong = program("a[t] = i", TWO_BLOCKS);
    insta::assert_snapshot!(found_until_fixed(&wrong, "] = i", "] = t"));
}

#[test]
fn one_barrier_missing_for_two_arrays() {
    let body = "for r in range(2):\n    a[t] = r\n    b[t] = r\n    syncthreads()\n    print(a[0] + b[0])\n    pass";
    let wrong = program(body, "k[1, 8](x, y)");
    insta::assert_snapshot!(found_until_fixed(&wrong, "pass", "syncthreads()"));
}

#[test]
fn a_guard_off_by_one_in_a_large_launch() {
    let wrong = indoc! {"
        @kernel
        def fill(a, n):
            i = grid(1)
            if i <= n:
                a[i] = i
        def main(n):
            a = to_device(arange(n) * 2)
            fill[2 * ((n + 255) // 256), 256](a, a.size)
        main(1_000_000)
    "};
    insta::assert_snapshot!(found_until_fixed(wrong, "<=", "<"));
}

#[test]
fn a_kernel_with_no_launch() {
    let racy = program("if i < a.size:\n    b[0] += a[i]", "");
    let outside = program("tile = shared.array(8, int32)\ntile[8] = 0", "");
    let racy = found_until_fixed(&racy, "b[0]", "b[i]");
    insta::assert_snapshot!(racy + &found_until_fixed(&outside, "[8]", "[7]"));
}

#[test]
fn a_distant_partner_is_traced() {
    let host = "k[4096, 256](zeros(2_000_000), y)";
    assert!(found(&program("a[i] = a[i + 70_001]", host)).contains("race on `a[70001]`"));
}

#[test]
fn barrier_witnesses_name_whole_ranges() {
    let witness = |body| found(&program(body, "k[3, 512](x, y)"));
    assert_eq!(
        witness("if i < 1500:\n    syncthreads()"),
        "line 5: reached by threads 0 to 475 of block 2, skipped by threads 476 to 511 of block 2\n"
    );
    assert_eq!(
        witness("if t == 0:\n    return\nsyncthreads()"),
        "line 6: reached by threads 1 to 511 of block 0, left by thread 0 of block 0\n"
    );
    let rounds = "for r in range(2):\n    if r == t % 2:\n        syncthreads()";
    assert!(witness(rounds).contains("skipped by threads 1, 3, 5, 7 and 252 more"));
    let grid = "if blockIdx.x == 0:\n    cg.this_grid().sync()";
    assert!(witness(grid).ends_with("of block 1\n"));
    assert_eq!(witness("if blockIdx.x == 0:\n    syncthreads()"), "");
}

#[test]
fn what_is_not_sure_is_not_reported() {
    for (body, host) in [
        ("b[0] = a[i]", TWO_BLOCKS),
        ("b[a[i]] += 1", TWO_BLOCKS),
        ("if a[i] > 0:\n    b[0] += 1", TWO_BLOCKS),
        ("if a[i] > 0:\n    return\nb[99] = 1", TWO_BLOCKS),
        ("for r in range(a[i]):\n    b[99] = 1", TWO_BLOCKS),
        (
            "j = 99\nwhile a[j % 16] > 0:\n    j = 0\nb[j] = 1",
            TWO_BLOCKS,
        ),
        (
            "b[t] = 1\nif a[0]:\n    syncthreads()\nprint(b[0])",
            "k[1, 8](x, y)",
        ),
        (
            "own = local.array(1, int32)\nown[0] = t\nown[0] += 1",
            TWO_BLOCKS,
        ),
        ("b[0] = 256 * t", "k[2, 8](x, zeros(1, uint8))"),
        ("b[0] += 1", "if x[0]:\n    k[2, 8](x, y)"),
        ("b[0] += 1", "k[1, x[0]](x, y)"),
        ("b[t] = a[7 - t]", "k[1, 8](x, x if x[0] else y)"),
    ] {
        assert_eq!(found(&program(body, host)), "", "{body}\n{host}");
    }
}

#[test]
fn nothing_is_reported_after_a_sure_stop() {
    for (body, host) in [
        ("b[0] += 1 // t", TWO_BLOCKS),
        ("assert t < 7\nb[0] += 1", TWO_BLOCKS),
        ("b[0] += 1", "print(x[16])\nk[2, 8](x, y)"),
        ("b[0] += 1", "k[1, 2048](x, y)"),
    ] {
        assert_eq!(found(&program(body, host)), "", "{body}\n{host}");
    }
    let text = found(&program("b[0] += a[i + 9]", "k[1, 8](x, y)\nk[1, 2](x, y)"));
    assert!(text.contains("out-of-bounds") && !text.contains("data-race"));
}

#[test]
fn shapes_are_followed_through_the_host() {
    for (array, shape) in [
        ("arange(2, 11, 4)", "(3,)"),
        ("linspace(0, 1, 5).copy()", "(5,)"),
        ("ones((2, 3)).cumsum()", "(6,)"),
        ("ones((2, 3)) @ ones(3)", "(2,)"),
        ("(ones((2, 3)) + ones(3))[1]", "(3,)"),
        ("x.reshape((-1, 2))[5]", "(2,)"),
        ("array([1, 2, 3, 4])[1:]", "(3,)"),
    ] {
        let text = found(&program("a[99] = 0", &format!("k[1, 1]({array}, y)")));
        assert!(
            text.contains(&format!("has shape {shape}")),
            "{array}: {text}"
        );
    }
}

#[test]
fn launches_are_complete_only_if_the_host_was_walked_to_its_end() {
    let launches = |host| {
        let (_, _, known) = lower(&program("a[i] = 0", host));
        let kernel = known.values().find(|it| !it.launches.is_empty());
        let kernel = kernel.cloned().unwrap_or_default();
        let blocks = kernel.launches.iter().map(|it| (it.blocks[0], it.sure));
        (blocks.collect::<Vec<_>>(), kernel.complete)
    };
    assert_eq!(
        launches("for n in range(1, 3):\n    k[n, 8](x, y)"),
        (vec![(Some(1), true), (Some(2), true)], true)
    );
    assert_eq!(
        launches("for n in range(100_000):\n    k[2, 8](zeros(16, int32), y)"),
        (vec![(Some(2), true)], true)
    );
    assert_eq!(
        launches("n = 1\nwhile x[0] < 5:\n    k[n, 8](x, y)\n    n += 1"),
        (vec![(Some(1), false), (None, false)], true)
    );
    let recursive = "def go(x, n):\n    k[2, 8](x, x)\n    if n:\n        go(x, n - 1)\ngo(x, 500)";
    assert_eq!(launches(recursive), (vec![(Some(2), true)], false));
}
