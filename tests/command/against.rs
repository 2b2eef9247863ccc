//! `tgc run --against`.

use serde_json::json;

use crate::folder::{DOUBLE, Folder, codes};

const SCALE: &str = "\
@kernel
def scale(a: float32[:, :]):
    a[threadIdx.x, 1] *= 3
";
const LAUNCH: &str = "--against scale.tk --threads 2 --arg a=[[1,0],[2,0.7]]";

/// Each student's assembly is that of the reference with one change.
fn class() -> Folder {
    let folder = Folder::with(&[("double.tk", DOUBLE), ("scale.tk", SCALE)]);
    for (name, source) in [
        ("right", DOUBLE.to_owned()),
        ("triple", DOUBLE.replace("*= 2", "*= 3")),
        ("silent", DOUBLE.replace("print(a)", "")),
        ("stops", DOUBLE.replace("[2, 2]", "[3, 2]")),
        ("close", SCALE.replace("*= 3", "*= 3.000001")),
        ("far", SCALE.replace("*= 3", "*= 3.001")),
        ("races", format!("{SCALE}    a[0, 0] = 2 - threadIdx.x\n")),
    ] {
        folder.write("student.tk", source);
        folder.output(&format!("build student.tk --no-checks -o {name}.tgpu"));
    }
    folder
}

#[test]
fn the_first_difference_is_shown_with_both_counts() {
    let folder = class();
    let same = [
        "run right.tgpu --against double.tk",
        &format!("run close.tgpu {LAUNCH}"),
    ];
    let different = [
        "run triple.tgpu --against double.tk",
        "run silent.tgpu --against double.tk",
        &format!("run far.tgpu {LAUNCH}"),
    ];
    let unusable = [
        "run close.tgpu --against scale.tk",
        "run right.tgpu --against absent.tk",
    ];
    insta::assert_snapshot!(
        folder.transcript(0, &same)
            + &folder.transcript(1, &different)
            + &folder.transcript(2, &unusable)
    );
}

#[test]
fn json_has_the_comparison_and_an_error_fails_a_right_answer() {
    let folder = class();
    let report = folder.json("run stops.tgpu --against double.tk", 1);
    let stopped = json!({"place": "the run", "found": "stopped", "expected": "finished"});
    assert_eq!(report["against"]["difference"], stopped);
    folder.json("run stops.tgpu --against stops.tgpu", 1);

    let report = folder.json(&format!("run races.tgpu {LAUNCH}"), 1);
    assert_eq!(codes(&report), ["data-race"]);

    let against = &folder.json("run triple.tgpu --against double.tk -O0", 1)["against"];
    for (field, run) in [
        ("instructions", "run triple.tgpu"),
        ("reference_instructions", "run double.tk -O0"),
    ] {
        let alone = folder.json(run, 0);
        assert_eq!(against[field], alone["launches"][0]["instructions"]);
    }
}

#[test]
fn a_bare_programs_named_arrays_are_compared() {
    let bare = ".array a 0 4\nLD R0, R7\nADD R0, R0, R0\nST R7, R0\n";
    let folder = Folder::with(&[("double.tk", DOUBLE), ("bare.tgpu", bare)]);
    let run =
        "run bare.tgpu --against double.tk --blocks 1 --threads 4 --memory 8 --arg a=[1,2,3,4]";
    folder.json(&format!("{run} --save a=a.json"), 0);
    assert_eq!(folder.read("a.json").replace([' ', '\n'], ""), "[2,4,6,8]");
    folder.write("bare.tgpu", bare.replace("ADD", "MUL"));
    let wrong = json!({"place": "a[0]", "found": "1", "expected": "2"});
    assert_eq!(folder.json(run, 1)["against"]["difference"], wrong);
}
