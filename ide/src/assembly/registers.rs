//! What does a register or spill slot hold at one instruction, and of which type?

use tgc_assembler::outline::{Line, Role, Term};
use tgc_assembler::{Element, Opcode, Operand, OperandKind, Parameter, Program, Type, Width};

use super::Assembly;
use super::documentation::initial_value;
use crate::markdown::inline;
use crate::run::RecordedBlock;
use crate::values;

/// `LAUNCH` takes the blocks and the threads on three axes before the kernel's arguments.
const LAUNCH_SIZES: usize = 6;

/// One of the machine values that carry a variable.
struct Part<'a> {
    name: &'a str,
    value_type: Type,
    index: usize,
}

impl Assembly {
    /// What the text says of it, and its values if there was a run.
    pub(super) fn describe_register(
        &self,
        line: &Line,
        term: &Term,
        block: Option<RecordedBlock<'_>>,
    ) -> Option<(String, Option<String>)> {
        let (operand, name, width) = match term.role {
            Role::Register(it) => (Operand::Register(it), it.to_string(), it.width),
            Role::Slot(it) => (Operand::Slot(it), it.to_string(), it.width),
            _ => return None,
        };
        let (row, element) = line.row()?;
        let index = (line.arguments.iter()).position(|it| it.range == term.range)?;
        let (_, kind) = row.operand(index)?;
        let is_written =
            kind.is_output() || (row.opcode, kind) == (Opcode::Spill, OperandKind::Slot);

        let program = block.map(|it| it.program).or(self.program.as_ref());
        let part = program.and_then(|it| part_in(it, line.address, &operand, is_written));
        let listed = || listed_type(program?, line.address, index);
        let element = (part.as_ref().and_then(Part::element))
            .or_else(|| kind.value_type(element))
            .or_else(listed)
            .filter(|element| element.width() == width)
            .unwrap_or(match width {
                Width::Word => Element::Int32,
                Width::Double => Element::Int64,
            });

        let access = if is_written { "written" } else { "read" };
        let mut known = format!("`{name}: {element}`, as it is {access} here.");
        if let Some(part) = part {
            known += &format!(" It holds {}.", part.describe());
        }
        if let Operand::Register(register) = operand
            && let Some(value) = initial_value(register).filter(|_| self.is_bare())
        {
            known += &format!(" It starts as {value}.");
        }
        let seen = block.map(|it| values::describe_site(&it, line.address, index, element));
        Some((known, seen))
    }
}

impl Part<'_> {
    fn element(&self) -> Option<Element> {
        self.value_type.parts().nth(self.index)
    }

    fn describe(&self) -> String {
        match (self.value_type, self.index.checked_sub(1)) {
            (Type::Scalar(_), _) => inline(self.name),
            (_, None) => format!("the address of {}", inline(self.name)),
            (_, Some(dimension)) => inline(&format!("{}.shape[{dimension}]", self.name)),
        }
    }
}

/// The variable or parameter that an operand holds.
fn part_in<'a>(
    program: &'a Program,
    address: u32,
    operand: &Operand,
    is_written: bool,
) -> Option<Part<'a>> {
    let instruction = program.code.get(address as usize)?;
    if let (Opcode::Parameter, [_, Operand::Number(number)]) =
        (instruction.opcode, &instruction.operands[..])
    {
        let function = program.function(program.function_at(address)?);
        return parts(&function.parameters).nth(number.bits() as usize);
    }
    // Debug information tells where things are just before an instruction.
    let moment = address + u32::from(is_written);
    let alive = (program.variables.iter()).filter(|it| it.code.contains(&moment));
    let holders = alive.filter_map(|it| Some((it, it.parts.iter().position(|it| it == operand)?)));
    let (variable, index) = holders.max_by_key(|(variable, _)| variable.code.start)?;
    Some(Part {
        name: &variable.name,
        value_type: variable.value_type,
        index,
    })
}

fn parts(parameters: &[Parameter]) -> impl Iterator<Item = Part<'_>> {
    parameters.iter().flat_map(|parameter| {
        (0..parameter.value_type.parts().len()).map(|index| Part {
            name: &parameter.name,
            value_type: parameter.value_type,
            index,
        })
    })
}

/// The type of an operand in a list of values, which is up to whatever receives the list.
fn listed_type(program: &Program, address: u32, index: usize) -> Option<Element> {
    let instruction = program.code.get(address as usize)?;
    let mut position = index.checked_sub(instruction.specification().fixed_operands())?;
    let types: Vec<Type> = match &instruction.operands[..] {
        [Operand::Format(format), ..] | [_, Operand::Format(format), ..] => {
            format.types().collect()
        }
        [Operand::Host(call), ..] => call.parameters.clone(),
        [Operand::Function(callee), ..] => {
            if instruction.opcode == Opcode::Launch {
                position = position.checked_sub(LAUNCH_SIZES)?;
            }
            let parameters = &program.function(*callee).parameters;
            parameters.iter().map(|it| it.value_type).collect()
        }
        _ if instruction.opcode == Opcode::Return => program
            .function(program.function_at(address)?)
            .results
            .clone(),
        _ => return None,
    };
    types.into_iter().flat_map(Type::parts).nth(position)
}
