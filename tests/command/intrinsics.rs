//! `popc`, through each stage and each target. `tests/language/popc.tk` has its values.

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
