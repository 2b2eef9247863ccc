//! Which colours does a picture have? One fixed palette, since a GIF can hold only 256.
//!
//! The named colours are Okabe and Ito's, and values use viridis (Smith and van der Walt).
//! Both stay distinct under the common kinds of colour blindness.

use std::sync::{LazyLock, OnceLock};

/// An index into the palette.
pub type Color = u8;

pub const PAPER: Color = 0;
pub const INK: Color = 1;
pub const MUTED: Color = 2;
pub const RULE: Color = 3;
pub const WASH: Color = 4;
pub const BAR: Color = 5;
pub const READ: Color = 6;
pub const WRITE: Color = 7;
pub const EXECUTING: Color = 8;
pub const MASKED: Color = 9;
pub const WAITING: Color = 10;
pub const FINISHED: Color = 11;
pub const NOT_FINITE: Color = 12;
/// The same pink, which is never used for both in one panel.
pub const WAITING_IN_WARP: Color = NOT_FINITE;
/// The same grey, likewise.
pub const UNWRITTEN: Color = MASKED;
pub const ALERT: Color = 13;
/// Never drawn: in a GIF it means "as in the frame before".
pub const UNCHANGED: Color = 255;

const NAMED: [u32; 14] = [
    0xffffff, 0x1a1a1a, 0x5f5f5f, 0xc8c8c8, 0xf3f3f3, 0xa3adba, 0x0072b2, 0xd55e00, 0x009e73,
    0xe2e2e2, 0xf0c030, 0x404040, 0xcc79a7, 0xb3261e,
];
const VIRIDIS: [u32; 9] = [
    0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725,
];
const HEAT_LEVELS: usize = 128;
/// So many heat levels share a faded colour.
const LEVELS_PER_FADED: usize = 2;
/// Steps from no ink to full ink at the edge of a letter. More would only make files larger.
const COVERAGES: usize = 8;

/// Red, green and blue of every colour: the named ones, the heat scale, its faded form, then tints for text.
pub static RGB: LazyLock<Vec<[u8; 3]>> = LazyLock::new(|| {
    let mut colors = NAMED.map(channels).to_vec();
    colors.extend((0..HEAT_LEVELS).map(|level| {
        let position = fraction(level, HEAT_LEVELS) * (VIRIDIS.len() - 1) as f64;
        let stop = (position as usize).min(VIRIDIS.len() - 2);
        let (from, to) = (channels(VIRIDIS[stop]), channels(VIRIDIS[stop + 1]));
        mix(from, to, position - stop as f64)
    }));
    for level in (0..HEAT_LEVELS).step_by(LEVELS_PER_FADED) {
        colors.push(mix(
            colors[NAMED.len() + level],
            channels(NAMED[usize::from(PAPER)]),
            0.72,
        ));
    }
    for (ink, tints) in [(INK, 32), (ALERT, COVERAGES)] {
        let (paper, ink) = (colors[usize::from(PAPER)], colors[usize::from(ink)]);
        colors.extend((1..tints - 1).map(|tint| mix(paper, ink, fraction(tint, tints))));
    }
    colors.resize(256, channels(NAMED[usize::from(PAPER)]));
    colors
});

/// The colour at `position`, from 0 to 1, on the heat scale.
pub fn heat(position: f64) -> Color {
    let level = (position.clamp(0.0, 1.0) * (HEAT_LEVELS - 1) as f64).round();
    NAMED.len() as Color + level as Color
}

/// A heat colour as if seen through thin paper. Others stay as they are.
pub fn faded(color: Color) -> Color {
    match usize::from(color).checked_sub(NAMED.len()) {
        Some(level) => (NAMED.len() + HEAT_LEVELS + level / LEVELS_PER_FADED) as Color,
        None => color,
    }
}

/// Dark or light, whichever can be read on `background`.
pub fn ink_on(background: Color) -> Color {
    let [red, green, blue] = RGB[usize::from(background)].map(u32::from);
    if 3 * red + 6 * green + blue > 1250 {
        INK
    } else {
        PAPER
    }
}

/// The palette's closest colour to `ink` laid over `background`, covering 0 to 255 parts of it.
pub fn blend(background: Color, ink: Color, coverage: u8) -> Color {
    static BLENDS: [OnceLock<Vec<OnceLock<[Color; COVERAGES]>>>; NAMED.len()] =
        [const { OnceLock::new() }; NAMED.len()];
    let backgrounds = BLENDS[usize::from(ink)].get_or_init(|| vec![OnceLock::new(); 256]);
    let steps = backgrounds[usize::from(background)].get_or_init(|| {
        let (from, to) = (RGB[usize::from(background)], RGB[usize::from(ink)]);
        std::array::from_fn(|step| closest(mix(from, to, fraction(step, COVERAGES))))
    });
    steps[usize::from(coverage) * COVERAGES / 256]
}

fn closest(wanted: [u8; 3]) -> Color {
    let distance = |color: &Color| -> u32 {
        let pairs = RGB[usize::from(*color)].into_iter().zip(wanted);
        pairs.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    (0..UNCHANGED).min_by_key(distance).unwrap_or(PAPER)
}

fn fraction(step: usize, steps: usize) -> f64 {
    step as f64 / (steps - 1) as f64
}

fn channels(hex: u32) -> [u8; 3] {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue]
}

fn mix(from: [u8; 3], to: [u8; 3], part: f64) -> [u8; 3] {
    std::array::from_fn(|i| {
        (f64::from(from[i]) * (1.0 - part) + f64::from(to[i]) * part).round() as u8
    })
}
