//! A warp on a core: how far it has come in its trace.

use super::scoreboard::Scoreboard;
use super::trace::{Request, WarpTrace};

#[derive(Clone, Default)]
pub(super) struct Warp {
    pub scoreboard: Scoreboard,
    stretch: usize,
    /// Within the stretch.
    offset: u32,
    issues: u64,
    request: usize,
    place: usize,
}

pub(super) enum Action {
    /// One instruction, for the lanes of the mask.
    Issue {
        address: u32,
        mask: u64,
    },
    WaitAtBarrier {
        address: u32,
    },
    End,
}

impl Warp {
    /// Whether its next action is an issue.
    #[inline]
    pub fn has_instruction(&self, trace: &WarpTrace) -> bool {
        trace
            .stretches
            .get(self.stretch)
            .is_some_and(|stretch| stretch.length > 0)
    }

    /// What [`Self::next_action`] will give.
    #[inline]
    pub fn peek(&self, trace: &WarpTrace) -> Action {
        let Some(stretch) = trace.stretches.get(self.stretch) else {
            return Action::End;
        };
        let (address, mask) = (stretch.address + self.offset, stretch.mask);
        match stretch.length {
            0 => Action::WaitAtBarrier { address },
            _ => Action::Issue { address, mask },
        }
    }

    #[inline]
    pub fn next_action(&mut self, trace: &WarpTrace) -> Action {
        let action = self.peek(trace);
        let Some(stretch) = trace.stretches.get(self.stretch) else {
            return action;
        };
        self.offset += 1;
        if self.offset >= stretch.length {
            (self.stretch, self.offset) = (self.stretch + 1, 0);
        }
        self.issues += u64::from(stretch.length > 0);
        action
    }

    /// A request of the instruction just issued, with its places.
    #[inline]
    pub fn next_request<'a>(&mut self, trace: &'a WarpTrace) -> Option<(Request, &'a [u64])> {
        let request = *trace
            .requests
            .get(self.request)
            .filter(|it| it.issue < self.issues)?;
        let places = &trace.places[self.place..][..request.places()];
        self.request += 1;
        self.place += places.len();
        Some((request, places))
    }
}
