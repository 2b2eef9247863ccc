//! Is a value that a shuffle took from an absent lane ever used?
//!
//! A reduction over part of a warp reads such values and ignores them, so to read one is no error.
//! This is taint tracking: the taint follows the value through arithmetic, calls, local arrays and further
//! shuffles, and is reported when it reaches other memory, an index, the output or the thread's course.
//!
//! The optimiser may turn `if other > v: v = other` into a select, and findings may not depend on
//! that. So a branch that only chooses between values taints them, as a select would.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tgc_assembler::{Collective, Element, Opcode, Space};
use tgc_diagnostics::naming::name_lanes;
use tgc_diagnostics::{Absence, Code, WarpCall, agree};

use super::{Meeting, step_of};
use crate::decode::{Access, AccessKind, DecodedStep, Input};
use crate::engine::schedule::Group;
use crate::engine::{Arithmetic, Block, Launch};
use crate::findings::Findings;
use crate::lanes::{FramePlace, Mask, WARP, lanes_of};

/// Empty until a shuffle of the block reads an absent lane, and in a run with no checks.
#[derive(Clone, Default)]
pub(in crate::engine) struct UndefinedValues(FxHashMap<Holder, Vec<Taint>>);

/// One call of a function: its depth, and its routine.
type Call = (usize, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Register(Call, u32),
    /// The element of a local array that starts at this address.
    Local(i64),
    /// The way that a lane went, for as long as it is between these two addresses.
    Choice(Call, u32, u32),
    /// The value that a lane waits with at a shuffle.
    Offer,
}

/// Some lanes of one warp, whose values go back to one shuffle. No lane has two in one holder.
#[derive(Clone, Copy)]
struct Taint {
    lanes: u32,
    origin: Origin,
}

#[derive(Clone, Copy)]
struct Origin {
    shuffle: WarpCall,
    readers: u32,
    absent: (u32, Absence),
    /// The addresses of the branch that turned the absent lanes away, and of the outermost call.
    guard: Option<u32>,
    call: Option<u32>,
}

impl Taint {
    fn within(&self, threads: &Mask) -> Option<Self> {
        let lanes = self.lanes & threads.warp(self.origin.shuffle.warp);
        (lanes != 0).then_some(Self { lanes, ..*self })
    }
}

impl UndefinedValues {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn of(&self, holder: Holder, threads: &Mask) -> Vec<Taint> {
        let taints = self.0.get(&holder).into_iter().flatten();
        taints.filter_map(|taint| taint.within(threads)).collect()
    }

    /// Replaces what these threads have in a holder. Of a lane's taints, the first stays.
    fn set(&mut self, holder: Holder, threads: &Mask, taints: &[Taint]) {
        let mut held = self.0.remove(&holder).unwrap_or_default();
        let mut taken = [0; WARP];
        for old in &mut held {
            old.lanes &= !threads.warp(old.origin.shuffle.warp);
        }
        for &Taint { lanes, origin } in taints {
            let taken = &mut taken[origin.shuffle.warp];
            held.push(Taint {
                lanes: lanes & !*taken,
                origin,
            });
            *taken |= lanes;
        }
        held.retain(|taint| taint.lanes != 0);
        if !held.is_empty() {
            self.0.insert(holder, held);
        }
    }

    fn holders(&self, wanted: impl Fn(&Holder) -> bool) -> Vec<Holder> {
        self.0.keys().copied().filter(wanted).collect()
    }
}

fn call_of(group: &Group) -> Call {
    (group.callers.len(), group.frame.routine)
}

impl Block {
    /// Taints the results of a shuffle whose lanes are about to go on.
    pub(super) fn shuffle_undefined(&mut self, meeting: &Meeting, launch: &Launch) {
        let Collective::Shuffle(shuffle) = meeting.offer.collective else {
            return;
        };
        let (number, warp) = (meeting.warp, &self.warps[meeting.warp]);
        let in_warp = |lanes: u32| Mask::from_warps(number..number + 1, |_| lanes);
        let source = |lane: usize| 1 << shuffle.source(lane, warp.offers[lane].selector);
        let offered = self
            .undefined
            .of(Holder::Offer, &in_warp(meeting.members()));
        self.undefined
            .set(Holder::Offer, &in_warp(meeting.lanes), &[]);
        // A lane that is missing for any other reason has been reported already.
        let absences = [
            (!warp.present, Absence::PastEndOfBlock),
            (warp.returned, Absence::Returned),
            (!meeting.offer.mask & !meeting.lanes, Absence::NotInMask),
        ];
        for group in &self.schedule.waiting {
            let lanes = group.mask.warp(number) & meeting.lanes;
            let Some(output) = step_of(group, launch)
                .and_then(|step| step.output)
                .filter(|_| lanes != 0)
            else {
                continue;
            };
            let reading = |sources: u32| {
                let readers = lanes_of(lanes).filter(|&lane| source(lane) & sources != 0);
                readers.fold((0, 0), |(readers, read), lane| {
                    (readers | 1 << lane, read | source(lane))
                })
            };
            let passed_on = offered.iter().map(|it| Taint {
                lanes: reading(it.lanes).0,
                ..*it
            });
            let fresh = absences
                .iter()
                .filter(|_| !self.has_wrong_mask)
                .map(|&(absent, why)| {
                    let (readers, read) = reading(absent);
                    let offer = &warp.offers[lanes.trailing_zeros() as usize];
                    let origin = Origin {
                        shuffle: self.warp_call(number, offer, launch),
                        readers,
                        absent: (read, why),
                        guard: warp.guards.between(readers, read),
                        call: group.callers.first().map(|caller| caller.resume - 1),
                    };
                    Taint {
                        lanes: readers,
                        origin,
                    }
                });
            let taints: Vec<Taint> = passed_on.chain(fresh).collect();
            let holder = Holder::Register(call_of(group), output.place.0);
            self.undefined.set(holder, &in_warp(lanes), &taints);
        }
    }

    /// The running threads are about to execute the instruction at `address`.
    #[cold]
    pub(in crate::engine) fn follow_undefined(
        &mut self,
        address: u32,
        launch: &Launch,
        findings: &mut Findings,
    ) {
        let (prepared, running) = (launch.prepared, self.schedule.running.clone());
        let (step, call, threads) = (
            &prepared.steps[address as usize],
            call_of(&running),
            &running.mask,
        );
        let register = |place: FramePlace| Holder::Register(call, place.0);
        let choices = self.choices_around(address, &running);
        let from = |block: &Self, places: &[FramePlace]| {
            let taints = places
                .iter()
                .flat_map(|&it| block.undefined.of(register(it), threads));
            taints.collect::<Vec<_>>()
        };
        let used = from(self, &used_by(step));
        self.report_use(&used, address, launch, findings);
        let mut taints = match step {
            DecodedStep::Copy { input, .. } => from(self, &[*input]),
            DecodedStep::Compare { inputs, .. } => from(self, inputs),
            DecodedStep::Compute(arithmetic) => self.computed_taints(arithmetic, &running),
            DecodedStep::Access(access) if access.space == Space::Local => {
                self.follow_local(access, &running, &choices)
            }
            DecodedStep::Collective(step) if matches!(step.collective, Collective::Shuffle(_)) => {
                let offered = from(self, &[step.value]);
                return self.undefined.set(Holder::Offer, threads, &offered);
            }
            DecodedStep::Branch { test, .. } => {
                let tested = from(self, &test.inputs);
                return self.branch_on(&tested, address, launch, findings);
            }
            DecodedStep::Call { routine, arguments } => {
                let parameters = &prepared.routines[*routine as usize].parameters;
                for (argument, parameter) in arguments.iter().zip(parameters) {
                    let Some(parameter) = parameter else { continue };
                    let holder = Holder::Register((call.0 + 1, *routine), parameter.place.0);
                    self.undefined
                        .set(holder, threads, &from(self, &[argument.place]));
                }
                return;
            }
            DecodedStep::Return(results) => {
                let caller = running
                    .callers
                    .last()
                    .expect("only a function returns")
                    .frame
                    .routine;
                for (number, result) in results.iter().enumerate() {
                    let Some(output) =
                        prepared.routines[caller as usize].result(number, result.width)
                    else {
                        continue;
                    };
                    let taints = [from(self, &[result.place]), choices.clone()].concat();
                    self.undefined.set(
                        Holder::Register((call.0 - 1, caller), output.place.0),
                        threads,
                        &taints,
                    );
                }
                let is_own = |it: &Holder| matches!(*it, Holder::Register(of, _) | Holder::Choice(of, ..) if of == call);
                for holder in self.undefined.holders(is_own) {
                    self.undefined.set(holder, threads, &[]);
                }
                return;
            }
            _ => Vec::new(),
        };
        if let Some(output) = step.output() {
            taints.extend(choices);
            self.undefined.set(register(output.place), threads, &taints);
        }
    }

    /// The taints of the branches that the running threads are inside. It drops those they have left.
    fn choices_around(&mut self, address: u32, running: &Group) -> Vec<Taint> {
        let call = call_of(running);
        let mut taints = Vec::new();
        for holder in self
            .undefined
            .holders(|it| matches!(*it, Holder::Choice(of, ..) if of == call))
        {
            match holder {
                Holder::Choice(_, start, end) if (start..end).contains(&address) => {
                    taints.extend(self.undefined.of(holder, &running.mask))
                }
                _ => self.undefined.set(holder, &running.mask, &[]),
            }
        }
        taints
    }

    /// A local array holds taints as registers do. Gives those of the elements that the access reads.
    fn follow_local(&mut self, access: &Access, running: &Group, choices: &[Taint]) -> Vec<Taint> {
        let word_of = |thread| access.word_address(&self.registers, thread);
        let mut read = Vec::new();
        for word in BTreeSet::from_iter(running.mask.lanes().map(word_of)) {
            let threads = running.mask.filter(|thread| word_of(thread) == word);
            if let AccessKind::Store(value) = access.kind {
                let mut taints = self
                    .undefined
                    .of(Holder::Register(call_of(running), value.0), &threads);
                taints.extend(choices.iter().filter_map(|it| it.within(&threads)));
                self.undefined.set(Holder::Local(word), &threads, &taints);
            } else {
                read.extend(self.undefined.of(Holder::Local(word), &threads));
            }
        }
        read
    }

    /// An input does not count in a lane that selects the other one, or where the other settles the result.
    fn computed_taints(&self, step: &Arithmetic, running: &Group) -> Vec<Taint> {
        let of = |input: usize, threads: &Mask| {
            let holder = Holder::Register(call_of(running), step.inputs[input].0);
            self.undefined.of(holder, threads)
        };
        let all = [0, 1, 2].map(|input| of(input, &running.mask));
        if all.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let bits = |input: usize, element, thread| {
            self.registers
                .number(step.inputs[input], element, thread)
                .bits()
        };
        let settles: fn(u64, u64) -> bool = match step.opcode {
            Opcode::Select => {
                let chosen = |is_zero| {
                    running
                        .mask
                        .filter(|thread| (bits(0, Element::Int32, thread) == 0) == is_zero)
                };
                return [all[0].clone(), of(1, &chosen(false)), of(2, &chosen(true))].concat();
            }
            // An undefined float may be a `nan`, which 0 does not cancel.
            Opcode::And | Opcode::Multiply | Opcode::MultiplyWrapping
                if !step.element.is_float() =>
            {
                |_, other| other == 0
            }
            // Registers have no types, so 0 and 1 are taken for truth values.
            Opcode::Or => |own, other| other == 1 && own <= 1,
            _ => return all.concat(),
        };
        let mut taints = Vec::new();
        for (input, other) in [(0, 1), (1, 0)] {
            let counts = |thread| {
                !settles(
                    bits(input, step.element, thread),
                    bits(other, step.element, thread),
                )
            };
            taints.extend(of(input, &running.mask.filter(counts)));
        }
        // Two undefined inputs make an undefined result, whatever stands in for them.
        for taint in &all[0] {
            let warp = taint.origin.shuffle.warp;
            taints.extend(of(1, &Mask::from_warps(warp..warp + 1, |_| taint.lanes)));
        }
        taints
    }

    fn branch_on(
        &mut self,
        tested: &[Taint],
        address: u32,
        launch: &Launch,
        findings: &mut Findings,
    ) {
        if tested.is_empty() {
            return;
        }
        let running = &self.schedule.running;
        let call = call_of(running);
        let Some(choice) = launch.prepared.choice_at(call.1, address) else {
            return self.report_use(tested, address, launch, findings);
        };
        let outputs = choice
            .outputs
            .iter()
            .map(|it| Holder::Register(call, it.place.0));
        for holder in outputs.chain([Holder::Choice(call, address + 1, choice.end)]) {
            let taints = [&self.undefined.of(holder, &running.mask), tested].concat();
            self.undefined.set(holder, &running.mask, &taints);
        }
    }

    fn report_use(&self, used: &[Taint], address: u32, launch: &Launch, findings: &mut Findings) {
        let first = used
            .iter()
            .min_by_key(|it| (it.origin.shuffle.warp, it.lanes.trailing_zeros()));
        let Some(&Taint { lanes, origin }) =
            first.filter(|_| !findings.has(Code::WarpMask, address))
        else {
            return;
        };
        let span = |address: u32| launch.prepared.program.span(address);
        let words = format!(
            "{} {} it here, or a result of it",
            name_lanes(lanes),
            agree(lanes, "uses", "use")
        );
        let error =
            origin
                .shuffle
                .reads_absent(origin.readers, origin.absent, origin.guard.and_then(span));
        let error = error.label(origin.call.and_then(span), "in this call");
        findings.report(address, error.label(span(address), words));
    }
}

/// The inputs of a step that must not be undefined.
fn used_by(step: &DecodedStep) -> Vec<FramePlace> {
    let places = |inputs: &[Input]| inputs.iter().map(|input| input.place).collect();
    match step {
        DecodedStep::Access(access) => match access.kind {
            AccessKind::Load(_) => vec![access.base, access.index],
            AccessKind::Store(_) if access.space == Space::Local => vec![access.base, access.index],
            AccessKind::Store(value) => vec![access.base, access.index, value],
            AccessKind::Atomic {
                expected, value, ..
            } => vec![access.base, access.index, expected, value],
        },
        DecodedStep::CompareSwap { addresses } => addresses.to_vec(),
        DecodedStep::Scatter(scatter) => {
            let tested = scatter.test.iter().flat_map(|test| test.inputs);
            tested.chain([scatter.selector]).collect()
        }
        DecodedStep::Barrier(barrier) => barrier.vote.iter().map(|vote| vote.0).collect(),
        DecodedStep::Collective(step) => match step.collective {
            Collective::Shuffle(_) => vec![step.mask, step.selector],
            _ => vec![step.mask, step.value],
        },
        DecodedStep::Bound(bound) => bound.checks.iter().map(|check| check.0.place).collect(),
        DecodedStep::Assert { condition, .. } => vec![*condition],
        DecodedStep::Print(inputs) | DecodedStep::Service(inputs) => places(inputs),
        _ => Vec::new(),
    }
}
