//! A small editor: it starts the server, sends messages, and keeps those that come back.

use std::collections::{HashMap, VecDeque};
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tgc_debugger::dap::{read_message, write_message};

/// Turns a hang into a failure.
const GIVE_UP: Duration = Duration::from_secs(30);

pub type Position = (u64, u64);

pub struct Client {
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// Received, and not yet asked for.
    unread: VecDeque<Value>,
    last_id: u64,
    versions: HashMap<String, u64>,
    pub folder: TempDir,
}

impl Client {
    pub fn start() -> Self {
        Self::with_capabilities(json!({
            "textDocument": {
                "completion": {"completionItem": {"snippetSupport": true}},
                "hover": {"contentFormat": ["markdown", "plaintext"]},
                "signatureHelp": {
                    "signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}},
                },
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1]}},
                "codeAction": {
                    "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}},
                },
            },
            "workspace": {
                "inlayHint": {"refreshSupport": true},
                "didChangeWatchedFiles": {"dynamicRegistration": true},
            },
        }))
    }

    pub fn with_capabilities(capabilities: Value) -> Self {
        let mut server = Command::new(env!("CARGO_BIN_EXE_tgc"))
            .args(["lsp", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, output) = mpsc::channel();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut stdout)?.ok())
                .try_for_each(|read| sender.send(read))
        });
        let mut client = Self {
            input: server.stdin.take(),
            server,
            output,
            unread: VecDeque::new(),
            last_id: 0,
            versions: HashMap::new(),
            folder: tempfile::Builder::new().prefix("tgc-").tempdir().unwrap(),
        };
        client.request("initialize", json!({"capabilities": capabilities}));
        client.notify("initialized", json!({}));
        client
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            return name.to_owned();
        }
        let path = self.folder.path().join(name).display().to_string();
        let path = path.replace('\\', "/").replace(' ', "%20");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    pub fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.open_as(name, "", text);
    }

    pub fn open_as(&mut self, name: &str, language: &str, text: &str) {
        self.versions.insert(name.to_owned(), 1);
        let item =
            json!({"uri": self.uri(name), "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn edit(&mut self, name: &str, from: Position, to: Position, text: &str) {
        self.change(name, json!([{"range": range(from, to), "text": text}]));
    }

    pub fn change(&mut self, name: &str, changes: Value) {
        let mut params = self.document(name);
        let version = self.versions.get_mut(name).unwrap();
        *version += 1;
        params["textDocument"]["version"] = json!(version);
        params["contentChanges"] = changes;
        self.notify("textDocument/didChange", params);
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", self.document(name));
    }

    /// The next diagnostics of the newest version.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            let published = self.published(name);
            if published["version"] == self.versions[name] {
                return list(&published["diagnostics"]).to_vec();
            }
        }
    }

    /// Skips diagnostics until they have just these codes.
    pub fn await_codes(&mut self, name: &str, wanted: &[&str]) -> Vec<Value> {
        loop {
            let found = self.diagnostics(name);
            if field(&found, "code") == wanted {
                return found;
            }
            println!("{name} has {found:?}");
        }
    }

    pub fn published(&mut self, name: &str) -> Value {
        let uri = self.uri(name);
        self.receive(|message| message["params"]["uri"] == uri)["params"].take()
    }

    /// The launches, which come once the run has ended.
    pub fn await_run(&mut self, name: &str) -> Value {
        self.request("tgc/launches", self.document(name))
    }

    pub fn at(&self, name: &str, place: Position) -> Value {
        let mut params = self.document(name);
        params["position"] = position(place);
        params
    }

    pub fn ask(&mut self, feature: &str, name: &str, place: Position) -> Value {
        self.request(&format!("textDocument/{feature}"), self.at(name, place))
    }

    pub fn hover(&mut self, name: &str, place: Position) -> String {
        let hover = self.ask("hover", name, place);
        hover["contents"]["value"]
            .as_str()
            .expect("a hover")
            .to_owned()
    }

    pub fn references(&mut self, name: &str, place: Position, with_definition: bool) -> Value {
        let mut params = self.at(name, place);
        params["context"] = json!({"includeDeclaration": with_definition});
        self.request("textDocument/references", params)
    }

    /// The whole response, since a refusal is an error.
    pub fn rename(&mut self, name: &str, place: Position, new_name: &str) -> Value {
        let mut params = self.at(name, place);
        params["newName"] = json!(new_name);
        self.call("textDocument/rename", params)
    }

    pub fn fixes(&mut self, name: &str, diagnostic: &Value) -> Value {
        let mut params = self.document(name);
        params["range"] = diagnostic["range"].clone();
        params["context"] = json!({"diagnostics": [diagnostic]});
        self.request("textDocument/codeAction", params)
    }

    /// Applies the part of a workspace edit that is for this document, from the end backwards.
    pub fn apply(&mut self, name: &str, edit: &Value) {
        let edits = list(&edit["changes"][self.uri(name)]).iter().rev();
        let changes = edits.map(|edit| json!({"range": edit["range"], "text": edit["newText"]}));
        self.change(name, changes.collect());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.response(id)
    }

    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.receive(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        // An answer to the server may come after it has gone; any other loss shows in `receive`.
        _ = write_message(self.input.as_mut().unwrap(), &message);
    }

    /// For a body that is not JSON, or not JSON that Rust can hold.
    pub fn send_text(&mut self, body: &str) {
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let input = self.input.as_mut().unwrap();
        input.write_all(message.as_bytes()).unwrap();
    }

    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&is_wanted) {
            return self.unread.remove(index).unwrap();
        }
        loop {
            let message = self.output.recv_timeout(GIVE_UP).expect("a message");
            assert_ne!(message["method"], "window/logMessage", "{message}");
            if message["method"].is_string() && !message["id"].is_null() {
                let is_edit = message["method"] == "workspace/applyEdit";
                let result = is_edit.then(|| json!({"applied": true}));
                self.send(json!({"id": message["id"], "result": result}));
            }
            if is_wanted(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    pub fn take_unread(&mut self) -> VecDeque<Value> {
        std::mem::take(&mut self.unread)
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        let mut received = std::iter::repeat_with(|| self.output.recv_timeout(GIVE_UP));
        assert_eq!(
            received.find_map(Result::err),
            Some(RecvTimeoutError::Disconnected)
        );
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub fn position((line, character): Position) -> Value {
    json!({"line": line, "character": character})
}

pub fn range(from: Position, to: Position) -> Value {
    json!({"start": position(from), "end": position(to)})
}

pub fn list(value: &Value) -> &[Value] {
    value
        .as_array()
        .unwrap_or_else(|| panic!("no list: {value}"))
}

/// One text field of each item.
pub fn field<'a>(items: &'a [Value], name: &str) -> Vec<&'a str> {
    items
        .iter()
        .filter_map(|item| item[name].as_str())
        .collect()
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
