//! How do canvases become files? A PNG holds one. A GIF holds the first, and then only what changes.

use super::canvas::Canvas;
use super::palette::{RGB, UNCHANGED};
use super::{HEIGHT, WIDTH};

/// Times are in hundredths of a second.
const PLAYING_TIME: usize = 1500;
const PAUSE: u16 = 200;

/// The encoders fail only on a failed write or an impossible size.
const IN_MEMORY: &str = "a canvas of bounded size can be encoded in memory";

pub fn png(canvas: &Canvas) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, canvas.width as u32, canvas.height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(RGB.as_flattened());
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header().expect(IN_MEMORY);
    writer.write_image_data(&canvas.pixels).expect(IN_MEMORY);
    writer.finish().expect(IN_MEMORY);
    bytes
}

/// A GIF that loops, built a frame at a time.
pub struct Animation {
    encoder: gif::Encoder<Vec<u8>>,
    shown: Option<Canvas>,
    delay: u16,
}

impl Animation {
    /// The more `frames` are to come, the faster they play.
    pub fn new(frames: usize) -> Animation {
        let mut encoder =
            gif::Encoder::new(Vec::new(), WIDTH as u16, HEIGHT as u16, RGB.as_flattened())
                .expect(IN_MEMORY);
        encoder.set_repeat(gif::Repeat::Infinite).expect(IN_MEMORY);
        Animation {
            encoder,
            shown: None,
            delay: (PLAYING_TIME / frames.max(1)).clamp(6, 70) as u16,
        }
    }

    pub fn push(&mut self, canvas: Canvas, pauses: bool) {
        let buffer = match &self.shown {
            Some(shown) => changes(shown, &canvas),
            None => canvas.pixels.clone(),
        };
        let frame = gif::Frame {
            width: canvas.width as u16,
            height: canvas.height as u16,
            delay: if pauses { PAUSE } else { self.delay },
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: buffer.into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).expect(IN_MEMORY);
        self.shown = Some(canvas);
    }

    pub fn finish(self) -> Vec<u8> {
        self.encoder.into_inner().expect(IN_MEMORY)
    }
}

/// The pixels of `after`, with those that `before` already shows made transparent.
fn changes(before: &Canvas, after: &Canvas) -> Vec<u8> {
    let mut pixels = vec![UNCHANGED; after.pixels.len()];
    let rows = before
        .pixels
        .chunks(after.width)
        .zip(after.pixels.chunks(after.width));
    for (changed, (old, new)) in pixels.chunks_mut(after.width).zip(rows) {
        if old != new {
            for x in (0..after.width).filter(|&x| old[x] != new[x]) {
                changed[x] = new[x];
            }
        }
    }
    pixels
}
