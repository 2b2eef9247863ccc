//! NumPy's legacy random stream, bit for bit: the Mersenne Twister (Matsumoto and Nishimura, 1998),
//! and the way that `numpy.random` turns its words into floats, normal deviates and bounded integers.

use std::ops::RangeInclusive;

use rand_mt::Mt;
use tgc_assembler::{Element, Number, Opcode, arithmetic};
use tgc_diagnostics::Code;

use super::{Failure, numbers};
use crate::array::Value;

#[derive(Clone)]
pub(crate) struct Random {
    words: Mt,
    /// Normal deviates come in pairs, and the second waits here.
    spare: Option<f64>,
}

impl Default for Random {
    fn default() -> Self {
        Self::from_seed(0)
    }
}

impl Random {
    pub(crate) fn from_seed(seed: u32) -> Self {
        Self {
            words: Mt::new(seed),
            spare: None,
        }
    }

    pub(super) fn seed(&mut self, seed: i64) -> Result<(), Failure> {
        let seed = u32::try_from(seed).map_err(|_| {
            let message = format!("a seed must be between 0 and 2**32 - 1, and this is {seed}");
            Failure::new(Code::AssertionFailed, message)
        })?;
        *self = Self::from_seed(seed);
        Ok(())
    }

    /// A float from 0 up to 1, made of 53 random bits.
    #[inline]
    pub(super) fn fraction(&mut self) -> f64 {
        let (high, low) = (self.words.next_u32() >> 5, self.words.next_u32() >> 6);
        (i64::from(high) << 26 | i64::from(low)) as f64 / (1_i64 << 53) as f64
    }

    /// The draws of `normal(mean, deviation, …)`, by Marsaglia's polar method.
    pub(super) fn normals(&mut self, arguments: &[Value<'_>]) -> impl FnMut() -> f64 {
        let [mean, deviation] = numbers(arguments).map(Number::as_f64);
        move || mean + deviation * self.spare.take().unwrap_or_else(|| self.first_of_pair())
    }

    fn first_of_pair(&mut self) -> f64 {
        loop {
            let [x, y] = [(); 2].map(|()| 2.0 * self.fraction() - 1.0);
            let square = x * x + y * y;
            if 0.0 < square && square < 1.0 {
                // The machine's logarithm has the same bits on every computer.
                let logarithm = arithmetic::evaluate(
                    Opcode::Logarithm,
                    Element::Float64,
                    &[Number::Float64(square)],
                );
                let logarithm = logarithm.map_or(f64::NAN, |it| it.value.as_f64());
                let scale = (-2.0 * logarithm / square).sqrt();
                self.spare = Some(scale * x);
                return scale * y;
            }
        }
    }

    /// The draws of `randint(low, high, …)`. Each takes as many bits as the range needs, and tries
    /// again if they are too great.
    pub(super) fn integers(
        &mut self,
        element: Element,
        arguments: &[Value<'_>],
    ) -> Result<impl FnMut() -> i64, Failure> {
        let (low, greatest) = checked_range(element, numbers(arguments))?.into_inner();
        let span = greatest.abs_diff(low);
        let mask = u64::MAX.unbounded_shr(span.leading_zeros());
        let width = match element {
            _ if span == 0 => 0,
            Element::Bool => 1,
            Element::Int8 | Element::Uint8 => 8,
            Element::Int16 | Element::Uint16 => 16,
            _ if span <= u32::MAX.into() => 32,
            _ => 64,
        };
        // Narrow draws share a word, from its low end. What a call leaves over is dropped.
        let (mut bits, mut available) = (0_u64, 0);
        Ok(move || {
            loop {
                if available < width {
                    (bits, available) = (self.words.next_u32().into(), 32);
                }
                if available < width {
                    (bits, available) = (bits << 32 | u64::from(self.words.next_u32()), 64);
                }
                let draw = bits & mask;
                (bits, available) = (bits.unbounded_shr(width), available - width);
                if draw <= span {
                    return low.wrapping_add_unsigned(draw);
                }
            }
        })
    }
}

fn checked_range(element: Element, bounds: [Number; 2]) -> Result<RangeInclusive<i64>, Failure> {
    let [low, high] = bounds.map(Number::as_i64);
    if low >= high {
        let message = format!("`randint` has no number to choose from {low} up to {high}");
        return Err(Failure::new(Code::AssertionFailed, message)
            .help("the upper bound is never chosen, so it must be greater than the lower one"));
    }
    let fits = |value| element.is_float() || Number::Int64(value).cast(element).as_i64() == value;
    if !fits(low) || !fits(high - 1) {
        let message = format!("not every number from {low} up to {high} fits in `{element}`");
        return Err(Failure::new(Code::AssertionFailed, message).help("ask for a wider `dtype`"));
    }
    Ok(low..=high - 1)
}
