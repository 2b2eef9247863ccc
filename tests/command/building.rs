//! `tgc build`, `tgc asm` and `tgc disasm`.

use std::fs;

use crate::folder::{DOUBLE, Folder};

#[test]
fn assembly_goes_beside_the_source_and_runs_without_it() {
    let folder = Folder::with(&[("src/k.tk", DOUBLE)]);
    assert_eq!(folder.output("src/k.tk"), "");
    for line in [
        "build src/k.tk -o -",
        "-o - src/k.tk",
        "src/k.tk --emit asm",
    ] {
        assert_eq!(folder.output(line), folder.read("src/k.tgpu"), "{line}");
    }
    fs::remove_file(folder.path("src/k.tk")).unwrap();
    assert_eq!(folder.output("run src/k.tgpu"), "[0 2 4 6]\n");
}

#[test]
fn text_and_binary_lead_to_each_other() {
    let folder = Folder::with(&[("k.tk", DOUBLE)]);
    for line in [
        "k.tk",
        "asm k.tgpu",
        "disasm k.tgb -o again.tgpu",
        "asm again.tgpu",
        "k.tk -o direct.tgb",
    ] {
        assert_eq!(folder.output(line), "");
    }
    let bytes = |name| fs::read(folder.path(name)).unwrap();
    assert_eq!(bytes("again.tgb"), bytes("k.tgb"));
    assert_eq!(
        folder.command("asm k.tgpu -o -").output().unwrap().stdout,
        bytes("k.tgb")
    );
    assert_eq!(folder.output("disasm k.tgb"), folder.read("again.tgpu"));
    assert_eq!(folder.output("run k.tgb"), "[0 2 4 6]\n");
    assert_eq!(folder.output("run direct.tgb"), "[0 2 4 6]\n");
}

#[test]
fn a_listing_shows_the_bits() {
    let folder = Folder::with(&[("a.tgpu", "ADD R0, R7, 1\nST R7, R0\n")]);
    insta::assert_snapshot!(folder.transcript(0, &["asm a.tgpu", "disasm a.tgb --listing"]));
}

#[test]
fn each_stage_can_be_printed() {
    let folder = Folder::with(&[("k.tk", DOUBLE)]);
    let stages = ["tokens", "ast", "ir", "cfg", "asm"]
        .map(|stage| folder.output(&format!("k.tk --emit {stage}")));
    for (index, text) in stages.iter().enumerate() {
        assert!(
            text.contains("double") && !stages[..index].contains(text),
            "{text}"
        );
    }
    assert!(stages[3].starts_with("digraph"));
    assert_eq!(folder.names(), ["k.tk"]);
    folder.output("k.tk --emit cfg -o k.dot");
    assert_eq!(folder.read("k.dot"), stages[3]);
}

#[test]
fn code_generation_flags_change_the_code() {
    let loads: String = (0..20)
        .map(|index| format!("    v{index} = a[{index}]\n"))
        .collect();
    let stores: String = (0..20)
        .map(|index| format!("    a[{index}] = v{}\n", 19 - index))
        .collect();
    let folder = Folder::with(&[(
        "k.tk",
        &format!("@kernel\ndef k(a):\n{loads}{stores}    spare = a[0] + 1\n"),
    )]);
    let assembly = |flags: &str| {
        let done = folder
            .command(&format!("k.tk -o - {flags}"))
            .output()
            .unwrap();
        String::from_utf8(done.stdout).unwrap()
    };
    let usual = assembly("");
    assert_eq!(assembly("-O1 --max-registers 100000"), usual);
    assert!(assembly("-O0").len() > usual.len());
    assert!(assembly("--no-checks").len() < usual.len());
    assert!(usual.contains("R12") && !assembly("--max-registers 12").contains("R12"));
}

#[test]
fn a_failed_build_leaves_earlier_work_alone() {
    let folder = Folder::with(&[
        ("k.tk", "print(x)\n"),
        ("k.tgpu", "ADDD R0, 1, 2\n"),
        ("k.tgb", "earlier"),
    ]);
    insta::assert_snapshot!(folder.transcript(1, &["k.tk", "asm k.tgpu"]));
    assert_eq!(
        [folder.read("k.tgpu"), folder.read("k.tgb")],
        ["ADDD R0, 1, 2\n", "earlier"]
    );
    assert_eq!(folder.names(), ["k.tgb", "k.tgpu", "k.tk"]);
}

#[test]
fn outputs_that_would_lose_a_file_or_cannot_be_made() {
    let files = [
        ("k.tk", "from lib import N\nprint(N)\n"),
        ("lib.tk", "N = 3\n"),
        ("a.tgpu", "NOP\n"),
        ("sub/other.py", ""),
    ];
    let folder = Folder::with(&files);
    fs::hard_link(folder.path("lib.tk"), folder.path("twin.tgpu")).unwrap();
    insta::assert_snapshot!(folder.transcript(
        2,
        &[
            "k.tk -o k.tk",
            "k.tk -o sub/../k.tk",
            "k.tk -o lib.tk",
            "k.tk -o twin.tgpu",
            "k.tk -o sub/other.py",
            "k.tk -o sub",
            "k.tk -o absent/k.tgpu",
            "asm a.tgpu -o a.tgpu",
            "a.tgpu",
            "a.tgpu --emit ir",
        ]
    ));
    for (name, text) in files {
        assert_eq!(folder.read(name), text);
    }
}
