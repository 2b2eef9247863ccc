//! What worked with the release, commit 7ee839c, still works: its files, flags and Rust items.
//!
//! That release wrote or ran everything in `files/`, but for a folder that is named after a later
//! format and its version. So nothing there is ever regenerated.

mod items;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/files");

fn stored(extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(FILES).unwrap().map(|it| it.unwrap().path());
    let found: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .collect();
    assert!(!found.is_empty(), "no .{extension} file is stored");
    found
}

fn tgc(arguments: &str, file: &Path) -> Assert {
    let mut command = cargo_bin_cmd!("tgc");
    command.current_dir(FILES).args(arguments.split(' '));
    command.arg(file).assert().success()
}

fn stored_output(file: &Path) -> String {
    fs::read_to_string(file.with_extension("out")).unwrap()
}

#[test]
fn programs_print_their_stored_output() {
    for file in ["tgpu", "tgb", "tir", "tk"].into_iter().flat_map(stored) {
        tgc("run", &file).stdout(stored_output(&file));
    }
}

#[test]
fn a_program_that_uses_nothing_new_is_written_as_the_release_wrote_it() {
    for file in stored("tgb") {
        let bytes = fs::read(&file).unwrap();
        let program = tgc_assembler::decode(&bytes).unwrap();
        let text = fs::read_to_string(file.with_extension("tgpu")).unwrap();
        assert!(tgc_assembler::encode(&program) == bytes, "{file:?}");
        assert_eq!(tgc_assembler::print(&program), text);
    }
}

#[test]
fn a_stack_program_gives_its_results() {
    let run = tgc("mimd run --json", Path::new("fibonacci.mog:8"));
    let report: serde_json::Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert_eq!(
        report["results"],
        serde_json::json!([0, 1, 1, 2, 3, 5, 8, 13])
    );
}

#[test]
fn a_capture_of_version_1_makes_its_launch_again() {
    let run = tgc("run", Path::new("capture-1"));
    let printed = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(
        printed.starts_with("1 64.000000\n2 908.000000\n"),
        "{printed}"
    );
}

#[test]
fn a_machine_file_keeps_every_setting() {
    let settings = |text: &str| -> Vec<String> {
        let uncommented = text.lines().filter_map(|line| line.split('#').next());
        uncommented.map(|it| it.trim().to_owned()).collect()
    };
    let file = &stored("toml")[0];
    let run = tgc("profile --print-machine --machine", file);
    let printed = settings(&String::from_utf8_lossy(&run.get_output().stdout));
    for setting in settings(&fs::read_to_string(file).unwrap()) {
        assert!(printed.contains(&setting), "{setting}");
    }
}

#[test]
fn every_command_keeps_its_flags() {
    let commands: BTreeMap<String, Vec<String>> =
        serde_json::from_str(include_str!("flags.json")).unwrap();
    for (command, flags) in commands {
        let run = tgc(&command, Path::new("--help"));
        let help = String::from_utf8_lossy(&run.get_output().stdout);
        let words: Vec<_> = help.split([' ', ',', '\n', '[', '=']).collect();
        for flag in flags {
            assert!(words.contains(&flag.as_str()), "{command} {flag}");
        }
    }
}
