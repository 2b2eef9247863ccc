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
const UNWRITTEN: Rgb = MASKED_OFF;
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

/// The values start at 1000 and the output at 0, so the two ranges differ.
const TRANSPOSE: &str = indoc! {"
    @kernel
    def transpose(a, out):
        for row in range(40):
            out[threadIdx.x, row] = a[row, threadIdx.x]

    a = arange(1000, 2600, dtype=int32).reshape(40, 40)
    transpose[1, 40](a, zeros((40, 40), int32))
"};

/// Each launch paints a quarter at a time, and the second paints brighter.
const PAINT: &str = indoc! {"
    @kernel
    def paint(canvas, shade):
        for column in range(64):
            canvas[grid(1), column] = shade

    canvas = zeros((64, 64), int32)
    paint[4, 16](canvas, 1)
    paint[4, 16](canvas, 2)
"};

/// The box around some touching pixels.
#[derive(Clone, Copy, Debug)]
struct Patch {
    x: usize,
    y: usize,
    width: usize,
    height: usize,
}

impl Patch {
    /// The middle of a cell, if this is a square of `side` by `side` cells.
    fn middle(&self, side: usize, row: usize, column: usize) -> (usize, usize) {
        let along = |length: usize, index: usize| (2 * index + 1) * length / (2 * side);
        (
            self.x + along(self.width, column),
            self.y + along(self.height, row),
        )
    }
}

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

    fn cell(&self, square: &Patch, side: usize, row: usize, column: usize) -> Rgb {
        let (x, y) = square.middle(side, row, column);
        self.at(x, y)
    }

    /// The patches of the wanted colours that are larger than letters, in reading order.
    fn patches(&self, is_wanted: impl Fn(Rgb) -> bool) -> Vec<Patch> {
        let color = |pixel: usize| self.at(pixel % WIDTH, pixel / WIDTH);
        let mut is_left: Vec<bool> = (0..self.pixels.len())
            .map(|it| is_wanted(color(it)))
            .collect();
        let mut patches = Vec::new();
        for first in 0..is_left.len() {
            if !is_left[first] {
                continue;
            }
            let (mut left, mut right, mut bottom, mut stack) = (WIDTH, 0, 0, vec![first]);
            while let Some(pixel) = stack.pop() {
                if is_left.get_mut(pixel).is_some_and(std::mem::take) {
                    (left, right) = (left.min(pixel % WIDTH), right.max(pixel % WIDTH));
                    bottom = bottom.max(pixel / WIDTH);
                    stack.extend([pixel - 1, pixel + 1, pixel - WIDTH, pixel + WIDTH]);
                }
            }
            let (x, y) = (left, first / WIDTH);
            let (width, height) = (right + 1 - x, bottom + 1 - y);
            if height > 24 {
                patches.push(Patch {
                    x,
                    y,
                    width,
                    height,
                });
            }
        }
        patches
    }

    /// The heatmaps of square matrices. Their cells must be too small for gaps.
    fn squares(&self) -> Vec<Patch> {
        let is_grey = |color: Rgb| color.iter().all(|it| it.abs_diff(color[0]) < 24);
        let mut patches = self.patches(|color| !is_grey(color) && color != EXECUTING);
        patches.retain(|patch| patch.width.abs_diff(patch.height) <= 4);
        patches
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

fn png(program: &str, flags: &str) -> Picture {
    let mut reader = png::Decoder::new(view(program, "it.png", flags))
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
        [0, 1, 2, 3].map(|cell| frame.column(460 + 96 * cell).any(|color| color == WRITTEN));
    assert_eq!(written, [true, false, true, false]);
    assert!(!frame.shows(READ) && !frame.shows(ALERT));
}

#[test]
fn the_png_has_time_from_left_to_right() {
    let picture = png(EVENS, "");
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
    assert!(png(&race, "").shows(ALERT));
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
        assert!(png(&program, "").shows(EXECUTING));
        let run = gif(&program, &format!("--style {style} --whole-run"));
        assert!(run.last().unwrap().shows(NOT_FINITE));
    }
}

#[test]
fn the_sums_of_a_reduction_have_the_room_and_are_never_flat() {
    let frames = gif(&repository_text("examples/reduction.tk"), "--step barrier");
    assert!(frames.len() > 6);
    for frame in &frames[1..] {
        let bars = frame.patches(|color| [BAR, READ, WRITTEN].contains(&color));
        let tallest = bars.iter().max_by_key(|bar| bar.height).unwrap();
        assert!(tallest.height > 140 && tallest.width > 12, "{tallest:?}");
    }
}

#[test]
fn a_transposed_value_keeps_its_colour() {
    let (frames, still) = (gif(TRANSPOSE, "--frames 2"), png(TRANSPOSE, ""));
    let (slide, strip) = (frames[1].squares(), still.squares());
    // Those of the start and the end. Between them, the strip's squares are faded.
    assert_eq!((slide.len(), strip.len()), (2, 4));
    assert!(slide[0].width > 300);
    for (picture, a, out) in [
        (&frames[1], slide[0], slide[1]),
        (&still, strip[1], strip[3]),
    ] {
        for (row, column) in [(2, 30), (17, 5), (33, 20)] {
            let color = picture.cell(&a, 40, row, column);
            assert_eq!(color, picture.cell(&out, 40, column, row));
            assert_ne!(color, picture.cell(&out, 40, row, column));
        }
    }
    assert_eq!(still.cell(&strip[2], 40, 20, 20), LOWEST);
}

#[test]
fn the_planes_of_a_cube_stand_apart() {
    let program = indoc! {"
        @kernel
        def raise_middle(cube):
            for row in range(36):
                cube[1, row, threadIdx.x] = 1

        raise_middle[1, 36](zeros((3, 36, 36), int32))
    "};
    let last = gif(program, "--frames 2").pop().unwrap();
    let middles = last
        .squares()
        .into_iter()
        .map(|it| last.cell(&it, 36, 20, 20));
    assert_eq!(middles.collect::<Vec<_>>(), [LOWEST, HIGHEST, LOWEST]);
}

#[test]
fn an_inner_outline_shows_the_way_of_a_warp() {
    let program = repository_text("examples/performance/transpose.tk");
    let frames = gif(&program, "--launch 0");
    let frame = frames.iter().find(|frame| frame.shows(WRITTEN)).unwrap();
    let lines = |colors: Vec<Rgb>, color| {
        let runs = colors.chunk_by(|a, b| a == b);
        runs.filter(|run| run[0] == color && run.len() > 1).count()
    };
    // How many lines of an outline lie across it, and how many run down it.
    let crossings = |color| {
        let (x, y) = frame.patches(|it| it == color)[0].middle(1, 0, 0);
        let row = (0..WIDTH).map(|x| frame.at(x, y)).collect();
        (
            lines(frame.column(x).skip(90).collect(), color),
            lines(row, color),
        )
    };
    assert_eq!((crossings(READ), crossings(WRITTEN)), ((3, 2), (2, 3)));
}

#[test]
fn the_whole_run_fills_in_block_by_block_and_launch_by_launch() {
    let quarters = |picture: &Picture, square: &Patch| {
        let shade = |row| match picture.cell(square, 64, row, 32) {
            LOWEST => '0',
            HIGHEST => '2',
            _ => '1',
        };
        String::from_iter([8, 24, 40, 56].map(shade))
    };
    let frames = gif(PAINT, "--whole-run");
    let square = frames[0].squares()[0];
    assert!(square.width > 400);
    let seen: Vec<String> = frames.iter().map(|it| quarters(it, &square)).collect();
    assert_eq!(
        seen.join(" "),
        "0000 1000 1100 1110 1111 1111 2111 2211 2221 2222"
    );

    let few = gif(PAINT, "--whole-run --frames 3");
    let seen: Vec<String> = few.iter().map(|it| quarters(it, &square)).collect();
    assert_eq!(seen, ["0000", "1111", "2222"]);

    let still = png(PAINT, "--whole-run");
    let seen: Vec<String> = still
        .squares()
        .iter()
        .map(|it| quarters(&still, it))
        .collect();
    assert_eq!(seen, ["0000", "1111", "2222"]);
}

#[test]
fn a_single_named_word_is_drawn_as_an_array_of_one() {
    let folder = Folder::with(&[("it.tgpu", &repository_text("examples/classic_sort.tgpu"))]);
    for flags in ["", "--whole-run"] {
        let line = format!("view it.tgpu -o it.gif --frames 2 --style heatmap {flags}");
        assert!(folder.command(&line).output().unwrap().status.success());
    }
}

#[test]
fn a_cell_is_grey_until_it_is_written_even_with_zero() {
    let program = indoc! {"
        @kernel
        def clear(a):
            for row in range(20):
                a[row, threadIdx.x] = 0

        clear[1, 40](empty((40, 40), int32))
    "};
    for flags in ["--frames 2", "--whole-run"] {
        let frames = gif(program, flags);
        let square = frames[0].patches(|color| color == UNWRITTEN)[0];
        let halves = |frame: &Picture| [10, 30].map(|row| frame.cell(&square, 40, row, 20));
        assert_eq!(halves(&frames[0]), [UNWRITTEN; 2]);
        assert_eq!(halves(&frames[1]), [LOWEST, UNWRITTEN]);
    }
}
