//! Do the compiler and the simulator compute what a kernel means?
//!
//! Random kernels with divergent control flow go through tgc in several ways, and through a small
//! evaluator that shares no code with it. A failure is shrunk, and shown as source text.
//!
//! For a longer run: `TGC_SEED=1000 TGC_CASES=5000 cargo test --release --test generated_kernels`.

mod arithmetic;
mod evaluate;
mod generate;
mod print;
mod product;
mod recording;
mod regressions;
mod tree;
mod views;

use std::collections::BTreeSet;
use std::panic::catch_unwind;

use generate::generate;
use product::Way;
use tree::{Program, Value};

#[test]
fn generated_kernels_compute_what_the_evaluator_does() {
    let first = setting("TGC_SEED", 0);
    for seed in first..first + setting("TGC_CASES", 8) {
        let (program, _) = generate(seed, &BTreeSet::new());
        if let Err((way, reason)) = check(&program, &Way::ALL) {
            eprintln!("shrinking seed {seed}, {way:?}: {reason}");
            let program = shrink(seed, way);
            let (_, reason) = check(&program, &[way]).expect_err("the failure comes and goes");
            panic!(
                "{}\nseed {seed}, {way:?}: {reason}",
                print::source(&program)
            );
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

fn check(program: &Program, ways: &[Way]) -> Result<(), (Way, String)> {
    let (source, outputs) = (print::source(program), evaluate::outputs(program));
    ways.iter().try_for_each(|&way| {
        let printed = catch_unwind(|| product::run(&source, way));
        let printed = printed.unwrap_or_else(|_| Err("tgc panicked".to_owned()));
        let compared = printed.and_then(|printed| compare(&printed, &outputs));
        compared.map_err(|reason| (way, reason))
    })
}

fn compare(printed: &str, outputs: &[(&tree::Array, Vec<Value>)]) -> Result<(), String> {
    let mut lines = printed.lines();
    for (array, values) in outputs {
        for (index, &value) in values.iter().enumerate() {
            let line = lines.next().ok_or("the output ends early")?;
            if !spells(line, value) {
                let name = &array.name;
                return Err(format!(
                    "element {index} of {name} is {line}, and should be {value:?}"
                ));
            }
        }
    }
    lines.next().map_or(Ok(()), |line| {
        Err(format!("the output goes on with {line}"))
    })
}

/// Floats must agree to the bit, but one `nan` is as good as another.
fn spells(text: &str, value: Value) -> bool {
    match value {
        Value::Integer(value) => text.parse() == Ok(value),
        Value::Float(value) if value.is_nan() => text == "nan",
        Value::Float(value) => text.parse().map(f64::to_bits) == Ok(value.to_bits()),
    }
}

/// Leaves out every part that the failure does not need.
fn shrink(seed: u64, way: Way) -> Program {
    let mut left_out = BTreeSet::new();
    let (mut smallest, parts) = generate(seed, &left_out);
    // Whole runs of parts go first, since each try costs a compilation.
    for length in [64, 8, 1, 1] {
        for start in (0..parts).step_by(length).rev() {
            let fewer = &left_out | &(start..start + length).collect();
            if fewer == left_out {
                continue;
            }
            let (program, _) = generate(seed, &fewer);
            let is_same = print::source(&program) == print::source(&smallest);
            if is_same || check(&program, &[way]).is_err() {
                (smallest, left_out) = (program, fewer);
            }
        }
    }
    smallest
}
