//! Which [`Program`] does this text describe?
//!
//! A first pass over the lines takes the labels and directives, so that the second can read
//! instructions that name things further down. Validation then judges the program, and its faults
//! are traced back to the text. A line that cannot be read leaves a harmless stand-in, so that one
//! mistake gives one error.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_diagnostics::{Code, Diagnostic, FileId, SourceFile, Sources, Span};

use super::cursor::{Cursor, Read, TEXT, Word};
use super::directives::{self, Directive};
use super::operands::{self, Names};
use super::place::read_place;
use crate::validate::{self, MOST_ERRORS, Site};
use crate::{Element, Instruction, Label, Listing, Opcode, Program, Specification};

/// Why a text is not a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejected {
    /// The file that the diagnostics point into.
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads and validates assembly text. The text becomes the program's [`Program::listing`].
pub fn parse(file: Arc<SourceFile>) -> Result<Program, Rejected> {
    let mut parser = Parser::default();
    if parser.read_lines(&file) {
        parser.finish_declarations();
        parser.read_instructions();
        parser.validate();
    }
    if parser.diagnostics.is_empty() {
        return Ok(parser.into_program(file.clone()));
    }
    let diagnostics = first_few(parser.diagnostics);
    let mut sources = Sources::default();
    sources.add(file);
    Err(Rejected {
        sources,
        diagnostics,
    })
}

fn first_few(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    if diagnostics.len() > MOST_ERRORS {
        diagnostics.truncate(MOST_ERRORS);
        diagnostics[MOST_ERRORS - 1]
            .notes
            .push("there are more errors, which are not shown".into());
    }
    diagnostics
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub program: Program,
    /// Where each declaration stands in the text.
    pub sites: FxHashMap<Site, Span>,
    /// The `@` places of declarations, which wait until the embedded files are known.
    pub places: Vec<(Site, Word<'a>)>,
    /// The name and text of each embedded file.
    pub files: Vec<(String, String)>,
    /// A directive could not be read, so what depends on it cannot be judged.
    pub lost_signature: bool,
    pub lost_source: bool,
    /// Each instruction's line, from its mnemonic on.
    statements: Vec<Cursor<'a>>,
    /// For each instruction, its own span and then those of its operands.
    spans: Vec<Vec<Span>>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    /// The address of the next instruction.
    pub fn address(&self) -> u32 {
        self.statements.len() as u32
    }

    pub fn report(&mut self, read: Read<()>) {
        self.diagnostics
            .extend(read.err().map(|diagnostic| *diagnostic));
    }

    /// The first pass. Says whether there is any point in going on.
    fn read_lines(&mut self, file: &'a SourceFile) -> bool {
        for range in (1..).map_while(|line| file.line_range(line)) {
            let mut cursor = Cursor::new(&file.text()[range.clone()], range.start);
            self.read_labels(&mut cursor);
            let starts_line = cursor.here().start as usize == range.start;
            match directives::recognise(&mut cursor, starts_line) {
                Some((_, Some(Directive::Version))) => {
                    if let Err(error) = directives::check_version(cursor) {
                        self.diagnostics.push(*error);
                        return false;
                    }
                }
                Some((name, directive)) => self.read_directive(name, directive, cursor),
                None if is_instruction(cursor) => self.statements.push(cursor),
                None => {}
            }
            if self.diagnostics.len() > MOST_ERRORS {
                return false;
            }
        }
        true
    }

    fn read_labels(&mut self, cursor: &mut Cursor<'a>) {
        while let Some(name) = take_label(cursor) {
            self.sites
                .insert(Site::Label(self.program.labels.len()), name.span);
            let (name, address) = (name.text.to_owned(), self.address());
            self.program.labels.push(Label { name, address });
        }
    }

    fn finish_declarations(&mut self) {
        let mut end = self.address();
        // Someone who deletes an instruction by hand should not have to mend the debug information.
        for variable in &mut self.program.variables {
            variable.code = variable.code.start.min(end)..variable.code.end.min(end);
        }
        for function in self.program.functions.iter_mut().rev() {
            function.code.end = std::mem::replace(&mut end, function.code.start);
        }
        for (name, text) in &self.files {
            self.program
                .sources
                .add(crate::program::embedded_file(name, text));
        }
    }

    /// The second pass.
    fn read_instructions(&mut self) {
        let mut code = Vec::new();
        let mut errors = Errors::default();
        let sources = Some(&self.program.sources).filter(|_| !self.lost_source);
        let place =
            |word: Option<Word>, errors: &mut Errors| errors.keep(read_place(word?, sources?));
        let names = Names::new(&self.program);
        for &(mut cursor) in &self.statements {
            let mut spans = Vec::new();
            let read = errors
                .has_room()
                .then(|| operands::read_instruction(&mut cursor, &names, &mut spans));
            code.push(match read.and_then(|read| errors.keep(read)) {
                Some((mut instruction, word)) => {
                    instruction.span = place(word, &mut errors);
                    instruction
                }
                None => Instruction::new(Opcode::Nop, Element::Int32, Vec::new(), None),
            });
            self.spans.push(spans);
        }
        for &(site, word) in &self.places {
            let span = place(Some(word), &mut errors);
            match site {
                Site::Function(index) => self.program.functions[index].span = span,
                Site::Array(index) => self.program.arrays[index].span = span,
                _ => {}
            }
        }
        self.program.code = code;
        self.diagnostics.append(&mut errors.diagnostics);
    }

    fn validate(&mut self) {
        for fault in validate::faults(&self.program) {
            let (site, mut diagnostic) = (fault.site, fault.diagnostic);
            diagnostic.span = self.span_of(site);
            // An instruction with no span is a stand-in, whose line already has its error.
            let is_in_code = matches!(site, Site::Instruction(_) | Site::Operand(..));
            if is_in_code && (self.lost_signature || diagnostic.span.is_none()) {
                continue;
            }
            let first = fault.first.and_then(|site| self.span_of(site));
            self.diagnostics
                .push(diagnostic.label(first, "first defined here"));
        }
    }

    fn span_of(&self, site: Site) -> Option<Span> {
        let (address, index) = match site {
            Site::Instruction(address) => (address, 0),
            Site::Operand(address, index) => (address, 1 + index),
            _ => return self.sites.get(&site).copied(),
        };
        self.spans.get(address as usize)?.get(index).copied()
    }

    /// Adds the text as the last file, where whatever has no `@` place takes its own.
    fn into_program(self, text: Arc<SourceFile>) -> Program {
        let mut program = self.program;
        let file: FileId = program.sources.add(text);
        let in_text = |site| self.sites.get(&site).map(|&span| Span { file, ..span });
        for (index, function) in program.functions.iter_mut().enumerate() {
            function.span = function.span.or(in_text(Site::Function(index)));
        }
        for (index, array) in program.arrays.iter_mut().enumerate() {
            array.span = array.span.or(in_text(Site::Array(index)));
        }
        let instructions = self
            .spans
            .iter()
            .map(|spans| Span { file, ..spans[0] })
            .collect();
        program.listing = Some(Listing { file, instructions });
        program
    }
}

/// The errors of the second pass. A name that is not defined is one mistake, however often it is used.
#[derive(Default)]
struct Errors {
    diagnostics: Vec<Diagnostic>,
    undefined: FxHashSet<String>,
    /// Repeats count too, since each one costs a search for the nearest name.
    met: usize,
}

impl Errors {
    fn has_room(&self) -> bool {
        self.diagnostics.len() <= MOST_ERRORS && self.met <= 10 * MOST_ERRORS
    }

    fn keep<Value>(&mut self, read: Read<Value>) -> Option<Value> {
        let error = match read {
            Ok(value) => return Some(value),
            Err(error) => *error,
        };
        self.met += 1;
        if error.code != Code::UnknownName || self.undefined.insert(error.message.clone()) {
            self.diagnostics.push(error);
        }
        None
    }
}

/// Takes `name:`, `name :`, or the start of `name:ADD`, and gives the name.
pub(super) fn take_label<'a>(cursor: &mut Cursor<'a>) -> Option<Word<'a>> {
    let mut after = *cursor;
    let word = after.word_if(|_| true)?;
    let text = if let Some(name) = word.text.strip_suffix(':') {
        name
    } else if after.word_if(|next| next == ":").is_some() {
        word.text
    } else {
        // `PRINT"a: b"` lacks a blank, and has no label.
        let (name, _) = word.text.split('"').next()?.rsplit_once(':')?;
        after = *cursor;
        after.skip(&word.text[..=name.len()]);
        name
    };
    let start = word.span.start as usize;
    (!text.is_empty()).then(|| {
        *cursor = after;
        Word {
            text,
            span: Span::new(TEXT, start..start + text.len()),
        }
    })
}

/// TinyGPU takes any line that ends in a colon for a label. One such as `Step 2:` cannot be named
/// by an operand, so it is a mere heading; but `JMP loop:` is a slip, and is reported.
pub(super) fn is_instruction(mut cursor: Cursor) -> bool {
    let Some(first) = cursor.word_if(|_| true) else {
        return false;
    };
    let mnemonic = first.text.split(['.', '"']).next().unwrap_or_default();
    Specification::from_mnemonic(mnemonic).is_some() || {
        let last = std::iter::from_fn(|| cursor.word_if(|_| true)).last();
        !last.unwrap_or(first).text.ends_with(':')
    }
}
