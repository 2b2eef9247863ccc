//! What does a frame of the GIF hold? From the top: the title, the source line, memory, the
//! threads, the findings and the notes. Nothing changes place while the film plays.

use tgc_diagnostics::with_commas;
use tgc_simulator::Frame;

use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL, rect};
use super::encode::Animation;
use super::layout::Layout;
use super::memory::Memory;
use super::palette::{ALERT, INK, MUTED, PAPER, READ, WASH, WRITE};
use super::threads::ThreadsView;
use super::{HEIGHT, MEMORY_TOP, WIDTH, across, array, captions, moments};
use crate::Show;

const FINDING_HEIGHT: usize = 46;

/// The run frame by frame.
pub fn gif(show: &Show) -> Vec<u8> {
    let frames = &show.film.frames;
    let mut slide = Slide::new(show);
    let mut animation = Animation::new(frames.len());
    let still = [Frame::default()];
    let frames = if frames.is_empty() {
        &still[..]
    } else {
        frames
    };
    for (index, frame) in frames.iter().enumerate() {
        slide.memory.advance(index);
        slide.threads.advance(frame);
        let pauses =
            index + 1 == frames.len() || moments(show.film).any(|it| it.frame == Some(index));
        animation.push(slide.draw(index, frame), pauses);
    }
    animation.finish()
}

struct Slide<'a> {
    show: &'a Show<'a>,
    memory: Memory<'a>,
    layout: Layout,
    threads: ThreadsView<'a>,
    threads_top: usize,
    notes: Vec<String>,
}

impl<'a> Slide<'a> {
    fn new(show: &'a Show<'a>) -> Self {
        let (memory, threads) = (Memory::new(show), ThreadsView::new(show));
        let notes = captions::wrap(&[memory.notes(), show.film.notes.clone()].concat());
        let finding = usize::from(!show.film.findings.is_empty()) * FINDING_HEIGHT;
        let threads_top = captions::notes_top(&notes) - finding - threads.height();
        let area = across(MEMORY_TOP, threads_top - MEMORY_TOP);
        Self {
            show,
            layout: Layout::new(&memory.arrays, area),
            memory,
            threads,
            threads_top,
            notes,
        }
    }

    fn draw(&self, index: usize, frame: &Frame) -> Canvas {
        let mut canvas = Canvas::new(WIDTH, HEIGHT);
        self.draw_header(&mut canvas, frame);
        self.layout.draw(&mut canvas, &self.memory.arrays);
        self.threads.draw(&mut canvas, self.threads_top, frame);
        self.draw_finding(
            &mut canvas,
            self.threads_top + self.threads.height() + 2,
            index,
        );
        captions::notes(&mut canvas, &self.notes);
        canvas
    }

    fn draw_header(&self, canvas: &mut Canvas, frame: &Frame) {
        let steps = self.show.film.steps;
        let top = across(8, 28);
        let counter = format!("step {} of {}", with_commas(frame.step), with_commas(steps));
        canvas.text_right(top, BODY, INK, &counter);
        captions::title(canvas, top.left(top.width - 320), self.show);

        captions::progress(canvas, frame.step, steps);

        let band = across(44, 36);
        canvas.fill(band, WASH);
        let mut legend = vec![(READ, "read"), (WRITE, "written")];
        legend.extend(array::legend(&self.memory.arrays));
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
