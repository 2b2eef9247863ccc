//! What may tower-lsp read? Left alone, it outlives `exit`, refuses a `shutdown` with parameters,
//! leaves an unknown `$/` request unanswered, and stops at the first message that it cannot parse.
//! So each message passes through here first.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::io::{AsyncWriteExt, BufReader};
use tower_lsp::jsonrpc::{Id, Request};

/// The request that stands in for an unreadable message, so that the editor gets its error.
pub(crate) const UNREADABLE: &str = "tgc/unreadable";

/// Copies messages until `exit` or the end of the input. Tells whether `shutdown` was among them.
pub(crate) async fn forward(
    input: impl AsyncRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> bool {
    let mut input = BufReader::new(input);
    let mut was_shut_down = false;
    while let Ok(body) = read_body(&mut input).await {
        let mut body = without_half_characters(&String::from_utf8_lossy(&body));
        let stand_in = |method: &str, id| {
            Request::build(method.to_owned())
                .id(id)
                .finish()
                .to_string()
        };
        // A response passes for a request with an empty method.
        match serde_json::from_str::<Request>(&body) {
            Ok(request) if request.method() == "exit" => break,
            Ok(request) if request.method() == "shutdown" => {
                was_shut_down = true;
                body = stand_in("shutdown", request.id().cloned().unwrap_or(Id::Null));
            }
            Ok(request) if request.method().starts_with("$/") => {
                if let Some(id) = request.id() {
                    body = stand_in(&format!("unknown: {}", request.method()), id.clone());
                }
            }
            Ok(_) if body.trim_start().starts_with('{') => {}
            _ => body = stand_in(UNREADABLE, Id::Null),
        }
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        if output.write_all(message.as_bytes()).await.is_err() {
            break;
        }
    }
    was_shut_down
}

async fn read_body(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.read_line(&mut header).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if let Some(value) = header.to_ascii_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| header.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).await?;
            return Ok(body);
        }
    }
}

/// An editor may send half of an emoji, as `\ud83d`, which no Rust string can hold. U+FFFD is as
/// wide, so the columns of later edits stay right.
fn without_half_characters(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, is_half) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ if escape.starts_with("\\\\") => (2, false),
            _ => (1, false),
        };
        mended += before;
        mended += if is_half {
            "\u{fffd}"
        } else {
            &escape[..length]
        };
        rest = &escape[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_halves_without_a_partner_are_replaced() {
        let whole = r#""\ud83d\ude42 \\ud83d \u00e9 \n é\"#;
        assert_eq!(without_half_characters(whole), whole);
        assert_eq!(
            without_half_characters(r"a\ud83d\ud83d\ude42\ude42"),
            "a\u{fffd}\\ud83d\\ude42\u{fffd}"
        );
    }
}
