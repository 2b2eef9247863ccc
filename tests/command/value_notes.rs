//! `lossy-store`, `absorbed-addition` and `not-a-number`, and the innocent programs nearest to them.

use indoc::indoc;

use crate::folder::Folder;

/// A kernel over `a` and `out` with this body, launched with a thread for each element of `out`.
fn program(body: &str, a: &str, out: &str) -> String {
    let body = body.replace('\n', "\n    ");
    format!(
        "@kernel\ndef k(a, out):\n    i = grid(1)\n    {body}\n\n\
         a = {a}\nout = {out}\nk[1, out.size](a, out)\nprint(out)\n"
    )
}

/// The findings, which like the output have to be the same at both levels and with spills.
fn findings(source: &str, flags: &str) -> Vec<String> {
    let folder = Folder::with(&[("k.tk", source)]);
    let unchecked = folder.json(&format!("run k.tk --no-checks {flags}"), 0);
    let [first, others @ ..] = ["-O0", "-O1", "--max-registers 12"].map(|level| {
        let report = folder.json(&format!("run k.tk {level} {flags}"), 0);
        assert_eq!(
            report["output"].as_str().unwrap(),
            unchecked["output"],
            "{source}"
        );
        let all = report["diagnostics"].as_array().unwrap().iter();
        all.map(|it| format!("{}: {}", it["code"], it["message"]).replace('"', ""))
            .collect::<Vec<_>>()
    });
    assert!(
        others.iter().all(|it| *it == first),
        "{source}\n{first:?}\n{others:?}"
    );
    first
}

/// Each case is a body, and the two arrays.
fn noted(cases: &[[&str; 3]], flags: &str) -> String {
    let show = |&[body, a, out]: &[&str; 3]| {
        let found = findings(&program(body, a, out), flags);
        assert_eq!(found.len(), 1, "{body}: {found:?}");
        format!("{body}\n=> {}\n\n", found[0])
    };
    cases.iter().map(show).collect()
}

fn assert_quiet(cases: &[[&str; 3]]) {
    for &[body, a, out] in cases {
        for flags in ["", "--types numba"] {
            assert_eq!(
                findings(&program(body, a, out), flags),
                [""; 0],
                "{body} {flags}"
            );
        }
    }
}

const PIXELS: &str = "array([10, 200, 255], dtype=uint8)";
const WHOLE: &str = "array([4, 7, 100000], dtype=int32)";
const LIKE: &str = "zeros_like(a)";

#[test]
fn stores_that_lose_something() {
    let cases = [
        ["out[i] = a[i] + 100", PIXELS, LIKE],
        ["out[i] = a[i]\nout[i] -= 11", PIXELS, LIKE],
        ["out[i] = int(a[i] * 1.5)", PIXELS, LIKE],
        ["out[i] = a[i] * 1.5", PIXELS, LIKE],
        ["out[i] = a[i] / 256", PIXELS, LIKE],
        ["x = 100\nout[i] = x * 3 + a.size", PIXELS, LIKE],
        [
            "x = uint8(a[i] + 100)\nout[i] = a[i] + 100 + 0 * x",
            PIXELS,
            LIKE,
        ],
        ["out[i] = a[i >> 1] - 11", PIXELS, LIKE],
        ["out[i] = a[i] - 11", PIXELS, "zeros(3, uint32)"],
        ["out[i] = int64(a[i]) * a[i]", WHOLE, LIKE],
        ["half = a[i] / 2\nout[i] = half", WHOLE, LIKE],
        ["out[i] = a[i]\nout[i] /= 2", WHOLE, LIKE],
    ];
    insta::assert_snapshot!(noted(&cases, ""));
    noted(&cases, "--types numba");
}

#[test]
fn stores_whose_loss_is_meant() {
    assert_quiet(&[
        ["out[i] = uint8(a[i] + 100)", PIXELS, LIKE],
        ["x = uint8(a[i] + 100)\nout[i] = x", PIXELS, LIKE],
        ["out[i] = min(a[i] + 100, 255)", PIXELS, LIKE],
        ["out[i] = ~a[i]", PIXELS, LIKE],
        ["out[i] = -1", PIXELS, LIKE],
        ["out[i] = a[i] * 0.299", PIXELS, LIKE],
        ["out[i] = a[i] / 20", PIXELS, LIKE],
        ["out[i] = a[i] >> 8", WHOLE, "zeros(3, uint8)"],
        ["out[i] = int64(a[i]) * 1103515245 + 12345", WHOLE, LIKE],
        [
            "out[i] = int64(a[i]) * a[i] * 31",
            WHOLE,
            "zeros(3, uint32)",
        ],
        [
            "h = int64(a[i])\nfor j in range(2):\n    out[i] = h\n    h = (h << 20) ^ j",
            WHOLE,
            LIKE,
        ],
        ["out[i] = a[i] // 2", WHOLE, LIKE],
        ["out[i] = int(a[i] / 2)", WHOLE, LIKE],
        ["out[i] = a[i] / 2 + 0.5", WHOLE, LIKE],
        ["out[i] = a[i] * 2 / 2", WHOLE, LIKE],
        [
            "out[i] = a[i] * 10",
            "array([0.25, 0.77])",
            "zeros(2, int32)",
        ],
        ["out[i] = a[i]", WHOLE, "zeros(3, bool)"],
    ]);
}

#[test]
fn losses_are_followed_through_device_functions() {
    let notes = |inner: &str, body: &str, a: &str| {
        let functions = format!(
            "def inner(a, i):\n    return {inner}\n\ndef outer(a, i):\n    return inner(a, i)\n\n"
        );
        findings(&(functions + &program(body, a, LIKE)), "")
    };
    assert_eq!(
        notes("a[i]", "out[i] = outer(a, i) - 11", PIXELS),
        ["lossy-store: thread 0 stores -1 in `out[i]`, which keeps it as 255"]
    );
    assert_eq!(
        notes("a[i] / 2", "out[i] = outer(a, i)", WHOLE),
        ["lossy-store: thread 1 stores 3.5 in `out[i]`, which keeps it as 3"]
    );
    assert_eq!(notes("a[i] << 3", "out[i] = outer(a, i)", PIXELS), [""; 0]);
    assert_eq!(notes("i / 2", "out[i] = outer(a, i)", WHOLE), [""; 0]);
}

const ONE: &str = "ones(2, float32)";
const LARGE: &str = "full(2, 16777000, float32)";

#[test]
fn totals_that_outgrow_their_addends() {
    let cases = [
        [
            "t = out[i]\nfor j in range(300):\n    t += a[i]\nout[i] = t",
            ONE,
            LARGE,
        ],
        [
            "t = out[i]\nfor j in range(300):\n    t = a[i] * a[j % 2] + t\nout[i] = t",
            ONE,
            LARGE,
        ],
        [
            "t = -out[i]\nfor j in range(300):\n    t -= a[i]\nout[i] = t",
            ONE,
            LARGE,
        ],
        [
            "t = out[i]\nfor j in range(600):\n    if j % 2 == 0:\n        t += a[i]\nout[i] = t",
            ONE,
            LARGE,
        ],
        ["for j in range(300):\n    out[i] += 1.0", ONE, LARGE],
        [
            "for j in range(300):\n    atomic.add(out, 0, a[i])",
            ONE,
            LARGE,
        ],
        [
            "t = a[i] * float32(1000)\nfor j in range(60000):\n    t += float32(0.00002)\nout[i] = t",
            ONE,
            LIKE,
        ],
    ];
    insta::assert_snapshot!(noted(&cases, ""));
    noted(&cases, "--types numba");
}

#[test]
fn totals_that_are_good_enough() {
    let kahan = indoc! {"
        t, lost = out[i], float32(0)
        for j in range(900):
            y = a[i] - lost
            s = t + y
            lost = (s - t) - y
            t = s
        out[i] = t"};
    assert_quiet(&[
        [kahan, ONE, LARGE],
        [
            "t = float64(out[i])\nfor j in range(900):\n    t += a[i]\n    out[i] = t",
            ONE,
            LARGE,
        ],
        ["for j in range(300):\n    out[i] += 2 * a[i]", ONE, LARGE],
        [
            "t = float32(0)\nfor j in range(1, 20000):\n    t += a[i] / float32(j * j)\nout[i] = t",
            ONE,
            LIKE,
        ],
        [
            "t = term = a[i]\nfor j in range(1, 200):\n    term *= float32(20 / j)\n    t += term\nout[i] = t",
            ONE,
            LIKE,
        ],
        [
            "for j in range(5000):\n    atomic.add(out, 0, a[i] / 10)",
            ONE,
            LIKE,
        ],
        [
            "mask = a[i] * float32(-1e9)\nfor j in range(99):\n    out[i] = mask + float32(j)",
            ONE,
            LIKE,
        ],
    ]);
}

const SIGNED: &str = "array([4, 0, -1, 100], dtype=float32)";

#[test]
fn nans_that_reach_an_output() {
    let cases = [
        ["out[i] = sqrt(a[i]) + 1", SIGNED, LIKE],
        ["a[i] = log(a[i])\nout[i] = 1", SIGNED, LIKE],
        ["out[i] = a[i] / a[i]", SIGNED, LIKE],
        [
            "zero = float32(0)\nout[i] = a[i] + zero / zero",
            SIGNED,
            LIKE,
        ],
        ["out[i] = a[i] + abs(a[i]) * log(abs(a[i]))", SIGNED, LIKE],
        [
            "x = a[i]\nfor j in range(9):\n    x = x * x - x\nout[i] = x",
            SIGNED,
            LIKE,
        ],
        ["out[i] = a[i] * float32(inf)", SIGNED, LIKE],
        ["out[i] = asin(a[i])", SIGNED, "zeros(4, float64)"],
        ["atomic.add(out, 0, sqrt(a[i]))", SIGNED, LIKE],
        [
            "s = shared.array(4, float32)\ns[i] = sqrt(a[i])\nsyncthreads()\nout[i] = s[3 - i]",
            SIGNED,
            LIKE,
        ],
        ["out[i] = shfl_xor_sync(15, sqrt(a[i]), 1)", SIGNED, LIKE],
        ["out[i] = sqrt(a[i])", "array([nan, -4.0])", LIKE],
        ["a[i] -= 2\nout[i] = sqrt(a[i])", SIGNED, LIKE],
        [
            "if i < 4:\n    out[1 + int32(atomic.add(out, 0, 1))] = sqrt(a[i])",
            SIGNED,
            "zeros(9, float32)",
        ],
    ];
    insta::assert_snapshot!(noted(&cases, ""));
}

#[test]
fn nans_that_are_given_or_dealt_with() {
    assert_quiet(&[
        ["out[i] = sqrt(a[i]) * 2", "array([nan, 4.0])", LIKE],
        ["out[i] = sqrt(a[i]) if a[i] >= 0 else nan", SIGNED, LIKE],
        [
            "x = a[i]\nroot = sqrt(x)\nout[i] = nan if x < 0 else root",
            SIGNED,
            LIKE,
        ],
        [
            "x = sqrt(a[i])\nout[i] = 0 if isnan(x) else x",
            SIGNED,
            LIKE,
        ],
        [
            "out[i] = sqrt(a[i])\nif isnan(out[i]):\n    out[i] = 0",
            SIGNED,
            LIKE,
        ],
        ["out[i] = exp(a[i]) / a[i]", SIGNED, LIKE],
        [
            "out[i] += 1\nprint(i)\natomic.add(out, i, a[i])",
            "array([nan, inf])",
            LIKE,
        ],
    ]);
}

#[test]
fn an_infinity_is_traced_through_calls_and_earlier_launches() {
    let source = indoc! {"
        def power(x):
            return exp(x)

        @kernel
        def raise_all(x, e, total):
            i = grid(1)
            e[i] = power(x[i])
            atomic.add(total, 0, e[i])

        @kernel
        def divide(e, total):
            e[grid(1)] /= total[0]

        e, total = zeros(2, float32), zeros(1, float32)
        raise_all[2, 1](array([1, 90], dtype=float32), e, total)
        divide[2, 1](e, total)
        print(e)
    "};
    assert_eq!(findings(source, "").len(), 1);
    let folder = Folder::with(&[("k.tk", source)]);
    insta::assert_snapshot!(folder.transcript(0, &["run k.tk"]));
    folder.json("run k.tk --deny not-a-number", 1);
}
