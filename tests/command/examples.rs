//! Every example runs with nothing to report, and its own check can fail.

use std::fs;

use serde_json::json;
use tgc_diagnostics::Code;

use crate::folder::{Folder, all_codes, codes, repository_files, repository_text, status_for};

#[test]
fn source_examples_pass_their_own_checks() {
    for path in repository_files("examples", "tk") {
        let source = fs::read_to_string(&path).unwrap();
        let folder = Folder::with(&[("example.tk", &source)]);
        let printed = folder.output("run example.tk");
        folder.output("example.tk -O0");
        assert_eq!(
            folder.output("run example.tgpu"),
            printed,
            "{}",
            path.display()
        );
        insta::assert_snapshot!(path.file_stem().unwrap().to_str(), printed, "tgc run");

        folder.write("idle.tk", with_idle_kernel(&source));
        assert_eq!(
            codes(&folder.json("run idle.tk", 1)),
            ["assertion-failed"],
            "{}",
            path.display()
        );
    }
}

fn with_idle_kernel(source: &str) -> String {
    let (before, kernel) = source.split_once("@kernel\n").unwrap();
    format!(
        "{before}@kernel\n{}",
        kernel.replacen('\n', "\n    if blockDim.x > 0: return\n", 1)
    )
}

#[test]
fn each_bug_gets_the_one_report_that_its_readme_names() {
    let readme = repository_text("examples/bugs/README.md");
    for path in repository_files("examples/bugs", "tk") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name.ends_with("_fixed") {
            continue;
        }
        let file = format!("{name}.tk");
        let row = readme
            .lines()
            .find(|row| row.starts_with(&format!("| [{file}]")));
        let code = Code::from_name(row.unwrap().rsplit('`').nth(1).unwrap()).unwrap();
        let fixed = repository_text(&format!("examples/bugs/{name}_fixed.tk"));
        let wrong = fs::read_to_string(&path).unwrap();
        let folder = Folder::with(&[(&file, &wrong), ("fixed.tk", &fixed)]);
        let shake = if code == Code::OrderDependent {
            " --shake"
        } else {
            ""
        };
        let line = format!("check {file}{shake}");
        for level in ["-O0", "-O1"] {
            let report = folder.json(&format!("{line} {level}"), status_for(code));
            assert_eq!(all_codes(&report), [code.name()], "{file} {level}");
        }
        insta::assert_snapshot!(name, folder.transcript(status_for(code), &[&line]), &line);

        assert_eq!(folder.output(&format!("check fixed.tk{shake}")), "");
        assert_eq!(folder.output("check fixed.tk --static"), "");
        folder.write("idle.tk", with_idle_kernel(&fixed));
        assert_eq!(
            codes(&folder.json("run idle.tk", 1)),
            ["assertion-failed"],
            "{name}"
        );
    }
}

#[test]
fn assembly_examples_set_their_flag() {
    for path in repository_files("examples", "tgpu") {
        let folder = Folder::with(&[("example.tgpu", &fs::read_to_string(&path).unwrap())]);
        let report = folder.json("run example.tgpu", 0);
        assert_eq!(report["diagnostics"], json!([]), "{}", path.display());
        assert_eq!(report["arrays"]["ok"], json!([1]), "{}", path.display());
        assert_eq!(
            folder.json("run example.tgpu --data 0=5,5", 0)["arrays"]["ok"],
            json!([0])
        );
    }
}
