//! When are diagnostics published? Once when a revision is analysed, and again when its run ends.
//!
//! The next edit drops the [`Check`], which ends its task. Edits and tasks share one thread, so
//! nothing is published for an outdated text, and of a burst of edits only the last is analysed.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tgc_ide::Run;
use tokio::sync::{Notify, Semaphore};
use tokio::task::AbortHandle;
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use crate::capabilities::EditorCan;
use crate::diagnostics;
use crate::revision::Revision;

/// Each may take its whole budget of memory, and an edit to a library rechecks many documents.
const RUNS_AT_ONCE: usize = 3;
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Checker {
    pub editor_can: OnceLock<EditorCan>,
    client: Client,
    runs: Semaphore,
    run_ended: Notify,
}

/// The analysis and run of a revision, in the background.
pub(crate) struct Check {
    pub revision: Arc<Revision>,
    task: Option<AbortHandle>,
}

impl Check {
    /// For a Python file that is none of our business. Requests about it get empty answers.
    pub fn idle(revision: Revision) -> Self {
        revision.end_run(None);
        Self {
            revision: Arc::new(revision),
            task: None,
        }
    }
}

impl Drop for Check {
    fn drop(&mut self) {
        self.task.iter().for_each(AbortHandle::abort);
        self.revision.cancel();
    }
}

impl Checker {
    pub fn new(client: Client) -> Self {
        Self {
            editor_can: OnceLock::new(),
            client,
            runs: Semaphore::new(RUNS_AT_ONCE),
            run_ended: Notify::new(),
        }
    }

    pub fn start(self: &Arc<Self>, revision: Revision) -> Check {
        let revision = Arc::new(revision);
        let task = tokio::spawn(self.clone().check(revision.clone())).abort_handle();
        Check {
            revision,
            task: Some(task),
        }
    }

    /// Whenever a run has ended, tells the editor to ask again for what the run may have changed.
    pub async fn refresh(self: Arc<Self>, editor_can: EditorCan) {
        loop {
            self.run_ended.notified().await;
            if editor_can.refresh_hints {
                _ = self.client.inlay_hint_refresh().await;
            }
            if editor_can.refresh_tokens {
                _ = self.client.semantic_tokens_refresh().await;
            }
        }
    }

    async fn check(self: Arc<Self>, revision: Arc<Revision>) {
        if let Err(error) = self.analyse_and_run(&revision).await {
            revision.end_run(None);
            let message = format!("{}: {}", revision.text.uri, error.message);
            self.client.log_message(MessageType::ERROR, message).await;
        }
        self.run_ended.notify_one();
    }

    async fn analyse_and_run(&self, revision: &Arc<Revision>) -> Result<()> {
        let started = Instant::now();
        self.publish(revision, None).await?;
        // Compiling for a run cannot be cancelled, and takes a few times as long as the analysis.
        // In a burst of edits it would only be in the way of the next analysis.
        tokio::time::sleep((started.elapsed() / 2).min(LONGEST_PAUSE)).await;
        let _permit = self.runs.acquire().await;
        let run = revision.run().await?;
        revision.end_run(run.clone());
        if run.as_deref().and_then(Run::findings).is_some() {
            self.publish(revision, run).await?;
        }
        Ok(())
    }

    async fn publish(&self, revision: &Arc<Revision>, run: Option<Arc<Run>>) -> Result<()> {
        let found = revision
            .answer(move |revision, analysis| {
                // Left to the run, a race beside an error would blink on each edit.
                revision.repair(analysis);
                diagnostics::all(revision, analysis, run.as_deref())
            })
            .await;
        let shown = match &found {
            Ok(found) => found.clone(),
            Err(error) => vec![diagnostics::unchecked(&error.message)],
        };
        let (uri, version) = (revision.text.uri.clone(), Some(revision.version));
        let editor_can = self.editor_can.get().copied().unwrap_or_default();
        let fit = |found| editor_can.fit_diagnostic(&uri, found);
        let shown = shown.into_iter().map(fit).collect();
        self.client.publish_diagnostics(uri, shown, version).await;
        found.map(drop)
    }
}
