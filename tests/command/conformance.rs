//! The cases in `tests/cases/`, whose README gives the rules.

use std::path::{Path, PathBuf};
use std::{fs, panic};

use serde_json::Value;

use crate::folder::{Folder, codes, faults, repository_files};

#[test]
fn programs_print_what_numba_prints() {
    check_all(repository_files("tests/cases/programs", "tk"), |case| {
        case.require_only_marked(&case.folder.json("check case.tk --static", 0));
        case.folder.command("case.tk -o out.tgpu").output().unwrap();
        for arguments in [
            "case.tk",
            "case.tk -O0",
            "case.tk --max-registers 12",
            "case.tk --no-checks",
            "out.tgpu --jobs 1",
        ] {
            let report = case.folder.json(&format!("run {arguments}"), 0);
            assert_eq!(codes(&report), [""; 0], "{arguments}");
            let (printed, expected) = (report["output"].as_str().unwrap(), case.expected("out"));
            assert!(
                same_output(printed, &expected),
                "{arguments} printed\n{printed}\nand not\n{expected}"
            );
        }
    });
}

#[test]
fn assembly_leaves_what_tinygpu_leaves() {
    check_all(repository_files("tests/cases/assembly", "tgpu"), |case| {
        let expected: Value = serde_json::from_str(&case.expected("json")).unwrap();
        case.folder.output("asm case.tgpu -o out.tgb");
        case.folder.output("disasm out.tgb -o again.tgpu");
        for file in ["case.tgpu", "out.tgb", "again.tgpu"] {
            let report = case.folder.json(&format!("run {file} --dump"), 0);
            assert_eq!(report["memory"], expected["memory"], "{file}");
            assert_eq!(report["registers"], expected["registers"], "{file}");
        }
    });
}

#[test]
fn faults_are_found_on_their_lines() {
    check_all(repository_files("tests/cases/faults", "tk"), |case| {
        let flags: Vec<&str> = case.marked(&["flags"]).map(|it| it.word.as_str()).collect();
        for level in ["-O0", "-O1"] {
            let report = case.check(&format!("{level} {}", flags.join(" ")));
            case.require_marked(&report, &["expect", "expect-static"]);
            case.require_only_marked(&report);
        }
    });
}

#[test]
fn analysis_alone_finds_its_share_and_nothing_false() {
    check_all(repository_files("tests/cases/faults", "tk"), |case| {
        let report = case.check("--static");
        case.require_marked(&report, &["expect-static"]);
        case.require_only_marked(&report);
    });
}

#[test]
fn analysis_alone_finds_at_least_half_of_the_races() {
    let paths = repository_files("tests/cases/faults", "tk");
    let (found, missed): (Vec<_>, Vec<_>) = (paths.iter().map(|path| Case::new(path)))
        .filter(|case| {
            case.marked(&["expect", "expect-static"])
                .any(|it| it.word == "data-race")
        })
        .partition(|case| codes(&case.check("--static")).contains(&"data-race"));
    let missed: Vec<_> = missed.iter().map(|case| &case.path).collect();
    assert!(found.len() >= missed.len().max(1), "missed: {missed:#?}");
}

#[test]
fn outputs_compare_by_words_and_four_digits() {
    assert!(same_output("[ 1.00001 -2e-07  3]", "[1. 0. 3]\n"));
    for other in ["[1.001 3]", "[1. 3.]", "[-1. 3]", "[1. 3", "[1., 3]"] {
        assert!(!same_output("[1. 3]", other), "{other}");
    }
}

/// Goes on after a failure, so that one run names every case that fails.
fn check_all(mut paths: Vec<PathBuf>, check: fn(&Case)) {
    paths.retain(|path| panic::catch_unwind(|| check(&Case::new(path))).is_err());
    assert!(paths.is_empty(), "these cases fail: {paths:#?}");
}

/// A copy of one case, without its marks, as `case.tk` or `case.tgpu`.
struct Case {
    path: PathBuf,
    folder: Folder,
    marks: Vec<Mark>,
}

struct Mark {
    kind: &'static str,
    word: String,
    line: usize,
}

impl Case {
    fn new(path: &Path) -> Self {
        let (mut text, mut marks) = (String::new(), Vec::new());
        for (line, content) in (1..).zip(fs::read_to_string(path).unwrap().split_inclusive('\n')) {
            let mut kinds = ["expect", "expect-static", "may", "flags"].into_iter();
            match kinds.find_map(|kind| Some((kind, content.split_once(&format!("# {kind}:"))?))) {
                Some((kind, (code, words))) => {
                    let words = words.replace(',', " ");
                    marks.extend(words.split_whitespace().map(|word| Mark {
                        kind,
                        word: word.to_owned(),
                        line,
                    }));
                    text += &format!("{}\n", code.trim_end());
                }
                None => text += content,
            }
        }
        let name = format!("case.{}", path.extension().unwrap().display());
        Self {
            path: path.to_owned(),
            folder: Folder::with(&[(&name, &text)]),
            marks,
        }
    }

    fn expected(&self, extension: &str) -> String {
        fs::read_to_string(self.path.with_extension(extension)).unwrap()
    }

    fn marked(&self, kinds: &[&str]) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(|mark| kinds.contains(&mark.kind))
    }

    /// The report of `tgc check`, whose exit status must say whether it holds an error.
    fn check(&self, flags: &str) -> Value {
        let mut command = self
            .folder
            .command(&format!("check case.tk --json {flags}"));
        let done = command.output().unwrap();
        let report: Value = serde_json::from_slice(&done.stdout).unwrap();
        let has_errors = faults(&report).iter().any(|it| it["severity"] == "error");
        assert_eq!(done.status.code(), Some(has_errors.into()), "{flags}");
        assert_eq!(report["ok"], !has_errors, "{flags}");
        report
    }

    fn require_marked(&self, report: &Value, kinds: &[&str]) {
        for mark in self.marked(kinds) {
            let found = faults(report).into_iter().any(|it| mark.is_met_by(it));
            assert!(found, "no {} on line {} in {report}", mark.word, mark.line);
        }
    }

    fn require_only_marked(&self, report: &Value) {
        for fault in faults(report) {
            assert!(
                self.marks.iter().any(|mark| fault["code"] == *mark.word),
                "unexpected {fault}"
            );
        }
    }
}

impl Mark {
    fn is_met_by(&self, fault: &Value) -> bool {
        let mut places = fault["labels"].as_array().unwrap().iter().chain([fault]);
        fault["code"] == *self.word && places.any(|place| place["line"] == self.line)
    }
}

fn same_output(printed: &str, expected: &str) -> bool {
    let token =
        regex_lite::Regex::new(r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[A-Za-z_]+|\S").unwrap();
    let [ours, theirs] = [printed, expected].map(|text| {
        token
            .find_iter(text)
            .map(|found| found.as_str())
            .collect::<Vec<_>>()
    });
    ours.len() == theirs.len()
        && ours
            .iter()
            .zip(theirs)
            .all(|(ours, theirs)| same_token(ours, theirs))
}

fn same_token(ours: &str, theirs: &str) -> bool {
    let float = |token: &str| {
        token
            .parse::<f64>()
            .ok()
            .filter(|_| token.contains(['.', 'e']))
    };
    match (float(ours), float(theirs)) {
        (Some(ours), Some(theirs)) => {
            (ours - theirs).abs() <= (1e-4 * ours.abs().max(theirs.abs())).max(1e-5)
        }
        _ => ours == theirs,
    }
}
