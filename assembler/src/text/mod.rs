//! The `.tgpu` text form: its reader and its printer, and the spellings that they share.

mod comments;
mod cursor;
mod directives;
mod literal;
mod operands;
pub mod outline;
mod parse;
mod place;
mod print;

pub use cursor::comments;
pub(crate) use cursor::is_name;
pub(crate) use literal::value_text;
pub(crate) use operands::reads_as_label;
pub use parse::{Rejected, parse};
pub(crate) use print::{Line, lines, section_header};
pub use print::{print, print_instruction};

/// The name of a host section whose directive gives none.
const HOST_NAME: &str = "host";
