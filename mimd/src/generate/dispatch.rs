//! How does the loop reach each PE's instruction? In one of five ways, as the plan says. The twelve
//! strategies are these five with different instructions, orders and decoders.

use super::body::Stop;
use super::source::Source;
use super::window::Window;
use crate::image::Image;
use crate::instructions::Op;
use crate::plan::{Decoder, Dispatch, Phase, Plan, Step, Tree};

const FETCH: &str = "word = code[pc]\nop = word & OPCODE_MASK";

const SHARE_OPCODE: &str = "\
offered[threadIdx.x] = op = word & OPCODE_MASK if state == RUNNING else -1
if not syncthreads_or(state == RUNNING):
    break
turn = turn + 1 if turn < WARP - 1 else 0
chosen = offered[turn]
while chosen < 0:
    turn = turn + 1 if turn < WARP - 1 else 0
    chosen = offered[turn]
syncthreads()";

/// Writes the code for one opcode.
type Leaf<'a> = &'a dyn Fn(&mut Source, usize);

pub(super) struct Loop<'a> {
    pub image: &'a Image,
    pub plan: &'a Plan,
    pub window: &'a Window,
    pub stop: Stop,
}

impl Loop<'_> {
    pub fn write(&self, out: &mut Source) {
        match &self.plan.dispatch {
            Dispatch::Chain => self.chain(out),
            Dispatch::Sequence(order) => self.sequence(out, order),
            Dispatch::Shared(decoder) => self.shared(out, decoder),
            Dispatch::Divergent { shared, decoder } => self.divergent(out, shared, decoder),
            Dispatch::Factored(phases) => self.factored(out, phases),
        }
    }

    fn chain(&self, out: &mut Source) {
        out.line(
            "# Fetch, then try each instruction in turn, with the PEs that hold another masked.",
        );
        rounds(out, |out| {
            out.line(FETCH);
            self.advance(out);
            for opcode in self.opcodes() {
                out.block(self.if_holding(opcode), |out| self.execute(out, opcode));
            }
        });
    }

    fn sequence(&self, out: &mut Source, order: &[usize]) {
        out.line(
            "# Each subinterpreter runs one kind of instruction and fetches the next, so a PE",
        );
        out.line("# runs several in one round if they come in this order.");
        out.line(FETCH);
        rounds(out, |out| {
            for &opcode in order {
                out.block(self.if_holding(opcode), |out| {
                    self.advance_and_execute(out, opcode);
                    if self.may_go_on(opcode) {
                        out.line(FETCH);
                    }
                });
            }
        });
    }

    fn shared(&self, out: &mut Source, decoder: &Decoder) {
        out.line("# The running PEs take turns to share their opcode. All decode that one without");
        out.line("# diverging, and those that hold it execute.");
        out.line("offered = shared.array(WARP, int32)");
        rounds(out, |out| {
            out.line("word = code[pc]");
            out.line(SHARE_OPCODE);
            self.decode(out, decoder, "chosen", &self.opcodes(), &|out, opcode| {
                out.block("if op == chosen:", |out| {
                    self.advance_and_execute(out, opcode)
                });
            });
        });
    }

    fn divergent(&self, out: &mut Source, shared: &[Step], decoder: &Decoder) {
        out.line("# Each PE decodes its own opcode, and the warp diverges as far as it must.");
        rounds(out, |out| {
            out.line(FETCH);
            self.advance(out);
            self.body(out, shared);
            self.decode(out, decoder, "op", &self.opcodes(), &|out, opcode| {
                self.execute(out, opcode)
            });
        });
    }

    fn factored(&self, out: &mut Source, phases: &[Phase]) {
        out.line(
            "# Instructions are split into steps, and a costly step runs once for all the PEs that",
        );
        out.line("# need it. A mask has a bit for each opcode that takes part.");
        rounds(out, |out| {
            out.line(FETCH);
            self.advance(out);
            out.line(format!("bit = {} << op\na = 0\naddress = 0", self.mask(1)));
            for phase in phases {
                out.line("");
                self.phase(out, phase);
            }
        });
    }

    fn phase(&self, out: &mut Source, phase: &Phase) {
        match phase {
            Phase::Common { micro, opcodes } => {
                let names: Vec<_> = opcodes.iter().map(|&opcode| self.name(opcode)).collect();
                for (row, names) in names.chunks(12).enumerate() {
                    let opening = if row == 0 { "Once for" } else { "and" };
                    out.line(format!("# {opening} {}", names.join(", ")));
                }
                self.only_for(out, opcodes, |out| {
                    self.body(out, std::slice::from_ref(micro))
                });
            }
            Phase::Private { bodies, decoder } => {
                let opcodes: Vec<usize> = bodies.iter().map(|body| body.0).collect();
                let decode = |out: &mut Source| {
                    self.decode(out, decoder, "op", &opcodes, &|out, opcode| {
                        for (_, steps) in bodies.iter().filter(|body| body.0 == opcode) {
                            self.body(out, steps);
                        }
                    });
                };
                match decoder {
                    Decoder::Table => decode(out),
                    Decoder::Tree(_) => self.only_for(out, &opcodes, decode),
                }
            }
        }
    }

    fn only_for(&self, out: &mut Source, opcodes: &[usize], fill: impl FnOnce(&mut Source)) {
        match *opcodes {
            _ if opcodes.len() == self.plan.instructions.len() => fill(out),
            [opcode] => out.block(format!("if op == {opcode}:"), fill),
            _ => {
                let bits = opcodes.iter().map(|opcode| 1 << opcode).sum();
                out.block(format!("if bit & {}:", self.mask(bits)), fill);
            }
        }
    }

    fn mask(&self, bits: u64) -> String {
        match self.plan.instructions.len() {
            ..32 => format!("{bits:#x}"),
            _ => format!("int64({bits:#x})"),
        }
    }

    /// Branches on `subject`, which is one of `opcodes`.
    fn decode(
        &self,
        out: &mut Source,
        decoder: &Decoder,
        subject: &str,
        opcodes: &[usize],
        leaf: Leaf,
    ) {
        match decoder {
            Decoder::Tree(tree) => self.tree(out, tree, subject, leaf),
            Decoder::Table => out.block(format!("match {subject}:"), |out| {
                for &opcode in opcodes {
                    let header = format!("case {opcode}:  # {}", self.name(opcode));
                    out.block(header, |out| leaf(out, opcode));
                }
            }),
        }
    }

    fn tree(&self, out: &mut Source, tree: &Tree, subject: &str, leaf: Leaf) {
        let (mut keyword, mut remaining) = ("if", tree);
        while let Tree::Split { pivot, below, rest } = remaining {
            let header = format!("{keyword} {subject} < {pivot}:");
            out.block(header, |out| self.tree(out, below, subject, leaf));
            (keyword, remaining) = ("elif", rest);
        }
        match *remaining {
            Tree::Leaf(opcode) if keyword == "if" => {
                out.line(format!("# {}", self.name(opcode)));
                leaf(out, opcode);
            }
            _ => out.block("else:", |out| self.tree(out, remaining, subject, leaf)),
        }
    }

    /// Steps over the fetched word, and finds its operand.
    fn advance(&self, out: &mut Source) {
        out.line("pc += 1");
        if self.image.has_prefixes() {
            out.line("imm = (word >> OPCODE_BITS) + prefix\nprefix = 0");
        } else {
            out.line("imm = word >> OPCODE_BITS");
        }
    }

    fn advance_and_execute(&self, out: &mut Source, opcode: usize) {
        if self.image.opcodes[opcode].iter().any(|op| op.has_operand()) {
            self.advance(out);
        } else {
            out.line("pc += 1");
        }
        self.execute(out, opcode);
    }

    fn execute(&self, out: &mut Source, opcode: usize) {
        self.body(out, &self.plan.instructions[opcode].micros);
    }

    /// Whether the PE can still be running after this instruction.
    fn may_go_on(&self, opcode: usize) -> bool {
        !matches!(self.image.opcodes[opcode].last(), Some(Op::Sys | Op::Bar))
    }

    fn if_holding(&self, opcode: usize) -> String {
        format!("if op == {opcode}:  # {}", self.name(opcode))
    }

    fn name(&self, opcode: usize) -> &str {
        &self.plan.instructions[opcode].name
    }

    fn opcodes(&self) -> Vec<usize> {
        (0..self.plan.instructions.len()).collect()
    }
}

fn rounds(out: &mut Source, round: impl FnOnce(&mut Source)) {
    out.line("rounds = 0");
    out.block("while rounds < SLICE:", |out| {
        out.line("rounds += 1");
        round(out);
    });
}
