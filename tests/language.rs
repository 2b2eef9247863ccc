//! Each program in `tests/language/` prints what the `.out` file beside it holds.
//!
//! A `types_` program checks the values that Numba compiles to, which its simulator does not give. But for those,
//! and for `types.tk` and `popc.tk`, that is also what Python prints with `NUMBA_ENABLE_CUDASIM=1`.
//! That simulator cannot run `kernel_as_function.py`, which Numba compiles for a GPU, or `types_libdevice.py`,
//! and it rounds wrongly in `fp16.hfloor` and `fp16.hfma`.

use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;

#[test]
fn programs_print_what_is_expected() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language");
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let programs: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|it| it == "tk" || it == "py"))
        .collect();
    assert!(!programs.is_empty());
    for program in programs {
        let expected = fs::read_to_string(program.with_extension("out")).unwrap();
        for (level, portable) in [("-O0", ""), ("-O1", ""), ("-O1", "1")] {
            let run = cargo_bin_cmd!("tgc")
                .env("TGC_PORTABLE", portable)
                .args(["run", level])
                .arg(&program)
                .assert();
            run.success().stdout(expected.clone());
        }
    }
}

/// Each example checks its own result.
#[test]
fn the_portable_engine_runs_the_examples_alike() {
    for name in [
        "histogram",
        "mandelbrot",
        "odd_even_sort",
        "reduction",
        "scan",
        "shuffle_reduction",
        "tiled_matmul",
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("examples/{name}.tk"));
        let [usual, portable] = ["", "1"].map(|portable| {
            let run = cargo_bin_cmd!("tgc")
                .env("TGC_PORTABLE", portable)
                .args(["run", "--json"])
                .arg(&path)
                .assert();
            run.success().get_output().stdout.clone()
        });
        assert_eq!(usual, portable, "{name}");
    }
}

/// `TGC_NUMBA_CASES` names another program that `numba_types/generate.py` has written.
#[test]
fn random_expressions_have_numbas_types_and_values() {
    let recorded = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/numba_types/recorded.tk");
    let cases = std::env::var_os("TGC_NUMBA_CASES").map_or(recorded, Into::into);
    let checks = fs::read_to_string(&cases)
        .unwrap()
        .matches("if r.dtype")
        .count();
    assert!(checks > 100);
    for level in ["-O0", "-O1"] {
        let mut command = cargo_bin_cmd!("tgc");
        let run = command
            .args(["run", level, "--types", "numba"])
            .arg(&cases)
            .assert();
        run.success().stdout(format!("checked {checks}\n"));
    }
}
