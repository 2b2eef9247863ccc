//! A core holds a few blocks, and runs their warps one instruction at a time.
//!
//! A warp issues its next instruction when the last has finished, unless that is a load: then the
//! `scoreboard` lets it go on until it needs the value. The core stays busy by turning to other warps
//! meanwhile. In these two ways a GPU hides latency.

use std::ops::Range;

use tgc_assembler::{Collective, Instruction, Opcode, Operand, Program, Register, Space};
use tgc_diagnostics::Usage;

use super::load_store::LoadStoreUnit;
use super::log::Log;
use super::memory::Memory;
use super::scheduler::{Scheduler, Ticket};
use super::scoreboard::{Load, Needs};
use super::trace::{BlockTrace, WarpTrace};
use super::warp::{Action, Warp};
use super::{Description, Event, Stall, WarpId};

pub(super) struct Core {
    number: u32,
    pub scheduler: Scheduler,
    pub load_store: LoadStoreUnit,
    slots: Vec<Slot>,
    /// How many slots are taken.
    pub blocks: u32,
}

/// A place for one block.
#[derive(Default)]
struct Slot {
    trace: BlockTrace,
    since: u64,
    warps: Vec<Warp>,
    /// The warps that have not ended; 0 in a free slot.
    live: usize,
    /// Each with the cycle at which it came, and the address of its barrier.
    at_barrier: Vec<(Ticket, u32)>,
}

/// What all cores share.
pub(super) struct Surroundings<'a> {
    pub machine: &'a Description,
    /// By address.
    pub timings: Vec<Timing>,
    pub memory: Memory,
    pub log: Log<'a>,
}

/// The cycles of one instruction, apart from any wait for memory.
pub(super) struct Timing {
    /// For which it holds the processing elements.
    issue: u32,
    /// Until its warp can go on.
    latency: u32,
    needs: Needs,
    output: Option<Register>,
}

impl Timing {
    pub fn of_each(program: &Program, machine: &Description) -> Vec<Self> {
        let passes = machine.cycles_per_issue();
        let timing = |instruction: &Instruction| {
            let latency = if is_costly(instruction) {
                machine.math_latency
            } else {
                machine.alu_latency
            };
            // Costly maths is as many simple steps as fit into its latency.
            let issue = passes.saturating_mul(latency.div_ceil(machine.alu_latency));
            // Values go from lane to lane as they do from a bank to a lane.
            let latency = match instruction.collective() {
                Some(Collective::Shuffle(_) | Collective::MatchAny | Collective::MatchAll) => {
                    latency.max(machine.shared_latency)
                }
                _ => latency,
            };
            Self {
                issue,
                latency: latency.max(issue),
                needs: Needs::of(instruction),
                output: output(instruction),
            }
        };
        program.code.iter().map(timing).collect()
    }
}

fn output(instruction: &Instruction) -> Option<Register> {
    match (
        instruction.specification().operand(0)?,
        instruction.operands.first()?,
    ) {
        ((_, kind), Operand::Register(register)) if kind.is_output() => Some(*register),
        _ => None,
    }
}

pub(super) fn is_costly(instruction: &Instruction) -> bool {
    use Opcode::*;
    match instruction.opcode {
        // With a constant, a GPU's compiler multiplies and shifts instead.
        Divide | FloorDivide | Modulo | Power => {
            !matches!(instruction.operands.last(), Some(Operand::Number(_)))
        }
        SquareRoot | Exponential | Logarithm | Logarithm2 | Sine | Cosine | Tangent
        | HyperbolicTangent | ArcTangent2 => true,
        _ => instruction.intrinsic().is_some_and(|it| it.is_costly()),
    }
}

impl Core {
    pub fn new(number: u32, machine: &Description) -> Self {
        Self {
            number,
            scheduler: Scheduler::new(machine),
            load_store: LoadStoreUnit::new(machine),
            slots: Vec::new(),
            blocks: 0,
        }
    }

    /// Takes a block, whose warps start at `ready`, and leaves a used trace in its place. Gives its slot.
    pub fn admit(&mut self, trace: &mut BlockTrace, now: u64, ready: u64) -> u32 {
        let free = self.slots.iter().position(|slot| slot.live == 0);
        let number = free.unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() - 1
        });
        let slot = &mut self.slots[number];
        std::mem::swap(&mut slot.trace, trace);
        (slot.since, slot.live) = (now, slot.trace.warps.len());
        slot.warps.clear();
        slot.warps.resize(slot.live, Warp::default());
        for warp in 0..slot.live as u32 {
            self.scheduler.add(Ticket {
                ready,
                slot: number as u32,
                warp,
            });
        }
        self.blocks += 1;
        number as u32
    }

    /// The block that was in a slot last, and since when.
    pub fn tenant(&self, slot: u32) -> (&BlockTrace, u64) {
        let slot = &self.slots[slot as usize];
        (&slot.trace, slot.since)
    }

    /// Gives the next warp its turn. If that ends a block, gives the slot that is now free.
    #[inline]
    pub fn step(&mut self, now: u64, around: &mut Surroundings) -> Option<u32> {
        let ticket = self.scheduler.take()?;
        let slot = &mut self.slots[ticket.slot as usize];
        let (core, block) = (self.number, slot.trace.block);
        let id = WarpId {
            core,
            slot: ticket.slot,
            block,
            warp: ticket.warp,
        };
        let warp = ticket.warp as usize;
        match slot.warps[warp].next_action(&slot.trace.warps[warp]) {
            Action::Issue { address, mask } => {
                around
                    .log
                    .at(address)
                    .stalls
                    .add(Stall::NotSelected, now - ticket.ready);
                let ready = self.issue(now, id, (address, mask), around);
                self.scheduler.add(Ticket { ready, ..ticket });
                return None;
            }
            Action::WaitAtBarrier { address } => {
                slot.at_barrier.push((ticket, address));
                if slot.at_barrier.len() < slot.live {
                    let reason = Stall::Barrier;
                    around.log.tell(now, || Event::Stall {
                        warp: id,
                        address,
                        reason,
                        until: None,
                    });
                }
            }
            Action::End => slot.live -= 1,
        }
        if slot.live == 0 {
            self.blocks -= 1;
            return Some(ticket.slot);
        }
        if slot.at_barrier.len() == slot.live {
            around.log.tell(now, || Event::BarrierOpens {
                block,
                core,
                slot: ticket.slot,
            });
            for (waiting, address) in slot.at_barrier.drain(..) {
                around
                    .log
                    .at(address)
                    .stalls
                    .add(Stall::Barrier, now - waiting.ready);
                let (id, warp) = (
                    WarpId {
                        warp: waiting.warp,
                        ..id
                    },
                    waiting.warp as usize,
                );
                let (progress, trace) = (&mut slot.warps[warp], &slot.trace.warps[warp]);
                let ready = around.await_loads((now, now), id, progress, trace);
                self.scheduler.add(Ticket { ready, ..waiting });
            }
        }
        None
    }

    /// If only one warp is awake, runs it up to its next barrier or its end. For a core whose block
    /// is alone on the GPU, where nothing can come between.
    pub fn run_lone_warp(&mut self, around: &mut Surroundings) {
        let Some(mut ticket) = self.scheduler.take_if_alone() else {
            return;
        };
        let (slot, warp) = (ticket.slot as usize, ticket.warp as usize);
        let id = WarpId {
            core: self.number,
            slot: ticket.slot,
            block: self.slots[slot].trace.block,
            warp: ticket.warp,
        };
        while let Slot { warps, trace, .. } = &mut self.slots[slot]
            && warps[warp].has_instruction(&trace.warps[warp])
            && let Action::Issue { address, mask } = warps[warp].next_action(&trace.warps[warp])
        {
            ticket.ready = self.issue(ticket.ready, id, (address, mask), around);
        }
        self.scheduler.add(ticket);
    }

    /// Gives the cycle at which the warp is ready again.
    #[inline]
    fn issue(
        &mut self,
        now: u64,
        warp: WarpId,
        (address, mask): (u32, u64),
        around: &mut Surroundings,
    ) -> u64 {
        let Surroundings {
            machine,
            timings,
            memory,
            log,
        } = around;
        let Timing {
            issue,
            latency,
            output,
            ..
        } = timings[address as usize];
        log.at(address).issue_cycles += u64::from(issue);
        self.scheduler.occupy_until(now + u64::from(issue));
        log.tell(now, || Event::Issue {
            warp,
            address,
            mask,
            cycles: issue,
        });

        let slot = &mut self.slots[warp.slot as usize];
        let (progress, trace) = (
            &mut slot.warps[warp.warp as usize],
            &slot.trace.warps[warp.warp as usize],
        );
        let executed = now + u64::from(latency);
        let (mut ready, mut reason, mut is_load) = (executed, Stall::Memory, false);
        while let Some((request, places)) = progress.next_request(trace) {
            let start = now.max(self.load_store.free_at);
            let answer = self
                .load_store
                .serve(now, (request, places), machine, memory);
            let (space, usage, misses) = (request.space, request.usage, answer.misses);
            let (sectors, passes) = (u32::from(request.sectors), u32::from(request.passes));
            log.at(address).load_store_cycles += self.load_store.free_at - start;
            log.at(address).bytes_moved += u64::from(misses) * u64::from(machine.sector_bytes);
            is_load = usage == Usage::Read;
            if usage == Usage::Read || (space, usage) == (Space::Local, Usage::Atomic) {
                log.at(address).cache_hits += u64::from(sectors - misses);
                log.at(address).cache_misses += u64::from(misses);
            }
            log.tell(now, || Event::Request {
                warp,
                address,
                space,
                usage,
                sectors,
                misses,
                passes,
            });
            (ready, reason) = (ready.max(answer.cycle), answer.reason);
        }
        if ready > executed {
            log.foretell(ready, || Event::Reply { warp, address });
            match output.filter(|_| is_load) {
                Some(register) => {
                    let arrival = std::mem::replace(&mut ready, executed);
                    progress.scoreboard.add(Load {
                        register,
                        arrival,
                        address,
                        reason,
                    });
                }
                None => around.stall(now, warp, (address, reason), executed..ready),
            }
        }
        around.await_loads((now, ready), warp, progress, trace)
    }
}

impl Surroundings<'_> {
    /// Gives the cycle at which a warp that is otherwise `ready` has the values for its next step.
    #[inline]
    fn await_loads(
        &mut self,
        (now, ready): (u64, u64),
        id: WarpId,
        warp: &mut Warp,
        trace: &WarpTrace,
    ) -> u64 {
        if warp.scoreboard.is_empty() {
            return ready;
        }
        let needs = match warp.peek(trace) {
            Action::Issue { address, .. } => &self.timings[address as usize].needs,
            Action::WaitAtBarrier { .. } => &Needs::NONE,
            Action::End => &Needs::ALL,
        };
        let Some(load) = warp.scoreboard.obstacle(ready, needs) else {
            return ready;
        };
        self.stall(now, id, (load.address, load.reason), ready..load.arrival);
        load.arrival
    }

    fn stall(
        &mut self,
        now: u64,
        warp: WarpId,
        (address, reason): (u32, Stall),
        cycles: Range<u64>,
    ) {
        self.log
            .at(address)
            .stalls
            .add(reason, cycles.end - cycles.start);
        self.log.tell(now, || Event::Stall {
            warp,
            address,
            reason,
            until: Some(cycles.end),
        });
    }
}
