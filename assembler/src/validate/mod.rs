//! Can the simulator trust this [`Program`], and can the text and binary forms hold it?
//!
//! `declarations` checks names, sections, arrays, the launch and the debug information.
//! `instructions` checks each instruction against its row of the table, and `signatures` checks the
//! lists of values against what receives them.
//!
//! What only a run can tell is left to the simulator: a jump through a register, which result a
//! `RESULT` reads, host instructions in a kernel, and whether a launch's memory is big enough.

mod declarations;
mod instructions;
mod signatures;

use tgc_diagnostics::{Code, Diagnostic, Span};

pub(crate) use instructions::{check_type, form_help, wrong_count};

use crate::{Program, Type, limits};

/// More errors than this mean that the input is no program at all.
pub(crate) const MOST_ERRORS: usize = 30;

/// Checks every operand's kind, width and id, and every count and span.
pub fn validate(program: &Program) -> Result<(), Vec<Diagnostic>> {
    let place = |fault: Fault| {
        let mut diagnostic = fault.diagnostic;
        if let Site::Instruction(address) | Site::Operand(address, _) = fault.site {
            diagnostic.span = program
                .span(address)
                .filter(|&span| is_in_its_file(program, span));
            diagnostic = diagnostic.note(format!("in instruction {address}"));
        }
        diagnostic
    };
    let diagnostics: Vec<Diagnostic> = faults(program).into_iter().map(place).collect();
    if diagnostics.is_empty() {
        Ok(())
    } else {
        Err(diagnostics)
    }
}

/// The faults of a program, by site, so that the parser can point at the text of each.
pub(crate) fn faults(program: &Program) -> Vec<Fault> {
    let mut faults = declarations::check(program);
    faults.extend(instructions::check(program).take(MOST_ERRORS + 1));
    faults
}

/// A part of a program. The numbers are indices into the program's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Program,
    Instruction(u32),
    Operand(u32, usize),
    Label(usize),
    Function(usize),
    Array(usize),
    Variable(usize),
    /// A bare program's launch as a whole.
    Launch,
    /// One of its sizes, by the name of the directive.
    Size(&'static str),
    Data(usize),
    Region(usize),
}

pub(crate) struct Fault {
    pub site: Site,
    /// For a name that is defined twice, the first definition.
    pub first: Option<Site>,
    /// It has no span yet.
    pub diagnostic: Diagnostic,
}

/// Why a part of a program is refused. Each part gets one reason at most.
type Checked<Value = ()> = Result<Value, Box<Fault>>;

impl Site {
    fn fault(self, code: Code, message: impl Into<String>) -> Box<Fault> {
        self.place(Diagnostic::new(code, None, message))
    }

    fn place(self, diagnostic: Diagnostic) -> Box<Fault> {
        Box::new(Fault {
            site: self,
            first: None,
            diagnostic,
        })
    }

    fn require(self, holds: bool, code: Code, message: impl FnOnce() -> String) -> Checked {
        if holds {
            Ok(())
        } else {
            Err(self.fault(code, message()))
        }
    }

    fn check_span(self, program: &Program, span: Option<Span>) -> Checked {
        let fits = span.is_none_or(|span| is_in_its_file(program, span));
        self.require(fits, Code::Syntax, || {
            "a place in the source lies outside its file".into()
        })
    }

    fn check_dimensions(self, dimensions: usize) -> Checked {
        let most = limits::ARRAY_DIMENSIONS;
        self.require((1..=most).contains(&dimensions), Code::TypeMismatch, || {
            format!("an array has 1 to {most} dimensions, not {dimensions}")
        })
    }

    fn check_types(self, types: impl IntoIterator<Item = Type>) -> Checked {
        types
            .into_iter()
            .try_for_each(|value_type| match value_type {
                Type::Scalar(_) => Ok(()),
                Type::Array(array) => self.check_dimensions(array.dimensions.into()),
            })
    }
}

fn is_in_its_file(program: &Program, span: Span) -> bool {
    let file = program.sources.get(span.file);
    file.is_some_and(|file| file.text().get(span.range()).is_some())
}
