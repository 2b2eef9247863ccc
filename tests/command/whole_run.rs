//! What is recorded of a whole run, and which blocks does a page hold?

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;
use tgc_assembler::{Element, FunctionId, FunctionKind};
use tgc_compiler::{NoImports, Options};
use tgc_driver::{FileKind, Input, Job, LaunchRequest, Prepared, View};
use tgc_simulator::hardware::Description;
use tgc_simulator::{
    Author, CellContent, Coverage, Entry, Footage, Grid, Monitor, Overview, Settings, Shot,
    StoredArgument, StoredLaunch, StoredMemory,
};

use crate::folder::repository_text;

fn prepare(name: &str, text: &str) -> Prepared {
    let kind = FileKind::of(Path::new(name)).unwrap();
    let mut options = Options::default();
    options.optimise = false;
    let input = Input::decode(name, kind, text.as_bytes()).unwrap();
    let job = Job::new(input, &NoImports, options);
    (job.prepare(&LaunchRequest::default(), &Settings::default())).unwrap()
}

fn record(prepared: Prepared, shot: &Shot, coverage: Coverage) -> Footage {
    let (settings, monitor) = (&Settings::default(), &Monitor::default());
    let output = &mut |_: &str| ControlFlow::Continue(());
    let (_, footage) = prepared.record_run(settings, monitor, output, (shot, coverage));
    footage.unwrap()
}

fn overview(source: &str) -> Overview {
    let prepared = prepare("a.tk", source);
    let footage = record(prepared, &Shot::default(), Coverage::BlockAndOverview);
    footage.overview.unwrap()
}

/// The cells of each array in each frame.
fn states(overview: &Overview) -> Vec<Vec<Vec<CellContent>>> {
    let unwritten = |cells| vec![CellContent::default(); cells];
    let mut state: Vec<_> = (overview.arrays.iter())
        .map(|it| unwritten(it.cells()))
        .collect();
    let frames = overview.frames.iter().map(|frame| {
        for update in &frame.updates {
            state[usize::from(update.array)][update.cell as usize] = update.content;
        }
        state.clone()
    });
    frames.collect()
}

/// A line for each frame. A value that a block wrote is followed by its launch and its block.
fn story(overview: &Overview) -> String {
    let lines = overview
        .frames
        .iter()
        .zip(states(overview))
        .map(|(frame, state)| {
            let arrays = overview.arrays.iter().zip(state).map(|(array, cells)| {
                let cells = cells
                    .iter()
                    .map(|cell| match (array.value(cell.bits), cell.author) {
                        (_, Author::Nobody) => "_".to_owned(),
                        (value, Author::Host) => value.to_string(),
                        (value, Author::Block { launch, block }) => {
                            format!("{value}@{launch}.{block}")
                        }
                    });
                format!("{}=[{}]", array.name, cells.collect::<Vec<_>>().join(" "))
            });
            let launch = overview.launches[frame.launch].number;
            format!(
                "{launch} {:?} {}",
                frame.blocks,
                arrays.collect::<Vec<_>>().join(" ")
            )
        });
    lines.collect::<Vec<_>>().join("\n")
}

const NEXT: &str = "\
@kernel
def next(old, new):
    new[grid(1)] = old[grid(1)] + 1

";

#[test]
fn arrays_keep_their_identity_when_swapped_or_changed_by_the_host() {
    let overview = overview(&format!(
        "{NEXT}u = arange(2, dtype=int32)
v = empty(2, int32)
next[2, 1](u, v)
v[1] = 50
next[2, 1](v, u)
"
    ));
    insta::assert_snapshot!(story(&overview), @r"
    0 0..0 u=[0 1] v=[_ _]
    0 0..1 u=[0 1] v=[1@0.0 _]
    0 1..2 u=[0 1] v=[1@0.0 2@0.1]
    1 0..0 u=[0 1] v=[1@0.0 50]
    1 0..1 u=[2@1.0 1] v=[1@0.0 50]
    1 1..2 u=[2@1.0 51@1.1] v=[1@0.0 50]
    ");
    let swapped = [("old".to_owned(), 1), ("new".to_owned(), 0)];
    assert_eq!(overview.launches[1].arguments, swapped);
    assert!(
        overview
            .arrays
            .iter()
            .all(|it| it.range == Some((0.0, 51.0)))
    );
}

#[test]
fn a_row_is_shown_in_its_matrix_and_a_new_array_in_the_place_of_its_namesake() {
    let overview = overview(&format!(
        "{NEXT}rows = zeros((2, 2), int32)
for row in range(2):
    fresh = full(2, 10 * row, int32)
    next[1, 2](fresh, rows[row])
"
    ));
    insta::assert_snapshot!(story(&overview), @r"
    0 0..0 fresh=[0 0] rows=[0 0 0 0]
    0 0..1 fresh=[0 0] rows=[1@0.0 1@0.0 0 0]
    1 0..0 fresh=[10 10] rows=[1@0.0 1@0.0 0 0]
    1 0..1 fresh=[10 10] rows=[1@0.0 1@0.0 11@1.0 11@1.0]
    ");
}

#[test]
fn the_copies_of_a_capture_are_matched_by_their_values() {
    let source = format!("{NEXT}next[1, 1](zeros(1, int32), zeros(1, int32))\n");
    let mut prepared = prepare("a.tk", &source);
    let mut functions = prepared.program.functions.iter();
    let kernel = functions.position(|it| it.kind == FunctionKind::Kernel);
    let element = Element::Int32;
    let memory = |value| StoredMemory {
        element,
        words: vec![value],
        unwritten: Vec::new(),
    };
    let argument = |memory| StoredArgument::Array {
        memory,
        start: 0,
        element,
        shape: vec![1],
    };
    let launch = |values: [u32; 2]| StoredLaunch {
        kernel: FunctionId(kernel.unwrap() as u32),
        grid: Grid {
            blocks: [1; 3],
            threads: [1; 3],
        },
        shared_bytes: 0,
        memory: values.map(memory).into(),
        arguments: [0, 1].map(argument).into(),
    };
    prepared.entry = Entry::Stored([[5, 0], [6, 5]].map(launch).into());
    let footage = record(prepared, &Shot::default(), Coverage::BlockAndOverview);
    insta::assert_snapshot!(story(&footage.overview.unwrap()), @r"
    0 0..0 old=[5] new=[0]
    0 0..1 old=[5] new=[6@0.0]
    1 0..0 old=[5] new=[6@0.0]
    1 0..1 old=[7@1.0] new=[6@0.0]
    ");
}

#[test]
fn a_run_that_stops_ends_at_the_faulty_block() {
    let overview = overview(&format!(
        "{NEXT}a = zeros(2, int32)\nnext[2 + int(a.sum() + 2), 1](a, a)\n"
    ));
    assert!(story(&overview).ends_with("0 2..3 a=[1@0.0 1@0.1]"));
}

#[test]
fn a_large_array_is_scaled_down_and_a_long_run_is_sampled() {
    let overview = overview(&format!(
        "{NEXT}a = arange(10000, dtype=int32)
for _ in range(999):
    next[1, 4](a, a)
next[100, 100](a, a)
"
    ));
    let (array, last) = (&overview.arrays[0], states(&overview).pop().unwrap());
    assert_eq!((&array.steps, &array.shape), (&vec![3], &vec![3334]));
    for (cell, content) in (0..).zip(&last[0]) {
        let index = array.index(cell)[0];
        assert_eq!(content.bits, index + if index < 4 { 1000 } else { 1 });
        let (launch, block) = (999, index as u32 / 100);
        assert_eq!(content.author, Author::Block { launch, block });
    }
    assert_eq!(
        overview.notes,
        ["Sampled: 201 of the run's 1,000 launches are shown."]
    );
}

#[test]
fn updates_stay_within_bounds_however_much_is_written() {
    let overview = overview(
        "\
@kernel
def fill(a):
    for i in range(threadIdx.x, a.size, blockDim.x):
        a[i] = blockIdx.x

fill[400, 1024](zeros(4096, int32))
",
    );
    let updates: usize = overview.frames.iter().map(|it| it.updates.len()).sum();
    assert!((600_000..720_000).contains(&updates), "{updates}");
    assert!(
        states(&overview).pop().unwrap()[0]
            .iter()
            .all(|it| it.bits == 399)
    );
}

#[test]
fn each_round_between_grid_barriers_has_its_frames() {
    let prepared = prepare("a.tgpu", &repository_text("examples/classic_sort.tgpu"));
    let footage = record(prepared, &Shot::default(), Coverage::BlockAndOverview);
    let overview = footage.overview.unwrap();
    assert_eq!(overview.frames.last().unwrap().grid_barriers, 16);
    let states = states(&overview);
    let is_sorted = |cells: &[CellContent]| cells.is_sorted_by_key(|it| it.bits as i32);
    assert!(!is_sorted(&states[0][0]) && is_sorted(&states.last().unwrap()[0]));
}

#[test]
fn a_block_filmed_among_others_is_as_it_is_alone() {
    let source = "\
@kernel
def mix(a, out):
    s = shared.array(4, int32)
    s[threadIdx.x] = a[grid(1)]
    syncthreads()
    if blockIdx.x >= 2 and threadIdx.x == 0:
        out[0] = s[3]
    a[grid(1)] = s[3 - threadIdx.x] + blockIdx.x

a = arange(16, dtype=int32)
for blocks in range(2, 5, 2):
    mix[blocks, 4](a, zeros(1, int32))
";
    let prepared = prepare("a.tk", source);
    let footage = record(prepared.clone(), &Shot::default(), Coverage::ManyBlocks);
    let order: Vec<_> = footage
        .films
        .iter()
        .map(|it| (it.launch, it.block))
        .collect();
    assert_eq!(order, [(1, 3), (1, 2), (0, 0), (1, 0), (1, 1), (0, 1)]);
    assert_eq!(footage.blocks_with_findings, order[..2]);
    for film in &footage.films {
        let mut shot = Shot::default();
        (shot.launch, shot.block) = (Some(film.launch), Some(film.block));
        let alone = record(prepared.clone(), &shot, Coverage::Block);
        assert_eq!(format!("{film:?}"), format!("{:?}", alone.films[0]));
    }
}

#[test]
fn a_page_takes_blocks_until_it_has_ten_megabytes() {
    let source = "\
@kernel
def look(noise, out):
    out[grid(1)] = noise[grid(1)]

look[1000, 1](random.rand(4096), zeros(1000, float64))
";
    let machine = Description::warp32();
    let output = &mut |_: &str| ControlFlow::Continue(());
    let (_, page) = prepare("a.tk", source).view(
        &View::page("a.tk", &machine),
        &Settings::default(),
        &Monitor::default(),
        output,
    );
    let page = String::from_utf8(page.unwrap()).unwrap();
    assert!(
        (9_900_000..=10_000_000).contains(&page.len()),
        "{}",
        page.len()
    );
    let (_, run) = page
        .split_once(r#"id="run" type="application/json">"#)
        .unwrap();
    let run: Value = serde_json::from_str(run.split_once("</script>").unwrap().0).unwrap();
    assert!((100..999).contains(&run["blocks"].as_array().unwrap().len()));
}

#[test]
fn a_block_too_large_for_a_page_gets_fewer_frames() {
    let source = "\
@kernel
def churn(a):
    t = threadIdx.x
    x, y, z = a[t], a[t] + 1, a[t] + 2
    for i in range(200):
        x = sin(y * 7 + t)
        y = sin(z * 7 + t)
        z = sin(x * 7 + t)
    a[t] = x + y + z

churn[1, 1024](zeros(1024))
";
    let (machine, settings) = (Description::warp32(), Settings::default());
    let size = |frames| {
        let mut view = View::page("a.tk", &machine);
        view.shot.frames = frames;
        let output = &mut |_: &str| ControlFlow::Continue(());
        let (_, page) = prepare("a.tk", source).view(&view, &settings, &Monitor::default(), output);
        page.unwrap().len()
    };
    assert!(size(Some(280)) > 10_000_000);
    assert!((2_000_000..10_000_000).contains(&size(None)));
}
