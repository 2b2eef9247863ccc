//! Random programs judge the allocator and the jumps, and snapshots show what the assembly is like.

mod checking;
mod execute;
mod listings;

use proptest::prelude::*;
use tgc_assembler::{Number, Operand, validate};

use super::*;
use crate::ir::testing::{Event, evaluate, module, programs, seeded, sources};

const FEWEST_REGISTERS: u32 = 12;

fn assert_allocation_is_right(module: &ir::Module, optimised: bool) {
    let virtual_code = generate_virtual(module, Sources::default(), optimised);
    for registers in [FEWEST_REGISTERS, 256] {
        let allocated = generate(module, Sources::default(), registers, optimised);
        assert_eq!(
            check_allocation(&virtual_code, &allocated, registers).err(),
            None
        );
    }
}

fn assert_runs_like_its_ir(text: &str, registers: u32, optimised: bool) {
    let mut module = module(text);
    let expected = evaluate(module.functions.values().next().unwrap());
    if optimised {
        crate::optimise::optimise(&mut module, true);
    }
    let program = generate(&module, sources(text), registers, optimised);
    assert_eq!(validate(&program), Ok(()));
    let mut operands = program
        .code
        .iter()
        .flat_map(|instruction| &instruction.operands);
    assert!(!operands.any(
        |operand| matches!(operand, Operand::Register(register) if register.index >= registers)
    ));
    let found = execute::execute(&program);
    assert_eq!(found.events, expected.events);
    for (shown, real) in found.variables.iter().zip(&expected.variables) {
        shown
            .iter()
            .for_each(|(name, number)| assert_eq!(real[name], *number, "{name}"));
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn every_operand_is_where_its_instruction_looks(text in programs(), optimised: bool) {
        let mut module = module(&text);
        if optimised {
            crate::optimise::optimise(&mut module, true);
        }
        assert_allocation_is_right(&module, optimised);
    }
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn assembly_does_what_its_ir_does_and_shows_no_wrong_variable(
        text in programs(),
        registers in prop_oneof![Just(FEWEST_REGISTERS), Just(256)],
        optimised: bool,
    ) {
        assert_runs_like_its_ir(&text, registers, optimised);
    }
}

/// So many values are live across so many blocks that exact liveness runs out of its budget.
#[test]
fn long_lived_values_survive_a_long_loop() {
    let each = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let text = format!(
        "host main() {{\nentry:\n %one: int32 = constant 1\n %far: int32 = constant 100\n{} jump loop(%one)\nloop(%i: int32):\n jump step0\n{}step1000:\n{} \
         %next: int32 = sub %i, %far\n %more: bool = seq %i, %one\n branch %more, loop(%next), end\nend:\n return\n}}",
        each(150, |n| format!(" %v{n}: int32 = host random\n")),
        each(1000, |n| format!("step{n}:\n jump step{}\n", n + 1)),
        each(150, |n| format!(
            " %w{n}: int32 = add %v{n}, %far\n print \"{{int32}}\", %w{n}\n"
        )),
    );
    assert_runs_like_its_ir(&text, 256, false);
}

#[test]
fn ir_text_compiles_or_is_refused() {
    let compile = |text: &str| {
        let file = tgc_diagnostics::SourceFile::new("a.tir", text);
        crate::compile_ir(file.into(), &crate::Options::default())
    };
    let text =
        "tir 1\nhost main() {\nentry:\n %x: int32 = constant 7\n print \"{int32}\", %x\n return\n}";
    let printed = execute::execute(&compile(text).program.unwrap()).events;
    assert_eq!(printed, [Event::Print(Number::Int32(7))]);
    let refused = compile(&text.replace("{int32}", "{bool}"));
    assert_eq!((refused.program, refused.diagnostics.len()), (None, 1));
}
