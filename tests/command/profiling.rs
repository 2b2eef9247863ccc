//! `tgc profile`: its report, its advice and its JSON.

use serde_json::{Value, json};

use crate::folder::{DOUBLE, Folder, codes, repository_text};

/// The one launch of a kernel with this body, on an array of 4,096 float32.
fn launch(grid: &str, body: &str) -> Value {
    let body = body.replace('\n', "\n    ");
    let source = format!(
        "@kernel\ndef k(a):\n    t = threadIdx.x\n    {body}\n\nk[{grid}](zeros(4096, float32))\n"
    );
    Folder::with(&[("k.tk", &source)]).json("profile k.tk", 0)["launches"][0].take()
}

/// That for the launch, then that for its lines.
fn advice(grid: &str, body: &str) -> String {
    let launch = launch(grid, body);
    let places = [&launch]
        .into_iter()
        .chain(launch["lines"].as_array().unwrap());
    let advice = places.flat_map(|place| place["advice"].as_array().unwrap());
    advice
        .map(|it| format!("{}\n", it.as_str().unwrap()))
        .collect()
}

#[test]
fn the_report_on_the_transposes() {
    let source = repository_text("examples/performance/transpose.tk");
    let report = Folder::with(&[("transpose.tk", &source)]).output("profile transpose.tk");
    for shown in crate::folder::fenced(&repository_text("docs/profile.md"), "text") {
        assert!(report.contains(shown), "docs/profile.md is out of date");
    }
    insta::assert_snapshot!(report);
}

#[test]
fn assembly_and_direct_launches_are_annotated_too() {
    let bare = ".threads 4\nSET R0, 8\nMUL R0, R0, R6\nLD R1, R0\nST R6, R0\n";
    let folder = Folder::with(&[("bare.tgpu", bare), ("double.tk", DOUBLE)]);
    insta::assert_snapshot!(folder.transcript(
        0,
        &[
            "profile bare.tgpu",
            "profile double.tk --threads 4 --arg a=arange(4)"
        ]
    ));
}

#[test]
fn many_launches_of_a_kernel_are_summed() {
    let source = format!("{DOUBLE}for _ in range(19):\n    double[2, 2](a)\n");
    let folder = Folder::with(&[("many.tk", &source)]);
    let launches = folder.json("profile many.tk", 0)["launches"].take();
    let cycles = launches
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["cycles"].as_u64().unwrap());
    let report = folder.output("profile many.tk");
    assert!(report.contains(&tgc_diagnostics::with_commas(cycles.sum::<u64>())));
    insta::assert_snapshot!(report);
}

#[test]
fn json_has_the_counts_of_the_launch_and_of_each_line() {
    let body = "s = shared.array(64, float32)\ns[2 * t] = a[8 * t]\na[8 * t] = s[2 * t]";
    let launch = launch("1, 32", body);
    let expected = json!({
        "simd_efficiency": 1.0, "global_load_sectors": 32, "global_store_sectors": 32,
        "cache_hits": 0, "cache_misses": 32, "shared_bank_conflicts": 2,
        "most_by_one_thread":
            {"global_reads": 1, "global_writes": 1, "shared_reads": 1, "shared_writes": 1},
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&launch[field], value, "{field}");
    }
    let lines = launch["lines"].as_array().unwrap();
    let load = lines.iter().find(|line| line["line"] == 5).unwrap();
    assert_eq!(load["global_load_sectors"], 32);
    assert_eq!(load["shared_bank_conflicts"], 1);
    let instructions = lines.iter().map(|it| it["instructions"].as_u64().unwrap());
    assert_eq!(launch["instructions"], instructions.sum::<u64>());
}

#[test]
fn each_kind_of_waste_gets_its_advice() {
    let tile = |shape: &str, index: &str| {
        format!("s = shared.array({shape}, float32)\ns[{index}] = 1\na[grid(1)] = s[{index}]")
    };
    let cases = [
        ("4, 32", "a[8 * grid(1)] = 1".to_owned()),
        ("4, 32", tile("(32, 32)", "t, 0")),
        ("4, 32", tile("(32, 64)", "0, 2 * t")),
        ("4, 32", tile("1024", "32 * t")),
        (
            "4, 32",
            "if t % 8 == 0:\n    a[grid(1) // 8] = t * t + 3 * t".to_owned(),
        ),
        ("4, 32", "atomic.add(a, 0, 1)".to_owned()),
        (
            "4, 32",
            "i = local.array(1, int32)\ni[0] = 8 * grid(1)\na[i[0]] = 1".to_owned(),
        ),
        ("4, 8", "a[grid(1)] = 1".to_owned()),
        ("1, 64", "a[grid(1)] = 1".to_owned()),
        ("128, 32", "a[grid(1)] = 1".to_owned()),
        ("16, 64", tile("8000", "t")),
    ];
    let entry =
        |(grid, body): &(&str, String)| format!("[{grid}] {body:?}\n{}", advice(grid, body));
    insta::assert_snapshot!(cases.iter().map(entry).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_good_kernel_gets_no_advice() {
    assert_eq!(
        advice("16, 256", "if grid(1) < 4000:\n    a[grid(1) + 1] += t"),
        ""
    );
}

#[test]
fn a_fault_is_reported_as_by_run() {
    let folder = Folder::with(&[("bad.tk", &DOUBLE.replace("[2, 2]", "[3, len(a)]"))]);
    assert_eq!(codes(&folder.json("profile bad.tk", 1)), ["out-of-bounds"]);
}

#[test]
fn operations_and_bytes_say_what_bounds_a_launch() {
    let light = launch("16, 256", "a[grid(1)] = a[grid(1)] * 3 + 1");
    let expected = json!({
        "flops": 2 * 4096, "float64_flops": 0, "bytes_moved": 8 * 4096, "bytes_requested": 8 * 4096,
        "arithmetic_intensity": 0.25, "bound_by": "memory",
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&light[field], value, "{field}");
    }
    let body = "x = a[grid(1)]\nfor _ in range(64):\n    x = x * x - x\na[grid(1)] = x";
    let heavy = launch("16, 256", body);
    assert_eq!(heavy["arithmetic_intensity"], 16.0);
    assert_eq!(heavy["bound_by"], "arithmetic");
}

#[test]
fn only_accidental_float64_is_pointed_out() {
    let is_noted = |body| advice("16, 256", body).contains("float64 arithmetic");
    assert!(is_noted("s = 0.5\na[grid(1)] *= s"));
    assert!(!is_noted("s = float32(0.5)\na[grid(1)] *= s"));
    assert!(!is_noted("a[grid(1)] *= float64(t)"));
    assert!(!is_noted("s = float64(0.5)\na[grid(1)] *= s"));
    assert!(is_noted("s = 0.5\n'Not float64.'\na[grid(1)] *= s"));
    let apart = "def half(x):\n    s = 0.5\n    return x * s\nwide = zeros(1, float64)\n\
                 @kernel\ndef k(a):\n    a[0] = half(a[0])\nk[1, 1](zeros(1, float32))\n";
    let report = Folder::with(&[("k.tk", apart)]).output("profile k.tk");
    assert!(report.contains("float64 arithmetic"), "{report}");
}

#[test]
fn the_fields_of_small_records_are_not_called_uncoalesced() {
    let report = |axes: &str, value: &str| {
        let source = format!(
            "@kernel\ndef grey(rgb, out):\n    {axes} = grid(2)\n    out[y, x] = {value}\n\n\
             grey[(2, 2), (16, 16)](zeros((32, 32, 3), uint8), zeros((32, 32), int32))\n"
        );
        Folder::with(&[("k.tk", &source)]).output("profile k.tk")
    };
    let all = "rgb[y, x, 0] + rgb[y, x, 1] + rgb[y, x, 2]";
    assert!(!report("x, y", all).contains("uncoalesced"));
    for wasteful in [report("y, x", all), report("x, y", "rgb[y, x, 0]")] {
        assert_eq!(wasteful.matches("uncoalesced load of `rgb`").count(), 1);
    }
}
