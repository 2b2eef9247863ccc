//! Prints IR. A value is named after the first variable that holds it, or else numbered.

use cranelift_entity::SecondaryMap;
use tgc_assembler::DebugType;
use tgc_diagnostics::{FileId, Sources, Span};

use super::tokens::is_value_name;
use super::{WITH_VARIABLES, keyword};
use crate::ir::variables::has_variables;
use crate::ir::{
    ArrayId, Block, BlockId, Edge, Function, Instruction, Module, Operation, Terminator,
    UniqueNames, ValueId,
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
    if module.functions.values().any(has_variables) {
        return WITH_VARIABLES;
    }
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

/// What stands between an operation's name and its operands.
pub(in crate::ir) enum Detail {
    Number(String),
    Word(String),
    Text(String),
    Variable(String, Option<DebugType>),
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
        let defined = || function.blocks_in_order().flat_map(Block::definitions);
        let given =
            defined().filter_map(|value| Some((value, function.value_names[value].as_ref()?)));
        let found = parameters.chain(bound).map(|(&value, name)| (value, name));
        let mut names = UniqueNames::new('.');
        for (value, name) in given.chain(found).filter(|(_, name)| is_value_name(name)) {
            self.values[value].get_or_insert_with(|| names.take(name));
        }
        let mut numbers = 0..;
        for value in defined() {
            if self.values[value].is_none() {
                self.values[value] = numbers
                    .next()
                    .map(|number: u32| names.take(&number.to_string()));
            }
        }
    }

    pub fn array(&self, array: ArrayId) -> &str {
        &self.arrays[array]
    }

    pub fn block(&self, block: BlockId) -> &str {
        &self.blocks[block]
    }

    /// Without its `%`.
    pub fn value(&self, value: ValueId) -> &str {
        self.values[value].as_deref().unwrap_or("?")
    }

    pub fn signature(&self, function: &Function) -> String {
        let keyword = keyword(function.kind);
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
        let details = self.details(function, &instruction.operation).into_iter();
        let details = details.map(|(_, detail)| match detail {
            Detail::Number(text) | Detail::Word(text) => text,
            Detail::Text(text) => format!("{text:?}"),
            Detail::Variable(name, of) => format!("{name:?}{}", as_in_source(of.as_ref())),
        });
        let operands = list(details.chain(self.uses(&instruction.operands)));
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

    /// Each with the name of its field in JSON.
    pub(in crate::ir) fn details(
        &self,
        function: &Function,
        operation: &Operation,
    ) -> Vec<(&'static str, Detail)> {
        use Detail::{Number, Text, Variable, Word};
        use Operation::*;
        vec![match operation {
            Constant(number) => ("value", Number(number.to_string())),
            Convert(element) | Intrinsic(_, element) => ("element", Word(element.to_string())),
            Position(position) => ("position", Word(position.to_string())),
            Declare(array) => ("array", Word(self.arrays[*array].clone())),
            Dimension(axis) => ("axis", Number(axis.to_string())),
            Bound(name) => ("name", Text(name.to_string())),
            Inside(array) => {
                let [name, places] = [&array.name, &array.places].map(|it| Text(it.clone()));
                return vec![("name", name), ("places", places)];
            }
            Call(callee) | Launch(callee) => (
                "function",
                Word(self.module.functions[*callee].name.clone()),
            ),
            Host(function) => ("function", Word(function.to_string())),
            Print(format) | Assert(format) => ("text", Text(format.to_string())),
            Assigned(variable) | Bind(variable) => {
                let of = function.variable_types.get(variable).copied();
                (
                    "variable",
                    Variable(function.variables[*variable].clone(), of),
                )
            }
            Undefined | Compute(_) | Load | Store | Atomic(_) | Row | Slice | Reshape
            | Reinterpret | Barrier(_) => return Vec::new(),
        }]
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let mut edges: Vec<_> = terminator.edges().map(|edge| self.edge(edge)).collect();
        if let Terminator::Switch { cases, .. } = terminator {
            let cases = cases.iter().map(|(case, _)| case.to_string());
            for (edge, case) in edges.iter_mut().zip(cases.chain(["default".to_owned()])) {
                *edge = format!("{case} -> {edge}");
            }
        }
        let operands = list(self.uses(terminator.operands()).chain(edges));
        let text = format!("{} {operands}", terminator.name());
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
            .map(|&value| format!("%{}", self.value(value)))
    }

    fn definitions(&self, function: &Function, values: &[ValueId]) -> String {
        let named = self.uses(values).zip(values);
        list(named.map(|(name, &value)| format!("{name}: {}", function.values[value])))
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
