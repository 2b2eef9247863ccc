//! `not-a-number`: did a kernel make a NaN, and leave it in global memory?
//!
//! A run only tests the floats that it stores there. One that is not finite gets a second look,
//! which finds its cause. An infinity's is remembered, since a later launch may make a NaN of it.

use rustc_hash::FxHashMap;
use tgc_assembler::{Element, FunctionId, Number, Opcode};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::provenance::{Cause, Infinity, Operation};
use super::second_look::Sighting;
use crate::decode::Access;
use crate::engine::fault_messages::expression;
use crate::engine::{Block, Launch, Setback};
use crate::findings::Findings;
use crate::lanes::FramePlace;
use crate::memory::GlobalMemory;

/// A store whose NaNs have been innocent so often is left alone.
const LOOKS: u8 = 4;

#[derive(Clone, Default)]
pub(super) struct Nans {
    stores: FxHashMap<u32, Store>,
    /// By the address of an array: how the first infinity that was stored in it came about.
    infinities: FxHashMap<u32, Origin>,
    /// The stores that have a note from the running launch, each with the element that got the NaN.
    pending: Vec<(u32, i64, Element)>,
    /// Those whose NaN did not last.
    pub refuted: Vec<u32>,
    work: u64,
}

#[derive(Clone, Default)]
struct Store {
    looks: u8,
    has_stored_infinity: bool,
}

/// Where an infinity came from, in words.
#[derive(Clone)]
struct Origin {
    span: Option<Span>,
    words: String,
    help: &'static str,
}

impl Nans {
    /// A kernel may store a result, test it, and replace it.
    pub fn refute_replaced(&mut self, memory: &GlobalMemory) {
        for (address, word, element) in self.pending.drain(..) {
            if !memory.float(word, element).is_some_and(f64::is_nan) {
                self.refuted.push(address);
            }
        }
    }
}

impl Block {
    #[inline(never)]
    pub(super) fn watch_output(
        &mut self,
        access: &Access,
        value: FramePlace,
        machine: (&Launch, &GlobalMemory),
        findings: &mut Findings,
    ) {
        let odd = match access.element {
            Element::Float32 => self.threads_where(value, |it: f32| !it.is_finite()),
            _ => self.threads_where(value, |it: f64| !it.is_finite()),
        };
        if odd.is_empty() {
            return;
        }
        let undefined = match access.element {
            Element::Float32 => self.threads_where(value, f32::is_nan),
            _ => self.threads_where(value, f64::is_nan),
        };
        let (nans, (launch, memory)) = (&mut findings.notes.nans, machine);
        let store = nans.stores.entry(self.address()).or_default();
        let follows_infinity =
            !store.has_stored_infinity && launch.prepared.program.host().is_some();
        // One block's NaN would hide another's infinity.
        if follows_infinity && self.is_bundle(launch) {
            return launch.set_back(Setback::NeedsOrder);
        }
        let suspects = if !undefined.is_empty() && store.looks < LOOKS {
            store.looks += 1;
            undefined
        } else if undefined.is_empty() && follows_infinity {
            store.has_stored_infinity = true;
            odd
        } else {
            return;
        };
        if launch.is_speculative() {
            return launch.set_back(Setback::NeedsOrder);
        }
        let Some(sighting) = self.look_again((access, value), &suspects, machine, &mut nans.work)
        else {
            return;
        };
        let word = access.word_address(&self.registers, sighting.lane);
        let story = Story {
            block: self,
            launch,
            memory,
            infinities: &nans.infinities,
            sighting: &sighting,
        };
        match sighting.cause {
            Cause::Nan(operation, infinity) => {
                store.looks = LOOKS;
                let note = story.note(&operation, infinity, word);
                nans.pending.push((self.address(), word, access.element));
                findings.report(self.address(), note);
            }
            Cause::Infinity(infinity) => {
                if let Some((array, origin)) = story.array_at(word).zip(story.origin(infinity)) {
                    nans.infinities.entry(array).or_insert(origin);
                }
            }
        }
    }
}

/// Puts a sighting into words.
struct Story<'a> {
    block: &'a Block,
    launch: &'a Launch<'a>,
    memory: &'a GlobalMemory,
    infinities: &'a FxHashMap<u32, Origin>,
    sighting: &'a Sighting,
}

impl Story<'_> {
    fn note(&self, operation: &Operation, infinity: Option<Infinity>, word: i64) -> Diagnostic {
        let (program, element) = (self.launch.prepared.program, self.element_at(word));
        let (maker, what) = (self.thread(operation.lane), self.spell(operation));
        let message = format!("{maker} makes a NaN from {what}, and it reaches {element}");
        let storer = self.thread(self.sighting.lane);
        let mut note = Diagnostic::new(Code::NotANumber, program.span(operation.address), message)
            .in_thread(operation.lane)
            .caption("this gives `nan`");
        let origin = infinity.and_then(|it| self.origin(it));
        if let Some(Origin { span, words, .. }) = &origin {
            note = note.label(*span, words);
        }
        match infinity {
            Some(Infinity::Read { address, word }) => {
                let words = format!("the infinity is read from {}", self.element_at(word));
                note = note.label(program.span(address), words);
            }
            Some(Infinity::Given) => note = note.note("the infinity is a constant or an argument"),
            Some(Infinity::Made(_)) | None => {}
        }
        let help = match (origin, infinity) {
            (Some(origin), _) => origin.help,
            (None, Some(_)) => "test for it with `isinf` first, or use a large finite number",
            (None, None) => help(operation),
        };
        let store = program.span(self.block.address());
        note.label(store, format!("{storer} stores the NaN here"))
            .help(help)
    }

    /// The operation that made an infinity, in this block or before it was stored.
    fn origin(&self, infinity: Infinity) -> Option<Origin> {
        match infinity {
            Infinity::Made(operation) => Some(Origin {
                span: self.launch.prepared.program.span(operation.address),
                words: format!(
                    "the infinity comes from {}, in {}",
                    self.spell(&operation),
                    self.thread(operation.lane)
                ),
                help: help(&operation),
            }),
            Infinity::Read { word, .. } => self.infinities.get(&self.array_at(word)?).cloned(),
            Infinity::Given => None,
        }
    }

    fn spell(&self, operation: &Operation) -> String {
        let is_sure = |input: &Number| !input.as_f64().is_normal();
        let text = if self.sighting.is_exact || operation.inputs.iter().all(is_sure) {
            expression(operation.row, operation.element, &operation.inputs)
        } else {
            let program = self.launch.prepared.program;
            let span = program.span(operation.address);
            span.map_or(operation.row.mnemonic, |it| program.sources.text(it))
                .to_owned()
        };
        format!("`{text}`")
    }

    fn thread(&self, lane: usize) -> String {
        self.block.name_thread(lane, self.launch)
    }

    fn array_at(&self, word: i64) -> Option<u32> {
        Some(self.memory.find(word.try_into().ok()?)?.address)
    }

    fn element_at(&self, word: i64) -> String {
        let (program, kernel) = (self.launch.prepared.program, self.launch.plan.routine);
        let arrays = program.array_arguments(FunctionId(kernel), self.launch.arguments);
        let name = arrays.iter().find_map(|(name, placement)| {
            Some(placement.element_name(name, &placement.indices_of(word)?))
        });
        name.map_or("global memory".to_owned(), |name| format!("`{name}`"))
    }
}

/// For an operation that leaves the finite numbers.
fn help(operation: &Operation) -> &'static str {
    let [a, b, _] = operation.inputs.map(Number::as_f64);
    match operation.row.opcode {
        Opcode::Exponential => {
            "keep the exponent small; in a softmax, subtract the largest value first, as in `exp(x - largest)`"
        }
        Opcode::Divide | Opcode::FloorDivide | Opcode::Modulo if b == 0.0 => {
            "test the divisor with an `if` first, or add a small number to it"
        }
        Opcode::SquareRoot => {
            "test the argument first; if only rounding makes it negative, write `sqrt(max(x, 0))`"
        }
        Opcode::Logarithm | Opcode::Logarithm2 => {
            "keep the argument above zero, with an `if` or as in `log(max(x, 1e-30))`"
        }
        Opcode::Power if a < 0.0 && b.fract() != 0.0 => {
            "a negative number has no fractional power; test its sign first, or take its `abs`"
        }
        Opcode::Add
        | Opcode::Subtract
        | Opcode::Multiply
        | Opcode::Divide
        | Opcode::Power
        | Opcode::FromFloat64 => {
            "the values outgrow their type; scale them down, or if they grow with each step, take smaller steps"
        }
        _ => {
            "test the argument with an `if` first, or clamp it to the range that the function takes"
        }
    }
}
