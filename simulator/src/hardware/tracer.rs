//! Writes the running block's trace.
//!
//! The engine runs an instruction for a whole block at once. Here that is split into warps, and
//! each warp's addresses are boiled down to a request. Whatever does not depend on time is counted
//! on the way.

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

use super::interleaving::Interleaving;
use super::log::Log;
use super::trace::{BlockTrace, Request, Stretch};
use super::{Description, bank_passes, coalesce, constant_turns};
use crate::lanes::{Mask, WARP};

#[derive(Default)]
pub(super) struct Tracer {
    pub trace: BlockTrace,
    pub threads: usize,
    warp_size: usize,
    /// The instructions that have run since the last jump or change of mask.
    stretch: std::ops::Range<u32>,
    mask: Mask,
    /// The warps that have threads in the mask, each with its lanes.
    active: Vec<(usize, u64)>,
    /// How many of them lack some of their threads.
    divergent: u64,
    /// For each warp, the address of the block barrier that it has reached.
    barriers: Vec<Option<u32>>,
    /// What the current instruction reads, and what it writes. Only `CSWAP` does both.
    gatherings: [Gathering; 2],
}

/// The byte addresses of one kind of access, warp by warp.
#[derive(Default)]
struct Gathering {
    kind: Option<AccessKind>,
    addresses: Vec<Vec<u64>>,
    interleavings: Vec<Interleaving>,
}

#[derive(Clone, Copy)]
pub(super) struct AccessKind {
    pub space: Space,
    pub usage: Usage,
    /// Of one element.
    pub bytes: u32,
    pub is_constant: bool,
}

impl Tracer {
    pub fn start_launch(&mut self, threads: usize, warp_size: usize) {
        (self.threads, self.warp_size, self.mask) = (threads, warp_size, Mask::default());
        let warps = threads.div_ceil(warp_size);
        self.barriers.clear();
        self.barriers.resize(warps, None);
        for gathering in &mut self.gatherings {
            gathering.addresses.resize_with(warps, Vec::new);
            gathering
                .interleavings
                .resize_with(warps, Interleaving::default);
        }
    }

    pub fn start_trace(&mut self, block: u32) {
        self.trace.restart(block, self.barriers.len());
        for gathering in &mut self.gatherings {
            gathering
                .interleavings
                .iter_mut()
                .for_each(Interleaving::clear);
        }
    }

    /// The threads of the mask are about to run an instruction.
    #[inline]
    pub fn instruction(&mut self, address: u32, mask: &Mask, log: &mut Log) {
        let is_same_mask = mask.count() == self.mask.count()
            && (mask.count() == self.threads || *mask == self.mask);
        if address != self.stretch.end || !is_same_mask {
            self.end_stretch(log);
            self.stretch.start = address;
            if !is_same_mask {
                self.split(mask);
            }
        }
        self.stretch.end = address + 1;
    }

    fn split(&mut self, mask: &Mask) {
        self.mask.clone_from(mask);
        self.active.clear();
        self.divergent = 0;
        let (extent, size) = (mask.extent(), self.warp_size);
        for warp in extent.start / size..extent.end.div_ceil(size) {
            let (first, width) = (warp * size, size.min(self.threads - warp * size));
            // The engine keeps masks in words, and a warp may lie across three of them.
            let words = (first / WARP..(first + width).div_ceil(WARP)).rev();
            let bits = words.fold(0, |bits, word| bits << WARP | u128::from(mask.warp(word)));
            let all = u64::MAX >> (64 - width);
            let lanes = (bits >> (first % WARP)) as u64 & all;
            if lanes != 0 {
                self.active.push((warp, lanes));
                self.divergent += u64::from(lanes != all);
            }
        }
    }

    pub fn end_stretch(&mut self, log: &mut Log) {
        let (address, length) = (self.stretch.start, self.stretch.len() as u32);
        if length == 0 {
            return;
        }
        for &(warp, mask) in &self.active {
            self.trace.add_stretch(
                warp,
                Stretch {
                    mask,
                    address,
                    length,
                },
            );
        }
        // This leaves the stretch empty.
        for address in &mut self.stretch {
            let counters = log.issuing(address);
            counters.issues += self.active.len() as u64;
            counters.active_lanes += self.mask.count() as u64;
            counters.lanes += (self.active.len() * self.warp_size) as u64;
            counters.divergent_issues += self.divergent;
        }
    }

    /// The current instruction is a block barrier.
    pub fn reach_barrier(&mut self) {
        for &(warp, _) in &self.active {
            self.barriers[warp] = Some(self.stretch.end - 1);
        }
    }

    /// A warp waits only now, when all its paths have had their turns.
    pub fn open_barrier(&mut self, log: &mut Log) {
        self.end_stretch(log);
        for (warp, barrier) in self.barriers.iter_mut().enumerate() {
            if let Some(address) = barrier.take() {
                self.trace.add_stretch(
                    warp,
                    Stretch {
                        mask: 0,
                        address,
                        length: 0,
                    },
                );
            }
        }
    }

    /// Some threads of the current instruction use memory, each at its byte address.
    #[inline]
    pub fn gather(&mut self, kind: AccessKind, mask: &Mask, address_of: impl Fn(usize) -> u64) {
        let gathering = &mut self.gatherings[usize::from(kind.usage == Usage::Write)];
        gathering.kind = Some(kind);
        if mask.is_dense() {
            let (mut first, end) = (mask.extent().start, mask.extent().end);
            let mut warp = first / self.warp_size;
            while first < end {
                let next = end.min((warp + 1) * self.warp_size);
                gathering.addresses[warp].extend((first..next).map(&address_of));
                (first, warp) = (next, warp + 1);
            }
        } else {
            for thread in mask.lanes() {
                gathering.addresses[thread / self.warp_size].push(address_of(thread));
            }
        }
    }

    /// Turns what the current instruction has gathered into a request for each warp.
    pub fn make_requests(&mut self, machine: &Description, log: &mut Log) {
        for gathering in &mut self.gatherings {
            let Some(AccessKind {
                space,
                usage,
                bytes,
                is_constant,
            }) = gathering.kind.take()
            else {
                continue;
            };
            let address = self.stretch.end - 1;
            for &(warp, _) in &self.active {
                let (addresses, trace) =
                    (&mut gathering.addresses[warp], &mut self.trace.warps[warp]);
                if addresses.is_empty() {
                    continue;
                }
                let issue = trace.issues + self.stretch.len() as u64 - 1;
                let mut request = Request {
                    issue,
                    space,
                    usage,
                    sectors: 0,
                    addresses: 0,
                    passes: 0,
                    turns: 0,
                };
                let counters = log.at(address);
                if space == Space::Shared {
                    let passes = bank_passes(machine, addresses, bytes);
                    request.passes = passes.taken as u8;
                    counters.shared_requests += 1;
                    counters.bank_conflicts += u64::from(passes.taken - passes.ideal);
                    counters.worst_conflict = counters.worst_conflict.max(passes.ways());
                } else if is_constant {
                    let turns = constant_turns(addresses);
                    request.passes = turns as u8;
                    counters.constant_requests += 1;
                    counters.constant_turns += u64::from(turns);
                } else {
                    let traffic = coalesce(machine, addresses, bytes, &mut trace.places);
                    request.sectors = traffic.sectors as u16;
                    counters.traffic(space, usage).add(traffic);
                    if space == Space::Global {
                        counters.bytes_requested += addresses.len() as u64 * u64::from(bytes);
                    }
                    if space == Space::Global && usage != Usage::Atomic {
                        gathering.interleavings[warp].note(
                            address,
                            (&addresses[..], traffic),
                            machine.sector_bytes,
                            log,
                        );
                    }
                }
                if usage == Usage::Atomic {
                    log.at(address).atomic_lanes += addresses.len() as u64;
                    for rivals in addresses.chunk_by(u64::eq) {
                        request.turns = request.turns.max(rivals.len() as u8);
                        log.at(address).atomic_conflicts += rivals.len() as u64 - 1;
                    }
                    if space == Space::Global {
                        log.at(address).global_atomic_lanes += addresses.len() as u64;
                        request.addresses = addresses.len() as u8;
                        trace.places.extend_from_slice(addresses);
                    }
                }
                addresses.clear();
                self.trace.add_request(warp, request);
            }
        }
    }
}
