//! Turns the bytes of a saved file into text.

/// Why some bytes are not text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not {encoding} text; save the file as UTF-8")]
pub struct NotText {
    line: usize,
    encoding: &'static str,
}

/// Reads UTF-8, with or without a byte order mark, or UTF-16 with one.
pub fn decode_text(bytes: &[u8]) -> Result<String, NotText> {
    let (text, complete, encoding) = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16_prefix(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16_prefix(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            let valid = rest.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            (valid.to_owned(), valid.len() == rest.len(), "UTF-8")
        }
    };
    // Zero bytes mean a binary file, or UTF-16 without its mark.
    let good = match text.find('\0') {
        None if complete => return Ok(text),
        end => &text[..end.unwrap_or(text.len())],
    };
    let line = 1 + good.replace("\r\n", "\n").matches(['\n', '\r']).count();
    Err(NotText { line, encoding })
}

/// The text up to the first bad unit, and whether that is all of it.
fn utf16_prefix(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool, &'static str) {
    let (pairs, odd) = bytes.as_chunks();
    let units = pairs.iter().copied().map(unit);
    let text: String = char::decode_utf16(units).map_while(Result::ok).collect();
    let complete = odd.is_empty() && text.encode_utf16().count() == pairs.len();
    (text, complete, "UTF-16")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        assert_eq!(decode_text(b"\xEF\xBB\xBFa\xC3\xA9").unwrap(), "aé");
        assert_eq!(decode_text(b"\xFF\xFEa\0\xE9\0").unwrap(), "aé");
        assert_eq!(decode_text(b"\xFE\xFF\0a\0\xE9").unwrap(), "aé");
    }

    #[test]
    fn other_bytes_are_refused_with_their_line() {
        assert_eq!(decode_text(b"one\r\ncaf\xE9").unwrap_err().line, 2);
        assert_eq!(decode_text(b"a\0b\0").unwrap_err().line, 1);
        assert_eq!(decode_text(b"\xFF\xFE\n\0a").unwrap_err().line, 2);
    }
}
