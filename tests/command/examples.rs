//! Every example runs with nothing to report, and its own check can fail.

use std::fs;

use serde_json::json;

use crate::folder::{Folder, codes, repository_files};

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
