use std::collections::BTreeSet;

use indoc::indoc;
use tgc_diagnostics::{SourceFile, Sources};

use super::*;
use crate::assemble::{Unit, link};
use crate::instructions::Op;

/// Sums the squares below `TURNS`. The `NEG` never runs.
const SQUARES: &str = indoc! {"
    main:   CALL sum
            SYS exit
    sum:    ENTER 2
            PUSH 0
            STL 1
            PUSH 0
            STL 2
    again:  LDL 1
            LDL 2
            LDL 2
            MUL
            ADD
            STL 1
            LDL 2
            PUSH 1
            ADD
            STL 2
            LDL 2
            PUSH TURNS
            LT
            JNZ again
            LDL 1
            PUSH 1
            JNZ done
            NEG
    done:   RET 0
"};

fn linked(text: &str) -> Linked {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("test.mog", text));
    link(&sources, &[Unit { file, pes: Some(2) }]).unwrap()
}

fn squares(turns: u32) -> Linked {
    linked(&format!("TURNS = {turns}\n{SQUARES}"))
}

fn planned(linked: &Linked, strategy: Strategy) -> Plan {
    plan(linked, strategy, None).unwrap().0
}

#[test]
fn the_machine_runs_calls_and_loops() {
    let linked = squares(10);
    let mut machine = machine::Machine::new(&linked, linked.programs[0].entry, 0);
    while machine.step().is_some() {}
    assert_eq!(machine.top, 285);
}

#[test]
fn the_profile_counts_what_ran() {
    let linked = squares(10);
    let runs = profile::profile(&linked).runs;
    let runs_of = |op| runs[linked.code.iter().position(|found| found.op == op).unwrap()];
    assert_eq!([Op::Call, Op::Mul, Op::Neg].map(runs_of), [2, 20, 0]);
}

#[test]
fn an_endless_loop_ends_the_profile_and_later_loops_are_guessed() {
    let linked = linked("main: JMP main\nlater: PE\nJNZ later\nSYS exit\n");
    assert_eq!(profile::profile(&linked).runs, [40_000, 200, 200, 0]);
}

#[test]
fn a_hot_loop_becomes_one_instruction_that_leaves_the_stack_alone() {
    let plan = planned(&squares(1000), Strategy::OptSir);
    let hottest = &plan.instructions[0];
    assert_eq!(
        hottest.name,
        "LDL(1)+LDL(2)+LDL(2)+MUL+ADD+STL(1)+LDL(2)+PUSH(1)+ADD+STL(2)+LDL(2)+PUSH(1000)+LT+JNZ"
    );
    let body = hottest.micros[0].statement();
    assert_eq!(body.matches("= OWN[address]").count(), 2, "{body}");
    assert_eq!(body.matches("OWN[address] =").count(), 2, "{body}");
    assert!(!body.contains("sp"), "{body}");
}

#[test]
fn the_subset_keeps_what_never_ran_and_nothing_else() {
    let plan = planned(&squares(1000), Strategy::OptDfd);
    let has = |name| plan.instructions.iter().any(|found| found.name == name);
    assert!(has("NEG") && !has("FADD"));
}

#[test]
fn a_word_holds_one_instruction_that_can_fault_and_has_its_line() {
    let linked = linked("main: PUSH 99\nagain: PUSH 1\nDIV\nPUSH 1\nDIV\nJMP again\n");
    let (_, image) = plan(&linked, Strategy::OptDfd, None).unwrap();
    assert!(image.words.len() < linked.code.len());
    let line = |index: usize| image.lines[image.addresses[index] as usize].line;
    assert_eq!([line(2), line(4)], [3, 5]);
}

#[test]
fn every_word_size_numbers_opcodes_densely() {
    for bits in [8, 16, 32] {
        let (plan, image) = plan(&squares(100_000), Strategy::OptDfdSw, Some(bits)).unwrap();
        let used: BTreeSet<usize> = image.words.iter().map(|&word| image.opcode(word)).collect();
        assert_eq!(used, (0..plan.instructions.len()).collect());
    }
}

#[test]
fn the_generic_sequence_has_every_instruction() {
    let Dispatch::Sequence(order) = planned(&squares(1), Strategy::Sis).dispatch else {
        panic!("sis is a sequence");
    };
    assert!(order.len() > Op::ALL.len());
    assert_eq!(
        order.into_iter().collect::<BTreeSet<_>>().len(),
        Op::ALL.len()
    );
}

#[test]
fn factoring_keeps_each_body_and_shares_its_memory_accesses() {
    for linked in [squares(1), linked("main: ADD\nSYS exit\n")] {
        let plan = planned(&linked, Strategy::Csi);
        let Dispatch::Factored(phases) = &plan.dispatch else {
            panic!("csi is factored");
        };
        let mut rebuilt = vec![Vec::new(); plan.instructions.len()];
        let mut loads = 0;
        for phase in phases {
            match phase {
                Phase::Common { micro, opcodes } => {
                    loads += usize::from(*micro == Step::Micro(Micro::Load));
                    opcodes
                        .iter()
                        .for_each(|&opcode| rebuilt[opcode].push(micro.clone()));
                }
                Phase::Private { bodies, .. } => {
                    assert!(bodies.is_sorted_by(|a, b| a.0 < b.0));
                    bodies
                        .iter()
                        .for_each(|(opcode, steps)| rebuilt[*opcode].extend(steps.clone()));
                }
            }
        }
        assert_eq!(loads, 1);
        for (instruction, steps) in plan.instructions.iter().zip(rebuilt) {
            assert_eq!(instruction.micros, steps, "{}", instruction.name);
        }
    }
}

#[test]
fn dfd_reads_the_second_operand_before_it_decodes() {
    let plan = planned(&squares(1), Strategy::Dfd);
    let Dispatch::Divergent { shared, .. } = &plan.dispatch else {
        panic!("dfd diverges");
    };
    let statements = |steps: &[Step]| {
        steps
            .iter()
            .map(Step::statement)
            .collect::<Vec<_>>()
            .join("; ")
    };
    assert_eq!(statements(shared), "address = fp + imm; a = OWN[sp]");
    let add = plan
        .instructions
        .iter()
        .find(|found| found.name == "ADD")
        .unwrap();
    assert_eq!(statements(&add.micros), "sp -= 1; top = a + top");
}
