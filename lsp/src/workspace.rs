//! Which documents are open, and which must be checked again after a change? Nothing here waits,
//! so changes take effect in the order in which they arrive.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tgc_driver::FileKind;
use tgc_simulator::Focus;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use crate::captures::Captures;
use crate::checking::{Check, Checker};
use crate::neighbours::Neighbours;
use crate::revision::{Locks, Revision};
use crate::text::{self, Text};

pub(crate) struct Workspace {
    documents: BTreeMap<Url, Document>,
    checker: Arc<Checker>,
}

struct Document {
    path: Option<PathBuf>,
    kind: FileKind,
    python: Option<Python>,
    version: i32,
    /// Exactly as the editor has it.
    raw: String,
    text: Arc<Text>,
    focus: Focus,
    locks: Locks,
    check: Option<Check>,
}

struct Python {
    /// From then on it is checked, if only to take its diagnostics back.
    has_been_script: bool,
    captures: Arc<Captures>,
}

impl Workspace {
    pub fn new(checker: Arc<Checker>) -> Self {
        Self {
            documents: BTreeMap::new(),
            checker,
        }
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let path = path_of(&item.uri);
        let shown = path.as_deref().unwrap_or(Path::new(item.uri.path()));
        let kind = match (item.language_id.as_str(), FileKind::of(shown)) {
            ("tk", _) => FileKind::Source,
            ("tgpu", _) | (_, Some(FileKind::Assembly)) => FileKind::Assembly,
            _ => FileKind::Source,
        };
        let is_python = match item.language_id.as_str() {
            "tk" | "tgpu" => false,
            id => id == "python" || shown.extension().is_some_and(|it| it == "py"),
        };
        let name = shown.file_name().unwrap_or_default().to_string_lossy();
        let document = Document {
            text: Arc::new(Text::new(item.uri.clone(), &name, &item.text)),
            path,
            kind,
            python: is_python.then(|| Python {
                has_been_script: false,
                captures: Arc::new(Captures::new(None)),
            }),
            version: item.version,
            raw: item.text,
            focus: Focus::default(),
            locks: Locks::default(),
            check: None,
        };
        self.documents.insert(item.uri.clone(), document);
        self.check(&item.uri);
        self.check_importers(&item.uri);
    }

    pub fn edit(&mut self, edit: DidChangeTextDocumentParams) {
        let uri = edit.text_document.uri;
        let Some(document) = self.documents.get_mut(&uri) else {
            return;
        };
        for change in edit.content_changes {
            text::apply(&mut document.raw, change);
        }
        let name = document.text.file.name();
        document.text = Arc::new(Text::new(uri.clone(), name, &document.raw));
        document.version = edit.text_document.version;
        self.check(&uri);
        self.check_importers(&uri);
    }

    pub fn close(&mut self, uri: &Url) {
        self.documents.remove(uri);
        self.check_importers(uri);
    }

    pub fn close_all(&mut self) {
        self.documents.clear();
    }

    /// An open document hides the file on disk.
    pub fn changed_on_disk(&mut self, uri: &Url) {
        if !self.documents.contains_key(uri) {
            self.check_importers(uri);
        }
    }

    /// Checks each script again whose captures have changed.
    pub fn notice_captures(&mut self) {
        for revision in self.revisions() {
            if (revision.captures.as_ref()).is_some_and(|it| it.is_outdated()) {
                self.check(&revision.text.uri);
            }
        }
    }

    pub fn set_focus(&mut self, uri: &Url, focus: Focus) {
        if let Some(document) = self.documents.get_mut(uri) {
            document.focus = focus;
            self.check(uri);
        }
    }

    pub fn revision(&self, uri: &Url) -> Option<Arc<Revision>> {
        self.documents.get(uri)?.revision().cloned()
    }

    /// Not every editor tells of changes on disk, so this comes before any answer that points into
    /// an imported file.
    pub fn reread_imports(&mut self, uri: &Url) {
        if (self.revision(uri)).is_some_and(|revision| revision.neighbours.is_outdated()) {
            self.check(uri);
        }
    }

    pub fn open_files(&self) -> HashMap<PathBuf, Arc<Text>> {
        (self.documents.values())
            .filter_map(|document| Some((document.path.clone()?, document.text.clone())))
            .collect()
    }

    fn revisions(&self) -> Vec<Arc<Revision>> {
        let revisions = self.documents.values().filter_map(Document::revision);
        revisions.cloned().collect()
    }

    fn check_importers(&mut self, uri: &Url) {
        let Some(path) = path_of(uri) else { return };
        for revision in self.revisions() {
            if revision.text.uri != *uri && revision.depends_on(&path) {
                self.check(&revision.text.uri);
            }
        }
    }

    /// Replaces the document's revision, which ends the check of the one before.
    fn check(&mut self, uri: &Url) {
        let open = self.open_files();
        let Some(document) = self.documents.get_mut(uri) else {
            return;
        };
        let mut revision = Revision::new(
            document.text.clone(),
            document.version,
            document.kind,
            document.focus,
            Neighbours::new(document.path.as_deref(), open),
            document.locks.clone(),
        );
        if let Some(python) = &mut document.python {
            let is_new = !python.has_been_script && tgc_ide::is_script(document.text.file.text());
            if is_new || python.captures.is_outdated() {
                python.captures = Arc::new(Captures::new(document.path.as_deref()));
            }
            python.has_been_script |= is_new;
            revision.captures = Some(python.captures.clone());
        }
        document.check = Some(match &document.python {
            Some(python) if !python.has_been_script => Check::idle(revision),
            _ => self.checker.start(revision),
        });
    }
}

impl Document {
    fn revision(&self) -> Option<&Arc<Revision>> {
        self.check.as_ref().map(|check| &check.revision)
    }
}

pub(crate) fn path_of(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}
