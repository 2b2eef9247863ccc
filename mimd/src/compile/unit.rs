//! What belongs to the whole program: its labels, its declarations and its diagnostics.

use std::collections::VecDeque;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::Element;
use tgc_compiler::ir::{FunctionId, Module};
use tgc_diagnostics::{Code, Diagnostic, Sources, Span};

pub(super) struct Unit<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    /// How many have been made from each stem.
    labels: FxHashMap<String, u32>,
    functions: FxHashMap<FunctionId, String>,
    /// Called, and not yet compiled.
    waiting: VecDeque<FunctionId>,
    /// The name of each declaration, by its directive and its text.
    declared: FxHashMap<(&'static str, String), String>,
    /// The declarations that need no new name.
    written: FxHashSet<String>,
    declarations: String,
    narrowed: FxHashSet<Element>,
    refused_lines: FxHashSet<Option<(u32, u32)>>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a Module, sources: &'a Sources) -> Self {
        Self {
            module,
            sources,
            labels: FxHashMap::default(),
            functions: FxHashMap::default(),
            waiting: VecDeque::new(),
            declared: FxHashMap::default(),
            written: FxHashSet::default(),
            declarations: String::new(),
            narrowed: FxHashSet::default(),
            refused_lines: FxHashSet::default(),
            diagnostics: Vec::new(),
        }
    }

    /// Goes on with another module of the same sources.
    pub fn turn_to(&mut self, module: &'a Module) {
        self.module = module;
        self.functions.clear();
    }

    /// A new label: the stem, then `stem$2` and so on.
    pub fn label(&mut self, stem: &str) -> String {
        let stem = stem.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "_");
        let count = self.labels.entry(stem.clone()).or_default();
        *count += 1;
        if *count == 1 {
            stem
        } else {
            format!("{stem}${count}")
        }
    }

    /// Asking for a function's label is what gets it compiled.
    pub fn function_label(&mut self, id: FunctionId) -> String {
        if !self.functions.contains_key(&id) {
            let label = self.label(&format!("def.{}", self.module.functions[id].name));
            self.functions.insert(id, label);
            self.waiting.push_back(id);
        }
        self.functions[&id].clone()
    }

    pub fn next_function(&mut self) -> Option<FunctionId> {
        self.waiting.pop_front()
    }

    /// Writes `.directive name, text` unless it is there already, and gives the name.
    pub fn declare(&mut self, directive: &'static str, text: String) -> String {
        let key = (directive, text);
        if !self.declared.contains_key(&key) {
            let name = self.label(&format!("sys.{directive}"));
            let _ = writeln!(self.declarations, ".{directive} {name}, {}", key.1);
            self.declared.insert(key.clone(), name);
        }
        self.declared[&key].clone()
    }

    /// Hands `.tk` text on to be compiled natively.
    pub fn include_source(&mut self, text: &str) {
        self.write_once(format!(".source {}\n", quote(text)));
    }

    /// The address of the word that carries this part of a function's result. Part 0 needs none.
    pub fn result_word(&mut self, part: usize) -> String {
        let name = format!("result.{part}");
        self.write_once(format!(".zero {name}, 1\n"));
        name
    }

    fn write_once(&mut self, line: String) {
        if self.written.insert(line.clone()) {
            self.declarations += &line;
        }
    }

    /// Reports something that a PE cannot do, once for each line.
    pub fn refuse(&mut self, span: Option<Span>, message: &str, help: &str) {
        let line = span.map(|span| (span.file.0, self.sources.start(span).line));
        if self.refused_lines.insert(line) {
            self.diagnostics
                .push(Diagnostic::new(Code::Unsupported, span, message).help(help));
        }
    }

    /// Notes the first use of each type that is wider than a word.
    pub fn note_type(&mut self, element: Element, span: Span) {
        let (narrow, effect) = match element {
            Element::Int64 => ("int32", "a value that needs more than 32 bits wraps round"),
            Element::Float64 => (
                "float32",
                "results keep about 7 digits; write `float32(…)` to get the same ones in a kernel",
            ),
            _ => return,
        };
        if self.narrowed.insert(element) {
            let message = format!("a PE computes this `{element}`, and every other, as `{narrow}`");
            let note = Diagnostic::new(Code::NarrowedType, span, message);
            self.diagnostics.push(note.note(effect));
        }
    }

    /// Gives the declarations, which head the text.
    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> String {
        self.diagnostics.sort_by_key(|it| it.span);
        diagnostics.append(&mut self.diagnostics);
        self.declarations
    }
}

/// A string as `.mog` writes it.
pub(super) fn quote(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if character.is_control() => character.escape_unicode().to_string(),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
