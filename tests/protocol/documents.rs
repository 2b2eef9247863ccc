//! Edits, their order, and positions in every kind of text.

use serde_json::json;

use crate::client::{Client, assert_mentions, field, list, range};

#[test]
fn a_burst_of_edits_applies_in_order_and_versions_never_go_back() {
    let mut client = Client::start();
    client.open("a.tk", "print()\n");
    let name: String = (0..300).map(|number| format!("n{number}")).collect();
    for (at, character) in (6..).zip(name.chars()) {
        client.edit("a.tk", (0, at), (0, at), &character.to_string());
    }
    let (mut version, mut published) = (0, json!(null));
    while version <= name.len() as u64 {
        published = client.published("a.tk");
        let next = published["version"].as_u64().unwrap();
        assert!(next >= version);
        version = next;
    }
    let end = 6 + name.len() as u64;
    assert_eq!(
        published["diagnostics"][0]["range"],
        range((0, 6), (0, end))
    );
    assert_mentions(&published["diagnostics"][0]["message"], &name[..20]);
}

#[test]
fn a_request_sees_the_edits_before_it_and_no_others() {
    let mut client = Client::start();
    client.open("a.tk", "");
    let mut asked = Vec::new();
    for number in 0..50 {
        client.change(
            "a.tk",
            json!([{"text": format!("def f{number}():\n    pass\n")}]),
        );
        asked.push(client.begin("textDocument/documentSymbol", client.document("a.tk")));
    }
    for (number, id) in asked.into_iter().enumerate() {
        assert_eq!(
            client.response(id)["result"][0]["name"],
            format!("f{number}")
        );
    }
}

#[test]
fn each_change_of_one_edit_sees_the_one_before() {
    let mut client = Client::start();
    client.open("a.tk", "print(1)\n");
    let changes = json!([
        {"range": range((0, 0), (0, 0)), "text": "\n"},
        {"range": range((1, 6), (1, 7)), "text": "lost"},
    ]);
    client.change("a.tk", changes);
    assert_eq!(
        client.diagnostics("a.tk")[0]["range"],
        range((1, 6), (1, 10))
    );
}

#[test]
fn columns_count_utf_16_units_with_every_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let mut client = Client::start();
        let text = "\u{feff}größe = 1 # 归\nprint(\"🙂é🙂\", größe, 0)\n";
        client.open("a.tk", &text.replace('\n', end));
        client.edit("a.tk", (1, 22), (1, 23), "lost");
        assert_eq!(
            client.diagnostics("a.tk")[0]["range"],
            range((1, 22), (1, 26))
        );
        assert_eq!(
            client.ask("hover", "a.tk", (1, 16))["range"],
            range((1, 15), (1, 20))
        );
        let definition = client.ask("definition", "a.tk", (1, 16));
        assert_eq!(definition["range"], range((0, 1), (0, 6)));
    }
}

#[test]
fn half_an_emoji_keeps_its_column() {
    let mut client = Client::start();
    client.open("a.tk", "");
    let document = json!({"uri": client.uri("a.tk"), "version": 1});
    let params =
        json!({"textDocument": document, "contentChanges": [{"text": "print('HALF', x)"}]});
    let edit = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    client.send_text(&edit.to_string().replace("HALF", r"\ud83d"));
    let found = client.await_codes("a.tk", &["unknown-name"]);
    assert_eq!(found[0]["range"], range((0, 11), (0, 12)));
}

#[test]
fn a_fix_keeps_the_line_ends_of_the_file() {
    let mut client = Client::start();
    let text = include_str!("../../examples/bugs/missing_barrier.tk");
    client.open("a.tk", &text.replace('\n', "\r\n"));
    let found = client.diagnostics("a.tk");
    let fixes = client.fixes("a.tk", &found[0]);
    let barrier = list(&fixes)
        .iter()
        .find(|fix| fix["title"].to_string().contains("syncthreads"));
    let edit = &barrier.expect("a fix that adds a barrier")["edit"];
    let added = field(list(&edit["changes"][client.uri("a.tk")]), "newText").concat();
    assert_mentions(&added, "\r\n");
    assert!(!added.replace("\r\n", "").contains('\n'));
}

#[test]
fn positions_outside_the_text_are_clamped() {
    let mut client = Client::start();
    client.open("a.tk", "print(\r\n");
    client.edit("a.tk", (0, 99), (0, 99), "lost)");
    client.edit("a.tk", (99, 0), (7, 7), "print(gone)");
    let found = client.diagnostics("a.tk");
    assert_eq!(found[0]["range"], range((0, 6), (0, 10)));
    assert_eq!(found[1]["range"], range((1, 6), (1, 10)));
    let far = (u32::MAX.into(), u32::MAX.into());
    assert_eq!(client.ask("definition", "a.tk", far), json!(null));
}

#[test]
fn the_language_comes_from_its_id_or_else_the_extension() {
    let mut client = Client::start();
    let documents = [
        ("untitled:Untitled-1", "tgpu", true),
        ("untitled:Untitled-2", "tk", false),
        ("a.tgpu", "plaintext", true),
        ("b.tgpu", "tk", false),
        ("a.py", "tk", false),
    ];
    for (name, language, is_assembly) in documents {
        client.open_as(name, language, "SET R1, 5\nHALT\n");
        assert_eq!(client.diagnostics(name).is_empty(), is_assembly, "{name}");
    }
}

#[test]
fn a_source_over_the_size_limit_says_so() {
    let mut client = Client::start();
    client.open("a.tk", &"#".repeat((4 << 20) + 1));
    assert_mentions(&client.diagnostics("a.tk")[0], "over the limit of 4 MiB");
}
