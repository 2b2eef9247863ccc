//! The elements of an array as cells of one width, by NumPy's default print options.
//!
//! The shown elements decide together: floats share one notation, and their points line up.

use tgc_assembler::{Dtype, Number, Scalar};

use super::digits::{Digits, Pointed, exponent_limit, is_negative};

/// The most digits after a point.
const PRECISION: usize = 8;

pub(super) fn cells(dtype: Dtype, numbers: &[Scalar]) -> Vec<String> {
    if dtype.is_complex() {
        return complex(dtype.real(), numbers);
    }
    let cells = match dtype.is_float() {
        true => floats(dtype, numbers, ""),
        false => numbers.iter().map(Scalar::to_string).collect(),
    };
    aligned(
        cells,
        if dtype == Dtype::Bool {
            "False".len()
        } else {
            0
        },
    )
}

fn aligned(cells: Vec<String>, least: usize) -> Vec<String> {
    let width = cells.iter().map(String::len).fold(least, usize::max);
    cells.iter().map(|cell| format!("{cell:>width$}")).collect()
}

/// The real parts are laid out among themselves, and so are the imaginary ones.
fn complex(part: Dtype, numbers: &[Scalar]) -> Vec<String> {
    let [real, imaginary] = [(0, ""), (1, "+")].map(|(index, plus)| {
        let parts: Vec<Scalar> = numbers.iter().map(|it| it.parts()[index]).collect();
        aligned(floats(part, &parts, plus), 0)
    });
    let cell = |(real, imaginary): (String, String)| {
        let (digits, blanks) = imaginary.split_at(imaginary.trim_end().len());
        format!("{real}{digits}j{blanks}")
    };
    real.into_iter().zip(imaginary).map(cell).collect()
}

/// Every finite float gets equally many characters after its point.
fn floats(dtype: Dtype, numbers: &[Scalar], plus: &str) -> Vec<String> {
    let is_finite = |number: &Scalar| number.as_f64().is_finite();
    let finite: Vec<Scalar> = numbers.iter().copied().filter(is_finite).collect();
    let pointed = if needs_exponents(dtype, &finite) {
        scientific(&finite)
    } else {
        finite.iter().copied().map(positional).collect()
    };
    let places = pointed.iter().map(|one| one.fraction.len()).max();
    let places = places.unwrap_or(0);
    let has_long_exponent = |one: &Pointed| one.exponent.is_some_and(|power| power.abs() > 99);
    let exponent_width = 2 + usize::from(pointed.iter().any(has_long_exponent));
    let mut pointed = pointed.iter();
    let cell = |number: &Scalar| {
        let value = number.as_f64();
        let sign = if is_negative(value) { "-" } else { plus };
        if !value.is_finite() {
            return format!("{sign}{}", Number::Float64(value.abs()));
        }
        let one = pointed.next().expect("digits for each finite float");
        let exponent = one.exponent_text(exponent_width);
        format!("{sign}{}.{:places$}{exponent}", one.whole, one.fraction)
    };
    numbers.iter().map(cell).collect()
}

/// Whether the sizes are very large, very small or far apart, as judged in their own type.
fn needs_exponents(dtype: Dtype, finite: &[Scalar]) -> bool {
    let in_type = |value: f64| Scalar::from(Number::Float64(value)).cast(dtype).as_f64();
    let sizes = finite.iter().map(|number| number.as_f64().abs());
    let sizes = sizes.filter(|&size| size != 0.0);
    let least = sizes.clone().fold(f64::INFINITY, f64::min);
    let greatest = sizes.fold(0.0, f64::max);
    let limit = exponent_limit(dtype).min(1e8);
    greatest >= limit || least < in_type(1e-4) || in_type(greatest / least) > 1e3
}

fn positional(number: Scalar) -> Pointed {
    let mut pointed = Digits::shortest(number).positional();
    if pointed.fraction.len() > PRECISION {
        pointed = Pointed::fixed(number.as_f64(), PRECISION);
        pointed.fraction = pointed.fraction.trim_end_matches('0').to_owned();
    }
    pointed
}

/// All get as many digits as the one that needs most.
fn scientific(finite: &[Scalar]) -> Vec<Pointed> {
    let needed = |&number: &Scalar| match Digits::shortest(number).count() {
        count if count <= PRECISION + 1 => count,
        _ => Digits::rounded(number, PRECISION + 1).trimmed().count(),
    };
    let count = finite.iter().map(needed).max().unwrap_or(1);
    let digits = |&number: &Scalar| match Digits::shortest(number) {
        shortest if shortest.count() == count => shortest.scientific(),
        _ => Digits::rounded(number, count).scientific(),
    };
    finite.iter().map(digits).collect()
}
