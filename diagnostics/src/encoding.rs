//! Turns the bytes of a saved file into text.

use encoding_rs::{DecoderResult, UTF_8};

/// Why some bytes are not text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not {encoding} text; save the file as UTF-8")]
pub struct NotText {
    line: usize,
    encoding: &'static str,
}

/// Reads UTF-8, with or without a byte order mark, or UTF-16 with one.
pub fn decode_text(bytes: &[u8]) -> Result<String, NotText> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or_default());
    let (ending, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    // Zero bytes mean a binary file, or UTF-16 without its mark.
    let good = match text.find('\0') {
        None if ending == DecoderResult::InputEmpty => return Ok(text),
        end => &text[..end.unwrap_or(text.len())],
    };
    let line = 1 + good.replace("\r\n", "\n").matches(['\n', '\r']).count();
    let encoding = decoder.encoding().name().trim_end_matches(['L', 'B', 'E']);
    Err(NotText { line, encoding })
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
        assert_eq!(decode_text(b"\xEF\xBF\xBD\n\xE9").unwrap_err().line, 2);
        assert_eq!(
            decode_text(b"\xFF\xFE\n\0a").unwrap_err().to_string(),
            "line 2 is not UTF-16 text; save the file as UTF-8"
        );
    }
}
