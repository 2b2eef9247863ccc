//! What do the pictures say in words? Titles, source lines, findings, notes and legends.

use tgc_diagnostics::with_commas;
use tgc_simulator::{FilmFinding, FilmMoment, Pace};

use super::canvas::{BODY, Canvas, Rect, SMALL, TITLE, rect};
use super::palette::{Color, INK, MUTED, RULE};
use crate::Show;

const NOTE_HEIGHT: usize = 17;

/// Writes the kernel's name, and which block and launch this is.
pub fn title(canvas: &mut Canvas, area: Rect, show: &Show) {
    let film = show.film;
    let end = canvas.text(area.left(area.width / 2), TITLE, INK, show.name());
    let mut place = film.grid.name_block(film.block);
    let blocks = show.blocks();
    if blocks > 1 {
        place += &format!(" of {} blocks", with_commas(blocks));
    }
    if film.launches > 1 {
        place += &format!(", launch {}", film.launch);
    }
    place += &format!(", {}", tgc_diagnostics::count(film.threads(), "thread"));
    let rest = rect(end + 16, area.y + 1, area.right() - end - 16, area.height);
    canvas.text(rest, BODY, MUTED, &place);
}

/// Draws how far the run has come, below the title.
pub fn progress(canvas: &mut Canvas, done: u64, all: u64) {
    let track = super::across(40, 4);
    canvas.fill(track, RULE);
    let done = track.width as f64 * done as f64 / all.max(1) as f64;
    canvas.fill(track.left(done as usize), INK);
}

pub fn pace(show: &Show) -> &'static str {
    match show.film.pace {
        Pace::Instruction => "a step is one instruction",
        Pace::Line => "a step is one line",
        Pace::Barrier => "a step ends at a barrier",
    }
}

/// The number and text of the line that an instruction comes from.
pub fn source_line<'a>(show: &Show<'a>, address: u32) -> Option<(u32, &'a str)> {
    let span = show.program.code.get(address as usize)?.span?;
    let file = show.program.sources.get(span.file)?;
    let line = file.location(span.start).line;
    Some((line, file.line(line)?.trim()))
}

pub fn finding(finding: &FilmFinding) -> String {
    let diagnostic = &finding.diagnostic;
    format!(
        "{}[{}]: {}",
        diagnostic.severity.name(),
        diagnostic.code.name(),
        diagnostic.message
    )
}

/// Some sentences, in lines that fit across the picture.
pub fn wrap(notes: &[String]) -> Vec<String> {
    const MOST: usize = 3;
    let mut lines: Vec<String> = Vec::new();
    for word in notes.iter().flat_map(|note| note.split(' ')) {
        let is_last = lines.len() == MOST;
        match lines.last_mut() {
            Some(line)
                if is_last || SMALL.width(line) + SMALL.width(word) < super::across(0, 0).width =>
            {
                *line += &format!(" {word}");
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Where some lines of notes begin, at the foot of a slide.
pub fn notes_top(lines: &[String]) -> usize {
    super::HEIGHT - 8 - lines.len() * NOTE_HEIGHT
}

pub fn notes(canvas: &mut Canvas, lines: &[String]) {
    for (index, line) in lines.iter().enumerate() {
        let place = super::across(notes_top(lines) + index * NOTE_HEIGHT, NOTE_HEIGHT);
        canvas.text(place, SMALL, MUTED, line);
    }
}

/// Draws a swatch and a word for each entry, up to the right of `area`. Returns its left edge.
pub fn legend(canvas: &mut Canvas, mut area: Rect, entries: &[(Color, &str)]) -> usize {
    for &(color, word) in entries.iter().rev() {
        let x = canvas
            .text_right(area, BODY, MUTED, word)
            .saturating_sub(20);
        canvas.fill(rect(x, area.y + area.height / 2 - 7, 14, 14), color);
        area.width = x.saturating_sub(area.x + 16);
    }
    area.right()
}

/// When and where each part of a finding happened.
pub fn moments(show: &Show, finding: &FilmFinding) -> String {
    let tell = |moment: &FilmMoment| {
        let step = moment
            .frame
            .map(|frame| format!("step {}, ", show.film.frames[frame].step));
        let line = source_line(show, moment.address).map(|(line, _)| format!("line {line}: "));
        format!(
            "{}{}{}",
            step.unwrap_or_default(),
            line.unwrap_or_default(),
            moment.caption
        )
    };
    finding
        .moments
        .iter()
        .map(tell)
        .collect::<Vec<_>>()
        .join("; ")
}
