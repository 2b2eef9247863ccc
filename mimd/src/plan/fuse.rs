//! Which instructions should become one?
//!
//! Fetching and decoding cost far more than adding, so the most frequent digram becomes a new
//! instruction, again and again, as in byte-pair encoding. A hot basic block ends up as one word.
//! A word has room for one operand, which is the last; the others are part of the instruction.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::image::{Instruction, Linked};
use crate::instructions::{Micro, Op, Operand};

/// With `CONST` and `PREFIX` these fit six bits, which leaves an 8-bit word an operand.
const MOST_OPCODES: usize = 62;
const MOST_PARTS: usize = 48;
const MOST_FUSIONS: usize = 160;
/// A new instruction must save one fetch in this many.
const WORTHWHILE: u64 = 400;
/// Code that the profile met less often is left alone.
const HOT: u64 = 8;
/// Larger numbers become constants, so that they do not widen every word.
const SMALL: Range<i32> = -512..512;

/// An instruction within a word. `constant` is its operand, unless the word supplies that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Part {
    pub op: Op,
    pub constant: Option<i32>,
}

impl Part {
    /// Whether it takes its operand from the word.
    pub fn is_supplied(&self) -> bool {
        self.op.has_operand() && self.constant.is_none()
    }
}

/// A stretch of the linked code that one fetch covers.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub code: Range<usize>,
    pub parts: Vec<Part>,
}

/// Divides the code into words, given how often each instruction `runs`.
pub(super) fn fuse(linked: &Linked, runs: &[u64]) -> Vec<Word> {
    let mut words: Vec<Word> = (0..linked.code.len())
        .map(|index| word(linked, index..index + 1))
        .collect();
    // Holding the stack in registers is only safe if its use is proven.
    if linked.headroom.is_none() {
        return words;
    }
    let targets = jump_targets(linked);
    for _ in 0..MOST_FUSIONS {
        let mut digrams: BTreeMap<Vec<Part>, (u64, Vec<usize>)> = BTreeMap::new();
        for (index, pair) in words.windows(2).enumerate() {
            let (middle, code) = (pair[1].code.start, pair[0].code.start..pair[1].code.end);
            if runs[middle] >= HOT
                && !targets.contains(&middle)
                && can_fuse(&linked.code[code.clone()])
            {
                let (saved, sites) = digrams.entry(word(linked, code).parts).or_default();
                // In `ADD ADD ADD` the two digrams overlap.
                if sites.last().is_none_or(|last| last + 1 < index) {
                    *saved += runs[middle];
                    sites.push(index);
                }
            }
        }
        let fetches: u64 = words.iter().map(|word| runs[word.code.start]).sum();
        // Among equals the longest, which reuses an opcode where another would add one.
        let best = digrams
            .into_iter()
            .min_by_key(|(parts, (saved, _))| Reverse((*saved, parts.len())));
        let Some((_, (_, sites))) = best.filter(|(_, (saved, _))| saved * WORTHWHILE >= fetches)
        else {
            break;
        };
        // A fusion adds at most one opcode.
        if count_opcodes(&words) >= MOST_OPCODES {
            break;
        }
        for &index in sites.iter().rev() {
            let second = words.remove(index + 1);
            words[index] = word(linked, words[index].code.start..second.code.end);
        }
    }
    fix_unchanging_operands(linked, &mut words);
    words
}

pub(super) fn count_opcodes(words: &[Word]) -> usize {
    words
        .iter()
        .map(|word| &word.parts)
        .collect::<BTreeSet<_>>()
        .len()
}

fn word(linked: &Linked, code: Range<usize>) -> Word {
    let instructions = &linked.code[code.clone()];
    let last = instructions
        .iter()
        .rposition(|instruction| instruction.op.has_operand());
    let parts = instructions
        .iter()
        .enumerate()
        .map(|(index, &Instruction { op, operand, .. })| {
            let fits =
                code.len() == 1 || op.row().operand != Operand::Number || SMALL.contains(&operand);
            let supplied = Some(index) == last && fits;
            Part {
                op,
                constant: (op.has_operand() && !supplied).then_some(operand),
            }
        });
    Word {
        parts: parts.collect(),
        code,
    }
}

fn jump_targets(linked: &Linked) -> BTreeSet<usize> {
    let jumps = linked
        .code
        .iter()
        .filter(|jump| jump.op.row().operand == Operand::Label);
    let entries = linked.programs.iter().map(|program| program.entry);
    jumps
        .map(|jump| jump.operand as usize)
        .chain(entries)
        .collect()
}

/// A word stops its PE for one reason at most, so that a fault names the right cause and line.
/// `ENTER` stands alone, because a frame that did not fit must not be used.
fn can_fuse(code: &[Instruction]) -> bool {
    let ops = code.iter().map(|instruction| instruction.op);
    code.len() <= MOST_PARTS
        && !ops.clone().take(code.len() - 1).any(Op::ends_run)
        && !ops
            .clone()
            .any(|op| matches!(op, Op::Sys | Op::Bar | Op::Enter))
        && ops.filter(|&op| can_fault(op)).count() <= 1
}

pub(super) fn can_fault(op: Op) -> bool {
    op.micros(true).any(Micro::can_fault)
}

/// A number that is the same wherever a fused instruction stands becomes a constant too.
fn fix_unchanging_operands(linked: &Linked, words: &mut [Word]) {
    let supplied =
        |part: &Part| part.op.row().operand == Operand::Number && part.constant.is_none();
    let mut operands: BTreeMap<Vec<Part>, BTreeSet<i32>> = BTreeMap::new();
    for word in words.iter().filter(|word| word.parts.len() > 1) {
        if let Some(index) = word.parts.iter().position(supplied) {
            let operand = linked.code[word.code.start + index].operand;
            operands
                .entry(word.parts.clone())
                .or_default()
                .insert(operand);
        }
    }
    for word in words {
        if let Some(seen) = operands.get(&word.parts).filter(|seen| seen.len() == 1) {
            for part in word.parts.iter_mut().filter(|part| supplied(part)) {
                part.constant = seen.first().copied();
            }
        }
    }
}
