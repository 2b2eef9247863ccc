//! The GIF and the PNG of `tgc view`, decoded and read as a viewer would read them.

use std::fs::File;
use std::io::BufReader;

use indoc::indoc;

use crate::folder::{Folder, repository_text};

type Rgb = [u8; 3];

const BAR: Rgb = [0xa3, 0xad, 0xba];
const READ: Rgb = [0x00, 0x72, 0xb2];
const WRITTEN: Rgb = [0xd5, 0x5e, 0x00];
const EXECUTING: Rgb = [0x00, 0x9e, 0x73];
const MASKED_OFF: Rgb = [0xe2, 0xe2, 0xe2];
const NOT_FINITE: Rgb = [0xcc, 0x79, 0xa7];
const ALERT: Rgb = [0xb3, 0x26, 0x1e];
const LOWEST: Rgb = [0x44, 0x01, 0x54];
const HIGHEST: Rgb = [0xfd, 0xe7, 0x25];

const WIDTH: usize = 1280;

const EVENS: &str = indoc! {"
    @kernel
    def evens(a):
        if threadIdx.x % 2 == 0:
            a[threadIdx.x] = 9

    evens[1, 4](zeros(4, int32))
"};

struct Picture {
    palette: Vec<u8>,
    pixels: Vec<u8>,
}

impl Picture {
    fn at(&self, x: usize, y: usize) -> Rgb {
        self.palette.as_chunks().0[usize::from(self.pixels[y * WIDTH + x])]
    }

    fn column(&self, x: usize) -> impl Iterator<Item = Rgb> {
        (0..self.pixels.len() / WIDTH).map(move |y| self.at(x, y))
    }

    /// Whether the colour shows below the header, where the legend has it anyway.
    fn shows(&self, color: Rgb) -> bool {
        let index = self.palette.chunks(3).position(|entry| entry == color);
        self.pixels[90 * WIDTH..].contains(&(index.unwrap() as u8))
    }
}

fn view(program: &str, output: &str, flags: &str) -> BufReader<File> {
    let folder = Folder::with(&[("it.tk", program)]);
    let done = folder
        .command(&format!("view it.tk -o {output} {flags}"))
        .output()
        .unwrap();
    assert!(matches!(done.status.code(), Some(0 | 1)), "{done:?}");
    BufReader::new(File::open(folder.path(output)).unwrap())
}

/// Each frame, laid over those before it.
fn gif(program: &str, flags: &str) -> Vec<Picture> {
    let mut decoder = gif::DecodeOptions::new()
        .read_info(view(program, "it.gif", flags))
        .unwrap();
    let palette = decoder.global_palette().unwrap().to_vec();
    let mut pictures: Vec<Picture> = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let mut pixels = frame.buffer.to_vec();
        if let Some(before) = pictures.last() {
            for (pixel, &old) in pixels.iter_mut().zip(&before.pixels) {
                if Some(*pixel) == frame.transparent {
                    *pixel = old;
                }
            }
        }
        pictures.push(Picture {
            palette: palette.clone(),
            pixels,
        });
    }
    pictures
}

fn png(program: &str) -> Picture {
    let mut reader = png::Decoder::new(view(program, "it.png", ""))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    Picture {
        palette: reader.info().palette.as_deref().unwrap().to_vec(),
        pixels,
    }
}

#[test]
fn the_bars_of_the_sort_end_in_order() {
    let frames = gif(
        &repository_text("examples/odd_even_sort.tk"),
        "--style bars --frames 8",
    );
    assert!((4..=8).contains(&frames.len()), "{} frames", frames.len());
    let heights = |picture: &Picture| -> Vec<usize> {
        // The longest run, since the edges of letters may be the same grey.
        let height = |bar: usize| {
            let column: Vec<Rgb> = picture.column(20 + 39 * bar).collect();
            column
                .split(|&color| color != BAR)
                .map(<[Rgb]>::len)
                .max()
                .unwrap()
        };
        (0..32).map(height).collect()
    };
    let (mut first, last) = (heights(&frames[0]), heights(frames.last().unwrap()));
    assert!(!first.is_sorted());
    first.sort();
    assert_eq!(first, last);
}

#[test]
fn a_branch_shows_in_the_mask_beside_its_writes() {
    let frames = gif(EVENS, "");
    let writing: Vec<_> = frames.iter().filter(|frame| frame.shows(WRITTEN)).collect();
    assert_eq!(writing.len(), 1);
    let frame = writing[0];
    let mask = frame
        .column(140)
        .position(|color| color == EXECUTING)
        .unwrap();
    let colors = [0, 1, 2, 3].map(|thread| frame.at(140 + 256 * thread, mask));
    assert_eq!(colors, [EXECUTING, MASKED_OFF, EXECUTING, MASKED_OFF]);
    let written =
        [0, 1, 2, 3].map(|cell| frame.column(20 + 96 * cell).any(|color| color == WRITTEN));
    assert_eq!(written, [true, false, true, false]);
    assert!(!frame.shows(READ) && !frame.shows(ALERT));
}

#[test]
fn the_png_has_time_from_left_to_right() {
    let picture = png(EVENS);
    let cells = |x| [0, 1, 2, 3].map(|cell| picture.at(x, 94 + 20 * cell));
    assert_eq!(cells(140), [LOWEST; 4]);
    assert_eq!(cells(1150), [HIGHEST, LOWEST, HIGHEST, LOWEST]);
    assert!(!picture.shows(ALERT));
}

#[test]
fn a_race_is_marked_once_it_has_happened() {
    let race = EVENS.replace("a[threadIdx.x] = 9", "a[0] = threadIdx.x");
    let frames = gif(&race, "");
    assert!(!frames[0].shows(ALERT));
    assert!(frames.last().unwrap().shows(ALERT));
    assert!(png(&race).shows(ALERT));
}

#[test]
fn awkward_arrays_are_drawn_for_any_size_of_block() {
    let program = indoc! {"
        @kernel
        def größe(α, empty, cube, huge):
            α[threadIdx.x] = 1.0 / α[threadIdx.x] - α[threadIdx.x] / α[threadIdx.x]
            huge[threadIdx.x] = empty.size + cube[1, 1, 1]

        größe[1, THREADS](zeros(1024), zeros(0), ones((3, 4, 5)), zeros(200000))
    "};
    for (threads, style) in [("1", "heatmap"), ("1024", "bars")] {
        let program = program.replace("THREADS", threads);
        let frames = gif(&program, &format!("--style {style}"));
        assert!(!frames[0].shows(NOT_FINITE));
        assert!(frames.last().unwrap().shows(NOT_FINITE));
        assert!(png(&program).shows(EXECUTING));
    }
}
