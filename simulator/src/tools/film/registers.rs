//! What do the registers hold? They have no types, so each thread's register is read as the variable
//! that lives in it, or else as the instruction that last wrote it for that thread.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tgc_assembler::{Dtype, Element, Opcode, Operand, Program, Register, Type, Width};

use super::RegisterChange;
use super::rows::{self, Reading, Rows, Table, set_membership};
use crate::decode::DecodedStep;
use crate::engine::{Block, Launch};
use crate::lanes::Mask;

/// The threads that have written a register, by what they last wrote.
type Writers = Vec<(Element, Mask)>;

/// How the executing threads read a register, and the variable that it holds for them.
type Meaning = (Element, Dtype, Option<String>);

#[derive(Default)]
pub(super) struct RegisterFile {
    /// By where a call's registers start.
    written: FxHashMap<usize, BTreeMap<Register, Writers>>,
    pub rows: Rows<Register>,
    /// The latest of each row.
    meanings: Vec<Meaning>,
}

/// The registers of each thread's innermost call.
pub(super) struct RegisterTable {
    table: Table<Register>,
    /// By thread, where they start.
    frames: Vec<usize>,
    meanings: BTreeMap<Register, Meaning>,
}

impl RegisterFile {
    pub fn start(&mut self, block: &Block, launch: &Launch) {
        let program = launch.prepared.program;
        // In a bare program every register starts with a value.
        if program.is_bare() {
            let written = self.written.entry(block.registers.frame).or_default();
            let everyone = Mask::all(block.registers.geometry.lanes);
            for operand in program.code.iter().flat_map(|it| &it.operands) {
                if let Operand::Register(register) = *operand {
                    written.insert(register, vec![(integer(register), everyone.clone())]);
                }
            }
        }
    }

    /// The running threads are about to execute an instruction.
    pub fn before(&mut self, address: u32, block: &Block, launch: &Launch) {
        let instruction = &launch.prepared.program.code[address as usize];
        let step = &launch.prepared.steps[address as usize];
        let (Some(&Operand::Register(register)), Some(_)) =
            (instruction.operands.first(), step.output())
        else {
            return;
        };
        let running = block.running();
        let written = self.written.entry(block.registers.frame).or_default();
        let element = match (instruction.opcode, instruction.operands.get(1)) {
            _ if matches!(step, DecodedStep::Compare { .. }) => return,
            (Opcode::Set, Some(Operand::Number(number))) => number.element(),
            (Opcode::Set, Some(Operand::Register(source))) => {
                let mut writers = written.get(source).into_iter().flatten();
                let of_first = writers.find(|it| it.1.contains(running.extent().start));
                of_first.map_or(integer(register), |it| it.0)
            }
            _ => (instruction.specification().operand(0))
                .and_then(|(_, kind)| kind.value_type(instruction.element))
                .unwrap_or(instruction.element),
        };
        let element = match element.read_as() {
            element if element.width() == register.width => element,
            _ => integer(register),
        };
        let writers = written.entry(register).or_default();
        if writers.iter().all(|it| it.0 != element) {
            writers.push((element, Mask::default()));
        }
        for (other, threads) in writers {
            set_membership(threads, running, *other == element);
        }
    }

    /// These threads have just been called into the function whose registers start at `frame`.
    pub fn enter(&mut self, frame: usize, threads: &Mask) {
        for (_, writers) in self
            .written
            .entry(frame)
            .or_default()
            .values_mut()
            .flatten()
        {
            set_membership(writers, threads, false);
        }
    }

    /// The meanings are those of thread `leader`.
    pub fn read(&self, leader: usize, block: &Block, launch: &Launch) -> RegisterTable {
        let (mut table, mut meanings) = (Table::new(block), BTreeMap::new());
        let mut frames = vec![0; block.registers.geometry.lanes];
        for stack in rows::stacks(block, launch) {
            let call = stack.calls[0];
            (stack.threads.lanes()).for_each(|lane| frames[lane] = call.registers);
            let variables = match stack.has_finished {
                true => BTreeMap::new(),
                false => variables_at(launch.prepared.program, call.address),
            };
            let routine = &launch.prepared.routines[call.routine as usize];
            for (&register, writers) in self.written.get(&call.registers).into_iter().flatten() {
                let Some(input) = routine.input(&Operand::Register(register)) else {
                    continue;
                };
                for (written, threads) in writers {
                    let (element, dtype, name) = match variables.get(&register) {
                        Some((name, element, dtype)) => (*element, *dtype, Some(name)),
                        None => (*written, (*written).into(), None),
                    };
                    let threads = stack.threads.filter(|lane| threads.contains(lane));
                    table.fill(register, &threads, |lane| {
                        let registers = &block.registers;
                        let number =
                            registers.number_in(call.registers, input.place, element, lane);
                        Some(Reading::new(number.bits(), dtype))
                    });
                    if threads.contains(leader) {
                        meanings.insert(register, (element, dtype, name.cloned()));
                    } else if !threads.is_empty() {
                        meanings.entry(register).or_insert((element, dtype, None));
                    }
                }
            }
        }
        RegisterTable {
            table,
            frames,
            meanings,
        }
    }

    /// What differs from the last time.
    pub fn changes(&mut self, now: &RegisterTable) -> Vec<RegisterChange> {
        let mut updates = self.rows.update(&now.table).into_iter().peekable();
        let mut changes = Vec::new();
        for (register, name) in self.rows.keys.iter().enumerate() {
            let unused = (integer(*name), integer(*name).into(), None);
            let meaning = now.meanings.get(name).cloned().unwrap_or(unused);
            let (values, holders) = match updates.next_if(|it| it.0 == register) {
                Some((_, values, holders)) => (values, holders),
                None if self.meanings[register] == meaning => continue,
                None => self.rows.latest(register),
            };
            match self.meanings.get_mut(register) {
                Some(latest) => latest.clone_from(&meaning),
                None => self.meanings.push(meaning.clone()),
            }
            let (element, dtype, variable) = meaning;
            changes.push(RegisterChange {
                register,
                element,
                dtype,
                variable,
                values,
                holders,
            });
        }
        changes
    }

    /// A call or a return puts other registers in sight, which changes none of them.
    pub fn changed_between(&self, earlier: &RegisterTable, now: &RegisterTable) -> Vec<(u32, u16)> {
        let mut changed = self.rows.changed_since(&earlier.table);
        changed.retain(|it| earlier.frames[usize::from(it.1)] == now.frames[usize::from(it.1)]);
        changed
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
