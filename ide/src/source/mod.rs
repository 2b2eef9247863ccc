//! The answers for a `.tk` file. All of them read one [`Outline`], which is made once per edit.

mod completion;
pub(crate) mod cursor;
mod describe;
mod hover;
mod meaning;
mod navigation;
mod rename;
mod signature;
mod symbols;
#[cfg(test)]
mod tests;
mod tokens;
mod type_hints;
mod typing;

use std::sync::{Arc, OnceLock};

use tgc_compiler::editor::Wider;
use tgc_compiler::{Imports, NoImports, Outline};
use tgc_diagnostics::{FileId, SourceFile};
use tgc_driver::{Findings, Input};

use crate::repair::{Omissions, Repaired, Sketch};
use crate::script::Replay;

/// The file that was asked about, among those that it imports.
const MAIN: FileId = FileId(0);

/// One version of a file, with all that it imports.
pub(crate) struct Source {
    file: Arc<SourceFile>,
    outline: Outline,
    findings: Findings,
    /// Worked out by the first hover that needs it.
    wider: OnceLock<Vec<Wider>>,
    /// In a Python file, what has been left out to get this text.
    omissions: Option<Omissions>,
    /// Captured launches that stand in for the host code.
    replay: Option<Arc<Replay>>,
    repaired: OnceLock<Option<Repaired>>,
}

impl Source {
    pub fn analyse(file: Arc<SourceFile>, imports: &(dyn Imports + Sync)) -> Self {
        Self::new(file, imports, None)
    }

    /// Only the functions that a capture names, with the types and globals that they had then.
    pub fn replaying(sketch: &Arc<Sketch>, replay: Arc<Replay>) -> Self {
        let source = Self::new(sketch.file.clone(), &NoImports, Some(replay));
        source.left_by(Omissions::new(sketch.clone(), true))
    }

    pub fn new(
        file: Arc<SourceFile>,
        imports: &(dyn Imports + Sync),
        replay: Option<Arc<Replay>>,
    ) -> Self {
        let (outline, findings) = match &replay {
            Some(replay) => tgc_driver::outline_excerpts(&replay.kernels(&file)),
            None => tgc_driver::outline(&file, imports),
        };
        Self {
            file,
            outline,
            findings,
            wider: OnceLock::new(),
            omissions: None,
            replay,
            repaired: OnceLock::new(),
        }
    }

    pub fn left_by(mut self, omissions: Omissions) -> Self {
        self.omissions = Some(omissions);
        self
    }

    pub fn omissions(&self) -> Option<&Omissions> {
        self.omissions.as_ref()
    }

    pub fn replay(&self) -> Option<&Arc<Replay>> {
        self.replay.as_ref()
    }

    /// What runs this text of the file.
    pub fn input(&self, file: &Arc<SourceFile>) -> Input {
        match &self.replay {
            Some(replay) => replay.input(file),
            None => Input::Source(file.clone()),
        }
    }

    /// `None` if the file compiles, or if nothing of it does. Only the first call's `is_wanted` counts.
    pub fn repaired(
        &self,
        imports: &(dyn Imports + Sync),
        is_wanted: impl Fn() -> bool,
    ) -> Option<&Repaired> {
        let repair = || (!self.outline.can_run).then(|| Repaired::new(self, imports, is_wanted))?;
        self.repaired.get_or_init(repair).as_ref()
    }

    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    /// What `tgc check --static` reports.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// With those beside its errors, once it has been repaired.
    pub fn known_findings(&self) -> &Findings {
        let repaired = self.repaired.get().and_then(Option::as_ref);
        repaired.map_or(&self.findings, |it| &it.findings)
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }
}
