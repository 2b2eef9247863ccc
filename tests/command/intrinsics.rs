//! Intrinsics and other built-ins, through each stage and each target. `tests/language/` has their values.

use indoc::indoc;

use crate::folder::{Folder, all_codes};

const COUNTS: &str = indoc! {"
    @kernel
    def k(a):
        i = grid(1)
        a[i] = popc(i) + cuda.popc(i) + popc(0xF0F)

    a = zeros(4, int32)
    k[1, 4](a)
    print(a)
"};

fn with_body(body: &str) -> Folder {
    let source = format!("@kernel\ndef k(a):\n    {body}\n\nk[2, 4](zeros(8, int32))\n");
    Folder::with(&[("k.tk", &source)])
}

#[test]
fn each_stored_form_says_version_2_and_runs() {
    let folder = Folder::with(&[("k.tk", COUNTS)]);
    folder.output("build k.tk -o k.tgpu");
    folder.output("build k.tk --emit ir -o k.tir");
    folder.output("asm k.tgpu -o k.tgb");
    assert!(folder.read("k.tgpu").starts_with(".version 2\n"));
    assert!(folder.read("k.tir").starts_with("tir 2\n"));
    for file in ["k.tgpu", "k.tir", "k.tgb"] {
        assert_eq!(folder.output(&format!("run {file}")), "[ 8 10 10 12]\n");
    }
}

#[test]
fn a_constant_folds_and_the_optimiser_merges_a_repeat() {
    let folder = Folder::with(&[("k.tk", COUNTS)]);
    for (level, count) in [("-O0", 2), ("-O1", 1)] {
        let text = folder.output(&format!("build k.tk {level} -o -"));
        assert_eq!(text.matches("POPC R").count(), count, "{text}");
    }
}

#[test]
fn it_is_as_uniform_as_its_operand() {
    let guarded = |x| {
        with_body(&format!(
            "if popc({x}) == 1:\n        syncthreads()\n        a[0] = 0"
        ))
    };
    let findings = guarded("threadIdx.x").json("check k.tk --static", 1);
    assert_eq!(all_codes(&findings), ["divergent-barrier"]);
    let findings = guarded("blockIdx.x").json("check k.tk --static", 0);
    assert!(!all_codes(&findings).contains(&"divergent-barrier"));
}

#[test]
fn the_hardware_model_counts_it_as_simple_arithmetic() {
    let cycles = |mnemonic| {
        let folder = Folder::with(&[("k.tgpu", &format!("{mnemonic} R0, R7\nST R7, R0\n"))]);
        let profile = folder.json("profile k.tgpu", 0);
        profile["launches"][0]["cycles"].as_u64().unwrap()
    };
    assert_eq!(cycles("POPC"), cycles("NOT"));
    assert!(cycles("POPC") < cycles("SQRT.F32"));
}

#[test]
fn what_cannot_count_bits_is_refused() {
    let folder = with_body("a[0] = popc(a[1])");
    folder.write("float.tk", "print(popc(1.5), popc(zeros(2, int32)))\n");
    folder.write("pe.tk", "def main(pe):\n    return popc(pe)\n");
    let commands = [
        "run float.tk",
        "build k.tk --target classic",
        "mimd run pe.tk:2",
    ];
    insta::assert_snapshot!(folder.transcript(1, &commands));
}

#[test]
fn an_atomic_intrinsic_is_one_step_in_each_stored_form() {
    let source = indoc! {"
        @kernel
        def k(a):
            limit = local.array(1, uint32)
            limit[0] = 0
            atomic.dec(limit, 0, 9)
            atomic.inc(a, 0, limit[0])

        a = zeros(1, uint32)
        k[2, 6](a)
        print(a)
    "};
    let folder = Folder::with(&[("k.tk", source)]);
    folder.output("build k.tk -o k.tgpu");
    folder.output("build k.tk --emit ir -o k.tir");
    folder.output("asm k.tgpu -o k.tgb");
    for file in ["k.tk", "k.tgpu", "k.tir", "k.tgb"] {
        assert_eq!(folder.output(&format!("run {file}")), "[2]\n");
    }
    let racy = source.replace("limit[0])", "a[0])");
    let findings = Folder::with(&[("k.tk", &racy)]).json("check k.tk", 1);
    assert!(all_codes(&findings).contains(&"data-race"));
}

/// The product `float32(0.3925) * 1000` is just over 392.5 in `float64`, and 2.675 is just under its tie.
#[test]
fn a_numba_kernel_rounds_and_reverses_as_cuda_does() {
    let source = indoc! {"
        import math
        import numpy as np
        from numba import cuda, f4

        @cuda.jit
        def k(a, n):
            print(round(a[0], 3), round(2.675, 2), math.trunc(a[1]), cuda.brev(1), f4(0.1))
            print(math.pow(a[1], n[0]).dtype == f4, math.pow(a[1], 3).dtype == f4)

        k[1, 1](np.array([0.3925, -2.5], np.float32), np.array([3], np.int32))
    "};
    let output = Folder::with(&[("k.py", source)]).output("run k.py");
    assert_eq!(output, "0.393 2.68 -2.0 2147483648 0.1\nTrue False\n");
}

#[test]
fn a_routine_that_fails_says_why_at_the_call() {
    for (call, message) in [
        (
            "assert_allclose(arange(4.0), [0, 1, 2.5, 3])",
            "at flat index 2, 2.0 should be 2.5",
        ),
        (
            "assert_allclose(arange(4.0), [0, 1])",
            "different shapes, (4,) and (2,)",
        ),
        ("bincount([1, -1])", "element 1 is -1"),
        (
            "concatenate((zeros((2, 2)), zeros((2, 3))))",
            "the same size in every dimension",
        ),
        ("math.factorial(21)", "does not fit"),
        ("normal(0, -1)", "must be 0 or more"),
    ] {
        let findings = Folder::with(&[("k.tk", call)]).json("check k.tk", 1);
        assert_eq!(all_codes(&findings), ["assertion-failed"], "{call}");
        assert!(findings.to_string().contains(message), "{findings}");
    }
}
