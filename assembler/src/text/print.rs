//! How does a [`Program`] read as text?
//!
//! The code comes first, laid out for people, and the debug information last. The text parses back
//! to the same program.

use std::fmt::Display;
use std::ops::Range;

use tgc_diagnostics::Span;

use super::HOST_NAME;
use super::comments::Comments;
use super::literal::{number_text, quoted, value_text};
use super::place::place_text;
use crate::{
    ArrayId, BareLaunch, Element, Function, FunctionId, FunctionKind, Label, Opcode, Operand,
    OperandKind, Program,
};

/// The columns at which an instruction's place and its comment start, if there is room.
const PLACE_COLUMN: usize = 48;
const COMMENT_COLUMN: usize = 62;

/// The text of a valid program.
pub fn print(program: &Program) -> String {
    let mut printer = Printer {
        program,
        comments: Comments::new(program),
        // A bare program hides its directives in comments, so that TinyGPU can load it.
        dot: if program.is_bare() { ";." } else { "." },
        text: String::new(),
    };
    printer.directive(format_args!("version {}", program.version()));
    if program.is_bare() {
        printer.launch(&program.bare);
    }
    printer.code();
    printer.debug_information();
    printer.text
}

/// One instruction of a valid program, with no place or comment: `ADD.F32 R1, R2, 0.5`.
pub fn print_instruction(program: &Program, address: u32) -> String {
    let instruction = &program.code[address as usize];
    let specification = instruction.specification();
    let mut text = specification.spelling(instruction.element);
    let converts = Element::ALL
        .iter()
        .any(|&from| Opcode::conversion_from(from) == instruction.opcode);
    if converts && instruction.element == Element::Int32 {
        text += ".I32";
    }
    for (index, operand) in instruction.operands.iter().enumerate() {
        text += if index == 0 { " " } else { ", " };
        text += &match (operand, specification.operand(index)) {
            (&Operand::Number(number), Some((_, OperandKind::Values))) => value_text(number),
            _ => operand_text(program, operand),
        };
    }
    text
}

fn operand_text(program: &Program, operand: &Operand) -> String {
    match operand {
        Operand::Register(register) => register.to_string(),
        Operand::Slot(slot) => slot.to_string(),
        Operand::Number(number) => number_text(*number),
        Operand::Label(id) => program.label(*id).name.clone(),
        Operand::Function(id) => program.function(*id).name.clone(),
        Operand::Array(id) => program.array(*id).name.clone(),
        Operand::Space(space) => space.name().to_owned(),
        Operand::Position(position) => position.to_string(),
        Operand::Text(text) => quoted(text),
        Operand::Format(format) => quoted(&format.to_string()),
        Operand::Host(call) => quoted(&call.to_string()),
    }
}

/// What a line of the code holds.
pub(crate) enum Line<'a> {
    Section(&'a Function),
    Label(&'a Label),
    Instruction(u32),
}

/// The sections, labels and instructions, in the order in which they are shown.
pub(crate) fn lines(program: &Program) -> Vec<Line<'_>> {
    let mut labels = program.labels_by_address().into_iter().peekable();
    let mut functions = program.functions.iter().peekable();
    let mut used = vec![false; program.labels.len()];
    let mut lines = Vec::new();
    for address in 0..=program.code.len() as u32 {
        // The end of one section is the start of the next. A label there belongs to the first
        // if that has used it.
        while let Some(id) =
            labels.next_if(|&id| program.label(id).address == address && used[id.0 as usize])
        {
            lines.push(Line::Label(program.label(id)));
        }
        while let Some(function) = functions.next_if(|function| function.code.start == address) {
            lines.push(Line::Section(function));
        }
        while let Some(id) = labels.next_if(|&id| program.label(id).address == address) {
            lines.push(Line::Label(program.label(id)));
        }
        if let Some(instruction) = program.code.get(address as usize) {
            lines.push(Line::Instruction(address));
            for operand in &instruction.operands {
                if let Operand::Label(id) = operand {
                    used[id.0 as usize] = true;
                }
            }
        }
    }
    lines
}

/// The directive that opens a section, without its dot.
pub(crate) fn section_header(function: &Function) -> String {
    let mut text = match function.kind {
        FunctionKind::Host if function.name == HOST_NAME => "host".to_owned(),
        FunctionKind::Host => format!("host {}", function.name),
        FunctionKind::Kernel => format!("kernel {}", function.name),
        FunctionKind::Function => format!("function {}", function.name),
    };
    let parameters = function.parameters.iter();
    text += &list(
        parameters.map(|parameter| format!("{}: {}", parameter.name, parameter.value_type)),
        ",",
    );
    if !function.results.is_empty() {
        text.extend([" ->", &list(&function.results, ",")]);
    }
    text
}

/// The items, each after a blank.
fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| format!(" {item}")).collect();
    items.join(separator)
}

struct Printer<'a> {
    program: &'a Program,
    comments: Comments<'a>,
    /// What starts a directive.
    dot: &'static str,
    text: String,
}

impl Printer<'_> {
    fn launch(&mut self, launch: &BareLaunch) {
        self.directive(format_args!("blocks {}", launch.blocks));
        self.directive(format_args!("threads {}", launch.threads));
        if let Some(registers) = launch.registers {
            self.directive(format_args!("registers {registers}"));
        }
        self.directive(format_args!("memory {}", launch.memory_words));
        self.directive(format_args!("shared {}", launch.shared_words));
        for (address, words) in &launch.data {
            self.directive(format_args!("data {address}{}", list(words, "")));
        }
        for region in &launch.regions {
            let shape = list(&region.shape, "");
            let (name, address) = (&region.name, region.address);
            self.directive(format_args!("array {name} {address}{shape}"));
        }
    }

    fn code(&mut self) {
        let program = self.program;
        let mut arrays = (0..program.arrays.len() as u32).map(ArrayId);
        let mut functions = program.function_ids();
        if program.is_bare() {
            arrays.by_ref().for_each(|array| self.array(array));
        }
        for line in lines(program) {
            match line {
                Line::Section(function) => {
                    self.text.push('\n');
                    self.comments.enter(function);
                    self.source_line(function.span);
                    self.declaration(section_header(function), function.span);
                    if let Some(id) = functions.next() {
                        self.parameter_types(id);
                    }
                    // Arrays keep their order, and each stands in or before its first user.
                    let printed = program.arrays.len() - arrays.len();
                    let due = arrays_needed(program, function).saturating_sub(printed);
                    arrays
                        .by_ref()
                        .take(due)
                        .for_each(|array| self.array(array));
                }
                Line::Label(label) => self.text.extend([&label.name, ":\n"]),
                Line::Instruction(address) => self.instruction(address),
            }
        }
        arrays.for_each(|array| self.array(array));
    }

    fn parameter_types(&mut self, id: FunctionId) {
        let program = self.program;
        for (position, parameter) in program.function(id).parameters.iter().enumerate() {
            if let Some(of) = program.debug_types.parameters.get(&(id, position)) {
                self.directive(format_args!("type parameter {} \"{of}\"", parameter.name));
            }
        }
    }

    fn array(&mut self, id: ArrayId) {
        let array = self.program.array(id);
        let (space, shape) = (array.space.name(), list(&array.shape, ""));
        let text = format!("{space}_array {} {}{shape}", array.name, array.element);
        self.declaration(text, array.span);
        if let Some((of, shape)) = self.program.debug_types.arrays.get(&id) {
            let shape = list(shape, "");
            self.directive(format_args!("type array {} \"{of}\"{shape}", array.name));
        }
    }

    fn instruction(&mut self, address: u32) {
        let instruction = &self.program.code[address as usize];
        self.source_line(instruction.span);
        let text = format!("    {}", print_instruction(self.program, address));
        let comment = self.comments.written(address, instruction);
        self.line(text, instruction.span, comment);
    }

    fn debug_information(&mut self) {
        let program = self.program;
        if !program.variables.is_empty() {
            self.text += "\n; Where each variable is, from one instruction up to another.\n";
        }
        for (position, variable) in program.variables.iter().enumerate() {
            let (name, value_type) = (&variable.name, variable.value_type);
            let Range { start, end } = variable.code;
            let parts = variable.parts.iter();
            let parts = list(parts.map(|part| operand_text(program, part)), ",");
            self.directive(format_args!(
                "variable {name}: {value_type} {start} {end}{parts}"
            ));
            if let Some(of) = program.debug_types.variables.get(&position) {
                self.directive(format_args!("type variable {name} \"{of}\""));
            }
        }
        for (id, file) in program.embedded_files() {
            self.text.push('\n');
            self.directive(format_args!("file {} {}", id.0 + 1, quoted(file.name())));
            for line in file.text().split_inclusive('\n') {
                self.directive(format_args!("source {}", quoted(line)));
            }
        }
    }

    fn source_line(&mut self, span: Option<Span>) {
        if let Some(comment) = self
            .embedded(span)
            .and_then(|span| self.comments.source_line(span))
        {
            self.text.extend([comment, "\n"]);
        }
    }

    fn directive(&mut self, text: impl Display) {
        self.declaration(text, None);
    }

    /// A directive that may have a place in the source.
    fn declaration(&mut self, text: impl Display, span: Option<Span>) {
        self.line(format!("{}{text}", self.dot), span, None);
    }

    fn line(&mut self, mut text: String, span: Option<Span>, comment: Option<String>) {
        if let Some(span) = self.embedded(span) {
            let place = place_text(span, &self.program.sources);
            text = format!("{text:0$} {place}", PLACE_COLUMN - 1);
        }
        if let Some(comment) = comment {
            text = format!("{text:0$} ; {comment}", COMMENT_COLUMN - 1);
        }
        self.text.extend([&text, "\n"]);
    }

    fn embedded(&self, span: Option<Span>) -> Option<Span> {
        span.filter(|span| self.program.is_embedded(span.file))
    }
}

/// How many arrays there are up to the last one that a function uses.
fn arrays_needed(program: &Program, function: &Function) -> usize {
    let code = &program.code[function.code.start as usize..function.code.end as usize];
    let needed = |operand: &Operand| match operand {
        Operand::Array(id) => id.0 as usize + 1,
        _ => 0,
    };
    code.iter()
        .flat_map(|instruction| &instruction.operands)
        .map(needed)
        .max()
        .unwrap_or(0)
}
