//! What does the host do? It loads the image, launches the interpreter until no PE can run, and
//! between launches serves `SYS` and opens barriers.
//!
//! Prints go to a log, with a linked list for each PE, and come out PE by PE at the next barrier
//! or at the end. So neither the strategy nor the time slice can change the output.

use super::Layout;
use super::outcome::{FaultKind, MARKER, without_marker};
use super::source::{Source, escape};
use crate::image::{Image, Kind, Piece, Service};

const ARGUMENT: &str = "\
# Argument k of the `count` that a PE has on its stack for a SYS.
def argument(mem, saved, pe, k, count):
    if k == count - 1:
        return saved[TOP, pe]
    address = max(saved[SP, pe] - count + 2 + k, 0)
    return REMOTE[pe, address]
";

const FLUSH: &str = "\
# Prints what the PEs have logged, in the order of their numbers.
def flush_log(log, first):
    for pe in range(PES):
        while first[pe] != 0:
            show(log, first[pe])
            first[pe] = log[first[pe]]
";

const START_LOG: &str = "\
# An entry of the log is the place of its PE's next entry, a service, and the arguments.
log, end = zeros(64, int32), 1
first, last = zeros(PES, int32), zeros(PES, int32)";

const LOG_REQUEST: &str = "\
count = argument_counts[detail[pe]]
if end + 2 + count > len(log):
    longer = zeros(2 * len(log) + count, int32)
    longer[:len(log)] = log
    log = longer
log[end], log[end + 1] = 0, detail[pe]
for k in range(count):
    log[end + 2 + k] = argument(mem, saved, pe, k, count)
state[pe] = next_states[detail[pe]]
if state[pe] == ASSERTION_FAILED:
    detail[pe], saved[STOPPED_AT, pe] = end, saved[PC, pe]
elif first[pe] == 0:
    first[pe] = last[pe] = end
else:
    log[last[pe]] = end
    last[pe] = end
end += 2 + count";

const OPEN_BARRIER: &str = "\
if state.max() > EXITED or not (state == AT_BARRIER).any():
    break
for pe in range(PES):
    if state[pe] == AT_BARRIER:
        state[pe] = RUNNING";

pub(super) struct Host<'a> {
    pub image: &'a Image,
    pub layout: Layout,
    /// The statement that launches the interpreter.
    pub launch: &'a str,
    /// The name under which the file holds a native function.
    pub native_name: &'a dyn Fn(&str) -> String,
}

impl Host<'_> {
    pub fn write(&self, out: &mut Source) {
        if self.services().any(|(_, it)| *it != Service::Exit) {
            out.line(self.layout.resolve(ARGUMENT));
        }
        self.native_kernels(out);
        if self.logs() {
            self.show(out);
            out.line(FLUSH);
        }
        self.report(out);
        out.block("def run_machine():", |out| {
            self.load(out);
            self.launch_loop(out);
            self.finish(out);
        });
        out.line("\nrun_machine()");
    }

    fn services(&self) -> impl Iterator<Item = (usize, &Service)> {
        self.image.linked.services.iter().enumerate()
    }

    fn logs(&self) -> bool {
        let mut services = self.services();
        services.any(|(_, it)| matches!(it, Service::Print(_) | Service::Fail(_)))
    }

    fn native_kernels(&self, out: &mut Source) {
        for (number, service) in self.services() {
            let Service::Native {
                function,
                parameters,
                result,
            } = service
            else {
                continue;
            };
            let count = parameters.len();
            let arguments: Vec<_> = (parameters.iter().enumerate())
                .map(|(k, &kind)| read_as(kind, &format!("argument(mem, saved, pe, {k}, {count})")))
                .collect();
            let memory = if count == 0 { "_mem" } else { "mem" };
            let word = match result {
                Kind::Float => "float32(result).view(int32)",
                Kind::Int | Kind::Bool => "int32(result)",
            };
            out.line(format!(
                "# Runs a function natively, for each PE that asks for it.
@kernel
def serve_{number}({memory}, saved):
    pe = grid(1)
    if saved[STATE, pe] == AT_SERVICE and saved[DETAIL, pe] == {number}:
        result = {}({})
        saved[TOP, pe], saved[STATE, pe] = {word}, RUNNING
",
                (self.native_name)(function),
                arguments.join(", "),
            ));
        }
    }

    fn show(&self, out: &mut Source) {
        out.line("# Prints the entry of the log that starts at `at`.\ndef show(log, at):");
        out.block("    match log[at + 1]:", |out| {
            for (number, service) in self.services() {
                let text = match service {
                    Service::Print(pieces) => format_string(pieces),
                    Service::Fail(pieces) => without_marker(&format_string(pieces)),
                    _ => continue,
                };
                out.line(format!(
                    "    case {number}:\n        print({text}, end=\"\")"
                ));
            }
        });
        out.line("");
    }

    fn report(&self, out: &mut Source) {
        let (lines, files) = (&self.image.lines, &self.image.linked.files);
        let log = if self.logs() { ", log" } else { "" };
        let header = format!("def report_fault(pe, state, pc, detail{log}):");
        out.block(header, |out| {
            out.line(format!(
                r#"print(f"{MARKER}fault {{state}} in PE {{pe}} at pc {{pc}}: ", end="")"#
            ));
            for kind in FaultKind::ALL {
                let statement = match kind {
                    FaultKind::AssertionFailed if self.logs() => "show(log, detail)".to_owned(),
                    _ => format!(r#"print({}, end="")"#, quoted(&kind.message())),
                };
                out.line(format!("if state == {}:\n    {statement}", kind.name()));
            }
            out.line("# Where each word of the code came from.");
            out.array("lines", lines.iter().map(|it| it.line as i32), "int32");
            let several = files.len() > 1;
            if several {
                out.array("files", lines.iter().map(|it| it.file as i32), "int32");
            }
            for (number, file) in files.iter().enumerate() {
                let file = without_marker(&escape(file));
                let print = format!(r#"print("\n  at {file}", lines[pc], sep=":")"#);
                if several {
                    out.line(format!("if files[pc] == {number}:\n    {print}"));
                } else {
                    out.line(print);
                }
            }
            out.line("assert False, \"a PE has a fault\"\n");
        });
    }

    fn load(&self, out: &mut Source) {
        let (image, linked) = (self.image, &self.image.linked);
        out.line("# The image. A PE that has stopped may fetch the spare word at the end.");
        let words = image.words.iter().copied().chain([0]);
        out.array("code", words, &format!("int{}", image.word_bits));
        if super::source::mentions(self.launch, "pool") {
            out.array("pool", image.pool.iter().copied().chain([0]), "int32");
        }
        out.line(format!("mem = zeros({}, int32)", self.layout.shape()));
        if let Some(last) = linked.data.iter().rposition(|&word| word != 0) {
            out.array("data", linked.data[..=last].iter().copied(), "int32");
            out.line(self.layout.resolve(
                "for address in range(len(data)):
    if data[address] != 0:
        for pe in range(PES):
            REMOTE[pe, address] = data[address]",
            ));
        }
        out.line(
            "
saved = zeros((REGISTERS, WARPS * WARP), int32)
state, detail = saved[STATE], saved[DETAIL]
saved[SP] = saved[FP] = STACK_BASE
state[PES:] = EXITED  # the threads that fill up the last warp",
        );
        for program in &linked.programs {
            let (pes, entry) = (&program.pes, image.addresses[program.entry]);
            let name = escape(&program.name);
            out.line(format!(
                "saved[PC, {}:{}] = {entry}  # \"{name}\"",
                pes.start, pes.end
            ));
        }
        if self.logs() {
            let counts = self.services().map(|(_, it)| it.printed_values() as i32);
            out.line("\n# For each service: the words to log, and the state that follows.");
            out.array("argument_counts", counts, "int32");
            out.line("next_states = full(len(argument_counts), RUNNING, int32)");
            for (number, _) in self
                .services()
                .filter(|(_, it)| matches!(it, Service::Fail(_)))
            {
                out.line(format!("next_states[{number}] = ASSERTION_FAILED"));
            }
            out.line(START_LOG);
        }
    }

    fn launch_loop(&self, out: &mut Source) {
        out.line("\nrounds = int64(0)");
        out.block("while rounds < MAX_ROUNDS:", |out| {
            out.line("saved[ROUNDS] = 0");
            out.line(self.launch);
            out.line("rounds += saved[ROUNDS].max() + LAUNCH_ROUNDS");
            for (number, service) in self.services() {
                if matches!(service, Service::Native { .. }) {
                    out.line(format!(
                        "if ((state == AT_SERVICE) & (detail == {number})).any():
    serve_{number}[WARPS, WARP](mem, saved)"
                    ));
                }
            }
            out.line("if (state == AT_SERVICE).any():");
            out.block("    for pe in range(PES):", |out| {
                out.line("    if state[pe] == AT_SERVICE and detail[pe] == 0:");
                out.line("        state[pe] = EXITED");
                if self.logs() {
                    out.line("    elif state[pe] == AT_SERVICE:");
                    LOG_REQUEST
                        .lines()
                        .for_each(|line| out.line(format!("        {line}")));
                }
            });
            out.line("if (state == RUNNING).any():\n    continue");
            out.line("# Each PE has now exited, faulted or come to the barrier.");
            if self.logs() {
                out.line("flush_log(log, first)");
            }
            out.line(OPEN_BARRIER);
        });
    }

    fn finish(&self, out: &mut Source) {
        let log = if self.logs() { ", log" } else { "" };
        out.line("");
        if self.logs() {
            out.line("flush_log(log, first)");
        }
        out.line(format!(
            r#"for pe in range(PES):
    if state[pe] > EXITED:
        report_fault(pe, state[pe], saved[STOPPED_AT, pe] - 1, detail[pe]{log})
for pe in range(PES):
    if state[pe] == RUNNING:
        report_fault(pe, TIMEOUT, min(saved[PC, pe], CODE_WORDS - 1), 0{log})
print("{MARKER}results", end="")
for pe in range(PES):
    print("", saved[TOP, pe], end="")
print()"#
        ));
    }
}

fn read_as(kind: Kind, word: &str) -> String {
    match kind {
        Kind::Int => word.to_owned(),
        Kind::Float => format!("{word}.view(float32)"),
        Kind::Bool => format!("bool({word})"),
    }
}

/// An f-string that takes its values from the entry of the log at `at`.
fn format_string(pieces: &[Piece]) -> String {
    let mut text = String::new();
    let mut offset = 1;
    for piece in pieces {
        text += &match piece {
            Piece::Text(text) => escape(text).replace('{', "{{").replace('}', "}}"),
            Piece::Value(kind, format) => {
                offset += 1;
                let value = read_as(*kind, &format!("log[at + {offset}]"));
                let colon = if format.is_empty() { "" } else { ":" };
                format!("{{{value}{colon}{}}}", escape(format))
            }
        };
    }
    quoted(&text)
}

/// A string, which is an f-string if it has braces.
fn quoted(text: &str) -> String {
    let prefix = if text.contains(['{', '}']) { "f" } else { "" };
    format!("{prefix}\"{text}\"")
}
