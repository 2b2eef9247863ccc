//! One number: how it is written, and which element types can hold it.

use tgc_assembler::{Dtype, Element, Number, Scalar};

use crate::Refusal;
use crate::failure::quoted;

/// Reads a word as [`parse`] does, or as a `uint64` that no `int64` holds, or as a `complex128`.
pub(super) fn parse_scalar(word: &str) -> Result<Scalar, Refusal> {
    if let Some(large) = word.parse::<u64>().ok().filter(|&it| it > i64::MAX as u64) {
        return Ok(Scalar::from_registers(Dtype::Uint64, [large, 0]));
    }
    let real = parse(word).map(|(element, number)| Scalar::new(element, number));
    real.or_else(|refusal| complex(word).ok_or(refusal))
}

/// `2j`, `0.5+1j` or `(0.5+1j)`.
fn complex(word: &str) -> Option<Scalar> {
    let inside = word.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let text = inside.unwrap_or(word).strip_suffix('j')?;
    let mut signs = text.rmatch_indices(['+', '-']).map(|(at, _)| at);
    let middle = signs.find(|&at| at > 0 && !text[..at].ends_with(['e', 'E']));
    let (real, imaginary) = middle.map_or(("0", text), |at| text.split_at(at));
    let bits = |part: &str| part.parse().ok().map(f64::to_bits);
    Some(Scalar::from_registers(
        Dtype::Complex128,
        [bits(real)?, bits(imaginary)?],
    ))
}

/// For a file, where a complex number has no parentheses and a `bool` is a digit.
pub(crate) fn spell(number: Scalar) -> String {
    match number.dtype {
        Dtype::Bool => number.real().to_string(),
        _ => number.to_string().replace(['(', ')'], ""),
    }
}

/// Reads a word as a `bool`, an `int64` or a `float64`.
pub(super) fn parse(word: &str) -> Result<(Element, Number), Refusal> {
    // Typeset text has a minus sign of its own, and Python allows `1_000`.
    let read = plain(word).or_else(|| {
        let tidied = word.replace('\u{2212}', "-").replace('_', "");
        plain(&tidied).filter(|_| starts_like_a_number(word) && !word.ends_with('_'))
    });
    match read {
        Some((_, number)) if number.as_f64().is_infinite() && starts_like_a_number(word) => Err(
            Refusal::new(format!("{} is too large, even for float64", quoted(word))),
        ),
        Some(read) => Ok(read),
        None => Err(not_a_number(word)),
    }
}

fn plain(word: &str) -> Option<(Element, Number)> {
    if let Some(integer) = word.parse().ok().or_else(|| hexadecimal(word)) {
        return Some((Element::Int64, Number::Int64(integer)));
    }
    if let Ok(float) = word.parse() {
        return Some((Element::Float64, Number::Float64(float)));
    }
    let truth: bool = word.to_ascii_lowercase().parse().ok()?;
    Some((Element::Bool, Number::Int32(truth.into())))
}

fn hexadecimal(word: &str) -> Option<i64> {
    let (sign @ ("" | "-" | "+"), digits) = word.split_once("0x")? else {
        return None;
    };
    i64::from_str_radix(&format!("{sign}{digits}"), 16).ok()
}

/// Whether a word was probably meant as a number, even if it is not one.
pub(super) fn starts_like_a_number(word: &str) -> bool {
    let digits = word.trim_start_matches(['-', '+', '\u{2212}', '.', ',']);
    digits.starts_with(|first: char| first.is_ascii_digit())
}

pub(super) fn missing() -> Refusal {
    Refusal::new("a value is missing").help("write `nan` for a value that is not known")
}

fn not_a_number(word: &str) -> Refusal {
    if word.is_empty() {
        return missing();
    }
    let refusal = Refusal::new(format!("{} is not a number", quoted(word)));
    match starts_like_a_number(word) {
        true if word.contains(',') => {
            refusal.help("write decimals with a point and thousands with nothing, as in `1234.5`")
        }
        true if word.contains([' ', '\t']) => {
            refusal.help("use one kind of separator in a file, and none inside a number")
        }
        _ => refusal,
    }
}

/// Whether `dtype` holds `number`. A float type may round it, but not to infinity.
pub(super) fn fits(number: Scalar, dtype: Dtype) -> bool {
    let ([real, imaginary], cast) = (number.parts(), number.cast(dtype));
    let is_kept = |a: Scalar, b: Scalar| a.as_f64().is_finite() == b.as_f64().is_finite();
    let keeps_imaginary = match dtype.is_complex() {
        true => is_kept(imaginary, cast.parts()[1]),
        false => imaginary.as_f64() == 0.0,
    };
    let whole = || (real.as_f64().fract() == 0.0).then(|| real.as_f64() as i128);
    keeps_imaginary
        && match cast.integer() {
            Some(cast) => number.integer().or_else(whole) == Some(cast),
            None => is_kept(real, cast),
        }
}

pub(super) fn misfit(number: Scalar, dtype: Dtype) -> Refusal {
    let values = 1_i128 << (8 * dtype.real().bytes());
    let holds = match dtype.real() {
        _ if !dtype.is_complex() && number.imaginary().as_f64() != 0.0 => "real numbers".to_owned(),
        Dtype::Bool => "0 or 1".to_owned(),
        Dtype::Float16 => "numbers up to 65504".to_owned(),
        Dtype::Float32 => format!("numbers up to {:e}", f32::MAX),
        Dtype::Float64 => format!("numbers up to {:e}", f64::MAX),
        _ if dtype.is_unsigned() => format!("whole numbers from 0 to {}", values - 1),
        _ => format!("whole numbers from {} to {}", -values / 2, values / 2 - 1),
    };
    let number = spell(number);
    Refusal::new(format!(
        "{number} does not fit {dtype}, which holds {holds}"
    ))
}
