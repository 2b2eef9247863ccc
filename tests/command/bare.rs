//! Assembly with no kernel or host section, and the flags that set it up.

use serde_json::json;

use crate::folder::{Folder, codes};

fn folder() -> Folder {
    Folder::with(&[
        (
            "add.tgpu",
            ".threads 2\n.data 0 5 6\nLD R1, R7\nADD R1, R1, R0\nST R7, R1\n",
        ),
        (
            "named.tgpu",
            ".threads 4\n.array table 0 2 2\nLD R0, R7\nADD R0, R0, R7\nST R7, R0\n",
        ),
        (
            "shared.tgpu",
            ".threads 1\nSHST 300, 7\nSHLD R0, 300\nST 0, R0\n",
        ),
    ])
}

#[test]
fn named_arrays_or_else_changed_words_are_printed() {
    insta::assert_snapshot!(folder().transcript(
        0,
        &[
            "run add.tgpu",
            "run add.tgpu --reg R0=-6 --blocks 2",
            "run add.tgpu --reg r0=1 --threads 1",
            "run add.tgpu --reg R0=10 --memory 30 --dump",
            "run named.tgpu",
            "run named.tgpu --arg table=[[10,20],[30,40]]",
        ]
    ));
}

#[test]
fn flags_override_directives() {
    let flags = "--blocks 2 --threads 1 --memory 3 --registers 9 --data 1=60,70 --reg R0=1 --dump";
    let report = folder().json(&format!("run add.tgpu {flags}"), 0);
    assert_eq!(report["memory"], json!([6, 61, 70]));
    assert_eq!(
        report["registers"],
        json!([[1, 6, 0, 0, 0, 0, 0, 0, 0], [1, 61, 0, 0, 0, 1, 0, 1, 0]])
    );
    assert_eq!(
        report["launches"],
        json!([{"kernel": "main", "blocks": [2, 1, 1], "threads": [1, 1, 1], "instructions": 6}])
    );
    assert_eq!(
        folder().output("run shared.tgpu --shared 301"),
        "memory[0] = 7\n"
    );
    assert_eq!(
        codes(&folder().json("run shared.tgpu", 0))[0],
        "out-of-bounds"
    );
}

#[test]
fn named_arrays_can_be_saved() {
    let folder = folder();
    let report = folder.json("run named.tgpu --save table=out.txt", 0);
    assert_eq!(report["arrays"], json!({"table": [0, 1, 2, 3]}));
    assert_eq!(report.get("memory"), None);
    assert_eq!(folder.read("out.txt"), "0 1\n2 3\n");
}

#[test]
fn a_fault_in_a_binary_points_into_its_disassembly() {
    let folder = folder();
    folder.output("asm add.tgpu");
    insta::assert_snapshot!(folder.transcript(
        1,
        &[
            "run add.tgpu --threads 3 --memory 2",
            "run add.tgb --threads 3 --memory 2",
            "run add.tgpu --threads 2000",
            "run add.tgpu --shared 20000",
            "run add.tgpu --memory 4000000000",
            "run add.tgpu --memory 1 --dump",
            "run add.tgpu --registers 4",
            "run named.tgpu --memory 3",
        ]
    ));
}

#[test]
fn flags_that_do_not_suit_the_program() {
    insta::assert_snapshot!(folder().transcript(
        2,
        &[
            "run add.tgpu --threads 2,2",
            "run add.tgpu --kernel add",
            "run add.tgpu --data 255=1,2",
            "run add.tgpu --registers 8 --reg R8=1",
            "run add.tgpu --arg a=[1]",
            "run named.tgpu --save tabel=a.csv",
            "run named.tgpu --arg table=[1,2,3]",
        ]
    ));
}
