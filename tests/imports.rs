//! A student reads a crate from the bottom up, which takes imports that run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// For each top-level module, the others that it names. `lib` stands for the crate's root.
type Graph = BTreeMap<String, BTreeSet<String>>;

#[test]
fn the_compilers_modules_form_no_cycle() {
    let graph = graph_of("compiler");
    assert!(graph["pipeline"].contains("codegen"), "{graph:?}");
    assert_eq!(on_cycles(graph), Graph::new());
}

#[test]
fn a_cycle_is_found_however_its_paths_are_spelt() {
    let files = [
        ("lib.rs", "pub use c::{Thing, make};\npub use d::Other;"),
        ("a.rs", "use crate::{b::{x, d}, Other};\n// crate::e"),
        ("b/inner.rs", "use super::super::c;\nuse super::e;"),
        ("c.rs", "fn make() { crate::a::f() }"),
        ("d.rs", "#[cfg(test)]\nmod tests {\n    use crate::a;\n}"),
        ("e.rs", "use crate::Thing;"),
    ];
    let graph = graph(&files.map(|(path, text)| (path.into(), text.to_owned())));
    assert_eq!(Vec::from_iter(&graph["a"]), ["b", "d"]);
    assert_eq!(Vec::from_iter(&graph["e"]), ["c"]);
    assert_eq!(Vec::from_iter(on_cycles(graph).keys()), ["a", "b", "c"]);
}

/// What is left when modules are taken away that import nothing, or that nothing imports.
fn on_cycles(mut graph: Graph) -> Graph {
    loop {
        let before = graph.clone();
        graph.retain(|module, imports| {
            imports.retain(|it| before.contains_key(it));
            !imports.is_empty() && before.values().any(|it| it.contains(module))
        });
        if graph == before {
            return graph;
        }
    }
}

fn graph_of(folder: &str) -> Graph {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(folder)
        .join("src");
    let (mut files, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = pending.pop() {
        if path.file_stem().is_some_and(|stem| stem == "tests") {
            continue;
        }
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|it| it.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            files.push((path.strip_prefix(&root).unwrap().to_owned(), text));
        }
    }
    graph(&files)
}

fn graph(files: &[(PathBuf, String)]) -> Graph {
    let ignored = Regex::new(r"(?s)//[^\n]*|#\[cfg\(test\)\]\s*mod \w+ \{.*").unwrap();
    let top = |path: &Path| {
        path.with_extension("")
            .iter()
            .next()
            .unwrap()
            .display()
            .to_string()
    };
    let modules: BTreeSet<String> = files.iter().map(|(path, _)| top(path)).collect();

    // `crate::Options` is an import of the module that `lib.rs` takes it from.
    let (_, root) = files.iter().find(|it| top(&it.0) == "lib").unwrap();
    let re_export = Regex::new(r"use (?:crate::|self::)?(\w+)::([^;]*);").unwrap();
    let home = |name: &str| {
        let mut all = re_export.captures_iter(root);
        match all.find(|it| it[2].split(is_outside_name).any(|word| word == name)) {
            _ if modules.contains(name) => name.to_owned(),
            Some(found) => found[1].to_owned(),
            None => "lib".to_owned(),
        }
    };

    let mut graph = Graph::from([("lib".to_owned(), modules.clone())]);
    for (path, text) in files {
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let to_root = Regex::new(&format!(r"\bcrate::|(?:super::){{{depth}}}")).unwrap();
        let code = ignored.replace_all(text, "");
        let names = (to_root.find_iter(&code)).flat_map(|it| first_names(&code[it.end()..]));
        let imports = graph.entry(top(path)).or_default();
        imports.extend(names.map(home));
        imports.remove(&top(path));
    }
    graph
}

/// `a` for `a::b`, and `a` and `c` for `{a::{b}, c}`.
fn first_names(path: &str) -> Vec<&str> {
    let (mut starts, mut depth) = (vec![0], 0);
    for (at, character) in path.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => starts.push(at + 1),
            _ => {}
        }
    }
    let name = |start: usize| path[start..].trim_start().split(is_outside_name).next();
    let names = starts.into_iter().filter_map(name);
    names.filter(|name| !name.is_empty()).collect()
}

fn is_outside_name(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}
