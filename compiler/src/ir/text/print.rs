//! Prints IR. A value is named after the first variable that holds it, or else numbered.

use cranelift_entity::SecondaryMap;
use tgc_assembler::DebugType;
use tgc_diagnostics::{FileId, Sources, Span};

use super::KINDS;
use super::tokens::is_value_name;
use crate::ir::{
    ArrayId, BlockId, Edge, Function, Instruction, Module, Operation, Terminator, UniqueNames,
    ValueId,
};

/// Source positions line up at this column, where they can.
const POSITION_COLUMN: usize = 56;
/// A source line is cut to this many characters in a comment.
const LONGEST_COMMENT: usize = 100;

/// Positions and source lines are shown for the spans that point into `sources`.
pub fn print(module: &Module, sources: &Sources) -> String {
    let mut lines = vec![format!("tir {}", version(module))];
    let mut printer = Printer::new(module);
    if !module.arrays.is_empty() {
        lines.push(String::new());
    }
    for (id, array) in &module.arrays {
        let shape = list(array.shape.iter().map(u32::to_string));
        let mut text = format!(
            "array {}: {} {}[{shape}]",
            printer.arrays[id],
            array.space.name(),
            array.element
        );
        if let Some((of, shape)) = module.array_types.get(&id) {
            let shape = list(shape.iter().map(u32::to_string));
            text += &format!("{} [{shape}]", as_in_source(Some(of)));
        }
        lines.push(with_position(text, array.span, sources));
    }
    for function in module.functions.values() {
        printer.name_everything_in(function);
        lines.push(String::new());
        lines.push(with_position(
            printer.signature(function) + " {",
            function.span,
            sources,
        ));
        for &block in &function.layout {
            lines.push(printer.block_header(function, block));
            let mut shown = None;
            for (text, span) in printer.block_lines(function, block) {
                lines.extend(
                    source_comment(span, sources, &mut shown)
                        .map(|comment| format!("    {comment}")),
                );
                lines.push(with_position(format!("    {text}"), span, sources));
            }
        }
        lines.push("}".to_owned());
    }
    lines.join("\n") + "\n"
}

/// The earliest version of the text that can hold a module.
fn version(module: &Module) -> u32 {
    let mut instructions = module.functions.values().flat_map(Function::instructions);
    let has_new_operation = instructions.any(|it| match &it.operation {
        Operation::Print(format) | Operation::Assert(format) => format.has_source_types(),
        other => matches!(other, Operation::Intrinsic(..) | Operation::Inside(_)),
    });
    let has_types = |it: &Function| !it.parameter_types.is_empty() || !it.variable_types.is_empty();
    let has_types = !module.array_types.is_empty() || module.functions.values().any(has_types);
    if has_new_operation || has_types { 2 } else { 1 }
}

fn as_in_source(of: Option<&DebugType>) -> String {
    of.map(|of| format!(" as \"{of}\"")).unwrap_or_default()
}

fn with_position(text: String, span: Option<Span>, sources: &Sources) -> String {
    let Some((span, file)) = span.and_then(|span| Some((span, sources.get(span.file)?))) else {
        return text;
    };
    let at = file.location(span.start);
    let name = if span.file == FileId::default() {
        String::new()
    } else {
        format!("{:?}:", file.name())
    };
    format!("{text:POSITION_COLUMN$} @{name}{}:{}", at.line, at.column)
}

/// The source line of a span as a comment, unless it is the line that was last `shown`.
pub(in crate::ir) fn source_comment(
    span: Option<Span>,
    sources: &Sources,
    shown: &mut Option<(FileId, u32)>,
) -> Option<String> {
    let span = span?;
    let file = sources.get(span.file)?;
    let line = file.location(span.start).line;
    if shown.replace((span.file, line)) == Some((span.file, line)) {
        return None;
    }
    let text: String = file
        .line(line)?
        .trim_start()
        .chars()
        .take(LONGEST_COMMENT)
        .collect();
    Some(format!("; {}", text.trim_end()))
}

/// Knows the names of the arrays, and of the blocks and values of one function.
pub(crate) struct Printer<'a> {
    module: &'a Module,
    arrays: SecondaryMap<ArrayId, String>,
    blocks: SecondaryMap<BlockId, String>,
    values: SecondaryMap<ValueId, Option<String>>,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut names = UniqueNames::new('.');
        let mut arrays = SecondaryMap::new();
        for id in module.arrays.keys() {
            arrays[id] = names.take(module.array_name(id));
        }
        Self {
            module,
            arrays,
            blocks: SecondaryMap::new(),
            values: SecondaryMap::new(),
        }
    }

    /// Turns to another function.
    pub fn name_everything_in(&mut self, function: &Function) {
        self.blocks.clear();
        self.values.clear();
        let mut names = UniqueNames::new('.');
        for &block in &function.layout {
            self.blocks[block] = names.take(&function.blocks[block].label);
        }
        let parameters = function.parameters().iter().zip(&function.parameter_names);
        let bound = function
            .instructions()
            .filter_map(|instruction| match instruction.operation {
                Operation::Bind(variable) => {
                    Some((instruction.operands.first()?, &function.variables[variable]))
                }
                _ => None,
            });
        let mut names = UniqueNames::new('.');
        for (&value, name) in parameters
            .chain(bound)
            .filter(|(_, name)| is_value_name(name))
        {
            self.values[value].get_or_insert_with(|| names.take(name));
        }
        let mut numbers = 0..;
        for block in function.blocks_in_order() {
            let results = block
                .instructions
                .iter()
                .flat_map(|instruction| &instruction.results);
            for &value in block.parameters.iter().chain(results) {
                if self.values[value].is_none() {
                    self.values[value] = numbers
                        .next()
                        .map(|number: u32| names.take(&number.to_string()));
                }
            }
        }
    }

    pub fn signature(&self, function: &Function) -> String {
        let keyword = KINDS
            .iter()
            .find(|kind| kind.0 == function.kind)
            .map_or("", |kind| kind.1);
        let parameters = function
            .parameters()
            .iter()
            .enumerate()
            .map(|(position, &value)| {
                let of = function.parameter_types.get(&position);
                self.definitions(function, &[value]) + &as_in_source(of)
            });
        let mut text = format!("{keyword} {}({})", function.name, list(parameters));
        if !function.results.is_empty() {
            text += &format!(
                " -> {}",
                list(function.results.iter().map(ToString::to_string))
            );
        }
        text
    }

    /// The entry's parameters are in the signature instead.
    pub fn block_header(&self, function: &Function, block: BlockId) -> String {
        match &function.blocks[block].parameters[..] {
            parameters if parameters.is_empty() || block == function.entry() => {
                format!("{}:", self.blocks[block])
            }
            parameters => format!(
                "{}({}):",
                self.blocks[block],
                self.definitions(function, parameters)
            ),
        }
    }

    /// Each instruction and then the terminator, with their spans.
    pub fn block_lines(
        &self,
        function: &Function,
        block: BlockId,
    ) -> impl Iterator<Item = (String, Option<Span>)> {
        let block = &function.blocks[block];
        let instructions = block.instructions.iter();
        instructions
            .map(|instruction| (self.instruction(function, instruction), instruction.span))
            .chain([(self.terminator(&block.terminator), block.terminator_span)])
    }

    fn instruction(&self, function: &Function, instruction: &Instruction) -> String {
        let detail = self.detail(function, &instruction.operation);
        let operands = list(detail.into_iter().chain(self.uses(&instruction.operands)));
        let text = format!("{} {operands}", instruction.operation.name());
        match &instruction.results[..] {
            [] => text.trim_end().to_owned(),
            results => format!(
                "{} = {}",
                self.definitions(function, results),
                text.trim_end()
            ),
        }
    }

    /// What stands between an operation's name and its operands.
    fn detail(&self, function: &Function, operation: &Operation) -> Option<String> {
        use Operation::*;
        Some(match operation {
            Constant(number) => number.to_string(),
            Convert(element) | Intrinsic(_, element) => element.to_string(),
            Position(position) => position.to_string(),
            Declare(array) => self.arrays[*array].clone(),
            Dimension(axis) => axis.to_string(),
            Bound(name) => format!("{name:?}"),
            Inside(array) => format!("{:?}, {:?}", array.name, array.places),
            Call(callee) | Launch(callee) => self.module.functions[*callee].name.clone(),
            Host(function) => function.to_string(),
            Print(format) | Assert(format) => format!("{:?}", format.to_string()),
            Assigned(variable) | Bind(variable) => {
                let of = as_in_source(function.variable_types.get(variable));
                format!("{:?}{of}", function.variables[*variable])
            }
            Undefined | Compute(_) | Load | Store | Atomic(_) | Row | Slice | Reshape
            | Reinterpret | Barrier(_) => return None,
        })
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let operands = self.uses(terminator.operands());
        let edges = terminator.edges().map(|edge| self.edge(edge));
        let text = match terminator {
            Terminator::Jump(_) => format!("jump {}", list(edges)),
            Terminator::Branch { .. } => format!("branch {}", list(operands.chain(edges))),
            Terminator::Switch { cases, default, .. } => {
                let cases = cases
                    .iter()
                    .map(|(case, edge)| format!("{case} -> {}", self.edge(edge)));
                format!(
                    "switch {}, default -> {}",
                    list(operands.chain(cases)),
                    self.edge(default)
                )
            }
            Terminator::Return(_) => format!("return {}", list(operands)),
            Terminator::Exit => "exit".to_owned(),
        };
        text.trim_end().to_owned()
    }

    fn edge(&self, edge: &Edge) -> String {
        match &edge.arguments[..] {
            [] => self.blocks[edge.target].clone(),
            arguments => format!(
                "{}({})",
                self.blocks[edge.target],
                list(self.uses(arguments))
            ),
        }
    }

    fn uses(&self, values: &[ValueId]) -> impl Iterator<Item = String> {
        values
            .iter()
            .map(|&value| format!("%{}", self.values[value].as_deref().unwrap_or("?")))
    }

    fn definitions(&self, function: &Function, values: &[ValueId]) -> String {
        let named = self.uses(values).zip(values);
        list(named.map(|(name, &value)| format!("{name}: {}", function.values[value])))
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
