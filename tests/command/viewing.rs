//! `tgc view`: which file it writes, what it prints, and when it refuses.

use std::fs;

use assert_cmd::assert::OutputAssertExt;

use crate::folder::{DOUBLE, Folder, codes, repository_text};

#[test]
fn the_extension_chooses_what_is_written() {
    let folder = Folder::with(&[("double.tk", DOUBLE)]);
    assert_eq!(folder.output("view double.tk"), "double.html\n");
    assert!(folder.read("double.html").contains("</html>"));
    for (name, signature) in [("a.gif", &b"GIF89a"[..]), ("a.PNG", b"\x89PNG")] {
        let line = format!("view double.tk -o {name} --block 1 --style heatmap --frames 3");
        assert_eq!(folder.output(&line), "");
        assert!(fs::read(folder.path(name)).unwrap().starts_with(signature));
    }
}

#[test]
fn it_takes_launch_flags_and_compiled_files() {
    let folder = Folder::with(&[("double.tk", DOUBLE)]);
    folder.output("double.tk");
    assert_eq!(
        folder.output("view double.tgpu --step instruction"),
        "double.html\n"
    );
    let report = folder.json("view double.tk --threads 2 --arg a=[3,4] -o b.html", 0);
    assert_eq!(report["arrays"]["a"], serde_json::json!([6, 8]));
    assert!(folder.path("b.html").exists());
}

#[test]
fn a_program_with_errors_is_drawn_and_exits_with_1() {
    let folder = Folder::with(&[(
        "race.tk",
        &repository_text("examples/bugs/missing_barrier.tk"),
    )]);
    folder
        .command("view race.tk")
        .assert()
        .code(1)
        .stdout("race.html\n");
    assert!(folder.path("race.html").exists());
    assert!(codes(&folder.json("view race.tk --allow data-race", 0)).is_empty());
}

#[test]
fn a_refusal_writes_nothing() {
    let idle = "@kernel\ndef idle(a):\n    a[0] = 1\n";
    let folder = Folder::with(&[
        ("double.tk", DOUBLE),
        ("idle.tk", idle),
        ("bad.tk", "x = (\n"),
    ]);
    let lines = [
        "view double.tk -o a.svg",
        "view double.tk -o missing/a.html",
        "view double.tk --launch 1",
        "view double.tk --block 2",
        "view double.tk --frames 1",
        "view double.tk --no-checks",
        "view idle.tk",
    ];
    insta::assert_snapshot!(folder.transcript(2, &lines));
    folder.command("view bad.tk").assert().code(1).stdout("");
    assert_eq!(folder.names(), ["bad.tk", "double.tk", "idle.tk"]);
}
