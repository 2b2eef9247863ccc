//! `tgc build --target classic`. Its output runs on our simulator, where an overflow, at which
//! TinyGPU would stop, is a finding.

use std::fs;

use indoc::indoc;
use serde_json::{Value, json};

use crate::folder::{Folder, all_codes, repository_files};

const MNEMONICS: &str =
    "SET ADD MUL LD ST SHLD SHST CSWAP JMP BEQ BNE CMP BRGT BRLT BRZ SYNC SYNCB NOP";
const EDGES: [i32; 13] = [
    i32::MIN,
    i32::MIN + 1,
    -(1 << 30) - 1,
    -(1 << 30),
    -2,
    -1,
    0,
    1,
    2,
    (1 << 30) - 1,
    1 << 30,
    i32::MAX - 1,
    i32::MAX,
];

/// Builds `k.tk`, checks that TinyGPU could load the result, and gives its arrays after a clean run.
#[track_caller]
fn arrays(folder: &Folder, flags: &str) -> Value {
    folder.output(&format!("k.tk --target classic {flags}"));
    let text = folder.read("k.tgpu");
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(';'))
    {
        let first = line.split(' ').next().unwrap();
        let is_label = first == line && line.ends_with(':') && !line.starts_with(['r', 'R']);
        assert!(
            is_label || MNEMONICS.split(' ').any(|known| known == first),
            "{line}"
        );
    }
    let report = folder.json("run k.tgpu", 0);
    assert_eq!(all_codes(&report), [""; 0]);
    report["arrays"].clone()
}

#[test]
fn the_cases_give_their_arrays_with_few_registers_too() {
    for path in repository_files("tests/cases/classic", "tk") {
        let folder = Folder::with(&[("k.tk", &fs::read_to_string(&path).unwrap())]);
        let expected: Value =
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        for flags in ["", "--max-registers 12"] {
            assert_eq!(arrays(&folder, flags), expected, "{}", path.display());
        }
        assert!(!folder.read("k.tgpu").contains("R12"));
    }
}

/// Compares `expression` with `model` on pairs of edges and of random numbers of every size. The
/// model gives `None` where the expression has no value.
#[track_caller]
fn agrees(expression: &str, model: impl Fn(i64, i64) -> Option<i64>) {
    let mut random = fastrand::Rng::with_seed(9);
    let mut number = || random.i32(..) >> random.u32(..32);
    let counts = EDGES.into_iter().chain(3..34);
    let mut pairs: Vec<_> = counts.flat_map(|b| EDGES.map(|a| (a, b))).collect();
    pairs.extend((0..1500).map(|_| (number(), number())));
    pairs.extend((0..500).map(|count| (number(), count % 33)));
    let answer = |(a, b): (i32, i32)| Some((a, b, i32::try_from(model(a.into(), b.into())?).ok()?));
    let (a, b, expected): (Vec<_>, Vec<_>, Vec<_>) = pairs.into_iter().filter_map(answer).collect();
    let source = format!(
        "@kernel\ndef k(x: int32[:], y: int32[:]):\n    for i in range(threadIdx.x, len(x), 256):\n        \
         a, b = x[i], y[i]\n        x[i] = {expression}\n"
    );
    let folder = Folder::with(&[
        ("k.tk", &source),
        ("a.json", &json!(a).to_string()),
        ("b.json", &json!(b).to_string()),
    ]);
    let found = arrays(&folder, "--threads 256 --arg x=@a.json --arg y=@b.json");
    for (index, expected) in expected.into_iter().enumerate() {
        assert_eq!(
            found["x"][index], expected,
            "{expression} of {} and {}",
            a[index], b[index]
        );
    }
}

fn floor_divide(a: i64, b: i64) -> Option<i64> {
    (a * b.signum()).checked_div_euclid(b.abs())
}

#[test]
fn division_rounds_down_over_all_of_int32() {
    agrees("a // b", floor_divide);
    agrees("a % b", |a, b| Some(a - b * floor_divide(a, b)?));
}

#[test]
fn shifts_and_bits_hold_over_all_of_int32() {
    agrees("a >> b", |a, b| (b >= 0).then(|| a >> b.min(31)));
    agrees("a << b", |a, b| {
        (b >= 0).then(|| ((a << b.min(32)) as i32).into())
    });
    agrees("a & b", |a, b| Some(a & b));
    agrees("a | b", |a, b| Some(a | b));
    agrees("a ^ b", |a, b| Some(a ^ b));
    agrees("~min(a, b)", |a, b| Some(!a.min(b)));
}

#[test]
fn the_other_routines_hold_over_all_of_int32() {
    agrees("a - b", |a, b| Some(a - b));
    agrees("a ** b", |a, b| a.checked_pow(u32::try_from(b).ok()?));
    agrees("abs(max(a, b))", |a, b| Some(a.max(b).abs()));
    agrees("int8(a) + uint16(b)", |a, b| {
        Some(i64::from(a as i8) + i64::from(b as u16))
    });
    agrees("len(x[:7][a:b])", |a, b| {
        let [start, stop] = [a, b].map(|end| if end < 0 { end + 7 } else { end }.clamp(0, 7));
        Some((stop - start).max(0))
    });
}

#[test]
fn the_first_launch_is_taken_with_its_views_sharing_memory() {
    let source = indoc! {"
        @kernel
        def k(whole, tail, small, n):
            t = threadIdx.x
            if t == 3:
                return
            tail[t] += n
            small[t] = whole[t + 2] * 20

        a = arange(5, dtype=int32)
        a[4] = 9
        for n in range(10, 20):
            k[1, 4](a, a[2:], zeros(3, int8), n)
    "};
    let expected =
        json!({"whole": [0, 1, 12, 13, 19], "tail": [12, 13, 19], "small": [-16, 4, 124]});
    assert_eq!(arrays(&Folder::with(&[("k.tk", source)]), ""), expected);
}

#[test]
fn an_unsigned_result_below_zero_is_right_or_refused() {
    let folder = |dtype: &str, value: &str| {
        let source = format!(
            "@kernel\ndef k(a, n):\n    a[0] = {value}\nk[1, 1](array([9, 1, 2], {dtype}), 2)\n"
        );
        Folder::with(&[("k.tk", &source)])
    };
    let mut transcript = String::new();
    for (dtype, value) in [
        ("uint32", "a[1] - a[2]"),
        ("uint32", "uint32(a[1] - a[2]) > 5"),
        ("uint64", "a[1] - a[2]"),
        ("uint64", "(a[1] - a[2]) % 7"),
        ("int64", "a[1] << 40 >> 39"),
    ] {
        transcript += &folder(dtype, value).transcript(1, &["k.tk --target classic"]);
    }
    insta::assert_snapshot!(transcript);
    for dtype in ["uint32", "uint64"] {
        let found = arrays(
            &folder(dtype, "a[1] - a[2] + a[0] * n"),
            "--allow narrowed-type",
        );
        assert_eq!(found["a"], json!([17, 1, 2]));
    }
}

#[test]
fn strides_and_records_work_but_half_and_complex_floats_do_not() {
    let source = indoc! {r#"
        import numpy as np

        @kernel
        def k(p, m):
            p[1].x = m[2, 1]
            m[1:, 0] = m[:-1, 0]

        k[1, 1](zeros(2, np.dtype([("x", int32)])), arange(12, dtype=int32).reshape(3, 4)[:, 1::2])
    "#};
    let expected = json!({"p.x": [0, 11], "m": [0, 1, 2, 3, 4, 1, 6, 7, 8, 5, 10, 11]});
    let folder = Folder::with(&[("k.tk", source)]);
    assert_eq!(arrays(&folder, "--allow not-portable"), expected);
    for dtype in ["float16", "complex64"] {
        let source = format!("@kernel\ndef k(a):\n    a[0] = a[1]\nk[1, 1](zeros(2, {dtype}))\n");
        let shown = Folder::with(&[("k.tk", &source)]).transcript(1, &["k.tk --target classic"]);
        assert!(
            shown.contains("the classic target has no floats"),
            "{shown}"
        );
    }
}

#[test]
fn barriers_vote_on_three_axes() {
    let source = indoc! {"
        @kernel
        def k(out: int32[:, :]):
            t = threadIdx.x + 2 * threadIdx.y + 6 * threadIdx.z
            votes = syncthreads_count(t > 4) * 100 + syncthreads_and(t > 0) * 10 + syncthreads_or(t == 11)
            if t == 11:
                out[blockIdx.z, blockIdx.y] = votes + blockIdx.z * 1000
    "};
    let found = arrays(
        &Folder::with(&[("k.tk", source)]),
        "--blocks 1,2,2 --threads 2,3,2 --arg out=zeros((2,2))",
    );
    assert_eq!(found["out"], json!([701, 701, 1701, 1701]));
}

#[test]
fn the_header_gives_the_cycles_that_tinygpu_needs() {
    let advice = |body: &str| {
        let source = format!(
            "@kernel\ndef k(a):\n    i = threadIdx.x\n{body}\nk[1, 2](array([1000, 2000], int32))\n"
        );
        let text = Folder::with(&[("k.tk", &source)]).output("k.tk --target classic -o -");
        text.lines().nth(1).unwrap().to_owned()
    };
    // Each thread is the slow one on its own side of the barrier, so the other's wait counts.
    let in_turns =
        "    if i == 0:\n        a[0] //= 7\n    syncthreads()\n    if i == 1:\n        a[1] //= 7";
    let divisions = "    s = 0\n    for j in range(1, 21):\n        s += a[i] // j\n    a[i] = s";
    for (body, cycles) in [(in_turns, 710), (divisions, 7414)] {
        assert_eq!(
            advice(body),
            format!("; Run it with max_cycles={cycles} or more.")
        );
    }
    assert!(advice("    while a[i] > 0: pass").contains("unknown"));
}

#[test]
fn listings_notes_and_refusals() {
    let unfit = indoc! {"
        def down(n):
            return 0 if n == 0 else down(n - 1)

        @kernel
        def k(a):
            a[0] = int32(a[1] * 0.5)
            atomic.add(a, 2, down(3))
            print(a[0])

        k[1, 1](zeros(3, int32))
    "};
    let wide = "@kernel\ndef k(a: int64[:]):\n    if a[grid(1)] <= 2:\n        a[grid(1)] -= 1\n";
    let folder = Folder::with(&[("unfit.tk", unfit), ("wide.tk", wide)]);
    let transcript = [
        folder.transcript(
            0,
            &["wide.tk --target classic --threads 3 --arg a=[1,2,3] -o -"],
        ),
        folder.transcript(
            1,
            &[
                "unfit.tk --target classic",
                "wide.tk --target classic --arg a=[5000000000]",
            ],
        ),
        folder.transcript(
            2,
            &[
                "wide.tk --target classic",
                "wide.tk --target classic -o k.tgb",
                "wide.tk --threads 3",
            ],
        ),
    ];
    insta::assert_snapshot!(transcript.concat());
    assert_eq!(folder.names(), ["unfit.tk", "wide.tk"]);
}
