//! Types every example a character at a time. No request may fail on any of the broken texts.

use std::fs;
use std::path::Path;

use crate::client::{Client, list, range};

#[test]
fn every_example_can_be_typed() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let mut typed = 0;
    for folder in [examples.join("bugs"), examples] {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if name.ends_with(".tk") || name.ends_with(".tgpu") {
                type_out(&name, &fs::read_to_string(entry.path()).unwrap());
                typed += 1;
            }
        }
    }
    assert!(typed > 20);
}

fn type_out(name: &str, text: &str) {
    let mut client = Client::start();
    client.open(name, "");
    let (mut cursor, mut asked) = ((0, 0), Vec::new());
    for (index, character) in text.chars().enumerate() {
        client.edit(name, cursor, cursor, &character.to_string());
        let typed = cursor;
        cursor = match character {
            '\n' => (cursor.0 + 1, 0),
            _ => (cursor.0, cursor.1 + character.len_utf16() as u64),
        };
        if index % 7 == 0 || ".([\n".contains(character) {
            asked.push(client.begin("textDocument/hover", client.at(name, typed)));
            client.ask("signatureHelp", name, cursor);
            client.ask("completion", name, cursor);
        }
        if character == '\n' {
            ask_about_the_whole(&mut client, name);
        }
    }
    for id in asked {
        let response = client.response(id);
        assert!(response["error"].is_null(), "{name}: {response}");
    }

    let found = client.diagnostics(name);
    let opened = format!("opened_{name}");
    client.open(&opened, text);
    let expected = serde_json::json!(client.diagnostics(&opened)).to_string();
    let expected = serde_json::from_str(&expected.replace(&opened, name)).unwrap();
    assert_eq!(found, list(&expected), "{name}");
}

fn ask_about_the_whole(client: &mut Client, name: &str) {
    let mut params = client.document(name);
    params["range"] = range((0, 0), (9999, 0));
    for feature in [
        "semanticTokens/full",
        "documentSymbol",
        "codeLens",
        "inlayHint",
    ] {
        client.request(&format!("textDocument/{feature}"), params.clone());
    }
}
