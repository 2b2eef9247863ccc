//! One student's folder, and the files that may be read from it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tgc_compiler::Imports;
use tgc_diagnostics::{SourceFile, visible};
use tgc_driver::Refusal;

use super::assignment::{TestFile, private_import};
use crate::files::{Inputs, cannot};
use crate::show;

/// An unpacked archive often has a folder or two around the work.
const MOST_DEPTH: usize = 4;

pub struct Submission {
    /// That of the folder, on one line and safe to show.
    pub name: String,
    pub folder: PathBuf,
}

impl Submission {
    pub fn new(folder: PathBuf) -> Self {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let name = visible(&name).replace('\n', "\\n").replace('\t', "\\t");
        Self { name, folder }
    }

    /// In order of name.
    pub fn all_in(class: &Path) -> Result<Vec<Self>, Refusal> {
        let paths = entries(class).map_err(|error| cannot("read", class.display(), &error))?;
        let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| it.is_dir());
        if folders.is_empty() {
            let refusal = Refusal::new(format!("{} holds no submission", class.display()));
            return Err(refusal.help("give each student a folder in it, and unpack any archives"));
        }
        for file in files {
            show::note(&format!(
                "{} is not a folder, so it is not graded",
                file.display()
            ));
        }
        Ok(folders.into_iter().map(Self::new).collect())
    }

    /// An error is the reason.
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        if self.folder.is_symlink() {
            return Err(format!(
                "{} is a link, and not a folder",
                self.folder.display()
            ));
        }
        let path = self.find(module)?;
        let [real, home] = [&path, &self.folder].map(|it| fs::canonicalize(it).ok());
        match real.zip(home) {
            // Reading a pipe would wait for ever.
            Some((real, home)) if real.starts_with(&home) && real.is_file() => {
                Inputs::new(&path).source(&path)
            }
            _ => Err(format!(
                "{} leads to no file inside the submission",
                path.display()
            )),
        }
    }

    /// The module's file that is least deep. Capitals count only if that settles a tie.
    fn find(&self, module: &str) -> Result<PathBuf, String> {
        let mut folders = vec![self.folder.clone()];
        for _ in 0..=MOST_DEPTH {
            let paths = folders
                .iter()
                .flat_map(|it| entries(it).unwrap_or_default());
            let files: Vec<PathBuf>;
            (folders, files) = paths.partition(|it| it.is_dir() && !it.is_symlink());
            for name in ["tk", "py"].map(|extension| format!("{module}.{extension}")) {
                let is_named = |path: &&PathBuf| {
                    path.file_name()
                        .is_some_and(|it| it.eq_ignore_ascii_case(&name))
                };
                let mut found: Vec<&PathBuf> = files.iter().filter(is_named).collect();
                if found.iter().any(|it| it.ends_with(&name)) {
                    found.retain(|it| it.ends_with(&name));
                }
                match found[..] {
                    [] => {}
                    [only] => return Ok(only.clone()),
                    [one, other, ..] => {
                        return Err(format!(
                            "it could be {} or {}",
                            one.display(),
                            other.display()
                        ));
                    }
                }
            }
        }
        Err(format!("{} has no {module}.tk", self.folder.display()))
    }
}

/// In order of name, without what tools leave behind.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") && name != "__MACOSX" {
            paths.push(folder.join(name));
        }
    }
    paths.sort();
    Ok(paths)
}

/// What one test file imports while it grades one submission.
pub struct Modules<'a> {
    pub tests: &'a TestFile,
    pub submission: &'a Submission,
}

impl Imports for Modules<'_> {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let TestFile {
            helpers, libraries, ..
        } = self.tests;
        if let Some(helper) = helpers.get(module) {
            return Ok(SourceFile::new(helper.name(), helper.text()));
        }
        if libraries.contains(module) {
            return Err("a submission cannot replace a library".to_owned());
        }
        let file = self.submission.read(module)?;
        match private_import(&file, helpers) {
            Some(private) => Err(format!(
                "it imports `{private}`, which is for the tests alone"
            )),
            None => Ok(file),
        }
    }
}
