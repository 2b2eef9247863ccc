//! Who last wrote the elements that a false `assert` of the host looked at?
//!
//! A run repeats exactly, so nothing is kept for this until an `assert` has failed. A second run then
//! finds the elements, and the copies that their values came through. A third watches those words.

use std::ops::{ControlFlow, Range};

use tgc_assembler::{Element, HostFunction, Operand, Program, Space};
use tgc_diagnostics::{Diagnostic, Span, Usage};

use super::{Dispatch, Instant, Order, Tool};
use crate::Grid;
use crate::checks::{Checker, holds};
use crate::decode::DecodedStep;
use crate::engine::{Argument, Block, Launch};
use crate::lanes::Registers;
use crate::memory::GlobalMemory;
use crate::observer::Touch;

/// Past this many arrays made or assigned to, the search is given up.
const MOST_FILLS: usize = 1 << 20;
/// The two sides of a comparison.
const MOST_ELEMENTS: usize = 2;
const MOST_TRAILS: usize = 4;
/// How many copies a value is followed back through.
const MOST_COPIES: usize = 64;
const HOST: &str = "the host code";

/// Adds the writers to the fault of a false `assert`. `run_again` shows the same run to a tool, and
/// says whether it got as far.
pub(super) fn name_writers(
    fault: &mut Diagnostic,
    program: &Program,
    mut run_again: impl FnMut(&mut dyn Tool) -> bool,
) {
    let Some(assertion) = fault.span else { return };
    let mut search = Search {
        program,
        assertion,
        now: Instant::default(),
        loads: Vec::new(),
        fills: Vec::new(),
        sources: [None; 2],
    };
    if !run_again(&mut search) || search.fills.len() >= MOST_FILLS {
        return;
    }
    let loads = search.loads.iter().rev().take(MOST_ELEMENTS).rev();
    let mut watch = Watch {
        trails: loads.flat_map(|&(_, word)| search.trails(word)).collect(),
        now: Instant::default(),
        grid: None,
    };
    if watch.trails.is_empty() || !run_again(&mut watch) {
        return;
    }
    let stays = watch.trails.iter().filter_map(|trail| {
        let written = trail.iter().find(|it| it.writer.is_some());
        written
            .or(trail.iter().find(|it| it.name.is_some()))
            .or(trail.last())
    });
    // What the condition itself worked out has no writer worth naming, and nor has the expected side.
    let is_outside = |span: Span| !assertion.contains(span);
    let stays =
        Vec::from_iter(stays.filter(|it| it.is_output() || it.made.is_some_and(is_outside)));
    let outputs = Vec::from_iter(stays.iter().filter(|it| it.is_output()));
    for stay in outputs
        .iter()
        .copied()
        .chain(stays.first().filter(|_| outputs.is_empty()))
    {
        stay.explain(fault, program);
    }
}

/// Some words in global memory, as elements of so many words each.
#[derive(Clone, Copy)]
struct Stretch {
    run: (i32, usize),
    element: i32,
}

/// A built-in that gave a whole stretch its values.
struct Fill {
    time: u64,
    span: Option<Span>,
    target: Stretch,
    sources: Sources,
}

/// What a built-in takes its values from, element for element.
type Sources = [Option<Stretch>; 2];

/// A value's time in one word.
#[derive(Clone)]
struct Stay {
    word: i32,
    /// The run of words that was filled with it.
    array: (i32, usize),
    times: Range<u64>,
    made: Option<Span>,
    /// As a kernel that may write it calls the element.
    name: Option<String>,
    /// The thread, and its store.
    writer: Option<(String, u32)>,
}

struct Search<'a> {
    program: &'a Program,
    assertion: Span,
    now: Instant,
    /// Those of the condition as it is being worked out, each with its place and its word.
    loads: Vec<(Span, i32)>,
    fills: Vec<Fill>,
    /// Of the built-in that is under way.
    sources: Sources,
}

impl Search<'_> {
    /// Where a word's value has been, from the last place to the first. If the condition worked it
    /// out, as in `abs(a - b) < 1`, there is a trail for each operand.
    fn trails(&self, word: i32) -> Vec<Vec<Stay>> {
        let (mut trails, mut pending) = (Vec::new(), vec![(word, u64::MAX, Vec::new())]);
        while let Some((word, until, mut trail)) = pending.pop()
            && trails.len() < MOST_TRAILS
        {
            let earlier = &self.fills[..self.fills.partition_point(|it| it.time < until)];
            let Some(fill) = earlier.iter().rfind(|it| holds(it.target.run, word)) else {
                continue;
            };
            trail.push(Stay {
                word,
                array: fill.target.run,
                times: fill.time..until,
                made: fill.span,
                name: None,
                writer: None,
            });
            let index = (word - fill.target.run.0) / fill.target.element;
            let mut sources = fill.sources.iter().flatten().rev().peekable();
            if sources.peek().is_none() || trail.len() == MOST_COPIES {
                trails.push(trail);
                continue;
            }
            pending.extend(
                sources.map(|it| (it.run.0 + index * it.element, fill.time, trail.clone())),
            );
        }
        trails
    }

    fn add_fill(&mut self, target: Stretch, sources: Sources) {
        let length = |it: &Stretch| it.run.1 / it.element as usize;
        if self.fills.len() < MOST_FILLS {
            self.fills.push(Fill {
                time: self.now.time,
                span: self.program.span(self.now.address),
                target,
                sources: sources.map(|source| source.filter(|it| length(it) == length(&target))),
            });
        }
    }
}

impl Tool for Search<'_> {
    fn before(&mut self, dispatch: &Dispatch, _: Option<&mut Checker>) -> ControlFlow<()> {
        // A jump back is another round of a loop.
        if dispatch.now.address <= self.now.address {
            self.loads.clear();
        }
        self.now = dispatch.now;
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if self.now.launch.is_none()
            && (touch.space, touch.usage) == (Space::Global, Usage::Read)
            && let Some(span) = self.program.span(touch.address)
            && self.assertion.contains(span)
        {
            self.loads.push((span, touch.word(registers, 0)));
        }
    }

    fn host_asks(&mut self, thread: &Block, launch: &Launch) {
        let address = thread.address();
        let (Operand::Host(call), DecodedStep::Service(inputs)) = (
            &self.program.code[address as usize].operands[0],
            &launch.prepared.steps[address as usize],
        ) else {
            return;
        };
        // The loads that gather a built-in's argument single out no element.
        if let Some(span) = self.program.span(address) {
            (self.loads).retain(|&(load, _)| !load.contains(span) && !span.contains(load));
        }
        let arguments = thread.arguments(call.parameters.iter().copied(), inputs, 0);
        let stretch = |number: usize| match arguments.get(number)? {
            array @ Argument::Array { array_type, .. } => Some(Stretch {
                run: array.run(),
                element: array_type.element.words() as i32,
            }),
            Argument::Scalar(..) => None,
        };
        let is_in_condition =
            (self.program.span(address)).is_some_and(|it| self.assertion.contains(it));
        self.sources = match call.function {
            HostFunction::Copy => [stretch(0), None],
            HostFunction::Each(_) if is_in_condition => [stretch(0), stretch(1)],
            _ => [None; 2],
        };
        if let (HostFunction::Assign, Some(target)) = (call.function, stretch(0)) {
            self.add_fill(target, [stretch(1), None]);
        }
    }

    fn array_made(
        &mut self,
        address: i32,
        (element, shape): (Element, &[u64]),
        _: Option<Span>,
        _: &GlobalMemory,
    ) {
        let words = shape.iter().product::<u64>() * u64::from(element.words());
        let target = Stretch {
            run: (address, words as usize),
            element: element.words() as i32,
        };
        self.add_fill(target, self.sources);
    }
}

struct Watch {
    trails: Vec<Vec<Stay>>,
    now: Instant,
    /// Of the latest launch.
    grid: Option<Grid>,
}

impl Watch {
    fn stays_at(&mut self, time: u64) -> impl Iterator<Item = &mut Stay> {
        (self.trails.iter_mut().flatten()).filter(move |it| it.times.contains(&time))
    }
}

impl Tool for Watch {
    fn launch_starts(&mut self, order: &Order, launch: &Launch) {
        let (Some(kernel), Some(_)) = (order.kernel, order.number) else {
            return;
        };
        self.grid = Some(order.grid);
        let written = launch
            .prepared
            .conflicts()
            .written_parameters(kernel.0)
            .iter();
        let written = written.filter_map(|&it| order.arguments.get(it as usize));
        let written = Vec::from_iter(written.map(|it| it.as_i64()));
        let arrays = (launch.prepared.program).array_arguments(kernel, &order.arguments);
        for stay in self.stays_at(order.time).filter(|it| it.writer.is_none()) {
            if !written.iter().any(|&it| holds(stay.array, it as i32)) {
                continue;
            }
            let name = arrays.iter().find_map(|(name, array)| {
                Some(array.element_name(name, &array.indices_of(stay.word.into())?))
            });
            stay.name = name.or(stay.name.take());
        }
    }

    fn before(&mut self, dispatch: &Dispatch, _: Option<&mut Checker>) -> ControlFlow<()> {
        self.now = dispatch.now;
        ControlFlow::Continue(())
    }

    fn touch(&mut self, touch: &Touch, registers: &mut Registers) {
        if touch.space != Space::Global || touch.usage == Usage::Read {
            return;
        }
        let (now, array) = (self.now, (touch.start, touch.buffer.len()));
        let grid = now.launch.and(self.grid);
        for stay in self.stays_at(now.time).filter(|it| holds(array, it.word)) {
            let writes = |&lane: &usize| touch.word(registers, lane) == stay.word;
            if let Some(lane) = touch.mask.lanes().filter(writes).last() {
                let thread = grid.map(|it| it.name_thread(now.block, lane));
                stay.writer = Some((thread.unwrap_or(HOST.into()), touch.address));
            }
        }
    }
}

impl Stay {
    fn is_output(&self) -> bool {
        self.name.is_some() || self.writer.as_ref().is_some_and(|it| it.0 != HOST)
    }

    fn explain(&self, fault: &mut Diagnostic, program: &Program) {
        let element = (self.name.as_ref()).map_or("that element".into(), |it| format!("`{it}`"));
        let line = |span: Span| {
            let line = program.sources.start(span).line;
            match fault.span.is_some_and(|it| it.file == span.file) {
                true => format!("line {line}"),
                false => format!("line {line} of {}", program.sources[span.file].name()),
            }
        };
        let (note, span, label) = match (&self.writer, self.made) {
            (Some((thread, address)), _) => {
                let span = program.span(*address);
                let place = span.map_or(String::new(), |it| format!(", on {}", line(it)));
                let note = format!("{element} was last written by {thread}{place}");
                (note, span, "the last write")
            }
            (None, made) => {
                let place = made.map_or(String::new(), |it| format!(" since {}", line(it)));
                let note = format!("no thread has written {element}{place}");
                (note, None, "")
            }
        };
        if !fault.notes.contains(&note) {
            *fault = fault.clone().label(span, label).note(note);
        }
    }
}
