//! However it is interpreted, a program gives the results of the native kernel.
//!
//! All programs share one image, and so one warp, because compiling the interpreter is what takes
//! the time. Each strategy meets every word size, layout and time slice, though not every mixture.

use std::sync::LazyLock;

use serde_json::Value;
use tgc_mimd::Strategy;

use crate::folder::{Folder, all_codes};
use crate::{examples, programs};

const PES_EACH: usize = 3;

/// The examples in assembly, each with a function that means the same.
const ASSEMBLY: [(&str, &str); 2] = [
    (
        "fibonacci.mog",
        "def main(pe):\n    a, b = 0, 1\n    for _ in range(pe % 8):\n        a, b = b, a + b\n    return a\n",
    ),
    (
        "divisor.mog",
        "def main(pe):\n    a, b = pe, 12\n    while b != 0:\n        a, b = b, a % b\n    return a\n",
    ),
];

/// What an ordinary kernel gets from `main`, for the PEs from `first` on.
fn natively(source: &str, first: usize, pes: usize) -> Vec<Value> {
    let launch = format!("\n@kernel\ndef each(out):\n    out[grid(1)] = main({first} + grid(1))\n");
    let folder = examples();
    folder.write("kernel.tk", source.to_owned() + &launch);
    let line = format!("run kernel.tk --no-checks --threads {pes} --arg out=zeros({pes},int32)");
    let report = folder.json(&line, 0);
    report["arrays"]["out"].as_array().unwrap().clone()
}

struct Program {
    name: String,
    text: String,
    /// What it must give, when linked after those before it.
    results: Vec<Value>,
}

/// The short ones come first.
static PROGRAMS: LazyLock<Vec<Program>> = LazyLock::new(|| {
    let folder = examples();
    let mut programs = Vec::new();
    let mut add = |name: &str, text: &str, meaning: &str| {
        programs.push(Program {
            name: name.to_owned(),
            text: text.to_owned(),
            results: natively(meaning, programs.len() * PES_EACH, PES_EACH),
        });
    };
    for (name, meaning) in ASSEMBLY {
        add(name, &folder.read(name), meaning);
    }
    for name in ["collatz.tk", "primes.tk", "offload.tk"] {
        add(name, &folder.read(name), &folder.read(name));
    }
    let text = programs::program(1);
    add("generated.tk", &text, &text);
    programs
});

fn agrees(name: &str) {
    let folder = examples();
    let turn = Strategy::ALL.iter().position(|it| it.name() == name);
    let turn = turn.unwrap();
    for (index, bits) in [8, 16, 32].into_iter().enumerate() {
        let layout = ["interleaved", "plain"][(turn + index) % 2];
        let slice = [1, 7, 100_000][(turn / 3 + index) % 3];
        let mut line = format!(
            "mimd run -l library.mog --pes {PES_EACH} --strategy {name} \
             --word-bits {bits} --layout {layout} --slice {slice}"
        );
        let count = if index == turn % 3 {
            PROGRAMS.len()
        } else {
            ASSEMBLY.len()
        };
        let mut expected = Vec::new();
        for program in &PROGRAMS[..count] {
            folder.write(&program.name, &program.text);
            line += &format!(" {}", program.name);
            expected.extend(program.results.clone());
        }
        assert_eq!(
            folder.json(&line, 0)["results"],
            Value::from(expected),
            "{line}"
        );
    }
    folder.output(&format!(
        "mimd emit neighbours.mog:3 --strategy {name} -o emitted.tk"
    ));
    assert!(all_codes(&folder.json("check emitted.tk", 0)).is_empty());
    assert_eq!(folder.output("run emitted.tk"), "mimd: results 1 4 0\n");
}

macro_rules! strategies {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            agrees(&stringify!($name).replace('_', "-"));
        }
    )*};
}

strategies!(basic sis sir dfd csi opt_sis opt_sir opt_dfd opt_csi opt_sir_sw opt_dfd_sw opt_csi_sw);

#[test]
fn more_generated_programs() {
    for seed in 2..6 {
        let text = programs::program(seed);
        let report = Folder::with(&[("p.tk", &text)]).json("mimd run p.tk:5", 0);
        assert_eq!(
            report["results"],
            Value::from(natively(&text, 0, 5)),
            "{text}"
        );
    }
}

#[test]
fn neighbours_reach_across_warps_and_machines() {
    let expected: Value = (1..=37).map(|next| (next % 37) * (next % 37)).collect();
    for flags in ["", "--layout plain", "--machine tiny --strategy opt-sir"] {
        let report = examples().json(&format!("mimd run neighbours.mog:37 {flags}"), 0);
        assert_eq!(report["results"], expected, "{flags}");
    }
}
