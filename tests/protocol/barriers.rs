//! Missing and misplaced barriers: the warning before there is a launch, and the fixes.

use crate::client::{Client, assert_mentions, field, list};

const REDUCE: &str = "\
@kernel
def reduce(data, out):
    s = shared.array(8, int32)
    t = threadIdx.x
    s[t] = data[t]
    stride = blockDim.x // 2
    while stride > 0:
        if t < stride:
            s[t] += s[t + stride]
        stride //= 2
    if t == 0:
        out[0] = s[0]
";

/// Applies the first fix of the first finding, and gives the titles of all.
fn cure(text: &str) -> Vec<String> {
    let mut client = Client::start();
    client.open("a.tk", text);
    client.await_run("a.tk");
    client.diagnostics("a.tk");
    let found = client.diagnostics("a.tk");
    let fixes = client.fixes("a.tk", &found[0]);
    client.apply("a.tk", &fixes[0]["edit"]);
    client.diagnostics("a.tk");
    assert_eq!(client.diagnostics("a.tk"), [""; 0]);
    let titles = field(list(&fixes), "title");
    titles.into_iter().map(str::to_owned).collect()
}

#[test]
fn a_reduction_with_no_barrier_gets_both_and_allow_comes_last() {
    let titles =
        cure(&format!("{REDUCE}reduce[1, 8](arange(8), zeros(1))\n").replace("int32", "int64"));
    assert_eq!(titles[0], "Insert `syncthreads()` in 2 places");
    assert!(titles.last().unwrap().starts_with("Allow"), "{titles:?}");
}

#[test]
fn a_barrier_moves_out_of_a_divergent_if() {
    let text = "@kernel\ndef k(a):\n    t = threadIdx.x\n    if t < 2:\n        a[t] = t\n        \
        syncthreads()\n        print(a[1 - t])\nk[1, 4](zeros(4))\n";
    assert_eq!(cure(text)[0], "Move `syncthreads()` out of the `if`");
}

#[test]
fn a_sample_launch_warns_of_a_race_and_says_what_it_assumes() {
    let text = REDUCE.replace("    stride = b", "    syncthreads()\n    stride = b");
    for (rest, codes) in [
        ("", &["data-race"][..]),
        ("print(lost)\n", &["unknown-name", "data-race"]),
    ] {
        let mut client = Client::start();
        client.open("a.tk", &format!("{text}{rest}"));
        let race = client.await_codes("a.tk", codes).pop().unwrap();
        assert_eq!(race["severity"], 2);
        assert_mentions(
            &race["message"],
            "assumes a sample launch with 1 block of 8 threads",
        );
    }
    assert_eq!(
        cure(&text)[0],
        "Insert `syncthreads()` at the end of the loop"
    );
}

#[test]
fn a_fault_before_the_launch_leaves_a_warning_of_the_race() {
    let text = "@kernel\ndef k(a, b):\n    b[a[grid(1)] // 2] = grid(1)\n\
                a = arange(8)\nassert a[0] == 1\nk[1, 8](a, zeros(8))\n";
    let mut client = Client::start();
    client.open("a.tk", text);
    let found = client.await_codes("a.tk", &["assertion-failed", "data-race"]);
    assert_mentions(&found[1]["message"], "the run stops before it launches");
}
