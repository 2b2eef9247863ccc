//! How are the threads drawn at one moment? As strips with a column for each thread: the mask, the
//! program counters, and the registers that say most.

use std::cmp::Reverse;

use tgc_assembler::Number;
use tgc_simulator::{Film, Frame, RegisterChange, Status};

use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL};
use super::palette::{
    self, Color, EXECUTING, FINISHED, INK, MASKED, MUTED, WAITING, WAITING_IN_WARP, WASH,
};
use super::scale::{self, Scale};
use super::{across, captions, exchange, left_of, plot, right_of};
use crate::Show;

const LEGEND: [(Color, &str); 4] = [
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

/// It names the lanes that wait at a warp operation only if there are any.
pub fn legend(show: &Show) -> Vec<(Color, &'static str)> {
    let has_some =
        |frame: &Frame| (0..frame.statuses.len()).any(|it| show.waits_for_warp(frame, it));
    let rare = show
        .film
        .frames
        .iter()
        .any(has_some)
        .then_some((WAITING_IN_WARP, "at a warp operation"));
    LEGEND.into_iter().chain(rare).collect()
}

pub fn status_color(show: &Show, frame: &Frame, thread: usize) -> Color {
    match frame.statuses[thread] {
        _ if show.waits_for_warp(frame, thread) => WAITING_IN_WARP,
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
    show: &'a Show<'a>,
    legend: Vec<(Color, &'static str)>,
    /// 0 in a film with no shuffle.
    exchange_height: usize,
    counters: Scale,
    /// The registers shown, each with its latest change.
    registers: Vec<(usize, Option<&'a RegisterChange>)>,
}

impl<'a> ThreadsView<'a> {
    pub fn new(show: &'a Show<'a>) -> Self {
        let film = show.film;
        // A register says most if it often holds a variable, and then if it often changes.
        // An array's address and shape say nothing that its panel does not.
        let is_news = |name: &str| {
            let stem = name.split('.').next().unwrap_or(name);
            film.arrays.iter().all(|array| array.name != stem)
        };
        let mut interest = vec![(0, 0); film.registers.len()];
        let mut holds_array = vec![false; film.registers.len()];
        for change in film.frames.iter().flat_map(|frame| &frame.registers) {
            let variable = change.variable.as_deref();
            holds_array[change.register] |= !variable.is_none_or(is_news);
            interest[change.register].0 += usize::from(variable.is_some_and(is_news));
            interest[change.register].1 += 1;
        }
        let has_variables = interest.iter().any(|it| it.0 > 0);
        let mut shown: Vec<usize> = (0..interest.len())
            .filter(|&at| match has_variables {
                true => interest[at].0 > 0,
                false => interest[at].1 > 0 && !holds_array[at],
            })
            .collect();
        shown.sort_by_key(|&register| Reverse(interest[register]));
        shown.truncate(MOST_REGISTERS);
        shown.sort();
        let registers = shown.into_iter().map(|register| (register, None)).collect();
        let has_shuffle = film.frames.iter().any(|frame| !frame.exchanges.is_empty());
        Self {
            show,
            legend: legend(show),
            exchange_height: if has_shuffle { exchange::HEIGHT } else { 0 },
            counters: counter_scale(film),
            registers,
        }
    }

    pub fn height(&self) -> usize {
        HEADING_HEIGHT
            + MASK_HEIGHT
            + self.exchange_height
            + (1 + self.registers.len()) * ROW_HEIGHT
            + AXIS_HEIGHT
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
        if self.registers.len() < self.show.film.registers.len() {
            let words = format!(
                "{} of {} registers",
                self.registers.len(),
                self.show.film.registers.len()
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
        captions::legend(canvas, heading, &self.legend);

        let threads = frame.statuses.len();
        let mask = plot(top + HEADING_HEIGHT, MASK_HEIGHT - 2);
        canvas.text_right(left_of(mask), BODY, INK, "mask");
        for thread in 0..threads {
            canvas.fill(
                mask.column(thread, threads).spaced(),
                status_color(self.show, frame, thread),
            );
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

        if self.exchange_height > 0 {
            exchange::draw(canvas, plot(mask.bottom() + 2, self.exchange_height), frame);
        }

        let mut row = plot(mask.bottom() + 2 + self.exchange_height, ROW_HEIGHT);
        let counters: Vec<Option<Number>> = frame
            .counters
            .iter()
            .map(|&at| Some(Number::Int64(at.into())))
            .collect();
        canvas.text_right(left_of(row), SMALL, INK, "program counter");
        draw_strip(canvas, row, &counters, Some(self.counters));
        for &(register, latest) in &self.registers {
            row.y += ROW_HEIGHT;
            let mut name = self.show.film.registers[register].to_string();
            let mut values = Vec::new();
            if let Some(change) = latest {
                if let Some(variable) = &change.variable {
                    name = format!("{variable} {name}");
                }
                let value = |thread: usize| {
                    let holder = change.holders[thread]?;
                    Some(scale::number(holder.dtype, change.values.get(thread)))
                };
                values.extend((0..threads).map(value));
            }
            canvas.text_right(left_of(row), SMALL, INK, &name);
            draw_strip(canvas, row, &values, None);
        }
        scale::label_columns(canvas, row, threads, |thread| thread.to_string());
        canvas.text_right(left_of(plot(row.bottom() + 1, 16)), SMALL, MUTED, "thread");
    }
}

/// Draws the value of each thread that has one. With no `scale`, the colours span just these values.
fn draw_strip(canvas: &mut Canvas, row: Rect, values: &[Option<Number>], scale: Option<Scale>) {
    let Some(first) = values.iter().flatten().next() else {
        return canvas.fill(row.spaced(), WASH);
    };
    if values.iter().all(|value| *value == Some(*first)) {
        let color = scale.map_or(WASH, |scale| scale.color(first.as_f64()));
        canvas.fill(row.spaced(), color);
        let text = Scale::of([first.as_f64()]).write(*first);
        canvas.text_centered(row.spaced(), SMALL, palette::ink_on(color), &text);
        canvas.text(right_of(row), SMALL, MUTED, "all the same");
        return;
    }
    let own = Scale::of(values.iter().flatten().map(|value| value.as_f64()));
    let fits = |&value| SMALL.width(&own.write(value)) + 3 <= row.width / values.len();
    let has_numbers = values.iter().flatten().all(fits);
    for (thread, &value) in values.iter().enumerate() {
        let cell = row.column(thread, values.len()).spaced();
        let Some(value) = value else {
            canvas.fill(cell, WASH);
            continue;
        };
        let color = scale.unwrap_or(own).color(value.as_f64());
        canvas.fill(cell, color);
        if has_numbers {
            canvas.text_centered(cell, SMALL, palette::ink_on(color), &own.write(value));
        }
    }
    canvas.text(right_of(row), SMALL, MUTED, &own.words());
}
