//! What is a number literal worth? The lexer has checked its form.

use num_bigint::BigInt;
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::syntax::report::{quoted, syntax};

const MAX_BITS: usize = 4_096;

pub(super) fn int(text: &str, span: Span) -> Result<BigInt, Box<Diagnostic>> {
    if !text.starts_with('0')
        && let Ok(small) = text.parse::<u64>()
    {
        return Ok(small.into());
    }
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let digits = digits.trim_start_matches(['0', '_']).replace('_', "");
    if digits.is_empty() {
        return Ok(BigInt::ZERO);
    }
    if radix == 10 && text.starts_with('0') {
        let help = format!(
            "write {}; an octal number starts with `0o`",
            quoted(&digits)
        );
        return Err(syntax(span, "a whole number cannot start with a zero")
            .help(help)
            .into());
    }
    // Every digit is a bit at least, and converting a million of them would be slow.
    if digits.len() <= MAX_BITS
        && let Some(value) = BigInt::parse_bytes(digits.as_bytes(), radix)
        && value.bits() <= MAX_BITS as u64
    {
        return Ok(value);
    }
    Err(Diagnostic::new(Code::Limit, span, "this number needs more than 4,096 bits").into())
}

pub(super) fn float(text: &str) -> f64 {
    text.replace('_', "")
        .parse()
        .expect("Rust reads every float that the lexer accepts")
}
