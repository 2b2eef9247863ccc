//! Does each instruction match its row of the table?

use std::ops::Range;

use tgc_diagnostics::{Code, Diagnostic, Span, count, with_commas};

use super::{Checked, Fault, Site, signatures};
use crate::text::reads_as_label;
use crate::{
    Element, FormatSpec, Instruction, Number, Operand, OperandKind, Piece, Position, Program,
    Specification, Width, limits,
};

pub(super) fn check(program: &Program) -> impl Iterator<Item = Fault> {
    let signatures = signatures::Signatures::new(program);
    (0..)
        .zip(&program.code)
        .filter_map(move |(address, instruction)| {
            let checked = check_instruction(program, address, instruction)
                .and_then(|()| signatures.check(address, instruction));
            let mut fault = *checked.err()?;
            fault
                .diagnostic
                .help
                .get_or_insert_with(|| form_help(instruction.specification()));
            Some(fault)
        })
}

pub(crate) fn form_help(specification: &Specification) -> String {
    format!("the form is `{}`", specification.form())
}

/// Refuses a type that cannot follow this mnemonic's dot.
pub(crate) fn check_type(
    specification: &Specification,
    element: Element,
    span: Option<Span>,
) -> Result<(), Box<Diagnostic>> {
    if specification.types.contains(&element) {
        return Ok(());
    }
    let mnemonic = specification.mnemonic;
    let spelling = |&element: &Element| format!("`{}`", specification.spelling(element));
    let choices: Vec<String> = specification.types.iter().map(spelling).collect();
    let message = format!("`{mnemonic}` does not work on `{element}`");
    let help = format!("write {}", choices.join(" or "));
    Err(Diagnostic::new(Code::TypeMismatch, span, message)
        .help(help)
        .into())
}

/// The message for a number of operands that this instruction does not take.
pub(crate) fn wrong_count(specification: &Specification, found: usize) -> Option<String> {
    let fixed = specification.fixed_operands();
    let has_list = fixed < specification.operands.len();
    (found < fixed || (found > fixed && !has_list)).then(|| {
        let at_least = if has_list { "at least " } else { "" };
        format!(
            "`{}` takes {at_least}{}, not {found}",
            specification.mnemonic,
            count(fixed, "operand")
        )
    })
}

fn check_instruction(program: &Program, address: u32, instruction: &Instruction) -> Checked {
    let site = Site::Instruction(address);
    let specification = instruction.specification();
    site.check_span(program, instruction.span)?;
    check_type(specification, instruction.element, None).map_err(|error| site.place(*error))?;
    if let Some(message) = wrong_count(specification, instruction.operands.len()) {
        return Err(site.fault(Code::TypeMismatch, message));
    }
    let rows = (0..).map_while(|index| Some((index, specification.operand(index)?)));
    for (operand, (index, (name, kind))) in instruction.operands.iter().zip(rows) {
        let site = Site::Operand(address, index);
        if !is_of_kind(operand, kind, instruction.element) {
            let (mnemonic, wanted) = (
                specification.mnemonic,
                kind.description(instruction.element),
            );
            let message = format!("`{name}` of this `{mnemonic}` must be {wanted}");
            return Err(site.fault(Code::TypeMismatch, message));
        }
        check_limit(site, operand)?;
        check_contents(program, site, operand)?;
        if matches!(kind, OperandKind::Target | OperandKind::Labels) {
            check_target(program, address, site, operand)?;
        }
    }
    Ok(())
}

fn is_of_kind(operand: &Operand, kind: OperandKind, element: Element) -> bool {
    use OperandKind as Kind;
    let value_type = kind.value_type(element);
    let width = value_type.map(Element::width);
    match (kind, operand) {
        (
            Kind::Output | Kind::WordOutput | Kind::Input | Kind::InputOf(_) | Kind::Target,
            Operand::Register(register),
        ) => Some(register.width) == width,
        (Kind::Input | Kind::InputOf(_) | Kind::Target, Operand::Number(number)) => {
            Some(number.element()) == value_type
        }
        (Kind::Input | Kind::InputOf(_) | Kind::Target, Operand::Label(_)) => {
            value_type == Some(Element::Int32)
        }
        (Kind::Slot, Operand::Slot(slot)) => Some(slot.width) == width,
        (Kind::Count, Operand::Number(Number::Int32(0..)))
        | (Kind::Values, Operand::Register(_) | Operand::Slot(_) | Operand::Number(_))
        | (Kind::Labels, Operand::Label(_))
        | (Kind::Function, Operand::Function(_))
        | (Kind::Array, Operand::Array(_))
        | (Kind::Space, Operand::Space(_))
        | (Kind::Text, Operand::Text(_))
        | (Kind::Format, Operand::Format(_))
        | (Kind::Host, Operand::Host(_)) => true,
        (Kind::Position, Operand::Position(position)) => {
            usize::from(position.axis) < Position::AXES.len()
        }
        _ => false,
    }
}

impl OperandKind {
    /// What may stand here, in words, in an instruction with `element` after its dot.
    pub fn description(self, element: Element) -> String {
        let value_type = self.value_type(element).unwrap_or(element);
        let (register, slot) = match value_type.width() {
            Width::Word => ("an `R` register", "`S0`"),
            Width::Double => ("a `D` register", "`SD0`"),
        };
        match self {
            Self::Output | Self::WordOutput => register.into(),
            Self::Input | Self::InputOf(_) | Self::Target if value_type == Element::Int32 => {
                "an `R` register, an `int32` number or a label".into()
            }
            Self::Input | Self::InputOf(_) | Self::Target => {
                format!("{register} or a number of type `{value_type}`")
            }
            Self::Slot => format!("a spill slot such as {slot}"),
            Self::Count => "a whole number, 0 or more".into(),
            Self::Function => "the name of a section".into(),
            Self::Array => "the name of a shared or local array".into(),
            Self::Space => "`global`, `shared` or `local`".into(),
            Self::Position => "a position such as `threadIdx.x`".into(),
            Self::Text | Self::Format | Self::Host => "a string".into(),
            Self::Values => "registers, spill slots or numbers".into(),
            Self::Labels => "labels".into(),
        }
    }
}

pub(super) fn check_limit(site: Site, operand: &Operand) -> Checked {
    let (index, limit, what) = match operand {
        Operand::Register(register) if register.is_virtual() => (
            register.number(),
            limits::VIRTUAL_REGISTERS,
            "virtual registers",
        ),
        Operand::Register(register) => (register.index, limits::REGISTERS, "registers"),
        Operand::Slot(slot) => (slot.index, limits::SLOTS, "spill slots"),
        _ => return Ok(()),
    };
    site.require(index < limit, Code::Limit, || {
        format!("{what} are numbered from 0 to {}", with_commas(limit - 1))
    })
}

fn check_contents(program: &Program, site: Site, operand: &Operand) -> Checked {
    let declared = |index: u32, length: usize, what: &str| {
        site.require((index as usize) < length, Code::UnknownName, || {
            format!("there is no {what} number {index}")
        })
    };
    let mismatch = |message: String| site.fault(Code::TypeMismatch, message);
    match operand {
        Operand::Label(id) => {
            declared(id.0, program.labels.len(), "label")?;
            let name = &program.label(*id).name;
            site.require(reads_as_label(name), Code::Syntax, || {
                format!("the label `{name}` would be read as a register or a number")
            })
        }
        Operand::Register(register) if register.is_virtual() => {
            site.require(!program.is_bare(), Code::TypeMismatch, || {
                format!("`{register}` is a virtual register, and a bare program has only real ones")
            })
        }
        Operand::Function(id) => declared(id.0, program.functions.len(), "section"),
        Operand::Array(id) => declared(id.0, program.arrays.len(), "array"),
        Operand::Host(call) => {
            site.check_types(call.parameters.iter().copied().chain(call.result))?;
            call.check().map_err(mismatch)
        }
        Operand::Format(format) => format.pieces.iter().try_for_each(|piece| {
            let Piece::Value(value_type, spec) = piece else {
                return Ok(());
            };
            site.check_types([*value_type])?;
            site.require(
                spec.to_string().parse()
                    == Ok(FormatSpec {
                        source: None,
                        ..*spec
                    }),
                Code::Syntax,
                || format!("`{spec}` is not a format that Python could write"),
            )?;
            spec.check(*value_type).map_err(mismatch)
        }),
        _ => Ok(()),
    }
}

/// In a bare program any target is good: outside the code, the thread ends.
fn check_target(program: &Program, address: u32, site: Site, operand: &Operand) -> Checked {
    let target = match operand {
        Operand::Label(id) => program.label(*id).address.into(),
        Operand::Number(number) => number.as_i64(),
        _ => return Ok(()),
    };
    let Some(function) = program.section_at(address) else {
        return Ok(());
    };
    let Range { start, end } = function.code;
    // Code before the first section is reported once, and not again for each branch.
    let inside = address < start || (start.into()..=end.into()).contains(&target);
    site.require(inside, Code::Syntax, || {
        format!(
            "this target is outside `{}`, and a branch cannot leave its section",
            function.name
        )
    })
}
