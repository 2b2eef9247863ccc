//! What is left of a fused instruction's micro-operations, once they stand together?
//!
//! Two kinds of memory access go. A push is held in a variable until something needs the real
//! stack, so a later pop cancels it. A local that was just loaded or stored is not loaded again.
//! The copies that this leaves are free, since the `.tk` compiler propagates them.

use std::collections::BTreeSet;

use super::fuse::Part;
use super::{Planned, Step};
use crate::instructions::Micro;

/// The name and the body of the instruction made of `parts`.
pub(super) fn instruction(parts: &[Part], proven: bool) -> Planned {
    let names: Vec<String> = parts.iter().map(name).collect();
    let micros = match parts {
        [single] => single.op.micros(proven).map(Step::Micro).collect(),
        _ => vec![Step::Text(fused_body(parts))],
    };
    Planned {
        name: names.join("+"),
        micros,
    }
}

fn name(part: &Part) -> String {
    match part.constant {
        Some(constant) => format!("{}({constant})", part.op.mnemonic()),
        None => part.op.mnemonic().to_owned(),
    }
}

fn fused_body(parts: &[Part]) -> String {
    let mut body = Body::default();
    if parts.iter().any(Part::is_supplied) {
        body.write("own_operand = imm");
    }
    for &part in parts {
        body.add(part);
    }
    body.flush();
    body.lines.join("\n")
}

#[derive(Default)]
struct Body {
    lines: Vec<String>,
    /// How many pushes are in `held_0`, `held_1`... and not yet in memory.
    held: usize,
    /// The frame offsets whose words are also in a variable.
    slots: BTreeSet<i32>,
}

impl Body {
    fn add(&mut self, part: Part) {
        match part.constant {
            Some(constant) => self.write(format!("imm = {constant}")),
            None if part.op.has_operand() => self.write("imm = own_operand"),
            None => {}
        }
        let in_frame = part
            .op
            .micros(true)
            .any(|micro| micro == Micro::FrameAddress);
        for micro in part.op.micros(true) {
            match micro {
                Micro::Spill => {
                    self.write(format!("held_{} = top", self.held));
                    self.held += 1;
                }
                Micro::Pop | Micro::Refill if self.held > 0 => {
                    self.held -= 1;
                    let register = if micro == Micro::Pop { "a" } else { "top" };
                    self.write(format!("{register} = held_{}", self.held));
                }
                Micro::Load | Micro::Store if in_frame => self.access_frame(micro, part.constant),
                // A return discards the stack above the frame.
                Micro::CloseFrame => {
                    self.held = 0;
                    self.write(micro.statement());
                }
                // These may look at the stack, or change what an offset holds.
                Micro::Load | Micro::Store | Micro::LoadRemote => {
                    self.flush();
                    if micro == Micro::Store {
                        self.slots.clear();
                    }
                    self.write(micro.statement());
                }
                _ => self.write(micro.statement()),
            }
        }
    }

    /// The assembler has proved that this is an argument or a local, and so not a held word.
    fn access_frame(&mut self, micro: Micro, offset: Option<i32>) {
        let Some(offset) = offset else {
            if micro == Micro::Store {
                self.slots.clear();
            }
            return self.write(micro.statement());
        };
        let slot = format!("slot_{offset}").replace('-', "minus_");
        if !self.slots.insert(offset) && micro == Micro::Load {
            self.write(format!("top = {slot}"));
        } else {
            self.write(micro.statement());
            self.write(format!("{slot} = top"));
        }
    }

    fn flush(&mut self) {
        for index in 0..std::mem::take(&mut self.held) {
            self.write(
                Micro::Spill
                    .statement()
                    .replace("top", &format!("held_{index}")),
            );
        }
    }

    fn write(&mut self, statement: impl Into<String>) {
        self.lines.push(statement.into());
    }
}
