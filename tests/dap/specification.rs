//! What the protocol's specification asks for, beyond what one editor needs.

use serde_json::json;

use crate::SQUARES;
use crate::client::{Client, assert_mentions, named};

#[test]
#[cfg(unix)]
fn paths_can_be_uris() {
    let mut client = Client::with_options("a b.tk", SQUARES, json!({"pathFormat": "uri"}));
    client.program = format!("file://{}", client.program.replace(' ', "%20"));
    client.launch(json!({}));
    assert_eq!(client.break_at(json!([{"line": 9}]))[0]["verified"], true);
    client.go("configurationDone");
    assert_eq!(client.frames()[0]["source"]["path"], client.program);
}

#[test]
fn columns_count_utf16_units() {
    let column = |text: &str| {
        let program = format!("def f():\n    return 1\nprint('{text}', f())\n");
        Client::at(&program, json!([{"line": 2}])).frames()[1]["column"].take()
    };
    assert_eq!(column("😀"), column("ab"));
}

#[test]
fn a_refusal_has_a_structured_error() {
    let mut client = Client::at(SQUARES, json!([{"line": 9}]));
    let mut refusal = |expression| {
        let seq = client.begin("evaluate", json!({"expression": expression}));
        client.response(seq)
    };
    let (plain, braced) = (refusal("nothing"), refusal("{s}"));
    assert!(plain["body"]["error"]["id"].is_u64());
    assert_eq!(plain["body"]["error"]["format"], plain["message"]);
    assert_eq!(braced["body"]["error"]["format"], "{reason}");
    assert_eq!(
        braced["body"]["error"]["variables"]["reason"],
        braced["message"]
    );
}

#[test]
fn each_kind_of_breakpoint_has_its_own_reason() {
    let mut client = Client::start("a.tk", SQUARES);
    client.launch(json!({}));
    client.request(
        "setFunctionBreakpoints",
        json!({"breakpoints": [{"name": "square"}]}),
    );
    assert_eq!(
        client.go("configurationDone")["reason"],
        "function breakpoint"
    );
    let here = client.frames()[0]["instructionPointerReference"].take();
    let next = json!({"breakpoints": [{"instructionReference": here, "offset": 1}]});
    client.request("setInstructionBreakpoints", next);
    assert_eq!(client.go("continue")["reason"], "instruction breakpoint");
}

#[test]
fn a_logpoint_logs_and_does_not_end_a_step() {
    let logpoint = json!({"line": 3, "condition": "x > 2", "logMessage": "{x} gives {y}, {z}"});
    let mut client = Client::at(SQUARES, json!([logpoint, {"line": 8}]));
    assert_eq!(client.go("next")["reason"], "step");
    assert_eq!(client.line(), 9);
    let logged = client.printed("console");
    assert!(
        logged.starts_with("3 gives 9, <there is no `z`"),
        "{logged}"
    );
    assert_mentions(&logged, "\n4 gives 16, <");
    assert_eq!(logged.lines().count(), 2);
}

#[test]
fn a_stop_says_why_its_condition_failed() {
    let mut client = Client::start("a.tk", SQUARES);
    client.launch(json!({}));
    client.break_at(json!([{"line": 9, "condition": "t == 2 and missing"}]));
    let stop = client.go("configurationDone");
    assert_eq!(stop["threadId"], 3);
    assert_mentions(&stop["description"], "thread 2: there is no `missing`");
}

#[test]
fn an_array_that_is_cut_says_so() {
    let mut client = Client::at("a = zeros(10_005)\nprint(a[0])\n", json!([{"line": 2}]));
    let array = named(&client.scope("Arrays"), "a").clone();
    assert_eq!(
        client.children(&array)[10_000]["value"],
        "5 more; evaluate a[10000:] for them"
    );
}
