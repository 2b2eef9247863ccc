//! Runs that would not end: `--max-work`, and loops that provably repeat.

use serde_json::Value;

use crate::folder::{Folder, codes};

fn kernel(body: &str, launch: &str) -> String {
    format!(
        "@kernel\ndef k(a):\n    {}\na = zeros(4, int32)\n{launch}\n",
        body.replace('\n', "\n    ")
    )
}

fn timeout(source: &str, flags: &str) -> Value {
    let report = Folder::with(&[("k.tk", source)]).json(&format!("run k.tk {flags}"), 1);
    let last = report["diagnostics"].as_array().unwrap().last().unwrap();
    assert_eq!(last["code"], "timeout", "{source}");
    last.clone()
}

#[track_caller]
fn assert_says(diagnostic: &Value, words: &str) {
    assert!(diagnostic.to_string().contains(words), "{diagnostic}");
}

#[test]
fn work_is_counted_over_all_threads_and_elements() {
    let source = kernel("a[0] = 1", "k[7, 32](a)");
    let folder = Folder::with(&[("k.tk", &source)]);
    let direct = "run k.tk --kernel k --blocks 7 --threads 32 --arg a=[0]";
    let work = folder.json(direct, 0)["launches"][0]["instructions"]
        .as_u64()
        .unwrap();
    folder.json(&format!("{direct} --max-work {work}"), 0);
    let report = folder.json(&format!("{direct} --max-work {}", work - 1), 1);
    assert_eq!(codes(&report), ["timeout"]);

    for source in [
        "a = zeros(10000)\nwhile True:\n    a = a + 1\n",
        "a = ones((200, 200))\nprint((a @ a)[0, 0])\n",
        "print(allclose(ones((2000, 1)), ones(2000)))\n",
    ] {
        assert_says(
            &timeout(source, "--max-work 1e6"),
            "1,000,000 units of work",
        );
    }
}

#[test]
fn work_runs_out_in_one_place_whatever_the_cores() {
    let body = "for i in range(200):\n    atomic.add(a, 0, i)";
    let source = kernel(
        body,
        "for _ in range(9):\n    k[100, 8](a)\n    print(a[0])",
    );
    let folder = Folder::with(&[("k.tk", &source)]);
    let [one, many] = [1, 4].map(|jobs| {
        let report = folder.json(
            &format!("run k.tk --no-checks --max-work 1e6 --jobs {jobs}"),
            1,
        );
        ["output", "launches", "diagnostics"].map(|field| report[field].clone())
    });
    assert_eq!(one, many);
}

#[test]
fn tests_and_mimd_runs_have_a_limit_on_work() {
    let folder = Folder::with(&[
        (
            "test_a.tk",
            "def test_a():\n    assert ones(5000).sum() > 0\n",
        ),
        ("p.tk", "def main(pe):\n    return pe\n"),
    ]);
    for line in ["test", "mimd run p.tk:2"] {
        folder.transcript(0, &[&format!("{line} --max-work 1e9")]);
        let text = folder.transcript(1, &[&format!("{line} --max-work 100")]);
        assert!(text.contains("100 units of work"), "{text}");
    }
}

#[test]
fn a_loop_that_repeats_itself_is_reported_at_once() {
    for source in [
        "n = 0\nwhile n < 2:\n    n = 1 - n\n".to_owned(),
        kernel("while a[0] == 0:\n    a[1] = 1 - a[1]", "k[1, 1](a)"),
        kernel(
            "t = threadIdx.x\nwhile t < 99:\n    t = t // 2",
            "k[3, 40](a)",
        ),
        kernel("while True:\n    cg.this_grid().sync()", "k[4, 8](a)"),
        kernel("a[1] = 1", "while a[0] == 0:\n    k[1, 1](a)"),
    ] {
        assert_says(&timeout(&source, "--max-steps 2e6"), "never ends");
    }
}

#[test]
fn a_loop_whose_progress_is_not_in_its_registers_goes_on() {
    let tick = "atomic.add(a, 0, 1)\n    a[1] = a[0] // 100000";
    for source in [
        kernel(&format!("while a[1] == 0:\n    {tick}"), "k[1, 1](a)"),
        kernel(
            "if threadIdx.x == 0:\n    while atomic.add(a, 1, 0) == 0: pass\nelse:\n    while atomic.add(a, 0, 1) < 100000: pass\n    atomic.add(a, 1, 1)",
            "k[1, 2](a)",
        ),
        kernel(
            "while a[0] < 3000:\n    cg.this_grid().sync()\n    if blockIdx.x == 1: a[0] += 1\n    cg.this_grid().sync()",
            "k[2, 1](a)",
        ),
        "while random.randint(0, 100000) != 7:\n    pass\n".to_owned(),
    ] {
        Folder::with(&[("k.tk", &source)]).json("run k.tk", 0);
    }
}

#[test]
fn a_block_that_waits_for_a_later_one_is_not_told_to_wait_longer() {
    let body = "if blockIdx.x == 1:\n    atomic.add(a, 0, 1)\nwhile atomic.add(a, 0, 0) == 0: pass";
    let found = timeout(&kernel(body, "k[2, 1](a)"), "--max-steps 1e15");
    assert_says(&found, "its own block can never end");
    assert_says(&found, "waiting for a later block");
    assert!(!found.to_string().contains("--max-steps"));
}
