//! Each feature once, through the protocol. The details are tested beside the features.

use serde_json::{Value, json};

use crate::GATHER;
use crate::client::{Client, assert_mentions, field, list, range};

fn gather() -> Client {
    let mut client = Client::start();
    client.open("a.tk", GATHER);
    client
}

#[test]
fn completion_works_in_a_line_that_does_not_parse() {
    let mut client = gather();
    client.edit("a.tk", (2, 18), (2, 19), "");
    let items = client.ask("completion", "a.tk", (2, 18));
    assert_eq!(field(list(&items), "label"), ["x", "y", "z"]);
    assert_eq!(items[0]["textEdit"]["range"], range((2, 18), (2, 18)));
}

#[test]
fn snippets_go_only_to_an_editor_that_expands_them() {
    let has_snippets = |mut client: Client| {
        client.open("a.tk", "");
        let items = client.ask("completion", "a.tk", (0, 0));
        list(&items)
            .iter()
            .any(|item| item["textEdit"].to_string().contains('$'))
    };
    assert!(has_snippets(Client::start()));
    assert!(!has_snippets(Client::with_capabilities(json!({}))));
}

#[test]
fn signature_help_marks_the_parameter_in_utf_16() {
    let mut client = Client::start();
    client.open(
        "a.tk",
        "def f(größe, b):\n    return größe + b\n\nprint(f(1, 2))\n",
    );
    let help = client.ask("signatureHelp", "a.tk", (3, 11));
    assert_eq!(help["activeParameter"], 1);
    let signature = &help["signatures"][0];
    let start = signature["parameters"][1]["label"][0].as_u64().unwrap();
    let label = signature["label"].as_str().unwrap();
    assert_eq!(label.chars().nth(start as usize), Some('b'));
}

#[test]
fn definition_references_and_highlights_agree() {
    let mut client = gather();
    let lines = |found: Value| -> Vec<Value> {
        list(&found)
            .iter()
            .map(|place| place["range"]["start"]["line"].clone())
            .collect()
    };
    assert_eq!(
        client.ask("definition", "a.tk", (6, 5))["range"],
        range((1, 21), (1, 24))
    );
    assert_eq!(lines(client.references("a.tk", (6, 5), true)), [1, 6, 8]);
    assert_eq!(lines(client.references("a.tk", (6, 5), false)), [6, 8]);
    assert_eq!(
        lines(client.ask("documentHighlight", "a.tk", (6, 5))),
        [1, 6, 8]
    );
}

#[test]
fn rename_gives_edits_or_a_reason() {
    let mut client = gather();
    assert_eq!(
        client.ask("prepareRename", "a.tk", (3, 5)),
        range((3, 4), (3, 7))
    );
    let renamed = client.rename("a.tk", (3, 5), "value");
    let edits = list(&renamed["result"]["changes"][client.uri("a.tk")]);
    assert_eq!(field(edits, "newText"), ["value"; 3]);

    assert_mentions(&client.rename("a.tk", (3, 5), "while")["error"], "while");
    let built_in = client.call("textDocument/prepareRename", client.at("a.tk", (2, 9)));
    assert_eq!(built_in["error"]["code"], -32803);
}

#[test]
fn symbols_have_their_extent_and_their_name() {
    let symbols = gather().ask("documentSymbol", "a.tk", (0, 0));
    assert_eq!(symbols[0]["name"], "gather");
    assert_eq!(symbols[0]["selectionRange"], range((1, 4), (1, 10)));
    assert_eq!(symbols[0]["range"]["end"]["line"], 8);
}

#[test]
fn tokens_are_relative_and_mark_divergent_values() {
    let (declaration, divergent) = (1, 8);
    let tokens = gather().ask("semanticTokens/full", "a.tk", (0, 0));
    let numbers: Vec<u64> = serde_json::from_value(tokens["data"].clone()).unwrap();
    let (mut line, mut column) = (0, 0);
    let mut seen = Vec::new();
    for token in numbers.chunks(5) {
        column = token[1] + if token[0] == 0 { column } else { 0 };
        line += token[0];
        let text = &GATHER.lines().nth(line as usize).unwrap()[column as usize..];
        seen.push((line, &text[..token[2] as usize], token[4]));
    }
    for token in [
        (1, "gather", declaration),
        (6, "out", 0),
        (6, "odd", divergent),
    ] {
        assert!(seen.contains(&token), "no {token:?} in {seen:?}");
    }
}

#[test]
fn a_quick_fix_removes_what_the_compiler_or_the_run_found() {
    let cases = [
        ("total = 1\nprint(totl)\n", "unknown-name"),
        (
            include_str!("../../examples/bugs/missing_atomic.tk"),
            "data-race",
        ),
    ];
    for (text, code) in cases {
        let mut client = Client::start();
        client.open("a.tk", text);
        let found = client.await_codes("a.tk", &[code]);
        client.await_run("a.tk");
        let fixes = client.fixes("a.tk", &found[0]);
        assert_eq!(fixes[0]["kind"], "quickfix");
        client.apply("a.tk", &fixes[0]["edit"]);
        client.await_codes("a.tk", &[]);
    }
}

#[test]
fn lenses_offer_run_only_for_a_kernel_that_is_launched() {
    let mut client = gather();
    let commands = |client: &mut Client| -> Vec<Value> {
        let lenses = client.ask("codeLens", "a.tk", (0, 0));
        list(&lenses)
            .iter()
            .map(|lens| lens["command"].clone())
            .collect()
    };
    let uri = client.uri("a.tk");
    let run = json!({"title": "Run", "command": "tgc.run", "arguments": [uri, []]});
    let show =
        json!({"title": "Show Assembly", "command": "tgc.showAssembly", "arguments": [uri, 1]});
    let record = json!({"title": "Show Recording", "command": "tgc.showRecording", "arguments": [uri, "gather"]});
    assert_eq!(commands(&mut client), [run, record, show.clone()]);
    client.edit("a.tk", (10, 0), (11, 0), "");
    assert_eq!(commands(&mut client), [show]);
}

#[test]
fn assembly_comes_with_its_source_lines_or_a_reason() {
    let mut client = gather();
    let mut params = client.document("a.tk");
    let optimised = client.request("tgc/assembly", params.clone());
    params["optimise"] = json!(false);
    let plain = client.request("tgc/assembly", params.clone());
    assert_ne!(plain["text"], optimised["text"]);
    let lines: Vec<&str> = plain["text"].as_str().unwrap().split('\n').collect();
    assert_eq!(lines.len(), list(&plain["lines"]).len());
    let barrier = lines
        .iter()
        .position(|line| line.trim().starts_with("SYNC"));
    assert_eq!(plain["lines"][barrier.unwrap()], 7);

    client.edit("a.tk", (2, 8), (2, 99), "lost");
    assert_mentions(&client.call("tgc/assembly", params)["error"], "lost");
}

#[test]
fn assembly_has_documentation_labels_and_mnemonics() {
    let mut client = Client::start();
    client.open("a.tgpu", "JMP end\nend:\nHALT\n");
    assert_mentions(client.hover("a.tgpu", (2, 1)), "HALT");
    assert_eq!(
        client.ask("definition", "a.tgpu", (0, 5))["range"],
        range((1, 0), (1, 3))
    );
    let items = client.ask("completion", "a.tgpu", (2, 2));
    assert!(field(list(&items), "label").contains(&"HALT"));
    assert_eq!(
        client.ask("codeLens", "a.tgpu", (0, 0))[0]["command"]["title"],
        "Run"
    );
}
