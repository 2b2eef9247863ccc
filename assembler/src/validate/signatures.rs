//! Does each list of values match what receives it: a section, a format or a host function?
//!
//! The table says only that these operands are values. Here each is matched with one of the
//! receiver's [`Type::parts`].

use tgc_diagnostics::{Code, Diagnostic, Subscript, count};

use super::instructions::check_limit;
use super::{Checked, Site};
use crate::text::value_text;
use crate::{
    Element, Function, FunctionKind, Instruction, Intrinsic, Number, Opcode, Operand, Program,
    Type, ViewType, Width, limits,
};

/// Blocks and threads, each on three axes.
const LAUNCH_SIZES: usize = 6;

/// What one value must be.
#[derive(Clone, Copy)]
enum Wanted {
    Exactly(Element),
    AnyInteger,
}

fn parts(types: impl IntoIterator<Item = Type>) -> impl Iterator<Item = Element> {
    types
        .into_iter()
        .flat_map(Type::parts)
        .map(Element::in_register)
}

fn exactly(types: impl IntoIterator<Item = Type>) -> Vec<Wanted> {
    parts(types).map(Wanted::Exactly).collect()
}

fn parameter_types(function: &Function) -> impl Iterator<Item = Type> {
    function
        .parameters
        .iter()
        .map(|parameter| parameter.value_type)
}

pub(super) struct Signatures<'a> {
    program: &'a Program,
    /// The parts of each function's parameters, so that a `PARAM` is checked in one step.
    parameters: Vec<Vec<Element>>,
}

impl<'a> Signatures<'a> {
    pub fn new(program: &'a Program) -> Self {
        let parameters = program
            .functions
            .iter()
            .map(|function| parts(parameter_types(function)).collect());
        Self {
            program,
            parameters: parameters.collect(),
        }
    }

    /// The instruction must already match its row of the table.
    pub fn check(&self, address: u32, instruction: &Instruction) -> Checked {
        let site = Site::Instruction(address);
        let (receiver, wanted) = match (instruction.opcode, &instruction.operands[..]) {
            (Opcode::Parameter, [_, Operand::Number(number)]) => {
                return self.check_parameter(address, number.bits() as usize, instruction.element);
            }
            (Opcode::Return, _) => self.results(address)?,
            (opcode, [Operand::Function(id), ..]) => arguments(
                Site::Operand(address, 0),
                opcode,
                self.program.function(*id),
            )?,
            (Opcode::Bound, [_, Operand::Number(indices), values @ ..]) => (
                "`BOUND`".to_owned(),
                bounds(site, indices.bits() as usize, values.len())?,
            ),
            (_, [_, Operand::Text(subscript), values @ ..])
                if instruction.intrinsic() == Some(Intrinsic::Inside) =>
            {
                (
                    "`INSIDE`".to_owned(),
                    inside(site, Subscript(subscript), values.len())?,
                )
            }
            (_, [Operand::Format(format), ..] | [_, Operand::Format(format), ..]) => {
                ("the format".to_owned(), exactly(format.types()))
            }
            (_, [Operand::Host(call), ..]) => (
                format!("this `{}`", call.function),
                exactly(call.parameters.iter().copied()),
            ),
            _ => return Ok(()),
        };
        let first = instruction.specification().fixed_operands();
        let values = &instruction.operands[first..];
        check_values(site, &receiver, &wanted, values, |index| {
            Site::Operand(address, first + index)
        })
    }

    fn check_parameter(&self, address: u32, number: usize, element: Element) -> Checked {
        let site = Site::Instruction(address);
        let Some(id) = self.program.function_at(address) else {
            return Err(site.fault(
                Code::TypeMismatch,
                "a program with no sections has no parameters",
            ));
        };
        let (name, parts) = (
            &self.program.function(id).name,
            &self.parameters[id.0 as usize],
        );
        let Some(part) = parts.get(number) else {
            let message = format!(
                "`{name}` is given {}, so there is no value number {number}",
                count(parts.len(), "value")
            );
            return Err(Site::Operand(address, 1).fault(Code::TypeMismatch, message));
        };
        site.require(part.width() == element.width(), Code::TypeMismatch, || {
            format!("value number {number} of `{name}` is `{part}`, but this reads `{element}`")
        })
    }

    fn results(&self, address: u32) -> Checked<(String, Vec<Wanted>)> {
        match self.program.section_at(address) {
            Some(function) if function.kind == FunctionKind::Function => Ok((
                format!("a return from `{}`", function.name),
                exactly(function.results.iter().copied()),
            )),
            _ => {
                let error = Diagnostic::new(
                    Code::Syntax,
                    None,
                    "`RET` is only for a `.function` section",
                );
                let help = "end a kernel or the host code with `HALT`";
                Err(Site::Instruction(address).place(error.help(help)))
            }
        }
    }
}

fn arguments(site: Site, opcode: Opcode, callee: &Function) -> Checked<(String, Vec<Wanted>)> {
    let (kind, directive, sizes) = match opcode {
        Opcode::Launch => (FunctionKind::Kernel, ".kernel", LAUNCH_SIZES),
        _ => (FunctionKind::Function, ".function", 0),
    };
    let (mnemonic, name) = (opcode.mnemonic(), &callee.name);
    site.require(callee.kind == kind, Code::TypeMismatch, || {
        format!("`{mnemonic}` needs a `{directive}`, and `{name}` is not one")
    })?;
    let mut wanted = vec![Wanted::AnyInteger; sizes];
    wanted.extend(exactly(parameter_types(callee)));
    Ok((format!("`{mnemonic} {name}`"), wanted))
}

fn bounds(site: Site, indices: usize, values: usize) -> Checked<Vec<Wanted>> {
    let dimensions = values.saturating_sub(indices);
    let most = limits::ARRAY_DIMENSIONS;
    site.require(1 <= indices && indices <= dimensions && dimensions <= most, Code::TypeMismatch, || {
        format!("`BOUND` takes `n` indices and then from `n` to {most} sizes, where `n` is at least 1")
    })?;
    Ok(indices_and_sizes(indices, values))
}

fn inside(site: Site, subscript: Subscript<'_>, values: usize) -> Checked<Vec<Wanted>> {
    let (indices, most) = (subscript.axes().count(), ViewType::DIMENSIONS);
    site.require(subscript.suits(values, most), Code::TypeMismatch, || {
        format!("`INSIDE` takes an index for each `?`, then up to {most} sizes, with one for each place of its subscript")
    })?;
    Ok(indices_and_sizes(indices, values))
}

fn indices_and_sizes(indices: usize, values: usize) -> Vec<Wanted> {
    let mut wanted = vec![Wanted::AnyInteger; indices];
    wanted.resize(values, Wanted::Exactly(Element::Int32));
    wanted
}

pub(super) fn check_variable(
    site: Site,
    name: &str,
    value_type: Type,
    values: &[Operand],
) -> Checked {
    for value in values {
        check_limit(site, value)?;
    }
    let receiver = format!("the variable `{name}`");
    check_values(site, &receiver, &exactly([value_type]), values, |_| site)
}

fn check_values(
    site: Site,
    receiver: &str,
    wanted: &[Wanted],
    values: &[Operand],
    site_of: impl Fn(usize) -> Site,
) -> Checked {
    if wanted.len() != values.len() {
        let message = format!(
            "{receiver} takes {}, not {}",
            count(wanted.len(), "value"),
            values.len()
        );
        let note = "an array counts as its address and then each of its sizes";
        return Err(site.place(Diagnostic::new(Code::TypeMismatch, None, message).note(note)));
    }
    for (index, (wanted, value)) in wanted.iter().zip(values).enumerate() {
        site_of(index).require(wanted.admits(value), Code::TypeMismatch, || {
            let wanted = wanted.description();
            format!("value number {index} for {receiver} must be {wanted}")
        })?;
    }
    Ok(())
}

impl Wanted {
    fn admits(self, value: &Operand) -> bool {
        match (self, value) {
            (Self::Exactly(element), Operand::Register(register)) => {
                register.width == element.width()
            }
            (Self::Exactly(element), Operand::Slot(slot)) => slot.width == element.width(),
            (Self::Exactly(element), Operand::Number(number)) => number.element() == element,
            (Self::AnyInteger, Operand::Register(_) | Operand::Slot(_)) => true,
            (Self::AnyInteger, Operand::Number(number)) => !number.element().is_float(),
            _ => false,
        }
    }

    fn description(self) -> String {
        let Self::Exactly(element) = self else {
            return "an integer".into();
        };
        let homes = match element.width() {
            Width::Word => "`R1`, `S1`",
            Width::Double => "`D1`, `SD1`",
        };
        format!(
            "`{element}`, such as {homes} or `{}`",
            value_text(Number::Int32(1).cast(element))
        )
    }
}
