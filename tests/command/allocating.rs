//! `--emit virtual`, `tgc check --allocates`, and `--max-registers` on compiled programs.

use std::fs;

use regex_lite::Regex;
use serde_json::json;
use tgc_assembler::{OperandKind, Specification};

use crate::folder::{DOUBLE, Folder, codes, repository_files, repository_text};

#[test]
fn virtual_code_runs_and_the_built_in_allocator_passes() {
    for path in repository_files("examples", "tk") {
        let folder = Folder::with(&[("k.tk", &fs::read_to_string(&path).unwrap())]);
        for level in ["-O0", "-O1"] {
            folder.output(&format!("build k.tk {level} --emit virtual -o v.tgpu"));
            folder.output(&format!("build k.tk {level} --max-registers 12"));
            folder.json("check k.tgpu --allocates v.tgpu --max-registers 12", 0);
        }
        if path.ends_with("reduction.tk") {
            folder.json("run k.tgpu --against v.tgpu --max-registers 12", 0);
        }
    }
}

#[test]
fn the_verdict_has_the_cost_or_the_first_wrong_operand() {
    let folder = Folder::with(&[("k.tk", DOUBLE)]);
    let code = folder.output("build k.tk --emit virtual");
    folder.write("v.tgpu", &code);
    let register = Regex::new(r"\bV(\d+)").unwrap();
    let right = register.replace_all(&code, "R$1");
    folder.write("right.tgpu", right.replace('\n', "\r\n"));
    folder.write("wrong.tgpu", right.replace("R1", "R0"));
    let cost = &folder.json("check right.tgpu --allocates v.tgpu", 0)["allocation"];
    assert_eq!(
        (&cost["spills"], &cost["double_registers"]),
        (&json!(0), &json!(0))
    );
    let right = [
        "build k.tk --emit virtual",
        "check right.tgpu --allocates v.tgpu",
    ];
    let wrong = [
        "check wrong.tgpu --allocates v.tgpu",
        "check v.tgpu --allocates v.tgpu",
    ];
    insta::assert_snapshot!(
        folder.transcript(0, &right)
            + &folder.transcript(1, &wrong)
            + &folder.transcript(2, &["build right.tgpu --emit virtual"])
    );
}

#[test]
fn the_limit_binds_assembly_and_binaries() {
    let folder = Folder::with(&[
        ("r.tgpu", ".host\nSET R11, 1\nADD R12, R11, 1\n"),
        ("d.tgpu", ".host\nSET.I64 D12, 1\n"),
    ]);
    folder.output("asm r.tgpu");
    let lines = ["r.tgpu", "r.tgb", "d.tgpu"].map(|file| {
        folder.json(&format!("run {file} --max-registers 13"), 0);
        format!("run {file} --max-registers 12")
    });
    insta::assert_snapshot!(folder.transcript(1, &lines.each_ref().map(String::as_str)));
}

#[test]
fn no_other_register_passes_for_a_virtual_one() {
    for (text, code) in [
        (".host\nSET R134217728, 1", "limit"),
        (".host\nSET V99999999999, 1", "limit"),
        (".host\nSET VD0, 1", "type-mismatch"),
        ("SET V0, 1", "type-mismatch"),
    ] {
        let report = Folder::with(&[("k.tgpu", text)]).json("run k.tgpu", 1);
        assert_eq!(codes(&report), [code], "{text}");
    }
}

#[test]
fn the_manual_lists_each_instruction_that_reads_its_first_operand() {
    let page = repository_text("docs/allocation.md");
    let line = page.lines().find(|line| line.starts_with("`BEQ`")).unwrap();
    let mut listed: Vec<&str> = line.split(' ').map(|it| it.trim_matches('`')).collect();
    let reads_first = |row: &&Specification| {
        use OperandKind::{Input, InputOf, Values};
        matches!(row.operand(0), Some((_, Input | InputOf(_) | Values)))
    };
    let never_emitted = ["ST", "SHST", "CSWAP", "CMP"];
    let mut wanted: Vec<&str> = (Specification::all().filter(reads_first))
        .map(|row| row.mnemonic)
        .filter(|mnemonic| !never_emitted.contains(mnemonic))
        .collect();
    listed.sort_unstable();
    wanted.sort_unstable();
    assert_eq!(listed, wanted);
}
