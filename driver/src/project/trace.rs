//! Which values do threads really agree on? The kernel runs with a `print` at the end of each block.
//!
//! Threads compute a value *together* if they are in the same round of each loop around it. The
//! layout makes a loop a range of blocks, so a thread's rounds follow from the blocks that it visits.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde_json::{Value, json};
use tgc_diagnostics::SourceFile;

use super::behaviour::{TRIALS, Trial};
use super::kernel::{Listing, instruction_lists, items, name_of};
use crate::{Failure, Input};

const WARP_SIZE: u32 = 32;

/// Threads that are said to agree.
#[derive(Clone, Copy)]
pub(super) enum Group {
    Grid,
    Block,
    Warp,
}

/// A thread's `blockIdx.x` and `threadIdx.x`.
type Thread = (u32, u32);

/// What each thread printed on one visit that they made together.
type Visit = BTreeMap<Thread, Vec<String>>;

/// By the block, and the round of each loop, which is 0 outside it.
type Visits = BTreeMap<(usize, Vec<u32>), Visit>;

pub(super) struct Trace {
    /// For each block, the values that it prints.
    printed: Vec<Vec<String>>,
    visits: Vec<(Trial, Visits)>,
}

impl Trace {
    pub fn of(kernel: &Listing) -> Result<Self, Failure> {
        let watched = |block| {
            defined_in(block)
                .chain(tested_in(block))
                .map(str::to_owned)
                .collect()
        };
        let printed: Vec<Vec<String>> = kernel.blocks().iter().map(watched).collect();
        let text = with_prints(kernel, &printed).to_string();
        let traced = Input::Ir(Arc::new(SourceFile::new("the traced kernel", &text)));
        let (loops, mut visits) = (loops(kernel.blocks()), Vec::new());
        for trial in TRIALS {
            visits.push((trial, read_visits(&trial.run(&traced)?.printed, &loops)));
        }
        Ok(Self { printed, visits })
    }

    /// Two threads of one group that come to the end of `block` together, and differ in `value`.
    pub fn disagreement(&self, block: usize, value: &str, group: Group) -> Option<String> {
        let column = self.printed[block].iter().position(|it| it == value)?;
        self.visits.iter().find_map(|(trial, visits)| {
            let here = visits.iter().filter(|((visited, _), _)| *visited == block);
            // A group's threads are neighbours, so if any two differ then two in a row do.
            let mut pairs = here.flat_map(|(_, visit)| visit.iter().zip(visit.iter().skip(1)));
            let pair = pairs.find(|((one, its), (other, others))| {
                group.holds(**one, **other) && its.get(column) != others.get(column)
            })?;
            let [one, other] = [pair.0, pair.1].map(|((block, thread), values)| {
                let held = values.get(column).map_or("", String::as_str);
                format!("  thread {thread} of block {block} has %{value} = {held}")
            });
            Some(format!("with {trial}:\n{one}\n{other}"))
        })
    }
}

impl Group {
    fn holds(self, one: Thread, other: Thread) -> bool {
        match self {
            Self::Grid => true,
            Self::Block => one.0 == other.0,
            Self::Warp => one.0 == other.0 && one.1 / WARP_SIZE == other.1 / WARP_SIZE,
        }
    }
}

/// The scalars among a block's parameters and results.
pub(super) fn defined_in(block: &Value) -> impl Iterator<Item = &str> {
    definitions(block)
        .filter(|it| !type_of(it).ends_with(']'))
        .map(name_of)
}

fn definitions(block: &Value) -> impl Iterator<Item = &Value> {
    let results = items(&block["instructions"])
        .iter()
        .flat_map(|it| items(&it["results"]));
    items(&block["parameters"]).iter().chain(results)
}

/// What the block's terminator chooses by, if it has a choice.
pub(super) fn tested_in(block: &Value) -> Option<&str> {
    let terminator = &block["terminator"];
    terminator["operands"][0]
        .as_str()
        .filter(|_| items(&terminator["targets"]).len() > 1)
}

fn type_of(value: &Value) -> &str {
    value["type"].as_str().unwrap_or_default()
}

/// Each block prints a line: `trace`, the block's number, the thread, and then its values.
fn with_prints(kernel: &Listing, printed: &[Vec<String>]) -> Value {
    let parameters = items(&kernel.json["functions"][0]["parameters"]).iter();
    let values = parameters.chain(kernel.blocks().iter().flat_map(definitions));
    let types = BTreeMap::from_iter(values.map(|it| (name_of(it), type_of(it))));

    let mut ir = kernel.json.clone();
    for (index, instructions) in instruction_lists(&mut ir).enumerate() {
        let (mut text, mut operands) = (format!("trace {index}"), Vec::new());
        for position in ["blockIdx.x", "threadIdx.x"] {
            let name = format!("trace.{position}.{index}");
            let results = [json!({ "name": name, "type": "int32" })];
            instructions
                .push(json!({ "op": "position", "position": position, "results": results }));
            text += " {int32}";
            operands.push(name);
        }
        for value in &printed[index] {
            text += &format!(" {{{}}}", types[value.as_str()]);
            operands.push(value.clone());
        }
        text.push('\n');
        instructions.push(json!({ "op": "print", "text": text, "operands": operands }));
    }
    ir
}

/// Each from its header to its latch.
fn loops(blocks: &[Value]) -> Vec<RangeInclusive<usize>> {
    let mut loops = Vec::new();
    for (latch, block) in blocks.iter().enumerate() {
        for target in items(&block["terminator"]["targets"]) {
            let header = blocks[..=latch]
                .iter()
                .position(|it| it["name"] == target["block"]);
            loops.extend(header.map(|header| header..=latch));
        }
    }
    loops
}

fn read_visits(printed: &str, loops: &[RangeInclusive<usize>]) -> Visits {
    let mut visits = Visits::new();
    let mut rounds: BTreeMap<Thread, Vec<u32>> = BTreeMap::new();
    for (block, thread, values) in printed.lines().filter_map(read_line) {
        let rounds = rounds.entry(thread).or_insert_with(|| vec![0; loops.len()]);
        for (round, blocks) in rounds.iter_mut().zip(loops) {
            if block == *blocks.start() {
                *round += 1;
            } else if !blocks.contains(&block) {
                *round = 0;
            }
        }
        let visit = visits.entry((block, rounds.clone())).or_default();
        visit.insert(thread, values);
    }
    visits
}

fn read_line(line: &str) -> Option<(usize, Thread, Vec<String>)> {
    let mut words = line.strip_prefix("trace ")?.split(' ');
    let mut number = || words.next()?.parse::<u32>().ok();
    let (block, thread) = (number()? as usize, (number()?, number()?));
    Some((block, thread, words.map(str::to_owned).collect()))
}
