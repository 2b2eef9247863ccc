//! Which launches did the last run of a Python file capture? The editor's Run leaves them in
//! `.tgc/SCRIPT/` beside the script, and their kernels may lie in any file that it imports.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use tgc_driver::Capture;

const FOLDER: &str = ".tgc";
/// A file's own folder, and those above it in which a script that imports it may lie.
const LEVELS: usize = 4;
/// Twice what a capture holds by default.
const MOST_BYTES: u64 = 512 << 20;

/// The captures that may concern a file, as they were when they were listed.
pub(crate) struct Captures {
    file: Option<PathBuf>,
    listed: Vec<Stamp>,
    newest: OnceLock<Option<Arc<Capture>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    /// When the index and the memory were written, and their sizes.
    files: [(SystemTime, u64); 2],
    folder: PathBuf,
}

impl Captures {
    pub fn new(file: Option<&Path>) -> Self {
        Self {
            file: file.map(Path::to_owned),
            listed: list(file),
            newest: OnceLock::new(),
        }
    }

    pub fn is_outdated(&self) -> bool {
        self.listed != list(self.file.as_deref())
    }

    /// The newest that has code from the file. One that is damaged, or half written, counts as none.
    pub fn newest(&self) -> Option<Arc<Capture>> {
        let read = || {
            let file = self.file.as_deref()?;
            let mut by_age = self.listed.iter().rev();
            by_age.find_map(|it| it.read(file)).map(Arc::new)
        };
        self.newest.get_or_init(read).clone()
    }
}

/// The oldest comes first.
fn list(file: Option<&Path>) -> Vec<Stamp> {
    let folders = file
        .into_iter()
        .flat_map(|it| it.ancestors().skip(1).take(LEVELS));
    let entries = folders.filter_map(|it| fs::read_dir(it.join(FOLDER)).ok());
    let mut stamps: Vec<Stamp> = (entries.flatten().flatten())
        .filter_map(|entry| Stamp::of(entry.path()))
        .collect();
    stamps.sort();
    stamps
}

impl Stamp {
    fn of(folder: PathBuf) -> Option<Self> {
        let stamp = |name| {
            // Reading a named pipe would wait.
            let file = fs::metadata(folder.join(name))
                .ok()
                .filter(|it| it.is_file())?;
            Some((file.modified().ok()?, file.len())).filter(|it| it.1 <= MOST_BYTES)
        };
        let files = [stamp(Capture::INDEX_FILE)?, stamp(Capture::MEMORY_FILE)?];
        Some(Self { files, folder })
    }

    /// The document and the files beside it get their bare names, as they have for an import.
    fn read(&self, document: &Path) -> Option<Capture> {
        let [index, memory] =
            [Capture::INDEX_FILE, Capture::MEMORY_FILE].map(|it| fs::read(self.folder.join(it)));
        let mut capture = Capture::decode(FOLDER, &index.ok()?, &memory.ok()?).ok()?;
        let (own, mut is_concerned) = (fs::canonicalize(document).ok()?, false);
        for file in capture.kernels.iter_mut().flat_map(|it| &mut it.files) {
            let path =
                (file.path.as_ref()).and_then(|it| fs::canonicalize(self.folder.join(it)).ok());
            let name = match &path {
                Some(path) if *path == own => document.file_name()?,
                Some(path) if path.parent() == own.parent() => path.file_name()?,
                Some(path) => path.as_os_str(),
                None => "<gone>".as_ref(),
            };
            file.name = name.to_string_lossy().into_owned();
            is_concerned |= path.as_ref() == Some(&own);
        }
        is_concerned.then_some(capture)
    }
}
