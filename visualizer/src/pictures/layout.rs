//! How do arrays share a slide? In rows, with most room for those that change.
//!
//! There are few arrays, so every way to break them into rows is tried. The best has the greatest
//! product of the charts' areas, each to the power of its array's weight.

use super::array::ArrayView;
use super::bars;
use super::canvas::{BODY, Canvas, HEADING, Rect, rect};
use super::heatmap::{self, Heatmap};
use super::palette::MUTED;
use crate::Style;

const GAP: usize = 28;
const HEADING_HEIGHT: usize = 27;
const AXIS_HEIGHT: usize = 24;
/// Beside the heading of a heatmap.
const SCALE_WIDTH: usize = 130;

/// A panel for each array.
pub struct Layout {
    area: Rect,
    panels: Vec<Rect>,
}

impl Layout {
    pub fn new(arrays: &[ArrayView], area: Rect) -> Layout {
        let ways = 1_usize << arrays.len().saturating_sub(1);
        let candidates = (0..ways).map(|breaks| {
            let panels = arrange(&rows(arrays, breaks), area);
            let scores = arrays
                .iter()
                .zip(&panels)
                .map(|(it, &panel)| score(it, panel));
            (scores.sum::<f64>(), panels)
        });
        let best = candidates.max_by(|a, b| a.0.total_cmp(&b.0));
        Layout {
            area,
            panels: best.map(|(_, panels)| panels).unwrap_or_default(),
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, arrays: &[ArrayView]) {
        if arrays.is_empty() {
            canvas.text_centered(self.area, BODY, MUTED, "no array to show");
        }
        for (array, &panel) in arrays.iter().zip(&self.panels) {
            let (mut heading, area) = (heading_area(array, panel), chart_area(array, panel));
            match array.style {
                _ if !array.is_in_use => array.draw_absence(canvas, area),
                Style::Bars => bars::draw(canvas, area, array),
                Style::Heatmap => {
                    let heatmap = Heatmap::within(array, area.width, area.height);
                    heatmap.draw(canvas, area, array);
                    heatmap.label_rows(canvas, area, array);
                    if heading.width >= HEADING.width(&array.name) + SCALE_WIDTH {
                        heading.width = array
                            .scale
                            .draw(canvas, heading)
                            .saturating_sub(panel.x + 8);
                    }
                }
            }
            array.heading(canvas, heading);
        }
    }
}

/// Bit `n` of `breaks` ends a row after array `n`.
fn rows(arrays: &[ArrayView], breaks: usize) -> Vec<&[ArrayView]> {
    let mut rows = Vec::new();
    let mut start = 0;
    for end in 1..=arrays.len() {
        if end == arrays.len() || breaks >> (end - 1) & 1 == 1 {
            rows.push(&arrays[start..end]);
            start = end;
        }
    }
    rows
}

fn arrange(rows: &[&[ArrayView]], area: Rect) -> Vec<Rect> {
    let weight = |row: &[ArrayView]| row.iter().map(|it| it.weight).fold(0.0, f64::max);
    let total: f64 = rows.iter().map(|row| weight(row)).sum();
    let words = HEADING_HEIGHT + AXIS_HEIGHT;
    let room = area.height.saturating_sub(rows.len() * words) as f64;
    let (mut panels, mut y) = (Vec::new(), area.y);
    for row in rows {
        let height = words + (room * weight(row) / total) as usize;
        let widths = widths(row, rect(area.x, y, area.width, height));
        let used = widths.iter().map(|width| width + GAP).sum::<usize>() - GAP;
        let mut x = area.x + area.width.saturating_sub(used) / 2;
        let spare = row.iter().zip(&widths).map(|(array, &width)| {
            let chart = chart_area(array, rect(x, y, width, height));
            chart.height.saturating_sub(chart_size(array, chart).1)
        });
        let top = y + spare.min().unwrap_or(0) / 2;
        for width in widths {
            panels.push(rect(x, top, width, height));
            x += width + GAP;
        }
        y += height;
    }
    panels
}

/// Those that want less than their share get what they want, and the others share the rest.
fn widths(row: &[ArrayView], band: Rect) -> Vec<usize> {
    let mut widths: Vec<usize> = row.iter().map(|it| wanted_width(it, band)).collect();
    let mut modest_first: Vec<usize> = (0..row.len()).collect();
    let greed = |at: usize| widths[at] as f64 / row[at].weight;
    modest_first.sort_by(|&a, &b| greed(a).total_cmp(&greed(b)));
    // Even the lightest array has room for its name.
    const LEAST: usize = 120;
    let mut room = band.width + GAP - row.len() * (GAP + LEAST);
    let mut weight: f64 = row.iter().map(|it| it.weight).sum();
    for at in modest_first {
        let share = ((room as f64 * row[at].weight / weight).round() as usize).min(room);
        widths[at] = widths[at].clamp(LEAST, LEAST + share);
        room -= widths[at] - LEAST;
        weight -= row[at].weight;
    }
    widths
}

fn wanted_width(array: &ArrayView, band: Rect) -> usize {
    let area = chart_area(array, band);
    let scale = usize::from(array.style == Style::Heatmap) * SCALE_WIDTH;
    (area.x - band.x + chart_size(array, area).0).max(array.heading_width() + scale)
}

/// No wider than it must be, so that the scale stays by its chart.
fn heading_area(array: &ArrayView, panel: Rect) -> Rect {
    panel
        .top(22)
        .left(wanted_width(array, panel).min(panel.width))
}

/// What is left of a panel without its words.
fn chart_area(array: &ArrayView, panel: Rect) -> Rect {
    let left = match array.style {
        Style::Bars => 0,
        Style::Heatmap => heatmap::row_label_width(array),
    };
    rect(
        panel.x + left,
        panel.y + HEADING_HEIGHT,
        panel.width.saturating_sub(left),
        panel.height - HEADING_HEIGHT - AXIS_HEIGHT,
    )
}

fn chart_size(array: &ArrayView, area: Rect) -> (usize, usize) {
    match array.style {
        Style::Bars => (bars::width(array, area.width), area.height),
        Style::Heatmap => Heatmap::within(array, area.width, area.height).size(),
    }
}

fn score(array: &ArrayView, panel: Rect) -> f64 {
    let area = chart_area(array, panel);
    let (width, height) = chart_size(array, area);
    let (width, height) = (width.min(area.width) as f64, height.min(area.height) as f64);
    // Bars are told apart by their width, more than by their height.
    let stress = if array.style == Style::Bars { 1.5 } else { 1.0 };
    array.weight * (stress * width.ln_1p() + height.ln_1p())
}
