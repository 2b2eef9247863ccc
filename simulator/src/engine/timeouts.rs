//! The words for a run that does not end: where it is stuck, and whether more time could help.

use tgc_diagnostics::{Code, Diagnostic, with_commas};

use super::{Block, Launch, Stop, fault};
use crate::decode::Loop;

const CHECK_THE_LOOP: &str = "check that each round brings the loop closer to its end";
const WAIT_ANOTHER_WAY: &str =
    "wait for other blocks with `cg.this_grid().sync()`, or with a second launch";

impl Block {
    /// A thread has used up `--max-steps`.
    pub(super) fn timeout(&self, lane: usize, launch: &Launch) -> Stop {
        let message = format!(
            "{} is still running after {} steps",
            self.name_thread(lane, launch),
            with_commas(launch.settings.max_steps)
        );
        let (mut diagnostic, advice) = self.where_stuck(message, launch);
        diagnostic = diagnostic.in_thread(lane);
        let polls = |around: &Loop| around.reads_global && !around.stores_global;
        if self.has_later_blocks(launch) && self.busy_loop(launch).is_some_and(polls) {
            diagnostic = diagnostic.note(format!(
                "if it waits for a later block, more steps will not help, as that block need not start until this one has ended: {WAIT_ANOTHER_WAY}"
            ));
        }
        fault(diagnostic.help(format!(
            "{advice}; if it only needs longer, raise `--max-steps`"
        )))
    }

    /// The run has used up `--max-work`.
    #[cold]
    pub(super) fn out_of_work(&self, most: u64, launch: &Launch) -> Stop {
        let message = format!(
            "the run needs more than {} units of work",
            with_commas(most)
        );
        let (diagnostic, advice) = self.where_stuck(message, launch);
        let note =
            "a unit is one instruction in one thread, or one array element in a host built-in";
        fault(diagnostic.note(note).help(format!(
            "{advice}; if it only needs longer, raise `--max-work`"
        )))
    }

    /// The block has come back to its state at the clock `began`.
    pub(super) fn endless(&self, began: u64, launch: &Launch) -> Stop {
        if let Some(error) = self.waits_for_loop(began, launch) {
            return fault(error.note("they are in a loop that cannot end while the others wait"));
        }
        let thread = self.name_thread(self.running().extent().start, launch);
        let message = format!("{thread} is in a loop that never ends");
        never_ends(self.where_stuck(message, launch).0)
    }

    /// The same, where on a GPU a later block might free it.
    pub(super) fn waits_for_later_block(&self, launch: &Launch) -> Stop {
        let lane = self.running().extent().start;
        let thread = self.name_thread(lane, launch);
        let message = format!("{thread} is in a loop that its own block can never end");
        let note = match launch.plan.has_grid_barrier {
            true => {
                "it may be waiting for a later block, but here blocks take turns from one grid barrier to the next"
            }
            false => {
                "it may be waiting for a later block, which need not start until this one has ended, here or on a GPU"
            }
        };
        let diagnostic = self.where_stuck(message, launch).0.in_thread(lane);
        fault(
            diagnostic
                .note(note)
                .help(format!("{CHECK_THE_LOOP}; or {WAIT_ANOTHER_WAY}")),
        )
    }

    /// The whole grid, which waits at a barrier, has come back to an earlier state.
    pub fn endless_grid(&self, launch: &Launch) -> Stop {
        let message = "the grid is in a loop that never ends";
        let diagnostic = Diagnostic::new(Code::Timeout, self.barrier_span(launch), message);
        never_ends(diagnostic.caption("every block keeps coming back to this barrier"))
    }

    /// A diagnostic at the loop that is to blame if there is one, and what to check.
    fn where_stuck(&self, message: String, launch: &Launch) -> (Diagnostic, &'static str) {
        let mut diagnostic = self.diagnostic(Code::Timeout, &*message, launch);
        if self.running().is_empty() && !self.schedule.waiting.is_empty() {
            diagnostic.span = self.barrier_span(launch);
        } else if let Some(around) = self.busy_loop(launch) {
            let span = launch.prepared.program.span(around.code.end - 1);
            let diagnostic = Diagnostic::new(Code::Timeout, span, message).label(
                self.collective_span(launch),
                "meanwhile, lanes wait here for the rest of their mask",
            );
            return (
                diagnostic.caption("this loop has not ended"),
                CHECK_THE_LOOP,
            );
        }
        let advice = "check that it is not doing more than you meant";
        (diagnostic.caption("it has got to here"), advice)
    }

    /// The outermost loop around the running threads that went round in the second half of their
    /// time. Any loop outside that one is only waiting for it.
    fn busy_loop<'a>(&self, launch: &Launch<'a>) -> Option<&'a Loop> {
        let running = &self.schedule.running;
        let halfway = self.steps.started.midpoint(self.steps.clock);
        let callers = running.callers.iter().map(|caller| caller.resume - 1);
        callers.chain([running.address]).find_map(|address| {
            let loops = launch.prepared.loops.iter().zip(&self.last_rounds);
            let busy =
                loops.filter(|&(around, &last)| around.code.contains(&address) && last > halfway);
            busy.map(|(around, _)| around)
                .max_by_key(|around| around.code.len())
        })
    }
}

fn never_ends(diagnostic: Diagnostic) -> Stop {
    let note = "every variable and every element that it reads is as it was in an earlier round";
    fault(
        diagnostic
            .note(note)
            .help("make the loop change something that its condition tests"),
    )
}
