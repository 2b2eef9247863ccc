//! How does an image become a program that the GPU can run? As one `.tk` file, which holds the
//! image, the interpreter's kernel and the host code that launches it.
//!
//! `kernel` keeps a PE's registers between launches, `dispatch` writes the loop that the plan asks
//! for, and `body` writes what each instruction does, with the help of `window` and `layout`. `host`
//! writes the rest, and `outcome` reads what it prints.

mod body;
mod dispatch;
mod host;
mod kernel;
mod layout;
mod outcome;
mod source;
#[cfg(test)]
mod tests;
mod window;

use crate::image::Image;
use crate::plan::Plan;
use host::Host;
use kernel::{Kernel, REGISTERS};
pub use layout::Layout;
pub use outcome::{Fault, FaultKind, MARKER, Outcome, decode};
use source::{Source, mentions, rename};

/// A launch counts as this many rounds more than it ran, so that endless `SYS` calls time out too.
const LAUNCH_ROUNDS: u32 = 100;
/// The most threads in a block.
const WIDEST_WARP: u32 = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub layout: Layout,
    /// Rounds of the dispatch loop in one launch.
    pub slice: u32,
    /// Of each PE, for its data and its stack.
    pub memory_words: u32,
    /// Rounds of the dispatch loop in all launches.
    pub max_steps: u64,
    /// The threads of a block, and the W of the interleaved layout.
    pub warp_width: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            layout: Layout::default(),
            slice: 20_000,
            memory_words: 1024,
            max_steps: 2_000_000,
            warp_width: 32,
        }
    }
}

/// The text of the file, or a sentence on why these options cannot work.
pub fn generate(image: &Image, plan: &Plan, options: &Options) -> Result<String, String> {
    check(image, options)?;
    let kernel = Kernel::write(image, plan, options.layout);
    let code = |native_name: &dyn Fn(&str) -> String| {
        let mut out = Source::default();
        out.line(&kernel.text);
        let (launch, layout) = (&kernel.launch, options.layout);
        Host {
            image,
            layout,
            launch,
            native_name,
        }
        .write(&mut out);
        out.text
    };

    // Native functions share the file, and must give way where their names are taken.
    let ours = code(&|_| String::new());
    let constants = constants(image, options, &ours);
    let mut native = image.linked.native_source.clone();
    let mut renamed = Vec::new();
    for name in top_level_names(&image.linked.native_source) {
        if mentions(&ours, name) || mentions(&constants, name) {
            native = rename(&native, name, &format!("native_{name}"));
            renamed.push(name);
        }
    }
    let code = code(&|name| match renamed.contains(&name) {
        true => format!("native_{name}"),
        false => name.to_owned(),
    });
    if !native.is_empty() {
        native = format!(
            "# The functions that SYS runs natively.\n{}\n\n",
            native.trim_end()
        );
    }
    Ok(format!(
        "{}\n{constants}\n{native}{code}",
        heading(image, plan, options)
    ))
}

fn check(image: &Image, options: &Options) -> Result<(), String> {
    let (linked, words, warp) = (&image.linked, options.memory_words, options.warp_width);
    if options.slice == 0 {
        return Err("the time slice must be at least 1".into());
    }
    if !(1..=WIDEST_WARP).contains(&warp) {
        return Err(format!(
            "a warp may have 1 to {WIDEST_WARP} threads, not {warp}"
        ));
    }
    // After an overflow, the rest of the instruction still needs room for an empty frame.
    let least = linked.data.len() as u64 + u64::from(linked.headroom.unwrap_or(0)) + 4;
    if u64::from(words) < least {
        return Err(format!(
            "a PE needs at least {least} words of memory, and has {words}"
        ));
    }
    let threads = u64::from(linked.pes()).next_multiple_of(warp.into());
    if threads * u64::from(words) > i32::MAX as u64 {
        return Err(format!(
            "{} PEs of {words} words each do not fit one array",
            linked.pes()
        ));
    }
    Ok(())
}

fn heading(image: &Image, plan: &Plan, options: &Options) -> String {
    format!(
        "# A MIMD interpreter, written by `tgc mimd emit`. Each thread is a processing element (PE):
# a stack machine with its own program counter and memory.
#
# Strategy {}, {} layout, {} instructions, {}-bit words with the opcode in the low {}.
",
        plan.strategy,
        options.layout.name(),
        plan.instructions.len(),
        image.word_bits,
        image.opcode_bits,
    )
}

/// Those that `code` uses.
fn constants(image: &Image, options: &Options, code: &str) -> String {
    let linked = &image.linked;
    let max_rounds = options.max_steps.clamp(1, i64::MAX as u64 / 2);
    let slice = max_rounds.min(options.slice.into()).min(i32::MAX as u64);
    let sizes: [(&str, u64, &str); 13] = [
        ("PES", linked.pes().into(), "processing elements"),
        ("WARP", options.warp_width.into(), "threads in a block"),
        (
            "WARPS",
            linked.pes().div_ceil(options.warp_width).into(),
            "blocks",
        ),
        (
            "WORDS",
            options.memory_words.into(),
            "in the memory of a PE",
        ),
        (
            "STACK_BASE",
            linked.data.len() as u64,
            "words of data, under the stack",
        ),
        (
            "HEADROOM",
            linked.headroom.unwrap_or(0).into(),
            "the most words pushed beyond a frame",
        ),
        ("CODE_WORDS", image.words.len() as u64, "in the image"),
        (
            "OPCODE_BITS",
            image.opcode_bits.into(),
            "the low bits of a word",
        ),
        (
            "OPCODE_MASK",
            (1 << image.opcode_bits) - 1,
            "picks them out",
        ),
        (
            "FIELD_BITS",
            image.field_bits().into(),
            "the rest, for the operand",
        ),
        ("SLICE", slice, "rounds of the loop in one launch"),
        ("MAX_ROUNDS", max_rounds, "in all launches"),
        (
            "LAUNCH_ROUNDS",
            LAUNCH_ROUNDS.into(),
            "what a launch itself counts as",
        ),
    ];
    let mut out = Source::default();
    for (name, value, meaning) in sizes {
        if mentions(code, name) {
            out.line(format!("{:26}  # {meaning}", format!("{name} = {value}")));
        }
    }
    out.line("\n# The rows of `saved`, which keeps each PE's registers between launches.");
    let rows = REGISTERS.map(str::to_uppercase);
    let rows = rows.iter().map(String::as_str);
    for (row, name) in rows.chain(["ROUNDS", "REGISTERS"]).enumerate() {
        out.line(format!("{name} = {row}"));
    }
    out.line("\n# The states of a PE. Those after EXITED are faults.");
    let states = outcome::STATES
        .into_iter()
        .chain(FaultKind::ALL.map(FaultKind::name));
    for (state, name) in states.enumerate() {
        out.line(format!("{name} = {state}"));
    }
    out.text
}

/// The functions and constants that some `.tk` defines.
fn top_level_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text
        .lines()
        .filter(|line| !line.starts_with([' ', '\t', '#']));
    names.flat_map(|line| {
        let defined = match line.strip_prefix("def ") {
            Some(header) => header.split_once('('),
            None => line.split_once(['=', ':']),
        };
        source::words(defined.map_or("", |(names, _)| names))
    })
}
