//! Reads IR text: the version, the arrays and where each function starts and ends.
//!
//! Every line stands alone, so a mistake costs one line and one error. A name may be used before
//! the line that defines it. Spans point into the text itself, and so do the faults of a run.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayDeclaration, Element, FunctionKind, Space};
use tgc_diagnostics::{Code, Diagnostic, FileId, Span, nearest};

use super::body::Body;
use super::tokens::{self, Line, Parsed, Token, error};
use super::{KINDS, VERSION, WITH_VARIABLES};
use crate::ir::{ArrayId, ArrayTypes, FunctionId, Module};

const MOST_ERRORS: usize = 20;

/// How often a name may be assigned.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::ir) enum Form {
    /// Once, since the text has an early version.
    #[default]
    Ssa,
    /// Once, since the user demands it.
    RequiredSsa,
    Variables,
}

/// The module is as written; [`crate::ir::verify`] says whether it makes sense. It takes
/// [`crate::read_ir`] to lay out blocks, to build SSA or to read JSON.
pub fn parse(file: FileId, text: &str) -> Result<Module, Vec<Diagnostic>> {
    let (mut module, _) = parse_as(file, text, Form::Variables)?;
    module.forget_names();
    Ok(module)
}

/// Also gives the form that the text's version allows.
pub(in crate::ir) fn parse_as(
    file: FileId,
    text: &str,
    wanted: Form,
) -> Result<(Module, Form), Vec<Diagnostic>> {
    let mut lines = tokens::lines(file, text).into_iter();
    let version = version(lines.next(), file).map_err(|error| vec![*error])?;
    let form = match wanted {
        Form::Variables if version < WITH_VARIABLES => Form::Ssa,
        _ => wanted,
    };
    Ok((parse_lines(lines.collect(), form)?, form))
}

/// Reads what follows the version.
pub(in crate::ir) fn parse_lines(
    lines: Vec<Line<'_>>,
    form: Form,
) -> Result<Module, Vec<Diagnostic>> {
    let mut parser = Parser {
        form,
        ..Parser::default()
    };
    // Functions get their ids, and so their addresses, in the order in which they are written.
    for line in lines.iter().filter(|line| function_kind(line).is_some()) {
        parser
            .globals
            .functions
            .mention(line.peek(1), line.latest());
    }
    let mut errors = Vec::new();
    for mut line in lines {
        if let Err(error) = parser.line(&mut line) {
            errors.push(*error);
            if let Some(body) = &mut parser.body {
                body.broken = true;
            }
            if errors.len() == MOST_ERRORS {
                break;
            }
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    parser.finish().map_err(|error| vec![*error])
}

fn version(line: Option<Line<'_>>, file: FileId) -> Parsed<u32> {
    let span = line.as_ref().map_or(Span::new(file, 0..0), Line::latest);
    let Some(mut line) = line.filter(|line| line.peek(0) == "tir") else {
        return error(Code::Syntax, span, "IR text starts with the line `tir 1`");
    };
    line.expect("tir")?;
    match line.number::<u32>("a version number")? {
        known @ 1..=VERSION => line.finish().map(|_| known),
        other => line.refuse(
            Code::Unsupported,
            format!(
                "this file has version {other} of the IR, and this tgc reads up to version {VERSION}"
            ),
        ),
    }
}

#[derive(Default)]
struct Parser<'a> {
    form: Form,
    globals: Globals<'a>,
    array_types: ArrayTypes,
    /// The function whose `}` has not come yet.
    body: Option<Body<'a>>,
}

/// The names that every function can use.
#[derive(Default)]
pub(super) struct Globals<'a> {
    pub arrays: Names<'a, ArrayId, ArrayDeclaration>,
    pub functions: Names<'a, FunctionId, crate::ir::Function>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        match (function_kind(line), &mut self.body) {
            (Some(kind), _) => {
                line.take(Token::Word, "a kind of function")?;
                self.open(kind, line)
            }
            (None, Some(_)) if line.accept("}") => self.close(line),
            (None, Some(body)) => body.line(line, &mut self.globals),
            (None, None) if line.accept("array") => self.array(line),
            (None, None) => {
                // Most likely a bad first line of a function, whose other lines may well be right.
                self.body = Some(Body::new(FunctionKind::Function, line.latest(), self.form));
                line.expected("`array`, or a function such as `kernel name(%a: int32[:]) {`,")
            }
        }
    }

    fn open(&mut self, kind: FunctionKind, line: &mut Line<'a>) -> Parsed<()> {
        let unclosed = self.body.take().filter(|body| !body.broken);
        let body = self.body.insert(Body::new(kind, line.latest(), self.form));
        let name = identifier(line)?;
        body.signature(name, line)?;
        unclosed.map_or(Ok(()), |body| body.unclosed())
    }

    fn close(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        if let Some(body) = self.body.take().filter(|body| !body.broken) {
            let (name, span) = body.name;
            self.globals
                .functions
                .define(name, span, body.finish(line)?)?;
        }
        line.finish().map(drop)
    }

    fn array(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        let (name, span) = (identifier(line)?, line.latest());
        line.expect(":")?;
        let space = line.read("`shared` or `local`", Space::from_name)?;
        let element = line.read("an element type", Element::from_name)?;
        let declared = shape(line)?;
        let in_source = match line.debug_type()? {
            Some(of) => Some((of, shape(line)?)),
            None => None,
        };
        line.finish()?;
        let array = ArrayDeclaration {
            name: name.to_owned(),
            space,
            element,
            shape: declared,
            span: Some(span),
        };
        let id = self.globals.arrays.define(name, span, array)?;
        self.array_types.extend(in_source.map(|it| (id, it)));
        Ok(())
    }

    fn finish(self) -> Parsed<Module> {
        self.body.map_or(Ok(()), |body| body.unclosed())?;
        Ok(Module {
            constants: Vec::new(),
            remarks: Default::default(),
            array_types: self.array_types,
            functions: self.globals.functions.finish("function")?,
            arrays: self.globals.arrays.finish("array")?,
        })
    }
}

fn shape(line: &mut Line<'_>) -> Parsed<Vec<u32>> {
    line.expect("[")?;
    let shape = line.list(|line| line.number("a size"))?;
    line.expect("]").map(|()| shape)
}

/// The kind of function that a line starts, if it starts one.
fn function_kind(line: &Line<'_>) -> Option<FunctionKind> {
    let &(kind, _) = KINDS.iter().find(|kind| kind.1 == line.peek(0))?;
    (line.peek(2) == "(").then_some(kind)
}

/// A name that assembly can spell too: a Python name, perhaps with a version such as `.2`.
fn identifier<'a>(line: &mut Line<'a>) -> Parsed<&'a str> {
    let name = line.take(Token::Word, "a name")?;
    let starts = name.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first));
    if starts
        && name
            .chars()
            .all(|character| character == '.' || unicode_ident::is_xid_continue(character))
    {
        return Ok(name);
    }
    line.refuse(
        Code::Syntax,
        "a name is made of letters, digits, `_` and `.`",
    )
}

/// Things of one kind, each of which gets its id when its name is first mentioned.
pub(super) struct Names<'a, Id: EntityRef, Item> {
    ids: FxHashMap<&'a str, Id>,
    entries: PrimaryMap<Id, Entry<'a, Item>>,
}

struct Entry<'a, Item> {
    name: &'a str,
    /// The definition, or until then the first mention.
    span: Span,
    item: Option<Item>,
}

impl<Id: EntityRef, Item> Default for Names<'_, Id, Item> {
    fn default() -> Self {
        Self {
            ids: FxHashMap::default(),
            entries: PrimaryMap::new(),
        }
    }
}

impl<'a, Id: EntityRef, Item> Names<'a, Id, Item> {
    pub fn mention(&mut self, name: &'a str, span: Span) -> Id {
        *self.ids.entry(name).or_insert_with(|| {
            self.entries.push(Entry {
                name,
                span,
                item: None,
            })
        })
    }

    /// Reads a use of a name.
    pub fn read(&mut self, line: &mut Line<'a>, token: Token, what: &str) -> Parsed<Id> {
        Ok(self.mention(line.take(token, what)?, line.latest()))
    }

    pub fn define(&mut self, name: &'a str, span: Span, item: Item) -> Parsed<Id> {
        let id = self.mention(name, span);
        let entry = &mut self.entries[id];
        if entry.item.is_some() {
            let twice = Diagnostic::new(Code::Syntax, span, format!("`{name}` is defined twice"));
            return Err(Box::new(twice.label(entry.span, "first defined here")));
        }
        (entry.span, entry.item) = (span, Some(item));
        Ok(id)
    }

    pub fn get(&self, id: Id) -> Option<&Item> {
        self.entries[id].item.as_ref()
    }

    /// The id, place and item of a name that is defined already.
    pub fn defined(&self, name: &str) -> Option<(Id, Span, &Item)> {
        let &id = self.ids.get(name)?;
        Some((id, self.entries[id].span, self.get(id)?))
    }

    pub fn finish(self, noun: &str) -> Parsed<PrimaryMap<Id, Item>> {
        if let Some(Entry { name, span, .. }) =
            self.entries.values().find(|entry| entry.item.is_none())
        {
            let mut unknown = Diagnostic::new(
                Code::UnknownName,
                *span,
                format!("there is no {noun} called `{name}`"),
            );
            let defined = self.entries.values().filter(|entry| entry.item.is_some());
            if let Some(near) = nearest(name, defined.map(|entry| entry.name)) {
                unknown = unknown.help(format!("did you mean `{near}`?"));
            }
            return Err(Box::new(unknown));
        }
        Ok(self
            .entries
            .into_iter()
            .filter_map(|(_, entry)| entry.item)
            .collect())
    }
}
