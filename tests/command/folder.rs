//! A scratch folder to run `tgc` in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
use tempfile::TempDir;
use tgc_diagnostics::{Code, Severity};

/// Prints `[0 2 4 6]`.
pub const DOUBLE: &str = "\
@kernel
def double(a):
    a[grid(1)] *= 2

a = arange(4, dtype=int32)
double[2, 2](a)
print(a)
";

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let paths = files_in(self.0.path());
        paths
            .iter()
            .map(|path| path.file_name().unwrap().to_string_lossy().into_owned())
            .collect()
    }

    /// `line` is split at its blanks.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tgc"));
        command
            .current_dir(self.0.path())
            .args(line.split_whitespace());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    /// The output of a command that must succeed with nothing on standard error.
    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let done = self.command(line).assert().success().stderr("");
        String::from_utf8_lossy(&done.get_output().stdout).into_owned()
    }

    /// The report of a command with `--json`, whose `ok` must agree with its exit status.
    #[track_caller]
    pub fn json(&self, line: &str, status: i32) -> Value {
        let done = self
            .command(line)
            .arg("--json")
            .assert()
            .code(status)
            .stderr("");
        let report: Value = serde_json::from_slice(&done.get_output().stdout).unwrap();
        assert_eq!(report["ok"], status == 0, "tgc {line}");
        report
    }

    /// Each command with what it printed, for a snapshot. All must exit with `status`.
    #[track_caller]
    pub fn transcript(&self, status: i32, lines: &[&str]) -> String {
        let mut text = String::new();
        for line in lines {
            let done = self.command(line).assert().code(status);
            let [stdout, stderr] = [&done.get_output().stdout, &done.get_output().stderr]
                .map(|bytes| String::from_utf8_lossy(bytes));
            text += format!("$ tgc {line}\n{stdout}{stderr}").trim_end();
            text += "\n\n";
        }
        text
    }
}

/// In order of name.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

/// The files with an extension in one of the repository's folders. There must be some.
pub fn repository_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut paths = files_in(&repository_path(folder));
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    assert!(!paths.is_empty(), "no .{extension} file in {folder}");
    paths
}

/// A report's errors and warnings.
pub fn faults(report: &Value) -> Vec<&Value> {
    let diagnostics = report["diagnostics"].as_array().unwrap();
    diagnostics
        .iter()
        .filter(|found| found["severity"] != "note")
        .collect()
}

/// The codes of all diagnostics, notes included.
pub fn all_codes(report: &Value) -> Vec<&str> {
    let diagnostics = report["diagnostics"].as_array().unwrap().iter();
    diagnostics.map(|it| it["code"].as_str().unwrap()).collect()
}

/// The exit status of a program whose one diagnostic has this code.
pub fn status_for(code: Code) -> i32 {
    i32::from(code.severity() == Severity::Error)
}

/// The text of each block of a Markdown page that is fenced as `language`.
pub fn fenced<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

pub fn repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn repository_text(path: &str) -> String {
    fs::read_to_string(repository_path(path)).unwrap()
}

pub fn codes(report: &Value) -> Vec<&str> {
    faults(report)
        .iter()
        .map(|found| found["code"].as_str().unwrap())
        .collect()
}
