//! One number of any source type: how machine words hold it, and how tools write it.

use std::fmt;

use crate::{Dtype, Element, Number, float16_bits, float16_value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub dtype: Dtype,
    /// The registers of the real and the imaginary part.
    bits: [u64; 2],
}

impl Scalar {
    /// Takes the numbers as the dtype's registers hold them.
    pub fn new(dtype: impl Into<Dtype>, real: Number) -> Self {
        Self::from_registers(dtype.into(), [real.bits(), 0])
    }

    pub fn from_registers(dtype: Dtype, bits: [u64; 2]) -> Self {
        Self { dtype, bits }
    }

    /// From the bits of each part in memory.
    pub fn from_stored(dtype: Dtype, stored: [u64; 2]) -> Self {
        let register = |bits: u64| match dtype.storage() {
            _ if dtype == Dtype::Float16 => float16_value(bits as u16).to_bits().into(),
            // Through `.view`, a narrow integer may have been extended as the other kind.
            narrow if narrow.bytes() < 4 => Number::from_bits(narrow, bits).cast(narrow).bits(),
            _ => bits,
        };
        Self::from_registers(dtype, stored.map(register))
    }

    /// `word` gives each word of the element, counted from 0.
    pub fn from_memory(dtype: Dtype, mut word: impl FnMut(u32) -> Option<u32>) -> Option<Self> {
        let (each, mut stored) = (dtype.storage().words(), [0; 2]);
        for index in 0..dtype.words() {
            stored[(index / each) as usize] |= u64::from(word(index)?) << (32 * (index % each));
        }
        Some(Self::from_stored(dtype, stored))
    }

    /// Each part as an element of the dtype's storage.
    pub fn stored(self) -> impl Iterator<Item = Number> {
        let real = match self.dtype {
            Dtype::Float16 => Number::Int32(float16_bits(self.as_f64()).into()),
            _ => self.real(),
        };
        [real, self.imaginary()]
            .into_iter()
            .take(self.dtype.parts() as usize)
    }

    /// As its register holds it, so a large `uint64` is negative.
    pub fn real(self) -> Number {
        Number::from_bits(self.dtype.register(), self.bits[0])
    }

    pub fn imaginary(self) -> Number {
        Number::from_bits(self.dtype.register(), self.bits[1])
    }

    /// The real and the imaginary part, as numbers of their own.
    pub fn parts(self) -> [Self; 2] {
        (self.bits).map(|bits| Self::from_registers(self.dtype.real(), [bits, 0]))
    }

    /// `None` unless it is an integer or a `bool`.
    pub fn integer(self) -> Option<i128> {
        match self.dtype {
            Dtype::Uint64 => Some(self.bits[0].into()),
            dtype => dtype.is_integral().then(|| self.real().as_i64().into()),
        }
    }

    /// The real part.
    pub fn as_f64(self) -> f64 {
        match self.dtype {
            Dtype::Uint64 => self.bits[0] as f64,
            _ => self.real().as_f64(),
        }
    }

    /// Converts as a C cast does. A real type drops the imaginary part.
    pub fn cast(self, to: Dtype) -> Self {
        let part = |part: Self| match to {
            Dtype::Float16 => Number::Float32(float16_value(float16_bits(part.as_f64()))),
            Dtype::Uint64 if part.dtype.is_float() => Number::Int64(part.as_f64() as u64 as i64),
            _ if part.dtype == Dtype::Uint64 && !to.is_integral() => {
                Number::Float64(part.as_f64()).cast(to.storage())
            }
            _ => part.real().cast(to.storage()),
        };
        let [real, imaginary] = self.parts();
        let imaginary = if to.is_complex() {
            part(imaginary).bits()
        } else {
            0
        };
        Self::from_registers(to, [part(real).bits(), imaginary])
    }

    /// A number whose shortest digits are those of this float, which for a `float16` is another one.
    pub fn with_shortest_digits(self) -> Number {
        let value = self.as_f64();
        if self.dtype != Dtype::Float16 || !value.is_finite() || value == 0.0 {
            return self.real();
        }
        let parse = |text: String| text.parse::<f64>().unwrap_or(value);
        let candidates = (0..5).flat_map(|places| {
            let nearest = parse(format!("{value:.places$e}"));
            // Above a power of two the gaps double, so digits further off may still read back.
            let unit = 10_f64.powi(value.abs().log10().floor() as i32 - places as i32);
            [
                nearest,
                parse(format!("{:.places$e}", nearest + unit.copysign(value))),
            ]
        });
        let mut same = candidates.filter(|&it| float16_bits(it) == float16_bits(value));
        Number::Float64(same.next().unwrap_or(value))
    }

    /// With no `.0` and no real part of zero, as in Python.
    fn complex_text(self) -> String {
        let [real, imaginary] = self.parts().map(|part| part.to_string());
        let [real, imaginary] = [&real, &imaginary].map(|it| it.strip_suffix(".0").unwrap_or(it));
        match (self.bits[0], imaginary.starts_with('-')) {
            (0, _) => format!("{imaginary}j"),
            (_, true) => format!("({real}{imaginary}j)"),
            (_, false) => format!("({real}+{imaginary}j)"),
        }
    }
}

impl From<Number> for Scalar {
    fn from(number: Number) -> Self {
        Self::new(number.element(), number)
    }
}

/// As a [`Number`] displays: with the fewest digits that read back in its own type.
impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&match self.integer() {
            _ if self.dtype == Dtype::Bool => self.real().spell_as(Element::Bool),
            _ if self.dtype.is_complex() => self.complex_text(),
            Some(integer) => integer.to_string(),
            None => self.with_shortest_digits().to_string(),
        })
    }
}

impl Dtype {
    /// The words that one takes in memory.
    pub fn words(self) -> u32 {
        self.storage().words() * self.parts()
    }
}
