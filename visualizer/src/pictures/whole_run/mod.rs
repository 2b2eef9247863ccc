//! Draws a whole run, block by block and launch by launch: as a GIF, or as a PNG of a few moments.

mod memory;

use std::ops::Range;

use tgc_diagnostics::{count, with_commas};
use tgc_simulator::{Overview, OverviewFrame, OverviewLaunch};

use super::array::{self, ArrayView};
use super::canvas::{BODY, Canvas, HEADING, Rect, SMALL, TITLE, rect};
use super::encode::{self, Animation};
use super::layout::Layout;
use super::palette::{ALERT, EXECUTING, FINISHED, INK, MASKED, MUTED, WASH, WRITE};
use super::strip::{self, Strip};
use super::{HEIGHT, MEMORY_TOP, WIDTH, across, captions, evenly, left_of, plot, right_of};
use crate::Show;
use memory::Memory;

const TRACK_HEIGHT: usize = 26;
/// With more launches, a pause after each would be most of the film.
const MOST_PAUSES: usize = 5;

/// The run in at most so many frames. Of the film in `show`, only the findings are used.
pub fn run_gif(show: &Show, overview: &Overview, most_frames: usize) -> Vec<u8> {
    let mut memory = Memory::new(overview, show.style);
    let notes = notes(show, overview, &memory);
    let tracks_top = captions::notes_top(&notes) - 2 * TRACK_HEIGHT;
    let layout = Layout::new(&memory.arrays, across(MEMORY_TOP, tracks_top - MEMORY_TOP));
    // A launch in one or two frames would only flicker.
    let frames = choose(
        overview,
        most_frames,
        3 * overview.launches.len() <= most_frames,
    );
    let mut animation = Animation::new(frames.len());
    for &index in &frames {
        memory.advance_to(index);
        let frame = &overview.frames[index];
        let launch = &overview.launches[frame.launch];
        let mut canvas = Canvas::new(WIDTH, HEIGHT);
        draw_title(&mut canvas, show, overview);
        captions::progress(&mut canvas, index as u64, overview.frames.len() as u64 - 1);
        let band = across(44, 36);
        canvas.fill(band, WASH);
        let line = band.inset(8);
        let end = draw_legend(&mut canvas, line, &memory.arrays);
        canvas.text(
            line.left(end - line.x),
            HEADING,
            INK,
            &call(show, overview, launch),
        );
        layout.draw(&mut canvas, &memory.arrays);
        draw_tracks(&mut canvas, tracks_top, overview, frame);
        captions::notes(&mut canvas, &notes);
        let ends_launch = index + 1 == launch.frames.end && overview.launches.len() <= MOST_PAUSES;
        animation.push(canvas, ends_launch || index + 1 == overview.frames.len());
    }
    animation.finish()
}

/// A few moments of the run side by side.
pub fn run_png(show: &Show, overview: &Overview) -> Vec<u8> {
    const LINE_HEIGHT: usize = 20;
    let mut memory = Memory::new(overview, show.style);
    let notes = notes(show, overview, &memory);
    let frames = choose(overview, strip::MOST_MOMENTS, overview.launches.len() == 1);
    let strip = Strip::new(rect(56, 48, WIDTH - 72, 0), &all(&memory), frames.len());
    let mut canvas = Canvas::new(WIDTH, strip.bottom + notes.len() * LINE_HEIGHT + 8);
    draw_title(&mut canvas, show, overview);
    captions::legend(&mut canvas, across(8, 28), &array::legend(&memory.arrays));
    for (moment, &index) in frames.iter().enumerate() {
        memory.advance_to(index);
        // All that was written since the last moment is too much to mark.
        memory
            .arrays
            .iter_mut()
            .for_each(|array| array.marks.fill(None));
        let frame = &overview.frames[index];
        let launch = &overview.launches[frame.launch];
        let title = match index {
            0 => "at the start".to_owned(),
            _ if overview.launch_count > 1 && index + 1 == launch.frames.end => {
                format!("after launch {}", launch.number)
            }
            _ => format!("after block {}", frame.blocks.end.saturating_sub(1)),
        };
        let detail = match frame.grid_barriers {
            _ if index == 0 => String::new(),
            0 => call(show, overview, launch),
            opened => format!("and {}", count(opened as usize, "grid barrier")),
        };
        strip.draw_moment(&mut canvas, moment, [&title, &detail], &all(&memory));
    }
    for (index, note) in notes.iter().enumerate() {
        let line = across(strip.bottom + index * LINE_HEIGHT, LINE_HEIGHT);
        canvas.text(line, SMALL, MUTED, note);
    }
    encode::png(&canvas)
}

fn all<'a>(memory: &'a Memory) -> Vec<&'a ArrayView> {
    memory.arrays.iter().collect()
}

/// Some frames from the first to the last: of any kind, or only those that end a launch.
fn choose(overview: &Overview, most: usize, goes_into_launches: bool) -> Vec<usize> {
    let ends_launch =
        |index: usize| index + 1 == overview.launches[overview.frames[index].launch].frames.end;
    let is_wanted = |&index: &usize| goes_into_launches || index == 0 || ends_launch(index);
    let frames: Vec<usize> = (0..overview.frames.len()).filter(is_wanted).collect();
    evenly(&frames, most)
}

fn notes(show: &Show, overview: &Overview, memory: &Memory) -> Vec<String> {
    let finding = show
        .film
        .findings
        .iter()
        .min_by_key(|it| !it.diagnostic.is_error());
    let mut lines = Vec::from_iter(finding.map(captions::finding));
    lines.extend(captions::wrap(
        &[memory.notes(), overview.notes.clone()].concat(),
    ));
    lines
}

fn draw_title(canvas: &mut Canvas, show: &Show, overview: &Overview) {
    let area = across(8, 28);
    let end = canvas.text(area.left(area.width / 3), TITLE, INK, show.title) + 16;
    let launches = match overview.launch_count {
        1 => "1 launch".to_owned(),
        many => format!("{} launches", with_commas(many)),
    };
    let rest = rect(end, area.y + 1, area.right() - end, area.height);
    let end = canvas.text(rest, BODY, MUTED, &format!("the whole run, {launches}"));
    if show.film.findings.iter().any(|it| it.diagnostic.is_error()) {
        canvas.text(Rect { x: end, ..rest }, BODY, ALERT, " with errors");
    }
}

/// Returns its left edge.
fn draw_legend(canvas: &mut Canvas, area: Rect, arrays: &[ArrayView]) -> usize {
    let mut legend = vec![(WRITE, "just written")];
    legend.extend(array::legend(arrays));
    captions::legend(canvas, area, &legend)
}

/// Such as `step(old=u, new=v)`.
fn call(show: &Show, overview: &Overview, launch: &OverviewLaunch) -> String {
    let kernel = launch.kernel.map(|id| show.program.function(id));
    let Some(kernel) = kernel else {
        return show.title.to_owned();
    };
    let argument = |(parameter, id): &(String, usize)| match &overview.arrays[*id].name {
        name if name == parameter => name.clone(),
        name => format!("{parameter}={name}"),
    };
    let arguments: Vec<String> = launch.arguments.iter().map(argument).collect();
    format!("{}({})", kernel.source_name(), arguments.join(", "))
}

/// Which launch is running, and which of its blocks.
fn draw_tracks(canvas: &mut Canvas, top: usize, overview: &Overview, frame: &OverviewFrame) {
    let launch = &overview.launches[frame.launch];
    let blocks = launch.grid.blocks.map(u64::from).iter().product();
    let tracks = [
        (
            "launch",
            launch.number..launch.number + 1,
            overview.launch_count,
        ),
        (
            "block",
            frame.blocks.start.into()..frame.blocks.end.into(),
            blocks,
        ),
    ];
    for (row, (name, now, all)) in tracks.into_iter().enumerate() {
        if all == 1 {
            continue;
        }
        let area = plot(top + row * TRACK_HEIGHT, TRACK_HEIGHT - 6);
        if let Some(last) = now.clone().next_back() {
            canvas.text_right(left_of(area), SMALL, INK, &format!("{name} {last}"));
        }
        draw_track(canvas, area, now, all);
        canvas.text(
            right_of(area),
            SMALL,
            MUTED,
            &format!("of {}", with_commas(all)),
        );
    }
}

/// A column for each of `all` things, or for each of some equal stretches of them.
fn draw_track(canvas: &mut Canvas, area: Rect, now: Range<u64>, all: u64) {
    let columns = all.min(area.width as u64);
    for column in 0..columns {
        let stretch = column * all / columns..(column + 1) * all / columns;
        let color = match () {
            () if stretch.end <= now.start => FINISHED,
            () if stretch.start < now.end => EXECUTING,
            () => MASKED,
        };
        let place = area.column(column as usize, columns as usize);
        canvas.fill(place.spaced(), color);
    }
}
