//! The background run: its values, its focus, and programs that would never end.

use serde_json::json;

use crate::client::{Client, assert_mentions, field, list, range};
use crate::{ENDLESS, GATHER};

#[test]
fn hover_shows_the_value_in_each_thread() {
    let mut client = Client::start();
    client.open("a.tk", GATHER);
    client.await_run("a.tk");
    let hover = client.hover("a.tk", (3, 5));
    for part in ["int32", "4 * threadIdx.x + 1", "13"] {
        assert_mentions(&hover, part);
    }
}

#[test]
fn hints_are_refreshed_when_the_run_ends() {
    let mut client = Client::start();
    client.open("a.tk", GATHER);
    client.receive(|message| message["method"] == "workspace/inlayHint/refresh");
    let mut params = client.document("a.tk");
    params["range"] = range((3, 0), (5, 99));
    let hints = client.request("textDocument/inlayHint", params);
    assert_eq!(hints[0]["position"], json!({"line": 3, "character": 7}));
    let labels = field(list(&hints), "label").join("\n");
    assert_mentions(&labels, "int32");
    assert_mentions(&labels, "3 of 4");
}

#[test]
fn the_focus_chooses_the_launch_and_block_and_outlasts_an_edit() {
    let mut client = Client::start();
    let text = "@kernel\ndef k(n):\n    mine = n + blockIdx.x\n    print(mine)\n\n\
        k[1, 2](1000)\nk[3, 4](7000)\n";
    client.open("a.tk", text);
    let second = json!({"index": 1, "kernel": "k", "blocks": [3, 1, 1], "threads": [4, 1, 1], "shownBlock": null});
    assert_eq!(client.await_run("a.tk")["launches"][1], second);
    assert_mentions(client.hover("a.tk", (2, 5)), "1000");

    let mut focus = client.document("a.tk");
    (focus["launch"], focus["block"]) = (json!(1), json!(2));
    assert_eq!(client.request("tgc/focus", focus), json!(null));
    client.edit("a.tk", (6, 8), (6, 9), "8");
    assert_eq!(
        client.await_run("a.tk")["focus"],
        json!({"launch": 1, "block": 2})
    );
    assert_mentions(client.hover("a.tk", (2, 5)), "8002");
}

#[test]
fn an_edit_cancels_the_run_and_nothing_outdated_follows() {
    let mut client = Client::start();
    client.open("a.tk", ENDLESS);
    client.diagnostics("a.tk");
    let waiting = client.begin("tgc/launches", client.document("a.tk"));
    client.change("a.tk", json!([{"text": GATHER}]));
    client.diagnostics("a.tk");
    client.await_run("a.tk");
    assert!(client.response(waiting)["result"]["launches"].is_array());
    let later = client.take_unread();
    assert!(
        later
            .iter()
            .all(|message| message["params"]["version"] != 1)
    );
}

#[test]
fn a_program_without_end_or_measure_is_answered_for_and_has_no_fault() {
    let launch = "@kernel\ndef k():\n    pass\n\nk[1_000_000, 1024]()\n";
    for rest in [ENDLESS, launch, "print(ones(100_000_000).sum())\n"] {
        let mut client = Client::start();
        client.open("a.tk", &format!("first = 1\nprint(first)\n{rest}"));
        assert_mentions(client.hover("a.tk", (1, 7)), "first");
        client.await_run("a.tk");
        client.ask("completion", "a.tk", (1, 7));
        for message in client.take_unread() {
            assert!(message["params"]["diagnostics"][0].is_null(), "{message}");
        }
    }
}

#[test]
fn hover_on_a_register_shows_its_values() {
    let mut client = Client::start();
    client.open("a.tgpu", "SET R1, 41\nADD R2, R1, R1\nHALT\n");
    client.await_run("a.tgpu");
    assert_mentions(client.hover("a.tgpu", (1, 5)), "82");
}

#[test]
fn the_list_of_launches_and_the_hover_name_one_block_after_the_grid_shrinks() {
    let mut client = Client::start();
    let text =
        "@kernel\ndef k():\n    mine = blockIdx.x\n    print(mine)\n\nk[1, 2]()\nk[(2, 3), 2]()\n";
    client.open("a.tk", text);
    let mut focus = client.document("a.tk");
    (focus["launch"], focus["block"]) = (json!(1), json!(5));
    client.request("tgc/focus", focus);
    client.edit("a.tk", (6, 6), (6, 7), "2");
    assert_eq!(client.await_run("a.tk")["launches"][1]["shownBlock"], 3);
    let hover = client.hover("a.tk", (2, 5));
    assert_mentions(&hover, "From block (1, 1) of `k`");
    assert_mentions(&hover, "(launch 1)");
}

#[test]
fn an_element_opens_with_its_values_and_has_one_verdict() {
    let mut client = Client::start();
    client.open("a.tk", GATHER);
    client.await_run("a.tk");
    let hover = client.hover("a.tk", (6, 5));
    assert!(
        hover.starts_with("`index = threadIdx.x`\n\n```text\nthread"),
        "{hover}"
    );
    assert!(
        !(hover.contains("Divergent") && hover.contains("Uniform")),
        "{hover}"
    );
}
