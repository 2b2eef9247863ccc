//! The words for an index out of bounds, whether analysis foresaw it or a run met it.

use crate::element::{indices_from_last, split_element};
use crate::{Sources, Span, naming};

/// An array's first indices, of which the one on `axis` is outside its dimension.
#[derive(Clone, Copy, Debug)]
pub struct BadIndex<'a> {
    pub array: &'a str,
    pub indices: &'a [i64],
    pub axis: usize,
    /// May be `None` if the index is negative, which no shape would allow.
    pub shape: Option<&'a [i32]>,
}

impl BadIndex<'_> {
    pub fn message(&self, thread: &str) -> String {
        let (array, indices) = (self.array, naming::list(self.indices));
        let reason = match self.shape {
            Some(shape) => format!("`{array}` has shape {}", naming::shape(shape)),
            None => "indices start at 0".to_owned(),
        };
        format!("{thread} uses `{array}[{indices}]`, but {reason}")
    }

    pub fn caption(&self) -> String {
        let index = self.indices[self.axis];
        let which = match self.shape.map_or(self.indices.len(), <[i32]>::len) {
            1 => "the index",
            _ => ["the first index", "the second index", "the third index"][self.axis],
        };
        match self.shape.map(|shape| shape[self.axis]) {
            None => format!("{which} is {index}"),
            Some(..=0) => format!("{which} is {index}, and that dimension is empty"),
            Some(size) => format!("{which} is {index}, and must be from 0 to {}", size - 1),
        }
    }

    /// The help for the element at `span`. An index that is a literal needs another value, not a test.
    #[doc(hidden)]
    pub fn help_at(&self, span: Option<Span>, sources: &Sources) -> String {
        let literal = span.and_then(|span| {
            let (_, indices) = split_element(sources.text(span))?;
            let index = indices_from_last(indices).nth(self.indices.len() - 1 - self.axis)?;
            index.replace('_', "").parse::<i64>().ok()
        });
        let (Some(literal), Some(shape)) = (literal, self.shape) else {
            return self.help();
        };
        let (array, size) = (self.array, shape[self.axis]);
        match (literal, size) {
            (_, ..=0) => format!("no index fits an empty dimension: make `{array}` larger"),
            (..0, _) => format!(
                "counting from the end, the first element is at -{size}: correct the index, or make `{array}` larger"
            ),
            _ => format!(
                "indices start at 0, so the last is {}: correct the index, or make `{array}` larger",
                size - 1
            ),
        }
    }

    pub fn help(&self) -> String {
        let Self { array, axis, .. } = self;
        if self.indices[*axis] < 0 {
            "only a negative number written in the brackets counts from the end; test a computed index with an `if` first".to_owned()
        } else {
            format!("test the index first, as in `if index < {array}.shape[{axis}]:`")
        }
    }
}
