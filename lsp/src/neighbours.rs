//! What does an `import` find? An open document in the same folder, or else the file on disk. Each
//! module is looked up once for a revision, so its analysis and its run see the same text.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tgc_compiler::Imports;
use tgc_diagnostics::{SourceFile, decode_text};
use tgc_driver::FileKind;
use tower_lsp::lsp_types::Url;

use crate::text::Text;

/// Of the files that an import may read, in the order in which it tries them.
pub(crate) const EXTENSIONS: [&str; 2] = ["tk", "py"];

pub(crate) struct Neighbours {
    /// `None` for a document that is not a file.
    folder: Option<PathBuf>,
    open: HashMap<PathBuf, Arc<Text>>,
    asked: Mutex<HashMap<String, Result<Arc<Text>, String>>>,
}

impl Neighbours {
    pub fn new(path: Option<&Path>, open: HashMap<PathBuf, Arc<Text>>) -> Self {
        Self {
            folder: path.and_then(Path::parent).map(Path::to_owned),
            open,
            asked: Mutex::default(),
        }
    }

    /// The imported file that goes by this name in the sources.
    pub fn named(&self, name: &str) -> Option<Arc<Text>> {
        let asked = self.asked();
        let mut found = asked.values().flatten();
        found.find(|text| text.file.name() == name).cloned()
    }

    pub fn could_import(&self, path: &Path) -> bool {
        self.folder.is_some() && path.parent() == self.folder.as_deref()
    }

    /// Also true of a file that was missing.
    pub fn has_asked_for(&self, path: &Path) -> bool {
        let module = path.file_stem().unwrap_or_default().to_string_lossy();
        self.could_import(path) && self.asked().contains_key(&*module)
    }

    /// Whether an import would now find something else than it did.
    pub fn is_outdated(&self) -> bool {
        let asked = self.asked().clone();
        asked
            .iter()
            .any(|(module, then)| match (then, self.find(module)) {
                (Ok(then), Ok(now)) => then.uri != now.uri || then.file.text() != now.file.text(),
                (then, now) => then.is_ok() != now.is_ok(),
            })
    }

    fn find(&self, module: &str) -> Result<Arc<Text>, String> {
        let Some(folder) = &self.folder else {
            return Err("save this file first, so that it has files beside it".to_owned());
        };
        for name in EXTENSIONS.map(|extension| format!("{module}.{extension}")) {
            let path = folder.join(&name);
            if let Some(text) = self.open.get(&path) {
                return Ok(text.clone());
            }
            // Opening a named pipe would wait.
            if path.is_file() {
                return load(&path, &name).map_err(|why| format!("cannot read {name}: {why}"));
            }
        }
        Err(format!("there is no {module}.tk beside this file"))
    }

    fn asked(&self) -> MutexGuard<'_, HashMap<String, Result<Arc<Text>, String>>> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Imports for Neighbours {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let known = self.asked().get(module).cloned();
        let found = known.unwrap_or_else(|| self.find(module));
        self.asked().insert(module.to_owned(), found.clone());
        found.map(|text| SourceFile::new(text.file.name(), text.file.text()))
    }
}

pub(crate) fn load(path: &Path, name: &str) -> Result<Arc<Text>, String> {
    let limit = FileKind::Source.size_limit();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| error.kind().to_string())?;
    if bytes.len() as u64 > limit {
        return Err(format!("it is over the limit of {} MiB", limit >> 20));
    }
    let raw = decode_text(&bytes).map_err(|error| error.to_string())?;
    let uri = Url::from_file_path(path).map_err(|()| "its path is not absolute")?;
    // An editor that opens the file does not show its byte order mark.
    let raw = raw.strip_prefix('\u{feff}').unwrap_or(&raw);
    Ok(Arc::new(Text::new(uri, name, raw)))
}
