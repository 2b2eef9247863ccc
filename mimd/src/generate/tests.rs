//! Each test emits an interpreter and runs it with every check on.

use std::ops::ControlFlow;
use std::sync::Arc;

use indoc::indoc;
use tgc_compiler::NoImports;
use tgc_diagnostics::{SourceFile, Sources};
use tgc_driver::{Input, Job, LaunchRequest};
use tgc_simulator::{Monitor, Settings};

use super::*;
use crate::assemble::{Unit, link};
use crate::plan::{Strategy, plan};

/// Adds up `pe` forty times, in a hot loop.
const SUM: &str = indoc! {"
    main:   CALL sum
            SYS exit
    sum:    ENTER 2
            PUSH 40
            STL 2
    again:  LDL 1
            PE
            ADD
            STL 1
            LDL 2
            PUSH 1
            SUB
            DUP
            STL 2
            JNZ again
            LDL 1
            RET 0
"};

/// PE `p` counts up to `100 + 10 p` in a local and prints it. Past a barrier, it reads that local
/// from PE `2 - p`, and adds its own through a pointer.
const NEIGHBOURS: &str = indoc! {r#"
    .format show, "{{\"{i}\"}} {f:.1f}\n"
    main:   CALL count
            SYS exit
    count:  ENTER 1
            PUSH 0
            STL 1
    again:  LDL 1
            PUSH 1
            ADD
            STL 1
            LDL 1
            PE
            PUSH 10
            MUL
            PUSH 100
            ADD
            LT
            JNZ again
            LDL 1
            PUSH 1.5
            SYS show
            DROP
            DROP
            BAR
            PUSH 2
            PE
            SUB
            LEA 1
            LDR
            BAR
            LEA 1
            LD
            ADD
            LEA 1
            ST
            LDL 1
            RET 0
"#};

fn small() -> Options {
    Options {
        memory_words: 32,
        warp_width: 2,
        ..Options::default()
    }
}

fn emit(program: &str, strategy: Strategy, options: &Options) -> Result<String, String> {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("test.mog", program));
    let linked = link(&sources, &[Unit { file, pes: Some(3) }]).unwrap();
    let (plan, image) = plan(&linked, strategy, None).unwrap();
    generate(&image, &plan, options)
}

/// The only finding allowed is the `assert` that follows a fault's report.
fn run(program: &str, strategy: Strategy, options: &Options) -> Outcome {
    let text = emit(program, strategy, options).unwrap();
    let input = Input::Source(Arc::new(SourceFile::new("emitted.tk", text.as_str())));
    let settings = Settings::default();
    let job = Job::new(input, &NoImports, tgc_compiler::Options::default());
    let prepared = job.prepare(&LaunchRequest::default(), &settings).unwrap();
    let mut printed = String::new();
    let report = prepared.run(&settings, &Monitor::default(), &mut |more| {
        printed += more;
        ControlFlow::Continue(())
    });
    let (outcome, findings) = (decode(&printed), report.findings.diagnostics());
    let expected = outcome.as_ref().map(|it| usize::from(it.end.is_err()));
    assert_eq!(
        Some(findings.len()),
        expected,
        "{strategy}: {findings:?}\n{text}"
    );
    outcome.unwrap()
}

fn fault(program: &str, strategy: Strategy, options: &Options) -> (FaultKind, u32, String) {
    let fault = run(program, strategy, options).end.unwrap_err();
    (fault.kind, fault.pe, fault.message)
}

#[test]
fn a_small_interpreter_reads_well() {
    insta::assert_snapshot!(emit(SUM, Strategy::OptDfdSw, &small()).unwrap());
    assert_eq!(
        run(SUM, Strategy::OptDfdSw, &small()).end,
        Ok(vec![0, 40, 80])
    );
}

#[test]
fn every_strategy_prints_and_returns_the_same() {
    for (index, strategy) in Strategy::ALL.into_iter().enumerate() {
        let options = Options {
            layout: Layout::ALL[index % 2],
            slice: [37, 1000, 11][index % 3],
            ..small()
        };
        let outcome = run(NEIGHBOURS, strategy, &options);
        assert_eq!(
            outcome.output, "{\"100\"} 1.5\n{\"110\"} 1.5\n{\"120\"} 1.5\n",
            "{strategy}"
        );
        assert_eq!(outcome.end, Ok(vec![220; 3]), "{strategy}");
    }
}

#[test]
fn the_lowest_faulting_pe_is_reported() {
    let divide = "main: PUSH 6\nPE\nPUSH 0\nEQ\nDIV\nSYS exit";
    let endless_calls = "main: CALL f\nSYS exit\nf: ENTER 1\nCALL f\nRET 0";
    let far_load = "main: PE\nPUSH 20\nMUL\nLD\nSYS exit";
    let failure = ".failure no, \"mimd: {i}!\"\nmain: PUSH 7\nSYS no";
    for strategy in [Strategy::OptSis, Strategy::OptSir, Strategy::OptCsiSw] {
        let fault = |program| fault(program, strategy, &small());
        assert_eq!(
            fault(divide),
            (FaultKind::DivisionByZero, 1, "division by zero".into())
        );
        assert_eq!(
            fault(endless_calls),
            (FaultKind::StackOverflow, 0, "stack overflow".into())
        );
        let message = "address 40 is outside the 32 words of memory";
        assert_eq!(fault(far_load), (FaultKind::BadAddress, 2, message.into()));
        assert_eq!(
            fault(failure),
            (FaultKind::AssertionFailed, 0, "mimd : 7!".into())
        );
    }
}

#[test]
fn endless_programs_time_out() {
    let options = Options {
        max_steps: 500,
        ..small()
    };
    for program in ["main: JMP main", "main: BAR\nJMP main"] {
        assert_eq!(
            fault(program, Strategy::OptDfd, &options).0,
            FaultKind::Timeout
        );
    }
}

#[test]
fn a_native_function_may_use_the_interpreters_names() {
    let program = indoc! {r#"
        .source "WORDS = 10\ndef interpret(n, x):\n    return n * WORDS + x\n"
        .native work, "interpret", "if", "i"
        main:   PE
                PUSH 2.0
                SYS work
                SYS exit
    "#};
    assert_eq!(
        run(program, Strategy::OptDfd, &small()).end,
        Ok(vec![2, 12, 22])
    );
}

#[test]
fn impossible_options_are_refused() {
    let refusal = |options| emit(SUM, Strategy::Basic, &options).unwrap_err();
    assert!(
        refusal(Options {
            slice: 0,
            ..small()
        })
        .contains("time slice")
    );
    assert!(
        refusal(Options {
            memory_words: 2,
            ..small()
        })
        .contains("at least")
    );
    assert!(
        refusal(Options {
            memory_words: u32::MAX,
            ..small()
        })
        .contains("one array")
    );
}
