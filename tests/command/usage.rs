//! Help, and command lines and files that cannot be used.

use serde_json::json;

use crate::folder::{DOUBLE, Folder, codes};

#[test]
fn help_and_version() {
    let folder = Folder::with(&[]);
    insta::assert_snapshot!(folder.transcript(0, &["--help", "run -h", "build --help"]));
    assert_eq!(
        folder.output("--version"),
        format!("tgc {}\n", env!("CARGO_PKG_VERSION"))
    );
    assert!(folder.transcript(2, &[""]).contains("Usage: tgc <COMMAND>"));
}

#[test]
fn mistyped_command_lines() {
    insta::assert_snapshot!(Folder::with(&[("k.tk", DOUBLE)]).transcript(
        2,
        &[
            "rnu k.tk",
            "run",
            "run k.tk --thread 4",
            "k.tk --threads 4",
            "k.tk --jobs 2",
            "k.tk -O2",
            "k.tk --emit bytes",
            "k.tk --max-registers 11",
            "run k.tk --blocks 1,2,3,4",
            "run k.tk --arg a",
            "run k.tk --kernel a --kernel b",
            "run k.tk --max-memory lots",
            "run k.tk --max-steps 0",
            "run k.tk --jobs 0",
            "run k.tk --data 1,2",
            "run k.tk --reg X0=1",
        ]
    ));
}

#[test]
fn files_that_hold_no_program() {
    let folder = Folder::with(&[
        ("double.tk", DOUBLE),
        ("notes.md", ""),
        ("folder.tk/a", ""),
        ("text.tgb", "NOP\n"),
    ]);
    folder.write("latin.tk", b"x = 1\nprint('caf\xE9')\n");
    insta::assert_snapshot!(folder.transcript(
        2,
        &[
            "run doubel.tk",
            "run double",
            "run notes.md",
            "run folder.tk",
            "run latin.tk",
            "run text.tgb",
        ]
    ));
}

#[test]
fn json_comes_also_for_what_cannot_be_used() {
    let folder = Folder::with(&[]);
    let diagnostic = json!({
        "code": "usage", "severity": "error", "found_by": "analysis",
        "message": "cannot read absent.tk: there is no such file or folder",
        "file": null, "line": null, "column": null, "end_line": null, "end_column": null,
        "caption": "", "labels": [], "notes": [], "help": null,
    });
    assert_eq!(
        folder.json("run absent.tk", 2),
        json!({"ok": false, "output": "", "diagnostics": [diagnostic], "launches": []})
    );
    let mistyped = &folder.json("run k.tk --thread 4", 2)["diagnostics"][0];
    assert_eq!(mistyped["message"], "unexpected argument '--thread' found");
    assert_eq!(mistyped["help"], "a similar argument exists: '--threads'");
}

#[test]
fn a_source_may_have_four_mebibytes() {
    let folder = Folder::with(&[
        ("full.tk", &"#".repeat(4 << 20)),
        ("over.tk", &"#".repeat((4 << 20) + 1)),
    ]);
    assert_eq!(folder.output("run full.tk"), "");
    assert_eq!(codes(&folder.json("run over.tk", 1)), ["limit"]);
}
