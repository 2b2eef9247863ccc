//! `tgc new` and `tgc completions`.

use std::io;

use assert_cmd::assert::OutputAssertExt;

use crate::folder::Folder;

#[test]
fn a_new_folder_runs() {
    let folder = Folder::with(&[]);
    insta::assert_snapshot!(folder.transcript(0, &["new week/one", "run week/one/add.tk"]), @r"
    $ tgc new week/one
    Wrote add.tk and test_add.tk in `week/one`. From that folder, try:

      tgc run add.tk    Run the kernel
      tgc test          Run its test

    $ tgc run week/one/add.tk
    [ 0 11 22 33 44 55 66 77 88 99]
    ");
}

#[test]
fn new_replaces_nothing() {
    let folder = Folder::with(&[("test_add.tk", "mine")]);
    assert!(
        folder
            .transcript(2, &["new ."])
            .contains("test_add.tk` already exists")
    );
    assert!(
        folder
            .transcript(2, &["new test_add.tk"])
            .contains("is not a folder")
    );
    assert!(
        folder
            .transcript(2, &["new test_add.tk/inner"])
            .contains("cannot create")
    );
    assert_eq!(folder.names(), ["test_add.tk"]);
    assert_eq!(folder.read("test_add.tk"), "mine");
}

#[test]
fn new_can_share_a_folder() {
    let folder = Folder::with(&[("notes.txt", "mine")]);
    folder.output("new .");
    assert_eq!(folder.names(), ["add.tk", "notes.txt", "test_add.tk"]);
}

#[test]
#[cfg(unix)]
fn new_does_not_write_through_a_link() {
    let folder = Folder::with(&[]);
    std::os::unix::fs::symlink("elsewhere", folder.path("add.tk")).unwrap();
    folder.transcript(2, &["new ."]);
    assert_eq!(folder.names(), ["add.tk"]);
}

#[test]
fn each_shell_gets_the_commands_and_flags() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = folder.output(&format!("completions {shell}"));
        assert!(
            script.contains("disasm") && script.contains("max-steps"),
            "{shell}"
        );
    }
    assert!(
        folder
            .transcript(2, &["completions csh"])
            .contains("possible values: bash")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_a_flag() {
    let script = Folder::with(&[]).output("completions bash");
    let typing =
        "COMP_WORDS=(tgc run --max-st); COMP_CWORD=2; _tgc tgc --max-st run; echo $COMPREPLY";
    assert_cmd::Command::new("bash")
        .write_stdin(script + typing)
        .assert()
        .stdout("--max-steps\n");
}

#[test]
fn completions_end_quietly_at_a_closed_pipe() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    Folder::with(&[])
        .command("completions bash")
        .stdout(writer)
        .assert()
        .success()
        .stderr("");
}
