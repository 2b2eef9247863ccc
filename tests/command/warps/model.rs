//! Random kernels of warp operations, against a model that works on one list of threads at a time.
//!
//! In each round the lanes of a warp fall into groups, and come to the operation by different ways.
//! The model knows nothing of waiting: a thread's result follows from the live threads of its group.

use std::fmt::Write;

use fastrand::Rng;

use crate::folder::{Folder, all_codes};

const OPERATIONS: [&str; 10] = [
    "shfl_sync",
    "shfl_up_sync",
    "shfl_down_sync",
    "shfl_xor_sync",
    "ballot_sync",
    "all_sync",
    "any_sync",
    "eq_sync",
    "match_any_sync",
    "match_all_sync",
];

struct Round {
    operation: &'static str,
    /// For each thread. A shuffle's input is its last argument, and any other's is its value.
    masks: Vec<u32>,
    inputs: Vec<i64>,
    ways: Vec<i64>,
}

struct Case {
    is_live: Vec<bool>,
    dtype: &'static str,
    rounds: Vec<Round>,
}

impl Case {
    fn new(random: &mut Rng) -> Self {
        let threads = random.choice([5, 32, 48, 64, 70]).unwrap();
        let all_live = random.bool();
        Self {
            is_live: (0..threads)
                .map(|_| all_live || random.u8(..8) > 0)
                .collect(),
            dtype: random
                .choice(["int32", "int64", "float32", "float64"])
                .unwrap(),
            rounds: (0..6).map(|_| Round::new(random, threads)).collect(),
        }
    }

    /// What each thread ends with. `None` is undefined, or a thread that has returned.
    fn expected(&self) -> Vec<Option<i64>> {
        let threads = 0..self.is_live.len();
        let mut values: Vec<_> = threads
            .clone()
            .map(|t| self.is_live[t].then_some(t as i64))
            .collect();
        for round in &self.rounds {
            let next = |t: usize| {
                let is_member = |&u: &usize| {
                    u / 32 == t / 32 && self.is_live[u] && round.masks[t] >> (u % 32) & 1 == 1
                };
                let group: Vec<usize> = threads.clone().filter(is_member).collect();
                Some(values[t]? + round.result(t, &group, &values)?)
            };
            values = threads.clone().map(next).collect();
        }
        values
    }

    fn source(&self, stores: &[bool]) -> String {
        let mut functions = String::new();
        let mut body = String::new();
        for (number, round) in self.rounds.iter().enumerate() {
            let mask = argument(
                &round.masks.iter().map(|&it| it.into()).collect::<Vec<_>>(),
                &format!("M{number}"),
                &mut functions,
            );
            let input = argument(&round.inputs, &format!("X{number}"), &mut functions);
            let way = argument(&round.ways, &format!("W{number}"), &mut functions);
            let call = match round.operation {
                name if name.starts_with("shfl") => format!("{name}({mask}, v, {input})"),
                "match_all_sync" => format!(
                    "uint32(match_all_sync({mask}, {}({input}))[0]) % 251",
                    self.dtype
                ),
                name => format!("uint32({name}({mask}, {input})) % 251"),
            };
            let call = format!("{}({call})", self.dtype);
            writeln!(functions, "def call{number}(t, v):\n    return {call}").unwrap();
            write!(body, "    if {way} == 0:\n        v += {call}\n    elif {way} == 1:\n        v += call{number}(t, v)\n    else:\n        for i in range(t % 3):\n            scratch[t] += 1\n        v += {call}\n").unwrap();
        }
        let flags = |flags: &[bool]| {
            format!(
                "array({:?})",
                flags.iter().map(|&it| i64::from(it)).collect::<Vec<_>>()
            )
        };
        let (threads, dtype) = (stores.len(), self.dtype);
        format!(
            "{functions}@kernel\ndef k(live, stores, scratch, out):\n    t = threadIdx.x\n    if not live[t]:\n        return\n    v = {dtype}(t)\n{body}    if stores[t]:\n        out[t] = v\n\
             out = full({threads}, -1)\nk[1, {threads}]({}, {}, zeros({threads}), out)\nfor v in out:\n    print(v)\n",
            flags(&self.is_live),
            flags(stores),
        )
    }
}

/// A literal if all threads agree, which reaches the fast paths, and else a table's element.
fn argument(values: &[i64], name: &str, top: &mut String) -> String {
    if values.iter().all(|&it| it == values[0]) {
        return values[0].to_string();
    }
    writeln!(top, "{name} = array({values:?}, dtype=int64)").unwrap();
    format!("{name}[t]")
}

impl Round {
    fn new(random: &mut Rng, threads: usize) -> Self {
        let operation = random.choice(OPERATIONS).unwrap();
        let mut numbers = |limit: i64| {
            let (common, is_common) = (random.i64(0..limit), random.bool());
            (0..threads.next_multiple_of(32))
                .map(|_| {
                    if is_common {
                        common
                    } else {
                        random.i64(0..limit)
                    }
                })
                .collect::<Vec<_>>()
        };
        let groups = numbers(3);
        let mask = |t: usize| {
            (0..32)
                .filter(|lane| groups[t / 32 * 32 + lane] == groups[t])
                .map(|lane| 1u32 << lane)
                .sum()
        };
        Self {
            operation,
            masks: (0..threads).map(mask).collect(),
            inputs: numbers(if operation.starts_with("shfl") { 40 } else { 3 }),
            ways: numbers(3),
        }
    }

    fn result(&self, t: usize, group: &[usize], values: &[Option<i64>]) -> Option<i64> {
        let (lane, input) = (t as i64 % 32, self.inputs[t]);
        let from = |source: i64| {
            let source = if (0..32).contains(&source) {
                source
            } else {
                lane
            };
            values[*group.iter().find(|&&u| u as i64 % 32 == source)?]
        };
        let those = |holds: &dyn Fn(i64) -> bool| -> i64 {
            group
                .iter()
                .filter(|&&u| holds(self.inputs[u]))
                .map(|u| 1 << (u % 32))
                .sum()
        };
        let (all, ayes, alike) = (
            those(&|_| true),
            those(&|it| it != 0),
            those(&|it| it == input),
        );
        let bits = match self.operation {
            "shfl_sync" => return from(input % 32),
            "shfl_up_sync" => return from(lane - input % 32),
            "shfl_down_sync" => return from(lane + input % 32),
            "shfl_xor_sync" => return from(lane ^ (input % 32)),
            "ballot_sync" => ayes,
            "all_sync" => (ayes == all).into(),
            "any_sync" => (ayes != 0).into(),
            "eq_sync" => (ayes == all || ayes == 0).into(),
            "match_any_sync" => alike,
            _ if alike == all => all,
            _ => 0,
        };
        Some(bits % 251)
    }
}

#[test]
fn results_and_undefined_values_are_those_of_the_model() {
    let cases = std::env::var("TGC_CASES").map_or(24, |text| text.parse().unwrap());
    let (mut defined, mut undefined) = (0, 0);
    for seed in 0..cases {
        let mut random = Rng::with_seed(seed);
        let case = Case::new(&mut random);
        let expected = case.expected();
        let mut stores: Vec<bool> = expected.iter().map(Option::is_some).collect();
        let source = case.source(&stores);
        let folder = Folder::with(&[("k.tk", &source)]);
        let printed: String = expected
            .iter()
            .map(|it| format!("{}\n", it.unwrap_or(-1)))
            .collect();
        for flags in ["", "-O0", "--no-checks", "--max-registers 12"] {
            let report = folder.json(&format!("run k.tk {flags}"), 0);
            assert_eq!(report["output"], printed, "seed {seed} {flags}\n{source}");
        }
        defined += expected.iter().flatten().count();

        let tainted: Vec<_> = (0..stores.len())
            .filter(|&t| case.is_live[t] && !stores[t])
            .collect();
        if let Some(thread) = random.choice(tainted) {
            stores[thread] = true;
            folder.write("k.tk", case.source(&stores));
            for level in ["-O0", "-O1"] {
                let report = folder.json(&format!("run k.tk {level}"), 1);
                assert!(
                    all_codes(&report).contains(&"warp-mask"),
                    "seed {seed} {level}"
                );
            }
            undefined += 1;
        }
    }
    assert!(
        defined > 200 && undefined > 5,
        "only {defined} values and {undefined} errors"
    );
}
