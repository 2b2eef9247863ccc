//! Makes random IR that is valid by construction and always ends.
//!
//! It writes a host function with nested branches, switches and counted loops over many variables
//! of three types. Where paths meet a few variables are dropped, as dead ones are in pruned SSA.

use proptest::prelude::*;
use proptest::test_runner::TestRng;

const TYPES: [&str; 3] = ["int32", "int64", "float64"];
const INTEGER_OPERATIONS: &[&str] = &[
    "add", "sub", "mul", "addw", "mulw", "xor", "and", "or", "min",
];
const FLOAT_OPERATIONS: &[&str] = &["add", "sub", "mul", "div", "max"];
const COMPARISONS: &[&str] = &["slt", "sle", "sgt", "sge", "seq", "sne"];

/// IR text, without its version line.
pub(crate) fn programs() -> impl Strategy<Value = String> {
    prop_oneof![3..9_usize, 40..60_usize].prop_perturb(|count, random| {
        let mut writer = Writer {
            random,
            text: "host main() {\nentry:\n".to_owned(),
            names: 0,
            variables: vec![None; count],
            loops: Vec::new(),
        };
        (0..count).for_each(|variable| writer.assign(variable));
        writer.statements(3);
        (0..count).for_each(|variable| writer.print(variable));
        writer.text + "    return\n}\n"
    })
}

struct Writer {
    random: TestRng,
    text: String,
    names: u32,
    /// The value that each variable holds, unless it has been dropped.
    variables: Vec<Option<String>>,
    /// The latch and the end of each open loop.
    loops: Vec<[Join; 2]>,
}

/// A block that takes these variables as parameters.
#[derive(Clone)]
struct Join {
    name: String,
    variables: Vec<usize>,
}

fn type_of(variable: usize) -> &'static str {
    TYPES[variable % TYPES.len()]
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}_{}", self.names)
    }

    fn line(&mut self, line: String) {
        self.text += &format!("    {line}\n");
    }

    fn define(&mut self, value_type: &str, operation: String) -> String {
        let value = self.name("%v");
        self.line(format!("{value}: {value_type} = {operation}"));
        value
    }

    fn constant(&mut self, value_type: &str) -> String {
        let number = match value_type {
            "float64" => self.pick(&["0.0", "1.5", "-2.0", "nan"]),
            _ => self.pick(&["0", "1", "-1", "2", "3", "7", "2000000000"]),
        };
        self.define(value_type, format!("constant {number}"))
    }

    fn read(&mut self, variable: usize) -> String {
        self.variables[variable]
            .clone()
            .unwrap_or_else(|| self.constant(type_of(variable)))
    }

    /// Reads a random variable of the same type as this one.
    fn read_like(&mut self, variable: usize) -> String {
        let other = self.below(self.variables.len() / TYPES.len()) * TYPES.len();
        self.read(other + variable % TYPES.len())
    }

    fn condition(&mut self) -> String {
        let kind = self.below(TYPES.len());
        let (comparison, a, b) = (
            self.pick(COMPARISONS),
            self.read_like(kind),
            self.read_like(kind),
        );
        let condition = self.define("bool", format!("{comparison} {a}, {b}"));
        if self.below(4) > 0 {
            return condition;
        }
        let one = self.define("bool", "constant 1".to_owned());
        self.define("bool", format!("xor {condition}, {one}"))
    }

    fn bind(&mut self, variable: usize, value: String, position: &str) {
        self.line(format!("bind \"x{variable}\", {value}{position}"));
        self.variables[variable] = Some(value);
    }

    fn assign(&mut self, variable: usize) {
        let value_type = type_of(variable);
        let is_float = value_type == "float64";
        let (a, b) = (self.read_like(variable), self.read_like(variable));
        let operation = match self.below(12) {
            0 => format!("set {a}"),
            1 => format!("sel {}, {a}, {b}", self.condition()),
            2 => format!("convert {value_type}, {}", self.read_like(variable + 1)),
            3 if !is_float => format!("madw {a}, {b}, {}", self.read_like(variable)),
            4 if !is_float && self.below(30) == 0 => format!("floordiv {a}, {b}"),
            8 if !is_float => {
                // These give the small ranges that let the optimiser prove things.
                let operation = self.pick(&["mod", "floordiv", "and", "shr", "shl", "max"]);
                let number = self.pick(&["1", "2", "7", "30"]);
                let number = self.define(value_type, format!("constant {number}"));
                format!("{operation} {a}, {number}")
            }
            // The optimiser cannot see through this one.
            5..=7 => "host random".to_owned(),
            _ => format!(
                "{} {a}, {b}",
                self.pick(if is_float {
                    FLOAT_OPERATIONS
                } else {
                    INTEGER_OPERATIONS
                })
            ),
        };
        let value = self.define(value_type, operation);
        self.bind(variable, value, " @1:1");
    }

    fn print(&mut self, variable: usize) {
        let value = self.read(variable);
        self.line(format!("print \"{{{}}}\", {value}", type_of(variable)));
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.below(5) + depth as usize {
            let variable = self.below(self.variables.len());
            match self.below(if depth == 0 { 7 } else { 11 }) {
                0..=2 => self.assign(variable),
                3 => self.print(variable),
                4 | 5 => self.swap(variable),
                6 => self.leave_early(),
                7 | 8 => self.choice(depth - 1),
                9 => self.switch(depth - 1),
                _ => self.repeat(depth - 1),
            }
        }
    }

    /// Swaps with no instruction, which leaves a cycle of copies to the next edge.
    fn swap(&mut self, variable: usize) {
        let other = variable % TYPES.len();
        let (a, b) = (self.read(variable), self.read(other));
        self.bind(variable, b, " @1:1");
        self.bind(other, a, " @1:1");
    }

    fn join(&mut self, prefix: &str) -> Join {
        let variables = (0..self.variables.len())
            .filter(|_| self.below(12) > 0)
            .collect();
        Join {
            name: self.name(prefix),
            variables,
        }
    }

    /// An edge to a join, with any `extra` argument first.
    fn edge(&mut self, join: &Join, extra: Option<&str>) -> String {
        let arguments = join.variables.iter().map(|&variable| self.read(variable));
        let arguments: Vec<_> = extra
            .map(str::to_owned)
            .into_iter()
            .chain(arguments)
            .collect();
        format!("{}({})", join.name, arguments.join(", "))
    }

    fn jump(&mut self, join: &Join, extra: Option<&str>) {
        let edge = self.edge(join, extra);
        self.line(format!("jump {edge}"));
    }

    fn enter(&mut self, join: &Join, extra: Option<&str>) {
        let values: Vec<_> = join
            .variables
            .iter()
            .map(|&variable| (variable, self.name("%p")))
            .collect();
        let parameters = values
            .iter()
            .map(|(variable, value)| format!("{value}: {}", type_of(*variable)));
        let parameters: Vec<_> = extra
            .map(|value| format!("{value}: int32"))
            .into_iter()
            .chain(parameters)
            .collect();
        self.text += &format!("{}({}):\n", join.name, parameters.join(", "));
        self.variables.fill(None);
        values
            .into_iter()
            .for_each(|(variable, value)| self.bind(variable, value, ""));
    }

    fn arms(&mut self, arms: &[String], end: &Join, depth: u32) {
        let before = self.variables.clone();
        for arm in arms {
            self.text += &format!("{arm}:\n");
            self.variables.clone_from(&before);
            self.statements(depth);
            self.jump(end, None);
        }
        self.enter(end, None);
    }

    fn choice(&mut self, depth: u32) {
        let (condition, end) = (self.condition(), self.join("end"));
        let arms: Vec<_> = (0..1 + self.below(2)).map(|_| self.name("arm")).collect();
        let otherwise = arms
            .get(1)
            .cloned()
            .unwrap_or_else(|| self.edge(&end, None));
        self.line(format!("branch {condition}, {}, {otherwise}", arms[0]));
        self.arms(&arms, &end, depth);
    }

    fn switch(&mut self, depth: u32) {
        let kind = self.below(2);
        let (value, end) = (self.read_like(kind), self.join("end"));
        let arms = [self.name("case"), self.name("case")];
        let gap = [1, 2, 1000][self.below(3)];
        let cases: String = (0..self.below(9))
            .map(|case| format!("{} -> {}, ", (case as i64 - 2) * gap, arms[case % 2]))
            .collect();
        let default = self.edge(&end, None);
        self.line(format!("switch {value}, {cases}default -> {default}"));
        self.arms(&arms, &end, depth);
    }

    /// `if …: break` or `if …: continue`.
    fn leave_early(&mut self) {
        let Some(targets) = self.loops.last().cloned() else {
            return;
        };
        let (condition, target, rest) = (self.condition(), self.below(2), self.name("rest"));
        let edge = self.edge(&targets[target], None);
        self.line(format!("branch {condition}, {edge}, {rest}"));
        self.text += &format!("{rest}:\n");
    }

    /// A loop of at most three rounds, tested at its start or at its end.
    fn repeat(&mut self, depth: u32) {
        let (header, latch, end) = (self.join("loop"), self.join("next"), self.join("done"));
        let (counter, tests_first, rounds) = (self.name("%i"), self.below(3) > 0, self.below(4));
        let [zero, one, rounds] =
            [0, 1, rounds].map(|number| self.define("int32", format!("constant {number}")));
        self.jump(&header, Some(&zero));
        self.enter(&header, Some(&counter));
        if tests_first {
            let body = self.name("body");
            self.test(&counter, &rounds, &body, &end);
            self.text += &format!("{body}:\n");
        }
        self.loops.push([latch.clone(), end.clone()]);
        self.statements(depth);
        self.loops.pop();
        self.jump(&latch, None);
        self.enter(&latch, None);
        let next = self.define("int32", format!("addw {counter}, {one}"));
        if tests_first {
            self.jump(&header, Some(&next));
        } else {
            let again = self.edge(&header, Some(&next));
            self.test(&next, &rounds, &again, &end);
        }
        self.enter(&end, None);
    }

    fn test(&mut self, counter: &str, rounds: &str, again: &str, end: &Join) {
        let (more, end) = (
            self.define("bool", format!("slt {counter}, {rounds}")),
            self.edge(end, None),
        );
        self.line(format!("branch {more}, {again}, {end}"));
    }
}
