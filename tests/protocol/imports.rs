//! Programs of several files, some open and some on disk.

use serde_json::json;

use crate::client::{Client, assert_mentions, field, list, range};

const LIBRARY: &str = "def twice(x):\n    return 2 * x\n";
const MAIN: &str = "# Doubles.\nfrom library import twice\nprint(twice(2))\n";

fn save(client: &mut Client, name: &str, text: &str) {
    std::fs::write(client.folder.path().join(name), text).unwrap();
    let changes = json!({"changes": [{"uri": client.uri(name), "type": 2}]});
    client.notify("workspace/didChangeWatchedFiles", changes);
}

#[test]
fn an_open_document_hides_the_file_and_its_edits_recheck_importers() {
    let mut client = Client::start();
    save(&mut client, "library.tk", LIBRARY);
    client.open("main.tk", MAIN);
    assert!(client.diagnostics("main.tk").is_empty());

    client.open("library.tk", LIBRARY);
    client.edit("library.tk", (1, 15), (1, 16), "lost");
    client.await_codes("main.tk", &["unknown-name"]);
    client.close("library.tk");
    client.await_codes("main.tk", &[]);
}

#[test]
fn a_file_that_appears_on_disk_rechecks_importers() {
    let mut client = Client::start();
    let asked = client.receive(|message| message["method"] == "client/registerCapability");
    assert_mentions(asked, "**/*.{tk,py}");
    client.open("main.tk", MAIN);
    assert_mentions(&client.diagnostics("main.tk")[0], "there is no library.tk");
    save(&mut client, "library.tk", LIBRARY);
    client.await_codes("main.tk", &[]);
}

#[test]
fn a_fault_two_imports_away_shows_at_the_import_and_points_to_its_place() {
    let mut client = Client::start();
    save(
        &mut client,
        "deep.tk",
        "\u{feff}def once(x): return len('🙂') + lost\r\n",
    );
    let library = "from deep import once\ndef twice(x):\n    return 2 * once(x)\n";
    save(&mut client, "library.tk", library);
    client.open("main.tk", MAIN);
    let found = client.diagnostics("main.tk");
    let lost = found
        .iter()
        .find(|found| found["code"] == "unknown-name")
        .unwrap();
    assert_eq!(lost["range"], range((1, 0), (1, 25)));
    assert_mentions(&lost["message"], "in deep.tk, line 1: ");
    let place = json!({"uri": client.uri("deep.tk"), "range": range((0, 32), (0, 36))});
    assert_eq!(lost["relatedInformation"][0]["location"], place);
}

#[test]
fn an_untitled_document_has_nothing_to_import() {
    let mut client = Client::start();
    client.open_as("untitled:1", "tk", MAIN);
    assert_mentions(&client.diagnostics("untitled:1")[0], "save this file first");
}

#[test]
fn definition_leads_into_a_file_that_is_not_open() {
    let mut client = Client::start();
    save(&mut client, "library.tk", LIBRARY);
    client.open("main.tk", MAIN);
    let place = json!({"uri": client.uri("library.tk"), "range": range((0, 4), (0, 9))});
    assert_eq!(client.ask("definition", "main.tk", (2, 7)), place);
}

#[test]
fn references_and_rename_cover_every_open_importer() {
    let mut client = Client::start();
    let files = [
        ("library.tk", LIBRARY),
        ("main.tk", MAIN),
        ("other main.tk", MAIN),
    ];
    for (name, text) in files {
        client.open(name, text);
    }
    client.open("namesake.tk", LIBRARY);
    let expected = [0, 1, 1, 2, 2].map(|index| client.uri(files[index].0));
    for (name, place) in [("library.tk", (0, 5)), ("main.tk", (2, 7))] {
        assert_eq!(
            field(list(&client.references(name, place, true)), "uri"),
            expected
        );
    }

    let edit = client.rename("main.tk", (2, 7), "doubled")["result"].take();
    assert_eq!(edit["changes"].as_object().unwrap().len(), files.len());
    for (name, _) in files {
        client.apply(name, &edit);
    }
    let definition = client.ask("definition", "other main.tk", (2, 7));
    assert_eq!(definition["range"], range((0, 4), (0, 11)));
    client.await_codes("main.tk", &[]);
}
