//! What does one PE do? A small stack machine that runs the table's micro-operations in Rust.
//!
//! It only guides the plan, so it may be approximate: the PE is alone, other PEs' memory looks
//! like its own, and services other than stopping do nothing.

use crate::image::{Linked, Service};
use crate::instructions::Micro;

const STACK_WORDS: usize = 4096;

pub(super) struct Machine<'a> {
    linked: &'a Linked,
    memory: Vec<i32>,
    pe: i32,
    /// An index into the linked code.
    pub pc: usize,
    pub top: i32,
    sp: i32,
    fp: i32,
    a: i32,
    address: i32,
}

impl<'a> Machine<'a> {
    pub fn new(linked: &'a Linked, entry: usize, pe: u32) -> Self {
        let mut memory = linked.data.clone();
        let base = memory.len() as i32;
        memory.resize(memory.len() + STACK_WORDS, 0);
        Self {
            linked,
            memory,
            pe: pe as i32,
            pc: entry,
            top: 0,
            sp: base,
            fp: base,
            a: 0,
            address: 0,
        }
    }

    /// Runs one instruction. Gives `None` if the PE exits or faults.
    pub fn step(&mut self) -> Option<()> {
        let instruction = self.linked.code.get(self.pc)?;
        self.pc += 1;
        instruction
            .op
            .micros(true)
            .try_for_each(|micro| self.run(micro, instruction.operand))
    }

    fn word(&mut self, address: i32) -> Option<&mut i32> {
        self.memory.get_mut(usize::try_from(address).ok()?)
    }

    fn pop(&mut self) -> Option<i32> {
        let word = *self.word(self.sp)?;
        self.sp -= 1;
        Some(word)
    }

    fn run(&mut self, micro: Micro, imm: i32) -> Option<()> {
        use Micro::*;
        match micro {
            Spill => {
                self.sp = self.sp.checked_add(1)?;
                *self.word(self.sp)? = self.top;
            }
            Refill => self.top = self.pop()?,
            Pop => self.a = self.pop()?,
            Load | LoadRemote => self.top = *self.word(self.address)?,
            Store => *self.word(self.address)? = self.top,
            Immediate => self.top = imm,
            FrameAddress => self.address = self.fp.checked_add(imm)?,
            TopAddress => self.address = self.top,
            TakeAddress => self.top = self.address,
            TakeSecond => self.top = self.a,
            TakeFrame => self.top = self.fp,
            PeNumber => self.top = self.pe,
            PeCount => self.top = self.linked.pes() as i32,
            Jump => self.pc = imm as usize,
            JumpIfZero if self.top == 0 => self.pc = imm as usize,
            JumpUnlessZero if self.top != 0 => self.pc = imm as usize,
            Link => self.top = self.pc as i32,
            OpenFrame => (self.fp, self.sp) = (self.sp, self.sp.checked_add(imm)?),
            CloseFrame => {
                self.a = *self.word(self.fp.checked_sub(1)?)?;
                self.sp = (self.fp - 2).checked_sub(imm)?;
                self.fp = *self.word(self.fp)?;
            }
            Return => self.pc = self.a as usize,
            Request => {
                if let Service::Exit | Service::Fail(_) = self.linked.services.get(imm as usize)? {
                    return None;
                }
            }
            CheckIndex if !(0..self.top).contains(&self.a) => return None,
            CheckDivisor if self.top == 0 => return None,
            CheckCount if self.top < 0 => return None,
            // The rest is arithmetic, or has nothing to do here.
            _ => {
                let result =
                    integer(micro, self.a, self.top).or_else(|| float(micro, self.a, self.top));
                self.top = result.unwrap_or(self.top);
            }
        }
        Some(())
    }
}

fn integer(micro: Micro, a: i32, b: i32) -> Option<i32> {
    use Micro::*;
    let floor = || (f64::from(a) / f64::from(b)).floor() as i64 as i32;
    Some(match micro {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div => floor(),
        Mod => a.wrapping_sub(floor().wrapping_mul(b)),
        Pow => a.wrapping_pow(b as u32),
        Neg => b.wrapping_neg(),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a.checked_shl(b as u32).unwrap_or(0),
        Shr => a >> b.min(31),
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Lt => (a < b).into(),
        Le => (a <= b).into(),
        Gt => (a > b).into(),
        Ge => (a >= b).into(),
        _ => return None,
    })
}

fn float(micro: Micro, a: i32, b: i32) -> Option<i32> {
    use Micro::*;
    let (x, y) = (f32::from_bits(a as u32), f32::from_bits(b as u32));
    let result = match micro {
        FEq => return Some((x == y).into()),
        FLt => return Some((x < y).into()),
        FLe => return Some((x <= y).into()),
        FToI => return Some(y as i32),
        IToF => b as f32,
        FAdd => x + y,
        FSub => x - y,
        FMul => x * y,
        FDiv => x / y,
        FFloorDiv => (x / y).floor(),
        FMod => x - (x / y).floor() * y,
        FPow => x.powf(y),
        FAtan2 => x.atan2(y),
        FFloor => y.floor(),
        FRound => y.round_ties_even(),
        FSqrt => y.sqrt(),
        FExp => y.exp(),
        FLog => y.ln(),
        FLog2 => y.log2(),
        FSin => y.sin(),
        FCos => y.cos(),
        FTan => y.tan(),
        FTanh => y.tanh(),
        _ => return None,
    };
    Some(result.to_bits() as i32)
}
