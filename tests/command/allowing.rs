//! `--allow`, `--deny` and `tgc: allow(…)` comments.

use indoc::indoc;

use crate::folder::{Folder, all_codes};

/// Overflows on line 3.
const WRAPS: &str = indoc! {"
    @kernel
    def grow(a):
        a[0] *= 100000

    a = full(1, 100000, int32)
    grow[1, 1](a)
    print('done')
"};
const FORGETS: &str = "def f():\n    spare = 1\nf()\n";
/// The read is on line 2, and labels point at the assignment and at the call.
const READS_EARLY: &str = "def f():\n    print(x)\n    x = 1\nprint('start')\nf()\n";

fn with_line_end(source: &str, line: usize, end: &str) -> String {
    let mut lines: Vec<String> = source.lines().map(str::to_owned).collect();
    lines[line - 1] += end;
    lines.join("\n")
}

#[track_caller]
fn expect(folder: &Folder, line: &str, status: i32, codes: &[&str]) {
    assert_eq!(all_codes(&folder.json(line, status)), codes, "tgc {line}");
}

#[test]
fn the_most_specific_flag_wins() {
    let folder = Folder::with(&[("w.tk", WRAPS), ("f.tk", FORGETS)]);
    let both = ["integer-overflow", "unused"];
    for (flags, status, codes) in [
        ("", 0, &both[..]),
        ("--allow integer-overflow", 0, &both[1..]),
        ("--allow warnings", 0, &both[1..]),
        ("--allow unused,integer-overflow", 0, &[]),
        ("--deny warnings", 1, &both),
        ("--deny unused", 1, &both),
        ("--deny warnings --allow integer-overflow", 0, &both[1..]),
        ("--allow warnings --deny integer-overflow", 1, &both),
    ] {
        expect(&folder, &format!("check w.tk f.tk {flags}"), status, codes);
    }
    insta::assert_snapshot!(folder.transcript(1, &["run w.tk --deny warnings"]));
}

#[test]
fn an_error_from_analysis_stops_a_build_but_not_a_run() {
    let folder = Folder::with(&[("f.tk", FORGETS), ("r.tk", READS_EARLY)]);
    folder.transcript(1, &["f.tk --deny unused", "r.tk"]);
    assert_eq!(folder.names(), ["f.tk", "r.tk"]);
    let report = folder.json("run r.tk", 1);
    assert_eq!(all_codes(&report), ["uninitialized-read"]);
    assert!(report["output"].as_str().unwrap().starts_with("start\n"));

    expect(&folder, "check r.tk --static --no-checks", 0, &[]);
    folder.output("r.tk --allow uninitialized-read");
    expect(&folder, "check r.tgpu --static", 0, &[]);
    expect(&folder, "check r.tgpu", 1, &["uninitialized-read"]);
}

#[test]
fn an_error_that_leaves_nothing_to_run_is_never_silent() {
    let folder = Folder::with(&[("r.tk", &READS_EARLY.replace("(x)", "(x[0])"))]);
    expect(
        &folder,
        "run r.tk --allow uninitialized-read",
        1,
        &["uninitialized-read"],
    );
}

#[test]
fn flags_that_cannot_work_are_refused() {
    insta::assert_snapshot!(Folder::with(&[("w.tk", WRAPS)]).transcript(
        2,
        &[
            "run w.tk --allow data-rase",
            "w.tk --deny warning",
            "check w.tk w.tk --allow syntax",
            "run w.tk --allow division-by-zero",
            "run w.tk --allow unused --deny unused",
        ]
    ));
}

#[test]
fn a_comment_counts_on_any_line_of_the_finding_and_on_no_other() {
    let comment = "  # noqa #tgc:allow( unused , uninitialized-read ) on purpose";
    for line in 1..=5 {
        let folder = Folder::with(&[("r.tk", &with_line_end(READS_EARLY, line, comment))]);
        let (status, codes) = match line {
            2 | 3 | 5 => (0, &[][..]),
            _ => (1, &["uninitialized-read"][..]),
        };
        expect(&folder, "run r.tk --deny uninitialized-read", status, codes);
    }
}

#[test]
fn a_string_or_another_code_allows_nothing() {
    for end in [
        "; print('# tgc: allow(integer-overflow)')",
        " # tgc: allow(data-race)",
        " # tgc: shows this",
    ] {
        let folder = Folder::with(&[("w.tk", &with_line_end(WRAPS, 3, end))]);
        folder.output("w.tk");
        expect(&folder, "run w.tk", 0, &["integer-overflow"]);
        expect(&folder, "run w.tgpu", 0, &["integer-overflow"]);
    }
}

#[test]
fn a_comment_goes_with_its_source_into_compiled_files() {
    let source = with_line_end(WRAPS, 3, " # tgc: allow(integer-overflow, misspelt)");
    let folder = Folder::with(&[("w.tk", &source)]);
    folder.transcript(0, &["w.tk", "w.tk -o w.tgb"]);
    expect(&folder, "run w.tk", 0, &["unknown-name"]);
    expect(&folder, "check w.tgpu w.tgb", 0, &[]);
}

#[test]
fn a_comment_counts_in_an_imported_file() {
    let library = with_line_end(FORGETS, 2, " # tgc: allow(unused)");
    let folder = Folder::with(&[("m.tk", "from l import f\nf()\n"), ("l.tk", &library)]);
    expect(&folder, "run m.tk", 0, &[]);
}

#[test]
fn mistaken_comments_get_warnings() {
    let source = indoc! {"
        print(1)  # tgc: allow(unused, dataraces)
        print(2)  # tgc: allow(timeout)
        print(3)  # tgc: allow data-race
        print(4)  # tgc: alow(data-race)
    "};
    insta::assert_snapshot!(Folder::with(&[("c.tk", source)]).transcript(0, &["check c.tk"]));
}

#[test]
fn out_of_bounds_is_allowed_only_where_the_run_goes_on() {
    let classic = ".threads 1\n.shared 4\nSHLD R0, 9";
    let folder = Folder::with(&[
        ("c.tgpu", classic),
        (
            "quiet.tgpu",
            &format!("{classic} ; tgc: allow(out-of-bounds)"),
        ),
        ("k.tk", "a = arange(3)\nprint(a[a.sum()])\n"),
    ]);
    expect(&folder, "run c.tgpu", 0, &["out-of-bounds"]);
    expect(&folder, "run c.tgpu --allow out-of-bounds", 0, &[]);
    expect(&folder, "run quiet.tgpu", 0, &[]);
    insta::assert_snapshot!(folder.transcript(1, &["run k.tk --allow out-of-bounds"]));
}
