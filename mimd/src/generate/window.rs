//! Which locals are worth a register? A load takes as long as ten additions, so a tuned interpreter
//! keeps a few offsets of the running frame in variables: a small cache, written back lazily.
//!
//! An access at a fixed offset, as in a fused instruction, then costs nothing. The price is that any
//! other access must compare its address with each offset, and that calls and returns must move the
//! window. The profile decides, offset by offset, whether that pays.

use std::collections::BTreeMap;

use crate::image::Image;
use crate::instructions::Micro;
use crate::plan::{Plan, Step};

const MOST_OFFSETS: usize = 12;
/// For one offset, in issues.
const ACCESS: u64 = 10;
const COMPARISON: u64 = 3;
const WRITE_BACK: u64 = 6;

/// What a line of an instruction does to the frame.
#[derive(Clone, Copy)]
enum Event {
    /// With the offset from `fp`, if that is fixed.
    Load(Option<i32>),
    Store(Option<i32>),
    /// A read of any PE's memory, perhaps this one's.
    RemoteLoad,
    Enter,
    Return,
}

/// Bit `k` of `dirty` says that memory lacks the value of offset number `k`.
#[derive(Default)]
pub(super) struct Window {
    offsets: Vec<i32>,
}

impl Window {
    pub fn choose(image: &Image, plan: &Plan) -> Self {
        // Only the assembler's proof says that a local is never also a word of the stack.
        if image.linked.headroom.is_none() {
            return Self::default();
        }
        let (mut gains, mut cost) = (BTreeMap::new(), 0);
        for (instruction, &runs) in plan.instructions.iter().zip(&plan.frequencies) {
            for event in events(&instruction.micros).filter_map(|(_, event)| event) {
                match event {
                    Event::Load(Some(offset)) | Event::Store(Some(offset)) => {
                        *gains.entry(offset).or_insert(0) += runs * ACCESS;
                    }
                    Event::Load(None) | Event::Store(None) => cost += runs * COMPARISON,
                    Event::RemoteLoad => cost += runs * WRITE_BACK,
                    Event::Enter => cost += runs * (WRITE_BACK + ACCESS),
                    Event::Return => cost += runs * ACCESS,
                }
            }
        }
        let mut paying: Vec<(i32, u64)> = gains.into_iter().filter(|it| it.1 > cost).collect();
        paying.sort_by_key(|&(_, gain)| std::cmp::Reverse(gain));
        let mut offsets: Vec<i32> = paying.iter().take(MOST_OFFSETS).map(|it| it.0).collect();
        offsets.sort_unstable();
        Self { offsets }
    }

    /// The lines before the loop.
    pub fn open(&self) -> String {
        if self.offsets.is_empty() {
            return String::new();
        }
        let comment = "# The frame's busiest words stay in registers. `dirty` has a bit for each that changed.";
        format!("\n{comment}\n{}\n", self.fill().join("\n"))
    }

    /// The lines after the loop.
    pub fn close(&self) -> String {
        format!("\n{}", self.write_back().join("\n"))
    }

    /// The lines of some steps, using the window.
    pub fn rewrite(&self, steps: &[Step]) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for (line, event) in events(steps) {
            let held = |offset| self.offsets.iter().position(|&it| it == offset);
            match event {
                Some(Event::Load(Some(offset))) if held(offset).is_some() => {
                    drop_addressing(&mut lines);
                    lines.push(format!("top = {}", name(offset)));
                }
                Some(Event::Store(Some(offset))) if let Some(bit) = held(offset) => {
                    drop_addressing(&mut lines);
                    lines.push(format!("{} = top", name(offset)));
                    mark_dirty(&mut lines, 1 << bit);
                }
                Some(event) if !self.offsets.is_empty() => {
                    self.keep_in_step(line, event, &mut lines)
                }
                _ => lines.push(line.to_owned()),
            }
        }
        lines
    }

    /// Adds a line that knows nothing of the window, and what keeps the window true.
    fn keep_in_step(&self, line: &str, event: Event, lines: &mut Vec<String>) {
        if matches!(event, Event::Enter | Event::RemoteLoad) {
            lines.extend(self.write_back());
        }
        lines.push(line.to_owned());
        let places = self.offsets.iter().map(|&it| (name(it), address(it)));
        match event {
            Event::Load(None) => lines.extend(
                places.map(|(name, place)| format!("top = {name} if address == {place} else top")),
            ),
            Event::Store(None) => lines
                .extend(places.map(|(name, place)| {
                    format!("{name} = top if address == {place} else {name}")
                })),
            // A return discards the frame, changed or not.
            Event::Enter | Event::Return => lines.extend(self.fill()),
            _ => {}
        }
    }

    /// A small frame may lack some offsets, and their addresses may be outside the memory.
    fn fill(&self) -> Vec<String> {
        let load = |&offset: &i32| {
            let (name, address) = (name(offset), address(offset));
            match offset {
                ..0 => format!("{name} = OWN[max({address}, 0)]"),
                _ => format!("{name} = OWN[min({address}, WORDS - 1)]"),
            }
        };
        let loads = self.offsets.iter().map(load);
        loads.chain(["dirty = 0".to_owned()]).collect()
    }

    fn write_back(&self) -> Vec<String> {
        let store = |(bit, &offset): (usize, &i32)| {
            let (name, address) = (name(offset), address(offset));
            format!("if dirty & {}:\n    OWN[{address}] = {name}", 1 << bit)
        };
        self.offsets.iter().enumerate().map(store).collect()
    }
}

fn name(offset: i32) -> String {
    match offset {
        ..0 => format!("argument_{}", -1 - offset),
        _ => format!("local_{offset}"),
    }
}

fn address(offset: i32) -> String {
    let sign = if offset < 0 { '-' } else { '+' };
    format!("fp {sign} {}", offset.unsigned_abs())
}

/// Joins the last line that set bits of `dirty`, unless something has used them since.
fn mark_dirty(lines: &mut Vec<String>, mut bits: u32) {
    if let Some(last) = lines.iter().rposition(|line| line.contains("dirty"))
        && let Some(earlier) = lines[last].strip_prefix("dirty |= ")
        && let Ok(earlier) = earlier.parse::<u32>()
    {
        bits |= earlier;
        lines.remove(last);
    }
    lines.push(format!("dirty |= {bits}"));
}

/// Takes back the lines that led up to an access: the last to set `address`, and to set `imm`.
fn drop_addressing(lines: &mut Vec<String>) {
    for start in ["address = ", "imm = "] {
        if let Some(index) = lines.iter().rposition(|line| line.starts_with(start)) {
            lines.remove(index);
        }
    }
}

/// Each line, with what it does to the frame. Constants are followed through `imm` and `address`.
fn events(steps: &[Step]) -> impl Iterator<Item = (&str, Option<Event>)> {
    let (mut operand, mut offset) = (None, None);
    let lines = steps.iter().flat_map(|step| step.statement().lines());
    lines.map(move |line| {
        let is = |micro: Micro| line == micro.statement();
        if let Some(value) = line.strip_prefix("imm = ") {
            operand = value.parse().ok();
        } else if line.starts_with("address = ") {
            offset = operand.filter(|_| is(Micro::FrameAddress));
        }
        let event = match line {
            _ if is(Micro::Load) => Some(Event::Load(offset)),
            _ if is(Micro::Store) => Some(Event::Store(offset)),
            _ if is(Micro::LoadRemote) => Some(Event::RemoteLoad),
            _ if line.starts_with("fp = ") && Micro::OpenFrame.statement().contains(line) => {
                Some(Event::Enter)
            }
            _ if line.starts_with("fp = ") => Some(Event::Return),
            _ => None,
        };
        (line, event)
    })
}
