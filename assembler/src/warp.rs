//! What the warp intrinsics compute, as PTX defines it. A set of lanes is a word with a bit for each.

use crate::limits::WARP_SIZE;
use crate::{Effect, Intrinsic, Semantics};

/// An instruction whose result depends on the thread's place in its warp, or on the other lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WarpOperation {
    Lane,
    LanesBelow,
    ActiveLanes,
    /// Its first input is a mask, whose lanes wait for each other.
    Collective(Collective),
}

/// What the lanes of a mask do, once all have come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    Barrier,
    Shuffle(Shuffle),
    Vote(Vote),
    MatchAny,
    MatchAll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Butterfly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vote {
    Ballot,
    All,
    Any,
    Equal,
}

impl WarpOperation {
    pub(crate) const fn effect(self) -> Effect {
        match self {
            Self::Lane | Self::LanesBelow | Self::ActiveLanes => Effect::Move,
            Self::Collective(_) => Effect::Barrier,
        }
    }
}

impl Collective {
    /// What a message calls it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Barrier => "warp barrier",
            Self::Shuffle(_) => "shuffle",
            Self::Vote(_) => "vote",
            Self::MatchAny | Self::MatchAll => "match",
        }
    }
}

impl Shuffle {
    /// The lane that `lane` reads, given the shuffle's last input. Only that input's low five bits
    /// count, and a lane that would read past an end of the warp reads itself.
    #[inline(always)]
    pub fn source(self, lane: usize, selector: i32) -> usize {
        let selector = (selector as u32 % WARP_SIZE) as usize;
        match self {
            Self::Index => selector,
            Self::Up => lane.checked_sub(selector).unwrap_or(lane),
            Self::Down if lane + selector < WARP_SIZE as usize => lane + selector,
            Self::Down => lane,
            Self::Butterfly => lane ^ selector,
        }
    }
}

impl Vote {
    /// `ayes` are those of the `voters` whose predicate is true.
    #[inline(always)]
    pub fn result(self, voters: u32, ayes: u32) -> u32 {
        match self {
            Self::Ballot => ayes,
            Self::All => (ayes == voters).into(),
            Self::Any => (ayes != 0).into(),
            Self::Equal => (ayes == voters || ayes == 0).into(),
        }
    }
}

impl Intrinsic {
    #[doc(hidden)]
    pub fn warp_operation(self) -> Option<WarpOperation> {
        match self.semantics() {
            Semantics::Warp(operation) => Some(operation),
            _ => None,
        }
    }

    /// What it does, if the lanes of a mask wait for each other at it.
    #[doc(hidden)]
    pub fn collective(self) -> Option<Collective> {
        match self.warp_operation()? {
            WarpOperation::Collective(collective) => Some(collective),
            _ => None,
        }
    }
}
