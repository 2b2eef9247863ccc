//! `--kernel`, `--blocks`, `--threads`, `--arg` and `--save`.

use serde_json::json;

use crate::folder::{Folder, codes};

const KERNELS: &str = "\
@kernel
def scale(values, factor=2):
    values[grid(1)] *= factor

@kernel
def number(table: float32[:, :], start: int):
    x, y = grid(2)
    table[y, x] += start + 10 * y + x

@kernel
def gather(values, where):
    values[0] = values[where[0]]

@kernel
def mark(cube: bool[:, :, :]):
    cube[0, 0, 0] = True

print('host code')
scale[1, 1](zeros(1, int32), 2)
scale[1, 1](zeros(1, float32), 2)
";

fn folder() -> Folder {
    Folder::with(&[
        ("k.tk", KERNELS),
        (
            "one.tk",
            "@kernel\ndef show(n):\n    print(blockIdx.z, n)\n",
        ),
        ("none.tk", "print(1)\n"),
        ("table.csv", "a;b\r\n0.5;0\r\n0;0.25\r\n"),
        ("ragged.txt", "1 2\n3\n"),
    ])
}

const SCRIPT: &str = "\
import time
import matplotlib.pyplot as plt
SIZE = WIDTH * 2

def twice(x):
    return 2 * x

@cuda.jit
def double(a):
    a[0] = twice(a[0])

def main():
    times = {n: time.time() for n in range(3)}
    with open('log') as log:
        plt.plot(timse)
";

#[test]
fn mistakes_in_the_skipped_host_code_do_not_matter() {
    let folder = Folder::with(&[("k.py", SCRIPT)]);
    assert_eq!(
        folder.output("run k.py --threads 1 --arg a=[4]"),
        "a = [8]\n"
    );
}

#[test]
fn mistakes_in_what_the_kernel_needs_do_matter() {
    for (right, wrong, code) in [
        ("a[0] = twice", "a[0] = twise", "unknown-name"),
        ("return 2 * x", "return {x}", "unsupported"),
        ("def main():", "def main()", "syntax"),
    ] {
        let folder = Folder::with(&[("k.py", &SCRIPT.replace(right, wrong))]);
        let report = folder.json("run k.py --threads 1 --arg a=[4]", 1);
        assert_eq!(codes(&report), [code], "{wrong}");
    }
    let folder = Folder::with(&[("k.py", &SCRIPT.replace("2 * x", "SIZE * x"))]);
    let report = folder.json("run k.py --threads 1 --arg a=[4]", 1);
    assert!(report.to_string().contains("`WIDTH` is not defined"));
}

#[test]
fn arrays_are_printed_afterwards() {
    insta::assert_snapshot!(folder().transcript(
        0,
        &[
            "run k.tk --kernel scale --blocks 2 --threads 2 --arg values=arange(4)",
            "run k.tk --kernel scale --threads 2 --arg values=ones(3) --arg factor=0.5",
            "run k.tk --kernel number --threads 2,2 --arg table=@table.csv --arg start=100",
            "run k.tk --kernel gather --arg where=[2] --arg values=[7,8,9]",
            "run one.tk --blocks 1,1,2 --arg n=True",
        ]
    ));
}

#[test]
fn json_arrays_are_flat_short_and_valid() {
    let arrays = |flags: &str| folder().json(&format!("run k.tk {flags}"), 0)["arrays"].take();
    assert_eq!(
        arrays("--kernel number --arg start=0 --arg table=[[0.1,nan],[inf,-inf]]"),
        json!({"table": [0.1, "nan", "inf", "-inf"]})
    );
    assert_eq!(
        arrays("--kernel mark --arg cube=zeros((1,1,2))"),
        json!({"cube": [true, false]})
    );
}

#[test]
fn a_compiled_kernel_is_chosen_by_its_arguments() {
    let folder = folder();
    folder.output("k.tk");
    let launch = "run k.tgpu --kernel scale --threads 2 --arg factor=3 --arg";
    assert_eq!(
        folder.output(&format!("{launch} values=[1,2]")),
        "values = [3 6]\n"
    );
    assert_eq!(
        folder.output(&format!("{launch} values=[1,2.5]")),
        "values = [3.  7.5]\n"
    );
    assert_eq!(
        folder.output(&format!("{launch} values=[0,4294967296]")),
        "values = [0.0000000e+00 1.2884902e+10]\n"
    );
    insta::assert_snapshot!(folder.transcript(2, &[&format!("{launch} values=ones((2,2))")]));
}

#[test]
fn saved_arrays_serve_as_arguments() {
    let folder = folder();
    let launch = "run k.tk --kernel number --threads 2,2 --arg start=1";
    for file in ["out.npy", "out.csv", "out.txt", "out.json"] {
        folder.output(&format!(
            "{launch} --arg table=@table.csv --save table={file}"
        ));
        let report = folder.json(&format!("{launch} --arg table=@{file}"), 0);
        assert_eq!(
            report["arrays"]["table"],
            json!([2.5, 4.0, 22.0, 24.25]),
            "{file}"
        );
    }
    assert_eq!(folder.read("out.csv"), "1.5,2.0\n11.0,12.25\n");
    assert_eq!(folder.read("out.json"), "[[1.5, 2.0],\n [11.0, 12.25]]\n");
}

#[test]
fn a_run_that_stops_saves_nothing() {
    let folder = folder();
    let report = folder.json(
        "run k.tk --kernel scale --threads 3 --arg values=[1,2] --save values=out.csv",
        1,
    );
    assert_eq!(codes(&report), ["out-of-bounds"]);
    assert!(!folder.path("out.csv").exists());
}

#[test]
fn faults_of_the_launch_are_the_programs() {
    insta::assert_snapshot!(folder().transcript(
        1,
        &[
            "run one.tk --arg n=1 --threads 2048",
            "run one.tk --arg n=1 --blocks 0",
            "run k.tk --kernel gather --arg values=[1] --arg where=zeros(1)",
        ]
    ));
}

#[test]
fn wrong_names_show_the_signature() {
    insta::assert_snapshot!(folder().transcript(
        2,
        &[
            "run k.tk --threads 2",
            "run k.tk --kernel scael",
            "run none.tk --threads 2",
            "run k.tk --kernel number",
            "run k.tk --kernel scale --arg valeus=[1]",
            "run k.tk --kernel scale --arg values=[1] --arg values=[2]",
            "run k.tk --kernel scale --arg values=[1] --save value=a.csv",
            "run k.tk --kernel scale --arg values=[1] --save factor=a.csv",
            "run k.tk --kernel scale --arg values=[1] --save values=a.csv --save values=b.csv",
            "run k.tk --save values=a.csv",
            "run k.tk --dump",
        ]
    ));
}

#[test]
fn wrong_values_and_files_are_refused_before_the_run() {
    let folder = folder();
    insta::assert_snapshot!(folder.transcript(2, &[
        "run k.tk --kernel scale --arg values=5",
        "run k.tk --kernel number --arg start=[1] --arg table=@table.csv",
        "run k.tk --kernel number --arg start=1.5 --arg table=@table.csv",
        "run k.tk --kernel number --arg start=1 --arg table=@ragged.txt",
        "run k.tk --kernel number --arg start=1 --arg table=@tabel.csv",
        "run k.tk --kernel number --arg start=1 --arg table=@k.tk",
        "run k.tk --kernel number --arg start=1 --arg table=@table.csv --save table=./table.csv",
        "run k.tk --kernel scale --arg values=zeros(2**40)",
        "run k.tk --kernel gather --arg values=zeros(100) --arg where=arange(100) --max-memory 1K",
        "run k.tk --kernel gather --arg values=[1] --arg where=[0] --save values=a.csv --save where=./a.csv",
        "run k.tk --kernel scale --arg values=[1] --save values=a.xlsx",
        "run k.tk --kernel scale --arg values=[1] --save values=absent/a.csv",
        "run k.tk --kernel mark --arg cube=@table.csv",
        "run k.tk --kernel mark --arg cube=zeros((1,1,1)) --save cube=a.csv",
    ]));
    assert_eq!(
        folder.names(),
        ["k.tk", "none.tk", "one.tk", "ragged.txt", "table.csv"]
    );
}
