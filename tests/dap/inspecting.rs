//! Threads, scopes and expressions at a stop.

use serde_json::json;

use crate::SQUARES;
use crate::client::{Client, assert_mentions, named};

#[test]
fn each_gpu_thread_has_its_own_variables_and_registers() {
    let mut client = Client::at(SQUARES, json!([{"line": 9}]));
    let threads = client.request("threads", json!({}))["threads"].take();
    assert_eq!(threads.as_array().unwrap().len(), 4);
    for (thread, square) in ["1", "4", "9", "16"].into_iter().enumerate() {
        client.thread = threads[thread]["id"].clone();
        assert_eq!(named(&client.scope("Variables"), "s")["value"], square);
        assert_eq!(client.evaluate("s", "hover"), square);
        assert_mentions(client.scope("Registers"), &format!("{square} (s)"));
    }
}

#[test]
fn arrays_come_in_pages() {
    let mut client = Client::at(SQUARES, json!([{"line": 10}]));
    let out = named(&client.scope("Arrays"), "out").clone();
    assert_eq!(out["indexedVariables"], 300);
    let mut page = |start: u32, count: u32| {
        let arguments = json!({"variablesReference": out["variablesReference"], "filter": "indexed", "start": start, "count": count});
        client.request("variables", arguments)["variables"].take()
    };
    let middle = page(2, 2);
    assert_eq!(
        (&middle[0]["name"], &middle[0]["value"]),
        (&json!("[2]"), &json!("9"))
    );
    assert_eq!(middle.as_array().unwrap().len(), 2);
    assert_eq!(page(290, 100).as_array().unwrap().len(), 10);
    assert_eq!(page(900, 100), json!([]));
}

#[test]
fn the_console_takes_expressions_and_the_terminals_commands() {
    let mut client = Client::at(SQUARES, json!([{"line": 9}]));
    assert_eq!(client.evaluate("s + 1", "repl"), "2");
    assert_mentions(client.evaluate("across s", "repl"), "16");
    client.evaluate("next", "repl");
    client.stop();
    assert_eq!(client.line(), 10);
    let unknown = json!({"expression": "nothing", "context": "watch"});
    assert_mentions(client.refusal("evaluate", unknown), "nothing");
}

#[test]
fn lines_and_columns_can_count_from_zero() {
    let mut from_one = Client::at(SQUARES, json!([{"line": 9}]));
    let options = json!({"linesStartAt1": false, "columnsStartAt1": false});
    let mut client = Client::with_options("a.tk", SQUARES, options);
    client.launch(json!({}));
    assert_eq!(client.break_at(json!([{"line": 8}]))[0]["line"], 8);
    client.go("configurationDone");
    for field in ["line", "column"] {
        assert_eq!(
            client.frames()[0][field],
            from_one.frames()[0][field].as_u64().unwrap() - 1
        );
    }
}
