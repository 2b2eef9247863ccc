//! The notes about results that do not arrive, their innocent neighbours, and who wrote a wrong element.

use indoc::{formatdoc, indoc};

use crate::folder::{Folder, all_codes};

const KERNELS: &str = indoc! {"
    @kernel
    def add_one(a, out):
        i = grid(1)
        if i < a.size:
            out[i] = a[i] + 1

    @kernel
    def paint(image):
        x, y = grid(2)
        if x < image.shape[0] and y < image.shape[1]:
            image[x, y] = 1

    a = arange(100)
    out = zeros_like(a)
"};

/// Updates two arrays in place.
const BOTH: &str = "a[i] += n; out[i] += a[i]";
/// A square of side `n` in a flat array.
const FLAT: &str = "x, y = grid(2)\n    if x < n and y < n: out[y * n + x] = a[0] + i";

/// What `tgc run` says of each program, after [`KERNELS`]. The findings must not depend on `-O`.
fn transcript(status: i32, code: &str, programs: &[&str]) -> String {
    let each = programs.iter().map(|program| {
        let folder = Folder::with(&[("p.tk", &format!("{KERNELS}{program}\n"))]);
        let [plain, optimised] = ["run p.tk -O0", "run p.tk -O1"].map(|it| folder.json(it, status));
        assert_eq!(all_codes(&optimised).last(), Some(&code), "{program}");
        assert_eq!(plain["diagnostics"], optimised["diagnostics"], "{program}");
        folder.transcript(status, &["run p.tk"])
    });
    each.collect::<Vec<_>>().join("\n")
}

fn assert_quiet(programs: &[&str]) {
    for program in programs {
        let folder = Folder::with(&[("p.tk", &format!("{KERNELS}{program}\n"))]);
        for line in ["run p.tk -O0", "run p.tk -O1"] {
            assert_eq!(all_codes(&folder.json(line, 0)), [""; 0], "{program}");
        }
    }
}

/// A kernel `k(a, out, n)` with this body after `i = grid(1)`, and then some host code.
fn with_kernel(body: &str, host: &str) -> String {
    formatdoc! {"
        @kernel
        def k(a, out, n):
            i = grid(1)
            {body}
        {host}"}
}

#[test]
fn a_launch_that_stops_short_says_why() {
    let programs: &[&str] = &[
        "add_one[3, 32](a, out)",
        "paint[(1, 2), (8, 8)](zeros((12, 20), uint8))",
        "paint[(3, 2), (8, 8)](zeros((12, 20)))",
        "paint[(2, 2), (8, 8)](zeros((20, 12)).T)",
        &with_kernel("out[threadIdx.x] = a[i - i] + n", "k[4, 25](a, out, 1)"),
        &with_kernel(
            "if 0 < i < n - 1: out[i] = a[i - 1] + a[i + 1]",
            "k[3, 32](a, out, 100)",
        ),
        "paint[1, 32](zeros((12, 20)))",
        &with_kernel(FLAT, "k[(2, 2), (4, 4)](a, out, 10)"),
        &with_kernel("out[i] = a[i] * n", "k[3, 32](a, out, 0)"),
    ];
    insta::assert_snapshot!(transcript(0, "uncovered-output", programs));
}

#[test]
fn a_part_that_is_left_on_purpose_gets_no_note() {
    assert_quiet(&[
        "add_one[4, 32](a, out)",
        "add_one[3, 32](a[:96], out)",
        "add_one[3, 32](a, out[:96])",
        "add_one[3, 32](a, out)\nprint(out[:96])",
        "add_one[3, 32](a, out)\nout[96:] = a[96:] + 1",
        "add_one[3, 32](a, out)\nadd_one[1, 4](a[96:], out[96:])",
        &with_kernel("if 0 < i < n - 1: out[i] = a[i]", "k[3, 33](a, out, 100)"),
        &with_kernel("if i < n: out[i] = a[i]", "k[2, 32](a, out, 64)"),
        &with_kernel("if i < n: out[i] = a[i]", "k[2, 32](a, out, 50)"),
        &with_kernel("out[n + i] = a[i]", "for n in (0, 25): k[1, 25](a, out, n)"),
        &with_kernel("out[i] = a[i + n] - a[i]", "k[3, 33](a, out, 1)"),
        &with_kernel("out[i] = a[n * i] + a[n * i + 1]", "k[1, 16](a, out, 2)"),
        &with_kernel(
            "if threadIdx.x == 0: out[blockIdx.x] = a[i] + n",
            "k[3, 32](a, out, 1)",
        ),
        &with_kernel(
            "for j in range(i, n, gridsize(1)): out[j] = a[j]",
            "k[1, 32](a, out, 100)",
        ),
        &with_kernel(
            "out[blockIdx.x, threadIdx.y * n + threadIdx.x] = a[i]",
            "k[2, (4, 2)](a, zeros((3, 8)), 4)",
        ),
        "paint[1, 1](zeros((12, 20)))",
        &with_kernel("out[i, 0] = a[i] + n", "k[1, 8](a, zeros((8, 8)), 2)"),
        &with_kernel(FLAT, "k[(3, 3), (4, 4)](a, out, 10)"),
        &with_kernel(FLAT, "k[(2, 2), (4, 4)](a, zeros(96), 8)"),
        &with_kernel(
            "s = 0\n    for j in range(i, n, gridsize(1)): s += a[j]\n    out[i] = s",
            "k[2, 4](a, zeros(16), 100)",
        ),
        &with_kernel(
            "s = 0\n    for j in range(i, n, gridsize(1)): s += a[j, 1]\n    out[i] = s",
            "k[2, 4](zeros((100, 2), int32), zeros(16), 100)",
        ),
        &with_kernel("out[n, i] = a[i]", "k[1, 8](a, zeros((4, 8)), 1)"),
        &with_kernel(
            "atomic.add(out, 0, xoroshiro128p_uniform_float32(a, i) * n)",
            "from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32\n\
             k[1, 4](create_xoroshiro128p_states(8, seed=1), zeros(1), 1)",
        ),
    ]);
}

#[test]
fn results_in_a_forgotten_copy_are_noted() {
    let programs = [
        "d = to_device(out)\nadd_one[4, 32](a, d)\nprint(out[5])",
        "d = to_device(out)\nadd_one[4, 32](a, d)\nd.copy_to_host()\nprint(out[5])",
        "add_one[4, 32](a, to_device(out))\nprint((out + 1).sum())",
        "add_one[4, 32](a, out.astype(float32))\nprint(out[:3])",
        &with_kernel(
            BOTH,
            "p, q = to_device(a), to_device(out)\nk[1, 100](p, q, 2)\nprint(out[5])",
        ),
    ];
    insta::assert_snapshot!(transcript(0, "stale-copy", &programs));
}

#[test]
fn copies_that_are_used_or_are_scratch_get_no_note() {
    assert_quiet(&[
        "d = to_device(a)\nadd_one[4, 32](d, d)\nwanted = a + 1\nassert all(d.copy_to_host() == wanted)",
        "d = to_device(out)\nadd_one[4, 32](a, d)\nd.copy_to_host(out)\nprint(out)",
        "d = to_device(out)\nadd_one[4, 32](a, d)\nprint(out[0], d[0])",
        "add_one[4, 32](to_device(a), out)\nprint(a, out)",
        "add_one[4, 32](a, out.copy())\nadd_one[4, 32](a, out)\nprint(out)",
        "p, q = to_device(a), to_device(a)\nfor _ in range(3):\n    add_one[4, 32](p, q)\n    p, q = q, p\nprint(a, p)",
        "add_one[4, 32](a, to_device(out))\nd = to_device(out)\nadd_one[4, 32](a, d)\nprint(d.copy_to_host(), out)",
        "d = to_device(out)\nadd_one[4, 32](a, d)\nb = d.copy_to_host()\nadd_one[4, 32](a, d)\nprint(b, out)",
        "add_one[4, 32](a, to_device(out))\nd = device_array_like(a)\nadd_one[4, 32](a, d)\nd.copy_to_host(out)\nprint(out)",
        &with_kernel(
            BOTH,
            "p, q = to_device(a), to_device(out)\nfor _ in range(2):\n    k[1, 100](p, q, 2)\n    print(a, q.copy_to_host())",
        ),
        &with_kernel(
            "a[i] *= n; out[i] = a[i]",
            "k[1, 100](a.copy(), out, 2)\nprint(a, out)",
        ),
    ]);
}

#[test]
fn a_false_assert_names_the_last_writer() {
    let programs = [
        "add_one[4, 32](a, out)\nassert array_equal(out, a + 1 + a // 40)",
        "d = to_device(out)\nadd_one[4, 32](a, d)\nassert allclose(d.copy_to_host(), a), \"wrong\"",
        "add_one[4, 32](a[:98], out)\nassert (a + 1 == out).all()",
        "add_one[4, 32](a, out)\nassert out[70] == a.sum()",
        "add_one[4, 32](a, out)\nout[3] = 0\nassert_allclose(out, a + 1)",
        "image = zeros((4, 6))\npaint[(2, 2), (2, 3)](image)\nassert all(image[2:] == 0)",
        "add_one[3, 32](a, out)\nfor i in range(100):\n    assert out[i] == i + 1",
        "add_one[4, 32](a, out)\nassert all(abs(out - a) < 1)",
    ];
    insta::assert_snapshot!(transcript(1, "assertion-failed", &programs));
}
