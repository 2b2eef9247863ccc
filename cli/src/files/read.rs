//! Reads a program, its imports and its array files, and remembers them so that no output replaces
//! one. Nothing is read past its size limit, so an endless file is as harmless as a huge one.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tgc_compiler::{Imports, Options};
use tgc_diagnostics::{Code, SourceFile, decode_text, with_commas};
use tgc_driver::{ArrayFormat, Capture, Data, Failure, FileKind, Input, Job, Refusal, machine};
use tgc_simulator::hardware::Description;

use super::{cannot, folder_of, is_same};

/// The files that one program draws on.
pub struct Inputs {
    main: PathBuf,
    read: Mutex<Vec<PathBuf>>,
}

impl Inputs {
    pub fn new(main: &Path) -> Self {
        Self {
            main: main.to_owned(),
            read: Mutex::default(),
        }
    }

    /// Reads the main file. It is of the `assumed` kind if its name does not tell.
    pub fn job(&self, assumed: Option<FileKind>, options: Options) -> Result<Job<'_>, Failure> {
        let path = &self.main;
        if assumed.is_none() && path.join(Capture::INDEX_FILE).exists() {
            let (name, capture) = (path.display().to_string(), Arc::new(self.capture(path)?));
            return Ok(Job::new(Input::Capture { name, capture }, self, options));
        }
        let Some(kind) = FileKind::of(path).or(assumed) else {
            return Err(unknown_kind(path).into());
        };
        let bytes = self.bytes(path, kind.size_limit())?;
        Ok(Job::new(
            Input::decode(&path.to_string_lossy(), kind, &bytes)?,
            self,
            options,
        ))
    }

    /// Reads the main file as text, whatever its name.
    pub fn text(&self) -> Result<Arc<SourceFile>, Failure> {
        match self.job(Some(FileKind::Source), Options::default())?.input {
            Input::Source(file) | Input::Ir(file) | Input::Assembly(file) => Ok(file),
            other => Err(Refusal::new(format!("{} is not text", other.name())).into()),
        }
    }

    pub fn array(&self, path: &Path, max_memory: u64) -> Result<Data, Refusal> {
        let format = ArrayFormat::of(path)?;
        let limit = format.size_limit(max_memory);
        let too_big = || {
            let message = format!(
                "{} is over the limit of {} bytes",
                path.display(),
                with_commas(limit)
            );
            Refusal::new(message)
                .code(Code::Limit)
                .help("a `.npy` file may be as big as `--max-memory` allows")
        };
        if fs::metadata(path).is_ok_and(|file| file.len() > limit) {
            return Err(too_big());
        }
        let bytes = self.bytes(path, limit)?;
        if bytes.len() as u64 > limit {
            return Err(too_big());
        }
        format.read(&path.to_string_lossy(), &bytes)
    }

    pub fn machine(&self, path: &Path) -> Result<Description, Refusal> {
        let bytes = self.bytes(path, machine::SIZE_LIMIT)?;
        machine::read(&path.to_string_lossy(), &bytes)
    }

    /// The input that `path` is another name for, if any.
    pub(super) fn same_as(&self, path: &Path) -> Option<PathBuf> {
        self.paths()
            .iter()
            .find(|input| is_same(input, path))
            .cloned()
    }

    /// At most one byte more than `limit`.
    pub(super) fn bytes(&self, path: &Path, limit: u64) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, &error))?;
        self.paths().push(path.to_owned());
        Ok(bytes)
    }

    fn paths(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Imports for Inputs {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let [usual, python] =
            ["tk", "py"].map(|extension| self.main.with_file_name(format!("{module}.{extension}")));
        let path = if !usual.exists() && python.exists() {
            python
        } else {
            usual
        };
        self.source(&path)
    }
}

impl Inputs {
    /// A source file beside the main one. An error is the reason.
    pub fn source(&self, path: &Path) -> Result<SourceFile, String> {
        let (name, limit) = (path.to_string_lossy(), FileKind::Source.size_limit());
        let bytes = self.bytes(path, limit).map_err(|refusal| refusal.message)?;
        if bytes.len() as u64 > limit {
            return Err(format!("{name} is over the limit of {} MiB", limit >> 20));
        }
        let text = decode_text(&bytes).map_err(|error| format!("{name}: {error}"))?;
        Ok(SourceFile::new(name, &text))
    }
}

fn unknown_kind(path: &Path) -> Refusal {
    match fs::metadata(path) {
        Err(error) => unreadable(path, &error),
        Ok(found) if found.is_dir() => unreadable(path, &io::ErrorKind::IsADirectory.into()),
        Ok(_) => Refusal::new(format!(
            "cannot tell what kind of file {} is",
            path.display()
        ))
        .help("a program's name ends in `.tk`, `.py`, `.tir`, `.json`, `.tgpu` or `.tgb`"),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Refusal {
    const MOST_NEIGHBOURS: usize = 1000;
    let refusal = cannot("read", path.display(), error);
    let (io::ErrorKind::NotFound, Some(name)) = (error.kind(), path.file_name()) else {
        return refusal;
    };
    let entries = fs::read_dir(folder_of(path))
        .into_iter()
        .flatten()
        .flatten()
        .take(MOST_NEIGHBOURS);
    let neighbours: Vec<String> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    let with_extension = format!("{}.tk", name.display());
    if neighbours.contains(&with_extension) {
        return refusal.help(format!("did you mean `{with_extension}`?"));
    }
    refusal.suggest(
        &name.to_string_lossy(),
        neighbours.iter().map(String::as_str),
    )
}
