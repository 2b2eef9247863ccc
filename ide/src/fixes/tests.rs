//! Each fix is applied: its diagnostic must go and no other come. Snapshots show the changed lines.

use std::fmt::Write;
use std::sync::Arc;

use indoc::indoc;
use insta::assert_snapshot;
use tgc_compiler::NoImports;
use tgc_diagnostics::{Code, Diagnostic, FileId, FoundBy, SourceFile};
use tgc_driver::Findings;

use super::{Document, for_diagnostic, trial};

/// The fixes of the first finding of each text: every cure, or else every `allow` comment.
fn fixes(name: &str, texts: &[impl AsRef<str>], are_cures: bool) -> String {
    let mut shown = String::new();
    for text in texts {
        let file = Arc::new(SourceFile::new(name, text.as_ref()));
        let document = document(&file);
        let before = trial::check(document, file.text()).unwrap();
        let found = before.diagnostics().first().expect("a finding");
        let by = if found.found_by == FoundBy::Analysis {
            "analysis"
        } else {
            "a run"
        };
        writeln!(shown, "{}, by {by}: {}", found.code, found.message).unwrap();
        let offered = for_diagnostic(document, found, before.sources());
        for fix in offered.iter().filter(|fix| fix.is_preferred == are_cures) {
            let edited = document.edited(&fix.edits);
            let mut left = codes(&before);
            left.remove(0);
            for code in codes(&trial::check(document, &edited).unwrap()) {
                let known = left.iter().position(|&it| it == code);
                left.remove(known.unwrap_or_else(|| panic!("`{code}` is in\n{edited}")));
            }
            writeln!(
                shown,
                "{}\n{}",
                fix.title,
                changed_lines(file.text(), &edited)
            )
            .unwrap();
        }
        shown.push('\n');
    }
    shown
}

fn document(file: &Arc<SourceFile>) -> Document<'_> {
    Document {
        id: FileId(0),
        file,
        is_assembly: file.name().ends_with(".tgpu"),
        imports: &NoImports,
        replay: None,
    }
}

fn codes(findings: &Findings) -> Vec<Code> {
    findings.diagnostics().iter().map(|it| it.code).collect()
}

/// From the line before the first change to the last change.
fn changed_lines(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = new.len() - ends.take_while(|(a, b)| a == b).count();
    let lines = new[start.saturating_sub(1)..end].iter();
    lines
        .map(|line| format!("  |{}", line.replace('\t', "→")))
        .collect::<Vec<_>>()
        .join("\n")
}

/// A launch of one block of 8 threads, or of two blocks of 4.
fn kernel(blocks: u32, body: &str) -> String {
    let body = body.trim_end().replace('\n', "\n    ");
    indoc::formatdoc! {"
        @kernel
        def work(a, m, keys):
            t = grid(1)
            {body}

        keys = array([0, 1, 1, 2, 1, 0, 3, 1], dtype=int32)
        work[{blocks}, {}](zeros(8, int32), zeros((4, 4), int32), keys)
    ", 8 / blocks}
}

#[test]
fn a_misspelt_name_becomes_the_suggested_one() {
    let texts = [
        "total = 1\nprint(totl, \"é\", totl + 1)\n".to_owned(),
        "import numpy as xp\nprint(xp.zeross(3))\n".to_owned(),
        "import math\nprint(math.zeros(3))\n".to_owned(),
        "from math import sqrtt\nprint(sqrtt(4.0))\n".to_owned(),
        "print(zeros(3).shap)\n".to_owned(),
        "print(zeros(3, dtyp=int32))\n".to_owned(),
        "whlie False:\n    pass\n".to_owned(),
        kernel(1, "a[t] = threadIdx.X"),
        "print(banana)\n".to_owned(),
    ];
    assert_snapshot!(fixes("a.tk", &texts, true));
}

#[test]
fn a_racing_update_becomes_atomic() {
    let bodies = [
        "a[0] += t",
        "a[keys[t]] -= (t + 1) * 2  # why",
        "a[(keys[t] + 1) // 2] |= (1 << t)",
        "m[keys[t], 0] = m[keys[t], 0] + t - 1",
        "if t > 0: a[0] = t * 2 + a[0]",
        "a[0] = max(t, a[0])",
        "if t % 2 == 0:\n    a[0] += 1\nelse:\n    a[0] += 2",
        "a[0] += t + \\\n    1",
        "a[0] = a[0] - t + 1",
        "a[0] *= t + 2",
        "a[0] += a[0] + t",
    ];
    assert_snapshot!(fixes("a.tk", &bodies.map(|body| kernel(2, body)), true));
}

#[test]
fn a_barrier_goes_where_every_thread_passes() {
    let bodies = [
        "a[t] = t  # mine\n# theirs\nkeys[t] = a[7 - t]",
        "a[t] = t\nm[t // 4, t % 4] = a[keys[t]]",
        "if t == 0:\n    a[0] = 5\nif t > 3:\n    keys[t] = a[0]",
        "for i in range(3):\n    a[t] = i\n    for j in range(8):\n        keys[t] += a[j]",
        "a[t] = a[7 - t] + 1",
        "for value in range(1, 3):\n    a[t] += a[(t + value) % 8]",
        "for i in range(3):\n    step = 1 << i\n    if t >= step:\n        keys[t] += keys[t - step]",
    ];
    let mut texts = bodies.map(|body| kernel(1, body)).to_vec();
    texts.extend(
        [
            include_str!("../../../examples/bugs/missing_second_barrier.tk"),
            include_str!("../../../examples/bugs/warp_synchronous.tk"),
        ]
        .map(str::to_owned),
    );
    texts.push(format!(
        "def peek(a, t):\n    return a[7 - t]\n{}",
        kernel(1, "a[t] = t\nkeys[t] = peek(a, t)")
    ));
    assert_snapshot!(fixes("a.tk", &texts, true));
}

#[test]
fn a_race_gets_as_many_barriers_as_it_needs() {
    let reduce = "a[t] = t\nstep = 4\nwhile step > 0:\n    if t < step:\n        a[t] += a[t + step]\n    step //= 2\nif t == 0:\n    keys[0] = a[0]";
    let bodies = [
        reduce,
        "for i in range(2):\n    a[t] = i\n    m[t // 4, t % 4] = i\n    for j in range(4):\n        keys[t] += a[j] * m[1, j]",
        "a[t] = t\nfor i in range(3):\n    step = 1 << i\n    if t >= step:\n        a[t] += a[t - step]\nkeys[t] = a[7 - t]",
        "a[t] = t\nif t < 4:\n    a[t] += a[t + 4]\nif t < 2:\n    a[t] += a[t + 2]\nif t < 1:\n    a[t] += a[t + 1]",
        "if t < 4:\n    a[t] = t\n    keys[t] = a[3 - t]",
        "a[t] = t\nfor i in range(3):\n    mine = a[7 - t]\n    a[t] = mine + i",
    ];
    let mut texts = bodies.map(|body| kernel(1, body)).to_vec();
    let unlaunched = kernel(1, &reduce.replace("step = 4", "step = blockDim.x // 2"));
    texts.extend(unlaunched.split("keys = ").next().map(str::to_owned));
    assert_snapshot!(fixes("a.tk", &texts, true));
}

#[test]
fn a_barrier_moves_out_of_a_divergent_if() {
    let bodies = [
        "if t < 4:\n    a[t] = t\n    syncthreads()  # wait\nkeys[t] = a[0]",
        "a[t] = t\nif t < 4:\n    syncthreads()\n    keys[t] = a[7 - t]",
        "if t < 4:  # low\n    a[t] = t\n    syncthreads()\n    # theirs\n    keys[t] = a[3 - t]",
        "if t < 4:\n    a[t] = t\n    syncthreads()\nelse:\n    syncthreads()\n    keys[t] = a[t - 4]",
        "if t < 2:\n    syncthreads()\n    keys[t] = a[2]\nelif t < 4:\n    a[t] = t\nelse:\n    a[t] = 1",
        "if keys[t] > 0:\n    keys[t] = 0\n    a[t] = t\n    syncthreads()\n    keys[t] = a[1]",
        "if t < 4:\n    a[t] = t\n    t += 4\n    syncthreads()\n    a[t] = a[7 - t]",
        "if t < 6:\n    if t > 1:\n        a[t] = t\n        syncthreads()\n        keys[t] = a[7 - t]",
        "if t < 4:\n    a[t] = t\n    syncthreads()\n    mine = a[3 - t]\n    syncthreads()\n    a[t] = mine",
        "if t < 4:\n    a[t] = t\n    for i in range(3):\n        syncthreads()\n        mine = a[3 - t]\n        syncthreads()\n        a[t] = mine + i\n    keys[t] = a[t]",
        "for i in range(t):\n    a[t] = i\n    syncthreads()",
    ];
    assert_snapshot!(fixes("a.tk", &bodies.map(|body| kernel(1, body)), true));
}

#[test]
fn no_barrier_is_offered_where_it_is_illegal_or_useless() {
    for text in [
        kernel(1, "if t > 5:\n    return\na[t] = t\nkeys[t] = a[5 - t]"),
        kernel(
            1,
            "for i in range(t):\n    a[t] = i\n    keys[t] += a[7 - t]",
        ),
        kernel(1, "a[0] = t"),
        kernel(2, "a[t] = t\nkeys[t] = a[7 - t]"),
        kernel(2, "a[t] = t\nkeys[t] = a[(t + 1) % 8]"),
    ] {
        let shown = fixes("a.tk", &[&text], true);
        assert!(
            shown.starts_with("data-race") && !shown.contains('|'),
            "{text}\n{shown}"
        );
    }
}

#[test]
fn fixes_follow_the_style_of_the_file() {
    let numba = |body| {
        format!(
            "from numba import cuda\n@cuda.jit\ndef work(a):\n\tt = cuda.grid(1)\n\t{body}\nwork[1, 4](zeros(4, int32))"
        )
    };
    let texts = [
        numba("a[0] += t"),
        numba("a[t] = t\n\tprint(a[3 - t])"),
        kernel(1, "a[0] += t  # not cuda.atomic"),
    ];
    assert_snapshot!(fixes("a.tk", &texts, true));
}

#[test]
fn an_allow_comment_goes_where_a_comment_can() {
    let bodies = [
        "a[0] = t  ",
        "a[0] = t  # last one wins",
        "a[0] = t  # tgc: allow(unused, ) # é",
        "a[0] = t; print(\"# tgc: allow(unused)\")",
        "a[\\\n  0] = t",
        "a[0] = \\\n    t",
        "a[0] = t; print(\"\"\"one\ntwo\"\"\")",
        "a[t] = t\nspare = 1",
        "a[t] = 2147483647 + keys[t]",
        "a[t + 1] = t",
        "a[t] = nothing",
    ];
    assert_snapshot!(fixes("a.tk", &bodies.map(|body| kernel(1, body)), false));
}

#[test]
fn assembly_has_fixes_too() {
    let race = indoc! {"
        SHST R6, R6
        SUB R0, 7, R6
        SHLD R1, R0
    "};
    let guarded = indoc! {"
              bne r6, 0, wait
              shst 0, 5
        wait: set r0, 0
              shld r1, r0
    "};
    let cured = [
        "loop: BEQ R0, 1, lop\nBEQ R0, 2, lop\n",
        "ADDD.F32 R0, R0, 1\nADDD R1, R1, 1\n",
        ";.thread 4\nNOP\n",
        "POS R0, threadidx.x\n",
        race,
        guarded,
        &format!("JMP 1\n{race}"),
    ];
    let allowed = [race, "ST 0, R6 ; tgc: allow(unused)\n"];
    assert_snapshot!(fixes("a.tgpu", &cured, true) + &fixes("a.tgpu", &allowed, false));
}

#[test]
fn a_race_in_a_huge_launch_is_tried_only_briefly() {
    let text = "@kernel\ndef k(a):\n    a[0] += 1\nk[1_000_000, 1024](zeros(1, int32))\n";
    assert!(fixes("a.tk", &[text], true).contains("atomic.add(a, 0, 1)"));
}

#[test]
fn an_atomic_is_not_offered_if_a_plain_read_would_still_race() {
    let shown = fixes(
        "a.tk",
        &[kernel(2, "if t == 0:\n    a[0] += 1\nkeys[t] = a[0]")],
        true,
    );
    assert!(
        shown.starts_with("data-race") && !shown.contains('|'),
        "{shown}"
    );
}

/// Applies each fix of each finding, and gives the number of cures.
fn try_all_fixes(name: &str, text: &str) -> usize {
    let file = Arc::new(SourceFile::new(name, text));
    let document = document(&file);
    let before = trial::check(document, file.text()).expect(name);
    let count = |codes: &[Code], code| codes.iter().filter(|&&it| it == code).count();
    let line =
        |findings: &Findings, it: &Diagnostic| it.span.map(|it| findings.sources().start(it).line);
    let mut cures = 0;
    for found in before.diagnostics() {
        for fix in for_diagnostic(document, found, before.sources()) {
            let edited = document.edited(&fix.edits);
            let after = trial::check(document, &edited).unwrap();
            let (old, new) = (codes(&before), codes(&after));
            let context = format!("{name}: {}: {old:?} became {new:?}\n{edited}", fix.title);
            // Allowing one finding may uncover the next of its kind, at another place.
            let is_same =
                |it: &Diagnostic| it.code == found.code && line(&after, it) == line(&before, found);
            let is_gone = !fix.is_preferred && !after.diagnostics().iter().any(is_same);
            assert!(
                is_gone || count(&new, found.code) < count(&old, found.code),
                "{context}"
            );
            assert!(
                new.iter().all(|&it| count(&new, it) <= count(&old, it)),
                "{context}"
            );
            cures += usize::from(fix.is_preferred);
        }
    }
    cures
}

#[test]
fn every_fix_for_the_faulty_programs_works() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for folder in ["examples/bugs", "tests/cases/faults"] {
        let mut cures = 0;
        for entry in std::fs::read_dir(root.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap();
            if name.ends_with(".tk") {
                cures += try_all_fixes(name, &std::fs::read_to_string(&path).unwrap());
            }
        }
        assert!(cures >= 4, "only {cures} cures in {folder}");
    }
}

#[test]
fn a_lock_gets_the_fences_that_it_lacks() {
    let lock = |first: &str, second: &str| {
        let take = "while atomic.cas(m, (0, 0), 0, 1) != 0:\n    pass";
        let body = format!("{take}\n{first}a[0] = a[0] * 2 + t\n{second}atomic.exch(m, (0, 0), 0)");
        kernel(2, &body)
    };
    let fence = "threadfence()\n";
    assert_snapshot!(fixes(
        "a.tk",
        &[lock("", ""), lock(fence, ""), lock("", fence)],
        true
    ));
}
