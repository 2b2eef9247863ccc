//! Small local arrays live in registers at `-O1`. That changes no result and no finding.

use crate::folder::{Folder, all_codes};

fn program(body: &str) -> Folder {
    let body = body.replace('\n', "\n    ");
    let source = format!(
        "def first(v):\n    return v[0] + v[v[0] % 2]\n\n\
         @kernel\ndef k(a, out):\n    t = threadIdx.x\n    own = local.array(4, int32)\n    {body}\n\n\
         out = zeros(8, int32)\nk[1, 8](arange(8, dtype=int32), out)\nprint(out)\n"
    );
    Folder::with(&[("k.tk", &source)])
}

const FILL: &str = "for i in range(4):\n    own[i] = a[t] + i\n";

/// Checks that optimising changes nothing, and says whether the kernel still has a local array.
#[track_caller]
fn stays_in_memory(body: &str, status: i32, codes: &[&str]) -> bool {
    let folder = program(body);
    let [plain, optimised] =
        [0, 1].map(|level| folder.json(&format!("run k.tk -O{level}"), status));
    assert_eq!(plain["output"], optimised["output"], "{body}");
    assert_eq!(plain["diagnostics"], optimised["diagnostics"], "{body}");
    assert_eq!(all_codes(&optimised), codes, "{body}");
    let assembly = folder.command("build k.tk --emit asm").output().unwrap();
    assert!(assembly.status.success());
    String::from_utf8_lossy(&assembly.stdout).contains("STORE local")
}

#[test]
fn elements_become_values_across_branches_and_loops() {
    for rest in [
        "out[t] = own[0] + own[3]",
        "if t % 2:\n    own[1] = 7\nelse:\n    own[2] //= t + 1\nout[t] = own[1] + own[2]",
        "for n in range(t):\n    for i in range(3, 0, -1):\n        own[i] += own[i - 1]\nout[t] = own[3]",
        "for i in range(4):\n    for j in range(i):\n        own[i] += own[j]\nout[t] = own[3]",
        "for i in range(3):\n    for j in range(3 - i):\n        own[j + 1] += own[j]\nout[t] = own[3]",
        "n = 0\nfor y in range(2):\n    for x in range(2):\n        own[n] += a[x + y]\n        n += 1\nout[t] = own[3]",
        "b = local.array((8, 8), int32)\nfor i in range(8):\n    for j in range(8):\n        b[i, j] = own[j % 4]\n\
         for n in range(t):\n    for i in range(8):\n        for j in range(8):\n            b[i, j] += a[i] * a[j]\n\
         for i in range(8):\n    for j in range(8):\n        out[t] += b[i, j]",
        "s = 2\nwhile s > 0:\n    own[0] += own[s]\n    s //= 2\nout[t] = own[0] + s",
        "for i in range(4):\n    if a[i] == t:\n        continue\n    out[t] += own[i]",
        "b = local.array((2, 2), uint8)\nfor i in range(4):\n    b[i // 2, i % 2] = uint8(own[i] * 90)\nout[t] = b[1, 0]",
        "for i in range(2):\n    b = local.array(1, int32)\n    b[0] = own[i]\n    out[t] += b[0]",
    ] {
        assert!(!stays_in_memory(&format!("{FILL}{rest}"), 0, &[]), "{rest}");
    }
}

#[test]
fn bad_reads_are_still_reported() {
    let unwritten = "if t > 2:\n    own[1] = t\nout[t] = own[1]";
    assert!(stays_in_memory(unwritten, 1, &["uninitialized-read"]));
    let afresh = "for n in range(t):\n    b = local.array(1, int32)\n    if n == 0:\n        b[0] = 1\n    own[0] = b[0]";
    assert!(stays_in_memory(afresh, 1, &["uninitialized-read"]));
    let outside = format!("{FILL}for i in range(5):\n    if a[t] > 3:\n        out[t] += own[i]");
    assert!(stays_in_memory(&outside, 1, &["out-of-bounds"]));
}

#[test]
fn barriers_and_races_in_unrolled_loops_are_worded_alike() {
    let tile = format!("{FILL}s = shared.array(8, int32)\nfor i in range(4):\n    s[t] = own[i]\n");
    let racing = format!("{tile}    syncthreads()\n    out[t] += s[a[7 - t]]");
    assert!(!stays_in_memory(&racing, 1, &["data-race"]));
    let skipping =
        format!("{tile}    if (a[t] + i) % 2:\n        syncthreads()\n    out[t] += s[t]");
    assert!(stays_in_memory(&skipping, 1, &["divergent-barrier"]));
}

#[test]
fn the_profile_says_why_an_array_stays_in_memory() {
    let reasons = [
        (
            "out[t] = own[a[t] % 4]",
            "line 10 has an index that is not a constant",
        ),
        ("out[t] = first(own)", "line 10 passes it to a function"),
        ("out[t] = own[1:][0]", "line 10 takes a view of it"),
        (
            "b = local.array(65, int32)\nb[0] = own[0]\nout[t] = b[0]",
            "line 10 gives it more than 64",
        ),
        (
            "b = local.array(1, int32)\nif a[t] < 9:\n    b[0] = own[0]\nout[t] = b[0]",
            "line 13 may read an element before",
        ),
    ];
    for (rest, reason) in reasons {
        let report = program(&format!("{FILL}{rest}")).output("profile k.tk");
        let advice = format!("` stays in local memory, not in registers: {reason}");
        assert!(report.contains(&advice), "{report}");
        assert_eq!(report.matches("stays in local memory").count(), 1);
    }
}

#[test]
fn each_pass_can_be_run_alone() {
    let ir = "tir 1
array own: local int32[2]
function f(%x: int32) -> int32 {
entry:
    %own: local int32[:] = declare own
    %zero: int32 = constant 0
    %one: int32 = constant 1
    jump loop(%zero)
loop(%i: int32):
    %more: bool = sle %i, %one
    branch %more, body, end
body:
    %sum: int32 = addw %x, %i
    store %own, %i, %sum
    %next: int32 = addw %i, %one
    jump loop(%next)
end:
    %last: int32 = load %own, %one
    return %last
}
";
    insta::assert_snapshot!(Folder::with(&[("f.tir", ir)]).transcript(
        0,
        &[
            "opt f.tir --passes unroll,dead-code",
            "opt f.tir --passes unroll,scalars,copies,dead-code"
        ]
    ));
}

#[test]
fn an_array_that_ir_returns_stays_in_memory() {
    let ir = "\
tir 1
array own: local int32[2]
function f(%x: int32) -> local int32[:] {
entry:
    %own: local int32[:] = declare own
    %first: int32 = constant 0
    store %own, %first, %x
    return %own
}
";
    let optimised = Folder::with(&[("f.tir", ir)]).output("build f.tir --emit ir");
    assert!(optimised.contains("declare own"), "{optimised}");
}
