//! What is each word of an assembly text, for an editor?
//!
//! Lines are split just as the parser splits them, but nothing is judged, so a text with any number
//! of errors has an outline.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, Word, cursors};
pub use super::directives::{DIRECTIVES, DirectiveForm};
use super::directives::{Directive, form_meant, recognise};
use super::literal::read_number;
use super::operands::{read_mnemonic, read_register_or_slot, reads_as_label, take_operands};
use super::parse::{is_instruction, take_label};
use crate::{
    Element, FunctionKind, Intrinsic, Opcode, Operand, OperandKind, Register, Slot, Specification,
};

/// One entry for each line of the text.
pub fn read(text: &str) -> Vec<Line> {
    let mut labels = FxHashSet::default();
    for (_, mut cursor) in cursors(text) {
        labels.extend(std::iter::from_fn(|| take_label(&mut cursor)).map(|label| label.text));
    }
    let mut address = 0;
    let read = |(range, cursor)| {
        let line = read_line(range, cursor, address, &labels);
        address += u32::from(line.is_instruction());
        line
    };
    cursors(text).map(read).collect()
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line {
    /// Without its newline.
    pub range: Range<usize>,
    /// The address of its instruction, or else of the next one.
    pub address: u32,
    pub labels: Vec<Term>,
    /// The mnemonic or the directive's name.
    pub head: Option<Term>,
    pub arguments: Vec<Term>,
    /// Where its `@` place or its comment starts, if it has one.
    pub tail: Option<usize>,
}

/// A word, and what it stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Term {
    pub range: Range<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Role {
    /// The element is `int32` if the type after the dot is wrong.
    Mnemonic(Opcode, Element),
    UnknownMnemonic,
    Directive(&'static DirectiveForm),
    Register(Register),
    Slot(Slot),
    Definition(Namespace),
    /// The name need not be defined.
    Use(Namespace),
    /// A number, a string, a type or a fixed word such as `shared`.
    Other,
    /// The mnemonic of an intrinsic.
    Intrinsic(Intrinsic, Element),
}

impl Role {
    /// For a mnemonic of either table, its row and the type after its dot.
    #[doc(hidden)]
    pub fn row(self) -> Option<(&'static Specification, Element)> {
        match self {
            Self::Mnemonic(opcode, element) => Some((opcode.specification(), element)),
            Self::Intrinsic(intrinsic, element) => Some((intrinsic.specification(), element)),
            _ => None,
        }
    }
}

/// Each kind of thing has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Namespace {
    Label,
    Section,
    Array,
    /// A named part of a bare program's memory.
    Region,
}

impl Namespace {
    /// Whether something can be called this, and then be named wherever it is used.
    pub fn can_hold(self, name: &str) -> bool {
        let is_plain = super::is_name(name) && !name.contains([':', '"']);
        is_plain && (self != Self::Label || reads_as_label(name))
    }
}

impl DirectiveForm {
    /// What its first argument names.
    pub fn declares(&self) -> Option<Namespace> {
        match self.directive {
            Directive::Section(_) => Some(Namespace::Section),
            Directive::Array(_) => Some(Namespace::Array),
            Directive::Region => Some(Namespace::Region),
            _ => None,
        }
    }

    pub fn section(&self) -> Option<FunctionKind> {
        match self.directive {
            Directive::Section(kind) => Some(kind),
            _ => None,
        }
    }
}

impl Line {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.labels.iter().chain(&self.head).chain(&self.arguments)
    }

    pub fn is_instruction(&self) -> bool {
        let role = self.head.as_ref().map(|head| head.role);
        self.row().is_some() || matches!(role, Some(Role::UnknownMnemonic))
    }

    #[doc(hidden)]
    pub fn row(&self) -> Option<(&'static Specification, Element)> {
        self.head.as_ref()?.role.row()
    }

    /// `None` for an intrinsic, which has a [`Self::row`].
    pub fn instruction(&self) -> Option<(Opcode, Element)> {
        match self.head.as_ref()?.role {
            Role::Mnemonic(opcode, element) => Some((opcode, element)),
            _ => None,
        }
    }

    pub fn directive(&self) -> Option<&'static DirectiveForm> {
        match self.head.as_ref()?.role {
            Role::Directive(form) => Some(form),
            _ => None,
        }
    }
}

fn term(word: Word, role: Role) -> Term {
    let range = word.span.range();
    Term { range, role }
}

fn read_line(
    range: Range<usize>,
    mut cursor: Cursor,
    address: u32,
    known: &FxHashSet<&str>,
) -> Line {
    let labels: Vec<Term> = std::iter::from_fn(|| take_label(&mut cursor))
        .map(|label| term(label, Role::Definition(Namespace::Label)))
        .collect();
    let (head, arguments) = match recognise(&mut cursor, labels.is_empty()) {
        Some((name, directive)) => Some(read_directive(name, directive, &mut cursor)),
        None if is_instruction(cursor) => read_instruction(&mut cursor, known),
        None => None,
    }
    .unzip();
    while cursor.word().is_some() {}
    Line {
        range,
        address,
        labels,
        head,
        arguments: arguments.unwrap_or_default(),
        tail: cursor.next_start(),
    }
}

fn read_directive(
    name: Word,
    directive: Option<Directive>,
    cursor: &mut Cursor,
) -> (Term, Vec<Term>) {
    let form = form_meant(name, directive);
    let mut declares = form.and_then(DirectiveForm::declares);
    let arguments = std::iter::from_fn(|| cursor.string())
        .map(|word| term(word, declares.take().map_or(Role::Other, Role::Definition)))
        .collect();
    (
        term(name, form.map_or(Role::Other, Role::Directive)),
        arguments,
    )
}

fn read_instruction(cursor: &mut Cursor, labels: &FxHashSet<&str>) -> Option<(Term, Vec<Term>)> {
    let mnemonic = cursor.word_if(|_| true)?;
    let name = mnemonic.text.split('.').next()?;
    let Some(specification) = Specification::from_mnemonic(name) else {
        let words = std::iter::from_fn(|| cursor.string());
        let arguments = words.map(|word| term(word, role(word, None, Element::Int32, labels)));
        return Some((term(mnemonic, Role::UnknownMnemonic), arguments.collect()));
    };
    let element = read_mnemonic(mnemonic).map_or(Element::Int32, |read| read.1);
    let argument = |(index, word)| {
        let kind = specification.operand(index).map(|operand| operand.1);
        term(word, role(word, kind, element, labels))
    };
    let words = take_operands(cursor, specification).into_iter();
    let head = match specification.intrinsic {
        Some(intrinsic) => Role::Intrinsic(intrinsic, element),
        None => Role::Mnemonic(specification.opcode, element),
    };
    Some((
        term(mnemonic, head),
        words.enumerate().map(argument).collect(),
    ))
}

/// `kind` is `None` where the table does not say what should stand there.
fn role(word: Word, kind: Option<OperandKind>, element: Element, labels: &FxHashSet<&str>) -> Role {
    let takes_label = match kind {
        Some(OperandKind::Function) => return Role::Use(Namespace::Section),
        Some(OperandKind::Array) => return Role::Use(Namespace::Array),
        Some(OperandKind::Labels) => return Role::Use(Namespace::Label),
        Some(kind) => kind.takes_label(element),
        None => true,
    };
    if takes_label && reads_as_label(word.text) && labels.contains(word.text) {
        return Role::Use(Namespace::Label);
    }
    match read_register_or_slot(word.text) {
        Some(Operand::Register(register)) => Role::Register(register),
        Some(Operand::Slot(slot)) => Role::Slot(slot),
        _ if takes_label && kind.is_some() && read_number(word, None).is_none() => {
            Role::Use(Namespace::Label)
        }
        _ => Role::Other,
    }
}
