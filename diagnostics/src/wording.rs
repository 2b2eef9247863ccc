//! Small pieces of English that messages share.

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    if length > 100 {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length / 3).min(3) };
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|&candidate| {
            candidate != name && candidate.chars().count().abs_diff(length) <= allowed
        })
        .map(|candidate| {
            (
                strsim::osa_distance(&lower, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// A number with its noun: `1 thread`, `2,048 threads`, `2 indices`.
pub fn count(number: usize, noun: &str) -> String {
    let digits = with_commas(number as u64);
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "index") => format!("{digits} indices"),
        _ => format!("{digits} {noun}s"),
    }
}

/// A number in groups of three digits: `12,288`.
pub fn with_commas(number: impl Into<u128>) -> String {
    let number = number.into();
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_close_names_only() {
        assert_eq!(nearest("ofset", ["out", "offset"]), Some("offset"));
        assert_eq!(nearest("X", ["y", "x"]), Some("x"));
        assert_eq!(nearest("q", ["x", "y"]), None);
        assert_eq!(nearest("banana", ["offset"]), None);
    }

    #[test]
    fn counts_read_as_english() {
        assert_eq!(count(1, "index"), "1 index");
        assert_eq!(count(2, "index"), "2 indices");
        assert_eq!(count(1_002_048, "thread"), "1,002,048 threads");
    }
}
