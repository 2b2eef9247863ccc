//! What the README and the manual show is what `tgc` does.
//!
//! Each page is read from the top, in a scratch folder with a copy of `examples/`.
//!
//! | Block | Check |
//! | --- | --- |
//! | Any with `title="NAME"` after its language | Is saved as that file, for the commands below it |
//! | `python`, with a kernel and no title | Runs with no fault, and prints what a last `print(…)  # […]` says |
//! | `console` | Each `$ tgc` line prints what follows it. A line of `...` stands for any lines, and a last `…` for the rest of its line |
//! | `sh` | Each `tgc` line runs, and ends with the status 0 or 1 |
//!
//! A command that is slow, or that needs a server or a file of the reader's, is only parsed.

mod links;
mod page;
mod shell;

use std::fs;

use regex_lite::Regex;

use crate::folder::{Folder, faults, files_in, repository_files, repository_path, repository_text};
use page::{Block, Page};
use shell::Outcome;

/// Made of the diagnostics' pages, whose wrong programs `explaining.rs` runs.
const DIAGNOSTICS: &str = "docs/diagnostics.md";

#[test]
fn whole_programs_run_with_no_fault() {
    let mut count = 0;
    for page in Page::all().iter().filter(|page| page.name != DIAGNOSTICS) {
        for block in page.blocks().iter().filter(|it| is_whole_program(it)) {
            let folder = Folder::with(&[("shown.tk", &block.text)]);
            let done = folder.command("check shown.tk --json").output().unwrap();
            let report = serde_json::from_slice(&done.stdout).unwrap();
            let place = format!("{}:{}", page.name, block.line);
            assert!(faults(&report).is_empty(), "{place}: {report:#}");
            if let Some(promised) = promised_output(&block.text) {
                let printed = folder.output("run shown.tk");
                assert_eq!(printed.trim_end(), promised, "{place}");
            }
            count += 1;
        }
    }
    assert!(count > 0, "no program was found");
}

#[test]
fn commands_do_what_is_shown() {
    for page in Page::all() {
        let only_parsed = follow(&page);
        // A newcomer types these as they stand, so none may lack a file.
        if page.name == "docs/tutorial.md" {
            assert_eq!(only_parsed, [""; 0], "{}", page.name);
        }
    }
}

#[test]
fn every_page_of_the_manual_is_listed() {
    let readme = repository_text("README.md");
    for path in repository_files("docs", "md") {
        let page = format!("docs/{}", path.file_name().unwrap().display());
        assert!(readme.contains(&format!("| [{page}]({page}) |")), "{page}");
    }
}

#[test]
fn only_dots_and_times_may_differ() {
    assert!(agrees("a\n...\nd\n", "a\nb\nc\nd\n"));
    assert!(agrees("cycles = …\n", "cycles = 7\n"));
    assert!(agrees("1 passed in 0.01s\n", "1 passed in 2.50s\n"));
    assert!(!agrees("a\n...\nd\n", "a\nb\nd\ne\n"));
    assert!(!agrees("a\n", "a\nb\n"));
    assert!(!agrees("[1 2]\n", "[1 3]\n"));
}

/// Does what a reader of the page would do, and gives the commands that could only be parsed.
fn follow(page: &Page) -> Vec<String> {
    let folder = Folder::with(&[]);
    let blocks = page.blocks();
    if blocks.iter().any(|block| block.text.contains("examples")) {
        copy_into(&folder, "examples");
    }
    let mut only_parsed = Vec::new();
    for block in blocks {
        if let Some(name) = block.title {
            folder.write(name, &block.text);
        }
        let place = format!("{}:{}", page.name, block.line);
        // After a step that was left out, the files may not be what the page has in mind.
        let mut in_step = true;
        let mut current = folder.path("");
        for step in block.steps() {
            if let Some(inner) = step.command.strip_prefix("cd ") {
                current.push(inner.trim());
                continue;
            }
            let outcome = shell::run(&folder, &current, &step, &place);
            if let (Outcome::Printed(printed), Some(shown), true) = (&outcome, &step.shown, in_step)
            {
                assert!(
                    agrees(shown, printed),
                    "{place}: `{}` prints\n{printed}",
                    step.command
                );
            }
            in_step &= matches!(outcome, Outcome::Printed(_));
            if outcome == Outcome::OnlyParsed {
                only_parsed.push(step.command);
            }
        }
    }
    only_parsed
}

fn copy_into(folder: &Folder, name: &str) {
    let source = repository_path(name);
    if source.is_file() {
        return folder.write(name, fs::read(source).unwrap());
    }
    for path in files_in(&source) {
        let inner = path.file_name().unwrap().display();
        copy_into(folder, &format!("{name}/{inner}"));
    }
}

/// A fragment has no kernel, leaves something out, or imports a file of the reader's.
fn is_whole_program(block: &Block) -> bool {
    let has = |pattern| Regex::new(pattern).unwrap().is_match(&block.text);
    let imports = Regex::new(r"(?m)^(?:from|import) (\w+)").unwrap();
    let mut modules = imports.captures_iter(&block.text);
    block.language == "python"
        && block.title.is_none()
        && has(r"(?m)^@(kernel|cuda\.jit)")
        && !has(r"\.\.\.|…")
        && modules.all(|found| ["numba", "numpy", "math"].contains(&&found[1]))
}

fn promised_output(program: &str) -> Option<&str> {
    let (code, comment) = program.lines().last()?.split_once("  # ")?;
    (code.starts_with("print(") && comment.starts_with('[')).then_some(comment)
}

/// Blanks at the ends of lines do not count, nor do times in seconds.
fn agrees(shown: &str, printed: &str) -> bool {
    let seconds = Regex::new(r"\d+\.\d+ ?s\b").unwrap();
    let [shown, printed] = [shown, printed].map(|text| seconds.replace_all(text.trim(), "TIME"));
    let [shown, printed] =
        [&shown, &printed].map(|text| text.lines().map(str::trim_end).collect::<Vec<_>>());
    lines_agree(&shown, &printed)
}

fn lines_agree(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [first, rest @ ..] if matches!(first.trim(), "..." | "…") => {
            (0..=printed.len()).any(|skipped| lines_agree(rest, &printed[skipped..]))
        }
        [first, rest @ ..] => {
            let is_same = |line: &&str| match first.strip_suffix('…') {
                Some(start) => line.starts_with(start),
                None => line == first,
            };
            printed.first().is_some_and(is_same) && lines_agree(rest, &printed[1..])
        }
    }
}
