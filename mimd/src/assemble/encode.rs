//! Which words hold the code? The answer depends on itself, so each part is found by repetition.
//!
//! A jump's size depends on its target's address, which depends on the sizes before it: sizes start
//! at one word and only grow. A fused word whose target turns out not to fit is split. And needing a
//! `PREFIX` or `CONST` adds an opcode, which may take a bit from every operand.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_diagnostics::{Code, Diagnostic};

use crate::image::{Encoding, Image, Instruction, Linked, SourceLine};
use crate::instructions::{Micro, Op, Operand};

const WORD_SIZES: [u32; 3] = [8, 16, 32];
/// A signed field of one bit could never add up to a positive operand.
const LEAST_FIELD_BITS: u32 = 2;

/// Turns symbolic code into words. Unless told the size, it takes the smallest of those that need
/// the fewest words and pooled constants, since each of these costs the interpreter time.
pub fn encode(linked: &Linked, encoding: &Encoding) -> Result<Image, Box<Diagnostic>> {
    let mut best: Option<Image> = None;
    let mut problem = "a code word has 8, 16 or 32 bits".to_owned();
    let cost = |image: &Image| (image.words.len(), image.pool.len());
    for word_bits in WORD_SIZES {
        if encoding.word_bits.is_some_and(|wanted| wanted != word_bits) {
            continue;
        }
        match encode_in(word_bits, linked, encoding) {
            Ok(image) if best.as_ref().is_none_or(|best| cost(&image) < cost(best)) => {
                best = Some(image)
            }
            Ok(_) => {}
            Err(message) => problem = message,
        }
    }
    best.ok_or_else(|| Box::new(Diagnostic::new(Code::Limit, None, problem)))
}

fn encode_in(word_bits: u32, linked: &Linked, encoding: &Encoding) -> Result<Image, String> {
    let mut opcodes = encoding.opcodes.clone();
    loop {
        let offered = opcodes.len();
        let needed = offered.next_power_of_two().ilog2().max(1);
        let opcode_bits = encoding.opcode_bits.unwrap_or(needed);
        if opcode_bits < needed {
            return Err(format!(
                "the application's instructions need more than {opcode_bits} opcode bits"
            ));
        }
        if opcode_bits > word_bits - LEAST_FIELD_BITS {
            return Err(format!(
                "{opcode_bits} opcode bits leave no room for an operand in a word of {word_bits} bits"
            ));
        }
        let mut encoder = Encoder::new(linked, &opcodes, word_bits - opcode_bits);
        let groups = encoder.settle();
        let Encoder {
            addresses, pool, ..
        } = &encoder;
        let mut image = Image {
            linked: linked.clone(),
            word_bits,
            opcode_bits,
            opcodes: opcodes.clone(),
            words: Vec::new(),
            lines: Vec::new(),
            pool: pool.clone(),
            addresses: addresses.clone(),
        };
        for group in &groups {
            encoder.write(group, &mut image);
        }
        if image.opcodes.len() == offered {
            return Ok(image);
        }
        opcodes = image.opcodes;
    }
}

/// The instructions that share a word.
struct Group {
    range: Range<usize>,
    source: SourceLine,
    /// One word, and its prefixes.
    size: u32,
}

struct Encoder<'a> {
    /// The code, with `CONST` for each `PUSH` that does not fit.
    code: Vec<Instruction>,
    pool: Vec<i32>,
    /// The fused opcodes, longest first.
    fused: Vec<&'a [Op]>,
    field_bits: u32,
    proven: bool,
    targets: FxHashSet<usize>,
    /// Groups that were fused once, and did not fit.
    refused: FxHashSet<Range<usize>>,
    addresses: Vec<u32>,
}

impl<'a> Encoder<'a> {
    fn new(linked: &Linked, opcodes: &'a [Vec<Op>], field_bits: u32) -> Self {
        let mut code = linked.code.clone();
        let mut pool = Vec::new();
        let mut places = FxHashMap::default();
        let mut targets: FxHashSet<_> = linked
            .programs
            .iter()
            .map(|program| program.entry)
            .collect();
        for Instruction { op, operand, .. } in &mut code {
            if op.row().operand == Operand::Label {
                targets.insert(*operand as usize);
            } else if *op == Op::Push && !fits(*operand, field_bits) {
                *op = Op::Const;
                *operand = *places.entry(*operand).or_insert_with(|| {
                    pool.push(*operand);
                    pool.len() as i32 - 1
                });
            }
        }
        let mut fused: Vec<_> = opcodes
            .iter()
            .map(Vec::as_slice)
            .filter(|ops| ops.len() > 1)
            .collect();
        fused.sort_by_key(|ops| Reverse(ops.len()));
        let addresses = vec![0; code.len()];
        let proven = linked.headroom.is_some();
        Self {
            code,
            pool,
            fused,
            field_bits,
            proven,
            targets,
            refused: FxHashSet::default(),
            addresses,
        }
    }

    fn settle(&mut self) -> Vec<Group> {
        loop {
            let mut groups = self.groups();
            while self.grow(&mut groups) {}
            let misfits = groups
                .iter()
                .filter(|group| self.field(&group.range).is_none());
            let misfits: Vec<_> = misfits.map(|group| group.range.clone()).collect();
            if misfits.is_empty() {
                return groups;
            }
            self.refused.extend(misfits);
        }
    }

    fn groups(&mut self) -> Vec<Group> {
        // Any jump fits at first.
        self.addresses.fill(0);
        let mut groups = Vec::new();
        let mut start = 0;
        while let Some(first) = self.code.get(start) {
            let fused = self.fused.iter().find_map(|ops| self.fuse(start, ops));
            let group = fused.unwrap_or(Group {
                range: start..start + 1,
                source: first.source,
                size: 1,
            });
            start = group.range.end;
            groups.push(group);
        }
        groups
    }

    fn fuse(&self, start: usize, ops: &[Op]) -> Option<Group> {
        let range = start..start + ops.len();
        let parts = self.code.get(range.clone())?;
        let matches = parts.iter().map(|part| &part.op).eq(ops);
        let is_cut =
            |index: usize| self.targets.contains(&index) || self.code[index - 1].op.ends_run();
        if !matches || range.clone().skip(1).any(is_cut) || self.refused.contains(&range) {
            return None;
        }
        self.field(&range)?;
        // A word has one source line, which must be right for whatever part stops the PE.
        let can_stop = |op: Op| op == Op::Sys || op.micros(self.proven).any(Micro::can_fault);
        let mut lines = parts
            .iter()
            .filter(|part| can_stop(part.op))
            .map(|part| part.source);
        let source = lines.next().unwrap_or(parts[0].source);
        lines.all(|line| line == source).then_some(Group {
            range,
            source,
            size: 1,
        })
    }

    /// Gives each group its address, then the prefixes that it lacks. True if any lacked one.
    fn grow(&mut self, groups: &mut [Group]) -> bool {
        let mut address = 0;
        for group in groups.iter() {
            self.addresses[group.range.clone()].fill(address);
            address += group.size;
        }
        let mut grew = false;
        for group in groups {
            let size = digits(self.field(&group.range).unwrap_or(0), self.field_bits).len() as u32;
            grew |= size > group.size;
            group.size = group.size.max(size);
        }
        grew
    }

    /// A group's operands as one number, unless there are several and one is too wide.
    fn field(&self, range: &Range<usize>) -> Option<i32> {
        let parts = self.code[range.clone()]
            .iter()
            .filter(|part| part.op.has_operand());
        let operands: Vec<i32> = parts
            .map(|part| match part.op.row().operand {
                Operand::Label => self.addresses[part.operand as usize] as i32,
                _ => part.operand,
            })
            .collect();
        let Some((&last, others @ [_, ..])) = operands.split_last() else {
            return Some(operands.first().copied().unwrap_or(0));
        };
        let width = self.field_bits / operands.len() as u32;
        let all_fit = operands.iter().all(|&operand| fits(operand, width));
        all_fit.then(|| {
            others.iter().rfold(last, |field, operand| {
                (field << width) | (operand + (1 << (width - 1)))
            })
        })
    }

    /// Appends a group's words, and any opcode that the image lacks.
    fn write(&self, group: &Group, image: &mut Image) {
        let ops: Vec<Op> = self.code[group.range.clone()]
            .iter()
            .map(|part| part.op)
            .collect();
        let mut digits = digits(self.field(&group.range).unwrap_or(0), self.field_bits);
        digits.resize(group.size as usize, 0);
        for (place, digit) in digits.into_iter().enumerate().rev() {
            let ops = if place == 0 { &ops[..] } else { &[Op::Prefix] };
            let known = image.opcodes.iter().position(|other| other == ops);
            let opcode = known.unwrap_or_else(|| {
                image.opcodes.push(ops.to_vec());
                image.opcodes.len() - 1
            });
            image
                .words
                .push((digit << image.opcode_bits) | opcode as i32);
            image.lines.push(group.source);
        }
    }
}

fn fits(value: i32, bits: u32) -> bool {
    bits > 0 && matches!(value >> (bits - 1), 0 | -1)
}

/// The signed digits of a value in base `2 ** bits`, lowest first.
fn digits(value: i32, bits: u32) -> Vec<i32> {
    let mut digits = Vec::new();
    let mut rest = i64::from(value);
    while rest != 0 || digits.is_empty() {
        let digit = rest << (64 - bits) >> (64 - bits);
        digits.push(digit as i32);
        rest = (rest - digit) >> bits;
    }
    digits
}
