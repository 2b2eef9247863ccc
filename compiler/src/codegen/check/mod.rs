//! The allocation checker: does allocated code do what its virtual code does, for every input?
//!
//! It trusts nothing about the allocator, so it judges a student's as it does ours. Each section
//! goes through three steps:
//!
//! 1. `section` tells the instructions that do the work from the copies and jumps between them.
//! 2. `pairing` follows both programs at once, and pairs each instruction with its counterpart.
//! 3. `values` runs the pairs on symbols, in the manner of regalloc2's checker. Each operand must
//!    be known to equal the virtual one that it stands for.

mod pairing;
mod section;
mod values;

use serde::Serialize;
use tgc_assembler::{
    ArrayDeclaration, Function, Opcode, Operand, Program, Register, Width, limits, outline,
    print_instruction,
};
use tgc_diagnostics::{Code, Diagnostic, Span};

use section::Section;

/// The steps that one section may take to judge, each an instruction or a value that is looked at.
const MOST_WORK: usize = 20_000_000;

/// What an allocation uses. The copies are counted in the text, not in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AllocationCost {
    /// One more than the highest `R` register.
    pub registers: u32,
    /// One more than the highest `D` register.
    pub double_registers: u32,
    /// Each `SET` from one register to another.
    pub moves: u32,
    pub spills: u32,
    pub reloads: u32,
}

type Checked<Value = ()> = Result<Value, Box<Diagnostic>>;

/// Judges one valid program against another. The error points into `allocated`.
pub fn check_allocation(
    virtual_code: &Program,
    allocated: &Program,
    max_registers: u32,
) -> Checked<AllocationCost> {
    check_registers(allocated, max_registers.min(limits::REGISTERS))?;
    check_declarations(virtual_code, allocated)?;
    for id in virtual_code.function_ids() {
        let sections = [virtual_code, allocated].map(|program| Section::new(program, id));
        let mut work = Work(0);
        let graph = pairing::pair(&sections, &mut work)?;
        values::check(&sections, &graph, &mut work)?;
    }
    Ok(AllocationCost::of(allocated))
}

/// Refuses the first register that a machine with `max_registers` in each file lacks.
pub fn check_registers(program: &Program, max_registers: u32) -> Checked {
    let Some((address, index, register)) =
        registers(program).find(|(.., register)| register.index >= max_registers)
    else {
        return Ok(());
    };
    let message = if register.is_virtual() {
        format!("`{register}` is a virtual register, and only real ones may be used")
    } else {
        format!("`{register}` is past the limit of {max_registers} registers")
    };
    let [first, last] =
        [0, max_registers.saturating_sub(1)].map(|index| Register { index, ..register });
    let span = operand_span(program, address, index);
    let mut error = Diagnostic::new(Code::Limit, span, message).help(format!(
        "use `{first}` to `{last}`, and `SPILL` what does not fit"
    ));
    if program.listing.is_none() {
        let text = print_instruction(program, address);
        error = error.note(format!("instruction {address} is `{text}`"));
    }
    Err(error.into())
}

/// Each with the address of its instruction, and its index among the operands.
fn registers(program: &Program) -> impl Iterator<Item = (u32, usize, Register)> {
    (0..).zip(&program.code).flat_map(|(address, instruction)| {
        let operands = instruction.operands.iter().enumerate();
        operands.filter_map(move |(index, operand)| match *operand {
            Operand::Register(register) => Some((address, index, register)),
            _ => None,
        })
    })
}

fn check_declarations(virtual_code: &Program, allocated: &Program) -> Checked {
    if virtual_code.is_bare() {
        let error = wrong(None, "the virtual code has no sections");
        return Err(error.help("make it with `--emit virtual`").into());
    }
    let same_section = |a: &Function, b: &Function| {
        (&a.name, a.kind, &a.parameters, &a.results) == (&b.name, b.kind, &b.parameters, &b.results)
    };
    let same_array = |a: &ArrayDeclaration, b: &ArrayDeclaration| {
        (&a.name, a.space, a.element, &a.shape) == (&b.name, b.space, b.element, &b.shape)
    };
    let sections = first_difference(&virtual_code.functions, &allocated.functions, same_section);
    let arrays = first_difference(&virtual_code.arrays, &allocated.arrays, same_array);
    let error = match (sections, arrays) {
        (Some((section, found)), _) => ("section", &section.name, found.and_then(|it| it.span)),
        (_, Some((array, found))) => ("array", &array.name, found.and_then(|it| it.span)),
        (None, None) => return Ok(()),
    };
    let (kind, name, span) = error;
    let message = format!("the {kind} `{name}` is not declared as it is in the virtual code");
    let help = "copy each line that starts with `.`, in the same order";
    Err(wrong(span, message).help(help).into())
}

/// The first item that is changed, missing or added, and what `found` has in its place.
fn first_difference<'a, Item>(
    expected: &'a [Item],
    found: &'a [Item],
    same: impl Fn(&Item, &Item) -> bool,
) -> Option<(&'a Item, Option<&'a Item>)> {
    let pairs = expected.iter().zip(found);
    let index = pairs.take_while(|(a, b)| same(a, b)).count();
    Some((expected.get(index).or(found.get(index))?, found.get(index)))
}

impl AllocationCost {
    fn of(program: &Program) -> Self {
        let mut cost = Self::default();
        for (.., register) in registers(program) {
            let used = match register.width {
                Width::Word => &mut cost.registers,
                Width::Double => &mut cost.double_registers,
            };
            *used = (*used).max(register.index + 1);
        }
        for instruction in &program.code {
            match (instruction.opcode, &instruction.operands[..]) {
                (Opcode::Set, [_, Operand::Register(_)]) => cost.moves += 1,
                (Opcode::Spill, _) => cost.spills += 1,
                (Opcode::Reload, _) => cost.reloads += 1,
                _ => {}
            }
        }
        cost
    }
}

struct Work(usize);

impl Work {
    fn spend(&mut self, steps: usize) -> Checked {
        self.0 += steps;
        if self.0 > MOST_WORK {
            let message = "a section has too many values and paths for its allocation to be judged";
            return Err(Diagnostic::new(Code::Limit, None, message).into());
        }
        Ok(())
    }
}

fn wrong(span: Option<Span>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::WrongAllocation, span, message)
}

/// Registers are chosen in the assembly text, so that comes before the source.
fn instruction_span(program: &Program, address: u32) -> Option<Span> {
    match &program.listing {
        Some(listing) => listing.instructions.get(address as usize).copied(),
        None => program.span(address),
    }
}

fn operand_span(program: &Program, address: u32, index: usize) -> Option<Span> {
    let whole = instruction_span(program, address)?;
    if program.listing.is_none() {
        return Some(whole);
    }
    let lines = outline::read(program.sources.text(whole));
    let operand = lines.first().and_then(|line| line.arguments.get(index));
    Some(operand.map_or(whole, |operand| {
        let (start, range) = (whole.start as usize, &operand.range);
        Span::new(whole.file, start + range.start..start + range.end)
    }))
}
