//! The account of one running total: how much of what was added has been rounded away?
//!
//! A ledger is kept for a short burst of additions, and then rests. While a burst shows a steady
//! loss it goes on, so a verdict is always measured, and never extrapolated.

/// From here on a `float32` no longer holds every whole number.
pub(super) const LAST_EXACT: f32 = (1 << 24) as f32;

/// In additions: the first burst of an instruction, the later ones, and what is judged at a time.
const FIRST_BURST: u32 = 1024;
const BURST: u32 = 80;
const WINDOW: u32 = 64;
/// In dispatches: the rest that each watched one earns, and the longest rest.
const REST_EACH: u32 = 64;
pub(super) const LONGEST_REST: u32 = 4096;

/// The part of a window's addends whose loss keeps a burst going.
const STEADY_LOSS: f64 = 0.005;
/// The part of the total whose loss is a verdict.
const GRAVE_LOSS: f64 = 0.001;
/// A count is miscounted if it changes by this part, and so many of those are a verdict too.
const MISCOUNT: f64 = 0.0001;
const MOST_MISCOUNTS: u32 = 16;
/// Large floats are whole whatever they measure, so above this that says nothing.
const LARGEST_COUNT: f64 = (1 << 20) as f64;

#[derive(Clone, Copy)]
pub(super) struct Addition {
    pub total: f32,
    pub addend: f64,
    pub lane: usize,
}

impl Addition {
    pub fn sum(self) -> f32 {
        (f64::from(self.total) + self.addend) as f32
    }

    /// By how much the total really changes.
    pub fn gain(self) -> f64 {
        f64::from(self.sum()) - f64::from(self.total)
    }
}

#[derive(Clone)]
pub(super) struct Ledger {
    /// Whose total it is: a lane, or for an atomic a word of memory.
    pub owner: Option<i64>,
    /// The largest total that has cut a rest short.
    pub woken_by: f32,
    additions_left: u32,
    dispatches: u32,
    chain: Chain,
}

/// Additions of which each starts from the sum of the one before.
#[derive(Clone, Default)]
struct Chain {
    /// It counts once the next shows that its sum was kept.
    pending: Option<Addition>,
    last_addend: f64,
    largest: f64,
    error: f64,
    miscounts: u32,
    window: Window,
}

#[derive(Clone, Default)]
struct Window {
    additions: u32,
    added: f64,
    error: f64,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            owner: None,
            woken_by: 0.0,
            additions_left: FIRST_BURST,
            dispatches: 0,
            chain: Chain::default(),
        }
    }
}

impl Ledger {
    pub fn after_rest(woken_by: f32) -> Self {
        Self {
            woken_by,
            additions_left: BURST,
            ..Self::default()
        }
    }

    /// Gives an addition to show, once too much has been lost.
    pub fn enter(&mut self, next: Addition) -> Option<Addition> {
        self.additions_left = self.additions_left.saturating_sub(1);
        let last = self.chain.pending.replace(next)?;
        if next.total == last.sum() && next.total.is_finite() {
            return self.count(last).then_some(last);
        }
        // With the same total again, a select has thrown the last sum away.
        if next.total != last.total {
            self.chain = Chain {
                pending: Some(next),
                ..Chain::default()
            };
        }
        None
    }

    /// For a dispatch that adds nothing to this total.
    pub fn skip(&mut self) {
        self.additions_left = self.additions_left.saturating_sub(1);
    }

    /// Says for how many dispatches to rest.
    pub fn finish_dispatch(&mut self) -> u32 {
        self.dispatches = self.dispatches.saturating_add(1);
        if self.additions_left > 0 {
            return 0;
        }
        let rest = self.dispatches.saturating_mul(REST_EACH).min(LONGEST_REST);
        *self = Self::after_rest(self.woken_by);
        rest
    }

    fn count(&mut self, addition: Addition) -> bool {
        let (chain, Addition { total, addend, .. }) = (&mut self.chain, addition);
        let error = addition.gain() - addend;
        let is_count =
            (addend.fract() == 0.0 && addend.abs() < LARGEST_COUNT) || addend == chain.last_addend;
        let is_miscount = total.abs() >= LAST_EXACT && error.abs() > MISCOUNT * addend.abs();
        chain.miscounts += u32::from(is_count && is_miscount);
        chain.last_addend = addend;
        chain.largest = (chain.largest).max(total.abs().max(addition.sum().abs()).into());
        chain.error += error;

        let window = &mut chain.window;
        window.additions += 1;
        window.added += addend.abs();
        window.error += error;
        if window.additions == WINDOW {
            if window.error.abs() > STEADY_LOSS * window.added {
                self.additions_left = self.additions_left.max(BURST);
            }
            *window = Window::default();
        }
        chain.miscounts >= MOST_MISCOUNTS || chain.error.abs() > GRAVE_LOSS * chain.largest
    }
}
