//! How the server ends, and what it survives.

use serde_json::{Value, json};

use crate::ENDLESS;
use crate::client::{Client, assert_mentions};

#[test]
fn exit_after_shutdown_ends_the_process_while_the_input_is_open() {
    for params in [None, Some(Value::Null), Some(json!({}))] {
        let mut client = Client::start();
        client.open("a.tk", ENDLESS);
        let mut shutdown = json!({"id": 99, "method": "shutdown"});
        if let Some(params) = params {
            shutdown["params"] = params;
        }
        client.send(shutdown);
        client.send(json!({"method": "exit"}));
        assert_eq!(client.response(99).get("result"), Some(&Value::Null));
        assert_eq!(client.exit_status(), Some(0));
    }
}

#[test]
fn exit_without_shutdown_gives_status_1() {
    let mut client = Client::start();
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(1));
}

#[test]
fn the_end_of_the_input_ends_the_process() {
    let mut client = Client::start();
    client.open("a.tk", ENDLESS);
    client.close_input();
    assert_eq!(client.exit_status(), Some(1));
}

#[test]
fn a_bad_message_fails_alone() {
    let mut client = Client::start();
    for body in ["{oops", "[]", "7", r#"{"id": 1}"#] {
        client.send_text(body);
        let response = client.receive(|message| message["error"].is_object());
        assert_eq!(response["error"]["code"], -32700, "{body}");
    }
    assert_eq!(
        client.call("tgc/nothing", json!({}))["error"]["code"],
        -32601
    );
    assert_eq!(
        client.call("textDocument/hover", json!({}))["error"]["code"],
        -32602
    );
    let unopened = client.call("textDocument/hover", client.at("a.tk", (0, 0)));
    assert_mentions(&unopened["error"], "a.tk is not open");

    client.open("a.tk", "print(x)\n");
    client.await_codes("a.tk", &["unknown-name"]);
}
