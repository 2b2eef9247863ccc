//! Jumps and branches: where a group moves, and where it splits.

use super::warp::note_parting;
use super::{Block, Launch, Setback, Test};
use crate::decode::{Edge, Scatter, landing};

impl Block {
    #[inline(always)]
    pub(super) fn jump(&mut self, edge: Edge, launch: &Launch) {
        self.schedule.running.address = edge.target;
        if let Some(repeated) = edge.repeats {
            let around = &launch.prepared.loops[repeated as usize];
            self.last_rounds[repeated as usize] = self.steps.clock;
            if let (Some(counted), true) = (around.counted, launch.settings.checks) {
                let running = &self.schedule.running;
                self.rounds.go_round(
                    (around, counted),
                    running.callers.len(),
                    &running.mask,
                    self.schedule.is_converged(),
                );
            }
            self.count_round(around.impatience, launch);
        }
    }

    #[inline(always)]
    fn count_round(&mut self, impatience: u32, launch: &Launch) {
        if self.schedule.is_turn_over(impatience) {
            // A single block would rest at another time, which can change the order of its atomics.
            if launch.plan.has_atomic && self.is_bundle(launch) {
                launch.set_back(Setback::Bundled);
            }
            self.charge();
            self.schedule.rest();
        }
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, test: &Test, edge: &Edge, launch: &Launch) {
        match test.decide(
            &mut self.registers,
            &self.schedule.running.mask,
            &mut self.taken,
        ) {
            Some(true) => self.jump(*edge, launch),
            Some(false) => {}
            None => self.registers.cpu.run_with(
                self,
                edge,
                launch,
                (),
                #[inline(always)]
                |_, block, edge, launch, ()| block.diverge(*edge, launch),
            ),
        }
    }

    /// Sends the threads in `taken` along the edge. Those with the lower address keep running.
    #[inline(always)]
    fn diverge(&mut self, edge: Edge, launch: &Launch) {
        self.charge();
        if !self.warps.is_empty() && launch.settings.checks {
            let (address, running) = (self.address(), &self.schedule.running.mask);
            note_parting(&mut self.warps, address, [running, &self.taken]);
        }
        if edge.repeats.is_none() {
            return self
                .schedule
                .split_forwards(&self.taken, edge.target, launch.prepared);
        }
        let mut staying = self.schedule.running.mask.clone();
        staying.remove(&self.taken);
        self.schedule
            .split_forwards(&staying, self.schedule.running.address, launch.prepared);
        self.jump(edge, launch);
    }

    #[inline(never)]
    pub(super) fn scatter(&mut self, scatter: &Scatter, launch: &Launch) {
        let (address, running) = (self.address(), &self.schedule.running);
        let code = &launch.prepared.routines[running.frame.routine as usize].code;
        let mut pending = running.mask.clone();
        match scatter
            .test
            .map(|test| test.decide(&mut self.registers, &running.mask, &mut self.taken))
        {
            Some(Some(false)) => return,
            Some(None) => pending = self.taken.clone(),
            Some(Some(true)) | None => {}
        }
        self.charge();
        let mut goes_back = false;
        while let Some(lane) = pending.first() {
            let value = self.registers.integer(scatter.selector, lane);
            let same = self
                .registers
                .lanes_holding(scatter.selector, value, &pending);
            pending.remove(&same);
            let edge = match &scatter.table {
                None => Edge {
                    target: landing(address, value, code),
                    repeats: None,
                },
                Some(table) => match table.get(value as usize) {
                    Some(&edge) => edge,
                    None => continue,
                },
            };
            if let Some(repeated) = edge.repeats {
                self.last_rounds[repeated as usize] = self.steps.clock;
            }
            goes_back |= edge.target < address;
            if same.count() == self.schedule.running.mask.count() {
                self.schedule.running.address = edge.target;
            } else {
                if !self.warps.is_empty() && launch.settings.checks {
                    note_parting(
                        &mut self.warps,
                        address,
                        [&self.schedule.running.mask, &same],
                    );
                }
                self.schedule.split(&same, edge.target);
            }
        }
        if goes_back && self.schedule.choose(launch.prepared) {
            self.schedule.stop = 0;
            self.count_round(1, launch);
        }
    }
}
