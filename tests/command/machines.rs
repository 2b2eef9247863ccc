//! `tgc profile`: choosing a machine, and following it with `--trace` and `--timeline`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::folder::{DOUBLE, Folder, fenced, repository_text};

const SWAP: &str = "\
@kernel
def swap(a):
    s = shared.array(8, int32)
    t = threadIdx.x
    s[t] = a[grid(1)]
    syncthreads()
    if t < 6:
        a[grid(1)] = s[7 - t]

swap[3, 8](arange(24, dtype=int32))
";

fn trace(folder: &Folder, file: &str) -> String {
    let output = folder.output(&format!("profile {file} --machine tiny --trace"));
    let end = "signals the end\n";
    output[..output.find(end).unwrap() + end.len()].to_owned()
}

#[test]
fn the_trace_follows_blocks_through_memory_and_a_barrier() {
    let folder = Folder::with(&[("swap.tk", &SWAP.replace("[3, 8]", "[1, 8]"))]);
    insta::assert_snapshot!(trace(&folder, "swap.tk"));
}

#[test]
fn the_manual_shows_a_true_trace() {
    let page = repository_text("docs/hardware.md");
    let folder = Folder::with(&[("copy.tgpu", fenced(&page, "tgpu")[0])]);
    let trace = trace(&folder, "copy.tgpu");
    assert!(page.contains(&trace), "docs/hardware.md lacks\n{trace}");
}

#[test]
fn an_endless_trace_ends_quietly_when_its_reader_leaves() {
    let endless = DOUBLE.replace("double[2, 2]", "for _ in range(10**9):\n    double[2, 2]");
    let folder = Folder::with(&[(
        "endless.tk",
        &endless.replace("*= 2", "*= 1").replace("print(a)\n", ""),
    )]);
    let mut command = folder.command("profile endless.tk --trace");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert!(first.unwrap().unwrap().starts_with("cycle"));
    let done = child.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&done.stderr), "");
    assert!(done.status.success());
}

#[test]
fn the_timeline_has_every_block_and_no_overlap_on_a_thread() {
    // One warp loads, so the other has to wait for it at the barrier.
    let uneven = SWAP.replace("= a[grid(1)]", "= a[grid(1)] if t < 4 else 0");
    let folder = Folder::with(&[("swap.tk", &uneven)]);
    let report = folder.json("profile swap.tk --machine tiny --timeline t.json", 0);
    let timeline: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
    let entries = timeline["traceEvents"].as_array().unwrap();
    let mut ends = HashMap::new();
    for slice in entries.iter().filter(|entry| entry["ph"] == "X") {
        let [thread, start, length] = ["tid", "ts", "dur"].map(|key| slice[key].as_u64().unwrap());
        assert!(
            ends.insert(thread, start + length) <= Some(start),
            "{slice}"
        );
    }
    let named = |name: &str| {
        entries
            .iter()
            .find(|entry| entry["name"] == name)
            .expect(name)
    };
    assert_eq!(named("swap")["dur"], report["launches"][0]["cycles"]);
    assert_ne!(named("block 0")["pid"], named("block 1")["pid"]);
    assert!(named("block 2")["ts"].as_u64() > Some(0));
    assert_eq!(named("wait: barrier")["ph"], "X");
}

#[test]
fn a_printed_machine_can_be_edited_and_used() {
    let folder = Folder::with(&[("swap.tk", SWAP)]);
    let printed = folder.output("profile --machine tiny --print-machine");
    folder.write("same.toml", &printed);
    folder.write("more.toml", printed.replace("cores = 2", "cores = 3"));
    let [tiny, same, more] = ["tiny", "same.toml", "more.toml"].map(|machine| {
        let report = folder.json(&format!("profile swap.tk --machine {machine}"), 0);
        report["launches"][0]["cycles"].as_u64().unwrap()
    });
    assert_eq!(same, tiny);
    assert!(more < tiny);
}

#[test]
fn wrong_machines_and_timelines_are_refused() {
    let folder = Folder::with(&[("a.tk", DOUBLE), ("mine.toml", "\ncoers = 4\n")]);
    insta::assert_snapshot!(folder.transcript(
        2,
        &[
            "profile a.tk --machine warp23",
            "profile a.tk --machine mine",
            "profile a.tk --machine mien.toml",
            "profile a.tk --machine mine.toml",
            "profile a.tk --timeline mine.toml",
            "profile a.tk --timeline missing/t.json",
            "profile a.tk --threads 1 --arg a=[1] --save a=t.json --timeline t.json",
        ]
    ));
}
