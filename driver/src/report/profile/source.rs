//! What does an instruction's source say? Advice speaks of arrays by the names that it finds there.

use tgc_assembler::Program;

/// The array that an access uses, as in `tile[x, y]` or `atomic.add(counts, i, 1)`.
pub(super) fn array_name(program: &Program, address: u32) -> Option<&str> {
    let (start, rest) = split_name(text(program, address)?);
    let name = match rest.chars().next() {
        Some('[') => start,
        Some('(') if start.contains("atomic") => split_name(&rest[1..]).0,
        _ => return None,
    };
    Some(name).filter(|name| !name.is_empty())
}

/// Whether an index is itself an element, as in `x[column[k]]`.
pub(super) fn is_gather(program: &Program, address: u32) -> bool {
    let subscript = text(program, address).and_then(|text| text.split(']').next());
    subscript.is_some_and(|text| text.matches('[').count() > text.matches(".shape[").count() + 1)
}

pub(super) fn text(program: &Program, address: u32) -> Option<&str> {
    Some(program.sources.text(program.span(address)?))
}

fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let end = text.find(|it: char| !(it.is_alphanumeric() || matches!(it, '_' | '.')));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    (name, rest.trim_start())
}
