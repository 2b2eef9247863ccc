//! `tgc check`.

use serde_json::json;

use crate::folder::{DOUBLE, Folder, codes};

fn folder() -> Folder {
    Folder::with(&[
        ("good.tk", DOUBLE),
        ("typos.tk", "count = 1\nprint(cuont)\nprint('é', lenght)\n"),
        ("late.tk", "a = arange(3)\nprint(a)\nassert a.sum() == 4\n"),
    ])
}

#[test]
fn a_good_program_is_silent() {
    assert_eq!(folder().output("check good.tk"), "");
    assert_eq!(folder().json("check good.tk", 0)["output"], "");
}

#[test]
fn every_file_is_checked_and_the_worst_status_wins() {
    insta::assert_snapshot!(folder().transcript(1, &["check typos.tk good.tk late.tk"]));
    let report = folder().json("check absent.tk typos.tk late.tk", 2);
    assert_eq!(
        codes(&report),
        ["usage", "unknown-name", "unknown-name", "assertion-failed"]
    );
    let place =
        ["file", "line", "column", "end_column"].map(|field| &report["diagnostics"][2][field]);
    assert_eq!(json!(place), json!(["typos.tk", 3, 12, 18]));
}

#[test]
fn static_runs_nothing() {
    assert_eq!(
        folder().json("check --static late.tk good.tk", 0)["launches"],
        json!([])
    );
    assert_eq!(codes(&folder().json("check --static typos.tk", 1)).len(), 2);
}

#[test]
fn launch_flags_work_as_in_run() {
    let report = folder().json("check good.tk --threads 3 --arg a=[1,2]", 1);
    assert_eq!(codes(&report), ["out-of-bounds"]);
}

#[test]
fn a_flood_of_errors_is_cut_short_except_in_json() {
    let source: String = (0..60)
        .map(|index| format!("print(missing{index})\n"))
        .collect();
    let folder = Folder::with(&[("k.tk", &source)]);
    let text = folder.transcript(1, &["check k.tk"]);
    assert_eq!(text.matches("error[unknown-name]").count(), 50);
    assert!(text.contains("10 more diagnostics"));
    assert_eq!(codes(&folder.json("check k.tk", 1)).len(), 60);
}
