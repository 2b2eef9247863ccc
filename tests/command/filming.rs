//! What is in the film that `tgc view` draws?

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use tgc_assembler::Number;
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{Code, Usage};
use tgc_driver::{Data, FileKind, Input, Job, LaunchRequest, Prepared, Report};
use tgc_simulator::hardware::Description;
use tgc_simulator::{Film, Monitor, Pace, Settings, Shot, Status, Values, VariableChange};

use crate::folder::{repository_files, repository_text};

fn prepare(name: &str, text: &str, request: &LaunchRequest) -> Prepared {
    let kind = FileKind::of(Path::new(name)).unwrap();
    let mut options = Options::default();
    options.optimise = false;
    let input = Input::decode(name, kind, text.as_bytes()).unwrap();
    let job = Job::new(input, &NoImports, options);
    job.prepare(request, &Settings::default()).unwrap()
}

fn record(prepared: Prepared, aim: impl FnOnce(&mut Shot)) -> (Report, Film) {
    let (mut shot, mut settings) = (Shot::default(), Settings::default());
    aim(&mut shot);
    settings.max_steps = 20_000;
    let output = &mut |_: &str| ControlFlow::Continue(());
    let (report, film) = prepared.record(&settings, &Monitor::default(), output, &shot);
    (report, film.unwrap())
}

fn film(source: &str, aim: impl FnOnce(&mut Shot)) -> Film {
    record(prepare("a.tk", source, &LaunchRequest::default()), aim).1
}

fn final_cells(film: &Film, name: &str) -> Vec<Number> {
    let index = film.arrays.iter().position(|it| it.name == name).unwrap();
    let array = &film.arrays[index];
    let mut cells = array.initial.clone();
    for change in film.frames.iter().flat_map(|frame| &frame.changes) {
        if usize::from(change.array) == index {
            cells[change.cell as usize] = change.bits;
        }
    }
    let number = |bits| Number::from_bits(array.element, bits);
    cells.into_iter().map(number).collect()
}

/// A letter for each thread of each frame.
fn masks(film: &Film) -> String {
    let letter = |status: &Status| match status {
        Status::Executing => 'X',
        Status::MaskedOff => '.',
        Status::Waiting => 'w',
        Status::Finished => '-',
    };
    let masks = film
        .frames
        .iter()
        .map(|it| it.statuses.iter().map(letter).collect());
    masks.collect::<Vec<String>>().join(" ")
}

#[test]
fn the_changes_add_up_to_the_final_arrays() {
    let sort = repository_text("examples/odd_even_sort.tk");
    let paces = [Pace::Instruction, Pace::Line, Pace::Barrier];
    for seed in 1..=12_usize {
        let fraction = if seed % 2 == 0 { ".5" } else { "" };
        let values = (0..2 * seed).map(|at| format!("{}{fraction}", (at * 7919 + seed) % 31));
        let values = format!("[{}]", values.collect::<Vec<_>>().join(","));
        let mut request = LaunchRequest::default();
        request.threads = Some([seed as u32, 1, 1]);
        request.arguments = vec![("values".into(), Data::parse("values", &values).unwrap())];
        let (report, film) = record(prepare("sort.tk", &sort, &request), |shot| {
            (shot.pace, shot.frames) = (paces[seed % 3], Some(1 + seed * seed));
        });
        let sorted: Vec<Number> = report.arrays.unwrap()[0].1.numbers().collect();
        assert!(sorted.is_sorted_by_key(|number| number.as_f64()));
        assert_eq!(final_cells(&film, "values"), sorted, "seed {seed}");
        assert!(film.frames.len() <= 1 + seed * seed);
        assert_eq!(film.frames.last().unwrap().step, film.steps);
        assert_eq!(film.is_sampled(), !film.notes.is_empty());
    }
}

#[test]
fn a_bare_program_is_filmed_across_its_grid_barriers() {
    let text = repository_text("examples/classic_sort.tgpu");
    let (report, film) = record(prepare("a.tgpu", &text, &LaunchRequest::default()), |_| {});
    for (name, array) in report.arrays.unwrap() {
        assert_eq!(
            final_cells(&film, &name),
            array.numbers().collect::<Vec<_>>()
        );
    }
    let barriers: u32 = film.frames.iter().map(|it| it.events.barriers).sum();
    assert_eq!(barriers, 16);
}

#[test]
fn threads_split_join_wait_and_finish() {
    let source = "\
@kernel
def halves(a):
    i = threadIdx.x
    if i < 2:
        a[i] = 7
    syncthreads()

halves[1, 4](zeros(4, int32))
";
    let film = film(source, |_| {});
    assert_eq!(masks(&film), "XXXX XXXX XXXX XXXX XX.. wwww ----");
    let events = (film.frames.iter().map(|it| it.events))
        .map(|it| [it.splits, it.reconvergences, it.barriers]);
    assert_eq!(
        events.skip(3).collect::<Vec<_>>(),
        [[1, 0, 0], [0, 0, 0], [0, 1, 1], [0, 0, 0]]
    );
    let mut registers = film.frames.iter().flat_map(|frame| &frame.registers);
    let index = registers.find(|it| it.variable.as_deref() == Some("i"));
    assert_eq!(
        index.unwrap().values,
        Values::Affine {
            first: 0,
            stride: 1
        }
    );
    let history = &film.arrays[0].histories[1];
    assert_eq!((history.reads, history.writes), (0, 1));
    assert_eq!(
        (history.users[0].thread, history.users[0].usage),
        (1, Usage::Write)
    );
}

#[test]
fn every_bug_has_a_frame_however_few_are_asked_for() {
    for path in repository_files("examples/bugs", "tk") {
        // Only `--shake` finds that one, in trials that are not filmed.
        if path.to_string_lossy().ends_with("_fixed.tk") || path.ends_with("last_atomic_wins.tk") {
            continue;
        }
        let film = film(&std::fs::read_to_string(&path).unwrap(), |shot| {
            shot.frames = Some(2)
        });
        let (finding, name) = (&film.findings[0], path.display());
        let is_race = finding.diagnostic.code == Code::DataRace;
        // These are about what never happened, so no step reveals them.
        let has_step = !matches!(
            finding.diagnostic.code,
            Code::UncoveredOutput | Code::StaleCopy | Code::Unused
        );
        let moments = usize::from(has_step) + usize::from(is_race);
        assert_eq!(finding.moments.len(), moments, "{name}");
        for moment in &finding.moments {
            assert_eq!(moment.frame.is_some(), moment.block == film.block, "{name}");
            let Some(frame) = moment.frame.filter(|_| is_race) else {
                continue;
            };
            let mut accesses = film.frames[frame].accesses.iter();
            let access = (moment.thread.unwrap(), moment.cell.unwrap(), moment.address);
            assert!(
                accesses.any(|it| (it.thread, (it.array, it.cell), it.address) == access),
                "{name}"
            );
        }
    }
}

#[test]
fn a_timeout_is_filmed_in_its_own_launch_and_block() {
    let source = "\
@kernel
def spin(a, stuck):
    while blockIdx.x == stuck:
        a[threadIdx.x] ^= 1

a = zeros(2, int32)
spin[3, 2](a, 9)
spin[3, 2](a, 2)
";
    let film = film(source, |shot| shot.frames = Some(10));
    assert_eq!((film.launch, film.block, film.frames.len()), (1, 2, 10));
    let timeout = film.findings.last().unwrap();
    assert_eq!(
        (timeout.diagnostic.code, timeout.moments[0].frame),
        (Code::Timeout, Some(9))
    );
    assert_eq!(film.notes[1], "The run stopped before this block finished.");
}

#[test]
fn a_huge_array_is_cut_to_what_the_block_touches() {
    let source = "\
@kernel
def mark(m):
    x, y = grid(2)
    m[y, x] = 100 * y + x

mark[(3, 3), (2, 2)](zeros((100, 100), int32))
";
    let film = film(source, |shot| shot.block = Some(5));
    assert_eq!(
        film.notes,
        ["Only m[2:4, 4:6] is shown, of shape (100, 100)."]
    );
    assert_eq!(
        final_cells(&film, "m"),
        [204, 205, 304, 305].map(Number::Int32)
    );
}

#[test]
fn a_stray_access_does_not_draw_the_cut_away_from_the_others() {
    let source = "@kernel\ndef k(a):\n    a[90000 + grid(1)] = 7\n    a[5] = 1\n\nk[1, 4](zeros(100000, int32))\n";
    let cells = final_cells(&film(source, |_| {}), "a");
    assert!(cells.len() < 20_000);
    assert!(cells.ends_with(&[Number::Int32(7); 4]));
}

/// The marks say where a warp's issues turn divergent, and where they stop being so.
#[test]
fn warps_split_where_the_profiler_sees_them_diverge() {
    let bodies = [
        "if t < 32:\n        a[t] = 1\n    else:\n        a[t] = 2",
        "if t < 36:\n        a[t] = 1",
        "if t % 2 == 0:\n        if t > 40:\n            a[t] = 1\n    syncthreads()",
        "for i in range(t // 6):\n        a[t] += i",
        "if t % 32 > 29:\n        return\n    if t > 50:\n        a[t] = 1",
    ];
    let output = &mut |_: &str| ControlFlow::Continue(());
    for (case, body) in bodies.iter().enumerate() {
        let source = format!(
            "@kernel\ndef k(a):\n    t = threadIdx.x\n    {body}\n    a[t] += 1\nk[1, 64](zeros(64, int32))\n"
        );
        let film = film(&source, |shot| shot.pace = Pace::Instruction);
        for machine in [Description::tiny(), Description::warp32()] {
            let size = machine.warp_size;
            let mut divergent: BTreeMap<u32, u64> = BTreeMap::new();
            let mut splits = 0;
            for warp in 0..64 / size {
                let (mut was_whole, mut has_split) = (true, false);
                for (before, frame) in film.frames.iter().zip(&film.frames[1..]) {
                    let has_run = |&thread: &usize| match frame.statuses[thread] {
                        Status::Executing => true,
                        Status::MaskedOff => false,
                        other => other != before.statuses[thread],
                    };
                    let threads = (warp * size) as usize..((warp + 1) * size) as usize;
                    let lanes = threads.filter(has_run).count() as u32;
                    if lanes == 0 {
                        continue;
                    }
                    let (is_whole, joins) =
                        (lanes == size, frame.joined.warps(size).contains(&warp));
                    if was_whole {
                        assert_eq!((has_split, joins), (!is_whole, false), "{body}");
                    } else if is_whole {
                        assert!(joins, "{body}");
                    }
                    (was_whole, has_split) = (is_whole, frame.parted.warps(size).contains(&warp));
                    splits += usize::from(has_split);
                    *divergent.entry(frame.address).or_default() += u64::from(!is_whole);
                }
            }
            let prepared = prepare("a.tk", &source, &LaunchRequest::default());
            let (settings, monitor) = (Settings::default(), Monitor::default());
            let (_, profile) = prepared.profile(&settings, &monitor, output, &machine, None);
            let launch = &profile.launches[0];
            let counted = launch
                .instructions
                .iter()
                .map(|it| (it.0, it.1.divergent_issues));
            assert_eq!(divergent, counted.collect(), "{body}");
            assert_eq!(splits > 0, launch.counters.divergent_issues > 0, "{body}");
            assert_eq!(splits == 0, case == 0 || (case, size) == (1, 4), "{body}");
        }
    }
}

/// For each frame: each variable's values, with `*` after one that the step changed.
fn variables(film: &Film) -> Vec<BTreeMap<&str, String>> {
    let mut latest = BTreeMap::new();
    let mut tables = Vec::new();
    for frame in &film.frames {
        latest.extend(frame.variables.iter().map(|it| (it.variable, it)));
        let row = |change: &&VariableChange| {
            let cell = |thread: usize| {
                let Some(holder) = change.holders[thread] else {
                    return "_".to_owned();
                };
                let number = Number::from_bits(holder.dtype.register(), change.values.get(thread));
                let place = (change.variable as u32, thread as u16);
                let mark = if frame.changed_variables.contains(&place) {
                    "*"
                } else {
                    ""
                };
                format!("{}{mark}", number.as_f64())
            };
            let cells: Vec<String> = (0..film.threads()).map(cell).collect();
            (&*film.variables[change.variable].name, cells.join(" "))
        };
        tables.push(latest.values().map(row).collect());
    }
    tables
}

/// The different states of one variable, in order.
fn story(film: &Film, name: &str) -> Vec<String> {
    let mut states: Vec<String> = (variables(film).into_iter())
        .filter_map(|mut table| table.remove(name))
        .collect();
    states.dedup();
    states
}

#[test]
fn a_variable_has_a_value_only_where_a_thread_has_assigned_it() {
    let source = "\
def half(v):
    return v * 0.5

@kernel
def k(a):
    t = threadIdx.x
    if t < 2:
        y = t + 7
        a[t] = half(y)
    else:
        z = 0
    if t == 0:
        a[t] = y
    if t == 2:
        a[t] = z

k[1, 3](zeros(3, float32))
";
    let film = film(source, |_| {});
    assert_eq!(story(&film, "t"), ["0* 1* 2*", "0 1 2"]);
    assert_eq!(story(&film, "y"), ["7* 8* _", "7 8 _"]);
    assert_eq!(story(&film, "z"), ["_ _ 0*", "_ _ 0"]);
    let calls = story(&film, "v");
    assert_eq!((&*calls[0], &*calls[calls.len() - 1]), ("7* 8* _", "_ _ _"));
    assert_eq!(film.variables.len(), 4);
}

#[test]
fn a_sampled_frame_marks_what_its_own_step_changed() {
    let source = "\
@kernel
def k(a):
    s = 0
    for i in range(40):
        if i % 3 == threadIdx.x:
            s += i
        a[threadIdx.x] = s

k[1, 2](zeros(2, int32))
";
    let (whole, sampled) = (
        film(source, |_| {}),
        film(source, |shot| shot.frames = Some(30)),
    );
    assert!(sampled.is_sampled() && !whole.is_sampled());
    let registers = |film: &Film, frame: usize| {
        let changed = film.frames[frame].changed_registers.iter();
        let mut named: Vec<_> = changed
            .map(|it| (film.registers[it.0 as usize], it.1))
            .collect();
        named.sort();
        named
    };
    let expected = variables(&whole);
    for (frame, table) in variables(&sampled).iter().enumerate() {
        let step = sampled.frames[frame].step as usize;
        assert_eq!(*table, expected[step]);
        assert_eq!(registers(&sampled, frame), registers(&whole, step));
    }
}

#[test]
fn memory_is_unwritten_until_some_block_writes_it() {
    let source = "\
@kernel
def k(out):
    tile = shared.array(3, int32)
    tile[threadIdx.x] = 0
    out[grid(1)] = 0

k[3, 2](empty(6, int32))
";
    let film = film(source, |shot| shot.block = Some(1));
    let unwritten = |array: usize, frame: usize| {
        let (array, letter) = (&film.arrays[array], |it| if it { '?' } else { '.' });
        let cells = (0..array.initial.len()).map(|cell| array.is_unwritten(cell, frame));
        cells.map(letter).collect::<String>()
    };
    let states =
        (0..film.frames.len()).map(|it| format!("{} {}", unwritten(0, it), unwritten(1, it)));
    let mut states: Vec<String> = states.collect();
    states.dedup();
    assert_eq!(states, ["..???? ???", "..???? ..?", "....?? ..?"]);
}

#[test]
fn an_array_passed_twice_has_its_accesses_under_both_names() {
    let source = "\
@kernel
def add(a, b, out):
    out[grid(1)] = a[grid(1)] + b[grid(1)]

x = ones(2, int32)
add[1, 2](x, ones(2, int32), x)
";
    let film = film(source, |_| {});
    let uses =
        (film.arrays.iter()).map(|it| (it.alias_of, it.histories[1].reads, it.histories[1].writes));
    assert_eq!(
        uses.collect::<Vec<_>>(),
        [(None, 1, 1), (None, 1, 0), (Some(0), 1, 1)]
    );
}

#[test]
fn a_race_beyond_the_cut_gets_a_window_of_its_own() {
    let source = "\
@kernel
def k(out):
    out[threadIdx.x] = 1
    out[99999] = threadIdx.x

k[1, 2](zeros(100000, int32))
";
    let film = film(source, |_| {});
    let note = "Only out[0:12500] and out[99984:100000] are shown, of shape (100000,).";
    assert_eq!(film.notes, [note]);
    let cells = film.findings[0].moments.iter().map(|it| it.cell);
    assert_eq!(cells.collect::<Vec<_>>(), [Some((1, 15)); 2]);
}
