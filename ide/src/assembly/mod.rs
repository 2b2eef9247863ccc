//! What does the editor need to know about a `.tgpu` file?
//!
//! Answers come from the text's outline, which exists whatever errors it has. A run's values are
//! found by address, so they survive the repair of a broken file (`repair.rs`).

mod completion;
mod documentation;
mod hover;
mod navigation;
mod registers;
mod repair;
mod signature;
mod symbols;
#[cfg(test)]
mod tests;
mod threads;
mod tokens;

use std::ops::Range;
use std::sync::Arc;

use tgc_assembler::outline::{self, Line, Namespace, Role, Term};
use tgc_assembler::{FunctionKind, Program};
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{FileId, SourceFile, Sources, Span};
use tgc_driver::{Failure, Findings, Input, Job};
use tgc_simulator::{Focus, Monitor};

use crate::answers::Kind;
use crate::run::{RecordedBlock, Run};

pub(crate) struct Assembly {
    text: Arc<SourceFile>,
    id: FileId,
    lines: Vec<Line>,
    program: Option<Program>,
    findings: Findings,
}

impl Assembly {
    pub fn analyse(text: Arc<SourceFile>) -> Self {
        let input = Input::Assembly(text.clone());
        let (program, findings) = match Job::new(input, &NoImports, Options::default()).build() {
            Ok((program, findings)) => (Some(program), findings),
            Err(Failure::Rejected(findings)) => (None, findings),
            Err(Failure::Refused(_)) => {
                let mut sources = Sources::default();
                sources.add(text.clone());
                (None, Findings::new(sources, Vec::new()))
            }
        };
        let last = findings.sources().iter().last();
        Self {
            id: last.map(|(id, _)| id).unwrap_or_default(),
            lines: outline::read(text.text()),
            text,
            program,
            findings,
        }
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn program(&self) -> Option<&Program> {
        self.program.as_ref()
    }

    /// The text's own place among the sources, which is after any that it embeds.
    pub fn file(&self) -> FileId {
        self.id
    }

    /// Runs the program, or as much of it as can be read.
    pub fn run(&self, focus: Focus, monitor: &Monitor) -> Option<Run> {
        Some(match &self.program {
            Some(program) => Run::of_assembly(program, false, focus, monitor),
            None => Run::of_assembly(&self.repaired(monitor)?, true, focus, monitor),
        })
    }

    /// An instruction that was compiled from a span of an embedded source.
    pub fn instruction_for(&self, source: Span) -> Option<Span> {
        let program = self.program.as_ref()?;
        let spans = || program.code.iter().map(|instruction| instruction.span);
        // A load or store comes after the check that shares its span.
        let exact = spans().rposition(|span| span == Some(source));
        let overlaps = |span: Span| source.contains(span) || span.contains(source);
        let address = exact.or_else(|| spans().position(|span| span.is_some_and(overlaps)))?;
        program.listing.as_ref()?.instructions.get(address).copied()
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    fn word(&self, term: &Term) -> &str {
        &self.text.text()[term.range.clone()]
    }

    fn line_index(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.range.end < offset)
    }

    /// The word that an offset is in, or just after.
    fn term_at(&self, offset: u32) -> Option<(&Line, &Term)> {
        let offset = offset as usize;
        let line = self.lines.get(self.line_index(offset))?;
        let is_here = |term: &&Term| (term.range.start..=term.range.end).contains(&offset);
        Some((line, line.terms().filter(is_here).last()?))
    }

    /// The lines of the section around an offset, which in a bare program are all of them.
    fn section_at(&self, offset: usize) -> &[Line] {
        let after = (self.line_index(offset) + 1).min(self.lines.len());
        let (above, below) = self.lines.split_at(after);
        let starts = |line: &Line| section_kind(line).is_some();
        let start = above.iter().rposition(starts).unwrap_or(0);
        &self.lines[start..after + below.iter().position(starts).unwrap_or(below.len())]
    }

    fn is_bare(&self) -> bool {
        self.lines.iter().all(|line| section_kind(line).is_none())
    }

    /// A line from its mnemonic or directive to its last argument.
    fn statement(&self, line: &Line) -> &str {
        let start = line.head.as_ref().map(|head| head.range.start);
        start.map_or("", |start| &self.text.text()[start..end_of_code(line)])
    }
}

fn section_kind(line: &Line) -> Option<FunctionKind> {
    line.directive()?.section()
}

/// Where a line's last word ends, before any place or comment.
fn end_of_code(line: &Line) -> usize {
    line.terms()
        .last()
        .map_or(line.range.start, |term| term.range.end)
}

fn terms(lines: &[Line]) -> impl Iterator<Item = &Term> {
    lines.iter().flat_map(Line::terms)
}

fn definitions(lines: &[Line], wanted: Namespace) -> impl Iterator<Item = (&Line, &Term)> {
    let terms = lines
        .iter()
        .flat_map(|line| line.terms().map(move |term| (line, term)));
    terms.filter(move |(_, term)| matches!(term.role, Role::Definition(of) if of == wanted))
}

/// What a name is, by the line that defines it.
fn kind_of(namespace: Namespace, defined_on: &Line) -> Kind {
    match (namespace, section_kind(defined_on)) {
        (Namespace::Label, _) => Kind::Label,
        (_, Some(FunctionKind::Kernel)) => Kind::Kernel,
        (_, Some(_)) => Kind::Function,
        (_, None) => Kind::Variable,
    }
}

/// The block that has the values of a line's instruction, unless repair left that out.
fn block_for<'a>(line: &Line, run: &'a Run) -> Option<RecordedBlock<'a>> {
    let (row, _) = line.row()?;
    let block = run.block(&[line.address])?;
    let compiled = block.program.code.get(line.address as usize)?;
    (compiled.specification().mnemonic == row.mnemonic).then_some(block)
}
