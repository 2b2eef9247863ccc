//! Every error that analysis finds in a generated kernel must be met by a run of it.

use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{Code, Colour, SourceFile, render};
use tgc_simulator::{Entry, Monitor, Settings};

const CASES: u64 = 200;
const WITNESSED: [Code; 2] = [Code::DataRace, Code::OutOfBounds];

#[test]
fn a_run_confirms_every_static_error() {
    let (mut foreseen, mut met) = ([0; 2], [0; 2]);
    let mut clean = 0;
    for seed in 0..CASES {
        let source = program(&mut Rng::with_seed(seed));
        let file = Arc::new(SourceFile::new("generated.tk", &source));
        let compilation = tgc_compiler::compile(file, &NoImports, &Options::default());
        let program = compilation.program.expect(&source);
        let (settings, monitor) = (Settings::default(), Monitor::default());
        let mut output = |_: &str| ControlFlow::Continue(());
        let run = tgc_simulator::run(&program, Entry::Host, &settings, &monitor, &mut output);
        for (kind, code) in WITNESSED.into_iter().enumerate() {
            let confirmed = run.diagnostics.iter().any(|it| it.code == code);
            met[kind] += u64::from(confirmed);
            if let Some(error) = compilation.diagnostics.iter().find(|it| it.code == code) {
                let error = render(error, &compilation.sources, Colour::Plain);
                assert!(confirmed, "seed {seed}\n{source}\n{error}");
                foreseen[kind] += 1;
            }
        }
        clean += u64::from(run.diagnostics.is_empty());
    }
    // The kernels must be of all sorts, and analysis must find most of what runs do.
    assert!(clean > CASES / 10, "{clean} clean kernels");
    for (foreseen, met) in foreseen.into_iter().zip(met) {
        assert!(
            met > CASES / 20 && foreseen > met / 2,
            "{foreseen} of {met}"
        );
    }
}

/// Data decides some branches and loop counts, but no index. A run that is out of bounds there
/// would stop before the errors that analysis finds, so only sure statements risk that.
fn program(random: &mut Rng) -> String {
    let mut body = String::new();
    for _ in 0..random.usize(1..5) {
        statement(random, &mut body, 1, true);
    }
    let blocks = pick(random, &["1", "1", "2", "3"]);
    let threads = pick(random, &["1", "2", "4", "7", "(2, 2)"]);
    let second = pick(random, &["y", "y", "y", "x", "x[3:]"]);
    format!(
        "def peek(array, index):
    return array[index]
@kernel
def k(a, b, data):
    tile = shared.array(64, int32)
    t = threadIdx.x + blockDim.x * threadIdx.y
    i = t + blockIdx.x * blockDim.x * blockDim.y
    for j in range(t, 64, blockDim.x * blockDim.y):
        tile[j] = 0
    syncthreads()
    r = v = 0
{body}x, y = zeros(64, int32), zeros(64, int32)
k[{blocks}, {threads}](x, {second}, arange(32, dtype=int32))
"
    )
}

fn statement(random: &mut Rng, body: &mut String, depth: usize, sure: bool) {
    let (array, index) = (pick(random, &["a", "b", "tile"]), index(random, sure));
    let value = pick(random, &["1", "t", "i", "r", "v", "v + 1"]);
    let mut sure_inside = sure;
    let line = match random.usize(..if depth < 4 { 14 } else { 8 }) {
        0 | 1 => format!("{array}[{index}] = {value}"),
        2 => format!("v = {array}[{index}]"),
        3 => format!("v = peek({array}, {index})"),
        4 => format!("{array}[{index}] += 1"),
        5 => format!("atomic.add({array}, {index}, 1)"),
        6 | 7 => pick(
            random,
            &["syncthreads()", "syncthreads()", "cg.this_grid().sync()"],
        )
        .into(),
        8 | 9 => format!("for r in range({}):", random.u8(1..4)),
        10 | 11 => {
            let left = pick(random, &["t", "i", "r", "t % 2", "blockIdx.x"]);
            format!(
                "if {left} {} {}:",
                pick(random, &["<", "==", ">="]),
                random.u8(..4)
            )
        }
        12 => format!(
            "if {} == 1: return",
            pick(random, &["t", "i", "blockIdx.x"])
        ),
        _ => {
            sure_inside = false;
            pick(random, &["if data[i] > 1:", "for r in range(data[t] % 3):"]).into()
        }
    };
    body.push_str(&format!("{}{line}\n", "    ".repeat(depth)));
    if line.ends_with(':') {
        for _ in 0..random.usize(1..4) {
            statement(random, body, depth + 1, sure_inside);
        }
    }
}

fn index(random: &mut Rng, may_be_outside: bool) -> &'static str {
    if may_be_outside && random.u8(..16) == 0 {
        return pick(random, &["t - 1", "i + 60", "2 - i", "62 + t"]);
    }
    pick(
        random,
        &[
            "i",
            "i",
            "i",
            "i",
            "t",
            "0",
            "i + 1",
            "2 * i",
            "2 * i + 1",
            "20 - i",
            "i + r",
            "i ^ 1",
        ],
    )
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}
