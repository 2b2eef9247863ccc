//! Seeded random PE programs, whose results a native kernel can check.
//!
//! Every program ends and is free of faults: loops and recursion have small bounds, divisors are
//! odd, and indices are masked. Integers may wrap, which a kernel reports unless checks are off.

const INTEGERS: [&str; 4] = ["a", "b", "c", "d"];
const ELEMENTS: [&str; 5] = ["int32", "int8", "uint8", "int16", "uint16"];

/// `def main(pe)` and its helpers, with no host code and no `print`.
pub fn program(seed: u64) -> String {
    let mut writer = Writer {
        state: seed,
        text: String::new(),
        may_call: false,
    };
    writer.helpers();
    writer.may_call = true;
    writer.main();
    writer.text
}

struct Writer {
    state: u64,
    text: String,
    /// False in the helpers, which have only the integer variables.
    may_call: bool,
}

impl Writer {
    /// Knuth's linear congruential generator, whose high bits are the good ones.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn line(&mut self, indent: usize, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(indent));
    }

    fn helpers(&mut self) {
        let [first, second, base, step] = [(); 4].map(|()| self.integer(2));
        self.text += &format!(
            "def pair(a, b, c, d):\n    return {first}, {second}\n\n\
             def descend(n, a, b, c, d):\n    if n <= 0:\n        return {base}\n    \
             return b - descend(n - 1, {step}, a, d, c)\n\n\
             def total(row):\n    result = 0\n    for i in range(len(row)):\n        \
             result = result * 3 + row[i]\n    return result\n\n"
        );
    }

    fn main(&mut self) {
        let element = self.pick(&ELEMENTS);
        self.line(0, "def main(pe):");
        self.line(1, "a, b, c, d = pe, pe * 37 - 100, 5 - pe, pe ^ 85");
        self.line(1, "x = float32(pe) * 0.75 - 2.0");
        self.line(1, &format!("table = local.array((2, 4), {element})"));
        self.line(1, "for i in range(8):");
        self.line(2, "table[i >> 2, i & 3] = b * i");
        for _ in 0..3 {
            self.block(1, false);
        }
        self.line(
            1,
            "return ((a * 31 + b) * 31 + c) * 31 + d + total(table[pe & 1]) + int32(x * 16.0)",
        );
    }

    fn block(&mut self, indent: usize, in_loop: bool) {
        for _ in 0..=self.below(2) {
            self.statement(indent, in_loop);
        }
    }

    fn statement(&mut self, indent: usize, in_loop: bool) {
        let first = self.below(4);
        let (target, other) = (INTEGERS[first], INTEGERS[(first + 1 + self.below(3)) % 4]);
        let (value, condition) = (self.integer(2), self.condition(1));
        match self.below(if indent < 3 { 12 } else { 7 }) {
            0 => self.line(indent, &format!("{target} = {value}")),
            1 => self.line(indent, &format!("{target}, {other} = {other}, {target}")),
            2 => self.line(
                indent,
                &format!("{target}, {other} = pair({value}, b, c, d)"),
            ),
            3 => self.line(
                indent,
                &format!("table[{target} & 1, {other} % 4] = {value}"),
            ),
            4 => {
                let operator = self.pick(&["+", "-", "*", "/", "%", "//"]);
                let new = format!("-x {operator} float32({other} % 9 + 1)");
                self.line(indent, &format!("x = max(min({new}, 999.5), -999.5)"));
            }
            5 if in_loop => {
                let leave = self.pick(&["break", "continue", "return a"]);
                self.line(indent, &format!("if {condition}:"));
                self.line(indent + 1, leave);
            }
            5 | 6 => self.line(indent, &format!("{target} += {value}")),
            7 | 8 => {
                self.line(indent, &format!("if {condition}:"));
                self.block(indent + 1, in_loop);
                self.line(indent, "else:");
                self.block(indent + 1, in_loop);
            }
            9 => {
                self.line(indent, &format!("for i in range({value} & 3):"));
                self.line(indent + 1, &format!("{target} += i"));
                self.block(indent + 1, true);
            }
            10 => {
                self.line(indent, &format!("left{indent} = 3"));
                self.line(indent, &format!("while left{indent} > 0 and {condition}:"));
                self.line(indent + 1, &format!("left{indent} -= 1"));
                self.block(indent + 1, true);
            }
            _ => {
                self.line(indent, &format!("match {value} % 5:"));
                for pattern in ["0", "1 | 3", "_"] {
                    self.line(indent + 1, &format!("case {pattern}:"));
                    self.block(indent + 2, in_loop);
                }
            }
        }
    }

    fn integer(&mut self, depth: u32) -> String {
        let variable = self.pick(&INTEGERS);
        let Some(depth) = depth.checked_sub(1) else {
            return variable.to_owned();
        };
        let (left, right) = (self.integer(depth), self.integer(depth));
        match self.below(if self.may_call { 12 } else { 9 }) {
            0 | 1 => format!(
                "({left} {} {right})",
                self.pick(&["+", "-", "*", "&", "|", "^"])
            ),
            2 => format!(
                "({left} {} {})",
                self.pick(&["+", "*", "//", "%"]),
                self.pick(&["3", "-7", "1000", "70001"])
            ),
            3 => format!("({left} {} ({right} | 1))", self.pick(&["//", "%"])),
            4 => format!("({left} {} ({right} & 63))", self.pick(&["<<", ">>"])),
            5 => format!("{}({left}, {right})", self.pick(&["min", "max"])),
            6 => format!(
                "{}({left})",
                self.pick(&["abs", "-", "~", "int8", "uint16"])
            ),
            7 => format!("({left} if {} else {right})", self.condition(depth)),
            8 => variable.to_owned(),
            9 => format!("table[{left} & 1, {right} & 3]"),
            10 => format!("descend({left} & 3, {right}, b, c, d)"),
            _ => format!("({left} + int32(abs(x)))"),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (left, right) = (self.integer(depth), self.integer(0));
        let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.below(5) {
            0 if self.may_call => format!("x {comparison} float32({right} % 4)"),
            1 => format!("({left} {comparison} {right} or not {right} & 2)"),
            2 => format!("{left} & 1 {comparison} 0"),
            _ => format!("{left} {comparison} {right}"),
        }
    }
}
