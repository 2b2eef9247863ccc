//! `tgc mimd`, end to end.

mod agreement;
mod commands;
mod faults;
#[expect(dead_code, reason = "the tests of the other commands use the rest")]
#[path = "../command/folder.rs"]
mod folder;
mod programs;

use folder::{Folder, repository_files};

/// A scratch folder with a copy of `examples/mimd/`.
fn examples() -> Folder {
    let folder = Folder::with(&[]);
    for extension in ["tk", "mog"] {
        for path in repository_files("examples/mimd", extension) {
            let name = path.file_name().unwrap().to_str().unwrap();
            folder.write(name, std::fs::read(&path).unwrap());
        }
    }
    folder
}
