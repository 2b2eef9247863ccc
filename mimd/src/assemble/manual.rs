//! Writes the instruction table of `docs/mog.md`, and notices when the page is stale.

use super::tests::linked;
use crate::instructions::{Op, Operand};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/mog.md");
const MARK: &str = "<!-- Generated from mimd/src/instructions.rs by `INSTA_UPDATE=always cargo test -p tgc-mimd manual`. -->";

#[test]
fn the_manual_matches_the_table_and_its_examples_assemble() {
    let stored = std::fs::read_to_string(PAGE).unwrap().replace('\r', "");
    let (prose, _) = stored.split_once(MARK).unwrap();
    let examples = prose
        .split("```mog\n")
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0);
    assert_eq!(linked(&examples.collect::<Vec<_>>()).programs.len(), 1);

    let page = format!("{prose}{MARK}\n\n{}", table());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(PAGE, page).unwrap();
    } else {
        assert!(stored == page, "docs/mog.md is stale: {MARK}");
    }
}

fn table() -> String {
    let mut table =
        "| Instruction | Stack | Meaning | Micro-operations |\n| --- | --- | --- | --- |\n"
            .to_owned();
    for op in Op::ALL {
        let row = op.row();
        let operand = match row.operand {
            Operand::None => "",
            Operand::Number | Operand::Internal => " n",
            Operand::Label => " label",
            Operand::Service => " service",
        };
        let micros: Vec<_> = op.micros(true).map(|micro| format!("{micro:?}")).collect();
        table += &format!(
            "| `{}{operand}` | `{}` | {} | {} |\n",
            row.mnemonic,
            row.effect,
            row.documentation,
            micros.join(", ")
        );
    }
    table
}
