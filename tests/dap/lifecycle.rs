//! Starting, ending, and requests that are wrong.

use serde_json::json;

use crate::SQUARES;
use crate::client::{Client, assert_mentions, named};

#[test]
fn configuration_may_come_before_the_launch() {
    let mut client = Client::start("a.tk", SQUARES);
    client.event("initialized");
    let id = client.break_at(json!([{"line": 9}]))[0]["id"].take();
    client.request("configurationDone", json!({}));
    client.request("launch", json!({"program": client.program}));
    assert_eq!(client.stop()["hitBreakpointIds"], json!([id]));
    assert_eq!(client.event("breakpoint")["breakpoint"]["verified"], true);
    client.request("terminate", json!({}));
    client.event("terminated");
    client.request("disconnect", json!({}));
    assert_eq!(client.exit_status(), Some(0));
}

#[test]
fn flags_launch_one_kernel() {
    let mut client = Client::start("a.tk", SQUARES);
    client.launch(json!({"stopOnEntry": true, "args": ["--threads", "2", "--arg", "out=[5,6]"]}));
    assert_eq!(client.go("configurationDone")["reason"], "entry");
    assert_eq!(
        client.request("threads", json!({}))["threads"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let out = named(&client.scope("Arrays"), "out").clone();
    assert_eq!(client.children(&out)[1]["value"], "6");
}

#[test]
fn without_debugging_nothing_stops() {
    let mut client = Client::start("a.tk", SQUARES);
    client.launch(json!({"noDebug": true, "stopOnEntry": true}));
    client.break_at(json!([{"line": 9}]));
    assert_eq!(client.finish("configurationDone"), 0);
}

#[test]
fn a_launch_that_cannot_work_says_why() {
    let mut client = Client::start("a.tk", "x = 1\nprint(missing)\n");
    assert_mentions(
        client.refusal("launch", json!({"program": client.program})),
        "a.tk:2",
    );
    assert_mentions(client.printed("stderr"), "unknown-name");
    assert_mentions(client.refusal("launch", json!({})), "`program`");
    let absent = format!("{}.tk", client.program);
    assert_mentions(
        client.refusal("launch", json!({"program": absent})),
        "cannot read",
    );
    let flags = json!({"program": client.program, "args": ["--thraeds"]});
    assert_mentions(client.refusal("launch", flags), "--thraeds");
}

#[test]
fn a_bad_message_fails_alone() {
    let mut client = Client::at(SQUARES, json!([{"line": 9}]));
    client.send_text(
        "Content-Length: 3\r\n\r\n{x}Content-Length: 2\r\n\r\n[]Content-Length: no\r\n\r\n",
    );
    for (command, arguments, part) in [
        ("dance", json!({}), "dance"),
        ("stackTrace", json!({"threadId": 99}), "99"),
        ("next", json!({"threadId": "one"}), "threadId"),
        ("scopes", json!({"frameId": -1}), "frameId"),
        ("variables", json!({"variablesReference": 12345}), "12345"),
        ("setBreakpoints", json!(7), "path"),
        (
            "disassemble",
            json!({"memoryReference": "0", "instructionCount": i64::MAX}),
            "instructionCount",
        ),
    ] {
        assert_mentions(client.refusal(command, arguments), part);
    }
    assert_mentions(client.printed("console"), "not JSON");
    assert_eq!(client.line(), 9);
    client.close_input();
    assert_eq!(client.exit_status(), Some(0));
}
