//! Fences, locks, flags and warp barriers, from source to report.

use indoc::{formatdoc, indoc};

use crate::folder::{Folder, all_codes, codes, repository_text};

/// A kernel with an array of data, one of flags and one for results. Line 4 is the body's first.
fn program(launch: &str, body: &str) -> Folder {
    let body = body.trim_end().replace('\n', "\n    ");
    let source = formatdoc! {"
        @kernel
        def k(data, flags, out):
            t, b, i = threadIdx.x, blockIdx.x, grid(1)
            {body}
            out[i] += t + b

        k[{launch}](zeros(256), zeros(256, int64), zeros(256))
    "};
    Folder::with(&[("k.tk", &source)])
}

/// Neither a run nor analysis has anything to say, but that the launch is smaller than its arrays.
#[track_caller]
fn assert_ordered(launch: &str, body: &str) {
    let folder = program(launch, body);
    for flags in ["-O0", "-O1", "--static", "--types numba"] {
        let line = format!("check k.tk --allow uncovered-output {flags}");
        assert_eq!(folder.output(&line), "", "{flags}");
    }
}

fn report(launch: &str, body: &str, status: i32) -> String {
    let folder = program(launch, body);
    let [plain, optimised] = ["-O0", "-O1"]
        .map(|level| folder.json(&format!("check k.tk {level}"), status)["diagnostics"].clone());
    assert_eq!(plain, optimised);
    folder.transcript(status, &["check k.tk"])
}

fn lock(first: &str, second: &str) -> String {
    formatdoc! {"
        while atomic.cas(flags, 0, 0, 1) != 0:
            pass
        {first}
        data[::2][1] = data[2] / 2 + i
        {second}
        atomic.exch(flags, 0, 0)
    "}
}

fn last_block(before_ticket: &str, after_ticket: &str) -> String {
    formatdoc! {"
        last = shared.array(1, int32)
        data[i] = i
        {before_ticket}
        if t == 0:
            last[0] = atomic.add(flags, 0, 1) == gridDim.x - 1
        {after_ticket}
        if last[0]:
            out[i] = data[t]
            flags[0] = 0
    "}
}

/// Each thread waits for the one that `after` gives, and goes on from its result.
fn relay(after: &str, fence: &str) -> String {
    formatdoc! {"
        other = {after}
        if 0 <= other < gridsize(1):
            while atomic.add(flags, other, 0) == 0:
                pass
            {fence}
            data[i] = data[other] + 1
        {fence}
        atomic.exch(flags, i, 1)
    "}
}

#[test]
fn a_lock_with_its_fences_orders_lanes_warps_and_blocks() {
    assert_ordered("3, 40", &lock("threadfence()", "threadfence_system()"));
    assert_ordered("1, 40", &lock("threadfence_block()", "threadfence()"));
}

#[test]
fn flags_let_threads_wait_in_any_order() {
    assert_ordered("3, 40", &relay("i - 1", "threadfence()"));
    assert_ordered("1, 70", &relay("i + 1", "threadfence_block()"));
}

#[test]
fn a_barrier_on_either_side_of_a_fence_extends_it_to_the_block() {
    let orders = [
        "syncthreads(); threadfence()",
        "threadfence(); syncthreads()",
    ];
    for (before, after) in orders.into_iter().flat_map(|a| orders.map(|b| (a, b))) {
        assert_ordered("3, 40", &last_block(before, after));
    }
}

#[test]
fn a_warp_barrier_orders_the_lanes_of_its_mask() {
    let exchange =
        |barrier: &str, other: &str| format!("data[i] = i\n{barrier}\nout[i] = data[i ^ {other}]");
    assert_ordered("2, 64", &exchange("syncwarp()", "31"));
    let halves = "syncwarp(0xFFFF if t % 32 < 16 else 0xFFFF0000)";
    assert_ordered("2, 64", &exchange(halves, "15"));
    let reports =
        [exchange(halves, "16"), exchange("syncwarp()", "32")].map(|it| report("1, 64", &it, 1));
    insta::assert_snapshot!(reports.concat());
}

#[test]
fn a_report_names_the_missing_fence() {
    let (fence, block_fence) = ("threadfence()", "threadfence_block()");
    let passed_on = indoc! {"
        if b == 0:
            data[0] = 1
            threadfence()
            atomic.exch(flags, 0, 1)
        elif atomic.add(flags, b - 1, 0) == 1:
            if b == 1:
                atomic.exch(flags, 1, 1)
            else:
                threadfence()
                out[i] = data[0]
    "};
    let reports = [
        report("2, 2", &lock("", ""), 1),
        report("2, 2", &lock(fence, ""), 1),
        report("2, 2", &lock("", fence), 0),
        report("2, 2", &lock(block_fence, block_fence), 1),
        report("3, 1", passed_on, 1),
    ];
    insta::assert_snapshot!(reports.concat());
}

#[test]
fn a_report_says_when_no_fence_would_help() {
    let fence = "threadfence()";
    let reports = [
        report(
            "2, 2",
            &format!("out[i] = data[2]\n{}", lock(fence, fence)),
            1,
        ),
        report(
            "2, 2",
            &last_block(fence, "threadfence(); syncthreads()"),
            1,
        ),
        report(
            "2, 2",
            "data[i] = i\nthreadfence()\nout[i] = data[3 - i]",
            1,
        ),
    ];
    insta::assert_snapshot!(reports.concat());
}

#[test]
fn analysis_alone_finds_a_lock_with_no_fences() {
    let folder = program("2, 2", &lock("", ""));
    insta::assert_snapshot!(folder.transcript(1, &["check k.tk --static"]));
}

#[test]
fn the_arrays_under_one_lock_share_the_report_of_its_missing_fence() {
    let fence = "threadfence()";
    for (first, flags) in [("", "--static"), ("", ""), (fence, "")] {
        let body = lock(first, "data[9] += 1\nflags[1] += 1");
        let report = program("2, 2", &body).json(&format!("check k.tk {flags}"), 1);
        assert_eq!(all_codes(&report), ["data-race"], "{first} {flags}");
    }
}

#[test]
fn a_plain_store_or_load_is_no_signal() {
    let fence = "threadfence()";
    let unlocked = lock(fence, fence).replace("atomic.exch(flags, 0, 0)", "flags[0] = 0");
    let polled = relay("i - 1", fence)
        .replace("atomic.add(flags, other, 0)", "flags[other]")
        .replace("atomic.exch(flags, i, 1)", "flags[i] = 1");
    for body in [unlocked, polled] {
        let advice = "if this element is a lock or a flag, write it with `atomic.exch`";
        assert_eq!(report("2, 1", &body, 1).matches(advice).count(), 1);
    }
}

#[test]
fn accesses_of_two_sizes_race_only_where_they_overlap() {
    let views = [
        "pairs = flags; words = flags.view(int32)",
        "words = narrow; pairs = narrow.view(int64)",
        "pairs = shared.array(4, int64); words = pairs.view(int32)",
        "words = shared.array(8, int32); pairs = words.view(int64)",
    ];
    let cases: [(&str, &str, &[&str]); 6] = [
        ("pairs[1] = 5 << 32", "words[3] = 7", &["data-race"]),
        ("words[3] = 7", "pairs[1] = 5 << 32", &["data-race"]),
        ("pairs[1] = 5", "words[2] = 7", &["data-race"]),
        ("pairs[1] = 5", "words[1] = words[4] = 7", &[]),
        ("pairs[0] = 1; words[2] = 5", "words[3] = 7", &[]),
        ("pairs[1] = 5; words[0] = 1", "pairs[1] = 5", &[]),
    ];
    for (view, (first, second, expected)) in
        views.iter().flat_map(|it| cases.map(|case| (it, case)))
    {
        let source = formatdoc! {"
            @kernel
            def k(flags, narrow):
                {view}
                if threadIdx.x == 0:
                    {first}
                if threadIdx.x == 1:
                    {second}

            k[1, 2](zeros(4, int64), zeros(8, int32))
        "};
        let status = i32::from(!expected.is_empty());
        let report = Folder::with(&[("k.tk", &source)]).json("check k.tk", status);
        assert_eq!(codes(&report), expected, "{source}");
    }
}

#[test]
fn each_stored_form_keeps_its_fences() {
    let folder = Folder::with(&[("k.tk", &repository_text("examples/lock.tk"))]);
    folder.output("build k.tk -o k.tgpu");
    folder.output("build k.tk --emit ir -o k.tir");
    folder.output("asm k.tgpu -o k.tgb");
    for file in ["k.tgpu", "k.tir", "k.tgb"] {
        assert_eq!(folder.output(&format!("check {file}")), "");
    }
    folder.write(
        "bare.tgpu",
        folder.read("k.tgpu").replace("    FENCE", "    NOP"),
    );
    let report = folder.json("check bare.tgpu", 1);
    assert_eq!(all_codes(&report), ["data-race"], "one for both arrays");
}

#[test]
fn the_host_and_the_targets_with_no_atomics_accept_a_fence() {
    let kernel =
        "@kernel\ndef k(a):\n    a[grid(1)] = 1\n    threadfence()\n\nk[2, 4](zeros(8, int32))\n";
    let folder = Folder::with(&[
        ("k.tk", kernel),
        ("host.tk", "threadfence()\nprint(1)\n"),
        ("pe.tk", "def main(pe):\n    threadfence()\n    return pe\n"),
    ]);
    assert!(
        !folder
            .output("build k.tk --target classic -o -")
            .contains("FENCE")
    );
    assert_eq!(folder.output("run host.tk"), "1\n");
    folder.transcript(0, &["mimd run pe.tk:2"]);
}
