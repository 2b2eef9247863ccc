//! The hardware model ranks the variants in `examples/performance/` as the textbooks do.

use crate::folder::{Folder, repository_files, repository_text};

/// The cycles of each launch of an example, with some of its constants changed.
fn cycles(example: &str, constants: &[(&str, u32)], machine: &str) -> Vec<u64> {
    let mut source = repository_text(&format!("examples/performance/{example}.tk"));
    for (name, value) in constants {
        let start = format!("\n{name} = ");
        assert!(source.contains(&start), "{example} has no {name}");
        source = source.replace(&start, &format!("{start}{value}  # was "));
    }
    let folder = Folder::with(&[("lesson.tk", &source), ("machine.toml", machine)]);
    let report = folder.json("profile lesson.tk --no-checks --machine machine.toml", 0);
    let launches = report["launches"].as_array().unwrap().iter();
    launches.map(|it| it["cycles"].as_u64().unwrap()).collect()
}

#[track_caller]
fn assert_each_is_faster(example: &str, variants: usize, constants: &[(&str, u32)]) {
    let cycles = cycles(example, constants, "");
    assert_eq!(cycles.len(), variants);
    let falls = cycles.is_sorted_by(|slower, faster| slower > faster);
    assert!(falls, "{example} with {constants:?}: {cycles:?}");
}

#[test]
fn the_lessons_are_correct_programs() {
    for path in repository_files("examples/performance", "tk") {
        let folder = Folder::with(&[("lesson.tk", &std::fs::read_to_string(path).unwrap())]);
        assert_eq!(folder.output("check lesson.tk"), "");
    }
}

#[test]
fn each_reduction_is_faster_than_the_last() {
    assert_each_is_faster("reduction", 5, &[]);
    assert_each_is_faster("reduction", 5, &[("THREADS", 128), ("BLOCKS", 64)]);
    assert_each_is_faster("reduction", 5, &[("THREADS", 512), ("BLOCKS", 16)]);
}

#[test]
fn each_transpose_is_faster_than_the_last() {
    assert_each_is_faster("transpose", 3, &[]);
    assert_each_is_faster("transpose", 3, &[("N", 64)]);
    assert_each_is_faster("transpose", 3, &[("TILE", 16)]);
}

#[test]
fn tiles_speed_up_a_matrix_product() {
    assert_each_is_faster("matmul", 2, &[]);
    assert_each_is_faster("matmul", 2, &[("N", 32)]);
}

#[test]
fn coarsening_and_register_tiles_beat_plain_tiles() {
    assert_each_is_faster("coarsening", 4, &[]);
}

#[test]
fn twice_the_cores_nearly_halve_a_compute_bound_kernel() {
    let [two, four, eight] = [2, 4, 8].map(|n| cycles("cores", &[], &format!("cores = {n}"))[0]);
    for speedup in [two as f64 / four as f64, four as f64 / eight as f64] {
        assert!((1.8..=2.02).contains(&speedup), "{two}, {four}, {eight}");
    }
}
