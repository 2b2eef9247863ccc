//! What the README shows is what `tgc` does.

use crate::folder::{Folder, fenced, repository_files, repository_text};

#[test]
fn the_programs_behave_as_shown() {
    let readme = repository_text("README.md");
    let [add, reverse] = fenced(&readme, "python")[..] else {
        panic!("the README has two programs");
    };
    let folder = Folder::with(&[("add.tk", add), ("reverse.tk", reverse)]);
    assert_eq!(
        folder.output("run add.tk"),
        "[ 0 11 22 33 44 55 66 77 88 99]\n"
    );
    let transcript = folder.transcript(1, &["run reverse.tk"]);
    assert_eq!(fenced(&readme, "console")[0].trim(), transcript.trim());
}

#[test]
fn every_page_of_the_manual_is_listed() {
    let readme = repository_text("README.md");
    for path in repository_files("docs", "md") {
        let page = format!("docs/{}", path.file_name().unwrap().display());
        assert!(readme.contains(&format!("| [{page}]({page}) |")), "{page}");
    }
}
