//! Breakpoints, steps in both directions, and stops on findings.

use serde_json::json;

use crate::SQUARES;
use crate::client::{Client, assert_mentions, named};

#[test]
fn steps_go_into_out_over_and_back() {
    let mut client = Client::at(SQUARES, json!([{"line": 8}]));
    client.break_at(json!([]));
    assert_eq!(client.go("stepIn")["reason"], "step");
    let frames = client.frames();
    assert_eq!(
        (&frames[0]["name"], &frames[0]["line"]),
        (&json!("square"), &json!(2))
    );
    assert_eq!(
        (&frames[1]["name"], &frames[1]["line"]),
        (&json!("fill"), &json!(8))
    );
    assert_eq!(frames[0]["source"]["path"], client.program);
    client.go("stepOut");
    assert_eq!(client.frames()[0]["name"], "fill");
    client.break_at(json!([{"line": 9}]));
    if client.line() != 9 {
        client.go("next");
    }
    client.go("next");
    assert_eq!(client.line(), 10);
    assert_eq!(client.evaluate("out[3]", "watch"), "16");
    client.go("stepBack");
    assert_eq!(client.line(), 9);
    assert_eq!(client.evaluate("out[3]", "watch"), "0");
    client.break_at(json!([{"line": 7}]));
    assert_eq!(client.go("reverseContinue")["reason"], "breakpoint");
    assert_eq!(client.line(), 7);
    assert_eq!(client.finish("continue"), 0);
    assert_eq!(client.printed("stdout"), "last is 116\n");
}

#[test]
fn an_instruction_step_moves_one_address() {
    let mut client = Client::at(SQUARES, json!([{"line": 10}]));
    let address = |client: &mut Client| client.frames()[0]["instructionPointerReference"].take();
    let start = address(&mut client);
    let around =
        json!({"memoryReference": start, "instructionOffset": -200, "instructionCount": 400});
    let listing = client.request("disassemble", around)["instructions"].take();
    assert_eq!(listing.as_array().unwrap().len(), 400);
    assert_eq!(listing[0]["presentationHint"], "invalid");
    assert_eq!(
        (&listing[200]["address"], &listing[200]["line"]),
        (&start, &json!(10))
    );
    for (command, row) in [("next", 201), ("stepBack", 200)] {
        client.request(
            command,
            json!({"threadId": client.thread, "granularity": "instruction"}),
        );
        client.stop();
        assert_eq!(address(&mut client), listing[row]["address"]);
    }
}

#[test]
fn breakpoints_are_verified_and_a_condition_chooses_the_thread() {
    let mut client = Client::start("a.tk", SQUARES);
    client.launch(json!({}));
    let set = client.break_at(json!([
        {"line": 9, "condition": "threadIdx.x == 3"},
        {"line": 99},
        {"line": 7, "condition": "t =="},
    ]));
    let verified = [0, 1, 2].map(|index| set[index]["verified"].clone());
    assert_eq!(verified, [true, false, false]);
    assert!(set[2]["message"].is_string());
    assert_eq!(
        client.go("configurationDone")["hitBreakpointIds"],
        json!([set[0]["id"]])
    );
    assert_eq!(named(&client.scope("Variables"), "s")["value"], "16");
}

#[test]
fn a_data_breakpoint_stops_at_each_write() {
    let mut client = Client::at(SQUARES, json!([{"line": 7}]));
    let out = named(&client.scope("Arrays"), "out").clone();
    let element = json!({"variablesReference": out["variablesReference"], "name": "[2]"});
    let info = client.request("dataBreakpointInfo", element);
    assert_mentions(&info["description"], "out[2]");
    let set = client.request(
        "setDataBreakpoints",
        json!({"breakpoints": [{"dataId": info["dataId"]}]}),
    );
    assert_eq!(set["breakpoints"][0]["verified"], true);
    for value in ["9", "109"] {
        assert_eq!(client.go("continue")["reason"], "data breakpoint");
        assert_eq!(client.evaluate("out[2]", "watch"), value);
    }
    assert!(client.request("dataBreakpointInfo", json!({"name": "t + 1"}))["dataId"].is_null());
}

#[test]
fn a_finding_is_an_exception() {
    let race =
        "@kernel\ndef tally(total):\n    total[0] += threadIdx.x\n\ntally[1, 4](zeros(1, int32))\n";
    let mut client = Client::start("a.tk", race);
    client.launch(json!({}));
    assert_eq!(client.go("configurationDone")["reason"], "exception");
    assert_eq!(client.line(), 3);
    let info = client.request("exceptionInfo", json!({"threadId": client.thread}));
    assert_eq!(info["exceptionId"], "data-race");
    assert_mentions(&info["description"], "total[0]");
    assert_eq!(client.finish("continue"), 1);
}

#[test]
fn a_long_run_can_be_paused_and_left() {
    let endless = "@kernel\ndef spin(a):\n    while a[0] == 0:\n        a[1] += 1\n\nspin[1, 1](zeros(2, int32))\n";
    let mut client = Client::start("a.tk", endless);
    client.launch(json!({"args": ["--max-steps", "3000000"]}));
    client.break_at(json!([{"line": 4}]));
    client.go("configurationDone");
    // Testing this in every round takes far longer than the requests below.
    client.break_at(json!([{"line": 4, "condition": "a[1] < 0"}]));
    client.request("continue", json!({"threadId": client.thread}));
    client.request("threads", json!({}));
    assert_eq!(client.go("pause")["reason"], "pause");
    assert_eq!(client.frames()[0]["name"], "spin");
    client.request("continue", json!({"threadId": client.thread}));
    client.request("disconnect", json!({}));
    assert_eq!(client.exit_status(), Some(0));
}
