//! What do the registers hold? They have no types, so a register is read as the variable that lives
//! in it, or else as the instruction that last wrote it.

use std::collections::BTreeMap;

use tgc_assembler::{Dtype, Element, Operand, Program, Register, Type, Width};

use super::{RegisterChange, Values};
use crate::decode::DecodedStep;
use crate::engine::{Block, Launch};

#[derive(Default)]
pub(super) struct RegisterFile {
    /// In the order in which they first had a value.
    pub names: Vec<Register>,
    /// The latest change of each.
    shown: Vec<RegisterChange>,
    /// By routine: the registers that have been written, and as what.
    written: Vec<BTreeMap<Register, Element>>,
    /// The call that ran the latest instruction: its routine, and where its registers start.
    routine: usize,
    frame: usize,
}

impl RegisterFile {
    pub fn start(&mut self, block: &Block, launch: &Launch) {
        self.written = vec![BTreeMap::new(); launch.prepared.routines.len()];
        (self.routine, self.frame) = (launch.plan.routine as usize, block.registers.frame);
        let program = launch.prepared.program;
        // In a bare program every register starts with a value.
        if program.is_bare() {
            for operand in program.code.iter().flat_map(|it| &it.operands) {
                if let Operand::Register(register) = *operand {
                    self.written[0].insert(register, integer(register));
                }
            }
        }
    }

    pub fn before(&mut self, address: u32, block: &Block, launch: &Launch) {
        let program = launch.prepared.program;
        self.routine = program.function_at(address).map_or(0, |id| id.0 as usize);
        self.frame = block.registers.frame;
        let (instruction, step) = (
            &program.code[address as usize],
            &launch.prepared.steps[address as usize],
        );
        let (Some(&Operand::Register(register)), Some(_)) =
            (instruction.operands.first(), step.output())
        else {
            return;
        };
        let written = &mut self.written[self.routine];
        let element = match (step, instruction.operands.get(1)) {
            (DecodedStep::Compare { .. }, _) => return,
            (DecodedStep::Copy { .. }, Some(Operand::Number(number))) => number.element(),
            (DecodedStep::Copy { .. }, Some(Operand::Register(source))) => {
                written.get(source).copied().unwrap_or(integer(register))
            }
            _ => (instruction.specification().operand(0))
                .and_then(|(_, kind)| kind.value_type(instruction.element))
                .unwrap_or(instruction.element),
        };
        let fits = element.read_as().width() == register.width;
        written.insert(
            register,
            if fits {
                element.read_as()
            } else {
                integer(register)
            },
        );
    }

    /// What differs from the last time, for threads that are about to run the instruction at `next`.
    pub fn changes(&mut self, next: u32, block: &Block, launch: &Launch) -> Vec<RegisterChange> {
        // A call or a return has just put another function's registers in place.
        if block.registers.frame != self.frame {
            return Vec::new();
        }
        let routine = &launch.prepared.routines[self.routine];
        let variables = variables_at(launch.prepared.program, next.min(routine.code.end - 1));
        let written = &mut self.written[self.routine];
        written.extend(variables.iter().map(|(&register, it)| (register, it.1)));
        let mut changes = Vec::new();
        for (&register, &element) in &*written {
            let Some(input) = routine.input(&Operand::Register(register)) else {
                continue;
            };
            let registers = &block.registers;
            let values = (0..registers.geometry.lanes)
                .map(|lane| registers.number(input.place, element, lane).bits());
            let known = self.names.iter().position(|&name| name == register);
            let change = RegisterChange {
                register: known.unwrap_or(self.names.len()),
                element,
                dtype: variables.get(&register).map_or(element.into(), |it| it.2),
                variable: variables.get(&register).map(|it| it.0.clone()),
                values: Values::compact(values.collect()),
            };
            match known {
                Some(index) if self.shown[index] == change => continue,
                Some(index) => self.shown[index] = change.clone(),
                None => {
                    self.names.push(register);
                    self.shown.push(change.clone());
                }
            }
            changes.push(change);
        }
        // The names that another function gave its registers no longer hold.
        for (shown, name) in self.shown.iter_mut().zip(&self.names) {
            if !written.contains_key(name) && shown.variable.take().is_some() {
                changes.push(shown.clone());
            }
        }
        changes
    }
}

fn integer(register: Register) -> Element {
    match register.width {
        Width::Word => Element::Int32,
        Width::Double => Element::Int64,
    }
}

/// The name and the type of what each register holds just before an instruction.
fn variables_at(program: &Program, address: u32) -> BTreeMap<Register, (String, Element, Dtype)> {
    let mut held = BTreeMap::new();
    let variables = program.variables.iter().enumerate();
    for (position, variable) in variables.filter(|(_, it)| it.code.contains(&address)) {
        let of = program.variable_type(position);
        let parts = variable.parts.iter().zip(variable.value_type.parts());
        for (index, (part, element)) in parts.enumerate() {
            let Operand::Register(register) = *part else {
                continue;
            };
            let name = match (variable.value_type, index) {
                (Type::Array(_), 1..) if of.parts().len() > 1 => {
                    format!("{}.storage", variable.name)
                }
                (Type::Array(_), 1..) => format!("{}.shape[{}]", variable.name, index - 1),
                _ => variable.name.clone(),
            };
            let dtype = of.view.map_or(of.dtype.real(), |_| element.into());
            held.entry(register).or_insert((name, element, dtype));
        }
    }
    held
}
