//! Why does a value differ between threads? Each answer is a chain of steps back to an origin.
//!
//! Plain arithmetic adds no step: its result shares the cause of an operand.

use cranelift_entity::entity_impl;
use tgc_diagnostics::{Sources, Span};

use super::{Fact, Level};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CauseId(u32);
entity_impl!(CauseId, "cause");

/// One step of a chain.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub reason: Reason,
    pub span: Option<Span>,
    pub(super) because: Option<CauseId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Position,
    Atomic,
    Vote,
    /// The result of a warp operation.
    Warp,
    SharedArray,
    LocalArray,
    /// A load at an index that differs.
    Load,
    /// The paths from the branch at the span meet, and bring different values for this variable.
    Join(Option<String>),
    /// The branch at the span makes threads leave a loop that changes this variable.
    LeftLoop(Option<String>),
    /// The call at the span passes a differing value for this parameter.
    Argument(String),
    /// Recursion, or more code than the analysis will follow.
    NotFollowed,
}

impl Link {
    /// The words for a label at its span, where the difference is one at this level.
    pub fn describe(&self, level: Level, sources: &Sources) -> String {
        let who = level.member();
        let it = quote(self.span, sources);
        let named = |name: &Option<String>| match name {
            Some(name) => format!("`{name}`"),
            None => "the result".to_owned(),
        };
        match &self.reason {
            Reason::Position => format!("{it} is different in each {who}"),
            Reason::Atomic => format!("an atomic gives each {who} a different old value"),
            Reason::Warp => format!("{it} can be different in each {who}"),
            Reason::Vote => "each block takes its own vote".to_owned(),
            Reason::SharedArray => "each block has its own shared array".to_owned(),
            Reason::LocalArray => format!("each {who} has its own values in this local array"),
            Reason::Load => format!("each {who} can read a different element in {it}"),
            Reason::Join(name) => {
                format!("{} depends on which way each {who} went", named(name))
            }
            Reason::LeftLoop(name) => {
                format!("{} depends on when each {who} left the loop", named(name))
            }
            Reason::Argument(name) => format!("each {who} can pass a different `{name}`"),
            Reason::NotFollowed => format!("{it} is too involved to follow, so it may differ"),
        }
    }
}

/// The source at a span, if it is short enough to go in a sentence.
pub(crate) fn quote(span: Option<Span>, sources: &Sources) -> String {
    match span.map(|span| sources.text(span)) {
        Some(text) if text.len() <= 40 && !text.contains(['\n', '`']) => format!("`{text}`"),
        _ => "this expression".to_owned(),
    }
}

/// One thing for each way to differ: between blocks, between their warps, and between lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PerLevel<T>([T; 3]);

impl<T> PerLevel<T> {
    pub fn from_fn(make: impl FnMut(Level) -> T) -> Self {
        Self(Level::DIFFERING.map(make))
    }
}

impl<T> std::ops::Index<Level> for PerLevel<T> {
    type Output = T;

    fn index(&self, level: Level) -> &T {
        &self.0[(level as usize).saturating_sub(1)]
    }
}

impl<T> std::ops::IndexMut<Level> for PerLevel<T> {
    fn index_mut(&mut self, level: Level) -> &mut T {
        &mut self.0[(level as usize).saturating_sub(1)]
    }
}

/// A fact with its causes. It keeps one for each level, since `grid(1) - threadIdx.x` loses the
/// thread's part and still differs between blocks.
#[derive(Clone, Debug)]
pub(crate) struct Traced {
    pub fact: Fact,
    pub(super) causes: PerLevel<Option<CauseId>>,
}

impl Traced {
    pub(super) fn from_operands<'a>(
        fact: Fact,
        operands: impl IntoIterator<Item = &'a Self> + Clone,
    ) -> Self {
        let causes = PerLevel::from_fn(|level| {
            let operands = operands.clone().into_iter();
            operands
                .filter(|operand| operand.fact.level() >= level)
                .find_map(|operand| match level {
                    // Whatever parts the lanes also parts the warps, as in `threadIdx.x // 32`.
                    Level::Warp => operand.cause(),
                    _ => operand.causes[level],
                })
        });
        Self { fact, causes }
    }

    pub(super) fn uncaused(fact: Fact) -> Self {
        Self::from_operands(fact, [])
    }

    /// One of two values, where all threads take the same one.
    pub(super) fn either(&self, other: &Self) -> Self {
        Self::from_operands(self.fact.either(&other.fact), [self, other])
    }

    /// The first step of the chain, unless the value is the same across the grid.
    pub fn cause(&self) -> Option<CauseId> {
        match self.fact.level() {
            Level::Grid => None,
            level => self.causes[level],
        }
    }
}
