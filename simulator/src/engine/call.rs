//! Calls and returns. Each call has a frame of registers and a part of local memory to itself.

use tgc_assembler::limits::{CALL_DEPTH, LOCAL_WORDS};
use tgc_diagnostics::{Code, with_commas};

use super::schedule::{Caller, Frame};
use super::{Block, Launch, Stop, fault};
use crate::decode::Input;
use crate::lanes::Summary;

/// For each function, where its registers start at each depth that it has been called at.
///
/// Threads in one function at one depth share a frame, each with its own lanes.
#[derive(Clone, Default)]
pub(super) struct Frames(Vec<Vec<Option<u32>>>);

impl Block {
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        routine: u32,
        arguments: &[Input],
        launch: &Launch,
    ) -> Result<(), Stop> {
        let running = &self.schedule.running;
        if running.callers.len() >= CALL_DEPTH as usize {
            return Err(self.too_deep(launch));
        }
        let caller = Caller {
            frame: running.frame,
            resume: running.address,
        };
        let local_base = caller.frame.local_base
            + launch.prepared.routines[caller.frame.routine as usize].local_words;
        let frame = self.frame(routine, running.callers.len() + 1, local_base, launch)?;
        self.schedule.running.callers.push(caller);
        self.rounds.enter_call(
            self.schedule.running.callers.len(),
            &self.schedule.running.mask,
        );
        self.enter(frame, launch);
        for (output, argument) in launch.prepared.routines[routine as usize]
            .parameters
            .iter()
            .zip(arguments)
        {
            if let Some(output) = *output {
                self.registers.copy_from(
                    caller.frame.registers as usize,
                    argument.place,
                    output,
                    self.schedule.active(),
                );
            }
        }
        Ok(())
    }

    /// Finds room for a call's registers and local arrays.
    pub(super) fn frame(
        &mut self,
        routine: u32,
        depth: usize,
        local_base: u32,
        launch: &Launch,
    ) -> Result<Frame, Stop> {
        let routines = &launch.prepared.routines;
        let local_words = local_base.saturating_add(routines[routine as usize].local_words);
        if local_words > LOCAL_WORDS {
            let message = format!(
                "the local arrays of a thread need more than {} words",
                with_commas(LOCAL_WORDS)
            );
            let help = "make them smaller, or pass a global array with a row for each thread";
            return Err(fault(
                self.diagnostic(Code::Limit, message, launch).help(help),
            ));
        }
        launch
            .meter
            .hold(4 * u64::from(local_words) * self.registers.geometry.lanes as u64)?;
        self.local
            .reserve(local_words as usize)
            .ok_or_else(|| self.out_of_memory(launch))?;
        self.frames.0.resize(routines.len(), Vec::new());
        let by_depth = &mut self.frames.0[routine as usize];
        by_depth.resize(by_depth.len().max(depth + 1), None);
        let is_new = by_depth[depth].is_none();
        let registers = *by_depth[depth].get_or_insert_with(|| {
            self.registers
                .add_frame(&routines[routine as usize].initial) as u32
        });
        // Only deep recursion can make registers take much memory, so an occasional look will do.
        if is_new && depth % 32 == 31 {
            launch.meter.hold(self.bytes())?;
            if self.bytes() > launch.settings.max_memory.max(1 << 28) {
                return Err(self.out_of_memory(launch));
            }
        }
        Ok(Frame {
            routine,
            registers,
            local_base,
        })
    }

    /// Puts the running group at the start of a function, with fresh registers.
    pub(super) fn enter(&mut self, frame: Frame, launch: &Launch) {
        let routine = &launch.prepared.routines[frame.routine as usize];
        self.move_to(frame, routine.code.start, launch);
        for &output in &routine.zeroed {
            self.set(Some(output), Summary::integer(0));
        }
    }

    fn move_to(&mut self, frame: Frame, address: u32, launch: &Launch) {
        (self.schedule.running.frame, self.schedule.running.address) = (frame, address);
        self.registers.frame = frame.registers as usize;
        self.schedule.survey(launch.prepared);
        // Another group may be here already, or be deeper.
        if !self.schedule.is_converged() {
            self.schedule.stop = 0;
        }
    }

    #[inline(never)]
    pub(super) fn give_back(&mut self, results: &[Input], launch: &Launch) {
        let callee = self.registers.frame;
        let caller = self
            .schedule
            .running
            .callers
            .pop()
            .expect("only a function returns");
        self.move_to(caller.frame, caller.resume, launch);
        let routine = &launch.prepared.routines[caller.frame.routine as usize];
        for (number, result) in results.iter().enumerate() {
            if let Some(output) = routine.result(number, result.width) {
                self.registers
                    .copy_from(callee, result.place, output, self.schedule.active());
            }
        }
    }
}
