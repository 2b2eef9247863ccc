//! Shows the analysis: beside the source for `--emit uniformity`, and as colours for `--emit cfg`.
//!
//! Both show what holds for any launch.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use tgc_assembler::{Element, Type};
use tgc_diagnostics::{FileId, Sources, Span};

use super::classes::classes;
use super::{InstanceId, Level, Reason, Solver, Traced, Visit, Watched};
use crate::ir::{self, BlockId, Highlight, Module, Operation, Terminator};

/// A longer line of source pushes its own notes to the right, and nobody else's.
const WIDEST_SOURCE: usize = 56;

const LEGEND: &str = "\
Who runs each line together:
  all          every thread of the grid
  some blocks  whole blocks, but perhaps not every block
  some warps   whole warps, but perhaps not every warp of a block
  remaining    the threads of a block that have not returned
  some threads perhaps only part of a block
A value is uniform (the same across the grid), block-uniform, warp-uniform, or divergent.
";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Company {
    All,
    SomeBlocks,
    SomeWarps,
    Remaining,
    SomeThreads,
}

#[derive(Default)]
struct Line {
    company: Option<Company>,
    /// Where the line starts, in the instance last seen. Its later blocks, such as the right side
    /// of an `and`, may have fewer threads.
    start: Option<(InstanceId, BlockId)>,
    branch: Option<Level>,
    notes: Vec<String>,
}

/// One assignment in the source, with what is known of the value that it stores.
pub(super) struct Assignment<'a> {
    /// The name that is assigned.
    pub span: Span,
    pub variable: &'a str,
    /// Its level, its affine form, and the start of its [`Solver::chain`].
    pub value: Traced,
    pub of: Type,
}

pub(crate) fn listing(module: &Module, sources: &Sources) -> String {
    let uniformity = Solver::of_any_launch(module, Watched::default());
    let lines = lines(&uniformity, sources);
    let mut text = LEGEND.to_owned();
    for (id, file) in sources.iter() {
        let numbers = 1..=file.line_count();
        let source = |number| file.line(number).unwrap_or_default().trim_end();
        let noted = numbers
            .clone()
            .filter(|&number| lines.contains_key(&(id, number)));
        let widths = noted.map(|number| source(number).chars().count());
        let width = widths.max().unwrap_or(0).min(WIDEST_SOURCE);
        let _ = writeln!(text, "\n{}", file.name());
        let last = numbers.clone().rfind(|&number| !source(number).is_empty());
        for number in 1..=last.unwrap_or(0) {
            let line = lines.get(&(id, number));
            let company = line.and_then(|line| line.company).map_or("", Company::name);
            let notes = line.map(Line::comment).unwrap_or_default();
            let row = format!(
                "{number:>4} {company:<12} | {:<width$}{notes}",
                source(number)
            );
            let _ = writeln!(text, "{}", row.trim_end());
        }
    }
    text
}

fn lines(uniformity: &Solver<'_>, sources: &Sources) -> FxHashMap<(FileId, u32), Line> {
    let mut lines: FxHashMap<_, Line> = FxHashMap::default();
    let key = |span: Span| (span.file, sources.start(span).line);
    for visit in uniformity.visits() {
        let instance = &uniformity.instances[visit.instance];
        let function = uniformity.function(visit.instance);
        let block = &function.blocks[visit.block];
        let mut spans: Vec<_> = block.instructions.iter().filter_map(|it| it.span).collect();
        let ending = block.terminator_span;
        match block.terminator {
            Terminator::Branch { .. } | Terminator::Switch { .. } => {
                if let (Some(span), Some(state)) = (ending, &instance.blocks[visit.block]) {
                    let line = lines.entry(key(span)).or_default();
                    line.branch = line.branch.max(Some(state.branch));
                }
                spans.extend(ending);
            }
            Terminator::Jump(ref edge) if function.blocks[edge.target].label == "exit" => {
                spans.extend(ending)
            }
            // Other jumps have the span of the `if` or the loop that they end.
            _ => spans.extend(
                ending
                    .filter(|&span| matches!(sources.text(span), "break" | "continue" | "return")),
            ),
        }
        for span in spans {
            let line = lines.entry(key(span)).or_default();
            let start = line.start.filter(|start| start.0 == visit.instance);
            if start.is_none_or(|start| start.1 == visit.block) {
                line.start = Some((visit.instance, visit.block));
                line.company = line.company.max(Some(Company::of(&visit)));
            }
        }
    }
    for assignment in assignments(uniformity) {
        // That all threads name the same array goes without saying.
        if matches!(assignment.of, Type::Array(_)) && assignment.value.cause().is_none() {
            continue;
        }
        let line = lines.entry(key(assignment.span)).or_default();
        line.notes.push(describe(&assignment, uniformity, sources));
    }
    lines
}

/// Every assignment that a thread can reach, in the order of the source. Where a function is
/// called in several ways, what is said holds for each of them.
pub(super) fn assignments<'m>(uniformity: &Solver<'m>) -> Vec<Assignment<'m>> {
    let mut found: BTreeMap<(Span, &str), Assignment<'m>> = BTreeMap::new();
    for visit in uniformity.visits() {
        let instance = &uniformity.instances[visit.instance];
        let (function, block) = (uniformity.function(visit.instance), visit.block);
        for (index, instruction) in function.blocks[block].instructions.iter().enumerate() {
            let (&Operation::Bind(variable), Some(span), Some(value)) = (
                &instruction.operation,
                instruction.span,
                instance.assignments.get(&(block, index)),
            ) else {
                continue;
            };
            let variable = function.variables[variable].as_str();

            let known = found.entry((span, variable)).or_insert_with(|| Assignment {
                span,
                variable,
                value: value.clone(),
                of: function.values[instruction.operands[0]],
            });
            known.value = known.value.either(value);
        }
    }
    found.into_values().collect()
}

fn describe(assignment: &Assignment<'_>, uniformity: &Solver<'_>, sources: &Sources) -> String {
    let Assignment {
        variable, value, ..
    } = assignment;
    let level = value.fact.level();
    let start = format!("{variable}: {}", adjective(level));
    match (value.fact.formula(), uniformity.chain(value.cause()).next()) {
        (Some(number), _) if assignment.of == Type::Scalar(Element::Bool) => {
            format!("{start} = {}", if number == "0" { "False" } else { "True" })
        }
        (Some(formula), _) => format!("{start} = {formula}"),
        (None, Some(cause)) => {
            let line = |span| sources.start(span).line;
            let elsewhere = cause
                .span
                .map(line)
                .filter(|&it| it != line(assignment.span));
            let place = elsewhere
                .map(|line| format!(" (line {line})"))
                .unwrap_or_default();
            let reason = match cause.reason {
                Reason::Position => format!("from {}", super::quote(cause.span, sources)),
                _ => format!("because {}", cause.describe(level, sources)),
            };
            format!("{start}, {reason}{place}")
        }
        (None, None) => start,
    }
}

pub(super) fn adjective(level: Level) -> &'static str {
    match level {
        Level::Grid => "uniform",
        Level::Block => "block-uniform",
        Level::Warp => "warp-uniform",
        Level::Divergent => "divergent",
    }
}

impl Line {
    fn comment(&self) -> String {
        let branch = self
            .branch
            .map(|level| format!("{} branch", adjective(level)));
        let notes: Vec<_> = self.notes.iter().cloned().chain(branch).collect();
        if notes.is_empty() {
            String::new()
        } else {
            format!("  # {}", notes.join("; "))
        }
    }
}

impl Company {
    fn of(visit: &Visit) -> Self {
        match (visit.absences[Level::Warp], visit.absences[Level::Block]) {
            (Some(absence), _) if absence.exit.is_some() => Self::Remaining,
            (Some(_), _) if visit.absences[Level::Divergent].is_none() => Self::SomeWarps,
            (Some(_), _) => Self::SomeThreads,
            (None, Some(_)) => Self::SomeBlocks,
            (None, None) => Self::All,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::SomeBlocks => "some blocks",
            Self::SomeWarps => "some warps",
            Self::Remaining => "remaining",
            Self::SomeThreads => "some threads",
        }
    }
}

/// The control-flow graphs, with the branches that are not uniform in colour.
pub(crate) fn graphviz(module: &Module, sources: &Sources) -> String {
    let classes = classes(module);
    ir::graphviz(module, sources, |function, block| {
        let (note, fill, line) = match classes[function].branches[block]? {
            Level::Grid => return None,
            Level::Block => ("block-uniform branch", "#fff3c4", "#a67c00"),
            Level::Warp => ("warp-uniform branch", "#ffe4c2", "#b85c00"),
            Level::Divergent => ("divergent branch", "#ffd9d4", "#c62817"),
        };
        Some(Highlight { note, fill, line })
    })
}
