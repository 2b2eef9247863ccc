//! One number: how it is written, and which element types can hold it.

use tgc_assembler::{Element, Number};

use crate::Refusal;
use crate::failure::quoted;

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

/// Whether `element` holds `number`. A float type may round it, but not to infinity.
pub(super) fn fits(number: Number, element: Element) -> bool {
    let value = number.as_f64();
    if element.is_float() {
        return number.cast(element).as_f64().is_finite() == value.is_finite();
    }
    let is_whole =
        !number.element().is_float() || (value.fract() == 0.0 && value.abs() < i64::MAX as f64);
    is_whole && number.cast(element).as_i64() == number.as_i64()
}

pub(super) fn misfit(number: Number, element: Element) -> Refusal {
    let range = |low: i64, high: i64| format!("whole numbers from {low} to {high}");
    let holds = match element {
        Element::Bool => "0 or 1".to_owned(),
        Element::Int8 => range(i8::MIN.into(), i8::MAX.into()),
        Element::Uint8 => range(0, u8::MAX.into()),
        Element::Int16 => range(i16::MIN.into(), i16::MAX.into()),
        Element::Uint16 => range(0, u16::MAX.into()),
        Element::Int32 => range(i32::MIN.into(), i32::MAX.into()),
        Element::Uint32 => range(0, u32::MAX.into()),
        Element::Int64 => range(i64::MIN, i64::MAX),
        Element::Float32 => format!("numbers up to {:e}", f32::MAX),
        Element::Float64 => format!("numbers up to {:e}", f64::MAX),
    };
    Refusal::new(format!(
        "{number} does not fit {element}, which holds {holds}"
    ))
}
