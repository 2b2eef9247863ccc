//! What can be written here? The instruction table says which kind of operand comes next.

use std::collections::BTreeSet;
use std::ops::Range;

use tgc_assembler::outline::{DIRECTIVES, Line, Namespace, Role};
use tgc_assembler::{
    Element, FunctionKind, Opcode, OperandKind, Position, PositionKind, Register, Slot, Space,
    Specification, Width,
};

use super::signature::argument_index;
use super::{Assembly, definitions, documentation, kind_of, section_kind, terms};
use crate::answers::{Completion, Kind};

/// A bare program's threads start with this many registers.
const CLASSIC_REGISTERS: u32 = 8;

/// Each one's label, its meaning, whether it is for bare programs, and its text.
#[rustfmt::skip]
const SNIPPETS: [(&str, &str, Option<bool>, &str); 6] = [
    ("loop", "A counted loop", None,
        "SET ${1:R0}, 0\n${2:again}:\n$0\nADD $1, $1, 1\nBNE $1, ${3:8}, $2"),
    ("if", "Instructions for threads whose register has one value", None,
        "BNE ${1:R6}, ${2:0}, ${3:skip}\n$0\n$3:"),
    ("launch", "The directives of a bare program", Some(true),
        ";.blocks ${1:1}\n;.threads ${2:8}\n;.data 0 ${3:1 2 3 4}\n;.array ${4:values} 0 ${5:4}\n$0"),
    ("kernel", "A kernel that takes an array", None,
        ".kernel ${1:work} ${2:out}: int32[:]\n\tPARAM R0, 0\n\tPARAM R1, 1\n\tPOS R2, threadIdx.x\n\t$0"),
    ("function", "A function of one integer", Some(false),
        ".function ${1:helper} ${2:n}: int32 -> int32\n\tPARAM R0, 0\n\t$0\n\tRET R0"),
    ("print", "Print a register in each thread", None,
        "PRINT \"{int32}\\\\n\", ${1:R0}"),
];

/// Gathers the completions for one place.
struct Offers<'a> {
    assembly: &'a Assembly,
    replaces: Range<usize>,
    list: Vec<Completion>,
}

impl Assembly {
    pub fn completions(&self, offset: u32) -> Vec<Completion> {
        let term = self.term_at(offset).map(|(_, term)| term);
        let offset = offset as usize;
        let Some(line) = self.lines.get(self.line_index(offset)) else {
            return Vec::new();
        };
        let replaces = term.map_or(offset..offset, |term| term.range.clone());
        let mut offers = Offers {
            assembly: self,
            replaces,
            list: Vec::new(),
        };
        let is_naming = term.is_some_and(|it| matches!(it.role, Role::Definition(_)));
        match (line.tail, &line.head) {
            (Some(tail), _) if tail < offset => offers.in_comment(line, tail, offset),
            _ if is_naming => {}
            (_, Some(head)) if head.range.end < offset => offers.argument(line, offset),
            _ => offers.head(offset),
        }
        offers.list
    }
}

impl Offers<'_> {
    fn add(&mut self, label: impl ToString, kind: Kind, detail: Option<String>) -> &mut Completion {
        let replaces = self.assembly.span(self.replaces.clone());
        self.list.push_mut(Completion {
            detail,
            ..Completion::new(label, kind, replaces)
        })
    }

    fn words(&mut self, words: impl IntoIterator<Item = impl ToString>, kind: Kind) {
        for word in words {
            self.add(word, kind, None);
        }
    }

    /// A comment such as `;.thr` is a directive in the making.
    fn in_comment(&mut self, line: &Line, start: usize, offset: usize) {
        let text = self.assembly.text.text();
        let typed = text.get(start..offset).and_then(|it| it.strip_prefix(";."));
        let is_name = typed.is_some_and(|it| it.chars().all(|it| it.is_alphabetic() || it == '_'));
        if is_name && line.terms().next().is_none() {
            self.replaces = start + 1..offset;
            self.directives();
        }
    }

    fn head(&mut self, offset: usize) {
        let start = self.replaces.start;
        let word = &self.assembly.text.text()[self.replaces.clone()];
        match word.find('.') {
            Some(0) => self.directives(),
            Some(dot) if start + dot < offset => {
                self.replaces.start += dot + 1;
                let types = Specification::from_mnemonic(&word[..dot]).map(|row| row.types);
                for element in types.unwrap_or_default() {
                    self.add(element.suffix(), Kind::Type, Some(element.to_string()));
                }
            }
            dot => {
                self.replaces.end = start + dot.unwrap_or(word.len());
                self.mnemonics();
                self.directives();
                self.snippets();
            }
        }
    }

    fn mnemonics(&mut self) {
        for row in Specification::all() {
            let offer = self.add(row.mnemonic, Kind::Mnemonic, Some(row.form()));
            let plain = row.types.iter().find(|&&it| it == Element::Int32);
            let element = *plain.unwrap_or(&row.types[0]);
            offer.documentation = Some(documentation::instruction(row, element));
        }
    }

    fn directives(&mut self) {
        for form in DIRECTIVES {
            let detail = Some(documentation::directive_form(form));
            self.add(form.name, Kind::Directive, detail).documentation = Some(form.summary.into());
        }
    }

    fn snippets(&mut self) {
        let is_bare = self.assembly.is_bare();
        for (label, detail, for_bare, text) in SNIPPETS {
            if for_bare.is_none_or(|it| it == is_bare) {
                self.add(label, Kind::Snippet, Some(detail.into())).snippet = Some(text.into());
            }
        }
    }

    fn argument(&mut self, line: &Line, offset: usize) {
        let index = argument_index(line, offset);
        if let Some((row, element)) = line.row() {
            if let Some((_, kind)) = row.operand(index) {
                self.operand(row.opcode, element, kind);
            }
        } else if let Some(form) = line.directive() {
            let previous = line.arguments[..index]
                .last()
                .map_or("", |it| self.assembly.word(it));
            let takes_type = match form.declares() {
                Some(Namespace::Array) => index == 1,
                _ => previous.ends_with(':') || ["->", "shared", "local"].contains(&previous),
            };
            if takes_type {
                self.words(Element::ALL, Kind::Type);
            }
        }
    }

    fn operand(&mut self, opcode: Opcode, element: Element, kind: OperandKind) {
        let assembly = self.assembly;
        let (all, section) = (&assembly.lines, assembly.section_at(self.replaces.start));
        let width = kind.value_type(element).map(Element::width);
        match (kind, width) {
            (OperandKind::Count, _) => {}
            (OperandKind::Labels, _) => self.names(section, Namespace::Label, None),
            (OperandKind::Target, _) => {
                self.names(section, Namespace::Label, None);
                self.registers(section, Width::Word);
            }
            (OperandKind::Function, _) => {
                let wanted = match opcode {
                    Opcode::Launch => FunctionKind::Kernel,
                    _ => FunctionKind::Function,
                };
                self.names(all, Namespace::Section, Some(wanted));
            }
            (OperandKind::Array, _) => self.names(all, Namespace::Array, None),
            (OperandKind::Space, _) => {
                self.words(Space::ALL.iter().map(|it| it.name()), Kind::Keyword)
            }
            (OperandKind::Position, _) => {
                let axes = |&kind| {
                    (0..Position::AXES.len() as u8).map(move |axis| Position { kind, axis })
                };
                self.words(PositionKind::ALL.iter().flat_map(axes), Kind::Constant);
            }
            (OperandKind::Values, _) => {
                self.registers(section, Width::Word);
                self.registers(section, Width::Double);
            }
            (OperandKind::Slot, Some(width)) => {
                let indices = self.in_use(section, |role| match role {
                    Role::Slot(slot) if slot.width == width => Some(slot.index),
                    _ => None,
                });
                let slots = indices.into_iter().map(|index| Slot { width, index });
                self.words(slots, Kind::Register);
            }
            (_, Some(width)) => {
                self.registers(section, width);
                if kind.takes_label(element) {
                    self.names(section, Namespace::Label, None);
                }
            }
            (_, None) => {}
        }
    }

    fn names(&mut self, lines: &[Line], namespace: Namespace, section: Option<FunctionKind>) {
        let assembly = self.assembly;
        for (line, name) in definitions(lines, namespace) {
            if section.is_none() || section_kind(line) == section {
                let detail =
                    (namespace != Namespace::Label).then(|| assembly.statement(line).into());
                self.add(assembly.word(name), kind_of(namespace, line), detail);
            }
        }
    }

    fn registers(&mut self, section: &[Line], width: Width) {
        let mut indices = self.in_use(section, |role| match role {
            Role::Register(register) if register.width == width => Some(register.index),
            _ => None,
        });
        let is_classic = width == Width::Word && self.assembly.is_bare();
        if is_classic {
            indices.extend(0..CLASSIC_REGISTERS);
        }
        for register in indices.into_iter().map(|index| Register { width, index }) {
            let initial = documentation::initial_value(register).filter(|_| is_classic);
            let detail = initial.map(|it| format!("starts as {it}"));
            self.add(register, Kind::Register, detail);
        }
    }

    /// The numbers that the section uses elsewhere, and the first that it does not.
    fn in_use(&self, section: &[Line], number: impl Fn(Role) -> Option<u32>) -> BTreeSet<u32> {
        let others = terms(section).filter(|it| it.range != self.replaces);
        let mut used: BTreeSet<u32> = others.filter_map(|term| number(term.role)).collect();
        used.extend((0..).find(|index| !used.contains(index)));
        used
    }
}
