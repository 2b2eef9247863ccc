//! Writes random kernels that report what they do.
//!
//! Each assignment, and the one barrier, prints its line, the block, and a key made of the rounds of
//! the loops and the calls around it. Threads that print the same line and key are there together.

use fastrand::Rng;

pub const THREADS: usize = 4;
const VARIABLES: [&str; 4] = ["v0", "v1", "v2", "v3"];

pub fn generate(seed: u64) -> String {
    let mut writer = Writer {
        random: Rng::with_seed(seed),
        lines: Vec::new(),
        in_kernel: false,
        has_barrier: false,
    };
    let top = Place {
        indent: 1,
        loops: 0,
    };
    writer.line(0, "def f(a, n, key0, v0, v1):");
    writer.line(
        1,
        "v2, v3, own = 1, n, local.array(2, int32); own[0] = 0; own[1] = 1",
    );
    writer.block(top, 3);
    writer.line(1, "return v2");
    writer.in_kernel = true;
    writer.line(0, "@kernel");
    writer.line(0, "def k(a, n):");
    writer.line(1, "key0, v0, v1, v2, v3 = 0, 0, 1, n, 2");
    writer.line(1, "own = local.array(2, int32); own[0] = 0; own[1] = 1");
    writer.block(top, 7);
    let n = writer.pick(&["3", "4", "8", "12"]);
    writer.line(
        0,
        &format!("k[3, {THREADS}](array([2, 0, 3, 1], dtype=int32), {n})"),
    );
    writer.lines.join("\n") + "\n"
}

struct Writer {
    random: Rng,
    lines: Vec<String>,
    in_kernel: bool,
    has_barrier: bool,
}

#[derive(Clone, Copy)]
struct Place {
    indent: usize,
    loops: usize,
}

impl Writer {
    fn line(&mut self, indent: usize, text: &str) {
        self.lines.push("    ".repeat(indent) + text);
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn block(&mut self, place: Place, length: usize) {
        for _ in 0..length {
            self.statement(place);
        }
    }

    fn statement(&mut self, place: Place) {
        let Place { indent, loops } = place;
        let inner = Place {
            indent: indent + 1,
            loops,
        };
        let (variable, line) = (self.pick(&VARIABLES), self.lines.len() + 1);
        let report = format!("print({line}, key{loops}, blockIdx.x");
        let (value, condition) = (self.expression(2), self.condition());
        match self.random.usize(..if indent < 4 { 13 } else { 8 }) {
            0 if !self.has_barrier && (self.in_kernel || self.random.bool()) => {
                self.has_barrier = true;
                self.line(indent, &format!("{report}, 0); syncthreads()"));
            }
            1 if self.in_kernel => {
                let call = format!("f(a, n, key{loops} * 200 + {line}, {value}, {variable})");
                self.line(
                    indent,
                    &format!("{variable} = {call}; {report}, {variable})"),
                );
            }
            2 => {
                let leave = if self.in_kernel {
                    "return"
                } else {
                    "return v1"
                };
                let ways = [leave, "break", "continue"];
                let way = self.pick(&ways[..if loops > 0 { 3 } else { 1 }]);
                self.line(indent, &format!("if {condition}: {way}"));
            }
            3 => self.line(indent, &format!("own[{variable} & 1] = {value}")),
            8..=10 => {
                self.line(indent, &format!("if {condition}:"));
                self.block(inner, 2);
                if self.random.bool() {
                    self.line(indent, "else:");
                    self.block(inner, 1);
                }
            }
            11 | 12 if loops < 2 => self.repeat(place, variable, &condition),
            _ => self.line(
                indent,
                &format!("{variable} = {value}; {report}, {variable})"),
            ),
        }
    }

    fn repeat(&mut self, Place { indent, loops }: Place, variable: &str, condition: &str) {
        let key = format!("key{}", loops + 1);
        self.line(indent, &format!("{key} = key{loops} * 16"));
        let start = self.pick(&["0", "threadIdx.x", "grid(1)", "blockIdx.x"]);
        let stop = self.pick(&["3", "8", "n", "threadIdx.x + 2"]);
        let step = self.pick(&["1", "blockDim.x", "gridsize(1)"]);
        let header = match self.random.usize(..4) {
            0 => format!("while {key} % 16 < 3 and ({condition}):"),
            1 => "while True:".to_owned(),
            _ => format!("for {variable} in range({start}, {stop}, {step}):"),
        };
        self.line(indent, &header);
        self.line(indent + 1, &format!("{key} += 1"));
        self.line(indent + 1, &format!("if {key} % 16 > 4: break"));
        self.block(
            Place {
                indent: indent + 1,
                loops: loops + 1,
            },
            3,
        );
    }

    fn condition(&mut self) -> String {
        let test = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        let simple = format!("{} {test} {}", self.expression(1), self.expression(0));
        match self.random.usize(..8) {
            0 => format!("{simple} and {}", self.condition()),
            1 => format!("{simple} or {}", self.condition()),
            _ => simple,
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 || self.random.usize(..3) == 0 {
            let atoms: &[_] = match self.random.usize(..8) {
                0 => &["threadIdx.x", "grid(1)", "blockIdx.x"],
                1..=3 => &["0", "1", "4", "8", "n", "blockDim.x", "threadIdx.y"],
                _ => &VARIABLES,
            };
            return self.pick(atoms).to_owned();
        }
        let (a, b) = (self.expression(depth - 1), self.expression(depth - 1));
        match self.random.usize(..9) {
            0 => format!("{}[{a} & 1]", self.pick(&["a", "own"])),
            1 => format!(
                "({a} {} {})",
                self.pick(&["//", "%", ">>", "<<"]),
                self.pick(&["2", "4", "8"])
            ),
            2 => format!("{}({a}, {b})", self.pick(&["min", "max"])),
            3 => format!(
                "({a} + {})",
                self.pick(&["2147483645 * blockDim.y", "threadIdx.x * 1073741824"])
            ),
            _ => format!(
                "({a} {} {b})",
                self.pick(&["+", "+", "-", "-", "*", "&", "^"])
            ),
        }
    }
}
