//! Barriers. One opens when no thread of the block can run, so a barrier that only some threads
//! reach never hangs the run.

use tgc_assembler::Opcode;
use tgc_diagnostics::Span;

use super::schedule::Group;
use super::{Block, Context, Launch, Pause};
use crate::decode::{Barrier, DecodedStep};
use crate::lanes::{Active, Summary};
use crate::observer::Observer;

impl Block {
    #[inline(always)]
    pub(super) fn arrive<O: Observer>(&mut self, barrier: Barrier, context: &mut Context<O>) {
        let is_plain = barrier.opcode == Opcode::SyncBlock && self.schedule.is_converged();
        if is_plain
            && self.schedule.ending.is_empty()
            && self.rounds.is_empty()
            && !self.is_out_of_step
        {
            context.findings.pass_barrier(self.address());
            return context.observer.block_barrier(true);
        }
        self.charge();
        context.observer.threads_wait();
        let group = self.schedule.take_running();
        self.schedule.waiting.push(group);
    }

    /// Called when no thread can run. Lets some go on, or says why none can.
    #[inline(never)]
    pub(super) fn open_block_barrier<O: Observer>(
        &mut self,
        context: &mut Context<O>,
    ) -> Option<Pause> {
        let launch = context.launch;
        if self.schedule.waiting.is_empty() {
            context.observer.block_finishes();
            return Some(Pause::Finished);
        }
        if self.open_stuck_meeting(context) {
            return None;
        }
        if launch.settings.checks {
            self.check_barrier(launch, context.findings);
        }
        let ending = std::mem::take(&mut self.schedule.ending);
        if !ending.is_empty() {
            context.observer.threads_end(&ending);
        }
        let in_block = |group: &mut Group| barrier_of(group, launch).opcode != Opcode::SyncGrid;
        let released: Vec<Group> = self.schedule.waiting.extract_if(.., in_block).collect();
        if released.is_empty() {
            return Some(Pause::GridBarrier);
        }
        self.count_votes(&released, launch);
        self.rounds.settle();
        context.observer.block_barrier(!self.is_out_of_step);
        released
            .into_iter()
            .for_each(|group| self.schedule.park(group));
        None
    }

    /// Lets the threads go on, once every block has reached a grid barrier.
    pub fn open_grid_barrier(&mut self) {
        self.rounds.clear();
        self.repeats.forget();
        for group in std::mem::take(&mut self.schedule.waiting) {
            self.schedule.park(group);
        }
    }

    /// The barrier that the block's threads wait at.
    pub fn barrier_span(&self, launch: &Launch) -> Option<Span> {
        launch
            .prepared
            .program
            .span(self.schedule.waiting.first()?.address - 1)
    }

    fn count_votes(&mut self, groups: &[Group], launch: &Launch) {
        let votes = || {
            groups
                .iter()
                .filter_map(|group| Some((group, barrier_of(group, launch).vote?)))
        };
        let (mut voters, mut noes) = (0, 0);
        for (group, (vote, _)) in votes() {
            self.registers.frame = group.frame.registers as usize;
            voters += group.mask.count();
            noes += self.registers.lanes_holding(vote, 0, &group.mask).count();
        }
        for (group, (_, output)) in votes() {
            let result = match barrier_of(group, launch).opcode {
                Opcode::SyncAnd => (noes == 0).into(),
                Opcode::SyncOr => (noes < voters).into(),
                _ => (voters - noes) as i32,
            };
            let is_everyone = group.mask.count() == self.registers.geometry.lanes;
            let active = Active {
                mask: &group.mask,
                needed: if is_everyone { 0 } else { u64::MAX },
            };
            self.registers.frame = group.frame.registers as usize;
            self.registers.set(output, Summary::integer(result), active);
        }
    }
}

fn barrier_of(group: &Group, launch: &Launch) -> Barrier {
    match launch.prepared.steps[group.address as usize - 1] {
        DecodedStep::Barrier(barrier) => barrier,
        _ => unreachable!("a waiting group is just past its barrier"),
    }
}
