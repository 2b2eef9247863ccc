//! `tgc project`: its folders, its reports, and programs that misbehave. `python/tests/test_projects.py`
//! proves each grader on real solutions.

use std::collections::BTreeSet;

use serde_json::Value;
use tgc_driver::project::Project;

use crate::folder::{Folder, files_in, repository_path};

const COPY: &str = "\
@kernel
def run(a: int32[:], out: int32[:], n: int32):
    out[threadIdx.x] = a[0] + n * n + n * n
";

/// The status and the text of grading `command` on the folder's own `.tk` files.
fn grade(folder: &Folder, flags: &str, command: &str) -> (i32, String) {
    let mut tgc = folder.command(&format!("project grade {flags} --corpus ."));
    let done = tgc.args(["--command", command]).output().unwrap();
    let text = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
    (done.status.code().unwrap(), text)
}

fn verdicts(folder: &Folder, flags: &str, command: &str) -> Vec<String> {
    let (status, text) = grade(folder, &format!("{flags} --json"), command);
    let marks: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(marks["ok"], status == 0);
    let cases = marks["cases"].as_array().unwrap().iter();
    cases
        .map(|it| it["verdict"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn every_file_of_the_corpus_is_in_a_project() {
    let sources = Project::ALL.iter().flat_map(Project::corpus);
    let embedded = BTreeSet::from_iter(sources.map(|it| it.text().to_owned()));
    for folder in files_in(&repository_path("projects/corpus")) {
        for path in files_in(&folder) {
            let text = std::fs::read_to_string(&path).unwrap();
            assert!(embedded.contains(&text), "{}", path.display());
        }
    }
}

#[test]
fn a_new_project_replaces_nothing() {
    let folder = Folder::with(&[("mine/corpus/copy.in", "mine"), ("flat/corpus", "mine")]);
    let refused = [
        "project new lexer mine",
        "project new lexer flat",
        "project new lexxer new",
    ];
    let text = folder.transcript(0, &["project list", "project new lexer new"])
        + &folder.transcript(2, &refused);
    insta::assert_snapshot!(text);
    assert_eq!(folder.read("mine/corpus/copy.in"), "mine");
    assert!(!folder.path("mine/README.md").exists() && !folder.path("flat/README.md").exists());
    assert_eq!(folder.read("new/corpus/assignment.in"), "x = 1\n");
}

#[test]
fn a_failure_shows_the_smallest_input_and_the_first_difference() {
    let answer = r#"{"format": "tgc-tokens", "version": 1, "tokens": [
        {"kind": "name", "text": "x", "line": 1, "column": 0}]}"#;
    let folder = Folder::with(&[("a.tk", "x = 1 + 2\n"), ("b.tk", "x\n"), ("answer", answer)]);
    let (status, text) = grade(&folder, "lexer", "cat answer; echo so far >&2");
    assert_eq!(status, 1);
    insta::assert_snapshot!(text);
}

#[test]
fn an_answer_may_have_a_byte_order_mark_and_any_line_ends() {
    let folder = Folder::with(&[("a.tk", "\u{feff}x = 1\r\n")]);
    let tokens = folder.output("build a.tk --emit tokens --json");
    folder.write(
        "answer",
        format!("\u{feff}{}", tokens.replace('\n', "\r\n")),
    );
    assert_eq!(verdicts(&folder, "lexer", "cat answer"), ["right"]);
}

#[test]
fn a_program_that_misbehaves_gets_a_verdict() {
    let folder = Folder::with(&[("a.tk", "x = 1\n")]);
    for (command, verdict) in [
        ("true", "wrong"),
        (r"printf '\377'", "wrong"),
        ("echo '[1'", "wrong"),
        ("exit 3", "crashed"),
        ("kill -9 $$", "crashed"),
        ("./missing", "not-started"),
        ("./a.tk", "not-started"),
        ("yes", "flooded"),
        ("yes >&2", "flooded"),
        ("sleep 600 &", "left-running"),
    ] {
        assert_eq!(
            verdicts(&folder, "lexer --time-limit 100", command),
            [verdict],
            "{command}"
        );
    }
}

#[test]
fn grading_gives_up_on_a_program_that_always_hangs() {
    // More than a pipe holds, for a program that never reads.
    let long = format!("x  # {}\n", "-".repeat(200_000));
    let folder = Folder::with(&["a.tk", "b.tk", "c.tk", "d.tk"].map(|name| (name, long.as_str())));
    let found = verdicts(&folder, "lexer --time-limit 0.05", "sleep 600 & sleep 600");
    assert_eq!(found, ["timed-out", "timed-out", "timed-out", "not-run"]);
}

#[test]
fn a_kernel_that_never_ends_or_does_nothing_is_wrong() {
    let kernel = |body| {
        format!(
            "tir 1\nkernel run(%a: int32[:], %out: int32[:], %n: int32) {{\nentry:\n{body}\n}}\n"
        )
    };
    let folder = Folder::with(&[("a.tk", COPY)]);
    let mut text = String::new();
    for body in ["jump again\nagain:\njump again", "return"] {
        folder.write("answer", kernel(body));
        let (status, marks) = grade(&folder, "optimiser --json", "cat answer");
        assert_eq!(status, 1);
        let marks: Value = serde_json::from_str(&marks).unwrap();
        text += &format!("{}\n\n", marks["cases"][0]["detail"].as_str().unwrap());
    }
    insta::assert_snapshot!(text + &grade(&folder, "optimiser", "cat").1);
}

#[test]
fn variables_in_memory_are_not_ssa() {
    let folder = Folder::with(&[("a.tk", COPY)]);
    let more = COPY.replace(
        "    out[",
        "    x = local.array(1, int32)\n    x[0] = 0\n    out[",
    );
    folder.write("more/a.tk", more);
    folder.write("answer", folder.output("build more/a.tk -O0 --emit ir"));
    assert_eq!(verdicts(&folder, "ssa", "cat"), ["right"]);
    let (_, text) = grade(&folder, "ssa", "cat answer");
    assert!(
        text.contains("the instructions that write memory"),
        "{text}"
    );
}

#[test]
fn a_claim_beyond_our_own_stands_unless_a_run_refutes_it() {
    let source = COPY.replace(
        "    out[",
        "    t = threadIdx.x\n    zero = a[t] - a[t]\n    out[zero + ",
    );
    let folder = Folder::with(&[("a.tk", &source)]);
    for (value, verdict) in [("zero", "right"), ("t", "wrong")] {
        let function = serde_json::json!({ "values": { value: "uniform" }, "branches": {} });
        folder.write(
            "answer",
            serde_json::json!({ "functions": [function] }).to_string(),
        );
        assert_eq!(verdicts(&folder, "uniformity", "cat answer"), [verdict]);
    }
}

#[test]
fn a_corpus_that_cannot_be_used_is_refused() {
    let folder = Folder::with(&[
        ("empty/notes.txt", ""),
        ("broken/a.tk", "x = = 1\n"),
        ("other/a.tk", &COPY.replace("n: int32", "n")),
        ("beyond/a.tk", &COPY.replace("a[0]", "abs(a[0])")),
        ("faulty/a.tk", &COPY.replace("a[0]", "a[500]")),
    ]);
    insta::assert_snapshot!(folder.transcript(
        2,
        &[
            "project grade ssa --command cat --corpus missing",
            "project grade ssa --command cat --corpus empty",
            "project grade lexer --command cat --corpus broken",
            "project grade ssa --command cat --corpus other",
            "project grade ssa --command cat --corpus beyond",
            "project grade ssa --command cat --corpus faulty",
            "project grade ssa --command cat --time-limit 0",
        ]
    ));
}
