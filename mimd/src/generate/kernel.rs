//! What surrounds the dispatch loop? A PE's registers come from the array `saved` when a launch
//! starts, and go back there when it ends.

use super::Layout;
use super::body::Stop;
use super::dispatch::Loop;
use super::source::{Source, mentions, words};
use super::window::Window;
use crate::image::Image;
use crate::plan::{Dispatch, Plan};

/// In the order of their rows in `saved`.
pub(super) const REGISTERS: [&str; 8] = [
    "pc",
    "sp",
    "fp",
    "top",
    "prefix",
    "state",
    "detail",
    "stopped_at",
];

const INTRODUCTION: &str = "\
# Runs each PE until the time slice ends, or it needs the host. The top of its stack is in `top`,
# `sp` addresses the word under that, and `fp` the running function's frame. A word holds a float
# as its bits. `detail` is the service that a PE asks for, or the value behind its fault.
@kernel";

pub(super) struct Kernel {
    pub text: String,
    /// The host's statement that launches it.
    pub launch: String,
}

impl Kernel {
    pub fn write(image: &Image, plan: &Plan, layout: Layout) -> Self {
        let takes_turns = matches!(plan.dispatch, Dispatch::Shared(_));
        let stop = if takes_turns { Stop::Idle } else { Stop::Leave };
        let window = Window::choose(image, plan);

        let mut work = Source::default();
        work.line(window.open());
        Loop {
            image,
            plan,
            window: &window,
            stop,
        }
        .write(&mut work);
        work.line(window.close());
        let work = layout.resolve(&without_unread(&work.text));

        // The pool and the turn are parameters only where they are needed.
        let pool = if mentions(&work, "pool") {
            "pool, "
        } else {
            ""
        };
        let (turn, first_turn) = match takes_turns {
            true => (", turn", ", int32(rounds % WARP)"),
            false => ("", ""),
        };
        let registers = REGISTERS.into_iter().filter(|name| mentions(&work, name));
        let registers: Vec<_> = registers.map(|name| (name, name.to_uppercase())).collect();
        let uses_own = work.contains("own[");
        let memory = if uses_own || work.contains("mem[") {
            "mem"
        } else {
            "_mem"
        };

        let mut out = Source::default();
        out.line(INTRODUCTION);
        out.block(
            format!("def interpret(code, {pool}{memory}, saved{turn}):"),
            |out| {
                out.line("pe = grid(1)");
                if uses_own {
                    out.line(layout.own_memory());
                }
                if !takes_turns {
                    out.line("if saved[STATE, pe] != RUNNING:\n    return");
                }
                for (name, row) in &registers {
                    out.line(format!("{name} = saved[{row}, pe]"));
                }
                out.line(work.trim_end());
                out.line("");
                for (name, row) in &registers {
                    out.line(format!("saved[{row}, pe] = {name}"));
                }
                out.line("saved[ROUNDS, pe] = rounds");
            },
        );
        Self {
            text: out.text,
            launch: format!("interpret[WARPS, WARP](code, {pool}mem, saved{first_turn})"),
        }
    }
}

/// Drops the assignments to temporaries that nothing reads, which fusion leaves behind.
fn without_unread(text: &str) -> String {
    let mut lines: Vec<_> = text
        .lines()
        .map(|line| (temporary_of(line), line))
        .collect();
    loop {
        let reads = lines.iter().flat_map(|&(assigned, line)| {
            let code = line.split('#').next().unwrap_or_default();
            words(code).skip(assigned.iter().count())
        });
        let read: rustc_hash::FxHashSet<&str> = reads.collect();
        let before = lines.len();
        lines.retain(|(assigned, _)| assigned.is_none_or(|name| read.contains(name)));
        if lines.len() == before {
            return lines
                .into_iter()
                .flat_map(|(_, line)| [line, "\n"])
                .collect();
        }
    }
}

/// The name that a line assigns, unless that outlives the launch.
fn temporary_of(line: &str) -> Option<&str> {
    let (name, _) = line.trim_start().split_once(" = ")?;
    (words(name).next() == Some(name) && !REGISTERS.contains(&name)).then_some(name)
}
