//! IR text as a program, `tgc opt`, and the code of `docs/extending.md`.

use std::fs;

use tgc_compiler::NamedPass;

use crate::folder::{DOUBLE, Folder, fenced, repository_files, repository_text};

#[path = "../../examples/shifts.rs"]
#[expect(dead_code, reason = "its `main` is for `cargo run --example`")]
mod shifts;

const FILL: &str = "\
tir 1
kernel fill(%out: int32[:]) {
entry:
    %i: int32 = position threadIdx.x
    %two: int32 = constant 2
    %four: int32 = add %two, %two
    %x: int32 = mul %i, %four
    bound \"out\", %out, %i
    store %out, %i, %x
    return
}
";

#[test]
fn the_ir_of_every_example_runs_alike_after_any_passes() {
    let mut random = fastrand::Rng::with_seed(9);
    for path in repository_files("examples", "tk") {
        let folder = Folder::with(&[("a.tk", &fs::read_to_string(&path).unwrap())]);
        let printed = folder.output("run a.tk");
        folder.output("build a.tk --emit ir -o a.tir");
        assert_eq!(folder.output("run a.tir"), printed, "{}", path.display());

        let mut passes: Vec<_> = NamedPass::ALL.iter().map(|pass| pass.name).collect();
        random.shuffle(&mut passes);
        let passes = passes.join(",");
        folder.output("build a.tk -O0 --emit ir -o a.tir");
        folder.output(&format!("opt a.tir --passes {passes} -o b.tir"));
        assert_eq!(folder.output("run b.tir -O0"), printed, "{passes}");
    }
}

#[test]
fn ir_is_a_program_like_any_other() {
    let folder = Folder::with(&[("fill.tir", FILL), ("empty.tir", "tir 1\n")]);
    let windows = format!("\u{feff}{}", FILL.replace('\n', "\r\n"));
    let bytes: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("windows.tir", bytes);
    folder.output("build fill.tir");
    for file in ["fill.tir", "windows.tir", "fill.tgpu"] {
        let printed = folder.output(&format!("run {file} --threads 3 --arg out=zeros(3)"));
        assert_eq!(printed, "out = [0 4 8]\n");
    }
    folder.output("profile fill.tir --threads 3 --arg out=zeros(3)");
    assert_eq!(folder.output("check fill.tir empty.tir"), "");

    let big = FILL.replace("constant 2", "constant 2000000000");
    let check = "check big.tir --arg out=[0] --deny warnings";
    folder.write("big.tir", &big);
    assert_eq!(folder.json(check, 1)["diagnostics"][0]["line"], 6);
    let allowed = "%two, %two ; tgc: allow(integer-overflow)";
    folder.write("big.tir", big.replace("%two, %two", allowed));
    folder.json(check, 0);
}

#[test]
fn passes_run_in_the_order_given() {
    let folder = Folder::with(&[("fill.tir", FILL)]);
    insta::assert_snapshot!(folder.transcript(
        0,
        &[
            "opt --list-passes",
            "opt fill.tir --passes fold,dead-code --print-after-all -o out.tir",
            "opt out.tir",
        ]
    ));
}

#[test]
fn mistakes_have_a_place_and_a_cause() {
    let folder = Folder::with(&[
        ("fill.tir", FILL),
        ("double.tk", DOUBLE),
        ("type.tir", &FILL.replace("%x: int32", "%x: float32")),
        ("order.tir", &FILL.replace("%two, %two", "%two, %x")),
    ]);
    let wrong = [
        "run type.tir",
        "opt order.tir -o out.tir",
        "run fill.tir --threads 2 --arg out=[0]",
    ];
    let unusable = [
        "opt fill.tir --passes fold,deadcode",
        "opt fill.tir --passes vectorise",
        "opt double.tk",
        "opt fill.tir -o fill.tir",
    ];
    insta::assert_snapshot!(folder.transcript(1, &wrong) + &folder.transcript(2, &unusable));
    assert!(!folder.path("out.tir").exists());
}

#[test]
fn the_manual_quotes_the_source_as_it_is() {
    let page = repository_text("docs/extending.md");
    let blocks = fenced(&page, "rust");
    assert!(!blocks.is_empty());
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    for block in blocks {
        // Each quotation follows a comment, at the margin, that names its file.
        for quotation in format!("\n{block}").split("\n// ").skip(1) {
            let (path, code) = quotation.split_once('\n').unwrap();
            let source = squeeze(&repository_text(path));
            assert!(source.contains(&squeeze(code)), "{path} has no\n{code}");
        }
    }
}

#[test]
fn the_manuals_pass_shifts_only_for_powers_of_two() {
    let source = "\
@kernel
def divide(a):
    i = threadIdx.x
    a[i] = a[i] // 8 + a[i] // 6 + a[i] // -2147483648

a = arange(-20, 20, dtype=int32)
divide[1, 40](a)
print(a)
";
    let folder = Folder::with(&[("a.tk", source)]);
    let before = folder.output("build a.tk --emit ir");
    let after = shifts::rewrite("a.tir", &before).unwrap();
    let counts = |text: &str| ["= floordiv", "= shr"].map(|name| text.matches(name).count());
    assert_eq!((counts(&before), counts(&after)), ([3, 0], [2, 1]));
    folder.write("b.tir", after);
    folder.output("run b.tir --against a.tk");
    assert!(
        shifts::rewrite("bad.tir", "?")
            .unwrap_err()
            .contains("bad.tir:1")
    );
}

#[test]
fn types_are_listed_for_each_version_even_beside_an_error() {
    let source = indoc::indoc! {"
        def half(x):
            return x * 0.5 / 1

        @kernel
        def total(a, out):
            s = 0
            for i in range(len(a)):
                if 0 <= i < 3:
                    s += half(a[i])
            out[0] = s + half(threadIdx.x)

        total[1, 1](ones(4, float32), zeros(1))
        print(missing)
    "};
    let folder = Folder::with(&[("a.tk", source)]);
    insta::assert_snapshot!(folder.transcript(1, &["a.tk --emit types"]));
}
