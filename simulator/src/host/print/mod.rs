//! What `print` writes: scalars as Python prints and formats them, and arrays as NumPy does.

mod cells;
mod digits;
mod layout;
mod scalar;

use tgc_assembler::{Format, Piece};

pub(crate) use layout::array;
pub(crate) use scalar::scalar;

use crate::array::Value;

/// Appends `format`, with one of `values` in each hole.
pub(crate) fn write(output: &mut String, format: &Format, values: &[Value<'_>]) {
    let mut values = values.iter();
    for piece in &format.pieces {
        match piece {
            Piece::Text(text) => output.push_str(text),
            Piece::Value(_, spec) => match values.next().expect("a value for each hole") {
                Value::Scalar(element, number) => output.push_str(&scalar(*element, *number, spec)),
                Value::Array(view) => output.push_str(&array(view)),
            },
        }
    }
}
