//! `.png` files. A picture is an array of `uint8`: rows, columns and, unless it is grey, channels.

use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, Encoder, Transformations};
use tgc_assembler::{DebugType, Dtype, Layout, Number, Placement, Scalar};
use tgc_diagnostics::{Code, naming, with_commas};
use tgc_simulator::Array;

use super::{Data, Origin, Values};
use crate::Refusal;

/// Enough for 8K. A small file can claim any size.
const MOST_PIXELS: u64 = 1 << 25;

/// By the number of channels, from 1.
const COLOURS: [ColorType; 4] = [
    ColorType::Grayscale,
    ColorType::GrayscaleAlpha,
    ColorType::Rgb,
    ColorType::Rgba,
];

pub(super) fn read(bytes: &[u8], origin: &Origin) -> Result<Data, Refusal> {
    let unreadable = |error: DecodingError| {
        Refusal::new(format!("this is not a whole PNG picture: {error}"))
            .help("export it as PNG; giving a JPEG that name does not make it one")
    };
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        let most = with_commas(MOST_PIXELS);
        let message = format!("{width} by {height} is over the limit of {most} pixels");
        return Err(Refusal::new(message).code(Code::Limit));
    }
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let stored = reader
        .next_frame(&mut samples)
        .map_err(unreadable)?
        .color_type
        .samples();

    // Many programs add a channel of opacity to every picture, and a kernel for RGB would trip on it.
    let pixels = samples.chunks_exact(stored);
    let is_opaque = stored % 2 == 0 && pixels.clone().all(|pixel| pixel[stored - 1] == u8::MAX);
    let channels = stored - usize::from(is_opaque);
    let shape = &[height, width, channels as u32][..if channels == 1 { 2 } else { 3 }];
    let numbers = (pixels.flat_map(|pixel| &pixel[..channels]))
        .map(|&sample| Scalar::from(Number::Int32(sample.into())).cast(Dtype::Uint8));
    let of = DebugType::contiguous(Dtype::Uint8, shape.len() as u8, Layout::C);
    let too_large =
        || Refusal::new("there is not enough memory for this picture").code(Code::Limit);
    Ok(Data {
        origin: origin.clone(),
        shape: shape.iter().map(|&size| size.into()).collect(),
        dtype: Dtype::Uint8,
        values: Values::Stored(Array::of_source(of, shape, numbers).ok_or_else(too_large)?),
    })
}

/// Whether an array can be written as a picture.
pub(super) fn check(name: &str, shape: &[u64]) -> Result<(), Refusal> {
    if matches!(shape, [_, _] | [_, _, 1..=4]) && !shape.contains(&0) {
        return Ok(());
    }
    let message = format!(
        "`{name}` has shape {}, which is not that of a picture",
        naming::shape(shape)
    );
    Err(Refusal::new(message)
        .help("a `.png` holds (rows, columns), or (rows, columns, 3) in colour"))
}

/// Gives no bytes for an array that [`check`] refuses.
pub(super) fn write(array: &Array) -> Vec<u8> {
    let Placement { dtype, shape, .. } = array.placement();
    let size = |axis: usize| shape.get(axis).copied().unwrap_or(1);
    let values = || array.scalars().map(|it| it.real().as_f64());
    let has_fractions = dtype == Dtype::Bool || dtype.is_float() || dtype.is_complex();
    // Rounding or a sharp filter overshoots 1, and a picture that never reaches 2 would be black.
    let is_in_ones = has_fractions && !values().any(|it| it.is_finite() && it >= 2.0);
    let scale = if is_in_ones { 255.0 } else { 1.0 };
    // The cast saturates, and makes `nan` black.
    let samples: Vec<u8> = values().map(|it| (it * scale).round() as u8).collect();

    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, size(1), size(0));
    encoder.set_color(COLOURS[size(2).clamp(1, 4) as usize - 1]);
    let written =
        (encoder.write_header()).and_then(|mut it| it.write_image_data(&samples).and(it.finish()));
    written.map(|()| bytes).unwrap_or_default()
}
