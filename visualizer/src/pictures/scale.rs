//! Where does a value lie between the least and the greatest, and how is it written?

use tgc_assembler::{Dtype, Number, Scalar};

use super::canvas::{Canvas, Rect, SMALL};
use super::palette::{self, Color, MUTED, NOT_FINITE};

/// The range of some finite values. NaN and the infinities have a colour of their own.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    pub has_not_finite: bool,
    /// Above 0, colours follow the logarithm of `1 + bend * position`.
    bend: f64,
}

impl Scale {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Scale {
        let (mut low, mut high, mut has_not_finite) = (f64::INFINITY, f64::NEG_INFINITY, false);
        for value in values {
            if value.is_finite() {
                (low, high) = (low.min(value), high.max(value));
            } else {
                has_not_finite = true;
            }
        }
        if low > high {
            (low, high) = (0.0, 0.0);
        }
        Scale {
            low,
            high,
            has_not_finite,
            bend: 0.0,
        }
    }

    /// Half the range, which cannot overflow.
    pub fn span(self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// How far it reaches from zero.
    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }

    /// From 0 at `low` to 1 at `high`.
    pub fn position(self, value: f64) -> f64 {
        let range = self.span();
        if range == 0.0 {
            0.0
        } else {
            ((value / 2.0 - self.low / 2.0) / range).clamp(0.0, 1.0)
        }
    }

    pub fn color(self, value: f64) -> Color {
        if value.is_finite() {
            self.heat(self.position(value))
        } else {
            NOT_FINITE
        }
    }

    fn heat(self, position: f64) -> Color {
        if self.bend > 0.0 {
            palette::heat((self.bend * position).ln_1p() / self.bend.ln_1p())
        } else {
            palette::heat(position)
        }
    }

    /// Integers exactly, and other numbers to three digits.
    pub fn write(self, number: Number) -> String {
        match number {
            Number::Int32(_) | Number::Int64(_) => number.to_string(),
            _ => self.write_float(number.as_f64()),
        }
    }

    /// What is next to nothing on this scale is not worth an exponent.
    fn write_float(self, value: f64) -> String {
        if value != 0.0 && value.abs() < 0.01 && self.magnitude() >= 0.5 {
            format!("{value:.2}")
        } else {
            short(value)
        }
    }

    pub fn words(self) -> String {
        let [low, high] = [self.low, self.high].map(|value| self.write_float(value));
        format!("{low} to {high}")
    }

    /// Draws the colours between their two bounds, up to the right of `area`. Returns its left edge.
    pub fn draw(self, canvas: &mut Canvas, area: Rect) -> usize {
        const LENGTH: usize = 48;
        let log = if self.bend > 0.0 { " log" } else { "" };
        let end = canvas.text_right(area, SMALL, MUTED, &(short(self.high) + log));
        if self.low == self.high || end < area.x + LENGTH + 8 {
            return end;
        }
        let ramp = Rect {
            x: end - LENGTH - 4,
            y: area.y + area.height / 2 - 5,
            width: LENGTH,
            height: 10,
        };
        for step in 0..LENGTH {
            canvas.fill(
                ramp.column(step, LENGTH),
                palette::heat(step as f64 / (LENGTH - 1) as f64),
            );
        }
        let before = area.left(ramp.x - 4 - area.x);
        canvas.text_right(before, SMALL, MUTED, &self.write_float(self.low))
    }
}

/// The values that an array holds at any time.
pub struct Sample {
    pub range: Scale,
    /// The finite ones, in order.
    values: Vec<f64>,
    /// In pixels, but for a rare one.
    pub widest_number: usize,
}

impl Sample {
    pub fn of(numbers: impl Iterator<Item = Number>) -> Sample {
        let numbers: Vec<Number> = numbers.collect();
        let mut values: Vec<f64> = numbers.iter().map(|number| number.as_f64()).collect();
        let range = Scale::of(values.iter().copied());
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        let some = numbers.iter().step_by((numbers.len() / 256) | 1);
        let widths = some.map(|&number| SMALL.width(&range.write(number)));
        let ends = [range.low, range.high].map(|value| SMALL.width(&range.write_float(value)));
        Sample {
            range,
            values,
            widest_number: widths.chain(ends).max().unwrap_or(0),
        }
    }

    /// Whether these values belong on the scale of some `wider` ones: they fill a good part of it,
    /// or most of them are among those, as after a copy.
    pub fn is_like(&self, wider: &Sample) -> bool {
        let (own, other) = (self.range, wider.range);
        let both = Scale::of([own.low, own.high, other.low, other.high]);
        if own.span() >= both.span() / 4.0 {
            return true;
        }
        let mut different = self.values.clone();
        different.dedup();
        let is_there = |value: &&f64| {
            wider
                .values
                .binary_search_by(|it| it.total_cmp(value))
                .is_ok()
        };
        let common = different.iter().filter(is_there).count();
        // Flags of 0 and 1 are no copy.
        different.len() != 2 && 2 * common > different.len()
    }

    /// One scale for all. It is logarithmic if a few large values would leave the rest one colour.
    pub fn scale_for<'a>(samples: impl Iterator<Item = &'a Sample> + Clone) -> Scale {
        let values = samples.flat_map(|sample| &sample.values).copied();
        let mut scale = Scale::of(values.clone());
        let mut above: Vec<f64> = values.filter(|&value| value > scale.low).collect();
        if scale.low >= 0.0 && !above.is_empty() {
            let middle = above.len() / 2;
            let median = scale.position(*above.select_nth_unstable_by(middle, f64::total_cmp).1);
            if median < 0.125 {
                scale.bend = (4.0 / median).min(255.0);
            }
        }
        scale
    }
}

/// What some bits mean. A `uint64` too large for an `int64` becomes a float, as no cell has room for it.
pub fn number(dtype: Dtype, bits: u64) -> Number {
    let scalar = Scalar::from_registers(dtype, [bits, 0]);
    match scalar.integer().map(i64::try_from) {
        Some(Err(_)) => Number::Float64(scalar.as_f64()),
        _ => scalar.real(),
    }
}

fn short(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() => Number::Float64(value).to_string(),
        size if !(0.01..1e7).contains(&size) && size != 0.0 => format!("{value:.1e}"),
        size if size >= 100.0 || size.fract() == 0.0 => format!("{value:.0}"),
        size if size >= 10.0 => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

/// Round numbers below `count` that are at least `gap` apart on an axis of `length` pixels.
pub fn ticks(count: usize, length: usize, gap: usize) -> impl Iterator<Item = usize> {
    // Powers of two, because blocks, warps and tiles are.
    let stride = (count * gap).div_ceil(length.max(1)).next_power_of_two();
    (0..count).step_by(stride)
}

/// Writes labels under the columns of `area`, as many as fit.
pub fn label_columns(
    canvas: &mut Canvas,
    area: Rect,
    count: usize,
    label: impl Fn(usize) -> String,
) {
    let Some(last) = count.checked_sub(1) else {
        return;
    };
    let widest = SMALL.width(&label(last));
    let gap = if (widest + 6) * count <= area.width {
        1
    } else {
        widest + 32
    };
    for index in ticks(count, area.width, gap) {
        let (column, text) = (area.column(index, count), label(index));
        let width = SMALL.width(&text);
        let x = (column.x + column.width / 2).saturating_sub(width / 2);
        canvas.text(
            Rect {
                x,
                y: area.bottom() + 1,
                width,
                height: 16,
            },
            SMALL,
            MUTED,
            &text,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_values_leave_the_scale_usable() {
        let scale = Scale::of([f64::NAN, f64::MAX, f64::NEG_INFINITY, f64::MIN]);
        assert_eq!(
            [f64::MIN, 0.0, f64::MAX].map(|value| scale.position(value)),
            [0.0, 0.5, 1.0]
        );
        assert_eq!(scale.color(f64::NAN), NOT_FINITE);
        assert_eq!(scale.words(), "-1.8e308 to 1.8e308");
        assert_eq!(Scale::of([f64::NAN]).words(), "0 to 0");
    }
}
