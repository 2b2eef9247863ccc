//! Talks to a model over the OpenAI chat-completions protocol, and tries again when that may help.
//!
//! This is the only code that holds the key. All that the server says is cleaned here.

use std::time::Duration;
use std::{env, fmt, io, thread};

use serde_json::{Value, json};
use tgc_driver::Refusal;
use ureq::http::{Response, StatusCode, Uri};
use ureq::{Agent, Body, Error};

use super::reply::Reply;
use super::text::{printable, shortened};
use super::{network, retry};
use crate::files::reason;
use crate::show;

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LARGEST_REPLY: u64 = 1 << 20;
const LONGEST_QUOTE: usize = 300;
/// A shorter key is a placeholder such as `x`, and hiding it would break an honest program.
const SHORTEST_SECRET: usize = 8;
const HIDDEN_KEY: &str = "[key]";

pub struct Message(Value);

impl Message {
    pub fn new(role: &str, content: &str) -> Self {
        Self(json!({ "role": role, "content": content }))
    }
}

pub struct Endpoint {
    agent: Agent,
    url: Uri,
    model: String,
    key: Option<String>,
}

/// Why one request gave no reply.
enum Setback {
    /// With the pause that the server asked for, if it did.
    Passing(String, Option<Duration>),
    Lasting(Refusal),
}

impl Endpoint {
    /// Takes from the environment what the flags leave out. It contacts nothing.
    pub fn new(url: Option<&str>, model: Option<&str>, timeout: Duration) -> Result<Self, Refusal> {
        let base = setting(url, "TGC_MODEL_URL").ok_or_else(|| not_set_up("TGC_MODEL_URL"))?;
        let model = setting(model, "TGC_MODEL").ok_or_else(|| not_set_up("TGC_MODEL"))?;
        let key = setting(None, "TGC_API_KEY");
        if key
            .iter()
            .any(|key| !key.bytes().all(|byte| byte.is_ascii_graphic()))
        {
            return Err(Refusal::new(
                "TGC_API_KEY has a blank or a character that no key has",
            ));
        }
        let url = completions_url(&base).ok_or_else(|| {
            Refusal::new("the model's URL is not an http:// or https:// address")
                .help("give the base of the API, such as http://localhost:11434/v1")
        })?;
        // It fails only if there is one already.
        #[allow(
            deprecated,
            reason = "it lacks post-quantum keys, but its rival takes minutes to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let proxy = network::proxy(&url)?;
        let is_https = |url: &Uri| url.scheme_str() == Some("https");
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_redirects_will_error(false)
            .timeout_global(Some(timeout))
            .proxy(proxy.clone());
        if is_https(&url) || proxy.is_some_and(|proxy| is_https(proxy.uri())) {
            config = config.tls_config(network::tls()?);
        }
        if key.is_some() && !is_https(&url) && !network::is_loopback(&url) {
            show::note("the URL starts with http://, so the key travels unencrypted");
        }
        let agent = config.build().new_agent();
        Ok(Self {
            agent,
            url,
            model,
            key,
        })
    }

    /// Shows a note that may quote the model or the server.
    pub fn tell(&self, note: &str) {
        show::note(&self.cleaned(note));
    }

    pub fn complete(&self, messages: &[Message]) -> Result<Reply, Refusal> {
        let messages: Vec<&Value> = messages.iter().map(|message| &message.0).collect();
        let request =
            json!({ "model": self.model, "messages": messages, "stream": false }).to_string();
        let mut retries = 0;
        loop {
            match self.post(&request) {
                Ok(reply) => return Ok(reply),
                Err(Setback::Lasting(refusal)) => return Err(refusal),
                Err(Setback::Passing(cause, _)) if retries == RETRIES => {
                    return Err(
                        Refusal::new(cause).note(format!("gave up after {RETRIES} retries"))
                    );
                }
                Err(Setback::Passing(cause, asked)) => {
                    let pause = asked
                        .unwrap_or(FIRST_PAUSE * (1 << retries))
                        .min(LONGEST_PAUSE);
                    self.tell(&format!(
                        "{cause}; trying again in {} s",
                        (pause.as_secs_f32() * 10.0).round() / 10.0
                    ));
                    thread::sleep(pause);
                    retries += 1;
                }
            }
        }
    }

    fn post(&self, request: &str) -> Result<Reply, Setback> {
        let mut post = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = post.send(request).map_err(|error| self.broken(&error))?;
        let body = response
            .body_mut()
            .with_config()
            .limit(LARGEST_REPLY)
            .read_to_vec();
        if !response.status().is_success() {
            return Err(self.declined(&response, &body.unwrap_or_default()));
        }
        self.reply(&body.map_err(|error| self.broken(&error))?)
    }

    fn reply(&self, body: &[u8]) -> Result<Reply, Setback> {
        if body.trim_ascii().is_empty() {
            return Err(Setback::Passing("the server sent nothing".to_owned(), None));
        }
        let completion: Value = serde_json::from_slice(body).unwrap_or_default();
        if !completion["choices"].is_array() {
            let message = format!(
                "the server's answer is not a chat completion{}",
                self.quote(body)
            );
            return Err(Setback::Lasting(Refusal::new(message).help(
                "the URL should be the base of the API, which often ends in /v1",
            )));
        }
        let choice = &completion["choices"][0];
        let text = match &choice["message"]["content"] {
            Value::Array(parts) => parts
                .iter()
                .filter_map(|part| part["text"].as_str())
                .collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        Ok(Reply {
            text: self.cleaned(&text),
            is_cut_off: choice["finish_reason"] == "length",
            refusal: self.refusal(choice),
        })
    }

    /// What to tell if the model declined, or the server held its reply back.
    fn refusal(&self, choice: &Value) -> Option<String> {
        let message = &choice["message"];
        let parts = message["content"].as_array().into_iter().flatten();
        let mut words = parts
            .chain([message])
            .filter_map(|part| part["refusal"].as_str());
        if let Some(words) = words.find(|words| !words.is_empty()) {
            return Some(format!("the model refused{}", self.quote(words.as_bytes())));
        }
        let is_filtered = choice["finish_reason"]
            .as_str()?
            .starts_with("content_filter");
        is_filtered.then(|| "the server's content filter refused the reply".to_owned())
    }

    fn declined(&self, response: &Response<Body>, body: &[u8]) -> Setback {
        let status = response.status();
        let message = format!("the server answered {status}{}", self.quote(body));
        if status.is_server_error()
            || matches!(
                status,
                StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT
            )
        {
            return Setback::Passing(message, retry::asked_pause(response.headers(), body));
        }
        Setback::Lasting(Refusal::new(message).help(match status.as_u16() {
            300..=399 => "redirects are not followed, as they could lead the key elsewhere; give the final URL",
            401 | 403 => "check TGC_API_KEY",
            _ => "check the URL, the model's name and the key",
        }))
    }

    fn broken(&self, error: &Error) -> Setback {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let cause = match error {
            Error::Timeout(_) => {
                return Setback::Passing("no reply came within `--timeout`".to_owned(), None);
            }
            Error::Io(error)
                if matches!(
                    error.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
                ) =>
            {
                return Setback::Passing("the connection broke".to_owned(), None);
            }
            Error::BodyExceedsLimit(_) => {
                let message = format!("the reply is over the limit of {} MiB", LARGEST_REPLY >> 20);
                return Setback::Lasting(Refusal::new(message));
            }
            Error::Io(error) => reason(error),
            other => other.to_string(),
        };
        let message = self.cleaned(&format!("cannot reach {self}: {cause}"));
        let help = match cause.contains("certificate") {
            true => "check the URL; to trust another authority, name its PEM file in SSL_CERT_FILE",
            false => "check the URL, and that the server is running",
        };
        Setback::Lasting(Refusal::new(message).help(help))
    }

    /// The server's own words on one line, after a colon; nothing if it gave none.
    fn quote(&self, body: &[u8]) -> String {
        let words = match serde_json::from_slice::<Value>(body) {
            Ok(value) => ["/error/message", "/0/error/message", "/error"]
                .iter()
                .find_map(|path| value.pointer(path)?.as_str())
                .map_or_else(|| value.to_string(), str::to_owned),
            Err(_) => String::from_utf8_lossy(body).into_owned(),
        };
        // The key goes first, or the cut could leave half of it.
        let mut words = printable(&words);
        if let Some(key) = &self.key {
            words = words.replace(key, HIDDEN_KEY);
        }
        match words.replace('\n', " ").trim() {
            "" => String::new(),
            line => format!(": {}", shortened(line, LONGEST_QUOTE)),
        }
    }

    fn cleaned(&self, text: &str) -> String {
        match &self.key {
            Some(key) if key.len() >= SHORTEST_SECRET => printable(text).replace(key, HIDDEN_KEY),
            _ => printable(text),
        }
    }
}

/// Of the URL only the host is shown, since the rest may hold a password.
impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} at {}",
            self.model,
            self.url.host().unwrap_or_default()
        )
    }
}

fn setting(flag: Option<&str>, variable: &str) -> Option<String> {
    let value = flag
        .map(str::to_owned)
        .or_else(|| env::var(variable).ok())?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn not_set_up(variable: &str) -> Refusal {
    Refusal::new(format!(
        "`tgc ask` needs a language model, and {variable} is not set"
    ))
    .note("TGC_MODEL_URL or `--model-url` is the base of an OpenAI-compatible API")
    .note("TGC_MODEL or `--model` is the model's name, and TGC_API_KEY the key if it needs one")
    .help("for Ollama: export TGC_MODEL_URL=http://localhost:11434/v1 TGC_MODEL=gpt-oss:20b")
}

fn completions_url(base: &str) -> Option<Uri> {
    const PATH: &str = "/chat/completions";
    let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let base = base.trim_end_matches('/').trim_end_matches(PATH);
    let url: Uri = format!("{base}{PATH}{query}").parse().ok()?;
    let has_host = url.host().is_some_and(|host| !host.is_empty());
    (has_host && matches!(url.scheme_str(), Some("http" | "https"))).then_some(url)
}
