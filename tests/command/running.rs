//! `tgc run` on programs with host code.

use std::io;

use serde_json::json;

use crate::folder::{DOUBLE, Folder, codes};

/// The array's size comes from data, so only a run finds the fault.
const OVERRUN: &str = "\
@kernel
def fill(a):
    a[grid(1)] = 1

print('é before')
fill[2, 4](zeros(arange(4).sum(), int32))
print('after')
";

#[test]
fn a_fault_stops_the_run_after_its_output() {
    insta::assert_snapshot!(Folder::with(&[("k.tk", OVERRUN)]).transcript(1, &["run k.tk"]));
}

#[test]
fn json_places_a_fault_in_the_source_whatever_the_file() {
    let folder = Folder::with(&[("k.tk", OVERRUN)]);
    folder.output("k.tk");
    folder.output("asm k.tgpu");
    let report = folder.json("run k.tk", 1);
    assert_eq!(report["output"], "é before\n");
    insta::assert_snapshot!(serde_json::to_string_pretty(&report["diagnostics"]).unwrap());
    for file in ["k.tgpu", "k.tgb"] {
        assert_eq!(folder.json(&format!("run {file}"), 1), report, "{file}");
    }
}

#[test]
fn json_lists_the_launches() {
    let mut report = Folder::with(&[("k.tk", DOUBLE)]).json("run k.tk --jobs 2", 0);
    let instructions = report["launches"][0]["instructions"]
        .take()
        .as_u64()
        .unwrap();
    assert!(
        instructions > 0 && instructions.is_multiple_of(4),
        "four threads run the same {instructions}"
    );
    let launch = json!({"kernel": "double", "blocks": [2, 1, 1], "threads": [2, 1, 1], "instructions": null});
    assert_eq!(
        report,
        json!({"ok": true, "output": "[0 2 4 6]\n", "diagnostics": [], "launches": [launch]})
    );
}

#[test]
fn limits_follow_their_flags() {
    let source = "a = zeros(1000)\nfor i in range(1000):\n    a[i] = i\nprint(a.sum())\n";
    let folder = Folder::with(&[("k.tk", source)]);
    assert_eq!(
        folder.output("run k.tk --max-steps 1e6 --max-memory 64K"),
        "499500.0\n"
    );
    assert_eq!(
        codes(&folder.json("run k.tk --max-steps 500", 1)),
        ["timeout"]
    );
    assert_eq!(
        codes(&folder.json("run k.tk --max-memory 4K", 1)),
        ["limit"]
    );
}

#[test]
fn imports_are_read_beside_the_file() {
    let folder = Folder::with(&[
        (
            "src/k.py",
            "from one import A\nfrom two import B\nprint(A + B)\n",
        ),
        ("src/one.tk", "A = 1\nprint('host code')\n"),
        ("src/two.py", "B = 20\n"),
        ("lost.tk", "from one import A\n"),
    ]);
    assert_eq!(folder.output("run src/k.py"), "21\n");
    insta::assert_snapshot!(folder.transcript(1, &["run lost.tk"]));
}

#[test]
fn a_kernel_that_nothing_launches_gets_a_hint() {
    let folder = Folder::with(&[
        ("k.tk", "@kernel\ndef k(a):\n    a[0] = 1\n"),
        ("empty.tk", ""),
    ]);
    insta::assert_snapshot!(folder.transcript(0, &["run k.tk", "run empty.tk"]));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with(&[
        ("endless.tk", "while True:\n    print(1)\n"),
        ("k.tk", DOUBLE),
    ]);
    for line in [
        "run endless.tk --max-steps 1e18",
        "run k.tk --json",
        "k.tk -o -",
        "--help",
    ] {
        let (_, writer) = io::pipe().unwrap();
        let done = folder.command(line).stdout(writer).output().unwrap();
        assert!(
            done.status.success() && done.stderr.is_empty(),
            "{line}: {done:?}"
        );
    }
}
