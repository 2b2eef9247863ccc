//! The words for an index out of bounds, whether analysis foresaw it or a run met it.

use crate::element::{indices_from_last, split_element};
use crate::{Sources, Span, naming};

const ORDINALS: [&str; 8] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth",
];

/// What stands between an array's brackets, with a `?` for each index and the text of each slice:
/// `:, ?`. Commas part its places, and each is for one dimension.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Subscript<'a>(pub &'a str);

impl Subscript<'_> {
    pub const INDEX: &'static str = "?";

    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.0.split(',').map(str::trim)
    }

    /// The dimensions that have an index.
    pub fn axes(&self) -> impl Iterator<Item = usize> {
        self.places()
            .enumerate()
            .filter_map(|(axis, place)| (place == Self::INDEX).then_some(axis))
    }

    /// Whether so many values can be its indices and then the shape of its array.
    pub fn suits(&self, values: usize, most_dimensions: usize) -> bool {
        let dimensions = values.saturating_sub(self.axes().count());
        (self.places().count()..=most_dimensions).contains(&dimensions)
    }

    /// A number for each place: the next of these indices, or 0 for a slice.
    pub fn spread(&self, mut indices: impl Iterator<Item = i64>) -> Vec<i64> {
        let index = |place| {
            if place == Self::INDEX {
                indices.next()
            } else {
                None
            }
        };
        self.places()
            .map(index)
            .map(Option::unwrap_or_default)
            .collect()
    }
}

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
        self.message_with(thread, None)
    }

    /// The same with the slices of a subscript, over which the indices are [spread](Subscript::spread).
    #[doc(hidden)]
    pub fn message_with(&self, thread: &str, subscript: Option<Subscript<'_>>) -> String {
        let mut shown: Vec<String> = self.indices.iter().map(i64::to_string).collect();
        for (shown, place) in shown
            .iter_mut()
            .zip(subscript.iter().flat_map(Subscript::places))
        {
            if place != Subscript::INDEX {
                place.clone_into(shown);
            }
        }
        let (array, indices) = (self.array, naming::list(&shown));
        let reason = match self.shape {
            Some(shape) => format!("`{array}` has shape {}", naming::shape(shape)),
            None => "indices start at 0".to_owned(),
        };
        format!("{thread} uses `{array}[{indices}]`, but {reason}")
    }

    pub fn caption(&self) -> String {
        let index = self.indices[self.axis];
        let which = match self.shape.map_or(self.indices.len(), <[i32]>::len) {
            1 => "the index".to_owned(),
            _ => format!("the {} index", ORDINALS[self.axis]),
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
        if self
            .shape
            .is_some_and(|shape| self.indices[*axis] < -i64::from(shape[*axis]))
        {
            "even counted from the end, this is before the first element; test a computed index with an `if` first".to_owned()
        } else if self.indices[*axis] < 0 {
            "only a negative number written in the brackets counts from the end; test a computed index with an `if` first".to_owned()
        } else if self.shape.is_some_and(|shape| shape.len() == 1) {
            // It may be a tuple, which has no shape.
            format!("test the index first, as in `if index < len({array}):`")
        } else {
            format!("test the index first, as in `if index < {array}.shape[{axis}]:`")
        }
    }
}
