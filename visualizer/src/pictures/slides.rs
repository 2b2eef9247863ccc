//! What does a frame of the GIF hold? From the top: the title, the source line, memory, the
//! threads, the findings and the notes. Nothing changes place while the film plays.

use tgc_diagnostics::with_commas;
use tgc_simulator::Frame;

use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL, rect};
use super::encode::Animation;
use super::memory::{self, ArrayView};
use super::palette::{ALERT, INK, MUTED, NOT_FINITE, PAPER, READ, RULE, WASH, WRITE};
use super::threads::ThreadsView;
use super::{WIDTH, across, captions, moments};
use crate::Show;

const HEIGHT: usize = 720;
const MEMORY_TOP: usize = 88;
const NOTE_HEIGHT: usize = 17;
const FINDING_HEIGHT: usize = 46;

/// Times are in hundredths of a second.
const PLAYING_TIME: usize = 1500;
const PAUSE: u16 = 200;

/// The run frame by frame.
pub fn gif(show: &Show) -> Vec<u8> {
    let frames = &show.film.frames;
    let mut slide = Slide::new(show);
    let mut animation = Animation::new(WIDTH, HEIGHT);
    let delay = (PLAYING_TIME / frames.len().max(1)).clamp(6, 70) as u16;
    let still = [Frame::default()];
    let frames = if frames.is_empty() {
        &still[..]
    } else {
        frames
    };
    for (index, frame) in frames.iter().enumerate() {
        slide
            .arrays
            .iter_mut()
            .for_each(|array| array.advance(frame));
        slide.threads.advance(frame);
        let pauses =
            index + 1 == frames.len() || moments(show.film).any(|it| it.frame == Some(index));
        animation.push(slide.draw(index, frame), if pauses { PAUSE } else { delay });
    }
    animation.finish()
}

struct Slide<'a> {
    show: &'a Show<'a>,
    arrays: Vec<ArrayView<'a>>,
    threads: ThreadsView<'a>,
    notes: Vec<String>,
}

impl<'a> Slide<'a> {
    fn new(show: &'a Show<'a>) -> Self {
        let arrays = memory::busiest(show.film);
        let notes = captions::notes(show, arrays.len());
        Self {
            show,
            arrays,
            threads: ThreadsView::new(show),
            notes,
        }
    }

    fn draw(&self, index: usize, frame: &Frame) -> Canvas {
        let mut canvas = Canvas::new(WIDTH, HEIGHT);
        self.draw_header(&mut canvas, frame);
        let mut bottom = HEIGHT - 8;
        for note in self.notes.iter().rev() {
            bottom -= NOTE_HEIGHT;
            canvas.text(across(bottom, NOTE_HEIGHT), SMALL, MUTED, note);
        }
        if !self.show.film.findings.is_empty() {
            bottom -= FINDING_HEIGHT;
            self.draw_finding(&mut canvas, bottom + 2, index);
        }
        bottom -= self.threads.height();
        self.threads.draw(&mut canvas, bottom, frame);
        self.draw_memory(
            &mut canvas,
            across(MEMORY_TOP, bottom - MEMORY_TOP - 4),
            index,
        );
        canvas
    }

    fn draw_header(&self, canvas: &mut Canvas, frame: &Frame) {
        let steps = self.show.film.steps;
        let top = across(8, 28);
        let counter = format!("step {} of {}", with_commas(frame.step), with_commas(steps));
        canvas.text_right(top, BODY, INK, &counter);
        captions::title(canvas, top.left(top.width - 320), self.show);

        let track = across(40, 4);
        let done = (track.width as f64 * frame.step as f64 / steps.max(1) as f64) as usize;
        canvas.fill(track, RULE);
        canvas.fill(track.left(done), INK);

        let band = across(44, 36);
        canvas.fill(band, WASH);
        let mut legend = vec![(READ, "read"), (WRITE, "written")];
        if self.arrays.iter().any(|array| array.scale.has_not_finite) {
            legend.push((NOT_FINITE, "nan or inf"));
        }
        let line = band.inset(8);
        let end = captions::legend(canvas, line, &legend);
        match captions::source_line(self.show, frame.address) {
            Some((number, text)) if frame.step > 0 => {
                let x = canvas.text(line, BODY, MUTED, &format!("line {number:<4}"));
                canvas.text(
                    Rect {
                        x,
                        width: end - x,
                        ..line
                    },
                    HEADING,
                    INK,
                    text,
                )
            }
            None if frame.step > 0 => {
                canvas.text(line, BODY, MUTED, &format!("instruction {}", frame.address))
            }
            _ => canvas.text(
                line,
                BODY,
                MUTED,
                &format!("before the start; {}", captions::pace(self.show)),
            ),
        };
    }

    fn draw_memory(&self, canvas: &mut Canvas, area: Rect, index: usize) {
        let count = self.arrays.len();
        if count == 0 {
            return canvas.text_centered(area, BODY, MUTED, "no global or shared array");
        }
        // Vectors want width, and matrices height.
        let rows = match self.arrays.iter().any(ArrayView::is_matrix) {
            true => 1 + usize::from(count > 3),
            false if count <= 3 => count,
            false => count.div_ceil(2).min(3),
        };
        let columns = count.div_ceil(rows);
        const GAP: usize = 24;
        let area = area.left(area.width + GAP);
        for (position, array) in self.arrays.iter().enumerate() {
            let mut panel = area
                .row(position / columns, rows)
                .column(position % columns, columns);
            panel.width -= GAP;
            let cells = array.draw(canvas, panel, self.show.style);
            let past =
                moments(self.show.film).filter(|it| it.frame.is_some_and(|frame| frame <= index));
            for (_, cell) in past
                .filter_map(|moment| moment.cell)
                .filter(|cell| cell.0 == array.id)
            {
                if let Some(cell) = cells.get(cell as usize) {
                    let ring = rect(cell.x - 3, cell.y - 3, cell.width + 5, cell.height + 5);
                    canvas.outline(ring, 2, ALERT);
                }
            }
        }
    }

    /// Shows the finding that happened last, or else the first that has no place in this film.
    fn draw_finding(&self, canvas: &mut Canvas, top: usize, index: usize) {
        let findings = &self.show.film.findings;
        let begun = findings.iter().filter_map(|finding| {
            let frames = finding.moments.iter().filter_map(|moment| moment.frame);
            let latest = frames.clone().filter(|&frame| frame <= index).max();
            (latest.is_some() || frames.count() == 0).then_some((latest, finding))
        });
        let Some((_, finding)) = begun.rev().max_by_key(|&(latest, _)| latest) else {
            return;
        };
        let mut banner = across(top, 24);
        let (background, ink) = if finding.diagnostic.is_error() {
            (ALERT, PAPER)
        } else {
            (WASH, INK)
        };
        canvas.fill(banner, background);
        banner = rect(banner.x + 8, banner.y, banner.width - 16, banner.height);
        if findings.len() > 1 {
            let others = format!("  and {} more", findings.len() - 1);
            banner.width = canvas.text_right(banner, SMALL, ink, &others) - banner.x;
        }
        canvas.text(banner, HEADING, ink, &captions::finding(finding));
        let story = captions::moments(self.show, finding);
        canvas.text(across(top + 26, 16), SMALL, INK, &story);
    }
}
