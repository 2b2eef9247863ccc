//! Which instructions does the interpreter have, and under which numbers?
//!
//! Opcodes are dense, which suits a jump table, and fall in frequency, which suits a tree.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use tgc_diagnostics::Diagnostic;

use super::Planned;
use super::fuse::{self, Part, Word};
use super::mix::Mix;
use super::profile::profile;
use super::simplify::instruction;
use crate::assemble::encode;
use crate::image::{Encoding, Image, Instruction, Linked};
use crate::instructions::{Op, Operand};

type Numbered = Result<(Vec<Planned>, Mix, Image), Box<Diagnostic>>;

/// The whole table.
pub(super) fn generic(linked: &Linked, word_bits: Option<u32>) -> Numbered {
    let mut ops = Op::ALL.to_vec();
    ops.sort_by_key(|op| Reverse(op.row().frequency));
    let encoding = Encoding {
        opcodes: ops.clone(),
        word_bits,
        opcode_bits: None,
    };
    let image = encode(linked, &encoding)?;
    let single = |&op| instruction(&[Part { op, constant: None }], linked.headroom.is_some());
    Ok((ops.iter().map(single).collect(), Mix::generic(&ops), image))
}

/// Just what the application holds, whether or not the profile met it, after fusion.
pub(super) fn tuned(linked: &Linked, word_bits: Option<u32>) -> Numbered {
    let profile = profile(linked);
    let words = fuse::fuse(linked, &profile.runs);
    let mut word_of = Vec::new();
    for (index, word) in words.iter().enumerate() {
        word_of.extend(word.code.clone().map(|_| index));
    }
    word_of.push(words.len());

    // Leave room for the encoder's own `CONST` and `PREFIX`.
    let most_opcodes = fuse::count_opcodes(&words) + 2;
    let encoding = Encoding {
        opcodes: Vec::new(),
        word_bits,
        opcode_bits: Some(most_opcodes.next_power_of_two().ilog2()),
    };
    let mut image = encode(&with_stand_ins(linked, &words, &word_of), &encoding)?;
    let mut starts: Vec<usize> = image
        .addresses
        .iter()
        .take(words.len())
        .map(|&start| start as usize)
        .collect();
    starts.push(image.words.len());
    // Where a word went, with any prefixes before it.
    let addresses = |word: usize| -> Range<usize> { starts[word]..starts[word + 1] };

    let mut contents = Vec::new();
    let mut runs: BTreeMap<Vec<Part>, u64> = BTreeMap::new();
    for (index, word) in words.iter().enumerate() {
        for address in addresses(index) {
            let op = image.opcodes[image.opcode(image.words[address])][0];
            let fused = word.parts.len() > 1 && op != Op::Prefix;
            let parts = if fused {
                word.parts.clone()
            } else {
                vec![Part { op, constant: None }]
            };
            *runs.entry(parts.clone()).or_default() += profile.runs[word.code.start];
            contents.push(parts);
        }
    }
    let mut ranked: Vec<&Vec<Part>> = runs.keys().collect();
    ranked.sort_by_key(|&parts| Reverse(runs[parts]));
    let numbers: BTreeMap<&Vec<Part>, usize> = ranked.iter().copied().zip(0..).collect();
    let opcodes: Vec<usize> = contents.iter().map(|parts| numbers[parts]).collect();

    let mut mix = Mix::new(ranked.len());
    mix.instructions = ranked.iter().map(|&parts| runs[parts]).collect();
    for (index, word) in words.iter().enumerate() {
        for pair in opcodes[addresses(index)].windows(2) {
            mix.count_digram(pair[0], pair[1], profile.runs[word.code.start]);
        }
    }
    for (&(from, to), &times) in &profile.edges {
        if words[word_of[from]].code.end == from + 1 {
            let (last, first) = (addresses(word_of[from]).end - 1, starts[word_of[to]]);
            mix.count_digram(opcodes[last], opcodes[first], times);
        }
    }

    for (word, &opcode) in image.words.iter_mut().zip(&opcodes) {
        *word = (*word >> image.opcode_bits << image.opcode_bits) | opcode as i32;
    }
    image.opcodes = ranked
        .iter()
        .map(|parts| parts.iter().map(|part| part.op).collect())
        .collect();
    image.addresses = word_of.iter().map(|&word| starts[word] as u32).collect();
    image.linked = linked.clone();
    let instructions = ranked
        .iter()
        .map(|parts| instruction(parts, linked.headroom.is_some()));
    Ok((instructions.collect(), mix, image))
}

/// The application with one instruction for each word, for the encoder to lay out.
fn with_stand_ins(linked: &Linked, words: &[Word], word_of: &[usize]) -> Linked {
    let mut shortened = linked.clone();
    shortened.code = words.iter().map(|word| stand_in(linked, word)).collect();
    for jump in &mut shortened.code {
        if jump.op.row().operand == Operand::Label {
            jump.operand = word_of[jump.operand as usize] as i32;
        }
    }
    for program in &mut shortened.programs {
        program.entry = word_of[program.entry];
    }
    for (_, index) in &mut shortened.labels {
        *index = word_of[*index];
    }
    shortened
}

/// An instruction with the word's operand, on the line of the part that can fault.
fn stand_in(linked: &Linked, word: &Word) -> Instruction {
    let code = &linked.code[word.code.clone()];
    if let [single] = code {
        return *single;
    }
    let supplied = word.parts.iter().position(Part::is_supplied);
    let (op, operand) = match supplied.map(|index| code[index]) {
        Some(jump) if jump.op.row().operand == Operand::Label => (Op::Jmp, jump.operand),
        // Not `PUSH`, whose number the encoder might move to the pool.
        Some(other) => (Op::Ldl, other.operand),
        None => (Op::Ldl, 0),
    };
    let source = code
        .iter()
        .find(|part| fuse::can_fault(part.op))
        .unwrap_or(&code[0])
        .source;
    Instruction {
        op,
        operand,
        source,
    }
}
