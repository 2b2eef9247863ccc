//! What does each directive declare?

use tgc_diagnostics::{Code, Diagnostic, nearest};

use super::HOST_NAME;
use super::cursor::{Cursor, Read, Word, error_at};
use super::literal::{read_number, read_string};
use super::operands::{read_value, unknown};
use super::parse::Parser;
use crate::program::VERSION;
use crate::validate::Site;
use crate::{
    ArrayDeclaration, ArrayId, Element, Function, FunctionId, FunctionKind, Number, Parameter,
    Region, Space, Type, Variable,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Directive {
    Version,
    Blocks,
    Threads,
    Registers,
    Memory,
    Shared,
    Data,
    Region,
    Section(FunctionKind),
    Array(Space),
    Variable,
    Type,
    File,
    Source,
}

/// One row of the table of directives.
#[derive(Debug)]
pub struct DirectiveForm {
    pub(super) directive: Directive,
    pub name: &'static str,
    /// The form of the rest of its line.
    pub arguments: &'static str,
    pub summary: &'static str,
}

const fn row(
    directive: Directive,
    name: &'static str,
    arguments: &'static str,
    summary: &'static str,
) -> DirectiveForm {
    DirectiveForm {
        directive,
        name,
        arguments,
        summary,
    }
}

#[rustfmt::skip]
pub const DIRECTIVES: &[DirectiveForm] = &[
    row(Directive::Version, ".version", "N",
        "The version of the assembly language that this file is written in."),
    row(Directive::Blocks, ".blocks", "N",
        "The number of blocks of a bare program; 1 unless given."),
    row(Directive::Threads, ".threads", "N",
        "The threads in each block of a bare program; 8 unless given."),
    row(Directive::Registers, ".registers", "N",
        "The `R` registers in each thread of a bare program."),
    row(Directive::Memory, ".memory", "WORDS",
        "The size of a bare program's global memory; 256 unless given."),
    row(Directive::Shared, ".shared", "WORDS",
        "The size of each block's shared memory in a bare program; 256 unless given."),
    row(Directive::Data, ".data", "ADDRESS VALUE…",
        "The words that global memory starts with, from an address on."),
    row(Directive::Region, ".array", "NAME ADDRESS SIZE…",
        "Names a region of global memory, for output and messages."),
    row(Directive::Section(FunctionKind::Host), ".host", "[NAME]",
        "Starts the section where a run begins, with one thread."),
    row(Directive::Section(FunctionKind::Kernel), ".kernel", "NAME PARAMETER: TYPE, …",
        "Starts a section that `LAUNCH` runs on a grid of threads."),
    row(Directive::Section(FunctionKind::Function), ".function", "NAME PARAMETER: TYPE, … -> TYPE, …",
        "Starts a section that `CALL` runs."),
    row(Directive::Array(Space::Shared), ".shared_array", "NAME ELEMENT SIZE…",
        "Declares an array for each block. `ADDR` gives its address. With the one size 0 it is dynamic."),
    row(Directive::Array(Space::Local), ".local_array", "NAME ELEMENT SIZE…",
        "Declares an array for each call of each thread. `ADDR` gives its address."),
    row(Directive::Variable, ".variable", "NAME: TYPE FROM TO VALUE…",
        "Says where a source variable is, from one address up to another."),
    row(Directive::Type, ".type", "KIND NAME \"TYPE\" SIZE…",
        "Gives the latest `parameter`, `array` or `variable` of that name its type in the source."),
    row(Directive::File, ".file", "N \"NAME\"",
        "Starts a source file that `@` places point into."),
    row(Directive::Source, ".source", "\"TEXT\"",
        "Adds text to the last `.file`."),
];

fn names() -> impl Iterator<Item = &'static str> {
    DIRECTIVES.iter().map(|row| row.name)
}

fn find(name: &str) -> Option<Directive> {
    DIRECTIVES
        .iter()
        .find(|row| row.name.eq_ignore_ascii_case(name))
        .map(|row| row.directive)
}

/// Takes a directive's name if one comes next, and tells which it is if it is known.
///
/// A comment such as `;...` stays a comment. One such as `;.thread 4`, with a misspelt name and
/// then numbers, does not: the program would quietly run with the wrong launch.
pub(super) fn recognise<'a>(
    cursor: &mut Cursor<'a>,
    starts_line: bool,
) -> Option<(Word<'a>, Option<Directive>)> {
    let mut after = *cursor;
    let in_comment = starts_line && after.skip(";");
    let start = after.here().start;
    let name = after.word_if(|word| word.starts_with('.'))?;
    let directive = find(name.text);
    if in_comment
        && (name.span.start != start || !(directive.is_some() || is_misspelt(name, after)))
    {
        return None;
    }
    *cursor = after;
    Some((name, directive))
}

/// The row of a directive, or of the one that its name is a misspelling of.
pub(super) fn form_meant(
    name: Word,
    directive: Option<Directive>,
) -> Option<&'static DirectiveForm> {
    let meant = directive.or_else(|| nearest(name.text, names()).and_then(find))?;
    DIRECTIVES.iter().find(|row| row.directive == meant)
}

fn is_misspelt(name: Word, mut cursor: Cursor) -> bool {
    let has_arguments = cursor.peek().is_some();
    has_arguments
        && std::iter::from_fn(|| cursor.word()).all(|word| read_number(word, None).is_some())
        && nearest(name.text, names()).is_some()
}

pub(super) fn check_version(mut cursor: Cursor) -> Read<()> {
    let start = cursor;
    let version = take_size(&mut cursor, "a version number")?;
    let span = cursor.since(start).span;
    let error = match version {
        1..=VERSION => return cursor.end(),
        0 => Diagnostic::new(Code::Syntax, span, "versions start at 1"),
        _ => Diagnostic::new(Code::Unsupported, span, format!("this file is in version {version} of the assembly language, but this tgc reads only up to version {VERSION}"))
            .help("use a newer tgc, or compile the source again with this one"),
    };
    Err(Box::new(error))
}

impl<'a> Parser<'a> {
    pub fn read_directive(
        &mut self,
        name: Word<'a>,
        directive: Option<Directive>,
        mut cursor: Cursor<'a>,
    ) {
        // A misspelt directive still declares its names, so that their uses are not errors too.
        let row = form_meant(name, directive);
        let meant = row.map(|row| row.directive);
        let mut read = row.map_or(Ok(()), |row| {
            let (name, form) = (row.name, row.arguments);
            let read = self
                .read_arguments(row.directive, name, &mut cursor)
                .and_then(|()| cursor.end());
            read.map_err(|error| Box::new(error.help(format!("the form is `{name} {form}`"))))
        });
        if read.is_err() {
            self.lost_signature |= matches!(meant, Some(Directive::Section(_)));
            self.lost_source |= matches!(meant, Some(Directive::File | Directive::Source));
        }
        if directive.is_none() {
            read = Err(unknown(name, "a directive", name.text, names()));
        }
        self.report(read);
    }

    fn read_arguments(
        &mut self,
        directive: Directive,
        name: &'static str,
        cursor: &mut Cursor<'a>,
    ) -> Read<()> {
        match directive {
            // The first pass reads this one itself, because a newer version ends the pass.
            Directive::Version => {}
            Directive::Blocks => self.program.bare.blocks = self.launch_size(name, cursor)?,
            Directive::Threads => self.program.bare.threads = self.launch_size(name, cursor)?,
            Directive::Registers => {
                self.program.bare.registers = Some(self.launch_size(name, cursor)?)
            }
            Directive::Memory => self.program.bare.memory_words = self.launch_size(name, cursor)?,
            Directive::Shared => self.program.bare.shared_words = self.launch_size(name, cursor)?,
            Directive::Data => self.read_data(cursor)?,
            Directive::Region => self.read_region(cursor)?,
            Directive::Section(kind) => self.read_section(kind, cursor)?,
            Directive::Array(space) => self.read_array(space, cursor)?,
            Directive::Variable => self.read_variable(cursor)?,
            Directive::Type => self.read_type(cursor)?,
            Directive::File => self.read_file(cursor)?,
            Directive::Source => self.read_source(cursor)?,
        }
        Ok(())
    }

    fn note_launch(&mut self, site: Site, word: Word) {
        self.sites.insert(site, word.span);
        self.sites.entry(Site::Launch).or_insert(word.span);
    }

    fn launch_size(&mut self, name: &'static str, cursor: &mut Cursor) -> Read<u32> {
        let start = *cursor;
        let size = take_size(cursor, "a number")?;
        self.note_launch(Site::Size(name), cursor.since(start));
        Ok(size)
    }

    fn read_data(&mut self, cursor: &mut Cursor) -> Read<()> {
        let start = *cursor;
        let address = take_size(cursor, "an address")?;
        let read_word = |word| match read_number(word, None).transpose()? {
            Some(Number::Int32(value)) => Ok(value),
            Some(Number::Float32(value)) => Ok(value.to_bits() as i32),
            _ => Err(word.syntax_error("is not a word such as `-7`, `0xFF` or `1.5f`")),
        };
        let words = std::iter::from_fn(|| cursor.word())
            .map(read_word)
            .collect::<Read<_>>()?;
        self.note_launch(
            Site::Data(self.program.bare.data.len()),
            cursor.since(start),
        );
        self.program.bare.data.push((address, words));
        Ok(())
    }

    fn read_region(&mut self, cursor: &mut Cursor) -> Read<()> {
        let name = expect(cursor, "a name")?;
        let (address, shape) = (take_size(cursor, "an address")?, take_shape(cursor)?);
        self.note_launch(Site::Region(self.program.bare.regions.len()), name);
        let name = name.text.to_owned();
        self.program.bare.regions.push(Region {
            name,
            address,
            shape,
        });
        Ok(())
    }

    fn read_section(&mut self, kind: FunctionKind, cursor: &mut Cursor<'a>) -> Read<()> {
        let name = match kind {
            FunctionKind::Host if cursor.peek().is_none() => Word {
                text: HOST_NAME,
                span: cursor.here(),
            },
            _ => expect(cursor, "a name")?,
        };
        let site = Site::Function(self.program.functions.len());
        let mut function =
            Function::new(name.text.to_owned(), kind, self.address()..self.address());
        let read = read_signature(&mut function, cursor);
        self.program.functions.push(function);
        self.declare(site, name, cursor);
        read
    }

    fn read_array(&mut self, space: Space, cursor: &mut Cursor<'a>) -> Read<()> {
        let name = expect(cursor, "a name")?;
        let read = take_element(cursor).and_then(|element| Ok((element, take_shape(cursor)?)));
        let (element, shape) = read.clone().unwrap_or((Element::Int32, vec![1]));
        self.declare(Site::Array(self.program.arrays.len()), name, cursor);
        let name = name.text.to_owned();
        self.program.arrays.push(ArrayDeclaration {
            name,
            space,
            element,
            shape,
            span: None,
        });
        read.map(drop)
    }

    fn declare(&mut self, site: Site, name: Word, cursor: &mut Cursor<'a>) {
        self.sites.insert(site, name.span);
        self.places
            .extend(cursor.place().map(|place| (site, place)));
    }

    fn read_variable(&mut self, cursor: &mut Cursor) -> Read<()> {
        let start = *cursor;
        let Parameter { name, value_type } = take_typed_name(cursor)?;
        let code = take_size(cursor, "an address")?..take_size(cursor, "an address")?;
        let element = value_type.parts().next().map(Element::in_register);
        let read_part = |word: Word| {
            read_value(word, element).unwrap_or_else(|| {
                Err(word.syntax_error("is not a register, a spill slot or a number"))
            })
        };
        let parts = std::iter::from_fn(|| cursor.word())
            .map(read_part)
            .collect::<Read<_>>()?;
        self.sites.insert(
            Site::Variable(self.program.variables.len()),
            cursor.since(start).span,
        );
        self.program.variables.push(Variable {
            name,
            value_type,
            code,
            parts,
        });
        Ok(())
    }

    fn read_type(&mut self, cursor: &mut Cursor) -> Read<()> {
        let (kind, name) = (expect(cursor, "a kind")?, expect(cursor, "a name")?);
        let start = *cursor;
        let of = take_string(cursor)?.parse();
        let of = of.map_err(|message| error_at(Code::Syntax, cursor.since(start).span, message))?;
        let (program, unknown) = (&mut self.program, || {
            name.error(
                Code::UnknownName,
                &format!("is no {} declared above", kind.text),
            )
        });
        let types = &mut program.debug_types;
        match kind.text {
            "parameter" => {
                let function = program.functions.last().ok_or_else(unknown)?;
                let position = function
                    .parameters
                    .iter()
                    .position(|it| it.name == name.text);
                let id = FunctionId(program.functions.len() as u32 - 1);
                types
                    .parameters
                    .insert((id, position.ok_or_else(unknown)?), of);
            }
            "array" => {
                let position = program.arrays.iter().rposition(|it| it.name == name.text);
                let id = ArrayId(position.ok_or_else(unknown)? as u32);
                types.arrays.insert(id, (of, take_shape(cursor)?));
            }
            "variable" => {
                let position = program
                    .variables
                    .iter()
                    .rposition(|it| it.name == name.text);
                types.variables.insert(position.ok_or_else(unknown)?, of);
            }
            _ => return Err(kind.syntax_error("is not `parameter`, `array` or `variable`")),
        }
        Ok(())
    }

    fn read_file(&mut self, cursor: &mut Cursor) -> Read<()> {
        let index = self.files.len();
        self.files.push(Default::default());
        let number = expect(cursor, "a number")?;
        if number.text.parse() != Ok(index + 1) {
            let predicate = format!("must be {}, since files are numbered in order", index + 1);
            return Err(number.syntax_error(&predicate));
        }
        self.files[index].0 = take_string(cursor)?;
        Ok(())
    }

    fn read_source(&mut self, cursor: &mut Cursor) -> Read<()> {
        let start = *cursor;
        let text = take_string(cursor)?;
        match self.files.last_mut() {
            Some((_, file)) => file.push_str(&text),
            None if self.lost_source => {}
            None => return Err(cursor.since(start).syntax_error("belongs to no `.file`")),
        }
        Ok(())
    }
}

fn read_signature(function: &mut Function, cursor: &mut Cursor) -> Read<()> {
    while cursor.peek().is_some() && cursor.word_if(|word| word == "->").is_none() {
        function.parameters.push(take_typed_name(cursor)?);
    }
    while cursor.peek().is_some() {
        function.results.push(take_type(cursor)?);
    }
    Ok(())
}

fn missing(cursor: &Cursor, what: &str) -> Box<Diagnostic> {
    let message = format!("expected {what} here");
    error_at(Code::Syntax, cursor.here(), message)
}

fn expect<'a>(cursor: &mut Cursor<'a>, what: &str) -> Read<Word<'a>> {
    cursor.word().ok_or_else(|| missing(cursor, what))
}

fn take_string(cursor: &mut Cursor) -> Read<String> {
    read_string(cursor.string().ok_or_else(|| missing(cursor, "a string"))?)
}

fn take_size(cursor: &mut Cursor, what: &str) -> Read<u32> {
    let word = expect(cursor, what)?;
    match read_number(word, Some(Element::Int64)) {
        Some(Ok(Number::Int64(size @ 0..))) if size <= u32::MAX.into() => Ok(size as u32),
        Some(Ok(Number::Int64(0..)) | Err(_)) => Err(word.error(Code::Limit, "is too large")),
        _ => Err(word.syntax_error("is not a whole number, 0 or more")),
    }
}

fn take_shape(cursor: &mut Cursor) -> Read<Vec<u32>> {
    let mut shape = vec![take_size(cursor, "a size")?];
    while cursor.peek().is_some() {
        shape.push(take_size(cursor, "a size")?);
    }
    Ok(shape)
}

fn take_element(cursor: &mut Cursor) -> Read<Element> {
    let word = expect(cursor, "an element type")?;
    Element::from_name(word.text)
        .ok_or_else(|| word.error(Code::UnknownName, "is not an element type such as `int32`"))
}

/// Takes `name: type`.
fn take_typed_name(cursor: &mut Cursor) -> Read<Parameter> {
    let first = expect(&mut { *cursor }, "a name")?;
    let name = cursor
        .through(':')
        .map(|word| word.text[..word.text.len() - 1].trim_end());
    let name = name.filter(|name| name.len() <= first.text.len());
    let name = name.ok_or_else(|| first.syntax_error("needs a colon and a type after it"))?;
    Ok(Parameter {
        name: name.to_owned(),
        value_type: take_type(cursor)?,
    })
}

/// A type may be several words, as `shared int32[:, :]` is.
fn take_type(cursor: &mut Cursor) -> Read<Type> {
    let start = *cursor;
    cursor.word_if(|word| Space::from_name(word).is_some());
    let word = expect(cursor, "a type")?;
    if word.text.contains('[') && !word.text.contains(']') {
        cursor.through(']');
    }
    let whole = cursor.since(start);
    let error = |_| whole.syntax_error("is not a type such as `int32` or `float32[:,:]`");
    whole.text.parse().map_err(error)
}
