//! An editor that declares little gets only what the protocol's first version had.

use serde_json::json;

use crate::GATHER;
use crate::client::{Client, assert_mentions, field, list};

fn plain(name: &str, text: &str) -> Client {
    let mut client = Client::with_capabilities(json!({
        "textDocument": {"hover": {"contentFormat": ["plaintext", "markdown"]}},
        "workspace": {"applyEdit": true},
    }));
    client.open(name, text);
    client
}

#[test]
fn hovers_and_documentation_are_plain_text() {
    let mut client = plain("a.tk", GATHER);
    client.await_run("a.tk");
    let hover = client.ask("hover", "a.tk", (3, 5));
    assert_eq!(hover["contents"]["kind"], "plaintext");
    insta::assert_snapshot!(hover["contents"]["value"].as_str().unwrap());
    let items = client.ask("completion", "a.tk", (7, 8));
    assert_mentions(field(list(&items), "documentation").concat(), "block");
    assert!(!items.to_string().contains("markdown"));
}

#[test]
fn parameters_are_named_and_not_counted() {
    let mut client = plain(
        "a.tk",
        "def f(größe, b):\n    return größe + b\n\nprint(f(1, 2))\n",
    );
    let help = client.ask("signatureHelp", "a.tk", (3, 11));
    let parameters = list(&help["signatures"][0]["parameters"]);
    assert_eq!(field(parameters, "label"), ["größe", "b"]);
}

#[test]
fn symbols_are_flat() {
    let mut client = plain("a.tgpu", ".kernel k\nJMP end\nend:\nHALT\n");
    let symbols = client.ask("documentSymbol", "a.tgpu", (0, 0));
    assert_eq!(field(list(&symbols), "name"), ["k", "end"]);
    assert_eq!(symbols[1]["containerName"], "k");
    assert_eq!(symbols[1]["location"]["uri"], client.uri("a.tgpu"));
    assert_eq!(symbols[1]["kind"], 14);
}

#[test]
fn the_other_place_of_a_race_is_in_the_message() {
    let text = "@kernel\ndef k(a):\n    t = threadIdx.x\n    a[t] = 1\n    print(a[3 - t])\nk[1, 4](zeros(4))\n";
    let race = plain("a.tk", text)
        .await_codes("a.tk", &["data-race"])
        .remove(0);
    assert!(race["relatedInformation"].is_null());
    assert_mentions(race["message"].as_str().unwrap(), "\nline 4: thread ");
}

#[test]
fn a_fix_is_a_command_that_holds_for_one_version() {
    let mut client = plain("a.tk", "total = 1\nprint(totl)\n");
    let found = client.await_codes("a.tk", &["unknown-name"]);
    let fix = client.fixes("a.tk", &found[0])[0].take();
    assert!(fix["edit"].is_null());
    let command = json!({"command": fix["command"], "arguments": fix["arguments"]});
    client.request("workspace/executeCommand", command.clone());
    let asked = client.receive(|message| message["method"] == "workspace/applyEdit");
    client.apply("a.tk", &asked["params"]["edit"]);
    client.await_codes("a.tk", &[]);
    assert_mentions(
        &client.call("workspace/executeCommand", command)["error"],
        "has changed",
    );
}

#[test]
fn an_unknown_dollar_request_is_refused_and_a_notification_ignored() {
    let mut client = Client::start();
    client.notify("$/nothing", json!({}));
    assert_eq!(client.call("$/nothing", json!({}))["error"]["code"], -32601);
    assert!(client.take_unread().iter().all(|it| it["error"].is_null()));
}
