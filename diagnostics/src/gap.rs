//! The words for a race that fences, atomics or a warp barrier come close to ordering.

use crate::{Diagnostic, Race, Remedy, Severity, Sources, Span, Usage};

/// What is missing from the chain of write, fence, atomic, atomic, fence and read.
///
/// `signal` is the atomic after the earlier access, and `seen` the one before the later access.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Only the fence after `seen`.
    SecondFence { seen: Option<Span> },
    /// The fence before `signal`.
    FirstFence {
        signal: Option<Span>,
        /// One that stands there, but does not reach the other block.
        block_fence: Option<Span>,
        /// If that lacks its fence too.
        seen: Option<Span>,
    },
    /// Both, if these atomics are a lock or a flag at all. The kernel has no fence.
    BothFences {
        signal: Option<Span>,
        seen: Option<Span>,
    },
    /// The barrier that would make `signal`, by another thread of its block, wait for the earlier access.
    BarrierBeforeSignal { signal: Option<Span> },
    /// The lock that one of the two seems to hold.
    Lock { is_earlier_locked: bool },
    /// The atomics. The kernel has a fence.
    Signal,
    /// A warp barrier that both threads pass. The kernel has one.
    WarpBarrier { is_same_warp: bool },
}

impl Gap {
    /// Where one mistake shows in several ways, the gravest is the one to report.
    pub fn gravity(gap: Option<Self>) -> u8 {
        match gap {
            Some(Self::SecondFence { .. }) => 0,
            Some(Self::FirstFence { .. }) => 1,
            _ => 2,
        }
    }

    /// Whether fences would surely cure the race.
    pub fn is_fence(self) -> bool {
        matches!(self, Self::SecondFence { .. } | Self::FirstFence { .. })
    }

    /// Whether it says where fences go, so that races with this same gap are one mistake.
    pub fn places_fences(self) -> bool {
        self.is_fence() || matches!(self, Self::BothFences { .. })
    }

    /// Whether a lock or a flag stands between the two accesses, or seems to.
    pub(crate) fn has_signal(self) -> bool {
        self.places_fences() || matches!(self, Self::Lock { .. })
    }

    /// The fences to add, for an editor.
    pub(crate) fn remedy(self) -> Option<Remedy> {
        let (signal, needs_second) = match self {
            Self::SecondFence { .. } => (None, true),
            Self::FirstFence {
                signal,
                seen,
                block_fence: None,
            }
            | Self::BothFences { signal, seen } => (signal, seen.is_some()),
            _ => return None,
        };
        Some(Remedy::Fences {
            signal,
            needs_second,
        })
    }

    /// Gives a race's diagnostic its reason and its advice.
    pub(crate) fn explain(
        self,
        race: &Race,
        diagnostic: Diagnostic,
        sources: &Sources,
    ) -> Diagnostic {
        let spell =
            |source: &'static str, assembly| if race.is_assembly { assembly } else { source };
        let device_fence = spell("`threadfence()`", "`FENCE`");
        let block_fence = spell("`threadfence_block()`", "`FENCEB`");
        let warp_barrier = spell("`syncwarp()`", "`SYNCWARP`");
        let fence = if race.is_shared {
            block_fence
        } else {
            device_fence
        };
        let line = |span: Option<Span>| match span {
            Some(span) => format!("line {}", sources.start(span).line),
            None => "the atomic".to_owned(),
        };
        let (earlier, later) = (&race.earlier.thread, &race.later.thread);
        let [first, second] = [&race.earlier, &race.later].map(|racer| racer.usage.noun());
        let after = |seen: Option<Span>| {
            let is_loop = seen.is_some_and(|it| is_tested_by_loop(it, sources));
            let place = if is_loop { "the loop on " } else { "" };
            format!("after {place}{} and before {second}", line(seen))
        };
        let before = |signal| format!("after {first} and before {}", line(signal));
        match self {
            Self::SecondFence { seen } => diagnostic
                .severity(Severity::Warning)
                .label(seen, format!("this atomic sees the signal, but no {fence} follows it"))
                .note(format!(
                    "{earlier} has its fence, and that is often enough on a GPU, but the memory model asks for one in {later} too"
                ))
                .help(format!("put {fence} {}", after(seen))),
            Self::FirstFence { signal, block_fence: narrow, seen } => {
                let mut help = match narrow {
                    Some(_) => format!("use {device_fence} on {}", line(narrow)),
                    None => format!("put {fence} {}", before(signal)),
                };
                if seen.is_some() {
                    help += &format!(", and put one {}", after(seen));
                }
                diagnostic
                    .label(narrow, format!("{block_fence} orders nothing between blocks"))
                    .label(signal, format!("this atomic gives the signal, but no {fence} comes before it"))
                    .note(format!("with no fence between them, {later} may see the atomic before {first} has happened"))
                    .help(help)
            }
            Self::BothFences { signal, seen } => {
                let mut help = format!(
                    "if they make a lock or a flag, put {fence} {}, and another {}",
                    before(signal),
                    after(seen)
                );
                // No barrier fits into one line's update of an element.
                if line(race.earlier.span) != line(race.later.span) || race.atomic_form(sources).is_some() {
                    help += &format!("; if not, {}", race.advice(sources));
                }
                diagnostic
                    .note("atomics order no other access unless they have fences, and this kernel has none")
                    .help(help)
            }
            Self::BarrierBeforeSignal { signal } => diagnostic
                .label(signal, "another thread of that block gives the signal here")
                .note(format!("the signal does not wait for {earlier}, and no fence can make it wait"))
                .help(format!("put {} {}, where every thread passes", race.barrier(), before(signal))),
            Self::Lock { is_earlier_locked } => {
                let (inside, outside) = match is_earlier_locked {
                    true => (&race.earlier, &race.later),
                    false => (&race.later, &race.earlier),
                };
                let [inside, outside] = [inside, outside].map(|it| format!("{} on {}", it.usage.noun(), line(it.span)));
                diagnostic
                    .note(format!("{inside} seems to be under a lock, but a lock holds back only the threads that take it"))
                    .help(format!("hold the lock for {outside} too"))
            }
            Self::Signal if is_on_signal(race, sources) => diagnostic
                .note(race.reason())
                .note("fences pair up only through atomics: a plain write gives no signal, and a plain read sees none")
                .help(format!(
                    "if this element is a lock or a flag, write it with {} and read it with {}; if not, {}",
                    spell("`atomic.exch`", "an atomic"),
                    spell("an `atomic.add` of 0", "another"),
                    race.advice(sources)
                )),
            Self::Signal => diagnostic
                .note(race.reason())
                .note(format!(
                    "a fence makes no thread wait: it orders the two only if an atomic after {first} is seen by one before {second}"
                ))
                .help(race.advice(sources)),
            Self::WarpBarrier { is_same_warp: false } => diagnostic
                .note(format!("the two are in different warps, and {warp_barrier} orders only the lanes of one"))
                .help(race.advice(sources)),
            Self::WarpBarrier { is_same_warp: true } => diagnostic
                .note(race.reason())
                .note(format!("the two are in one warp, so a {warp_barrier} that both pass is barrier enough"))
                .help(race.advice_with(warp_barrier, sources)),
        }
    }
}

/// Whether the element looks like a lock or a flag itself: an atomic uses it, or a `while` tests it.
fn is_on_signal(race: &Race, sources: &Sources) -> bool {
    let is_tested = |span| is_tested_by_loop(span, sources);
    [&race.earlier, &race.later]
        .iter()
        .any(|racer| racer.usage == Usage::Atomic || racer.span.is_some_and(is_tested))
}

fn is_tested_by_loop(span: Span, sources: &Sources) -> bool {
    let before = &sources[span.file].text()[..span.start as usize];
    let line = before.rsplit('\n').next().unwrap_or(before);
    line.trim_start().starts_with("while ")
}
