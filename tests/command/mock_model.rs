//! A chat-completions server on loopback that gives scripted answers, and keeps the requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use serde_json::{Value, json};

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
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        thread::spawn(move || {
            let (mut answers, mut kept_open) = (answers.into_iter(), Vec::new());
            for stream in listener.incoming() {
                let mut stream = stream.unwrap();
                _ = sender.send(read_request(&stream));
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

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).unwrap() > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    Request { head, body }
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
