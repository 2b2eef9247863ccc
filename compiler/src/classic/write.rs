//! How is the generated code spelt for TinyGPU? Each instruction becomes one to four classic ones.
//!
//! TinyGPU reads only decimal numbers, needs each label on a line of its own, and takes any word
//! that starts with `r` for a register. The launch goes in `;.` comments, which only tgc reads.

use std::collections::BTreeMap;

use tgc_assembler::{Instruction, Opcode, Operand, PositionKind, Program, Space};

use super::memory::Layout;
use super::{Argument, Launch, MEMORY_WORDS};
use crate::ir::{self, UniqueNames};

/// `R4` holds the address of a spill, and `R5` to `R7` keep the indices that they start with.
pub(super) const RESERVED_REGISTERS: u32 = 4;
const FIRST_RESERVED: u32 = 4;
const WORDS_ON_A_LINE: usize = 16;

/// Gives `None` if the launch needs too much memory.
pub(super) fn write(
    program: &Program,
    kernel: &ir::Function,
    launch: &Launch,
    layout: &Layout,
) -> Option<String> {
    let operands = || program.code.iter().flat_map(|it| &it.operands);
    let (mut registers, mut slots) = (FIRST_RESERVED + RESERVED_REGISTERS, 0);
    for operand in operands() {
        match operand {
            Operand::Register(register) => registers = registers.max(renumber(register.index) + 1),
            Operand::Slot(slot) => slots = slots.max(u64::from(slot.index) + 1),
            _ => {}
        }
    }
    let spills = layout
        .local_words
        .saturating_add(launch.memory.len() as u64);
    let memory = spills.saturating_add(slots * launch.thread_count());
    if memory > MEMORY_WORDS {
        return None;
    }
    let mut names = UniqueNames::new('_');
    let mut writer = Writer {
        lines: vec![
            comment(&format!("The kernel `{}`, for TinyGPU.", kernel.name)),
            format!(";.blocks {}", launch.block_count()),
            format!(";.threads {}", launch.block_size()),
            format!(";.registers {registers}"),
            format!(";.memory {}", memory.max(1)),
            format!(";.shared {}", layout.shared_words.max(1)),
        ],
        end: names.take("end_of_kernel"),
        labels: program
            .labels
            .iter()
            .map(|it| names.take(&label_text(&it.name)))
            .collect(),
        names,
        spills,
        threads: launch.thread_count(),
    };
    writer.arguments(kernel, launch);
    writer.code(program);
    Some(writer.lines.join("\n") + "\n")
}

fn renumber(register: u32) -> u32 {
    if register < FIRST_RESERVED {
        register
    } else {
        register + RESERVED_REGISTERS
    }
}

fn label_text(name: &str) -> String {
    if name.starts_with(['r', 'R']) {
        format!("at_{name}")
    } else {
        name.to_owned()
    }
}

/// TinyGPU's reader may end a line at any unusual space or control character.
fn comment(text: &str) -> String {
    format!(
        "; {}",
        text.replace(|it: char| it.is_control() || it.is_whitespace(), " ")
    )
}

fn spaced<T: ToString>(numbers: &[T]) -> String {
    numbers
        .iter()
        .map(T::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}

struct Writer {
    lines: Vec<String>,
    names: UniqueNames,
    labels: Vec<String>,
    end: String,
    /// Where the spills start. Each slot has a word for each of the `threads`.
    spills: u64,
    threads: u64,
}

impl Writer {
    fn arguments(&mut self, kernel: &ir::Function, launch: &Launch) {
        for (name, argument) in kernel.parameter_names.iter().zip(&launch.arguments) {
            self.lines.push(match argument {
                Argument::Scalar(value) => comment(&format!("{name} is {value}")),
                Argument::Array { address, shape } => {
                    format!(";.array {name} {address} {}", spaced(shape))
                }
            });
        }
        for (line, words) in launch.memory.chunks(WORDS_ON_A_LINE).enumerate() {
            if words.iter().any(|&word| word != 0) {
                self.lines.push(format!(
                    ";.data {} {}",
                    line * WORDS_ON_A_LINE,
                    spaced(words)
                ));
            }
        }
        self.lines.push(String::new());
    }

    fn code(&mut self, program: &Program) {
        let mut labels: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        for (label, name) in program.labels.iter().zip(&self.labels) {
            let here = labels.entry(label.address).or_default();
            here.push(format!("{name}:"));
        }
        let mut shown = None;
        for (address, instruction) in program.code.iter().enumerate() {
            self.lines
                .extend(labels.remove(&(address as u32)).unwrap_or_default());
            if let Some(span) = instruction.span {
                let line = program.sources.start(span).line;
                if shown.replace((span.file, line)) != Some((span.file, line)) {
                    let text = program.sources[span.file].line(line).unwrap_or_default();
                    self.lines.push(format!(
                        "    {}",
                        comment(&format!("{line}: {}", text.trim()))
                    ));
                }
            }
            // A thread ends by running past the last instruction.
            if address + 1 < program.code.len() || instruction.opcode != Opcode::Halt {
                self.instruction(instruction);
            }
        }
        self.lines.push(format!("{}:", self.end));
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let words: Vec<String> = instruction
            .operands
            .iter()
            .map(|it| self.operand(it))
            .collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let is_shared = instruction
            .operands
            .contains(&Operand::Space(Space::Shared));
        match (instruction.opcode, &words[..]) {
            (Opcode::Load, &[to, _, _, address]) => {
                self.put(if is_shared { "SHLD" } else { "LD" }, &[to, address])
            }
            (Opcode::Store, &[_, _, address, value]) => {
                self.put(if is_shared { "SHST" } else { "ST" }, &[address, value])
            }
            (Opcode::Spill, &[slot, value]) => {
                self.put("ADD", &["R4", "R7", slot]);
                self.put("ST", &["R4", value]);
            }
            (Opcode::Reload, &[to, slot]) => {
                self.put("ADD", &["R4", "R7", slot]);
                self.put("LD", &[to, "R4"]);
            }
            (Opcode::Position, _) => self.put("SET", &words),
            (Opcode::Halt | Opcode::Exit, _) => self.put("JMP", &[&self.end.clone()]),
            (Opcode::Select, &[to, condition, then, otherwise]) => {
                let test = (Opcode::BranchNotEqual, condition, "0");
                self.choose(to, test, then, otherwise);
            }
            (opcode, &[to, a, b]) if let Some(branch) = opcode.as_branch() => {
                self.choose(to, (branch, a, b), "1", "0");
            }
            (opcode, &[a, b, target]) if !flag_branches(opcode).is_empty() => {
                self.branch((opcode, a, b), target);
            }
            (opcode, _) if opcode.specification().group == "Classic" => {
                self.put(opcode.mnemonic(), &words)
            }
            _ => unreachable!(
                "flat code has no `{}`",
                instruction.specification().mnemonic
            ),
        }
    }

    /// Sets `to` by a test. It goes through `R4`, because `to` may be one of the inputs.
    fn choose(&mut self, to: &str, test: (Opcode, &str, &str), then: &str, otherwise: &str) {
        let chosen = self.names.take("is_chosen");
        self.put("SET", &["R4", then]);
        self.branch(test, &chosen);
        self.put("SET", &["R4", otherwise]);
        self.lines.push(format!("{chosen}:"));
        self.put("SET", &[to, "R4"]);
    }

    fn branch(&mut self, (opcode, a, b): (Opcode, &str, &str), target: &str) {
        match flag_branches(opcode) {
            [] => self.put(opcode.mnemonic(), &[a, b, target]),
            branches => {
                self.put("CMP", &[a, b]);
                branches
                    .iter()
                    .for_each(|branch| self.put(branch, &[target]));
            }
        }
    }

    fn operand(&self, operand: &Operand) -> String {
        match operand {
            Operand::Register(register) => format!("R{}", renumber(register.index)),
            Operand::Slot(slot) => (self.spills + u64::from(slot.index) * self.threads).to_string(),
            Operand::Number(number) => number.as_i64().to_string(),
            Operand::Label(label) => self.labels[label.0 as usize].clone(),
            Operand::Position(position) if position.kind == PositionKind::BlockIndex => {
                "R5".to_owned()
            }
            Operand::Position(_) => "R6".to_owned(),
            Operand::Space(space) => space.name().to_owned(),
            other => unreachable!("flat code has no {other:?}"),
        }
    }

    fn put(&mut self, mnemonic: &str, operands: &[&str]) {
        let line = format!("    {mnemonic} {}", operands.join(", "));
        self.lines.push(line.trim_end().to_owned());
    }
}

/// The branches that follow a `CMP`, for a test that TinyGPU cannot make in one instruction.
fn flag_branches(opcode: Opcode) -> &'static [&'static str] {
    match opcode {
        Opcode::BranchLess => &["BRLT"],
        Opcode::BranchLessEqual => &["BRLT", "BRZ"],
        Opcode::BranchGreater => &["BRGT"],
        Opcode::BranchGreaterEqual => &["BRGT", "BRZ"],
        _ => &[],
    }
}
