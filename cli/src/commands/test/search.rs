//! Which files may hold tests? Those that are named, and the sources in the folders that are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tgc_driver::Refusal;

use crate::files::cannot;

pub struct Candidate {
    pub path: PathBuf,
    /// The user named it, or its name says so. It must then be readable.
    pub is_meant_for_tests: bool,
}

#[derive(Default)]
struct Search {
    found: Vec<Candidate>,
    seen: HashSet<PathBuf>,
}

/// In the order given, each folder in order of name, and each file once. The search
/// keeps out of the folder `avoided`, which is a real path.
pub fn candidates(paths: &[PathBuf], avoided: Option<&Path>) -> Result<Vec<Candidate>, Refusal> {
    let mut search = Search::default();
    search.seen.extend(avoided.map(Path::to_owned));
    for path in paths {
        if path.is_dir() {
            search.folder(path)?;
        } else {
            search.file(path, true);
        }
    }
    Ok(search.found)
}

impl Search {
    fn folder(&mut self, folder: &Path) -> Result<(), Refusal> {
        let unreadable = |error: io::Error| cannot("read", folder.display(), &error);
        // A link may lead back to a folder that holds it.
        if !self
            .seen
            .insert(fs::canonicalize(folder).map_err(unreadable)?)
        {
            return Ok(());
        }
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(unreadable)?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name());
            let name = name.to_string_lossy();
            let is_named_test = name.starts_with("test_");
            let is_source = name.ends_with(".tk") || is_named_test && name.ends_with(".py");
            if name.starts_with('.') {
                continue;
            } else if path.is_dir() {
                self.folder(&path)?;
            } else if is_source && (path.is_file() || !path.exists()) {
                // Reading a pipe would wait for ever, but a link to nothing deserves its error.
                self.file(&path, is_named_test);
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, is_meant_for_tests: bool) {
        // Links to one test file from two folders import different files, so both count.
        let place = std::path::absolute(path).ok().and_then(|path| {
            Some(
                fs::canonicalize(path.parent()?)
                    .ok()?
                    .join(path.file_name()?),
            )
        });
        if place.is_none_or(|place| self.seen.insert(place)) {
            self.found.push(Candidate {
                path: path.strip_prefix(".").unwrap_or(path).to_owned(),
                is_meant_for_tests,
            });
        }
    }
}
