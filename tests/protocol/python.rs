//! Python files: their kernels get everything, and their host code nothing.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, assert_mentions, field, list};

const SCRIPT: &str = "\
import time

import matplotlib.pyplot as plt
import numpy as np
from numba import cuda

@cuda.jit
def reverse(a):
    t = cuda.threadIdx.x
    mine = a[t]
    a[3 - t] = mine

data = cuda.to_device(np.arange(4))
start = time.perf_counter()
reverse[1, 4](data)
plt.plot({'seconds': time.perf_counter() - start}, data.copy_to_host())
";

const FACTORY: &str = "\
from numba import cuda
import settings

class Solver:
    def build(self, last):
        @cuda.jit
        def reverse(a):
            t = cuda.threadIdx.x
            mine = a[t]
            a[last - t] = mine
        return reverse

Solver().build(settings.LAST)[1, 4](settings.load())
";

/// What `python -m tgc --capture` leaves of a `script` that runs [`FACTORY`] from `solver.py`.
fn capture(client: &Client, script: &str, words: [u32; 4]) {
    let names = json!([["cuda", {"builtin": "cuda"}], ["last", {"global": "last"}]]);
    let kernel = json!({
        "files": [{"name": "solver.py", "text": FACTORY, "path": "../../solver.py"}],
        "functions": [
            {"file": 0, "name": "reverse", "line": 6, "skipped": 0, "names": names, "defaults": [], "casts": []},
        ],
        "modules": [],
        "constants": "last = 3\n",
        "arrays": [],
        "parameters": [{"numbers": "int32[:]"}],
    });
    let launch = json!({
        "kernel": 0,
        "blocks": [1, 1, 1],
        "threads": [4, 1, 1],
        "shared_bytes": 0,
        "memory": [{"element": "int32", "words": 4, "unwritten": []}],
        "arguments": [{"array": {"element": "int32", "memory": 0, "start": 0, "shape": [4]}}],
    });
    let index = json!({"tgc_capture": 1, "kernels": [kernel], "launches": [launch]});
    let folder = client.folder.path().join(".tgc").join(script);
    fs::create_dir_all(&folder).unwrap();
    fs::write(client.folder.path().join("solver.py"), FACTORY).unwrap();
    fs::write(folder.join("capture.json"), index.to_string()).unwrap();
    let memory = words.map(u32::to_le_bytes);
    fs::write(folder.join("capture.bin"), memory.as_flattened()).unwrap();
}

fn apply_first_fix(client: &mut Client, name: &str, diagnostic: &Value) {
    let fixes = client.fixes(name, diagnostic);
    assert_mentions(&fixes[0]["title"], "cuda.syncthreads()");
    client.apply(name, &fixes[0]["edit"]);
    client.await_codes(name, &[]);
}

#[test]
fn a_script_gets_a_race_a_hover_and_a_fix_from_its_own_host_code() {
    let mut client = Client::start();
    client.open_as("a.py", "python", SCRIPT);
    let found = client.await_codes("a.py", &["data-race"]);
    assert_eq!(client.await_run("a.py")["launches"][0]["kernel"], "reverse");
    assert_mentions(client.hover("a.py", (9, 5)), "this file's host code");
    let lenses = client.request("textDocument/codeLens", client.document("a.py"));
    assert_eq!(list(&lenses).len(), 3);
    apply_first_fix(&mut client, "a.py", &found[0]);
}

#[test]
fn a_fix_reaches_cuda_as_the_script_does() {
    let imports = [
        ("from numba import cuda as gpu", "gpu."),
        ("import numba as nb", "nb.cuda."),
    ];
    for (import, prefix) in imports {
        let mut client = Client::start();
        let script = SCRIPT.replace("cuda.", prefix);
        let script = script.replace("from numba import cuda", import);
        client.open_as("a.py", "python", &script);
        let found = client.await_codes("a.py", &["data-race"]);
        let barrier = format!("`{prefix}syncthreads()`");
        assert_mentions(&client.fixes("a.py", &found[0])[0]["title"], &barrier);
    }
}

#[test]
fn a_race_beside_an_error_does_not_wait_for_the_run() {
    let kernel = "@cuda.jit\ndef count(a):\n    a[0] += 1\n    x = (\ncount[1, 4](np.zeros(1))\n";
    let text = format!("import numpy as np\nfrom numba import cuda\n{kernel}");
    for (name, language) in [("a.py", "python"), ("a.tk", "tk")] {
        let mut client = Client::start();
        client.open_as(name, language, &text);
        let first = client.diagnostics(name);
        assert_eq!(field(&first, "code"), ["data-race", "syntax"], "{name}");
    }
}

#[test]
fn launches_from_a_capture_are_numbered_after_the_host_codes() {
    let mut client = Client::start();
    capture(&client, "solver.py", [1, 2, 3, 4]);
    let more = "@cuda.jit\ndef idle():\n    pass\nidle[1, 1]()\n";
    client.open_as("solver.py", "python", &format!("{FACTORY}{more}"));
    assert_eq!(
        field(list(&client.await_run("solver.py")["launches"]), "kernel"),
        ["idle", "reverse"]
    );
    assert_mentions(client.hover("solver.py", (8, 13)), "(launch 1)");
}

#[test]
fn host_code_and_names_are_left_to_others() {
    let mut client = Client::start();
    client.open_as("a.py", "python", SCRIPT);
    client.await_run("a.py");
    for feature in ["hover", "signatureHelp", "definition", "prepareRename"] {
        assert_eq!(
            client.ask(feature, "a.py", (14, 15)),
            json!(null),
            "{feature}"
        );
    }
    assert_eq!(client.ask("completion", "a.py", (12, 12)), json!([]));
    assert!(!list(&client.ask("completion", "a.py", (8, 13))).is_empty());
    assert_eq!(
        client.rename("a.py", (7, 5), "other")["result"],
        json!(null)
    );
    let symbols = client.request("textDocument/documentSymbol", client.document("a.py"));
    assert_eq!(symbols, json!([]));
}

#[test]
fn another_python_file_gets_nothing_until_it_imports_cuda() {
    let mut client = Client::start();
    client.open_as(
        "a.py",
        "python",
        &SCRIPT.replace("from numba", "# from numba"),
    );
    client.await_run("a.py");
    assert_eq!(client.ask("hover", "a.py", (9, 5)), json!(null));
    assert!(
        client
            .take_unread()
            .iter()
            .all(|it| it["params"]["uri"].is_null())
    );
    client.edit("a.py", (4, 0), (4, 2), "");
    client.await_codes("a.py", &["data-race"]);
    client.edit("a.py", (4, 0), (4, 0), "# ");
    client.await_codes("a.py", &[]);
}

#[test]
fn a_new_capture_takes_the_place_of_the_sample_and_follows_edits() {
    let mut client = Client::start();
    client.open_as("solver.py", "python", FACTORY);
    client.await_run("solver.py");
    let hover = client.hover("solver.py", (8, 13));
    assert_mentions(&hover, "sample launch");
    assert_mentions(&hover, "`last = 8`");

    // Nobody tells the server.
    capture(&client, "solver.py", [70, 71, 72, 7300]);
    while client
        .diagnostics("solver.py")
        .iter()
        .all(|it| it["severity"] != 1)
    {}
    client.edit("solver.py", (0, 0), (0, 0), "\n\n");
    let found = client.await_codes("solver.py", &["data-race"]);
    client.await_run("solver.py");
    let hover = client.hover("solver.py", (10, 13));
    assert_mentions(&hover, "capture");
    assert_mentions(&hover, "7300");
    apply_first_fix(&mut client, "solver.py", &found[0]);
}

#[test]
fn the_capture_of_an_importer_serves_and_outlasts_a_typo() {
    let mut client = Client::start();
    capture(&client, "train.py", [1, 2, 3, 4]);
    let typed = FACTORY.replace("= mine\n", "= mine\n            a[t] = (mine +\n");
    client.open_as("solver.py", "python", &typed);
    let found = client.await_codes("solver.py", &["syntax", "data-race"]);
    assert_eq!(found[1]["severity"], 1);
    assert_eq!(
        field(list(&client.await_run("solver.py")["launches"]), "kernel"),
        ["reverse"]
    );
}

#[test]
fn a_damaged_capture_counts_as_none() {
    let mut client = Client::start();
    capture(&client, "solver.py", [1, 2, 3, 4]);
    fs::write(client.folder.path().join(".tgc/solver.py/capture.bin"), "").unwrap();
    client.open_as("solver.py", "python", FACTORY);
    client.await_run("solver.py");
    assert_mentions(client.hover("solver.py", (8, 13)), "sample launch");
}
