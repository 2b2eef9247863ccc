//! Takes apart the source text of an array element, so that advice can fit what was written.

/// `m[i][rows[k]]` as `m[i]` and `rows[k]`.
pub(crate) fn split_element(element: &str) -> Option<(&str, &str)> {
    let inside = element.strip_suffix(']')?;
    let mut depth = 1;
    let (opening, _) = inside.char_indices().rfind(|&(_, letter)| {
        depth += i32::from(letter == ']') - i32::from(letter == '[');
        depth == 0
    })?;
    Some((&inside[..opening], &inside[opening + 1..]))
}

/// `i, f(j, k)` as `f(j, k)` and `i`.
pub(crate) fn indices_from_last(indices: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |letter: char| {
        depth += i32::from(")]".contains(letter)) - i32::from("([".contains(letter));
        depth == 0 && letter == ','
    };
    indices.rsplit(is_separator).map(str::trim)
}

/// An element's indices as the argument of an atomic.
pub(crate) fn as_argument(indices: &str) -> String {
    match indices_from_last(indices).count() {
        1 => indices.to_owned(),
        _ => format!("({indices})"),
    }
}
