//! What is known about a document between two edits? Its text, which never changes, and an
//! analysis and a run, each made at most once and off the async thread.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tgc_diagnostics::{FileId, Sources, Span};
use tgc_driver::FileKind;
use tgc_ide::{Analysis, Run};
use tgc_simulator::{Focus, Monitor};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, timeout_at};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Location;

use crate::captures::Captures;
use crate::neighbours::Neighbours;
use crate::text::Text;

/// For so long after an edit, an answer that shows values waits for the run.
const PATIENCE: Duration = Duration::from_millis(100);

pub(crate) struct Revision {
    pub text: Arc<Text>,
    pub version: i32,
    pub focus: Focus,
    pub neighbours: Neighbours,
    /// Only a Python file has these.
    pub captures: Option<Arc<Captures>>,
    kind: FileKind,
    made: Instant,
    locks: Locks,
    analysis: OnceLock<Result<Analysis>>,
    monitor: Monitor,
    progress: watch::Sender<Progress>,
}

/// The revisions of a document share these, to have one analysis and one run going at a time.
#[derive(Clone, Default)]
pub(crate) struct Locks {
    analysis: Arc<Mutex<()>>,
    run: Arc<Mutex<()>>,
}

#[derive(Clone)]
pub(crate) enum Progress {
    Running,
    /// `None` if there was nothing to run, or the run was cancelled or failed.
    Ended(Option<Arc<Run>>),
}

impl Progress {
    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Running => None,
            Self::Ended(run) => run.as_deref(),
        }
    }
}

impl Revision {
    pub fn new(
        text: Arc<Text>,
        version: i32,
        kind: FileKind,
        focus: Focus,
        neighbours: Neighbours,
        locks: Locks,
    ) -> Self {
        Self {
            text,
            version,
            focus,
            neighbours,
            captures: None,
            kind,
            made: Instant::now(),
            locks,
            analysis: OnceLock::new(),
            monitor: Monitor::default(),
            progress: watch::Sender::new(Progress::Running),
        }
    }

    /// Works out an answer from the analysis. A caller that gives up before its turn costs nothing.
    pub async fn answer<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Analysis) -> T + Send + 'static,
    ) -> Result<T> {
        let turn = match self.analysis.get() {
            Some(_) => None,
            None => Some(self.locks.analysis.clone().lock_owned().await),
        };
        let this = self.clone();
        off_thread(move || {
            let analysis = this.analysis.get_or_init(|| {
                let (file, imports) = (this.text.file.clone(), &this.neighbours);
                match &this.captures {
                    Some(captures) => Ok(Analysis::of_python(file, imports, || captures.newest())),
                    None => Analysis::new(this.kind, file, imports).map_err(refusal),
                }
            });
            drop(turn);
            Ok(work(&this, analysis.as_ref().map_err(Error::clone)?))
        })
        .await?
    }

    /// Finds what the file's errors hide from its analysis.
    pub fn repair(&self, analysis: &Analysis) {
        analysis.repair(&self.neighbours, &self.monitor);
    }

    /// Runs the program, once the run of an earlier revision has stopped.
    pub async fn run(self: &Arc<Self>) -> Result<Option<Arc<Run>>> {
        let turn = self.locks.run.clone().lock_owned().await;
        self.answer(move |this, analysis| {
            let _turn = turn;
            let run = analysis.run(&this.neighbours, this.focus, &this.monitor);
            run.map(Arc::new)
        })
        .await
    }

    /// Lets those who wait for the run go on.
    pub fn end_run(&self, run: Option<Arc<Run>>) {
        self.progress.send_replace(Progress::Ended(run));
    }

    /// Stops the run, if it is still going.
    pub fn cancel(&self) {
        self.monitor.cancel();
        if matches!(self.progress(), Progress::Running) {
            self.end_run(None);
        }
    }

    /// Its names and its outline are left to the editor's own Python support.
    pub fn is_python(&self) -> bool {
        self.captures.is_some()
    }

    pub fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled()
    }

    pub fn progress(&self) -> Progress {
        self.progress.borrow().clone()
    }

    pub async fn wait_for_run(&self) -> Progress {
        let has_ended = |progress: &Progress| matches!(progress, Progress::Ended(_));
        _ = self.progress.subscribe().wait_for(has_ended).await;
        self.progress()
    }

    pub async fn wait_briefly_for_run(&self) -> Progress {
        _ = timeout_at(self.made + PATIENCE, self.wait_for_run()).await;
        self.progress()
    }

    /// Whether a change to that file may make this revision wrong.
    pub fn depends_on(&self, path: &Path) -> bool {
        match self.analysis.get() {
            Some(_) => self.neighbours.has_asked_for(path),
            None => self.kind == FileKind::Source && self.neighbours.could_import(path),
        }
    }

    /// `None` for the source inside a compiled file, which no editor can open.
    pub fn text_of(
        &self,
        analysis: &Analysis,
        sources: &Sources,
        file: FileId,
    ) -> Option<Arc<Text>> {
        if file == analysis.file() {
            return Some(self.text.clone());
        }
        self.neighbours.named(sources.get(file)?.name())
    }

    pub fn location(&self, analysis: &Analysis, sources: &Sources, span: Span) -> Option<Location> {
        let text = self.text_of(analysis, sources, span.file)?;
        Some(Location::new(text.uri.clone(), text.range(span)))
    }
}

/// The error of a sound request that cannot be granted.
pub(crate) fn refusal(reason: impl Into<String>) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error {
        code: REQUEST_FAILED.into(),
        message: reason.into().into(),
        data: None,
    }
}

/// A panic in `work` becomes the error of this one call.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|cause| Error {
            message: format!("a bug in tgc stopped this: {cause}").into(),
            ..Error::internal_error()
        })
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use tower_lsp::jsonrpc::ErrorCode;

    use super::*;

    #[tokio::test]
    async fn a_panic_fails_one_answer_only() {
        let text = Text::new("untitled:a".parse().unwrap(), "a.tk", "print(x)\n");
        let revision = Arc::new(Revision::new(
            Arc::new(text),
            1,
            FileKind::Source,
            Focus::default(),
            Neighbours::new(None, HashMap::new()),
            Locks::default(),
        ));
        let failed = revision.answer::<()>(|_, _| panic!("on purpose")).await;
        assert_eq!(failed.unwrap_err().code, ErrorCode::InternalError);
        let next = revision.answer(|_, analysis| analysis.findings(None).has_errors());
        assert_eq!(next.await, Ok(true));
    }
}
