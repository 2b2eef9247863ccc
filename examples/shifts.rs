//! A pass of one's own: `x // 8` becomes `x >> 3`. Reads a `.tir` file, and prints the new IR.

use std::error::Error;
use std::sync::Arc;

use tgc_assembler::{Number, Opcode};
use tgc_compiler::ir::{self, Function, Instruction, Operation};
use tgc_diagnostics::{Colour, SourceFile, Sources, render};

/// Both operations round down, so this is right for a negative `x` too.
fn divide_by_shifting(function: &mut Function) {
    let constants = function.constants();
    for &id in &function.layout {
        let block = &mut function.blocks[id];
        for mut instruction in std::mem::take(&mut block.instructions) {
            if instruction.operation == Operation::Compute(Opcode::FloorDivide)
                && let Some(Number::Int32(divisor @ 1..)) = constants[instruction.operands[1]]
                && divisor.count_ones() == 1
            {
                // Others may use the divisor, so the distance is a new value of the same type.
                let distance = function
                    .values
                    .push(function.values[instruction.operands[1]]);
                block.instructions.push(Instruction {
                    operation: Operation::Constant(Number::Int32(divisor.ilog2() as i32)),
                    operands: ir::Values::new(),
                    results: ir::Values::from_slice(&[distance]),
                    span: instruction.span,
                });
                instruction.operation = Operation::Compute(Opcode::ShiftRight);
                instruction.operands[1] = distance;
            }
            block.instructions.push(instruction);
        }
    }
}

/// Gives the new IR, or what the reader or the verifier has to say.
pub fn rewrite(name: &str, text: &str) -> Result<String, String> {
    let read = tgc_compiler::read_ir(Arc::new(SourceFile::new(name, text)));
    let show = |errors: &[_]| -> String {
        let each = |error| render(error, &read.sources, Colour::Plain);
        errors.iter().map(each).collect()
    };
    let mut module = read.module.ok_or_else(|| show(&read.diagnostics))?;
    module.functions.values_mut().for_each(divide_by_shifting);
    ir::verify(&module).map_err(|errors| show(&errors))?;
    Ok(ir::print(&module, &Sources::default()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).ok_or("give a .tir file")?;
    match rewrite(&name, &std::fs::read_to_string(&name)?) {
        Ok(text) => print!("{text}"),
        Err(errors) => {
            eprint!("{errors}");
            std::process::exit(1);
        }
    }
    Ok(())
}
