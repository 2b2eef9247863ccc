//! How long does a busy server ask to be left alone?

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::HeaderMap;

pub fn asked_pause(headers: &HeaderMap, body: &[u8]) -> Option<Duration> {
    in_header(headers).or_else(|| in_body(body))
}

/// `Retry-After` holds seconds or a date.
fn in_header(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get("Retry-After")?.to_str().ok()?.trim();
    seconds(value).or_else(|| {
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

/// Gemini gives a `retryDelay` such as `"17s"` among an error's details, and may put the error in a list.
fn in_body(body: &[u8]) -> Option<Duration> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let details = body.get(0).unwrap_or(&body)["error"]["details"].as_array()?;
    details
        .iter()
        .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}
