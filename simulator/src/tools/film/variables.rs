//! What are each thread's variables? Debug information gives a variable's *home* at each address,
//! and every thread is read at its own address, in each call that it is in.
//!
//! Two things take watching. A variable that only some paths assign has a home on all of them, with
//! a stand-in for the value. And one that nothing reads again may lose its home, so its last value
//! is remembered.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{Dtype, Element, FunctionId, Number, Opcode, Operand, Program};

use super::rows::{self, Reading, Rows, Stack, Table, set_membership};
use super::{FilmVariable, VariableChange};
use crate::decode::DecodedStep;
use crate::engine::{Block, Call, Launch};
use crate::lanes::Mask;

/// Where a variable is just before one instruction.
#[derive(Clone, Copy, PartialEq)]
struct Home<'a> {
    /// An index into [`Variables::declared`].
    variable: usize,
    operand: &'a Operand,
    element: Element,
    dtype: Dtype,
}

/// What watching has shown of one variable in one call.
#[derive(Default)]
struct Past {
    assigned: Mask,
    /// By thread, from when it last lost its home. Empty if none has.
    last: Vec<Option<Reading>>,
}

#[derive(Default)]
pub(super) struct Variables {
    declared: Vec<FilmVariable>,
    /// For each of those, whether the code checks that it has been assigned.
    may_be_unassigned: Vec<bool>,
    /// By address: variables, each with its position in [`Program::variables`].
    homes: Vec<Vec<(usize, usize)>>,
    /// The addresses that something jumps to.
    joins: FxHashSet<u32>,
    /// By where a call's registers start, and then by variable.
    pasts: FxHashMap<usize, BTreeMap<usize, Past>>,
    pub rows: Rows<usize>,
}

impl Variables {
    pub fn start(&mut self, launch: &Launch) {
        let program = launch.prepared.program;
        let edges = launch.prepared.steps.iter().flat_map(DecodedStep::edges);
        self.joins = edges.map(|edge| edge.target).collect();
        self.homes = vec![Vec::new(); program.code.len() + 1];
        let checked: FxHashSet<_> = ((0..).zip(&program.code))
            .filter_map(|(address, it)| match (it.opcode, it.operands.first()?) {
                (Opcode::Assigned, Operand::Text(name)) => {
                    Some((program.function_at(address), &**name))
                }
                _ => None,
            })
            .collect();
        let mut numbers = FxHashMap::default();
        for position in scalars(program) {
            let entry = &program.variables[position];
            let (function, name) = (program.function_at(entry.code.start), &*entry.name);
            let variable = *numbers.entry((function, name)).or_insert_with(|| {
                let whole = name.split('.').next().unwrap_or(name);
                (self.may_be_unassigned).push(checked.contains(&(function, whole)));
                let name = name.to_owned();
                self.declared.push(FilmVariable { function, name });
                self.declared.len() - 1
            });
            for address in entry.code.clone() {
                self.homes[address as usize].push((variable, position));
            }
        }
    }

    /// Those that have had a value in some frame, as [`VariableChange::variable`] counts them.
    pub fn names(&self) -> Vec<FilmVariable> {
        let shown = self.rows.keys.iter();
        shown.map(|&it| self.declared[it].clone()).collect()
    }

    /// The running threads are about to execute an instruction.
    pub fn before(&mut self, address: u32, block: &Block, launch: &Launch) {
        let (program, step) = (
            launch.prepared.program,
            &launch.prepared.steps[address as usize],
        );
        let (running, frame) = (block.running(), block.registers.frame);
        let is_end = matches!(step, DecodedStep::End { .. });
        let is_lost = |home: &Home| {
            let lacks = |next| self.home(home.variable, next, program).is_none();
            is_end || step.successors(address).any(lacks)
        };
        let lost: Vec<Home> = self.homes_at(address, program).filter(is_lost).collect();
        let is_assigned = |home: &Home| {
            self.may_be_unassigned[home.variable] && self.assigns(address, *home, launch)
        };
        let next_homes = self.homes_at(address + 1, program);
        let assigned: Vec<Home> = next_homes.filter(is_assigned).collect();

        for home in lost {
            let routine = program.function_at(address).map_or(0, |id| id.0);
            let call = Call {
                routine,
                registers: frame,
                address,
            };
            let holders = self.holders(home, frame, running);
            let read = reader(home, call, block, launch);
            let last = &mut self.past(frame, home.variable).last;
            last.resize(block.registers.geometry.lanes, None);
            holders.lanes().for_each(|lane| last[lane] = read(lane));
        }
        for home in assigned {
            set_membership(&mut self.past(frame, home.variable).assigned, running, true);
        }
    }

    /// These threads have just been called into the function whose registers start at `frame`.
    pub fn enter(&mut self, frame: usize, threads: &Mask) {
        for past in self.pasts.entry(frame).or_default().values_mut() {
            set_membership(&mut past.assigned, threads, false);
            if !past.last.is_empty() {
                threads.lanes().for_each(|lane| past.last[lane] = None);
            }
        }
    }

    /// In a recursion, a thread shows the variables of its innermost call.
    pub fn read(&self, block: &Block, launch: &Launch) -> Table<usize> {
        let mut table = Table::new(block);
        for stack in rows::stacks(block, launch) {
            let Stack {
                threads,
                calls,
                has_finished,
            } = stack;
            let mut routines = FxHashSet::default();
            for call in calls.into_iter().filter(|it| routines.insert(it.routine)) {
                for (&variable, past) in self.pasts.get(&call.registers).into_iter().flatten() {
                    let remembered =
                        |lane: usize| Some(past.last.get(lane)?.as_ref()?.remembered());
                    table.fill(variable, &threads, remembered);
                }
                let homes = self.homes_at(call.address, launch.prepared.program);
                for home in homes.filter(|_| !has_finished) {
                    let holders = self.holders(home, call.registers, &threads);
                    table.fill(home.variable, &holders, reader(home, call, block, launch));
                }
            }
        }
        table
    }

    /// What differs from the last time.
    pub fn changes(&mut self, table: &Table<usize>) -> Vec<VariableChange> {
        let changes = self.rows.update(table).into_iter();
        let change = |(variable, values, holders)| VariableChange {
            variable,
            values,
            holders,
        };
        changes.map(change).collect()
    }

    fn past(&mut self, frame: usize, variable: usize) -> &mut Past {
        let of_call = self.pasts.entry(frame).or_default();
        of_call.entry(variable).or_default()
    }

    /// Those of some threads for which a home holds a value, and not a stand-in.
    fn holders(&self, home: Home, frame: usize, threads: &Mask) -> Mask {
        if !self.may_be_unassigned[home.variable] {
            return threads.clone();
        }
        let past = (self.pasts.get(&frame)).and_then(|it| it.get(&home.variable));
        threads.filter(|lane| past.is_some_and(|it| it.assigned.contains(lane)))
    }

    fn homes_at<'a>(&self, address: u32, program: &'a Program) -> impl Iterator<Item = Home<'a>> {
        let homes = self.homes[address as usize].iter();
        homes.map(|&(variable, position)| {
            let entry = &program.variables[position];
            Home {
                variable,
                operand: &entry.parts[0],
                element: entry.value_type.element(),
                dtype: program.variable_type(position).dtype.real(),
            }
        })
    }

    fn home<'a>(&self, variable: usize, address: u32, program: &'a Program) -> Option<Home<'a>> {
        (self.homes_at(address, program)).find(|home| home.variable == variable)
    }

    /// Whether an instruction assigns the variable that has this home just after it.
    fn assigns(&self, address: u32, after: Home, launch: &Launch) -> bool {
        let program = launch.prepared.program;
        let step = &launch.prepared.steps[address as usize];
        let operands = &program.code[address as usize].operands;
        let before = self.home(after.variable, address, program);
        let writes_home = step.output().is_some() && operands.first() == Some(after.operand);
        let is_move = matches!(step, DecodedStep::Copy { .. })
            && before.is_some_and(|it| operands.get(1) == Some(it.operand));
        match self.joins.contains(&(address + 1)) {
            _ if is_move => false,
            // Here the home may be due to another path.
            true => writes_home && !sets_stand_in(address, program),
            false => writes_home || (step.edges().is_empty() && before != Some(after)),
        }
    }
}

/// Whether an instruction at the end of a path gives an unassigned variable its stand-in. That is a
/// zero, set along with the zero of the variable's flag, and both come from the same statement.
fn sets_stand_in(address: u32, program: &Program) -> bool {
    let sets_zero = |&address: &u32| {
        let instruction = &program.code[address as usize];
        instruction.opcode == Opcode::Set
            && matches!(instruction.operands[1], Operand::Number(it) if it.bits() == 0)
    };
    let is_alike = |&other: &u32| program.span(other) == program.span(address);
    let mut earlier = (0..address).rev().take_while(is_alike);
    sets_zero(&address) && earlier.any(|other| sets_zero(&other))
}

/// The positions in [`Program::variables`] of all but arrays, their parts, and constants.
fn scalars(program: &Program) -> impl Iterator<Item = usize> {
    let function = |position: usize| program.function_at(program.variables[position].code.start);
    let mut array_parts: FxHashSet<(Option<FunctionId>, String)> = FxHashSet::default();
    for (position, variable) in program.variables.iter().enumerate() {
        let of = program.variable_type(position);
        if of.view.is_some() {
            let parts = of.part_names(&variable.name).into_iter().skip(1);
            array_parts.extend(parts.map(|name| (function(position), name)));
        }
    }
    (0..program.variables.len()).filter(move |&position| {
        let variable = &program.variables[position];
        let start = function(position).map_or(0, |id| program.function(id).code.start);
        let is_constant =
            variable.code.start == start && matches!(variable.parts[..], [Operand::Number(_)]);
        program.variable_type(position).view.is_none()
            && !is_constant
            && !array_parts.contains(&(function(position), variable.name.clone()))
    })
}

/// What reads a home in one call, for any thread.
fn reader(
    home: Home,
    call: Call,
    block: &Block,
    launch: &Launch,
) -> impl Fn(usize) -> Option<Reading> {
    let input = launch.prepared.routines[call.routine as usize].input(home.operand);
    move |lane| {
        let number = match home.operand {
            Operand::Number(number) => Number::from_bits(home.element.read_as(), number.bits()),
            _ => (block.registers).number_in(call.registers, input?.place, home.element, lane),
        };
        Some(Reading::new(number.bits(), home.dtype))
    }
}
