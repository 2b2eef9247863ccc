use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use tgc_diagnostics::Code;

use super::*;
use crate::fixture::Fixture;

fn run(text: &str, monitor: &Monitor) -> Run {
    let fixture = Fixture::new(text);
    Run::of_source(&fixture.source(), &fixture, Focus::default(), monitor)
}

fn summary(findings: &Findings) -> Vec<(Code, Option<Span>, String)> {
    let all = findings.diagnostics().iter();
    all.map(|it| (it.code, it.span, it.message.clone()))
        .collect()
}

#[test]
fn probes_change_no_finding() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["examples", "examples/bugs"].map(|it| fs::read_dir(root.join(it)).unwrap());
    let paths = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut found = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "tk")) {
        let text = fs::read_to_string(&path).unwrap();
        let (monitor, mut settings) = (Monitor::default(), Settings::default());
        settings.checks = true;
        let job = Job::new(
            Input::Source(Fixture::new(&text).file),
            &NoImports,
            Options::default(),
        );
        let prepared = job.prepare(&LaunchRequest::default(), &settings).unwrap();
        let plain = prepared.run(&settings, &monitor, &mut |_| ControlFlow::Continue(()));
        let watched = run(&text, &monitor);
        assert_eq!(watched.trials[0].ending, plain.ending.unwrap(), "{path:?}");
        assert_eq!(
            summary(watched.findings().unwrap()),
            summary(&plain.findings),
            "{path:?}"
        );
        found += plain.findings.diagnostics().len();
    }
    assert!(found > 0);
}

#[test]
fn running_out_of_budget_is_no_finding() {
    let programs = [
        "a = zeros(1)\nwhile a[0] == 0:\n    a = zeros(100_000)\n",
        "print(zeros(200_000_000, int32)[0])\n",
    ];
    for text in programs {
        let run = run(text, &Monitor::default());
        assert_eq!(run.trials[0].ending, Ending::OutOfBudget);
        assert_eq!(summary(run.findings().unwrap()), []);
    }
}

#[test]
fn a_sample_gives_no_fault_but_a_repaired_program_does() {
    let sample = run("@kernel\ndef k(a):\n    a[1000] = 1\n", &Monitor::default());
    assert_eq!(sample.trials.last().unwrap().ending, Ending::Faulted);
    assert_eq!(summary(sample.findings().unwrap()), []);
    let repaired = run(
        "print(nothing)\nassert zeros(1)[0] == 1\n",
        &Monitor::default(),
    );
    assert_eq!(repaired.trials[0].ending, Ending::Faulted);
    let codes = summary(repaired.findings().unwrap()).into_iter();
    let codes: Vec<Code> = codes.map(|it| it.0).collect();
    assert_eq!(codes, [Code::UnknownName, Code::AssertionFailed]);
}

#[test]
fn a_cancelled_run_does_no_more() {
    let text = "@kernel\ndef k():\n    n = 0.0\n    while n >= 0:\n        n += 1\n@kernel\ndef idle():\n    pass\nk[1, 1]()\n";
    let monitor = Monitor::default();
    let run = std::thread::scope(|scope| {
        let worker = scope.spawn(|| run(text, &monitor));
        while monitor.progress().launches == 0 && !worker.is_finished() {
            std::thread::yield_now();
        }
        monitor.cancel();
        worker.join().unwrap()
    });
    assert!(matches!(
        run.trials[..],
        [Trial {
            ending: Ending::Cancelled(_),
            ..
        }]
    ));
    assert!(run.findings().is_none() && run.costs().is_empty());
}
