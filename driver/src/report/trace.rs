//! What does each part of the machine do in each cycle? One line of text for each event.

use std::sync::Arc;

use tgc_assembler::{
    ControlSignals, FunctionId, Program, Space, instruction_words, print_instruction,
};
use tgc_diagnostics::count;
use tgc_simulator::hardware::{Description, Event, WarpId};

/// Words the events of one run. It keeps nothing of them, so a trace may be of any length.
pub struct Trace {
    program: Arc<Program>,
    words: Vec<Vec<u32>>,
    warp_size: u32,
}

impl Trace {
    pub const HEADING: &str = "cycle  part        event\n";

    pub fn new(program: Arc<Program>, machine: &Description) -> Self {
        Self {
            words: instruction_words(&program),
            program,
            warp_size: machine.warp_size,
        }
    }

    pub fn line(&self, cycle: u64, event: &Event) -> Option<String> {
        let dispatcher = |text: String| ("dispatcher".to_owned(), text);
        let core = |core: u32, text: String| (format!("core {core}"), text);
        let by = |warp: WarpId, text: String| {
            let text = format!("block {} warp {}  {text}", warp.block, warp.warp);
            core(warp.core, text)
        };
        let (part, text) = match *event {
            Event::KernelStart {
                kernel,
                threads,
                blocks,
                ..
            } => dispatcher(format!(
                "starts {}: control register = {}, in {}",
                kernel_name(&self.program, kernel),
                count(threads as usize, "thread"),
                count(blocks as usize, "block")
            )),
            Event::Dispatch { block, core, .. } => {
                dispatcher(format!("hands block {block} to core {core}"))
            }
            Event::Issue {
                warp,
                address,
                mask,
                ..
            } => by(warp, self.issue(address, mask)),
            Event::Request {
                warp,
                space: Space::Shared,
                passes,
                ..
            } => {
                let ending = if passes == 1 { "" } else { "es" };
                by(
                    warp,
                    format!("accesses shared memory in {passes} pass{ending}"),
                )
            }
            Event::Request {
                warp,
                passes: turns @ 1..,
                ..
            } => by(
                warp,
                format!("reads constant memory in {}", count(turns as usize, "turn")),
            ),
            Event::Request {
                warp,
                space,
                sectors,
                misses,
                ..
            } => {
                let sectors = count(sectors as usize, &format!("{} sector", space.name()));
                by(warp, format!("accesses {sectors}; {misses} to memory"))
            }
            Event::Stall {
                warp,
                reason,
                until,
                ..
            } => {
                let until = until.map_or(String::new(), |cycle| format!(" until cycle {cycle}"));
                by(warp, format!("waits ({}){until}", reason.name()))
            }
            Event::Reply { warp, .. } => by(warp, "gets its reply".to_owned()),
            Event::BarrierOpens {
                block,
                core: number,
                ..
            } => core(number, format!("block {block} passes its barrier")),
            Event::BlockWaits { block, core, .. } => dispatcher(format!(
                "block {block} leaves core {core}, and will go on later"
            )),
            Event::GridBarrierOpens => dispatcher("opens the grid barrier".to_owned()),
            Event::BlockDone { block, core, .. } => {
                dispatcher(format!("block {block} is done, and leaves core {core}"))
            }
            Event::KernelDone => dispatcher("signals the end".to_owned()),
            _ => return None,
        };
        Some(format!("{cycle:>5}  {part:10}  {text}\n"))
    }

    fn issue(&self, address: u32, mask: u64) -> String {
        let lanes = lanes(mask, self.warp_size);
        let words = &self.words[address as usize];
        let text = print_instruction(&self.program, address);
        let signals = ControlSignals::decode(words).map_or(String::new(), |on| on.to_string());
        let bits: Vec<String> = words.iter().map(|word| format!("{word:08X}")).collect();
        format!(
            "{lanes} {address:>4}: {text:30}  {signals:38}  {}",
            bits.join(" ")
        )
    }
}

/// The warp's first thread is on the left.
pub(super) fn lanes(mask: u64, warp_size: u32) -> String {
    let shown = |lane| if mask >> lane & 1 == 1 { '#' } else { '.' };
    (0..warp_size.min(u64::BITS)).map(shown).collect()
}

pub(super) fn kernel_name(program: &Program, kernel: Option<FunctionId>) -> &str {
    kernel.map_or("the program", |id| program.function(id).source_name())
}
