use tgc_diagnostics::{Code, FileId, Severity};

use super::*;

fn at(start: usize) -> Span {
    Span::new(FileId(0), start..start + 1)
}

fn finding(code: Code, start: usize, message: &str) -> Diagnostic {
    Diagnostic::new(code, at(start), message)
}

fn doubt(start: usize) -> Diagnostic {
    finding(Code::DivergentBarrier, start, "doubt").severity(Severity::Warning)
}

fn merged(foreseen: &[Diagnostic], seen: &[Diagnostic], sound: &[Span]) -> Vec<Diagnostic> {
    let mut findings = Findings::new(Sources::default(), foreseen.to_vec());
    let seen = seen.iter().cloned();
    let seen = seen.map(|found| found.found_by(FoundBy::Simulation));
    findings.add_run(seen.collect(), sound);
    findings.shown
}

fn messages(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(|it| it.message.as_str()).collect()
}

#[test]
fn each_fault_comes_once_with_the_run_last() {
    let foreseen = [
        finding(Code::Unused, 7, "late"),
        finding(Code::OutOfBounds, 5, "foreseen"),
        finding(Code::Unused, 2, "early"),
        finding(Code::Unused, 2, "early"),
    ];
    let seen = [
        finding(Code::IntegerOverflow, 8, "wrapped"),
        finding(Code::OutOfBounds, 5, "seen"),
    ];
    let all = merged(&foreseen, &seen, &[]);
    assert_eq!(messages(&all), ["early", "late", "wrapped", "seen"]);
}

#[test]
fn races_are_one_if_they_share_an_access_but_not_for_sharing_a_launch() {
    let race = |first, second, message| {
        finding(Code::DataRace, first, message)
            .label(at(second), message)
            .label(at(99), "launch")
    };
    let foreseen = [race(1, 2, "shares"), race(5, 6, "apart")];
    let all = merged(&foreseen, &[race(2, 3, "seen")], &[]);
    assert_eq!(messages(&all), ["apart", "seen"]);
    assert_eq!(all[1].labels, race(2, 3, "seen").labels);
}

#[test]
fn a_run_takes_over_the_explanation_of_a_barrier() {
    let foreseen = doubt(5)
        .label(at(3), "condition")
        .label(at(9), "foreseen launch")
        .help("move it");
    for code in [Code::DivergentBarrier, Code::BarrierAfterReturn] {
        let seen = finding(code, 5, "seen").label(at(9), "launch");
        let all = merged(std::slice::from_ref(&foreseen), &[seen], &[]);
        let expected = finding(code, 5, "seen")
            .label(at(9), "launch")
            .label(at(3), "condition")
            .help("move it");
        assert_eq!(all, [expected.found_by(FoundBy::Simulation)]);
    }
}

#[test]
fn barriers_in_two_arms_are_one_fault() {
    let seen = finding(Code::DivergentBarrier, 5, "seen").label(at(7), "other arm");
    let all = merged(&[doubt(5), doubt(7), doubt(8)], &[seen], &[]);
    assert_eq!(messages(&all), ["doubt", "seen"]);
}

#[test]
fn a_sound_barrier_refutes_only_a_warning() {
    let foreseen = [
        doubt(1),
        doubt(2),
        finding(Code::DivergentBarrier, 3, "sure"),
    ];
    let all = merged(&foreseen, &[], &[at(1), at(3)]);
    assert_eq!(all, foreseen[1..]);
}

#[test]
fn comments_can_be_switched_off() {
    let mut sources = Sources::default();
    sources.add(tgc_diagnostics::SourceFile::new(
        "a.tk",
        "x = 1 # tgc: allow(unused)",
    ));
    for obeys_comments in [false, true] {
        let mut policy = Policy::default();
        policy.obeys_comments = obeys_comments;
        let found = vec![finding(Code::Unused, 0, "unused")];
        let findings = Findings::judged(sources.clone(), found, true, &policy, |_| true);
        assert_eq!(findings.diagnostics().is_empty(), obeys_comments);
    }
}
