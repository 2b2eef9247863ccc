//! Draws the control-flow graphs in Graphviz's language: a box for each block, holding its text.
//!
//! A block with a barrier has a double border. Its classes name its lines of the main file, as in `line12`.

use std::collections::BTreeSet;

use tgc_diagnostics::{FileId, Sources};

use super::text::{Printer, source_comment};
use super::{BlockId, Cfg, Function, FunctionId, Module, Operation, Terminator};

/// Longer lines are cut, or one `print` would make the whole picture unreadably wide.
const LONGEST_LINE: usize = 100;

/// Makes a block and its edges stand out.
#[derive(Clone, Copy)]
pub(crate) struct Highlight {
    /// A last line for the block, which says what the colours mean.
    pub note: &'static str,
    pub fill: &'static str,
    pub line: &'static str,
}

pub(crate) fn graphviz(
    module: &Module,
    sources: &Sources,
    highlight: impl Fn(FunctionId, BlockId) -> Option<Highlight>,
) -> String {
    let mut dot = String::from("digraph program {\n");
    dot += "  graph [fontname=\"monospace\", labeljust=l, color=gray];\n";
    dot += "  node [fontname=\"monospace\", fontsize=10, shape=box];\n";
    dot += "  edge [fontname=\"monospace\", fontsize=10];\n";
    let mut printer = Printer::new(module);
    for (id, function) in &module.functions {
        printer.name_everything_in(function);
        dot += &format!(
            "  subgraph cluster_{id} {{\n    label={};\n",
            quoted(&printer.signature(function))
        );
        let cfg = Cfg::of(function);
        for &block in cfg.order() {
            let highlight = highlight(id, block);
            dot += &format!(
                "    {id}_{block} [label={}{}, class=\"{}\"];\n",
                label(&printer, function, block, sources),
                marks(function, block, highlight),
                classes(&printer, function, block, sources)
            );
            let colour = highlight
                .map(|it| format!(", color=\"{}\"", it.line))
                .unwrap_or_default();
            let terminator = &function.blocks[block].terminator;
            for (index, target) in terminator.successors().enumerate() {
                let style = if cfg.is_back_edge(block, target) {
                    "dashed"
                } else {
                    "solid"
                };
                let caption = caption(terminator, index);
                dot += &format!(
                    "    {id}_{block} -> {id}_{target} [label=\"{caption}\", style={style}{colour}];\n"
                );
            }
        }
        dot += "  }\n";
    }
    dot + "}\n"
}

/// One string for each line, since Graphviz limits the length of a string.
fn label(printer: &Printer<'_>, function: &Function, block: BlockId, sources: &Sources) -> String {
    let mut lines = vec![quoted(&printer.block_header(function, block))];
    let mut shown = None;
    for (text, span) in printer.block_lines(function, block) {
        for line in source_comment(span, sources, &mut shown)
            .into_iter()
            .chain([text])
        {
            lines.push(quoted(&format!("  {line}")));
        }
    }
    lines.join("\n      + ")
}

fn classes(
    printer: &Printer<'_>,
    function: &Function,
    block: BlockId,
    sources: &Sources,
) -> String {
    let spans = printer
        .block_lines(function, block)
        .filter_map(|(_, span)| span);
    let own = spans.filter(|span| span.file == FileId(0) && sources.get(span.file).is_some());
    let lines: BTreeSet<u32> = own.map(|span| sources.start(span).line).collect();
    let classes: Vec<String> = lines.iter().map(|line| format!("line{line}")).collect();
    classes.join(" ")
}

/// The end of a block's label, and its further attributes.
fn marks(function: &Function, block: BlockId, highlight: Option<Highlight>) -> String {
    let (mut notes, mut attributes) = (String::new(), String::new());
    let mut instructions = function.blocks[block].instructions.iter();
    if instructions.any(|it| matches!(it.operation, Operation::Barrier(_))) {
        notes += &format!(" + {}", quoted("[barrier]"));
        attributes += ", peripheries=2, color=\"#1558b0\"";
    }
    if let Some(Highlight { note, fill, .. }) = highlight {
        notes += &format!(" + {}", quoted(&format!("[{note}]")));
        attributes += &format!(", style=filled, fillcolor=\"{fill}\"");
    }
    notes + &attributes
}

/// When the terminator takes its edge of this index.
fn caption(terminator: &Terminator, index: usize) -> String {
    match terminator {
        Terminator::Branch { .. } => format!(" {}", index == 0),
        Terminator::Switch { cases, .. } => cases
            .get(index)
            .map_or(" default".to_owned(), |(case, _)| format!(" {case}")),
        _ => String::new(),
    }
}

/// A line of text, aligned to the left, with nothing in it that Graphviz would act on.
fn quoted(line: &str) -> String {
    let mut text = String::from('"');
    for (index, character) in line.chars().take(LONGEST_LINE + 1).enumerate() {
        match character {
            _ if index == LONGEST_LINE => text.push('…'),
            '"' | '\\' => text.extend(['\\', character]),
            '&' => text += "&amp;",
            _ if character.is_control() => text.push(' '),
            _ => text.push(character),
        }
    }
    text + "\\l\""
}
