//! The IR as JSON. `docs/stages.md` describes it.
//!
//! It says what the text form says. So `write` asks the text's printer for names and details, and
//! `read` spells each object as the tokens of a line, for the text's parser.

mod node;
mod read;
mod write;

pub(super) use read::parse;
pub(super) use write::print;

const FORMAT: &str = "tgc-ir";
