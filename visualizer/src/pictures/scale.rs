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
        }
    }

    /// From 0 at `low` to 1 at `high`.
    pub fn position(self, value: f64) -> f64 {
        // The difference of two halves cannot overflow.
        let range = self.high / 2.0 - self.low / 2.0;
        if range == 0.0 {
            0.0
        } else {
            ((value / 2.0 - self.low / 2.0) / range).clamp(0.0, 1.0)
        }
    }

    pub fn color(self, value: f64) -> Color {
        if value.is_finite() {
            palette::heat(self.position(value))
        } else {
            NOT_FINITE
        }
    }

    pub fn words(self) -> String {
        format!("{} to {}", short(self.low), short(self.high))
    }

    /// Draws the colours between their two bounds, up to the right of `area`. Returns its left edge.
    pub fn draw(self, canvas: &mut Canvas, area: Rect) -> usize {
        const LENGTH: usize = 48;
        let end = canvas.text_right(area, SMALL, MUTED, &short(self.high));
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
        canvas.text_right(before, SMALL, MUTED, &short(self.low))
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

/// Integers exactly, and other numbers to three digits.
pub fn write(number: Number) -> String {
    match number {
        Number::Int32(_) | Number::Int64(_) => number.to_string(),
        _ => short(number.as_f64()),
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
