//! Which line does an address belong to, and which names mean something there?
//!
//! A line *starts* at each instruction that control can reach from another line. That is read off
//! the code alone, so a step finds the same places in both directions.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tgc_assembler::{DebugType, FunctionKind, Opcode, Operand, Program, Space, Variable};
use tgc_driver::Prepared;
use tgc_simulator::{Entry, Replay};

use crate::expression::Array;
use crate::{Line, Place};

pub(super) struct Map<'a> {
    pub program: &'a Program,
    lines: Vec<Option<Line>>,
    starts: Vec<bool>,
    variables: FxHashMap<&'a str, Vec<&'a Variable>>,
    /// By name and first address.
    types: FxHashMap<(&'a str, u32), DebugType>,
    /// Those of an inner scope come first.
    constants: Vec<&'a Variable>,
    /// Arrays that no variable has to hold: a direct launch's arguments, or a bare program's memory.
    pub arrays: Vec<Array>,
}

impl<'a> Map<'a> {
    /// `replay` is at its start.
    pub fn new(prepared: &'a Prepared, replay: &Replay) -> Self {
        let program = &prepared.program;
        let line = |address| {
            let span = program.span(address)?;
            Some(Line {
                file: span.file,
                number: program.sources.start(span).line,
            })
        };
        let mut map = Self {
            program,
            lines: (0..program.code.len() as u32).map(line).collect(),
            starts: Vec::new(),
            variables: FxHashMap::default(),
            types: (program.debug_types.variables.iter())
                .map(|(&position, &of)| (&program.variables[position], of))
                .map(|(variable, of)| ((&*variable.name, variable.code.start), of))
                .collect(),
            constants: Vec::new(),
            arrays: lasting_arrays(program, &prepared.entry, replay),
        };
        map.starts = map.find_starts();
        for variable in &program.variables {
            if is_constant(program, variable) {
                map.constants.push(variable);
            } else {
                let places = map.variables.entry(&variable.name).or_default();
                places.push(variable);
            }
        }
        map
    }

    fn find_starts(&self) -> Vec<bool> {
        let lines = &self.lines;
        let mut starts: Vec<bool> = (0..lines.len())
            .map(|address| address == 0 || lines[address] != lines[address - 1])
            .collect();
        for (address, instruction) in self.program.code.iter().enumerate() {
            for operand in &instruction.operands {
                if let Operand::Label(label) = operand {
                    let target = self.program.label(*label).address as usize;
                    if lines
                        .get(target)
                        .is_some_and(|&line| line != lines[address])
                    {
                        starts[target] = true;
                    }
                }
            }
        }
        // A function is entered after it has fetched its parameters, so that they can be printed.
        for function in &self.program.functions {
            for address in function.code.clone() {
                let is_fetching = self.is_of_header(address) && address + 1 < function.code.end;
                starts[address as usize] = !is_fetching;
                if !is_fetching {
                    break;
                }
            }
        }
        starts
    }

    /// Whether an instruction comes from the `def`, as those that enter and leave a function do.
    fn is_of_header(&self, address: u32) -> bool {
        let function = self.program.function_at(address);
        let header = function.and_then(|function| self.program.function(function).span);
        header.is_some() && header == self.program.span(address)
    }

    pub fn starts_line(&self, address: u32) -> bool {
        self.starts.get(address as usize) == Some(&true) && self.lines[address as usize].is_some()
    }

    pub fn opcode(&self, address: u32) -> Option<Opcode> {
        Some(self.program.code.get(address as usize)?.opcode)
    }

    /// The first line with code from `wanted` on, and the addresses at which it starts.
    pub fn resolve(&self, wanted: Line) -> Option<(Line, Vec<u32>)> {
        let starts = (0..).zip(&self.lines).filter_map(|(address, line)| {
            let line = line.filter(|line| line.file == wanted.file && line.number >= wanted.number);
            let is_in_body = self.starts_line(address) && !self.is_of_header(address);
            Some((line.filter(|_| is_in_body)?, address))
        });
        let (first, _) = starts.clone().min_by_key(|(line, _)| line.number)?;
        let addresses = starts.filter_map(|(line, address)| (line == first).then_some(address));
        Some((first, addresses.collect()))
    }

    pub fn place(&self, address: u32) -> Place {
        let program = self.program;
        // An address just past the code acts as the end of the last instruction's section.
        let shown = address.min((program.code.len() as u32).saturating_sub(1));
        let function = match program.function_at(shown).map(|id| program.function(id)) {
            None => "main",
            Some(function) if function.kind == FunctionKind::Host => "<host>",
            Some(function) => function.source_name(),
        };
        Place {
            address,
            function: function.to_owned(),
            line: self.lines.get(shown as usize).copied().flatten(),
            column: (program.span(shown)).map_or(0, |span| program.sources.start(span).column),
        }
    }

    pub fn variable(&self, name: &str, address: u32) -> Option<&'a Variable> {
        let mut places = self.variables.get(name)?.iter().copied();
        places.find(|variable| variable.code.contains(&address))
    }

    /// The source type of the variable that this is the first part of.
    pub fn type_of(&self, variable: &Variable) -> DebugType {
        let known = self
            .types
            .get(&(&*variable.name, variable.code.start))
            .copied();
        known.unwrap_or(variable.value_type.into())
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name) || self.variables.contains_key(&*format!("{name}.real"))
    }

    pub fn variables_at(&self, address: u32) -> impl Iterator<Item = &'a Variable> {
        let program = self.program;
        (program.variables.iter())
            .filter(move |it| it.code.contains(&address) && !is_constant(program, it))
    }

    /// Those that no variable of the function hides.
    pub fn constants_at(&self, address: u32) -> impl Iterator<Item = &'a Variable> {
        (self.constants.iter().copied()).filter(move |it| {
            it.code.contains(&address) && self.homes(&it.name, address).next().is_none()
        })
    }

    /// All the places of a variable, in the function that holds `address`.
    pub fn homes(&self, name: &str, address: u32) -> impl Iterator<Item = &'a Variable> {
        let code = function_code(self.program, address);
        let places = self.variables.get(name).into_iter().flatten().copied();
        places.filter(move |it| code.contains(&it.code.start))
    }

    /// The instructions that give that variable a value.
    pub fn assignments(&self, name: &str, address: u32) -> Vec<u32> {
        let code = function_code(self.program, address);
        let assigns = |&address: &u32| {
            let instruction = &self.program.code[address as usize];
            let first = instruction.specification().operands.first();
            let has_output = first.is_some_and(|(_, kind)| kind.is_output());
            let Some(after) = self.variable(name, address + 1) else {
                return false;
            };
            let writes_home = (has_output || instruction.opcode == Opcode::Spill)
                && after.parts.first() == instruction.operands.first();
            // A `for` or an unpacking names a value that is in its register already.
            let names_home = after.code.start == address + 1
                && self
                    .program
                    .labels
                    .iter()
                    .all(|it| it.address != address + 1);
            writes_home || names_home
        };
        (code.start..code.end.saturating_sub(1))
            .filter(assigns)
            .collect()
    }
}

fn function_code(program: &Program, address: u32) -> Range<u32> {
    let function = program.function_at(address).map(|id| program.function(id));
    function.map_or(0..program.code.len() as u32, |it| it.code.clone())
}

/// A constant is a number from the start of one function to the end of that or a later one.
fn is_constant(program: &Program, variable: &Variable) -> bool {
    let Range { start, end } = variable.code;
    matches!(variable.parts[..], [Operand::Number(_)])
        && function_code(program, start).start == start
        && function_code(program, end.saturating_sub(1)).end == end
}

fn lasting_arrays(program: &Program, entry: &Entry, replay: &Replay) -> Vec<Array> {
    let words = Array::of_words;
    if let Entry::Bare { launch, .. } = entry {
        let regions =
            (launch.regions.iter()).map(|it| words(&it.name, Space::Global, it.address, &it.shape));
        let memories = [
            words("global", Space::Global, 0, &[launch.memory_words]),
            words("shared", Space::Shared, 0, &[launch.shared_words]),
        ];
        return regions.chain(memories).collect();
    }
    let parameters = match *entry {
        Entry::Kernel { kernel, .. } => program.source_parameters(kernel),
        _ => return Vec::new(),
    };
    // Arguments are put in memory in the order of the parameters.
    let arguments = replay.outcome().arrays.iter().zip(replay.moment().arrays());
    arguments
        .map(|((name, values), array)| {
            let mut placement = values.placement();
            placement.address = array.address.into();
            placement.field =
                (parameters.iter()).find_map(|(own, of)| of.field.filter(|_| own == name));
            Array::new(name, placement)
        })
        .collect()
}
