//! A chat-completions server on loopback that gives scripted answers, and keeps the requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use crate::folder::repository_path;

/// Signs itself, and holds for 127.0.0.1 alone.
pub const CERTIFICATE: &str = "tests/cases/tls/mock_certificate.pem";

pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct MockModel {
    pub url: String,
    requests: Receiver<Request>,
}

/// An answer that never comes.
pub const SILENCE: String = String::new();

impl MockModel {
    /// Each answer is a whole HTTP response.
    pub fn start(answers: Vec<String>) -> Self {
        Self::serve("http", answers, |stream| stream)
    }

    pub fn start_with_tls(answers: Vec<String>) -> Self {
        #[allow(deprecated, reason = "it is the provider that tgc is built with")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let certificate = CertificateDer::from_pem_file(repository_path(CERTIFICATE)).unwrap();
        let key =
            PrivateKeyDer::from_pem_file(repository_path("tests/cases/tls/mock_key.pem")).unwrap();
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key);
        let config = Arc::new(config.unwrap());
        Self::serve("https", answers, move |stream| {
            StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream)
        })
    }

    fn serve<S: Read + Write>(
        scheme: &str,
        answers: Vec<String>,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{scheme}://{}/v1", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        thread::spawn(move || {
            let (mut answers, mut kept_open) = (answers.into_iter(), Vec::new());
            for stream in listener.incoming() {
                let mut stream = wrap(stream.unwrap());
                let Some(request) = read_request(&mut stream) else {
                    continue;
                };
                _ = sender.send(request);
                match answers.next() {
                    Some(answer) if answer == SILENCE => kept_open.push(stream),
                    // The client may hang up on a huge answer.
                    Some(answer) => _ = stream.write_all(answer.as_bytes()),
                    None => {}
                }
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}

/// `None` if the client would not shake hands.
fn read_request(stream: impl Read) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    Some(Request { head, body })
}

/// `status` may go on with further header lines.
pub fn http(status: &str, body: &str) -> String {
    let length = body.len();
    format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}")
}

pub fn completion(content: &str, finish_reason: &str) -> String {
    let choice = json!({ "message": { "content": content }, "finish_reason": finish_reason });
    http("200 OK", &json!({ "choices": [choice] }).to_string())
}

pub fn program(source: &str) -> String {
    completion(
        &format!("Here it is:\n```python\n{source}```\nOr:\n```\nnot this\n```"),
        "stop",
    )
}
