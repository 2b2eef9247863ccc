//! Warp operations: their masks, their stored forms, and the targets that lack them.

mod model;

use indoc::indoc;
use insta::assert_snapshot;

use crate::folder::{Folder, all_codes, codes};

/// One block runs the body, in which `t` is the thread and `a` counts from 0.
fn launching(threads: u32, body: &str) -> Folder {
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    let source = format!(
        "FULL = 0xFFFFFFFF\ndef larger(x, y):\n    if x > y:\n        return x\n    return y\n\n\
         @kernel\ndef k(a):\n    t = threadIdx.x\n{body}\n\
         a = arange({threads}, dtype=int32)\nk[1, {threads}](a)\nprint(a[0], a[-1])\n"
    );
    Folder::with(&[("k.tk", &source)])
}

#[track_caller]
fn assert_quiet(threads: u32, body: &str, printed: &str) {
    let folder = launching(threads, body);
    assert_eq!(folder.output("check k.tk --static"), "");
    for flags in ["-O0", "-O1", "--no-checks", "--max-registers 12"] {
        assert_eq!(
            folder.output(&format!("run k.tk {flags}")).trim(),
            printed,
            "{flags}"
        );
    }
}

/// Each level finds a wrong mask and nothing else, and a run with no checks ends.
#[track_caller]
fn wrong_mask(threads: u32, body: &str) -> Folder {
    let folder = launching(threads, body);
    for level in ["-O0", "-O1"] {
        assert_eq!(
            codes(&folder.json(&format!("check k.tk {level}"), 1)),
            ["warp-mask"],
            "{level}"
        );
    }
    folder
}

#[test]
fn lanes_meet_from_different_branches_and_rounds() {
    let body = indoc! {"
        if t % 2 == 0:
            a[t] = shfl_xor_sync(FULL, 100 + t, 1)
        else:
            for i in range(t):
                a[t] += 1
            a[t] = shfl_xor_sync(FULL, 200 + t, 1)
    "};
    assert_quiet(64, body, "201 162");
}

#[test]
fn nobody_waits_for_a_lane_that_returns_or_does_not_exist() {
    let body = indoc! {"
        if t < 40:
            a[t] = popc(ballot_sync(FULL, True))
        else:
            return
        a[t] += popc(activemask()) * 100
    "};
    assert_quiet(50, body, "3232 49");
}

#[test]
fn a_waiting_warp_goes_on_while_another_spins_for_it() {
    let body = indoc! {"
        if t < 16:
            syncwarp()
            if t == 0:
                atomic.exch(a, 0, 7)
        elif t >= 32:
            while atomic.add(a, 0, 0) != 7:
                pass
        else:
            return
    "};
    assert_quiet(64, body, "7 63");
}

#[test]
fn an_undefined_value_may_be_ignored() {
    for combine in [
        "v = max(v, other)",
        "if other > v: v = other",
        "v = larger(v, other)",
        "kept = local.array(2, int32); kept[i % 2] = other; v = max(v, kept[i % 2])",
        "kept = local.array(1, int32); kept[0] = v\n        if other > v: kept[0] = other\n        v = max(kept[0], other)",
        "if other > v or (other == v and t > 3): v = larger(other, 0)",
    ] {
        let body = format!(
            "if t < 16:\n    v = a[t]\n    for i in range(4):\n        other = shfl_down_sync(0xFFFF, v, 8 >> i)\n        {combine}\n    if t == LAST:\n        a[t] = v"
        );
        assert_quiet(32, &body.replace("LAST", "0"), "15 31");
        wrong_mask(32, &body.replace("LAST", "1"));
    }
    for (choice, printed) in [
        ("other if t < 16 else -1", "4 -1"),
        ("other * (t < 16)", "4 0"),
        ("(t < 16) & (other > 0)", "1 0"),
        ("(t >= 16) | (other < 0)", "0 1"),
    ] {
        assert_quiet(
            20,
            &format!("other = shfl_down_sync(FULL, t, 4)\na[t] = {choice}"),
            printed,
        );
    }
}

#[test]
fn an_undefined_value_may_not_be_used() {
    for usage in [
        "a[t] = v",
        "a[t] = a[t + v - v]",
        "a[t] = v * (t > 0)",
        "a[t] = (t < 5) | (v > 0)",
        "a[t] = 0.5 * v * (t < 19)",
        "print(v)",
        "assert v >= 0",
        "if v > 0: a[t] = 1",
        "a[t] = any_sync(FULL, v)",
        "while v > 0: v -= 1",
    ] {
        wrong_mask(20, &format!("v = shfl_down_sync(FULL, t, 1)\n{usage}"));
    }
}

#[test]
fn analysis_and_a_run_name_the_lanes_and_the_guard() {
    let bodies = [
        "if t < 40:\n    a[t] = ballot_sync(FULL, t > 3)",
        "a[t] = any_sync(0xFFFFFFF, t)",
        "if laneid % 16 < 12:\n    syncwarp()\nsyncwarp()",
        "for i in range(t, 80, 64):\n    a[t] += shfl_sync(FULL, i, 0)",
        "a[t] = all_sync(FULL if laneid < 8 else 0xFFFFFF00, t)",
    ];
    let transcript =
        |body| wrong_mask(64, body).transcript(1, &["check k.tk --static", "check k.tk"]);
    assert_snapshot!(bodies.map(transcript).concat());
}

#[test]
fn a_mask_that_data_splits_is_left_to_the_run() {
    let folder = wrong_mask(32, "if a[t] < 5:\n    syncwarp()\n    a[t] = 1");
    assert_eq!(folder.output("check k.tk --static"), "");
    assert_eq!(folder.output("run k.tk --no-checks"), "1 31\n");
}

#[test]
fn lanes_that_spin_for_a_waiting_lane_never_come() {
    let body = indoc! {"
        while atomic.cas(a, 0, 0, t + 1) != 0:
            pass
        syncwarp()
        atomic.exch(a, 0, 0)
    "};
    assert_snapshot!(wrong_mask(32, body).transcript(1, &["check k.tk"]));
}

#[test]
fn a_loop_of_votes_that_never_ends_is_found() {
    let folder = launching(
        32,
        "while any_sync(FULL, t == 3):\n    if t < 9:\n        syncwarp()\n    else:\n        syncwarp()",
    );
    let report = folder.json("run k.tk", 1);
    assert!(
        report["diagnostics"][0]["message"]
            .as_str()
            .unwrap()
            .ends_with("a loop that never ends")
    );
}

#[test]
fn the_highest_bit_of_a_mask_is_no_overflow() {
    let body = indoc! {"
        below = (1 << laneid) - 1
        rest = ballot_sync(FULL, True)
        while rest:
            rest &= rest - 1
        a[t] = popc(below) + 100 * (below == lanemask_lt())
    "};
    assert_quiet(32, body, "100 131");
    let report = launching(32, "a[t] = (1 << laneid) - 2").json("run k.tk", 0);
    assert_eq!(all_codes(&report), ["integer-overflow"]);
}

#[test]
fn each_stored_form_runs_alike() {
    let body = "syncwarp()\na[t] = shfl_up_sync(FULL, 0.5 * t, 1) + match_all_sync(FULL, warpsize)[1] + popc(lanemask_lt())";
    let folder = launching(32, body);
    folder.output("build k.tk -o k.tgpu");
    folder.output("build k.tk --emit ir -o k.tir");
    folder.output("asm k.tgpu -o k.tgb");
    for file in ["k.tk", "k.tgpu", "k.tir", "k.tgb"] {
        assert_eq!(folder.output(&format!("run {file}")), "1 47\n");
    }
}

#[test]
fn hand_written_code_gets_the_same_check() {
    let program = indoc! {"
        .threads 24
        .memory 24
            LANEID R0
            SHFLXOR R0, 0xFFFFFFFF, R0, 8
            ST R6, R0
    "};
    assert_snapshot!(Folder::with(&[("k.tgpu", program)]).transcript(1, &["check k.tgpu"]));
}

#[test]
fn misuse_and_other_targets_are_refused() {
    let misuse = "shfl_sync(1.0, t, 0)\nshfl_sync(FULL, 1j, 0)\nshfl_sync(FULL, a, 0)\nshfl_up_sync(FULL, t, 0.5)\nlaneid()\n__shfl_sync(FULL, t, 0)";
    let mut text = launching(32, misuse).transcript(1, &["check k.tk"]);
    let folder = Folder::with(&[
        ("host.tk", "print(laneid, ballot_sync(1, True))\n"),
        (
            "k.tk",
            "@kernel\ndef k(a):\n    a[0] = shfl_sync(1, 2, 0)\n\nk[1, 1](zeros(1, int32))\n",
        ),
    ]);
    text += &folder.transcript(1, &["check host.tk", "build k.tk --target classic"]);
    assert_snapshot!(text);
}
