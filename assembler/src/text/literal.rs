//! How are numbers and strings spelt? Each one reads back as it was printed, bit for bit.

use std::fmt::Write;

use tgc_diagnostics::Code;

use super::cursor::{Read, Word};
use crate::{Element, Number};

/// A number at a place whose type is known.
pub(super) fn number_text(number: Number) -> String {
    match number.as_f64().is_nan() {
        true => Nan::of(number.element()).text(number.bits()),
        false => number.to_string(),
    }
}

/// A number in a list of values, where its spelling tells its type: `5`, `5L`, `1.5f` or `1.5`.
pub(crate) fn value_text(number: Number) -> String {
    number_text(number) + suffix(number.element())
}

fn suffix(element: Element) -> &'static str {
    match element {
        Element::Int64 => "L",
        Element::Float32 => "f",
        _ => "",
    }
}

/// Reads a number as the `wanted` type, or else as the type that its spelling tells. Gives `None`
/// for a word that is no number.
pub(super) fn read_number(word: Word, wanted: Option<Element>) -> Option<Read<Number>> {
    let (digits, spelt) = split_suffix(word.text)?;
    // A suffix or a fraction where it does not belong keeps its own type, for validation to report.
    let element = match (spelt, wanted) {
        (Element::Int32, Some(wanted)) => wanted,
        (Element::Float64, Some(Element::Float32)) => Element::Float32,
        _ => spelt,
    };
    let number = convert(&digits, element).map(|bits| Number::from_bits(element, bits));
    Some(number.ok_or_else(|| word.error(Code::Limit, &format!("does not fit in `{element}`"))))
}

/// The number in lower case without its suffix, and the type that it is spelt as.
fn split_suffix(text: &str) -> Option<(String, Element)> {
    let is_integer = |text: &str| {
        let (digits, radix) = magnitude(text);
        !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
    };
    let is_float = |text: &str| text.parse::<f64>().is_ok() || nan_payload(text).is_some();
    let mut text = text.to_ascii_lowercase();
    if is_integer(&text) {
        return Some((text, Element::Int32));
    }
    if is_float(&text) {
        return Some((text, Element::Float64));
    }
    match text.pop()? {
        'l' if is_integer(&text) => Some((text, Element::Int64)),
        'f' if is_float(&text) => Some((text, Element::Float32)),
        _ => None,
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

/// The digits of an integer, and their radix.
fn magnitude(text: &str) -> (&str, u32) {
    let digits = unsigned(text);
    digits
        .strip_prefix("0x")
        .map_or((digits, 10), |digits| (digits, 16))
}

fn nan_payload(text: &str) -> Option<u64> {
    let digits = unsigned(text).strip_prefix("nan(0x")?.strip_suffix(')')?;
    u64::from_str_radix(digits, 16).ok()
}

/// The bits of a well-formed number, if it fits.
fn convert(text: &str, element: Element) -> Option<u64> {
    let negative = text.starts_with('-');
    let (digits, radix) = magnitude(text);
    let sign_bit = 1u64 << (32 * element.words() - 1);
    if radix == 16 || !element.is_float() {
        let magnitude = u64::from_str_radix(digits, radix).ok()?;
        return match (negative, radix) {
            (true, _) => {
                (magnitude <= sign_bit && !element.is_float()).then(|| magnitude.wrapping_neg())
            }
            // Hexadecimal gives a pattern of bits, so it may set the sign.
            (false, 16) => (magnitude / 2 < sign_bit).then_some(magnitude),
            (false, _) => (magnitude < sign_bit).then_some(magnitude),
        };
    }
    let sign = if negative { sign_bit } else { 0 };
    if digits.starts_with("nan") {
        return Some(sign | Nan::of(element).bits(nan_payload(text))?);
    }
    let number = match element {
        Element::Float32 => Number::Float32(text.parse().ok()?),
        _ => Number::Float64(text.parse().ok()?),
    };
    (number.as_f64().is_finite() || digits.starts_with("inf")).then(|| number.bits())
}

/// The layout of a float type's `nan`s: all exponent bits, and a fraction that is not zero.
struct Nan {
    exponent: u64,
    /// The top bit of the fraction, which alone is set in a plain `nan`.
    quiet: u64,
}

impl Nan {
    fn of(element: Element) -> Self {
        let exponent = Number::Float64(f64::INFINITY).cast(element).bits();
        let quiet = 1 << (exponent.trailing_zeros() - 1);
        Self { exponent, quiet }
    }

    fn text(&self, bits: u64) -> String {
        let fraction = bits % (2 * self.quiet);
        let sign = if bits == self.exponent | fraction {
            ""
        } else {
            "-"
        };
        if fraction == self.quiet {
            format!("{sign}nan")
        } else {
            format!("{sign}nan({fraction:#x})")
        }
    }

    fn bits(&self, fraction: Option<u64>) -> Option<u64> {
        let fraction = fraction.unwrap_or(self.quiet);
        (1..2 * self.quiet)
            .contains(&fraction)
            .then_some(self.exponent | fraction)
    }
}

const ESCAPES: [(char, char); 5] = [
    ('\n', 'n'),
    ('\r', 'r'),
    ('\t', 't'),
    ('"', '"'),
    ('\\', '\\'),
];

/// Whether an editor might hide this character, or end a line at it.
pub(super) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

pub(super) fn quoted(text: &str) -> String {
    let mut result = String::from('"');
    for character in text.chars() {
        match ESCAPES.iter().find(|escape| escape.0 == character) {
            Some(&(_, letter)) => result.extend(['\\', letter]),
            None if is_unprintable(character) => {
                _ = write!(result, "{}", character.escape_unicode())
            }
            None => result.push(character),
        }
    }
    result + "\""
}

pub(super) fn read_string(word: Word) -> Read<String> {
    let error = |predicate| word.error(Code::Syntax, predicate);
    let mut rest = word
        .text
        .strip_prefix('"')
        .ok_or_else(|| error("must be in double quotes"))?;
    let mut result = String::new();
    loop {
        let special = rest
            .find(['"', '\\'])
            .ok_or_else(|| error("has no closing quote"))?;
        result.push_str(&rest[..special]);
        let Some(escape) = rest[special..].strip_prefix('\\') else {
            return Ok(result);
        };
        let (character, after) = read_escape(escape).ok_or_else(|| {
            error(r#"has an escape other than `\n`, `\r`, `\t`, `\"`, `\\` and `\u{hex}`"#)
        })?;
        result.push(character);
        rest = after;
    }
}

/// The character that a backslash and the start of `text` stand for, and the rest.
fn read_escape(text: &str) -> Option<(char, &str)> {
    if let Some(&(character, _)) = ESCAPES.iter().find(|escape| text.starts_with(escape.1)) {
        return Some((character, &text[1..]));
    }
    let (digits, rest) = text.strip_prefix("u{")?.split_once('}')?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use Element::*;

    fn read(text: &str, wanted: Option<Element>) -> Option<Result<(Element, u64), Code>> {
        let span = Default::default();
        let number = read_number(Word { text, span }, wanted)?;
        Some(
            number
                .map(|number| (number.element(), number.bits()))
                .map_err(|error| error.code),
        )
    }

    #[test]
    fn spelling_tells_the_type_of_a_value() {
        for (text, element, bits) in [
            ("-1", Int32, 0xFFFF_FFFF),
            ("0xFFFFFFFF", Int32, 0xFFFF_FFFF),
            ("0x1f", Int32, 31),
            ("-0x80000000", Int32, 0x8000_0000),
            ("-9223372036854775808L", Int64, 1 << 63),
            ("1.5f", Float32, 0x3FC0_0000),
            ("-0.0", Float64, 1 << 63),
            ("inf", Float64, 0x7FF0 << 48),
            ("-inff", Float32, 0xFF80_0000),
            ("nanf", Float32, 0x7FC0_0000),
            ("-nan(0x1)f", Float32, 0xFF80_0001),
        ] {
            assert_eq!(read(text, None), Some(Ok((element, bits))), "{text}");
        }
    }

    #[test]
    fn the_place_tells_the_type_of_an_operand() {
        assert_eq!(read("2", Some(Float32)), Some(Ok((Float32, 0x4000_0000))));
        assert_eq!(read("0.1", Some(Float32)), Some(Ok((Float32, 0x3DCC_CCCD))));
        assert_eq!(
            read("0x3F800000", Some(Float32)),
            Some(Ok((Float32, 0x3F80_0000)))
        );
        assert_eq!(
            read("0xFFFFFFFF", Some(Int64)),
            Some(Ok((Int64, 0xFFFF_FFFF)))
        );
    }

    #[test]
    fn numbers_that_do_not_fit_differ_from_words_that_are_none() {
        for text in [
            "2147483648",
            "-2147483649",
            "0x100000000",
            "1e39f",
            "1e999",
            "nan(0x0)",
            "99999999999999999999L",
        ] {
            assert_eq!(read(text, None), Some(Err(Code::Limit)), "{text}");
        }
        for text in ["-", "0x", "1.5L", "12ab", "--1", "f", "é", "0x-1"] {
            assert_eq!(read(text, None), None, "{text}");
        }
    }
}
