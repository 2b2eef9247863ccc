//! How are the threads drawn at one moment? As strips with a column for each thread: the mask, the
//! program counters, and the registers that say most.

use std::cmp::Reverse;

use tgc_assembler::Number;
use tgc_simulator::{Film, Frame, RegisterChange, Status};

use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL};
use super::memory::write_value;
use super::palette::{Color, EXECUTING, FINISHED, INK, MASKED, MUTED, WAITING, WASH};
use super::scale::{self, Scale};
use super::{across, captions, left_of, plot, right_of};

pub const LEGEND: [(Color, &str); 4] = [
    (EXECUTING, "executing"),
    (MASKED, "masked off"),
    (WAITING, "at a barrier"),
    (FINISHED, "finished"),
];

const MOST_REGISTERS: usize = 5;
const HEADING_HEIGHT: usize = 26;
const MASK_HEIGHT: usize = 34;
const ROW_HEIGHT: usize = 21;
const AXIS_HEIGHT: usize = 18;

pub fn status_color(status: Status) -> Color {
    match status {
        Status::Executing => EXECUTING,
        Status::MaskedOff => MASKED,
        Status::Waiting => WAITING,
        Status::Finished => FINISHED,
    }
}

pub fn counter_scale(film: &Film) -> Scale {
    Scale::of(
        film.frames
            .iter()
            .flat_map(|frame| &frame.counters)
            .map(|&address| address.into()),
    )
}

pub struct ThreadsView<'a> {
    film: &'a Film,
    counters: Scale,
    /// The registers shown, each with its latest change.
    registers: Vec<(usize, Option<&'a RegisterChange>)>,
}

impl<'a> ThreadsView<'a> {
    pub fn new(film: &'a Film) -> Self {
        // A register says most if it often holds a variable, and then if it often changes.
        // An array's address and shape say nothing that its panel does not.
        let is_news = |name: &str| {
            let stem = name.split('.').next().unwrap_or(name);
            film.arrays.iter().all(|array| array.name != stem)
        };
        let mut interest = vec![(0, 0); film.registers.len()];
        for change in film.frames.iter().flat_map(|frame| &frame.registers) {
            interest[change.register].0 +=
                usize::from(change.variable.as_deref().is_some_and(is_news));
            interest[change.register].1 += 1;
        }
        let mut shown: Vec<usize> = (0..interest.len())
            .filter(|&at| interest[at].1 > 0)
            .collect();
        shown.sort_by_key(|&register| Reverse(interest[register]));
        shown.truncate(MOST_REGISTERS);
        shown.sort();
        let registers = shown.into_iter().map(|register| (register, None)).collect();
        Self {
            film,
            counters: counter_scale(film),
            registers,
        }
    }

    pub fn height(&self) -> usize {
        HEADING_HEIGHT + MASK_HEIGHT + (1 + self.registers.len()) * ROW_HEIGHT + AXIS_HEIGHT
    }

    pub fn advance(&mut self, frame: &'a Frame) {
        for (register, latest) in &mut self.registers {
            *latest = frame
                .registers
                .iter()
                .rfind(|change| change.register == *register)
                .or(*latest);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, top: usize, frame: &Frame) {
        let heading = across(top, HEADING_HEIGHT - 4);
        let end = canvas.text(heading, HEADING, INK, "threads");
        if self.registers.len() < self.film.registers.len() {
            let words = format!(
                "{} of {} registers",
                self.registers.len(),
                self.film.registers.len()
            );
            canvas.text(
                Rect {
                    x: end + 8,
                    y: top + 1,
                    ..heading
                },
                SMALL,
                MUTED,
                &words,
            );
        }
        captions::legend(canvas, heading, &LEGEND);

        let threads = frame.statuses.len();
        let mask = plot(top + HEADING_HEIGHT, MASK_HEIGHT - 2);
        canvas.text_right(left_of(mask), BODY, INK, "mask");
        for (thread, &status) in frame.statuses.iter().enumerate() {
            canvas.fill(mask.column(thread, threads).spaced(), status_color(status));
        }
        let executing = frame
            .statuses
            .iter()
            .filter(|&&status| status == Status::Executing);
        canvas.text(
            right_of(mask),
            SMALL,
            MUTED,
            &format!("{} executing", executing.count()),
        );

        let mut row = plot(mask.bottom() + 2, ROW_HEIGHT);
        let counters: Vec<Number> = frame
            .counters
            .iter()
            .map(|&at| Number::Int64(at.into()))
            .collect();
        canvas.text_right(left_of(row), SMALL, INK, "program counter");
        draw_strip(canvas, row, &counters, Some(self.counters));
        for &(register, latest) in &self.registers {
            row.y += ROW_HEIGHT;
            let mut name = self.film.registers[register].to_string();
            let mut values = Vec::new();
            if let Some(change) = latest {
                if let Some(variable) = &change.variable {
                    name = format!("{variable} {name}");
                }
                let value = |thread| super::scale::number(change.dtype, change.values.get(thread));
                values.extend((0..threads).map(value));
            }
            canvas.text_right(left_of(row), SMALL, INK, &name);
            draw_strip(canvas, row, &values, None);
        }
        scale::label_columns(canvas, row, threads, |thread| thread.to_string());
        canvas.text_right(left_of(plot(row.bottom() + 1, 16)), SMALL, MUTED, "thread");
    }
}

/// Draws a value for each thread. With no `scale`, the colours span just these values.
fn draw_strip(canvas: &mut Canvas, row: Rect, values: &[Number], scale: Option<Scale>) {
    let Some(first) = values.first() else {
        return canvas.fill(row.spaced(), WASH);
    };
    if values.iter().all(|value| value.bits() == first.bits()) {
        let color = scale.map_or(WASH, |scale| scale.color(first.as_f64()));
        canvas.fill(row.spaced(), color);
        write_value(canvas, row.spaced(), color, *first);
        canvas.text(right_of(row), SMALL, MUTED, "all the same");
        return;
    }
    let own = Scale::of(values.iter().map(|value| value.as_f64()));
    for (thread, &value) in values.iter().enumerate() {
        let cell = row.column(thread, values.len()).spaced();
        let color = scale.unwrap_or(own).color(value.as_f64());
        canvas.fill(cell, color);
        write_value(canvas, cell, color, value);
    }
    canvas.text(right_of(row), SMALL, MUTED, &own.words());
}
