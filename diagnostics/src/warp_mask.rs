//! The words for a `warp-mask` error, which analysis and a run both find.

use crate::naming::{Grid, name_lanes};
use crate::{Code, Diagnostic, Span};

/// One warp at one warp operation. A set of lanes is a word with a bit for each.
#[derive(Clone, Copy)]
pub struct WarpCall {
    pub span: Option<Span>,
    /// `shuffle`, `vote` and so on.
    pub noun: &'static str,
    pub mask: u32,
    pub grid: Grid,
    pub block: u32,
    pub warp: usize,
}

/// Why a lane took no part in a shuffle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    NotInMask,
    Returned,
    PastEndOfBlock,
}

impl WarpCall {
    /// These lanes call with a mask that leaves them out.
    pub fn outside_mask(self, callers: u32) -> Diagnostic {
        let message = format!(
            "{} {} this {} with a mask that leaves {} out",
            self.name(callers),
            agree(callers, "calls", "call"),
            self.noun,
            agree(callers, "it", "them"),
        );
        self.error(message, callers)
            .caption(self.describe_mask())
            .note(UNDEFINED)
            .help("set the bit of every lane that calls; the whole warp is `0xFFFFFFFF`")
    }

    /// The `waiting` lanes wait in vain for the `missing`, which left them at the `guard`.
    pub fn never_comes(self, waiting: u32, missing: u32, guard: Option<Span>) -> Diagnostic {
        let message = format!(
            "{} {} in the mask of this {}, and never {} to it",
            self.name(missing),
            agree(missing, "is", "are"),
            self.noun,
            agree(missing, "comes", "come"),
        );
        let caption = format!(
            "{} {} here, with the mask {:#010X}",
            name_lanes(waiting),
            agree(waiting, "waits", "wait"),
            self.mask
        );
        self.error(message, waiting)
            .caption(caption)
            .label(guard, turned_away(missing))
            .note(UNDEFINED)
            .help("call it where the whole warp passes, or take the mask from a `ballot_sync` of the condition, before the branch")
    }

    /// The `waiting` lanes wait in vain for `others`, which make the same call with `other_mask`.
    pub fn masks_differ(self, waiting: u32, others: u32, other_mask: u32) -> Diagnostic {
        let message = format!(
            "{} {} in the mask of this {}, and {} it with another mask",
            self.name(others),
            agree(others, "is", "are"),
            self.noun,
            agree(others, "calls", "call"),
        );
        let passes = |lanes, mask| {
            format!(
                "{} {} {mask:#010X}",
                name_lanes(lanes),
                agree(lanes, "passes", "pass")
            )
        };
        self.error(message, waiting)
            .caption(format!(
                "{}, and {}",
                passes(waiting, self.mask),
                passes(others, other_mask)
            ))
            .note(UNDEFINED)
            .help("every lane that a mask names must pass that very mask")
    }

    /// The `readers` of a shuffle ask for the values of lanes that are `absent`.
    pub fn reads_absent(
        self,
        readers: u32,
        (absent, why): (u32, Absence),
        guard: Option<Span>,
    ) -> Diagnostic {
        let (reason, help) = match why {
            Absence::NotInMask => (
                agree(absent, "is not in the mask", "are not in the mask"),
                "read only lanes of the mask, or ignore the value where the lane is outside it",
            ),
            Absence::Returned => (
                agree(absent, "has returned", "have returned"),
                "keep every lane until after the shuffle, and give the idle ones a neutral value such as 0",
            ),
            Absence::PastEndOfBlock => (
                agree(
                    absent,
                    "is past the end of the block",
                    "are past the end of the block",
                ),
                "make the block a multiple of 32 threads, or ignore the values of the lanes that it lacks",
            ),
        };
        let message = format!(
            "this shuffle reads {}, which {reason}, and the value is used",
            self.name(absent)
        );
        let caption = format!(
            "{} {} an undefined value here",
            name_lanes(readers),
            agree(readers, "gets", "get")
        );
        let error = self.error(message, readers).caption(caption);
        error
            .label(guard, turned_away(absent))
            .note(self.describe_mask())
            .help(help)
    }

    fn error(self, message: String, lanes: u32) -> Diagnostic {
        let first = self.warp * u32::BITS as usize + lanes.trailing_zeros() as usize;
        Diagnostic::new(Code::WarpMask, self.span, message).in_thread(first)
    }

    fn name(self, lanes: u32) -> String {
        let warp = self.grid.of_warp(self.block, self.warp);
        format!("{}{warp}", name_lanes(lanes))
    }

    fn describe_mask(self) -> String {
        format!(
            "the mask is {:#010X}, which has {}",
            self.mask,
            name_lanes(self.mask)
        )
    }
}

const UNDEFINED: &str = "on a GPU the result is undefined, and the kernel can hang";

fn turned_away(lanes: u32) -> String {
    format!("this turns {} away", name_lanes(lanes))
}

/// The words in the number of these lanes.
pub fn agree(lanes: u32, singular: &'static str, plural: &'static str) -> &'static str {
    if lanes.count_ones() == 1 {
        singular
    } else {
        plural
    }
}
