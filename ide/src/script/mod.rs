//! The answers for a Python file, which are all about its kernels and device functions.
//!
//! Each of those belongs to one of two [`Source`]s, whose offsets are the file's own:
//! - `host.rs` reduces the script to what the subset can run. A kernel that this does not launch
//!   gets a sample launch, as in a `.tk` file.
//! - `replay.rs` takes over each kernel that the first does not launch for certain, if the last run
//!   captured it.

mod findings;
mod host;
mod replay;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use tgc_compiler::Imports;
use tgc_compiler::excerpt::FunctionExcerpt;
use tgc_diagnostics::{FileId, SourceFile, Sources, Span};
use tgc_driver::{Capture, FileKind, Findings};
use tgc_simulator::{Focus, Monitor};

use crate::answers::{self, Completion, Edit, Hint, Hover, Reference, Signature, Symbol, Token};
use crate::repair::{Doubts, Kind, Sketch, logical_lines};
use crate::run::Run;
use crate::source::Source;
pub(crate) use host::Modules;
pub(crate) use replay::Replay;

const FROM_HOST: &str = "The launch is that of this file's host code.";
const FROM_CAPTURE: &str =
    "The launch is from the capture of the last run, replayed on the text as it is now.";
const NO_RENAME: &str = "tgc renames nothing in a Python file";

/// Whether a Python file imports `numba.cuda` or `tgc`, and is not too big to compile.
pub fn is_script(text: &str) -> bool {
    let is_likely = text.contains("numba") && text.contains("cuda") || text.contains("tgc");
    if !is_likely || text.len() as u64 > FileKind::Source.size_limit() {
        return false;
    }
    let (mut has_numba, mut has_member) = (false, false);
    for line in logical_lines(text) {
        let words: Vec<&str> = line.iter().map(|it| &text[it.range.clone()]).collect();
        let imports = |module| match words[0] {
            "from" => words.get(1) == Some(&module),
            "import" => words
                .windows(2)
                .any(|it| matches!(it[0], "import" | ",") && it[1] == module),
            _ => false,
        };
        if imports("tgc") || imports("numba") && words.contains(&"cuda") {
            return true;
        }
        has_numba |= imports("numba");
        has_member |= words
            .windows(4)
            .any(|it| it[..3] == [".", "cuda", "."] && it[3] == "jit");
    }
    has_numba && has_member
}

pub(crate) struct Script {
    sketch: Arc<Sketch>,
    /// The host code's comes first. There are none if the file has no device code.
    parts: Vec<Source>,
    /// For each line, the part that answers for it.
    owners: Vec<Option<usize>>,
    /// Of the first part.
    doubts: Option<Doubts>,
    findings: Findings,
    /// The same with those beside the errors.
    repaired_findings: OnceLock<Findings>,
}

impl Script {
    pub fn analyse(
        file: Arc<SourceFile>,
        imports: &(dyn Imports + Sync),
        capture: impl FnOnce() -> Option<Arc<Capture>>,
    ) -> Self {
        let mut sources = Sources::default();
        sources.add(file.clone());
        let read = match is_script(file.text()) {
            true => file,
            false => Arc::new(SourceFile::new(file.name(), "")),
        };
        let sketch = Arc::new(Sketch::new(read));
        let places = sketch.places.iter().zip(&sketch.lines);
        let owners = places.map(|(place, line)| {
            place
                .device
                .filter(|_| line.kind != Kind::Decorator)
                .map(|_| 0)
        });
        let mut script = Self {
            owners: owners.collect(),
            sketch,
            parts: Vec::new(),
            doubts: None,
            findings: Findings::new(sources, Vec::new()),
            repaired_findings: OnceLock::new(),
        };
        if script.owners.iter().any(Option::is_some) {
            let host = host::reduce(&script.sketch, &Modules(imports));
            script.doubts = host.omissions().cloned().map(Doubts::new);
            script.parts.push(host);
            script.add_replay(imports, capture);
            script.findings = script.gather(script.parts.iter().map(Source::findings));
        }
        script
    }

    fn add_replay(
        &mut self,
        imports: &dyn Imports,
        capture: impl FnOnce() -> Option<Arc<Capture>>,
    ) {
        let sketch = self.sketch.clone();
        let mut hosted = host::launched_kernels(&sketch, &self.parts[0]);
        hosted.retain(|&it| !self.is_doubtful(it));
        let is_hosted = sketch.reached_from(hosted);
        if sketch
            .functions()
            .all(|it| is_hosted[it] || sketch.places[it].device != Some(it))
        {
            return;
        }
        let line_of = |function: &FunctionExcerpt| {
            let mut alike = sketch
                .functions()
                .filter(|&it| sketch.name_of(it) == function.name);
            alike.nth(function.skipped)
        };
        let is_wanted = |function: &FunctionExcerpt| {
            line_of(function)
                .is_some_and(|it| !is_hosted[it] && has_captured_names(&sketch, it, function))
        };
        let Some(replay) =
            capture().and_then(|it| Replay::new(&it, &sketch.file, imports, is_wanted))
        else {
            return;
        };
        let lines: Vec<usize> = replay.functions().filter_map(line_of).collect();
        let source = Source::replaying(&sketch, Arc::new(replay));
        // A kernel that has got other parameters no longer suits its launches.
        let is_header = |it: Span| {
            sketch
                .line_at(it.start)
                .is_some_and(|it| lines.contains(&it))
        };
        let mut errors = source
            .findings()
            .diagnostics()
            .iter()
            .filter(|it| it.is_error());
        let is_unfit = errors.any(|it| {
            it.span
                .is_none_or(|it| it.file != FileId::default() || is_header(it))
        });
        if source.outline().scopes.is_empty() || !source.outline().can_run && is_unfit {
            return;
        }
        for line in lines.into_iter().filter(|&it| !is_hosted[it]) {
            self.owners[sketch.block(line)].fill(Some(self.parts.len()));
        }
        self.parts.push(source);
    }

    /// The launches of the parts are numbered in one row.
    pub fn run(
        &self,
        imports: &(dyn Imports + Sync),
        mut focus: Focus,
        monitor: &Monitor,
    ) -> Option<Run> {
        let mut runs = Vec::new();
        for (part, origin) in self.parts.iter().zip([FROM_HOST, FROM_CAPTURE]) {
            let run = Run::of_source(part, &Modules(imports), focus, monitor).with_origin(origin);
            focus.launch = focus
                .launch
                .and_then(|it| it.checked_sub(run.launches().len() as u64));
            runs.push(run);
        }
        let found = self.parts.iter().zip(&runs);
        let findings =
            self.gather(found.map(|(part, run)| run.findings().unwrap_or(part.known_findings())));
        (!runs.is_empty()).then(|| Run::of_parts(runs, findings))
    }

    pub fn repair(&self, imports: &(dyn Imports + Sync), is_wanted: impl Fn() -> bool) {
        for part in &self.parts {
            part.repaired(&Modules(imports), &is_wanted);
        }
        let known = self.parts.iter().map(Source::known_findings);
        self.repaired_findings.get_or_init(|| self.gather(known));
    }

    pub fn findings(&self) -> &Findings {
        self.repaired_findings.get().unwrap_or(&self.findings)
    }

    /// The part that answers for a place, unless that is host code.
    pub fn part_at(&self, offset: u32) -> Option<&Source> {
        Some(&self.parts[self.owner(offset)?])
    }

    /// The part that has the most to show of what is launched.
    pub fn last_part(&self) -> Option<&Source> {
        self.parts.last()
    }

    fn owner(&self, offset: u32) -> Option<usize> {
        let line = self.sketch.line_at(offset)?;
        // After a line, a cursor is still in its function if it is indented.
        let after = self
            .sketch
            .file
            .text()
            .get(self.sketch.lines[line].text.end.min(offset as usize)..offset as usize)?;
        self.owners[line].filter(|_| !after.ends_with('\n'))
    }

    fn is_doubtful(&self, function: usize) -> bool {
        self.doubts.as_ref().is_some_and(|it| it.touches(function))
    }

    pub fn hover(&self, offset: u32, run: Option<&Run>) -> Option<Hover> {
        let owner = self.owner(offset)?;
        let mut hover = self.parts[owner].hover(offset, run.and_then(|it| it.part(owner)))?;
        let line = self.sketch.line_at(offset)?;
        if let Some(function) = self.sketch.places[line].device.filter(|_| owner == 0) {
            if let Some(guesses) = self.guesses(function) {
                hover.markdown += &format!(
                    "\n\n*This assumes {guesses}, since the host code that sets it needs Python. Run the script for the real values.*"
                );
            } else if self.is_doubtful(function) {
                hover.markdown += "\n\n*Host code that needs Python may change these values. Run the script for the real ones.*";
            }
        }
        Some(hover)
    }

    pub fn type_hints(&self) -> Vec<Hint> {
        self.own(|it: &Hint| it.offset, |_, part| part.type_hints())
    }

    pub fn thread_hints(&self, run: &Run) -> Vec<Hint> {
        let hints = |index, part: &Source| run.part(index).map(|it| part.thread_hints(it));
        self.own(
            |it: &Hint| it.offset,
            |index, part| hints(index, part).unwrap_or_default(),
        )
    }

    /// Only the divergent values, since the editor's Python support colours the rest.
    pub fn tokens(&self) -> Vec<Token> {
        let mut tokens = self.own(|it: &Token| it.span.start, |_, part| part.tokens());
        tokens.retain(|it| it.is_divergent);
        tokens
    }

    /// What each part says of its own lines.
    fn own<T>(&self, offset: impl Fn(&T) -> u32, ask: impl Fn(usize, &Source) -> Vec<T>) -> Vec<T> {
        let mut all = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let answers = ask(index, part).into_iter();
            all.extend(answers.filter(|it| self.owner(offset(it)) == Some(index)));
        }
        all
    }

    /// Only the kernels, however deep they lie.
    pub fn symbols(&self) -> Vec<Symbol> {
        let kernels = self
            .sketch
            .functions()
            .filter(|&it| is_kernel(&self.sketch, it));
        let symbol = |kernel: usize| {
            let name = self.sketch.lines[kernel].mentions.first()?;
            let span = Span::new(FileId::default(), name.text.clone());
            Some(Symbol {
                name: name.name.clone(),
                kind: answers::Kind::Kernel,
                detail: None,
                span,
                name_span: span,
                children: Vec::new(),
            })
        };
        kernels.filter_map(symbol).collect_vec()
    }

    /// From the first part, which knows the names that no launch has used yet.
    pub fn completions(&self, offset: u32) -> Vec<Completion> {
        let inside = self
            .owner(offset)
            .map(|_| self.parts[0].completions(offset));
        inside.unwrap_or_default()
    }

    pub fn signature(&self, offset: u32) -> Option<Signature> {
        self.owner(offset)
            .and_then(|_| self.parts[0].signature(offset))
    }

    // Names lead into the host code, so navigation is left to the editor's Python support.

    pub fn definition(&self, _: u32) -> Option<Span> {
        None
    }

    pub fn references(&self, _: u32) -> Vec<Reference> {
        Vec::new()
    }

    pub fn renameable(&self, _: u32) -> Result<Span, String> {
        Err(NO_RENAME.to_owned())
    }

    pub fn rename(&self, _: u32, _: &str) -> Result<Vec<Edit>, String> {
        Err(NO_RENAME.to_owned())
    }
}

fn is_kernel(sketch: &Sketch, line: usize) -> bool {
    let place = &sketch.places[line];
    let mut decorators = (place.statement.start..line).flat_map(|it| sketch.words(it));
    place.is_jitted
        && sketch.lines[line].kind == Kind::Def
        && !decorators.any(|it| matches!(it, "device" | "reduce"))
        && !sketch
            .block(line)
            .any(|it| sketch.lines[it].has_result && sketch.places[it].scope == Some(line))
}

/// Whether the capture has a value for each outer variable that a function now reads.
fn has_captured_names(sketch: &Sketch, line: usize, function: &FunctionExcerpt) -> bool {
    let block = sketch.block(line);
    let mut read = block.clone().skip(1).flat_map(|it| sketch.read_by(it));
    read.all(|variable| {
        variable.scope.is_some_and(|it| block.contains(&it))
            || function.names.iter().any(|it| it.0 == variable.name)
            || variable
                .binders
                .iter()
                .any(|&it| crate::repair::imports_built_ins(sketch, it))
    })
}
