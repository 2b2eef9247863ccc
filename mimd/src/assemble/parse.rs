//! What does each line of a `.mog` file say? Lines parse alone, so that one error hides no other.

use tgc_diagnostics::{Code, Diagnostic, FileId, SourceFile, Span, nearest};

use super::expression::Expression;
use super::tokens::{Cursor, Token, Word};
use super::{Parsed, error, format};
use crate::image::Service;
use crate::instructions::{Op, Operand};

const DIRECTIVES: [&str; 12] = [
    ".if", ".else", ".endif", ".export", ".word", ".zero", ".format", ".failure", ".native",
    ".source", ".file", ".line",
];

pub enum Statement<'a> {
    Label(Word<'a>),
    Constant(Word<'a>, Expression<'a>),
    Instruction(Op, Option<Expression<'a>>),
    If(Expression<'a>),
    Else,
    EndIf,
    Export(Vec<Word<'a>>),
    Words(Word<'a>, Vec<Expression<'a>>),
    Zeros(Word<'a>, Expression<'a>),
    Service(Word<'a>, Service),
    Source(String),
    File(String),
    Line(Expression<'a>),
}

pub struct Placed<'a> {
    pub statement: Statement<'a>,
    pub line: u32,
    span: Span,
}

/// Whether the text is a program rather than a library.
pub fn defines_main(text: &str) -> bool {
    let source = SourceFile::new("", text);
    let statements = parse(FileId(0), &source, &mut Vec::new());
    statements
        .iter()
        .any(|placed| matches!(placed.statement, Statement::Label(name) if name.text == "main"))
}

pub fn parse<'a>(
    file: FileId,
    source: &'a SourceFile,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Placed<'a>> {
    let mut statements = Vec::new();
    let errors_before = errors.len();
    let mut offset = 0;
    for (text, line) in source.text().split_inclusive('\n').zip(1..) {
        let parsed = Cursor::new(file, offset, text)
            .and_then(|cursor| parse_line(cursor, line, &mut statements));
        errors.extend(parsed.err().map(|error| *error));
        offset += text.len();
    }
    if errors.len() == errors_before {
        errors.extend(check_nesting(&statements).err().map(|error| *error));
    }
    statements
}

fn parse_line<'a>(
    mut cursor: Cursor<'a>,
    line: u32,
    statements: &mut Vec<Placed<'a>>,
) -> Parsed<()> {
    while let Some(first) = cursor.peek() {
        let statement = statement(&mut cursor)?;
        if !matches!(statement, Statement::Label(_)) && cursor.peek().is_some() {
            return cursor.expected("the end of the line");
        }
        statements.push(Placed {
            statement,
            line,
            span: first.span,
        });
    }
    Ok(())
}

fn statement<'a>(cursor: &mut Cursor<'a>) -> Parsed<Statement<'a>> {
    if let Some(word) = cursor.take_if(Token::Directive) {
        return directive(word, cursor);
    }
    let is_definition = cursor.second_is(":") || cursor.second_is("=");
    let Some(name) = cursor.take_if(Token::Name) else {
        return cursor.expected("an instruction, a directive or a name");
    };
    if !is_definition {
        instruction(name, cursor)
    } else if cursor.skip("=") {
        Ok(Statement::Constant(name, Expression::parse(cursor)?))
    } else {
        cursor.symbol(":").map(|()| Statement::Label(name))
    }
}

fn instruction<'a>(name: Word<'a>, cursor: &mut Cursor<'a>) -> Parsed<Statement<'a>> {
    let mnemonic = name.text.to_ascii_uppercase();
    let Some(&op) = Op::ALL.iter().find(|op| op.mnemonic() == mnemonic) else {
        let near = nearest(&mnemonic, Op::ALL.iter().map(|op| op.mnemonic()));
        return unknown("instruction", name, near);
    };
    let operand = match (op.row().operand, cursor.peek()) {
        (Operand::Internal, _) => {
            let reason = "for an operand that does not fit its word";
            let message = format!("only the assembler writes `{mnemonic}`, {reason}");
            return name.error(Code::Unsupported, message);
        }
        (Operand::None, Some(word)) => {
            let message = format!("`{mnemonic}` takes no operand: it works on the stack");
            return word.error(Code::Syntax, message);
        }
        (Operand::None, None) => None,
        _ => Some(Expression::parse(cursor)?),
    };
    Ok(Statement::Instruction(op, operand))
}

fn directive<'a>(word: Word<'a>, cursor: &mut Cursor<'a>) -> Parsed<Statement<'a>> {
    let mut subject = || {
        cursor
            .name()
            .and_then(|name| cursor.symbol(",").map(|()| name))
    };
    Ok(match word.text.to_ascii_lowercase().as_str() {
        ".if" => Statement::If(Expression::parse(cursor)?),
        ".else" => Statement::Else,
        ".endif" => Statement::EndIf,
        ".export" => Statement::Export(list(cursor, Cursor::name)?),
        ".word" => Statement::Words(subject()?, list(cursor, Expression::parse)?),
        ".zero" => Statement::Zeros(subject()?, Expression::parse(cursor)?),
        ".format" => Statement::Service(subject()?, Service::Print(format::pieces(cursor)?)),
        ".failure" => Statement::Service(subject()?, Service::Fail(format::pieces(cursor)?)),
        ".native" => Statement::Service(subject()?, format::native(cursor)?),
        ".source" => Statement::Source(cursor.string()?),
        ".file" => Statement::File(cursor.string()?),
        ".line" => Statement::Line(Expression::parse(cursor)?),
        other => return unknown("directive", word, nearest(other, DIRECTIVES)),
    })
}

fn list<'a, T>(
    cursor: &mut Cursor<'a>,
    item: impl Fn(&mut Cursor<'a>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut items = vec![item(cursor)?];
    while cursor.skip(",") {
        items.push(item(cursor)?);
    }
    Ok(items)
}

fn unknown<T>(what: &str, word: Word, near: Option<&str>) -> Parsed<T> {
    let message = format!("there is no {what} `{}`", word.text);
    Err(Box::new(
        Diagnostic::new(Code::UnknownName, word.span, message).suggest(word.span, near),
    ))
}

fn check_nesting(statements: &[Placed]) -> Parsed<()> {
    // Each open `.if`, and whether it has had its `.else`.
    let mut open: Vec<(Span, bool)> = Vec::new();
    for placed in statements {
        let refuse = |message| error(Code::Syntax, placed.span, message);
        match (&placed.statement, open.last_mut()) {
            (Statement::If(_), _) => open.push((placed.span, false)),
            (Statement::Else | Statement::EndIf, None) => return refuse("no `.if` is open here"),
            (Statement::Else, Some((_, true))) => {
                return refuse("this `.if` already has an `.else`");
            }
            (Statement::Else, Some((_, has_else))) => *has_else = true,
            (Statement::EndIf, _) => open.truncate(open.len() - 1),
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |(span, _)| {
        error(Code::Syntax, span, "this `.if` has no `.endif`")
    })
}
