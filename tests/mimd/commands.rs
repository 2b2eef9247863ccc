//! What the four commands print, write and refuse.

use serde_json::json;

use crate::examples;
use crate::folder::Folder;

#[test]
fn each_example_runs_as_its_comment_says() {
    let folder = examples();
    let texts: Vec<String> = folder.names().iter().map(|it| folder.read(it)).collect();
    let lines = texts.iter().flat_map(|text| text.lines());
    let commands: Vec<&str> = lines
        .flat_map(|it| Some(it.split_once("  tgc ")?.1))
        .collect();
    let transcript = folder.transcript(0, &commands);
    // The cycles change with every improvement to the compiler.
    let lines = transcript.lines().filter(|it| !it.starts_with("cycles = "));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn output_that_looks_like_the_interpreters_stays_output() {
    let source =
        "def main(pe):\n    print('mimd: results 7')\n    print('mimd: ', end='')\n    return -1\n";
    let report = Folder::with(&[("p.tk", source)]).json("mimd run p.tk:1", 0);
    assert_eq!(report["output"], "mimd: results 7\nmimd: ");
    assert_eq!(report["results"], json!([-1]));
}

#[test]
fn the_emitted_interpreter_is_an_ordinary_program() {
    let folder = examples();
    folder.output("mimd emit collatz.tk:3 -o emitted.tk");
    assert_eq!(folder.output("run emitted.tk"), "mimd: results 0 1 7\n");
    folder
        .command("view emitted.tk -o page.html")
        .status()
        .unwrap();
    assert!(folder.read("page.html").contains("interpret"));

    let profile = folder.json("profile emitted.tk --no-checks", 0);
    let launches = profile["launches"].as_array().unwrap().iter();
    let cycles: u64 = launches.map(|it| it["cycles"].as_u64().unwrap()).sum();
    assert_eq!(folder.json("mimd run collatz.tk:3", 0)["cycles"], cycles);
}

#[test]
fn the_listing_has_only_the_library_functions_in_use() {
    let listing = examples().output("mimd asm divisor.mog -l library.mog");
    assert!(
        listing.contains("gcd") && !listing.contains("cube"),
        "{listing}"
    );
}

#[test]
fn either_language_calls_a_library_in_the_other() {
    let folder = examples();
    folder.write(
        "euclid.tk",
        "def gcd(a, b):\n    return a if b == 0 else gcd(b, a % b)\n",
    );
    folder.write(
        "caller.tk",
        "from mimd import external\ndef gcd(a, b): return external()\ndef main(pe): return gcd(pe, 12)\n",
    );
    for line in [
        "mimd run divisor.mog:5 -l euclid.tk",
        "mimd run caller.tk:5 -l library.mog",
    ] {
        assert_eq!(folder.json(line, 0)["results"], json!([12, 1, 2, 3, 4]));
    }
}

#[test]
fn no_input_is_replaced() {
    let folder = examples();
    for input in ["collatz.tk", "divisor.mog", "library.mog"] {
        let before = folder.read(input);
        let rest = format!("collatz.tk divisor.mog:2 -l library.mog -o {input}");
        folder.transcript(
            2,
            &[&format!("mimd emit {rest}"), &format!("mimd asm {rest}")],
        );
        assert_eq!(folder.read(input), before);
    }
}

#[test]
fn what_cannot_be_used_is_refused() {
    let lines = [
        "mimd run colatz.tk:2",
        "mimd run collatz.tk:0",
        "mimd run collatz.tgpu",
        "mimd run collatz.tk --strategy sos",
        "mimd run collatz.tk --word-bits 12",
        "mimd run collatz.tk --pe-memory 1",
        "mimd run collatz.tk:1000000 primes.tk:1000000",
        "mimd bench --scale 2",
    ];
    let folder = examples();
    insta::assert_snapshot!(folder.transcript(2, &lines));
    for line in lines {
        let report = folder.json(line, 2);
        assert_eq!(
            (&report["results"], &report["cycles"]),
            (&json!([]), &json!(0))
        );
    }
}

#[test]
fn the_benchmark_has_a_row_for_each_strategy() {
    let report = Folder::with(&[]).json("mimd bench --scale 0.00001 --pes 4", 0);
    for table in ["rows", "plain_rows"] {
        let rows = report[table].as_array().unwrap();
        assert_eq!(rows.len(), 24);
        for (index, row) in rows.iter().enumerate() {
            let native = &report["native"][index / 12];
            assert_eq!(row["benchmark"], native["benchmark"]);
            assert_eq!(row["strategy"], tgc_mimd::Strategy::ALL[index % 12].name());
            let ratio = row["cycles"].as_f64().unwrap() / native["cycles"].as_f64().unwrap();
            assert!(ratio > 1.0 && (row["slowdown"].as_f64().unwrap() - ratio).abs() < 1e-9);
        }
    }
    assert!(report["native_call"]["extra_percent"].as_f64().unwrap() > 0.0);
}
