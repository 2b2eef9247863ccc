use tgc_diagnostics::Code;
use tgc_simulator::{Focus, Monitor};

use crate::fixture::Fixture;
use crate::run::Run;

/// The faults other than the mistakes that keep the file from compiling.
fn faults(text: &str) -> Vec<Code> {
    let fixture = Fixture::new(text);
    let source = fixture.source();
    assert!(!source.outline().can_run, "{text}");
    let run = Run::of_source(&source, &fixture, Focus::default(), &Monitor::default());
    let all = run.findings().expect(text).diagnostics().iter();
    let codes = all.map(|it| it.code);
    codes
        .filter(|it| !matches!(it, Code::Syntax | Code::UnknownName))
        .collect()
}

/// Only a run finds the race, since the places come from `to`.
fn scatter(first: &str, last: &str, before: &str, after: &str) -> String {
    format!(
        "@kernel\ndef scatter(to, a, spare):\n    t = threadIdx.x\n    {first}\n    a[to[t]] = t\n    {last}\n\
         to = zeros(4, int32)\na = zeros(4, int32)\n{before}\nscatter[1, 4](to, a, zeros(4))\n{after}\n"
    )
}

#[test]
fn a_race_outlasts_an_error_that_cannot_have_caused_it() {
    let cases = [
        ["", "", "", "prnt(a, to)"],
        ["", "", "", "print(a"],
        ["", "", "", "to = nothing"],
        ["", "", "", "      b = 1"],
        ["", "", "print(to, nothing)", ""],
        ["", "", "n = to[0] +", ""],
        ["", "", "fill(a)", ""],
        ["", "", "def broken(:\n    pass", ""],
        [
            "",
            "",
            "@kernel\ndef other(b):\n    b[0] = nothing\nother[1, 1](a)",
            "",
        ],
        [
            "",
            "",
            "from library import helper",
            "#- library\ndef helper(:",
        ],
        ["", "syncthread()", "", ""],
        ["", "a[t] = (", "", ""],
        ["x = nothing", "", "", ""],
        ["spare[t] = nothing", "", "", ""],
    ];
    for [first, last, before, after] in cases {
        let text = scatter(first, last, before, after);
        assert_eq!(faults(&text), [Code::DataRace], "{text}");
    }
}

#[test]
fn what_was_left_out_causes_no_finding() {
    let cases = [
        ["", "fill(to)"],
        ["", "to = arnge(4)"],
        ["", "to[:] = nothing"],
        ["", "to += nothing"],
        ["", "view = to[1:]\nfill(view)"],
        ["", "view = to[nothing:]\nview[0] = 1"],
        ["", "for i in range(4):\n    to[i] = i +"],
        ["", "def fill(b):\n    b[:] = nothing\nfill(to)"],
        ["", "def fill():\n    to[:] = nothing\nfill()"],
        [
            "",
            "@kernel\ndef fill(b):\n    b[grid(1)] = nothing\nfill[1, 4](to)",
        ],
        [
            "",
            "@kernel\ndef fill(b):\n    b[grid(1)] = grid(1)\nfill[1, nothing](to)",
        ],
        ["", "b = zeros(4, int32)\nfill(b)\nto = b.copy()"],
        ["to[t] = nothing", ""],
        ["t = nothing", ""],
        ["if t > nothing: return", ""],
    ];
    for [first, before] in cases {
        let text = scatter(first, "", before, "");
        assert_eq!(faults(&text), [], "{text}");
    }
}

#[test]
fn a_barrier_or_a_size_that_is_being_typed_causes_no_finding() {
    let program = "@kernel\ndef k(a):\n    t = threadIdx.x\n    for i in range(2):\n        x = a[3 - t]\n        syncthreads()\n        a[t] = x\n        syncthreads( )\nn = 2\nn = n * 2\nk[1, 4](zeros(n))\n";
    let typos = [
        ("syncthreads()", "syncthreads("),
        ("syncthreads( )", "sync"),
        ("syncthreads( )", "barier()"),
        ("n * 2", "n *"),
    ];
    for (whole, typed) in typos {
        assert_eq!(faults(&program.replace(whole, typed)), [], "{typed}");
    }
}
