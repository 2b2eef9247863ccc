//! The answers of `ide/` about one state of the editor's text.

use std::cell::OnceCell;
use std::sync::Arc;

use serde_json::{Value, json};
use tgc_diagnostics::SourceFile;
use tgc_driver::Refusal;
use tgc_ide::{Analysis, Completion, Edit, Fix, Problem, Related, Run};
use tgc_simulator::{Focus, Monitor};

use crate::offsets::Offsets;
use crate::program::Program;

pub struct Revision {
    pub program: Program,
    offsets: Offsets,
    analysis: Analysis,
    run: OnceCell<Option<Run>>,
}

impl Revision {
    pub fn new(program: Program) -> Result<Self, Refusal> {
        let file = Arc::new(SourceFile::new(&program.main, program.text()));
        Ok(Self {
            analysis: Analysis::new(program.kind()?, file, &program).map_err(Refusal::new)?,
            offsets: Offsets::new(program.text()),
            run: OnceCell::new(),
            program,
        })
    }

    fn run(&self) -> Option<&Run> {
        let run = || (self.analysis).run(&self.program, Focus::default(), &Monitor::default());
        self.run.get_or_init(run).as_ref()
    }

    pub fn problems(&self, with_run: bool) -> Value {
        self.analysis.repair(&self.program, &Monitor::default());
        let label = |related: &Related| {
            let range = self.offsets.range(related.place?);
            Some(json!({ "range": range, "message": related.message }))
        };
        let describe = |problem: Problem| {
            json!({
                "range": problem.place.map_or([0, 0], |span| self.offsets.range(span)),
                "severity": problem.found.severity.name(),
                "code": problem.found.code.name(),
                "message": problem.message,
                "labels": problem.related.iter().filter_map(label).collect::<Value>(),
            })
        };
        let run = with_run.then(|| self.run()).flatten();
        self.analysis
            .problems(run)
            .into_iter()
            .map(describe)
            .collect()
    }

    pub fn is_cut_short(&self) -> bool {
        self.run().is_some_and(Run::was_cut_short)
    }

    /// For one of the problems that include the run's.
    pub fn fixes(&self, problem: usize) -> Value {
        let (analysis, run) = (&self.analysis, self.run());
        let (problems, sources) = (analysis.problems(run), analysis.findings(run).sources());
        let edit =
            |edit: &Edit| json!({ "range": self.offsets.range(edit.span), "text": edit.text });
        let describe = |fix: Fix| {
            let edits: Value = fix.edits.iter().map(edit).collect();
            json!({ "title": fix.title, "edits": edits, "isPreferred": fix.is_preferred })
        };
        (problems.get(problem).into_iter())
            .flat_map(|problem| analysis.fixes(problem.found, sources, &self.program))
            .filter(|fix| fix.edits.iter().all(|it| it.span.file == analysis.file()))
            .map(describe)
            .collect()
    }

    pub fn hover(&self, at: usize) -> Option<Value> {
        let hover = self.analysis.hover(self.offsets.byte(at), self.run())?;
        Some(json!({ "range": self.offsets.range(hover.span), "markdown": hover.markdown }))
    }

    pub fn completions(&self, at: usize) -> Value {
        let describe = |completion: Completion| {
            json!({
                "label": completion.label,
                "kind": format!("{:?}", completion.kind).to_lowercase(),
                "range": self.offsets.range(completion.replaces),
                "detail": completion.detail,
                "documentation": completion.documentation,
                "snippet": completion.snippet,
            })
        };
        let completions = self.analysis.completions(self.offsets.byte(at));
        completions.into_iter().map(describe).collect()
    }

    /// The signature in three parts, of which the second is the parameter being written.
    pub fn signature(&self, at: usize) -> Option<[String; 3]> {
        let signature = self.analysis.signature(self.offsets.byte(at))?;
        let active = signature.active.and_then(|it| signature.parameters.get(it));
        let (label, active) = (&signature.label, active.cloned().unwrap_or_default());
        let parts = [0..active.start, active.clone(), active.end..label.len()];
        Some(parts.map(|part| label[part].to_owned()))
    }
}
