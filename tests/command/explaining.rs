//! `tgc explain`, the programs on its pages, and `docs/diagnostics.md`, which is made of them.

use std::fmt::Write as _;
use std::{env, fs};

use tgc_diagnostics::Code;

use crate::folder::{Folder, all_codes, fenced, repository_path, repository_text, status_for};

const REGENERATE: &str = "INSTA_UPDATE=always cargo test --test command explaining";

/// Those whose page shows `.tk` programs.
fn source_codes() -> impl Iterator<Item = Code> {
    (Code::ALL.iter().copied()).filter(|&code| code != Code::WrongAllocation)
}

fn programs(code: Code) -> Folder {
    let [wrong, fixed] = fenced(code.page(), "python")[..] else {
        panic!("the page of {code} needs a wrong and a fixed program");
    };
    Folder::with(&[("wrong.tk", wrong), ("fixed.tk", fixed)])
}

#[test]
fn each_wrong_program_gives_its_code_and_no_other() {
    for code in source_codes() {
        let (folder, status) = (programs(code), status_for(code));
        let line = match code {
            Code::Timeout => "check wrong.tk --max-steps 1000",
            Code::NarrowedType => "mimd run wrong.tk --pes 2",
            Code::NegativeIndex => "check wrong.tk --types numba",
            Code::OrderDependent => "check wrong.tk --shake",
            _ => "check wrong.tk",
        };
        assert_eq!(all_codes(&folder.json(line, status)), [code.name()]);
        insta::assert_snapshot!(code.name(), folder.transcript(status, &[line]), line);
    }
}

#[test]
fn each_fixed_program_gives_nothing() {
    for code in source_codes() {
        for line in ["check fixed.tk --shake", "check fixed.tk --static"] {
            assert_eq!(all_codes(&programs(code).json(line, 0)), [""; 0], "{code}");
        }
    }
}

#[test]
fn the_fixed_program_for_a_pe_is_not_narrowed() {
    let report = programs(Code::NarrowedType).json("mimd run fixed.tk --pes 2", 0);
    assert_eq!(all_codes(&report), [""; 0]);
}

#[test]
fn the_fixed_program_has_no_negative_index_under_numbas_rules() {
    let report = programs(Code::NegativeIndex).json("check fixed.tk --types numba", 0);
    assert_eq!(all_codes(&report), [""; 0]);
}

#[test]
fn the_wrong_allocation_is_refused_and_the_fixed_one_is_not() {
    let [code, wrong, fixed] = fenced(Code::WrongAllocation.page(), "text")[..] else {
        panic!("the page needs virtual code and two allocations");
    };
    let folder = Folder::with(&[
        ("v.tgpu", code),
        ("wrong.tgpu", wrong),
        ("fixed.tgpu", fixed),
    ]);
    let report = folder.json("check wrong.tgpu --allocates v.tgpu", 1);
    assert_eq!(all_codes(&report), ["wrong-allocation"]);
    folder.json("check fixed.tgpu --allocates v.tgpu", 0);
}

#[test]
fn a_page_and_the_list() {
    let folder = Folder::with(&[]);
    insta::assert_snapshot!(folder.transcript(0, &["explain", "explain out-of-bounds"]));
    assert_eq!(
        folder.output("explain Data_Race"),
        folder.output("explain data-race")
    );
}

#[test]
fn an_unknown_code_gets_the_nearest() {
    let lines = [
        "explain uninitialised-read",
        "explain race",
        "explain E0308",
    ];
    insta::assert_snapshot!(Folder::with(&[]).transcript(2, &lines));
}

#[test]
fn the_manual_matches_the_pages() {
    let path = "docs/diagnostics.md";
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(repository_path(path), manual()).unwrap();
    }
    let is_fresh = repository_text(path).lines().eq(manual().lines());
    assert!(is_fresh, "{path} is stale; run `{REGENERATE}`");
}

fn manual() -> String {
    let mut text = indoc::formatdoc! {"
        # Diagnostics

        <!-- Generated from diagnostics/pages/ by `{REGENERATE}`. -->

        `tgc explain CODE` prints a section of this page. Only an error fails a command.
        [The `tgc` command](command.md#findings) says how to allow or deny a code.

        | Code | Severity | Can be allowed | Meaning |
        | --- | --- | --- | --- |
    "};
    for &code in Code::ALL {
        let allowed = match code.why_never_allowed() {
            Some(_) => "no",
            None if code == Code::OutOfBounds => "as a warning",
            None => "yes",
        };
        let (severity, summary) = (code.severity().name(), code.summary());
        _ = writeln!(
            text,
            "| [`{code}`](#{code}) | {severity} | {allowed} | {summary} |"
        );
    }
    for code in Code::ALL {
        _ = write!(text, "\n## {code}\n\n{}\n\n{}", code.summary(), code.page());
    }
    text
}
