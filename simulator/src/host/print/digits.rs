//! The decimal digits of a float, and the two ways to place a point among them.
//!
//! Rust's formatter finds the digits. This module only takes them apart, so that Python's and
//! NumPy's rules can put them together again.

use tgc_assembler::{Dtype, Number, Scalar};

/// The size of a finite float: `d.ddd` times ten to the `exponent`.
pub(super) struct Digits {
    digits: String,
    pub exponent: i32,
}

impl Digits {
    /// The fewest digits that read back as `number` in its own type.
    pub fn shortest(number: Scalar) -> Self {
        let number = number.with_shortest_digits();
        let magnitude = number.as_f64().abs();
        let shortest = Self::parse(&match number {
            Number::Float32(value) => format!("{:e}", value.abs()),
            _ => format!("{magnitude:e}"),
        });
        // Of two such that are equally near, Rust takes the greater, and Python the even one.
        let even = format!("{magnitude:.*e}", shortest.count() - 1);
        let reads_back = match number {
            Number::Float32(value) => even.parse() == Ok(value.abs()),
            _ => even.parse() == Ok(magnitude),
        };
        if reads_back {
            Self::parse(&even)
        } else {
            shortest
        }
    }

    /// Exactly `count` digits, with ties rounded to even.
    pub fn rounded(number: Scalar, count: usize) -> Self {
        // Rust's formatter has a limit, and no float has more digits than this that are not zero.
        const EXACT: usize = 800;
        let magnitude = number.as_f64().abs();
        let mut rounded = Self::parse(&format!("{magnitude:.*e}", count.min(EXACT) - 1));
        rounded.digits += &"0".repeat(count.saturating_sub(EXACT));
        rounded
    }

    fn parse(scientific: &str) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').expect("a finite float");
        Self {
            digits: mantissa.replace('.', ""),
            exponent: exponent.parse().expect("an integer exponent"),
        }
    }

    pub fn count(&self) -> usize {
        self.digits.len()
    }

    /// Without zeros at the end.
    pub fn trimmed(mut self) -> Self {
        let count = self.digits.trim_end_matches('0').len();
        self.digits.truncate(count.max(1));
        self
    }

    /// As in `1234.5`.
    pub fn positional(&self) -> Pointed {
        let before_point = (self.exponent + 1).max(0) as usize;
        let zeros_after_point = (-self.exponent - 1).max(0) as usize;
        let (whole, fraction) = self.digits.split_at(before_point.min(self.count()));
        Pointed {
            whole: format!("{whole:0<0$}", before_point.max(1)),
            fraction: "0".repeat(zeros_after_point) + fraction,
            exponent: None,
        }
    }

    /// As in `1.2345e+03`.
    pub fn scientific(&self) -> Pointed {
        let (whole, fraction) = self.digits.split_at(1);
        Pointed {
            whole: whole.to_owned(),
            fraction: fraction.to_owned(),
            exponent: Some(self.exponent),
        }
    }
}

/// Digits on either side of a point.
pub(super) struct Pointed {
    pub whole: String,
    pub fraction: String,
    pub exponent: Option<i32>,
}

impl Pointed {
    /// The size of a finite float, with exactly `places` digits after the point.
    pub fn fixed(value: f64, places: usize) -> Self {
        let text = format!("{:.places$}", value.abs());
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        Self {
            whole: whole.to_owned(),
            fraction: fraction.to_owned(),
            exponent: None,
        }
    }

    /// `e+03`, with at least `width` digits, or nothing.
    pub fn exponent_text(&self, width: usize) -> String {
        self.exponent
            .map(|exponent| format!("e{exponent:+00$}", width + 1))
            .unwrap_or_default()
    }
}

/// Whether a float is written with a minus sign: `-0.0` is, and `nan` never.
pub(super) fn is_negative(value: f64) -> bool {
    value.is_sign_negative() && !value.is_nan()
}

/// From this size on, a float on its own is printed with an exponent.
pub(super) fn exponent_limit(dtype: Dtype) -> f64 {
    match dtype {
        Dtype::Float16 => 1e3,
        Dtype::Float32 => 1e6,
        _ => 1e16,
    }
}
