//! The stages as JSON, IR before SSA or in any order, and the analyses on IR: `docs/stages.md`.

use std::fs;

use indoc::indoc;
use serde_json::Value;

use crate::folder::{Folder, all_codes, fenced, repository_files, repository_text};

const SUMS: &str = indoc! {"
    @kernel
    def sums(a: int32[:], n: int32):
        total = 0
        while total < n + blockIdx.x:
            total += 2
        if threadIdx.x < 1:
            a[0] = total
"};

/// A `while` with a `continue`, as a simple front end writes it.
const CONTINUE: &str = indoc! {r#"
    tir 3
    host main() {
    entry:
        %i: int32 = constant 0
        %one: int32 = constant 1
        %end: int32 = constant 3
        jump test
    done:
        return
    show:
        print "{int32}\n", %i
        jump test
    after_continue:
        jump show
    test:
        %c: bool = slt %i, %end
        branch %c, body, done
    body:
        %i: int32 = add %i, %one
        %c: bool = seq %i, %one
        branch %c, test, show
    }
"#};

fn stage(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.output(&format!("build {line} --json"))).unwrap()
}

/// `count.json`
fn manuals_example() -> String {
    let page = repository_text("docs/stages.md");
    fenced(&page, "json title=\"count.json\"")[0].to_owned()
}

#[test]
fn each_stage_has_its_format() {
    let folder = Folder::with(&[
        ("a.tk", SUMS),
        ("b.tk", "if 1 not  in (2.5,):\n    x = 'é'\n"),
    ]);
    let lines = [
        "build b.tk --emit tokens --json",
        "build a.tk --emit types --json",
        "build a.tk --emit ir --json",
        "build a.tk --emit ir -O0 --before-ssa",
        "build a.tk --emit uniformity --json",
        "build a.tk --emit ir -O0 --json -o a.json",
        "build a.json --emit uniformity",
    ];
    insta::assert_snapshot!(folder.transcript(0, &lines));
}

#[test]
fn the_tree_has_every_kind_of_node_that_the_manual_lists() {
    let source = indoc! {r#"
        import a.b as c
        from .m import *
        class P(NamedTuple):
            x: int = 1
        @d
        def f(a: int32 = 1, *rest) -> None:
            global g
            while not a or True:
                break
            else:
                pass
            for i in [1e999, 2j]:
                continue
            match a:
                case -1 | 2:
                    raise E("no")
                case _:
                    return
        if 1 < 2 is not None:
            x: T = lambda: ...
        x = a[1:, 2].b if f(*t, k=f"{x!r:3} ") else (1 - 2 + 3,)
        x += 1
        assert x
        f()
    "#};
    let printed = Folder::with(&[("a.tk", source)]).output("build a.tk --emit ast --json");
    let page = repository_text("docs/stages.md");
    let tree = page
        .split("\n## ")
        .find(|it| it.starts_with("The tree"))
        .unwrap();
    let cells = tree
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split('|').next());
    for kind in cells.flat_map(|cell| cell.split(',')) {
        let kind = kind.trim_matches([' ', '`']);
        assert!(printed.contains(&format!("\"kind\": \"{kind}\"")), "{kind}");
    }
    insta::assert_snapshot!(printed);
}

#[test]
fn every_example_runs_alike_from_json_before_ssa_with_its_blocks_shuffled() {
    let mut random = fastrand::Rng::with_seed(21);
    for path in repository_files("examples", "tk") {
        let folder = Folder::with(&[("a.tk", &fs::read_to_string(&path).unwrap())]);
        let mut ir = stage(&folder, "a.tk -O0 --emit ir --before-ssa");
        for function in ir["functions"].as_array_mut().unwrap() {
            random.shuffle(&mut function["blocks"].as_array_mut().unwrap()[1..]);
        }
        folder.write("a.json", ir.to_string());
        let printed = folder.output("run a.tk");
        assert_eq!(folder.output("run a.json"), printed, "{}", path.display());
        assert_eq!(folder.output("check --static a.json"), "");
    }
}

#[test]
fn a_loop_with_two_back_edges_gets_a_latch() {
    let folder = Folder::with(&[("a.tir", CONTINUE)]);
    let lines = ["run a.tir", "run a.tir -O0", "build a.tir -O0 --emit ir"];
    insta::assert_snapshot!(folder.transcript(0, &lines));
    assert!(
        folder
            .output("build a.tir --emit cfg")
            .starts_with("digraph")
    );
}

#[test]
fn uniformity_goes_by_the_names_of_the_ir() {
    let folder = Folder::with(&[("a.tk", SUMS)]);
    let ir = folder.output("build a.tk -O0 --emit ir --json");
    folder.write("a.json", ir.replace("\"total.2\"", "\"mine\""));
    for file in ["a.tk -O0", "a.tk -O1", "a.json -O0"] {
        let ir = stage(&folder, &format!("{file} --emit ir"));
        let kernel = ir["functions"].as_array().unwrap().last().unwrap();
        let items = |owner: &Value, key: &str| owner[key].as_array().unwrap().clone();
        let mut defined = items(kernel, "parameters");
        for block in items(kernel, "blocks") {
            defined.extend(items(&block, "parameters"));
            defined.extend(
                items(&block, "instructions")
                    .iter()
                    .flat_map(|it| items(it, "results")),
            );
        }
        let mut names: Vec<_> = defined
            .iter()
            .map(|it| it["name"].as_str().unwrap())
            .collect();
        names.sort_unstable();
        let classes = stage(&folder, &format!("{file} --emit uniformity"));
        let values = classes["functions"][0]["values"].as_object().unwrap();
        assert_eq!(Vec::from_iter(values.keys()), names, "{file}");
        assert_eq!(values.contains_key("mine"), file.contains("json"));
    }
}

#[test]
fn check_analyses_ir() {
    let racy = repository_text("examples/reduction.tk").replace("syncthreads()", "pass");
    // Nothing launches this kernel, so no run can find its fault.
    let skipping = "@kernel\ndef k(a: int32[:]):\n    if a[threadIdx.x]:\n        syncthreads()\n";
    for (source, status, code) in [(&*racy, 1, "data-race"), (skipping, 0, "divergent-barrier")] {
        let folder = Folder::with(&[("a.tk", source)]);
        for (file, flags) in [("a.tir", ""), ("a.json", "-O0 --json --before-ssa")] {
            let built = folder
                .command(&format!("build a.tk --emit ir {flags}"))
                .output();
            folder.write(file, built.unwrap().stdout);
            for how in ["--static", ""] {
                let report = folder.json(&format!("check {how} {file}"), status);
                assert_eq!(all_codes(&report)[0], code);
            }
        }
    }
}

#[test]
fn mistakes_in_variables_and_control_flow_have_a_place_and_a_cause() {
    let once = "tir 3\nkernel k(%c: bool) {\nentry:\n branch %c, a, b\na:\n %x: bool = set %c\n jump b\nb:\n branch %x, c, c\nc:\n return\n}\n";
    let folder = Folder::with(&[
        ("a.tir", CONTINUE),
        ("once.tir", once),
        ("old.tir", &CONTINUE.replace("tir 3", "tir 1")),
        (
            "type.tir",
            &CONTINUE.replace("%c: bool = seq", "%c: int32 = add"),
        ),
        ("early.tir", &CONTINUE.replace("constant 0", "set %one")),
        ("knot.tir", &once.replace("%x, c, c", "%x, a, c")),
    ]);
    folder.output("opt once.tir");
    folder.output("opt a.tir --json -o ssa.json");
    folder.output("run ssa.json --require-ssa");
    let wrong = [
        "run a.tir --require-ssa",
        "opt once.tir --require-ssa",
        "run old.tir",
        "run type.tir",
        "run early.tir",
        "run knot.tir",
    ];
    let unusable = [
        "build a.tir --json",
        "build a.tir --emit cfg --before-ssa",
        "build a.tir --emit ast --json",
    ];
    insta::assert_snapshot!(folder.transcript(1, &wrong) + &folder.transcript(2, &unusable));
}

#[test]
fn mistakes_in_json_have_a_place_and_a_cause() {
    let good = manuals_example();
    let deep = format!("\"notes\": {}, \"version\"", "[".repeat(40));
    let edits = [
        ("tgc-ir", "tgc-ast"),
        ("\"version\": 1", "\"version\": 2"),
        ("\"version\"", &deep),
        ("\"main\",", "\"main\""),
        ("}}]}]}", "}}]"),
        ("\"host\"", "\"gpu\""),
        ("\"value\": 3, ", ""),
        ("\"value\": 3", "\"value\": 3.5"),
        ("\"bool\"", "\"boolean\""),
        ("\"slt\"", "\"less\""),
        ("\"slt\"", "\"jump\""),
        ("[\"i\", \"n\"]", "[\"i\", 3]"),
        ("[\"i\", \"n\"]", "\"i\""),
        ("[\"i\", \"n\"]", "[\"i\", \"m\"]"),
        ("[\"i\", \"n\"]", "[\"i\"]"),
        (", {\"block\": \"done\"}", ""),
        ("\"name\": \"done\"", "\"name\": \"all done\""),
        (", \"terminator\": {\"op\": \"return\"}", ""),
    ];
    let shown = edits.map(|(old, new)| {
        Folder::with(&[("a.json", &good.replace(old, new))]).transcript(1, &["run a.json"])
    });
    insta::assert_snapshot!(shown.concat());

    let windows = format!("\u{feff}{}", good.replace('\n', "\r\n"));
    assert_eq!(
        Folder::with(&[("a.JSON", &windows)]).output("run a.JSON"),
        "0\n1\n2\n"
    );
}
