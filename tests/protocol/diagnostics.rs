//! What is published, and when.

use serde_json::json;

use crate::GATHER;
use crate::client::{Client, assert_mentions, field, list, range};

#[test]
fn the_compiler_speaks_first_and_then_the_run() {
    let mut client = Client::start();
    client.open("a.tk", GATHER);
    assert!(
        client
            .diagnostics("a.tk")
            .iter()
            .all(|found| found["severity"] != 1)
    );
    let found = client.diagnostics("a.tk");
    let fault = found.iter().find(|found| found["severity"] == 1).unwrap();
    assert_eq!(fault["code"], "out-of-bounds");
    assert_eq!(fault["range"], range((8, 14), (8, 25)));
}

#[test]
fn a_diagnostic_has_its_code_and_help() {
    let mut client = Client::start();
    client.open("a.tk", "total = 1\nprint(totl)\n");
    insta::assert_snapshot!(format!("{:#}", json!(client.diagnostics("a.tk"))));
}

#[test]
fn a_race_points_at_its_second_place() {
    let mut client = Client::start();
    client.open(
        "a.tk",
        include_str!("../../examples/bugs/missing_barrier.tk"),
    );
    let race = client.await_codes("a.tk", &["data-race"]).remove(0);
    let other = &list(&race["relatedInformation"])[0]["location"];
    assert_eq!(other["uri"], client.uri("a.tk"));
    assert_ne!(
        other["range"]["start"]["line"],
        race["range"]["start"]["line"]
    );
}

#[test]
fn what_is_needless_is_tagged() {
    let mut client = Client::start();
    let text = "@kernel\ndef k(a):\n    spare = 1\n    a[threadIdx.x] = 1\n    syncthreads()\n    \
        syncthreads()\n    print(a[0])\n\nk[1, 2](zeros(2))\n";
    client.open("a.tk", text);
    let found = client.diagnostics("a.tk");
    assert_eq!(field(&found, "code"), ["unused", "redundant-barrier"]);
    assert!(found.iter().all(|found| found["tags"] == json!([1])));
}

#[test]
fn closing_clears_them_for_good() {
    let mut client = Client::start();
    client.open("a.tk", GATHER);
    client.close("a.tk");
    while !client.published("a.tk")["version"].is_null() {}
    client.open("b.tk", GATHER);
    client.await_run("b.tk");
    let uri = client.uri("a.tk");
    assert!(
        client
            .take_unread()
            .iter()
            .all(|message| message["params"]["uri"] != uri)
    );
}

#[test]
fn a_fault_in_compiled_assembly_shows_at_its_instruction() {
    let mut client = Client::start();
    client.open("a.tk", GATHER);
    let assembly = client.request("tgc/assembly", client.document("a.tk"));
    client.open("a.tgpu", assembly["text"].as_str().unwrap());
    let found = client.await_codes("a.tgpu", &["out-of-bounds"]);
    let line = found[0]["range"]["start"]["line"].as_u64().unwrap();
    assert_eq!(assembly["lines"][line as usize], 8);
    assert_mentions(&found[0]["message"], "in a.tk, line 9");
}
