//! Source files, spans and diagnostics: the words in which every other crate reports a problem.

mod bounds;
mod code;
mod diagnostic;
mod element;
mod encoding;
pub mod naming;
mod race;
mod render;
mod source;
mod visible;
mod wording;

pub use bounds::{BadIndex, Subscript};
pub use code::{Code, Severity};
pub use diagnostic::{Diagnostic, FoundBy, Label, Remedy};
pub use encoding::{NotText, decode_text};
pub use race::{Race, Racer, Unordered, Usage};
pub use render::{Colour, render};
pub use source::{FileId, Location, SourceFile, Sources, Span};
#[doc(hidden)]
pub use visible::{Visible, is_hidden, visible};
pub use wording::{count, nearest, with_commas};
