//! Types: what does the compiler know about an expression, and which rule says so?
//!
//! Nothing here emits code or reports an error. Every typing rule is in one of three files:
//! [`rules`] for scalars, [`numpy`] for whole arrays, and `expected.rs` for annotations.

mod constant;
mod expected;
pub(crate) mod numpy;
pub(crate) mod rules;
mod source_type;
mod value;
mod view;

pub(crate) use constant::{Constant, MOST_BITS, TooLarge};
pub(crate) use expected::{Expected, Fit};
pub(crate) use rules::Rules;
pub(crate) use source_type::{SourceType, is_element};
pub(crate) use value::{Array, Brackets, CompileTimeValue, Object, TextPiece, Value};
pub(crate) use view::{Field, Records, View};
