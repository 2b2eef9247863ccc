//! `tgc run --against`.

use regex_lite::Regex;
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
    let text = folder.transcript(0, &same)
        + &folder.transcript(1, &different)
        + &folder.transcript(2, &unusable);
    // The hardware model has tests of its own.
    let cycles = Regex::new(r"cycles\n(\D+)[\d,]+\n(\D+)[\d,]+").unwrap();
    insta::assert_snapshot!(cycles.replace_all(&text, "cycles\n${1}N\n${2}N"));
}

#[test]
fn json_has_the_comparison_and_an_error_fails_a_right_answer() {
    let folder = class();
    let report = folder.json("run stops.tgpu --against double.tk", 1);
    let stopped = json!({"place": "the run", "found": "stopped", "expected": "finished"});
    assert_eq!(report["against"]["difference"], stopped);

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

#[test]
fn host_instructions_and_cycles_have_fields_of_their_own() {
    let counting = |rounds| {
        format!(
            ".host\nSET R0, 0\ntop: ADD R0, R0, 1\nLAUNCH k, 1, 1, 1, 4, 1, 1\n\
             BLT R0, {rounds}, top\nPRINT \"done\"\nHALT\n.kernel k\nNOP\nHALT\n"
        )
    };
    let folder = Folder::with(&[("a.tgpu", &counting(10)), ("b.tgpu", &counting(5))]);
    for flags in ["", "--no-checks", "--max-work 1000000"] {
        let against = &folder.json(&format!("run a.tgpu --against b.tgpu {flags}"), 0)["against"];
        for (side, file, rounds) in [("", "a.tgpu", 10), ("reference_", "b.tgpu", 5)] {
            let field = |name: &str| &against[format!("{side}{name}")];
            assert_eq!(*field("host_instructions"), 3 + 3 * rounds);
            assert_eq!(*field("instructions"), 4 * 2 * rounds);
            let profile = folder.json(&format!("profile {file}"), 0);
            let launches = profile["launches"].as_array().unwrap().iter();
            let cycles: u64 = launches.map(|it| it["cycles"].as_u64().unwrap()).sum();
            assert_eq!(*field("cycles"), cycles);
        }
    }
}

#[test]
fn the_same_fault_agrees_and_a_lost_one_differs() {
    let copy = |body: &str| {
        format!(
            "@kernel\ndef k(a, b):\n    t = threadIdx.x\n    {body}\n\
             a = zeros(3, int32)\nprint(1)\nk[1, 4](a, ones(3, int32))\nprint(a)\n"
        )
    };
    let (past_the_end, race) = (copy("a[t] = 0"), copy("a[0] = b[t % 3] + t; a[0] = 0"));
    let endless = |work| format!("n = 0\nwhile True:\n    n += 1\n    print(n)\n{work}");
    let (quick, slow) = (endless(""), endless("    zeros(n)\n"));
    let stopping = "the fault that stopped the run";
    for (program, reference, place) in [
        (&past_the_end, &past_the_end, None),
        (&race, &race, None),
        (&quick, &slow, None),
        (
            &copy("a[t % 3] += 0 if t < 3 else 1 // a[1]"),
            &past_the_end,
            Some(stopping),
        ),
        (&copy("b[t] = 0"), &past_the_end, Some(stopping)),
        (&copy("pass"), &past_the_end, Some("the run")),
        (
            &past_the_end.replace("print(1)", "print(2)"),
            &past_the_end,
            Some("line 1 of the output"),
        ),
        (&copy("pass"), &race, Some("the fault `data-race`")),
        (&race, &copy("pass"), Some("the fault `data-race`")),
    ] {
        let folder = Folder::with(&[("k.tk", program), ("reference.tk", reference)]);
        folder.output("build k.tk --no-checks");
        let report = folder.json("run k.tgpu --against reference.tk --max-steps 500", 1);
        let found = report["against"]["difference"]["place"].as_str();
        assert_eq!(found, place, "{program}");
    }
}

#[test]
fn endless_programs_are_compared_only_in_the_lines_that_both_print() {
    let endless = |start| format!("{start}while True:\n    pass\n");
    let (program, reference) = (endless("print(1)\n"), endless("print(1)\nprint(2)\n"));
    let folder = Folder::with(&[("k.tk", &program), ("reference.tk", &reference)]);
    let report = folder.json("run k.tk --against reference.tk --max-steps 500", 1);
    assert_eq!(report["against"]["compared"][0], "1 line of output");
}
