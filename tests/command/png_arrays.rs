//! `.png` files as `--arg` and `--save`.

use std::fs;
use std::io::Cursor;

use png::{BitDepth, ColorType};
use serde_json::json;

use crate::folder::Folder;

const KERNELS: &str = "\
@kernel
def keep(a):
    pass

@kernel
def mirror(image, out):
    x, y = grid(2)
    r, g, b = image[y, out.shape[1] - 1 - x]
    out[y, x, 0], out[y, x, 1], out[y, x, 2] = r, g, b

@kernel
def grey(a: float32[:, :]):
    pass
";

const RGB: [u8; 6] = [255, 0, 10, 1, 2, 3];

fn folder() -> Folder {
    Folder::with(&[("k.tk", KERNELS)])
}

/// Two pixels side by side.
fn picture(colour: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&RGB[..]);
    }
    encoder
        .write_header()
        .unwrap()
        .write_image_data(samples)
        .unwrap();
    bytes
}

fn saved(folder: &Folder) -> ((u32, u32), ColorType, Vec<u8>) {
    let bytes = Cursor::new(fs::read(folder.path("out.png")).unwrap());
    let mut reader = png::Decoder::new(bytes).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut samples).unwrap();
    ((frame.width, frame.height), frame.color_type, samples)
}

#[test]
fn a_picture_gives_one_result_however_it_was_saved() {
    let folder = folder();
    let deep: Vec<u8> = RGB.iter().flat_map(|&it| [it, it]).collect();
    for bytes in [
        picture(ColorType::Rgb, BitDepth::Eight, &RGB),
        picture(ColorType::Rgb, BitDepth::Sixteen, &deep),
        picture(
            ColorType::Rgba,
            BitDepth::Eight,
            &[255, 0, 10, 255, 1, 2, 3, 255],
        ),
        picture(ColorType::Indexed, BitDepth::One, &[0b0100_0000]),
    ] {
        folder.write("IN.PNG", bytes);
        folder.output("run k.tk --kernel mirror --threads 2,1 --arg image=@IN.PNG --arg out=@IN.PNG --save out=out.png");
        assert_eq!(
            saved(&folder),
            ((2, 1), ColorType::Rgb, vec![1, 2, 3, 255, 0, 10])
        );
    }
}

#[test]
fn grey_has_two_dimensions_and_real_opacity_is_kept() {
    let folder = folder();
    folder.write(
        "grey.png",
        picture(ColorType::Grayscale, BitDepth::Eight, &[7, 200]),
    );
    let report = folder.json("run k.tk --kernel grey --arg a=@grey.png", 0);
    assert_eq!(report["arrays"]["a"], json!([7.0, 200.0]));
    let samples = [1, 2, 3, 255, 4, 5, 6, 128];
    folder.write(
        "glass.png",
        picture(ColorType::Rgba, BitDepth::Eight, &samples),
    );
    folder.output("run k.tk --kernel keep --arg a=@glass.png --save a=out.png");
    assert_eq!(saved(&folder), ((2, 1), ColorType::Rgba, samples.to_vec()));
}

#[test]
fn values_are_scaled_rounded_and_held_in_range() {
    let folder = folder();
    for (array, samples) in [
        ("[[-5,1],[255,300]]", [0, 1, 255, 255]),
        ("[[0,1],[1,0]]", [0, 1, 1, 0]),
        ("[[0.4,1.6],[nan,254.5]]", [0, 2, 0, 255]),
        ("[[0,0.2],[-0.1,1.01]]", [0, 51, 0, 255]),
        ("[[True,False],[False,True]]", [255, 0, 0, 255]),
    ] {
        folder.output(&format!(
            "run k.tk --kernel keep --arg a={array} --save a=out.png"
        ));
        assert_eq!(
            saved(&folder),
            ((2, 2), ColorType::Grayscale, samples.to_vec()),
            "{array}"
        );
    }
}

#[test]
fn what_is_no_picture_is_refused_before_the_run() {
    let folder = folder();
    let whole = picture(ColorType::Rgb, BitDepth::Eight, &RGB);
    let mut huge = Vec::new();
    drop(png::Encoder::new(&mut huge, 100_000, 100_000).write_header());
    folder.write("colour.png", &whole);
    folder.write("cut.png", &whole[..45]);
    folder.write("photo.png", b"\xff\xd8\xff\xe0\0\x10JFIF\0");
    folder.write("huge.png", huge);
    insta::assert_snapshot!(folder.transcript(
        2,
        &[
            "run k.tk --kernel keep --arg a=@cut.png",
            "run k.tk --kernel keep --arg a=@photo.png",
            "run k.tk --kernel keep --arg a=@huge.png",
            "run k.tk --kernel grey --arg a=@colour.png",
            "run k.tk --kernel keep --arg a=zeros(4) --save a=out.png",
            "run k.tk --kernel keep --arg a=zeros((3,8,8)) --save a=out.png",
        ]
    ));
    assert!(!folder.path("out.png").exists());
}
