//! What is in the film that `tgc view` draws?

use std::ops::ControlFlow;
use std::path::Path;

use tgc_assembler::Number;
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{Code, Usage};
use tgc_driver::{Data, FileKind, Input, Job, LaunchRequest, Prepared, Report};
use tgc_simulator::{Film, Monitor, Pace, Settings, Shot, Status, Values};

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
