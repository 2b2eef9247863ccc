//! Types that the machine lacks, as each tool shows them: in the user's own names and indices.

use std::fs;

use assert_cmd::assert::OutputAssertExt;
use insta::assert_snapshot;

use crate::folder::Folder;

const WAVES: &str = "\
import numpy as np
from numba import cuda

POINT = np.dtype([('x', np.float32), ('at', np.int32, (2,))])

@cuda.jit
def waves(z, columns, big, half, points):
    tile = cuda.shared.array((2, 2), np.complex64)
    t = cuda.threadIdx.x
    w = z[1, t] + 0.5 + t * 1j
    n = big[0] - np.uint64(t + 1)
    back = columns[::-1, 1]
    p = points[t]
    tile[t, 1] = w
    z[1, t] = w
    big[t + 1] = n
    half[0, 0, 1, t] = 0.1
    p.at[1] = back[t]
    w = 2.5
    p.x = w

z, big, half = np.zeros((2, 3), np.complex64), np.zeros(3, np.uint64), np.zeros((1, 1, 2, 2), np.float16)
points = np.zeros(2, POINT)
waves[1, 2](z, np.arange(6).reshape(2, 3).T, big, half, points)
print(z, big, half, points)
";

const RACES: &str = "\
import numpy as np
from numba import cuda

POINT = np.dtype([('x', np.float32), ('at', np.int32, (2,))])

@cuda.jit
def races(z, back, deep, points, zero):
    tile = cuda.shared.array((2, 3), np.complex64)
    spots = cuda.shared.array(3, POINT)
    own = cuda.local.array((2, 2, 2, 2), np.uint64)
    t = cuda.threadIdx.x
    z[1, 2 + OFFSET] = t * 1j
    back[1 + OFFSET, 0] = t
    deep[1, 0, 1, 1 + OFFSET] = t
    points[2 + OFFSET].at[1] = t
    points[1 + OFFSET].x = t
    z[0, t] = tile[1, t]
    z[0, t] = spots[2].at[t]
    z[0, t] = own[1, 0, 1, t]

z = np.zeros((2, 3), np.complex128)
races[1, 2](z, np.zeros((4, 3))[::-2, 1:], np.zeros((2, 2, 2, 2)), np.zeros(3, POINT), np.zeros(1, np.int32))
later = np.empty((2, 3), np.complex64)
print(later[1, 2])
";

const SCALE: &str = "\
from numba import cuda

@cuda.jit
def scale(a, by):
    i = cuda.grid(1)
    a.flat[i] = a.flat[i] * by

@cuda.jit('void(float16[:], uint64, complex64)')
def signed(h, n, z):
    h[0] = z.imag
    print(n, z)

@cuda.jit
def square(n, a):
    print(n * n, a.strides)
";

fn headlines(folder: &Folder, line: &str) -> String {
    let report = folder.json(line, 1);
    let found = report["diagnostics"].as_array().unwrap().iter();
    found
        .map(|it| format!("{}: {}\n", it["line"], it["message"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_run_names_elements_as_the_source_does() {
    let folder = Folder::with(&[("races.py", &RACES.replace("OFFSET", "zero[0]"))]);
    let found = headlines(&folder, "run races.py");
    assert_snapshot!(found);
    folder
        .command("build races.py -o races.tgb")
        .assert()
        .success();
    assert_eq!(headlines(&folder, "run races.tgb"), found);
}

const VIEWS: &str = "\
import numpy as np
from numba import cuda

@cuda.jit
def races(m, n, o, zero):
    tile = cuda.shared.array((2, 3), np.int32)
    t, i = cuda.threadIdx.x, zero[0]
    col = m[:, 1]
    col[i] = t
    n.T[i, 1] = t
    o[:, 1][i] = t
    back = tile[1, ::-1]
    m[1, t] = back[i]

races[1, 2](np.zeros((2, 3)), np.zeros((2, 3)), np.zeros((2, 3)), np.zeros(1, np.int32))
odd = np.empty(8)[1::2]
for i in range(2, 3):
    print(odd[i])
tail = np.empty(8)[5:]
tail[0] = 1
print(tail)
waves = np.empty((2, 2), np.complex64)
waves[0] = 1
print(waves)
gaps = np.empty((3, 4))[::2, 1::2]
gaps[0] = 1
print(gaps)
end = np.empty(8)[4:]
end[:2] = 1
print(end.sum())
";

#[test]
fn a_run_names_an_element_of_a_view_as_it_is_written() {
    let folder = Folder::with(&[("views.py", VIEWS)]);
    let found = headlines(&folder, "run views.py");
    assert_snapshot!(found);
    assert_eq!(headlines(&folder, "run -O0 views.py"), found);
}

#[test]
fn one_record_prints_as_in_numpy() {
    let source = "\
import numpy as np
from numba import cuda

MIXED = np.dtype([('x', np.float32), ('z', np.complex64), ('at', np.float32, (2,)), ('m', np.int16, (2, 2)), ('c', np.complex128, (2,)), ('b', np.bool_, (2,))])

@cuda.jit
def show(a):
    print(a[0])

a = np.zeros(1, MIXED)
a['x'][0], a['z'][0], a['at'][0, 1], a['m'][0, 0, 1], a['c'][0, 1], a['b'][0, 0] = 0.1, 0.1 + 2j, 20, -20, 2.5j, True
print(a[0])
show[1, 1](a)
";
    let line = "(0.1, 0.1+2.j, [0.0, 20.0], [[  0, -20], [  0,   0]], [0.+0.j , 0.+2.5j], [ True, False])\n";
    let folder = Folder::with(&[("a.py", source)]);
    folder.output("build a.py -o a.tgb");
    folder.write("a.tir", folder.output("build a.py --emit ir"));
    for file in ["a.py", "a.tgb", "a.tir"] {
        assert_eq!(
            folder.output(&format!("run {file}")),
            line.repeat(2),
            "{file}"
        );
    }
}

#[test]
fn analysis_names_elements_as_the_source_does() {
    let folder = Folder::with(&[("races.py", &RACES.replace(" + OFFSET", ""))]);
    assert_snapshot!(headlines(&folder, "check --static races.py"));
}

#[test]
fn source_types_survive_every_form() {
    let folder = Folder::with(&[("waves.py", WAVES)]);
    let printed = folder.output("run waves.py");
    assert_snapshot!(printed);
    let text = folder.output("build waves.py -O0 --emit asm");
    assert!(text.starts_with(".version 2\n"));
    folder.write("waves.tgpu", &text);
    folder
        .command("asm waves.tgpu -o waves.tgb")
        .assert()
        .success();
    assert_eq!(folder.output("disasm waves.tgb"), text);
    folder.write("waves.tir", folder.output("build waves.py -O0 --emit ir"));
    for file in ["waves.tgpu", "waves.tgb", "waves.tir"] {
        assert_eq!(folder.output(&format!("run {file}")), printed, "{file}");
    }
    let types = |text: &str| {
        let mut lines: Vec<String> = text
            .lines()
            .filter(|it| it.starts_with(".type"))
            .map(str::to_owned)
            .collect();
        lines.sort();
        lines.dedup();
        lines
    };
    assert_eq!(
        types(&folder.output("build waves.tir -O0 --emit asm")),
        types(&text)
    );
    assert!(types(&text).contains(&".type array tile \"shared complex64[:,:]\" 2 2".to_owned()));
}

#[test]
fn a_source_type_must_fit_its_machine_values() {
    let folder = Folder::with(&[
        (
            "short.tgpu",
            ".kernel k z: float32\n.type parameter z \"complex64\"\n    HALT\n",
        ),
        (
            "nameless.tgpu",
            ".kernel k z: int64\n.type parameter y \"uint64\"\n    HALT\n",
        ),
        (
            "outside.tgpu",
            ".host\n    PRINT \"{strided int32[:]}\", 0, 0, 5, 1, 0\n",
        ),
    ]);
    assert_snapshot!(folder.transcript(
        1,
        &["run short.tgpu", "run nameless.tgpu", "run outside.tgpu"]
    ));
}

#[test]
fn a_direct_launch_takes_and_saves_every_type() {
    let folder = Folder::with(&[("k.py", SCALE)]);
    let scale = "run k.py --kernel scale --threads 2";
    assert_snapshot!(folder.transcript(
        0,
        &[
            &format!("{scale} --arg a=[0.5+1j,2] --arg by=2j --save a=z.npy"),
            &format!("{scale} --arg a=@z.npy --arg by=1 --save a=z.csv"),
            &format!("{scale} --arg a=@z.csv --arg by=1 --save a=z.json"),
            &format!("{scale} --arg a=@z.json --arg by=1"),
            &format!("{scale} --arg a=ones((1,2,1,2),float16) --arg by=0.1 --save a=h.npy"),
            &format!("{scale} --arg a=@h.npy --arg by=2"),
            "run k.py --kernel signed --arg h=zeros(2) --arg n=18446744073709551615 --arg z=1+0.1j",
            "run k.py --kernel square --arg n=100000 --arg a=arange(2)",
        ]
    ));
    assert_eq!(folder.read("z.csv"), "-2+1j\n4j\n");
    assert_snapshot!(folder.transcript(
        2,
        &[
            "run k.py --kernel signed --arg h=[1e5] --arg n=1 --arg z=1",
            "run k.py --kernel signed --arg h=[1j] --arg n=1 --arg z=1",
            "run k.py --kernel signed --arg h=[1] --arg n=-1 --arg z=1",
        ]
    ));
}

fn npy(descr: &str, fortran_order: &str, shape: &str, body: &[u8]) -> Vec<u8> {
    let quote = if descr.starts_with('[') { "" } else { "'" };
    let header = format!(
        "{{'descr': {quote}{descr}{quote}, 'fortran_order': {fortran_order}, 'shape': {shape}}}\n"
    );
    [
        b"\x93NUMPY\x01\x00",
        &[header.len() as u8, 0][..],
        header.as_bytes(),
        body,
    ]
    .concat()
}

#[test]
fn a_file_keeps_its_order_and_type_where_the_kernel_can_take_them() {
    let plain = "def twice(a: int64[:]):\n    a[0] *= 2\n\n@kernel\ndef k(a):\n    twice(a)\n";
    let folder = Folder::with(&[("k.py", SCALE), ("plain.tk", plain)]);
    folder.write("f.npy", npy("|u1", "True", "(2, 3)", &[1, 4, 2, 5, 3, 6]));
    folder.write(
        "u.npy",
        npy("<u8", "False", "(1,)", &[7, 0, 0, 0, 0, 0, 0, 0]),
    );
    let printed = folder.output("run k.py --kernel square --arg n=2 --arg a=@f.npy --save a=c.npy");
    assert_eq!(printed, "4 (1, 2)\na = [[1 2 3]\n     [4 5 6]]\n");
    assert!(
        fs::read(folder.path("c.npy"))
            .unwrap()
            .ends_with(&[1, 2, 3, 4, 5, 6])
    );
    assert_eq!(folder.output("run plain.tk --arg a=@u.npy"), "a = [14]\n");
}

#[test]
fn records_go_from_file_to_file_with_their_padding() {
    let source = "\
import numpy as np
POINT = np.dtype([('on', bool), ('z', complex64), ('at', int16, (2,))])

@kernel
def move(points):
    p = points[threadIdx.x]
    p.z *= 1j
    p.at[1] += p.on

move[1, 2](zeros(2, POINT))
";
    let descr = "[('on', '|b1'), ('', '|V3'), ('z', '<c8'), ('at', '<i2', (2, )), ('', '|V4')]";
    let record = |on: u8, [real, imaginary]: [f32; 2], at: u8| {
        let z = [real, imaginary].map(f32::to_le_bytes).concat();
        [&[on, 0, 0, 0], &z[..], &[7, 0, at, 0], &[0; 4]].concat()
    };
    let body = [record(1, [1.0, 2.0], 3), record(0, [3.0, 4.0], 5)].concat();
    let folder = Folder::with(&[("k.tk", source)]);
    folder.write("in.npy", npy(descr, "False", "(2,)", &body));
    folder.write("other.npy", npy("[('on', '|b1')]", "False", "(1,)", &[0]));
    folder.output("build k.tk -o k.tgpu");
    for file in ["k.tk", "k.tgpu"] {
        let flags =
            "--threads 2 --arg points=@in.npy --save points=out.npy --save points.at=at.csv";
        assert_eq!(
            folder.output(&format!("run {file} {flags}")),
            "points.on = [ True False]\npoints.z = [-2.+1.j -4.+3.j]\npoints.at = [[7 4]\n             [7 5]]\n"
        );
        let saved = fs::read(folder.path("out.npy")).unwrap();
        assert!(String::from_utf8_lossy(&saved).contains(descr));
        assert!(saved.ends_with(&[record(1, [-2.0, 1.0], 4), record(0, [-4.0, 3.0], 5)].concat()));
        assert_eq!(folder.read("at.csv"), "7,4\n7,5\n");
    }
    folder.write("script", "continue\nprint points[0]\n");
    let mut debug = folder.command("debug k.tk --arg points=@in.npy");
    let done = debug
        .stdin(fs::File::open(folder.path("script")).unwrap())
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&done.stdout)
            .ends_with("points[0] = (on=True, z=(-2+1j), at=[7, 4])\n")
    );
    folder.write("plain.tk", "@kernel\ndef k(a: int32[:]):\n    a[0] = 1\n");
    assert_snapshot!(folder.transcript(
        2,
        &[
            "run k.tk --arg points=@in.npy --save points=out.csv",
            "run k.tgpu --arg points=@other.npy",
            "run k.tgpu --arg points=zeros(2)",
            "run k.tgpu --arg points=@in.npy --arg points.z=zeros(2)",
            "run plain.tk --arg a=@in.npy",
        ]
    ));
}

#[test]
fn the_debugger_shows_source_values() {
    let script = "break 19\ncontinue\nthread 1\ninfo locals\ninfo arrays\nprint z[1, 1]\nprint z[1].imag\nprint w.real + 1\n\
        print n > 0\nprint w * 2\nprint back[0]\nprint columns[2, 1]\nprint points[1].at[1]\nprint p\nwho z[1, 1]\nnext\nprint w\n";
    let folder = Folder::with(&[("waves.py", WAVES), ("script", script)]);
    let mut command = folder.command("debug waves.py");
    let done = command
        .stdin(fs::File::open(folder.path("script")).unwrap())
        .output()
        .unwrap();
    assert_snapshot!(String::from_utf8_lossy(
        &[done.stdout, done.stderr].concat()
    ));
}

#[test]
fn the_page_has_each_array_in_its_source_type_and_shape() {
    let folder = Folder::with(&[("waves.py", WAVES)]);
    folder
        .command("view waves.py -o waves.html")
        .assert()
        .success();
    let page = folder.read("waves.html");
    for (name, dtype) in [
        ("z.imag", "float32"),
        ("big", "uint64"),
        ("half", "float16"),
        ("points.at", "int32"),
    ] {
        let start = page.find(&format!("\"name\":\"{name}\"")).expect(name);
        let array = page[start..].split('}').next().unwrap();
        assert!(array.contains(&format!("\"type\":\"{dtype}\"")), "{array}");
    }
    assert!(page.contains("\"fullShape\":[1,1,2,2]"));
}
