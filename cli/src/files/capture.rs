//! The folder of a capture. It names each source file by the way to it from there, so that a
//! project can move with its captures.

use std::fs;
use std::path::{Path, PathBuf};

use pathdiff::diff_paths;
use tgc_compiler::excerpt::PythonFile;
use tgc_diagnostics::Code;
use tgc_driver::{Capture, Refusal};

use super::{Inputs, Target, cannot};
use crate::show;

/// More than the machine has addresses for.
const SIZE_LIMIT: u64 = 8 << 30;

/// A folder that looks safe to store a capture in.
pub struct CaptureFolder {
    path: PathBuf,
    index: Target,
    memory: Target,
}

impl CaptureFolder {
    pub fn new(path: &Path) -> Result<Self, Refusal> {
        let made = fs::create_dir_all(path).and_then(|()| fs::canonicalize(path));
        let real = made.map_err(|error| cannot("make the folder", path.display(), &error))?;
        let files = [Capture::INDEX_FILE, Capture::MEMORY_FILE].map(|name| path.join(name));
        let is_ours = fs::read(&files[0]).is_ok_and(|bytes| Capture::is_index(&bytes));
        if let Some(other) = files.iter().find(|file| file.exists() && !is_ours) {
            let message = format!(
                "{} is there already, and is no part of a capture",
                other.display()
            );
            return Err(Refusal::new(message).help("give `--capture` a folder of its own"));
        }
        let [index, memory] = files.map(|file| Target::new(&file, &Inputs::new(path)));
        Ok(Self {
            path: real,
            index: index?,
            memory: memory?,
        })
    }

    pub fn write(&self, mut capture: Capture) -> Result<(), Refusal> {
        for file in capture.kernels.iter_mut().flat_map(|it| &mut it.files) {
            let way = |path: String| diff_paths(fs::canonicalize(path).ok()?, &self.path);
            file.path = file
                .path
                .take()
                .and_then(way)
                .map(|it| it.display().to_string());
        }
        let (index, memory) = capture.encode();
        self.index.write(&index)?;
        self.memory.write(&memory)
    }
}

impl Inputs {
    /// Reads a capture, with its kernels as their files have them now.
    pub(super) fn capture(&self, folder: &Path) -> Result<Capture, Refusal> {
        let [index, memory] = [Capture::INDEX_FILE, Capture::MEMORY_FILE].map(|name| {
            let path = folder.join(name);
            let size = fs::metadata(&path).map_or(0, |file| file.len());
            if size > SIZE_LIMIT {
                let message = format!(
                    "{} is over the limit of {} GiB",
                    path.display(),
                    SIZE_LIMIT >> 30
                );
                return Err(Refusal::new(message).code(Code::Limit));
            }
            self.bytes(&path, size)
        });
        let mut capture = Capture::decode(&folder.to_string_lossy(), &index?, &memory?)?;
        let mut gone = Vec::new();
        capture.revise(|file| {
            let Some(way) = &file.path else {
                return Ok(None);
            };
            let Ok(path) = fs::canonicalize(folder.join(way)) else {
                gone.extend((!gone.contains(&file.name)).then(|| file.name.clone()));
                return Ok(None);
            };
            // An editor gives a whole path, and can open only such a one.
            let here = fs::canonicalize(".").ok().filter(|_| folder.is_relative());
            let here = here.unwrap_or_default();
            let now = self
                .source(path.strip_prefix(here).unwrap_or(&path))
                .map_err(Refusal::new)?;
            let (name, text) = (now.name().to_owned(), now.text().to_owned());
            Ok(Some(PythonFile {
                name,
                text,
                path: Some(way.clone()),
            }))
        })?;
        for name in gone {
            show::note(&format!(
                "{name} is gone, so its kernels run as they were captured"
            ));
        }
        Ok(capture)
    }
}
