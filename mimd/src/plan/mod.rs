//! What shape should the interpreter have? A [`Plan`] says, and `generate` writes it as `.tk`.
//!
//! A generic strategy plans for the whole table and its estimated frequencies. A tuned one counts
//! a short run of the application (`profile`, on `machine`), joins its frequent digrams (`fuse`,
//! `simplify`) and keeps only the instructions that it holds. Either way, `opcodes` numbers the
//! instructions, and their `mix` drives `order`, `tree` or `factor`.

mod factor;
mod fuse;
mod machine;
mod mix;
mod opcodes;
mod order;
mod profile;
mod simplify;
mod strategy;
#[cfg(test)]
mod tests;
mod tree;

use tgc_diagnostics::Diagnostic;

use crate::image::{Image, Linked};
use crate::instructions::Micro;
use mix::Mix;
pub use strategy::Strategy;
pub use tree::Tree;

/// An interpreter's instructions, and how it reaches them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    pub strategy: Strategy,
    /// By opcode, the most frequent first.
    pub instructions: Vec<Planned>,
    /// By opcode, how often each is expected to run.
    pub frequencies: Vec<u64>,
    pub dispatch: Dispatch,
}

/// An instruction of the table, or several fused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Planned {
    pub name: String,
    pub micros: Vec<Step>,
}

/// A part of an instruction's body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Micro(Micro),
    /// Statements derived from micro-operations, and written like theirs.
    Text(String),
}

/// One round of the interpreter's loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dispatch {
    /// Fetch, then try each opcode.
    Chain,
    /// For each of these opcodes, the PEs that hold it execute and fetch.
    Sequence(Vec<usize>),
    /// All decode one PE's opcode, and those that hold it execute.
    Shared(Decoder),
    /// All run `shared`, which the bodies leave out, and then each decodes its own opcode.
    Divergent { shared: Vec<Step>, decoder: Decoder },
    /// Each PE takes part in the phases that name its opcode.
    Factored(Vec<Phase>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decoder {
    Tree(Tree),
    /// A `match`, which compiles to a jump table.
    Table,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    /// A costly step, run once for all of `opcodes`.
    Common { micro: Step, opcodes: Vec<usize> },
    /// Steps that are not shared. A tree has leaves for these opcodes only.
    Private {
        bodies: Vec<(usize, Vec<Step>)>,
        decoder: Decoder,
    },
}

/// Plans an interpreter, and encodes the application for it.
pub fn plan(
    linked: &Linked,
    strategy: Strategy,
    word_bits: Option<u32>,
) -> Result<(Plan, Image), Box<Diagnostic>> {
    let (mut instructions, mix, image) = match strategy.is_tuned() {
        true => opcodes::tuned(linked, word_bits)?,
        false => opcodes::generic(linked, word_bits)?,
    };
    let dispatch = dispatch(strategy, &mut instructions, &mix);
    let plan = Plan {
        strategy,
        instructions,
        frequencies: mix.instructions,
        dispatch,
    };
    Ok((plan, image))
}

fn dispatch(strategy: Strategy, instructions: &mut [Planned], mix: &Mix) -> Dispatch {
    let decoder = |opcodes: &[usize]| match strategy.has_jump_table() {
        true => Decoder::Table,
        false => Decoder::Tree(tree::decision_tree(opcodes, &mix.instructions)),
    };
    let all: Vec<usize> = (0..instructions.len()).collect();
    match strategy {
        Strategy::Basic => Dispatch::Chain,
        Strategy::Sis | Strategy::OptSis => Dispatch::Sequence(order::order(mix)),
        Strategy::Sir | Strategy::OptSir | Strategy::OptSirSw => Dispatch::Shared(decoder(&all)),
        Strategy::Dfd | Strategy::OptDfd | Strategy::OptDfdSw => Dispatch::Divergent {
            shared: factor::hoist_operands(instructions, &mix.instructions),
            decoder: decoder(&all),
        },
        Strategy::Csi | Strategy::OptCsi | Strategy::OptCsiSw => {
            Dispatch::Factored(factor::phases(instructions, decoder))
        }
    }
}

impl Step {
    /// Its lines of `.tk`, not indented.
    pub fn statement(&self) -> &str {
        match self {
            Step::Micro(micro) => micro.statement(),
            Step::Text(text) => text,
        }
    }

    pub fn can_fault(&self) -> bool {
        self.statement().contains("stopped_at")
    }
}
