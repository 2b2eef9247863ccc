//! What is sent to the client? Numbered responses, each followed by the events that its request caused.

use serde_json::{Value, json};

use super::arguments::Answer;

pub struct Outbox<'a> {
    send: &'a mut dyn FnMut(&Value),
    sent: u64,
    events: Vec<Value>,
}

impl<'a> Outbox<'a> {
    pub fn new(send: &'a mut dyn FnMut(&Value)) -> Self {
        Self {
            send,
            sent: 0,
            events: Vec::new(),
        }
    }

    pub fn respond(&mut self, request: &Value, answer: Answer) {
        let mut response = json!({
            "type": "response",
            "request_seq": request["seq"],
            "command": request["command"].as_str().unwrap_or_default(),
            "success": answer.is_ok(),
        });
        match answer {
            Ok(body) => response["body"] = body,
            Err(message) => {
                response["message"] = json!(message);
                response["body"] = json!({"error": error(&message)});
                // A client may end the session at a failed launch, and would miss the errors.
                self.send_events();
            }
        }
        self.send(response);
    }

    pub fn event(&mut self, name: &str, body: Value) {
        self.events
            .push(json!({"type": "event", "event": name, "body": body}));
    }

    pub fn print(&mut self, category: &str, text: &str) {
        if !text.is_empty() {
            self.event("output", json!({"category": category, "output": text}));
        }
    }

    pub fn send_events(&mut self) {
        for event in std::mem::take(&mut self.events) {
            self.send(event);
        }
    }

    fn send(&mut self, mut message: Value) {
        self.sent += 1;
        message["seq"] = json!(self.sent);
        (self.send)(&message);
    }
}

/// The protocol's `Message`. Braces in its `format` name variables, so text that has some is one.
fn error(message: &str) -> Value {
    if message.contains('{') {
        json!({"id": 1, "format": "{reason}", "variables": {"reason": message}})
    } else {
        json!({"id": 1, "format": message})
    }
}
