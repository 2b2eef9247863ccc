//! Source files, spans and diagnostics: the words in which every other crate reports a problem.

mod bounds;
mod code;
mod diagnostic;
mod element;
mod encoding;
mod gap;
pub mod naming;
mod race;
mod render;
mod source;
mod stale_copy;
mod visible;
mod warp_mask;
mod wording;

pub use bounds::{BadIndex, Subscript};
pub use code::{Code, Severity};
pub use diagnostic::{Diagnostic, FoundBy, Label, Remedy};
pub use encoding::{NotText, decode_text};
#[doc(hidden)]
pub use gap::Gap;
pub use race::{Race, Racer, Unordered, Usage};
pub use render::{Colour, render};
pub use source::{FileId, Location, SourceFile, Sources, Span};
#[doc(hidden)]
pub use stale_copy::StaleCopy;
#[doc(hidden)]
pub use visible::{Visible, is_hidden, visible};
#[doc(hidden)]
pub use warp_mask::{Absence, WarpCall, agree};
pub use wording::{count, nearest, with_commas};
