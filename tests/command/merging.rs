//! Analysis and a run look at the same program, and each fault is reported once.

use serde_json::{Value, json};

use crate::folder::{Folder, faults, repository_text};

/// The code, severity and finder of each error and warning.
fn verdicts(folder: &Folder, line: &str, status: i32) -> Value {
    let report = folder.json(line, status);
    let verdict = |it: &Value| json!([it["code"], it["severity"], it["found_by"]]);
    faults(&report).into_iter().map(verdict).collect()
}

/// Whether its barrier diverges depends on `values`.
fn doubtful(values: &str, afterwards: &str) -> Folder {
    let source = indoc::formatdoc! {"
        @kernel
        def wait(a):
            if a[threadIdx.x] > 0:
                syncthreads()

        wait[1, 2](array([{values}]))
        {afterwards}
    "};
    Folder::with(&[("k.tk", &source)])
}

#[test]
fn a_run_decides_a_doubtful_barrier() {
    let doubt = json!(["divergent-barrier", "warning", "analysis"]);
    let together = doubtful("1, 1", "");
    assert_eq!(
        verdicts(&together, "check k.tk --static", 0),
        json!([doubt])
    );
    assert_eq!(
        verdicts(&together, "check k.tk --deny warnings", 0),
        json!([])
    );
    assert_eq!(
        verdicts(&doubtful("1, 0", ""), "check k.tk", 1),
        json!([["divergent-barrier", "error", "simulation"]])
    );
    assert_eq!(
        verdicts(&doubtful("0, 0", ""), "check k.tk", 0),
        json!([doubt])
    );
    assert_eq!(
        verdicts(&doubtful("1, 1", "assert False"), "check k.tk", 1),
        json!([doubt, ["assertion-failed", "error", "simulation"]])
    );
}

#[test]
fn a_fault_that_both_find_is_the_runs() {
    for (name, code) in [
        ("missing_barrier", "data-race"),
        ("missing_guard", "out-of-bounds"),
        ("barrier_in_branch", "divergent-barrier"),
    ] {
        let folder = Folder::with(&[(
            "k.tk",
            &repository_text(&format!("examples/bugs/{name}.tk")),
        )]);
        for (line, finder) in [
            ("check k.tk --static", "analysis"),
            ("check k.tk", "simulation"),
        ] {
            assert_eq!(verdicts(&folder, line, 1), json!([[code, "error", finder]]));
        }
        assert_eq!(
            verdicts(&folder, "check k.tk --static --no-checks", 0),
            json!([])
        );
        folder.transcript(1, &["build k.tk"]);
        assert_eq!(folder.names(), ["k.tk"]);
    }
}

#[test]
fn an_allowed_race_is_silent_for_both_finders() {
    let wrong = repository_text("examples/bugs/missing_barrier.tk");
    let source = wrong.replace("= a[t]\n", "= a[t]  # tgc: allow(data-race)\n");
    let folder = Folder::with(&[("k.tk", &source)]);
    for line in ["run k.tk", "build k.tk", "run k.tgpu"] {
        assert_eq!(folder.output(line), "");
    }
}
