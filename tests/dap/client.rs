//! A small debugging editor: it starts the adapter, sends requests, and keeps the events that come back.

use std::collections::VecDeque;
use std::io::{BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tgc_debugger::dap::{read_message, write_message};

/// Turns a hang into a failure.
const GIVE_UP: Duration = Duration::from_secs(20);

pub struct Client {
    adapter: Child,
    output: Receiver<Value>,
    /// Received, and not yet asked for.
    unread: VecDeque<Value>,
    last_seq: u64,
    folder: TempDir,
    pub program: String,
    /// The thread of the last stop.
    pub thread: Value,
}

impl Client {
    pub fn start(name: &str, text: &str) -> Self {
        Self::with_options(name, text, json!({"adapterID": "tgc"}))
    }

    pub fn with_options(name: &str, text: &str, options: Value) -> Self {
        let mut adapter = Command::new(env!("CARGO_BIN_EXE_tgc"))
            .arg("dap")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, output) = mpsc::channel();
        let mut stdout = BufReader::new(adapter.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut stdout))
                .try_for_each(|read| sender.send(read.unwrap()))
        });
        let mut client = Self {
            adapter,
            output,
            unread: VecDeque::new(),
            last_seq: 0,
            folder: tempfile::tempdir().unwrap(),
            program: String::new(),
            thread: Value::Null,
        };
        client.program = client.write(name, text);
        assert_eq!(
            client.request("initialize", options)["supportsStepBack"],
            true
        );
        client
    }

    /// Stopped at the first of these breakpoints.
    pub fn at(text: &str, breakpoints: Value) -> Self {
        let mut client = Self::start("a.tk", text);
        client.launch(json!({}));
        client.break_at(breakpoints);
        assert_eq!(client.go("configurationDone")["reason"], "breakpoint");
        client
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.display().to_string()
    }

    pub fn launch(&mut self, mut arguments: Value) {
        arguments["program"] = json!(self.program);
        self.request("launch", arguments);
        self.event("initialized");
    }

    pub fn break_at(&mut self, breakpoints: Value) -> Value {
        let arguments = json!({"source": {"path": self.program}, "breakpoints": breakpoints});
        self.request("setBreakpoints", arguments)["breakpoints"].take()
    }

    /// Moves, and gives the stop.
    pub fn go(&mut self, command: &str) -> Value {
        self.request(command, json!({"threadId": self.thread}));
        self.stop()
    }

    pub fn stop(&mut self) -> Value {
        let stop = self
            .receive(|message| message["event"] == "stopped" || message["event"] == "terminated");
        assert_eq!(stop["event"], "stopped", "{:?}", self.unread);
        self.thread = stop["body"]["threadId"].clone();
        stop["body"].clone()
    }

    /// Continues to the end, and gives the exit code.
    pub fn finish(&mut self, command: &str) -> Value {
        self.request(command, json!({"threadId": self.thread}));
        let end =
            self.receive(|message| message["event"] == "stopped" || message["event"] == "exited");
        assert_eq!(end["event"], "exited", "{end}");
        self.event("terminated");
        end["body"]["exitCode"].clone()
    }

    pub fn frames(&mut self) -> Value {
        self.request("stackTrace", json!({"threadId": self.thread}))["stackFrames"].take()
    }

    pub fn line(&mut self) -> Value {
        self.frames()[0]["line"].take()
    }

    pub fn evaluate(&mut self, expression: &str, context: &str) -> String {
        let frame = self.frames()[0]["id"].take();
        let arguments = json!({"expression": expression, "frameId": frame, "context": context});
        self.request("evaluate", arguments)["result"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    pub fn scope(&mut self, name: &str) -> Value {
        let frame = self.frames()[0]["id"].take();
        let scopes = self.request("scopes", json!({"frameId": frame}));
        self.children(named(&scopes["scopes"], name))
    }

    pub fn children(&mut self, parent: &Value) -> Value {
        let arguments = json!({"variablesReference": parent["variablesReference"]});
        self.request("variables", arguments)["variables"].take()
    }

    /// The text of the output events so far.
    pub fn printed(&self, category: &str) -> String {
        let bodies = self.unread.iter().map(|message| &message["body"]);
        let wanted = bodies.filter(|body| body["category"] == category);
        wanted.filter_map(|body| body["output"].as_str()).collect()
    }

    pub fn request(&mut self, command: &str, arguments: Value) -> Value {
        let seq = self.begin(command, arguments);
        let mut response = self.response(seq);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    pub fn refusal(&mut self, command: &str, arguments: Value) -> String {
        let seq = self.begin(command, arguments);
        let response = self.response(seq);
        assert_eq!(response["success"], false, "{response}");
        response["message"].as_str().unwrap().to_owned()
    }

    pub fn begin(&mut self, command: &str, arguments: Value) -> u64 {
        self.last_seq += 1;
        let seq = self.last_seq;
        let request =
            json!({"seq": seq, "type": "request", "command": command, "arguments": arguments});
        write_message(self.adapter.stdin.as_mut().unwrap(), &request).unwrap();
        seq
    }

    pub fn send_text(&mut self, text: &str) {
        let input = self.adapter.stdin.as_mut().unwrap();
        input.write_all(text.as_bytes()).unwrap();
    }

    pub fn response(&mut self, seq: u64) -> Value {
        self.receive(|message| message["request_seq"] == seq)
    }

    pub fn event(&mut self, name: &str) -> Value {
        self.receive(|message| message["event"] == name)["body"].take()
    }

    pub fn close_input(&mut self) {
        self.adapter.stdin = None;
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        let mut received = std::iter::repeat_with(|| self.output.recv_timeout(GIVE_UP));
        assert_eq!(
            received.find_map(Result::err),
            Some(RecvTimeoutError::Disconnected)
        );
        self.adapter.wait().unwrap().code()
    }

    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index).unwrap();
            }
            match self.output.recv_timeout(GIVE_UP) {
                Ok(message) => self.unread.push_back(message),
                Err(error) => panic!("{error}, after {:?}", self.unread),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.adapter.kill();
        _ = self.adapter.wait();
    }
}

#[track_caller]
pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {list}"))
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
