//! What is said of mnemonics, directives and registers, in Markdown?

use itertools::Itertools;
use tgc_assembler::outline::DirectiveForm;
use tgc_assembler::{Element, OperandKind, Register, Specification, Width};

/// The summary, then what may stand for each operand, and the types that the mnemonic takes.
pub(super) fn instruction(specification: &Specification, element: Element) -> String {
    let operand =
        |(name, kind): &(_, OperandKind)| format!("- `{name}`: {}", kind.description(element));
    let suffix = |element: &Element| format!("`.{}`", element.suffix());
    let (operands, types) = (specification.operands, specification.types);
    let mut parts = vec![specification.summary.to_owned()];
    parts.extend((!operands.is_empty()).then(|| operands.iter().map(operand).join("\n")));
    parts.extend(
        (types.len() > 1).then(|| format!("Types: {}", types.iter().map(suffix).join(" "))),
    );
    parts.join("\n\n")
}

/// `ADD.F32 d, a, b`
pub(super) fn instruction_form(row: &Specification, element: Element) -> String {
    row.form().replacen(row.mnemonic, &row.spelling(element), 1)
}

pub(super) fn directive_form(form: &DirectiveForm) -> String {
    format!("{} {}", form.name, form.arguments)
}

/// What a register of a bare program holds at the start, unless that is 0.
pub(super) fn initial_value(register: Register) -> Option<&'static str> {
    match (register.width, register.index) {
        (Width::Word, 5) => Some("the block's index"),
        (Width::Word, 6) => Some("the thread's index in its block"),
        (Width::Word, 7) => Some("the thread's index in the grid"),
        _ => None,
    }
}
