//! One scalar, as Python's `format` writes it.
//!
//! A number becomes a sign, a prefix, whole digits and a tail. Grouping and padding then work on
//! those parts, for integers and floats alike.

use tgc_assembler::{Align, FormatSpec, Number, Scalar, Sign};

use super::digits::{Digits, Pointed, exponent_limit, is_negative};

/// With the default `spec`, this is what `print` writes.
pub(crate) fn scalar(number: Scalar, spec: &FormatSpec) -> String {
    let is_plain = *spec == FormatSpec::default();
    let parts = match number.integer() {
        Some(_) if is_plain => return number.to_string(),
        Some(value) if !spec.kind.is_some_and(|kind| "eEfFgG%".contains(kind)) => {
            integer(value, spec)
        }
        _ if number.dtype.is_complex() => complex(number, spec),
        _ => float(number, spec),
    };
    let mut padding = *spec;
    padding.sign = spec.sign.filter(|_| !number.dtype.is_complex());
    pad(&parts, &padding)
}

/// Each part takes the format but for its width, and the whole is then padded as text.
fn complex(number: Scalar, spec: &FormatSpec) -> Parts {
    let mut each = *spec;
    (each.fill, each.align, each.width) = (None, None, None);
    each.kind = spec.kind.or(spec.precision.map(|_| 'g'));
    let is_plain = *spec == FormatSpec::default();
    let part = |part: Scalar, sign| {
        let mut each = each;
        let parts = float(
            if is_plain {
                part
            } else {
                widened(part.as_f64())
            },
            &each,
        );
        each.sign = sign;
        let text = pad(&parts, &each);
        match text.strip_suffix(".0").filter(|_| each.kind.is_none()) {
            Some(whole) if spec.alternate => format!("{whole}."),
            Some(whole) => whole.to_owned(),
            None => text,
        }
    };
    let [real, imaginary] = number.parts();
    let both = || {
        format!(
            "{}{}j",
            part(real, spec.sign),
            part(imaginary, Some(Sign::Plus))
        )
    };
    let tail = match spec.kind {
        Some(_) => both(),
        None if real.real().bits() == 0 => format!("{}j", part(imaginary, spec.sign)),
        None => format!("({})", both()),
    };
    Parts {
        tail,
        ..Parts::default()
    }
}

fn widened(value: f64) -> Scalar {
    Number::Float64(value).into()
}

#[derive(Default)]
struct Parts {
    negative: bool,
    /// Such as `0x`.
    prefix: &'static str,
    /// The digits before the point. `inf` and `nan` have none.
    whole: String,
    /// The point, the fraction, the exponent and `%`.
    tail: String,
}

fn integer(value: i128, spec: &FormatSpec) -> Parts {
    let magnitude = value.unsigned_abs();
    let (prefix, whole) = match spec.kind {
        Some('b') => ("0b", format!("{magnitude:b}")),
        Some('o') => ("0o", format!("{magnitude:o}")),
        Some('x') => ("0x", format!("{magnitude:x}")),
        Some('X') => ("0X", format!("{magnitude:X}")),
        _ => ("", magnitude.to_string()),
    };
    Parts {
        negative: value < 0,
        prefix: if spec.alternate { prefix } else { "" },
        whole,
        tail: String::new(),
    }
}

fn float(number: Scalar, spec: &FormatSpec) -> Parts {
    let (number, unit) = match spec.kind {
        Some('%') => (widened(number.as_f64() * 100.0), "%"),
        None if *spec == FormatSpec::default() => (number, ""),
        // NumPy hands a `float32` with any format to Python, whose floats have 64 bits.
        _ => (widened(number.as_f64()), ""),
    };
    let value = number.as_f64();
    let (whole, mut tail) = if value.is_finite() {
        let pointed = place_point(number, spec);
        let has_point = spec.alternate || !pointed.fraction.is_empty();
        let point = if has_point { "." } else { "" };
        let tail = format!("{point}{}{}", pointed.fraction, pointed.exponent_text(2));
        (pointed.whole, tail)
    } else {
        (String::new(), Number::Float64(value.abs()).to_string())
    };
    if spec.kind.is_some_and(|kind| kind.is_ascii_uppercase()) {
        tail.make_ascii_uppercase();
    }
    Parts {
        negative: is_negative(value),
        whole,
        tail: tail + unit,
        ..Parts::default()
    }
}

fn place_point(number: Scalar, spec: &FormatSpec) -> Pointed {
    let precision = spec.precision.map_or(6, usize::from);
    match spec.kind {
        Some('f' | 'F' | '%') => Pointed::fixed(number.as_f64(), precision),
        Some('e' | 'E') => Digits::rounded(number, precision + 1).scientific(),
        Some('g' | 'G') => general(number, precision, spec.alternate, 0),
        _ => {
            let mut pointed = match spec.precision {
                // The `.0` below takes the place of one digit.
                Some(_) => general(number, precision, spec.alternate, 1),
                None => shortest(number),
            };
            if pointed.fraction.is_empty() && pointed.exponent.is_none() {
                pointed.fraction.push('0');
            }
            pointed
        }
    }
}

/// `precision` significant digits, of which `reserved` must come after the point.
fn general(number: Scalar, precision: usize, keep_zeros: bool, reserved: i32) -> Pointed {
    let digits = Digits::rounded(number, precision.max(1));
    let limit = digits.count() as i32 - reserved;
    let digits = if keep_zeros { digits } else { digits.trimmed() };
    if (-4..limit).contains(&digits.exponent) {
        digits.positional()
    } else {
        digits.scientific()
    }
}

fn shortest(number: Scalar) -> Pointed {
    let limit = exponent_limit(number.dtype);
    let (magnitude, digits) = (number.as_f64().abs(), Digits::shortest(number));
    if magnitude == 0.0 || (1e-4..limit).contains(&magnitude) {
        digits.positional()
    } else {
        digits.scientific()
    }
}

fn pad(parts: &Parts, spec: &FormatSpec) -> String {
    let (usual_fill, usual_align) = match spec.zero_padded {
        true => ('0', Align::AfterSign),
        false => (' ', Align::Right),
    };
    let fill = spec.fill.unwrap_or(usual_fill);
    let align = spec.align.unwrap_or(usual_align);
    let sign = match spec.sign {
        _ if parts.negative => "-",
        Some(Sign::Plus) => "+",
        Some(Sign::Space) => " ",
        Some(Sign::Minus) | None => "",
    };
    let Parts { prefix, tail, .. } = parts;
    let width = spec.width.map_or(0, usize::from);
    let room = width.saturating_sub(sign.len() + prefix.len() + tail.len());
    // Leading zeros are grouped like any other digits.
    let has_zeros = (fill, align) == ('0', Align::AfterSign);
    let whole = group(&parts.whole, spec, if has_zeros { room } else { 0 });
    let spare = room.saturating_sub(whole.len());
    let [before, inside, after] = match align {
        Align::Left => [0, 0, spare],
        Align::Right => [spare, 0, 0],
        Align::Centre => [spare / 2, 0, spare.div_ceil(2)],
        Align::AfterSign => [0, spare, 0],
    }
    .map(|count| String::from_iter(std::iter::repeat_n(fill, count)));
    [&before, sign, prefix, &inside, &whole, tail, &after].concat()
}

/// Separates groups of digits, adding leading zeros until the text is at least `width` long.
fn group(digits: &str, spec: &FormatSpec, width: usize) -> String {
    let Some(separator) = spec.grouping.filter(|_| !digits.is_empty()) else {
        return digits.to_owned();
    };
    let size = match spec.kind {
        Some('b' | 'o' | 'x' | 'X') => 4,
        _ => 3,
    };
    let mut reversed = Vec::new();
    let padded = digits.chars().rev().chain(std::iter::repeat('0'));
    for (place, digit) in padded.enumerate() {
        if place >= digits.len() && reversed.len() >= width {
            break;
        }
        if place > 0 && place % size == 0 {
            reversed.push(separator);
        }
        reversed.push(digit);
    }
    reversed.into_iter().rev().collect()
}
