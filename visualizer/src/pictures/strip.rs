//! How does a still picture show arrays change? As a strip of moments: a column for each moment,
//! and a row for each array.

use super::array::ArrayView;
use super::bars;
use super::canvas::{Canvas, HEADING, Rect, SMALL, rect};
use super::heatmap::Heatmap;
use super::palette::{INK, MUTED, WASH};
use crate::Style;

pub const MOST_MOMENTS: usize = 6;
const GAP: usize = 16;
const CAPTION_HEIGHT: usize = 44;
const HEADING_HEIGHT: usize = 36;
const AXIS_HEIGHT: usize = 24;

pub struct Strip {
    band: Rect,
    /// After so many moments, the strip goes on below.
    abreast: usize,
    /// From one column to the next, and from one line of them to the next.
    pitch: (usize, usize),
    /// Where each array is at the first moment, and its heatmap if it is drawn as one.
    charts: Vec<(Rect, Option<Heatmap>)>,
    pub bottom: usize,
}

impl Strip {
    /// It takes what height it needs below the top of `band`.
    pub fn new(band: Rect, arrays: &[&ArrayView], moments: usize) -> Strip {
        let wants_width = arrays.len() == 1 || arrays.iter().any(|it| it.style == Style::Bars);
        let lines = if wants_width && moments > 3 { 2 } else { 1 };
        let abreast = moments.div_ceil(lines).max(1);
        let width = (band.width + GAP) / abreast - GAP;
        let tallest = (704 / (lines * arrays.len()).max(1)).clamp(128, 384) as f64;
        let mut bottom = band.y + if moments == 0 { 0 } else { CAPTION_HEIGHT };
        let mut chart = |array: &ArrayView| {
            let most = (tallest * array.weight) as usize;
            let heatmap = (array.style == Style::Heatmap).then(|| {
                let mut heatmap = Heatmap::within(array, width, most.max(64));
                heatmap.fades = true;
                heatmap
            });
            let height = heatmap.map_or(most.clamp(64, 160), |heatmap| heatmap.size().1);
            let chart = rect(band.x, bottom + HEADING_HEIGHT, width, height);
            bottom = chart.bottom() + AXIS_HEIGHT;
            (chart, heatmap)
        };
        let charts = arrays.iter().map(|array| chart(array)).collect();
        let height = bottom - band.y;
        Strip {
            band,
            abreast,
            pitch: (width + GAP, height),
            charts,
            bottom: band.y + lines * height,
        }
    }

    /// Draws the arrays as they are now, under two lines of words.
    pub fn draw_moment(
        &self,
        canvas: &mut Canvas,
        moment: usize,
        [title, detail]: [&str; 2],
        arrays: &[&ArrayView],
    ) {
        let (line, column) = (moment / self.abreast, moment % self.abreast);
        let moved = |area: Rect| Rect {
            x: area.x + column * self.pitch.0,
            y: area.y + line * self.pitch.1,
            ..area
        };
        let caption = moved(self.band.top(CAPTION_HEIGHT).left(self.pitch.0 - GAP));
        canvas.fill(caption, WASH);
        let words = caption.inset(4);
        canvas.text(words.row(0, 2), HEADING, INK, title);
        canvas.text(words.row(1, 2), SMALL, MUTED, detail);
        for (array, &(chart, heatmap)) in arrays.iter().zip(&self.charts) {
            let chart = moved(chart);
            let mut heading = rect(chart.x, chart.y - 28, self.band.width, 22);
            match heatmap {
                _ if !array.is_in_use => array.draw_absence(canvas, chart),
                None => bars::draw(canvas, chart, array),
                Some(heatmap) => {
                    heatmap.draw(canvas, chart, array);
                    if column == 0 {
                        heatmap.label_rows(canvas, chart, array);
                    }
                }
            }
            if column == 0 {
                if heatmap.is_some() {
                    heading.width = array.scale.draw(canvas, heading) - heading.x;
                }
                array.heading(canvas, heading);
            }
        }
    }
}
