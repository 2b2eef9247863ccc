//! Rename and references in files that are not open, for an editor that tells of no change on disk.

use serde_json::{Value, json};

use crate::client::{Client, assert_mentions, field, list, range};

const LIBRARY: &str = "def twice(x):\n    return 2 * x\n";
const MAIN: &str = "from library import twice\nprint(twice(2))\n";

fn with_files(files: &[(&str, &str)]) -> Client {
    let client = Client::with_capabilities(json!({}));
    files
        .iter()
        .for_each(|(name, text)| write(&client, name, text));
    client
}

fn write(client: &Client, name: &str, text: &str) {
    std::fs::write(client.folder.path().join(name), text).unwrap();
}

/// Each edited file's name, with its number of edits.
fn edited(response: &Value) -> Vec<String> {
    let changes = response["result"]["changes"].as_object().expect("edits");
    let file = |(uri, edits): (&String, &Value)| {
        format!("{} {}", uri.rsplit('/').next().unwrap(), list(edits).len())
    };
    let mut files: Vec<_> = changes.iter().map(file).collect();
    files.sort();
    files
}

#[test]
fn an_import_that_changed_on_disk_is_read_again() {
    let mut client = with_files(&[("library.tk", LIBRARY)]);
    client.open("main.tk", MAIN);
    client.await_run("main.tk");
    write(&client, "library.tk", &format!("LIMIT = 12345\n{LIBRARY}"));
    let changes = client.rename("main.tk", (1, 7), "g")["result"]["changes"].take();
    let edit = json!({"range": range((1, 4), (1, 9)), "newText": "g"});
    assert_eq!(changes[client.uri("library.tk")], json!([edit]));

    write(&client, "library.tk", &format!("\n\n{LIBRARY}"));
    assert_eq!(
        client.ask("definition", "main.tk", (1, 7))["range"],
        range((2, 4), (2, 9))
    );
    write(&client, "library.tk", "LIMIT = 12345\n");
    assert!(client.rename("main.tk", (1, 7), "g")["result"].is_null());
}

#[test]
fn importers_that_are_not_open_are_found_and_renamed() {
    let mut client = with_files(&[
        ("main.tk", MAIN),
        ("dotted.tk", "import library\nprint(library.twice(1))\n"),
        ("starred.py", "from library import *\nprint(twice(1))\n"),
        ("far.tk", "from main import twice as two\nprint(two(1))\n"),
        ("namesake.tk", LIBRARY),
        ("notes.txt", MAIN),
    ]);
    client.open("library.tk", LIBRARY);
    let found = client.references("library.tk", (0, 5), false);
    let mut uris = field(list(&found), "uri");
    uris.dedup();
    assert_eq!(
        uris,
        ["dotted.tk", "far.tk", "main.tk", "starred.py"].map(|it| client.uri(it))
    );
    assert_eq!(
        edited(&client.rename("library.tk", (0, 5), "doubled")),
        [
            "dotted.tk 1",
            "far.tk 1",
            "library.tk 1",
            "main.tk 2",
            "starred.py 1"
        ]
    );
}

#[test]
fn a_clash_in_a_closed_importer_refuses_the_rename() {
    let mut client = with_files(&[("main.tk", &format!("{MAIN}taken = 1\nprint(taken)\n"))]);
    client.open("library.tk", LIBRARY);
    assert_mentions(
        &client.rename("library.tk", (0, 5), "taken")["error"],
        "in main.tk: ",
    );
}

#[test]
fn an_alias_is_not_renamed_in_a_file_that_chose_the_same_one() {
    let text = "from library import twice as two\nprint(two(1))\n";
    let mut client = with_files(&[("library.tk", LIBRARY), ("other.tk", text)]);
    client.open("main.tk", text);
    assert_eq!(
        edited(&client.rename("main.tk", (1, 7), "both")),
        ["main.tk 2"]
    );
}
