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
const SEEDS: std::ops::Range<u64> = 0..2;

/// The examples in assembly, each with a function that means the same.
const ASSEMBLY: [(&str, &str); 3] = [
    (
        "fibonacci.mog",
        "def main(pe):\n    a, b = 0, 1\n    for _ in range(pe % 8):\n        a, b = b, a + b\n    return a\n",
    ),
    (
        "divisor.mog",
        "def main(pe):\n    a, b = pe, 12\n    while b != 0:\n        a, b = b, a % b\n    return a\n",
    ),
    (
        "neighbours.mog",
        "def main(pe):\n    return (pe + 1) ** 2\n",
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

/// Files with their text, and the results that they must give when linked in this order.
static MIXTURE: LazyLock<(Vec<(String, String)>, Vec<Value>)> = LazyLock::new(|| {
    let folder = examples();
    let (mut files, mut results) = (Vec::new(), Vec::new());
    let mut add = |name: &str, text: &str, meaning: &str| {
        files.push((name.to_owned(), text.to_owned()));
        results.extend(natively(meaning, results.len(), PES_EACH));
    };
    for name in ["collatz.tk", "primes.tk", "offload.tk"] {
        add(name, &folder.read(name), &folder.read(name));
    }
    for seed in SEEDS {
        let text = programs::program(seed);
        add(&format!("generated{seed}.tk"), &text, &text);
    }
    for (name, meaning) in ASSEMBLY {
        add(name, &folder.read(name), meaning);
    }
    // The last PE's neighbour is PE 0, whose program stores no square.
    results.pop();
    (files, results)
});

fn agrees(name: &str) {
    let (files, expected) = &*MIXTURE;
    let folder = examples();
    let mut parts = format!("--library library.mog --pes {PES_EACH} --strategy {name}");
    for (file, text) in files {
        folder.write(file, text);
        parts += &format!(" {file}");
    }
    let turn = Strategy::ALL.iter().position(|it| it.name() == name);
    let turn = turn.unwrap();
    for (index, bits) in [8, 16, 32].into_iter().enumerate() {
        let layout = ["interleaved", "plain"][(turn + index) % 2];
        let slice = [1, 7, 100_000][(turn + index) % 3];
        let flags = format!("{parts} --word-bits {bits} --layout {layout} --slice {slice}");
        let report = folder.json(&format!("mimd run {flags}"), 0);
        let results = report["results"].as_array().unwrap();
        assert_eq!(results.split_last().unwrap().1, expected, "{flags}");
    }
    folder.output(&format!(
        "mimd emit primes.tk:2 offload.tk:1 neighbours.mog:3 --strategy {name} -o emitted.tk"
    ));
    assert!(all_codes(&folder.json("check emitted.tk", 0)).is_empty());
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
    for seed in SEEDS.end..SEEDS.end + 6 {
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
