//! The elements of an array as cells of one width, by NumPy's default print options.
//!
//! The shown elements decide together: floats share one notation, and their points line up.

use tgc_assembler::{Element, Number};

use super::digits::{Digits, Pointed, is_negative};

/// The most digits after a point.
const PRECISION: usize = 8;

pub(super) fn cells(element: Element, numbers: &[Number]) -> Vec<String> {
    let cells: Vec<String> = match element.is_float() {
        true => floats(element, numbers),
        false => numbers.iter().map(|it| it.spell_as(element)).collect(),
    };
    let width = match element {
        Element::Bool => "False".len(),
        _ => cells.iter().map(String::len).max().unwrap_or(0),
    };
    cells.iter().map(|cell| format!("{cell:>width$}")).collect()
}

/// Every finite float gets equally many characters after its point.
fn floats(element: Element, numbers: &[Number]) -> Vec<String> {
    let is_finite = |number: &Number| number.as_f64().is_finite();
    let finite: Vec<Number> = numbers.iter().copied().filter(is_finite).collect();
    let pointed = if needs_exponents(element, &finite) {
        scientific(&finite)
    } else {
        finite.iter().copied().map(positional).collect()
    };
    let places = pointed.iter().map(|one| one.fraction.len()).max();
    let places = places.unwrap_or(0);
    let has_long_exponent = |one: &Pointed| one.exponent.is_some_and(|power| power.abs() > 99);
    let exponent_width = 2 + usize::from(pointed.iter().any(has_long_exponent));
    let mut pointed = pointed.iter();
    let cell = |number: &Number| {
        let value = number.as_f64();
        if !value.is_finite() {
            return number.to_string();
        }
        let sign = if is_negative(value) { "-" } else { "" };
        let one = pointed.next().expect("digits for each finite float");
        let exponent = one.exponent_text(exponent_width);
        format!("{sign}{}.{:places$}{exponent}", one.whole, one.fraction)
    };
    numbers.iter().map(cell).collect()
}

/// Whether the sizes are very large, very small or far apart, as judged in their own type.
fn needs_exponents(element: Element, finite: &[Number]) -> bool {
    let in_type = |value: f64| Number::Float64(value).cast(element).as_f64();
    let sizes = finite.iter().map(|number| number.as_f64().abs());
    let sizes = sizes.filter(|&size| size != 0.0);
    let least = sizes.clone().fold(f64::INFINITY, f64::min);
    let greatest = sizes.fold(0.0, f64::max);
    let limit = match element {
        Element::Float32 => 1e6,
        _ => 1e8,
    };
    greatest >= limit || least < in_type(1e-4) || in_type(greatest / least) > 1e3
}

fn positional(number: Number) -> Pointed {
    let mut pointed = Digits::shortest(number).positional();
    if pointed.fraction.len() > PRECISION {
        pointed = Pointed::fixed(number.as_f64(), PRECISION);
        pointed.fraction = pointed.fraction.trim_end_matches('0').to_owned();
    }
    pointed
}

/// All get as many digits as the one that needs most.
fn scientific(finite: &[Number]) -> Vec<Pointed> {
    let needed = |&number: &Number| match Digits::shortest(number).count() {
        count if count <= PRECISION + 1 => count,
        _ => Digits::rounded(number, PRECISION + 1).trimmed().count(),
    };
    let count = finite.iter().map(needed).max().unwrap_or(1);
    let digits = |&number: &Number| match Digits::shortest(number) {
        shortest if shortest.count() == count => shortest.scientific(),
        _ => Digits::rounded(number, count).scientific(),
    };
    finite.iter().map(digits).collect()
}
