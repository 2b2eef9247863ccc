//! Each message about a barrier, and the nearest kernels that must get none.

use std::sync::Arc;

use indoc::indoc;
use insta::assert_snapshot;
use tgc_diagnostics::{Code, Colour, SourceFile, render};

use crate::{Compilation, NoImports, Options, compile};

const LAUNCH: &str = "k[2, 8](zeros(32, int32), 13)";
const HELPERS: &str = indoc! {"
    def wait(really=True):
        if really:
            syncthreads()

    def wait_unless(skip):
        if skip:
            return 0
        syncthreads()
        return 1

    def halve(step):
        if step > 0:
            syncthreads()
            halve(step // 2)
"};

/// Compiles a kernel whose body starts on line 4.
fn kernel(body: &str, launch: &str) -> Compilation {
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    let source = format!(
        "@kernel\ndef k(a, n):\n    t, i = threadIdx.x, grid(1)\n{body}{launch}\n{HELPERS}"
    );
    let file = Arc::new(SourceFile::new("test.tk", &source));
    let compilation = compile(file, &NoImports, &Options::default());
    assert!(compilation.program.is_some(), "{source}");
    compilation
}

fn rendered(compilation: &Compilation, codes: &[Code]) -> String {
    let wanted = compilation
        .diagnostics
        .iter()
        .filter(|it| codes.contains(&it.code));
    wanted
        .map(|it| render(it, &compilation.sources, Colour::Plain))
        .collect()
}

fn divergences(body: &str, launch: &str) -> String {
    rendered(
        &kernel(body, launch),
        &[Code::DivergentBarrier, Code::BarrierAfterReturn],
    )
}

#[test]
fn each_way_to_skip_a_barrier_has_its_own_words() {
    for (name, body) in [
        ("one_arm", "if i < n:\n  syncthreads()\n  syncthreads()"),
        (
            "both_arms",
            "if t % 2:\n  syncthreads()\nelse:\n  syncthreads()",
        ),
        ("rounds", "for j in range(t, n, 8):\n  syncthreads()"),
        (
            "break",
            "for j in range(4):\n  syncthreads()\n  if j > t:\n    break",
        ),
        (
            "continue",
            "for j in range(4):\n  if j > t:\n    continue\n  syncthreads()",
        ),
        ("kernel_return", "if i >= n:\n  return\nsyncthreads()"),
        ("function_return", "wait_unless(t == 0)"),
        ("call", "if t < 4:\n  wait()"),
        ("short_circuit", "a[i] = t < 4 and syncthreads_or(n)"),
        ("grid", "if blockIdx.x == 0:\n  cg.this_grid().sync()"),
        (
            "data",
            "rounds = 1\nif a[t] > 0:\n  rounds = 2\nfor j in range(rounds):\n  syncthreads()",
        ),
        ("data_return", "if a[t] > 0:\n  return\nsyncthreads()"),
    ] {
        assert_snapshot!(name, divergences(body, LAUNCH), body);
    }
}

#[test]
fn without_a_launch_a_guard_is_only_a_warning() {
    assert_snapshot!(divergences("if i < n:\n  syncthreads()", ""));
}

#[test]
fn one_bad_launch_among_good_ones_is_found() {
    let launches = "for n in (16, 8, 13):\n  k[2, 8](zeros(32, int32), n)";
    assert!(divergences("if i < n:\n  syncthreads()", launches).starts_with("error"));
}

#[test]
fn barriers_that_are_uniform_for_any_launch_are_quiet() {
    for body in [
        "if i < n:\n  a[i] = 1\nsyncthreads()",
        "if i - t < n:\n  syncthreads()",
        "if i - t >= n:\n  return\nsyncthreads()",
        "if a[blockIdx.x] > 0:\n  syncthreads()\nelse:\n  syncthreads()",
        "while syncthreads_or(a[i] > 0):\n  a[i] -= 1\n  syncthreads()",
        "for j in range(n):\n  if j > t:\n    continue\n  a[i] += 1\nsyncthreads()",
        "for j in range(n):\n  for m in range(t):\n    if a[m]:\n      break\n  syncthreads()",
        "for j in range(t, t + 4):\n  syncthreads()",
        "while True:\n  syncthreads()\n  if a[0] > 0:\n    return",
        "if n > 0:\n  if t == 0:\n    a[0] = 1\n  syncthreads()\n  return\nsyncthreads()",
        "if t == 0:\n  wait(False)",
        "wait_unless(n > 0)\nhalve(n)",
        "if n > 0:\n  cg.this_grid().sync()",
    ] {
        assert_eq!(divergences(body, ""), "", "{body}");
    }
}

#[test]
fn barriers_that_are_uniform_for_the_known_launches_are_quiet() {
    for body in [
        "if i < n:\n  syncthreads()",
        "if i >= n:\n  return\nsyncthreads()",
        "if i < 8:\n  syncthreads()",
        "if i < a.size and threadIdx.y == 0:\n  syncthreads()",
        "if i // blockDim.x == 1 or i - i % 8 == 0:\n  syncthreads()",
        "for j in range(t, a.size, blockDim.x):\n  syncthreads()",
        "for j in range(i, a.size, gridsize(1)):\n  cg.this_grid().sync()",
        "for j in range(i, a.size, n):\n  syncthreads()",
        "for j in range(31 - t, -1, -8):\n  syncthreads()",
        "while i < 24:\n  syncthreads()\n  i += gridsize(1)",
        "for base in range(0, n, 8):\n  if base + t >= n:\n    break\n  syncthreads()",
        "if blockIdx.y == 0:\n  cg.this_grid().sync()",
        "wait_unless(i >= n)",
    ] {
        assert_eq!(
            divergences(body, "k[2, 8](zeros(32, int32), 16)"),
            "",
            "{body}"
        );
        assert_ne!(divergences(body, ""), "", "{body}");
    }
}

#[test]
fn a_redundant_barrier_is_a_note() {
    let compilation = kernel("x = a[t]\nsyncthreads()\nx += a[i]", LAUNCH);
    assert_snapshot!(rendered(&compilation, &[Code::RedundantBarrier]));
}

#[test]
fn only_barriers_that_can_all_go_are_redundant() {
    for (body, lines) in [
        ("a[i] = 1\nsyncthreads()\nsyncthreads()\nx = a[0]", &[6][..]),
        ("syncthreads()\na[i] = 1\nsyncthreads()", &[4, 6]),
        (
            "s = shared.array(8, int32)\ns[t] = 1\nsyncthreads()\na[i] = 1",
            &[6],
        ),
        ("b = a[1:]\nx = b[i]\nsyncthreads()\na[i] = x", &[]),
        (
            "for j in range(n):\n  x = a[0]\n  syncthreads()\n  a[i] = x\n  syncthreads()",
            &[],
        ),
        (
            "a[i] = 1\nif n:\n  syncthreads()\nsyncthreads()\nx = a[0]",
            &[6],
        ),
        ("print(t)\nsyncthreads()\nprint(t)", &[]),
        ("x = syncthreads_or(t)\nwait()", &[]),
    ] {
        let Compilation {
            sources,
            diagnostics,
            ..
        } = kernel(body, LAUNCH);
        let notes = diagnostics
            .iter()
            .filter(|it| it.code == Code::RedundantBarrier);
        let found: Vec<_> = notes
            .filter_map(|it| Some(sources.start(it.span?).line))
            .collect();
        assert_eq!(found, lines, "{body}");
    }
}
