//! How do messages travel? Each is a `Content-Length` header, a blank line, and that many bytes of JSON.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;

const LONGEST_HEADER: u64 = 1 << 12;
const LONGEST_MESSAGE: u64 = 1 << 24;

/// The next message or what is wrong with it, or `None` once the input has ended.
pub fn read_message(input: &mut impl BufRead) -> Option<Result<Value, String>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        let mut header = input.by_ref().take(LONGEST_HEADER);
        if header.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The rest of a message with a wrong length may stand before the header.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if line.trim().is_empty() {
            break;
        }
    }
    let Some(length) = length.filter(|&length| length <= LONGEST_MESSAGE) else {
        return Some(Err(format!(
            "a message needs a `Content-Length` of at most {LONGEST_MESSAGE}"
        )));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(serde_json::from_slice(&body).map_err(|error| format!("a message is not JSON: {error}")))
}

pub fn write_message(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
