//! A PE's fault is a diagnostic with the PE and its source line.

use serde_json::json;

use crate::folder::{Folder, codes};

const FAULTY: [(&str, &str); 7] = [
    ("fine.tk", "def main(pe):\n    return pe\n"),
    (
        "deep.tk",
        "def down(n):\n    return 1 if n == 0 else down(n + 1) ^ n\n\ndef main(pe):\n    return down(pe)\n",
    ),
    (
        "index.tk",
        "def main(pe):\n    a = local.array(3, int32)\n    a[pe] = 1\n    return a[pe]\n",
    ),
    ("zero.tk", "def main(pe):\n    return 6 // (pe - 2)\n"),
    (
        "claim.tk",
        "def main(pe):\n    assert pe != 1, 'not this one'\n    return 0\n",
    ),
    (
        "endless.tk",
        "def main(pe):\n    while pe == 1:\n        pass\n    return 0\n",
    ),
    ("wild.mog", "main: PUSH 5000\n      LD\n      SYS exit\n"),
];

#[test]
fn each_fault_shows_its_pe_and_line() {
    insta::assert_snapshot!(Folder::with(&FAULTY).transcript(
        1,
        &[
            "mimd run deep.tk:2",
            "mimd run fine.tk:2 wild.mog:1",
            "mimd run fine.tk:1 index.tk:3",
            "mimd run zero.tk:4",
            "mimd run claim.tk:2",
            "mimd run endless.tk:2 --max-steps 1000",
        ]
    ));
}

#[test]
fn every_kind_of_loop_finds_the_same_fault() {
    let folder = Folder::with(&FAULTY);
    for strategy in ["opt-sis", "opt-sir", "opt-dfd", "opt-csi"] {
        let line = format!("mimd run fine.tk:2 wild.mog:1 --strategy {strategy}");
        let report = folder.json(&line, 1);
        let found = &report["diagnostics"][0];
        assert_eq!(codes(&report), ["out-of-bounds"], "{strategy}");
        assert_eq!(
            (&found["file"], &found["line"]),
            (&json!("wild.mog"), &json!(2))
        );
        assert!(found["message"].as_str().unwrap().contains("PE 2"));
        assert_eq!(report["results"], json!([]));
        assert!(report["cycles"].as_u64().unwrap() > 0);
    }
}

#[test]
fn an_endless_printer_times_out_and_keeps_its_output() {
    let source = "def main(pe):\n    while pe >= 0:\n        print('again')\n    return 0\n";
    let report = Folder::with(&[("p.tk", source)]).json("mimd run p.tk:1 --max-steps 5000", 1);
    assert_eq!(codes(&report), ["timeout"]);
    assert!(
        report["output"]
            .as_str()
            .unwrap()
            .starts_with("again\nagain\n")
    );
}

#[test]
fn mistakes_in_several_files_keep_their_own_places() {
    let folder = Folder::with(&[
        ("a.tk", "def main(pe):\n    return one\n"),
        ("b.tk", "\n\ndef main(pe):\n    return two\n"),
    ]);
    let report = folder.json("mimd run a.tk b.tk", 1);
    let found = report["diagnostics"].as_array().unwrap().iter();
    let places: Vec<_> = found.map(|it| json!([it["file"], it["line"]])).collect();
    assert_eq!(places, [json!(["a.tk", 2]), json!(["b.tk", 4])]);
}
