//! Writes `docs/instructions.md` from the instruction table, and notices when the page is stale.

use crate::host::{EACH_FORM, FORMS};
use crate::{Element, OperandKind, Specification};

const REGENERATE: &str = "INSTA_UPDATE=always cargo test -p tgc-assembler manual";

#[test]
fn the_instruction_reference_matches_the_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/instructions.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(path, page()).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap_or_default();
    assert!(
        stored.lines().eq(page().lines()),
        "docs/instructions.md is stale; run `{REGENERATE}`"
    );
}

fn page() -> String {
    let mut page = indoc::formatdoc! {"
        # Instruction reference

        <!-- Generated from assembler/src/table.rs and intrinsics.rs by `{REGENERATE}`. -->

        [Assembly](assembly.md) explains the machine and the text form. The classic group is the
        instruction set of TinyGPU. Opcodes from `A0` up are [intrinsics](assembly.md#intrinsics).

        *Types* lists what may follow the mnemonic's dot, as in `ADD.F32`; no dot means `I32`. Unless
        *Operands* says otherwise, `d` is the register that is written and each other operand is a
        register or number of that type. `I64`, `U32` and `F64` use `D` registers, and the rest use `R`
        registers. A label can stand wherever an `int32` is read, but not in a list of values.
    "};
    let rows: Vec<_> = Specification::all().collect();
    for group in rows.chunk_by(|a, b| a.group == b.group) {
        page += &format!("\n## {}\n\n", group[0].group);
        page += "| Instruction | Types | Meaning | Operands | Opcode |\n| --- | --- | --- | --- | --- |\n";
        page.extend(group.iter().copied().map(row));
    }
    page + &host_functions()
}

fn row(specification: &Specification) -> String {
    let suffixes: Vec<_> = specification
        .types
        .iter()
        .map(|element| element.suffix())
        .collect();
    let types = if specification.types == Element::ALL {
        "all".to_owned()
    } else {
        suffixes.join(" ")
    };
    let unusual = |&(name, kind): &(&str, OperandKind)| match kind {
        OperandKind::Output | OperandKind::Input => None,
        OperandKind::InputOf(element) => Some(format!("`{name}`: `{element}`")),
        OperandKind::Target => Some(format!("`{name}`: `int32`")),
        _ => Some(format!("`{name}`: {}", kind.description(Element::Int32))),
    };
    let operands: Vec<_> = specification.operands.iter().filter_map(unusual).collect();
    let (form, meaning) = (
        specification.form(),
        specification.summary.replace('|', r"\|"),
    );
    format!(
        "| `{form}` | {types} | {meaning} | {} | `{:02X}` |\n",
        operands.join("; "),
        specification.number
    )
}

fn host_functions() -> String {
    let mut section = indoc::formatdoc! {"

        ## Host functions

        These are the signatures that `HOST` takes. Each works as the NumPy function of its name does, on
        global arrays, and `RESULT` then reads the parts of its result. `sizes…` is one integer for each
        dimension of the result. `assign` overwrites its first argument. `each.add`, `each.slt` and so on
        apply an arithmetic instruction to every element.

    "};
    section.extend(
        FORMS
            .iter()
            .map(|(_, name, form)| format!("- `{name}{form}`\n")),
    );
    section + &format!("- `each.MNEMONIC{EACH_FORM}`\n")
}
