//! In `examples/course`, every starter fails each of its tests, as does every cheat, and every
//! solution passes them.

use std::fs;

use crate::folder::{Folder, files_in, repository_files, repository_path, repository_text};

/// The files of these folders of the course, later ones replacing earlier ones.
fn folder_of(parts: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    for part in parts {
        for path in repository_files(&format!("examples/course/{part}"), "tk") {
            folder.write(
                path.file_name().unwrap().to_str().unwrap(),
                fs::read(&path).unwrap(),
            );
        }
    }
    folder
}

fn names_from(folder: &Folder, prefix: &str) -> Vec<String> {
    let mut names = folder.names();
    names.retain(|name| name.starts_with(prefix));
    assert_eq!(names.len(), 16, "{prefix}");
    names
}

/// Runs all tests, and gives their number and the JUnit report.
fn grade(folder: &Folder, status: i32) -> (usize, String) {
    let files = names_from(folder, "test_");
    let tests = files
        .iter()
        .map(|name| folder.read(name).matches("\ndef test_").count())
        .sum();
    folder.transcript(status, &["test --junit report.xml"]);
    let report = folder.read("report.xml");
    assert_eq!(report.matches("<testcase ").count(), tests, "{report}");
    (tests, report)
}

#[test]
fn every_starter_compiles_and_fails_each_test() {
    let folder = folder_of(&["exercises"]);
    let readme = repository_text("examples/course/README.md");
    for starter in names_from(&folder, "ex") {
        assert_eq!(folder.output(&format!("check {starter}")), "");
        assert!(
            readme.contains(&format!("(exercises/{starter})")),
            "{starter}"
        );
    }
    let (tests, report) = grade(&folder, 1);
    assert_eq!(report.matches("<failure ").count(), tests, "{report}");
}

#[test]
fn every_solution_passes_with_no_warning() {
    let folder = folder_of(&["exercises", "solutions"]);
    let starters = folder_of(&["exercises"]);
    for name in names_from(&folder, "ex") {
        let starter = starters.read(&name);
        let (statement, _) = starter.split_once("    pass").unwrap();
        assert!(folder.read(&name).starts_with(statement), "{name}");
        assert_eq!(folder.output(&format!("check {name}")), "");
    }
    grade(&folder, 0);
    folder.transcript(0, &["test --seed 4000000000"]);
}

#[test]
fn a_solution_without_any_one_of_its_barriers_fails() {
    let folder = folder_of(&["exercises", "solutions"]);
    for name in names_from(&folder, "ex") {
        let solution = folder.read(&name);
        for (at, barrier) in solution.match_indices(" syncthreads()\n") {
            let (before, after) = (&solution[..at], &solution[at + barrier.len()..]);
            folder.write(&name, format!("{before} pass\n{after}"));
            let line = format!("test {}", name.replacen("ex", "test_", 1));
            assert!(
                folder.transcript(1, &[&line]).contains("data-race"),
                "{name}"
            );
        }
    }
}

#[test]
fn a_solution_without_its_fence_or_its_padding_fails() {
    let folder = folder_of(&["exercises", "solutions"]);
    for (name, part, without, cause) in [
        ("ex16_last_block.tk", "threadfence()", "pass", "data-race"),
        (
            "ex13_banks.tk",
            "TILE + 1",
            "TILE",
            "bank_conflicts == 0` is false",
        ),
    ] {
        folder.write(
            name,
            folder
                .read(name)
                .replacen(&format!(" {part}"), &format!(" {without}"), 1),
        );
        let line = format!("test {}", name.replacen("ex", "test_", 1));
        assert!(folder.transcript(1, &[&line]).contains(cause), "{name}");
    }
}

#[test]
fn no_cheat_passes_a_test() {
    let folder = folder_of(&["exercises"]);
    for cheat in files_in(&repository_path("tests/cheats"))
        .iter()
        .flat_map(|it| files_in(it))
    {
        let name = cheat.file_name().unwrap().to_str().unwrap();
        folder.write(name, fs::read(&cheat).unwrap());
        let shown = folder.transcript(1, &[&format!("test {}", name.replacen("ex", "test_", 1))]);
        let mut failures = shown.lines().filter(|line| line.starts_with("FAILED"));
        assert!(!shown.contains(" passed"), "{}: {shown}", cheat.display());
        assert!(
            failures.all(|it| it.contains("assertion-failed") || it.contains("data-race")),
            "{shown}"
        );
    }
}

#[test]
fn the_test_in_a_new_folder_passes_until_the_guard_goes() {
    let folder = Folder::with(&[]);
    folder.transcript(0, &["new .", "test"]);
    folder.write(
        "add.tk",
        folder.read("add.tk").replace("i < out.size", "True"),
    );
    assert!(folder.transcript(1, &["test"]).contains("out-of-bounds"));
}
