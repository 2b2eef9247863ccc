//! How does a picture get its pixels? By rectangles and text, on the indexed palette.
//!
//! Whatever falls outside the canvas is dropped, so that no layout can make drawing fail.

use std::ops::Range;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::palette::{self, Color};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

pub const fn rect(x: usize, y: usize, width: usize, height: usize) -> Rect {
    Rect {
        x,
        y,
        width,
        height,
    }
}

impl Rect {
    pub fn right(self) -> usize {
        self.x + self.width
    }

    pub fn bottom(self) -> usize {
        self.y + self.height
    }

    /// The part of this width at the left.
    pub fn left(self, width: usize) -> Rect {
        Rect { width, ..self }
    }

    /// The part of this height at the top.
    pub fn top(self, height: usize) -> Rect {
        Rect { height, ..self }
    }

    /// One of `count` columns of equal width.
    pub fn column(self, index: usize, count: usize) -> Rect {
        let part = share(self.width, index, count);
        rect(self.x + part.start, self.y, part.len(), self.height)
    }

    /// One of `count` rows of equal height.
    pub fn row(self, index: usize, count: usize) -> Rect {
        let part = share(self.height, index, count);
        rect(self.x, self.y + part.start, self.width, part.len())
    }

    pub fn inset(self, margin: usize) -> Rect {
        let shrink = |length: usize| length.saturating_sub(2 * margin);
        rect(
            self.x + margin,
            self.y + margin,
            shrink(self.width),
            shrink(self.height),
        )
    }

    pub fn outset(self, margin: usize) -> Rect {
        let (x, y) = (self.x.saturating_sub(margin), self.y.saturating_sub(margin));
        rect(x, y, self.right() + margin - x, self.bottom() + margin - y)
    }

    /// Leaves a gap between neighbouring cells, if they are large enough to spare it.
    pub fn spaced(self) -> Rect {
        let shrink = |length: usize| length - usize::from(length >= 7);
        rect(self.x, self.y, shrink(self.width), shrink(self.height))
    }
}

/// Part `index` of `0..total` cut into `count` parts. Parts overlap rather than be empty.
pub fn share(total: usize, index: usize, count: usize) -> Range<usize> {
    let start = index * total / count;
    start..((index + 1) * total / count).max(start + 1).min(total)
}

#[derive(Clone, Copy)]
pub struct Font(FontWeight, RasterHeight);

pub const SMALL: Font = Font(FontWeight::Regular, RasterHeight::Size16);
pub const BODY: Font = Font(FontWeight::Regular, RasterHeight::Size20);
pub const HEADING: Font = Font(FontWeight::Bold, RasterHeight::Size20);
pub const TITLE: Font = Font(FontWeight::Bold, RasterHeight::Size24);

impl Font {
    pub fn width(self, text: &str) -> usize {
        glyphs(text).len() * self.advance()
    }

    fn advance(self) -> usize {
        get_raster_width(self.0, self.1)
    }

    fn height(self) -> usize {
        self.1.val()
    }
}

/// The font has Latin-1 only. Other letters become escapes, so that `α` and `β` still differ.
fn glyphs(text: &str) -> Vec<char> {
    let mut glyphs = Vec::new();
    for letter in text.chars() {
        match letter {
            _ if letter.is_whitespace() => glyphs.push(' '),
            '!'..='~' | '¡'..='¬' | '®'..='ÿ' => glyphs.push(letter),
            _ => glyphs.extend(format!("\\u{:04x}", u32::from(letter)).chars()),
        }
    }
    glyphs
}

#[derive(Clone)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Color>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Canvas {
        Canvas {
            width,
            height,
            pixels: vec![palette::PAPER; width * height],
        }
    }

    pub fn fill(&mut self, area: Rect, color: Color) {
        let (left, right) = (area.x.min(self.width), area.right().min(self.width));
        for y in area.y..area.bottom().min(self.height) {
            self.pixels[y * self.width + left..y * self.width + right].fill(color);
        }
    }

    /// Draws a border just inside `area`.
    pub fn outline(&mut self, area: Rect, thickness: usize, color: Color) {
        let (width, height) = (thickness.min(area.width), thickness.min(area.height));
        for y in [area.y, area.bottom() - height] {
            self.fill(Rect { y, height, ..area }, color);
        }
        for x in [area.x, area.right() - width] {
            self.fill(Rect { x, width, ..area }, color);
        }
    }

    /// Writes from the left of `area`, cut short if it must be. Returns where the text ends.
    pub fn text(&mut self, area: Rect, font: Font, ink: Color, text: &str) -> usize {
        let mut glyphs = glyphs(text);
        let room = area.width / font.advance();
        if glyphs.len() > room {
            glyphs.truncate(room);
            glyphs[room.saturating_sub(2)..].fill('.');
        }
        let top = (area.y + area.height / 2).saturating_sub(font.height() / 2);
        for (index, &glyph) in glyphs.iter().enumerate() {
            self.glyph(area.x + index * font.advance(), top, font, ink, glyph);
        }
        area.x + glyphs.len() * font.advance()
    }

    /// Writes up to the right of `area`. Returns where the text starts.
    pub fn text_right(&mut self, area: Rect, font: Font, ink: Color, text: &str) -> usize {
        let width = font.width(text).min(area.width);
        let x = area.right() - width;
        self.text(Rect { x, width, ..area }, font, ink, text);
        x
    }

    /// Writes in the middle of `area`, or not at all if the text does not fit.
    pub fn text_centered(&mut self, area: Rect, font: Font, ink: Color, text: &str) {
        let width = font.width(text);
        if width + 2 <= area.width && font.height() <= area.height + 2 {
            let x = area.x + (area.width - width) / 2;
            self.text(Rect { x, width, ..area }, font, ink, text);
        }
    }

    fn glyph(&mut self, left: usize, top: usize, font: Font, ink: Color, glyph: char) {
        let Some(raster) = get_raster(glyph, font.0, font.1) else {
            return;
        };
        for (y, row) in (top..self.height).zip(raster.rows()) {
            for (x, &coverage) in (left..self.width).zip(row) {
                if coverage > 0 {
                    let pixel = &mut self.pixels[y * self.width + x];
                    *pixel = palette::blend(*pixel, ink, coverage);
                }
            }
        }
    }
}
